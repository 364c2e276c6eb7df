//! Decides whether handlers may jump straight to one another.
//!
//! That needs the optimiser to turn a call in tail position into a jump. Without it, each handler
//! returns to a loop instead, which is slower and just as right.

use std::env::var;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    println!("cargo::rerun-if-changed=build.rs");
    let optimised = matches!(var("OPT_LEVEL").as_deref(), Ok("2" | "3"));
    let known = matches!(var("CARGO_CFG_TARGET_ARCH").as_deref(), Ok("x86_64" | "aarch64"));
    if optimised && known {
        println!("cargo::rustc-cfg=tail_calls");
    }
}

//! Tests that drive `cost` as its users do.
//!
//! Cargo gives a test no way to another package's binary, and a second binary here would spoil
//! `cargo install --git`. So this executable stands in: started with [`ACT_AS_COST`] set, it is
//! `cost`'s `main`. Set `COST_BINARY` to test a built or installed binary instead.

/// The trials of a file, named after it and their functions.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            vec![$(crate::trial(format!("{}::{}", &module_path!()[5..], stringify!($test)), $test)),*]
        }
    };
}

mod cases;
mod editors;
mod files;
mod generated;
mod limits;
mod loading;
mod machine;
mod memory;
mod paper;
mod reports;
mod scratch;
mod signals;
mod terminal;
mod usage;
mod work;
mod workloads;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

const ACT_AS_COST: &str = "COST_TESTS_ACT_AS_COST";

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn main() -> ExitCode {
    if std::env::var_os(ACT_AS_COST).is_some() {
        return cost::cli::main();
    }
    let trials = [
        workloads::trials(),
        cases::trials(),
        editors::trials(),
        files::trials(),
        limits::trials(),
        loading::trials(),
        machine::trials(),
        memory::trials(),
        paper::trials(),
        reports::trials(),
        signals::trials(),
        terminal::trials(),
        usage::trials(),
        work::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit_code()
}

//! Makes the specialised handlers that `src/machine/specialise/handlers.txt` lists.

#[path = "src/machine/specialise/generate.rs"]
mod generate;

use std::{env, fs, path::Path};

const LIST: &str = "src/machine/specialise/handlers.txt";

fn main() {
    println!("cargo::rerun-if-changed={LIST}");
    // Without the optimiser they would be slow to compile, and no faster to run.
    let optimised = matches!(env::var("OPT_LEVEL").as_deref(), Ok("2" | "3"));
    let list = fs::read_to_string(LIST).expect("the list of handlers can be read");
    let folder = env::var_os("OUT_DIR").expect("cargo names a folder for output");
    fs::write(Path::new(&folder).join("handlers.rs"), generate::rust(&list, optimised))
        .expect("the handlers can be written");
}

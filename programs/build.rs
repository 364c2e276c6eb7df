//! `include_dir!` cannot tell cargo that a folder gained or lost a file, so this does.

fn main() {
    for folder in ["lessons", "lib", "module"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}

//! Runs the commands of `docs/tutorial.md`, and checks what it says that they print.
//!
//! Times, shares and bars are not compared, nor is the output of a block marked `console timed`.
//! To quote what a build prints instead, name it in `BLESS`:
//!
//!     BLESS=$PWD/target/release/cost cargo test -p limbo-cost --test stepping tutorial

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use regex_lite::{Captures, Regex};

use crate::{COST, Said, cost};

fn run(command: &str, binary: &Path, folder: &Path) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("cost() {{ \"$COST\" \"$@\"; }}; {command}")]);
    let said = Said::from(shell.env("COST", binary).current_dir(folder).output().unwrap());
    assert_eq!((said.status, &*said.errors), (Some(0), ""), "{command}");
    said.out
}

/// The words that are the same on every run.
fn steady(text: &str) -> Vec<String> {
    let measured = Regex::new(r"[0-9.]+ (ns|us|ms|s)\b|[0-9.]+%|[░█▏▎▍▌▋▊▉]").unwrap();
    let words =
        |line| measured.replace_all(line, " ").split_whitespace().collect::<Vec<_>>().join(" ");
    text.lines().map(words).collect()
}

#[test]
fn the_tutorial_quotes_what_its_commands_print() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/tutorial.md");
    let (page, folder) = (fs::read_to_string(&path).unwrap(), tempfile::tempdir().unwrap());
    let blessed = env::var_os("BLESS").map(PathBuf::from);
    let block = Regex::new(r"(?s)```console( timed)?\n\$ (.*?)\n(.*?)```").unwrap();
    let mut printed = String::new();
    let fresh = block.replace_all(&page, |found: &Captures| {
        let out = run(&found[2], blessed.as_deref().unwrap_or(COST.as_ref()), folder.path());
        let timed = found.get(1).map_or("", |mark| mark.as_str());
        if blessed.is_none() && timed.is_empty() {
            assert_eq!(steady(&out), steady(&found[3]), "{}", &found[2]);
        }
        printed += &out.replace(',', "");
        format!("```console{timed}\n$ {}\n{out}```", &found[2])
    });
    if blessed.is_some() {
        fs::write(path, &*fresh).unwrap();
    }

    let (prose, count) = (block.replace_all(&page, ""), Regex::new(r"\d+(,\d{3})+").unwrap());
    let quoted: Vec<_> = count.find_iter(&prose).map(|it| it.as_str().replace(',', "")).collect();
    assert!(quoted.len() >= 6, "each lesson quotes a count");
    for count in quoted {
        let mut numbers = printed.split(|c: char| !c.is_ascii_digit());
        assert!(numbers.any(|number| number == count), "no command prints {count}");
    }
}

#[test]
fn each_fast_lesson_gives_the_answer_of_its_slow_one() {
    let pairs = [
        "calls_local",
        "calls_fast",
        "length_fast",
        "strings_fast",
        "alloc_fast",
        "channels_fast",
        "clock_fast",
    ];
    for fast in pairs {
        let answer = |name: &str| steady(&cost(&format!("run {name}"), "").out);
        let slow = answer(&format!("{}_slow", fast.split_once('_').unwrap().0));
        assert_eq!((slow.len(), answer(fast)), (1, slow.clone()), "{fast}");
    }
}

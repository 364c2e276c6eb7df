//! Does what `docs/tutorial.md` tells a student to, and checks what it says that they will see.
//!
//! Times, shares, bars and marks of fusion are not compared, nor is the output of a block marked
//! `console timed`. To quote what a build prints instead, name it in `BLESS`:
//!
//!     BLESS=$PWD/target/release/cost cargo test --workspace --test stepping tutorial

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use regex_lite::{Captures, Regex};

use crate::terminal::Terminal;
use crate::{COST, Said};

fn tutorial() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/tutorial.md")
}

fn run(command: &str, binary: &Path, folder: &Path) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("cost() {{ \"$COST\" \"$@\"; }}; {command}")]);
    let said = Said::from(shell.env("COST", binary).current_dir(folder).output().unwrap());
    assert_eq!((said.status, &*said.errors), (Some(0), ""), "{command}");
    said.out
}

/// Makes the change that the lines of a `diff` block show.
fn edit(file: &Path, change: &str) {
    let without = |mark| -> String {
        let kept = change.split_inclusive('\n').filter(|line| !line.starts_with(mark));
        kept.map(|line| &line[1..]).collect()
    };
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(&without('+')), "{change}");
    fs::write(file, text.replace(&without('+'), &without('-'))).unwrap();
}

/// The words that are the same on every run.
fn steady(text: &str) -> Vec<String> {
    let measured = Regex::new(r"[0-9.]+ (ns|us|ms|s)\b|[0-9.]+%|[░█▏▎▍▌▋▊▉]|^\+").unwrap();
    let words =
        |line| measured.replace_all(line, " ").split_whitespace().collect::<Vec<_>>().join(" ");
    text.lines().map(words).collect()
}

#[test]
fn the_tutorial_quotes_what_its_commands_print() {
    let (page, folder) = (fs::read_to_string(tutorial()).unwrap(), tempfile::tempdir().unwrap());
    let blessed = env::var_os("BLESS").map(PathBuf::from);
    let block =
        Regex::new(r"(?s)```(console|console timed|diff)\n(?:\$|---) (.*?)\n(.*?)```").unwrap();
    let mut printed = String::new();
    let fresh = block.replace_all(&page, |found: &Captures| {
        let (_, [kind, command, quoted]) = found.extract();
        if kind == "diff" {
            edit(&folder.path().join(command), quoted);
            return found[0].to_owned();
        }
        let out = run(command, blessed.as_deref().unwrap_or(COST.as_ref()), folder.path());
        if blessed.is_none() && kind == "console" {
            assert_eq!(steady(&out), steady(quoted), "{command}");
        }
        printed += &out.replace(',', "");
        format!("```{kind}\n$ {command}\n{out}```")
    });
    if blessed.is_some() {
        fs::write(tutorial(), &*fresh).unwrap();
    }

    let (prose, count) = (block.replace_all(&page, ""), Regex::new(r"\d+(,\d{3})+").unwrap());
    let quoted: Vec<_> = count.find_iter(&prose).map(|it| it.as_str().replace(',', "")).collect();
    assert!(quoted.len() >= 6, "each lesson quotes a count");
    for count in quoted {
        let mut numbers = printed.split(|c: char| !c.is_ascii_digit());
        assert!(numbers.any(|number| number == count), "no command prints {count}");
    }
}

/// Whatever a row of the table of keys quotes must then be on the screen.
#[test]
fn the_tutorial_is_true_key_by_key() {
    let page = fs::read_to_string(tutorial()).unwrap();
    let rows = page.lines().filter(|line| line.starts_with("| ")).skip(2);
    let (key, quote) = (Regex::new("`(.*?)`|Enter|Space").unwrap(), Regex::new("`(.*?)`").unwrap());
    let typed = |found: Captures| match &found[0] {
        "Enter" => "\r".into(),
        "Space" => " ".into(),
        _ => found[1].to_owned(),
    };
    // Ranked by work, so that no clock decides what is hottest.
    let (mut terminal, mut pressed) = (Terminal::step("--mode count length_slow"), 0);
    terminal.press("", &["Press h"]);
    for (keys, sight) in rows.filter_map(|row| row.split_once(" | ")) {
        let seen: Vec<_> =
            quote.captures_iter(sight).map(|it| it.get(1).unwrap().as_str()).collect();
        terminal.press(&key.captures_iter(keys).map(typed).collect::<String>(), &seen);
        pressed += 1;
    }
    assert!(pressed > 5, "the table is there");
}

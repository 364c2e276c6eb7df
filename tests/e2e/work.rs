//! Work tells slow code from fast where opcode counts cannot.

use cost::Profile;

use crate::scratch::{Scratch, data, programs_in, read};

trials![
    every_pair_is_told_apart,
    every_kind_of_slowness_is_seen,
    work_goes_to_the_line_that_does_it
];

fn profile(scratch: &Scratch, command: &str) -> Profile {
    scratch.cost(&format!("--mode count -o p.json {command}")).exits(0);
    scratch.profile("p.json")
}

/// The slow way must weigh at least half as much again as the fast.
#[track_caller]
fn assert_told_apart(scratch: &Scratch, program: &str, arguments: &str) {
    let [slow, fast] = ["slow", "fast"]
        .map(|way| profile(scratch, &format!("{program} {way} {arguments}")).work().unwrap());
    assert!(slow * 2 > fast * 3, "{program} {arguments}: {slow} against {fast}");
}

fn every_pair_is_told_apart() {
    let scratch = Scratch::new();
    for path in programs_in("pairs").iter().filter(|path| !path.ends_with("kinds.b")) {
        scratch.copy(path);
        assert_told_apart(&scratch, path.file_name().unwrap().to_str().unwrap(), "");
    }
}

fn every_kind_of_slowness_is_seen() {
    let (scratch, path) = (Scratch::new(), data("pairs/kinds.b"));
    scratch.copy(&path);
    let source = read(&path);
    let kinds = source
        .lines()
        .filter(|line| line.contains("(n"))
        .filter_map(|line| Some(line.strip_prefix("\t\"")?.split_once("\" =>")?.0));
    let kinds: Vec<_> = kinds.collect();
    assert!(kinds.len() > 20);
    // Enough rings for the collector to run.
    let times = |kind| if kind == "collecting" { 200_000 } else { 10_000 };
    for kind in kinds {
        assert_told_apart(&scratch, "kinds.b", &format!("{kind} {}", times(kind)));
    }
}

fn work_goes_to_the_line_that_does_it() {
    let body = "l: list of int; for(i := 0; i < 1000; i++) l = i :: l;\n\
                n := len l;\n\
                a := array[100000] of byte;\n\
                l = nil;\n\
                n++;";
    let profile = profile(&Scratch::with_main(body), "main.b");
    let work = |offset| -> u64 {
        let line = crate::scratch::BODY_LINE + offset;
        profile
            .instructions
            .iter()
            .filter(|row| row.line == line)
            .map(|row| row.work.unwrap())
            .sum()
    };
    assert!([1, 2, 3].map(work).iter().all(|&work| work > 1000), "{:?}", [1, 2, 3].map(work));
    assert_eq!(work(4), 1);
}

//! How the words of a command line are read, and how mistakes in them are answered.

use crate::scratch::{BODY_LINE, Scratch, program};

trials![
    all_after_the_program_is_its_own,
    options_alone_may_follow_a_started_program,
    a_program_has_three_names,
    a_file_wins_over_a_bundled_program,
    mistypings_get_suggestions,
    bad_options_are_refused,
    check_goes_on_after_a_bad_file,
    a_library_is_not_a_command,
    help_is_short_and_has_examples,
    completions_and_the_manual_know_every_option,
];

const ECHO: &str = r#"for(; argv != nil; argv = tl argv) sys->print("[%s]", hd argv);"#;

fn all_after_the_program_is_its_own() {
    let scratch = Scratch::with_main(ECHO);
    let echoed = "[main][-o][x][--help][--][run]";
    scratch.cost("run main -o x --help -- run").succeeds().prints(echoed);
    scratch.cost("-o p.json main -o x --help -- run").succeeds().prints(echoed);
    scratch.cost("-o p.json -s main -o x --help -- run").succeeds().prints(echoed);
    scratch.cost("-o p.json -s main -o").succeeds().prints("[main][-o]");
    scratch.cost("-o p.json -s main -o x y").succeeds().prints("[main][-o][x][y]");
    scratch.cost("-o p.json -s main -- --raw").succeeds().prints("[main][--raw]");
    scratch.cost("-o p.json main --raw").succeeds().prints("[main][--raw]");
    assert_eq!(scratch.files(), ["main.b", "p.json"]);
    assert_eq!(scratch.profile("p.json").command, ["main", "--raw"]);
}

fn options_alone_may_follow_a_started_program() {
    let scratch = Scratch::with_main(ECHO);
    let listing =
        scratch.cost("--mode count -f main.b -s main").succeeds().shows("[main]\n-- main.b");
    scratch.cost("-s main -f main.b --mode count").succeeds().prints(&listing.stdout);
}

fn a_program_has_three_names() {
    let scratch = Scratch::with_main(ECHO);
    scratch.write("main", "not source");
    for name in ["main", "main.b", "main.dis", "./main"] {
        scratch.cost(&format!("run {name}")).succeeds().prints(&format!("[{name}]"));
    }
    scratch.cost("-f main.b").succeeds().shows("[main.b]\n-- main.b\n");
    for name in ["calls_slow", "calls_slow.b", "lessons/calls_slow", "lessons/calls_slow.dis"] {
        scratch.cost(&format!("--mode count -f {name}")).succeeds().shows("\n-- calls_slow.b\n");
    }
}

fn a_file_wins_over_a_bundled_program() {
    let scratch = Scratch::new();
    scratch.write("bench", "results of an earlier run");
    scratch.cost("-o p.json bench").succeeds().shows("BASE");
    assert!(scratch.profile("p.json").files[0].bundled);
    scratch.write("bench.b", program("", ECHO));
    scratch.cost("-o p.json bench").succeeds().prints("[bench]");
    assert!(!scratch.profile("p.json").files[0].bundled);
}

fn mistypings_get_suggestions() {
    let scratch = Scratch::new();
    scratch.write("src/parser.b", "");
    scratch.cost("chekc x.b").refuses("did you mean `cost check`?");
    scratch.cost("rnu x.b").refuses("did you mean `cost run`?");
    scratch.cost("run bnch").refuses("did you mean bench?");
    scratch.cost("src/praser.b").refuses("did you mean src/parser.b?");
    scratch.cost("-I src run x.b").refuses("a command comes first");
    scratch.cost("--veiw lines bench").refuses("--view");
    scratch.cost("--view linse bench").refuses("lines");
    scratch.cost("nowhere.b").refuses("cannot find nowhere.b");
    scratch.cost("run src").refuses("it is a folder");
}

fn bad_options_are_refused() {
    let scratch = Scratch::with_main(ECHO);
    scratch.cost("").refuses("Usage:");
    scratch.cost("--raw").refuses("name a program");
    scratch.cost("run").refuses("PROGRAM");
    scratch.cost("--max-memory lots main").refuses("such as 500K");
    scratch.cost("--timeout 0 main").refuses("above 0");
    scratch.cost("--root absent main").refuses("absent");
    scratch.cost("--thread 1 --view lines main").refuses("--thread works with");
    scratch
        .cost("-f other.b -s main")
        .exits(2)
        .complains("took no part in the run; these files did: main.b");
}

fn check_goes_on_after_a_bad_file() {
    let scratch = Scratch::with_main(ECHO);
    scratch.write("one.b", program("", "first();"));
    scratch.write("two.b", program("", "second();"));
    scratch.cost("check main.b bench.b bufio.b").succeeds().prints("");
    let run = scratch.cost("check one.b main.b absent.b two.b").refuses("3 of 4 files");
    run.complains(&format!("one.b:{BODY_LINE}:2")).complains("absent.b").complains("two.b:");
}

fn a_library_is_not_a_command() {
    let scratch = Scratch::new();
    scratch.write("lib.b", "implement Lib; Lib: module { f: fn(); }; f() {}");
    scratch.cost("check lib.b").succeeds();
    scratch.cost("run lib.b").refuses("lib.b is not a command");
}

fn help_is_short_and_has_examples() {
    let help = Scratch::new().cost("--help").succeeds().shows("cost -f bench.b -s bench").stdout;
    assert!(help.lines().count() <= 70, "{help}");
    assert!(help.lines().all(|line| line.len() <= 100), "{help}");
}

fn completions_and_the_manual_know_every_option() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish"] {
        scratch
            .cost(&format!("completions {shell}"))
            .succeeds()
            .shows("max-memory")
            .shows("callgraph");
    }
    let manual = scratch.cost("man").succeeds().shows(".TH cost 1").shows(r"max\-memory");
    manual.shows("COST REPORT").shows("EXIT STATUS").shows(".SH EXAMPLES");
}

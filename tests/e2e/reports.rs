//! Where reports go, and `cost report`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use cost::Profile;
use cost::profile::Ending;

use crate::scratch::{Run, Scratch, data, program};

trials![
    a_saved_profile_reports_as_the_live_run_did,
    late_input_changes_no_byte_of_a_count,
    profiles_add_up,
    a_version_1_profile_still_opens,
    a_bad_profile_is_named_with_its_cause,
    a_machine_format_has_stdout_to_itself,
    the_ending_chooses_the_format,
    an_unwritable_file_fails_before_the_run,
    source_is_never_overwritten,
    a_file_that_the_program_used_survives_and_so_does_the_report,
    an_input_survives_and_so_does_the_report,
    an_unused_option_is_named,
    a_report_is_replaced_only_by_a_whole_one,
    a_link_and_permissions_are_kept,
    a_closed_pipe_ends_the_run_quietly,
    a_full_disk_is_an_error,
];

const HELLO: &str = r#"sys->print("hello\n");"#;
const VIEWS: &str = "summary listing lines opcodes functions callgraph coverage memory vm outliers";
const FORMATS: &str = "json html csv pprof callgrind folded speedscope lcov";

/// The options that ask for each view and each format.
fn every_report() -> impl Iterator<Item = String> {
    let views = VIEWS.split(' ').map(|view| format!("--view {view}"));
    views.chain(FORMATS.split(' ').map(|format| format!("--format {format}")))
}

fn a_saved_profile_reports_as_the_live_run_did() {
    let scratch = Scratch::with_main("for(i := 0; i < 9; i++) argv = string i :: argv;");
    let options = every_report().chain(["--view lines --top 1 --sort count".into()]);
    let live = |options: String| {
        (scratch.cost(&format!("--mode count {options} main")).succeeds().stdout, options)
    };
    let reports: Vec<_> = options.map(live).collect();
    scratch.cost("--mode count -o p.json main").succeeds().prints("");
    fs::remove_file(scratch.path("main.b")).unwrap();
    for (report, options) in reports {
        scratch.cost(&format!("report p.json {options}")).succeeds().prints(&report);
    }
}

fn late_input_changes_no_byte_of_a_count() {
    let scratch = Scratch::with_main("sys->read(sys->fildes(0), array[1] of byte, 1);");
    let count = "cost --mode count --format json main";
    let prompt = scratch.shell(&format!("{count} <main.b")).succeeds().stdout;
    scratch.shell(&format!("(sleep 1; echo) | {count}")).succeeds().prints(&prompt);
}

fn profiles_add_up() {
    let scratch = Scratch::with_main(HELLO);
    scratch.write("other.b", program("", ""));
    scratch.shell("cost -o a.json main; cost -o b.json main; cost -o c.json other").succeeds();
    scratch.shell("cost report a.json - -o a.json <b.json").succeeds();
    let sum = scratch.profile("a.json");
    assert!(sum.runs == 2 && sum.instructions.iter().all(|row| row.count == 2));
    scratch.cost("report a.json c.json").refuses("share no file");
}

fn a_version_1_profile_still_opens() {
    let scratch = Scratch::new();
    scratch.copy(&data("fixtures/version-1.json"));
    assert_eq!(scratch.profile("version-1.json").version, 1);
    for options in every_report() {
        let run = scratch.cost(&format!("report version-1.json {options}")).succeeds();
        assert!(!run.stdout.is_empty(), "{options}");
    }
    scratch.cost("report version-1.json -f fib.b").succeeds().shows("- blew    177 ");
}

fn a_bad_profile_is_named_with_its_cause() {
    let scratch = Scratch::with_main(HELLO);
    scratch.cost("-o p.json main").succeeds();
    let saved = scratch.read("p.json");
    scratch.write("cut.json", &saved[..saved.len() / 2]);
    scratch.write("new.json", saved.replace("\"version\":1", "\"version\":2"));
    scratch.cost("report cut.json").refuses("cut.json: the profile is truncated");
    scratch.cost("report new.json").refuses("newer");
    scratch.cost("report main.b").refuses("not a cost profile");
    scratch.cost("report absent.json").refuses("absent.json: No such file");
}

fn a_machine_format_has_stdout_to_itself() {
    let scratch = Scratch::with_main(HELLO);
    for options in ["--format json", "--format json -o -", "--format json -o /dev/stdout"] {
        let run = scratch.cost(&format!("{options} main")).exits(0);
        assert_eq!(run.stderr, "hello\n");
        assert_eq!(Profile::from_json(run.stdout.as_bytes()).unwrap().command, ["main"]);
    }
    let through_a_pipe = "mkfifo p; cat p >copy & cost --format json -o p main; wait; test -p p";
    scratch.shell(through_a_pipe).succeeds().prints("hello\n");
    assert_eq!(scratch.profile("copy").runs, 1);
    assert!(scratch.cost("main").succeeds().stdout.starts_with("hello\n\n"));
}

fn the_ending_chooses_the_format() {
    let scratch = Scratch::with_main(HELLO);
    let cases = [("r.html", "<!doctype"), ("r.info", "SF:"), ("r", "main.b"), ("r.txt", "main.b")];
    for (file, mark) in cases {
        scratch.cost(&format!("-o {file} main")).succeeds().prints("hello\n");
        assert!(scratch.read(file).to_lowercase().contains(&mark.to_lowercase()), "{file}");
    }
    scratch.cost("--format json -o r.html main").succeeds();
    assert_eq!(scratch.profile("r.html").runs, 1);
}

fn an_unwritable_file_fails_before_the_run() {
    let scratch = Scratch::with_main(HELLO);
    for path in ["absent/p.json", "main.b/p.json", ".", "absent/"] {
        scratch.cost(&format!("-o {path} main")).refuses(&format!("cannot write {path}: "));
    }
    assert_eq!(scratch.files(), ["main.b"]);
}

fn source_is_never_overwritten() {
    let scratch = Scratch::new();
    let source = program("include \"notes.txt\";", HELLO);
    scratch.write("main.b", &source);
    scratch.write("notes.txt", "# included");
    scratch.write("unused.m", "# not included");
    symlink("main.b", scratch.path("link.json")).unwrap();
    for path in ["main.b", "./notes.txt", "unused.m", "link.json"] {
        scratch.cost(&format!("-o {path} main")).refuses("source file");
    }
    scratch.cost("-o p.json main").succeeds();
    scratch.cost("report p.json -o main.b").refuses("source file");
    scratch.cost("report p.json --format html -o p.json").refuses("being read");
    assert_eq!((scratch.read("main.b"), scratch.read("notes.txt")), (source, "# included".into()));
}

fn a_file_that_the_program_used_survives_and_so_does_the_report() {
    let uses = [
        r#"sys->open("data.txt", Sys->OREAD);"#,
        r#"sys->open("link", Sys->OREAD);"#,
        r#"sys->remove("data.txt"); sys->fprint(sys->create("data.txt", Sys->OWRITE, 8r666), "mine");"#,
        r#"d := sys->nulldir; d.name = "data.txt"; sys->remove(d.name); sys->wstat("twin", d);"#,
    ];
    for body in uses {
        let scratch = Scratch::with_main(body);
        ["data.txt", "data.1.txt", "twin"].iter().for_each(|name| scratch.write(name, "mine"));
        symlink("data.txt", scratch.path("link")).unwrap();
        scratch.cost("-o data.txt main").exits(2).complains("the result is in data.2.txt");
        assert_eq!([scratch.read("data.txt"), scratch.read("data.1.txt")], ["mine"; 2]);
        assert!(scratch.read("data.2.txt").contains("Look first at"), "{body}");
    }
}

fn an_input_survives_and_so_does_the_report() {
    let commands = [
        ("cost -o in main <in", "Look first at"),
        ("cost -o in main in", "Look first at"),
        ("cost report - -o in --format json <in", "cost-profile"),
        ("cost report in -o ./in", "Look first at"),
        ("echo 1 2 3 >in; cp in copy; cost plot --svg in <in", "<svg"),
    ];
    for (command, mark) in commands {
        let scratch = Scratch::with_main("");
        scratch.shell("cost --format json -o in main; cp in copy").succeeds();
        scratch.shell(command).exits(2).complains("was not replaced");
        assert_eq!(scratch.read("in"), scratch.read("copy"));
        assert!(scratch.read("in.1").contains(mark), "{command}");
    }
}

fn an_unused_option_is_named() {
    let scratch = Scratch::with_main("");
    let run = scratch.cost("--top 3 --raw --mode count -o p.folded main").exits(0);
    run.complains("--top has no effect with --format folded").complains("--raw has no effect");
    scratch.cost("-f main.b -o p.json").succeeds();
}

fn a_report_is_replaced_only_by_a_whole_one() {
    let scratch = Scratch::with_main(HELLO);
    scratch.write("bad.b", "implement");
    scratch.write("r.html", "the old report");
    scratch.cost("-o r.html bad.b").exits(2);
    scratch.cost("-o r.html -f absent.b -s main").exits(2);
    scratch
        .shell("trap '' XFSZ; ulimit -f 1; cost -o r.html main")
        .exits(2)
        .complains("cannot write");
    assert_eq!(scratch.read("r.html"), "the old report");
    assert_eq!(scratch.files(), ["bad.b", "main.b", "r.html"]);

    scratch.cost("-o p.json -f absent.b -s main").exits(2).complains("took no part");
    assert_eq!(scratch.profile("p.json").ending, Ending::Finished);
}

fn a_link_and_permissions_are_kept() {
    let scratch = Scratch::with_main(HELLO);
    let mode = |name| fs::metadata(scratch.path(name)).unwrap().permissions().mode() & 0o777;
    scratch.write("old.json", "");
    fs::set_permissions(scratch.path("old.json"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("old.json", scratch.path("link.json")).unwrap();
    scratch.shell("umask 022; cost -o link.json main; cost -o new.json main").succeeds();
    assert!(scratch.path("link.json").is_symlink() && scratch.profile("old.json").runs == 1);
    assert_eq!((mode("old.json"), mode("new.json")), (0o600, 0o644));
}

/// As `cost ... | head -1`.
fn first_line_only(scratch: &Scratch, words: &str) -> Run {
    let mut command = scratch.command(words);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    child.wait_with_output().unwrap().into()
}

fn a_closed_pipe_ends_the_run_quietly() {
    let scratch = Scratch::with_main(&format!("for(;;) {HELLO}"));
    for command in ["run", "", "-o p.json"] {
        first_line_only(&scratch, &format!("{command} --timeout 100 main")).succeeds();
    }
    assert_eq!(scratch.profile("p.json").ending, Ending::Interrupted("SIGPIPE".into()));

    scratch.write("long.b", program("", &"argv = nil;\n".repeat(10_000)));
    for words in ["-f long.b", "asm long.b", "--format csv long.b"] {
        first_line_only(&scratch, words).succeeds();
    }
}

fn a_full_disk_is_an_error() {
    let scratch = Scratch::with_main(HELLO);
    for command in ["run", "asm", ""] {
        // A limit on file size stands in for the disk, which not every system can mimic.
        let run = scratch.shell(&format!("trap '' XFSZ; ulimit -f 0; cost {command} main >out"));
        run.exits(2).complains("cannot write to standard output");
    }
}

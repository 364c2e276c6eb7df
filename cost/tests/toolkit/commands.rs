//! The commands and the bundled benchmarks, as a user runs them.

use std::fs;

use cost::toolkit::Series;
use tempfile::TempDir;

use crate::read;

/// Adds up the bytes of its input, as often as `TIMES` says. It fails if it has no argument or input.
const SUM: &str = r#"implement Sum;
include "sys.m";
include "draw.m";
Sum: module { init: fn(nil: ref Draw->Context, argv: list of string); };
TIMES: con 100;
init(nil: ref Draw->Context, argv: list of string)
{
	sys := load Sys Sys->PATH;
	buf := array[16] of byte;
	if(sys->read(sys->fildes(0), buf, len buf) != 3 || len argv != 2)
		raise "no input";
	sum := 0;
	for(i := 0; i < TIMES; i++)
		sum += int buf[0] + int buf[1] + int buf[2];
	sys->print("the sum is %d\n", sum);
}
"#;

struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write("old.b", SUM);
        folder.write("new.b", &format!("# More.\n{}", SUM.replace("con 100", "con 200")));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    /// Standard output and standard error, if the status is the one expected.
    fn cost(&self, words: &str, input: &str, status: i32) -> (String, String) {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("cost");
        command.current_dir(&self.0).args(words.split(' ')).write_stdin(input);
        let output = command.assert().code(status).get_output().clone();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap()).into()
    }

    fn results(&self, words: &str) -> Vec<Series> {
        read(self.cost(words, "", 0).0).unwrap()
    }
}

fn names(results: &[Series]) -> Vec<&str> {
    results.iter().map(|series| &*series.label.name).collect()
}

#[test]
fn the_papers_pipeline() {
    let folder = Folder::new();
    folder.write("x", &folder.cost("run bench -o BASE SLEEP", "", 0).0);
    let (base, _) = folder.cost("bgrep BASE x", "", 0);
    assert!(base.starts_with("BASE:1l:Observation::Time:us ") && base.lines().count() == 1);
    let (plot, _) = folder.cost("plot -p 1h -o -z", &base, 0);
    assert!(plot.contains("removed from 1,000") && plot.contains("Time (us)"), "{plot}");

    let (cut, _) = folder.cost("bcut 1-201", &base, 0);
    assert_eq!(folder.cost("plot --svg p.svg", &cut, 0).0, "");
    assert!(
        fs::read_to_string(folder.0.path().join("p.svg")).unwrap().contains("200 observations")
    );
    assert_eq!(folder.cost("bgrep NONE x", "", 1).0, "");
}

#[test]
fn plot_loses_nothing_to_a_mistake() {
    let folder = Folder::new();
    folder.write("x", "1\n2\n");
    assert!(folder.cost("plot x --svg x", "", 2).1.contains("being plotted"));
    assert!(
        folder.cost("plot --svg x", "1\nten\n", 2).1.contains("<stdin>:2: `ten` is not a number")
    );
    assert_eq!(folder.cost("bcut 1 x", "", 0).0, "1\n2\n");
}

#[test]
fn bench_runs_tests_by_name() {
    let all = Folder::new().results("run bench -n BASE BUILTIN NOGC SLEEP");
    assert_eq!(names(&all), ["BASE", "BUILTIN", "NOGC", "SLEEP"]);
    assert!(
        all.iter().all(|it| it.is_summary() && it.label.y.unit == "ns" && it.values[0] == 1000.0)
    );
}

#[test]
fn chantest_and_vmbench_label_their_parameters() {
    let folder = Folder::new();
    let rates = folder.results("run chantest -o -O 4 -T 3 -R 2 -N 1001 -r 2");
    assert_eq!((names(&rates), rates[0].values.len()), (vec!["CHAN/O=4/M=3/R=2/N=1001"], 2));
    assert!(folder.cost("run chantest -R 0", "", 1).1.contains("-R needs a whole number"));
    let times = folder.results("run vmbench STAT PIPELAT");
    assert_eq!(names(&times), ["STAT", "PIPELAT/B=1"]);
}

#[test]
fn every_run_of_both_programs_gets_the_input_and_the_arguments() {
    let folder = Folder::new();
    let (text, errors) = folder.cost("diff old.b new --runs 2 -- word", "abc", 0);
    assert!(text.contains("100 → 200") && text.contains("--runs 5 would do"), "{text}");
    assert!(text.contains("old.b prints: the sum is 29400") && errors.is_empty(), "{text}{errors}");
    let (_, errors) = folder.cost("diff old.b new.b", "abc", 1);
    assert!(errors.contains("old.b:11: uncaught exception: no input"), "{errors}");
}

#[test]
fn counted_profiles_decide_a_build() {
    let folder = Folder::new();
    for name in ["old", "new"] {
        folder.cost(&format!("--mode count -o {name}.json {name}.b word"), "abc", 0);
    }
    let (text, _) = folder.cost("diff old.json new.json --fail-over 5%", "", 1);
    assert!(text.contains("Most of all at new.b:15 "), "{text}");
    folder.cost("diff new.json old.json --fail-over 5%", "", 0);
    folder.cost("diff old.json old.json --fail-over 0%", "", 0);
    assert!(
        folder.cost("diff old.json new.b", "", 2).1.contains("is a profile but new.b is a program")
    );
    assert!(folder.cost("diff old.json new.json --runs 9", "", 2).1.contains("are for programs"));
}

/// Spins for as long as its first argument says, and then again in a region, for its second.
const REGION: &str = r#"implement Region;
include "sys.m";
include "draw.m";
Region: module { init: fn(nil: ref Draw->Context, argv: list of string); };
init(nil: ref Draw->Context, argv: list of string)
{
	sys := load Sys Sys->PATH;
	control := sys->open("/dev/kpctl", Sys->OWRITE);
	for(i := int hd tl argv; i > 0; i--)
		;
	sys->fprint(control, "startclr");
	for(i = int hd tl tl argv; i > 0; i--)
		;
	sys->fprint(control, "stop");
}
"#;

#[test]
fn the_verdict_covers_the_marked_region() {
    let folder = Folder::new();
    folder.write("region.b", REGION);
    let before = "--before-arg 0 --before-arg 200000";
    let after = "--after-arg 1000000 --after-arg 1000";
    let (json, _) =
        folder.cost(&format!("diff region region --runs 7 --format json {before} {after}"), "", 0);
    let time = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["run"]["time"];
    assert!(time["change"].as_f64().unwrap() < -0.5, "{time}");
}

#[test]
fn a_program_that_prints_something_else_is_not_faster() {
    let folder = Folder::new();
    folder.write("long.b", &SUM.replace("con 100", "con 50000"));
    let (text, _) = folder.cost("diff long.b old.b --runs 7 -- word", "abc", 0);
    assert!(
        text.contains("print different output, from line 1") && !text.contains("faster"),
        "{text}"
    );
    let (text, _) = folder.cost("diff long.b old.b --runs 7 --may-differ -- word", "abc", 0);
    assert!(!text.contains("not comparable") && !text.contains("no gain"), "{text}");

    let failing = "diff old.b old.b --mode count --before-arg word";
    assert!(folder.cost(failing, "abc", 1).0.contains("end differently"));
    folder.cost(&format!("{failing} --may-differ"), "abc", 0);
    folder.cost(&format!("{failing} --may-differ --fail-over 5%"), "abc", 1);
}

#[test]
fn each_side_has_its_own_tree() {
    let folder = Folder::new();
    for (tree, times) in [("a", "con 100"), ("b", "con 200")] {
        fs::create_dir_all(folder.0.path().join(tree).join("appl/cmd")).unwrap();
        folder.write(&format!("{tree}/appl/cmd/sum.b"), &SUM.replace("con 100", times));
    }
    let command = "diff sum sum --before-root a --after-root b --mode count --fail-over 5%";
    let (answer, _) = folder.cost(&format!("{command} -o d.html -- word"), "abc", 1);
    assert!(answer.contains("Regression") && !answer.contains("Exact counts"), "{answer}");
    let page = fs::read_to_string(folder.0.path().join("d.html")).unwrap();
    assert!(page.contains("TIMES: con 100") && page.contains("TIMES: con 200"));
}

#[test]
fn the_commands_of_the_ci_page_pass_a_gain_and_fail_a_loss() {
    let page = include_str!("../../../docs/ci.md").replace("\\\n", "");
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let commands: Vec<_> = blocks.flat_map(str::lines).collect();
    assert_eq!(commands.len(), 5);
    for (times, status) in [("con 90", 0), ("con 200", 1)] {
        let folder = Folder::new();
        fs::create_dir(folder.0.path().join("base")).unwrap();
        folder.write("base/main.b", SUM);
        folder.write("main.b", &SUM.replace("con 100", times));
        for command in &commands {
            let words: Vec<_> = command.split_whitespace().skip(1).collect();
            folder.cost(&words.join(" "), "abc", if words[0] == "diff" { status } else { 0 });
        }
        let markdown = fs::read_to_string(folder.0.path().join("cost.md")).unwrap();
        assert_eq!(markdown.contains("**Regression"), status == 1, "{markdown}");
    }
}

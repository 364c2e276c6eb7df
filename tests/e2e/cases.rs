//! Limbo programs that say what they must give. A new one needs no Rust.
//!
//! A case is `NAME.b` in one of [`FOLDERS`], with its output in `NAME.out` and any input in
//! `NAME.in`. It may load `NAME_part.b` and include `NAME_part.m`. Comments say the rest:
//!
//! | Comment | Meaning |
//! | --- | --- |
//! | `# ERROR` | The first compile error is on this line. There is no `NAME.out`. |
//! | `# FAULT` | The program dies on this line. |
//! | `# status: N` | It exits with this status. |
//! | `# stderr: TEXT` | Standard error holds this. |
//! | `# options: WORDS` | It is run with these options. |
//!
//! Generated programs are cases too. Their seeds are fixed; `COST_SEEDS=1000` tries that many.

use std::collections::BTreeSet;
use std::path::PathBuf;

use cost::profile::{Callee, Ending};
use cost::vm::Outcome;
use cost::vm::code::Op;
use cost::{Mode, OsHost, Profile, Script, SearchPath, Settings, Sources};
use cost_tests::{Captured, assert_leaves_no_heap, assert_same_counts};
use libtest_mimic::Trial;

use crate::scratch::{Run, Scratch, programs_in, read};
use crate::{generated, trial};

const CONFORMANCE: [&str; 3] =
    ["conformance/language", "conformance/library", "conformance/faults"];
const FOLDERS: [&[&str]; 3] = [&["stress"], &CONFORMANCE, &["conformance/rejected"]];
const SEEDS: u64 = 12;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for folder in FOLDERS.concat() {
        for case in Case::all_in(folder) {
            let name = format!("{folder}/{}", case.name);
            trials.push(trial(name, move || match case.marked_line("# ERROR") {
                Some(line) => case.is_rejected(line),
                None if CONFORMANCE.contains(&folder) => {
                    let profile = case.runs_alike_in_every_mode();
                    case.runs_alike_on_any_budget(&profile);
                }
                None => drop(case.runs_alike_in_every_mode()),
            }));
        }
    }
    for case in CONFORMANCE.into_iter().flat_map(Case::all_in) {
        trials.push(trial(format!("stepped/{}", case.name), move || case.can_be_stepped()));
    }
    for seed in 0..std::env::var("COST_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap()) {
        trials.push(trial(format!("generated/{seed}"), move || {
            let folder = Scratch::new();
            let case = Case::generated(seed, &folder);
            case.runs_alike_on_any_budget(&case.runs_alike_in_every_mode());
        }));
        trials.push(trial(format!("stepped/generated/{seed}"), move || {
            Case::generated(seed, &Scratch::new()).can_be_stepped();
        }));
    }
    trials.push(trial("cases::every_opcode_is_run".into(), every_opcode_is_run));
    trials
}

struct Case {
    path: PathBuf,
    name: String,
    source: String,
}

impl Case {
    fn all_in(folder: &str) -> impl Iterator<Item = Case> {
        let cases = programs_in(folder).into_iter().map(|path| Case {
            name: path.file_stem().unwrap().to_str().unwrap().into(),
            source: read(&path),
            path,
        });
        cases.filter(|case| !case.name.ends_with("_part"))
    }

    fn generated(seed: u64, folder: &Scratch) -> Case {
        let (source, output) = generated::program(seed);
        folder.write("generated.b", &source);
        folder.write("generated.out", output);
        Case { path: folder.path("generated.b"), name: "generated".into(), source }
    }

    fn marked_line(&self, mark: &str) -> Option<usize> {
        self.source.lines().position(|line| line.ends_with(mark)).map(|index| index + 1)
    }

    fn said<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.source.lines().filter_map(move |line| line.strip_prefix(key))
    }

    fn status(&self) -> i32 {
        let of_fault = self.marked_line("# FAULT").is_some().into();
        self.said("# status: ").next().map_or(of_fault, |status| status.parse().unwrap())
    }

    fn input(&self) -> Vec<u8> {
        std::fs::read(self.path.with_extension("in")).unwrap_or_default()
    }

    fn output(&self) -> String {
        read(&self.path.with_extension("out"))
    }

    /// A new folder, with the case's source in it.
    fn scratch(&self) -> Scratch {
        let scratch = Scratch::new();
        let part = |ending| self.path.with_file_name(format!("{}_part.{ending}", self.name));
        let files = [self.path.clone(), part("b"), part("m")];
        files.iter().filter(|file| file.exists()).for_each(|file| scratch.copy(file));
        scratch
    }

    fn is_rejected(&self, line: usize) {
        for command in ["check", "asm", "run", ""] {
            let run = self.scratch().cost(&format!("{command} {}.b", self.name)).refuses("error");
            let first = run.stderr.split("--> ").nth(1).unwrap_or_default();
            assert!(first.starts_with(&format!("{}.b:{line}:", self.name)), "{}", run.stderr);
        }
    }

    /// Runs it in a new folder, and checks all that it must give.
    fn run(&self, command: &str) -> Scratch {
        let (scratch, options) = (self.scratch(), self.said("# options: ").collect::<String>());
        let command = scratch.command(&format!("{command} {options} {}.b", self.name));
        let mut run = Run::of(command, self.input()).prints(&self.output()).exits(self.status());
        if let Some(line) = self.marked_line("# FAULT") {
            run = run.complains(&format!("error: {}.b:{line}: ", self.name));
        }
        self.said("# stderr: ").fold(run, Run::complains);
        scratch
    }

    fn saved_profile(&self, mode: &str) -> String {
        let elsewhere = Scratch::new();
        self.run(&format!("--mode {mode} -o {}", elsewhere.path("p.json").display()));
        elsewhere.read("p.json")
    }

    fn runs_alike_in_every_mode(&self) -> Profile {
        self.run("run");
        let saved = ["count", "exact", "sample"].map(|mode| self.saved_profile(mode));
        let profiles = saved.each_ref().map(|json| Profile::from_json(json.as_bytes()).unwrap());
        for profile in &profiles {
            assert_eq!(profile.ending == Ending::Finished, self.status() == 0);
            assert_is_sound(profile);
        }
        let [counted, timed @ ..] = profiles;
        if !depends_on_time(&counted) {
            timed.iter().for_each(|profile| assert_same_counts(&counted, profile));
            assert!(saved[0] == self.saved_profile("count"), "count mode gave other bytes");
        }
        counted
    }

    /// Runs it, lists it, and looks at everything that the stepper shows along the way.
    fn can_be_stepped(&self) {
        self.run("run").cost(&format!("asm {}.b", self.name)).succeeds().shows("init");
        let look = "locals\nwhere\nthreads\nexplain\n";
        let forward = (0..40).map(|turn| format!("step {}\nnext\n{look}", 1 + turn * turn));
        let script = forward.collect::<String>() + &format!("continue\n{look}back 7\n{look}hot\n");
        let (scratch, options) = (self.scratch(), self.said("# options: ").collect::<String>());
        scratch.write(".input", self.input());
        let command = format!("step --mode count --stdin .input {options} {}.b", self.name);
        Run::of(scratch.command(&command), script).exits(self.status()).shows("step 1 of ");
    }

    /// The case in a VM of this process, with a folder of its own.
    fn hosted(&self, scratch: &Scratch, stdout: Captured) -> Script {
        let program = Sources::on_disk(SearchPath::default()).program(self.path.to_str().unwrap());
        let host = OsHost::new().stdin_bytes(self.input()).stdout(stdout).stderr(std::io::sink());
        let host = host.directory(scratch.path("")).unwrap();
        let mut script = Script::builder().host(host).load(&program.unwrap()).unwrap();
        script.start_command(&[format!("{}.b", self.name)]).unwrap();
        script
    }

    fn runs_alike_on_any_budget(&self, profile: &Profile) {
        let mut steps = BTreeSet::new();
        for budget in [1, 7, 1000, u64::MAX] {
            let (scratch, stdout) = (self.scratch(), Captured::default());
            let mut script = self.hosted(&scratch, stdout.clone());
            let before = script.vm().work();
            let outcome =
                std::iter::repeat_with(|| script.run(budget)).find(|o| *o != Outcome::Paused);
            assert_eq!(outcome == Some(Outcome::Finished), self.status() == 0, "{outcome:?}");
            assert_eq!(stdout.text(), self.output(), "on a budget of {budget}");
            steps.insert((script.vm().steps(), script.vm().work()));
            let charged: u64 = script.vm().tallies().iter().map(|tally| tally.work).sum();
            assert_eq!(charged, script.vm().work() - before, "work that no instruction did");
            if script.vm().threads().next().is_none() {
                assert_leaves_no_heap(script);
            }
        }
        assert!(steps.len() == 1 || depends_on_time(profile), "{steps:?}");
    }
}

fn depends_on_time(profile: &Profile) -> bool {
    profile.calls.iter().any(|call| match &call.callee {
        Callee::Builtin(name) => {
            ["Sys.sleep", "Sys.millisec", "Bench."].iter().any(|timed| name.starts_with(timed))
        }
        Callee::Function(_) => false,
    })
}

/// What holds of every profile, whatever the clock said.
pub fn assert_is_sound(profile: &Profile) {
    for row in &profile.instructions {
        let timed = match profile.mode {
            Mode::Count => 0..=0,
            Mode::Auto | Mode::Sample => 0..=row.count,
            Mode::Exact => row.count..=row.count,
        };
        assert!(timed.contains(&row.timed), "{row:?}");
        assert!(row.min_ns <= row.mean_ns && row.mean_ns <= row.max_ns, "{row:?}");
        assert!(row.min_ns.is_none_or(|min| min >= 0.0), "{row:?}");
    }
}

fn every_opcode_is_run() {
    let mut unseen: BTreeSet<_> = Op::ALL.iter().map(|op| op.name()).collect();
    // No statement compiles to it; calibration runs it before every timed run.
    unseen.remove(Op::Nop.name());
    for case in CONFORMANCE.into_iter().flat_map(Case::all_in) {
        let scratch = case.scratch();
        let mut script = case.hosted(&scratch, Captured::default());
        script.start_profiling(Settings { mode: Mode::Count, ..Settings::default() }).unwrap();
        script.run(u64::MAX);
        for row in script.profile().unwrap().instructions.iter().filter(|row| row.count > 0) {
            unseen.remove(row.op.as_str());
        }
    }
    assert!(unseen.is_empty(), "no case runs {unseen:?}");
}

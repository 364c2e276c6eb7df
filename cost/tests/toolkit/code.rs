use std::convert::Infallible;
use std::time::Duration;

use cost::diff::{CodeDiff, Comparison, Runner, Verdict, compare_programs};
use cost::profile::{Activity, ActivityKind, File, Function, Instruction, Mode, Profile};

use crate::text;

/// Each line's text, count and nanoseconds a pass.
type Code = [(&'static str, u64, f64)];

const OLD: &Code = &[
    ("moved();", 1, 10.0),
    ("for(i := 0; i < N; i++)", 1000, 1000.0),
    ("\tsum += weigh(i);", 1000, 8000.0),
    ("log(sum);", 100, 10000.0),
    ("sys->print(\"done\");", 1, 50.0),
];
const NEW: &Code = &[
    ("# A remark.", 0, 0.0),
    ("for(i:=0; i<N; i++)", 1000, 1000.0),
    ("\tsum += weigh(i, 2);", 1000, 8000.0),
    ("check(totals, 0.5);", 2000, 1000.0),
    ("sys->print(\"done\");", 1, 50.0),
    ("moved();", 1, 10.0),
];

fn profile(path: &str, code: &Code, mode: Mode, mut pace: impl FnMut() -> f64) -> Profile {
    let lines = (1..).zip(code).filter(|(_, line)| line.1 > 0);
    let instruction = |(line, &(_, count, ns)): (u32, &(&str, u64, f64))| Instruction {
        line,
        op: "mcall".into(),
        count,
        total_ns: (mode != Mode::Count).then(|| count as f64 * ns * pace()),
        ..Instruction::default()
    };
    let instructions: Vec<_> = lines.map(instruction).collect();
    let text = code.iter().map(|line| format!("{}\n", line.0)).collect();
    let all = 0..instructions.len();
    Profile {
        mode,
        files: vec![File { path: path.into(), text, bundled: false }],
        functions: vec![Function { name: "init".into(), instructions: all, ..Function::default() }],
        instructions,
        ..Profile::default()
    }
}

fn saved(sides: [&Code; 2], mode: Mode, limit: &str) -> CodeDiff {
    let [old, new] =
        [0, 1].map(|side| profile(["old.b", "new.b"][side], sides[side], mode, || 1.0));
    CodeDiff::of_profiles([&old, &new], limit.parse().ok())
}

/// A machine whose load comes and goes, and which now and then stalls a run.
struct Machine {
    sides: [&'static Code; 2],
    luck: fastrand::Rng,
    noise: f64,
    load: f64,
    elapsed: Duration,
}

impl Machine {
    fn new(sides: [&'static Code; 2], noise: f64, seed: u64) -> Machine {
        Machine {
            sides,
            luck: fastrand::Rng::with_seed(seed),
            noise,
            load: 1.0,
            elapsed: Duration::ZERO,
        }
    }
}

impl Runner for Machine {
    type Error = Infallible;

    fn time(&mut self, side: usize) -> Result<f64, Infallible> {
        Ok(self.profile(side, Mode::Sample)?.instructions.iter().map(|i| i.cost().ns).sum())
    }

    fn profile(&mut self, side: usize, mode: Mode) -> Result<Profile, Infallible> {
        if self.luck.u8(..10) == 0 {
            self.load = 1.0 + 6.0 * self.noise * self.luck.f64();
        }
        let stall = if self.luck.u8(..20) == 0 { 1.0 + 20.0 * self.noise } else { 1.0 };
        self.elapsed += Duration::from_millis(10);
        let pace = || self.load * stall * (1.0 + self.noise * self.luck.f64());
        Ok(profile(["old.b", "new.b"][side], self.sides[side], mode, pace))
    }

    fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

fn run(machine: Machine, runs: Option<usize>) -> CodeDiff {
    // The order of the runs is drawn from this thread's generator.
    fastrand::seed(machine.luck.get_seed());
    compare_programs(machine, runs, "5%".parse().ok()).unwrap()
}

#[test]
fn programs_are_compared_by_run_function_and_line() {
    let [enough, few] = [10, 2].map(|runs| run(Machine::new([OLD, NEW], 0.0, 1), Some(runs)));
    insta::assert_snapshot!([enough, few].map(|diff| text(&diff, ["old.b", "new.b"])).join("\n"));
}

#[test]
fn saved_profiles_give_counts_and_no_verdict_on_time() {
    let diffs = [Mode::Count, Mode::Exact].map(|mode| saved([OLD, NEW], mode, "5%"));
    insta::assert_snapshot!(diffs.map(|diff| text(&diff, ["old.json", "new.json"])).join("\n"));
}

#[test]
fn noise_is_seldom_called_a_difference() {
    let is_alarm = |&seed: &u64| {
        let text = text(&run(Machine::new([OLD, OLD], 0.1, seed), None), ["a.b", "a.b"]);
        text.contains("slower") || text.contains("faster")
    };
    assert!((0..60).filter(is_alarm).count() <= 3);
}

#[test]
fn a_tenth_more_time_is_found_in_noise_and_blamed() {
    for seed in 0..20 {
        let diff = run(Machine::new([OLD, NEW], 0.1, seed), None);
        assert_eq!(diff.time().unwrap().verdict, Verdict::Slower);
        assert_eq!((diff.culprit(), diff.is_regression()), (Some("new.b:4"), true));
    }
    let undone = run(Machine::new([NEW, OLD], 0.1, 0), None);
    assert_eq!(undone.time().unwrap().verdict, Verdict::Faster);
    assert_eq!((undone.culprit(), undone.is_regression()), (Some("old.b:4"), false));
}

#[test]
fn the_limit_on_profiles_goes_by_opcodes() {
    let fails = |after, limit| {
        saved([&[("f();", 1000, 1.0)], &[("f();", after, 9.0)]], Mode::Count, limit).is_regression()
    };
    assert!(fails(1051, "5%") && fails(1001, "0%"));
    assert!(!fails(1050, "5%") && !fails(1000, "0%") && !fails(10, "5%") && !fails(9000, ""));
}

#[test]
fn sleep_counts_against_its_line() {
    let awake = profile("a.b", &[("sleep();", 1, 1000.0)], Mode::Exact, || 1.0);
    let mut asleep = awake.clone();
    asleep.instructions[0].blocked_ns = 9000.0;
    asleep.activities.push(Activity { kind: ActivityKind::Idle, count: 1, total_ns: Some(4000.0) });
    let diff = CodeDiff::of_profiles([&awake, &asleep], None);
    assert_eq!(diff.time().unwrap().medians, [1000.0, 5000.0]);
}

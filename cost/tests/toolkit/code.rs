use std::convert::Infallible;
use std::time::Duration;

use cost::diff::{CodeDiff, Comparison, Layout, Outcome, Plan, Runner, Verdict, compare_programs};
use cost::profile::{Activity, ActivityKind, Ending, File, Function, Instruction, Mode, Profile};

use crate::{fails, rules, text};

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
    CodeDiff::of_profiles([&[old], &[new]], rules(limit)).unwrap()
}

/// A machine whose load comes and goes, and which now and then stalls a run.
struct Machine {
    sides: [&'static Code; 2],
    luck: fastrand::Rng,
    noise: f64,
    load: f64,
    /// How long each run keeps the user waiting.
    pause: Duration,
    elapsed: Duration,
}

impl Machine {
    fn new(sides: [&'static Code; 2], noise: f64, seed: u64) -> Machine {
        Machine {
            sides,
            luck: fastrand::Rng::with_seed(seed),
            noise,
            load: 1.0,
            pause: Duration::from_millis(10),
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
        self.elapsed += self.pause;
        let pace = || self.load * stall * (1.0 + self.noise * self.luck.f64());
        Ok(profile(["old.b", "new.b"][side], self.sides[side], mode, pace))
    }

    fn output(&self, _: usize) -> Vec<u8> {
        Vec::new()
    }

    fn elapsed(&self) -> Duration {
        self.elapsed
    }
}

fn run(machine: Machine, runs: Option<usize>) -> CodeDiff {
    // The order of the runs is drawn from this thread's generator.
    fastrand::seed(machine.luck.get_seed());
    compare_programs(machine, Plan { mode: Mode::Sample, runs }, rules("5%")).unwrap()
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
        assert_eq!((diff.culprit(), fails(&diff)), (Some("new.b:4"), true));
    }
    let undone = run(Machine::new([NEW, OLD], 0.1, 0), None);
    assert_eq!(undone.time().unwrap().verdict, Verdict::Faster);
    assert_eq!((undone.culprit(), fails(&undone)), (Some("old.b:4"), false));
}

#[test]
fn the_limit_on_profiles_without_work_goes_by_opcodes() {
    let fails = |after, limit| {
        fails(&saved([&[("f();", 1000, 1.0)], &[("f();", after, 9.0)]], Mode::Count, limit))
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
    let diff = CodeDiff::of_profiles([&[awake], &[asleep]], rules("")).unwrap();
    assert_eq!(diff.time().unwrap().typical, [1000.0, 5000.0]);
}

/// One line that runs 1,000 times, with this much work, allocation and peak heap.
fn costing(work: Option<u64>, allocated_bytes: u64, peak_heap_bytes: u64) -> Profile {
    let mut profile = profile("a.b", &[("f();", 1000, 1.0)], Mode::Count, || 1.0);
    (profile.instructions[0].work, profile.instructions[0].allocated_bytes) =
        (work, allocated_bytes);
    Profile { peak_heap_bytes, ..profile }
}

fn gate(before: &Profile, after: &Profile, limit: &str) -> Outcome {
    let sides = [before, after].map(std::slice::from_ref);
    CodeDiff::of_profiles(sides, rules(limit)).unwrap().outcome().unwrap()
}

#[test]
fn each_limit_goes_by_its_own_figure() {
    let before = costing(Some(100), 100, 100);
    let raised = [
        ("5%", costing(Some(106), 100, 100)),
        ("allocated=5%", costing(Some(100), 106, 100)),
        ("peak-heap=5%", costing(Some(100), 100, 106)),
    ];
    for (limit, _) in &raised {
        for (own_limit, after) in &raised {
            assert_eq!(gate(&before, after, limit) == Outcome::Failed, limit == own_limit);
            assert_eq!(gate(after, &before, limit), Outcome::Passed);
        }
    }
    let older = costing(None, 100, 100);
    assert_eq!(gate(&older, &raised[0].1, "5%"), Outcome::Passed);
    assert_eq!(gate(&older, &raised[0].1, "work=5%"), Outcome::Undecided);
    assert_eq!(gate(&before, &before, "time=5%"), Outcome::Undecided);
}

#[test]
fn a_side_that_failed_never_passes() {
    let finished = costing(Some(100), 0, 0);
    let failed =
        Profile { ending: Ending::Failed("a.b:1: broken".into()), ..costing(Some(1), 0, 0) };
    for (before, after) in [(&finished, &failed), (&failed, &finished), (&failed, &failed)] {
        assert_eq!(gate(before, after, "1000000%"), Outcome::Failed);
    }
}

#[test]
fn several_profiles_a_side_give_a_verdict_unless_their_output_differs() {
    let side = |ns: f64, output| {
        let run =
            |run: u8| profile("a.b", &[("f();", 1, ns + f64::from(run))], Mode::Exact, || 1.0);
        (0..6)
            .map(|n| Profile { runs: 1, output_crc32: Some(output), ..run(n) })
            .collect::<Vec<_>>()
    };
    let answer = |output, may_differ| {
        let rules = cost::diff::Rules { may_differ, ..rules("") };
        let diff = CodeDiff::of_profiles([&side(200.0, 0), &side(100.0, output)], rules).unwrap();
        text(&diff, ["old", "new"])
    };
    assert!(answer(0, false).contains("new is faster than old"), "{}", answer(0, false));
    assert!(answer(1, false).contains("different output") && !answer(1, false).contains("faster"));
    assert!(answer(1, true).contains("new is faster than old"));
}

#[test]
fn runs_that_it_chose_are_never_too_few() {
    static MANY: [(&str, u64, f64); 90] = [("f();", 1, 1000.0); 90];
    let machine =
        Machine { pause: Duration::from_secs(5), ..Machine::new([&MANY, &MANY], 0.01, 1) };
    let text = text(&run(machine, None), ["a.b", "b.b"]);
    assert!(!text.contains("too few") && !text.contains("--runs"), "{text}");
}

#[test]
fn markdown_and_json_say_what_the_text_does() {
    const MARKUP: &Code = &[("x = a|b; # `<i>` @all", 9000, 1.0)];
    let diff = saved([OLD, MARKUP], Mode::Count, "5%");
    let layout =
        Layout { names: ["old_*.json", "new.json"].map(String::from), ..Layout::default() };
    insta::assert_snapshot!(diff.markdown(&layout));
    let json: serde_json::Value = serde_json::from_str(&diff.json(&layout)).unwrap();
    assert_eq!(json["gate"]["outcome"], "failed");
    assert_eq!(json["run"]["opcodes"], serde_json::json!([2102, 9000]));
}

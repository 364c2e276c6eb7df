//! The profiler's statistics, against a scripted clock: each reading takes 20 ns, and time passes
//! otherwise only when the program says so.

use cost::measure::{Clock, ClockKind, Profiler, Settings};
use cost::profile::*;
use cost_compiler::{IncludeError, Includes, SourceFile};
use cost_vm::host::OsHost;
use cost_vm::native::{Context, NativeModule};
use cost_vm::{LoadError, Outcome, Vm};
use std::sync::{Arc, Mutex};

const READ_NS: u64 = 20;
const MODES: [Mode; 3] = [Mode::Exact, Mode::Sample, Mode::Count];
const PRELUDE: &str = r#"implement T; include "sys.m";
T: module { init: fn(); };
Time: module { spend: fn(ns: int); interrupt: fn(reads, ns: int); };
sys: Sys; time: Time;
init() { sys = load Sys Sys->PATH; time = load Time "$Time"; main(); }
"#;

#[derive(Default)]
struct Script {
    now: u64,
    reads: u64,
    /// At this reading, this much time is lost.
    interruption: (u64, u64),
}

struct Bundle;

impl Includes for Bundle {
    fn include(&mut self, name: &str, _: &SourceFile) -> Result<Arc<SourceFile>, IncludeError> {
        let text = cost_programs::get(&format!("module/{name}")).unwrap().into();
        Ok(Arc::new(SourceFile { path: name.into(), text }))
    }
}

fn scripted_clock(script: Arc<Mutex<Script>>) -> Clock {
    Clock::custom(move || {
        let mut script = script.lock().unwrap();
        script.reads += 1;
        let (due, lost) = script.interruption;
        script.now += READ_NS + if script.reads == due { lost } else { 0 };
        script.now
    })
}

fn run(source: &str, script: &Arc<Mutex<Script>>, mut profiler: Profiler) -> Profile {
    let source = SourceFile { path: "t.b".into(), text: format!("{PRELUDE}{source}") };
    let module = cost_compiler::compile(Arc::new(source), &mut Bundle).unwrap();
    let mut vm = Vm::new(Box::new(OsHost::new()), Box::new(|_: &str| Err(LoadError::default())));
    let (spender, interrupter) = (script.clone(), script.clone());
    let time = NativeModule::new("$Time")
        .function("spend", move |_: &mut Context, ns: i32| spender.lock().unwrap().now += ns as u64)
        .function("interrupt", move |_: &mut Context, reads: i32, ns: i32| {
            let mut script = interrupter.lock().unwrap();
            script.interruption = (script.reads + reads as u64, ns as u64);
        });
    vm.register(time);
    let instance = vm.instantiate(&module).unwrap();
    vm.start_program(instance, &[]).unwrap();
    assert_eq!(profiler.run(&mut vm, u64::MAX), Outcome::Finished);
    let profile = profiler.profile(&vm);
    profile.check().unwrap();
    assert_adds_up(&profile);
    profile
}

fn profile_with(settings: Settings, source: &str) -> Profile {
    let script = Arc::default();
    let profiler = match settings.mode {
        Mode::Count => Profiler::new(settings).unwrap(),
        _ => Profiler::with_clock(settings, scripted_clock(Arc::clone(&script))),
    };
    run(source, &script, profiler)
}

fn profile(mode: Mode, source: &str) -> Profile {
    profile_with(Settings { mode, ..Settings::default() }, source)
}

/// What holds of every profile.
fn assert_adds_up(profile: &Profile) {
    for instruction in profile.instructions.iter().filter(|instruction| instruction.timed > 0) {
        let [min, mean, max] =
            [instruction.min_ns, instruction.mean_ns, instruction.max_ns].map(Option::unwrap);
        assert!(0.0 <= min && min <= mean && mean <= max, "{instruction:?}");
        let deviation = instruction.stddev_ns.unwrap();
        assert_eq!(deviation == 0.0, min == max, "{instruction:?}");
        assert!(deviation.powi(2) <= (max - mean) * (mean - min), "{instruction:?}");
        assert!(instruction.timed <= instruction.count, "{instruction:?}");
    }
    if profile.mode == Mode::Exact {
        profile.instructions.iter().for_each(|i| assert_eq!(i.timed, i.count, "{i:?}"));
    }
    let steps: u64 = profile.instructions.iter().map(|instruction| instruction.count).sum();
    assert_eq!(profile.tree.iter().map(|node| node.steps).sum::<u64>(), steps);
    assert_eq!(profile.threads.iter().filter_map(|thread| thread.steps).sum::<u64>(), steps);
    let ns: f64 = profile.instructions.iter().filter_map(|i| i.total_ns).sum();
    assert_near(profile.tree.iter().filter_map(|node| node.self_ns).sum(), ns, 1e-6 * ns);
}

#[track_caller]
fn assert_near(value: f64, expected: f64, within: f64) {
    assert!((value - expected).abs() <= within, "{value} is not within {within} of {expected}");
}

/// The first instruction with this opcode in this function.
fn find<'a>(profile: &'a Profile, function: &str, op: &str) -> &'a Instruction {
    profile.instructions.iter().find(|i| i.function == function && i.op == op).unwrap()
}

/// The path of each node of a function, with its calls and time.
fn nodes(profile: &Profile, function: &str) -> Vec<(String, u64, f64)> {
    let name = |node: &Node| profile.functions[node.function].name.as_str();
    let describe = |node: &Node| {
        let up = std::iter::successors(Some(node), |node| Some(&profile.tree[node.parent?]));
        (up.map(name).collect::<Vec<_>>().join("<"), node.calls, node.self_ns.unwrap_or(0.0))
    };
    profile.tree.iter().filter(|node| name(node) == function).map(describe).collect()
}

const ALTERNATES: &str =
    "main() { for(i := 0; i < 1000; i++)\n time->spend(300 + 400 * (i & 1)); }";

#[test]
fn the_probes_own_cost_is_removed() {
    let profile = profile(Mode::Exact, ALTERNATES);
    let call = find(&profile, "main", "mcall");
    assert_near(call.mean_ns.unwrap(), 500.0, 0.1);
    assert_near(call.min_ns.unwrap(), 300.0, 0.1);
    assert_near(call.max_ns.unwrap(), 700.0, 0.1);
    assert_near(call.stddev_ns.unwrap(), 200.0, 0.1);
    assert_near(call.total_ns.unwrap(), 500_000.0, 100.0);
    assert_near(find(&profile, "main", "mulw").mean_ns.unwrap(), 0.0, 0.1);
    assert_eq!(profile.timing.unwrap().overhead_ns, READ_NS as f64);
}

#[test]
fn raw_times_keep_it() {
    let profile = profile_with(Settings { raw: true, ..Settings::default() }, ALTERNATES);
    assert_near(find(&profile, "main", "mcall").mean_ns.unwrap(), 520.0, 1e-6);
    assert_near(find(&profile, "main", "mulw").mean_ns.unwrap(), 20.0, 1e-6);
}

#[test]
fn a_line_has_percentiles() {
    let source = "main() { for(i := 0; i < 1000; i++)\n time->spend(100 + 900 * (i % 20 == 0));\n}";
    let profile = profile(Mode::Exact, source);
    let line = find(&profile, "main", "mcall").line;
    let spread = profile.spreads.iter().find(|spread| spread.line == line).unwrap();
    assert_near(spread.p50_ns, 100.0, 6.0);
    assert_near(spread.p99_ns, 1000.0, 60.0);
    assert_eq!(spread.histogram.iter().map(|bucket| bucket.1).collect::<Vec<_>>(), [950, 50]);
}

#[test]
fn an_interruption_of_fixed_work_is_set_aside() {
    let source = "main() { time->interrupt(500, 50000); for(i := 0; i < 1000; i++) ; }";
    let profile = profile(Mode::Exact, source);
    assert_eq!(profile.instructions.iter().map(|i| i.set_aside).sum::<u64>(), 1);
    assert!(profile.instructions.iter().all(|i| i.max_ns.unwrap_or(0.0) < 100.0));
    assert_eq!(profile.activity(ActivityKind::Interruption), (1, 50_000.0));
    let worst = &profile.outliers[0];
    assert_eq!((&worst.cause, worst.duration_ns), (&Cause::Host, 50_000.0));
    assert_eq!((worst.before.len(), worst.after.len()), (3, 3));
}

#[test]
fn a_slow_built_in_stays_and_is_named() {
    let source = "main() { for(i := 0; i < 100; i++) time->spend(50000 * (i == 70)); }";
    let profile = profile(Mode::Exact, source);
    assert_near(find(&profile, "main", "mcall").mean_ns.unwrap(), 500.0, 0.1);
    assert_eq!(profile.outliers[0].cause, Cause::Builtin("Time.spend".into()));
}

#[test]
fn a_large_free_stays_and_is_named() {
    let source = "main() { l: list of int; for(i := 0; i < 300; i++) l = i :: l;
        time->interrupt(2, 9000); l = nil; }";
    let profile = profile(Mode::Exact, source);
    assert_eq!(profile.outliers[0].cause, Cause::Free(300));
    assert_near(profile.activity(ActivityKind::Freeing).1, 9000.0, 1.0);
}

#[test]
fn without_an_observer_the_bursts_stand_for_the_rest() {
    let source = "main() { for(i := 0; i < 200000; i++) { cheap(); dear(); } cold(); }
        cheap() { time->spend(10); } dear() { time->spend(90); } cold() { time->spend(7777); }";
    let profile = profile(Mode::Sample, source);
    let dear = find(&profile, "dear", "mcall");
    assert!(dear.timed < dear.count / 2);
    assert_near(dear.mean_ns.unwrap(), 90.0, 1.0);
    assert_near(find(&profile, "cheap", "mcall").mean_ns.unwrap(), 10.0, 0.2);
    assert_near(find(&profile, "cold", "mcall").mean_ns.unwrap(), 7777.0, 0.1);
    profile.instructions.iter().for_each(|i| assert!(i.timed >= i.count.min(4), "{i:?}"));
}

#[test]
fn count_mode_has_no_times() {
    let profile = profile(Mode::Count, ALTERNATES);
    assert_eq!(find(&profile, "main", "mcall").count, 1000);
    assert!(profile.timing.is_none());
    assert!(profile.instructions.iter().all(|i| i.timed == 0 && i.total_ns.is_none()));
}

#[test]
fn callers_are_told_apart_by_measurement() {
    let source = "main() { light(); heavy(); } light() { work(100); } heavy() { work(900); }
        work(ns: int) { time->spend(ns); }";
    let [light, heavy] = &nodes(&profile(Mode::Exact, source), "work")[..] else { panic!() };
    assert_eq!((&*light.0, &*heavy.0), ("work<light<main<init", "work<heavy<main<init"));
    assert_near(light.2, 100.0, 1.0);
    assert_near(heavy.2, 900.0, 1.0);
}

#[test]
fn recursion_adds_one_level() {
    let source = "main() { fib(20); }
        fib(n: int): int { if(n < 2) return n; return fib(n - 1) + fib(n - 2); }";
    for mode in MODES {
        let nodes = nodes(&profile(mode, source), "fib");
        let found: Vec<_> = nodes.iter().map(|node| (node.0.as_str(), node.1)).collect();
        let inner = ("fib<fib<main<init", 10945);
        assert_eq!(found, [("fib<main<init", 1), inner, inner], "{mode:?}");
    }
}

#[test]
fn an_exception_closes_the_frames_that_it_unwinds() {
    let source = r#"main() { for(i := 0; i < 5; i++) { { outer(); } exception { "*" => ; } after(); } }
        outer() { inner(0); } inner(n: int) { n = 1 / n; } after() { }"#;
    for mode in MODES {
        let profile = profile(mode, source);
        assert_eq!(nodes(&profile, "after")[0].0, "after<main<init");
        assert_eq!(find(&profile, "inner", "divw").count, 5);
        assert_eq!(find(&profile, "inner", "ret").count, 0);
        assert_eq!(find(&profile, "outer", "ret").count, 0);
    }
}

#[test]
fn waiting_for_another_thread_is_blocked_time() {
    let source = "main() { c := chan of int; spawn worker(c); <-c; }
        worker(c: chan of int) { for(i := 0; i < 1000; i++) time->spend(500); c <-= 1; }";
    let profile = profile(Mode::Exact, source);
    let wait = find(&profile, "main", "recv");
    assert!(wait.total_ns.unwrap() < 100.0);
    assert_near(wait.blocked_ns, 500_000.0, 5_000.0);
    assert_eq!(nodes(&profile, "worker")[0].0, "worker");
    assert_eq!(profile.threads.iter().map(|thread| thread.id).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_region_confines_the_profile() {
    let source = r#"main() { ctl := sys->open("/dev/kpctl", Sys->OWRITE);
        work(1); sys->fprint(ctl, "startclr"); work(10); sys->fprint(ctl, "stop");
        work(100); sys->fprint(ctl, "start"); work(1000); sys->fprint(ctl, "stop"); work(10000); }
        work(n: int) { while(n-- > 0) time->spend(50); }"#;
    for mode in MODES {
        let profile = profile(mode, source);
        assert!(profile.regions);
        assert_eq!(find(&profile, "work", "mcall").count, 1010, "{mode:?}");
    }
}

#[test]
fn collections_are_named_and_charged_to_no_line() {
    let source = "Ring: adt { next: cyclic ref Ring; load_: array of byte; };
        main() { for(i := 0; i < 300; i++) { r := ref Ring(nil, array[100000] of byte); r.next = r; } }";
    let profile = profile(Mode::Exact, source);
    assert!(profile.activity(ActivityKind::Collector).0 >= 2);
    assert!(profile.outliers.iter().any(|outlier| outlier.cause == Cause::Collector));
}

#[test]
fn the_standard_clock_times_every_opcode() {
    let settings = Settings { clock: Some(ClockKind::Monotonic), ..Settings::default() };
    let profile = run(ALTERNATES, &Arc::default(), Profiler::new(settings).unwrap());
    assert_eq!(profile.timing.as_ref().unwrap().clock, "monotonic");
    assert_eq!(find(&profile, "main", "mcall").timed, 1000);
}

#[test]
fn with_no_mode_a_short_run_is_stamped_whole_and_a_long_one_for_its_opening() {
    let stamped = |passes: u32| {
        let source = format!("main() {{ for(i := 0; i < {passes}; i++) ; }}");
        let profile = profile_with(Settings::default(), &source);
        (profile.mode, profile.instructions.iter().map(|i| i.timed).sum::<u64>() / 100_000)
    };
    assert_eq!(stamped(100_000), (Mode::Exact, 3));
    assert_eq!(stamped(1_000_000), (Mode::Sample, 10));
}

#[test]
fn threads_and_their_opcodes_are_counted_in_every_mode() {
    let source =
        "main() { for(i := 0; i < 100; i++) { spawn brief(i); for(j := 0; j < 9000; j++) ; } }
        brief(n: int) { while(n-- > 0) ; }";
    let [exact, others @ ..] = MODES.map(|mode| profile(mode, source));
    assert_eq!(exact.threads.iter().map(|thread| thread.threads).sum::<u64>(), 101);
    for profile in others {
        assert_eq!(profile.threads, exact.threads);
        assert_eq!(nodes(&profile, "brief").iter().map(|node| node.1).sum::<u64>(), 100);
    }
}

#[test]
fn calls_from_a_host_are_counted_in_every_mode() {
    let source = "implement T; T: module { f: fn(); }; f() { for(i := 0; i < 300; i++) ; }";
    for mode in MODES {
        let mut script = cost::Script::builder().compile("t.b", source).unwrap();
        script.start_profiling(Settings { mode, ..Settings::default() }).unwrap();
        (0..500).for_each(|_| script.call::<()>("f", ()).unwrap());
        let profile = script.profile().unwrap();
        assert_eq!(nodes(&profile, "f").iter().map(|node| node.1).sum::<u64>(), 500, "{mode:?}");
    }
}

#[test]
fn waits_are_told_apart_by_stack() {
    let source = "main() { c := chan of int; spawn worker(c); brief(c); long(c); }
        brief(c: chan of int) { wait(c); } long(c: chan of int) { wait(c); } wait(c: chan of int) { <-c; }
        worker(c: chan of int) { work(50000); c <-= 1; work(450000); c <-= 1; }
        work(n: int) { while(n-- > 0) time->spend(100); }";
    let profile = profile(Mode::Sample, source);
    let waits = profile.tree.iter().filter(|node| profile.functions[node.function].name == "wait");
    let [brief, long] = waits.map(|node| node.blocked_ns).collect::<Vec<_>>()[..] else { panic!() };
    assert_near(long / brief, 9.0, 0.5);
}

#[test]
fn time_outside_the_regions_is_not_the_probes() {
    let source = r#"main() { ctl := sys->open("/dev/kpctl", Sys->OWRITE);
        sys->fprint(ctl, "start"); sys->fprint(ctl, "stop");
        time->spend(1000000); sys->fprint(ctl, "start"); }"#;
    let profile = profile(Mode::Exact, source);
    assert!(profile.activity(ActivityKind::Probe).1 < 10_000.0);
    assert!(profile.timing.unwrap().wall_ns < 500_000.0);
}

#[test]
fn a_slow_execution_is_not_blamed_on_growth_that_another_caused() {
    let source = "main() { a := array[100000] of byte; time->interrupt(9, 9000); for(i := 0; i < 9; i++) ; }";
    assert_eq!(profile(Mode::Exact, source).outliers[0].cause, Cause::Host);
}

/// Real time, from the real observer. The functions burn processor time, which a busy machine
/// does not change, and almost none of their calls is stamped.
#[cfg(unix)]
#[test]
fn the_observer_finds_the_time_of_what_was_not_stamped() {
    use rustix::time::{ClockId, clock_gettime};
    let burn = |_: &mut Context, ns: i32| {
        let now = || std::time::Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
        let until = now() + std::time::Duration::from_nanos(ns as u64);
        while now() < until {}
    };
    // The calls that are sure to be stamped burn nothing, so the stamps foretell nothing.
    let source = r#"implement T; include "fire.m"; T: module { f: fn(); }; fire: Fire;
        f() { fire = load Fire Fire->PATH;
            for(i := -3000; i < 4000; i++) { cheap(i >= 0); dear(i >= 0); } }
        cheap(on: int) { fire->burn(on * 30000); } dear(on: int) { fire->burn(on * 90000); }"#;
    let fire = NativeModule::new("$Fire").function("burn", burn);
    let mut script = cost::Script::builder().module(fire).compile("t.b", source).unwrap();
    script.start_profiling(Settings { mode: Mode::Sample, ..Settings::default() }).unwrap();
    script.call::<()>("f", ()).unwrap();
    let profile = script.profile().unwrap();
    for (function, ms) in [("cheap", 120.0), ("dear", 360.0)] {
        let call = find(&profile, function, "mcall");
        assert!(call.timed < call.count / 10 && call.observations > 20, "{call:?}");
        assert_near(call.total_ns.unwrap() / 1e6, ms, 60.0);
    }
}

/// The same loop, stamped whole and replayed several times, and then observed in a long run.
#[test]
fn replays_give_a_short_run_the_means_of_a_long_one() {
    let mean_ns = |passes: u32| {
        let source = tempfile::Builder::new().suffix(".b").tempfile().unwrap();
        let main = format!("main() {{ for(i := 0; i < {passes}; i++) ; }}");
        std::fs::write(&source, format!("{PRELUDE}{main}")).unwrap();
        let mut cost = std::process::Command::new(env!("CARGO_BIN_EXE_cost"));
        let json = cost.args(["--format", "json"]).arg(source.path()).output().unwrap().stdout;
        let profile = Profile::from_json(&json).unwrap();
        assert_adds_up(&profile);
        let body = profile.instructions.iter().filter(|i| i.function == "main");
        let ns: f64 = body.filter_map(|i| i.total_ns).sum();
        (profile.mode, profile.timing.unwrap().replays, ns / f64::from(passes))
    };
    let ((short, replays, short_ns), (long, _, long_ns)) = (mean_ns(30_000), mean_ns(20_000_000));
    assert_eq!((short, long), (Mode::Exact, Mode::Sample));
    assert!(replays > 0);
    assert!((0.25..4.0).contains(&(short_ns / long_ns)), "{short_ns} against {long_ns}");
}

#[test]
fn count_mode_splits_a_function_among_its_callers_exactly() {
    let source = r#"main() { c := chan of int; spawn other(c);
            for(i := 0; i < 300; i++) { cheap(); dear(); { fails(3); } exception { "*" => work(1); } <-c; } }
        other(c: chan of int) { for(i := 0; i < 300; i++) { work(7); c <-= i; } }
        cheap() { work(10); } dear() { work(2000); } work(n: int) { while(n-- > 0) ; }
        fails(n: int) { work(n); if(n > 0) fails(n - 1); raise "deep"; }"#;
    let [exact, counted] = [Mode::Exact, Mode::Count].map(|mode| {
        let profile = profile(mode, source);
        assert!(profile.tree_is_exact);
        let counts = |node: &Node| (node.site, node.thread, node.calls, node.steps);
        profile.tree.iter().map(counts).collect::<std::collections::BTreeSet<_>>()
    });
    assert_eq!(exact, counted);
}

#[test]
fn regions_count_what_was_stamped_within_them() {
    let source = r#"ctl: ref Sys->FD; mark(word: string) { sys->fprint(ctl, "%s", word); }
        main() { ctl = sys->open("/dev/kpctl", Sys->OWRITE); c := chan of int; spawn other(c);
            for(i := 0; i < 40; i++) {
                if(i % 3 == 0) mark("start");
                { fails(i); } exception { "*" => mark("stop"); }
                case i % 4 { 0 => c <-= i; 1 => spawn fails(0); * => mark("start"); }
            } }
        other(c: chan of int) { for(;;) if(<-c & 8) mark("stop"); }
        fails(n: int) { if(n % 5 > 2) raise "odd"; if(n > 0) fails(n / 2); }"#;
    // In exact mode `assert_adds_up` compares each count with the stamps.
    let [exact, others @ ..] = MODES.map(|mode| profile(mode, source));
    let counts = |profile: &Profile| {
        profile.instructions.iter().map(|i| (i.count, i.taken, i.arms.clone())).collect::<Vec<_>>()
    };
    others.iter().for_each(|profile| assert_eq!(counts(profile), counts(&exact)));
    assert_eq!(
        find(&exact, "main", "case").arms.iter().sum::<u64>(),
        find(&exact, "main", "case").count
    );
}

//! Calls, errors, budgets, grants, probes and profiles.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cost::profile::Ending;
use cost::vm::{CallError, Cause, Control, Pace, Probe, Site, Vm};
use cost::*;
use cost_tests::{Captured, assert_leaves_no_heap, assert_same_counts, cause, refusal};

const SOURCE: &str = include_str!("script.b");

fn shop() -> NativeModule {
    NativeModule::new("$Shop")
        .function("price", |_: &mut Context, item: String| match item.as_str() {
            "tea" => Ok(2.5),
            _ => Err(Stop::Raise(format!("no {item}"))),
        })
        .function("stock", |_: &mut Context| List(vec![("tea".to_string(), 7_i64)]))
        .function("owner", |_: &mut Context| Record(Some(("Ann".to_string(), vec![1_u8]))))
}

fn load(builder: Builder) -> Script {
    let mut script = builder.module(shop()).compile("script.b", SOURCE).unwrap();
    script.call::<()>("init", ()).unwrap();
    script
}

fn script() -> Script {
    load(Script::builder())
}

#[test]
fn every_kind_of_value_goes_in_and_comes_out() {
    type All = (i32, i64, f64, String, Vec<u8>, List<(String, i32)>);
    let pairs = |pairs: &[(&str, i32)]| List(pairs.iter().map(|&(s, n)| (s.into(), n)).collect());
    let given: All = (-1, 1 << 40, 0.5, "é".into(), vec![1, 255], pairs(&[("a", 1)]));
    let grown: All = (0, 1 << 41, 1.5, "é日".into(), vec![255], pairs(&[("é", -1), ("a", 1)]));
    let mut script = script();
    assert_eq!(script.call::<All>("grow", given).unwrap(), grown);
    assert_leaves_no_heap(script);
}

#[test]
fn the_hosts_module_needs_no_declaration() {
    let mut script = script();
    assert_eq!(script.call::<f64>("bill", "tea".to_string()).unwrap(), 5.0);
    assert_eq!(script.call::<String>("sign", ()).unwrap(), "Ann has 7 tea");
}

#[test]
fn errors_are_typed_and_the_script_survives_them() {
    let mut script = script();
    let missing = script.call::<()>("absent", ());
    assert!(matches!(missing, Err(Error::Call(CallError::NoSuchFunction(_)))));
    for wrong in [script.call::<i32>("sum", 1.5).err(), script.call::<f64>("sum", 1).err()] {
        assert!(matches!(wrong, Some(Error::Call(CallError::WrongType { .. }))));
    }
    let raised = script.call::<f64>("bill", "gin".to_string()).unwrap_err();
    assert!(raised.to_string().contains("bill at script.b:"), "{raised}");
    assert_eq!(cause::<()>(Err(raised)), Cause::Exception("no gin".into()));
    assert_eq!(cause(script.call::<()>("stick", ())), Cause::Deadlock);
    assert_eq!(script.call::<i32>("sum", 4).unwrap(), 6);
    assert_leaves_no_heap(script);
}

#[test]
fn compile_errors_are_data() {
    let source = "implement M;\nM: module { f: fn(); };\nf() { g(); }";
    let Err(Error::Compile(errors)) = Script::builder().compile("m.b", source) else { panic!() };
    let place = &errors.0[0].labels[0];
    assert_eq!((place.file.path.as_str(), place.line(), place.column()), ("m.b", 3, 7));
}

#[test]
fn limits_end_a_call_and_not_the_script() {
    let stop = Arc::new(AtomicBool::new(false));
    let builder = Script::builder().max_steps(100_000).max_memory(4 << 20);
    let mut script = load(builder.stop_flag(stop.clone()));
    assert!(matches!(script.call::<i32>("sum", i32::MAX), Err(Error::StepLimit(100_000))));
    assert_eq!(cause(script.call::<()>("hoard", ())), Cause::OutOfMemory);
    stop.store(true, Ordering::Relaxed);
    assert!(matches!(script.call::<i32>("sum", 4), Err(Error::Stopped)));
    stop.store(false, Ordering::Relaxed);
    assert_eq!(script.call::<i32>("sum", 4).unwrap(), 6);
}

#[test]
fn any_budget_gives_the_same_result_and_counts() {
    let run = |budget: u64, mode| {
        let mut script = script();
        script.start_profiling(Settings { mode, ..Settings::default() }).unwrap();
        let (call, before) = (script.start::<i32>("relay", 50).unwrap(), script.vm().steps());
        let mut pauses = 0;
        while script.resume(&call, budget).unwrap().map(|sum| assert_eq!(sum, 1225)).is_none() {
            pauses += 1;
            assert_eq!(script.vm().steps() - before, pauses * budget);
        }
        script.profile().unwrap()
    };
    let whole = run(u64::MAX, Mode::Count);
    for (budget, mode) in (1..40).zip([Mode::Count, Mode::Exact, Mode::Sample].into_iter().cycle())
    {
        assert_same_counts(&whole, &run(budget, mode));
    }
}

#[test]
fn nothing_is_reached_until_it_is_granted() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    std::fs::create_dir(path("open")).unwrap();
    std::fs::write(path("open/a"), "open").unwrap();
    std::fs::write(path("secret"), "secret").unwrap();
    let fetch =
        |script: &mut Script, path: &str| script.call::<String>("fetch", path.to_string()).unwrap();

    let mut sealed = script();
    for path in [&path("open/a"), "/env/CARGO_PKG_NAME", "/dev/cons"] {
        assert_eq!(fetch(&mut sealed, path), "", "{path}");
    }
    assert_eq!(sealed.call::<i32>("say", "hi".to_string()).unwrap(), -1);

    let stdout = Captured::default();
    let host = OsHost::new().stdout(stdout.clone()).environment([("KEY".into(), "value".into())]);
    let mut granted = load(Script::builder().host(host.directory(path("open")).unwrap()));
    assert_eq!(fetch(&mut granted, "a"), "open");
    assert_eq!(fetch(&mut granted, "../secret"), "");
    assert_eq!(fetch(&mut granted, "/env/KEY"), "value");
    assert_eq!(granted.call::<i32>("say", "hi".to_string()).unwrap(), 2);
    assert_eq!(stdout.text(), "hi");
}

#[test]
fn source_on_disk_is_a_grant_too() {
    let folder = tempfile::tempdir().unwrap();
    let part = "implement Part; Part: module { f: fn(); }; f() {}";
    std::fs::write(folder.path().join("part.b"), part).unwrap();
    let on_disk = folder.path().join("part.dis").display().to_string();
    let loads = |sources: Sources, path: &str| {
        load(Script::builder().sources(sources)).call::<bool>("loads", path.to_string()).unwrap()
    };
    assert!(loads(Sources::default(), "/dis/lib/bufio.dis"));
    assert!(!loads(Sources::default(), &on_disk));
    assert!(loads(Sources::on_disk(SearchPath::default()), &on_disk));
    let given = Sources::default();
    given.add("part.b", part);
    assert!(loads(given, "part.dis"));

    let includer = format!("implement M; include {:?};", folder.path().join("part.b"));
    let refusal = Sources::default().compile("m.b", includer).unwrap_err().to_string();
    assert!(refusal.contains("neither bundled nor given"), "{refusal}");
}

#[test]
fn two_vms_on_two_threads_share_only_code() {
    let program = script().program().clone();
    let workers = [1000, 3000].map(|calls| {
        let mut script = Script::builder().load(&program).unwrap();
        std::thread::spawn(move || {
            let last = (0..calls).fold(0, |_, _| script.call::<i32>("next", ()).unwrap());
            (last, script)
        })
    });
    let [(first, a), (second, b)] = workers.map(|worker| worker.join().unwrap());
    assert_eq!((first, second), (1000, 3000));
    assert!(a.program().module().is(b.program().module()));
}

#[test]
fn a_profile_holds_just_the_calls_that_were_measured() {
    let mut script = script();
    assert_eq!(script.profile(), None);
    script.call::<i32>("next", ()).unwrap();
    script.start_profiling(Settings::default()).unwrap();
    (2..5).for_each(|calls| assert_eq!(script.call::<i32>("next", ()).unwrap(), calls));
    let profile = script.stop_profiling().unwrap();
    for row in &profile.instructions {
        assert_eq!(row.count, if row.function == "next" { 3 } else { 0 }, "{row:?}");
    }
    assert!(profile.ending == Ending::Finished && profile.files[0].bundled);
    assert!(profile.view(View::Lines).contains("return ++calls;"));
    assert_eq!(script.profile(), None);
}

#[test]
fn a_hosts_probe_sees_every_opcode() {
    struct Tracer(Vec<&'static str>);
    impl Probe for Tracer {
        fn pace(&mut self, _: &mut Control) -> Pace {
            Pace::Traced(u64::MAX)
        }

        fn executed(&mut self, site: Site, vm: &Vm) {
            self.0.push(vm.instruction(site).op.name());
        }
    }
    let (mut script, mut tracer) = (script(), Tracer(Vec::new()));
    let (call, before) = (script.start::<i32>("sum", 5).unwrap(), script.vm().steps());
    assert_eq!(script.resume_with(&mut tracer, &call, u64::MAX).unwrap(), Some(10));
    assert_eq!(tracer.0.len() as u64, script.vm().steps() - before);
    assert_eq!(tracer.0.iter().filter(|op| **op == "addw").count(), 10);
}

#[test]
fn a_vm_whose_host_function_panicked_never_runs_again() {
    let broken = NativeModule::new("$Broken").function("f", |_: &mut Context| -> i32 { panic!() });
    let source = r#"implement P; include "broken.m"; P: module { f: fn(): int; g: fn(): int; };
        f(): int { return (load Broken Broken->PATH)->f(); }
        g(): int { return 1; }"#;
    let mut script = Script::builder().module(broken).compile("p.b", source).unwrap();
    assert_eq!(script.call::<i32>("g", ()).unwrap(), 1);
    let pending = script.start::<i32>("g", ()).unwrap();
    script.start_profiling(Settings::default()).unwrap();
    let call = std::panic::AssertUnwindSafe(|| script.call::<i32>("f", ()));
    assert!(std::panic::catch_unwind(call).is_err());
    assert_eq!(refusal(script.call::<i32>("g", ())), CallError::Poisoned);
    assert_eq!(refusal(script.resume(&pending, 100)), CallError::Poisoned);
    assert_eq!(refusal(script.reload(source)), CallError::Poisoned);
    assert!(
        matches!(script.run(100), vm::Outcome::Failed(failure) if failure.cause == Cause::Poisoned)
    );
    assert!(script.stop_profiling().is_some());
}

#[test]
fn a_profile_can_be_taken_at_intervals() {
    let mut script = script();
    script.start_profiling(Settings { mode: Mode::Sample, ..Settings::default() }).unwrap();
    for calls in [3, 0, 5000] {
        (0..calls).for_each(|_| _ = script.call::<f64>("bill", "tea".to_string()).unwrap());
        let profile = script.take_profile().unwrap();
        assert_eq!(profile.instructions.iter().map(|row| row.count).max(), Some(calls));
        assert_eq!(profile.view(View::Functions).contains("price"), calls > 0);
    }
}

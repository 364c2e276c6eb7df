//! Suspended calls, late answers, function references, channels and globals.
#![forbid(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::task::{Wake, Waker};
use std::time::Duration;

use cost::vm::{CallError, Cause};
use cost::*;
use cost_tests::{assert_leaves_no_heap, cause, refusal};

type Questions = Receiver<(String, Answer<String>)>;
const HOUR_MS: i32 = 3_600_000;

fn script_and_questions() -> (Script, Questions) {
    let (asked, questions) = mpsc::channel();
    let host = NativeModule::new("$Host").function("ask", move |_: &mut Context, text: String| {
        let (answer, later) = later();
        asked.send((text, answer)).unwrap();
        later
    });
    let compiled = Script::builder().module(host).compile("calls.b", include_str!("calls.b"));
    let mut script = compiled.unwrap_or_else(|error| panic!("{error}"));
    script.call::<()>("init", ()).unwrap();
    (script, questions)
}

fn script() -> Script {
    script_and_questions().0
}

fn ticks(script: &mut Script) -> i32 {
    script.get("ticks").unwrap()
}

#[test]
fn many_calls_are_suspended_at_once() {
    for budget in [1, 2, 3, 7, 1000] {
        let mut script = script();
        let mut calls: Vec<_> =
            (0..50).map(|n| (n, script.start::<i32>("sum", n).unwrap())).collect();
        while !calls.is_empty() {
            calls.retain(|(n, call)| {
                assert_eq!(script.call::<i32>("sum", 3).unwrap(), 6);
                let total = script.resume(call, budget).unwrap();
                total.inspect(|&total| assert_eq!(total, n * (n + 1) / 2)).is_none()
            });
        }
        assert_leaves_no_heap(script);
    }
}

#[test]
fn a_call_runs_only_when_it_is_resumed() {
    let mut script = script();
    let (spinning, other) =
        (script.start::<()>("spawner", ()), script.start::<i32>("fill", 1 << 16));
    let spinning = spinning.unwrap();
    assert_eq!(script.resume(&spinning, 100_000).unwrap(), None);
    let before = ticks(&mut script);
    script.call::<i32>("fill", 100_000).unwrap();
    script.resume(&other.unwrap(), u64::MAX).unwrap().unwrap();
    script.run(100_000);
    assert_eq!(ticks(&mut script), before);
    assert_eq!(script.status(&spinning).unwrap(), Status::Ready);
}

#[test]
fn small_budgets_starve_no_thread() {
    let mut script = script();
    let (call, rival) = (script.start::<i32>("awaitflag", ()), script.start::<()>("spin", ()));
    let (call, rival) = (call.unwrap(), rival.unwrap());
    let turn = |_| script.resume(&rival, 64).and(script.resume(&call, 64)).unwrap();
    assert_eq!((0..2000).find_map(turn), Some(1));
}

#[test]
fn a_call_suspended_anywhere_survives_the_loss_of_its_array() {
    for (budget, by_host) in (1..30).flat_map(|budget| [(budget, false), (budget, true)]) {
        let mut script = script();
        let call = script.start::<i32>("fill", 9).unwrap();
        assert_eq!(script.resume(&call, budget).unwrap(), None);
        match by_host {
            true => script.set("table", vec![0, 0]).unwrap(),
            false => script.call("renew", ()).unwrap(),
        }
        // This would take the freed array's place.
        script.set("title", "twenty bytes of text".to_string()).unwrap();
        assert_eq!(script.resume(&call, u64::MAX).unwrap(), Some(9));
        assert_eq!(script.get::<String>("title").unwrap(), "twenty bytes of text");
        assert_leaves_no_heap(script);
    }
}

#[test]
fn dropping_a_handle_cancels_its_call_and_its_threads() {
    let mut script = script();
    let call = script.start::<()>("spawner", ()).unwrap();
    script.resume(&call, 100_000).unwrap();
    drop(call);
    let before = ticks(&mut script);
    script.run(100_000);
    assert_eq!(ticks(&mut script), before);
    assert_leaves_no_heap(script);
}

#[test]
fn a_call_that_is_over_or_foreign_disturbs_no_other() {
    let (mut script, mut stranger) = (script(), script());
    let (done, failed) = (script.start::<i32>("sum", 1).unwrap(), script.start::<()>("fail", ()));
    let (live, foreign) = (script.start::<i32>("sum", 100).unwrap(), stranger.start("sum", 1));
    let failed = failed.unwrap();
    assert_eq!(script.resume(&live, 10).unwrap(), None);
    assert_eq!(script.resume(&done, 1000).unwrap(), Some(1));
    assert_eq!(cause(script.resume(&failed, 1000)), Cause::Exception("failed".into()));
    assert_eq!(refusal(script.resume(&done, 1000)), CallError::NoResult);
    assert_eq!(refusal(script.resume(&failed, 1000)), CallError::NoResult);
    let other_vm = CallError::Value(ValueError::OtherVm);
    assert_eq!(refusal(script.resume::<i32>(&foreign.unwrap(), 1000)), other_vm);
    assert_eq!(script.resume(&live, u64::MAX).unwrap(), Some(5050));
}

#[test]
fn a_sleeping_call_gives_control_back_and_says_until_when() {
    let mut script = script();
    let (long, short) = (script.start::<i32>("nap", HOUR_MS), script.start::<i32>("nap", 5));
    let (long, short) = (long.unwrap(), short.unwrap());
    while script.resume(&short, u64::MAX).unwrap().is_none() {
        if let Status::Sleeping(time) = script.status(&short).unwrap() {
            assert!(time <= Duration::from_millis(5));
            std::thread::sleep(time);
        }
    }
    assert_eq!(script.resume(&long, u64::MAX).unwrap(), None);
    let Status::Sleeping(time) = script.status(&long).unwrap() else { panic!() };
    assert!((3000..=3600).contains(&time.as_secs()));
    // Neither of these waits for the sleeper.
    assert_eq!(script.call::<i32>("nap", 1).unwrap(), 1);
    assert_eq!(cause(script.call::<()>("stick", ())), Cause::Deadlock);
}

#[test]
fn a_call_may_wait_for_a_later_one_but_not_for_nothing() {
    let mut script = script();
    let listening = script.start::<i32>("listen", ()).unwrap();
    assert_eq!(script.resume(&listening, u64::MAX).unwrap(), None);
    assert_eq!(script.status(&listening).unwrap(), Status::Waiting);
    let stuck = script.start::<()>("stick", ()).unwrap();
    assert_eq!(cause(script.resume(&stuck, u64::MAX)), Cause::Deadlock);
    script.call::<()>("fire", 7).unwrap();
    assert_eq!(script.status(&listening).unwrap(), Status::Ready);
    assert_eq!(script.resume(&listening, u64::MAX).unwrap(), Some(7));
}

#[test]
fn a_host_function_can_answer_later() {
    struct Flag(AtomicBool);
    impl Wake for Flag {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let ((mut script, questions), woken) = (script_and_questions(), Arc::new(Flag(false.into())));
    script.set_waker(Waker::from(woken.clone()));
    let calls =
        ["a", "b", "c", "d"].map(|text| script.start::<String>("ask", text.to_string()).unwrap());
    for call in calls.iter().chain(&calls) {
        assert_eq!(script.resume(call, u64::MAX).unwrap(), None);
        assert_eq!(script.status(call).unwrap(), Status::Waiting);
    }
    let [a, b, c, d] = questions.try_iter().collect::<Vec<_>>().try_into().ok().unwrap();
    assert!(!woken.0.load(Ordering::Relaxed));
    b.1.give(b.0 + "!");
    assert!(woken.0.load(Ordering::Relaxed));
    a.1.raise("no");
    drop(c);
    let [calls @ .., cancelled] = calls;
    drop(cancelled);
    let answers = calls.map(|call| script.resume(&call, u64::MAX).unwrap().unwrap());
    assert_eq!(answers, ["raised no", "b!", "raised the host gave no answer"]);
    assert!(d.1.is_cancelled());
    assert_leaves_no_heap(script);
}

#[test]
fn a_plain_call_waits_for_another_threads_answer() {
    let (mut script, questions) = script_and_questions();
    std::thread::spawn(move || questions.iter().for_each(|(text, answer)| answer.give(text + "?")));
    for _ in 0..20 {
        assert_eq!(script.call::<String>("ask", "why".to_string()).unwrap(), "why?");
    }
}

#[test]
fn the_host_keeps_and_calls_a_function_reference() {
    let (mut script, mut stranger) = (script(), script());
    let add = script.call::<Function<i32, i32>>("adder", ()).unwrap();
    script.vm_mut().collect();
    assert_eq!(script.call_function(&add, 2).unwrap(), 2);
    assert_eq!(script.call::<i32>("apply", add.clone()).unwrap(), 102);
    let sum = script.function::<i32, i32>("sum").unwrap();
    let call = script.start_function(&sum, 4).unwrap();
    assert_eq!(script.resume(&call, u64::MAX).unwrap(), Some(10));

    let other_vm = CallError::Value(ValueError::OtherVm);
    assert_eq!(refusal(stranger.call_function(&add, 1)), other_vm);
    assert_eq!(refusal(stranger.call::<i32>("apply", add)), other_vm);
    let wrong = refusal(script.call::<Function<f64, i32>>("adder", ()));
    assert!(matches!(wrong, CallError::WrongType { .. }));
    drop(sum);
    assert_leaves_no_heap(script);
    assert_leaves_no_heap(stranger);
}

#[test]
fn the_host_uses_channels_from_its_side() {
    let (mut script, mut stranger) = (script(), script());
    let requests = script.channel::<String>(2).unwrap();
    let replies: Channel<(String, i32)> = script.call("serve", requests.clone()).unwrap();
    let sent = ["é", "two", "full"].map(|word| script.try_send(&requests, word.into()).unwrap());
    assert_eq!(sent, [true, true, false]);
    assert_eq!(script.try_receive(&replies).unwrap(), None);
    for expected in [Some(("é".into(), 1)), Some(("two".into(), 3)), None] {
        script.run(1000);
        assert_eq!(script.try_receive(&replies).unwrap(), expected);
    }
    assert_eq!(refusal(stranger.try_receive(&replies)), CallError::Value(ValueError::OtherVm));

    let (events, call) =
        (script.get("events").unwrap(), script.start::<i32>("listen", ()).unwrap());
    assert!(!script.try_send(&events, 5).unwrap());
    script.resume(&call, u64::MAX).unwrap();
    assert!(script.try_send(&events, 5).unwrap());
    assert_eq!(script.resume(&call, u64::MAX).unwrap(), Some(5));
}

#[test]
fn only_exported_globals_can_be_read_and_set() {
    let mut script = script();
    script.set("ticks", 40).unwrap();
    script.call::<i32>("sum", 2).unwrap();
    assert_eq!(ticks(&mut script), 42);
    assert_eq!(refusal(script.get::<i32>("secret")), CallError::NoSuchGlobal("secret".into()));
    assert!(matches!(refusal(script.set("ticks", 1.5)), CallError::WrongType { .. }));
    assert!(matches!(refusal(script.get::<Vec<u8>>("table")), CallError::WrongType { .. }));
    assert_leaves_no_heap(script);
}

#[test]
fn each_call_has_a_thread_of_its_own() {
    let mut script = script();
    assert_ne!(script.call::<i32>("pid", ()).unwrap(), script.call::<i32>("pid", ()).unwrap());
}

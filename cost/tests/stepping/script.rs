//! The stepper, one command a line.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::{COST, assert_in_order, cost, cost_in, last_stop, programs, step, stops};

#[test]
fn a_step_shows_operands_by_name_before_and_after() {
    let said = step(
        "calls.b",
        "break 41; continue; step; break op mulw; continue; continue; continue; step 1; step",
    );
    assert_in_order(
        &said.out,
        &[
            "ran newa 4, int, squares → array[4]",
            "at calls.b:42 mulw in init",
            "ran mulw j=2, j=2, squares[j]=0 → 4",
            "ran addw j=2, 1, j=2 → 3",
        ],
    );
    let said = step("calls.b", "break factorial; continue; step; continue; step");
    assert_in_order(&said.out, &["n=2, @3 → taken", "n=1, @3 → not taken"]);
}

#[test]
fn next_goes_over_calls_and_finish_out_of_them() {
    let said = step("calls.b", "break 32; continue; delete; next; next; next");
    assert_eq!(stops(&said), ["calls.b:32", "calls.b:33", "calls.b:31", "calls.b:32"]);
    let said = step("calls.b", "break 16; continue; delete; where; finish; finish; where");
    assert_in_order(
        &said.out,
        &[
            "> factorial at calls.b:16 movw\n  factorial at calls.b:17 call\n  init at calls.b:32 call",
            "at calls.b:17 mulw",
            "at calls.b:32 addw",
            "> init at calls.b:32 addw",
        ],
    );
}

#[test]
fn an_exception_closes_the_calls_that_it_unwinds() {
    let said = step("calls.b", "break 23; continue; finish; where; next");
    assert_in_order(&said.out, &["at calls.b:23", "> init at calls.b:39", "at calls.b:41"]);
    let meter = last_stop(&said).lines().last().unwrap();
    let (call, run) = meter.split_once("call ").unwrap().1.split_once("; run ").unwrap();
    assert_eq!(call, run);
}

#[test]
fn a_breakpoint_stops_as_often_as_it_says() {
    for (place, hits) in
        [("factorial", 9), ("calls.b:32", 3), ("17", 6), ("op raise", 1), ("Command->refuse", 3)]
    {
        let said = step("calls.b", &format!("break {place}{}", "; continue".repeat(hits + 1)));
        assert_in_order(&said.out, &[&format!("reached {hits} time"), "the program has finished"]);
        assert_eq!(said.out.matches("\nbreakpoint 1 at").count(), 1 + hits, "{place}");
        assert_eq!(said.errors, "");
    }
}

#[test]
fn a_breakpoint_can_be_in_a_module_that_is_yet_to_be_loaded() {
    let said = step("bench", "break Sample.add; continue; where");
    assert_in_order(&said.out, &["> Sample.add at sample.b:", "at bench.b:"]);
}

#[test]
fn the_meter_adds_up_to_the_profile() {
    let said = cost("step calls.b", "continue");
    let total = said.out.split_once("Profiled ").unwrap().1.split_once(".\n").unwrap().0;
    assert!(total.ends_with('s') && total.contains("opcodes, "), "{total}");
    assert_in_order(last_stop(&said), &[&format!("meter: run {total}")]);
    let said = step("calls.b", "break 16; continue; step; up");
    assert_in_order(
        &said.out,
        &["line 1 opcode; call 2 opcodes;", "line 6 opcodes; call 7 opcodes;"],
    );
}

#[test]
fn every_way_to_a_step_shows_the_same_state() {
    let look = "where; locals; output";
    let forwards = step("long.b", &format!("step 1,500,003; {look}"));
    assert_in_order(last_stop(&forwards), &["step 1,500,003 of", "reached 100000\n"]);
    assert!(!last_stop(&forwards).contains("reached 150000"));
    for way in [
        "goto 1500003",
        "continue; goto 1500003",
        "step 1500303; back; back 299",
        "step 1500000; step; step; step; step; back; print i + 1",
        "step 1500003; continue; goto 0; undo; undo",
    ] {
        let said = step("long.b", &format!("{way}; threads 1; {look}"));
        assert_eq!(last_stop(&said), last_stop(&forwards), "{way}");
    }
}

#[test]
fn hot_goes_down_the_ranks_in_either_direction() {
    let said = step("length_slow", "hot; hot; continue; hot 1; hot 999");
    assert_in_order(
        &said.out,
        &[
            "hot 1: length_slow.b:21 lenl",
            "at length_slow.b:21 lenl",
            "hot 2: length_slow.b:20 beqw",
            "the program has finished",
            "went back",
            "at length_slow.b:21 lenl",
        ],
    );
    assert_in_order(&said.errors, &["there is no rank 999"]);
}

#[test]
fn print_shows_every_kind_of_value() {
    let cases = [
        ("small", "200"),
        ("large", "1099511627776"),
        ("price", "2.5"),
        ("calls", "7"),
        ("text", r#""naïve\n""#),
        ("text[2]", "239"),
        ("text[1:3]", r#""aï""#),
        ("pair", r#"(1, "one")"#),
        ("pair.t1", r#""one""#),
        ("points[i + 1].y", "6"),
        ("bytes", "array[3] of {97, 98, 99}"),
        ("many[len many - 2:]", "array[2] of {9, 9}"),
        ("names", r#"list of {"ann", "bob"}"#),
        ("hd tl names", r#""bob""#),
        ("ring", "ref Node(value: 1, next: ref Node(value: 2, next: <cycle>))"),
        ("ring.next.next.value", "1"),
        ("none", "nil"),
        ("*shape", r#"Shape.Square(name: "tile", corner: Point(x: 7, y: 8))"#),
        ("box.item.x", "9"),
        ("queue", "chan[4] holding 1"),
    ];
    let prints: String = cases.iter().map(|(text, _)| format!("; print {text}")).collect();
    let said = step("values.b", &format!("break 49; continue{prints}; print many"));
    for (text, value) in cases {
        assert_in_order(&said.out, &[&format!("\n{text} = {value}\n")]);
    }
    assert!(said.out.ends_with("9, 9, …}\n") && said.out.len() < 3000);
}

#[test]
fn a_mistake_is_named_and_ends_nothing() {
    let cases = [
        ("stpe", "did you mean `step`?"),
        ("step x", "`x` is not a number"),
        ("finish 2", "takes nothing"),
        ("break valeus.b:3", "took no part in the run"),
        ("break 999", "no line 999"),
        ("break innit", "did you mean `init`?"),
        ("break op mcal", "did you mean `mcall`?"),
        ("delete 7", "there is no breakpoint 7"),
        ("threads 7", "there is no thread 7"),
        ("up", "outermost"),
        ("print smal", "did you mean `small`?"),
        ("print none.value", "this ref Node is nil"),
        ("print ring.x", "no field `x`, only value, next"),
        ("print points[3]", "out of bounds: the length is 3"),
        ("print points[", "expected a name or a number"),
        ("print 1/0", "has no value"),
        (&format!("print {}", "(".repeat(100_000)), "at most"),
    ];
    let commands: Vec<_> = cases.iter().map(|case| case.0).collect();
    let said = step("values.b", &format!("break 49; continue; {}; print i", commands.join(";")));
    assert_in_order(&said.errors, &cases.map(|case| case.1));
    assert!(said.out.ends_with("i = 1\n"));
}

#[test]
fn a_script_may_be_saved_by_any_editor() {
    let said =
        cost("step --mode count calls.b", "\u{feff}# a comment\r\n\r\n  step \r\nquit\r\nstep");
    assert_eq!((stops(&said).len(), &*said.errors), (1, ""));
}

#[test]
fn a_fault_stops_on_its_opcode_with_its_state() {
    let said = step("fault.b", "continue; print i; print sum; step; print sum; step");
    assert_in_order(
        &said.out,
        &[
            "fault at fault.b:17: uncaught exception: array bounds error\nat fault.b:17 indw in total",
            "a=array[3], i=3",
            "i = 3\nsum = 60\n",
            "the program has failed",
            "sum = 60\n",
        ],
    );
    assert_eq!(said.status, Some(1));
}

#[test]
fn so_does_another_threads_fault_and_a_deadlock() {
    for way in ["continue", "step 100", "break 24; continue; next; step; step"] {
        let said = step(
            "threads.b",
            &format!("{way}; threads; print divisor; threads 1; print first; continue"),
        );
        assert_in_order(
            &said.out,
            &[
                "zero divide\nat threads.b:15 divw in worker, thread 3",
                "  1 blocked at threads.b:25 recv in init\n> 3 running",
                "divisor = 0",
                "first = 3",
                "deadlock: every thread is blocked\nat threads.b:25 recv in init, thread 1",
            ],
        );
    }
}

#[test]
fn a_blocked_threads_operand_is_not_read_through_a_stale_borrow() {
    let said = step("stale_operand.b", "break op recv; continue; continue; print %2; print *%2");
    assert_in_order(&said.out, &["recv channels[0]=chan,", "deadlock", "recv channels[0], int"]);
    assert_eq!(said.status, Some(1));
}

#[test]
fn next_keeps_to_its_thread() {
    let said = step("threads.b", "break 23; continue; next; print first");
    assert_eq!(stops(&said), ["threads.b:23", "threads.b:24"]);
    assert!(said.out.ends_with("first = 3\n"));
}

#[test]
fn effects_happen_once_and_are_replayed() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("log"), "").unwrap();
    fs::write(folder.path().join("input"), "fed").unwrap();
    let program = programs().join("effects.b");
    let look = "continue\nback\nprint input\nprint now\nprint written\n";
    let arguments = ["step", "--stdin", "input", program.to_str().unwrap()];
    let said = cost_in(folder.path(), &arguments, &format!("{look}goto 0\n{look}"));

    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    let now: u32 = log.strip_prefix("at ").unwrap().trim_end().parse().unwrap();
    let seen = format!("input = \"fed\"\nnow = {now}\nwritten = {}\n", log.len());
    assert_eq!(said.out.matches(&seen).count(), 2, "{}", said.out);
    assert_eq!(said.out.matches("effects done\n").count(), 1);
}

#[test]
fn a_recording_past_its_limit_says_so() {
    let said = step("--max-recording 70 long.b", "continue; output; back; step; step");
    assert_in_order(
        &said.out,
        &[
            "reached 150000\nsum ",
            "the recording reached its size limit of 70 B",
            "size limit of 70 B",
            "at long.b:25 mcall",
            "reached 0\nreached 50000\nwent back",
        ],
    );
    assert_in_order(&said.errors, &["--max-recording"]);
}

#[test]
fn a_step_limit_ends_the_recording_there() {
    let said = step("--max-steps 1000 long.b", "continue");
    assert_in_order(&said.out, &["step limit", "step limit", "step 1,000 of 1,000"]);
}

#[test]
fn an_interrupted_first_pass_is_stepped_through() {
    // Run in the background, this test inherits an ignored SIGINT, and would pass that on.
    let always = std::sync::Arc::new(true.into());
    signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, always).unwrap();
    let mut command = Command::new(COST);
    command.current_dir(programs()).args(["step", "waits.b"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(b"continue\nthreads 1\nprint answer\nback\ncontinue\n")
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "ready");
    crate::terminal::signal(child.id(), "INT");
    let said = lines.collect::<Vec<_>>().join("\n");
    let end = "interrupted here by SIGINT";
    assert_in_order(&said, &[end, "at waits.b:18 mcall", "answer = 42", "went back 1 opcode", end]);
    assert!(child.wait().unwrap().success());
}

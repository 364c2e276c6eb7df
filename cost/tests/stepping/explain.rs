//! `cost explain`.

use cost::explain::{self, Subject};
use cost::profile::{Call, Callee, File, Function, Instruction, Profile, Timing};
use cost::report::ReportOptions;
use cost_vm::code::Op;

use crate::{assert_in_order, cost, cost_in, programs};

#[test]
fn every_opcode_is_listed_and_explained() {
    let (list, names) = (cost("explain", "").out, Op::ALL.iter().map(|op| op.name()));
    let all = cost(&format!("explain {}", names.collect::<Vec<_>>().join(" ")), "").out;
    for op in Op::ALL {
        assert_in_order(&list, &[&format!("\n  {} ", op.name())]);
        assert_in_order(&all, &[&format!("{}: {}", op.name(), op.meaning()), op.example()]);
    }
    let said = cost("explain BLEW", "").out;
    assert_in_order(&said, &["branch if less or equal", "a is an int", "if(a <= b)", "predict"]);
}

#[test]
fn the_machines_words_are_explained() {
    for (word, parts) in [
        ("dispatch", ["--dispatch", "threaded"]),
        ("fused", ["one handler", "+addw"]),
        ("frame", ["%arg0", "open a frame for the arguments"]),
        ("freeing", ["counts the pointers", "collector"]),
        ("work", ["same on every machine", "a model"]),
    ] {
        assert_in_order(&cost(&format!("explain {word}"), "").out, &parts);
    }
}

#[test]
fn every_way_to_dispatch_runs_the_same_opcodes_and_only_one_fuses() {
    for way in ["loop", "threaded", "fused"] {
        let said = cost(&format!("explain --mode count --dispatch {way} calls.b:31"), "");
        assert_in_order(&said.out, &["done -23", "of the run's "]);
        assert_eq!(said.out.contains("+jmp"), way == "fused", "{}", said.out);
        assert!(cost(&format!("run --dispatch {way} calls.b"), "").out.ends_with("done -23\n"));
    }
    let listing = cost("asm calls.b", "").out;
    assert!(listing.lines().any(|row| row.starts_with("- jmp") && row.ends_with(" fused")));
}

#[test]
fn freeing_is_not_calling() {
    let said = cost("explain --mode count heap.b:22", "").out;
    let figure = |kind: &str| {
        let row = said.lines().find(|row| row.starts_with(kind)).unwrap();
        row.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()
    };
    assert_eq!(figure("calling"), cost_vm::opcode_work(Op::Ret), "{said}");
    assert!(figure("freeing") >= 3, "{said}");
}

#[test]
fn a_mistake_is_named() {
    for (arguments, message) in [
        ("mframes", "did you mean `mframe`?"),
        ("calls.b", "give FILE:LINE"),
        ("calls.b:3", "the nearest is at line 15"),
        ("calls.b:999", "no line 999"),
        ("fault.b:17 calls.b", "took no part in the run"),
        ("calls.b:17 absent.json", "absent.json"),
    ] {
        let said = cost(&format!("explain {arguments}"), "");
        assert_in_order(&said.errors, &[message]);
        assert_eq!(said.status, Some(2));
    }
}

#[test]
fn a_line_is_the_same_from_a_program_or_its_profile() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(programs().join("calls.b"), folder.path().join("calls.b")).unwrap();
    let cost = |line: &str| cost_in(folder.path(), &line.split(' ').collect::<Vec<_>>(), "").out;
    cost("--mode count -o p.json calls.b");
    let saved = cost("explain calls.b:17 p.json");
    assert_in_order(
        &saved,
        &["calls.b:17 in factorial ran 6 times", "mulw", "calling", "36 opcodes"],
    );
    for form in ["calls.b:17", "calls.b:17 calls", "calls.b:17 -s calls", "calls calls.b:17"] {
        assert!(cost(&format!("explain --mode count {form}")).ends_with(&saved), "{form}");
    }
}

#[test]
fn a_line_adds_up_by_opcode_and_by_kind() {
    let rows = [
        (1, "mframe", "sys, write", 2.0),
        (1, "movp", "fd, %arg0", 0.5),
        (1, "newa", "8, byte, %arg1", 11.0),
        (1, "mcall", "sys, write", 6.5),
        (2, "ret", "", 60.0),
    ];
    let instruction = |(line, op, operands, mean): (u32, &str, &str, f64)| Instruction {
        line,
        op: op.into(),
        operands: operands.into(),
        passes_value: operands.contains("%arg"),
        fused: op == "movp",
        freeing_ns: if op == "ret" { 5500.0 } else { 0.0 },
        count: 100,
        timed: 100,
        mean_ns: Some(mean),
        total_ns: Some(mean * 100.0),
        ..Instruction::default()
    };
    let text = "sys->write(fd, array[8] of byte, 0);\n}".into();
    let profile = Profile {
        timing: Some(Timing { dispatch_ns: 1.0, ..Timing::default() }),
        files: vec![File { path: "a.b".into(), text, bundled: false }],
        functions: vec![Function { name: "f".into(), instructions: 0..5, ..Function::default() }],
        instructions: rows.map(instruction).into(),
        calls: vec![Call {
            instruction: 3,
            callee: Callee::Builtin("Sys.write".into()),
            count: 100,
        }],
        ..Profile::default()
    };
    let words = |line| {
        let text = explain::line(&Subject::new(&profile), 0, line, &ReportOptions::default());
        text.unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_in_order(&words(2), &["calling 500 ns", "freeing 5.50 us 91.7%"]);
    assert_in_order(
        &words(1),
        &[
            "100 2.00 ns 200 ns 200 ns █▋",
            "+movp fd, %arg0 100 0.50 ns 50.00 ns 250 ns",
            "100 11.00 ns 1.10 us 1.35 us ░░████████▊",
            "100 6.50 ns 650 ns 2.00 us ░░░░░░░░░░░█████",
            "+ fused",
            "calling 250 ns 12.5%",
            "allocation 1.10 us 55.0%",
            "computing 650 ns 32.5%",
            "25.0% of the run's 8.00 us",
            "dispatch, which 300 of them needed. For a null opcode that took 1.00 ns",
            "newa (make an array)",
        ],
    );
}

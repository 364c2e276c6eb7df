//! A limit ends the run with a message, status 1 and the report.

use cost::profile::Ending;

use crate::scratch::{BODY_LINE, Run, Scratch, data, program};

trials![
    the_step_limit_is_exact,
    the_time_limit_ends_a_loop_or_a_sleep,
    the_memory_limit_covers_threads_and_globals,
    the_systems_memory_limit_is_survived,
    a_fault_still_gets_its_report,
    an_exit_status_has_no_trace,
    what_built_ins_hold_counts_against_the_limit,
    the_time_limit_ends_a_long_built_in,
    the_time_limit_ends_a_wait_for_a_reader,
];

/// Runs `main.b` plain and profiled, and checks that each ends for this reason.
fn ends(scratch: &Scratch, options: &str, reason: &str) {
    let place = format!("main.b:{BODY_LINE}: ");
    scratch.cost(&format!("run {options} main")).exits(1).complains(reason).complains(&place);
    scratch.cost(&format!("{options} -f main.b")).exits(1).complains(reason).shows("-- main.b");
    scratch.cost(&format!("{options} -o p.json main")).exits(1);
    let ending = scratch.profile("p.json").ending;
    assert!(matches!(&ending, Ending::Failed(why) if why.contains(reason)), "{ending:?}");
}

fn the_step_limit_is_exact() {
    let scratch = Scratch::with_main("for(i := 0; i < 100; i++) {}");
    let steps = || scratch.profile("p.json").instructions.iter().map(|row| row.count).sum::<u64>();
    ends(&scratch, "--max-steps 50", "step limit of 50 opcodes");
    assert_eq!(steps(), 50);
    scratch.cost("-o p.json main").succeeds();
    scratch.cost(&format!("run --max-steps {} main", steps())).succeeds();
    scratch.cost(&format!("run --max-steps {} main", steps() - 1)).exits(1);
}

fn the_time_limit_ends_a_loop_or_a_sleep() {
    for body in ["for(;;) {}", "sys->sleep(1000000000);"] {
        let scratch = Scratch::with_main(body);
        scratch.cost("run --timeout 0.1 main").exits(1).complains("time limit of 0.1 s");
        scratch.cost("--timeout 0.1 -f main.b").exits(1).shows("-- main.b").shows("time limit");
    }
    Scratch::with_main("").cost("run --timeout 1e30 main").succeeds();
}

fn the_memory_limit_covers_threads_and_globals() {
    let scratch = Scratch::new();
    let waiter = "wait(c: chan of int) { <-c; }";
    scratch.write("main.b", program(waiter, "for(c := chan of int;;) spawn wait(c);"));
    ends(&scratch, "--max-memory 8M", "memory limit");
    scratch.write("main.b", program("table := array[10000000] of big;", "table[0] = big 1;"));
    scratch.cost("run --max-memory 8M main").exits(1).complains("memory limit");
}

fn the_systems_memory_limit_is_survived() {
    let scratch = Scratch::new();
    for name in ["endless_allocation", "recursion_unbounded"] {
        scratch.copy(&data(&format!("stress/{name}.b")));
        scratch.shell(&format!("ulimit -v 400000; cost run {name}")).exits(1).complains("memory");
        let run = scratch.shell(&format!("ulimit -v 400000; cost --mode sample -f {name}.b"));
        run.exits(1).complains("memory").shows(&format!("-- {name}.b"));
    }
}

fn a_fault_still_gets_its_report() {
    ends(&Scratch::with_main("argv = tl tl argv;"), "", "dereference of nil");
}

/// Each of these finishes if what it makes the system hold is not counted.
fn what_built_ins_hold_counts_against_the_limit() {
    let text = r#"s := "é "; for(i := 0; i < 19; i++) s += s;"#;
    let keep = "kept: list of ref Sys->FD;";
    for body in [
        format!(r#"{text} sys->fprint(nil, "{}"{});"#, "%s".repeat(9), ", s".repeat(9)),
        format!(r#"sys->fprint(nil, "{}"{});"#, "%1000000d".repeat(9), ", 1".repeat(9)),
        format!(r#"{text} sys->tokenize(s, " ");"#),
        format!("{keep} p := array[2] of ref Sys->FD; b := array[200000] of byte; \
            for(i := 0; i < 60; i++) {{ sys->pipe(p); sys->write(p[0], b, len b); kept = p[1] :: kept; }}"),
        format!("{keep} sys->dup(0, 4000); for(i := 0; i < 400; i++) \
            {{ sys->pctl(Sys->FORKFD, nil); kept = sys->fildes(0) :: kept; }}"),
        r#"b := array[16000] of byte; for(i := 0; i < 700; i++) sys->write(sys->create("/env/v" + string i, 1, 0), b, len b);"#.into(),
        "m := load Math Math->PATH; m->sort(array[1] of {0.0}, array[600000] of {* => 0});".into(),
    ] {
        let scratch = Scratch::new();
        scratch.write("main.b", program(r#"include "math.m";"#, &body));
        scratch.cost("run --max-memory 8M main").exits(1).complains("memory limit");
        scratch.cost("run --max-memory 200M main").succeeds();
    }
}

/// Left alone, each of these would run for many seconds or for ever.
fn the_time_limit_ends_a_long_built_in() {
    for body in [
        r#"sys->stream(sys->open("/dev/zero", 0), sys->open("/dev/null", 1), 8192);"#,
        "n := 2500; a := array[n * n] of {* => 1.0}; \
         m->gemm('T', 'N', n, n, n, 1.0, a, n, a, n, 0.0, array[n * n] of real, n);",
        "m->jn(2000000000, 1e9);",
    ] {
        let scratch = Scratch::new();
        let body = format!(r#"m := load Math Math->PATH; {body} sys->print("done");"#);
        scratch.write("main.b", program(r#"include "math.m";"#, &body));
        scratch.cost("run --timeout 0.2 main").exits(1).complains("time limit").prints("");
        scratch.cost("--timeout 0.2 -f main.b").exits(1).shows("-- main.b").shows("time limit");
    }
}

fn the_time_limit_ends_a_wait_for_a_reader() {
    let scratch = Scratch::with_main(r#"for(;;) sys->fprint(sys->fildes(len argv), "%999d", 1);"#);
    let run = |words: &str, stalls_stderr: bool| {
        let (_unread, writer) = std::io::pipe().unwrap();
        let mut command = scratch.command(&format!("--timeout 0.2 {words}"));
        if stalls_stderr {
            command.stderr(writer)
        } else {
            command.stdout(writer)
        };
        Run::from(command.output().unwrap()).exits(1)
    };
    run("-o p.json main", false).complains("time limit");
    assert!(matches!(scratch.profile("p.json").ending, Ending::Failed(_)));
    run("-f main.b", false).complains("-- main.b");
    run("-f main.b main to-stderr", true).shows("-- main.b").shows("time limit");
}

fn an_exit_status_has_no_trace() {
    let scratch = Scratch::new();
    scratch.copy(&data("conformance/library/fail_status.b"));
    for command in ["run", "-o p.json"] {
        assert_eq!(scratch.cost(&format!("{command} fail_status")).exits(1).stderr, "");
    }
}

//! A limit ends the run with a message, status 1 and the report.

use cost::profile::Ending;

use crate::scratch::{BODY_LINE, Scratch, data, program};

trials![
    the_step_limit_is_exact,
    the_time_limit_ends_a_loop_or_a_sleep,
    the_memory_limit_covers_threads_and_globals,
    the_systems_memory_limit_is_survived,
    a_fault_still_gets_its_report,
    dispatch_does_not_grow_the_hosts_stack,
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

/// A time slice of handlers that called one another, rather than jumped, would not fit.
fn dispatch_does_not_grow_the_hosts_stack() {
    let scratch = Scratch::new();
    for name in ["channels", "expr", "lists", "nbody", "strings"] {
        scratch.copy(&data(&format!("workloads/{name}.b")));
        scratch.shell(&format!("ulimit -s 384; cost run {name} 1")).succeeds().shows(name);
    }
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

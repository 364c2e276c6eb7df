//! A small run with a loop, recursion, a library, a second thread and code that never ran.

use cost::profile::*;

const MAIN: &str = "\
init()
{
\tspawn nap();
\tfor(i := 0; i < 10; i++) {
\t\tn := fib(5);
\t\tif(n < 0 && i > 0)
\t\t\traise \"</script>\";
\t\tlib->put(\"世界\" + string n);
\t}
}

fib(n: int): int
{
\tif(n < 2)
\t\treturn n;
\treturn fib(n-1)
\t\t+ fib(n-2);
}

nap()
{
\tsys->sleep(1);
}
";
const LIBRARY: &str = "put(s: string)\r\n{\r\n\tsys->print(\"%s\", s);\r\n}";

/// Line, opcode, count and mean. A `*` marks the start of a statement.
type Code<'a> = &'a [(u32, &'a str, u64, f64)];

pub fn add_function(profile: &mut Profile, file: usize, line: u32, name: &str, code: Code) {
    let start = profile.instructions.len();
    for &(line, op, count, mean) in code {
        let time = |ns: f64| (count > 0).then_some(ns);
        let spread = if count > 1 { 1.0 } else { 0.0 };
        profile.instructions.push(Instruction {
            file,
            line,
            function: name.into(),
            op: op.trim_start_matches('*').into(),
            begins_statement: op.starts_with('*'),
            count,
            timed: count,
            mean_ns: time(mean),
            min_ns: time(mean * (1.0 - spread / 2.0)),
            max_ns: time(mean * (1.0 + spread * 3.0)),
            stddev_ns: time(mean * spread / 4.0),
            total_ns: time(mean * count as f64),
            ..Instruction::default()
        });
    }
    let module = ["Demo", "Lib"][file].into();
    let instructions = start..profile.instructions.len();
    profile.functions.push(Function { name: name.into(), module, file, line, instructions });
}

/// A profile of this source, with no code yet.
pub fn empty(text: &str) -> Profile {
    Profile {
        format: FORMAT.into(),
        version: VERSION,
        command: vec!["demo".into()],
        runs: 1,
        files: vec![File { path: "src/demo.b".into(), text: text.into(), bundled: false }],
        threads: vec![Thread { id: 1, threads: 1, steps: None }],
        timing: Some(Timing {
            clock: "cycle counter, fenced".into(),
            step_ns: 10.0,
            overhead_ns: 18.0,
            dispatch_ns: 0.5,
            raw: false,
            wall_ns: 1.2e6,
            ..Timing::default()
        }),
        ..Profile::default()
    }
}

#[rustfmt::skip]
fn add_code(profile: &mut Profile) {
    add_function(profile, 0, 1, "init", &[
        (3, "*spawn", 1, 250.0), (4, "*movw", 1, 1.0), (4, "*blew", 11, 1.1),
        (5, "*frame", 10, 2.0), (5, "call", 10, 2.0), (6, "*blew", 10, 1.0), (6, "blew", 0, 0.0),
        (7, "*raise", 0, 0.0), (8, "*cvtwc", 10, 21.3), (8, "addc", 10, 30.0), (8, "mcall", 10, 5.0),
        (4, "addw", 10, 0.7), (4, "jmp", 10, 0.4), (10, "*ret", 1, 12.0),
    ]);
    add_function(profile, 0, 12, "fib", &[
        (14, "*blew", 150, 1.5), (15, "*ret", 80, 2.0),
        (16, "*call", 70, 3.0), (16, "call", 70, 3.0), (16, "addw", 70, 1.0), (16, "ret", 70, 2.0),
    ]);
    add_function(profile, 0, 20, "nap", &[(22, "*mcall", 1, 120.0), (23, "*ret", 1, 9.0)]);
    add_function(profile, 1, 1, "put", &[(3, "*mcall", 10, 227.03), (4, "*ret", 10, 2.0)]);
}

fn add_calls(profile: &mut Profile) {
    let (function, builtin) = (Callee::Function, |name: &str| Callee::Builtin(name.into()));
    let calls = [
        (0, function(2), 1),
        (4, function(1), 10),
        (10, function(3), 10),
        (16, function(1), 70),
        (17, function(1), 70),
        (20, builtin("Sys.sleep"), 1),
        (22, builtin("Sys.print"), 10),
    ];
    profile.calls =
        calls.map(|(instruction, callee, count)| Call { instruction, callee, count }).into();
    profile.threads.push(Thread { id: 2, threads: 1, steps: None });
    let nodes = [
        (None, 0, 0, None, NodeKind::Plain, 1, 94, 899.1),
        (Some(0), 0, 1, Some(4), NodeKind::Plain, 10, 50, 105.0),
        (Some(1), 0, 1, Some(16), NodeKind::Recursive, 70, 260, 510.0),
        (Some(1), 0, 1, Some(17), NodeKind::Recursive, 70, 200, 400.0),
        (Some(0), 0, 3, Some(10), NodeKind::Plain, 10, 20, 2290.3),
        (None, 1, 2, Some(0), NodeKind::Plain, 1, 2, 129.0),
    ];
    for (parent, thread, function, site, kind, calls, steps, ns) in nodes {
        let self_ns = Some(ns);
        profile.tree.push(Node {
            parent,
            thread,
            function,
            site,
            kind,
            calls,
            steps,
            self_ns,
            ..Node::default()
        });
    }
}

fn add_findings(profile: &mut Profile) {
    let code = &mut profile.instructions;
    (code[2].taken, code[5].taken, code[6].taken) = (Some(1), Some(10), Some(0));
    (code[8].allocations, code[8].allocated_bytes) = (10, 320);
    (code[9].allocations, code[9].allocated_bytes) = (10, 1280);
    (code[12].fused, code[14].set_aside, code[20].blocked_ns) = (true, 1, 1.05e6);
    profile.peak_heap_bytes = 1536;
    let histogram = vec![(30.0, 1), (50.0, 7), (70.0, 1), (210.0, 1)];
    profile.spreads.push(Spread { file: 0, line: 8, p50_ns: 50.0, p99_ns: 210.0, histogram });
    let activities = [
        (ActivityKind::Freeing, 20, 100.0),
        (ActivityKind::Scheduler, 2, 80.0),
        (ActivityKind::Idle, 1, 9.9e5),
        (ActivityKind::Interruption, 1, 5e4),
        (ActivityKind::Probe, 626, 11268.0),
    ];
    let activity = |(kind, count, ns)| Activity { kind, count, total_ns: Some(ns) };
    profile.activities = activities.map(activity).into();
    let outlier = |(instruction, at_ns, duration_ns, cause): (usize, _, _, _)| Outlier {
        instruction,
        thread: 1,
        at_ns,
        duration_ns,
        cause,
        before: vec![(4, 2.0)],
        after: vec![(instruction + 1, 10.0)],
    };
    let print = Cause::Builtin("Sys.print".into());
    profile.outliers = [(14, 7e3, 5e4, Cause::Host), (22, 2e3, 908.12, print)].map(outlier).into();
}

pub fn timed() -> Profile {
    let mut profile = empty(MAIN);
    profile.files.push(File { path: "lib/lib.b".into(), text: LIBRARY.into(), bundled: true });
    add_code(&mut profile);
    add_calls(&mut profile);
    add_findings(&mut profile);
    profile
}

pub fn forget_times(i: &mut Instruction) {
    (i.mean_ns, i.min_ns, i.max_ns, i.stddev_ns, i.total_ns) = (None, None, None, None, None);
    (i.timed, i.set_aside, i.blocked_ns) = (0, 0, 0.0);
}

/// The same run in count mode.
pub fn counted() -> Profile {
    let mut profile = timed();
    profile.instructions.iter_mut().for_each(forget_times);
    profile.tree.iter_mut().for_each(|node| node.self_ns = None);
    let (spreads, activities, outliers) = Default::default();
    Profile { mode: Mode::Count, timing: None, spreads, activities, outliers, ..profile }
}

/// `depth` one-line functions, each of which calls the next.
pub fn chain(depth: usize) -> Profile {
    let mut profile = empty(&"f() { g(); }\n".repeat(depth));
    for (index, line) in (0..depth).zip(1..) {
        let code = [(line, "*call", 1, 1.3), (line, "ret", 1, 0.4)];
        add_function(&mut profile, 0, line, &format!("f{index}"), &code);
        let parent = index.checked_sub(1);
        let site = parent.map(|parent| 2 * parent);
        let node = Node { parent, function: index, site, calls: 1, steps: 2, ..Node::default() };
        profile.tree.push(node);
    }
    profile
}

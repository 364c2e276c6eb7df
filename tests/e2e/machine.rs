//! What the interpreter promises whatever the program does: a bounded use of the host's stack, the
//! memory limit, the stop flag, and linear slices.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cost::vm::code::Op;
use cost::vm::{Control, Outcome, Pace, Probe};
use cost::{Mode, Script, Settings, Sources};

use crate::scratch::{Scratch, program};

trials![
    every_opcode_loops_on_a_small_stack,
    channel_waiters_count_against_the_memory_limit,
    long_opcodes_hear_the_stop_flag,
    taking_a_string_apart_is_linear,
    a_long_slice_acts_as_a_copy,
    far_slots_are_reached,
];

const TURNS: u64 = 3000;

const DECLARATIONS: &str = "Cents: type fixed(0.01); Mills: type fixed(0.001); \
    Pair: adt { n, m: int; }; Named: adt { n: int; s: string; }; \
    same(n: int): int { return n; } quit() { exit; }";

const VARIABLES: &str = "b := byte 1; w := 1; l := big 1; f := 1.0; c := \"1\"; x := Cents(1); \
    m: Pair; mp: Named; p := ref m; fq: ref fn() = quit; fp: ref fn(n: int): int;";

/// Statements that between them run every opcode. Each gets a loop to itself.
fn statements() -> Vec<String> {
    let mut all = Vec::new();
    for v in ["b", "w", "l", "f", "c", "m", "mp"] {
        all.push(format!("{{ t := {v}; k := t :: nil; t = hd k; w = len k; k = tl k; }}"));
        all.push(format!("{{ a := array[1] of {{ * => {v} }}; a[0:] = a[0:len a]; }}"));
    }
    for ty in ["byte", "int", "big", "real", "string", "Pair", "Named"] {
        all.push(format!("{{ t: {ty}; k := chan[1] of {ty}; k <-= t; t = <-k; }}"));
    }
    for v in ["b", "w", "l", "f", "c"] {
        for is in ["==", "!=", "<", "<=", ">", ">="] {
            all.push(format!("do ; while({v} {is} {v} && w < 0); if(!({v} {is} {v})) w = 1;"));
            all.push(format!("{{ t := {v}; if({v} {is} t || w < 0) w = 1; }}"));
        }
        for ty in ["byte", "int", "big", "real", "string"] {
            all.push(format!("{{ t := {ty} {v}; }}"));
        }
    }
    for v in ["b", "w", "l", "f"] {
        let integers = if v == "f" { &[][..] } else { &["%", "&", "|", "^"] };
        let operators = ["+", "-", "*", "/"].iter().chain(integers);
        all.extend(operators.map(|operator| format!("{{ t := {v} {operator} {v}; }}")));
    }
    let others = [
        "{ t := b << w >> w; u := w << w >> w; v := l << w >> w; }",
        "{ t := w ** w; u := l ** w; v := -(f ** w); }",
        "{ t := Mills(x * x / x); x = Cents(f); f = real x; f = 1.0; }",
        "{ t := c + c; t[1] = t[0]; t = t[1:len t]; t = string array of byte t; }",
        "case w { 1 => ; } case l { big 1 => ; } case c { \"1\" => ; }",
        "p = ref Pair;",
        "c += \"1\";",
        "w = same(w); fp = same; w = fp(w);",
        "{ raise \"e\"; } exception { * => ; }",
        "sys = load Sys Sys->PATH;",
        "spawn quit(); spawn fq();",
        "{ k := chan[1] of int; alt { k <-= w => ; } alt { <-k => ; * => ; } }",
    ];
    all.into_iter().chain(others.map(String::from)).collect()
}

fn script(declarations: &str, body: &str) -> Script {
    script_of(&program(declarations, body))
}

fn script_of(source: &str) -> Script {
    let program = Sources::default().compile("main.b", source).unwrap();
    let mut script = Script::builder().load(&program).unwrap();
    script.start_command(&[]).unwrap();
    script
}

fn counted(mut script: Script) -> cost::Profile {
    script.start_profiling(Settings { mode: Mode::Count, ..Settings::default() }).unwrap();
    assert_eq!(script.run(u64::MAX), Outcome::Finished);
    script.profile().unwrap()
}

/// A time slice of handlers that called one another, rather than jumped, would need megabytes.
fn every_opcode_loops_on_a_small_stack() {
    let looped = |statement: &String| format!("for(i = 0; i < {TURNS}; i++) {{ {statement} }}\n");
    let loops: String = statements().iter().map(looped).collect();
    let straight = "c += \"1\";".repeat(TURNS as usize);
    let body = format!("{VARIABLES} i: int; {loops} {straight}");

    let profile = counted(script(DECLARATIONS, &body));
    let mut unlooped: BTreeSet<_> = Op::ALL.iter().map(|op| op.name()).collect();
    // No statement compiles to it.
    unlooped.remove(Op::Nop.name());
    for row in profile.instructions.iter().filter(|row| row.count >= TURNS) {
        unlooped.remove(row.op.as_str());
    }
    assert!(unlooped.is_empty(), "no loop runs {unlooped:?}");

    let mut hosted = script(DECLARATIONS, &body);
    let small = std::thread::Builder::new().stack_size(96 << 10);
    let outcome = small.spawn(move || hosted.run(u64::MAX)).unwrap().join().unwrap();
    assert_eq!(outcome, Outcome::Finished);

    let scratch = Scratch::new();
    scratch.write("main.b", program(DECLARATIONS, &body));
    scratch.shell("ulimit -s 384; cost run main").succeeds();
}

fn channel_waiters_count_against_the_memory_limit() {
    let scratch = Scratch::new();
    let body = "all := array[20000] of {* => chan of int}; \
        for(i := 0; i < 200; i++) spawn wait(all); sys->sleep(100);";
    scratch.write("main.b", program("wait(all: array of chan of int) { <-all; }", body));
    scratch.cost("run --max-memory 16M main").exits(1).complains("memory limit");
}

/// The flag is set just after the scheduler has looked, so it would not look again for a time slice.
fn long_opcodes_hear_the_stop_flag() {
    struct SetsFlag(Arc<AtomicBool>);

    impl Probe for SetsFlag {
        fn pace(&mut self, _: &mut Control) -> Pace {
            self.0.store(true, Ordering::Relaxed);
            Pace::Free(u64::MAX)
        }
    }

    let declarations = "s := \"12\"; t: string; n: int; a := array[2] of byte; l: list of int;";
    for long in ["n = s < t;", "t = s + s;", "a[0:] = a;", "n = int s;", "n = len l;"] {
        let source = program(declarations, &format!("for(;;) {long}"));
        let mut script = script_of(&source.replace("sys = load Sys Sys->PATH;", ""));
        let (vm, stop) = (script.vm_mut(), Arc::<AtomicBool>::default());
        vm.set_stop_flag(stop.clone());
        assert_eq!(vm.run(&mut SetsFlag(stop), u64::MAX), Outcome::Stopped);
        assert!(vm.steps() < 3, "{long} went on for {} steps", vm.steps());
    }
}

fn taking_a_string_apart_is_linear() {
    const LENGTH: u64 = 1 << 15;
    let declarations = "rest(s: string): string { return s[1:]; } g: string;";
    let ways = [
        "s = s[1:];",
        "s = s[:len s - 1];",
        "s = s[1:len s - 1];",
        "s = rest(s);",
        "{ g = s; s = g[1:]; }",
        "{ s = s[:len s - 2]; s[len s] = 'b'; s = s[:len s - 1]; }",
    ];
    for (first, way) in ["a", "世"].into_iter().flat_map(|first| ways.map(|way| (first, way))) {
        let body =
            format!("s := \"{first}\"; while(len s < {LENGTH}) s += s; while(s != nil) {way}");
        let profile = counted(script(declarations, &body));
        let bytes: u64 = profile.instructions.iter().map(|row| row.allocated_bytes).sum();
        assert!(bytes < 100 * LENGTH, "{way} allocated {bytes} bytes");
    }
}

fn a_long_slice_acts_as_a_copy() {
    let body = r#"s := "abcé"; while(len s < 1000) s += s;
        t := s[1:]; u := t[2:900]; v := s[:700];
        s[1] = 'S'; t[2] = '世'; v += "!"; s = nil;
        sys->print("%s %s %s %d %d\n", t[:4], u[:3], v[len v - 3:], len u, u == u[:400] + u[400:]);"#;
    Scratch::with_main(body).cost("run main").succeeds().prints("bc世a éab cé! 898 1\n");
}

/// Past 65,535 bytes, an offset no longer fits the part of a cell that specialised handlers read.
fn far_slots_are_reached() {
    let names = |prefix| (0..3000).map(|n| format!("{prefix}{n}")).collect::<Vec<_>>().join(", ");
    let globals = ["a", "b", "c"].map(|prefix| format!("{}: int;", names(prefix))).concat();
    let declarations = format!(
        "{globals} Wide: adt {{ {}: int; }}; last(w: Wide, n: int): int {{ return w.f2999 + n; }}",
        names("f")
    );
    let body = "w: Wide; w.f2999 = 5; c2999 = 7; c2998 = c2999 + 1; a0 = 1; b2999 = 2; \
        sys->print(\"%d %d\\n\", last(w, last(w, last(w, c2998 + 1))), a0 + b2999 + c2999);";
    let scratch = Scratch::new();
    scratch.write("main.b", program(&declarations, body));
    scratch.cost("run main").succeeds().prints("24 10\n");
}

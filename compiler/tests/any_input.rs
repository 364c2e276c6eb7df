//! Whatever it is given, the compiler answers with a module or with errors.

mod common;

use common::{cases, compile_bytes};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;

/// The errors' messages. Showing them must work too, and none may be the verifier's.
fn answer(bytes: &[u8]) -> String {
    let Err(errors) = compile_bytes("any.b", bytes) else { return String::new() };
    let shown = errors.render(true);
    assert!(!errors.0.is_empty() && !shown.contains("the VM refuses"), "{shown}");
    errors.0.iter().map(|error| error.message.as_str()).collect()
}

/// The test programs, each cut into words and single marks.
static PROGRAMS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let cut = |text: String| {
        let characters: Vec<char> = text.chars().collect();
        characters
            .chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric())
            .map(String::from_iter)
            .collect()
    };
    cases("code").into_iter().chain(cases("errors")).map(|(_, text)| cut(text)).collect()
});

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1999),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_get_an_answer(bytes: Vec<u8>) {
        answer(&bytes);
    }

    #[test]
    fn any_text_gets_an_answer(text in "[ -~\n\té世]{0,60}") {
        answer(format!("implement A; A: module {{}}; f() {{ {text} }}").as_bytes());
    }

    #[test]
    fn any_mistyped_program_gets_an_answer(program: Index, swaps in prop::collection::vec(any::<(Index, Index)>(), 1..3)) {
        let mut words = program.get(&PROGRAMS).clone();
        for (to, from) in swaps {
            *to.get_mut(&mut words) = from.get(&words).clone();
        }
        answer(words.concat().as_bytes());
    }
}

/// Ways to make a program `n` levels deep.
fn deep_programs(n: usize) -> Vec<String> {
    let nest = |open: &str, middle: &str, close: &str| {
        [&open.repeat(n), middle, &close.repeat(n)].concat()
    };
    let bodies = [
        format!("x = {};", nest("(", "x", ")")),
        format!("x = {};", nest("", "x", " + x")),
        format!("s = {};", nest("", "s", " + s")),
        format!("x = {};", nest("- ", "x", "")),
        format!("x = {};", nest("a[", "x", "]")),
        format!("x = {};", nest("", "x", " && x")),
        format!("x = {};", nest("g(", "x", ")")),
        format!("l = {};", nest("x :: ", "nil", "")),
        format!("p = {};", nest("", "p", ".next")),
        format!("p = {};", nest("ref P(", "p", ")").replacen("ref P(", "(", n / 2 + 1)),
        format!("{};", nest("x = ", "x", "")),
        nest("if(x) x++; else ", "x--;", ""),
        nest("while(x) ", "x--;", ""),
        nest("case x { 1 => ", "x--;", "}"),
        nest("{", "x--;", "}"),
    ];
    let program = |body| {
        format!(
            "implement A; A: module {{}}; P: adt {{ next: ref P; }}; g(x: int): int {{ return x; }}
            f(x: int, s: string, a: array of int, l: list of int, p: ref P) {{ {body} }}"
        )
    };
    bodies.map(program).into()
}

#[test]
fn deep_programs_compile_up_to_the_limit() {
    for program in [55, 3000].into_iter().flat_map(deep_programs) {
        assert_eq!(answer(program.as_bytes()), "", "{program:.300}");
    }
}

#[test]
fn deeper_programs_are_refused() {
    for program in deep_programs(20_000) {
        assert_eq!(
            answer(program.as_bytes()),
            "this is nested more than 5000 deep",
            "{program:.300}"
        );
    }
}

#[test]
fn what_grows_without_bound_is_refused() {
    let steps = |n: usize, step: &str| -> String {
        (0..n)
            .map(|i| step.replace('@', &i.to_string()).replace('$', &(i + 1).to_string()))
            .collect()
    };
    let doubling = ["array[2] of {0 or 1 => ".repeat(40), "x".into(), "}".repeat(40)].concat();
    for (declarations, message) in [
        (format!("T0: type int; {}", steps(60, "T$: type (T@, T@);")), "this type is too complex"),
        (
            format!("T0: adt {{}}; {}", steps(60, "T$: adt { a, b: T@; };")),
            "this type is too complex",
        ),
        (
            format!("{} T9000: adt {{}};", steps(9000, "T@: adt { a: T$; };")),
            "this type is too complex",
        ),
        (format!("{} T9000: type int;", steps(9000, "T@: type T$;")), "each wait for a later one"),
        (format!("x: {} int;", "list of ".repeat(3000)), "this type is too complex"),
        (
            format!("f() {{ v0 := 1; {} }}", steps(60, "v$ := (v@ :: nil, v@ :: nil);")),
            "this type is too complex",
        ),
        (format!("s0: con \"ab\"; {}", steps(60, "s$: con s@ + s@;")), "more than 64 MiB of text"),
        (format!("f() {{ {} }}", steps(9000, "v@ := @;")), "needs more than 8000 slots"),
        (format!("f(x: int) {{ a := {doubling}; }}"), "the module is too large"),
        (format!("x: con 1; a := {doubling};"), "the module is too large"),
        (format!("f() {{ {} }}", steps(9000, "v@++;")), "stopped after 50 errors"),
        (format!("f() {{ {} }}", steps(9000, "v@ = ;\n")), "stopped after 50 errors"),
        (format!("f() {}", "{(".repeat(9000)), "nested more than 5000 deep"),
        (
            format!("f() {} x {}", "{".repeat(1000), "else ".repeat(9000)),
            "found the keyword `else`",
        ),
    ] {
        let said = answer(format!("implement A; A: module {{}}; {declarations}").as_bytes());
        assert!(said.contains(message), "{declarations:.200} gave: {said}");
    }
}

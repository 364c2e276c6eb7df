//! Large inputs, each of one shape. `n` is about the number of lines.

use std::fs::write;
use std::path::Path;

/// A program's declarations and the body of its `init`.
pub type Shape = fn(usize) -> (String, String);

pub const SHAPES: [(&str, Shape); 13] = [
    ("functions", functions),
    ("call chain", call_chain),
    ("dispatch", dispatch),
    ("one function", |n| (String::new(), each(n, |i| format!("if(x & {i}) x += {i};")))),
    ("one line", |n| (String::new(), each(n, |i| format!("x += {i};")).replace('\n', " "))),
    ("locals", |n| (String::new(), each(n / 10, |i| format!("s{i} := string (x + {i});")))),
    ("array", |n| {
        (format!("a := array[] of {{{}}};", each(n, |i| format!("({i}, \"{i}\"),"))), String::new())
    }),
    ("globals", |n| {
        (each(n / 2, |i| format!("g{i} := \"{i}\";")), each(n / 2, |i| format!("x += len g{i};")))
    }),
    ("case arms", |n| {
        let arms = each(n, |i| format!("\"{i}\" => x += {i};"));
        (String::new(), format!("for(i := 0; i < {n}; i++) case string i {{{arms}}}"))
    }),
    ("handlers", |n| {
        (String::new(), each(n, |i| format!("{{ raise \"{i}\"; }} exception {{ * => x++; }}")))
    }),
    ("adts", |n| {
        let adts = each(n / 2, |i| format!("A{i}: adt {{ f{i}: int; s: string; }};"));
        (adts, each(n / 2, |i| format!("x += (ref A{i}(x, nil)).f{i};")))
    }),
    ("exports", |n| {
        let calls = each(n / 2, |i| format!("x += m->f{i}(x);"));
        (interface(n / 2), format!("m := load Many \"many.dis\";\n{calls}"))
    }),
    ("modules", |n| {
        let call = |i| format!("m = load Part \"part{i}.dis\"; x += m->f(x);");
        (PART.to_string(), format!("m: Part;\n{}", each(n / PART_LINES, call)))
    }),
];

const PART: &str = "Part: module { f: fn(x: int): int; };";
const PART_LINES: usize = 100;

fn each(n: usize, line: impl Fn(usize) -> String) -> String {
    (0..n).map(|i| line(i) + "\n").collect()
}

fn interface(n: usize) -> String {
    format!("Many: module {{\n{}}};", each(n, |i| format!("f{i}: fn(x: int): int;")))
}

/// A module that exports the functions `f0`, `f1` and so on.
pub fn exporter(n: usize) -> String {
    let functions = each(n, |i| format!("f{i}(x: int): int {{ return x + 1; }}"));
    format!("implement Many;\n{}\n{functions}", interface(n))
}

fn functions(n: usize) -> (String, String) {
    let function = |i| format!("f{i}(x: int): int\n{{\n\treturn x % 7 + {i};\n}}");
    (each(n / 5, function), each(n / 5, |i| format!("x += f{i}(x);")))
}

fn call_chain(n: usize) -> (String, String) {
    let link = |i| format!("f{i}(x: int): int\n{{\n\tx++;\n\treturn f{}(x);\n}}", i + 1);
    let last = format!("f{}(x: int): int {{ return x; }}", n / 5);
    (each(n / 5, link) + &last, "f0(x);".to_string())
}

/// One call site that reaches every function of a table.
fn dispatch(n: usize) -> (String, String) {
    let (entries, calls) = (n / 50, n * 20);
    let table = each(entries, |i| format!("table[{i}] = f{i};"));
    let body = format!(
        "table := array[{entries}] of ref fn(x: int): int;\n{table}\
         for(i := 0; i < {calls}; i++) x += table[i % {entries}](x);"
    );
    (functions(entries * 5).0, body)
}

pub fn program((declarations, body): (String, String)) -> String {
    format!(
        "implement Wide;\ninclude \"draw.m\";\n\
         Wide: module {{ init: fn(nil: ref Draw->Context, argv: list of string); }};\n\
         init(nil: ref Draw->Context, argv: list of string)\n{{\nx := len argv;\n{body}\n}}\n\
         {declarations}\n"
    )
}

/// The files that do not depend on a shape: the modules that they load, result lines, and the jobs.
pub fn write_shared(folder: &Path, n: usize) -> std::io::Result<()> {
    let body = each(PART_LINES, |i| format!("x += {i};"));
    let part = format!("implement Part;\n{PART}\nf(x: int): int {{\n{body}return x; }}\n");
    for i in 0..n / PART_LINES {
        write(folder.join(format!("part{i}.b")), &part)?;
    }
    write(folder.join("many.b"), exporter(n / 2))?;
    let observations = |n| each(n, |i| (i * i % 1009).to_string()).replace('\n', " ");
    let results = |i, n| format!("T{i}:1l:Observation::Time:us {}", observations(n));
    write(folder.join("long"), each(1, |i| results(i, n * 20)))?;
    write(folder.join("many"), each(n / 500, |i| results(i, 10_000)))?;
    write(folder.join("jobs.b"), include_str!("jobs.b"))
}

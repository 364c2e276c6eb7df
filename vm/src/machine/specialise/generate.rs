//! Turns `handlers.txt` into the tables of `patterns.rs`. This file is part of the build script.

use std::collections::BTreeSet;
use std::fmt::Write;

/// An opcode and its variant, with a mode for each operand. All are Rust names.
#[derive(Clone)]
struct Form {
    op: String,
    variant: String,
    modes: [&'static str; 3],
}

struct Set {
    name: String,
    forms: Vec<Form>,
}

/// One instruction of a pattern.
struct Member {
    set: usize,
    /// Whether the next member is where this one jumps to, rather than the next cell.
    jumps: bool,
}

pub fn rust(list: &str, optimised: bool) -> String {
    let (sets, patterns) = parse(list);
    let mut out = String::new();
    let mut line = |text: String| writeln!(out, "{text}").expect("a string can grow");
    line(format!("pub const SET_COUNT: usize = {};", sets.len()));
    line("pub static SETS: [&[Form]; SET_COUNT] = [".into());
    for set in &sets {
        line(format!("&[{}],", set.forms.iter().map(Form::value).collect::<String>()));
    }
    line("];\npub static PATTERNS: &[Pattern] = &[".into());
    for members in &patterns {
        let member =
            |Member { set, jumps }: &Member| format!("Member {{ set: {set}, jumps: {jumps} }},");
        let members_text: String = members.iter().map(member).collect();
        line(format!("Pattern {{ members: &[{members_text}], handlers: &["));
        for step in steps(members, &sets, optimised) {
            line(format!("threaded::<{step}>,"));
        }
        line("] },".into());
    }
    line("];\n#[allow(dead_code)]\nmod row {\nuse super::*;".into());
    let rows = sets.iter().flat_map(|set| &set.forms).map(|form| (&form.op, &form.variant));
    for (op, variant) in rows.collect::<BTreeSet<_>>() {
        let numbers = format!("{{ Op::{op} as u8 }}, {{ Variant::{variant} as u8 }}");
        line(format!("pub type {op}{variant} = Opcode<{numbers}>;"));
    }
    line("}".into());
    out
}

/// The type of each handler of a pattern. The last member's form changes fastest. An unoptimised
/// build has just one, which serves for every form.
fn steps(members: &[Member], sets: &[Set], optimised: bool) -> Vec<String> {
    let (Member { set, jumps }, rest) = members.split_first().expect("a pattern has a member");
    let firsts = match optimised {
        true => sets[*set].forms.iter().map(Form::step).collect(),
        false => vec!["Interpreted".to_owned()],
    };
    if rest.is_empty() {
        return firsts.iter().map(|last| format!("Then<{last}>")).collect();
    }
    let rests = steps(rest, sets, optimised);
    let pairs = firsts.iter().flat_map(|first| rests.iter().map(move |rest| (first, rest)));
    pairs
        .map(|(first, rest)| match jumps {
            true => format!("Then<{first}, Next<0>, {rest}>"),
            false => format!("Then<{first}, {rest}>"),
        })
        .collect()
}

fn parse(list: &str) -> (Vec<Set>, Vec<Vec<Member>>) {
    let (mut sets, mut patterns) = (Vec::<Set>::new(), Vec::new());
    for line in list.lines() {
        let words: Vec<_> = line.split_whitespace().take_while(|word| *word != "#").collect();
        match words[..] {
            [] => {}
            ["set", name] => sets.push(Set { name: name.into(), forms: Vec::new() }),
            ["run", ref names @ ..] => patterns.push(members(names, &sets)),
            ["with", ref names @ ..] => {
                let forms: Vec<_> =
                    names.iter().flat_map(|name| sets[find(name, &sets)].forms.clone()).collect();
                sets.last_mut().expect("`with` follows a `set` line").forms.extend(forms);
            }
            [ref ops @ .., a, b, c] if !ops.is_empty() => {
                let set = sets.last_mut().expect("a row follows a `set` line");
                set.forms.extend(forms(ops, [a, b, c]));
            }
            _ => panic!("handlers.txt: cannot read `{line}`"),
        }
    }
    (sets, patterns)
}

fn members(words: &[&str], sets: &[Set]) -> Vec<Member> {
    let mut members = Vec::<Member>::new();
    for &word in words {
        match word {
            "->" => members.last_mut().expect("an arrow follows a set").jumps = true,
            name => members.push(Member { set: find(name, sets), jumps: false }),
        }
    }
    members
}

fn find(name: &str, sets: &[Set]) -> usize {
    let place = sets.iter().position(|set| set.name == name);
    place.unwrap_or_else(|| panic!("handlers.txt: there is no set `{name}`"))
}

/// Every combination of the opcodes and modes in a row.
fn forms(ops: &[&str], modes: [&str; 3]) -> Vec<Form> {
    let [all_a, all_b, all_c] = modes.map(|modes| modes.split('|').map(mode).collect::<Vec<_>>());
    let capital = |name: &str| name[..1].to_uppercase() + &name[1..];
    let mut forms = Vec::new();
    for op in ops {
        let (op, variant) = op.split_once('.').unwrap_or((op, "plain"));
        for &a in &all_a {
            for (&b, &c) in all_b.iter().flat_map(|b| all_c.iter().map(move |c| (b, c))) {
                forms.push(Form { op: capital(op), variant: capital(variant), modes: [a, b, c] });
            }
        }
    }
    forms
}

fn mode(word: &str) -> &'static str {
    match word {
        "imm" => "Immediate",
        "local" => "Local",
        "global" => "Global",
        "field" => "Field",
        "acc" => "Accumulator",
        "*acc" => "AccumulatorField",
        "any" | "-" => "Any",
        _ => panic!("handlers.txt: there is no mode `{word}`"),
    }
}

impl Form {
    fn value(&self) -> String {
        let Form { op, variant, modes } = self;
        let modes = modes.map(|mode| match mode {
            "Any" => "None".to_owned(),
            mode => format!("Some(Mode::{mode})"),
        });
        format!(
            "Form {{ op: Op::{op}, variant: Variant::{variant}, modes: [{}] }},",
            modes.join(",")
        )
    }

    fn step(&self) -> String {
        format!("Bound<row::{}{}, {}>", self.op, self.variant, self.modes.join(", "))
    }
}

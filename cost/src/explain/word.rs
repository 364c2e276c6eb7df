//! An opcode in plain words, read out of the table that defines it, or one of the topics.

use cost_vm::code::{Family, Kind, Op, Role};
use indexmap::IndexMap;

use super::topic::TOPICS;
use crate::report::ReportOptions;
use crate::suggest;
use crate::view::family_name;
use crate::view::format;
use crate::view::page::{BOLD, FAINT, PLAIN, Page};

const LETTERS: [char; 3] = ['a', 'b', 'c'];
const LABEL_COLUMNS: usize = 14;

/// The opcode of this name, or a message that suggests one.
pub fn find_opcode(name: &str) -> Result<Op, String> {
    Op::from_name(&name.to_lowercase()).ok_or_else(|| {
        let hint =
            suggest::hint(name, Op::ALL.iter().map(|op| op.name()), "`cost explain` lists them");
        format!("`{name}` is not an opcode; {hint}")
    })
}

/// The topic or the opcode of this name. `frame` is both.
pub fn word(name: &str, options: &ReportOptions) -> Result<String, String> {
    let name = name.to_lowercase();
    let topic = TOPICS.iter().find(|topic| topic.words.contains(&&*name));
    let topic = topic.map(|topic| topic.explain(options));
    let texts: Vec<_> =
        topic.into_iter().chain(Op::from_name(&name).map(|op| opcode(op, options))).collect();
    if texts.is_empty() {
        let known = Op::ALL.iter().map(|op| op.name()).chain(TOPICS.iter().map(|it| it.words[0]));
        let hint = suggest::hint(&name, known, "`cost explain` lists them");
        return Err(format!("`{name}` is not an opcode or a topic; {hint}"));
    }
    Ok(texts.join("\n"))
}

/// What an opcode does, its operands, the Limbo that produces it and what makes it slow.
fn opcode(op: Op, options: &ReportOptions) -> String {
    let mut page = Page::new(options);
    page.heading(&format!("{}: {}", op.name(), op.meaning()));
    let operands =
        || LETTERS.into_iter().zip(op.roles()).filter_map(|(it, role)| Some((it, purpose(role)?)));
    let letters: Vec<_> = operands().map(|(letter, _)| letter.to_string()).collect();
    entry(&mut page, "Form", &format!("{} {}", op.name(), letters.join(", ")));
    for (place, (letter, purpose)) in operands().enumerate() {
        entry(
            &mut page,
            if place == 0 { "Operands" } else { "" },
            &format!("{letter} is {purpose}"),
        );
    }
    if letters.is_empty() {
        entry(&mut page, "Operands", "none");
    }
    entry(&mut page, "Limbo", &source(op));
    entry(&mut page, "Family", family_name(Some(op.family())));
    entry(&mut page, "What is slow", op.slow_because());
    page.finish()
}

/// Every opcode with its meaning, by family, and then the topics.
pub fn glossary(options: &ReportOptions) -> String {
    let mut families = IndexMap::<Family, Vec<Op>>::new();
    Op::ALL.iter().for_each(|&op| families.entry(op.family()).or_default().push(op));
    let mut page = Page::new(options);
    for (family, ops) in families {
        page.line(BOLD, family_name(Some(family)));
        ops.iter().for_each(|op| entry(&mut page, op.name(), op.meaning()));
        page.blank();
    }
    page.line(BOLD, "topics");
    TOPICS.iter().for_each(|topic| entry(&mut page, topic.words[0], topic.summary));
    page.blank();
    page.prose(
        FAINT,
        "`cost explain WORD` says more, and `cost explain FILE:LINE` takes a line apart.",
    );
    page.finish()
}

fn entry(page: &mut Page, mut label: &str, text: &str) {
    for line in format::wrap(text.trim_end(), page.width().min(80) - LABEL_COLUMNS - 2) {
        page.line(PLAIN, &format!("  {:LABEL_COLUMNS$}{line}", std::mem::take(&mut label)));
    }
}

fn source(op: Op) -> String {
    match op.roles()[2] {
        Role::Label if op != Op::Jmp => format!(
            "{}, or the opposite test, since a branch often jumps over what its `if` guards",
            op.example()
        ),
        _ => op.example().into(),
    }
}

fn purpose(role: Role) -> Option<String> {
    let fixed = match role {
        Role::None => return None,
        Role::In(kind) => return Some(format!("{}, which it reads", noun(kind))),
        Role::Out(kind) => return Some(format!("{}, which it writes", noun(kind))),
        Role::InOut(kind) => {
            return Some(format!("{}, which it reads and then writes", noun(kind)));
        }
        Role::WordOrPointer => "an int or a pointer, which it reads",
        Role::InOrNone => "a module handle, or nothing for this module",
        Role::InBlock => "a value of type b, which it reads",
        Role::OutBlock => "a value of type b, which it writes",
        Role::Place => "the place that the result will go to",
        Role::Label => "the instruction to jump to",
        Role::Type => "a type",
        Role::TypeOrNone => "the type of a new declared exception, or nothing",
        Role::Function => "a function of this module",
        Role::Call | Role::FunctionOrCall => "the function's name",
        Role::Interface => "the module type to link with",
        Role::Case => "the table of arms",
        Role::Alt => "the table of channels",
    };
    Some(fixed.into())
}

fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Byte => "a byte",
        Kind::Word => "an int",
        Kind::Big => "a big",
        Kind::Real => "a real",
        Kind::Pointer => "a pointer (a string, array, list, ref, channel or module)",
        Kind::Borrow => "an element's address",
    }
}

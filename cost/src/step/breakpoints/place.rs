//! From the place that a user names to the instructions that it means.

use super::breakpoint::{Breakpoint, Trigger};
use crate::explain::{self, Subject};
use crate::profile::Callee;
use crate::step::code::Code;
use crate::suggest;

#[derive(Clone, Copy)]
pub enum Place<'t> {
    /// A line of one of the profile's files. One without code stands for the next that has some.
    Line(usize, u32),
    /// Every function of this name, with or without its module or adt.
    Function(&'t str),
    /// Every instruction with the opcode of this name.
    Opcode(&'t str),
    Site(usize),
}

impl<'t> Place<'t> {
    /// Reads `op NAME`, `FILE:LINE`, a line of `file`, or a function.
    pub fn parse(text: &'t str, file: usize, subject: &Subject) -> Result<Self, String> {
        Ok(match (text.split_once(char::is_whitespace), subject.find_line(text, file)?) {
            (Some(("op", name)), _) => Place::Opcode(name.trim()),
            (_, Some((file, line))) => Place::Line(file, line),
            (_, None) => Place::Function(text),
        })
    }

    pub(in crate::step) fn resolve(
        self,
        subject: &Subject,
        code: &Code,
    ) -> Result<Breakpoint, String> {
        let (name, sites, line) = match self {
            Place::Function(name) => return at_function(name, subject),
            Place::Line(file, line) => {
                let lines = subject.totals.lines_in(file);
                let Some(total) = lines.iter().find(|total| total.line >= line) else {
                    let place = subject.names.place(file, line);
                    return Err(format!("there is no code at or after {place}"));
                };
                let sites = total.instructions.iter().copied();
                let sites = sites.filter(|&site| code.facts[site].begins_line).collect();
                (subject.names.place(file, total.line), sites, Some((file, total.line)))
            }
            Place::Opcode(name) => {
                let op = explain::find_opcode(name)?;
                let has_op = |&site: &usize| subject.instruction(site).opcode() == Some(op);
                (format!("op {}", op.name()), (0..code.facts.len()).filter(has_op).collect(), None)
            }
            Place::Site(site) if site < code.facts.len() => (subject.site(site), vec![site], None),
            Place::Site(_) => return Err("there is no such instruction".into()),
        };
        let count = sites.iter().map(|&site| subject.instruction(site).count).sum();
        Ok(Breakpoint { line, count, ..Breakpoint::new(name, sites, Trigger::Always) })
    }
}

fn at_function(name: &str, subject: &Subject) -> Result<Breakpoint, String> {
    let found = subject.find_functions(name);
    let profile = subject.totals.profile;
    let sites: Vec<_> = found.iter().map(|&f| profile.functions[f].instructions.start).collect();
    let Some(first) = sites.first().map(|&site| subject.instruction(site)) else {
        let names = profile.functions.iter().map(|function| &*function.name);
        let hint = suggest::hint(name, names, "give FILE:LINE, a function or `op NAME`");
        return Err(format!("no function in this run is called `{name}`; {hint}"));
    };
    let calls = profile.calls.iter();
    let calls =
        calls.filter(|call| matches!(call.callee, Callee::Function(f) if found.contains(&f)));
    // The program's own `init` runs without being called.
    let count = calls.map(|call| call.count).sum::<u64>().max(first.count.min(1));
    let line = Some((first.file, first.line));
    Ok(Breakpoint { line, count, ..Breakpoint::new(name.into(), sites, Trigger::Call) })
}

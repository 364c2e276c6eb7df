//! What the editor shows as a student types: each line's opcodes, or the errors.

use cost::vm::Site;
use cost::{Diagnostic, Error, Script};
use serde::Serialize;

use crate::host::PageHost;
use crate::run::MEMORY_LIMIT;

#[derive(Default, Serialize)]
pub struct Listing {
    problems: Vec<Problem>,
    instructions: Vec<Row>,
}

#[derive(Serialize)]
struct Problem {
    /// In UTF-16 units, as the editor counts.
    from: usize,
    to: usize,
    message: String,
}

#[derive(Serialize)]
struct Row {
    line: u32,
    op: &'static str,
    operands: String,
    fused: bool,
    meaning: &'static str,
}

pub fn compile(name: &str, text: &str, host: PageHost) -> Listing {
    // Which opcodes are fused is settled only as a module is loaded.
    let builder = Script::builder().host(host).max_memory(MEMORY_LIMIT);
    let mut listing = Listing::default();
    match builder.compile(name, text) {
        Ok(script) => listing.instructions = rows(&script),
        Err(Error::Compile(errors)) => {
            listing.problems = errors.0.iter().map(|error| problem(name, error)).collect();
        }
        Err(other) => listing.problems.push(Problem { from: 0, to: 0, message: other.to_string() }),
    }
    listing
}

fn rows(script: &Script) -> Vec<Row> {
    let operands = script.program().module().disassemble().into_iter().flatten();
    let rows = operands.zip((0..).map(Site)).filter_map(|(operands, site)| {
        let instruction = script.vm().instruction(site);
        (instruction.position.file == 0).then(|| Row {
            line: instruction.position.line,
            op: instruction.op.name(),
            operands,
            fused: script.vm().is_fused(site),
            meaning: instruction.op.meaning(),
        })
    });
    rows.collect()
}

/// An error, placed at the first of its labels that is in the editor's file.
fn problem(name: &str, error: &Diagnostic) -> Problem {
    let label = error.labels.iter().find(|label| label.file.path == name);
    let [from, to] = label.map_or([0, 0], |label| {
        [label.range.start, label.range.end]
            .map(|end| label.file.text[..end].encode_utf16().count())
    });
    let remarks = label.map(|label| &label.text).into_iter().chain(&error.notes).chain(&error.help);
    let lines = [&error.message].into_iter().chain(remarks).filter(|text| !text.is_empty());
    Problem { from, to, message: lines.map(String::as_str).collect::<Vec<_>>().join("\n") }
}

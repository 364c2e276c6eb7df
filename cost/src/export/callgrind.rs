//! Callgrind's format, with each instruction's place in the profile as its address.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::ledger::{self, Amount, Ledger};
use crate::selection::Report;
use crate::stats::apportion;
use crate::view::format::one_line;

/// A function's outermost activations or, named apart as `f'2`, its inner ones. Readers add a
/// function's calls to its self cost, so one name for both would count recursion many times.
type Activation = (usize, bool);

/// By calling instruction and callee: the number of calls, and their whole cost.
type Calls = IndexMap<(usize, Activation), (u64, Amount)>;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let ledger = Ledger::new(report);
    let writer = Writer { report, measures: ledger::measures(report) };
    let events = ["Opcodes", "Nanoseconds"][..writer.measures].join(" ");
    writeln!(out, "# callgrind format\nversion: 1\ncreator: cost")?;
    writeln!(out, "cmd: {}", one_line(&report.title()))?;
    writeln!(out, "positions: instr line\nevents: {events}")?;
    writeln!(out, "summary: {}", writer.amount(ledger::sum(&ledger.instructions)))?;

    let mut calls = calls(report, &ledger);
    for (function, frames) in ledger.frames_by_function.iter().enumerate() {
        let body = report.profile.functions[function].instructions.clone();
        let whole = &ledger.instructions[body.clone()];
        let inner = frames.iter().filter(|&&frame| ledger.tree.frames[frame].is_recursive());
        let inner = ledger::sum(&inner.map(|&frame| ledger.frames[frame]).collect::<Vec<_>>());
        let inner =
            [0, 1].map(|m| apportion(inner[m], &whole.iter().map(|a| a[m]).collect::<Vec<_>>()));
        for is_inner in [false, true] {
            let part =
                |i: usize, m: usize| if is_inner { inner[m][i] } else { whole[i][m] - inner[m][i] };
            let own = body.clone().enumerate().map(|(i, at)| (at, [0, 1].map(|m| part(i, m))));
            let own: Vec<_> = own.filter(|&(_, amount)| amount != [0; 2]).collect();
            let calls = std::mem::take(&mut calls[function][usize::from(is_inner)]);
            if !own.is_empty() || !calls.is_empty() {
                writer.function((function, is_inner), &own, calls, out)?;
            }
        }
    }
    Ok(())
}

/// For each function, the calls made by its outermost activations and by its inner ones.
fn calls(report: &Report, ledger: &Ledger) -> Vec<[Calls; 2]> {
    let frames = &ledger.tree.frames;
    let mut totals = ledger.frames.clone();
    for (index, frame) in frames.iter().enumerate().rev() {
        if let Some(parent) = frame.node.parent {
            totals[parent] = ledger::sum(&[totals[parent], totals[index]]);
        }
    }
    let mut calls = vec![<[Calls; 2]>::default(); report.profile.functions.len()];
    for (index, frame) in frames.iter().enumerate() {
        let (Some(parent), Some(site)) = (frame.node.parent, frame.node.site) else { continue };
        let (parent, caller) = (&frames[parent], report.totals.function_of[site]);
        // A call from elsewhere than the parent is made by an inner activation that has been folded.
        let direct = caller == parent.node.function;
        let made = &mut calls[caller][usize::from(parent.is_recursive() || !direct)];
        let (count, cost) =
            made.entry((site, (frame.node.function, frame.is_recursive()))).or_default();
        *count += frame.node.calls;
        // Still deeper activations share the name `f'2`, and lie within calls that already count.
        if frame.reentries <= 1 {
            *cost = ledger::sum(&[*cost, totals[index]]);
        }
    }
    calls
}

struct Writer<'r> {
    report: &'r Report<'r>,
    measures: usize,
}

impl Writer<'_> {
    fn amount(&self, amount: Amount) -> String {
        amount.map(|value| value.to_string())[..self.measures].join(" ")
    }

    fn position(&self, instruction: usize) -> String {
        format!("{:#x} {}", instruction + 1, self.report.profile.instructions[instruction].line)
    }

    /// The lines that name a function and its file; `prefix` is `c` for a callee.
    fn name(&self, prefix: &str, (function, is_inner): Activation) -> String {
        let file = &self.report.profile.files[self.report.profile.functions[function].file];
        // Readers take a name that starts with `(` for a reference to an earlier one.
        let here = if file.path.starts_with('(') { "./" } else { "" };
        let (path, name) = (one_line(&file.path), one_line(self.report.names.function(function)));
        format!("{prefix}fl={here}{path}\n{prefix}fn={name}{}", if is_inner { "'2" } else { "" })
    }

    fn function(
        &self,
        activation: Activation,
        own: &[(usize, Amount)],
        calls: Calls,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        writeln!(out, "\n{}", self.name("", activation))?;
        for &(instruction, amount) in own {
            writeln!(out, "{} {}", self.position(instruction), self.amount(amount))?;
        }
        for ((site, callee), (count, cost)) in calls {
            let target = &self.report.profile.functions[callee.0];
            writeln!(out, "{}", self.name("c", callee))?;
            writeln!(
                out,
                "calls={} {:#x} {}",
                count.max(1),
                target.instructions.start + 1,
                target.line
            )?;
            writeln!(out, "{} {}", self.position(site), self.amount(cost))?;
        }
        Ok(())
    }
}

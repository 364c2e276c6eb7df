//! Callgrind's format, with each instruction's place in the profile as its address.
//!
//! A built-in function stays part of its `mcall`. It has no opcodes, which readers sort and cut by.

use std::io::{self, Write};
use std::ops::Range;

use indexmap::IndexMap;

use super::ledger::{self, Amount, Ledger};
use crate::profile::{Measure, NodeKind};
use crate::selection::Report;
use crate::stats::apportion;
use crate::view::format::one_line;

/// A function's outermost activations or, named apart as `f'2`, its inner ones. Readers add a
/// function's calls to its self cost, so one name for both would count recursion many times.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Activation {
    function: usize,
    is_inner: bool,
}

/// The calls from one instruction to one callee. Each pair is by the caller's outermost
/// activations, then by its inner ones.
#[derive(Default)]
struct Calls {
    counts: [u64; 2],
    costs: [Amount; 2],
    /// Calls that either may have made: the tree puts all of a recursion's calls in one node.
    undecided: u64,
}

/// For each instruction, its calls by callee.
type Sites = Vec<IndexMap<Activation, Calls>>;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let ledger = Ledger::new(report);
    let writer = Writer { report };
    let events = match report.totals.measure {
        Measure::Time | Measure::Wall => "Opcodes Nanoseconds",
        Measure::Work => "Opcodes Work",
        Measure::Opcodes => "Opcodes",
    };
    let functions = || (0..report.profile.functions.len()).filter(|&f| report.shows_function(f));
    let body = |function: usize| report.profile.functions[function].instructions.clone();
    let sums: Vec<_> = functions().map(|f| ledger::sum(&ledger.instructions[body(f)])).collect();
    writeln!(out, "# callgrind format\nversion: 1\ncreator: cost")?;
    writeln!(out, "cmd: {}", one_line(&report.title()))?;
    writeln!(out, "positions: instr line\nevents: {events}")?;
    writeln!(out, "summary: {}", writer.amount(ledger::sum(&sums)))?;

    let mut sites = sites(report, &ledger);
    for function in functions() {
        let parts = split(&ledger, function, body(function), &mut sites);
        for (is_inner, own) in [false, true].into_iter().zip(parts) {
            writer.function(Activation { function, is_inner }, &own, &sites, out)?;
        }
    }
    Ok(())
}

fn sites(report: &Report, ledger: &Ledger) -> Sites {
    let frames = &ledger.tree.frames;
    let mut totals = ledger.frames.clone();
    for (index, frame) in frames.iter().enumerate().rev() {
        if let Some(parent) = frame.node.parent {
            totals[parent] = ledger::sum(&[totals[parent], totals[index]]);
        }
    }
    let mut sites: Sites = report.profile.instructions.iter().map(|_| IndexMap::new()).collect();
    for (index, frame) in frames.iter().enumerate() {
        let (Some(parent), Some(site)) = (frame.node.parent, frame.node.site) else { continue };
        let parent = &frames[parent];
        // A call from elsewhere than the parent is made by an inner activation that has been folded.
        let is_direct = report.totals.function_of[site] == parent.node.function;
        let by = usize::from(parent.is_recursive() || !is_direct);
        let callee = Activation { function: frame.node.function, is_inner: frame.is_recursive() };
        let calls = sites[site].entry(callee).or_default();
        match frame.node.kind {
            NodeKind::Recursive => calls.undecided += frame.node.calls,
            NodeKind::Plain | NodeKind::Folded => calls.counts[by] += frame.node.calls,
        }
        // Still deeper activations share the name `f'2`, and lie within calls that already count.
        if frame.reentries <= 1 {
            calls.costs[by] = ledger::sum(&[calls.costs[by], totals[index]]);
        }
    }
    sites
}

/// Shares each of a function's instructions between its outermost and its inner activations, and
/// settles which made the undecided calls. Neither makes more calls than it has executions.
fn split(
    ledger: &Ledger,
    function: usize,
    body: Range<usize>,
    sites: &mut Sites,
) -> [Vec<(usize, Amount)>; 2] {
    let whole = &ledger.instructions[body.clone()];
    let column = |measure: usize| whole.iter().map(|amount| amount[measure]).collect::<Vec<_>>();
    let frames = ledger.frames_by_function[function].iter();
    let frames = frames.filter(|&&frame| ledger.tree.frames[frame].is_recursive());
    let wanted = ledger::sum(&frames.map(|&frame| ledger.frames[frame]).collect::<Vec<_>>());

    // Calling instructions are bound by their calls; the others share what is left.
    let (mut steps, mut free) = (apportion(wanted[0], &column(0)), column(0));
    let mut bound = 0;
    for (offset, site) in body.clone().enumerate() {
        if !sites[site].is_empty() {
            steps[offset] = settle(&mut sites[site], whole[offset][0], steps[offset]);
            (free[offset], bound) = (0, bound + steps[offset]);
        }
    }
    let rest = apportion(wanted[0].saturating_sub(bound).min(free.iter().sum()), &free);
    let weights = apportion(wanted[1], &column(1));

    let mut parts = [Vec::new(), Vec::new()];
    for (offset, site) in body.enumerate() {
        let steps = if sites[site].is_empty() { rest[offset] } else { steps[offset] };
        let inner = [steps, weights[offset]];
        parts[0].push((site, [0, 1].map(|measure| whole[offset][measure] - inner[measure])));
        parts[1].push((site, inner));
    }
    parts
}

/// Decides one instruction's undecided calls. Gives how many of its `executions` were by inner
/// activations, as near to `guess` as its calls allow.
fn settle(site: &mut IndexMap<Activation, Calls>, executions: u64, guess: u64) -> u64 {
    // A cost can only be written with a call.
    for calls in site.values_mut() {
        for by in [0, 1] {
            if calls.counts[by] == 0 && calls.costs[by] != [0; 2] && calls.undecided > 0 {
                (calls.counts[by], calls.undecided) = (1, calls.undecided - 1);
            }
        }
    }
    let [outer, inner] = [0, 1].map(|by| site.values().map(|calls| calls.counts[by]).sum::<u64>());
    let inner = guess.min(executions.saturating_sub(outer)).max(inner).min(executions);
    let mut room = (executions - inner).saturating_sub(outer);
    for calls in site.values_mut() {
        let by_outer = calls.undecided.min(room);
        room -= by_outer;
        calls.counts[0] += by_outer;
        calls.counts[1] += calls.undecided - by_outer;
    }
    inner
}

struct Writer<'r> {
    report: &'r Report<'r>,
}

impl Writer<'_> {
    fn amount(&self, amount: Amount) -> String {
        amount.map(|value| value.to_string())[..ledger::measures(self.report)].join(" ")
    }

    fn position(&self, instruction: usize) -> String {
        format!("{:#x} {}", instruction + 1, self.report.profile.instructions[instruction].line)
    }

    /// The lines that name a function and its file; `prefix` is `c` for a callee.
    fn name(&self, prefix: &str, Activation { function, is_inner }: Activation) -> String {
        let Report { profile, names, .. } = self.report;
        let path = &profile.files[profile.functions[function].file].path;
        // Readers take a name that starts with `(` for a reference to an earlier one.
        let here = if path.starts_with('(') { "./" } else { "" };
        let (path, name) = (one_line(path), one_line(names.function(function)));
        format!("{prefix}fl={here}{path}\n{prefix}fn={name}{}", if is_inner { "'2" } else { "" })
    }

    fn function(
        &self,
        activation: Activation,
        own: &[(usize, Amount)],
        sites: &Sites,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let by = usize::from(activation.is_inner);
        let rows: Vec<_> = own.iter().filter(|(_, amount)| *amount != [0; 2]).collect();
        let calls = own.iter().flat_map(|&(site, _)| sites[site].iter().map(move |c| (site, c)));
        let calls: Vec<_> = calls.filter(|(_, (_, calls))| calls.counts[by] > 0).collect();
        if rows.is_empty() && calls.is_empty() {
            return Ok(());
        }
        writeln!(out, "\n{}", self.name("", activation))?;
        for &(instruction, amount) in rows {
            writeln!(out, "{} {}", self.position(instruction), self.amount(amount))?;
        }
        for (site, (&callee, calls)) in calls {
            let target = &self.report.profile.functions[callee.function];
            let (count, address) = (calls.counts[by], target.instructions.start + 1);
            writeln!(
                out,
                "{}\ncalls={count} {address:#x} {}",
                self.name("c", callee),
                target.line
            )?;
            writeln!(out, "{} {}", self.position(site), self.amount(calls.costs[by]))?;
        }
        Ok(())
    }
}

//! An LCOV trace file: lines, functions and branches, run or not.

use std::io::{self, Write};

use crate::profile::{CallTree, Instruction, LineTotal};
use crate::selection::Report;
use crate::view::format::one_line;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let tree = report.tree();
    let files = &report.profile.files;
    // `genhtml` refuses a file that is not on disk, so bundled ones go in only when they are asked
    // for or are all that there is.
    let any_on_disk = files.iter().any(|file| !file.bundled);
    for (index, file) in files.iter().enumerate() {
        let skipped = file.bundled && any_on_disk && report.files.is_empty();
        if !skipped && lines(report, index).next().is_some() {
            writeln!(out, "TN:\nSF:{}", one_line(&file.path))?;
            write_functions(report, &tree, index, out)?;
            write_branches(report, index, out)?;
            write_lines(report, index, out)?;
            writeln!(out, "end_of_record")?;
        }
    }
    Ok(())
}

fn lines<'r>(report: &'r Report, file: usize) -> impl Iterator<Item = &'r LineTotal<'r>> {
    report.totals.lines_in(file).iter().filter(|line| line.line > 0 && report.shows_line(line))
}

/// Writes how many things of a kind were found and how many were hit.
fn write_tally(kind: &str, counts: &[u64], out: &mut dyn Write) -> io::Result<()> {
    let hit = counts.iter().filter(|&&count| count > 0).count();
    writeln!(out, "{kind}F:{}\n{kind}H:{hit}", counts.len())
}

fn write_functions(
    report: &Report,
    tree: &CallTree,
    file: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let all = &report.profile.functions;
    let is_here = |&index: &usize| all[index].file == file && report.shows_function(index);
    let functions: Vec<usize> = (0..all.len()).filter(is_here).collect();
    let name = |index| one_line(report.names.function(index)).replace(',', "_");
    // A function that was entered before a marked region began has run, though it has no calls.
    let ran = |index: usize| u64::from(report.totals.functions[index].ran > 0);
    let calls: Vec<u64> = functions.iter().map(|&i| tree.functions[i].calls.max(ran(i))).collect();
    for &index in &functions {
        writeln!(out, "FN:{},{}", all[index].line.max(1), name(index))?;
    }
    for (&index, calls) in functions.iter().zip(&calls) {
        writeln!(out, "FNDA:{calls},{}", name(index))?;
    }
    write_tally("FN", &calls, out)
}

/// How often control left an instruction by each of its ways, if it has a choice.
fn ways(instruction: &Instruction) -> Vec<u64> {
    match instruction.taken {
        Some(taken) => vec![taken, instruction.count.saturating_sub(taken)],
        None => instruction.arms.clone(),
    }
}

fn write_branches(report: &Report, file: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut counts = Vec::new();
    for line in lines(report, file) {
        let code = line.instructions.iter().map(|&index| &report.profile.instructions[index]);
        let branches = code.map(|i| (i.count, ways(i))).filter(|(_, ways)| !ways.is_empty());
        for (block, (count, ways)) in branches.enumerate() {
            for (way, times) in ways.into_iter().enumerate() {
                let shown = if count == 0 { "-".into() } else { times.to_string() };
                writeln!(out, "BRDA:{},{block},{way},{shown}", line.line)?;
                counts.push(times);
            }
        }
    }
    write_tally("BR", &counts, out)
}

fn write_lines(report: &Report, file: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut counts = Vec::new();
    for line in lines(report, file) {
        let count = line.count.max(u64::from(line.tally.ran > 0));
        writeln!(out, "DA:{},{count}", line.line)?;
        counts.push(count);
    }
    write_tally("L", &counts, out)
}

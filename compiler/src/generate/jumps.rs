//! Turns labels into instruction numbers, shortens jumps to jumps, and drops code that cannot run.

use cost_vm::code::{Case, CaseArms, Function, Instruction, Op, Operand};

/// Calls `visit` with each label that an instruction can jump to.
fn for_each_label(
    instruction: &mut Instruction,
    cases: &mut [Case],
    mut visit: impl FnMut(&mut u32),
) {
    match (instruction.op, &mut instruction.operands) {
        (_, [.., Operand::Label(label)]) => visit(label),
        (Op::Case | Op::Casel | Op::Casec, [_, Operand::Table(table), _]) => {
            for_each_case_label(&mut cases[*table as usize], visit)
        }
        _ => {}
    }
}

fn for_each_case_label(case: &mut Case, mut visit: impl FnMut(&mut u32)) {
    visit(&mut case.default);
    match &mut case.arms {
        CaseArms::Numbers(arms) => arms.iter_mut().for_each(|arm| visit(&mut arm.2)),
        CaseArms::Strings(arms) => arms.iter_mut().for_each(|arm| visit(&mut arm.2)),
    }
}

/// The label of a jump that the generator added, as after an `if`'s first arm. A `break` is not
/// one: it stays, so that its line has a count.
fn joining_jump(instruction: &Instruction) -> Option<u32> {
    match (instruction.op, instruction.operands[2]) {
        (Op::Jmp, Operand::Label(label)) if !instruction.begins_statement => Some(label),
        _ => None,
    }
}

/// Resolves a function whose jumps name entries of `labels`, and whose tables start at `first_case`.
/// Says whether its last instruction can run.
pub fn resolve(
    function: &mut Function,
    mut labels: Vec<u32>,
    cases: &mut [Case],
    first_case: usize,
) -> bool {
    shorten(&mut labels, &function.instructions);
    let mut keep = reachable(function, &labels, cases);
    let reaches_end = keep.last() == Some(&true);
    drop_idle_jumps(&function.instructions, &labels, &mut keep);

    let mut renumbered = vec![0];
    renumbered.extend(keep.iter().scan(0, |kept, &is_kept| {
        *kept += u32::from(is_kept);
        Some(*kept)
    }));
    let last = renumbered[keep.len()] - 1;
    let resolve = |label: &mut u32| *label = renumbered[labels[*label as usize] as usize].min(last);
    let renumber = |range: &std::ops::Range<u32>| {
        renumbered[range.start as usize]..renumbered[range.end as usize]
    };
    let mut verdicts = keep.iter();
    function.instructions.retain_mut(|instruction| {
        if let Operand::Label(label) = &mut instruction.operands[2] {
            resolve(label);
        }
        verdicts.next() == Some(&true)
    });
    cases[first_case..].iter_mut().for_each(|case| for_each_case_label(case, resolve));
    for handler in &mut function.handlers {
        handler.covers = renumber(&handler.covers);
        handler.arms.iter_mut().for_each(|arm| resolve(&mut arm.1));
    }
    function.handlers.retain(|handler| !handler.covers.is_empty());
    function.variables.iter_mut().for_each(|variable| variable.scope = renumber(&variable.scope));
    function.variables.sort_by_key(|variable| (variable.scope.start, variable.slot));
    reaches_end
}

/// Moves each label that stands on a joining jump to where that leads.
fn shorten(labels: &mut [u32], instructions: &[Instruction]) {
    /// Enough for any real nest of branches, and an end to a loop of jumps.
    const HOPS: usize = 16;
    for label in 0..labels.len() {
        for _ in 0..HOPS {
            let Some(next) = joining_jump(&instructions[labels[label] as usize]) else { break };
            labels[label] = labels[next as usize];
        }
    }
}

fn reachable(function: &mut Function, labels: &[u32], cases: &mut [Case]) -> Vec<bool> {
    let mut reached = vec![false; function.instructions.len()];
    let handlers = function.handlers.iter().filter(|handler| !handler.covers.is_empty());
    let mut pending: Vec<u32> =
        handlers.flat_map(|handler| &handler.arms).map(|arm| labels[arm.1 as usize]).collect();
    pending.push(0);
    while let Some(start) = pending.pop() {
        for (instruction, reached) in
            function.instructions[start as usize..].iter_mut().zip(&mut reached[start as usize..])
        {
            if std::mem::replace(reached, true) {
                break;
            }
            for_each_label(instruction, cases, |label| pending.push(labels[*label as usize]));
            if !instruction.op.falls_through() {
                break;
            }
        }
    }
    reached
}

/// Drops the joining jumps that lead to the next instruction kept.
fn drop_idle_jumps(instructions: &[Instruction], labels: &[u32], keep: &mut [bool]) {
    let mut next_kept = instructions.len();
    for (index, instruction) in instructions.iter().enumerate().rev() {
        let target = joining_jump(instruction).map(|label| labels[label as usize] as usize);
        keep[index] &= target.is_none_or(|target| !(index + 1..=next_kept).contains(&target));
        if keep[index] {
            next_kept = index;
        }
    }
}

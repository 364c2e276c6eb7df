//! Finding the instructions that each pass of a loop must wait for.
//!
//! In `x = x / d + 1` the division needs the last pass's result, so a processor cannot overlap one
//! pass's with the next's, as it can in `y = x / d + 1`.

use cost_vm::code::{Function, Instruction, Kind, Op, Operand, Role};

/// For each instruction, whether it lies on the way from a variable's old value to its new one,
/// within one statement.
pub(super) fn chained(function: &Function) -> impl Iterator<Item = bool> {
    let statements = function.instructions.chunk_by(|before, instruction| {
        !instruction.begins_statement && before.position == instruction.position
    });
    statements.flat_map(|statement| {
        // What holds a value computed from the old one. Few operands are live at once.
        let mut carriers: Vec<Operand> =
            statement.iter().rev().find_map(output).into_iter().collect();
        let mut is_passed = false;
        statement.iter().map(move |instruction| {
            let carries = |operand: &Operand| carriers.contains(&holder(*operand));
            let is_chained = match instruction.op {
                Op::Lea => is_passed,
                Op::Call | Op::Mcall => std::mem::take(&mut is_passed),
                _ => instruction.operands[..2].iter().any(carries),
            };
            is_passed |= is_chained && matches!(instruction.operands[2], Operand::Argument { .. });
            if let Some(written) = output(instruction) {
                carriers.retain(|&carrier| carrier != written);
                carriers.extend(is_chained.then_some(written));
            }
            is_chained
        })
    })
}

/// Whether this instruction reads the array element that the one before it found.
pub(super) fn reads_element(function: &Function, pc: usize) -> bool {
    let [.., index, instruction] = &function.instructions[..=pc] else { return false };
    index.op.roles()[2] == Role::Out(Kind::Borrow)
        && instruction.operands[..2].iter().any(|&input| holder(input) == index.operands[2])
}

/// The variable or temporary that an instruction writes, or that its call will.
fn output(instruction: &Instruction) -> Option<Operand> {
    let place = instruction.operands[if instruction.op == Op::Lea { 0 } else { 2 }];
    matches!(place, Operand::Local(_) | Operand::Global(_)).then_some(place)
}

/// The variable or temporary that an input is read from, or through.
fn holder(operand: Operand) -> Operand {
    match operand {
        Operand::Field { base, .. } => Operand::Local(base.into()),
        Operand::Spent(slot) => Operand::Local(slot),
        direct => direct,
    }
}

#[test]
fn a_chain_runs_through_temporaries_elements_and_calls() {
    let source = "implement C; C: module { f: fn(x, y: int, a: array of int); };
        f(x, y: int, a: array of int) { x = x / 3 + y * 5; y = x / 3; x = a[x]; x = g(x) + 1; }
        g(n: int): int { return n; }";
    let module = super::calibration::compile(source);
    let function = module.functions.iter().find(|function| &*function.name == "f").unwrap();
    let marked = function.instructions.iter().zip(chained(function)).filter(|pair| pair.1);
    let names: Vec<_> = marked.map(|(instruction, _)| instruction.op.name()).collect();
    assert_eq!(names, ["divw", "addw", "indw", "movw", "movw", "lea", "call", "addw"]);
}

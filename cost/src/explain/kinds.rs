//! What the cost of some instructions went on: calling, allocation, freeing or computing.

use cost_vm::code::{self, Allocation, Effort, Family, Flow, Op, Role};

use crate::profile::{Callee, Cost, Instruction, Measure, Profile, fraction};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Calling,
    Allocation,
    Freeing,
    Computing,
}

const KINDS: [(Kind, &str, &str); 4] = [
    (Kind::Calling, "calling", "frames, arguments, calls and returns"),
    (Kind::Allocation, "allocation", "making and filling new objects"),
    (Kind::Freeing, "freeing", "objects that nothing refers to"),
    (Kind::Computing, "computing", "the rest, with built-in functions"),
];

/// One kind's part of a cost.
pub struct Part {
    pub name: &'static str,
    pub meaning: &'static str,
    pub cost: Cost,
}

/// A bare count of opcodes cannot tell freeing from the rest.
pub fn parts(profile: &Profile, sites: &[usize], measure: Measure) -> Vec<Part> {
    let shares: Vec<_> = sites.iter().flat_map(|&site| split(profile, site)).collect();
    let is_known = |kind| kind != Kind::Freeing || measure != Measure::Opcodes;
    let part = |(kind, name, meaning)| {
        let cost = shares.iter().filter(|share| share.0 == kind).map(|share| share.1).sum();
        Part { name, meaning, cost }
    };
    KINDS.into_iter().filter(|&(kind, ..)| is_known(kind)).map(part).collect()
}

fn split(profile: &Profile, site: usize) -> [(Kind, Cost); 3] {
    let (instruction, nothing) = (&profile.instructions[site], Cost::default());
    let whole = instruction.cost();
    let freeing = Cost {
        ns: instruction.freeing_ns.min(whole.ns),
        work: freeing_work(instruction),
        ..nothing
    };
    let rest = whole.abs_diff(freeing);
    // An `mcall` of a built-in function holds all that the function did.
    let calls = profile.calls.iter().filter(|call| call.instruction == site);
    let builtin: u64 =
        calls.filter(|call| matches!(call.callee, Callee::Builtin(_))).map(|call| call.count).sum();
    let builtin = fraction(builtin as f64, instruction.count as f64);
    [
        (Kind::Freeing, freeing),
        (Kind::Computing, rest.part(builtin, builtin)),
        (kind_of(instruction), rest.part(1.0 - builtin, 1.0 - builtin)),
    ]
}

/// If an opcode always does the same, any work beyond its weight went on freeing what it dropped.
fn freeing_work(instruction: &Instruction) -> u64 {
    let is_uniform = |op: &Op| {
        let handles_block = op.roles().contains(&Role::Type);
        op.effort() == Effort::Fixed
            && op.allocation() == Allocation::None
            && !op.waits()
            && !handles_block
    };
    let excess = |op| {
        instruction
            .cost()
            .work
            .saturating_sub(instruction.count.saturating_mul(cost_vm::opcode_work(op)))
    };
    let drops_pointers =
        |op: &Op| op.flow() == Flow::Return || op.roles()[2] == Role::Out(code::Kind::Pointer);
    instruction.opcode().filter(is_uniform).filter(drops_pointers).map_or(0, excess)
}

/// What an instruction does, besides freeing.
fn kind_of(instruction: &Instruction) -> Kind {
    use Family::*;
    match instruction.opcode().map(Op::family) {
        Some(Call) => Kind::Calling,
        Some(Move) if instruction.passes_value => Kind::Calling,
        Some(Allocation) => Kind::Allocation,
        Some(Move | Arithmetic | Conversion | Text | Branch | Index | List | Thread) | None => {
            Kind::Computing
        }
    }
}

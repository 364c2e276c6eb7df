//! An instruction's operands by name, with their values before and after it runs.

use std::fmt;

use cost_vm::code::{Family, Instruction, Kind, Module, Op, Operand, Role};
use cost_vm::{Contents, Frame, Slots, Vm};

use super::expression::{Term, evaluate};
use super::show::Show;
use super::value::Value;

/// About how many characters one value may take.
const ROOM: usize = 16;
/// The operand that an instruction writes or jumps to.
const OUTPUT: usize = 2;

/// One execution of an instruction, done or about to be.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Execution {
    pub site: usize,
    names: [String; 3],
    before: [Option<String>; 3],
    /// What it wrote, or which way it branched.
    after: Option<After>,
}

#[derive(Clone, Debug, PartialEq)]
enum After {
    Wrote(String),
    Branched(bool),
}

impl Execution {
    /// The instruction that a frame stands at.
    pub fn before(vm: &Vm, frame: &Frame) -> Execution {
        let (module, function, pc) = vm.locate(frame.site());
        let (names, instruction) = (names(module, function, pc), vm.instruction(frame.site()));
        let before = [0, 1, 2].map(|place| {
            let slots = frame.operand(place)?;
            // What a scratch slot held before it is written means nothing.
            let is_written = matches!(instruction.op.roles()[place], Role::Out(_) | Role::OutBlock);
            let is_noise = is_written && names[place].starts_with('%');
            (!is_noise).then(|| read(frame, instruction, place, &names[place], slots)).flatten()
        });
        Execution { site: frame.site().index(), names, before, after: None }
    }

    /// Adds what the instruction did. `frame` is its thread's innermost, a step later.
    pub fn complete(&mut self, vm: &Vm, frame: &Frame) {
        let instruction = vm.instruction(cost_vm::Site(self.site as u32));
        self.after = match instruction.operands[OUTPUT] {
            Operand::Label(label) if instruction.op != Op::Jmp => {
                Some(After::Branched(frame.pc() == label as usize))
            }
            _ => frame.last_output().and_then(|slots| {
                read(frame, instruction, OUTPUT, &self.names[OUTPUT], slots).map(After::Wrote)
            }),
        };
    }
}

/// Such as `i=3, 1, i=3 → 4`.
impl fmt::Display for Execution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let operands = self.names.iter().zip(&self.before).filter(|(name, _)| !name.is_empty());
        for (place, (name, value)) in operands.enumerate() {
            write!(f, "{}{name}", if place > 0 { ", " } else { "" })?;
            let is_constant =
                |_: &&String| name.starts_with(|c| matches!(c, '"' | '-' | '0'..='9'));
            if let Some(value) = value.as_ref().filter(|value| !is_constant(value)) {
                write!(f, "={value}")?;
            }
        }
        match &self.after {
            Some(After::Wrote(value)) => write!(f, " → {value}"),
            Some(After::Branched(true)) => f.write_str(" → taken"),
            Some(After::Branched(false)) => f.write_str(" → not taken"),
            None => Ok(()),
        }
    }
}

/// The disassembler's names, but with an element called `a[i]` rather than by its scratch slot.
fn names(module: &Module, function: usize, pc: usize) -> [String; 3] {
    let code = &module.functions[function].instructions;
    let mut names = module.operand_names(function, pc);
    for (name, operand) in names.iter_mut().zip(code[pc].operands) {
        let Operand::Field { base, slot: 0 } = operand else { continue };
        let writes_base =
            |earlier: &Instruction| earlier.operands[OUTPUT] == Operand::Local(base.into());
        let finds_element = |&at: &usize| {
            let op = code[at].op;
            op.family() == Family::Index && op != Op::Indx && name.starts_with("*%")
        };
        if let Some(at) = code[..pc].iter().rposition(writes_base).filter(finds_element) {
            let [array, index, _] = module.operand_names(function, at);
            *name = format!("{array}[{index}]");
        }
    }
    names
}

fn read(
    frame: &Frame,
    instruction: &Instruction,
    place: usize,
    name: &str,
    slots: Slots,
) -> Option<String> {
    let kind = match (instruction.op.roles()[place], instruction.operands[1]) {
        (Role::InBlock | Role::OutBlock, Operand::Type(ty)) => {
            return Some(Term::Stored(Value::new(frame.module(), ty, slots, 0)).show(ROOM));
        }
        (Role::In(kind) | Role::Out(kind) | Role::InOut(kind), _) => kind,
        _ if slots.pointer(0).is_some() => Kind::Pointer,
        _ => Kind::Word,
    };
    Some(match kind {
        Kind::Byte => slots.byte(0)?.to_string(),
        Kind::Word => slots.word(0)?.to_string(),
        Kind::Big => slots.big(0)?.to_string(),
        Kind::Real => slots.real(0).map(|real| Show::within(ROOM, |show| show.real(real)))?,
        Kind::Pointer => {
            // Only a variable has a type, and the name might be hiding another.
            let pointer = slots.pointer(0)?;
            let is_same =
                |value: &Value| value.pointer().map(|p| p.address()) == Some(pointer.address());
            let is_array = matches!(pointer.contents(), Contents::Array(_));
            match evaluate(name, frame) {
                Ok(Term::Stored(value)) if is_same(&value) && !is_array => {
                    Term::Stored(value).show(ROOM)
                }
                _ => Show::within(ROOM, |show| show.untyped(pointer)),
            }
        }
        Kind::Borrow => return None,
    })
}

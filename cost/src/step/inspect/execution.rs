//! An instruction's operands by name, with their values before and after it runs.

use std::fmt;

use cost_vm::code::{Op, Operand, Role};
use cost_vm::{Contents, Site};
use serde::{Serialize, Serializer};

use super::operands::{OUTPUT, writes};
use super::scope::Scope;
use super::show::Show;
use super::value::Value;

/// About how many characters one value may take.
const ROOM: usize = 16;

/// One execution of an instruction, done or about to be.
#[derive(Clone, Debug, PartialEq)]
pub struct Execution {
    pub site: usize,
    pc: usize,
    names: [String; 3],
    before: [Option<String>; 3],
    after: Option<After>,
}

#[derive(Clone, Debug, PartialEq)]
enum After {
    Wrote(String),
    Branched(bool),
}

impl Execution {
    /// The instruction that a frame stands at.
    pub fn before(scope: &Scope) -> Execution {
        let pc = scope.frame.pc();
        let (names, instruction) = (scope.operand_names(pc), &scope.code()[pc]);
        let before = [0, 1, 2].map(|n| {
            let role = instruction.op.roles()[n];
            let is_named = match instruction.operands[n] {
                Operand::Local(slot) => scope.holder(scope.variables_in_scope(), slot).is_some(),
                Operand::Global(slot) => {
                    scope.holder(scope.frame.module().variables.iter(), slot).is_some()
                }
                operand => matches!(operand, Operand::Field { .. }),
            };
            // A constant's name is its value, and what a temporary held before is of no interest.
            let is_constant = matches!(instruction.operands[n], Operand::Global(_));
            let is_replaced = matches!(role, Role::Out(_) | Role::OutBlock);
            let is_shown = role != Role::Place && (is_named || !(is_constant || is_replaced));
            scope.operand(pc, n).filter(|_| is_shown).map(|value| brief(&value))
        });
        Execution { site: scope.frame.site().index(), pc, names, before, after: None }
    }

    /// Whether one of its operands is written so.
    pub fn names(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    /// Adds what the instruction did. `scope` is its thread's innermost frame, a step later.
    pub fn complete(&mut self, scope: &Scope) {
        let instruction = scope.vm.instruction(Site(self.site as u32));
        let went_on = scope.frame.site().index() == self.site + 1;
        self.after = match instruction.operands[OUTPUT] {
            Operand::Label(label) if instruction.op != Op::Jmp => {
                Some(After::Branched(scope.frame.pc() == label as usize))
            }
            _ if went_on && writes(instruction.op.roles()[OUTPUT]) => {
                scope.operand(self.pc, OUTPUT).map(|value| After::Wrote(brief(&value)))
            }
            _ => None,
        };
    }
}

/// An array is shown without its elements, which would crowd out the other operands.
fn brief(value: &Value) -> String {
    match value.contents() {
        Some(Contents::Array(length)) => format!("array[{length}]"),
        _ => Show::within(ROOM, |show| show.value(value)),
    }
}

/// Such as `i=3, 1, i=3 → 4`.
impl fmt::Display for Execution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let operands = self.names.iter().zip(&self.before).filter(|(name, _)| !name.is_empty());
        for (place, (name, value)) in operands.enumerate() {
            write!(f, "{}{name}", if place > 0 { ", " } else { "" })?;
            if let Some(value) = value {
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

/// As `{"site": 12, "operands": "i=3, 1, i=3 → 4"}`.
impl Serialize for Execution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Shown {
            site: usize,
            operands: String,
        }
        Shown { site: self.site, operands: self.to_string() }.serialize(serializer)
    }
}

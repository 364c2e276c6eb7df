//! A module's data: its variables with their initial values, and the constants that do not fit in an instruction.

use super::{Generator, Typed};
use crate::limits;
use crate::tree::{self, ExprKind, Global};
use crate::types::Ty;
use cost_vm::code::{Datum, Kind, NamedConstant, Operand, Slots, Variable};
use rustc_hash::FxHashMap;

/// Any number of names can stand for one string, and each has a copy.
const LONGEST_NAMED_STRING: usize = 256;

#[derive(Default)]
pub struct Data<'a> {
    /// The first slot of each global variable.
    pub slots: Vec<u32>,
    constants: FxHashMap<Constant<'a>, u32>,
    /// Slots and initial values so far.
    used: u32,
}

impl Data<'_> {
    pub fn is_full(&self) -> bool {
        self.used > limits::DATA_SLOTS
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Constant<'a> {
    Big(i64),
    Real(u64),
    String(&'a str),
    Zero(Ty),
    /// The parts of an aggregate, by their address: each use of a `con` has the same.
    Aggregate(usize),
}

impl<'a> Generator<'a> {
    pub fn globals(&mut self, globals: &[Global<'a>], exported: &[usize]) {
        let mut is_exported = vec![false; globals.len()];
        exported.iter().for_each(|&index| is_exported[index] = true);
        self.data.slots = vec![0; globals.len()];
        self.code.exported_variables = exported.len();
        for index in
            exported.iter().copied().chain((0..globals.len()).filter(|&index| !is_exported[index]))
        {
            let Global { name, span, ty, initial } = globals[index];
            let slot = self.add_global(ty, initial);
            self.data.slots[index] = slot;
            let variable =
                Variable { name: self.name(name), ty: self.type_id(ty), slot, scope: 0..0 };
            self.code.variables.push(variable);
            self.check_size(span);
        }
    }

    /// Lists the numbers and strings that the main file names, for a debugger.
    pub fn named_constants(&mut self, constants: &[tree::Constant<'a>]) {
        for &tree::Constant { name, span, value } in constants {
            let source = self.syntax.sources.holding(span);
            let value = match (value.kind, value.ty) {
                _ if source.included_at.is_some() => continue,
                (ExprKind::Integer(number), Ty::BYTE) => Datum::Byte(number as u8),
                (ExprKind::Integer(number), Ty::INT) => Datum::Word(number as i32),
                (ExprKind::Integer(number), Ty::BIG) => Datum::Big(number),
                (ExprKind::Real(number), _) => Datum::Real(number),
                (ExprKind::String(text), _) if text.len() <= LONGEST_NAMED_STRING => {
                    Datum::String(text.into())
                }
                _ => continue,
            };
            let (name, line) = (self.name(name), source.line(span.start));
            self.code.constants.push(NamedConstant { name, line, value });
        }
    }

    fn add_global(&mut self, ty: Ty, initial: Option<Typed<'a>>) -> u32 {
        let slot = self.code.globals.len() as u32;
        if !self.data.is_full() {
            let layout = self.types.layout(ty);
            self.data.used += layout.len() as u32;
            self.code.globals.extend(layout);
            let values = initial.map(|value| self.initial_slots(value)).unwrap_or_default();
            self.code
                .initial
                .extend(values.into_iter().map(|(offset, datum)| (slot + offset, datum)));
        }
        slot
    }

    /// Where an instruction finds a constant.
    pub fn constant(&mut self, value: Typed<'a>) -> Operand {
        let key = match (value.kind, self.types.kind(value.ty)) {
            (ExprKind::Zero | ExprKind::String(""), Some(Kind::Pointer)) => return Operand::Nil,
            (ExprKind::Zero, Some(Kind::Real)) => Constant::Real(0),
            (ExprKind::Zero, Some(_)) => return Operand::Immediate(0),
            (ExprKind::Integer(number), _) => match i32::try_from(number) {
                Ok(small) => return Operand::Immediate(small),
                Err(_) => Constant::Big(number),
            },
            (ExprKind::Real(number), _) => Constant::Real(number.to_bits()),
            (ExprKind::String(text), _) => Constant::String(text),
            (ExprKind::Aggregate(parts), _) if !value.is_zero() => {
                Constant::Aggregate(parts.as_ptr().addr())
            }
            _ => Constant::Zero(value.ty),
        };
        let slot = self
            .data
            .constants
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.add_global(value.ty, Some(value)));
        self.data.constants.insert(key, slot);
        Operand::Global(slot)
    }

    fn initial_slots(&mut self, value: Typed<'a>) -> Slots {
        let mut slots = Slots::new();
        self.append_initial(value, 0, &mut slots);
        slots
    }

    fn append_initial(&mut self, value: Typed<'a>, mut slot: u32, slots: &mut Slots) {
        if self.data.is_full() {
            return;
        }
        self.data.used += 1;
        let datum = match (value.kind, self.types.kind(value.ty)) {
            (ExprKind::Aggregate(parts), _) => {
                for part in parts {
                    self.append_initial(part, slot, slots);
                    slot += self.types.size(part.ty);
                }
                return;
            }
            _ if value.is_zero() => return,
            (ExprKind::Integer(number), Some(Kind::Byte)) => Datum::Byte(number as u8),
            (ExprKind::Integer(number), Some(Kind::Word)) => Datum::Word(number as i32),
            (ExprKind::Integer(number), _) => Datum::Big(number),
            (ExprKind::Real(number), _) => Datum::Real(number),
            (ExprKind::String(text), _) => {
                self.data.used += text.len() as u32 / 32;
                Datum::String(text.into())
            }
            (
                ExprKind::NewArray(
                    &crate::tree::Expr { kind: ExprKind::Integer(length), .. },
                    initialisers,
                ),
                _,
            ) => {
                let (mut fill, mut elements) = (Slots::new(), Vec::new());
                for initialiser in initialisers {
                    let values = self.initial_slots(initialiser.value);
                    match initialiser.indices {
                        Some((first, last)) => {
                            elements.push((first as u32..last as u32 + 1, values))
                        }
                        None => fill = values,
                    }
                }
                Datum::Array {
                    element: self.type_id(self.types.element(value.ty)),
                    length: length as u32,
                    fill,
                    elements,
                }
            }
            _ => {
                unreachable!("the checker lets only constants and arrays of them be initial values")
            }
        };
        slots.push((slot, datum));
    }
}

//! A function's slots: handing them out, reusing them, and making temporaries let go of what they hold.

use super::Generator;
use crate::tree::ExprKind;
use crate::types::{Ty, Type};
use cost_vm::code::{Kind, MAX_SLOTS, Op, Operand};

#[derive(Default)]
pub struct Frame {
    pub kinds: Vec<Kind>,
    /// Sorted. These may hold anything that was left in them.
    free: Vec<u32>,
}

fn same_class(a: Kind, b: Kind) -> bool {
    let is_number = |kind| !matches!(kind, Kind::Pointer | Kind::Borrow);
    a == b || (is_number(a) && is_number(b))
}

impl Frame {
    /// Slots that nothing has used. Past the limit the frame stops growing, as it will be refused.
    pub fn fresh(&mut self, layout: &[Kind]) -> u32 {
        let slot = self.kinds.len() as u32;
        if self.kinds.len() <= MAX_SLOTS {
            self.kinds.extend(layout);
        }
        slot
    }

    /// The first free slots that suit a layout, if there are any.
    pub fn reuse(&mut self, layout: &[Kind]) -> Option<u32> {
        let suits = |run: &[u32]| {
            run[run.len() - 1] - run[0] == run.len() as u32 - 1
                && run
                    .iter()
                    .zip(layout)
                    .all(|(&slot, &kind)| same_class(self.kinds[slot as usize], kind))
        };
        let place =
            (!layout.is_empty()).then(|| self.free.windows(layout.len()).position(suits))??;
        self.free.drain(place..place + layout.len()).next()
    }

    pub fn allocate(&mut self, layout: &[Kind]) -> u32 {
        self.reuse(layout).unwrap_or_else(|| self.fresh(layout))
    }

    pub fn release(&mut self, slot: u32, size: u32) {
        if self.kinds.len() <= MAX_SLOTS {
            let place = self.free.partition_point(|&other| other < slot);
            self.free.splice(place..place, slot..slot + size);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Temporary {
    pub slot: u32,
    /// `None` for a borrow.
    pub ty: Option<Ty>,
}

/// A height of the stack of temporaries.
#[derive(Clone, Copy, PartialEq)]
pub struct Mark(usize);

impl<'a> Generator<'a> {
    pub fn mark(&self) -> Mark {
        Mark(self.function.temporaries.len())
    }

    pub fn temporary(&mut self, ty: Ty) -> u32 {
        let slot = self.function.frame.allocate(self.types.layout(ty));
        self.push_temporary(slot, ty);
        slot
    }

    pub fn push_temporary(&mut self, slot: u32, ty: Ty) {
        self.note_for_handlers(slot, ty);
        self.function.temporaries.push(Temporary { slot, ty: Some(ty) });
    }

    pub fn borrow(&mut self) -> u32 {
        let slot = self.function.frame.allocate(&[Kind::Borrow]);
        self.function.temporaries.push(Temporary { slot, ty: None });
        slot
    }

    /// Remembers slots that an exception could leave holding a file.
    pub fn note_for_handlers(&mut self, slot: u32, ty: Ty) {
        if self.function.open_handlers > 0 && self.types.may_hold_file(ty) {
            self.function.abandoned.push((slot, ty));
        }
    }

    /// Takes the temporary that is `operand`, if it is above `mark` and of this size, off the stack but keeps its slots.
    pub fn claim(&mut self, operand: Operand, ty: Ty, mark: Mark) -> Option<u32> {
        let Operand::Local(slot) = operand else { return None };
        let place = mark.0
            + self.function.temporaries[mark.0..].iter().rposition(|one| one.slot == slot)?;
        let held = self.function.temporaries[place].ty?;
        (held == ty || self.types.layout(held) == self.types.layout(ty))
            .then(|| self.function.temporaries.remove(place).slot)
    }

    /// Frees the numbers and borrows above `mark`, so that the instruction that reads them can write to one.
    pub fn release_plain(&mut self, mark: Mark) {
        let is_plain = |one: &mut Temporary| {
            one.ty.is_none_or(|ty| self.types.kind(ty).is_some_and(|kind| kind != Kind::Pointer))
        };
        for plain in self.function.temporaries.extract_if(mark.0.., is_plain) {
            self.function.frame.release(plain.slot, 1);
        }
    }

    /// Frees the temporaries above `mark`, first dropping what they hold.
    pub fn release(&mut self, mark: Mark) {
        self.clear_temporaries(mark);
        self.abandon(mark);
    }

    /// Frees the temporaries above `mark` as they are.
    pub fn abandon(&mut self, mark: Mark) {
        while self.function.temporaries.len() > mark.0
            && let Some(Temporary { slot, ty }) = self.function.temporaries.pop()
        {
            let size = ty.map_or(1, |ty| self.types.size(ty));
            self.function.frame.release(slot, size);
            self.function.spent.retain(|spent| !(slot..slot + size).contains(spent));
        }
    }

    pub fn clear_temporaries(&mut self, mark: Mark) {
        for place in mark.0..self.function.temporaries.len() {
            if let Temporary { slot, ty: Some(ty) } = self.function.temporaries[place] {
                self.clear(slot, ty, Self::is_worth_clearing);
            }
        }
    }

    pub fn temporaries_may_hold_file(&mut self, mark: Mark) -> bool {
        self.function.temporaries[mark.0..]
            .iter()
            .any(|one| one.ty.is_some_and(|ty| self.types.may_hold_file(ty)))
    }

    /// A temporary may keep a string or an array of numbers: nothing can tell.
    pub fn is_worth_clearing(&mut self, ty: Ty) -> bool {
        match self.types[ty] {
            Type::String | Type::Nil => false,
            Type::Array(element) => self.types.layout(element).contains(&Kind::Pointer),
            _ => true,
        }
    }

    /// Drops those pointers in a value's slots that are `wanted` gone and have not been spent.
    pub fn clear(&mut self, slot: u32, ty: Ty, wanted: fn(&mut Self, Ty) -> bool) {
        /// Up to this many, one move each is quicker than copying a block of zeros.
        const FEW: usize = 3;
        let pointers = self.types.layout(ty).iter().filter(|&&kind| kind == Kind::Pointer).count();
        match pointers {
            0 => {}
            1 if self.types.is_pointer(ty) => {
                if wanted(self, ty) && !self.function.spent.contains(&slot) {
                    self.emit(Op::Movp, Operand::Nil, Operand::None, Operand::Local(slot));
                }
            }
            _ if pointers <= FEW => self
                .types
                .parts(ty)
                .iter()
                .for_each(|part| self.clear(slot + part.slot, part.ty, wanted)),
            _ => {
                let zeros = self.constant(self.node(ExprKind::Zero, ty));
                self.emit_move(zeros, Operand::Local(slot), ty);
            }
        }
    }
}

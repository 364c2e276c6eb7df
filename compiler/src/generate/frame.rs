//! A function's slots: allocating and reusing them, and clearing temporaries.

use super::Generator;
use crate::tree::ExprKind;
use crate::types::Ty;
use cost_vm::code::{Kind, MAX_SLOTS, Op, Operand};

#[derive(Default)]
pub struct Frame {
    pub kinds: Vec<Kind>,
    /// Sorted. These may hold anything that was left in them.
    free: Vec<u32>,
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
                    .all(|(&slot, &kind)| kind.same_class(self.kinds[slot as usize]))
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

    /// Remembers slots that an exception could leave holding something.
    pub fn note_for_handlers(&mut self, slot: u32, ty: Ty) {
        if self.function.open_handlers > 0 && self.types.layout(ty).contains(&Kind::Pointer) {
            self.function.abandoned.push((slot, ty));
        }
    }

    /// If `operand` is a temporary above `mark` with the layout of `ty`, pops it and hands its
    /// slots to the caller.
    pub fn take_temporary(&mut self, operand: Operand, ty: Ty, mark: Mark) -> Option<u32> {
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
        self.release_uncleared(mark);
    }

    /// Frees the temporaries above `mark`, for a caller that clears them itself or returns.
    pub fn release_uncleared(&mut self, mark: Mark) {
        while self.function.temporaries.len() > mark.0
            && let Some(Temporary { slot, ty }) = self.function.temporaries.pop()
        {
            let size = ty.map_or(1, |ty| self.types.size(ty));
            self.function.frame.release(slot, size);
            self.function.spent.retain(|spent| !(slot..slot + size).contains(spent));
        }
    }

    pub fn clear_temporaries(&mut self, mark: Mark) {
        let held = self.pointer_temporaries(mark);
        self.clear_all(&held);
    }

    /// The temporaries above `mark` that hold pointers, each as its slot and type.
    pub fn pointer_temporaries(&mut self, mark: Mark) -> Vec<(u32, Ty)> {
        let temporaries = self.function.temporaries[mark.0..].iter();
        let values = temporaries.filter_map(|one| Some((one.slot, one.ty?)));
        values.filter(|&(_, ty)| self.types.layout(ty).contains(&Kind::Pointer)).collect()
    }

    pub fn clear_all(&mut self, values: &[(u32, Ty)]) {
        values.iter().for_each(|&(slot, ty)| self.clear(slot, ty));
    }

    /// Drops the pointers in a value's slots, other than those that have been spent.
    pub fn clear(&mut self, slot: u32, ty: Ty) {
        /// Up to this many, one move each is quicker than copying a block of zeros.
        const FEW: usize = 3;
        let pointers = self.types.layout(ty).iter().filter(|&&kind| kind == Kind::Pointer).count();
        match pointers {
            0 => {}
            1 if self.types.is_pointer(ty) => {
                if !self.function.spent.contains(&slot) {
                    self.emit(Op::Movp, Operand::Nil, Operand::None, Operand::Local(slot));
                }
            }
            _ if pointers <= FEW => {
                self.types.parts(ty).iter().for_each(|part| self.clear(slot + part.slot, part.ty))
            }
            _ => {
                let zeros = self.constant(self.node(ExprKind::Zero, ty));
                self.emit_move(zeros, Operand::Local(slot), ty);
            }
        }
    }
}

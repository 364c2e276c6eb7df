//! Steps that move counted pointers and blocks, and make records and list cells.

use super::operands::{Anywhere, Local, Mode, Scalar, present};
use super::scalars::UnaryOp;
use super::{Cpu, Exit, Flow, Step, unlikely};
use crate::heap::{Object, SLOT, Shape};
use std::marker::PhantomData;

impl Cpu {
    /// Finishes an instruction by putting an owned reference in a slot.
    #[inline(always)]
    pub(super) unsafe fn assign(&mut self, slot: *mut Object, object: Object) -> Flow {
        let old = slot.replace(object);
        if old.forget() {
            self.hold(old);
            return self.advance_and(Exit::Free);
        }
        self.advance()
    }

    /// The shape and slots of the instruction's type.
    #[inline(always)]
    pub(super) unsafe fn block(&self) -> (usize, Shape) {
        (self.cell().operands[1] as usize, Shape(self.cell().extra as u16))
    }

    /// An object of the class that the cell describes, not yet filled.
    #[inline(always)]
    unsafe fn take_free(&mut self) -> Flow<Object> {
        match self.vm().heap.take_free(self.cell().data.header) {
            Some(object) => Ok(object),
            None => unlikely(Exit::Refill),
        }
    }
}

/// `c = O(a)`, counted: `movp`, `headp` and `tail`.
pub(super) struct Assign<O, A, C>(PhantomData<(O, A, C)>);

impl<O: UnaryOp<In = Object, Out = Object>, A: Mode, C: Mode> Step for Assign<O, A, C> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let (object, slot) = (O::apply(A::read(cpu, 0)?)?, C::address(cpu, 2)?);
        cpu.assign(slot, object.retain())
    }
}

/// `movp` of a spent local, whose reference simply changes hands.
pub(super) struct Take<C>(PhantomData<C>);

impl<C: Mode> Step for Take<C> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let slot = C::address(cpu, 2)?;
        let object = Local::address::<Object>(cpu, 0)?.replace(Object::NIL);
        cpu.assign(slot, object)
    }
}

/// `movm` and `movmp`, or with `HEAD`, `headm` and `headmp`.
pub(super) struct MoveBlock<const HEAD: bool>;

impl<const HEAD: bool> Step for MoveBlock<HEAD> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let from: *mut u8 = match HEAD {
            true => present(Anywhere::read(cpu, 0)?)?.slot(1),
            false => Anywhere::address(cpu, 0)?,
        };
        let (to, (slots, shape)) = (Anywhere::address(cpu, 2)?, cpu.block());
        cpu.vm().heap.copy_value(from, to, slots, shape);
        cpu.advance_afresh()
    }
}

/// A value that a list cell can hold in one slot.
pub(super) trait Item: Scalar {
    #[inline(always)]
    unsafe fn shared(self) -> Self {
        self
    }
}

impl Item for u8 {}
impl Item for i32 {}
impl Item for i64 {}
impl Item for f64 {}

impl Item for Object {
    #[inline(always)]
    unsafe fn shared(self) -> Self {
        self.retain()
    }
}

/// `c = a :: c`. The new cell takes over the list's reference.
pub(super) struct Cons<T, A, C>(PhantomData<(T, A, C)>);

impl<T: Item, A: Mode, C: Mode> Step for Cons<T, A, C> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        // A refill runs this again with `latest_real` lost, so lowering never offers it.
        let (head, list) = (A::read::<T>(cpu, 0)?, C::address::<Object>(cpu, 2)?);
        let cell = cpu.take_free()?;
        *cell.slot(1) = head.shared();
        *cell.slot(0) = list.replace(cell);
        cpu.advance()
    }
}

/// `consm` and `consmp`. The block's shape is in `extra`'s low half, the cell's in its high half.
pub(super) struct ConsBlock;

impl Step for ConsBlock {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let (head, list) = (Anywhere::address(cpu, 0)?, Anywhere::address::<Object>(cpu, 2)?);
        let ((slots, shape), heap) = (cpu.block(), &mut cpu.vm().heap);
        let cell = heap.record(Shape((cpu.cell().extra >> 16) as u16), 1 + slots)?;
        heap.copy_value(head, cell.slot(1), slots, shape);
        *cell.slot(0) = list.replace(cell);
        cpu.advance_afresh()
    }
}

/// `new` of a record that has `SLOTS` slots, or with 0, any number.
pub(super) struct New<const SLOTS: usize, C>(PhantomData<C>);

impl<const SLOTS: usize, C: Mode> Step for New<SLOTS, C> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let slot = C::address(cpu, 2)?;
        let record = if SLOTS == 0 {
            let (slots, shape) = cpu.block();
            cpu.vm().heap.record(shape, slots)?
        } else {
            let record = cpu.take_free()?;
            record.0.write_bytes(0, SLOTS * SLOT);
            record
        };
        cpu.assign(slot, record)
    }
}

//! Steps on strings, arrays, channels and modules, whose work varies and is done out of line.

use super::operands::{Anywhere, Mode, present};
use super::{Cpu, Exit, Flow, Step, unlikely};
use crate::heap::{Allocated, Heap, Object, Text};
use crate::text;
use std::marker::PhantomData;

/// So much work in one instruction that the scheduler should look for a request to stop.
const LONG_WORK: usize = 1 << 14;

/// The part of a step that may allocate.
pub(super) trait Work {
    unsafe fn work(cpu: &Cpu, heap: &mut Heap) -> Flow;
}

/// Does some work, and charges what it allocates to its instruction.
pub(super) struct Allocating<W>(PhantomData<W>);

impl<W: Work> Step for Allocating<W> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let before = cpu.vm().heap.allocations;
        W::work(cpu, &mut cpu.vm().heap)?;
        cpu.vm().charge_allocations(cpu.cell().site, before);
        cpu.advance_afresh()?;
        if cpu.vm().heap.growth != 0 { unlikely(Exit::Attention) } else { Ok(()) }
    }
}

/// Puts a new object in operand `c`, which is found first so that a fault cannot leak the object.
#[inline(always)]
unsafe fn produce<C: Mode>(
    cpu: &Cpu,
    heap: &mut Heap,
    make: impl FnOnce(&mut Heap) -> Allocated,
) -> Flow {
    let slot = C::address(cpu, 2)?;
    let object = make(heap)?;
    heap.replace(slot, object);
    Ok(())
}

#[inline(always)]
fn size(n: i32) -> Flow<u32> {
    u32::try_from(n).or_else(|_| unlikely(Exit::NegativeSize))
}

macro_rules! works {
    ($($(#[$doc:meta])* $name:ident $(<$($M:ident),*>)? ($cpu:ident, $heap:ident) $body:block)*) => {$(
        $(#[$doc])*
        pub(super) struct $name $(<$($M),*>(PhantomData<($($M,)*)>))?;

        impl $(<$($M: Mode),*>)? Work for $name $(<$($M),*>)? {
            #[inline(always)]
            unsafe fn work($cpu: &Cpu, $heap: &mut Heap) -> Flow $body
        }
    )*};
}

works! {
    Concatenate<A, B, C>(cpu, heap) {
        Ok(heap.concatenate(A::read(cpu, 0)?, B::read(cpu, 1)?, C::address(cpu, 2)?)?)
    }

    SliceString<C>(cpu, heap) {
        let (start, end) = (Anywhere::read::<i32>(cpu, 0)?, Anywhere::read::<i32>(cpu, 1)?);
        let whole = C::read::<Object>(cpu, 2)?.text();
        let part = whole.part(start as u32 as usize..end as u32 as usize).ok_or(Exit::Bounds)?;
        if part.len() == whole.len() {
            return Ok(());
        }
        produce::<C>(cpu, heap, |heap| heap.copy_text(part))
    }

    /// The slow half of [`SetCharacter`].
    CopyAndSetCharacter(cpu, heap) {
        let (code, index) = (Anywhere::read::<i32>(cpu, 0)?, Anywhere::read::<i32>(cpu, 1)?);
        let slot = Anywhere::address::<Object>(cpu, 2)?;
        if index as u32 > (*slot).length() {
            return Err(Exit::Bounds);
        }
        Ok(heap.set_character(slot, index as usize, code as u32)?)
    }

    WordToString(cpu, heap) {
        let number: i32 = Anywhere::read(cpu, 0)?;
        produce::<Anywhere>(cpu, heap, |heap| decimal(heap, number))
    }

    BigToString(cpu, heap) {
        let number: i64 = Anywhere::read(cpu, 0)?;
        produce::<Anywhere>(cpu, heap, |heap| decimal(heap, number))
    }

    RealToString(cpu, heap) {
        let number = Anywhere::read(cpu, 0)?;
        produce::<Anywhere>(cpu, heap, |heap| real(heap, number))
    }

    StringToBytes(cpu, heap) {
        let string = Anywhere::read(cpu, 0)?;
        produce::<Anywhere>(cpu, heap, |heap| encode(heap, string))
    }

    BytesToString(cpu, heap) {
        let array = Anywhere::read(cpu, 0)?;
        produce::<Anywhere>(cpu, heap, |heap| decode(heap, array))
    }

    NewArray(cpu, heap) {
        let (length, packing) = (size(Anywhere::read(cpu, 0)?)?, cpu.cell().data.packing);
        produce::<Anywhere>(cpu, heap, |heap| heap.array(packing, length as usize))
    }

    SliceArray<C>(cpu, heap) {
        let (start, end) = (Anywhere::read::<i32>(cpu, 0)?, Anywhere::read::<i32>(cpu, 1)?);
        let array: Object = C::read(cpu, 2)?;
        if array.is_nil() {
            return if start == end { Ok(()) } else { Err(Exit::NilDereference) };
        }
        if start as u32 > end as u32 || end as u32 > array.length() {
            return Err(Exit::Bounds);
        }
        produce::<C>(cpu, heap, |heap| heap.slice(array, start as u32, end as u32))
    }

    NewChannel(cpu, heap) {
        let (capacity, (slots, shape)) = (size(Anywhere::read(cpu, 0)?)?, cpu.block());
        produce::<Anywhere>(cpu, heap, |heap| heap.channel(shape, slots as u32, capacity))
    }

    /// `movpc` of one of this module's functions, whose target is in the cell's data.
    ReferToFunction(cpu, heap) {
        let (instance, target) = (cpu.vm().instance, cpu.cell().data.number as *const _);
        produce::<Anywhere>(cpu, heap, |heap| super::calls::handle(heap, instance, target))
    }

    /// `movpc` of a member of a loaded module.
    ReferToMember(cpu, heap) {
        let (instance, target) = super::calls::member::<Anywhere>(cpu)?;
        produce::<Anywhere>(cpu, heap, |heap| super::calls::handle(heap, instance, target))
    }
}

// These keep buffers on the Rust stack, which inside a handler would prevent its tail call.

#[inline(never)]
fn decimal(heap: &mut Heap, number: impl itoa::Integer) -> Allocated {
    heap.copy_text(Text::Narrow(itoa::Buffer::new().format(number).as_bytes()))
}

#[inline(never)]
fn real(heap: &mut Heap, number: f64) -> Allocated {
    heap.string(&text::real_to_string(number))
}

#[inline(never)]
unsafe fn encode(heap: &mut Heap, string: Object) -> Allocated {
    heap.byte_array(string.text().to_str().as_bytes())
}

#[inline(never)]
unsafe fn decode(heap: &mut Heap, array: Object) -> Allocated {
    heap.string(&text::decode_utf8(array.numbers()))
}

/// `insc`
pub(super) struct SetCharacter<A, B, C>(PhantomData<(A, B, C)>);

impl<A: Mode, B: Mode, C: Mode> Step for SetCharacter<A, B, C> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let (code, index) = (A::read::<i32>(cpu, 0)?, B::read::<i32>(cpu, 1)?);
        if C::read::<Object>(cpu, 2)?.set_in_place(index as u32 as usize, code as u32) {
            return cpu.advance();
        }
        Allocating::<CopyAndSetCharacter>::run(cpu)
    }
}

impl Cpu {
    #[inline(always)]
    unsafe fn advance_after(&mut self, work: usize) -> Flow {
        self.advance_afresh()?;
        if work > LONG_WORK { unlikely(Exit::Attention) } else { Ok(()) }
    }
}

/// `slicela`
pub(super) struct CopyArray;

impl Step for CopyArray {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let (from, start) = (Anywhere::read::<Object>(cpu, 0)?, Anywhere::read::<i32>(cpu, 1)?);
        let (to, length) = (Anywhere::read::<Object>(cpu, 2)?, from.length() as usize);
        if !from.is_nil() {
            let (to, start) = (present(to)?, start as u32 as usize);
            if start + length > to.length() as usize {
                return Err(Exit::Bounds);
            }
            let (extent, shape) = ((length, to.stride()), to.header().shape);
            cpu.vm().heap.copy_values(from.elements(), to.element(start), extent, shape);
        }
        cpu.advance_after(length)
    }
}

/// `lenl`
pub(super) struct CountCells;

impl Step for CountCells {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let length = Anywhere::read::<Object>(cpu, 0)?.cells().count();
        Anywhere::write(cpu, length as i32)?;
        cpu.advance_after(length)
    }
}

/// `send`, or `recv`.
pub(super) struct Communicate<const SENDS: bool, V, C>(PhantomData<(V, C)>);

impl<const SENDS: bool, V: Mode, C: Mode> Step for Communicate<SENDS, V, C> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let (value, channel) = if SENDS { (0, 2) } else { (2, 0) };
        let (value, channel) = (V::address(cpu, value)?, present(C::read(cpu, channel)?)?);
        let done = cpu.vm().communicate::<SENDS>(channel, value);
        cpu.advance_afresh()?;
        if done { Ok(()) } else { Err(Exit::Blocked) }
    }
}

/// `alt`, or without `WAITS`, `nbalt`.
pub(super) struct Alternate<const WAITS: bool>;

impl<const WAITS: bool> Step for Alternate<WAITS> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let (cell, chosen) = (cpu.cell(), Anywhere::address(cpu, 2)?);
        let done = cpu.vm().alternate(cell.site, cell.operands[1], cpu.fp, chosen, WAITS)?;
        cpu.advance_afresh()?;
        if done { Ok(()) } else { Err(Exit::Blocked) }
    }
}

/// `load`
pub(super) struct Load;

impl Work for Load {
    #[inline(always)]
    unsafe fn work(cpu: &Cpu, _: &mut Heap) -> Flow {
        let (path, slot) = (Anywhere::read(cpu, 0)?, Anywhere::address(cpu, 2)?);
        let handle = cpu.vm().load(cpu.cell().site, cpu.cell().operands[1], path)?;
        cpu.vm().heap.replace(slot, handle);
        Ok(())
    }
}

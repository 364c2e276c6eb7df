//! Copying values, and making records.

use crate::heap::{MOST_RELEASED_LATER, Object, SLOT, copy_slots};
use crate::machine::cell::SMALL_VALUE;
use crate::machine::cpu::Cpu;
use crate::machine::exit::{OpResult, Trap, trap};

#[inline]
pub fn nop() {}

#[inline]
pub fn movb(a: u8) -> u8 {
    a
}

#[inline]
pub fn movw(a: i32) -> i32 {
    a
}

#[inline]
pub fn movl(a: i64) -> i64 {
    a
}

#[inline]
pub fn movf(a: f64) -> f64 {
    a
}

/// # Safety
/// Running `movp`.
#[inline(always)]
pub unsafe fn movp(cpu: &mut Cpu, a: Object, c: *mut Object) -> OpResult {
    cpu.assign(c, a.retain())
}

/// A borrow is not counted.
#[inline]
pub fn movp_borrow(a: Object) -> Object {
    a
}

/// The reference changes hands, so its count stays as it is.
///
/// # Safety
/// Running `movp`.
#[inline(always)]
pub unsafe fn movp_spent(cpu: &mut Cpu, a: *mut Object, c: *mut Object) -> OpResult {
    cpu.assign(c, a.replace(Object::NIL))
}

/// # Safety
/// Running `movm` or `movmp`, or another opcode that copies a value of its type from `a` to `c`.
#[inline(always)]
pub unsafe fn movm(cpu: &mut Cpu, a: *mut u8, c: *mut u8) {
    let ty = *cpu.cell().type_info();
    cpu.heap().copy_value(a, c, ty.slots.into(), ty.shape);
}

/// The same for a small value, slot by slot and with no calls.
///
/// # Safety
/// As for [`movm`].
#[inline(always)]
pub unsafe fn movm_small(cpu: &mut Cpu, a: *mut u8, c: *mut u8) {
    for slot in 0..usize::from(cpu.cell().type_info().slots) {
        copy_slots::<1>(a.add(slot * SLOT), c.add(slot * SLOT));
    }
}

/// What it overwrites is freed last, because `a` may lie within that.
///
/// # Safety
/// As for [`movm`].
#[inline(always)]
pub unsafe fn movmp_small(cpu: &mut Cpu, a: *mut u8, c: *mut u8) -> OpResult {
    const { assert!(SMALL_VALUE <= MOST_RELEASED_LATER) };
    let (ty, mut frees) = (cpu.cell().type_info(), false);
    let (end, mut pointers) = (usize::from(ty.slots) * SLOT, ty.pointers);
    for offset in (0..end).step_by(SLOT) {
        if pointers & 1 == 0 {
            copy_slots::<1>(a.add(offset), c.add(offset));
        } else {
            let new = a.add(offset).cast::<Object>().read().retain();
            frees |= cpu.heap().release_later(c.add(offset).cast::<Object>().replace(new));
        }
        pointers >>= 1;
    }
    if frees { trap(Trap::FreeLater) } else { Ok(()) }
}

/// # Safety
/// Running `new`.
#[inline(always)]
pub unsafe fn new(cpu: &mut Cpu, c: *mut Object) -> OpResult {
    let record = fresh_object(cpu)?;
    for slot in 0..usize::from(cpu.cell().type_info().slots) {
        // Volatile, or this short loop becomes a call to `memset`.
        record.0.add(slot * SLOT).cast::<u64>().write_volatile(0);
    }
    cpu.assign(c, record)
}

/// The record or list cell that the instruction makes. Its slots hold rubbish.
///
/// # Safety
/// Running `new` or a `cons`, which has changed nothing yet, since it may be run again.
#[inline(always)]
pub unsafe fn fresh_object(cpu: &mut Cpu) -> OpResult<Object> {
    let header = cpu.cell().type_info().header;
    match cpu.heap().take_free(header) {
        Some(object) => Ok(object),
        None => trap(Trap::Refill),
    }
}

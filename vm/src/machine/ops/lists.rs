//! Lists. A list is nil, or a record that holds the rest of the list and then one value.

use super::moves::{fresh_object, movm, movmp_small, movp};
use super::operand::{Scalar, present};
use crate::heap::{Object, SLOT};
use crate::machine::cpu::Cpu;
use crate::machine::exit::OpResult;
use crate::work;

const TAIL: usize = 0;
const HEAD: usize = 1;

/// # Safety
/// Running `lenl`.
#[inline(always)]
pub unsafe fn lenl(cpu: &mut Cpu, a: Object) -> i32 {
    let length = a.cells().count();
    cpu.heap().add_work(work::LIST_CELL.of(length));
    length as i32
}

/// `headb`, `headw`, `headl`, `headf`, and `headp` into a borrow.
///
/// # Safety
/// `a` is a list of `T`.
#[inline(always)]
pub unsafe fn head<T: Scalar>(a: Object) -> OpResult<T> {
    Ok(*present(a)?.slot(HEAD))
}

/// # Safety
/// Running `headp`.
#[inline(always)]
pub unsafe fn headp(cpu: &mut Cpu, a: Object, c: *mut Object) -> OpResult {
    movp(cpu, head(a)?, c)
}

/// # Safety
/// Running `headm` or `headmp`.
#[inline(always)]
pub unsafe fn headm(cpu: &mut Cpu, a: Object, c: *mut u8) -> OpResult {
    movm(cpu, present(a)?.slot(HEAD), c);
    Ok(())
}

/// # Safety
/// Running `headm` or `headmp` of a small value.
#[inline(always)]
pub unsafe fn headm_small(cpu: &mut Cpu, a: Object, c: *mut u8) -> OpResult {
    movmp_small(cpu, present(a)?.slot(HEAD), c)
}

/// # Safety
/// Running `tail`.
#[inline(always)]
pub unsafe fn tail(cpu: &mut Cpu, a: Object, c: *mut Object) -> OpResult {
    movp(cpu, tail_borrow(a)?, c)
}

/// # Safety
/// `a` is a list.
#[inline(always)]
pub unsafe fn tail_borrow(a: Object) -> OpResult<Object> {
    Ok(*present(a)?.slot(TAIL))
}

/// `consb`, `consw`, `consl` and `consf`. The new list takes over `c`'s reference to the old.
///
/// # Safety
/// Running a `cons` of a `T`.
#[inline(always)]
pub unsafe fn cons<T: Scalar>(cpu: &mut Cpu, a: T, c: *mut Object) -> OpResult {
    let list = fresh_object(cpu)?;
    *list.slot(HEAD) = a;
    *list.slot(TAIL) = c.replace(list);
    list.accumulate(cpu);
    Ok(())
}

/// # Safety
/// Running `consp`.
#[inline(always)]
pub unsafe fn consp(cpu: &mut Cpu, a: Object, c: *mut Object) -> OpResult {
    cons(cpu, a, c)?;
    a.retain();
    Ok(())
}

/// # Safety
/// Running `consm` or `consmp`.
#[inline(always)]
pub unsafe fn consm(cpu: &mut Cpu, a: *mut u8, c: *mut Object) -> OpResult {
    let list = fresh_object(cpu)?;
    list.slot::<u8>(HEAD).write_bytes(0, usize::from(cpu.cell().type_info().slots) * SLOT);
    movm(cpu, a, list.slot(HEAD));
    *list.slot(TAIL) = c.replace(list);
    Ok(())
}

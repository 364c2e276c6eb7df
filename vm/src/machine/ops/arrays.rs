//! Arrays. Indexing gives an element's address, which the next instruction reads or writes.

use super::operand::present;
use crate::heap::{Object, SLOT};
use crate::machine::cpu::Cpu;
use crate::machine::exit::{OpResult, fault};
use crate::outcome::Fault;

/// # Safety
/// `a` is an array or nil.
#[inline(always)]
pub unsafe fn lena(a: Object) -> i32 {
    a.length() as i32
}

/// # Safety
/// `a` is an array of bytes, or nil.
#[inline(always)]
pub unsafe fn indb(a: Object, b: i32) -> OpResult<Object> {
    element(a, b, |_| 1)
}

/// # Safety
/// `a` is an array of ints, or nil.
#[inline(always)]
pub unsafe fn indw(a: Object, b: i32) -> OpResult<Object> {
    element(a, b, |_| 4)
}

/// # Safety
/// `a` is an array of bigs or pointers, or nil.
#[inline(always)]
pub unsafe fn indl(a: Object, b: i32) -> OpResult<Object> {
    element(a, b, |_| SLOT)
}

/// # Safety
/// `a` is an array of reals, or nil.
#[inline(always)]
pub unsafe fn indf(a: Object, b: i32) -> OpResult<Object> {
    element(a, b, |_| SLOT)
}

/// # Safety
/// `a` is an array or nil.
#[inline(always)]
pub unsafe fn indx(a: Object, b: i32) -> OpResult<Object> {
    element(a, b, |array| array.stride())
}

/// The address of an element, to be borrowed.
///
/// # Safety
/// `array` is nil, or an array whose elements have the size that `stride` gives.
#[inline(always)]
unsafe fn element(array: Object, index: i32, stride: impl Fn(Object) -> usize) -> OpResult<Object> {
    // As unsigned, a negative index is too large.
    if array.is_nil() || index as u32 >= array.length() {
        return fault(Fault::Bounds);
    }
    debug_assert_eq!(stride(array), array.stride());
    let element = array.elements().add(index as u32 as usize * stride(array));
    std::hint::assert_unchecked(!element.is_null());
    Ok(Object(element))
}

/// # Safety
/// Running `newa`.
#[inline(always)]
pub unsafe fn newa(cpu: &mut Cpu, a: i32, c: *mut Object) -> OpResult {
    let (packing, heap) = (cpu.cell().type_info().packing(), cpu.heap());
    let array = heap.array(packing, size(a)? as usize)?;
    heap.replace(c, array);
    Ok(())
}

/// # Safety
/// Running `slicea`.
#[inline(always)]
pub unsafe fn slicea(cpu: &mut Cpu, a: i32, b: i32, c: *mut Object) -> OpResult {
    if (*c).is_nil() && a == b {
        return Ok(());
    }
    let (array, start, end) = (present(*c)?, a as u32, b as u32);
    if start > end || end > array.length() {
        return fault(Fault::Bounds);
    }
    let slice = cpu.heap().slice(array, start, end)?;
    cpu.heap().replace(c, slice);
    Ok(())
}

/// # Safety
/// Running `slicela`.
#[inline(always)]
pub unsafe fn slicela(cpu: &mut Cpu, a: Object, b: i32, c: Object) -> OpResult {
    if a.is_nil() {
        return Ok(());
    }
    if u64::from(b as u32) + u64::from(a.length()) > present(c)?.length().into() {
        return fault(Fault::Bounds);
    }
    let (extent, shape) = ((a.length() as usize, c.stride()), c.header().shape);
    cpu.heap().copy_values(a.elements(), c.element(b as usize), extent, shape);
    Ok(())
}

/// The length of a new array, or of a channel's buffer.
#[inline(always)]
pub fn size(n: i32) -> OpResult<u32> {
    u32::try_from(n).or_else(|_| fault(Fault::NegativeSize))
}

//! Strings, and conversions to and from them. Their opcodes have a `c`, for characters.

use crate::heap::{Allocated, Heap, Object, Str, Text};
use crate::machine::cpu::Cpu;
use crate::machine::exit::{OpResult, fault};
use crate::outcome::Fault;
use crate::{text, work};

#[inline]
pub fn lenc(a: Str) -> i32 {
    a.len() as i32
}

#[inline(always)]
pub fn indc(a: Str, b: i32) -> OpResult<i32> {
    match a.text().get(b as u32 as usize) {
        Some(code) => Ok(code as i32),
        None => fault(Fault::Bounds),
    }
}

/// # Safety
/// Running `insc`.
#[inline(always)]
pub unsafe fn insc(cpu: &mut Cpu, a: i32, b: i32, c: *mut Object) -> OpResult {
    if b as u32 > (*c).length() {
        return fault(Fault::Bounds);
    }
    Ok(cpu.heap().set_character(c, b as usize, a as u32)?)
}

/// # Safety
/// Running `addc`.
#[inline(always)]
pub unsafe fn addc(cpu: &mut Cpu, a: Object, b: Object, c: *mut Object) -> OpResult {
    Ok(cpu.heap().concatenate(a, b, c)?)
}

/// # Safety
/// Running `slicec`.
#[inline(always)]
pub unsafe fn slicec(cpu: &mut Cpu, a: i32, b: i32, c: *mut Object) -> OpResult {
    if a as u32 > b as u32 || b as u32 > (*c).length() {
        return fault(Fault::Bounds);
    }
    Ok(cpu.heap().slice_string(c, a as usize, b as usize)?)
}

/// # Safety
/// Running `cvtcw`.
#[inline(always)]
pub unsafe fn cvtcw(cpu: &mut Cpu, a: Str) -> i32 {
    parse(cpu.heap(), a, text::parse_int)
}

/// # Safety
/// Running `cvtcl`.
#[inline(always)]
pub unsafe fn cvtcl(cpu: &mut Cpu, a: Str) -> i64 {
    parse(cpu.heap(), a, text::parse_big)
}

/// # Safety
/// Running `cvtcf`.
#[inline(always)]
pub unsafe fn cvtcf(cpu: &mut Cpu, a: Str) -> f64 {
    parse(cpu.heap(), a, text::parse_real)
}

#[inline(never)]
fn parse<T>(heap: &mut Heap, string: Str, read: impl Fn(&str) -> T) -> T {
    let text = string.text().ascii_prefix();
    let number = text.trim_ascii_start().trim_start_matches(|c: char| c.is_ascii_digit());
    heap.add_work(work::BYTE.of(string.len()) + work::CHARACTER.of(text.len() - number.len()));
    read(&text)
}

/// # Safety
/// Running `cvtwc`.
#[inline(always)]
pub unsafe fn cvtwc(cpu: &mut Cpu, a: i32, c: *mut Object) -> OpResult {
    cvtlc(cpu, a.into(), c)
}

/// # Safety
/// Running `cvtlc`.
#[inline(always)]
pub unsafe fn cvtlc(cpu: &mut Cpu, a: i64, c: *mut Object) -> OpResult {
    Ok(store(cpu.heap(), c, move |heap| {
        heap.copy_text(Text::Narrow(itoa::Buffer::new().format(a).as_bytes()))
    })?)
}

/// # Safety
/// Running `cvtfc`.
#[inline(always)]
pub unsafe fn cvtfc(cpu: &mut Cpu, a: f64, c: *mut Object) -> OpResult {
    Ok(store(cpu.heap(), c, move |heap| heap.string(&text::real_to_string(a)))?)
}

/// # Safety
/// Running `cvtca`.
#[inline(always)]
pub unsafe fn cvtca(cpu: &mut Cpu, a: Str, c: *mut Object) -> OpResult {
    Ok(store(cpu.heap(), c, move |heap| heap.encode(a.text()))?)
}

/// # Safety
/// Running `cvtac`.
#[inline(always)]
pub unsafe fn cvtac(cpu: &mut Cpu, a: Object, c: *mut Object) -> OpResult {
    Ok(store(cpu.heap(), c, move |heap| match str::from_utf8(a.numbers()) {
        Ok(valid) => heap.string(valid),
        Err(_) => heap.string_of(text::decode_utf8(a.numbers())),
    })?)
}

/// Puts a new object in a slot. It is never inlined, because a handler with a buffer on the host's
/// stack could not end with a jump.
///
/// # Safety
/// The slot holds a counted pointer or nil.
#[inline(never)]
unsafe fn store(
    heap: &mut Heap,
    slot: *mut Object,
    make: impl FnOnce(&mut Heap) -> Allocated,
) -> Allocated<()> {
    let object = make(heap)?;
    heap.replace(slot, object);
    Ok(())
}

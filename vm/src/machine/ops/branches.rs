//! Branches and `case`. A function that gives `true` makes its instruction jump.

use crate::code::CaseArms;
use crate::heap::{Object, Str};
use crate::machine::cpu::{Cpu, Route, predicted};
use crate::work;
use std::cmp::Ordering;

#[inline] pub fn jmp() -> bool { true }

#[inline] pub fn beqb(a: u8, b: u8) -> bool { a == b }
#[inline] pub fn bneb(a: u8, b: u8) -> bool { a != b }
#[inline] pub fn bltb(a: u8, b: u8) -> bool { a < b }
#[inline] pub fn bleb(a: u8, b: u8) -> bool { a <= b }
#[inline] pub fn bgtb(a: u8, b: u8) -> bool { a > b }
#[inline] pub fn bgeb(a: u8, b: u8) -> bool { a >= b }

#[inline] pub fn beqw(a: i32, b: i32) -> bool { a == b }
#[inline] pub fn bnew(a: i32, b: i32) -> bool { a != b }
#[inline] pub fn bltw(a: i32, b: i32) -> bool { a < b }
#[inline] pub fn blew(a: i32, b: i32) -> bool { a <= b }
#[inline] pub fn bgtw(a: i32, b: i32) -> bool { a > b }
#[inline] pub fn bgew(a: i32, b: i32) -> bool { a >= b }

#[inline] pub fn beql(a: i64, b: i64) -> bool { a == b }
#[inline] pub fn bnel(a: i64, b: i64) -> bool { a != b }
#[inline] pub fn bltl(a: i64, b: i64) -> bool { a < b }
#[inline] pub fn blel(a: i64, b: i64) -> bool { a <= b }
#[inline] pub fn bgtl(a: i64, b: i64) -> bool { a > b }
#[inline] pub fn bgel(a: i64, b: i64) -> bool { a >= b }

#[inline] pub fn beqf(a: f64, b: f64) -> bool { a == b }
#[inline] pub fn bnef(a: f64, b: f64) -> bool { a != b }
#[inline] pub fn bltf(a: f64, b: f64) -> bool { a < b }
#[inline] pub fn blef(a: f64, b: f64) -> bool { a <= b }
#[inline] pub fn bgtf(a: f64, b: f64) -> bool { a > b }
#[inline] pub fn bgef(a: f64, b: f64) -> bool { a >= b }

/// # Safety
/// Running `beqc`.
#[inline(always)] pub unsafe fn beqc(cpu: &mut Cpu, a: Str, b: Str) -> bool { cpu.heap().are_equal(a, b) }
/// # Safety
/// Running `bnec`.
#[inline(always)] pub unsafe fn bnec(cpu: &mut Cpu, a: Str, b: Str) -> bool { !cpu.heap().are_equal(a, b) }
/// # Safety
/// Running `bltc`.
#[inline(always)] pub unsafe fn bltc(cpu: &mut Cpu, a: Str, b: Str) -> bool { cpu.heap().compare(a, b).is_lt() }
/// # Safety
/// Running `blec`.
#[inline(always)] pub unsafe fn blec(cpu: &mut Cpu, a: Str, b: Str) -> bool { cpu.heap().compare(a, b).is_le() }
/// # Safety
/// Running `bgtc`.
#[inline(always)] pub unsafe fn bgtc(cpu: &mut Cpu, a: Str, b: Str) -> bool { cpu.heap().compare(a, b).is_gt() }
/// # Safety
/// Running `bgec`.
#[inline(always)] pub unsafe fn bgec(cpu: &mut Cpu, a: Str, b: Str) -> bool { cpu.heap().compare(a, b).is_ge() }

#[inline] pub fn beqw_pointers(a: Object, b: Object) -> bool { a == b }
#[inline] pub fn bnew_pointers(a: Object, b: Object) -> bool { a != b }

/// # Safety
/// Running `case`.
#[inline(always)]
pub unsafe fn case(cpu: &mut Cpu, a: i32) -> Route {
    casel(cpu, a.into())
}

/// # Safety
/// Running `casel`.
#[inline(always)]
pub unsafe fn casel(cpu: &mut Cpu, a: i64) -> Route {
    let CaseArms::Numbers(arms) = &*cpu.cell().case_table().arms else { unreachable!() };
    cpu.set_origin();
    cpu.heap().add_work(search_work(arms));
    take_arm(cpu, search(arms, |bound| bound.cmp(&a)))
}

/// # Safety
/// Running `casec`.
#[inline(always)]
pub unsafe fn casec(cpu: &mut Cpu, a: Str) -> Route {
    let CaseArms::Strings(arms) = &*cpu.cell().case_table().arms else { unreachable!() };
    cpu.heap().add_work(2 * search_work(arms) + work::BYTE.of(a.len()));
    take_arm(cpu, search_strings(arms, a))
}

/// # Safety
/// Running a `case` that has a table of all its values.
#[inline(always)]
pub unsafe fn case_dense(cpu: &mut Cpu, a: i32) -> Route {
    let table = cpu.cell().dense_table();
    // As unsigned, a value below the lowest is too large.
    let place = (a.wrapping_sub(table.lowest) as u32).min(table.span.into());
    let jump = table.jumps.add(predicted((*table.arms.add(place as usize)).into()));
    cpu.transfer((*jump).take())
}

/// Takes one of a `case`'s jumps, or its default.
///
/// # Safety
/// Running a `case` that has this arm.
#[inline(always)]
unsafe fn take_arm(cpu: &mut Cpu, arm: Option<usize>) -> Route {
    let table = cpu.cell().case_table();
    let jump = table.jumps.add(predicted(arm.unwrap_or(table.default as usize)));
    cpu.transfer((*jump).take())
}

/// The arm whose range holds a key, given how a bound compares with that key.
#[inline(always)]
pub fn search<B>(arms: &[(B, B, u32)], order: impl Fn(&B) -> Ordering) -> Option<usize> {
    let index = arms.partition_point(|(_, highest, _)| order(highest).is_lt());
    arms.get(index).is_some_and(|(lowest, ..)| order(lowest).is_le()).then_some(index)
}

#[inline(always)]
fn search_work<Arm>(arms: &[Arm]) -> u64 {
    work::SEARCH_STEP.of((arms.len() + 1).ilog2() as usize)
}

#[inline(never)]
fn search_strings(arms: &[(String, String, u32)], key: Str) -> Option<usize> {
    match key.text().as_ascii() {
        Some(key) => search(arms, |bound| crate::heap::compare_bytes(bound.as_bytes(), key.as_bytes())),
        None => search(arms, |bound| bound.chars().cmp(key.text().chars())),
    }
}

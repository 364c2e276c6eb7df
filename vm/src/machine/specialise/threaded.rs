//! Threaded handlers: each runs a [`Step`], then calls the next cell's handler.
//!
//! An optimiser makes that call a jump, but nothing here relies on it. The host's stack pointer is
//! checked at every jump, call, return and trap, and after at most [`LONGEST_UNCHECKED_RUN`]
//! instructions without one. Once it has reached its floor, all handlers return to the loop.
#![allow(unsafe_op_in_unsafe_fn)]

use crate::machine::cell::Cell;
use crate::machine::cpu::{CAN_READ_HOST_STACK, Cpu, Route, host_stack};
use crate::machine::exit::{Exit, OpResult, Trap, trap};
use crate::machine::marker::MarkerPtr;
use crate::machine::ops::{self, Step};
use crate::machine::{Vm, slow_path};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// In straight code, one instruction in this many is [`Interpreted`], and so checks the stack.
pub const LONGEST_UNCHECKED_RUN: usize = 64;

/// # Safety
/// The arguments are live registers, which stand at cells that suit `G`.
pub unsafe fn threaded<G: Group>(
    ip: *mut Cell,
    fp: *mut u8,
    vm: *mut Vm,
    limit: isize,
    accumulator: MaybeUninit<u64>,
    real_accumulator: f64,
    marker: MarkerPtr,
) -> Exit {
    G::run(&mut Cpu { ip, fp, vm, limit, accumulator, real_accumulator, marker })
}

/// What a handler has left to do: some instructions, then a dispatch.
pub trait Group {
    /// # Safety
    /// The registers are live, and stand at cells that suit the group.
    unsafe fn run(cpu: &mut Cpu) -> Exit;
}

/// An instruction, then one group if it goes straight on and another if it jumps.
pub struct Then<S, Straight = Next<0>, Jumped = Next<1>>(PhantomData<(S, Straight, Jumped)>);

impl<S: Step, Straight: Group, Jumped: Group> Group for Then<S, Straight, Jumped> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Exit {
        cpu.mark();
        let result = S::run(cpu);
        if S::GOES_STRAIGHT_ON && matches!(result, Ok(Route::Straight)) {
            return Straight::run(cpu);
        }
        if S::JUMPS && result.is_ok() {
            if cpu.has_fuel() && !is_deep(cpu) {
                return Jumped::run(cpu);
            }
            std::hint::cold_path();
            return pause(cpu.ip, cpu.fp, cpu.vm, cpu.limit);
        }
        let trap = result.err().unwrap_unchecked();
        trapped(cpu.ip, cpu.fp, cpu.vm, cpu.limit, cpu.accumulator, cpu.real_accumulator, trap)
    }
}

/// The end of a group: the dispatch to the next handler.
pub struct Next<const WAY: u8>;

impl<const WAY: u8> Group for Next<WAY> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Exit {
        if CAN_READ_HOST_STACK {
            keep_apart::<WAY>();
            return cpu.call_handler();
        }
        cpu.save();
        Exit::Next
    }
}

/// # Safety
/// The registers are live.
#[inline(always)]
unsafe fn is_deep(cpu: &mut Cpu) -> bool {
    CAN_READ_HOST_STACK && host_stack() <= cpu.vm().host_stack_floor
}

/// Keeps the compiler from merging a branch's two ways out, which a processor predicts better
/// apart. It makes no machine code.
#[inline(always)]
fn keep_apart<const NUMBER: u8>() {
    // SAFETY: it is only a comment.
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    unsafe {
        std::arch::asm!("/* {} */", const NUMBER, options(nomem, nostack, preserves_flags));
    }
}

/// Returns to the loop after a jump, for want of fuel or of the host's stack. The accumulators hold
/// nothing there.
///
/// # Safety
/// The arguments are live registers.
#[inline(never)]
unsafe fn pause(ip: *mut Cell, fp: *mut u8, vm: *mut Vm, limit: isize) -> Exit {
    let cpu = Cpu { ip, fp, vm, limit, ..Cpu::IDLE };
    cpu.save();
    if cpu.has_fuel() { Exit::Next } else { Exit::Checkpoint }
}

/// # Safety
/// The arguments are live registers, as the function that gave `trap` left them.
#[inline(never)]
unsafe fn trapped(
    ip: *mut Cell,
    fp: *mut u8,
    vm: *mut Vm,
    limit: isize,
    accumulator: MaybeUninit<u64>,
    real_accumulator: f64,
    trap: Trap,
) -> Exit {
    let mut cpu = Cpu { ip, fp, vm, limit, accumulator, real_accumulator, ..Cpu::IDLE };
    let exit = slow_path::serve(&mut cpu, trap).unwrap_or(Exit::Next);
    cpu.marker = cpu.vm().marker.as_ptr();
    if exit == Exit::Next && CAN_READ_HOST_STACK && !is_deep(&mut cpu) {
        return cpu.call_handler();
    }
    cpu.save();
    exit
}

/// Any instruction, run as the plain loop would.
pub struct Interpreted;

impl Step for Interpreted {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> OpResult<Route> {
        let routine = ops::routine(cpu.cell());
        cpu.save();
        let result = routine(cpu.vm());
        *cpu = Cpu { vm: cpu.vm, marker: cpu.marker, ..cpu.vm().cpu };
        if result.is_ok() && is_deep(cpu) { trap(Trap::Exit(Exit::Next)) } else { result }
    }
}

/// Stops before an instruction that a probe is watching.
pub struct Watched;

impl Step for Watched {
    #[inline(always)]
    unsafe fn run(_: &mut Cpu) -> OpResult<Route> {
        Err(Trap::Exit(Exit::Watched))
    }
}

//! Threaded handlers: each runs a [`Step`], then goes straight on to the next cell's handler.
#![allow(unsafe_op_in_unsafe_fn)]

use crate::machine::cell::Cell;
use crate::machine::cpu::{Cpu, Route, host_stack};
use crate::machine::exit::{Exit, OpResult, Trap};
use crate::machine::ops::{self, Step};
use crate::machine::{Vm, slow_path};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// # Safety
/// The arguments are live registers, which stand at a cell that suits `S`.
pub unsafe fn threaded<S: Step>(
    ip: *mut Cell,
    fp: *mut u8,
    vm: *mut Vm,
    limit: isize,
    accumulator: MaybeUninit<u64>,
    real_accumulator: f64,
) -> Exit {
    let mut cpu = Cpu { ip, fp, vm, limit, accumulator, real_accumulator };
    match S::run(&mut cpu) {
        Ok(_) => go_on(cpu),
        Err(trap) => {
            trapped(cpu.ip, cpu.fp, vm, cpu.limit, cpu.accumulator, cpu.real_accumulator, trap)
        }
    }
}

/// Calls the next handler, unless such calls have used up their share of the host's stack. So the
/// stack is bounded whether or not the optimiser makes each call a jump.
///
/// # Safety
/// The registers are live.
#[inline(always)]
unsafe fn go_on(mut cpu: Cpu) -> Exit {
    if host_stack() > cpu.vm().host_stack_floor {
        return cpu.call_handler();
    }
    std::hint::cold_path();
    to_loop(cpu.ip, cpu.fp, cpu.vm, cpu.limit, cpu.accumulator, cpu.real_accumulator)
}

/// # Safety
/// The arguments are live registers.
#[inline(never)]
unsafe fn to_loop(
    ip: *mut Cell,
    fp: *mut u8,
    vm: *mut Vm,
    limit: isize,
    accumulator: MaybeUninit<u64>,
    real_accumulator: f64,
) -> Exit {
    Cpu { ip, fp, vm, limit, accumulator, real_accumulator }.save();
    // If its callers knew the result, they would call this and not jump to it.
    std::hint::black_box(Exit::Next)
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
    let mut cpu = Cpu { ip, fp, vm, limit, accumulator, real_accumulator };
    match slow_path::serve(&mut cpu, trap) {
        None | Some(Exit::Next) => go_on(cpu),
        Some(exit) => {
            cpu.save();
            exit
        }
    }
}

/// `A` and then `B`, with no dispatch between them. `B` runs only if `A` jumps, or with `JUMPS`
/// false, only if it does not.
pub struct Then<A, const JUMPS: bool, B>(PhantomData<(A, B)>);

impl<A: Step, const JUMPS: bool, B: Step> Step for Then<A, JUMPS, B> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> OpResult<Route> {
        let route = A::run(cpu)?;
        if matches!(route, Route::Jumped) == JUMPS { B::run(cpu) } else { Ok(route) }
    }
}

/// Any instruction, run as the plain loop would.
pub struct Interpreted;

impl Step for Interpreted {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> OpResult<Route> {
        let routine = ops::routine(cpu.cell());
        cpu.save();
        let result = routine(cpu.vm());
        *cpu = Cpu { vm: cpu.vm, ..cpu.vm().cpu };
        result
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

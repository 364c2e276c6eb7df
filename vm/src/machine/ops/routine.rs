//! Joining an opcode's function to its cell: fetching its operands, and acting on its result.

use super::operand::{Addressing, Any, Scalar};
use crate::code::{Allocation, Effort, Flow, Op, Role};
use crate::heap::{Object, Str};
use crate::machine::Vm;
use crate::machine::cell::Variant;
use crate::machine::cpu::{Cpu, Route};
use crate::machine::exit::{Exit, OpResult, Trap, trap};
use crate::work;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;

/// Runs the instruction at the VM's saved registers, whatever the modes of its operands.
pub type Routine = unsafe fn(&mut Vm) -> OpResult<Route>;

/// One instruction's work.
pub trait Step {
    /// The ways in which it can leave its cell, other than by a trap.
    const GOES_STRAIGHT_ON: bool = true;
    const JUMPS: bool = true;

    /// Runs the instruction at `cpu.ip`. Unless it traps, the registers then stand at the next.
    ///
    /// # Safety
    /// The registers are live, and the cell has this step's opcode, variant and modes.
    unsafe fn run(cpu: &mut Cpu) -> OpResult<Route>;
}

/// A row of the list in `mod.rs`, as a type. The numbers are an [`Op`] and a `Variant`.
pub struct Opcode<const OP: u8, const VARIANT: u8>;

pub trait Row {
    const OP: Op;
    const VARIANT: Variant;

    /// Calls the row's function.
    ///
    /// # Safety
    /// As for [`Step::run`].
    unsafe fn call<A: Addressing, B: Addressing, C: Addressing>(cpu: &mut Cpu) -> OpResult<Route>;
}

/// A row, with a way to reach each of its operands.
pub struct Bound<R, A, B, C>(PhantomData<(R, A, B, C)>);

impl<R: Row, A: Addressing, B: Addressing, C: Addressing> Step for Bound<R, A, B, C> {
    const GOES_STRAIGHT_ON: bool = matches!(R::OP.flow(), Flow::Next | Flow::Branch);
    const JUMPS: bool = !matches!(R::OP.flow(), Flow::Next | Flow::Abort);

    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> OpResult<Route> {
        debug_assert_eq!(cpu.cell().op, R::OP);
        if const { calls_out(R::OP, R::VARIANT) } {
            cpu.drop_accumulators();
        }
        // A time slice of these could take minutes, so each listens for the stop flag.
        if const { matches!(R::OP.effort(), Effort::Varies) } && cpu.vm().stop.load(Relaxed) {
            return trap(Trap::Exit(Exit::Interrupted));
        }
        if const { calls_out(R::OP, R::VARIANT) } {
            cpu.set_origin();
        }
        let mut fixed_work = const { work::of_opcode(R::OP) - 1 };
        if const { matches!(R::OP.allocation(), Allocation::Record) } {
            fixed_work += work::RECORD_SLOT.of(cpu.cell().type_info().slots.into());
        }
        let result = R::call::<A, B, C>(cpu);
        if const { calls_out(R::OP, R::VARIANT) } {
            // Fetching it again is cheaper than saving it around the calls.
            cpu.marker = cpu.vm().marker.as_ptr();
        }
        if const { work::of_opcode(R::OP) > 1 } && !result.is_err_and(Trap::is_before_running) {
            cpu.heap().meter.work += fixed_work;
        }
        if const { calls_out(R::OP, R::VARIANT) } && result.is_ok() && cpu.heap().meter.is_ringing()
        {
            return trap(Trap::Exit(Exit::Attention));
        }
        result
    }
}

/// Whether an opcode calls other Rust functions as a matter of course. Such an opcode neither uses
/// nor keeps the accumulators, which would have to be saved around each call.
pub const fn calls_out(op: Op, variant: Variant) -> bool {
    let moves_block = matches!(op.roles(), [Role::InBlock, ..] | [.., Role::OutBlock]);
    let varies =
        matches!(op.effort(), Effort::Varies) || matches!(op.allocation(), Allocation::Varies);
    (moves_block && !matches!(variant, Variant::Small)) || varies
}

/// The [`Routine`] for a row.
///
/// # Safety
/// The VM's saved registers stand at a cell with the row's opcode and variant.
pub unsafe fn plain<R: Row>(vm: &mut Vm) -> OpResult<Route> {
    let mut cpu = Cpu::of(vm);
    let result = Bound::<R, Any, Any, Any>::run(&mut cpu);
    cpu.save();
    if result == Ok(Route::Jumped) && !cpu.has_fuel() {
        return trap(Trap::Exit(Exit::Checkpoint));
    }
    result
}

/// Defines a [`Row`] for each line, and the function `routine`, which finds a cell's.
macro_rules! routines {
    ($($op:ident $(if $variant:ident)? => $function:ident $(::<$generic:tt $(:: $path:ident)*>)?
        ($($argument:ident),*);)*) => {
        #[inline]
        pub fn routine(cell: &super::cell::Cell) -> Routine {
            match cell.op {$(
                Op::$op $(if cell.variant == Variant::$variant)? => {
                    routine::plain::<routines!(@row $op $($variant)?)>
                }
            )*}
        }

        $(impl routine::Row for routines!(@row $op $($variant)?) {
            const OP: Op = Op::$op;
            const VARIANT: Variant = [$(Variant::$variant,)? Variant::Plain][0];

            #[inline(always)]
            unsafe fn call<A: operand::Addressing, B: operand::Addressing, C: operand::Addressing>(
                cpu: &mut super::cpu::Cpu,
            ) -> super::exit::OpResult<super::cpu::Route> {
                $(routines!(@fetch cpu, $argument, $argument);)*
                let result = $function $(::<$generic $(:: $path)*>)? (
                    $(routines!(@pass cpu, $argument, $argument)),*
                );
                routine::Output::finish::<C>(result, cpu)
            }
        })*
    };
    (@row $op:ident) => { routines!(@row $op Plain) };
    (@row $op:ident $variant:ident) => { Opcode<{ Op::$op as u8 }, { Variant::$variant as u8 }> };
    (@fetch $cpu:ident, cpu, $name:ident) => {};
    (@fetch $cpu:ident, a, $name:ident) => { let $name = routine::Input::fetch::<A>($cpu, 0)?; };
    (@fetch $cpu:ident, b, $name:ident) => { let $name = routine::Input::fetch::<B>($cpu, 1)?; };
    (@fetch $cpu:ident, c, $name:ident) => { let $name = routine::Input::fetch::<C>($cpu, 2)?; };
    (@pass $cpu:ident, cpu, $name:ident) => { $cpu };
    (@pass $cpu:ident, $operand:ident, $name:ident) => { $name };
}

pub(super) use routines;

/// A type that an opcode's function can take.
pub trait Input: Sized {
    /// # Safety
    /// As for [`Addressing::read`].
    unsafe fn fetch<M: Addressing>(cpu: &Cpu, n: usize) -> OpResult<Self>;
}

impl<T: Scalar> Input for T {
    #[inline(always)]
    unsafe fn fetch<M: Addressing>(cpu: &Cpu, n: usize) -> OpResult<T> {
        M::read(cpu, n)
    }
}

impl Input for Str<'_> {
    #[inline(always)]
    unsafe fn fetch<M: Addressing>(cpu: &Cpu, n: usize) -> OpResult<Self> {
        Ok(M::read::<Object>(cpu, n)?.as_str())
    }
}

impl<T> Input for *mut T {
    #[inline(always)]
    unsafe fn fetch<M: Addressing>(cpu: &Cpu, n: usize) -> OpResult<Self> {
        Ok(M::address(cpu, n)?.cast())
    }
}

/// A type that an opcode's function can give.
pub trait Output {
    /// # Safety
    /// The registers are live, and stand at the instruction whose function gave this.
    unsafe fn finish<C: Addressing>(self, cpu: &mut Cpu) -> OpResult<Route>;
}

impl<T: Scalar> Output for T {
    #[inline(always)]
    unsafe fn finish<C: Addressing>(self, cpu: &mut Cpu) -> OpResult<Route> {
        C::write(cpu, self)?;
        Ok(cpu.advance())
    }
}

impl Output for bool {
    #[inline(always)]
    unsafe fn finish<C: Addressing>(self, cpu: &mut Cpu) -> OpResult<Route> {
        Ok(if self { cpu.jump() } else { cpu.advance() })
    }
}

impl Output for () {
    #[inline(always)]
    unsafe fn finish<C: Addressing>(self, cpu: &mut Cpu) -> OpResult<Route> {
        Ok(cpu.advance())
    }
}

impl Output for Route {
    #[inline(always)]
    unsafe fn finish<C: Addressing>(self, _: &mut Cpu) -> OpResult<Route> {
        Ok(self)
    }
}

impl<T: Output> Output for OpResult<T> {
    #[inline(always)]
    unsafe fn finish<C: Addressing>(self, cpu: &mut Cpu) -> OpResult<Route> {
        self?.finish::<C>(cpu)
    }
}

//! Reading and writing operands.
//!
//! Each addressing [`Mode`] has a type here. A routine that is given [`Any`] looks the mode up in
//! its cell; one that is given another type has it built in.

use crate::heap::Object;
use crate::machine::cell::Mode;
use crate::machine::cpu::Cpu;
use crate::machine::exit::{OpResult, fault};
use crate::outcome::Fault;
use std::mem::MaybeUninit;

/// A way to reach operand `n` of the current instruction.
pub trait Addressing {
    /// # Safety
    /// The registers are live, and the operand has a mode that this type serves.
    unsafe fn address(cpu: &Cpu, n: usize) -> OpResult<*mut u8>;

    /// # Safety
    /// As for [`address`](Self::address), and the operand holds a `T`.
    #[inline(always)]
    unsafe fn read<T: Scalar>(cpu: &Cpu, n: usize) -> OpResult<T> {
        Ok(*Self::address(cpu, n)?.cast())
    }

    /// Stores a number or a borrow in `c`.
    ///
    /// # Safety
    /// As for [`read`](Self::read).
    #[inline(always)]
    unsafe fn write<T: Scalar>(cpu: &mut Cpu, value: T) -> OpResult {
        *Self::address(cpu, 2)?.cast() = value;
        Ok(())
    }
}

pub struct Immediate;
pub struct Local;
#[allow(dead_code, reason = "an unoptimised build specialises nothing")]
pub struct Global;
pub struct Field;
pub struct Accumulator;
pub struct AccumulatorField;
pub struct Any;

impl Addressing for Immediate {
    #[inline(always)]
    unsafe fn address(cpu: &Cpu, _: usize) -> OpResult<*mut u8> {
        Ok((&raw const cpu.cell().type_info().constant).cast_mut().cast())
    }

    #[inline(always)]
    unsafe fn read<T: Scalar>(cpu: &Cpu, n: usize) -> OpResult<T> {
        debug_assert_eq!(cpu.cell().modes[n], Mode::Immediate);
        Ok(T::from_immediate(cpu.cell().operands.get(n).immediate()))
    }
}

impl Addressing for Local {
    #[inline(always)]
    unsafe fn address(cpu: &Cpu, n: usize) -> OpResult<*mut u8> {
        debug_assert!(matches!(cpu.cell().modes[n], Mode::Local | Mode::Accumulator));
        let slot = cpu.fp.add(near_offset(cpu, n));
        debug_assert!(slot <= (*cpu.vm).stack_end);
        Ok(slot)
    }

    #[inline(always)]
    unsafe fn write<T: Scalar>(cpu: &mut Cpu, value: T) -> OpResult {
        *Self::address(cpu, 2)?.cast() = value;
        value.accumulate(cpu);
        Ok(())
    }
}

impl Addressing for Global {
    #[inline(always)]
    unsafe fn address(cpu: &Cpu, n: usize) -> OpResult<*mut u8> {
        debug_assert_eq!(cpu.cell().modes[n], Mode::Global);
        Ok((*cpu.vm).instance.0.add(near_offset(cpu, n)))
    }
}

impl Addressing for Field {
    #[inline(always)]
    unsafe fn address(cpu: &Cpu, n: usize) -> OpResult<*mut u8> {
        debug_assert!(matches!(cpu.cell().modes[n], Mode::Field | Mode::AccumulatorField));
        let operands = &cpu.cell().operands;
        let object = *cpu.fp.add(operands.near_offset(n)).cast();
        Ok(present(object)?.0.add(operands.field_offset(n)))
    }
}

impl Addressing for Accumulator {
    #[inline(always)]
    unsafe fn address(cpu: &Cpu, n: usize) -> OpResult<*mut u8> {
        Local::address(cpu, n)
    }

    #[inline(always)]
    unsafe fn read<T: Scalar>(cpu: &Cpu, n: usize) -> OpResult<T> {
        debug_assert!(Local::read(cpu, n).map(T::bits) == Ok(T::accumulated(cpu).bits()));
        Ok(T::accumulated(cpu))
    }
}

impl Addressing for AccumulatorField {
    #[inline(always)]
    unsafe fn address(cpu: &Cpu, n: usize) -> OpResult<*mut u8> {
        let field = cpu.cell().operands.field_offset(n);
        let address = present(Object::accumulated(cpu)).map(|object| object.0.add(field));
        debug_assert_eq!(address, Field::address(cpu, n));
        address
    }
}

impl Addressing for Any {
    #[inline(always)]
    unsafe fn address(cpu: &Cpu, n: usize) -> OpResult<*mut u8> {
        // A chain of tests, because a jump table would cost as much as another dispatch.
        let (mode, operand) = (cpu.cell().modes[n], cpu.cell().operands.get(n));
        if mode.is(Mode::IN_FRAME) {
            Ok(cpu.fp.add(operand.offset()))
        } else if CHECKS_ACCUMULATOR && mode == Mode::AccumulatorField {
            AccumulatorField::address(cpu, n)
        } else if mode.is(Mode::IN_OBJECT) {
            Field::address(cpu, n)
        } else if mode.is(Mode::IN_MODULE) {
            Ok((*cpu.vm).instance.0.add(operand.offset()))
        } else {
            Immediate::address(cpu, n)
        }
    }

    #[inline(always)]
    unsafe fn read<T: Scalar>(cpu: &Cpu, n: usize) -> OpResult<T> {
        let mode = cpu.cell().modes[n];
        if mode == Mode::Immediate {
            Immediate::read(cpu, n)
        } else if CHECKS_ACCUMULATOR && mode == Mode::Accumulator {
            Accumulator::read(cpu, n)
        } else {
            Ok(*Self::address(cpu, n)?.cast())
        }
    }

    #[inline(always)]
    unsafe fn write<T: Scalar>(cpu: &mut Cpu, value: T) -> OpResult {
        if cpu.cell().modes[2] == Mode::Local {
            return Local::write(cpu, value);
        }
        *Self::address(cpu, 2)?.cast() = value;
        Ok(())
    }
}

/// The offset of a `Local` or `Global`.
///
/// # Safety
/// The registers are live.
#[inline(always)]
unsafe fn near_offset(cpu: &Cpu, n: usize) -> usize {
    let operands = &cpu.cell().operands;
    debug_assert_eq!(operands.get(n).offset(), operands.near_offset(n));
    // All of `b` is at hand, so there is no need to cut it down.
    if n == 1 { operands.get(n).offset() } else { operands.near_offset(n) }
}

/// [`Any`] has no need of the accumulators, but reading them lets a debug build assert them.
const CHECKS_ACCUMULATOR: bool = cfg!(debug_assertions);

/// The object, unless it is nil.
#[inline(always)]
pub fn present(object: Object) -> OpResult<Object> {
    if object.is_nil() { fault(Fault::NilDereference) } else { Ok(object) }
}

/// What one slot can hold.
pub trait Scalar: Copy {
    fn from_immediate(value: i32) -> Self;
    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;

    /// # Safety
    /// The accumulator for this type was last given a value of it.
    #[inline(always)]
    unsafe fn accumulated(cpu: &Cpu) -> Self {
        Self::from_bits(cpu.accumulator.assume_init())
    }

    #[inline(always)]
    fn accumulate(self, cpu: &mut Cpu) {
        cpu.accumulator = MaybeUninit::new(self.bits());
    }
}

macro_rules! integers {
    ($($type:ty: $unsigned:ty),*) => {$(
        impl Scalar for $type {
            #[inline(always)]
            fn from_immediate(value: i32) -> Self {
                value as Self
            }

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                self as $unsigned as u64
            }
        }
    )*};
}
integers!(u8: u8, i32: u32, i64: u64);

impl Scalar for f64 {
    #[inline(always)]
    fn from_immediate(value: i32) -> Self {
        value.into()
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        f64::from_bits(bits)
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.to_bits()
    }

    #[inline(always)]
    unsafe fn accumulated(cpu: &Cpu) -> Self {
        cpu.real_accumulator
    }

    #[inline(always)]
    fn accumulate(self, cpu: &mut Cpu) {
        cpu.real_accumulator = self;
    }
}

impl Scalar for Object {
    /// The only immediate pointer is nil.
    #[inline(always)]
    fn from_immediate(_: i32) -> Self {
        Object::NIL
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        Object(bits as *mut u8)
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.0 as u64
    }
}

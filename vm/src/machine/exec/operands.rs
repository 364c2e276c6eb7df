//! Where operands are. A step is instantiated for the places that its instruction uses, so it
//! decodes nothing; [`Anywhere`] stands in for the rare combinations.

use super::{Cpu, Exit, Flow, unlikely};
use crate::heap::Object;
use std::mem::MaybeUninit;

/// Where lowering found an operand to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::machine) enum Place {
    /// A frame slot.
    Local,
    /// A frame slot whose value is still in a `latest` register.
    Latest,
    /// Behind the pointer in a frame slot: two 16-bit offsets.
    Field,
    /// A field whose base is still in the `latest` register.
    Element,
    Global,
    Immediate,
}

/// What one slot can hold.
pub(super) trait Scalar: Copy {
    fn immediate(bits: u32) -> Self;
    unsafe fn latest(cpu: &Cpu) -> Self;
    fn make_latest(self, cpu: &mut Cpu);
}

macro_rules! integer_scalars {
    ($($type:ty: $unsigned:ty),*) => {$(
        impl Scalar for $type {
            #[inline(always)]
            fn immediate(bits: u32) -> Self {
                bits as i32 as Self
            }
            #[inline(always)]
            unsafe fn latest(cpu: &Cpu) -> Self {
                cpu.latest.assume_init() as Self
            }
            #[inline(always)]
            fn make_latest(self, cpu: &mut Cpu) {
                cpu.latest = MaybeUninit::new(self as $unsigned as u64);
            }
        }
    )*};
}
integer_scalars!(u8: u8, i32: u32, i64: u64);

impl Scalar for f64 {
    #[inline(always)]
    fn immediate(_: u32) -> Self {
        0.0
    }
    #[inline(always)]
    unsafe fn latest(cpu: &Cpu) -> Self {
        cpu.latest_real
    }
    #[inline(always)]
    fn make_latest(self, cpu: &mut Cpu) {
        cpu.latest_real = self;
    }
}

impl Scalar for Object {
    #[inline(always)]
    fn immediate(_: u32) -> Self {
        Object::NIL
    }
    #[inline(always)]
    unsafe fn latest(cpu: &Cpu) -> Self {
        cpu.held()
    }
    #[inline(always)]
    fn make_latest(self, cpu: &mut Cpu) {
        cpu.hold(self);
    }
}

/// A way to reach operand `n` of the current instruction.
pub(super) trait Mode {
    /// The places that it can reach.
    const SERVES: &[Place];

    unsafe fn address<T>(cpu: &Cpu, n: usize) -> Flow<*mut T>;

    #[inline(always)]
    unsafe fn read<T: Scalar>(cpu: &Cpu, n: usize) -> Flow<T> {
        Ok(*Self::address(cpu, n)?)
    }

    /// Writes the output, uncounted.
    #[inline(always)]
    unsafe fn write<T: Scalar>(cpu: &mut Cpu, value: T) -> Flow {
        *Self::address(cpu, 2)? = value;
        value.make_latest(cpu);
        Ok(())
    }
}

pub(super) struct Local;
pub(super) struct Latest;
pub(super) struct Field;
pub(super) struct Element;
pub(super) struct Global;
pub(super) struct Immediate;
pub(super) struct Anywhere;

#[inline(always)]
unsafe fn operand(cpu: &Cpu, n: usize) -> usize {
    cpu.cell().operands[n] as usize
}

/// A field operand's two offsets: its base's in the frame, and its own.
#[inline(always)]
unsafe fn halves(cpu: &Cpu, n: usize) -> [u16; 2] {
    *(&raw const cpu.cell().operands[n]).cast()
}

impl Place {
    pub(in crate::machine) fn field_operand(base: u16, offset: u16) -> u32 {
        let ([a, b], [c, d]) = (base.to_ne_bytes(), offset.to_ne_bytes());
        u32::from_ne_bytes([a, b, c, d])
    }
}

#[inline(always)]
unsafe fn field_of<T>(base: Object, cpu: &Cpu, n: usize) -> Flow<*mut T> {
    Ok(present(base)?.0.add(halves(cpu, n)[1].into()).cast())
}

/// The object, unless it is nil.
#[inline(always)]
pub(super) fn present(object: Object) -> Flow<Object> {
    if object.is_nil() { unlikely(Exit::NilDereference) } else { Ok(object) }
}

impl Mode for Local {
    const SERVES: &[Place] = &[Place::Local, Place::Latest];

    #[inline(always)]
    unsafe fn address<T>(cpu: &Cpu, n: usize) -> Flow<*mut T> {
        Ok(cpu.fp.add(operand(cpu, n)).cast())
    }
}

impl Mode for Latest {
    const SERVES: &[Place] = &[Place::Latest];

    #[inline(always)]
    unsafe fn address<T>(cpu: &Cpu, n: usize) -> Flow<*mut T> {
        Local::address(cpu, n)
    }

    #[inline(always)]
    unsafe fn read<T: Scalar>(cpu: &Cpu, _: usize) -> Flow<T> {
        Ok(T::latest(cpu))
    }
}

impl Mode for Field {
    const SERVES: &[Place] = &[Place::Field, Place::Element];

    #[inline(always)]
    unsafe fn address<T>(cpu: &Cpu, n: usize) -> Flow<*mut T> {
        field_of(*cpu.fp.add(halves(cpu, n)[0].into()).cast(), cpu, n)
    }
}

impl Mode for Element {
    const SERVES: &[Place] = &[Place::Element];

    #[inline(always)]
    unsafe fn address<T>(cpu: &Cpu, n: usize) -> Flow<*mut T> {
        field_of(cpu.held(), cpu, n)
    }
}

impl Mode for Global {
    const SERVES: &[Place] = &[Place::Global];

    #[inline(always)]
    unsafe fn address<T>(cpu: &Cpu, n: usize) -> Flow<*mut T> {
        Ok(cpu.vm().instance.0.add(operand(cpu, n)).cast())
    }
}

impl Mode for Immediate {
    const SERVES: &[Place] = &[Place::Immediate];

    /// For the steps that take a block, lowering leaves the whole slot in the cell's data.
    #[inline(always)]
    unsafe fn address<T>(cpu: &Cpu, _: usize) -> Flow<*mut T> {
        Ok((&raw mut cpu.cell().data).cast())
    }

    #[inline(always)]
    unsafe fn read<T: Scalar>(cpu: &Cpu, n: usize) -> Flow<T> {
        Ok(T::immediate(cpu.cell().operands[n]))
    }
}

impl Mode for Anywhere {
    const SERVES: &[Place] = {
        use Place::*;
        &[Local, Latest, Field, Element, Global, Immediate]
    };

    #[inline(always)]
    unsafe fn address<T>(cpu: &Cpu, n: usize) -> Flow<*mut T> {
        // Comparisons in a chain, because a jump table would cost as much as another dispatch.
        let place = cpu.cell().places[n] as u8;
        if place <= Place::Latest as u8 {
            Local::address(cpu, n)
        } else if place == Place::Global as u8 {
            Global::address(cpu, n)
        } else if place < Place::Global as u8 {
            Field::address(cpu, n)
        } else {
            Immediate::address(cpu, n)
        }
    }

    #[inline(always)]
    unsafe fn read<T: Scalar>(cpu: &Cpu, n: usize) -> Flow<T> {
        match cpu.cell().places[n] {
            Place::Immediate => Immediate::read(cpu, n),
            _ => Ok(*Self::address(cpu, n)?),
        }
    }
}

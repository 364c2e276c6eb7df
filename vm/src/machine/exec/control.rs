//! Steps that choose where to go within a function.

use super::operands::{Anywhere, Mode, Scalar, present};
use super::{Cell, Cpu, Exit, Flow, Step};
use crate::code::CaseArms;
use crate::heap::{Object, compare_bytes};
use std::cmp::Ordering;
use std::marker::PhantomData;

impl Cpu {
    /// Counts and takes the jump in operand `c`.
    #[inline(always)]
    pub(super) unsafe fn jump(&mut self) -> Flow {
        let cell = self.cell();
        cell.data.number += 1;
        self.transfer(cell.target())
    }
}

/// `jmp`
pub(super) struct Goto;

impl Step for Goto {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        cpu.jump()
    }
}

pub(super) trait Comparison {
    fn holds<T: PartialOrd>(a: T, b: T) -> bool;
}

macro_rules! comparisons {
    ($($name:ident $operator:tt)*) => {$(
        pub(super) struct $name;

        impl Comparison for $name {
            #[inline(always)]
            fn holds<T: PartialOrd>(a: T, b: T) -> bool {
                a $operator b
            }
        }
    )*};
}
comparisons!(Equal == Unequal != Less < AtMost <= Greater > AtLeast >=);

/// A type whose values can be compared.
pub(super) trait Comparable {
    type Slot: Scalar;
    unsafe fn test<C: Comparison>(a: Self::Slot, b: Self::Slot) -> bool;
}

impl<T: Scalar + PartialOrd> Comparable for T {
    type Slot = T;

    #[inline(always)]
    unsafe fn test<C: Comparison>(a: T, b: T) -> bool {
        C::holds(a, b)
    }
}

/// Pointers, compared as addresses.
pub(super) struct Identities;
/// Pointers, compared as strings.
pub(super) struct Strings;

impl Comparable for Identities {
    type Slot = Object;

    #[inline(always)]
    unsafe fn test<C: Comparison>(a: Object, b: Object) -> bool {
        C::holds(a.0, b.0)
    }
}

impl Comparable for Strings {
    type Slot = Object;

    #[inline(always)]
    unsafe fn test<C: Comparison>(a: Object, b: Object) -> bool {
        let asks_order = C::holds(0, 1) != C::holds(1, 0);
        let order = match a.length().cmp(&b.length()) {
            _ if a == b => Ordering::Equal,
            unequal if unequal.is_ne() && !asks_order => unequal,
            _ => compare_strings(a, b),
        };
        C::holds(order, Ordering::Equal)
    }
}

#[inline(never)]
unsafe fn compare_strings(a: Object, b: Object) -> Ordering {
    a.text().compare(b.text())
}

/// A conditional branch.
pub(super) struct Branch<T, C, A, B>(PhantomData<(T, C, A, B)>);

impl<T: Comparable, C: Comparison, A: Mode, B: Mode> Step for Branch<T, C, A, B> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        if T::test::<C>(A::read(cpu, 0)?, B::read(cpu, 1)?) { cpu.jump() } else { cpu.advance() }
    }
}

/// One way out of a `case`.
pub(in crate::machine) struct Jump {
    pub to: *mut Cell,
    pub taken: u64,
}

/// A `case`'s table. Its last jump is the default.
pub(in crate::machine) struct Switch {
    pub keys: Keys,
    pub jumps: Box<[Jump]>,
}

pub(in crate::machine) enum Keys {
    /// A jump for each value; the cell has the lowest and how many there are.
    Dense,
    /// A jump for each range.
    Sorted(CaseArms),
}

impl Cpu {
    #[inline(always)]
    unsafe fn take(&mut self, jump: *mut Jump) -> Flow {
        (*jump).taken += 1;
        self.transfer((*jump).to)
    }
}

/// `case` by direct index.
pub(super) struct DenseCase<A>(PhantomData<A>);

impl<A: Mode> Step for DenseCase<A> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let [_, lowest, count] = cpu.cell().operands;
        let index = (A::read::<i32>(cpu, 0)? as u32).wrapping_sub(lowest).min(count);
        cpu.take(cpu.cell().data.jumps.add(index as usize))
    }
}

/// A value that a `case` can search for.
pub(super) trait Key: Scalar {
    unsafe fn find(self, arms: &CaseArms) -> Option<usize>;
}

/// The arm whose range holds a key, given how a bound compares with that key.
#[inline(always)]
pub(in crate::machine) fn search<B>(
    arms: &[(B, B, u32)],
    order: impl Fn(&B) -> Ordering,
) -> Option<usize> {
    let index = arms.partition_point(|(_, highest, _)| order(highest).is_lt());
    arms.get(index).is_some_and(|(lowest, ..)| order(lowest).is_le()).then_some(index)
}

impl Key for i64 {
    #[inline(never)]
    unsafe fn find(self, arms: &CaseArms) -> Option<usize> {
        if let CaseArms::Numbers(arms) = arms {
            search(arms, |bound| bound.cmp(&self))
        } else {
            None
        }
    }
}

impl Key for i32 {
    #[inline(always)]
    unsafe fn find(self, arms: &CaseArms) -> Option<usize> {
        i64::from(self).find(arms)
    }
}

impl Key for Object {
    #[inline(never)]
    unsafe fn find(self, arms: &CaseArms) -> Option<usize> {
        let (CaseArms::Strings(arms), key) = (arms, self.text().to_str()) else { return None };
        search(arms, |bound| compare_bytes(bound.as_bytes(), key.as_bytes()))
    }
}

/// `case`, `casel` and `casec` by binary search.
pub(super) struct SortedCase<K>(PhantomData<K>);

impl<K: Key> Step for SortedCase<K> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let (key, switch) = (Anywhere::read::<K>(cpu, 0)?, &mut *cpu.cell().data.switch);
        let Keys::Sorted(arms) = &switch.keys else { std::hint::unreachable_unchecked() };
        let index = key.find(arms).unwrap_or(switch.jumps.len() - 1);
        cpu.forget_latest();
        cpu.take(switch.jumps.as_mut_ptr().add(index))
    }
}

/// `raise`
pub(super) struct Raise;

impl Step for Raise {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let exception = present(Anywhere::read(cpu, 0)?)?;
        cpu.hold(exception.retain());
        cpu.advance_and(Exit::Raise)
    }
}

/// `exit`
pub(super) struct Finish;

impl Step for Finish {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        cpu.advance_and(Exit::Finished)
    }
}

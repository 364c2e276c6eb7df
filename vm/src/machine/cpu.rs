//! The registers of the running thread, and the few things that every opcode does with them.

use super::Vm;
use super::cell::{Cell, Jump};
use super::exit::{Exit, OpResult, Trap, trap};
use super::marker::MarkerPtr;
use crate::heap::{Heap, Object, Origin};
use std::mem::MaybeUninit;

const CELL: isize = size_of::<Cell>() as isize;

/// The registers.
///
/// They are *live* while `vm` points to a VM that nothing else is using, and the rest are those of
/// its running thread, which stands at the cell `ip`. References to the VM and its heap borrow
/// from the registers, so only one exists at a time.
#[derive(Clone, Copy)]
pub struct Cpu {
    pub ip: *mut Cell,
    pub fp: *mut u8,
    pub vm: *mut Vm,
    /// The fuel, as the address that `ip` would reach by running straight on until it was spent.
    /// Moving to the next cell then uses one unit for nothing, and only a jump has sums to do.
    pub limit: isize,
    /// The last integer or pointer written to a local, and the last real; see `specialise/`.
    pub accumulator: MaybeUninit<u64>,
    pub real_accumulator: f64,
    pub marker: MarkerPtr,
}

/// How an instruction that is complete left its cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Straight,
    Jumped,
}

impl Cpu {
    pub const IDLE: Cpu = Cpu {
        ip: std::ptr::null_mut(),
        fp: std::ptr::null_mut(),
        vm: std::ptr::null_mut(),
        limit: 0,
        accumulator: MaybeUninit::uninit(),
        real_accumulator: 0.0,
        marker: MarkerPtr::NONE,
    };

    /// A copy of the registers that a VM has saved. Using the VM in any other way ends their life.
    #[inline(always)]
    pub fn of(vm: &mut Vm) -> Cpu {
        let (saved, marker) = (vm.cpu, vm.marker.as_ptr());
        Cpu { vm, marker, ..saved }
    }

    /// # Safety
    /// The registers are live.
    #[inline(always)]
    pub unsafe fn save(mut self) {
        // SAFETY: the caller's promise.
        unsafe { self.vm().cpu = self };
    }

    /// # Safety
    /// `ip` is a cell.
    #[inline(always)]
    pub unsafe fn cell(&self) -> &Cell {
        // SAFETY: cells last as long as the VM.
        unsafe { &*self.ip }
    }

    /// # Safety
    /// The registers are live.
    #[inline(always)]
    pub unsafe fn cell_mut(&mut self) -> &mut Cell {
        // SAFETY: only the running thread changes cells.
        unsafe { &mut *self.ip }
    }

    /// # Safety
    /// The registers are live.
    #[inline(always)]
    pub unsafe fn vm(&mut self) -> &mut Vm {
        // SAFETY: nothing else is using the VM.
        unsafe { &mut *self.vm }
    }

    /// # Safety
    /// The registers are live.
    #[inline(always)]
    pub unsafe fn heap(&mut self) -> &mut Heap {
        // SAFETY: the caller's promise.
        unsafe { &mut self.vm().heap }
    }

    /// Has the meter charge this instruction from now on.
    ///
    /// # Safety
    /// The registers are live.
    #[inline(always)]
    pub unsafe fn set_origin(&mut self) {
        // SAFETY: the caller's promise.
        unsafe { self.heap().meter.origin = Origin(self.cell().site.0) };
    }

    /// How many more instructions may run. It is negative after an overrun.
    #[inline(always)]
    pub fn fuel(&self) -> isize {
        self.limit.wrapping_sub(self.ip as isize) >> CELL.ilog2()
    }

    /// The dispatcher asks this after each jump, call and return. Only there can a time slice end.
    #[inline(always)]
    pub fn has_fuel(&self) -> bool {
        // A 32-bit address may wrap round when fuel is added to it.
        if cfg!(target_pointer_width = "64") {
            self.limit > self.ip as isize
        } else {
            self.fuel() > 0
        }
    }

    #[inline(always)]
    pub fn set_fuel(&mut self, fuel: isize) {
        self.limit = (self.ip as isize).wrapping_add(fuel * CELL);
    }

    /// Says that nothing will read the accumulators' values, which frees their registers.
    #[inline(always)]
    pub fn drop_accumulators(&mut self) {
        (self.accumulator, self.real_accumulator) = (MaybeUninit::uninit(), 0.0);
    }

    #[inline(always)]
    pub fn advance(&mut self) -> Route {
        self.ip = self.ip.wrapping_add(1);
        Route::Straight
    }

    /// Goes on at another cell. Every jump, call and return ends here.
    #[inline(always)]
    pub fn transfer(&mut self, to: *mut Cell) -> Route {
        let left = self.limit.wrapping_sub((self.ip as isize).wrapping_add(CELL));
        (self.ip, self.limit) = (to, left.wrapping_add(to as isize));
        Route::Jumped
    }

    /// Jumps to the instruction's label.
    ///
    /// # Safety
    /// The registers are live, and the instruction has a label.
    #[inline(always)]
    pub unsafe fn jump(&mut self) -> Route {
        // SAFETY: the caller's promise.
        let to = unsafe { self.cell_mut().jump() }.take();
        self.transfer(to)
    }

    /// Puts an owned reference in a slot and drops the one that was there, as an instruction's
    /// last act.
    ///
    /// # Safety
    /// The registers are live, and the slot holds a counted pointer or nil.
    #[inline(always)]
    pub unsafe fn assign(&mut self, slot: *mut Object, object: Object) -> OpResult {
        self.accumulator = MaybeUninit::new(object.0 as u64);
        // SAFETY: the caller's promise.
        unsafe { self.release(slot.replace(object), Trap::Free) }
    }

    /// Drops a reference. If it was the last, this is the trap `then`, which frees the object.
    ///
    /// # Safety
    /// The registers are live, and the reference is counted or nil.
    #[inline(always)]
    pub unsafe fn release(&mut self, object: Object, then: Trap) -> OpResult {
        // SAFETY: the caller's promise.
        unsafe {
            if object.decrement() {
                self.vm().held = object;
                return trap(then);
            }
        }
        Ok(())
    }

    /// Tells an observer that the instruction at `ip` is running.
    ///
    /// # Safety
    /// The registers are live.
    #[inline(always)]
    pub unsafe fn mark(&self) {
        // SAFETY: the VM keeps its marker alive.
        unsafe { self.marker.set_running(self.ip) };
    }

    /// # Safety
    /// The registers are live.
    #[inline(always)]
    pub unsafe fn call_handler(self) -> Exit {
        let Cpu { ip, fp, vm, limit, accumulator, real_accumulator, marker } = self;
        // SAFETY: a cell's handler was chosen for it, and takes live registers.
        unsafe { (self.cell().handler)(ip, fp, vm, limit, accumulator, real_accumulator, marker) }
    }
}

impl Jump {
    /// Counts the jump, and gives where it goes.
    #[inline(always)]
    pub fn take(&mut self) -> *mut Cell {
        self.taken += 1;
        self.to
    }
}

/// Whether [`host_stack`] works here. Where it does not, every handler returns to the loop.
pub const CAN_READ_HOST_STACK: bool =
    cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)));

/// The host's stack pointer, or 0.
#[inline(always)]
pub fn host_stack() -> usize {
    #[allow(unused_mut, unused_assignments)]
    let mut address = 0;
    // SAFETY: this only copies a register.
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    unsafe {
        std::arch::asm!("mov {:r}, rsp", out(reg) address, options(nomem, nostack, preserves_flags));
    }
    // SAFETY: this only copies a register.
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    unsafe {
        std::arch::asm!("mov {:x}, sp", out(reg) address, options(nomem, nostack, preserves_flags));
    }
    address
}

/// Gives `arm` back by way of a jump, which the processor predicts.
///
/// Every operand is found through `ip`. If `ip` were worked out from the value that a `case` tests,
/// nothing after the `case` could start until that value was known.
#[inline(always)]
pub fn predicted(arm: usize) -> usize {
    macro_rules! by_jump {
        ($($n:literal)*) => {
            match arm {
                $($n => opaque($n),)*
                _ => arm,
            }
        };
    }
    by_jump!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
}

/// Hides a constant, so that the compiler cannot turn it back into what it was compared with.
#[inline(always)]
#[allow(unused_mut)]
fn opaque(mut value: usize) -> usize {
    // SAFETY: it is only a comment.
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    unsafe {
        std::arch::asm!("/* {} */", inout(reg) value, options(nomem, nostack, preserves_flags));
    }
    value
}

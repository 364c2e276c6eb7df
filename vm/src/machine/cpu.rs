//! The registers of the running thread, and the few things that every opcode does with them.

use super::cell::{Cell, Jump};
use super::exit::{Exit, OpResult, Trap, trap};
use super::{Doing, Vm};
use crate::heap::{Heap, Object};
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
    };

    /// A copy of the registers that a VM has saved. Using the VM in any other way ends their life.
    #[inline(always)]
    pub fn of(vm: &mut Vm) -> Cpu {
        let saved = vm.cpu;
        Cpu { vm, ..saved }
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

    /// How many more instructions may run. It is negative after an overrun.
    #[inline(always)]
    pub fn fuel(&self) -> isize {
        self.limit.wrapping_sub(self.ip as isize) >> CELL.ilog2()
    }

    #[inline(always)]
    pub fn set_fuel(&mut self, fuel: isize) {
        self.limit = (self.ip as isize).wrapping_add(fuel * CELL);
    }

    #[inline(always)]
    pub fn advance(&mut self) -> Route {
        self.ip = self.ip.wrapping_add(1);
        Route::Straight
    }

    /// Goes on at another cell. Every jump, call and return ends here, and only here can a time
    /// slice end.
    #[inline(always)]
    pub fn transfer(&mut self, to: *mut Cell) -> OpResult<Route> {
        let left = self.limit.wrapping_sub((self.ip as isize).wrapping_add(CELL));
        (self.ip, self.limit) = (to, left.wrapping_add(to as isize));
        if left <= 0 { trap(Trap::Exit(Exit::Checkpoint)) } else { Ok(Route::Jumped) }
    }

    /// Jumps to the instruction's label.
    ///
    /// # Safety
    /// The registers are live, and the instruction has a label.
    #[inline(always)]
    pub unsafe fn jump(&mut self) -> OpResult<Route> {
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

    /// Marks where the thread is, and calls the handler there.
    ///
    /// # Safety
    /// The registers are live.
    #[inline(always)]
    pub unsafe fn call_handler(mut self) -> Exit {
        let Cpu { ip, fp, vm, limit, accumulator, real_accumulator } = self;
        // SAFETY: a cell's handler was chosen for it, and takes live registers.
        unsafe {
            self.vm().marker.set(ip, Doing::Running);
            (self.cell().handler)(ip, fp, vm, limit, accumulator, real_accumulator)
        }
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

/// The host's stack pointer. Where it cannot be read this is 0, which is never above a floor, so
/// every handler returns to the loop.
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

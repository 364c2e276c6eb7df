//! The loops that run instructions. Start reading here.
//!
//! [`run_stamped`](Vm::run_stamped) lets a probe time each opcode, and [`run_free`](Vm::run_free)
//! goes at full speed. Both run the same functions from [`ops`], so a program cannot tell them
//! apart. `docs/one-opcode.md` follows `i++` through them.

use super::cpu::Cpu;
use super::exit::Exit;
use super::probe::{Probe, Site};
use super::{Doing, Vm, ops, slow_path};

/// How a VM goes from one instruction to the next when it runs free. Only speed depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dispatch {
    /// A loop looks up each opcode's function, which then works out where its operands are.
    Loop,
    /// Each instruction has a handler made for its operands, which jumps straight to the next.
    Threaded,
    /// As `Threaded`, and common sequences of instructions share one handler.
    #[default]
    Fused,
}

/// How much of the host's stack threaded handlers may use before they return to the loop.
const HOST_STACK_ALLOWANCE: usize = 8 << 10;

impl Vm {
    /// What [`set_dispatch`](Self::set_dispatch) chose.
    pub fn dispatch(&self) -> Dispatch {
        self.program.dispatch
    }

    /// Runs up to `steps` instructions, and tells the probe before and after each. Gives why it
    /// stopped.
    ///
    /// # Safety
    /// `self.cpu` holds the registers of the running thread, which stands at an instruction.
    #[inline(always)]
    pub(super) unsafe fn run_stamped(&mut self, probe: &mut impl Probe, mut steps: u64) -> Exit {
        loop {
            // SAFETY: the thread stands at an instruction, as it does again after `Exit::Next`.
            let (site, routine) = unsafe { (self.next_site(), ops::routine(self.cpu.cell())) };
            probe.executing();
            // SAFETY: that is the instruction's own routine.
            let exit = unsafe { self.execute(routine) };
            if !exit.has_run() {
                return exit;
            }
            probe.executed(site, self);
            steps -= 1;
            // SAFETY: as above.
            if exit != Exit::Next || steps == 0 || probe.stops_before(unsafe { self.next_site() }) {
                return exit;
            }
        }
    }

    /// Runs until a jump finds the fuel spent, or the thread needs the scheduler.
    ///
    /// # Safety
    /// As for [`run_stamped`](Self::run_stamped).
    #[inline(always)]
    pub(super) unsafe fn run_free(&mut self) -> Exit {
        // A handler ends by calling the next one, and an optimiser makes that call a jump. Where
        // it has not, the calls pile up until they reach this floor, and then all return here.
        self.host_stack_floor = super::cpu::host_stack().saturating_sub(HOST_STACK_ALLOWANCE);
        loop {
            // SAFETY: the thread stands at an instruction, as it does again after `Exit::Next`.
            let exit = unsafe {
                match self.program.dispatch {
                    Dispatch::Loop => self.execute_next(),
                    Dispatch::Threaded | Dispatch::Fused => Cpu::of(self).call_handler(),
                }
            };
            if exit != Exit::Next {
                return exit;
            }
        }
    }

    /// One turn of the plain loop.
    ///
    /// # Safety
    /// As for [`run_stamped`](Self::run_stamped).
    #[inline(never)]
    unsafe fn execute_next(&mut self) -> Exit {
        self.marker.set(self.cpu.ip, Doing::Running);
        // SAFETY: the thread stands at this cell.
        unsafe {
            match self.cpu.cell() {
                cell if cell.is_watched => Exit::Watched,
                cell => self.execute(ops::routine(cell)),
            }
        }
    }

    /// Runs one instruction, with any slow work that it needs.
    ///
    /// # Safety
    /// The running thread stands at an instruction, and `routine` is the one for it.
    #[inline(always)]
    unsafe fn execute(&mut self, routine: ops::Routine) -> Exit {
        // SAFETY: the caller's promise, which still holds when the instruction is to be retried.
        unsafe {
            while let Err(trap) = routine(self) {
                if let Some(exit) = slow_path::serve_saved(self, trap) {
                    return exit;
                }
            }
        }
        Exit::Next
    }

    /// # Safety
    /// The running thread stands at an instruction.
    #[inline(always)]
    pub(super) unsafe fn next_site(&self) -> Site {
        // SAFETY: the caller's promise.
        unsafe { self.cpu.cell().site }
    }
}

//! Serving a [`Trap`]: the rare or slow parts of an instruction's work.

use super::cell::{Detail, Jump};
use super::cpu::Cpu;
use super::exit::{Exit, Trap};
use super::frame::Handle;
use super::probe::Callee;
use super::{Doing, Vm};
use crate::outcome::Fault;

/// Serves a trap. Gives `None` if the instruction must then be run again.
///
/// # Safety
/// The registers are live, and are as the function that gave `trap` left them.
#[inline(always)]
pub unsafe fn serve(cpu: &mut Cpu, trap: Trap) -> Option<Exit> {
    let (ip, fp) = (cpu.ip, cpu.fp);
    // SAFETY: each trap comes only from opcodes whose cell, and `held`, are as its arm needs.
    let exit = unsafe {
        match trap {
            Trap::Free | Trap::FreeAndRetry | Trap::FreeLater => {
                cpu.set_origin();
                let vm = cpu.vm();
                vm.marker.set(ip, Doing::Freeing);
                if trap == Trap::FreeLater {
                    vm.heap.free_dying()
                } else {
                    vm.heap.free(vm.held)
                }
                (trap != Trap::FreeAndRetry).then_some(Exit::Next)?
            }
            Trap::Refill => {
                let (header, slots) = (cpu.cell().type_info().header, cpu.cell().slots_allocated());
                cpu.set_origin();
                if cpu.heap().refill(header, slots.unwrap_or(0)).is_ok() {
                    // To collect any later would make the moment depend on the probe.
                    let is_due = header.class != 0 && cpu.heap().collection_is_due();
                    return is_due.then_some(Exit::Interrupted);
                }
                Exit::OutOfMemory
            }
            Trap::GrowStack => match cpu.vm().grow_stack(ip, fp) {
                Some(moved) => {
                    cpu.fp = moved;
                    return None;
                }
                None => Exit::StackOverflow,
            },
            Trap::CacheMiss => call_uncached(cpu)?,
            Trap::Exit(exit) if exit.is_midway() => exit,
            Trap::Exit(exit) => return Some(exit),
        }
    };
    cpu.advance();
    Some(exit)
}

/// [`serve`], for registers that are saved in the VM.
///
/// # Safety
/// As for [`serve`].
#[cold]
pub unsafe fn serve_saved(vm: &mut Vm, trap: Trap) -> Option<Exit> {
    let mut cpu = Cpu::of(vm);
    // SAFETY: the caller's promise.
    unsafe {
        let exit = serve(&mut cpu, trap);
        cpu.save();
        exit
    }
}

/// Finds the callee of an `mcall`. A built-in function is called at once. A compiled one is put in
/// the cell's cache, where the instruction will find it when it is run again.
///
/// # Safety
/// The registers are live and stand at an `mcall`, whose handle is in `held`.
#[inline(always)]
unsafe fn call_uncached(cpu: &mut Cpu) -> Option<Exit> {
    let (ip, fp) = (cpu.ip, cpu.fp);
    // SAFETY: the handle has the member that the call names, as `load` checked.
    unsafe {
        let (site, vm) = (cpu.cell().site, cpu.vm());
        let (handle, call) = (Handle::read(vm.held), vm.program.call_site(site));
        let target = *handle.member(call.member).targets;
        match target.callee {
            None => Some(Exit::Fault(Fault::NilModule)),
            Some(callee @ Callee::Native(native)) => {
                call.count(callee, 1);
                Some(vm.call_native(native, ip, fp))
            }
            Some(Callee::Function(_)) => {
                let evicted = *(*ip).callee_entry();
                if let Some(callee) = vm.program.callee_of(evicted) {
                    vm.program.call_site(site).count(callee, evicted.taken);
                }
                let (extent, entry) = (target.extent, Jump { to: target.entry, taken: 0 });
                (*ip).detail = Detail::Call { extent, entry, targets: handle.targets };
                None
            }
        }
    }
}

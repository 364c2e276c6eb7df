//! Threads and channels. The waiting and waking are in `thread/`.

use super::arrays::size;
use super::calls::{member_function, open_frame, own_function};
use super::operand::present;
use crate::heap::Object;
use crate::machine::cpu::Cpu;
use crate::machine::exit::{Exit, OpResult, Trap};

/// # Safety
/// Running `spawn`.
#[inline(always)]
pub unsafe fn spawn(cpu: &mut Cpu) -> OpResult {
    let (site, function, frame) = (cpu.cell().site, own_function(cpu), open_frame(cpu));
    cpu.vm().spawn(site, function, frame.cast())
}

/// # Safety
/// Running `mspawn`.
#[inline(always)]
pub unsafe fn mspawn(cpu: &mut Cpu, a: Object) -> OpResult {
    let (site, function, frame) = (cpu.cell().site, member_function(cpu, a)?, open_frame(cpu));
    cpu.vm().spawn(site, function, frame.cast())
}

#[inline]
pub fn exit() -> OpResult {
    Err(Trap::Exit(Exit::Finished))
}

/// # Safety
/// Running `newcw` or one of its like.
#[inline(always)]
pub unsafe fn newc(cpu: &mut Cpu, a: i32, c: *mut Object) -> OpResult {
    let (ty, heap) = (*cpu.cell().type_info(), cpu.heap());
    let channel = heap.channel(ty.shape, ty.slots.into(), size(a)?)?;
    heap.replace(c, channel);
    Ok(())
}

/// # Safety
/// Running `send`.
#[inline(always)]
pub unsafe fn send(cpu: &mut Cpu, a: *mut u8, c: Object) -> OpResult {
    cpu.vm().communicate::<true>(present(c)?, a)
}

/// # Safety
/// Running `recv`.
#[inline(always)]
pub unsafe fn recv(cpu: &mut Cpu, a: Object, c: *mut u8) -> OpResult {
    cpu.vm().communicate::<false>(present(a)?, c)
}

/// # Safety
/// Running `alt`.
#[inline(always)]
pub unsafe fn alt(cpu: &mut Cpu, c: *mut i32) -> OpResult {
    let (site, arms, fp) = (cpu.cell().site, cpu.cell().index(), cpu.fp);
    cpu.vm().alternate::<true>(site, arms, fp, c)
}

/// # Safety
/// Running `nbalt`.
#[inline(always)]
pub unsafe fn nbalt(cpu: &mut Cpu, c: *mut i32) -> OpResult {
    let (site, arms, fp) = (cpu.cell().site, cpu.cell().index(), cpu.fp);
    cpu.vm().alternate::<false>(site, arms, fp, c)
}

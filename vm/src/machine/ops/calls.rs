//! Calls, returns, exceptions and modules. `frame.rs` shows how a stack is laid out.

use super::operand::present;
use crate::heap::{Object, SLOT, Str};
use crate::machine::cell::Cell;
use crate::machine::cpu::{Cpu, Route};
use crate::machine::exit::{Exit, OpResult, Trap, fault, trap};
use crate::machine::frame::{FRAME_HEADER, FrameHeader, Handle};
use crate::outcome::Fault;
use crate::work;

/// Lowering has already chosen the frame's place, and it is already zero.
#[inline]
pub fn frame() {}

#[inline]
pub fn mframe(a: Object) -> OpResult {
    loaded(a).map(drop)
}

#[inline]
pub fn mframe_reference(a: Object) -> OpResult {
    present(a).map(drop)
}

/// # Safety
/// Running `lea`.
#[inline(always)]
pub unsafe fn lea(cpu: &mut Cpu, a: *mut u8) {
    (*open_frame(cpu)).result = a;
}

/// # Safety
/// Running `call`.
#[inline(always)]
pub unsafe fn call(cpu: &mut Cpu) -> OpResult<Route> {
    let frame = room_for_callee(cpu)?;
    Ok(enter(cpu, frame))
}

/// The cell remembers its last callee, so that only a call to another has to look it up.
///
/// # Safety
/// Running `mcall`.
#[inline(always)]
pub unsafe fn mcall(cpu: &mut Cpu, a: Object) -> OpResult<Route> {
    let handle = Handle::read(loaded(a)?);
    if handle.targets != cpu.cell().cached_targets() {
        cpu.vm().held = a;
        return trap(Trap::CacheMiss);
    }
    let frame = room_for_callee(cpu)?;
    std::hint::assert_unchecked(!handle.instance.is_nil());
    (*frame).caller_instance = std::mem::replace(&mut cpu.vm().instance, handle.instance.retain());
    Ok(enter(cpu, frame))
}

/// # Safety
/// Running `ret`.
#[inline(always)]
pub unsafe fn ret(cpu: &mut Cpu) -> OpResult<Route> {
    cpu.set_origin();
    let (site, fp, vm) = (cpu.cell().site, cpu.fp, cpu.vm());
    let function = vm.program.function_at(site);
    vm.heap.clear(fp, &function.pointers);
    let locals = work::BYTE.of(function.bytes - FRAME_HEADER);
    vm.heap.add_work(locals + work::FREED_POINTER.of(function.pointers.len()));
    leave(cpu, cpu.cell().frame_info().bytes as usize)
}

/// With a bound on the frame's size, its pointers fit a mask and a few stores clear it.
///
/// # Safety
/// Running `ret`, in a frame of at most `SLOTS` slots.
#[inline(always)]
pub unsafe fn ret_small<const SLOTS: usize>(cpu: &mut Cpu) -> OpResult<Route> {
    debug_assert!(cpu.cell().frame_info().bytes as usize <= SLOTS * SLOT);
    let mut pointers = cpu.cell().frame_info().pointers;
    while pointers != 0 {
        let slot = cpu.fp.add(pointers.trailing_zeros() as usize * SLOT).cast::<Object>();
        cpu.release(slot.replace(Object::NIL), Trap::FreeAndRetry)?;
        pointers &= pointers - 1;
    }
    leave(cpu, SLOTS * SLOT)
}

/// # Safety
/// Running `raise`.
#[inline(always)]
pub unsafe fn raise(cpu: &mut Cpu, a: Object) -> OpResult {
    cpu.vm().held = present(a)?.retain();
    Err(Trap::Exit(Exit::Raise))
}

/// # Safety
/// Running `load`.
#[inline(always)]
pub unsafe fn load(cpu: &mut Cpu, a: Str, c: *mut Object) -> OpResult {
    let (site, interface) = (cpu.cell().site, cpu.cell().index());
    cpu.vm().load(site, interface, a, c)
}

/// # Safety
/// Running `movpc` of one of this module's functions.
#[inline(always)]
pub unsafe fn movpc(cpu: &mut Cpu, c: *mut Object) -> OpResult {
    let function = own_function(cpu).allocate(cpu.heap())?;
    cpu.heap().replace(c, function);
    Ok(())
}

/// # Safety
/// Running `movpc` of a member of the module `a`.
#[inline(always)]
pub unsafe fn movpc_member(cpu: &mut Cpu, a: Object, c: *mut Object) -> OpResult {
    let function = member_function(cpu, a)?.allocate(cpu.heap())?;
    cpu.heap().replace(c, function);
    Ok(())
}

/// # Safety
/// Running an instruction that names one of this module's functions.
#[inline(always)]
pub unsafe fn own_function(cpu: &mut Cpu) -> Handle {
    Handle { instance: cpu.vm().instance, targets: cpu.cell().function() }
}

/// # Safety
/// Running an instruction that names a member of `module`.
#[inline(always)]
pub unsafe fn member_function(cpu: &Cpu, module: Object) -> OpResult<Handle> {
    Ok(Handle::read(loaded(module)?).member(cpu.cell().index()))
}

#[inline(always)]
fn loaded(module: Object) -> OpResult<Object> {
    if module.is_nil() { fault(Fault::NilModule) } else { Ok(module) }
}

/// # Safety
/// Running `lea`, a call or a `spawn`.
#[inline(always)]
pub unsafe fn open_frame(cpu: &Cpu) -> *mut FrameHeader {
    cpu.fp.add(cpu.cell().open_frame_offset()).cast()
}

/// The open frame, once the stack has room for all that the callee needs.
///
/// # Safety
/// Running a call that has changed nothing yet, since it may be run again.
#[inline(always)]
unsafe fn room_for_callee(cpu: &mut Cpu) -> OpResult<*mut FrameHeader> {
    let frame = open_frame(cpu);
    if frame.cast::<u8>().wrapping_add(cpu.cell().callee_extent()) > cpu.vm().stack_end {
        return trap(Trap::GrowStack);
    }
    Ok(frame)
}

/// # Safety
/// Running a call, whose callee has room at `frame`.
#[inline(always)]
unsafe fn enter(cpu: &mut Cpu, frame: *mut FrameHeader) -> Route {
    (*frame).resume = cpu.ip.add(1);
    cpu.fp = frame.cast();
    let entry = cpu.cell_mut().callee_entry().take();
    go_to_function(cpu, entry)
}

/// Goes back to the caller and its module, and leaves `bytes` of zeroes where the frame was.
///
/// # Safety
/// Running a `ret` that has dropped the frame's pointers.
#[inline(always)]
unsafe fn leave(cpu: &mut Cpu, bytes: usize) -> OpResult<Route> {
    let Some((resume, callers_frame)) = FrameHeader::caller(cpu.fp) else {
        return trap(Trap::Exit(Exit::Finished));
    };
    let callers_instance = &raw mut (*cpu.fp.cast::<FrameHeader>()).caller_instance;
    if !(*callers_instance).is_nil() {
        let own = std::mem::replace(&mut cpu.vm().instance, callers_instance.replace(Object::NIL));
        std::hint::assert_unchecked(!own.is_nil());
        cpu.release(own, Trap::FreeAndRetry)?;
    }
    debug_assert!(cpu.fp.add(bytes) <= cpu.vm().stack_end);
    cpu.fp.write_bytes(0, bytes);
    cpu.fp = callers_frame;
    Ok(go_to_function(cpu, resume))
}

/// # Safety
/// Running a call or `ret`, which goes on at the cell `to`.
#[inline(always)]
unsafe fn go_to_function(cpu: &mut Cpu, to: *mut Cell) -> Route {
    cpu.drop_accumulators();
    if cpu.vm().stretch.has_room() {
        std::hint::cold_path();
        let (from, limit, vm) = (cpu.ip, cpu.limit, cpu.vm());
        vm.stretch.log(from, to, limit, vm.heap.meter.work);
    }
    cpu.transfer(to)
}

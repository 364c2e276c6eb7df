//! Steps that call and return.
//!
//! A callee's frame lies directly above its caller's, at an offset fixed when the code is lowered,
//! so arguments are written like any local. The stack above the open frames is all zeroes: `ret`
//! leaves it so, and `frame` and `call` have nothing to clear.

use super::operands::{Anywhere, Mode};
use super::{Cell, Cpu, Exit, Flow, Step, unlikely};
use crate::code::{Module, Op};
use crate::heap::{Allocated, Heap, Object, SLOT, Shape};
use crate::machine::{Callee, Vm};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::marker::PhantomData;

/// The start of every frame.
#[repr(C)]
pub(in crate::machine) struct FrameHeader {
    /// The cell after the call, whose operands say where the caller's frame is. Null at the
    /// bottom of a stack.
    pub resume: *mut Cell,
    pub result: *mut u8,
    /// The caller's module data, if `resume` is marked with [`CROSSES_MODULE`].
    pub caller: Object,
}

pub(in crate::machine) const FRAME_HEADER: usize = size_of::<FrameHeader>();
pub(in crate::machine) const CROSSES_MODULE: usize = 1;
/// How far past a frame's end `ret` may write zeroes.
pub(in crate::machine) const RETURN_SLACK: usize = 256;

impl FrameHeader {
    pub fn crosses_module(&self) -> bool {
        self.resume.addr() & CROSSES_MODULE != 0
    }

    /// Where the caller goes on, and its frame.
    #[inline(always)]
    pub unsafe fn caller_registers(&self) -> Option<(*mut Cell, *mut u8)> {
        let resume = self.resume.map_addr(|address| address & !CROSSES_MODULE);
        let frame = (&raw const *self).cast_mut().cast::<u8>();
        (!resume.is_null()).then(|| (resume, frame.sub((*resume.sub(1)).operands[1] as usize)))
    }
}

/// A function that a handle can reach.
#[derive(Clone, Copy)]
pub(in crate::machine) struct Target {
    /// Null unless it is compiled code.
    pub entry: *mut Cell,
    /// The stack that it needs, from the start of its frame.
    pub extent: u32,
    /// `None` for a member that the module lacks.
    pub callee: Option<Callee>,
}

/// What an `mcall` or `mspawn` needs that does not fit its cell.
pub(in crate::machine) struct CallSite {
    pub counts: CallCounts,
    /// The frame offsets of the arguments that are pointers.
    pub pointers: Box<[u32]>,
    /// The frame's size, up to the last argument.
    pub bytes: usize,
    /// The calling module, and the entry in its calls.
    pub module: Module,
    pub call: u32,
}

/// How often a site has called each function. Most only ever call one.
#[derive(Default)]
pub(in crate::machine) struct CallCounts {
    first: Option<(Callee, u64)>,
    others: IndexMap<Callee, u64, FxBuildHasher>,
}

impl CallCounts {
    #[inline(always)]
    pub fn add(&mut self, callee: Callee) {
        match &mut self.first {
            Some((first, count)) if *first == callee => *count += 1,
            _ => self.add_other(callee),
        }
    }

    #[inline(never)]
    fn add_other(&mut self, callee: Callee) {
        match self.first {
            None => self.first = Some((callee, 1)),
            Some(_) => *self.others.entry(callee).or_default() += 1,
        }
    }

    pub fn to_vec(&self) -> Vec<(Callee, u64)> {
        self.first.into_iter().chain(self.others.iter().map(|(&callee, &n)| (callee, n))).collect()
    }
}

/// A module handle: the instance's data, and a target for each member. A function reference is a
/// handle with one member.
pub(in crate::machine) unsafe fn handle(
    heap: &mut Heap,
    instance: Object,
    targets: *const Target,
) -> Allocated {
    let handle = heap.record(Shape::LINK, 2)?;
    *handle.slot(0) = instance.retain();
    *handle.slot(1) = targets;
    Ok(handle)
}

/// The instance and target that the handle in `a` gives for the member in `extra`.
#[inline(always)]
pub(super) unsafe fn member<A: Mode>(cpu: &Cpu) -> Flow<(Object, *const Target)> {
    let handle: Object = A::read(cpu, 0)?;
    if handle.is_nil() {
        return unlikely(Exit::NilModule);
    }
    Ok((*handle.slot(0), (*handle.slot::<*const Target>(1)).add(cpu.cell().extra as usize)))
}

impl Cpu {
    /// The frame that this instruction opens, fills or calls.
    #[inline(always)]
    unsafe fn open_frame(&self) -> *mut FrameHeader {
        self.fp.add(self.cell().operands[1] as usize).cast()
    }

    #[inline(always)]
    unsafe fn require_stack(&mut self, frame: *mut FrameHeader, extent: u32) -> Flow {
        let end = frame.cast::<u8>().wrapping_add(extent as usize);
        if end > self.vm().stack_end {
            self.hold(Object(end));
            return unlikely(Exit::GrowStack);
        }
        Ok(())
    }
}

/// `nop`, and `frame`, whose work was done by lowering.
pub(super) struct Nothing;

impl Step for Nothing {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        cpu.advance()
    }
}

/// `mframe`. `extra` is 1 if it goes through a function reference.
pub(super) struct OpenModuleFrame<A>(PhantomData<A>);

impl<A: Mode> Step for OpenModuleFrame<A> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        if A::read::<Object>(cpu, 0)?.is_nil() {
            return unlikely(if cpu.cell().extra == 0 {
                Exit::NilModule
            } else {
                Exit::NilDereference
            });
        }
        cpu.advance()
    }
}

/// `lea`
pub(super) struct PlaceResult<A>(PhantomData<A>);

impl<A: Mode> Step for PlaceResult<A> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        (*cpu.open_frame()).result = A::address(cpu, 0)?;
        cpu.advance()
    }
}

/// `call`, with the callee's extent in operand `a`.
pub(super) struct Call;

impl Step for Call {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let frame = cpu.open_frame();
        cpu.require_stack(frame, cpu.cell().operands[0])?;
        (*frame).resume = cpu.ip.add(1);
        cpu.fp = frame.cast();
        cpu.jump()
    }
}

/// `mcall`
pub(super) struct CallModule<A>(PhantomData<A>);

impl<A: Mode> Step for CallModule<A> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let ((instance, target), frame) = (member::<A>(cpu)?, cpu.open_frame());
        let (vm, call) = (cpu.vm(), &mut *cpu.cell().data.call);
        cpu.forget_latest();
        let Some(callee) = (*target).callee else { return unlikely(Exit::NilModule) };
        if let Callee::Native(native) = callee {
            call.counts.add(callee);
            let exit = vm.call_native(native, cpu.ip, frame);
            cpu.latest = vm.cpu.latest;
            return if exit == Exit::Next { cpu.advance() } else { cpu.advance_and(exit) };
        }
        cpu.require_stack(frame, (*target).extent)?;
        call.counts.add(callee);
        (*frame).resume = cpu.ip.add(1);
        if instance != vm.instance {
            (*frame).resume = (*frame).resume.map_addr(|address| address | CROSSES_MODULE);
            (*frame).caller = std::mem::replace(&mut vm.instance, instance.retain());
        }
        cpu.fp = frame.cast();
        cpu.transfer((*target).entry)
    }
}

/// `spawn` and `mspawn`. For the first, the function's number is in `extra`.
pub(super) struct Spawn;

impl Step for Spawn {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let (vm, cell) = (cpu.vm(), cpu.cell());
        let (instance, target) = match cell.op {
            Op::Spawn => (vm.instance, vm.program.target(cell.extra)),
            _ => member::<Anywhere>(cpu)?,
        };
        vm.spawn(instance, target, cell.data.call, cpu.open_frame())?;
        cpu.advance_afresh()
    }
}

/// `ret` from a frame of at most `BYTES`, with a mask of its pointer slots in the cell's data.
/// With 0 bytes, the frame is too large for that, and the function's own table is used.
pub(super) struct Return<const BYTES: usize, const POINTERS: bool>;

impl<const BYTES: usize, const POINTERS: bool> Step for Return<BYTES, POINTERS> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        let mut pointers = if POINTERS { cpu.cell().data.number } else { 0 };
        std::hint::assert_unchecked(!POINTERS || pointers != 0);
        while pointers != 0 {
            let object = *cpu.fp.cast::<Object>().add(pointers.trailing_zeros() as usize);
            if object.forget() {
                cpu.hold(object);
                return cpu.resume_return(pointers);
            }
            pointers &= pointers - 1;
        }
        if BYTES == 0 {
            let function = cpu.vm().program.function_at(cpu.cell().site);
            cpu.vm().heap.clear(cpu.fp, &function.pointers);
        }
        let header = &*cpu.fp.cast::<FrameHeader>();
        if header.crosses_module() {
            return Err(Exit::LeaveModule);
        }
        let (resume, bytes) = (header.resume, cpu.cell().extra as usize);
        cpu.fp.write_bytes(0, if BYTES == 0 { bytes } else { BYTES });
        cpu.fp = cpu.fp.sub((*resume.sub(1)).operands[1] as usize);
        cpu.transfer(resume)
    }
}

impl Cpu {
    /// Clears the pointers that `ret` has dropped, up to the lowest of `remaining`, so that it can
    /// start again once that one is freed.
    #[inline(always)]
    unsafe fn resume_return(&mut self, remaining: u64) -> Flow {
        let mut dropped = self.cell().data.number & !(remaining & (remaining - 1));
        while dropped != 0 {
            *self.fp.add(dropped.trailing_zeros() as usize * SLOT).cast() = Object::NIL;
            dropped &= dropped - 1;
        }
        Err(Exit::FreeFirst)
    }
}

impl Vm {
    /// The rest of a `ret` that goes back to another module, or ends its thread.
    pub(super) unsafe fn leave_module(&mut self) -> Flow {
        let header = &*self.cpu.fp.cast::<FrameHeader>();
        let (caller, registers) = (header.caller, header.caller_registers());
        let bytes = self.cpu.cell().extra as usize;
        let Some((resume, frame)) = registers else {
            self.cpu.fp.add(FRAME_HEADER).write_bytes(0, bytes - FRAME_HEADER);
            return self.cpu.advance_and(Exit::Finished);
        };
        self.cpu.fp.write_bytes(0, bytes);
        self.heap.replace(&raw mut self.instance, caller);
        self.cpu.fp = frame;
        self.cpu.transfer(resume)
    }
}

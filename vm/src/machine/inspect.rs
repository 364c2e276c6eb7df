//! Looking at a VM that is not running: its code, threads, frames and values.
//!
//! Values are read by what the heap knows of them, not by their declared types, so nothing here
//! can misread memory, even for a variable that has not been set yet.

use super::exec::{Cpu, FRAME_HEADER};
use super::link::SiteInfo;
use super::thread::{Activation, Thread};
use super::{Callee, Site, ThreadId, ThreadState, Vm};
use crate::code::{Function, Instruction, Kind, Module, Op, Operand, Role};
use crate::heap::{Form, Object, SLOT, Shape};
use std::borrow::Cow;

impl Vm {
    /// The modules that have been loaded. Sites and functions are numbered in this order.
    pub fn modules(&self) -> impl ExactSizeIterator<Item = &Module> {
        self.program.modules.iter().map(|loaded| &loaded.module)
    }

    /// How many instructions have been loaded.
    pub fn site_count(&self) -> usize {
        self.program.sites.len()
    }

    /// The module, the function's place in it, and the instruction's place in that.
    pub fn locate(&self, site: Site) -> (&Module, usize, usize) {
        let function = self.program.function_at(site);
        let pc = site.index() - function.first_site.index();
        (self.program.module_at(site), function.index as usize, pc)
    }

    pub fn instruction(&self, site: Site) -> &Instruction {
        let (module, function, pc) = self.locate(site);
        &module.functions[function].instructions[pc]
    }

    /// Whether threaded code reaches this instruction from the last without a dispatch.
    pub fn is_fused(&self, site: Site) -> bool {
        self.program.sites[site.index()].is_fused
    }

    /// The instructions that one dispatch to this one runs, in order. All are on its line.
    pub fn fused_group(&self, first: Site) -> impl Iterator<Item = Site> {
        // SAFETY: cells last as long as the program, and a `jmp` has a target.
        let next = |&site: &Site| unsafe {
            let cell = &*self.program.sites[site.index()].cell;
            Some(if cell.op == Op::Jmp { (*cell.target()).site } else { Site(site.0 + 1) })
        };
        let length = self.program.sites[first.index()].group_length;
        std::iter::successors(Some(first), next).take(length.into())
    }

    /// Such as `fib` or `Sys.read`.
    pub fn callee_name(&self, callee: Callee) -> String {
        match callee {
            Callee::Function(id) => {
                self.program.source_of(&self.program.functions[id as usize]).name.to_string()
            }
            Callee::Native(id) => {
                let native = &self.program.natives[id as usize];
                format!("{}.{}", native.module, native.name)
            }
        }
    }

    /// Every thread, in no particular order.
    pub fn threads(&self) -> impl Iterator<Item = (ThreadId, ThreadState)> {
        self.threads.live().map(|thread| (thread.identity(), thread.state))
    }

    /// The thread that will run the next instruction, if that is settled.
    #[inline]
    pub fn current_thread(&self) -> Option<ThreadId> {
        self.threads.current.map(|slot| self.threads.get(slot).identity())
    }

    /// A thread's frames, innermost first. Within [`Probe::executed`](crate::Probe::executed) the
    /// running thread has none, since its registers are in use.
    pub fn frames(&self, thread: u32) -> impl Iterator<Item = Frame<'_>> {
        let thread = self.threads.slot_of(thread).map(|slot| self.threads.get(slot));
        let settled = thread.filter(|thread| self.schedule.tracing != Some(thread.slot));
        settled.into_iter().flat_map(move |thread| {
            let frame = move |(depth, at)| Frame { vm: self, thread, at, is_top: depth == 0 };
            thread.activations().enumerate().map(frame)
        })
    }
}

/// One function's activation.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    vm: &'a Vm,
    thread: &'a Thread,
    at: Activation,
    is_top: bool,
}

impl<'a> Frame<'a> {
    /// The instruction in progress or, in the top frame of a ready thread, the next to run.
    pub fn site(&self) -> Site {
        self.at.site()
    }

    pub fn module(&self) -> &'a Module {
        self.vm.program.module_at(self.site())
    }

    pub fn function(&self) -> &'a Function {
        self.vm.program.source_of(self.vm.program.function_at(self.site()))
    }

    /// The place of [`site`](Self::site) in its function.
    pub fn pc(&self) -> usize {
        self.vm.locate(self.site()).2
    }

    pub fn locals(&self) -> Slots<'a> {
        let layout = &self.function().frame;
        Slots::laid_out(self.vm, self.at.fp.wrapping_add(FRAME_HEADER), layout)
    }

    pub fn globals(&self) -> Slots<'a> {
        Slots::laid_out(self.vm, self.at.instance.0, &self.module().globals)
    }

    /// Operand `n` of the top frame's instruction, if that has yet to run or has faulted, and the
    /// operand is in memory.
    pub fn operand(&self, n: usize) -> Option<Slots<'a>> {
        let instruction = self.vm.instruction(self.site());
        // A fault leaves its operands as they were, but a call or `ret` has used them up.
        let is_intact = !self.thread.is_midway || !matches!(instruction.op, Op::Mcall | Op::Ret);
        (self.is_top && is_intact).then(|| self.operand_at(self.site(), n, false)).flatten()
    }

    /// What the instruction that was just traced wrote, if this frame went straight on from it.
    pub fn last_output(&self) -> Option<Slots<'a>> {
        let is_current = self.is_top && self.vm.threads.current == Some(self.thread.slot);
        let site = self.vm.schedule.just_traced.filter(|_| is_current)?;
        let role = self.vm.instruction(site).op.roles()[2];
        let wrote = matches!(role, Role::Out(_) | Role::InOut(_) | Role::OutBlock);
        wrote.then(|| self.operand_at(site, 2, true)).flatten()
    }

    fn operand_at(&self, site: Site, n: usize, has_run: bool) -> Option<Slots<'a>> {
        let (module, instruction) = (self.module(), self.vm.instruction(site));
        let (operand, role) = (*instruction.operands.get(n)?, instruction.op.roles()[n]);
        let layout: &'a [Kind] = match (role, instruction.operands[1]) {
            (Role::InBlock | Role::OutBlock, Operand::Type(ty)) => module.layout(ty),
            (Role::WordOrPointer, _) if module.compares_pointers(self.function(), instruction) => {
                &[Kind::Pointer]
            }
            (Role::WordOrPointer, _) => &[Kind::Word],
            (Role::In(kind) | Role::Out(kind) | Role::InOut(kind), _) => kind.alone(),
            _ => return None,
        };
        let is_stale_borrow = matches!((role, operand), (Role::Out(_), Operand::Local(slot))
            if !has_run && self.function().frame[slot as usize] == Kind::Borrow);
        if is_stale_borrow || matches!(operand, Operand::Nil | Operand::Immediate(_)) {
            return None;
        }
        let SiteInfo { cell, is_mirrored, .. } = self.vm.program.sites[site.index()];
        let vm = (&raw const *self.vm).cast_mut();
        // SAFETY: the verifier checked that the operand can be reached at this instruction, and
        // nothing has run since. Lowering may have traded the inputs, so they are traded back.
        unsafe {
            let n = if n < 2 && is_mirrored { 1 - n } else { n };
            let start = match operand {
                Operand::Global(slot) => self.at.instance.slot(slot as usize),
                _ => Cpu { ip: cell, fp: self.at.fp, vm, ..Cpu::IDLE }.locate(n)?,
            };
            let mut slots = Slots::laid_out(self.vm, start, layout);
            // It may be an element of a packed array.
            slots.bytes = layout
                .first()
                .filter(|_| layout.len() == 1)
                .map_or(slots.bytes, |kind| kind.bytes());
            Some(slots)
        }
    }
}

/// A row of slots: a frame, a module's data, a record, or one element.
#[derive(Clone, Copy)]
pub struct Slots<'a> {
    vm: &'a Vm,
    start: *mut u8,
    bytes: usize,
    pointers: Pointers<'a>,
}

#[derive(Clone, Copy)]
enum Pointers<'a> {
    Layout(&'a [Kind]),
    Shape(Shape),
}

impl<'a> Slots<'a> {
    fn laid_out(vm: &'a Vm, start: *mut u8, layout: &'a [Kind]) -> Self {
        Slots { vm, start, bytes: layout.len() * SLOT, pointers: Pointers::Layout(layout) }
    }

    fn read<T: Copy>(&self, slot: usize) -> Option<T> {
        let offset =
            slot.checked_mul(SLOT).filter(|at| at.saturating_add(size_of::<T>()) <= self.bytes)?;
        // SAFETY: that lies within the row, all of which is initialised.
        Some(unsafe { self.start.add(offset).cast::<T>().read_unaligned() })
    }

    pub fn byte(&self, slot: usize) -> Option<u8> {
        self.read(slot)
    }

    pub fn word(&self, slot: usize) -> Option<i32> {
        self.read(slot)
    }

    pub fn big(&self, slot: usize) -> Option<i64> {
        self.read(slot)
    }

    pub fn real(&self, slot: usize) -> Option<f64> {
        self.read(slot)
    }

    /// The slot's pointer, if it holds a counted one or nil.
    pub fn pointer(&self, slot: usize) -> Option<Pointer<'a>> {
        let object = self.read(slot)?;
        let is_pointer = match self.pointers {
            Pointers::Layout(layout) => layout[slot] == Kind::Pointer,
            // SAFETY: the shape is from an object's header.
            Pointers::Shape(shape) => unsafe {
                self.vm.heap.pointers(shape).contains(&((slot * SLOT) as u32))
            },
        };
        is_pointer.then_some(Pointer { vm: self.vm, object })
    }
}

/// A reference to an object, or nil.
#[derive(Clone, Copy)]
pub struct Pointer<'a> {
    vm: &'a Vm,
    object: Object,
}

/// What a [`Pointer`] leads to.
pub enum Contents<'a> {
    Nil,
    String(Cow<'a, str>),
    /// An array of this length; see [`Pointer::element`].
    Array(usize),
    /// An adt, a list cell (the rest of the list, then the value), or a handle (the module's data).
    Record(Slots<'a>),
    Channel {
        buffered: usize,
        capacity: usize,
    },
}

impl<'a> Pointer<'a> {
    pub fn contents(&self) -> Contents<'a> {
        let Pointer { vm, object } = *self;
        if object.is_nil() {
            return Contents::Nil;
        }
        // SAFETY: the object is live, and is read as the form that its header gives.
        unsafe {
            match object.header().form {
                Form::Narrow | Form::Wide => Contents::String(object.text().to_str()),
                Form::Array | Form::Slice => Contents::Array(object.length() as usize),
                Form::Channel => Contents::Channel {
                    buffered: object.channel().length as usize,
                    capacity: object.channel().capacity as usize,
                },
                Form::Record | Form::Resource | Form::Free => Contents::Record(Slots {
                    vm,
                    start: object.0,
                    bytes: vm.heap.size_of(object),
                    pointers: Pointers::Shape(object.header().shape),
                }),
            }
        }
    }

    /// An element of an array.
    pub fn element(&self, index: usize) -> Option<Slots<'a>> {
        let Pointer { vm, object } = *self;
        // SAFETY: it is an array that has this element.
        matches!(self.contents(), Contents::Array(length) if index < length).then(|| unsafe {
            let pointers = Pointers::Shape(object.header().shape);
            Slots { vm, start: object.element(index), bytes: object.stride(), pointers }
        })
    }

    /// The same for pointers to the same object, while it lives.
    pub fn address(&self) -> usize {
        self.object.0.addr()
    }
}

//! Looking at a VM that is not running: its code, threads, frames and values.
//!
//! Nothing here can read freed memory. It reads a thread's stack, and from there follows only
//! counted pointers, which keep their objects alive. Which slots hold those is told by the verified
//! layout of a frame or the header of an object, never by the caller. A borrow is not counted, so it
//! can be read only as a number.

use super::frame::FRAME_HEADER;
use super::holdings::site_of;
use super::thread::Activation;
use super::{Callee, Site, ThreadId, ThreadState, Vm};
use crate::code::{Direction, FrameUse, Function, Instruction, Kind, Module, TypeId};
use crate::heap::{Form, Header, Object, SLOT, Shape, Text};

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
        self.program.sites[site.index()].plan.is_fused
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

    /// The `spawn` that started a live thread, unless the host did.
    pub fn spawned_at(&self, thread: ThreadId) -> Option<Site> {
        self.threads.get(self.threads.slot_of(thread.id)?).spawned_at
    }

    /// The data of each module that the host holds.
    pub fn instances(&self) -> impl Iterator<Item = Pointer<'_>> {
        self.held_data().map(|object| Pointer { vm: self, object })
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
        settled.into_iter().flat_map(|thread| thread.activations()).map(|at| Frame { vm: self, at })
    }
}

/// One function's activation.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    vm: &'a Vm,
    at: Activation,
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

    /// The object that holds its [`globals`](Self::globals).
    pub fn instance(&self) -> Pointer<'a> {
        Pointer { vm: self.vm, object: self.at.instance }
    }

    /// The frames that it has opened and not yet handed over, outermost first: for each, the place
    /// of its `frame` instruction, and the type and slots of each argument.
    pub fn open_frames(&self) -> Vec<(usize, Vec<(TypeId, Slots<'a>)>)> {
        let (module, function) = (self.module(), self.function());
        let mut open = Vec::new();
        for (pc, instruction) in function.instructions[..self.pc()].iter().enumerate() {
            match module.call_signature(instruction) {
                Some((types, _)) if instruction.op.frame_use() == FrameUse::Opens => {
                    open.push((pc, types));
                }
                Some(_) => drop(open.pop()),
                None => {}
            }
        }
        // Each lies just past the one before.
        let mut next = self.at.fp.wrapping_add(FRAME_HEADER + function.frame.len() * SLOT);
        let lay_out = |(pc, types): (usize, &[TypeId])| {
            next = next.wrapping_add(FRAME_HEADER);
            let argument = |&ty: &TypeId| {
                let slots = Slots::laid_out(self.vm, next, module.layout(ty));
                next = next.wrapping_add(slots.bytes);
                (ty, slots)
            };
            (pc, types.iter().map(argument).collect())
        };
        open.into_iter().map(lay_out).collect()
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

    /// What a borrow holds, to compare with [`Pointer::address`] or give to [`Pointer::index_at`].
    pub fn address(&self, slot: usize) -> Option<usize> {
        self.read(slot)
    }

    /// How many whole slots it has.
    pub fn count(&self) -> usize {
        self.bytes / SLOT
    }

    /// Each slot that leads to an object, with that object.
    pub fn objects(self) -> impl Iterator<Item = (usize, Pointer<'a>)> {
        let pointers = (0..self.count()).filter_map(move |slot| Some((slot, self.pointer(slot)?)));
        pointers.filter(|(_, pointer)| !pointer.object.is_nil())
    }

    /// The slot's pointer, if it holds a counted one or nil.
    pub fn pointer(&self, slot: usize) -> Option<Pointer<'a>> {
        let object = self.read(slot)?;
        let is_pointer = match self.pointers {
            Pointers::Layout(layout) => layout[slot] == Kind::Pointer,
            // SAFETY: the shape is from an object's header.
            Pointers::Shape(shape) => unsafe {
                self.vm.heap.pointers(shape).binary_search(&((slot * SLOT) as u32)).is_ok()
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
    /// A string of this length; see [`Pointer::characters`].
    String(usize),
    /// An array or a slice of this length; see [`Pointer::element`].
    Array(usize),
    /// An adt, a list cell (the rest of the list, then the value), or a handle (the module's data).
    Record(Slots<'a>),
    /// Its buffered values are its [elements](Pointer::element), oldest first.
    Channel {
        buffered: usize,
        capacity: usize,
    },
}

impl<'a> Pointer<'a> {
    /// A copy of the object's header, unless it is nil.
    fn header(&self) -> Option<Header> {
        // SAFETY: a counted pointer keeps its object alive, and the VM is borrowed.
        (!self.object.is_nil()).then(|| unsafe { *self.object.header() })
    }

    fn row(&self, start: *mut u8, bytes: usize, shape: Shape) -> Slots<'a> {
        Slots { vm: self.vm, start, bytes, pointers: Pointers::Shape(shape) }
    }

    pub fn contents(&self) -> Contents<'a> {
        let (Some(header), object) = (self.header(), self.object) else { return Contents::Nil };
        // SAFETY: the object is live, and is read as the form that its header gives.
        unsafe {
            match header.form {
                Form::Narrow | Form::Wide | Form::Substring => {
                    Contents::String(object.length() as usize)
                }
                Form::Array | Form::Slice => Contents::Array(object.length() as usize),
                Form::Channel => Contents::Channel {
                    buffered: object.channel().length as usize,
                    capacity: object.channel().capacity as usize,
                },
                Form::Record | Form::Resource => {
                    Contents::Record(self.row(object.0, self.vm.heap.size_of(object), header.shape))
                }
                Form::Free => unreachable!("a counted pointer leads to a freed object"),
            }
        }
    }

    /// The characters of a string from `start` on; none for anything else.
    pub fn characters(&self, start: usize) -> impl Iterator<Item = char> + use<'a> {
        let is_string = matches!(self.contents(), Contents::String(_));
        // SAFETY: it is a live string, which cannot change while the VM is borrowed.
        let text: Option<Text<'a>> = is_string.then(|| unsafe { self.object.text() });
        let codes = (start..).map_while(move |index| text?.get(index));
        codes.map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// An element of an array, or a value in a channel's buffer.
    pub fn element(&self, index: usize) -> Option<Slots<'a>> {
        let (object, shape) = (self.object, self.header()?.shape);
        // SAFETY: it is a live array or channel that has this element.
        let (start, bytes) = unsafe {
            match self.contents() {
                Contents::Array(length) if index < length => {
                    (object.element(index), object.stride())
                }
                Contents::Channel { buffered, .. } if index < buffered => {
                    let channel = object.channel();
                    (channel.buffered(index as u32), channel.width as usize * SLOT)
                }
                _ => return None,
            }
        };
        Some(self.row(start, bytes, shape))
    }

    /// The index of the array's element that starts at this address.
    pub fn index_at(&self, address: usize) -> Option<usize> {
        let first = self.element(0)?;
        let index = address.checked_sub(first.start.addr())?.checked_div(first.bytes).unwrap_or(0);
        (self.element(index)?.start.addr() == address).then_some(index)
    }

    /// For a slice of an array or a long string, the one slot in which it holds the object whose
    /// contents it shares.
    pub fn sliced_array(&self) -> Option<Slots<'a>> {
        // SAFETY: it is a live slice, and so has that slot.
        let slot = || unsafe { self.object.slice_root().cast() };
        matches!(self.header()?.form, Form::Slice | Form::Substring)
            .then(|| Slots::laid_out(self.vm, slot(), &[Kind::Pointer]))
    }

    /// For a slice of an array, the index in that array at which it starts.
    pub fn slice_start(&self) -> Option<usize> {
        let slice = self.object;
        // SAFETY: it is a live slice, which keeps its array live.
        (self.header()?.form == Form::Slice).then(|| unsafe {
            let offset = slice.elements().addr() - (*slice.slice_root()).elements().addr();
            offset.checked_div(slice.stride()).unwrap_or(0)
        })
    }

    /// For a channel, the threads that wait to send or to receive, in the order of their turns.
    pub fn waiters(&self) -> impl Iterator<Item = (ThreadId, Direction)> + use<'a> {
        let Pointer { vm, object } = *self;
        let is_channel = matches!(self.contents(), Contents::Channel { .. });
        // SAFETY: it is a live channel.
        let queues = if is_channel { unsafe { object.channel().queues } } else { [0; 2] };
        queues.into_iter().zip([Direction::Receive, Direction::Send]).flat_map(
            move |(head, way)| {
                vm.waiters.queue_from(head).map(move |slot| (vm.threads.get(slot).identity(), way))
            },
        )
    }

    /// The instruction that made the object, if the VM was [tracking](Vm::track_allocations) that.
    pub fn allocated_at(&self) -> Option<Site> {
        site_of(self.vm.heap.shapes.origin(self.header()?.shape))
    }

    /// The module whose data it is, if it is any's.
    pub fn module(&self) -> Option<&'a Module> {
        let shape = self.vm.heap.shapes.original(self.header()?.shape);
        self.vm.program.modules.iter().find(|it| it.shape == shape).map(|it| &it.module)
    }

    pub fn may_hold_pointers(&self) -> bool {
        self.header().is_some_and(|it| it.shape.has_pointers()) || self.sliced_array().is_some()
    }

    /// How many counted pointers lead to the object.
    pub fn references(&self) -> u32 {
        self.header().map_or(0, |header| header.references)
    }

    /// The memory that the object takes, with its header.
    pub fn bytes(&self) -> usize {
        // SAFETY: the object is live.
        self.header().map_or(0, |_| SLOT + unsafe { self.vm.heap.size_of(self.object) })
    }

    /// The same for pointers to the same object, while it lives. Nil's is 0.
    pub fn address(&self) -> usize {
        self.object.0.addr()
    }
}

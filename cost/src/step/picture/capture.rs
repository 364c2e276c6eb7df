//! Reading a picture from a paused VM.

use cost_vm::code::{Direction, Kind, Operand, Type};
use cost_vm::{Contents, ThreadState, Vm};
use indexmap::IndexMap;

use super::data::*;
use crate::step::inspect::{Scope, Term, Value};
use crate::step::timeline::Timeline;

/// The most frames, threads, objects, slots of one frame and waiters that a picture lists.
const LISTED: usize = 64;
/// How many frames have their slots filled in.
const OPEN_FRAMES: usize = 8;
const MEMBERS: usize = 16;
/// About how many characters a value may take.
const ROOM: usize = 40;

impl Picture {
    /// The picture of the running thread or, once none can run, of the oldest that is left.
    pub(in crate::step) fn of(timeline: &Timeline) -> Picture {
        let vm = timeline.vm();
        let has_failed = |state| state == ThreadState::Stopped;
        let left = || vm.threads().min_by_key(|&(thread, state)| (!has_failed(state), thread.id));
        let thread = vm.current_thread().or_else(|| left().map(|(thread, _)| thread));
        Picture::capture(timeline, thread.map(|thread| Focus { thread: thread.id, frame: 0 }))
    }

    /// Objects are known by their addresses, until a [`Numbering`](super::Numbering) is applied.
    pub(in crate::step) fn capture(timeline: &Timeline, focus: Option<Focus>) -> Picture {
        let (vm, meter) = (timeline.vm(), timeline.meter());
        let scope = focus.and_then(|focus| Scope::new(vm, focus));
        let Focus { thread, frame } = focus.unwrap_or(Focus { thread: 0, frame: 0 });
        let mut walk = Walk::default();
        let (frames, globals, objects) = scope.map(|scope| walk.all(&scope)).unwrap_or_default();
        let (bytes, freed) = (vm.heap_bytes(), vm.objects_freed());
        let is_shallow = frames.len() < LISTED / 2;
        Picture {
            step: timeline.step(),
            focus,
            site: scope.map(|scope| scope.frame.site().index()).or(meter.last()),
            next: scope.map(|scope| Execution::before(&scope)),
            ran: None,
            frames,
            depth: (meter.depth(thread).filter(|_| !is_shallow))
                .unwrap_or_else(|| vm.frames(thread).count()),
            globals,
            heap: Heap { objects, has_more: walk.has_more, bytes, freed },
            threads: threads(vm),
            thread_count: vm.threads().count(),
            meter: meter.readings(thread, frame),
            output: timeline.output_length(),
            generation: timeline.generation(),
        }
    }

    /// Runs one opcode from this picture, where `timeline` must stand, and gives the next.
    pub(in crate::step) fn advance(&self, timeline: &mut Timeline) -> Picture {
        timeline.seek(self.step + 1);
        let mut ran = self.next.clone();
        let scope = self.focus.and_then(|focus| Scope::new(timeline.vm(), focus));
        if let Some((ran, scope)) = ran.as_mut().zip(scope) {
            ran.complete(&scope);
        }
        Picture { ran, ..Picture::of(timeline) }
    }
}

/// A pointer to each of a picture's objects. `scope` must be its focus, at its step.
pub fn objects_by_number<'a>(picture: &Picture, scope: &Scope<'a>) -> Vec<(usize, Value<'a>)> {
    let mut walk = Walk::default();
    walk.all(scope);
    let values = walk.found.into_values().map(|(_, value)| value);
    picture.heap.objects.iter().map(|object| object.id).zip(values).collect()
}

/// A search of the heap, breadth first, from the slots that it describes on the way.
#[derive(Default)]
struct Walk<'a> {
    /// By address: the route to each object, and a pointer to it.
    found: IndexMap<usize, (String, Value<'a>)>,
    has_more: bool,
}

impl<'a> Walk<'a> {
    fn all(&mut self, focus: &Scope<'a>) -> (Vec<Frame>, Vec<Slot>, Vec<Object>) {
        let first = focus.focus.frame.saturating_sub(LISTED / 2);
        let listed = focus.vm.frames(focus.focus.thread).enumerate().skip(first).take(LISTED);
        let scopes = listed.map(|(index, frame)| Scope {
            frame,
            focus: Focus { frame: index, ..focus.focus },
            ..*focus
        });
        let is_open = |scope: &Scope| {
            (focus.focus.frame..focus.focus.frame + OPEN_FRAMES).contains(&scope.focus.frame)
        };
        let frames = scopes.map(|scope| self.frame(&scope, is_open(&scope))).collect();
        let globals = focus.globals().into_iter().flat_map(|(name, value)| value.leaves(&name));
        let globals = globals.take(LISTED).map(|(name, it)| self.slot("", name, Role::Global, &it));
        let (globals, mut objects) = (globals.collect(), Vec::new());
        while let Some((_, (route, value))) = self.found.get_index(objects.len()) {
            objects.push(self.object(route.clone(), &value.clone()));
        }
        (frames, globals, objects)
    }

    fn frame(&mut self, scope: &Scope<'a>, is_open: bool) -> Frame {
        let (function, site) =
            (scope.frame.function().name.to_string(), scope.frame.site().index());
        let mut frame =
            Frame { index: scope.focus.frame, function, site, slots: vec![], building: vec![] };
        if is_open {
            frame.slots = self.frame_slots(scope, &frame.function);
            frame.building = self.open_frames(scope);
        }
        frame
    }

    fn frame_slots(&mut self, scope: &Scope<'a>, owner: &str) -> Vec<Slot> {
        let (module, function, pc) = scope.vm.locate(scope.frame.site());
        let parameters = module.layout_of_all(module.signature(function).0).len();
        let kinds = &scope.frame.function().frame;
        let used = scope.slots_of_this_line();
        let describe = |(slot, &kind): (u32, &Kind)| {
            let variable = scope.variable_in(slot);
            let leaf = variable.and_then(|variable| {
                let leaves = scope.local(variable).leaves(&variable.name);
                leaves.into_iter().nth((slot - variable.slot) as usize)
            });
            let role = match (kind, &leaf) {
                _ if (slot as usize) < parameters => Role::Argument,
                (Kind::Borrow, _) => Role::Borrow,
                (_, Some(_)) => Role::Local,
                (_, None) => Role::Temporary,
            };
            let name = format!("%{slot}");
            if role == Role::Borrow {
                let (type_name, value) = ("borrow".into(), scope.describe_borrow(slot));
                let in_use = used.contains(&slot);
                return Some(Slot { name, role, type_name, value, target: None, in_use });
            }
            let unnamed = || Some((name, scope.slot(pc, Operand::Local(slot))?));
            let (name, value) = leaf.or_else(unnamed)?;
            if role == Role::Argument && variable.is_none() {
                // A parameter that is called `nil` is never used, so what it holds is left out.
                let (type_name, value) = (value.type_name(), Term::Stored(value).show(ROOM));
                return Some(Slot { name, role, type_name, value, target: None, in_use: false });
            }
            let holds_reference = value.pointer().is_some() && !value.is_nil();
            let in_use = variable.is_some() || holds_reference || used.contains(&slot);
            Some(Slot { in_use, ..self.slot(owner, name, role, &value) })
        };
        (0..).zip(kinds).take(4 * LISTED).filter_map(describe).collect()
    }

    fn open_frames(&mut self, scope: &Scope<'a>) -> Vec<OpenFrame> {
        let mut open = scope.open_frames();
        // In a caller, the innermost has become its callee's frame.
        open.truncate(open.len().saturating_sub((scope.focus.frame > 0).into()));
        let describe = |(depth, (pc, values)): (usize, (usize, Vec<Value<'a>>))| {
            let [_, callee, _] = scope.operand_names(pc);
            let name = |slot| format!("%arg{slot}{}", "'".repeat(depth));
            let slots = values.iter().take(LISTED).enumerate();
            let slots = slots.map(|(slot, it)| self.slot(&callee, name(slot), Role::Argument, it));
            OpenFrame { slots: slots.collect(), callee }
        };
        open.into_iter().enumerate().map(describe).collect()
    }

    /// Describes a slot of `owner`, and notes the object that it points at.
    fn slot(&mut self, owner: &str, name: String, role: Role, value: &Value<'a>) -> Slot {
        let target = self.reach(|| format!("{owner}/{name}"), value);
        let (type_name, value) = (value.type_name(), Term::Stored(value.clone()).show(ROOM));
        Slot { name, role, type_name, value, target, in_use: true }
    }

    /// The address of the object that a value points at, if there is room for it in the picture.
    fn reach(&mut self, route: impl FnOnce() -> String, value: &Value<'a>) -> Option<usize> {
        let is_shown = !value.is_nil() && !matches!(value.ty(), Type::Module { .. });
        let address = value.pointer().filter(|_| is_shown)?.address();
        let is_full = self.found.len() == LISTED;
        match self.found.get_mut(&address) {
            // A variable knows more of an object's type than a temporary may.
            Some((_, known)) if *known.ty() == Type::Opaque => *known = value.clone(),
            Some(_) => {}
            None if is_full => {
                self.has_more = true;
                return None;
            }
            None => drop(self.found.insert(address, (route(), value.clone()))),
        }
        Some(address)
    }

    /// As [`reach`](Self::reach), for the array or string that a slice shares.
    fn reach_whole(&mut self, route: &str, slice: &Value<'a>) -> Option<usize> {
        self.reach(|| format!("{route}/whole"), &slice.sliced_array()?)
    }

    fn object(&mut self, route: String, value: &Value<'a>) -> Object {
        let pointer = value.pointer().expect("only pointers are found");
        let elements = || {
            let all = value.elements(0).take(MEMBERS).enumerate();
            all.flat_map(|(index, element)| element.leaves(&format!("[{index}]"))).collect()
        };
        let unlisted = |length: usize| length - value.elements(0).take(MEMBERS).count();
        let (kind, members, more): (_, Vec<_>, _) = match (pointer.contents(), value.split()) {
            (Contents::String(length), _) => {
                let shares = self.reach_whole(&route, value);
                (ObjectKind::String { length, shares }, vec![], 0)
            }
            (Contents::Array(length), _) if let Some(start) = pointer.slice_start() => {
                let array = self.reach_whole(&route, value);
                (ObjectKind::Slice { length, array, start }, vec![], 0)
            }
            (Contents::Array(length), _) => {
                (ObjectKind::Array { length }, elements(), unlisted(length))
            }
            (Contents::Channel { buffered, capacity }, _) => {
                (channel(pointer, capacity), elements(), unlisted(buffered))
            }
            (_, Some((head, tail))) => {
                (ObjectKind::List, [head.leaves("hd"), tail.leaves("tl")].concat(), 0)
            }
            (Contents::Record(_) | Contents::Nil, None) => {
                let fields = value.members().into_iter().flat_map(|(name, it)| it.leaves(&name));
                let mut fields: Vec<_> = fields.collect();
                let more = fields.drain(MEMBERS.min(fields.len())..).count();
                let constructor = value.target().map_or(value.type_name(), |it| it.constructor());
                (ObjectKind::Record { constructor }, fields, more)
            }
        };
        let members =
            members.into_iter().map(|(name, it)| self.slot(&route, name, Role::Member, &it));
        Object {
            id: pointer.address(),
            kind,
            type_name: value.type_name(),
            references: pointer.references(),
            bytes: pointer.bytes(),
            value: Term::Stored(value.clone()).show(ROOM),
            members: members.collect(),
            more,
            route,
        }
    }
}

fn channel(pointer: cost_vm::Pointer, capacity: usize) -> ObjectKind {
    let (mut senders, mut receivers, mut waiters) = (Vec::new(), Vec::new(), pointer.waiters());
    for (thread, direction) in waiters.by_ref().take(MEMBERS) {
        if direction == Direction::Send { &mut senders } else { &mut receivers }.push(thread.id);
    }
    ObjectKind::Channel { capacity, senders, receivers, more_waiters: waiters.count() }
}

fn threads(vm: &Vm) -> Vec<Thread> {
    let mut all: Vec<_> = vm.threads().collect();
    let current = vm.current_thread();
    if all.len() > LISTED {
        all.select_nth_unstable_by_key(LISTED, |&(it, _)| (Some(it) != current, it.id));
        all.truncate(LISTED);
    }
    all.sort_by_key(|(thread, _)| thread.id);
    let describe = |(thread, state)| {
        let state = match state {
            ThreadState::Ready if current == Some(thread) => "running",
            ThreadState::Ready => "ready",
            ThreadState::Communicating => "blocked",
            ThreadState::Waiting => "waiting",
            ThreadState::Stopped => "failed",
        };
        Some(Thread { id: thread.id, state, site: vm.frames(thread.id).next()?.site().index() })
    };
    all.into_iter().filter_map(describe).collect()
}

//! What keeps objects alive: a breadth-first walk of the heap from its globals and threads.
//!
//! Objects are not told apart by index, so all that lie behind `table[i].name` share one path. For
//! each allocating instruction, the walk finds the path that leads to most of its bytes.

use cost_vm::code::{Allocation, Module, Operand, Variable};
use cost_vm::{Allocations, Contents, Pointer, Site, Slots, ThreadId, Vm};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::path::Path;

/// A path shows at most this many steps.
const LONGEST_PATH: usize = 12;

/// A place in [`Survey::paths`].
type PathId = usize;

pub struct Survey {
    /// Each path, as the one that it extends and its last step.
    paths: IndexSet<(Option<PathId>, String), FxBuildHasher>,
    /// What was found, by allocating instruction and then by path.
    found: FxHashMap<Option<Site>, IndexMap<PathId, Allocations, FxBuildHasher>>,
    /// Whether it saw all that is reachable.
    is_whole: bool,
}

impl Survey {
    /// Follows at most `budget` pointers.
    pub fn of(vm: &Vm, budget: u64) -> Survey {
        let survey =
            Survey { paths: IndexSet::default(), found: FxHashMap::default(), is_whole: true };
        let (queue, shared, steps) = Default::default();
        let mut walk = Walk { vm, survey, budget: budget as usize, queue, shared, steps };
        for data in vm.instances() {
            walk.reach(data, None, None);
        }
        // Globals go first: a local that also holds an object is seldom why it stays.
        walk.drain(budget as usize / 2);
        let mut threads: Vec<_> = vm.threads().map(|(thread, _)| thread).collect();
        threads.sort_by_key(|thread| thread.id);
        threads.into_iter().for_each(|thread| walk.thread(thread));
        walk.drain(0);
        walk.survey.is_whole &= walk.queue.is_empty() && walk.budget > 0;
        walk.survey
    }

    /// For each instruction, the path to most of what it holds.
    pub fn paths(&self) -> impl Iterator<Item = (Option<Site>, Vec<String>)> {
        self.found.iter().filter_map(|(&site, by_path)| {
            let (&path, _) = by_path.iter().rev().max_by_key(|(_, found)| found.bytes)?;
            let mut steps: Vec<_> =
                self.ancestry(path).map(|id| self.paths[id].1.clone()).collect();
            steps.reverse();
            Some((site, steps))
        })
    }

    /// How much of what an instruction allocated is reachable, if that is known.
    pub fn reached(&self, site: Option<Site>) -> Option<Allocations> {
        let mut sum = Allocations::default();
        self.found.get(&site).into_iter().flatten().for_each(|(_, &found)| sum += found);
        self.is_whole.then_some(sum)
    }

    /// A path, and those that it extends.
    fn ancestry(&self, path: PathId) -> impl Iterator<Item = PathId> {
        std::iter::successors(Some(path), |&id| self.paths[id].0)
    }

    /// A field that is already on the path leads back to that point, so a tree has few paths.
    fn extend(&mut self, path: Option<PathId>, step: String) -> PathId {
        let earlier = || path.into_iter().flat_map(|path| self.ancestry(path));
        let again = earlier().find(|&id| step.contains('.') && self.paths[id].1 == step);
        let too_long = path.filter(|_| earlier().count() >= LONGEST_PATH);
        again.or(too_long).unwrap_or_else(|| self.paths.insert_full((path, step)).0)
    }
}

struct Walk<'a> {
    vm: &'a Vm,
    survey: Survey,
    budget: usize,
    queue: VecDeque<(Pointer<'a>, Option<PathId>)>,
    /// The objects seen that have several references. Any other can be reached only once.
    shared: FxHashSet<usize>,
    /// Where a slot leads, by its object's path and allocating instruction.
    steps: FxHashMap<(Option<PathId>, Option<Site>, usize), Option<PathId>>,
}

impl<'a> Walk<'a> {
    /// Counts an object under `counted`, and queues it so that its own steps extend `path`.
    fn reach(&mut self, object: Pointer<'a>, path: Option<PathId>, counted: Option<PathId>) {
        if object.references() > 1 && !self.shared.insert(object.address()) {
            return;
        }
        let counted = counted.unwrap_or_else(|| self.survey.extend(None, "a module's data".into()));
        let by_path = self.survey.found.entry(object.allocated_at()).or_default();
        *by_path.entry(counted).or_default() +=
            Allocations { count: 1, bytes: object.bytes() as u64 };
        if object.may_hold_pointers() {
            self.queue.push_back((object, path));
        }
    }

    /// Follows each pointer in `slots`. `path_of` gives a slot's path.
    fn follow(
        &mut self,
        slots: Slots<'a>,
        mut path_of: impl FnMut(&mut Self, usize) -> Option<PathId>,
    ) {
        self.budget = self.budget.saturating_sub(1);
        let mut objects = slots.objects();
        for (slot, object) in objects.by_ref().take(self.budget / 2 + 1) {
            let path = path_of(self, slot);
            self.reach(object, path, path);
            self.budget = self.budget.saturating_sub(1);
        }
        self.survey.is_whole &= objects.next().is_none();
    }

    fn drain(&mut self, budget_left: usize) {
        while self.budget > budget_left
            && let Some((object, path)) = self.queue.pop_front()
        {
            self.visit(object, path);
        }
    }

    fn thread(&mut self, thread: ThreadId) {
        let vm = self.vm;
        let mut root = None;
        for frame in vm.frames(thread.id) {
            if self.budget == 0 {
                return;
            }
            let root =
                *root.get_or_insert_with(|| self.survey.extend(None, thread_name(vm, thread)));
            let (module, function, pc) = (frame.module(), frame.function(), frame.pc() as u32);
            let named = |walk: &mut Self, name: String| {
                Some(walk.survey.extend(Some(root), format!("{name} in {}", function.name)))
            };
            // Finding a frame's names and arguments takes time in proportion to its function.
            self.budget = self.budget.saturating_sub(function.instructions.len() / 64);
            let mut visible = function.variables.clone();
            visible.retain(|local| local.scope.contains(&pc));
            visible.sort_by_key(|local| local.slot);
            self.follow(frame.locals(), |walk, slot| {
                let name = variable_at(module, &visible, slot).map(|name| format!("local {name}"));
                named(walk, name.unwrap_or("a temporary".into()))
            });
            for (_, slots) in frame.open_frames().into_iter().flat_map(|(_, arguments)| arguments) {
                self.follow(slots, |walk, _| named(walk, "an argument".into()));
            }
            // Several frames can share one reference to their module's data.
            if !self.shared.contains(&frame.instance().address()) {
                self.reach(frame.instance(), Some(root), Some(root));
                self.shared.insert(frame.instance().address());
            }
        }
    }

    fn visit(&mut self, object: Pointer<'a>, path: Option<PathId>) {
        let step = |walk: &mut Self, slot| {
            let key = (path, object.allocated_at(), slot);
            walk.steps.get(&key).copied().unwrap_or_else(|| {
                let step = step_name(walk.vm, object, slot);
                let next = step.map(|step| walk.survey.extend(path, step)).or(path);
                *walk.steps.entry(key).or_insert(next)
            })
        };
        if let Some(whole) = object.sliced_array() {
            return self.follow(whole, |walk, _| {
                Some(walk.survey.extend(path, "the whole of that slice".into()))
            });
        }
        match (object.contents(), object.module()) {
            (Contents::Record(slots), Some(module)) => self.follow(slots, |walk, slot| {
                let name = variable_at(module, &module.variables, slot);
                let name = name.map_or("a constant".into(), |name| format!("global {name}"));
                let owner = path.map_or(String::new(), |_| format!(" of {}", module.name));
                Some(walk.survey.extend(path, name + &owner))
            }),
            (Contents::Record(slots), None) => self.follow(slots, step),
            (Contents::Array(length) | Contents::Channel { buffered: length, .. }, _) => {
                // One huge array must not use up the budget, and leave the rest unseen.
                let most = self.budget / 8 + 1;
                self.survey.is_whole &= length <= most;
                let elements = (0..length).step_by(length.div_ceil(most).max(1));
                elements
                    .filter_map(|index| object.element(index))
                    .for_each(|slots| self.follow(slots, step));
            }
            (Contents::Nil | Contents::String(_), _) => {}
        }
    }
}

fn thread_name(vm: &Vm, thread: ThreadId) -> String {
    let Some(site) = vm.spawned_at(thread) else { return "the main thread".into() };
    let (module, position) = (vm.locate(site).0, vm.instruction(site).position);
    let file = Path::new(&module.files[position.file as usize].path).file_name();
    format!("a thread spawned at {}:{}", file.unwrap_or_default().display(), position.line)
}

/// The variable, or the part of one, that lies in a slot. They are in order of slot.
fn variable_at(module: &Module, variables: &[Variable], slot: usize) -> Option<String> {
    let variable = variables[..variables.partition_point(|it| it.slot as usize <= slot)].last()?;
    let part = slot - variable.slot as usize;
    let is_within = part < module.layout(variable.ty).len();
    is_within.then(|| format!("{}{}", variable.name, module.field_path(variable.ty, part)))
}

/// What to call a slot of an object, going by the instruction that made it. The link from one list
/// cell to the next is no step, and nor is anything whose meaning is not known.
fn step_name(vm: &Vm, object: Pointer, slot: usize) -> Option<String> {
    let made_by = object.allocated_at().map(|site| (vm.locate(site).0, vm.instruction(site)));
    let typed = made_by.and_then(|(module, instruction)| match instruction.operands[1] {
        Operand::Type(ty) => Some((module, ty)),
        _ => None,
    });
    let field = |slot| typed.map(|(module, ty)| module.field_path(ty, slot)).unwrap_or_default();
    match (object.contents(), made_by.map(|(_, instruction)| instruction.op.allocation())) {
        (Contents::Array(_), _) => Some(format!("[i]{}", field(slot))),
        (Contents::Channel { .. }, _) => Some(format!("buffered value{}", field(slot))),
        (_, Some(Allocation::ListCell)) => {
            Some(format!("list item{}", field(slot.checked_sub(1)?)))
        }
        (_, Some(Allocation::Record)) => {
            typed.map(|(module, ty)| module.type_name(ty) + &field(slot))
        }
        _ => None,
    }
}

//! The call tree, and each thread's place in it.

use super::code::{Code, Facts};
use super::spreads::Pass;
use super::waits::Waited;
use crate::profile::NodeKind;
use cost_vm::code::Flow;
use cost_vm::{Site, Stretch, Transfer, Vm};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Past this many nodes, calls by a new path are folded into one root for each function.
const MOST_NODES: usize = 20_000;
const MOST_SHORTCUTS: usize = 10 * MOST_NODES;
/// The size of the cache in front of the shortcuts.
const RECENT: usize = 1024;
/// Frames beneath this many are forgotten, and folded when they are returned to.
const DEEPEST: usize = 1 << 21;

/// What makes a node itself.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Path {
    pub parent: Option<u32>,
    pub thread: u32,
    pub function: u32,
    pub site: Option<Site>,
    pub kind: NodeKind,
}

/// What was seen in a node, each execution weighted by how many it stands for.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    pub calls: f64,
    pub steps: f64,
    pub work: f64,
    pub ns: f64,
    pub waited: Waited,
}

/// One activation.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub node: u32,
    pub pass: Pass,
}

impl Frame {
    fn of(node: u32) -> Frame {
        Frame { node, pass: Pass::default() }
    }
}

/// What a thread's next instruction will settle.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Transit {
    #[default]
    None,
    /// A call was made here, though perhaps only to a built-in function.
    Call(Site),
    Return,
}

/// A thread's stack, as far as the tapes have shown it.
#[derive(Default)]
pub(super) struct Stack {
    pub top: Frame,
    callers: Vec<Frame>,
    transit: Transit,
    /// Its place in [`Profile::threads`](crate::profile::Profile::threads).
    pub thread: u32,
}

impl Stack {
    pub fn of(thread: u32) -> Stack {
        Stack { thread, ..Stack::default() }
    }

    #[inline(always)]
    pub fn begin_call(&mut self, site: Site) {
        self.transit = Transit::Call(site);
    }

    #[inline(always)]
    pub fn begin_return(&mut self) {
        self.transit = Transit::Return;
    }

    /// Drops the frames that an exception has unwound.
    pub fn unwind(&mut self, frames: usize) {
        self.transit = if frames == 0 { Transit::None } else { Transit::Return };
        self.callers.truncate(self.callers.len().saturating_sub(frames.saturating_sub(1)));
    }
}

/// A parent comes before its children.
pub(super) type Nodes = IndexMap<Path, Seen, FxBuildHasher>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Call {
    caller: u32,
    site: Site,
    function: u32,
}

/// Count mode looks up every call that is made, and this takes a third of a hash table's time.
struct Recent(Box<[(Call, u32); RECENT]>);

impl Default for Recent {
    fn default() -> Recent {
        Recent(Box::new([(Call { caller: u32::MAX, site: Site(0), function: 0 }, 0); RECENT]))
    }
}

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Nodes,
    /// The node that each call leads to.
    shortcuts: FxHashMap<Call, u32>,
    recent: Recent,
    /// The root that a thread last started in.
    last_root: Option<(Path, u32)>,
    /// The weight of the tape being read.
    pub weight: f64,
}

impl Tree {
    /// Counts a thread's call of its first function.
    #[inline]
    pub fn start(&mut self, thread: u32, function: u32) {
        let path = Path { thread, function, ..Path::default() };
        let known = self.last_root.filter(|last| last.0 == path);
        let root = known.map_or_else(|| self.node(path), |last| last.1);
        self.last_root = Some((path, root));
        self.nodes[root as usize].calls += 1.0;
    }

    #[inline(always)]
    pub fn charge(&mut self, node: u32, steps: u32, work: u64, ns: f64) {
        let seen = &mut self.nodes[node as usize];
        seen.steps += f64::from(steps) * self.weight;
        seen.work += work as f64 * self.weight;
        seen.ns += ns * self.weight;
    }

    /// Finds the frame that an instruction runs in, if the last one called or returned.
    #[inline(always)]
    pub fn arrive(&mut self, stack: &mut Stack, facts: &Facts) {
        match std::mem::take(&mut stack.transit) {
            Transit::Call(site) if facts.is_entry => {
                stack.top = Frame::of(self.call(stack, stack.top, site, facts.function));
                self.nodes[stack.top.node as usize].calls += self.weight;
            }
            Transit::Return => stack.top = self.leave(stack, facts),
            Transit::None | Transit::Call(_) => {}
        }
    }

    /// Counts all the calls and opcodes of a stretch that began with this stack.
    pub fn follow(&mut self, stack: &mut Stack, stretch: &Stretch, code: &Code) {
        let (mut node, mut calls) = (stack.top.node, 0.0);
        let (mut step, mut work) = (stretch.steps.start, stretch.work.start);
        let mut count = |seen: &mut Seen, calls: f64, next_step: u64, next_work: u64| {
            seen.calls += calls;
            // A signed number becomes a float in one instruction.
            seen.steps += (next_step - std::mem::replace(&mut step, next_step)) as i64 as f64;
            seen.work += (next_work - std::mem::replace(&mut work, next_work)) as i64 as f64;
        };
        for Transfer { from, to, step, work } in stretch.transfers() {
            count(&mut self.nodes[node as usize], calls, step, work);
            (node, calls) = match code[from].flow == Flow::Return {
                true => (self.leave(stack, &code[to]).node, 0.0),
                false => (self.call(stack, Frame::of(node), from, code[to].function), 1.0),
            };
        }
        count(&mut self.nodes[node as usize], calls, stretch.steps.end, stretch.work.end);
        stack.top.node = node;
    }

    /// Pushes the caller's frame, and gives the callee's node.
    #[inline(always)]
    fn call(&mut self, stack: &mut Stack, caller: Frame, site: Site, function: u32) -> u32 {
        if stack.callers.len() == DEEPEST {
            stack.callers.clear();
        }
        stack.callers.push(caller);
        let call = Call { caller: caller.node, site, function };
        let place = (site.0 ^ (caller.node << 4)) as usize % RECENT;
        if self.recent.0[place].0 != call {
            self.recent.0[place] = (call, self.look_up(call));
        }
        self.recent.0[place].1
    }

    /// Pops the frame that a return goes back to, at an instruction with these facts.
    #[inline(always)]
    fn leave(&mut self, stack: &mut Stack, facts: &Facts) -> Frame {
        let lost = || Frame::of(self.root(stack.thread, facts.function, NodeKind::Folded));
        stack.callers.pop().unwrap_or_else(lost)
    }

    /// Finds where a thread stands, after it has run unseen. Gives the depth of its stack.
    pub fn locate(&mut self, stack: &mut Stack, id: u32, vm: &Vm, code: &Code) -> usize {
        let sites: Vec<Site> = vm.frames(id).take(DEEPEST).map(|frame| frame.site()).collect();
        let root = if sites.len() == DEEPEST { NodeKind::Folded } else { NodeKind::Plain };
        stack.callers.clear();
        stack.transit = Transit::None;
        let mut caller = None;
        for &site in sites.iter().rev() {
            let function = code[site].function;
            let node = match caller.replace(site) {
                Some(call) => self.call(stack, stack.top, call, function),
                None => self.root(stack.thread, function, root),
            };
            stack.top = Frame::of(node);
        }
        sites.len()
    }

    #[inline(never)]
    fn look_up(&mut self, call: Call) -> u32 {
        if let Some(&node) = self.shortcuts.get(&call) {
            return node;
        }
        let Call { caller, site, function } = call;
        let thread = self.path(caller).thread;
        if self.shortcuts.len() >= MOST_SHORTCUTS {
            return self.root(thread, function, NodeKind::Folded);
        }
        let ancestors = || std::iter::successors(Some(caller), |&node| self.path(node).parent);
        let (kind, parent) = match ancestors().any(|node| self.path(node).function == function) {
            true => {
                let plain = ancestors().find(|&node| self.path(node).kind != NodeKind::Recursive);
                (NodeKind::Recursive, plain)
            }
            false => (NodeKind::Plain, Some(caller)),
        };
        let path = Path { parent, thread, function, site: Some(site), kind };
        let node = match self.nodes.len() < MOST_NODES || self.nodes.contains_key(&path) {
            true => self.node(path),
            false => self.root(thread, function, NodeKind::Folded),
        };
        self.shortcuts.insert(call, node);
        node
    }

    #[inline(never)]
    fn root(&mut self, thread: u32, function: u32, kind: NodeKind) -> u32 {
        self.node(Path { parent: None, thread, function, site: None, kind })
    }

    fn node(&mut self, path: Path) -> u32 {
        let entry = self.nodes.entry(path);
        let node = entry.index() as u32;
        entry.or_default();
        node
    }

    fn path(&self, node: u32) -> &Path {
        self.nodes.get_index(node as usize).expect("nodes are never removed").0
    }
}

//! The call tree, and each thread's place in it.

use super::code::{Code, Facts};
use super::spreads::Pass;
use super::waits::Waited;
use crate::profile::NodeKind;
use cost_vm::{Site, Vm};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Past this many nodes, calls by a new path are folded into one root for each function.
const MOST_NODES: usize = 20_000;
const MOST_SHORTCUTS: usize = 10 * MOST_NODES;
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

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Nodes,
    /// Where a call from a node, at a site, of a function leads.
    shortcuts: FxHashMap<(u32, Site, u32), u32>,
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
                if stack.callers.len() == DEEPEST {
                    stack.callers.clear();
                }
                stack.callers.push(stack.top);
                stack.top = Frame::of(self.callee(stack.top.node, site, facts.function));
                self.nodes[stack.top.node as usize].calls += self.weight;
            }
            Transit::Return => {
                let lost = || Frame::of(self.root(stack.thread, facts.function, NodeKind::Folded));
                stack.top = stack.callers.pop().unwrap_or_else(lost);
            }
            Transit::None | Transit::Call(_) => {}
        }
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
                Some(call) => {
                    stack.callers.push(stack.top);
                    self.callee(stack.top.node, call, function)
                }
                None => self.root(stack.thread, function, root),
            };
            stack.top = Frame::of(node);
        }
        sites.len()
    }

    #[inline(always)]
    fn callee(&mut self, caller: u32, site: Site, function: u32) -> u32 {
        match self.shortcuts.get(&(caller, site, function)) {
            Some(&node) => node,
            None => self.first_call(caller, site, function),
        }
    }

    #[cold]
    fn first_call(&mut self, caller: u32, site: Site, function: u32) -> u32 {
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
        self.shortcuts.insert((caller, site, function), node);
        node
    }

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

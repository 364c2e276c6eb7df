//! What a picture holds. A *site* is an instruction's place in the profile.

use serde::Serialize;

pub use crate::step::inspect::{Execution, Focus};
pub use crate::step::timeline::{Reading, Readings};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Picture {
    /// How many opcodes have run.
    pub step: u64,
    /// The frame that is being looked at; `None` once every thread has ended.
    pub focus: Option<Focus>,
    /// The instruction that the focus stands at or, after the end, the last to run.
    pub site: Option<usize>,
    pub next: Option<Execution>,
    /// The instruction that led here, if it was run by itself.
    pub ran: Option<Execution>,
    /// The frames around the focus, innermost first, and how many its thread has in all.
    pub frames: Vec<Frame>,
    pub depth: usize,
    /// The data of the focus's module.
    pub globals: Vec<Slot>,
    pub heap: Heap,
    /// The oldest threads, and how many there are in all.
    pub threads: Vec<Thread>,
    pub thread_count: usize,
    pub meter: Readings,
    /// How many bytes of output have been written.
    pub output: usize,
    /// Which replay it was read from.
    #[serde(skip)]
    pub(super) generation: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Frame {
    /// The innermost is 0.
    pub index: usize,
    pub function: String,
    pub site: usize,
    /// Filled in for the focus and its nearest callers.
    pub slots: Vec<Slot>,
    /// The frames that it has opened for calls that are yet to be made, outermost first.
    pub building: Vec<OpenFrame>,
}

#[derive(Clone, Debug, Serialize)]
pub struct OpenFrame {
    pub callee: String,
    pub slots: Vec<Slot>,
}

/// One number or pointer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Slot {
    /// As operands name it, such as `i`, `p.x`, `%3` or `%arg0`; in an object, `x`, `hd` or `[2]`.
    pub name: String,
    pub role: Role,
    #[serde(rename = "type")]
    pub type_name: String,
    /// In Limbo's notation, cut short.
    pub value: String,
    /// The [`Object::id`] of what it points at, if that is in the picture.
    pub target: Option<usize>,
    /// False for a temporary that holds no reference and that this line does not use.
    pub in_use: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Argument,
    Local,
    Temporary,
    /// A temporary that holds an address, and counts no reference.
    Borrow,
    Global,
    /// A field, an element, or a value in a channel's buffer.
    Member,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Heap {
    /// What the frames and the globals reach, nearest first. Module handles are left out.
    pub objects: Vec<Object>,
    /// Whether they reach more than that.
    pub has_more: bool,
    /// The bytes in all live objects.
    pub bytes: u64,
    /// How many objects have been freed so far.
    pub freed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Object {
    /// Its number, shown as `#3`. It keeps that from one picture to the next.
    pub id: usize,
    #[serde(flatten)]
    pub kind: ObjectKind,
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its reference count.
    pub references: u32,
    pub bytes: usize,
    /// In Limbo's notation, cut short.
    pub value: String,
    /// Its first few fields, elements or buffered values, and how many more it has.
    pub members: Vec<Slot>,
    pub more: usize,
    /// The way by which it was first reached, which tells it apart in any replay.
    #[serde(skip)]
    pub(super) route: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum ObjectKind {
    /// A long slice of a string `shares` its characters.
    String {
        length: usize,
        shares: Option<usize>,
    },
    Array {
        length: usize,
    },
    /// It has no elements of its own, but shares those of `array` from `start` on.
    Slice {
        length: usize,
        array: Option<usize>,
        start: usize,
    },
    /// One cell of a list: its members are `hd` and `tl`.
    List,
    /// What a `ref` points at. `constructor` is such as `Point` or `Shape.Circle`.
    Record {
        constructor: String,
    },
    /// `senders` and `receivers` are the first threads that wait on it, in the order of their turns.
    Channel {
        capacity: usize,
        senders: Vec<u32>,
        receivers: Vec<u32>,
        more_waiters: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Thread {
    pub id: u32,
    /// `running`, `ready`, `blocked` on a channel, `waiting` in a built-in function, or `failed`.
    pub state: &'static str,
    pub site: usize,
}

impl Picture {
    /// The frame in focus.
    pub fn frame(&self) -> Option<&Frame> {
        self.frames.iter().find(|frame| Some(frame.index) == self.focus.map(|focus| focus.frame))
    }

    pub fn object(&self, id: usize) -> Option<&Object> {
        self.heap.objects.iter().find(|object| object.id == id)
    }

    /// Every mention of an object's number.
    pub(super) fn ids_mut(&mut self) -> Vec<&mut usize> {
        let (mut slots, mut ids) = (Vec::from_iter(&mut self.globals), Vec::new());
        for frame in &mut self.frames {
            slots.extend(&mut frame.slots);
            slots.extend(frame.building.iter_mut().flat_map(|open| &mut open.slots));
        }
        for object in &mut self.heap.objects {
            slots.extend(&mut object.members);
            ids.push(&mut object.id);
            if let ObjectKind::Slice { array: Some(id), .. }
            | ObjectKind::String { shares: Some(id), .. } = &mut object.kind
            {
                ids.push(id);
            }
        }
        ids.extend(slots.into_iter().filter_map(|slot| slot.target.as_mut()));
        ids
    }
}

//! A cell is an instruction made ready to run: slot numbers have become byte offsets, labels have
//! become addresses, and tables have been looked up. `link/lower.rs` makes them.

use super::Vm;
use super::exit::Exit;
use super::marker::MarkerPtr;
use super::probe::{Callee, Site};
use crate::code::{Allocation, CaseArms, Op};
use crate::heap::{Header, Packing, Shape};
use std::mem::MaybeUninit;

#[repr(C, align(64))]
pub struct Cell {
    /// Runs this instruction, and any fused with it, in a threaded run.
    pub handler: Handler,
    /// `a`, `b` and `c`. Each is read as its mode says.
    pub operands: Operands,
    pub modes: [Mode; 3],
    pub op: Op,
    pub variant: Variant,
    /// Whether a free run stops before it.
    pub is_watched: bool,
    pub site: Site,
    pub detail: Detail,
}

const _: () = assert!(size_of::<Cell>() == 64, "a cell is one cache line");

/// Threaded code takes the fields of [`Cpu`](super::cpu::Cpu) as arguments, so that they stay in
/// the processor's registers.
pub type Handler =
    unsafe fn(*mut Cell, *mut u8, *mut Vm, isize, MaybeUninit<u64>, f64, MarkerPtr) -> Exit;

/// An addressing mode: where an operand is. Modes that are reached alike share a bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Mode {
    /// In the cell itself.
    Immediate = 0,
    /// In the frame, or in a frame that it has opened.
    Local = Mode::IN_FRAME,
    /// In the module's data.
    Global = Mode::IN_MODULE,
    /// In the object or element that a local points to.
    Field = Mode::IN_OBJECT,
    /// A local or global whose offset needs more than 16 bits.
    FarLocal = Mode::IN_FRAME | 0x10,
    FarGlobal = Mode::IN_MODULE | 0x10,
    /// A `Local` whose value is also in an accumulator; see `specialise/`.
    Accumulator = Mode::IN_FRAME | 0x20,
    /// A `Field` whose pointer is also in the accumulator.
    AccumulatorField = Mode::IN_OBJECT | 0x20,
}

impl Mode {
    pub const IN_FRAME: u8 = 1;
    pub const IN_MODULE: u8 = 2;
    pub const IN_OBJECT: u8 = 4;

    #[inline(always)]
    pub fn is(self, place: u8) -> bool {
        self as u8 & place != 0
    }
}

/// Which of an opcode's routines suits an instruction, for the few that have more than one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    Plain,
    /// `beqw` or `bnew` on pointers.
    Pointers,
    /// `movp`, `headp` or `tail` into a borrow.
    Borrow,
    /// `movp` of a local that is not needed again.
    Spent,
    /// `case` with a table of all its values.
    Dense,
    /// A copy of a tuple or adt of at most [`SMALL_VALUE`] slots.
    Small,
    /// `mframe` through a function reference.
    Reference,
    /// `movpc` of a function of another module.
    Member,
    /// `ret` from a frame of at most this many slots, header included.
    Frame8,
    Frame16,
    Frame32,
}

/// An offset, an immediate, or a field's two offsets.
#[derive(Clone, Copy, Default)]
pub struct OperandBits(u32);

impl OperandBits {
    pub fn from_offset(offset: usize) -> Self {
        OperandBits(offset as u32)
    }

    pub fn from_immediate(immediate: i32) -> Self {
        OperandBits(immediate as u32)
    }

    /// From the offset of a pointer in the frame, and of a field in what that points to.
    pub fn from_field(pointer: usize, field: usize) -> Self {
        debug_assert!(pointer.max(field) <= u16::MAX.into());
        OperandBits((pointer | field << 16) as u32)
    }

    #[inline(always)]
    pub fn offset(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn immediate(self) -> i32 {
        self.0 as i32
    }
}

/// Three operands, arranged so that most instructions need just one load from the cell: the number
/// of loads is what limits a handler's speed.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub struct Operands {
    /// From the lowest bit: the low halves of `a` and `c`, then all of `b`.
    near: u64,
    /// The high halves of `a` and `c`.
    high: [u16; 2],
}

impl Operands {
    pub fn new([OperandBits(a), OperandBits(b), OperandBits(c)]: [OperandBits; 3]) -> Operands {
        let near = u64::from(a as u16) | u64::from(c as u16) << 16 | u64::from(b) << 32;
        Operands { near, high: [(a >> 16) as u16, (c >> 16) as u16] }
    }

    /// Operand `a`, `b` or `c`, for an `n` of 0, 1 or 2.
    #[inline(always)]
    pub fn get(&self, n: usize) -> OperandBits {
        let halves = (self.near_offset(n) | self.field_offset(n) << 16) as u32;
        OperandBits(if n == 1 { (self.near >> 32) as u32 } else { halves })
    }

    /// The offset of a local or global that is not far, or of a field's pointer.
    #[inline(always)]
    pub fn near_offset(&self, n: usize) -> usize {
        ((self.near >> [0, 32, 16][n]) as u16).into()
    }

    /// The offset of a field in what its pointer leads to.
    #[inline(always)]
    pub fn field_offset(&self, n: usize) -> usize {
        if n == 1 { (self.near >> 48) as usize } else { self.high[n / 2].into() }
    }
}

/// What an instruction needs beside its operands.
#[derive(Clone, Copy)]
pub enum Detail {
    None,
    Jump(Jump),
    Case(CaseTable),
    DenseCase(DenseTable),
    /// For `call`, its callee. For `mcall` it is an inline cache: the last compiled function that
    /// it called, and the table of the handle that led there.
    Call {
        extent: u32,
        entry: Jump,
        targets: *const Target,
    },
    Return(FrameInfo),
    Type(TypeInfo),
    /// A function of this module.
    Function(*const Target),
    /// A place in a table: a handle's members, or the module's interfaces or alts.
    Index(u32),
}

/// A way to another cell. All counts are worked out from how often each of these was taken.
#[derive(Clone, Copy)]
pub struct Jump {
    pub to: *mut Cell,
    pub taken: u64,
}

#[derive(Clone, Copy)]
pub struct CaseTable {
    /// One for each arm, then the default.
    pub jumps: *mut Jump,
    /// The default's place in `jumps`.
    pub default: u32,
    pub arms: *const CaseArms,
}

#[derive(Clone, Copy)]
pub struct DenseTable {
    /// As in a [`CaseTable`].
    pub jumps: *mut Jump,
    pub default: u16,
    /// For `span` values from `lowest`, and then for any other, a place in `jumps`.
    pub arms: *const u16,
    pub lowest: i32,
    pub span: u16,
}

#[derive(Clone, Copy)]
pub struct FrameInfo {
    pub bytes: u32,
    /// A bit for each of the first 64 slots that holds a pointer.
    pub pointers: u64,
}

pub const SMALL_VALUE: usize = u16::BITS as usize;

/// The type of the value that an instruction copies, or makes room for.
#[derive(Clone, Copy)]
pub struct TypeInfo {
    pub slots: u16,
    pub shape: Shape,
    /// A bit for each of the first [`SMALL_VALUE`] slots that holds a pointer.
    pub pointers: u16,
    /// The bytes that it takes in an array.
    pub stride: u16,
    /// The header of the record or list cell that the instruction makes, if any.
    pub header: Header,
    /// Operand `a` as a slot, if it is an immediate, so that it has an address.
    pub constant: u64,
}

impl TypeInfo {
    #[inline(always)]
    pub fn packing(&self) -> Packing {
        Packing { stride: self.stride.into(), shape: self.shape }
    }
}

/// A function that a handle can reach.
#[derive(Clone, Copy)]
pub struct Target {
    /// Null unless it is compiled code.
    pub entry: *mut Cell,
    /// The stack that it needs, from the start of its frame.
    pub extent: u32,
    /// `None` for a member that the module lacks.
    pub callee: Option<Callee>,
}

/// Defines a method that gives one kind of [`Detail`] without testing for it.
macro_rules! accessors {
    ($($name:ident($($borrow:tt)*) -> $type:ty: $pattern:pat => $value:expr;)*) => {$(
        /// # Safety
        /// The cell has this kind of detail. Lowering gives each opcode the kind that it asks for.
        #[inline(always)]
        pub unsafe fn $name($($borrow)* self) -> $type {
            match $($borrow)* self.detail {
                $pattern => $value,
                // SAFETY: the caller's promise. A debug build panics here.
                _ => unsafe { std::hint::unreachable_unchecked() },
            }
        }
    )*};
}

impl Cell {
    accessors! {
        jump(&mut) -> &mut Jump: Detail::Jump(jump) => jump;
        case_table(&) -> CaseTable: Detail::Case(table) => *table;
        dense_table(&) -> &DenseTable: Detail::DenseCase(table) => table;
        callee_entry(&mut) -> &mut Jump: Detail::Call { entry, .. } => entry;
        callee_extent(&) -> usize: Detail::Call { extent, .. } => *extent as usize;
        cached_targets(&) -> *const Target: Detail::Call { targets, .. } => *targets;
        frame_info(&) -> FrameInfo: Detail::Return(frame) => *frame;
        type_info(&) -> &TypeInfo: Detail::Type(info) => info;
        function(&) -> *const Target: Detail::Function(target) => *target;
        index(&) -> u32: Detail::Index(index) => *index;
    }

    /// For `lea`, a call or a `spawn`: how far above the current frame the open one starts.
    #[inline(always)]
    pub fn open_frame_offset(&self) -> usize {
        debug_assert_ne!(self.op.frame_use(), crate::code::FrameUse::None);
        self.operands.get(1).offset()
    }

    /// The slots of the record or list cell that each execution makes, if it makes one.
    #[inline]
    pub fn slots_allocated(&self) -> Option<usize> {
        let Detail::Type(info) = &self.detail else { return None };
        match self.op.allocation() {
            Allocation::Record => Some(info.slots.into()),
            Allocation::ListCell => Some(1 + usize::from(info.slots)),
            Allocation::None | Allocation::Varies | Allocation::MayBeBuiltin => None,
        }
    }
}

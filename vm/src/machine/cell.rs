//! A cell is an instruction made ready to run: slot numbers have become byte offsets, labels have
//! become addresses, and tables have been looked up. `link/lower.rs` makes them.

use super::Vm;
use super::exit::Exit;
use super::probe::{Callee, Site};
use crate::code::{Allocation, CaseArms, Op};
use crate::heap::{Header, Packing, Shape};
use std::mem::MaybeUninit;

#[repr(C, align(64))]
pub struct Cell {
    /// Runs this instruction, and any fused with it, in a threaded run.
    pub handler: Handler,
    /// `a`, `b` and `c`. Each is read as its mode says.
    pub operands: [OperandBits; 3],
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
pub type Handler = unsafe fn(*mut Cell, *mut u8, *mut Vm, isize, MaybeUninit<u64>, f64) -> Exit;

/// An addressing mode: where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// In the cell itself.
    Immediate,
    /// In the frame, or in a frame that it has opened.
    Local,
    /// In the module's data.
    Global,
    /// In the object or element that a local points to.
    Field,
    /// A `Local` whose value is also in an accumulator; see `specialise/`.
    Accumulator,
    /// A `Field` whose pointer is also in the accumulator.
    AccumulatorField,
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
    /// `case` with a jump for each value.
    Dense,
    /// `mframe` through a function reference.
    Reference,
    /// `movpc` of a function of another module.
    Member,
    /// `ret` from a frame of at most this many slots, header included.
    Frame8,
    Frame16,
    Frame32,
}

/// An offset, an immediate, or a field's two offsets. Any bits are valid as each.
#[derive(Clone, Copy)]
pub union OperandBits {
    offset: u32,
    immediate: i32,
    field: FieldOffsets,
}

#[derive(Clone, Copy)]
pub struct FieldOffsets {
    /// Of the pointer, in the frame.
    pub pointer: u16,
    /// Of the field, in what that points to.
    pub field: u16,
}

impl OperandBits {
    pub fn from_offset(offset: usize) -> Self {
        OperandBits { offset: offset as u32 }
    }

    pub fn from_immediate(immediate: i32) -> Self {
        OperandBits { immediate }
    }

    pub fn from_field(pointer: usize, field: usize) -> Self {
        debug_assert!(pointer.max(field) <= u16::MAX.into());
        OperandBits { field: FieldOffsets { pointer: pointer as u16, field: field as u16 } }
    }

    #[inline(always)]
    pub fn offset(&self) -> usize {
        // SAFETY: every member is four bytes of plain integers.
        unsafe { self.offset as usize }
    }

    #[inline(always)]
    pub fn immediate(&self) -> i32 {
        // SAFETY: as for `offset`.
        unsafe { self.immediate }
    }

    #[inline(always)]
    pub fn field(&self) -> &FieldOffsets {
        // SAFETY: as for `offset`.
        unsafe { &self.field }
    }
}

/// What an instruction needs beside its operands.
#[derive(Clone, Copy)]
pub enum Detail {
    None,
    Jump(Jump),
    Case(CaseTable),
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
    /// One for each arm or, if it is [`Variant::Dense`], each value from `lowest`. Then the default.
    pub jumps: *mut Jump,
    /// The default's place in `jumps`.
    pub default: u32,
    pub lowest: i32,
    pub arms: *const CaseArms,
}

#[derive(Clone, Copy)]
pub struct FrameInfo {
    pub bytes: u32,
    /// A bit for each of the first 64 slots that holds a pointer.
    pub pointers: u64,
}

/// The type of the value that an instruction copies, or makes room for.
#[derive(Clone, Copy)]
pub struct TypeInfo {
    pub slots: u16,
    pub shape: Shape,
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
        self.operands[1].offset()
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

//! Choosing the step for a cell: which opcode, specialised for which places.

use super::calls::*;
use super::control::*;
use super::objects::*;
use super::operands::*;
use super::pointers::*;
use super::scalars::*;
use super::{Cell, Single, Step, Threaded, single, threaded};
use crate::code::Op;
use crate::heap::Object;

/// What lowering knows of an instruction that its opcode and places do not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::machine) enum Variety {
    Plain,
    /// A `beqw` or `bnew` on pointers.
    Pointers,
    /// Its output is a borrow.
    Borrows,
    /// Its input is spent.
    Takes,
    /// A `case` with a jump for each value.
    Dense,
    /// A `movpc` of a loaded module's function.
    Member,
    /// A `ret` from a frame with these many slots, header included.
    Frame {
        slots: usize,
        pointers: bool,
    },
}

/// What to make of a step, once its type is known.
pub(super) trait Use {
    type Made;
    fn make<S: Step>(self) -> Option<Self::Made>;
}

/// Returns what `$user` makes of `$step`, if modes can be found for the cell's places. Each
/// `NAME @ OPERAND [MODES]` binds a type name to the first mode listed that serves that operand.
macro_rules! specialise {
    ($cell:ident, $user:ident, $step:ty) => {
        return $user.make::<$step>()
    };
    ($cell:ident, $user:ident, $step:ty, $name:ident @ $n:literal [$($mode:ident)*] $($rest:tt)*) => {
        specialise!(@each $cell, $user, $step, $name, $n, ($($rest)*), $($mode)*)
    };
    (@each $cell:ident, $user:ident, $step:ty, $name:ident, $n:literal, $rest:tt, $($mode:ident)*) => {{
        $(if $mode::SERVES.contains(&$cell.places[$n]) {
            type $name = $mode;
            specialise!(@rest $cell, $user, $step, $rest);
        })*
    }};
    (@rest $cell:ident, $user:ident, $step:ty, ($($rest:tt)*)) => {
        specialise!($cell, $user, $step $($rest)*)
    };
}

pub(super) use specialise;

struct Handlers;

impl Use for Handlers {
    type Made = (Threaded, Single);

    #[inline(always)]
    fn make<S: Step>(self) -> Option<(Threaded, Single)> {
        Some((threaded::<S>, single::<S>))
    }
}

type Selected = Option<(Threaded, Single)>;

/// Defines a function that picks `$step` for a cell, from these modes.
macro_rules! selectors {
    ($($(#[$doc:meta])* fn $name:ident [$($generics:tt)*] = $step:ty { $($modes:tt)* })*) => {$(
        $(#[$doc])*
        fn $name<$($generics)*>(cell: &Cell) -> Selected {
            let user = Handlers;
            specialise!(cell, user, $step, $($modes)*);
            None
        }
    )*};
}

// Each line is a product, so a mode earns its place only on opcodes that programs spend time in.
selectors! {
    fn copy [O: UnaryOp] = Unary<O, A, C> {
        A @ 0 [Latest Local Immediate Element Field Global], C @ 2 [Local Element Field Global]
    }
    fn unary [O: UnaryOp] = Unary<O, A, C> {
        A @ 0 [Latest Local Element Anywhere], C @ 2 [Local Anywhere]
    }
    fn rare_unary [O: UnaryOp] = Unary<O, A, Anywhere> { A @ 0 [Anywhere] }
    fn hot_binary [O: BinaryOp] = Binary<O, A, B, C> {
        A @ 0 [Latest Local Element Field Global Anywhere],
        B @ 1 [Immediate Latest Local Field Anywhere],
        C @ 2 [Local Field Global]
    }
    fn real_binary [O: BinaryOp] = Binary<O, A, B, C> {
        A @ 0 [Latest Local Element Field Global],
        B @ 1 [Latest Local Field Global],
        C @ 2 [Local Field Global]
    }
    fn binary [O: BinaryOp] = Binary<O, A, B, C> {
        A @ 0 [Latest Local Anywhere], B @ 1 [Immediate Local Anywhere], C @ 2 [Local Anywhere]
    }
    fn rare_binary [O: BinaryOp] = Binary<O, A, Anywhere, Anywhere> { A @ 0 [Anywhere] }
    fn index [O: BinaryOp] = Binary<O, A, B, Local> {
        A @ 0 [Local Element Field Global Anywhere], B @ 1 [Latest Local Immediate Anywhere]
    }
    fn hot_branch [T: Comparable, C: Comparison] = Branch<T, C, A, B> {
        A @ 0 [Latest Local Element Field Anywhere], B @ 1 [Immediate Latest Local Field Anywhere]
    }
    fn branch [T: Comparable, C: Comparison] = Branch<T, C, A, B> {
        A @ 0 [Latest Local Anywhere], B @ 1 [Immediate Local Anywhere]
    }
    fn assign [O: UnaryOp<In = Object, Out = Object>] = Assign<O, A, C> {
        A @ 0 [Local Immediate Element Field Global], C @ 2 [Local Field Global]
    }
    fn take [] = Take<C> { C @ 2 [Local Field Global] }
    fn cons [T: Item] = Cons<T, A, C> { A @ 0 [Local Anywhere], C @ 2 [Local Anywhere] }
    fn new [const SLOTS: usize] = New<SLOTS, C> { C @ 2 [Local Anywhere] }
    fn concatenate [] = Allocating<Concatenate<A, B, C>> {
        A @ 0 [Local Anywhere], B @ 1 [Local Anywhere], C @ 2 [Local Anywhere]
    }
    fn set_character [] = SetCharacter<A, B, C> {
        A @ 0 [Local Anywhere], B @ 1 [Latest Local Anywhere], C @ 2 [Local Anywhere]
    }
    fn slice_string [] = Allocating<SliceString<C>> { C @ 2 [Local Anywhere] }
    fn slice_array [] = Allocating<SliceArray<C>> { C @ 2 [Local Anywhere] }
    fn dense_case [] = DenseCase<A> { A @ 0 [Latest Local Anywhere] }
    fn open_module_frame [] = OpenModuleFrame<A> { A @ 0 [Global Anywhere] }
    fn place_result [] = PlaceResult<A> { A @ 0 [Local Field Global] }
    fn call_module [] = CallModule<A> { A @ 0 [Global Anywhere] }
    fn send [] = Communicate<true, V, C> { V @ 0 [Local Anywhere], C @ 2 [Local Anywhere] }
    fn receive [] = Communicate<false, V, C> { V @ 2 [Local Anywhere], C @ 0 [Local Anywhere] }
}

fn only<S: Step>(_: &Cell) -> Selected {
    Handlers.make::<S>()
}

/// `movp`, `headp` or `tail`.
fn pointer<O: UnaryOp<In = Object, Out = Object>>(cell: &Cell, variety: Variety) -> Selected {
    match variety {
        Variety::Borrows => unary::<O>(cell),
        Variety::Takes => take(cell),
        _ => assign::<O>(cell),
    }
}

fn new_record(cell: &Cell) -> Selected {
    match cell.operands[1] {
        1 => new::<1>(cell),
        2 => new::<2>(cell),
        3 => new::<3>(cell),
        4 => new::<4>(cell),
        5 => new::<5>(cell),
        6 => new::<6>(cell),
        _ => new::<0>(cell),
    }
}

/// What `user` makes of the `ret` for this frame.
#[inline(always)]
pub(super) fn returning<U: Use>(variety: Variety, user: U) -> Option<U::Made> {
    let Variety::Frame { slots, pointers } = variety else { return None };
    match (slots, pointers) {
        (..=8, false) => user.make::<Return<64, false>>(),
        (..=8, true) => user.make::<Return<64, true>>(),
        (..=16, false) => user.make::<Return<128, false>>(),
        (..=16, true) => user.make::<Return<128, true>>(),
        _ => None,
    }
}

fn large_return(cell: &Cell, variety: Variety) -> Selected {
    match variety {
        Variety::Frame { slots: ..=32, pointers: true } => only::<Return<256, true>>(cell),
        _ => only::<Return<0, false>>(cell),
    }
}

/// The handlers for a lowered instruction.
pub(in crate::machine) fn select(cell: &Cell, variety: Variety) -> (Threaded, Single) {
    use Op::*;
    let selected = match cell.op {
        Movb => copy::<Same<u8>>(cell),
        Movw => copy::<Same<i32>>(cell),
        Movl => copy::<Same<i64>>(cell),
        Movf => copy::<Same<f64>>(cell),
        Movp => pointer::<Same<Object>>(cell, variety),
        Movm | Movmp => only::<MoveBlock<false>>(cell),

        Addw => hot_binary::<Add<i32>>(cell),
        Subw => hot_binary::<Subtract<i32>>(cell),
        Mulw => hot_binary::<Multiply<i32>>(cell),
        Divw => binary::<Divide<i32>>(cell),
        Modw => binary::<Remainder<i32>>(cell),
        Andw => binary::<And<i32>>(cell),
        Orw => binary::<Or<i32>>(cell),
        Xorw => binary::<Xor<i32>>(cell),
        Shlw => binary::<ShiftLeft<i32>>(cell),
        Shrw => binary::<ShiftRight<i32>>(cell),
        Addl => binary::<Add<i64>>(cell),
        Subl => binary::<Subtract<i64>>(cell),
        Mull => binary::<Multiply<i64>>(cell),
        Divl => binary::<Divide<i64>>(cell),
        Modl => binary::<Remainder<i64>>(cell),
        Andl => binary::<And<i64>>(cell),
        Orl => binary::<Or<i64>>(cell),
        Xorl => binary::<Xor<i64>>(cell),
        Shll => binary::<ShiftLeft<i64>>(cell),
        Shrl => binary::<ShiftRight<i64>>(cell),
        Addb => rare_binary::<Add<u8>>(cell),
        Subb => rare_binary::<Subtract<u8>>(cell),
        Mulb => rare_binary::<Multiply<u8>>(cell),
        Divb => rare_binary::<Divide<u8>>(cell),
        Modb => rare_binary::<Remainder<u8>>(cell),
        Andb => rare_binary::<And<u8>>(cell),
        Orb => rare_binary::<Or<u8>>(cell),
        Xorb => rare_binary::<Xor<u8>>(cell),
        Shlb => rare_binary::<ShiftLeft<u8>>(cell),
        Shrb => rare_binary::<ShiftRight<u8>>(cell),
        Addf => real_binary::<Add<f64>>(cell),
        Subf => real_binary::<Subtract<f64>>(cell),
        Mulf => real_binary::<Multiply<f64>>(cell),
        Divf => binary::<Divide<f64>>(cell),
        Negf => unary::<Negate>(cell),
        Expw => rare_binary::<Power<i32>>(cell),
        Expl => rare_binary::<Power<i64>>(cell),
        Expf => rare_binary::<Power<f64>>(cell),
        Mulx => only::<Rescale<false, Anywhere>>(cell),
        Divx => only::<Rescale<true, Anywhere>>(cell),

        Cvtbw => unary::<ByteToWord>(cell),
        Cvtwb => unary::<WordToByte>(cell),
        Cvtwl => unary::<WordToBig>(cell),
        Cvtlw => unary::<BigToWord>(cell),
        Cvtwf => unary::<WordToReal>(cell),
        Cvtfw => unary::<RealToWord>(cell),
        Cvtlf => rare_unary::<BigToReal>(cell),
        Cvtfl => rare_unary::<RealToBig>(cell),
        Cvtxx => rare_binary::<FixedToFixed>(cell),
        Cvtfx => rare_binary::<RealToFixed>(cell),
        Cvtxf => rare_binary::<FixedToReal>(cell),
        Cvtcw => rare_unary::<StringToWord>(cell),
        Cvtcl => rare_unary::<StringToBig>(cell),
        Cvtcf => rare_unary::<StringToReal>(cell),
        Cvtwc => only::<Allocating<WordToString>>(cell),
        Cvtlc => only::<Allocating<BigToString>>(cell),
        Cvtfc => only::<Allocating<RealToString>>(cell),
        Cvtca => only::<Allocating<StringToBytes>>(cell),
        Cvtac => only::<Allocating<BytesToString>>(cell),

        Beqw if variety == Variety::Pointers => branch::<Identities, Equal>(cell),
        Bnew if variety == Variety::Pointers => branch::<Identities, Unequal>(cell),
        Beqw => hot_branch::<i32, Equal>(cell),
        Bnew => hot_branch::<i32, Unequal>(cell),
        Bltw => hot_branch::<i32, Less>(cell),
        Blew => hot_branch::<i32, AtMost>(cell),
        Bgtw => hot_branch::<i32, Greater>(cell),
        Bgew => hot_branch::<i32, AtLeast>(cell),
        Beqb | Bneb | Bltb | Bleb | Bgtb | Bgeb => comparing::<u8>(cell, Beqb),
        Beql | Bnel | Bltl | Blel | Bgtl | Bgel => comparing::<i64>(cell, Beql),
        Beqf | Bnef | Bltf | Blef | Bgtf | Bgef => comparing::<f64>(cell, Beqf),
        Beqc | Bnec | Bltc | Blec | Bgtc | Bgec => comparing::<Strings>(cell, Beqc),
        Jmp => only::<Goto>(cell),
        Case if variety == Variety::Dense => dense_case(cell),
        Case => only::<SortedCase<i32>>(cell),
        Casel => only::<SortedCase<i64>>(cell),
        Casec => only::<SortedCase<Object>>(cell),

        Indb => index::<Index<1>>(cell),
        Indw => index::<Index<4>>(cell),
        Indl | Indf => index::<Index<8>>(cell),
        Indx => index::<Index<0>>(cell),
        Lena | Lenc => unary::<LengthOf>(cell),
        Indc => binary::<Character>(cell),
        Insc => set_character(cell),
        Addc => concatenate(cell),
        Slicec => slice_string(cell),
        Slicea => slice_array(cell),
        Slicela => only::<CopyArray>(cell),

        Headb => rare_unary::<Head<u8>>(cell),
        Headw => unary::<Head<i32>>(cell),
        Headl => unary::<Head<i64>>(cell),
        Headf => unary::<Head<f64>>(cell),
        Headp => pointer::<Head<Object>>(cell, variety),
        Headm | Headmp => only::<MoveBlock<true>>(cell),
        Op::Tail => pointer::<super::scalars::Tail>(cell, variety),
        Lenl => only::<CountCells>(cell),
        Consb => cons::<u8>(cell),
        Consw => cons::<i32>(cell),
        Consl => cons::<i64>(cell),
        Consf => cons::<f64>(cell),
        Consp => cons::<Object>(cell),
        Consm | Consmp => only::<ConsBlock>(cell),

        Op::New => new_record(cell),
        Newa => only::<Allocating<NewArray>>(cell),
        Newcb | Newcw | Newcl | Newcf | Newcp | Newcm | Newcmp => {
            only::<Allocating<NewChannel>>(cell)
        }
        Movpc if variety == Variety::Member => only::<Allocating<ReferToMember>>(cell),
        Movpc => only::<Allocating<ReferToFunction>>(cell),
        Op::Load => only::<Allocating<super::objects::Load>>(cell),

        Nop | Frame => only::<Nothing>(cell),
        Mframe => open_module_frame(cell),
        Lea => place_result(cell),
        Op::Call => only::<super::calls::Call>(cell),
        Mcall => call_module(cell),
        Ret => returning(variety, Handlers).or_else(|| large_return(cell, variety)),
        Op::Raise => only::<super::control::Raise>(cell),
        Op::Spawn | Mspawn => only::<super::calls::Spawn>(cell),
        Exit => only::<Finish>(cell),
        Send => send(cell),
        Recv => receive(cell),
        Alt => only::<Alternate<true>>(cell),
        Nbalt => only::<Alternate<false>>(cell),
    };
    selected.expect("every place that the verifier allows has a mode")
}

/// One of the six branches that the opcode table lists from `equal` on.
fn comparing<T: Comparable>(cell: &Cell, equal: Op) -> Selected {
    match cell.op as u8 - equal as u8 {
        0 => branch::<T, Equal>(cell),
        1 => branch::<T, Unequal>(cell),
        2 => branch::<T, Less>(cell),
        3 => branch::<T, AtMost>(cell),
        4 => branch::<T, Greater>(cell),
        _ => branch::<T, AtLeast>(cell),
    }
}

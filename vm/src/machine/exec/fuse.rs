//! Running several instructions with one dispatch.
//!
//! A fused handler is only its steps, one after the other, each reading its own cell. So fusing
//! changes no meaning and no count, a fault still names its own instruction, and a jump into the
//! middle of a group finds a handler there. Traced code is never fused.
#![cfg_attr(not(tail_calls), allow(dead_code))]

use super::calls::*;
use super::control::{AtLeast, AtMost, Branch, Equal, Goto, Greater, Identities, Less, Unequal};
use super::operands::*;
use super::pointers::*;
use super::scalars::*;
use super::select::{Use, Variety, returning, specialise};
use super::{Cell, Cpu, Flow, Step, Threaded, threaded};
use crate::code::{Instruction, Op};
use crate::heap::Object;
use std::marker::PhantomData;

/// `A`, then `B`, which must be the step of the cell that `A` always leads to.
struct Then<A, B>(PhantomData<(A, B)>);

impl<A: Step, B: Step> Step for Then<A, B> {
    #[inline(always)]
    unsafe fn run(cpu: &mut Cpu) -> Flow {
        A::run(cpu)?;
        B::run(cpu)
    }
}

/// An instruction of the function being fused.
#[derive(Clone, Copy)]
struct At<'a> {
    cells: &'a [Cell],
    varieties: &'a [Variety],
    pc: usize,
}

impl At<'_> {
    /// The instruction that follows: the next, or the target of a `jmp`.
    fn next(self) -> Self {
        let cell = &self.cells[self.pc];
        let label = || (cell.target().addr() - self.cells.as_ptr().addr()) / size_of::<Cell>();
        At { pc: if cell.op == Op::Jmp { label() } else { self.pc + 1 }, ..self }
    }
}

/// A set of sequences of instructions, all of one length.
trait Pattern {
    const LENGTH: usize;

    /// What `user` makes of the step for the sequence at `at`, if that is in the set.
    fn find<U: Use>(at: At, user: U) -> Option<U::Made>;
}

/// Something from `A`, then something from `B`. Nothing in `A` may branch, call or return.
impl<A: Pattern, B: Pattern> Pattern for (A, B) {
    const LENGTH: usize = A::LENGTH + B::LENGTH;

    #[inline(always)]
    fn find<U: Use>(at: At, user: U) -> Option<U::Made> {
        const { assert!(A::LENGTH == 1, "sequences nest to the right") };
        A::find(at, Before::<B, U>(at, user, PhantomData))
    }
}

/// Given the first step, looks for the rest.
struct Before<'a, Rest, U>(At<'a>, U, PhantomData<Rest>);

impl<Rest: Pattern, U: Use> Use for Before<'_, Rest, U> {
    type Made = U::Made;

    #[inline(always)]
    fn make<First: Step>(self) -> Option<U::Made> {
        Rest::find(self.0.next(), After::<First, U>(self.1, PhantomData))
    }
}

/// Given the rest, puts the first step in front.
struct After<First, U>(U, PhantomData<First>);

impl<First: Step, U: Use> Use for After<First, U> {
    type Made = U::Made;

    #[inline(always)]
    fn make<Rest: Step>(self) -> Option<U::Made> {
        self.0.make::<Then<First, Rest>>()
    }
}

struct Handler;

impl Use for Handler {
    type Made = Threaded;

    #[inline(always)]
    fn make<S: Step>(self) -> Option<Threaded> {
        Some(threaded::<S>)
    }
}

/// Defines sets of single instructions. A row gives opcodes, each with the type that `X` then
/// stands for, the variety, the step, and the modes as for `specialise!`.
macro_rules! sets {
    ($($(#[$doc:meta])* $name:ident { $($ops:tt $variety:ident => $step:ty { $($modes:tt)* })* })*) => {$(
        $(#[$doc])*
        struct $name;

        impl Pattern for $name {
            const LENGTH: usize = 1;

            #[inline(never)]
            fn find<U: Use>(at: At, user: U) -> Option<U::Made> {
                let (cell, variety) = (&at.cells[at.pc], at.varieties[at.pc]);
                $(if variety == Variety::$variety {
                    sets!(@row cell, user, $ops, ($step, $($modes)*));
                })*
                None
            }
        }
    )*};
    (@row $cell:ident, $user:ident, [$($($op:ident)|+ $(: $x:ty)?),*], $rest:tt) => {
        $(if matches!($cell.op, $(Op::$op)|+) {
            $(type X = $x;)?
            sets!(@step $cell, $user, $rest);
        })*
    };
    (@step $cell:ident, $user:ident, ($step:ty,)) => { specialise!($cell, $user, $step) };
    (@step $cell:ident, $user:ident, ($($rest:tt)*)) => { specialise!($cell, $user, $($rest)*) };
}

sets! {
    /// Adding and subtracting, as indices and counters need.
    Offset {
        [Addw: Add<i32>, Subw: Subtract<i32>] Plain => Binary<X, A, B, C> {
            A @ 0 [Local], B @ 1 [Immediate Local], C @ 2 [Local]
        }
    }
    /// The commonest work on ints.
    Simple {
        [Addw: Add<i32>, Subw: Subtract<i32>, Mulw: Multiply<i32>] Plain => Binary<X, A, B, C> {
            A @ 0 [Latest Local], B @ 1 [Immediate Local], C @ 2 [Local]
        }
        [Andw: And<i32>, Shrw: ShiftRight<i32>, Modw: Remainder<i32>] Plain => Binary<X, A, B, C> {
            A @ 0 [Latest Local], B @ 1 [Immediate], C @ 2 [Local]
        }
        [Xorw: Xor<i32>, Modw: Remainder<i32>] Plain => Binary<X, A, B, C> {
            A @ 0 [Latest], B @ 1 [Local], C @ 2 [Local]
        }
        [Addw] Plain => Binary<Add<i32>, A, B, C> { A @ 0 [Latest], B @ 1 [Global], C @ 2 [Local] }
        [Movw] Plain => Unary<Same<i32>, A, C> { A @ 0 [Local Immediate Field], C @ 2 [Local] }
        [Indc] Plain => Binary<Character, A, B, C> { A @ 0 [Local], B @ 1 [Local], C @ 2 [Local] }
        [Headw] Plain => Unary<Head<i32>, A, C> { A @ 0 [Local], C @ 2 [Local] }
    }
    Big {
        [Addl: Add<i64>, Mull: Multiply<i64>, Xorl: Xor<i64>] Plain => Binary<X, A, B, C> {
            A @ 0 [Latest], B @ 1 [Immediate Local], C @ 2 [Local]
        }
        [Cvtwl: WordToBig, Cvtlw: BigToWord] Plain => Unary<X, A, C> {
            A @ 0 [Latest Local], C @ 2 [Local]
        }
    }
    Real {
        [Addf: Add<f64>, Subf: Subtract<f64>, Mulf: Multiply<f64>] Plain => Binary<X, A, B, C> {
            A @ 0 [Latest Local], B @ 1 [Local Field Global], C @ 2 [Local]
        }
        [Subf: Subtract<f64>, Mulf: Multiply<f64>] Plain => Binary<X, A, B, C> {
            A @ 0 [Field], B @ 1 [Field], C @ 2 [Local]
        }
        [Cvtwf] Plain => Unary<WordToReal, A, C> { A @ 0 [Latest Local], C @ 2 [Local] }
    }
    /// What ends a run of arithmetic on reals.
    UseReal {
        [Addf] Plain => Binary<Add<f64>, A, B, C> { A @ 0 [Latest], B @ 1 [Field], C @ 2 [Field] }
        [Subf: Subtract<f64>, Divf: Divide<f64>] Plain => Binary<X, A, B, C> {
            A @ 0 [Local Field Global], B @ 1 [Latest], C @ 2 [Local Field]
        }
        [Bltf: Less, Bgtf: Greater] Plain => Branch<f64, X, A, B> {
            A @ 0 [Latest], B @ 1 [Local Global]
        }
    }
    Construct {
        [Consw] Plain => Cons<i32, A, C> { A @ 0 [Local], C @ 2 [Local] }
    }
    /// Finding one element while another is still to be found.
    Address {
        [Indb: Index<1>, Indw: Index<4>, Indl | Indf: Index<8>, Indx: Index<0>]
        Plain => Binary<X, A, B, Local> { A @ 0 [Local], B @ 1 [Local] }
    }
    IndexLatest {
        [Indw] Plain => Binary<Index<4>, A, B, Local> { A @ 0 [Local Field], B @ 1 [Latest] }
    }
    MoveWord {
        [Movw] Plain => Unary<Same<i32>, A, C> { A @ 0 [Element], C @ 2 [Local] }
        [Movw] Plain => Unary<Same<i32>, A, C> { A @ 0 [Local Immediate Field], C @ 2 [Element] }
    }
    /// A loop's last step.
    Advance {
        [Addw: Add<i32>, Subw: Subtract<i32>] Plain => Binary<X, A, B, C> {
            A @ 0 [Local], B @ 1 [Immediate Local], C @ 2 [Local]
        }
        [Tail] Plain => Assign<Tail, A, C> { A @ 0 [Local], C @ 2 [Local] }
    }
    Jump {
        [Jmp] Plain => Goto {}
    }
    Length {
        [Lena | Lenc] Plain => Unary<LengthOf, A, C> { A @ 0 [Local], C @ 2 [Local] }
    }
    /// A branch on locals.
    Test {
        [Beqw: Equal, Bnew: Unequal, Bltw: Less, Blew: AtMost, Bgtw: Greater, Bgew: AtLeast]
        Plain => Branch<i32, X, A, B> { A @ 0 [Local], B @ 1 [Immediate Local] }
        [Beqw: Equal, Bnew: Unequal]
        Pointers => Branch<Identities, X, A, B> { A @ 0 [Local], B @ 1 [Immediate] }
    }
    /// A branch on what was just computed.
    TestLatest {
        [Beqw: Equal, Bnew: Unequal, Bltw: Less, Blew: AtMost, Bgtw: Greater, Bgew: AtLeast]
        Plain => Branch<i32, X, A, B> { A @ 0 [Latest], B @ 1 [Immediate Local] }
    }
    IndexBytes {
        [Indb] Plain => Binary<Index<1>, A, B, Local> { A @ 0 [Local Global], B @ 1 [Latest Local] }
    }
    UseByte {
        [Movb] Plain => Unary<Same<u8>, A, C> { A @ 0 [Local Immediate], C @ 2 [Element] }
        [Cvtbw] Plain => Unary<ByteToWord, A, C> { A @ 0 [Element], C @ 2 [Local] }
        [Beqb: Equal, Bneb: Unequal]
        Plain => Branch<u8, X, A, B> { A @ 0 [Element], B @ 1 [Immediate] }
    }
    IndexWords {
        [Indw] Plain => Binary<Index<4>, A, B, Local> {
            A @ 0 [Local Global Element Field], B @ 1 [Local]
        }
        [Indw] Plain => Binary<Index<4>, A, B, Local> { A @ 0 [Local], B @ 1 [Immediate] }
    }
    UseWord {
        [Movw] Plain => Unary<Same<i32>, A, C> { A @ 0 [Element], C @ 2 [Local] }
        [Movw] Plain => Unary<Same<i32>, A, C> { A @ 0 [Local Immediate Field], C @ 2 [Element] }
        [Addw: Add<i32>, Subw: Subtract<i32>, Mulw: Multiply<i32>] Plain => Binary<X, A, B, C> {
            A @ 0 [Element], B @ 1 [Immediate Local Field], C @ 2 [Local Element]
        }
        [Beqw: Equal, Bnew: Unequal, Bltw: Less, Blew: AtMost, Bgtw: Greater, Bgew: AtLeast]
        Plain => Branch<i32, X, A, B> { A @ 0 [Element], B @ 1 [Immediate Local] }
    }
    IndexSlots {
        [Indl | Indf] Plain => Binary<Index<8>, A, B, Local> {
            A @ 0 [Local Global Element], B @ 1 [Latest Local]
        }
    }
    UseSlot {
        [Movf] Plain => Unary<Same<f64>, A, C> { A @ 0 [Element], C @ 2 [Local] }
        [Movf] Plain => Unary<Same<f64>, A, C> { A @ 0 [Local], C @ 2 [Element] }
        [Addf: Add<f64>, Mulf: Multiply<f64>] Plain => Binary<X, A, B, C> {
            A @ 0 [Element], B @ 1 [Local Field], C @ 2 [Local]
        }
        [Movp] Plain => Assign<Same<Object>, A, C> { A @ 0 [Element], C @ 2 [Local] }
        [Movp] Borrows => Unary<Same<Object>, A, C> { A @ 0 [Element], C @ 2 [Local] }
        [Indw: Index<4>, Indl | Indf: Index<8>] Plain => Binary<X, A, B, Local> {
            A @ 0 [Element], B @ 1 [Local]
        }
    }
    Open {
        [Frame] Plain => Nothing {}
    }
    OpenModule {
        [Mframe] Plain => OpenModuleFrame<A> { A @ 0 [Global] }
    }
    Argument {
        [Addw: Add<i32>, Subw: Subtract<i32>] Plain => Binary<X, A, B, C> {
            A @ 0 [Local], B @ 1 [Immediate], C @ 2 [Local]
        }
        [Movw] Plain => Unary<Same<i32>, A, C> { A @ 0 [Local Immediate], C @ 2 [Local] }
        [Movf] Plain => Unary<Same<f64>, A, C> { A @ 0 [Local], C @ 2 [Local] }
        [Movp] Plain => Assign<Same<Object>, A, C> { A @ 0 [Local Field], C @ 2 [Local] }
    }
    Aim {
        [Lea] Plain => PlaceResult<A> { A @ 0 [Local] }
    }
    Enter {
        [Call] Plain => Call {}
    }
    EnterModule {
        [Mcall] Plain => CallModule<A> { A @ 0 [Global Local] }
    }
    /// Filling a field, or a function's result.
    Store {
        [Movw] Plain => Unary<Same<i32>, A, C> { A @ 0 [Local Immediate Field], C @ 2 [Field] }
        [Addw: Add<i32>, Subw: Subtract<i32>] Plain => Binary<X, A, B, C> {
            A @ 0 [Latest Local], B @ 1 [Immediate Local], C @ 2 [Field]
        }
        [Mulw: Multiply<i32>, Modw: Remainder<i32>] Plain => Binary<X, A, B, C> {
            A @ 0 [Latest Local], B @ 1 [Immediate Local], C @ 2 [Field]
        }
        [Movp] Takes => Take<C> { C @ 2 [Field] }
        [Movp] Plain => Assign<Same<Object>, A, C> { A @ 0 [Local], C @ 2 [Field] }
    }
}

struct Leave;

impl Pattern for Leave {
    const LENGTH: usize = 1;

    fn find<U: Use>(at: At, user: U) -> Option<U::Made> {
        returning(at.varieties[at.pc], user)
    }
}

/// A pattern's length, and how to find its handler.
type Finder = (usize, fn(At) -> Option<Threaded>);

const fn finder<P: Pattern>() -> Finder {
    (P::LENGTH, |at| P::find(at, Handler))
}

/// Everything that is fused. Each entry is a product of its sets, and so costs compile time.
#[cfg(tail_calls)]
const PATTERNS: &[Finder] = &[
    finder::<(Advance, (Jump, Test))>(),
    finder::<(Advance, (Jump, (Length, TestLatest)))>(),
    finder::<(Advance, Jump)>(),
    finder::<(Jump, Test)>(),
    finder::<(Length, TestLatest)>(),
    finder::<(Simple, Simple)>(),
    finder::<(Simple, TestLatest)>(),
    finder::<(Simple, Jump)>(),
    finder::<(Simple, Construct)>(),
    finder::<(Big, Big)>(),
    finder::<(Real, Real)>(),
    finder::<(Real, UseReal)>(),
    finder::<(Address, Address)>(),
    finder::<(Address, (IndexWords, MoveWord))>(),
    finder::<(Offset, (IndexLatest, UseWord))>(),
    finder::<(IndexWords, (MoveWord, Jump))>(),
    finder::<(IndexBytes, UseByte)>(),
    finder::<(IndexWords, UseWord)>(),
    finder::<(IndexSlots, UseSlot)>(),
    finder::<(Simple, Address)>(),
    finder::<(Open, Argument)>(),
    finder::<(OpenModule, Argument)>(),
    finder::<(Argument, Argument)>(),
    finder::<(Aim, Enter)>(),
    finder::<(Aim, EnterModule)>(),
    finder::<(Open, (Aim, Enter))>(),
    finder::<(Argument, Enter)>(),
    finder::<(Argument, (Aim, Enter))>(),
    finder::<(Open, (Argument, (Aim, Enter)))>(),
    finder::<(Open, (Argument, (Argument, (Aim, Enter))))>(),
    finder::<(Offset, (Store, Leave))>(),
    finder::<(Store, Store)>(),
    finder::<(Store, Leave)>(),
];

/// An unoptimised build would gain nothing for the time that these take to compile.
#[cfg(not(tail_calls))]
const PATTERNS: &[Finder] = &[finder::<(Advance, (Jump, Test))>(), finder::<(Store, Leave)>()];

/// Gives each cell the handler that reaches the end of its block in the fewest dispatches. Says of each
/// instruction whether it will then usually run without a dispatch of its own, and how many its
/// handler runs.
///
/// A group keeps to one line, because an observer of the run sees only its first cell.
pub(in crate::machine) fn fuse(
    cells: &mut [Cell],
    varieties: &[Variety],
    source: &[Instruction],
) -> Vec<(bool, u8)> {
    // From each instruction: the dispatches to the end of the block, and the length of its group.
    let mut plans = vec![(0, 1); cells.len() + 1];
    for pc in (0..cells.len()).rev() {
        let start = At { cells, varieties, pc };
        let dispatches = |length: usize| {
            let goes_on = |at: &At| at.cells[at.pc].op.falls_through();
            let group = group(start, length);
            if group.clone().all(|at| goes_on(&at)) { 1 + plans[pc + length].0 } else { 1 }
        };
        let found = PATTERNS.iter().filter_map(|&(length, find)| Some((length, find(start)?)));
        let on_this_line = |at: At| source[at.pc].position == source[pc].position;
        let found = found.filter(|&(length, _)| group(start, length).all(on_this_line));
        let best = (found.chain([(1, cells[pc].threaded)]))
            .map(|(length, handler)| (dispatches(length), length, handler))
            .min_by_key(|&(dispatches, length, _)| (dispatches, usize::MAX - length));
        if let Some((dispatches, length, handler)) = best {
            (plans[pc], cells[pc].threaded) = ((dispatches, length), handler);
        }
    }
    let mut is_fused = vec![false; cells.len()];
    let mut pc = 0;
    while pc < cells.len() {
        let group = group(At { cells, varieties, pc }, plans[pc].1);
        group.clone().skip(1).for_each(|at| is_fused[at.pc] = true);
        pc += (pc..).zip(group).take_while(|(next, at)| *next == at.pc).count();
    }
    is_fused.into_iter().zip(plans).map(|(is_fused, plan)| (is_fused, plan.1 as u8)).collect()
}

fn group(head: At, length: usize) -> impl Iterator<Item = At> + Clone {
    (0..length).scan(None, move |last: &mut Option<At>, _| {
        *last = Some(last.map_or(head, At::next));
        *last
    })
}

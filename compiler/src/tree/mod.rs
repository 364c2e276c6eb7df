//! The typed tree: what the checker hands to the generator. Names are resolved, constants folded,
//! fields turned into slots, and operators into the opcodes for their types.

mod effects;

pub use effects::Effects;

use crate::source::Span;
use crate::syntax::Symbol;
use crate::syntax::ast::Binary;
use crate::types::{ModuleId, Ty, Types};
use bumpalo::Bump;
use cost_vm::code::{Direction, Op};

pub struct Program<'a> {
    pub name: Symbol,
    pub types: Types<'a>,
    pub globals: Vec<Global<'a>>,
    /// The entries of `globals` that the implemented modules declare, in their order.
    pub exported: Vec<usize>,
    pub constants: Vec<Constant<'a>>,
    pub functions: Vec<Function<'a>>,
}

/// A `con` declaration. Its uses have been folded, so only a debugger needs it.
pub struct Constant<'a> {
    pub name: Symbol,
    pub span: Span,
    pub value: &'a Expr<'a>,
}

pub struct Global<'a> {
    pub name: Symbol,
    pub span: Span,
    pub ty: Ty,
    pub initial: Option<&'a Expr<'a>>,
}

pub struct Function<'a> {
    pub name: String,
    pub span: Span,
    pub ty: Ty,
    pub exported: bool,
    /// The parameters come first, those that stand for constraints included.
    pub locals: Vec<Local>,
    pub parameters: usize,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalId(pub u32);

#[derive(Clone, Copy)]
pub struct Local {
    /// [`Symbol::NIL`] if it has none.
    pub name: Symbol,
    pub ty: Ty,
    /// Whether it can be read on a path that skips its declaration, as after `if(c) x := 1;`.
    /// It then needs slots that nothing else has used.
    pub is_conditional: bool,
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Ty,
    pub effects: Effects,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    /// The zero of its type: `nil`, for a pointer.
    Zero,
    /// A byte, int, big or fixed-point constant.
    Integer(i64),
    Real(f64),
    String(&'a str),
    Local(LocalId),
    /// A local where it is first assigned to. On its own, it declares the local as zero.
    Declare(LocalId),
    Global(u32),
    /// Frame slots into which the generator has already put a value.
    Spilled(u32),
    /// As `Spilled`, for a value that is read only once, so that a pointer can be moved out.
    SpilledOnce(u32),
    /// In an `alt` guard, the value that was sent or received.
    Communicated,
    /// `nil` as the target of an assignment.
    Discard,
    /// The slots of a value, from this one.
    Part(&'a Expr<'a>, u32),
    /// The slots of what a pointer points to, from this one.
    Field(&'a Expr<'a>, u32),
    Element(&'a Expr<'a>, &'a Expr<'a>),
    /// A character of a string.
    Character(&'a Expr<'a>, &'a Expr<'a>),
    Slice(&'a Expr<'a>, &'a Expr<'a>, Option<&'a Expr<'a>>),
    Head(&'a Expr<'a>),
    Unary(Op, &'a Expr<'a>),
    Binary(Op, &'a Expr<'a>, &'a Expr<'a>),
    /// `mulx` or `divx`, with the ratio of the scales.
    Scaled(Op, &'a Expr<'a>, &'a Expr<'a>, f64),
    Compare(Binary, &'a Expr<'a>, &'a Expr<'a>),
    And(&'a Expr<'a>, &'a Expr<'a>),
    Or(&'a Expr<'a>, &'a Expr<'a>),
    Not(&'a Expr<'a>),
    /// Values side by side. Under `New` the last may be left out, and are then zero.
    Aggregate(&'a [&'a Expr<'a>]),
    /// Elements in front of a list.
    Cons(&'a [&'a Expr<'a>], &'a Expr<'a>),
    New(&'a Expr<'a>),
    /// `ref *p` for a pick adt, with the type of each of its groups.
    CopyVariant(&'a Expr<'a>, &'a [Ty]),
    NewArray(&'a Expr<'a>, &'a [Initialiser<'a>]),
    NewChannel(&'a Expr<'a>),
    Load(&'a Expr<'a>),
    FunctionReference(&'a Callee<'a>),
    Call(&'a Call<'a>),
    /// A call that passes a type variable's value as one particular type. Inferno takes that on
    /// trust, which is not safe, so here it raises.
    Unsound,
    /// The target is a place, an open slice, `Discard`, or an `Aggregate` of targets.
    Assign(&'a Expr<'a>, &'a Expr<'a>),
    Update {
        op: Op,
        target: &'a Expr<'a>,
        by: &'a Expr<'a>,
        gives_old: bool,
    },
    Send(&'a Expr<'a>, &'a Expr<'a>),
    Receive(&'a Expr<'a>),
    /// From an array of channels.
    ReceiveAny(&'a Expr<'a>),
}

/// Elements of a new array that start with the same expression.
#[derive(Clone, Copy)]
pub struct Initialiser<'a> {
    /// The first and last index, or `None` for all; that one comes before any other.
    pub indices: Option<(i32, i32)>,
    pub value: &'a Expr<'a>,
}

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    /// One of [`Program::functions`].
    Own(u32),
    /// One of the functions of the handle's module type.
    Member(&'a Expr<'a>, ModuleId, u32),
    /// A function reference, and what the source calls it.
    Reference(&'a Expr<'a>, Symbol),
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub callee: Callee<'a>,
    /// Each has the type of its parameter, if it has one.
    pub arguments: &'a [&'a Expr<'a>],
    /// Whether the first argument stood before a dot.
    pub has_receiver: bool,
}

impl<'a> ExprKind<'a> {
    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(&'a Expr<'a>)) {
        use ExprKind::*;
        match *self {
            Zero | Integer(_) | Real(_) | String(_) | Local(_) | Declare(_) | Global(_)
            | Spilled(_) => {}
            SpilledOnce(_) | Communicated | Discard | Unsound => {}
            Part(a, _)
            | Field(a, _)
            | Head(a)
            | Unary(_, a)
            | Not(a)
            | New(a)
            | CopyVariant(a, _) => visit(a),
            NewChannel(a) | Load(a) | Receive(a) | ReceiveAny(a) => visit(a),
            Element(a, b)
            | Character(a, b)
            | Binary(_, a, b)
            | Scaled(_, a, b, _)
            | Compare(_, a, b)
            | And(a, b)
            | Or(a, b)
            | Assign(a, b)
            | Update { target: a, by: b, .. }
            | Send(a, b) => {
                visit(a);
                visit(b);
            }
            Slice(a, low, high) => [a, low].into_iter().chain(high).for_each(visit),
            Aggregate(parts) => parts.iter().copied().for_each(visit),
            Cons(heads, tail) => heads.iter().copied().chain([tail]).for_each(visit),
            NewArray(length, all) => {
                all.iter().map(|one| one.value).chain([length]).for_each(visit)
            }
            FunctionReference(callee) => callee.through().into_iter().for_each(visit),
            Call(call) => {
                call.arguments.iter().copied().chain(call.callee.through()).for_each(visit)
            }
        }
    }
}

impl<'a> Callee<'a> {
    /// The module handle or function reference that the call goes through.
    pub fn through(&self) -> Option<&'a Expr<'a>> {
        match *self {
            Callee::Own(_) => None,
            Callee::Member(pointer, ..) | Callee::Reference(pointer, _) => Some(pointer),
        }
    }
}

impl<'a> Expr<'a> {
    pub fn new(kind: ExprKind<'a>, ty: Ty, types: &Types, arena: &'a Bump) -> &'a Expr<'a> {
        arena.alloc(Expr { kind, ty, effects: Effects::of(&kind, ty, types) })
    }

    /// Whether it is a constant that new storage already holds.
    pub fn is_zero(&self) -> bool {
        match self.kind {
            ExprKind::Zero | ExprKind::Integer(0) | ExprKind::String("") => true,
            ExprKind::Real(value) => value.to_bits() == 0,
            ExprKind::Aggregate(parts) => {
                self.is_constant() && parts.iter().all(|part| part.is_zero())
            }
            _ => false,
        }
    }

    /// The value of which it is a part, or else itself.
    pub fn whole(&self) -> &Expr<'a> {
        if let ExprKind::Part(value, _) = self.kind { value.whole() } else { self }
    }
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    /// The locals whose scope it is.
    pub locals: &'a [LocalId],
    pub body: &'a [Statement<'a>],
    /// Its closing brace, which is charged with clearing its locals.
    pub end: Span,
}

#[derive(Clone, Copy)]
pub enum StatementKind<'a> {
    /// Expressions that are evaluated in turn, for their effects.
    Evaluate(&'a [&'a Expr<'a>]),
    Block(&'a Block<'a>),
    /// Makes the first local another name for the second.
    Alias(LocalId, LocalId),
    If(&'a Expr<'a>, &'a Statement<'a>, Option<&'a Statement<'a>>),
    Loop(&'a Loop<'a>),
    Case(&'a Expr<'a>, &'a Table<'a>),
    /// A `case` on the tag of `source`, which `variable` holds; they are one if `shared`.
    Pick {
        variable: LocalId,
        source: &'a Expr<'a>,
        shared: bool,
        table: &'a Table<'a>,
    },
    Alt(&'a [AltArm<'a>]),
    Handle(&'a Handle<'a>),
    /// Which enclosing loop or statement with arms it leaves; the outermost is 0.
    Break(usize),
    Continue(usize),
    Return(Option<&'a Expr<'a>>),
    Spawn(&'a Call<'a>),
    Raise(&'a Expr<'a>),
    Exit,
}

#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub start: Option<&'a Expr<'a>>,
    pub test: &'a Expr<'a>,
    /// Where the test of a `do` loop is; other loops test first.
    pub tests_last: Option<Span>,
    pub step: Option<&'a Expr<'a>>,
    pub body: Statement<'a>,
}

/// A constant that chooses an arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key<'a> {
    Integer(i64),
    String(&'a str),
}

#[derive(Clone, Copy)]
pub struct Table<'a> {
    /// Sorted and disjoint: the lowest and highest key, and the arm.
    pub ranges: &'a [(Key<'a>, Key<'a>, usize)],
    pub default: Option<usize>,
    pub arms: &'a [Block<'a>],
}

#[derive(Clone, Copy)]
pub struct AltArm<'a> {
    pub guards: &'a [Guard<'a>],
    /// Whether it has the guard `*`.
    pub is_default: bool,
    pub body: Block<'a>,
}

#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub communication: Communication<'a>,
    /// The whole guard, with `Communicated` in the place of the communication.
    pub rest: &'a Expr<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Communication<'a> {
    pub direction: Direction,
    pub channel: &'a Expr<'a>,
    pub sent: Option<&'a Expr<'a>>,
    /// The type of the value that it gives.
    pub ty: Ty,
}

#[derive(Clone, Copy)]
pub struct Handle<'a> {
    pub body: Statement<'a>,
    pub caught: LocalId,
    /// Most specific first, each with its arm.
    pub patterns: &'a [(Pattern<'a>, usize)],
    pub arms: &'a [Block<'a>],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pattern<'a> {
    /// A declared exception's name, and the tuple that is its record.
    Declared(&'a str, Ty),
    Exact(&'a str),
    Prefix(&'a str),
    Any,
}

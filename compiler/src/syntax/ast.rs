//! The syntax tree. It lives in an arena, so however deep it is, dropping it does not recurse.

use super::Symbol;
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basic {
    Byte,
    Int,
    Big,
    Real,
    String,
}

#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    pub kind: TypeKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeKind<'a> {
    Basic(Basic),
    Name(Name),
    /// `Module->Name`
    Member(&'a Type<'a>, Name),
    /// `Adt.Tag`
    Variant(&'a Type<'a>, Name),
    /// `Adt[T, U]`
    Applied(&'a Type<'a>, &'a [&'a Type<'a>]),
    Array(&'a Type<'a>),
    List(&'a Type<'a>),
    Chan(&'a Type<'a>),
    Ref(&'a Type<'a>),
    Tuple(&'a [&'a Type<'a>]),
    Function(&'a Signature<'a>),
    /// A scale, and perhaps a maximum.
    Fixed(&'a Expr<'a>, Option<&'a Expr<'a>>),
}

#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    /// From its opening parenthesis to the end of its result.
    pub span: Span,
    pub generics: &'a [Name],
    pub parameters: &'a [Parameter<'a>],
    pub variadic: bool,
    pub result: Option<&'a Type<'a>>,
    pub clauses: Clauses<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub name: Name,
    pub is_self: bool,
    pub ty: &'a Type<'a>,
}

/// What may follow a function's type: `for { ... }` and `raises (...)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clauses<'a> {
    pub constraints: &'a [Group<'a>],
    pub raises: &'a [Name],
}

/// `A or B => members` in a pick adt, or `T, U => members` in a `for` clause.
pub type Group<'a> = Arm<'a, Name, &'a Declaration<'a>>;

/// Labels, and the items that follow them up to the next labels.
#[derive(Clone, Copy, Debug)]
pub struct Arm<'a, Label, Item> {
    pub labels: &'a [Label],
    pub body: &'a [Item],
}

pub type Arms<'a> = &'a [Arm<'a, Qualifier<'a>, &'a Statement<'a>>];

#[derive(Clone, Copy, Debug)]
pub enum Qualifier<'a> {
    Value(&'a Expr<'a>),
    Range(&'a Expr<'a>, &'a Expr<'a>),
    Any(Span),
}

impl Qualifier<'_> {
    pub fn span(&self) -> Span {
        match *self {
            Qualifier::Value(value) => value.span,
            Qualifier::Range(low, high) => low.span.to(high.span),
            Qualifier::Any(span) => span,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Cons,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Infix {
    Binary(Binary),
    /// `+=` and its kin.
    Update(Binary),
    Assign,
    Declare,
    Send,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Plus,
    Negate,
    Not,
    Complement,
    Dereference,
    Receive,
    Head,
    Tail,
    Length,
    Ref,
    Tagof,
    /// `++` or `--` before the operand.
    Before(Binary),
    /// `++` or `--` after it.
    After(Binary),
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Name(Symbol),
    Nil,
    Integer(i64),
    Real(f64),
    String(&'a str),
    Unary(Unary, &'a Expr<'a>),
    /// The span is the operator's.
    Infix(Infix, Span, &'a Expr<'a>, &'a Expr<'a>),
    /// One expression in parentheses, or a tuple.
    Parentheses(&'a [&'a Expr<'a>]),
    Call(&'a Expr<'a>, &'a [&'a Expr<'a>]),
    Dot(&'a Expr<'a>, Name),
    Arrow(&'a Expr<'a>, Name),
    /// `m->x.f`: the function `f` of the adt `x`, as the module `m` has it.
    Through(&'a Expr<'a>, &'a Expr<'a>),
    /// An element, or a polymorphic adt with its types.
    Index(&'a Expr<'a>, &'a [&'a Expr<'a>]),
    Slice(&'a Expr<'a>, Option<&'a Expr<'a>>, Option<&'a Expr<'a>>),
    /// A type between the brackets of an `Index` that does not look like an expression.
    Type(&'a Type<'a>),
    Cast(&'a Type<'a>, &'a Expr<'a>),
    Array(&'a Expr<'a>, &'a Type<'a>),
    InitialisedArray(Option<&'a Expr<'a>>, &'a [Element<'a>]),
    List(&'a [&'a Expr<'a>]),
    Chan(Option<&'a Expr<'a>>, &'a Type<'a>),
    Load(&'a Type<'a>, &'a Expr<'a>),
}

/// One entry of an array's initialiser. With no indices, it follows the one before.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    pub indices: &'a [Qualifier<'a>],
    pub value: &'a Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    Empty,
    Declaration(&'a Declaration<'a>),
    Expr(&'a Expr<'a>),
    Block(&'a [&'a Statement<'a>]),
    If(&'a Expr<'a>, &'a Statement<'a>, Option<&'a Statement<'a>>),
    Labelled(Name, &'a Statement<'a>),
    /// A `for` or a `while`.
    For {
        start: Option<&'a Expr<'a>>,
        test: Option<&'a Expr<'a>>,
        step: Option<&'a Expr<'a>>,
        body: &'a Statement<'a>,
    },
    Do(&'a Statement<'a>, Option<&'a Expr<'a>>),
    Case(&'a Expr<'a>, Arms<'a>),
    Alt(Arms<'a>),
    Pick(Name, &'a Expr<'a>, Arms<'a>),
    Handle(&'a Statement<'a>, Option<Name>, Arms<'a>),
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<&'a Expr<'a>>),
    Spawn(&'a Expr<'a>),
    Raise(Option<&'a Expr<'a>>),
    Exit,
}

/// Any declaration. The checker refuses those that are out of place.
#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub names: &'a [Name],
    pub kind: DeclarationKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum DeclarationKind<'a> {
    /// Data, or a function without its body.
    Typed {
        ty: &'a Type<'a>,
        cyclic: bool,
        value: Option<&'a Expr<'a>>,
    },
    Constant(&'a Expr<'a>),
    Type(&'a Type<'a>),
    Import(&'a Expr<'a>),
    Exception(&'a [&'a Type<'a>]),
    Adt(&'a Adt<'a>),
    Module(&'a [&'a Declaration<'a>]),
    Pick(&'a [Group<'a>]),
    /// An entry of [`Program::included`](super::Program::included).
    Include(usize),
    /// `name = value;` or `name := value;` outside any function.
    Assignment(&'a Expr<'a>),
    Function(&'a Function<'a>),
    /// Stands where there was a syntax error.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub struct Adt<'a> {
    pub generics: &'a [Name],
    pub constraints: &'a [Group<'a>],
    pub members: &'a [&'a Declaration<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    /// The adt of which it is a member, with the type variables written after it.
    pub adt: Option<(Name, &'a [Name])>,
    pub name: Name,
    pub signature: Signature<'a>,
    pub body: &'a Statement<'a>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct File<'a> {
    pub implements: &'a [Name],
    pub declarations: &'a [&'a Declaration<'a>],
    /// What it has instead, if it is included within a function.
    pub statements: &'a [&'a Statement<'a>],
}

//! Small well-typed programs: their shape, and their Limbo.

use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Byte,
    Int,
    Big,
    Real,
}

pub const TYPES: [Ty; 4] = [Ty::Byte, Ty::Int, Ty::Big, Ty::Real];

/// Every kind of operand that the VM has, each with `@` for a type's name.
pub const PLACES: [&str; 9] =
    ["a@", "b@", "g@", "r.f@", "v.f@", "gr.f@", "e@[0]", "e@[one]", "many[one].f@"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place(pub Ty, pub &'static str);

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Byte(u8),
    Int(i32),
    Big(i64),
    Real(f64),
}

#[derive(Clone, Debug)]
pub enum Expression {
    Constant(Number),
    Read(Place),
    Unary(&'static str, Box<Expression>),
    Binary(Box<Expression>, &'static str, Box<Expression>),
    Cast(Ty, Box<Expression>),
    /// Gives its argument back, by way of a call and the heap.
    Echo(Ty, Box<Expression>),
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// With an operator, or `""` for plain `=`. The new value is then recorded.
    Assign(Place, &'static str, Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    /// So many times, with a counter of this number.
    Repeat(u32, u32, Vec<Statement>),
    /// Left early if it divides by zero.
    Guarded(Vec<Statement>),
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["byte", "int", "big", "real"][*self as usize])
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.1.replace('@', &self.0.to_string()))
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Expression::Constant(Number::Byte(n)) => write!(f, "(byte {n})"),
            Expression::Constant(Number::Int(n @ ..0)) => write!(f, "(~{})", !n),
            Expression::Constant(Number::Int(n)) => write!(f, "{n}"),
            Expression::Constant(Number::Big(n @ ..0)) => write!(f, "(~big {})", !n),
            Expression::Constant(Number::Big(n)) => write!(f, "(big {n})"),
            Expression::Constant(Number::Real(x)) => write!(f, "({x:?})"),
            Expression::Read(place) => write!(f, "{place}"),
            Expression::Unary(op, operand) => write!(f, "({op} {operand})"),
            Expression::Binary(left, op, right) => write!(f, "({left} {op} {right})"),
            Expression::Cast(ty, operand) => write!(f, "({ty} {operand})"),
            Expression::Echo(ty, operand) => write!(f, "echo{ty}({operand})"),
        }
    }
}

fn block(statements: &[Statement]) -> String {
    format!("{{\n{}}}", statements.iter().map(|each| format!("{each}\n")).collect::<String>())
}

impl Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Statement::Assign(place @ Place(Ty::Real, _), op, value) => {
                write!(f, "{place} {op}= {value}; reals = {place} :: reals;")
            }
            Statement::Assign(place, op, value) => {
                write!(f, "{place} {op}= {value}; wholes = big {place} :: wholes;")
            }
            Statement::If(test, yes, no) => {
                write!(f, "if({test}) {} else {}", block(yes), block(no))
            }
            Statement::Repeat(times, n, body) => {
                write!(f, "for(i{n} := 0; i{n} < {times}; i{n}++) {}", block(body))
            }
            Statement::Guarded(body) => {
                write!(
                    f,
                    "{} exception {{ \"zero divide\" => wholes = big 0 :: wholes; }}",
                    block(body)
                )
            }
        }
    }
}

/// A module whose `run` gives the values that were assigned, latest first.
pub fn module(statements: &[Statement]) -> String {
    let each = |text: &str| TYPES.map(|ty| text.replace('@', &ty.to_string())).join("\n");
    format!(
        "implement Generated;
        Generated: module {{ run: fn(one: int): (list of big, list of real); }};
        Fields: adt {{ {fields} }};
        gr: ref Fields;
        {globals}
        run(one: int): (list of big, list of real) {{
        wholes: list of big; reals: list of real; v: Fields;
        r := ref v; gr = ref v; many := array[2] of Fields;
        {locals}
        {body}
        return (wholes, reals);
        }}",
        fields = each("f@: @;"),
        globals = each("g@: @; echo@(x: @): @ { return (hd ((\"\" + string 1, x) :: nil)).t1; }"),
        locals = each("a@, b@: @; e@ := array[2] of @;"),
        body = block(statements),
    )
}

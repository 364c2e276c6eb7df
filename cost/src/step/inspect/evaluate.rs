//! The value of an [`Expression`] in a frame. Evaluating changes nothing.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use cost_vm::code::{Datum, Type};

use super::expression::Expression;
use super::scope::Scope;
use super::show::Show;
use super::value::Value;
use crate::suggest;

/// The result of an expression.
pub enum Term<'a> {
    Stored(Value<'a>),
    Integer(i64),
    Real(f64),
    String(String),
    Nil,
    Slice(Value<'a>, Range<usize>),
}

type Evaluated<'a> = Result<Term<'a>, String>;

/// `objects` are the heap objects that `#N` can name, by number.
pub fn evaluate<'a>(
    expression: &Expression,
    scope: &Scope<'a>,
    objects: &[(usize, Value<'a>)],
) -> Evaluated<'a> {
    let of = |part: &Expression| evaluate(part, scope, objects);
    Ok(match expression {
        &Expression::Integer(number) => Term::Integer(number),
        &Expression::Real(number) => Term::Real(number),
        Expression::String(text) => Term::String(text.clone()),
        Expression::Nil => Term::Nil,
        Expression::Variable(name) => named(name, scope).ok_or_else(|| unknown(name, scope))?,
        &Expression::Slot(operand) => {
            let value = scope.slot(scope.frame.pc(), operand);
            Term::Stored(value.ok_or("that slot holds no value now; `frame` lists the slots")?)
        }
        Expression::Object(number) => match objects.iter().find(|(known, _)| known == number) {
            Some((_, value)) => Term::Stored(value.clone()),
            None => return Err(format!("there is no object #{number} here; `heap` lists them")),
        },
        Expression::Unary(operator, inner) => unary(operator, of(inner)?)?,
        Expression::Binary(operator @ ("&&" | "||"), pair) => {
            let left = of(&pair[0])?.is_true()?;
            let is_settled = left == (*operator == "||");
            Term::Integer(if is_settled { left } else { of(&pair[1])?.is_true()? }.into())
        }
        Expression::Binary(operator, pair) => binary(operator, &of(&pair[0])?, &of(&pair[1])?)?,
        Expression::Member(whole, name) => member(&of(whole)?, name)?,
        Expression::Index(pair) => index(&of(&pair[0])?, of(&pair[1])?.need_integer()?)?,
        Expression::Slice(pair, end) => {
            let end = end.as_ref().map(|end| of(end)?.need_integer()).transpose()?;
            slice(&of(&pair[0])?, of(&pair[1])?.need_integer()?, end)?
        }
    })
}

/// The value of a variable or a `con`.
pub fn named<'a>(name: &str, scope: &Scope<'a>) -> Option<Term<'a>> {
    scope.variable(name).map(Term::Stored).or_else(|| match scope.constant(name)? {
        &Datum::Byte(number) => Some(Term::Integer(number.into())),
        &Datum::Word(number) => Some(Term::Integer(number.into())),
        &Datum::Big(number) => Some(Term::Integer(number)),
        &Datum::Real(number) => Some(Term::Real(number)),
        Datum::String(text) => Some(Term::String(text.clone())),
        _ => None,
    })
}

/// Why there is no such variable.
fn unknown(name: &str, scope: &Scope) -> String {
    let function = scope.frame.function();
    if function.variables.iter().any(|variable| *variable.name == *name) {
        return format!("`{name}` is not in scope at this point of {}", function.name);
    }
    let known: Vec<_> = scope.locals().into_iter().chain(scope.globals()).collect();
    let names = known.iter().map(|(name, _)| &**name);
    let hint = suggest::hint(name, names, "`locals` and `globals` list those in scope");
    format!("there is no variable `{name}` in {}; {hint}", function.name)
}

impl<'a> Term<'a> {
    /// As text of about `room` characters at most.
    pub fn show(&self, room: usize) -> String {
        Show::within(room, |show| match self {
            Term::Stored(value) => show.value(value),
            Term::Integer(number) => show.integer(*number),
            Term::Real(number) => show.real(*number),
            Term::String(text) => show.string(text.chars()),
            Term::Nil => show.nil(),
            Term::Slice(array, range) => show.elements(array, range.clone()),
        })
    }

    pub fn type_name(&self) -> String {
        match self {
            Term::Stored(value) | Term::Slice(value, _) => value.type_name(),
            Term::Integer(_) => "int".into(),
            Term::Real(_) => "real".into(),
            Term::String(_) => "string".into(),
            Term::Nil => "nil".into(),
        }
    }

    pub fn stored(&self) -> Option<&Value<'a>> {
        if let Term::Stored(value) = self { Some(value) } else { None }
    }

    /// As in Limbo, a condition is an integer that is not 0.
    pub fn is_true(&self) -> Result<bool, String> {
        let number = self.integer().ok_or_else(|| self.lacks("a condition must be an integer"))?;
        Ok(number != 0)
    }

    /// Differs when the value does. An array or a `ref` also goes by what it holds itself.
    pub fn digest(&self) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        match self {
            Term::Stored(value) => {
                let is_list = matches!(value.ty(), Type::List(_));
                let elements = value.elements(0).take_while(|_| !is_list);
                let members = value.members().into_iter().map(|(_, member)| member);
                let parts = [value.clone()].into_iter().chain(elements).chain(members);
                parts.for_each(|part| hash(&part, &mut hasher));
            }
            Term::Slice(array, range) => {
                let elements = array.elements(range.start).take(range.len());
                elements.for_each(|element| hash(&element, &mut hasher));
            }
            _ => self.show(usize::MAX).hash(&mut hasher),
        }
        hasher.finish()
    }

    fn integer(&self) -> Option<i64> {
        if let Term::Integer(number) = self { Some(*number) } else { self.stored()?.integer() }
    }

    /// Any number, as a real.
    fn real(&self) -> Option<f64> {
        let real = if let Term::Real(number) = self { Some(*number) } else { None };
        real.or(self.integer().map(|number| number as f64)).or_else(|| self.stored()?.real())
    }

    fn characters(&self) -> Option<Box<dyn Iterator<Item = char> + '_>> {
        match self {
            Term::String(text) => Some(Box::new(text.chars())),
            Term::Stored(value) if value.is_string() => Some(Box::new(value.characters(0))),
            Term::Nil => Some(Box::new(std::iter::empty())),
            _ => None,
        }
    }

    fn address(&self) -> Option<usize> {
        if let Term::Nil = self { Some(0) } else { Some(self.stored()?.pointer()?.address()) }
    }

    /// Says that this is not what `needs` asks for.
    fn lacks(&self, needs: &str) -> String {
        match self.stored() {
            Some(value) if value.is_nil() => {
                format!("{needs}, but this {} is nil", self.type_name())
            }
            _ => format!("{needs}, not {}", self.type_name()),
        }
    }

    /// Applies `read` to a stored value, or says that `needs` is not met.
    fn read<T>(&self, needs: &str, read: impl Fn(&Value<'a>) -> Option<T>) -> Result<T, String> {
        self.stored().and_then(read).ok_or_else(|| self.lacks(needs))
    }

    fn need_integer(&self) -> Result<i64, String> {
        self.integer().ok_or_else(|| self.lacks("this needs an integer"))
    }

    fn need_number(&self) -> Result<f64, String> {
        self.real().ok_or_else(|| self.lacks("arithmetic needs a number"))
    }
}

/// Hashes a value's own slots: a string by its text, and any other pointer by its address.
fn hash(value: &Value, hasher: &mut impl Hasher) {
    if value.is_flat() {
        value.members().iter().for_each(|(_, member)| hash(member, hasher));
    } else if value.is_string() {
        value.characters(0).for_each(|character| character.hash(hasher));
        hasher.write_u8(u8::MAX);
    } else {
        let address = value.pointer().map(|pointer| pointer.address());
        (value.integer(), value.real().map(f64::to_bits), address).hash(hasher);
    }
}

fn unary<'a>(operator: &str, term: Term<'a>) -> Evaluated<'a> {
    let rounded = || term.integer().map_or_else(|| Ok(term.need_number()?.round() as i64), Ok);
    let whole = |cast: fn(i64) -> i64| rounded().map(cast).map(Term::Integer);
    match operator {
        "-" if term.integer().is_some() => whole(i64::wrapping_neg),
        "-" => Ok(Term::Real(-term.need_number()?)),
        "!" => Ok(Term::Integer((!term.is_true()?).into())),
        "~" => Ok(Term::Integer(!term.need_integer()?)),
        "*" => term.read("`*` needs a ref", Value::target).map(Term::Stored),
        "hd" => Ok(Term::Stored(term.read("`hd` needs a list", Value::split)?.0)),
        "tl" => Ok(Term::Stored(term.read("`tl` needs a list", Value::split)?.1)),
        "len" => {
            let length = match &term {
                Term::String(text) => text.chars().count(),
                Term::Slice(_, range) => range.len(),
                _ => term.read("`len` needs a string, an array or a list", Value::length)?,
            };
            Ok(Term::Integer(length as i64))
        }
        "byte" => whole(|number| (number as u8).into()),
        "int" => whole(|number| (number as i32).into()),
        "big" => whole(|number| number),
        "real" => term.need_number().map(Term::Real),
        _ => unreachable!("the parser has no other unary operator"),
    }
}

fn binary<'a>(operator: &str, left: &Term, right: &Term) -> Evaluated<'a> {
    let holds: fn(Ordering) -> bool = match operator {
        "==" | "!=" => Ordering::is_eq,
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        ">=" => Ordering::is_ge,
        _ => return arithmetic(operator, left, right),
    };
    let order = if let Some((a, b)) = left.integer().zip(right.integer()) {
        Some(a.cmp(&b))
    } else if let Some((a, b)) = left.real().zip(right.real()) {
        a.partial_cmp(&b)
    } else if let Some((a, b)) = left.characters().zip(right.characters()) {
        Some(a.cmp(b))
    } else if let (Some((a, b)), "==" | "!=") = (left.address().zip(right.address()), operator) {
        Some(a.cmp(&b))
    } else {
        let (left, right) = (left.type_name(), right.type_name());
        return Err(format!("`{operator}` cannot compare {left} with {right}"));
    };
    Ok(Term::Integer((order.is_some_and(holds) != (operator == "!=")).into()))
}

/// Integers are worked in 64 bits.
fn arithmetic<'a>(operator: &str, left: &Term, right: &Term) -> Evaluated<'a> {
    if let Some((a, b)) = left.integer().zip(right.integer()) {
        let places = u32::try_from(b).ok();
        let result = match operator {
            "+" => a.checked_add(b),
            "-" => a.checked_sub(b),
            "*" => a.checked_mul(b),
            "/" => a.checked_div(b),
            "%" => a.checked_rem(b),
            "&" => Some(a & b),
            "|" => Some(a | b),
            "^" => Some(a ^ b),
            "<<" => places.and_then(|places| a.checked_shl(places)),
            ">>" => places.and_then(|places| a.checked_shr(places)),
            _ => unreachable!("the parser has no other binary operator"),
        };
        return result.map(Term::Integer).ok_or_else(|| format!("{a} {operator} {b} has no value"));
    }
    let (a, b) = (left.need_number()?, right.need_number()?);
    Ok(Term::Real(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        _ => return Err(format!("`{operator}` needs integers, not real")),
    }))
}

fn member<'a>(term: &Term<'a>, name: &str) -> Evaluated<'a> {
    let members = term.stored().map(Value::members).unwrap_or_default();
    if let Some((_, value)) = members.iter().find(|(known, _)| **known == *name) {
        return Ok(Term::Stored(value.clone()));
    } else if let Some(tag) = term.stored().and_then(Value::tag).filter(|_| name == "tag") {
        return Ok(Term::Stored(tag));
    } else if members.is_empty() {
        return Err(term.lacks(&format!("`.{name}` needs an adt, a tuple or a module")));
    }
    let known: Vec<&str> = members.iter().map(|(name, _)| &**name).collect();
    Err(format!("{} has no field `{name}`, only {}", term.type_name(), known.join(", ")))
}

/// Unlike Limbo's, `[]` also reaches into a list and into a channel's buffer.
fn index<'a>(term: &Term<'a>, index: i64) -> Evaluated<'a> {
    let element = term.stored().zip(usize::try_from(index).ok()).and_then(|(value, index)| {
        let character = value.characters(index).next().map(|c| Term::Integer(u32::from(c).into()));
        character.or_else(|| value.elements(index).next().map(Term::Stored))
    });
    element.map_or_else(|| Err(out_of_bounds(&index.to_string(), indexed_length(term)?)), Ok)
}

fn slice<'a>(term: &Term<'a>, start: i64, end: Option<i64>) -> Evaluated<'a> {
    let length = indexed_length(term)?;
    let end = end.unwrap_or(length as i64);
    let Some(value) = term.stored().filter(|_| 0 <= start && start <= end && end <= length as i64)
    else {
        return Err(out_of_bounds(&format!("{start}:{end}"), length));
    };
    let range = start as usize..end as usize;
    Ok(match value.is_string() {
        true => Term::String(value.characters(range.start).take(range.len()).collect()),
        false => Term::Slice(value.clone(), range),
    })
}

fn indexed_length(term: &Term) -> Result<usize, String> {
    term.read("`[` needs an array, a string, a list or a channel", Value::length)
}

fn out_of_bounds(index: &str, length: usize) -> String {
    format!("[{index}] is out of bounds: the length is {length}")
}

//! What `print` understands: variables, fields, elements, slices, `hd`, `tl`, `len` and integer sums.

use std::ops::Range;

use cost_vm::Frame;
use cost_vm::code::Type;

use super::show::Show;
use super::value::{self, Value};
use crate::suggest;

/// No expression is longer, which also bounds its nesting.
const LONGEST: usize = 400;
/// Binary operators, loosest first.
const OPERATORS: [&[&str]; 2] = [&["+", "-"], &["*", "/", "%"]];

/// The result of an expression.
pub enum Term<'a> {
    Stored(Value<'a>),
    Integer(i64),
    Text(String),
    Slice(Value<'a>, Range<usize>),
}

type Evaluated<'a> = Result<Term<'a>, String>;

impl<'a> Term<'a> {
    pub fn show(&self, room: usize) -> String {
        Show::within(room, |show| match self {
            Term::Stored(value) => show.value(value),
            Term::Integer(number) => show.integer(*number),
            Term::Text(text) => show.string(text),
            Term::Slice(array, range) => show.elements(array, range.clone()),
        })
    }

    fn type_name(&self) -> String {
        match self {
            Term::Stored(value) => value.type_name(),
            Term::Integer(_) => "int".into(),
            Term::Text(_) => "a slice of a string".into(),
            Term::Slice(..) => "a slice of an array".into(),
        }
    }

    /// Applies `read` to a stored value, or says that `needs` is not met.
    fn read<T>(&self, needs: &str, read: impl Fn(&Value<'a>) -> Option<T>) -> Result<T, String> {
        let value = if let Term::Stored(value) = self { Some(value) } else { None };
        value.and_then(read).ok_or_else(|| match value {
            Some(value) if value.is_nil() => {
                format!("{needs}, but this {} is nil", self.type_name())
            }
            _ => format!("{needs}, not {}", self.type_name()),
        })
    }

    fn integer(&self) -> Result<i64, String> {
        match self {
            Term::Integer(number) => Ok(*number),
            _ => self.read("arithmetic and indexing need an integer", Value::integer),
        }
    }
}

/// Evaluates `text` among the variables of a frame. It changes nothing.
pub fn evaluate<'a>(text: &str, frame: &Frame<'a>) -> Evaluated<'a> {
    if text.len() > LONGEST {
        return Err(format!("an expression may have at most {LONGEST} characters"));
    }
    let mut parser = Parser { rest: text, frame };
    let term = parser.binary(0)?;
    match parser.rest.trim() {
        "" | ";" => Ok(term),
        _ => Err(parser.expected("`.field`, `[index]` or the end")),
    }
}

struct Parser<'t, 'a> {
    rest: &'t str,
    frame: &'t Frame<'a>,
}

impl<'t, 'a> Parser<'t, 'a> {
    fn accept(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, symbol: &str) -> Result<(), String> {
        if self.accept(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{rest}`"),
        }
    }

    fn word(&mut self) -> Result<&'t str, String> {
        let text = self.rest.trim_start();
        let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_' || c > '\u{a0}';
        let (word, rest) = text.split_at(text.find(|c| !is_letter(c)).unwrap_or(text.len()));
        self.rest = rest;
        if word.is_empty() { Err(self.expected("a name or a number")) } else { Ok(word) }
    }

    fn binary(&mut self, level: usize) -> Evaluated<'a> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(&operator) = operators.iter().find(|operator| self.accept(operator)) {
            let (a, b) = (left.integer()?, self.binary(level + 1)?.integer()?);
            let result = match operator {
                "+" => a.checked_add(b),
                "-" => a.checked_sub(b),
                "*" => a.checked_mul(b),
                "/" => a.checked_div(b),
                _ => a.checked_rem(b),
            };
            left = Term::Integer(result.ok_or(format!("{a} {operator} {b} has no value"))?);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Evaluated<'a> {
        if self.accept("-") {
            return Ok(Term::Integer(self.unary()?.integer()?.wrapping_neg()));
        }
        if self.accept("*") {
            return self.unary()?.read("`*` needs a ref", Value::target).map(Term::Stored);
        }
        if self.accept("(") {
            let term = self.binary(0)?;
            self.require(")")?;
            return self.postfix(term);
        }
        match self.word()? {
            "hd" => Ok(Term::Stored(self.unary()?.read("`hd` needs a list", Value::split)?.0)),
            "tl" => Ok(Term::Stored(self.unary()?.read("`tl` needs a list", Value::split)?.1)),
            "len" => {
                let needs = "`len` needs a string, an array or a list";
                Ok(Term::Integer(self.unary()?.read(needs, Value::length)? as i64))
            }
            word if word.starts_with(|c: char| c.is_ascii_digit()) => {
                word.parse().map(Term::Integer).map_err(|_| format!("`{word}` is not an integer"))
            }
            name => self.postfix(self.variable(name)?),
        }
    }

    fn variable(&self, name: &str) -> Evaluated<'a> {
        let all = || value::locals(self.frame).into_iter().chain(value::globals(self.frame));
        if let Some((_, value)) = all().find(|(known, _)| **known == *name) {
            return Ok(Term::Stored(value));
        }
        let function = self.frame.function();
        if function.variables.iter().any(|variable| *variable.name == *name) {
            return Err(format!("`{name}` is not in scope at this point of {}", function.name));
        }
        let names: Vec<_> = all().map(|(name, _)| name).collect();
        let hint =
            suggest::hint(name, names.iter().map(|name| &**name), "`locals` lists those in scope");
        Err(format!("there is no variable `{name}` in {}; {hint}", function.name))
    }

    fn postfix(&mut self, mut term: Term<'a>) -> Evaluated<'a> {
        loop {
            term = if self.accept(".") || self.accept("->") {
                member(&term, self.word()?)?
            } else if self.accept("[") {
                self.subscript(&term)?
            } else {
                return Ok(term);
            };
        }
    }

    fn subscript(&mut self, term: &Term<'a>) -> Evaluated<'a> {
        let indexed = |value: &Value<'a>| match value.ty() {
            Type::List(_) => None,
            _ => Some((value.clone(), value.length()?)),
        };
        let (value, length) = term.read("`[` needs an array or a string", indexed)?;
        let start = self.bound_before(":")?.unwrap_or(0);
        let is_slice = self.accept(":");
        let end = match is_slice {
            true => self.bound_before("]")?.unwrap_or(length as i64),
            false => start.saturating_add(1),
        };
        self.require("]")?;
        if start < 0 || start > end || end > length as i64 {
            let index = if is_slice { format!("{start}:{end}") } else { start.to_string() };
            return Err(format!("[{index}] is out of bounds: the length is {length}"));
        }
        let range = start as usize..end as usize;
        let Some(text) = value.text() else {
            let element = value.element(range.start).filter(|_| !is_slice);
            return Ok(element.map_or(Term::Slice(value, range), Term::Stored));
        };
        let part: String = text.chars().skip(range.start).take(range.len()).collect();
        let character = part.chars().next().filter(|_| !is_slice);
        Ok(character.map_or(Term::Text(part), |c| Term::Integer(u32::from(c).into())))
    }

    /// An index, unless `next` comes first.
    fn bound_before(&mut self, next: &str) -> Result<Option<i64>, String> {
        if self.rest.trim_start().starts_with(next) {
            return Ok(None);
        }
        self.binary(0)?.integer().map(Some)
    }
}

fn member<'a>(term: &Term<'a>, name: &str) -> Evaluated<'a> {
    let members = term.read(&format!("`.{name}` needs an adt, a tuple or a module"), |value| {
        Some(value.target().as_ref().unwrap_or(value).members()).filter(|all| !all.is_empty())
    })?;
    match members.iter().find(|(known, _)| **known == *name) {
        Some((_, value)) => Ok(Term::Stored(value.clone())),
        None => {
            let known: Vec<&str> = members.iter().map(|(name, _)| &**name).collect();
            Err(format!("{} has no field `{name}`, only {}", term.type_name(), known.join(", ")))
        }
    }
}

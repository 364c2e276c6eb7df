//! The types of generated programs, and their values as the evaluator keeps them.

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Int,
    Text,
    /// `(int, string)`
    Pair,
    /// A `ref` to a pick adt: a `Leaf` with a string, or a `Branch` with two trees.
    Tree,
    Array(&'static Ty),
    List(&'static Ty),
}

pub const TYPES: [Ty; 12] = [
    Ty::Int,
    Ty::Text,
    Ty::Pair,
    Ty::Tree,
    Ty::Array(&Ty::Int),
    Ty::Array(&Ty::Text),
    Ty::Array(&Ty::Pair),
    Ty::Array(&Ty::List(&Ty::Int)),
    Ty::List(&Ty::Int),
    Ty::List(&Ty::Pair),
    Ty::List(&Ty::Tree),
    Ty::List(&Ty::Array(&Ty::Text)),
];

/// The name that the program gives the type.
impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ty::Array(element) => write!(f, "ArrayOf{element}"),
            Ty::List(element) => write!(f, "ListOf{element}"),
            plain => write!(f, "{plain:?}"),
        }
    }
}

impl Ty {
    pub fn zero(self) -> Value {
        match self {
            Ty::Int => Value::Int(0),
            Ty::Text => Value::text(""),
            Ty::Pair => Value::Parts(vec![Ty::Int.zero(), Ty::Text.zero()]),
            Ty::Array(_) => Value::array(Vec::new()),
            Ty::Tree | Ty::List(_) => Value::Parts(Vec::new()),
        }
    }

    pub fn definition(self) -> String {
        match self {
            Ty::Int => "int".into(),
            Ty::Text => "string".into(),
            Ty::Pair => "(int, string)".into(),
            Ty::Tree => "ref Node".into(),
            Ty::Array(element) => format!("array of {element}"),
            Ty::List(element) => format!("list of {element}"),
        }
    }

    /// The body of a Limbo function that writes `x` as [`Value`]'s `Display` does.
    pub fn shower(self) -> String {
        match self {
            Ty::Int => "return string x;".into(),
            Ty::Text => r#"return "'" + x + "'";"#.into(),
            Ty::Pair => r#"return "[" + showInt(x.t0) + " " + showText(x.t1) + " ]";"#.into(),
            Ty::Tree => r#"if(x == nil) return "[]";
                pick n := x {
                Leaf => return "[" + showText(n.text) + " ]";
                Branch => return "[" + showTree(n.left) + " " + showTree(n.right) + " ]";
                }"#
            .into(),
            Ty::Array(element) => format!(
                r#"s := "["; for(i := 0; i < len x; i++) s += show{element}(x[i]) + " "; return s + "]";"#
            ),
            Ty::List(element) => format!(
                r#"s := "["; for(; x != nil; x = tl x) s = s + show{element}(hd x) + " "; return s + "]";"#
            ),
        }
    }
}

#[derive(Clone)]
pub enum Value {
    Int(i32),
    Text(Vec<char>),
    /// Anything immutable with parts: a pair, a list, or a tree's fields. Nil has none.
    Parts(Vec<Value>),
    /// A part of some storage, which slices share.
    Array(Rc<RefCell<Vec<Value>>>, Range<usize>),
}

impl Value {
    pub fn text(text: &str) -> Value {
        Value::Text(text.chars().collect())
    }

    pub fn array(elements: Vec<Value>) -> Value {
        let all = 0..elements.len();
        Value::Array(Rc::new(RefCell::new(elements)), all)
    }

    pub fn int(&self) -> i32 {
        let Value::Int(n) = self else { panic!("{self} is not an int") };
        *n
    }

    pub fn chars(&self) -> &[char] {
        let Value::Text(text) = self else { panic!("{self} is not a string") };
        text
    }

    /// A copy of its parts, elements or characters.
    pub fn items(&self) -> Vec<Value> {
        match self {
            Value::Int(_) => panic!("{self} has no items"),
            Value::Text(text) => text.iter().map(|&c| Value::Int(c as i32)).collect(),
            Value::Parts(parts) => parts.clone(),
            Value::Array(storage, range) => storage.borrow()[range.clone()].to_vec(),
        }
    }

    pub fn item(&self, index: i32) -> Option<Value> {
        self.items().get(usize::try_from(index).ok()?).cloned()
    }

    /// `None` if the range is out of bounds.
    pub fn slice(&self, part: Range<usize>) -> Option<Value> {
        self.items().get(part.clone())?;
        Some(match self {
            Value::Array(storage, Range { start, .. }) => {
                Value::Array(storage.clone(), start + part.start..start + part.end)
            }
            Value::Parts(parts) => Value::Parts(parts[part].to_vec()),
            text => Value::Text(text.chars()[part].to_vec()),
        })
    }

    /// Overwrites an array's elements from `first`; `None` if they do not fit.
    pub fn store(&self, first: usize, values: &[Value]) -> Option<()> {
        let Value::Array(storage, range) = self.slice(first..first + values.len())? else {
            panic!("{self} is not an array")
        };
        storage.borrow_mut()[range].clone_from_slice(values);
        Some(())
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Int(n) => write!(f, "{n}"),
            Value::Text(text) => write!(f, "'{}'", String::from_iter(text)),
            _ => {
                write!(f, "[")?;
                self.items().iter().try_for_each(|item| write!(f, "{item} "))?;
                write!(f, "]")
            }
        }
    }
}

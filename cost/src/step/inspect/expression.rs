//! The expressions of `print`, `watch` and `break … if`: Limbo's, less all that has an effect, and
//! with the machine's own names, such as `%3` for a slot and `#2` for an object.

use cost_vm::code::Operand;

/// No expression is longer, which also bounds its nesting.
const LONGEST: usize = 400;

/// Binary operators, loosest first.
const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const SIGNS: [&str; 4] = ["-", "!", "~", "*"];
const WORDS: [&str; 7] = ["hd", "tl", "len", "byte", "int", "big", "real"];

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Integer(i64),
    Real(f64),
    String(String),
    Nil,
    Variable(String),
    /// A slot that has no name, such as `%3`, `%arg0` or `%result`.
    Slot(Operand),
    /// A heap object, by its number in the picture.
    Object(usize),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    Member(Box<Expression>, String),
    Index(Box<[Expression; 2]>),
    /// `a[start:end]`, or `a[start:]`.
    Slice(Box<[Expression; 2]>, Option<Box<Expression>>),
}

type Parsed = Result<Expression, String>;

impl Expression {
    pub fn parse(text: &str) -> Parsed {
        if text.len() > LONGEST {
            return Err(format!("an expression may have at most {LONGEST} characters"));
        }
        let mut parser = Parser { rest: text };
        let expression = parser.binary(0)?;
        match parser.rest.trim() {
            "" | ";" => Ok(expression),
            rest if rest.starts_with('=') => Err("nothing can be assigned; `==` compares".into()),
            _ => Err(parser.expected("an operator, `.field`, `[index]` or the end")),
        }
    }

    /// The constants, variables, slots and objects that it is made of.
    pub fn leaves(&self) -> Vec<&Expression> {
        use Expression::*;
        let parts: Vec<&Expression> = match self {
            Unary(_, inner) | Member(inner, _) => vec![inner],
            Binary(_, pair) | Index(pair) => pair.iter().collect(),
            Slice(pair, end) => pair.iter().chain(end.as_deref()).collect(),
            Integer(_) | Real(_) | String(_) | Nil | Variable(_) | Slot(_) | Object(_) => {
                return vec![self];
            }
        };
        parts.into_iter().flat_map(Expression::leaves).collect()
    }

    /// The names of its variables.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.leaves().into_iter().filter_map(|leaf| match leaf {
            Expression::Variable(name) => Some(&**name),
            _ => None,
        })
    }
}

struct Parser<'t> {
    rest: &'t str,
}

impl<'t> Parser<'t> {
    fn sees(&self, symbol: &str) -> bool {
        self.rest.trim_start().starts_with(symbol)
    }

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

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'t str {
        let end = self.rest.find(|c| !is_wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> Result<&'t str, String> {
        self.rest = self.rest.trim_start();
        match self.take_while(|c| c.is_ascii_alphanumeric() || c == '_' || c > '\u{a0}') {
            "" => Err(self.expected("a name or a number")),
            word => Ok(word),
        }
    }

    /// The longest binary operator that comes next.
    fn operator(&self) -> Option<&'static str> {
        let all = PRECEDENCE.iter().flat_map(|level| level.iter().copied());
        all.filter(|operator| self.sees(operator)).max_by_key(|operator| operator.len())
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(operators) = PRECEDENCE.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.operator().filter(|next| operators.contains(next)) {
            self.accept(operator);
            left = Expression::Binary(operator, Box::new([left, self.binary(level + 1)?]));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        if let Some(sign) = SIGNS.into_iter().find(|sign| self.accept(sign)) {
            return Ok(Expression::Unary(sign, Box::new(self.unary()?)));
        }
        let primary = if self.accept("(") {
            let inner = self.binary(0)?;
            self.require(")")?;
            inner
        } else if self.accept("\"") {
            Expression::String(self.quoted('"')?)
        } else if self.accept("'") {
            let character: char = self.quoted('\'')?.parse().or(Err("give one character in ''"))?;
            Expression::Integer(u32::from(character).into())
        } else if self.accept("%") {
            Expression::Slot(self.slot()?)
        } else if self.accept("#") {
            Expression::Object(self.word()?.parse().or(Err("name an object as in `#2`"))?)
        } else {
            match self.word()? {
                word if let Some(&word) = WORDS.iter().find(|known| **known == word) => {
                    return Ok(Expression::Unary(word, Box::new(self.unary()?)));
                }
                word if word.starts_with(|c: char| c.is_ascii_digit()) => self.number(word)?,
                "nil" => Expression::Nil,
                name => Expression::Variable(name.into()),
            }
        };
        self.postfix(primary)
    }

    /// The number that begins with `digits`: `42`, `16r2a` or `4.2e-1`.
    fn number(&mut self, digits: &str) -> Parsed {
        let mut text = digits.to_owned();
        if self.accept(".") {
            text = text + "." + self.take_while(|c| c.is_ascii_alphanumeric());
        }
        if !text.contains('r') && text.ends_with(['e', 'E']) && self.accept("-") {
            text = text + "-" + self.word()?;
        }
        let integer = match text.split_once('r') {
            Some((radix, digits)) if let Ok(radix @ 2..=36) = radix.parse() => {
                i64::from_str_radix(digits, radix)
            }
            _ => text.parse(),
        };
        let number = integer.map(Expression::Integer).or(text.parse().map(Expression::Real));
        number.map_err(|_| format!("`{text}` is not a number"))
    }

    /// The text up to `quote`, whose opening twin has been read.
    fn quoted(&mut self, quote: char) -> Result<String, String> {
        let (mut text, mut characters) = (String::new(), self.rest.chars());
        loop {
            let mut next = || characters.next().ok_or(format!("the closing {quote} is missing"));
            text.push(match next()? {
                '\\' => match next()? {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    '0' => '\0',
                    same @ ('\\' | '"' | '\'') => same,
                    other => return Err(format!("`\\{other}` is not an escape known here")),
                },
                end if end == quote => break,
                character => character,
            });
        }
        self.rest = characters.as_str();
        Ok(text)
    }

    /// What follows `%`.
    fn slot(&mut self) -> Result<Operand, String> {
        let word = self.word()?;
        let depth = self.take_while(|c| c == '\'').len() as u16;
        let digits = word.trim_start_matches(char::is_alphabetic);
        Ok(match (&word[..word.len() - digits.len()], digits.parse::<u16>()) {
            ("", Ok(slot)) => Operand::Local(slot.into()),
            ("g", Ok(slot)) => Operand::Global(slot.into()),
            ("arg", Ok(slot)) => Operand::Argument { depth, slot },
            ("result", Ok(slot)) => Operand::Result(slot.into()),
            _ if word == "result" => Operand::Result(0),
            _ => return Err(format!("`%{word}` is not a slot; try `%3`, `%arg0` or `%result`")),
        })
    }

    fn postfix(&mut self, mut whole: Expression) -> Parsed {
        loop {
            whole = if self.accept(".") || self.accept("->") {
                Expression::Member(Box::new(whole), self.word()?.into())
            } else if self.accept("[") {
                let start = if self.sees(":") { Expression::Integer(0) } else { self.binary(0)? };
                let pair = Box::new([whole, start]);
                let part = match self.accept(":") {
                    true if self.sees("]") => Expression::Slice(pair, None),
                    true => Expression::Slice(pair, Some(Box::new(self.binary(0)?))),
                    false => Expression::Index(pair),
                };
                self.require("]")?;
                part
            } else {
                return Ok(whole);
            };
        }
    }
}

//! What a program must give, worked out with none of the compiler's or the VM's code.

use std::collections::HashMap;

use super::tree::Number::{self, Big, Byte, Int, Real};
use super::tree::{Expression, Place, Statement, Ty};

pub struct ZeroDivide;

#[derive(Default)]
pub struct Evaluator {
    values: HashMap<Place, Number>,
    /// The values that were assigned, in order.
    pub wholes: Vec<i64>,
    pub reals: Vec<f64>,
}

impl Evaluator {
    pub fn run(&mut self, statements: &[Statement]) -> Result<(), ZeroDivide> {
        statements.iter().try_for_each(|statement| self.execute(statement))
    }

    fn execute(&mut self, statement: &Statement) -> Result<(), ZeroDivide> {
        match statement {
            Statement::Assign(place, op, value) => {
                let value = match (*op, self.value(value)?) {
                    ("", value) => value,
                    (op, value) => binary(self.values[place], op, value)?,
                };
                self.values.insert(*place, value);
                match value {
                    Real(x) => self.reals.push(x),
                    other => self.wholes.push(whole(other)),
                }
            }
            Statement::If(test, yes, no) => self.run(if self.holds(test)? { yes } else { no })?,
            Statement::Repeat(times, _, body) => (0..*times).try_for_each(|_| self.run(body))?,
            Statement::Guarded(body) => self.run(body).unwrap_or_else(|_| self.wholes.push(0)),
        }
        Ok(())
    }

    fn holds(&self, test: &Expression) -> Result<bool, ZeroDivide> {
        Ok(whole(self.value(test)?) != 0)
    }

    fn value(&self, expression: &Expression) -> Result<Number, ZeroDivide> {
        Ok(match expression {
            Expression::Constant(number) => *number,
            Expression::Read(place) => self.values[place],
            Expression::Echo(_, operand) => self.value(operand)?,
            Expression::Cast(ty, operand) => cast(*ty, self.value(operand)?),
            Expression::Unary(op, operand) => match (*op, self.value(operand)?) {
                ("-", Real(x)) => Real(-x),
                ("-", n) => like(n, whole(n).wrapping_neg()),
                ("~", n) => like(n, !whole(n)),
                (_, n) => Int((whole(n) == 0).into()),
            },
            Expression::Binary(a, "&&", b) => Int((self.holds(a)? && self.holds(b)?).into()),
            Expression::Binary(a, "||", b) => Int((self.holds(a)? || self.holds(b)?).into()),
            Expression::Binary(a, op, b) => binary(self.value(a)?, op, self.value(b)?)?,
        })
    }
}

fn whole(number: Number) -> i64 {
    match number {
        Byte(n) => n.into(),
        Int(n) => n.into(),
        Big(n) => n,
        Real(_) => unreachable!("reals are handled apart"),
    }
}

/// `value`, wrapped to the type of `model`.
fn like(model: Number, value: i64) -> Number {
    match model {
        Byte(_) => Byte(value as u8),
        Int(_) => Int(value as i32),
        _ => Big(value),
    }
}

fn cast(to: Ty, number: Number) -> Number {
    let rounded = |x: f64| if x < 0.0 { x - 0.5 } else { x + 0.5 };
    match (to, number) {
        (Ty::Real, Real(x)) => Real(x),
        (Ty::Big, Real(x)) => Big(rounded(x) as i64),
        (_, Real(x)) => cast(to, Int(rounded(x) as i32)),
        (Ty::Real, n) => Real(whole(n) as f64),
        (Ty::Byte, n) => Byte(whole(n) as u8),
        (Ty::Int, n) => Int(whole(n) as i32),
        (Ty::Big, n) => Big(whole(n)),
    }
}

fn compare<T: PartialOrd>(a: T, op: &str, b: T) -> Number {
    Int(i32::from(match op {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        _ => a >= b,
    }))
}

fn binary(left: Number, op: &str, right: Number) -> Result<Number, ZeroDivide> {
    if let (Real(a), Real(b)) = (left, right) {
        return Ok(match op {
            "+" => Real(a + b),
            "-" => Real(a - b),
            "*" => Real(a * b),
            "/" => Real(a / b),
            _ => compare(a, op, b),
        });
    }
    let (a, b) = (whole(left), whole(right));
    let value = match op {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" | "%" if b == 0 => return Err(ZeroDivide),
        "/" => a.wrapping_div(b),
        "%" => a.wrapping_rem(b),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << b,
        ">>" => a >> b,
        _ => return Ok(compare(a, op, b)),
    };
    Ok(like(left, value))
}

//! Random programs, well typed by construction.

use super::tree::Expression::{self, Binary, Cast, Constant, Echo, Read, Unary};
use super::tree::{Number, PLACES, Place, Statement, TYPES, Ty};

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
const WHOLE_OPERATORS: [&str; 10] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];

pub struct Inventor {
    random: fastrand::Rng,
    loops: u32,
}

impl Inventor {
    pub fn program(seed: u64) -> Vec<Statement> {
        let mut inventor = Inventor { random: fastrand::Rng::with_seed(seed), loops: 0 };
        let places = TYPES.into_iter().flat_map(|ty| PLACES.map(|place| Place(ty, place)));
        let mut program: Vec<_> =
            places.map(|place| Statement::Assign(place, "", inventor.constant(place.0))).collect();
        program.extend((0..25).map(|_| Statement::Guarded(inventor.block(2))));
        program
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn place(&mut self, ty: Ty) -> Place {
        Place(ty, self.pick(&PLACES))
    }

    fn block(&mut self, depth: u32) -> Vec<Statement> {
        (0..self.random.u32(1..4)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> Statement {
        let ty = self.pick(&TYPES);
        match self.random.u32(..if depth == 0 { 5 } else { 8 }) {
            0..3 => Statement::Assign(self.place(ty), "", self.expression(ty, 3)),
            3..5 => {
                let (op, operand) = self.operation(ty, 2);
                Statement::Assign(self.place(ty), op, operand)
            }
            5..7 => Statement::If(self.condition(2), self.block(depth - 1), self.block(depth - 1)),
            _ => {
                self.loops += 1;
                Statement::Repeat(self.random.u32(..5), self.loops, self.block(depth - 1))
            }
        }
    }

    fn constant(&mut self, ty: Ty) -> Expression {
        let edge =
            self.pick(&[0, 1, -1, 2, 255, i32::MAX.into(), i32::MIN.into(), i64::MAX, i64::MIN]);
        let choices = [edge, self.random.i64(-100..100), self.random.i64(..)];
        let whole = self.pick(&choices);
        Constant(match ty {
            Ty::Byte => Number::Byte(whole as u8),
            Ty::Int => Number::Int(whole as i32),
            Ty::Big => Number::Big(whole),
            Ty::Real => Number::Real(f64::from(whole as i16) / 8.0),
        })
    }

    fn expression(&mut self, ty: Ty, depth: u32) -> Expression {
        let inner = depth.saturating_sub(1);
        match self.random.u32(..if depth == 0 { 4 } else { 14 }) {
            0 => self.constant(ty),
            1..4 => Read(self.place(ty)),
            4 => {
                let op = if ty == Ty::Real { "-" } else { self.pick(&["-", "~"]) };
                Unary(op, self.expression(ty, inner).into())
            }
            5..7 => {
                let from = self.pick(&TYPES);
                Cast(ty, self.expression(from, inner).into())
            }
            7 => Echo(ty, self.expression(ty, inner).into()),
            8 if ty == Ty::Int => self.condition(inner),
            _ => {
                let (op, right) = self.operation(ty, inner);
                Binary(self.expression(ty, inner).into(), op, right.into())
            }
        }
    }

    /// An operator, and a right operand for which the language defines its result.
    fn operation(&mut self, ty: Ty, depth: u32) -> (&'static str, Expression) {
        let op = self.pick(if ty == Ty::Real { &WHOLE_OPERATORS[..4] } else { &WHOLE_OPERATORS });
        let int = |n| Box::new(Constant(Number::Int(n)));
        let operand = match op {
            "<<" | ">>" => {
                Binary(self.expression(Ty::Int, depth).into(), "&", int([7, 31, 63][ty as usize]))
            }
            // Only a variable may be zero: a constant zero divisor is a compile error.
            "/" | "%" if ty == Ty::Real || self.random.bool() => Read(self.place(ty)),
            "/" | "%" => Binary(self.expression(ty, depth).into(), "|", Cast(ty, int(1)).into()),
            _ => self.expression(ty, depth),
        };
        (op, operand)
    }

    fn condition(&mut self, depth: u32) -> Expression {
        match self.random.u32(..if depth == 0 { 3 } else { 5 }) {
            0..3 => {
                let (ty, op) = (self.pick(&TYPES), self.pick(&COMPARISONS));
                Binary(self.expression(ty, depth).into(), op, self.expression(ty, depth).into())
            }
            3 => Unary("!", self.condition(depth - 1).into()),
            _ => {
                let op = self.pick(&["&&", "||"]);
                Binary(self.condition(depth - 1).into(), op, self.condition(depth - 1).into())
            }
        }
    }
}

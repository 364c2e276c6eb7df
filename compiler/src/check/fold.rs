//! Constant folding. Whatever has rules of its own is worked out by the VM's functions, so that
//! a constant has the value that running its expression would give.

use super::{Checker, Typed};
use crate::error::Error;
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::Binary;
use crate::tree::ExprKind::{self, Integer, Real};
use crate::types::Ty;
use cost_vm::arithmetic as vm;
use cost_vm::code::Op::{self, *};
use cost_vm::text;

/// An integer operation in 64 bits, or `None` if it divides by zero.
fn integers(op: Op, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        Addb | Addw | Addl => a.wrapping_add(b),
        Subb | Subw | Subl => a.wrapping_sub(b),
        Mulb | Mulw | Mull => a.wrapping_mul(b),
        Divb | Divw | Divl => (b != 0).then(|| a.wrapping_div(b))?,
        Modb | Modw | Modl => (b != 0).then(|| a.wrapping_rem(b))?,
        Andb | Andw | Andl => a & b,
        Orb | Orw | Orl => a | b,
        Xorb | Xorw | Xorl => a ^ b,
        Shlb | Shlw => a << (b & 31),
        Shrb | Shrw => a >> (b & 31),
        Shll => a << (b & 63),
        Shrl => a >> (b & 63),
        _ => vm::big_power(a, b as i32)?,
    })
}

/// A constant string's text. `nil` is the empty string.
fn string<'a>(value: Typed<'a>) -> Option<&'a str> {
    match value.kind {
        ExprKind::String(text) => Some(text),
        ExprKind::Zero if value.ty == Ty::STRING => Some(""),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    /// A constant, wrapped to the width of its type.
    fn constant_of(&self, kind: ExprKind<'a>, ty: Ty) -> Typed<'a> {
        let kind = match (kind, ty) {
            (Integer(value), Ty::BYTE) => Integer(value & 0xff),
            (Integer(value), _) if ty != Ty::BIG => Integer((value as i32).into()),
            _ => kind,
        };
        self.node(kind, ty)
    }

    pub fn constant_string(&self, value: Typed<'a>) -> Option<&'a str> {
        string(value)
    }

    pub fn fold_unary(&mut self, op: Op, operand: Typed<'a>, ty: Ty) -> Typed<'a> {
        let new_string = |text: String| ExprKind::String(self.arena.alloc_str(&text));
        let kind = match (op, operand.kind, string(operand)) {
            (Cvtbw | Cvtwb | Cvtwl | Cvtlw, Integer(value), _) => Integer(value),
            (Cvtwf | Cvtlf, Integer(value), _) => Real(value as f64),
            (Cvtwc | Cvtlc, Integer(value), _) => new_string(value.to_string()),
            (Negf, Real(value), _) => Real(-value),
            (Cvtfw, Real(value), _) => Integer(vm::real_to_int(value).into()),
            (Cvtfl, Real(value), _) => Integer(vm::real_to_big(value)),
            (Cvtfc, Real(value), _) => new_string(text::real_to_string(value)),
            (Cvtcw | Cvtcl, _, Some(digits)) => Integer(text::parse_big(digits)),
            (Cvtcf, _, Some(digits)) => Real(text::parse_real(digits)),
            (Lenc, _, Some(text)) => Integer(text.chars().count() as i64),
            _ => ExprKind::Unary(op, operand),
        };
        self.constant_of(kind, ty)
    }

    pub fn fold_binary(
        &mut self,
        op: Op,
        at: Span,
        left: Typed<'a>,
        right: Typed<'a>,
        ty: Ty,
    ) -> Typed<'a> {
        let kind = match (op, left.kind, right.kind) {
            (Addc, ..) => return self.fold_join(at, left, right),
            (_, Integer(a), Integer(b)) => match integers(op, a, b) {
                Some(value) => Integer(value),
                None => return self.divides_by_zero(at),
            },
            (Addf, Real(a), Real(b)) => Real(a + b),
            (Subf, Real(a), Real(b)) => Real(a - b),
            (Mulf, Real(a), Real(b)) => Real(a * b),
            (Divf, Real(a), Real(b)) => Real(a / b),
            (Expf, Real(a), Integer(b)) => Real(vm::real_power(a, b as i32)),
            _ => ExprKind::Binary(op, left, right),
        };
        self.constant_of(kind, ty)
    }

    /// A constant cast to or from fixed point. This is the one fold that can differ from a run: as
    /// in Inferno, it gives the nearest fixed-point value, and drops the fraction for an int.
    pub fn fold_rescale(&self, value: Typed<'a>, to: Ty) -> Option<Typed<'a>> {
        let worth = match value.kind {
            Integer(units) => units as f64 * self.types.scale(value.ty),
            Real(worth) => worth,
            _ => return None,
        };
        let kind = match to {
            Ty::REAL => Real(worth),
            Ty::INT => Integer(worth as i64),
            _ => Integer(vm::real_to_int(worth / self.types.scale(to)).into()),
        };
        Some(self.constant_of(kind, to))
    }

    pub fn fold_scaled(
        &mut self,
        op: Op,
        at: Span,
        left: Typed<'a>,
        right: Typed<'a>,
        ratio: f64,
        ty: Ty,
    ) -> Typed<'a> {
        let units = match (op, left.kind, right.kind) {
            (Mulx, Integer(a), Integer(b)) => Some(vm::fixed_multiply(a as i32, b as i32, ratio)),
            (_, Integer(a), Integer(b)) => vm::fixed_divide(a as i32, b as i32, ratio),
            _ => return self.node(ExprKind::Scaled(op, left, right, ratio), ty),
        };
        match units {
            Some(units) => self.node(Integer(units.into()), ty),
            None => self.divides_by_zero(at),
        }
    }

    fn divides_by_zero(&mut self, at: Span) -> Typed<'a> {
        self.fail(Error::new(at, "this constant expression divides by zero"))
    }

    fn fold_join(&mut self, at: Span, left: Typed<'a>, right: Typed<'a>) -> Typed<'a> {
        let kind = match (string(left), left.kind, string(right)) {
            (Some(a), _, Some(b)) => {
                self.folded_bytes += a.len() + b.len();
                if self.folded_bytes > limits::FOLDED_BYTES {
                    let limit = limits::FOLDED_BYTES >> 20;
                    return self.fail(Error::new(
                        at,
                        format!("joining constant strings makes more than {limit} MiB of text"),
                    ));
                }
                ExprKind::String(self.arena.alloc_str(&[a, b].concat()))
            }
            (_, ExprKind::Binary(Addc, start, middle), Some(_)) if string(middle).is_some() => {
                ExprKind::Binary(Addc, start, self.fold_join(at, middle, right))
            }
            _ => ExprKind::Binary(Addc, left, right),
        };
        self.node(kind, Ty::STRING)
    }

    pub fn fold_comparison(
        &mut self,
        operator: Binary,
        left: Typed<'a>,
        right: Typed<'a>,
    ) -> Typed<'a> {
        use std::cmp::Ordering::*;
        let order = match (left.kind, right.kind, string(left).zip(string(right))) {
            (Integer(a), Integer(b), _) => Some(a.cmp(&b)),
            (Real(a), Real(b), _) => a.partial_cmp(&b),
            (.., Some((a, b))) => Some(a.cmp(b)),
            _ => return self.node(ExprKind::Compare(operator, left, right), Ty::INT),
        };
        let holds = match operator {
            Binary::Equal => order == Some(Equal),
            Binary::NotEqual => order != Some(Equal),
            Binary::Less => order == Some(Less),
            Binary::LessOrEqual => matches!(order, Some(Less | Equal)),
            Binary::Greater => order == Some(Greater),
            _ => matches!(order, Some(Greater | Equal)),
        };
        self.integer(holds.into())
    }

    pub fn fold_not(&self, operand: Typed<'a>) -> Typed<'a> {
        match operand.kind {
            Integer(value) => self.integer((value == 0).into()),
            _ => self.node(ExprKind::Not(operand), Ty::INT),
        }
    }

    /// `&&` or `||`.
    pub fn logical(&mut self, operator: Binary, left: Typed<'a>, right: Typed<'a>) -> Typed<'a> {
        let decisive = operator == Binary::Or;
        match (left.kind, right.kind) {
            _ if left.ty == Ty::ERROR || right.ty == Ty::ERROR => self.invalid,
            (Integer(value), _) if (value != 0) == decisive => self.integer(decisive.into()),
            (Integer(_), Integer(value)) => self.integer((value != 0).into()),
            _ if decisive => self.node(ExprKind::Or(left, right), Ty::INT),
            _ => self.node(ExprKind::And(left, right), Ty::INT),
        }
    }
}

//! Unary and binary operators and casts: which types they take, and which opcodes they become.

use super::member::Denoted;
use super::{Checker, Typed};
use crate::error::Error;
use crate::source::Span;
use crate::syntax::ast::{self, Binary, Unary};
use crate::tree::ExprKind;
use crate::types::{Ty, Type};
use cost_vm::code::Op;

/// The opcode for an arithmetic operator whose left operand has this type.
fn opcode(operator: Binary, ty: Type) -> Option<Op> {
    use Op::*;
    let (integers, real, fixed) = match operator {
        Binary::Add if ty == Type::String => return Some(Addc),
        Binary::Power if ty == Type::Byte => return None,
        Binary::Add => ([Addb, Addw, Addl], Some(Addf), Some(Addw)),
        Binary::Subtract => ([Subb, Subw, Subl], Some(Subf), Some(Subw)),
        Binary::Multiply => ([Mulb, Mulw, Mull], Some(Mulf), Some(Mulx)),
        Binary::Divide => ([Divb, Divw, Divl], Some(Divf), Some(Divx)),
        Binary::Power => ([Expw, Expw, Expl], Some(Expf), None),
        Binary::Remainder => ([Modb, Modw, Modl], None, None),
        Binary::BitAnd => ([Andb, Andw, Andl], None, None),
        Binary::BitOr => ([Orb, Orw, Orl], None, None),
        Binary::BitXor => ([Xorb, Xorw, Xorl], None, None),
        Binary::ShiftLeft => ([Shlb, Shlw, Shll], None, None),
        Binary::ShiftRight => ([Shrb, Shrw, Shrl], None, None),
        _ => return None,
    };
    match ty {
        Type::Byte => Some(integers[0]),
        Type::Int => Some(integers[1]),
        Type::Big => Some(integers[2]),
        Type::Real => real,
        Type::Fixed(_) => fixed,
        _ => None,
    }
}

/// An operand, and where it is written.
pub type Operand<'a> = (Typed<'a>, Span);

impl<'a> Checker<'a> {
    pub fn binary(
        &mut self,
        operator: Binary,
        at: Span,
        left: &'a ast::Expr<'a>,
        right: &'a ast::Expr<'a>,
    ) -> Typed<'a> {
        use Binary::*;
        if let And | Or = operator {
            let (left, right) = (self.condition(left), self.condition(right));
            return self.logical(operator, left, right);
        }
        let (left, right) = ((self.value(left), left.span), (self.value(right), right.span));
        if let Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual = operator {
            return self.comparison(operator, at, left, right);
        }
        match self.arithmetic(operator, at, left, right) {
            Some(op @ (Op::Mulx | Op::Divx)) => self.scaled(op, at, left.0, right.0),
            Some(op) => self.fold_binary(op, at, left.0, right.0, left.0.ty),
            None => self.invalid,
        }
    }

    /// The opcode for `left operator right`, if their types allow it.
    pub fn arithmetic(
        &mut self,
        operator: Binary,
        at: Span,
        left: Operand<'a>,
        right: Operand<'a>,
    ) -> Option<Op> {
        if left.0.ty == Ty::ERROR || right.0.ty == Ty::ERROR {
            return None;
        }
        if let Binary::ShiftLeft | Binary::ShiftRight | Binary::Power = operator {
            (self.convert(right.0, Ty::INT, right.1).ty != Ty::ERROR).then_some(())?;
        } else if !self.types.equal(left.0.ty, right.0.ty) {
            self.clash(at, left, right);
            return None;
        }
        let op = opcode(operator, self.types[left.0.ty]);
        if op.is_none() {
            self.inapplicable(at, left);
        }
        op
    }

    #[cold]
    fn clash(&mut self, at: Span, left: Operand, right: Operand) -> Typed<'a> {
        let (a, b) = (self.show(left.0.ty), self.show(right.0.ty));
        let error = Error::new(
            at,
            format!("mismatched types: {} cannot take {a} and {b}", self.quote(at, "this")),
        );
        let error = error.also(left.1, a).also(right.1, b);
        let converts = |ty| self.is_number(ty) || ty == Ty::STRING;
        let can_cast = converts(left.0.ty) && converts(right.0.ty);
        self.fail(if can_cast {
            error.help("Limbo never converts by itself; cast one side to the other's type")
        } else {
            error
        })
    }

    #[cold]
    fn inapplicable(&mut self, at: Span, operand: Operand) -> Typed<'a> {
        let shown = self.show(operand.0.ty);
        let error =
            Error::new(at, format!("{} cannot be applied to {shown}", self.quote(at, "this")));
        self.fail(error.also(operand.1, shown))
    }

    fn comparison(
        &mut self,
        operator: Binary,
        at: Span,
        left: Operand<'a>,
        right: Operand<'a>,
    ) -> Typed<'a> {
        let (a, b) = (left.0.ty, right.0.ty);
        let tests_equality = matches!(operator, Binary::Equal | Binary::NotEqual);
        let ty = match (self.types.accepts(a, b), self.types.accepts(b, a)) {
            _ if a == Ty::ERROR || b == Ty::ERROR => return self.invalid,
            (true, true) => a,
            (true, false) if tests_equality => a,
            (false, true) if tests_equality => b,
            _ => return self.clash(at, left, right),
        };
        if !(self.is_number(ty)
            || ty == Ty::STRING
            || (tests_equality && self.types.is_pointer(ty)))
        {
            return self.inapplicable(at, left);
        }
        self.fold_comparison(operator, self.retype(left.0, ty), self.retype(right.0, ty))
    }

    /// A fixed-point product or quotient. An operand that is a cast between scales is used
    /// without the cast, which would round it.
    fn scaled(&mut self, op: Op, at: Span, left: Typed<'a>, right: Typed<'a>) -> Typed<'a> {
        let original = |operand: Typed<'a>| match operand.kind {
            ExprKind::Binary(Op::Cvtxx, original, _) => original,
            _ => operand,
        };
        let (ty, left, right) = (left.ty, original(left), original(right));
        let [a, b, result] = [left.ty, right.ty, ty].map(|ty| self.types.scale(ty));
        let ratio = if op == Op::Mulx { a * b / result } else { a / (b * result) };
        self.fold_scaled(op, at, left, right, ratio, ty)
    }

    pub fn unary(&mut self, operator: Unary, written: &'a ast::Expr<'a>, span: Span) -> Typed<'a> {
        let operand = match operator {
            Unary::Receive => return self.communicate(written, None),
            Unary::Ref => return self.reference(written),
            Unary::Tagof => return self.tagof(written),
            Unary::Before(step) => return self.step(step, written, false),
            Unary::After(step) => return self.step(step, written, true),
            _ => self.value(written),
        };
        let ty = operand.ty;
        let constant = |value| self.node(ExprKind::Integer(value), ty);
        let wanted = match (operator, self.types[ty]) {
            (Unary::Plus, _) => return operand,
            (Unary::Negate, Type::Real) => return self.fold_unary(Op::Negf, operand, ty),
            (Unary::Negate, shape) if let Some(op) = opcode(Binary::Subtract, shape) => {
                return self.fold_binary(op, span, constant(0), operand, ty);
            }
            (Unary::Complement, shape) if let Some(op) = opcode(Binary::BitXor, shape) => {
                return self.fold_binary(
                    op,
                    span,
                    operand,
                    constant(if ty == Ty::BYTE { 0xff } else { -1 }),
                    ty,
                );
            }
            (Unary::Not, Type::Int) => return self.fold_not(operand),
            (Unary::Dereference, Type::Ref(target)) if self.types.is_aggregate(target) => {
                return self.node(ExprKind::Field(operand, 0), target);
            }
            (Unary::Head, Type::List(element)) => {
                return self.node(ExprKind::Head(operand), element);
            }
            (Unary::Tail, Type::List(_)) => {
                return self.node(ExprKind::Unary(Op::Tail, operand), ty);
            }
            (Unary::Length, Type::Array(_)) => return self.fold_unary(Op::Lena, operand, Ty::INT),
            (Unary::Length, Type::List(_)) => return self.fold_unary(Op::Lenl, operand, Ty::INT),
            (Unary::Length, Type::String) => return self.fold_unary(Op::Lenc, operand, Ty::INT),
            (Unary::Negate, _) => "`-` needs a number",
            (Unary::Complement, _) => "`~` needs a `byte`, an `int` or a `big`",
            (Unary::Not, _) => "`!` needs an `int`",
            (Unary::Dereference, _) => "`*` needs a `ref` to an adt or a tuple",
            (Unary::Head, _) => "`hd` needs a list",
            (Unary::Tail, _) => "`tl` needs a list",
            _ => "`len` needs an array, a list or a string",
        };
        self.misused(written.span, ty, wanted)
    }

    fn step(&mut self, operator: Binary, written: &'a ast::Expr<'a>, gives_old: bool) -> Typed<'a> {
        let target = self.place(written);
        let by = match self.types[target.ty] {
            Type::Byte | Type::Int | Type::Big => ExprKind::Integer(1),
            Type::Real => ExprKind::Real(1.0),
            _ => return self.misused(written.span, target.ty, "`++` and `--` need a number"),
        };
        let Some(op) = opcode(operator, self.types[target.ty]) else { return self.invalid };
        self.node(
            ExprKind::Update { op, target, by: self.node(by, target.ty), gives_old },
            target.ty,
        )
    }

    fn tagof(&mut self, written: &'a ast::Expr<'a>) -> Typed<'a> {
        let value = match self.denoted(written) {
            Denoted::Tag(_, tag) => return self.integer(tag.into()),
            Denoted::Type(ty, _)
                if let (Type::Adt(id, _), true) = (self.types[ty], self.types.is_pick(ty)) =>
            {
                return self.integer(self.types[id].tags.len() as i64);
            }
            other => self.as_value(other, written.span),
        };
        let kind = match self.types[value.ty] {
            Type::Ref(target) if self.types.is_pick(target) => ExprKind::Field(value, 0),
            _ if self.types.is_pick(value.ty) => ExprKind::Part(value, 0),
            _ => {
                return self.misused(
                    written.span,
                    value.ty,
                    "`tagof` needs a pick adt or one of its tags",
                );
            }
        };
        self.node(kind, Ty::INT)
    }

    pub fn cast(&mut self, written: &'a ast::Expr<'a>, to: Ty) -> Typed<'a> {
        let value = self.value(written);
        if value.ty == Ty::ERROR || self.types.accepts(to, value.ty) {
            return self.convert(value, to, written.span);
        }
        self.conversion(value, to).unwrap_or_else(|| {
            let (from, to) = (self.show(value.ty), self.show(to));
            self.fail(
                Error::new(written.span, format!("{from} cannot be cast to {to}"))
                    .label(format!("this is {from}")),
            )
        })
    }

    /// `value` converted to another type, by way of `int` or `real` where no one opcode does it.
    fn conversion(&mut self, value: Typed<'a>, to: Ty) -> Option<Typed<'a>> {
        use Type::*;
        let op = match (self.types[value.ty], self.types[to]) {
            (Byte, Int) => Op::Cvtbw,
            (Int, Byte) => Op::Cvtwb,
            (Int, Big) => Op::Cvtwl,
            (Big, Int) => Op::Cvtlw,
            (Int, Real) => Op::Cvtwf,
            (Real, Int) => Op::Cvtfw,
            (Big, Real) => Op::Cvtlf,
            (Real, Big) => Op::Cvtfl,
            (String, Int) => Op::Cvtcw,
            (String, Big) => Op::Cvtcl,
            (String, Real) => Op::Cvtcf,
            (Int, String) => Op::Cvtwc,
            (Big, String) => Op::Cvtlc,
            (Real, String) => Op::Cvtfc,
            (String, Array(Ty::BYTE)) => Op::Cvtca,
            (Array(Ty::BYTE), String) => Op::Cvtac,
            (Int | Fixed(_), Fixed(_)) | (Fixed(_), Int) => {
                return Some(self.rescale(Op::Cvtxx, value, to));
            }
            (Real, Fixed(_)) => return Some(self.rescale(Op::Cvtfx, value, to)),
            (Fixed(_), Real) => return Some(self.rescale(Op::Cvtxf, value, to)),
            (Byte, _) | (_, Byte) => {
                return self.conversion(value, Ty::INT).and_then(|int| self.conversion(int, to));
            }
            (Fixed(_), _) | (_, Fixed(_)) => {
                return self.conversion(value, Ty::REAL).and_then(|real| self.conversion(real, to));
            }
            _ => return None,
        };
        Some(self.fold_unary(op, value, to))
    }

    fn rescale(&mut self, op: Op, value: Typed<'a>, to: Ty) -> Typed<'a> {
        self.fold_rescale(value, to).unwrap_or_else(|| {
            let ratio = ExprKind::Real(self.types.scale(value.ty) / self.types.scale(to));
            self.node(ExprKind::Binary(op, value, self.node(ratio, Ty::REAL)), to)
        })
    }
}

//! Conditions, as jumps.

use super::function::Label;
use super::{Generator, Target, Typed};
use crate::syntax::ast::Binary;
use crate::tree::ExprKind;
use crate::types::Ty;
use cost_vm::code::{Kind, Op, Operand};

/// The branch that is taken when a comparison holds.
fn opcode(comparison: Binary, kind: Option<Kind>, is_string: bool) -> Op {
    use Op::*;
    let [equal, not_equal, less, at_most, greater, at_least] = match kind {
        _ if is_string => [Beqc, Bnec, Bltc, Blec, Bgtc, Bgec],
        Some(Kind::Byte) => [Beqb, Bneb, Bltb, Bleb, Bgtb, Bgeb],
        Some(Kind::Big) => [Beql, Bnel, Bltl, Blel, Bgtl, Bgel],
        Some(Kind::Real) => [Beqf, Bnef, Bltf, Blef, Bgtf, Bgef],
        _ => [Beqw, Bnew, Bltw, Blew, Bgtw, Bgew],
    };
    match comparison {
        Binary::Equal => equal,
        Binary::NotEqual => not_equal,
        Binary::Less => less,
        Binary::LessOrEqual => at_most,
        Binary::Greater => greater,
        _ => at_least,
    }
}

/// The comparison that holds just when this one does not, if neither operand can be NaN.
fn negated(comparison: Binary, a: Operand, b: Operand) -> (Binary, Operand, Operand) {
    match comparison {
        Binary::Equal => (Binary::NotEqual, a, b),
        Binary::NotEqual => (Binary::Equal, a, b),
        Binary::Less => (Binary::LessOrEqual, b, a),
        Binary::LessOrEqual => (Binary::Less, b, a),
        Binary::Greater => (Binary::LessOrEqual, a, b),
        _ => (Binary::Less, a, b),
    }
}

impl<'a> Generator<'a> {
    /// Jumps to `label` if the condition's truth is `when`, and else goes on.
    pub fn branch(&mut self, condition: Typed<'a>, when: bool, label: Label) {
        match (condition.kind, when) {
            (ExprKind::Integer(value), _) if (value != 0) == when => {
                // The jump stands for no work of the statement's own.
                self.function.begins_statement = false;
                self.jump(label);
            }
            (ExprKind::Integer(_), _) => {}
            (ExprKind::Not(inner), _) => self.branch(inner, !when, label),
            (ExprKind::And(left, right), false) | (ExprKind::Or(left, right), true) => {
                self.branch(left, when, label);
                self.branch(right, when, label);
            }
            (ExprKind::And(left, right) | ExprKind::Or(left, right), _) => {
                let decided = self.new_label();
                self.branch(left, !when, decided);
                self.branch(right, when, label);
                self.place_label(decided);
            }
            (ExprKind::Compare(comparison, left, right), _) => {
                self.compare(comparison, left, right, when, label)
            }
            _ => self.compare(
                Binary::NotEqual,
                condition,
                self.node(ExprKind::Integer(0), Ty::INT),
                when,
                label,
            ),
        }
    }

    fn compare(
        &mut self,
        comparison: Binary,
        left: Typed<'a>,
        right: Typed<'a>,
        when: bool,
        label: Label,
    ) {
        let mark = self.mark();
        let (kind, is_string) = (self.types.kind(left.ty), left.ty == Ty::STRING);
        let (mut a, b) = self.operands(left, right);
        if let (Some(Kind::Pointer), false, Operand::Field { .. }, Operand::Field { .. }) =
            (kind, is_string, a, b)
        {
            a = Operand::Local(self.in_frame(a, self.mark()));
        }
        let can_negate =
            kind != Some(Kind::Real) || matches!(comparison, Binary::Equal | Binary::NotEqual);
        let held = self.pointer_temporaries(mark);
        if (when || can_negate) && held.is_empty() {
            let (comparison, a, b) =
                if when { (comparison, a, b) } else { negated(comparison, a, b) };
            self.emit(opcode(comparison, kind, is_string), a, b, Operand::Label(label.0));
            return self.release_uncleared(mark);
        }
        let (holds, next) = (self.new_label(), self.new_label());
        self.emit(opcode(comparison, kind, is_string), a, b, Operand::Label(holds.0));
        for (truth, then) in [(false, holds), (true, next)] {
            self.clear_all(&held);
            self.jump(if truth == when { label } else { next });
            self.place_label(then);
        }
        self.release_uncleared(mark);
    }

    /// A condition as 1 or 0.
    pub fn truth_value(&mut self, condition: Typed<'a>, target: Target<'a>) -> Operand {
        let Some(output) = self.direct_target(target, Ty::INT) else {
            return self.via_temporary(condition, target);
        };
        let (fails, end) = (self.new_label(), self.new_label());
        self.branch(condition, false, fails);
        self.emit_move(Operand::Immediate(1), output, Ty::INT);
        self.jump(end);
        self.place_label(fails);
        self.emit_move(Operand::Immediate(0), output, Ty::INT);
        self.place_label(end);
        self.conclude(output, Ty::INT, target, self.mark())
    }
}

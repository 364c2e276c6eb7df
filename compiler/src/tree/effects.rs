//! What evaluating an expression may read and do, summed up as each node is made.

use super::{Expr, ExprKind};
use crate::types::{Ty, Types};
use cost_vm::code::Op;
use std::ops::BitOr;

/// It is not a constant.
const VARIES: u8 = 1;
const RAISES: u8 = 2;
const ENDS_BORROWS: u8 = 4;
const CALLS: u8 = 8;
/// Memory is globals and the heap: all that a call or another thread can change.
const READS_MEMORY: u8 = 16;
const WRITES_MEMORY: u8 = 32;

#[derive(Clone, Copy, Default)]
pub struct Effects {
    flags: u8,
    /// A bit for each local that is mentioned, modulo 32.
    locals: u32,
    /// The same for those that are assigned to.
    assigned: u32,
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects {
            flags: self.flags | other.flags,
            locals: self.locals | other.locals,
            assigned: self.assigned | other.assigned,
        }
    }
}

impl Effects {
    fn flags(flags: u8) -> Effects {
        Effects { flags, ..Effects::default() }
    }

    pub(super) fn of(kind: &ExprKind, ty: Ty, types: &Types) -> Effects {
        use ExprKind::*;
        const FALLIBLE: u8 = VARIES | RAISES;
        /// It allocates, or writes a counted pointer.
        const COUNTING: u8 = FALLIBLE | ENDS_BORROWS;
        let mut effects = Effects::flags(match *kind {
            Zero | Integer(_) | Real(_) | String(_) => 0,
            Aggregate(parts) if parts.iter().all(|part| part.is_constant()) => 0,
            Local(_) | Declare(_) | Spilled(_) | SpilledOnce(_) | Communicated | Discard
            | Part(..) => VARIES,
            Global(_) => VARIES | READS_MEMORY,
            Aggregate(_) | Compare(..) | And(..) | Or(..) | Not(_) => VARIES | ENDS_BORROWS,
            Field(..) | Element(..) => FALLIBLE | READS_MEMORY,
            Character(..) | Unary(Op::Tail, _) | Scaled(..) => FALLIBLE,
            Head(_) if !types.is_aggregate(ty) => FALLIBLE,
            Unary(Op::Cvtac, _) => COUNTING | READS_MEMORY,
            Unary(..) | Binary(..) if types.is_pointer(ty) => COUNTING,
            Binary(
                Op::Divb
                | Op::Divw
                | Op::Divl
                | Op::Modb
                | Op::Modw
                | Op::Modl
                | Op::Expw
                | Op::Expl,
                ..,
            ) => FALLIBLE,
            Unary(..) | Binary(..) => VARIES,
            Call(_) => COUNTING | CALLS | READS_MEMORY | WRITES_MEMORY,
            Send(..) | Receive(_) | ReceiveAny(_) | Load(_) => {
                COUNTING | READS_MEMORY | WRITES_MEMORY
            }
            CopyVariant(..) => COUNTING | READS_MEMORY,
            _ => COUNTING,
        });
        match *kind {
            Local(id) | Declare(id) => effects.locals = 1 << (id.0 % 32),
            Assign(target, _) | Update { target, .. } => {
                effects = effects | Effects::of_writing(target)
            }
            _ => {}
        }
        kind.for_each_operand(|operand| effects = effects | operand.effects);
        effects
    }

    /// What storing into a target changes.
    pub fn of_writing(target: &Expr) -> Effects {
        match target.kind {
            ExprKind::Discard => Effects::default(),
            ExprKind::Local(_) | ExprKind::Declare(_) => {
                Effects { assigned: target.effects.locals, ..Effects::default() }
            }
            ExprKind::Part(whole, _) | ExprKind::Character(whole, _) => Effects::of_writing(whole),
            ExprKind::Aggregate(targets) => {
                targets.iter().fold(Effects::default(), |all, one| all | Effects::of_writing(one))
            }
            _ => Effects::flags(WRITES_MEMORY),
        }
    }
}

impl Expr<'_> {
    fn may(&self, flags: u8) -> bool {
        self.effects.flags & flags != 0
    }

    pub fn is_constant(&self) -> bool {
        !self.may(VARIES)
    }

    pub fn may_raise(&self) -> bool {
        self.may(RAISES)
    }

    /// Whether it can be worked out without ending any borrow. It then has no effects either.
    pub fn keeps_borrows(&self) -> bool {
        !self.may(ENDS_BORROWS)
    }

    pub fn calls(&self) -> bool {
        self.may(CALLS)
    }

    pub fn has_side_effects(&self) -> bool {
        self.may(WRITES_MEMORY) || self.effects.assigned != 0
    }

    /// Whether it has no effects, and has the same value after `other` as before.
    pub fn can_follow(&self, other: Effects) -> bool {
        !self.has_side_effects()
            && self.effects.locals & other.assigned == 0
            && !(self.may(READS_MEMORY) && other.flags & WRITES_MEMORY != 0)
    }

    /// Whether the two may mention the same local.
    pub fn may_share_local(&self, other: &Expr) -> bool {
        self.effects.locals & other.effects.locals != 0
    }
}

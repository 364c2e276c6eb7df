//! What evaluating an expression may read and do, summed up as each node is made.

use super::{Expr, ExprKind};
use crate::types::{Ty, Types};
use cost_vm::code::Op;
use std::ops::BitOr;

const VARIES: u8 = 1;
const RAISES: u8 = 2;
const ENDS_BORROWS: u8 = 4;
const CALLS: u8 = 8;
/// Memory is globals and the heap: all that a call or another thread can change.
const READS_MEMORY: u8 = 16;
const WRITES_MEMORY: u8 = 32;

#[derive(Clone, Copy, Default)]
pub struct Traits {
    flags: u8,
    /// A bit for each local that is mentioned, modulo 32.
    locals: u32,
    /// The same for those that are assigned to.
    assigned: u32,
}

impl BitOr for Traits {
    type Output = Traits;

    fn bitor(self, other: Traits) -> Traits {
        Traits {
            flags: self.flags | other.flags,
            locals: self.locals | other.locals,
            assigned: self.assigned | other.assigned,
        }
    }
}

impl Traits {
    fn flags(flags: u8) -> Traits {
        Traits { flags, ..Traits::default() }
    }

    pub(super) fn of(kind: &ExprKind, ty: Ty, types: &Types) -> Traits {
        use ExprKind::*;
        const RISKY: u8 = VARIES | RAISES;
        const BUSY: u8 = RISKY | ENDS_BORROWS;
        let mut traits = Traits::flags(match *kind {
            Zero | Integer(_) | Real(_) | String(_) => 0,
            Aggregate(parts) if parts.iter().all(|part| part.is_constant()) => 0,
            Local(_) | Declare(_) | Held(_) | Taken(_) | Communicated | Discard | Part(..) => {
                VARIES
            }
            Global(_) => VARIES | READS_MEMORY,
            Aggregate(_) | Compare(..) | And(..) | Or(..) | Not(_) => VARIES | ENDS_BORROWS,
            Field(..) | Element(..) => RISKY | READS_MEMORY,
            Character(..) | Unary(Op::Tail, _) | Scaled(..) => RISKY,
            Head(_) if !types.is_aggregate(ty) => RISKY,
            Unary(Op::Cvtac, _) => BUSY | READS_MEMORY,
            Unary(..) | Binary(..) if types.is_pointer(ty) => BUSY,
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
            ) => RISKY,
            Unary(..) | Binary(..) => VARIES,
            Call(_) => BUSY | CALLS | READS_MEMORY | WRITES_MEMORY,
            Send(..) | Receive(_) | ReceiveAny(_) | Load(_) => BUSY | READS_MEMORY | WRITES_MEMORY,
            CopyVariant(..) => BUSY | READS_MEMORY,
            _ => BUSY,
        });
        match *kind {
            Local(id) | Declare(id) => traits.locals = 1 << (id.0 % 32),
            Assign(target, _) | Update { target, .. } => {
                traits = traits | Traits::of_writing(target)
            }
            _ => {}
        }
        kind.for_each_operand(|operand| traits = traits | operand.traits);
        traits
    }

    /// What storing into a target changes.
    pub fn of_writing(target: &Expr) -> Traits {
        match target.kind {
            ExprKind::Discard => Traits::default(),
            ExprKind::Local(_) | ExprKind::Declare(_) => {
                Traits { assigned: target.traits.locals, ..Traits::default() }
            }
            ExprKind::Part(whole, _) | ExprKind::Character(whole, _) => Traits::of_writing(whole),
            ExprKind::Aggregate(targets) => {
                targets.iter().fold(Traits::default(), |all, one| all | Traits::of_writing(one))
            }
            _ => Traits::flags(WRITES_MEMORY),
        }
    }
}

impl Expr<'_> {
    fn may(&self, flags: u8) -> bool {
        self.traits.flags & flags != 0
    }

    pub fn is_constant(&self) -> bool {
        !self.may(VARIES)
    }

    pub fn may_raise(&self) -> bool {
        self.may(RAISES)
    }

    /// Whether it can be worked out without ending any borrow. It then has no effects either.
    pub fn is_quiet(&self) -> bool {
        !self.may(ENDS_BORROWS)
    }

    pub fn calls(&self) -> bool {
        self.may(CALLS)
    }

    pub fn has_effects(&self) -> bool {
        self.may(WRITES_MEMORY) || self.traits.assigned != 0
    }

    /// Whether it has no effects, and has the same value after `other` as before.
    pub fn can_follow(&self, other: Traits) -> bool {
        !self.has_effects()
            && self.traits.locals & other.assigned == 0
            && !(self.may(READS_MEMORY) && other.flags & WRITES_MEMORY != 0)
    }

    /// Whether the two may mention the same local.
    pub fn may_share_local(&self, other: &Expr) -> bool {
        self.traits.locals & other.traits.locals != 0
    }
}

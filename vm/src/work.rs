//! Work: a model of what a run costs, which is the same on every machine and in every run.
//!
//! This file is the whole table of weights. One unit is a simple opcode such as `addw`. Sizes are
//! those of Limbo's values, never of the host's pointers. `cargo bench --bench work` compares the
//! model with measured time, and `docs/work.md` describes it.

use crate::code::Op::{self, *};

/// The opcodes that weigh more than 1, before anything that depends on their operands.
const OPCODES: &[(u64, &[Op])] = &[
    (2, &[Insc, Lenl]),
    (3, &[Movm, Headm]),
    (4, &[Divb, Divw, Divl, Modb, Modw, Modl, Divf, Slicec, Slicea]),
    (6, &[Beqc, Bnec, Bltc, Blec, Bgtc, Bgec, Movmp, Headmp, Mulx, Divx, Cvtxx]),
    (8, &[New, Consb, Consw, Consl, Consf, Consp]),
    (10, &[Addc, Casec, Expw, Expl, Expf, Slicela, Send, Recv]),
    (16, &[Consm, Consmp, Cvtwc, Cvtlc, Cvtca, Cvtac]),
    (24, &[Cvtcw, Cvtcl, Alt, Nbalt]),
    (60, &[Cvtcf, Load]),
    (250, &[Spawn, Mspawn, Cvtfc]),
];

/// Any call of a built-in or host function.
const CALL: u64 = 20;

/// What some built-in functions weigh on top of [`CALL`], before their elements.
#[rustfmt::skip]
const BUILTINS: &[(u64, &str, &[&str])] = &[
    (25, "$Math", &[
        "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf",
        "erfc", "exp", "expm1", "fmod", "hypot", "log", "log10", "log1p", "remainder", "sin",
        "sinh", "tan", "tanh",
    ]),
    (100, "$Math", &["pow", "pow10", "lgamma", "j0", "j1", "jn", "y0", "y1", "yn", "gemm"]),
    (120, "$IPints", &[
        "IPint.inttoip", "IPint.strtoip", "IPint.iptostr", "IPint.copy", "IPint.neg", "IPint.add",
        "IPint.sub", "IPint.mul", "IPint.div", "IPint.mod", "IPint.and", "IPint.ori", "IPint.xor",
        "IPint.shl", "IPint.shr", "IPint.invert", "IPint.expmod",
    ]),
    (40, "$Sys", &["read", "readn", "pread", "write", "pwrite", "millisec", "werrstr", "pctl"]),
    (80, "$Sys", &["print", "fprint", "sprint", "aprint", "tokenize", "fildes", "dup", "sleep"]),
    (400, "$Sys", &["seek", "pipe", "fd2path"]),
    (2000, "$Sys", &["fstat", "fwstat"]),
    (6000, "$Sys", &["open", "stat", "wstat", "chdir"]),
    (40_000, "$Sys", &["create", "remove", "dirread"]),
];

/// So many units for so many elements.
#[derive(Clone, Copy)]
pub struct Rate(u64, u64);

/// Making an object other than by `new` or `cons`, and giving its memory back.
pub const OBJECT: Rate = Rate(10, 1);
/// The same for one too large for the heap's size classes.
const LARGE_OBJECT: Rate = Rate(70, 1);
/// Each byte of an object so large that its memory comes fresh from the operating system.
const FRESH_BYTE: Rate = Rate(1, 8);
/// Copying, clearing or comparing bytes in bulk.
pub const BYTE: Rate = Rate(1, 40);
/// Clearing one slot of a new record or list cell.
pub const RECORD_SLOT: Rate = Rate(1, 2);
/// Counting or dropping one reference in a copy.
pub const POINTER: Rate = Rate(1, 1);
/// Looking at one pointer of an object that is freed.
pub const FREED_POINTER: Rate = Rate(1, 1);
/// Freeing an object that may hold others.
pub const FREED_OBJECT: Rate = Rate(4, 1);
/// Following one link of a list.
pub const LIST_CELL: Rate = Rate(2, 1);
/// Encoding, decoding, scanning or comparing text a character at a time.
pub const CHARACTER: Rate = Rate(2, 1);
/// One step of a `case`'s binary search.
pub const SEARCH_STEP: Rate = Rate(5, 1);
/// One channel of an `alt`.
pub const OFFER: Rate = Rate(5, 1);
/// A thread that must wait, and the switch to another.
pub const SWITCH: Rate = Rate(35, 1);
/// Raising an exception, for each frame up to that of the handler.
pub const UNWOUND_FRAME: Rate = Rate(45, 1);
/// The collector's passes, for each place in the heap that can hold an object.
pub const COLLECTED_PLACE: Rate = Rate(10, 1);
/// The collector's passes, for each pointer that it looks at.
pub const COLLECTED_POINTER: Rate = Rate(3, 1);

/// Each argument that `print` formats, and each word that `tokenize` finds.
pub const FORMATTED_VALUE: Rate = Rate(50, 1);
/// The same again for a real.
pub const FORMATTED_REAL: Rate = Rate(250, 1);
/// Formatting or splitting text.
pub const FORMATTED_BYTE: Rate = Rate(1, 4);
/// A read or write that the host must see at once. Standard output is buffered.
pub const HOST_TRANSFER: Rate = Rate(700, 1);
/// The bytes that a read or a write moves.
pub const TRANSFERRED_BYTE: Rate = Rate(1, 4);
/// One step of a built-in's loop over numbers.
pub const NUMBER: Rate = Rate(2, 1);
/// One multiplication and addition of `gemm`, or of two words of large integers.
pub const PRODUCT: Rate = Rate(1, 1);
/// One comparison of a sort, or one step of a recurrence.
pub const DEPENDENT_STEP: Rate = Rate(6, 1);
/// Hashing.
#[cfg(feature = "crypto")]
pub const DIGESTED_BYTE: Rate = Rate(3, 1);

impl Rate {
    /// The work of `count` elements.
    #[inline(always)]
    pub const fn of(self, count: usize) -> u64 {
        count as u64 * self.0 / self.1
    }
}

/// The weight of an opcode.
#[inline(always)]
pub const fn of_opcode(op: Op) -> u64 {
    const BY_OPCODE: &[u64; 256] = &{
        let (mut weights, mut rows) = ([1; 256], OPCODES);
        while let [(weight, ops), later_rows @ ..] = rows {
            let mut ops = *ops;
            while let [op, later_ops @ ..] = ops {
                (weights[*op as usize], ops) = (*weight, later_ops);
            }
            rows = later_rows;
        }
        weights
    };
    BY_OPCODE[op as usize]
}

/// The work of making an object of this size, other than by `new` or `cons`.
#[inline(always)]
pub const fn of_object(bytes: usize) -> u64 {
    match bytes {
        ..512 => OBJECT.of(1) + BYTE.of(bytes),
        512..0x2_0000 => LARGE_OBJECT.of(1) + BYTE.of(bytes),
        _ => FRESH_BYTE.of(bytes),
    }
}

/// The weight of a function of the native module that `load` knows by `path`.
pub fn of_builtin(path: &str, name: &str) -> u64 {
    let row = BUILTINS.iter().find(|(_, module, names)| *module == path && names.contains(&name));
    CALL + row.map_or(0, |&(weight, ..)| weight)
}

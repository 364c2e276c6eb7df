//! What each opcode does: one function for each, in a file for each family.
//!
//! A function takes the operands that the list below gives it. A parameter that is a number, an
//! [`Object`](crate::heap::Object) or a [`Str`](crate::heap::Str) gets the operand's value, and a raw
//! pointer gets its address. What it returns says how the instruction ends:
//!
//! | Result | Then |
//! | --- | --- |
//! | a number, or an address to borrow | it is stored in `c`, and the next instruction runs |
//! | `bool` | the instruction jumps to its label if that is true |
//! | `()` | the next instruction runs |
//! | [`Route`](super::cpu::Route) | the function has itself said where to go |
//! | `Err` | a fault, or a request for the slow path |
//!
//! The unsafe functions share one contract, which their `# Safety` sections call *running it*: `cpu`
//! is live and stands at an instruction with that opcode, and the arguments are its operands. The
//! verifier and the type checker then vouch for the type of each.
#![allow(unsafe_op_in_unsafe_fn)]

#[rustfmt::skip]
mod arithmetic;
mod arrays;
#[rustfmt::skip]
mod branches;
mod calls;
#[rustfmt::skip]
mod conversions;
mod lists;
mod moves;
pub mod operand;
mod routine;
mod strings;
mod threads;

pub use branches::search;
pub use routine::{Bound, Opcode, Routine, Step, calls_out};

use super::cell::Variant;
use crate::code::Op;
use arithmetic::*;
use arrays::*;
use branches::*;
use calls::*;
use conversions::*;
use lists::*;
use moves::*;
use routine::routines;
use strings::*;
use threads::*;

// `OPCODE if VARIANT` is a shortcut that lowering picks for some instructions. It goes before the
// opcode's own row.
routines! {
    Nop => nop();
    Movb => movb(a);
    Movw => movw(a);
    Movl => movl(a);
    Movf => movf(a);
    Movp if Borrow => movp_borrow(a);
    Movp if Spent => movp_spent(cpu, a, c);
    Movp => movp(cpu, a, c);
    Movm if Small => movm_small(cpu, a, c);
    Movm => movm(cpu, a, c);
    Movmp if Small => movmp_small(cpu, a, c);
    Movmp => movm(cpu, a, c);
    New => new(cpu, c);

    Addb => addb(a, b);
    Addw => addw(a, b);
    Addl => addl(a, b);
    Addf => addf(a, b);
    Subb => subb(a, b);
    Subw => subw(a, b);
    Subl => subl(a, b);
    Subf => subf(a, b);
    Mulb => mulb(a, b);
    Mulw => mulw(a, b);
    Mull => mull(a, b);
    Mulf => mulf(a, b);
    Divb => divb(a, b);
    Divw => divw(a, b);
    Divl => divl(a, b);
    Divf => divf(a, b);
    Modb => modb(a, b);
    Modw => modw(a, b);
    Modl => modl(a, b);
    Andb => andb(a, b);
    Andw => andw(a, b);
    Andl => andl(a, b);
    Orb => orb(a, b);
    Orw => orw(a, b);
    Orl => orl(a, b);
    Xorb => xorb(a, b);
    Xorw => xorw(a, b);
    Xorl => xorl(a, b);
    Shlb => shlb(a, b);
    Shlw => shlw(a, b);
    Shll => shll(a, b);
    Shrb => shrb(a, b);
    Shrw => shrw(a, b);
    Shrl => shrl(a, b);
    Expw => expw(a, b);
    Expl => expl(a, b);
    Expf => expf(a, b);
    Negf => negf(a);
    Mulx => mulx(a, b, c);
    Divx => divx(a, b, c);

    Cvtbw => cvtbw(a);
    Cvtwb => cvtwb(a);
    Cvtwl => cvtwl(a);
    Cvtlw => cvtlw(a);
    Cvtwf => cvtwf(a);
    Cvtfw => cvtfw(a);
    Cvtlf => cvtlf(a);
    Cvtfl => cvtfl(a);
    Cvtxx => cvtxx(a, b);
    Cvtfx => cvtfx(a, b);
    Cvtxf => cvtxf(a, b);

    Beqw if Pointers => beqw_pointers(a, b);
    Bnew if Pointers => bnew_pointers(a, b);
    Beqb => beqb(a, b);
    Bneb => bneb(a, b);
    Bltb => bltb(a, b);
    Bleb => bleb(a, b);
    Bgtb => bgtb(a, b);
    Bgeb => bgeb(a, b);
    Beqw => beqw(a, b);
    Bnew => bnew(a, b);
    Bltw => bltw(a, b);
    Blew => blew(a, b);
    Bgtw => bgtw(a, b);
    Bgew => bgew(a, b);
    Beql => beql(a, b);
    Bnel => bnel(a, b);
    Bltl => bltl(a, b);
    Blel => blel(a, b);
    Bgtl => bgtl(a, b);
    Bgel => bgel(a, b);
    Beqf => beqf(a, b);
    Bnef => bnef(a, b);
    Bltf => bltf(a, b);
    Blef => blef(a, b);
    Bgtf => bgtf(a, b);
    Bgef => bgef(a, b);
    Beqc => beqc(cpu, a, b);
    Bnec => bnec(cpu, a, b);
    Bltc => bltc(cpu, a, b);
    Blec => blec(cpu, a, b);
    Bgtc => bgtc(cpu, a, b);
    Bgec => bgec(cpu, a, b);
    Jmp => jmp();
    Case if Dense => case_dense(cpu, a);
    Case => case(cpu, a);
    Casel => casel(cpu, a);
    Casec => casec(cpu, a);

    Lenc => lenc(a);
    Cvtcw => cvtcw(cpu, a);
    Cvtcl => cvtcl(cpu, a);
    Cvtcf => cvtcf(cpu, a);
    Indc => indc(a, b);
    Insc => insc(cpu, a, b, c);
    Addc => addc(cpu, a, b, c);
    Slicec => slicec(cpu, a, b, c);
    Cvtwc => cvtwc(cpu, a, c);
    Cvtlc => cvtlc(cpu, a, c);
    Cvtfc => cvtfc(cpu, a, c);
    Cvtca => cvtca(cpu, a, c);
    Cvtac => cvtac(cpu, a, c);

    Lena => lena(a);
    Indb => indb(a, b);
    Indw => indw(a, b);
    Indl => indl(a, b);
    Indf => indf(a, b);
    Indx => indx(a, b);
    Newa => newa(cpu, a, c);
    Slicea => slicea(cpu, a, b, c);
    Slicela => slicela(cpu, a, b, c);

    Lenl => lenl(cpu, a);
    Headb => head::<u8>(a);
    Headw => head::<i32>(a);
    Headl => head::<i64>(a);
    Headf => head::<f64>(a);
    Headp if Borrow => head::<crate::heap::Object>(a);
    Headp => headp(cpu, a, c);
    Headm if Small => headm_small(cpu, a, c);
    Headm => headm(cpu, a, c);
    Headmp if Small => headm_small(cpu, a, c);
    Headmp => headm(cpu, a, c);
    Tail if Borrow => tail_borrow(a);
    Tail => tail(cpu, a, c);
    Consb => cons::<u8>(cpu, a, c);
    Consw => cons::<i32>(cpu, a, c);
    Consl => cons::<i64>(cpu, a, c);
    Consf => cons::<f64>(cpu, a, c);
    Consp => consp(cpu, a, c);
    Consm => consm(cpu, a, c);
    Consmp => consm(cpu, a, c);

    Frame => frame();
    Mframe if Reference => mframe_reference(a);
    Mframe => mframe(a);
    Lea => lea(cpu, a);
    Call => call(cpu);
    Mcall => mcall(cpu, a);
    Ret if Frame8 => ret_small::<8>(cpu);
    Ret if Frame16 => ret_small::<16>(cpu);
    Ret if Frame32 => ret_small::<32>(cpu);
    Ret => ret(cpu);
    Raise => raise(cpu, a);
    Load => load(cpu, a, c);
    Movpc if Member => movpc_member(cpu, a, c);
    Movpc => movpc(cpu, c);

    Spawn => spawn(cpu);
    Mspawn => mspawn(cpu, a);
    Exit => exit();
    Newcb => newc(cpu, a, c);
    Newcw => newc(cpu, a, c);
    Newcl => newc(cpu, a, c);
    Newcf => newc(cpu, a, c);
    Newcp => newc(cpu, a, c);
    Newcm => newc(cpu, a, c);
    Newcmp => newc(cpu, a, c);
    Send => send(cpu, a, c);
    Recv => recv(cpu, a, c);
    Alt => alt(cpu, c);
    Nbalt => nbalt(cpu, c);
}

//! The values that operands name. Temporaries and borrows have no declared type, so what they hold
//! is worked out from the instructions that wrote them.

use cost_vm::code::{Instruction, Kind, Op, Operand, Role, Type, TypeId};

use super::scope::Scope;
use super::value::{Typing, Value};

/// The operand that an instruction writes or jumps to.
pub const OUTPUT: usize = 2;

/// What a borrow slot stands for.
enum Borrowed<'a> {
    /// The address of an array's element.
    Element(Value<'a>),
    /// A copy of a pointer.
    Pointer(Value<'a>),
}

impl<'a> Scope<'a> {
    /// The place in the caller that this frame's result goes to.
    pub fn result(&self) -> Option<Value<'a>> {
        let (module, function, _) = self.vm.locate(self.frame.site());
        let (ty, caller) = (module.signature(function).1?, self.caller()?);
        let lea = caller.frame.pc().checked_sub(1).filter(|&pc| caller.code()[pc].op == Op::Lea)?;
        Some(caller.slot(lea, caller.code()[lea].operands[0])?.read_in(module, ty))
    }

    /// Operand `n` of the instruction at `pc`, which is about to run or has just run.
    pub fn operand(&self, pc: usize, n: usize) -> Option<Value<'a>> {
        let instruction = &self.code()[pc];
        let role = instruction.op.roles()[n];
        let has_written = n == OUTPUT && pc < self.frame.pc();
        let value = self.slot(pc + usize::from(has_written), instruction.operands[n])?;
        Some(match typing_of(instruction, role) {
            Some(Typing::Bare(Kind::Pointer | Kind::Borrow)) => value,
            Some(typing) => value.read_as(typing),
            None if role == Role::WordOrPointer && value.pointer().is_none() => {
                value.read_as(Typing::Bare(Kind::Word))
            }
            None => value,
        })
    }

    /// What is in the one slot that `operand` names, as seen from the instruction at `pc`.
    pub fn slot(&self, pc: usize, operand: Operand) -> Option<Value<'a>> {
        let (module, kinds) = (self.frame.module(), &self.frame.function().frame);
        match operand {
            Operand::Local(slot) | Operand::Spent(slot) => match kinds.get(slot as usize)? {
                Kind::Borrow => match self.borrowed(pc, slot)? {
                    Borrowed::Pointer(value) => Some(value),
                    Borrowed::Element(_) => None,
                },
                &kind => match self.holder(self.variables_in_scope(), slot) {
                    Some(variable) => self.local(variable).leaf((slot - variable.slot) as usize),
                    None => Some(self.temporary(pc, slot, kind)),
                },
            },
            Operand::Global(slot) => match self.holder(module.variables.iter(), slot) {
                Some(variable) => self.global(variable).leaf((slot - variable.slot) as usize),
                None => {
                    let kind = *module.globals.get(slot as usize)?;
                    Some(self.value(Typing::Bare(kind), self.frame.globals(), slot))
                }
            },
            Operand::Field { base, slot } => match self.borrowed(pc, base.into()) {
                Some(Borrowed::Element(element)) => element.leaf(slot.into()),
                _ => self.slot(pc, Operand::Local(base.into()))?.record_slot(slot.into()),
            },
            Operand::Argument { depth, slot } => {
                self.open_frames().get(usize::from(depth))?.1.get(usize::from(slot)).cloned()
            }
            Operand::Result(slot) => self.result()?.leaf(slot as usize),
            Operand::None
            | Operand::Nil
            | Operand::Immediate(_)
            | Operand::Label(_)
            | Operand::Type(_)
            | Operand::Table(_) => None,
        }
    }

    /// The local slots that the instructions around this one, on the same line, name.
    pub fn slots_of_this_line(&self) -> Vec<u32> {
        const FURTHEST: usize = 64;
        let (code, pc) = (self.code(), self.frame.pc());
        let is_on_line = |&at: &usize| code[at].position == code[pc].position;
        let before = (0..pc).rev().take(FURTHEST).take_while(is_on_line);
        let line = before.chain((pc..code.len()).take(FURTHEST).take_while(is_on_line));
        let slots_named = |at: usize| {
            let named = code[at].operands.into_iter().filter_map(|operand| match operand {
                Operand::Local(slot) | Operand::Spent(slot) => Some(slot),
                Operand::Field { base, .. } => Some(base.into()),
                _ => None,
            });
            let written = self.local_written_by(at).into_iter();
            named.chain(written.flat_map(|(start, typing)| self.extent(start, typing)))
        };
        line.flat_map(slots_named).collect()
    }

    /// The local that the instruction at `pc` writes, or has a call write, and with what.
    fn local_written_by(&self, pc: usize) -> Option<(u32, Typing)> {
        let instruction = &self.code()[pc];
        match (instruction.op.roles(), instruction.operands) {
            ([Role::Place, ..], [Operand::Local(slot), ..]) => {
                let result = self.frame.module().call_signature(self.code().get(pc + 1)?)?.1?;
                Some((slot, Typing::Declared(result)))
            }
            ([.., role], [.., Operand::Local(slot)]) if writes(role) => {
                Some((slot, typing_of(instruction, role)?))
            }
            _ => None,
        }
    }

    /// The last instruction before `pc` that writes a local slot, and what it writes there.
    pub fn writer(&self, pc: usize, slot: u32) -> Option<(usize, u32, Typing)> {
        (0..pc).rev().find_map(|at| {
            let (start, typing) = self.local_written_by(at)?;
            self.extent(start, typing).contains(&slot).then_some((at, start, typing))
        })
    }

    /// A temporary has no declared type, so it is read as what was last written to it.
    fn temporary(&self, pc: usize, slot: u32, kind: Kind) -> Value<'a> {
        let value = |typing, start| self.value(typing, self.frame.locals(), start);
        let written = match self.writer(pc, slot) {
            Some((at, _, Typing::Bare(Kind::Pointer))) => {
                self.pointer_type(at).map(|ty| value(Typing::Declared(ty), slot))
            }
            Some((_, start, typing)) => value(typing, start).leaf((slot - start) as usize),
            // In a loop, it may have been written further on.
            None if pc < self.code().len() && kind != Kind::Pointer => {
                Some(self.temporary(self.code().len(), slot, kind))
            }
            None => None,
        };
        self.parameter(slot).or(written).unwrap_or_else(|| value(Typing::Bare(kind), slot))
    }

    /// A slot of a parameter, which has a type even if it has no name.
    fn parameter(&self, slot: u32) -> Option<Value<'a>> {
        let (module, function, _) = self.vm.locate(self.frame.site());
        let mut next = 0;
        module.signature(function).0.iter().find_map(|&ty| {
            let (typing, start) = (Typing::Declared(ty), next);
            next = self.extent(start, typing).end;
            let offset = (slot < next).then(|| slot - start)?;
            Some(self.value(typing, self.frame.locals(), start).leaf(offset as usize))
        })?
    }

    /// The type of the pointer that the instruction at `pc` writes, where its operands tell.
    fn pointer_type(&self, pc: usize) -> Option<TypeId> {
        let (instruction, module) = (&self.code()[pc], self.frame.module());
        let find = |is_wanted: &dyn Fn(&Type) -> bool| {
            module.types.0.iter().position(is_wanted).map(|index| TypeId(index as u32))
        };
        let declared = |n: usize| match self.slot(pc, instruction.operands[n])?.typing() {
            Typing::Declared(ty) => Some(ty),
            Typing::Bare(_) => None,
        };
        let list_of = |head: Typing| {
            find(&|ty| match (ty, head) {
                (Type::List(element), Typing::Declared(head)) => *element == head,
                (Type::List(element), Typing::Bare(kind)) => module.layout(*element) == [kind],
                _ => false,
            })
        };
        let roles = instruction.op.roles();
        match (instruction.op, instruction.operands[1]) {
            (Op::Movp | Op::Tail, _) => declared(0),
            (Op::Slicea, _) => declared(OUTPUT),
            (Op::Headp, _) => match module.types[declared(0)?] {
                Type::List(element) => Some(element),
                _ => None,
            },
            (Op::Load, Operand::Table(index)) => Some(module.interfaces[index as usize].ty),
            (Op::New, Operand::Type(of)) => find(&|ty| *ty == Type::Ref(of)),
            (Op::Newa, Operand::Type(of)) => find(&|ty| *ty == Type::Array(of)),
            (Op::Consp, _) => list_of(Typing::Declared(declared(0)?)),
            (Op::Consb | Op::Consw | Op::Consl | Op::Consf | Op::Consm | Op::Consmp, _) => {
                list_of(typing_of(instruction, roles[0])?)
            }
            // What is left to name a type is the `newc` family.
            (_, Operand::Type(of)) => find(&|ty| *ty == Type::Chan(of)),
            _ => None,
        }
    }

    /// The disassembler's names, but with an element called `a[i]` rather than by its borrow.
    pub fn operand_names(&self, pc: usize) -> [String; 3] {
        let (module, function, _) = self.vm.locate(self.frame.site());
        let mut names = module.operand_names(function, pc);
        for (name, operand) in names.iter_mut().zip(self.code()[pc].operands) {
            if let Operand::Field { base, slot: 0 } = operand
                && let Some((at, _, Typing::Bare(Kind::Borrow))) = self.writer(pc, base.into())
                && self.code()[at].op != Op::Indx
            {
                let [array, index, _] = self.operand_names(at);
                *name = format!("{array}[{index}]");
            }
        }
        names
    }

    /// What a borrow slot holds, such as `address of a[i]`, if an instruction is yet to use that.
    pub fn describe_borrow(&self, slot: u32) -> String {
        let now = self.frame.pc();
        let reads = |(n, operand): (usize, &Operand)| match *operand {
            Operand::Local(own) => own == slot && n != OUTPUT,
            Operand::Field { base, .. } => u32::from(base) == slot,
            _ => false,
        };
        let is_read = |next: &Instruction| next.operands.iter().enumerate().any(reads);
        let mut ahead = self.code()[now..].iter();
        let next =
            ahead.find(|next| is_read(next) || next.operands[OUTPUT] == Operand::Local(slot));
        let Some((at, _, typing)) = self.writer(now, slot).filter(|_| next.is_some_and(is_read))
        else {
            return "no address now".into();
        };
        let [source, index, _] = self.operand_names(at);
        match self.code()[at].op {
            _ if typing == Typing::Bare(Kind::Borrow) => format!("address of {source}[{index}]"),
            Op::Headp => format!("hd {source}, not counted"),
            Op::Tail => format!("tl {source}, not counted"),
            _ => format!("{source}, not counted"),
        }
    }

    /// What a borrow slot stands for at `pc`. The slot's address may be stale, so it is never
    /// followed: the instruction that made it is worked out again from counted pointers, and the
    /// result must have that address.
    fn borrowed(&self, pc: usize, slot: u32) -> Option<Borrowed<'a>> {
        if self.frame.function().frame.get(slot as usize) != Some(&Kind::Borrow) {
            return None;
        }
        let (at, _, typing) = self.writer(pc, slot)?;
        // In `a[i][j]` one slot serves twice, and only the last address is still there to check.
        let is_latest = self.writer(self.frame.pc(), slot).is_some_and(|latest| latest.0 == at);
        let address = self.frame.locals().address(slot as usize).filter(|_| is_latest);
        let (instruction, source) = (&self.code()[at], self.operand(at, 0)?);
        if typing == Typing::Bare(Kind::Borrow) {
            let index = match (address, instruction.operands[1]) {
                (Some(address), _) => source.pointer()?.index_at(address)?,
                (None, Operand::Immediate(index)) => index.try_into().ok()?,
                (None, _) => self.operand(at, 1)?.integer()?.try_into().ok()?,
            };
            return source.any_element(index).map(Borrowed::Element);
        }
        let value = match instruction.op {
            Op::Headp => source.split()?.0,
            Op::Tail => source.split()?.1,
            _ => source,
        };
        let is_same = address.is_none() || address == Some(value.pointer()?.address());
        is_same.then_some(Borrowed::Pointer(value))
    }
}

/// Whether an operand in this role is written.
pub fn writes(role: Role) -> bool {
    matches!(role, Role::Out(_) | Role::InOut(_) | Role::OutBlock)
}

/// What an operand in this role holds, if the instruction says.
pub fn typing_of(instruction: &Instruction, role: Role) -> Option<Typing> {
    match (role, instruction.operands[1]) {
        (Role::InBlock | Role::OutBlock, Operand::Type(ty)) => Some(Typing::Declared(ty)),
        (Role::In(kind) | Role::Out(kind) | Role::InOut(kind), _) => Some(Typing::Bare(kind)),
        _ => None,
    }
}

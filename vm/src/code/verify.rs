//! The checks that let the interpreter trust every operand.

use super::*;

type Verdict<T = ()> = Result<T, String>;

fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// Whether `value` fits into `slots`, starting at `first`.
fn fits(slots: &[Kind], first: usize, value: &[Kind]) -> bool {
    let there = slots.get(first..first + value.len());
    there.is_some_and(|there| there.iter().zip(value).all(|(&a, &b)| a.same_class(b)))
}

pub(super) fn check(module: &Module) -> Result<(), VerifyError> {
    check_tables(module)?;
    check_data(module, &module.globals, &module.initial)?;
    for (index, function) in module.functions.iter().enumerate() {
        let mut checker = Checker::new(module, index);
        checker.check_function().map_err(|message| {
            let at = function.instructions.get(checker.pc);
            let op = at.map_or("entry", |instruction| instruction.op.name());
            VerifyError {
                message: format!("{}, at {} {op}: {message}", function.name, checker.pc),
                position: Some(at.map_or(function.position, |instruction| instruction.position)),
            }
        })?;
    }
    Ok(())
}

fn type_of(module: &Module, id: TypeId) -> Verdict<&Type> {
    module.types.0.get(id.0 as usize).ok_or_else(|| "no such type".into())
}

fn layout_of(module: &Module, id: TypeId) -> Verdict<&[Kind]> {
    type_of(module, id).map(|_| module.layout(id))
}

fn check_tables(module: &Module) -> Verdict {
    require(!module.files.is_empty(), "a module has no source file")?;
    require(!module.globals.contains(&Kind::Borrow), "a global is a borrow")?;
    require(module.exported_variables <= module.variables.len(), "too many exported variables")?;
    check_variables(module, &module.globals, &module.variables)?;
    let mut next = 0;
    for variable in &module.variables[..module.exported_variables] {
        require(variable.slot as usize == next, "exported variables do not come first")?;
        next += module.layout(variable.ty).len();
    }
    for function in &module.functions {
        let is_function = matches!(type_of(module, function.ty)?, Type::Function { .. });
        require(is_function, "a function's type is not a function type")?;
    }
    for call in &module.calls {
        call.arguments
            .iter()
            .chain(&call.result)
            .try_for_each(|&t| type_of(module, t).map(drop))?;
    }
    for interface in &module.interfaces {
        let Type::Module { functions, .. } = type_of(module, interface.ty)? else {
            return Err("an interface is not a module type".into());
        };
        let known = interface.required.iter().all(|&member| (member as usize) < functions.len());
        require(known, "an interface requires a member that it lacks")?;
    }
    Ok(())
}

fn check_variables(module: &Module, slots: &[Kind], variables: &[Variable]) -> Verdict {
    variables.iter().try_for_each(|variable| {
        let layout = layout_of(module, variable.ty)?;
        require(fits(slots, variable.slot as usize, layout), "a variable does not fit its slots")
    })
}

fn check_data(module: &Module, layout: &[Kind], slots: &Slots) -> Verdict {
    for (slot, datum) in slots {
        let check_value = |ty, value| check_data(module, layout_of(module, ty)?, value);
        let kind = match datum {
            Datum::Byte(_) => Kind::Byte,
            Datum::Word(_) => Kind::Word,
            Datum::Big(_) => Kind::Big,
            Datum::Real(_) => Kind::Real,
            Datum::String(_) => Kind::Pointer,
            Datum::Array { element, length, fill, elements } => {
                check_value(*element, fill)?;
                for (range, value) in elements {
                    require(range.end <= *length, "an initial element is outside its array")?;
                    check_value(*element, value)?;
                }
                Kind::Pointer
            }
            Datum::List { element, elements } => {
                type_of(module, *element)?;
                elements.iter().try_for_each(|value| check_value(*element, value))?;
                Kind::Pointer
            }
            Datum::Record { ty, slots } => check_value(*ty, slots).map(|()| Kind::Pointer)?,
            Datum::Channel { element, .. } => type_of(module, *element).map(|_| Kind::Pointer)?,
        };
        require(layout.get(*slot as usize) == Some(&kind), "initial data does not suit its slot")?;
    }
    Ok(())
}

/// A frame between its `frame` and its `call`.
struct OpenFrame {
    opened_at: usize,
    arguments: Vec<Kind>,
    result: Option<TypeId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    parameters: &'a [TypeId],
    result: &'a [Kind],
    pc: usize,
    open: Vec<OpenFrame>,
    borrows: Vec<u32>,
}

impl<'a> Checker<'a> {
    fn new(module: &'a Module, index: usize) -> Self {
        let (parameters, result) = module.signature(index);
        let result = result.map_or(&[][..], |ty| module.layout(ty));
        let function = &module.functions[index];
        Checker { module, function, parameters, result, pc: 0, open: vec![], borrows: vec![] }
    }

    fn check_function(&mut self) -> Verdict {
        let Function { frame, instructions, variables, .. } = self.function;
        if frame.len() > MAX_SLOTS {
            return Err(format!("its frame has more than {MAX_SLOTS} slots"));
        }
        let parameters = self.module.layout_of_all(self.parameters);
        require(fits(frame, 0, &parameters), "the parameters do not begin the frame")?;
        check_variables(self.module, frame, variables)?;
        let ends = instructions.last().is_some_and(|last| !last.op.falls_through());
        require(ends, "it runs off its end")?;
        self.check_handlers()?;
        let targets = self.module.jump_targets(self.function).ok_or("a label is out of range")?;
        // The innermost open frame at each instruction, which no jump may change.
        let mut within = Vec::with_capacity(instructions.len());
        for (pc, instruction) in instructions.iter().enumerate() {
            self.pc = pc;
            within.push(self.open.last().map(|frame| frame.opened_at));
            if targets[pc] {
                self.borrows.clear();
            }
            self.check_instruction(instruction, targets[pc])?;
        }
        require(self.open.is_empty(), "a frame is never called")?;
        for (pc, instruction) in instructions.iter().enumerate() {
            self.pc = pc;
            let mut labels = self.module.labels(instruction);
            require(labels.all(|to| within[to as usize] == within[pc]), "a jump crosses a frame")?;
        }
        let mut arms = self.function.handlers.iter().flat_map(|handler| &handler.arms);
        require(arms.all(|arm| within[arm.1 as usize].is_none()), "a handler is inside a call")
    }

    fn check_handlers(&self) -> Verdict {
        let is_sorted = self.function.handlers.is_sorted_by_key(|handler| handler.covers.end);
        require(is_sorted, "the handlers are out of order")?;
        for handler in &self.function.handlers {
            self.local(handler.slot, &[Kind::Pointer])?;
            for (pattern, _) in &handler.arms {
                if let Pattern::Declared(_, ty) = pattern {
                    type_of(self.module, *ty)?;
                }
            }
        }
        Ok(())
    }

    fn check_instruction(&mut self, instruction: &Instruction, is_target: bool) -> Verdict {
        let Instruction { op, operands, position, .. } = *instruction;
        require((position.file as usize) < self.module.files.len(), "no such source file")?;
        let mut ends_borrows = op.ends_borrows();
        let mut new_borrow = None;
        for (role, operand) in op.roles().into_iter().zip(operands) {
            if let Some(slot) = self.borrow_written(op, role, operand) {
                new_borrow = Some(slot);
                continue;
            }
            self.check_operand(instruction, role, operand)?;
            ends_borrows |= match role {
                Role::Out(kind) | Role::InOut(kind) => kind == Kind::Pointer,
                Role::OutBlock => self.block(instruction)?.contains(&Kind::Pointer),
                _ => false,
            };
        }
        if ends_borrows || matches!(operands[0], Operand::Spent(_)) {
            self.borrows.clear();
        }
        if let Some(slot) = new_borrow.filter(|slot| !self.borrows.contains(slot)) {
            self.borrows.push(slot);
        }
        self.check_frames(instruction, is_target)
    }

    fn borrow_written(&self, op: Op, role: Role, operand: Operand) -> Option<u32> {
        let may_borrow = role == Role::Out(Kind::Borrow)
            || (role == Role::Out(Kind::Pointer) && op.may_borrow());
        match operand {
            Operand::Local(slot) if may_borrow && self.is_borrow(slot) => Some(slot),
            _ => None,
        }
    }

    fn is_borrow(&self, slot: u32) -> bool {
        self.function.frame.get(slot as usize) == Some(&Kind::Borrow)
    }

    fn block(&self, instruction: &Instruction) -> Verdict<&'a [Kind]> {
        match instruction.operands[1] {
            Operand::Type(ty) => layout_of(self.module, ty),
            _ => Err("it needs a type".into()),
        }
    }

    fn check_operand(&self, instruction: &Instruction, role: Role, operand: Operand) -> Verdict {
        let module = self.module;
        let [first, _, output] = instruction.operands;
        let entry = |length: usize| match operand {
            Operand::Table(index) if (index as usize) < length => Ok(index as usize),
            _ => Err(format!("{operand:?} is not an entry of the {role:?} table")),
        };
        let is_field = matches!(operand, Operand::Field { .. });
        match role {
            Role::None => require(operand == Operand::None, "it has an operand too many"),
            Role::In(_)
                if instruction.op.may_spend()
                    && let Operand::Spent(slot) = operand =>
            {
                let lends = self.borrow_written(instruction.op, Role::Out(Kind::Pointer), output);
                require(lends.is_none(), "a spent pointer goes to a borrow")?;
                self.local(slot, &[Kind::Pointer])
            }
            Role::In(kind) => self.value(operand, &[kind], Access::Read),
            Role::Out(Kind::Borrow) => Err("its output is not a borrow".into()),
            Role::Out(kind) => self.value(operand, &[kind], Access::Write),
            Role::InOut(kind) => {
                self.value(operand, &[kind], Access::Read)?;
                self.value(operand, &[kind], Access::Write)
            }
            Role::WordOrPointer => {
                let pointers = module.compares_pointers(self.function, instruction);
                let kind = if pointers { Kind::Pointer } else { Kind::Word };
                self.value(operand, &[kind], Access::Read)
            }
            Role::InOrNone if operand == Operand::None => Ok(()),
            Role::InOrNone => self.value(operand, &[Kind::Pointer], Access::Read),
            Role::InBlock | Role::OutBlock => {
                let waits = instruction.op.waits();
                let lent = matches!(operand, Operand::Local(slot) if self.is_borrow(slot));
                require(!(waits && (is_field || lent)), "it waits with a field or a borrow")?;
                let block = self.block(instruction)?;
                let plain = instruction.op.needs_plain_block();
                require(!(plain && block.contains(&Kind::Pointer)), "its block holds pointers")?;
                let access = if role == Role::InBlock { Access::Read } else { Access::Write };
                self.value(operand, block, access)
            }
            Role::Place => {
                let result = self.open.last().and_then(|frame| frame.result);
                require(!is_field, "a result goes to a field")?;
                let is_own = matches!(operand, Operand::Argument { depth, .. }
                    if usize::from(depth) + 1 == self.open.len());
                require(!is_own, "a result goes to the call's own frame")?;
                let result = result.ok_or("no open frame has a result")?;
                self.value(operand, module.layout(result), Access::Write)
            }
            Role::Label => require(matches!(operand, Operand::Label(_)), "it needs a label"),
            Role::TypeOrNone if operand == Operand::None => Ok(()),
            Role::Type | Role::TypeOrNone => self.block(instruction).map(drop),
            Role::FunctionOrCall if first != Operand::None => {
                require(module.calls[entry(module.calls.len())?].member.is_some(), "no member")
            }
            Role::Function | Role::FunctionOrCall => entry(module.functions.len()).map(drop),
            Role::Call => entry(module.calls.len()).map(drop),
            Role::Interface => entry(module.interfaces.len()).map(drop),
            Role::Case => {
                let strings =
                    matches!(module.cases[entry(module.cases.len())?].arms, CaseArms::Strings(_));
                require(
                    strings == (instruction.op.roles()[0] == Role::In(Kind::Pointer)),
                    "its table is of another type",
                )
            }
            Role::Alt => {
                require(!matches!(output, Operand::Field { .. }), "it waits with a field")?;
                module.alts[entry(module.alts.len())?].iter().try_for_each(|arm| self.arm(arm))
            }
        }
    }

    fn arm(&self, arm: &AltArm) -> Verdict {
        self.local(arm.channel, &[Kind::Pointer])?;
        let indexed = arm.direction == Direction::ReceiveAny;
        if indexed {
            self.local(arm.value, &[Kind::Word])?;
        }
        self.local(arm.value.saturating_add(indexed.into()), layout_of(self.module, arm.ty)?)
    }

    fn local(&self, slot: u32, value: &[Kind]) -> Verdict {
        require(fits(&self.function.frame, slot as usize, value), "a local does not suit its use")
    }

    fn pointer_or_borrow(&self, slot: u32) -> Verdict {
        if self.is_borrow(slot) {
            return require(self.borrows.contains(&slot), "a borrow is used after it ended");
        }
        self.local(slot, &[Kind::Pointer])
    }

    fn value(&self, operand: Operand, value: &[Kind], access: Access) -> Verdict {
        let reads = access == Access::Read;
        let suits = match operand {
            Operand::Nil => reads && value == [Kind::Pointer],
            Operand::Immediate(_) => {
                reads && matches!(value, [Kind::Byte | Kind::Word | Kind::Big])
            }
            Operand::Local(slot) if reads && value == [Kind::Pointer] => {
                return self.pointer_or_borrow(slot);
            }
            Operand::Local(slot) => return self.local(slot, value),
            Operand::Global(slot) => fits(&self.module.globals, slot as usize, value),
            Operand::Field { base, slot } => {
                self.pointer_or_borrow(base.into())?;
                usize::from(slot) + value.len() <= MAX_SLOTS
            }
            Operand::Argument { depth, slot } => {
                let frame = self.open.get(usize::from(depth));
                frame.is_some_and(|frame| fits(&frame.arguments, slot.into(), value))
            }
            Operand::Result(slot) => !reads && fits(self.result, slot as usize, value),
            _ => false,
        };
        if suits { Ok(()) } else { Err(format!("{operand:?} cannot hold {value:?}")) }
    }

    fn check_frames(&mut self, instruction: &Instruction, is_target: bool) -> Verdict {
        let code = &self.function.instructions;
        match instruction.op.frame_use() {
            FrameUse::None => {
                let returns = instruction.op.flow() == Flow::Return;
                require(!returns || self.open.is_empty(), "it returns with a frame open")
            }
            FrameUse::PlacesResult => {
                let calls = code[self.pc + 1].op.flow() == Flow::Call;
                require(calls, "no call follows it")
            }
            FrameUse::Opens => {
                let (arguments, result) = self.module.call_signature(instruction).unwrap();
                let arguments = self.module.layout_of_all(arguments);
                require(arguments.len() <= MAX_SLOTS, "it has too many arguments")?;
                self.open.push(OpenFrame { opened_at: self.pc, arguments, result });
                Ok(())
            }
            FrameUse::Closes => {
                let frame = self.open.pop().ok_or("no frame is open")?;
                let opener = &code[frame.opened_at];
                let same =
                    self.module.call_signature(opener) == self.module.call_signature(instruction);
                require(same, "the open frame is for another call")?;
                let needs_lea = frame.result.is_some() && instruction.op.flow() == Flow::Call;
                let has_lea =
                    code[self.pc - 1].op.frame_use() == FrameUse::PlacesResult && !is_target;
                require(has_lea || !needs_lea, "its result has no place")
            }
        }
    }
}

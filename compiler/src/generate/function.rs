//! One function: its instructions and labels, its locals and their scopes.

use super::frame::{Frame, Temporary};
use super::{Generator, jumps};
use crate::error::Error;
use crate::source::Span;
use crate::syntax::Symbol;
use crate::tree::{self, Block, ExprKind, Local, LocalId};
use crate::types::Ty;
use cost_vm::code::{
    ExceptionHandler, Function, Instruction, MAX_SLOTS, Op, Operand, Position, Variable,
};

/// A place in the code, which may not have been reached yet.
#[derive(Clone, Copy, PartialEq)]
pub struct Label(pub u32);

#[derive(Default)]
pub struct State<'a> {
    pub instructions: Vec<Instruction>,
    /// The instruction at which each label stands.
    pub labels: Vec<u32>,
    pub handlers: Vec<ExceptionHandler>,
    variables: Vec<Variable>,
    /// The statement that instructions now belong to.
    pub position: Option<Position>,
    pub begins_statement: bool,
    /// Where that statement is written.
    pub span: Span,
    pub frame: Frame,
    pub temporaries: Vec<Temporary>,
    /// Slots of temporaries that a `movp` has emptied.
    pub spent: Vec<u32>,
    /// Slots that may hold something when one of the open handlers catches something.
    pub abandoned: Vec<(u32, Ty)>,
    locals: Vec<Storage>,
    /// The locals of each open block.
    pub scopes: Vec<&'a [LocalId]>,
    pub enclosing: Vec<Enclosing>,
    pub open_loops: usize,
    pub open_handlers: usize,
    pub open_frames: u16,
    /// Where the value of the `alt` guard at hand is.
    pub communicated: u32,
}

/// A statement that `break` can leave.
#[derive(Clone, Copy)]
pub struct Enclosing {
    pub end: Label,
    pub next_turn: Label,
    /// How many blocks are open around it.
    pub scopes: usize,
}

#[derive(Clone, Copy)]
struct Storage {
    local: Local,
    slot: Option<u32>,
    /// Whether the slots are another local's.
    is_alias: bool,
    /// The instruction from which it has a value.
    visible_from: Option<u32>,
}

impl<'a> Generator<'a> {
    pub fn function(&mut self, function: &tree::Function<'a>) {
        let storage = |&local| Storage { local, slot: None, is_alias: false, visible_from: None };
        self.function =
            State { locals: function.locals.iter().map(storage).collect(), ..State::default() };
        let first_case = self.code.cases.len();
        for id in (0..function.parameters as u32).map(LocalId) {
            self.allocate_local(id);
            self.make_visible(id);
        }
        function.body.body.iter().for_each(|statement| self.statement(statement));
        let gives_value = matches!(self.types[function.ty], crate::types::Type::Function(it) if it.result != Ty::VOID);
        self.begin(function.body.end);
        match gives_value {
            true => self.emit(Op::Raise, Operand::Nil, Operand::None, Operand::None),
            false => self.emit(Op::Ret, Operand::None, Operand::None, Operand::None),
        }
        function.body.locals.iter().for_each(|&id| self.end_local(id));
        self.check_size(function.span);
        if self.function.frame.kinds.len() > MAX_SLOTS {
            let error = Error::new(
                function.span,
                format!("`{}` needs more than {MAX_SLOTS} slots for its variables", function.name),
            );
            self.errors.report(error.help("split it up, or keep large adts behind a `ref`"));
        }
        if self.errors.is_empty() {
            self.finish_function(function, first_case, gives_value);
        }
    }

    fn finish_function(
        &mut self,
        function: &tree::Function<'a>,
        first_case: usize,
        gives_value: bool,
    ) {
        let State { instructions, labels, handlers, variables, frame, .. } =
            std::mem::take(&mut self.function);
        let (ty, position) = (self.type_id(function.ty), self.position(function.span));
        let name = function.name.as_str().into();
        let mut compiled = Function {
            name,
            ty,
            exported: function.exported,
            position,
            frame: frame.kinds,
            variables,
            instructions,
            handlers,
        };
        let reaches_end = jumps::resolve(&mut compiled, labels, &mut self.code.cases, first_case);
        if let Some(last) = compiled.instructions.last_mut().filter(|_| reaches_end && gives_value)
        {
            last.operands[0] = self
                .constant(self.node(ExprKind::String("no return at end of function"), Ty::STRING));
        }
        self.code.functions.push(compiled);
    }

    /// Says that the next instruction is the first of the statement at `span`.
    pub fn begin(&mut self, span: Span) {
        self.function.span = span;
        self.function.position = Some(self.position(span));
        self.function.begins_statement = true;
    }

    /// Goes back to a statement whose inner statements are done.
    pub fn resume(&mut self, position: Option<Position>) {
        self.function.position = position;
        self.function.begins_statement = false;
    }

    pub fn emit(&mut self, op: Op, a: Operand, b: Operand, c: Operand) {
        if let Some(position) = self.function.position.filter(|_| self.instructions_left > 0) {
            self.instructions_left -= 1;
            let begins_statement = std::mem::take(&mut self.function.begins_statement);
            self.function.instructions.push(Instruction {
                op,
                operands: [a, b, c],
                position,
                begins_statement,
            });
        }
    }

    pub fn here(&self) -> u32 {
        self.function.instructions.len() as u32
    }

    pub fn new_label(&mut self) -> Label {
        self.function.labels.push(0);
        Label(self.function.labels.len() as u32 - 1)
    }

    pub fn place_label(&mut self, label: Label) {
        self.function.labels[label.0 as usize] = self.here();
    }

    pub fn label_here(&mut self) -> Label {
        let label = self.new_label();
        self.place_label(label);
        label
    }

    pub fn jump(&mut self, to: Label) {
        self.emit(Op::Jmp, Operand::None, Operand::None, Operand::Label(to.0));
    }

    /// Gives a local its slots, and says whether they are sure to hold zero.
    pub fn allocate_local(&mut self, id: LocalId) -> (u32, bool) {
        let Local { ty, is_conditional, .. } = self.function.locals[id.0 as usize].local;
        let layout = self.types.layout(ty);
        let reused = if is_conditional { None } else { self.function.frame.reuse(layout) };
        let slot = reused.unwrap_or_else(|| self.function.frame.fresh(layout));
        self.place_local(id, slot);
        (slot, reused.is_none() && self.function.open_loops == 0)
    }

    /// Gives a local slots that have been allocated for it.
    pub fn place_local(&mut self, id: LocalId, slot: u32) {
        let storage = &mut self.function.locals[id.0 as usize];
        storage.slot = Some(slot);
        let ty = storage.local.ty;
        self.note_for_handlers(slot, ty);
    }

    pub fn alias_local(&mut self, id: LocalId, slot: u32) {
        let storage = &mut self.function.locals[id.0 as usize];
        (storage.slot, storage.is_alias) = (Some(slot), true);
        self.make_visible(id);
    }

    /// Lets a debugger see a local from here on. Until now its slots may have held another type.
    pub fn make_visible(&mut self, id: LocalId) {
        self.function.locals[id.0 as usize].visible_from = Some(self.here());
    }

    /// A local's first slot. A conditional one gets its slots where it is first seen.
    pub fn slot_of(&mut self, id: LocalId) -> u32 {
        self.function.locals[id.0 as usize].slot.unwrap_or_else(|| {
            self.make_visible(id);
            self.allocate_local(id).0
        })
    }

    /// Drops what locals hold, on the way out of their scope.
    pub fn clear_locals(&mut self, locals: &[LocalId]) {
        for &id in locals {
            if let Storage { local, slot: Some(slot), is_alias: false, .. } =
                self.function.locals[id.0 as usize]
            {
                self.clear(slot, local.ty);
            }
        }
    }

    /// Frees a local's slots at the end of its scope.
    fn end_local(&mut self, id: LocalId) {
        let Storage { local, slot: Some(slot), is_alias, visible_from, .. } =
            self.function.locals[id.0 as usize]
        else {
            return;
        };
        if let Some(start) = visible_from.filter(|_| local.name != Symbol::NIL) {
            let variable = Variable {
                name: self.name(local.name),
                ty: self.type_id(local.ty),
                slot,
                scope: start..self.here(),
            };
            self.function.variables.push(variable);
        }
        if !is_alias && !local.is_conditional {
            self.function.frame.release(slot, self.types.size(local.ty));
        }
    }

    /// Generates code within the scope of some locals, and then ends it.
    pub fn scoped(&mut self, locals: &'a [LocalId], generate: impl FnOnce(&mut Self)) {
        self.function.scopes.push(locals);
        generate(self);
        self.function.scopes.pop();
        self.clear_locals(locals);
        locals.iter().for_each(|&id| self.end_local(id));
    }

    /// The statements of a block whose scope is open.
    pub fn block_body(&mut self, block: &Block<'a>) {
        block.body.iter().for_each(|statement| self.statement(statement));
        let end = self.position(block.end);
        self.resume(Some(end));
    }

    pub fn block(&mut self, block: &Block<'a>) {
        self.scoped(block.locals, |generator| generator.block_body(block));
    }
}

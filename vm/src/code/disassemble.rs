//! Instructions as text, with variables under their own names.

use super::{Datum, Function, Module, Op, Operand, Role, Type, TypeId, Variable};

/// How many characters of a string constant are shown.
const STRING_SHOWN: usize = 24;
/// How many levels of a type are spelt out.
const TYPE_DEPTH: usize = 4;

impl Module {
    /// The operands of each instruction of each function, such as `i, 1, i`.
    pub fn disassemble(&self) -> Vec<Vec<String>> {
        let globals = self.global_owners();
        let of_function = |function: &Function| {
            let names = Names::new(self, function, &globals);
            (0..function.instructions.len()).map(|pc| names.operands(pc).join(", ")).collect()
        };
        self.functions.iter().map(of_function).collect()
    }

    /// The text of one instruction's three operands; empty where it has none.
    pub fn operand_names(&self, function: usize, pc: usize) -> [String; 3] {
        let globals = self.global_owners();
        let names = Names::new(self, &self.functions[function], &globals);
        [0, 1, 2].map(|place| names.operand(pc, place))
    }

    /// What each global slot holds.
    fn global_owners(&self) -> Vec<Global<'_>> {
        let mut owners = vec![Global::Scratch; self.globals.len()];
        for (slot, datum) in &self.initial {
            owners[*slot as usize] = Global::Constant(datum);
        }
        for variable in &self.variables {
            owners[variable.slot as usize..][..self.layout(variable.ty).len()]
                .fill(Global::Variable(variable));
        }
        owners
    }

    fn part_name(&self, variable: &Variable, part: usize) -> String {
        format!("{}{}", variable.name, self.field_path(variable.ty, part))
    }

    /// The fields that lead to one slot of a value, such as `.min.x`.
    pub fn field_path(&self, ty: TypeId, slot: usize) -> String {
        let Some(mut slot) = slot.checked_sub(self.types.first_member(ty)) else {
            return ".tag".into();
        };
        for (name, part) in self.types.members(ty) {
            let width = self.layout(part).len();
            if slot < width {
                return format!(".{name}{}", self.field_path(part, slot));
            }
            slot -= width;
        }
        String::new()
    }

    /// A type in a few words.
    pub fn type_name(&self, ty: TypeId) -> String {
        self.type_name_within(ty, TYPE_DEPTH)
    }

    fn type_name_within(&self, ty: TypeId, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "...".into() };
        let name = |ty: &TypeId| self.type_name_within(*ty, depth);
        let names = |types: &[TypeId]| types.iter().map(name).collect::<Vec<_>>().join(", ");
        match &self.types[ty] {
            Type::Byte => "byte".into(),
            Type::Int => "int".into(),
            Type::Big => "big".into(),
            Type::Real => "real".into(),
            Type::Fixed { scale } => format!("fixed({scale})"),
            Type::String => "string".into(),
            Type::Array(element) => format!("array of {}", name(element)),
            Type::List(element) => format!("list of {}", name(element)),
            Type::Chan(element) => format!("chan of {}", name(element)),
            Type::Ref(target) => format!("ref {}", name(target)),
            Type::Tuple(parts) => format!("({})", names(parts)),
            Type::Adt { name, .. } | Type::Module { name, .. } => name.to_string(),
            Type::Variant { adt, tag } => match &self.types[self.types.generic(*adt)] {
                Type::Adt { variants, .. } => {
                    format!("{}.{}", name(adt), variants[*tag as usize].name)
                }
                _ => name(adt),
            },
            Type::Function { parameters, result, .. } => {
                let result = result.map_or(String::new(), |ty| format!(": {}", name(&ty)));
                format!("fn({}){result}", names(parameters))
            }
            Type::Parameter(place) => format!("T{place}"),
            Type::Applied { generic, arguments } => {
                format!("{}[{}]", name(generic), names(arguments))
            }
            Type::Opaque => "pointer".into(),
        }
    }
}

#[derive(Clone, Copy)]
enum Global<'a> {
    Scratch,
    Constant(&'a Datum),
    Variable(&'a Variable),
}

/// What is needed to name the operands of one function.
struct Names<'a> {
    module: &'a Module,
    function: &'a Function,
    globals: &'a [Global<'a>],
    /// The variables that ever live in each slot, in order of their scopes' starts.
    locals: Vec<Vec<&'a Variable>>,
    /// The instructions that begin statements.
    statements: Vec<usize>,
}

impl<'a> Names<'a> {
    fn new(module: &'a Module, function: &'a Function, globals: &'a [Global<'a>]) -> Self {
        let mut locals = vec![Vec::new(); function.frame.len()];
        for variable in &function.variables {
            let slots = &mut locals[variable.slot as usize..][..module.layout(variable.ty).len()];
            slots.iter_mut().for_each(|sharers| sharers.push(variable));
        }
        locals.iter_mut().for_each(|sharers| sharers.sort_by_key(|v| v.scope.start));
        let instructions = function.instructions.iter().enumerate();
        let statements = instructions.filter_map(|(pc, it)| it.begins_statement.then_some(pc));
        Names { module, function, globals, locals, statements: statements.collect() }
    }

    fn variable(&self, slot: u32, pc: usize) -> Option<&'a Variable> {
        let sharers = &self.locals[slot as usize];
        let begun = sharers.partition_point(|variable| variable.scope.start as usize <= pc);
        let visible = sharers[..begun].last().filter(|variable| pc < variable.scope.end as usize);
        // A name comes into scope only after the statement that gives it its first value.
        let is_declared_here = |variable: &&&Variable| {
            let next = self.statements.get(self.statements.partition_point(|&start| start <= pc));
            next.is_none_or(|&next| variable.scope.start as usize <= next)
        };
        visible.or_else(|| sharers.get(begun).filter(is_declared_here)).copied()
    }

    fn local(&self, slot: u32, pc: usize) -> String {
        match self.variable(slot, pc) {
            Some(variable) => self.module.part_name(variable, (slot - variable.slot) as usize),
            None => format!("%{slot}"),
        }
    }

    /// A variable's name, or a constant's value.
    fn global(&self, slot: u32) -> String {
        match self.globals[slot as usize] {
            Global::Variable(variable) => {
                self.module.part_name(variable, (slot - variable.slot) as usize)
            }
            Global::Constant(Datum::Byte(value)) => value.to_string(),
            Global::Constant(Datum::Word(value)) => value.to_string(),
            Global::Constant(Datum::Big(value)) => value.to_string(),
            Global::Constant(Datum::Real(value)) => format!("{value:?}"),
            Global::Constant(Datum::String(text)) => {
                let shown: String = text.chars().take(STRING_SHOWN).collect();
                format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
            }
            Global::Constant(_) | Global::Scratch => format!("%g{slot}"),
        }
    }

    fn field(&self, base: u32, slot: usize, pc: usize) -> String {
        let target = self.variable(base, pc).map(|variable| &self.module.types[variable.ty]);
        let path = match target {
            Some(Type::Ref(record)) => self.module.field_path(*record, slot),
            _ => String::new(),
        };
        match (self.local(base, pc), slot) {
            (name, _) if !path.is_empty() => name + &path,
            (name, 0) => format!("*{name}"),
            (name, _) => format!("{name}[{slot}]"),
        }
    }

    fn operands(&self, pc: usize) -> Vec<String> {
        (0..3).map(|place| self.operand(pc, place)).filter(|text| !text.is_empty()).collect()
    }

    fn operand(&self, pc: usize, place: usize) -> String {
        let (module, instruction) = (self.module, &self.function.instructions[pc]);
        match instruction.operands[place] {
            Operand::None => String::new(),
            Operand::Nil => "nil".into(),
            Operand::Immediate(value) => value.to_string(),
            // A variable's scope begins once it has its first value.
            Operand::Local(slot)
                if self.variable(slot, pc).is_none()
                    && (place == 2 || instruction.op == Op::Lea) =>
            {
                self.local(slot, pc + if instruction.op == Op::Lea { 2 } else { 1 })
            }
            Operand::Local(slot) | Operand::Spent(slot) => self.local(slot, pc),
            Operand::Global(slot) => self.global(slot),
            Operand::Field { base, slot } => self.field(base.into(), slot.into(), pc),
            Operand::Argument { depth, slot } => format!("%arg{slot}{}", "'".repeat(depth.into())),
            Operand::Result(0) => "%result".into(),
            Operand::Result(slot) => format!("%result{slot}"),
            Operand::Label(label) => format!("@{label}"),
            Operand::Type(ty) => module.type_name(ty),
            Operand::Table(index) => {
                let index = index as usize;
                match (instruction.op.roles()[place], instruction.operands[0]) {
                    (Role::Function, _) | (Role::FunctionOrCall, Operand::None) => {
                        module.functions[index].name.to_string()
                    }
                    (Role::Call | Role::FunctionOrCall, _) => module.calls[index].name.to_string(),
                    (Role::Interface, _) => module.type_name(module.interfaces[index].ty),
                    (Role::Alt, _) => format!("{} arms", module.alts[index].len()),
                    _ => format!("{} arms", module.labels(instruction).count()),
                }
            }
        }
    }
}

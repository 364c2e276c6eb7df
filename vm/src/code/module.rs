//! A compiled module: instructions, the tables that they name, and where each came from.

use super::{Kind, Name, Op, Role, TypeId, Types};
use std::ops::Range;
use std::sync::Arc;

/// The most slots that a frame (with the frames it opens) or a record may have.
pub const MAX_SLOTS: usize = 8000;

/// Everything that a compiler produces for one source file.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// The name of the (first) module that the file implements.
    pub name: Name,
    /// The main file first, then any other that holds code.
    pub files: Vec<Arc<SourceFile>>,
    pub types: Types,
    /// One instance's data: exported variables first, then private ones and constants.
    pub globals: Vec<Kind>,
    /// The global slots that do not start as zero.
    pub initial: Vec<(u32, Datum)>,
    /// The named globals.
    pub variables: Vec<Variable>,
    /// How many of the first `variables` are exported.
    pub exported_variables: usize,
    /// The main file's `con` declarations of numbers and short strings, for a debugger.
    pub constants: Vec<NamedConstant>,
    pub functions: Vec<Function>,
    pub calls: Vec<Call>,
    pub interfaces: Vec<Interface>,
    pub cases: Vec<Case>,
    pub alts: Vec<Vec<AltArm>>,
}

impl Code {
    /// Every instruction that this one can jump to; for a `case`, its default comes last.
    pub fn labels(&self, instruction: &Instruction) -> impl Iterator<Item = u32> {
        let case = match (instruction.op.roles()[1], instruction.operands[1]) {
            (Role::Case, Operand::Table(index)) => self.cases.get(index as usize),
            _ => None,
        };
        let (numbers, strings) = match case.map(|case| &case.arms) {
            Some(CaseArms::Numbers(arms)) => (&arms[..], &[][..]),
            Some(CaseArms::Strings(arms)) => (&[][..], &arms[..]),
            None => Default::default(),
        };
        let last = match instruction.operands[2] {
            Operand::Label(label) => Some(label),
            _ => case.map(|case| case.default),
        };
        numbers.iter().map(|arm| arm.2).chain(strings.iter().map(|arm| arm.2)).chain(last)
    }

    /// Whether a `beqw` or `bnew` in `function` compares pointers rather than ints.
    pub fn compares_pointers(&self, function: &Function, instruction: &Instruction) -> bool {
        instruction.operands.iter().any(|operand| {
            let kind = match *operand {
                Operand::Nil => Some(&Kind::Pointer),
                Operand::Local(slot) => function.frame.get(slot as usize),
                Operand::Global(slot) => self.globals.get(slot as usize),
                _ => None,
            };
            matches!(kind, Some(Kind::Pointer | Kind::Borrow))
        })
    }
}

/// A source file, kept so that a profile can show it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// The name that reports and diagnostics give it.
    pub path: String,
    pub text: String,
}

/// A function: its frame, its code and its exception handlers.
#[derive(Clone, Debug)]
pub struct Function {
    /// `name`, or `Adt.name` for a member of an adt.
    pub name: Name,
    /// A [`Type::Function`](super::Type::Function).
    pub ty: TypeId,
    /// Whether `load` may link to it.
    pub exported: bool,
    pub position: Position,
    /// The parameters' slots, then locals and temporaries. All but parameters start as zero.
    pub frame: Vec<Kind>,
    pub variables: Vec<Variable>,
    pub instructions: Vec<Instruction>,
    /// In order of where they end, and inner handlers before those around them.
    pub handlers: Vec<ExceptionHandler>,
}

/// A named parameter, local or global.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: TypeId,
    /// Its first slot.
    pub slot: u32,
    /// The function's instructions in which the name is visible. Unused for globals.
    pub scope: Range<u32>,
}

/// A constant, declared in a function or outside any.
#[derive(Clone, Debug)]
pub struct NamedConstant {
    pub name: Name,
    /// Where the main file declares it.
    pub line: u32,
    pub value: Datum,
}

/// A line of one of [`Code::files`], counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub file: u32,
    pub line: u32,
}

/// One operation. [`Op::roles`] says what each operand is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction {
    pub op: Op,
    /// Two inputs, then the output or jump target.
    pub operands: [Operand; 3],
    /// The first line of the statement that it belongs to.
    pub position: Position,
    /// Whether it is the first instruction of a statement or of a loop's test.
    pub begins_statement: bool,
}

/// Where an instruction finds or puts something. Numbers count slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    None,
    /// The nil pointer, which is also the empty string.
    Nil,
    /// A small byte, word or big. Other constants are globals.
    Immediate(i32),
    Local(u32),
    /// A local pointer that is not needed again: `movp` takes it and leaves nil.
    Spent(u32),
    Global(u32),
    /// A slot of what the local `base` points to. Raises if that is nil.
    Field {
        base: u16,
        slot: u16,
    },
    /// A parameter slot of an open frame; the outermost has depth 0.
    Argument {
        depth: u16,
        slot: u16,
    },
    /// A slot of the place that the caller's `lea` chose.
    Result(u32),
    /// An instruction of the same function.
    Label(u32),
    Type(TypeId),
    /// An entry of the table that the operand's [`Role`](super::Role) names.
    Table(u32),
}

/// The initial value of one slot.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Byte(u8),
    Word(i32),
    Big(i64),
    Real(f64),
    String(String),
    /// Elements start as `fill`; `elements` then replaces those at its indices.
    Array {
        element: TypeId,
        length: u32,
        fill: Slots,
        elements: Vec<(Range<u32>, Slots)>,
    },
    List {
        element: TypeId,
        elements: Vec<Slots>,
    },
    Record {
        ty: TypeId,
        slots: Slots,
    },
    Channel {
        element: TypeId,
        capacity: u32,
    },
}

/// The slots of a value that are not zero.
pub type Slots = Vec<(u32, Datum)>;

/// A call whose target is known only at run time, or a module's function taken as a reference.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The function's place among those of the handle's module type, or `None` for a call
    /// through a function reference.
    pub member: Option<u32>,
    /// What the source calls it.
    pub name: Name,
    /// The type of each argument passed, those that match a `*` too.
    pub arguments: Vec<TypeId>,
    pub result: Option<TypeId>,
}

/// What a `load` asks of a module.
#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    /// A [`Type::Module`](super::Type::Module).
    pub ty: TypeId,
    /// The functions that this code uses, by place; the load fails without them. Any other that
    /// is missing raises only if it is called.
    pub required: Vec<u32>,
}

/// The jump table of a `case`.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub arms: CaseArms,
    pub default: u32,
}

/// Sorted, disjoint ranges `(lowest, highest, label)`.
#[derive(Clone, Debug, PartialEq)]
pub enum CaseArms {
    Numbers(Vec<(i64, i64, u32)>),
    Strings(Vec<(String, String, u32)>),
}

/// One communication that an `alt` offers. Both numbers are local slots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AltArm {
    pub direction: Direction,
    pub channel: u32,
    pub value: u32,
    /// The type that the channel carries.
    pub ty: TypeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Send,
    Receive,
    /// `channel` holds an array of channels; `value` gets the index, then what was received.
    ReceiveAny,
}

/// What to do about an exception raised within `covers`.
#[derive(Clone, Debug, PartialEq)]
pub struct ExceptionHandler {
    pub covers: Range<u32>,
    /// The local pointer that receives the exception.
    pub slot: u32,
    /// Tried in order; each with its label.
    pub arms: Vec<(Pattern, u32)>,
}

/// Which exceptions an arm catches. An exception is a string, or a declared exception: a record
/// whose slot 0 is its name.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Exact(String),
    /// Any string that starts with this.
    Prefix(String),
    /// The declared exception of this name whose record has this type.
    Declared(String, TypeId),
    Any,
}

//! Code that has passed the verifier, and so may be run.
#![allow(unsafe_code)]

use super::*;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// A compiled, verified module. Clones are cheap, and any number of VMs may share one.
#[derive(Clone, Debug)]
pub struct Module(Arc<Verified>);

#[derive(Debug)]
struct Verified {
    code: Code,
    layouts: Vec<Box<[Kind]>>,
    /// The places of the exported functions, in order of name.
    exports: Vec<usize>,
}

/// Why code was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub message: String,
    pub position: Option<Position>,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for VerifyError {}

impl From<String> for VerifyError {
    fn from(message: String) -> Self {
        VerifyError { message, position: None }
    }
}

impl Module {
    /// Verifies `code`, as `docs/bytecode.md` describes.
    ///
    /// # Safety
    ///
    /// The code must be well typed. The verifier sees that a slot holds a pointer but not what it
    /// points to, so each pointer must be used only as the object that it is.
    pub unsafe fn new(code: Code) -> Result<Module, VerifyError> {
        let layouts = layouts::flatten(&code.types)?;
        let functions = &code.functions;
        let mut exports: Vec<_> = (0..functions.len()).filter(|&f| functions[f].exported).collect();
        exports.sort_by_key(|&place| &*functions[place].name);
        let module = Module(Arc::new(Verified { code, layouts, exports }));
        verify::check(&module)?;
        Ok(module)
    }

    /// The exported functions of this name, each with its place in the module.
    pub(crate) fn exported(&self, name: &str) -> impl Iterator<Item = (u32, &Function)> {
        let exports = &self.0.exports;
        let first = exports.partition_point(|&place| *self.functions[place].name < *name);
        let rest = exports[first..].iter().map(|&place| (place as u32, &self.functions[place]));
        rest.take_while(move |(_, function)| *function.name == *name)
    }

    /// A program that runs `nop` for ever, to calibrate a probe with.
    pub fn null_loop() -> Module {
        const LENGTH: usize = 32;
        let position = Position { file: 0, line: 1 };
        let instruction = |op, target| {
            let operands = [Operand::None, Operand::None, target];
            Instruction { op, operands, position, begins_statement: false }
        };
        let mut instructions = vec![instruction(Op::Nop, Operand::None); LENGTH];
        instructions.push(instruction(Op::Jmp, Operand::Label(0)));
        let (name, ty, exported) = ("init".into(), TypeId(0), true);
        let (frame, variables, handlers) = Default::default();
        let code = Code {
            files: vec![Arc::new(SourceFile { path: "null".into(), text: String::new() })],
            types: Types(vec![Type::Function {
                parameters: vec![],
                type_variables: 0,
                variadic: false,
                result: None,
            }]),
            functions: vec![Function {
                name,
                ty,
                exported,
                position,
                frame,
                variables,
                instructions,
                handlers,
            }],
            ..Code::default()
        };
        // SAFETY: it uses no pointer.
        unsafe { Module::new(code) }.expect("the null loop is valid")
    }

    /// The slots that a value of this type fills.
    pub fn layout(&self, ty: TypeId) -> &[Kind] {
        &self.0.layouts[ty.0 as usize]
    }

    /// The slots that these values fill, side by side.
    pub fn layout_of_all(&self, types: &[TypeId]) -> Vec<Kind> {
        types.iter().flat_map(|&ty| self.layout(ty)).copied().collect()
    }

    /// The parameters and result of one of this module's functions.
    pub fn signature(&self, function: usize) -> (&[TypeId], Option<TypeId>) {
        match &self.types[self.functions[function].ty] {
            Type::Function { parameters, result, .. } => (parameters, *result),
            _ => unreachable!("the verifier checks that functions have function types"),
        }
    }

    /// The arguments and result of the call that an instruction opens or makes.
    pub fn call_signature(&self, instruction: &Instruction) -> Option<(&[TypeId], Option<TypeId>)> {
        let Operand::Table(index) = instruction.operands[1] else { return None };
        if instruction.op.frame_use() == FrameUse::None {
            None
        } else if instruction.op.roles()[1] == Role::Call {
            let call = &self.calls[index as usize];
            Some((&call.arguments, call.result))
        } else {
            Some(self.signature(index as usize))
        }
    }

    /// For each of a function's instructions, whether a jump or an exception can arrive there.
    /// `None` if a label is out of range.
    pub fn jump_targets(&self, function: &Function) -> Option<Vec<bool>> {
        let mut is_target = vec![false; function.instructions.len()];
        let jumps = function.instructions.iter().flat_map(|instruction| self.labels(instruction));
        let arms = function.handlers.iter().flat_map(|handler| &handler.arms).map(|arm| arm.1);
        for label in jumps.chain(arms) {
            *is_target.get_mut(label as usize)? = true;
        }
        Some(is_target)
    }

    pub fn instruction_count(&self) -> usize {
        self.functions.iter().map(|function| function.instructions.len()).sum()
    }

    /// Whether both are clones of one module.
    pub fn is(&self, other: &Module) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Deref for Module {
    type Target = Code;

    fn deref(&self) -> &Code {
        &self.0.code
    }
}

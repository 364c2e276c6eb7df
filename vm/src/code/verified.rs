//! Code that has passed the verifier, and so may be run.
#![allow(unsafe_code)]

use super::{Code, Instruction, Kind, Op, Operand, Position, Type, TypeId, layouts, verify};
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
        let module = Module(Arc::new(Verified { code, layouts }));
        verify::check(&module)?;
        Ok(module)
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
        match instruction.op {
            Op::Frame | Op::Call | Op::Spawn => Some(self.signature(index as usize)),
            Op::Mframe | Op::Mcall | Op::Mspawn => {
                let call = &self.calls[index as usize];
                Some((&call.arguments, call.result))
            }
            _ => None,
        }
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

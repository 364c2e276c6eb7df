//! Watching an expression. It is looked at only after the instructions that could change it, so
//! all others run at full speed.

use std::ops::Range;

use cost_vm::Vm;
use cost_vm::code::{Flow, Instruction, Kind, Module, Op, Operand, Role, Type, Variable};

use crate::step::code::{Code, Loaded};
use crate::step::inspect::{Expression, Focus, Scope, Term, evaluate, writes};

#[derive(Clone)]
pub struct Watch {
    expression: Expression,
    home: Home,
}

/// Where the expression's names have their meaning.
#[derive(Clone)]
enum Home {
    /// Whichever call of the function at `first_site` is this deep in the thread's stack.
    Frame { thread: u32, depth: usize, first_site: usize },
    /// It names only globals.
    Module(Module),
}

/// The memory that an expression's value depends on.
#[derive(Default)]
struct Reads {
    locals: Vec<Range<u32>>,
    globals: Vec<Range<u32>>,
    /// Whether anything that is written through a pointer might change it.
    is_indirect: bool,
}

impl Watch {
    /// The watch, and the sites at which to look at it.
    pub fn new(
        expression: Expression,
        scope: &Scope,
        code: &Code,
    ) -> Result<(Watch, Vec<usize>), String> {
        let (reads, here) = (Reads::of(&expression, scope)?, scope.frame.site().index());
        let (home, Focus { thread, frame }) = (code.function_at(here), scope.focus);
        let mut sites = Vec::new();
        for loaded in &code.functions {
            // A new call gives its parameters new values.
            if loaded.first_site == home.first_site && !reads.locals.is_empty() {
                sites.push(loaded.first_site);
            }
            let writers = (0..loaded.function.instructions.len())
                .filter(|&pc| reads.may_change(loaded, pc, &home));
            sites.extend(writers.map(|pc| loaded.first_site + pc + 1));
        }
        let home = match reads.locals.is_empty() {
            true => Home::Module(home.module.clone()),
            false => {
                let depth = scope.vm.frames(thread).count() - frame;
                Home::Frame { thread, depth, first_site: home.first_site }
            }
        };
        Ok((Watch { expression, home }, sites))
    }

    /// Its value now, if it has one.
    pub fn value<'a>(&self, vm: &'a Vm) -> Option<Term<'a>> {
        evaluate(&self.expression, &self.scope(vm)?, &[]).ok()
    }

    /// A frame in which its names have their meaning, if there is one now.
    pub fn scope<'a>(&self, vm: &'a Vm) -> Option<Scope<'a>> {
        Some(match &self.home {
            &Home::Frame { thread, depth, first_site } => {
                let frame = vm.frames(thread).count().checked_sub(depth)?;
                let scope = Scope::new(vm, Focus { thread, frame })?;
                (scope.frame.site().index() - scope.frame.pc() == first_site).then_some(scope)?
            }
            Home::Module(module) => {
                let threads = vm.current_thread().into_iter().chain(vm.threads().map(|it| it.0));
                let in_module = |thread: u32| {
                    let frame = vm.frames(thread).position(|frame| frame.module().is(module))?;
                    Scope::new(vm, Focus { thread, frame })
                };
                Scope { sees_locals: false, ..threads.map(|it| it.id).find_map(in_module)? }
            }
        })
    }
}

impl Reads {
    fn of(expression: &Expression, scope: &Scope) -> Result<Reads, String> {
        let (mut reads, module) = (Reads::default(), scope.frame.module());
        let slots = |it: &Variable| it.slot..it.slot + module.layout(it.ty).len() as u32;
        for leaf in expression.leaves() {
            let variable = match leaf {
                Expression::Variable(name) if let Some(local) = scope.find_local(name) => {
                    reads.locals.push(slots(local));
                    local
                }
                Expression::Variable(name) => {
                    evaluate(leaf, scope, &[])?;
                    let place = module.variables.iter().position(|it| *it.name == **name);
                    let Some(place) = place else { continue };
                    reads.globals.push(slots(&module.variables[place]));
                    // Another module writes an exported variable through its handle.
                    reads.is_indirect |= place < module.exported_variables;
                    &module.variables[place]
                }
                &Expression::Slot(Operand::Local(slot)) => {
                    reads.locals.push(slot..slot + 1);
                    reads.is_indirect = true;
                    continue;
                }
                Expression::Slot(_) | Expression::Object(_) => {
                    return Err("watch a variable or a temporary, or a part of one".into());
                }
                _ => continue,
            };
            let has_pointers = module.layout(variable.ty).contains(&Kind::Pointer);
            reads.is_indirect |= has_pointers && module.types[variable.ty] != Type::String;
        }
        if reads.locals.is_empty() && reads.globals.is_empty() {
            return Err("that never changes; watch a variable, or a part of one".into());
        }
        Ok(reads)
    }

    /// Whether the value may be different once the instruction at `pc` has run.
    fn may_change(&self, loaded: &Loaded, pc: usize, home: &Loaded) -> bool {
        let instruction = &loaded.function.instructions[pc];
        let is_home = loaded.first_site == home.first_site;
        let overlaps = |ranges: &[Range<u32>], start: u32, width: usize| {
            ranges.iter().any(|range| start < range.end && range.start < start + width as u32)
        };
        let writes_it = match output(loaded, pc) {
            Some((Operand::Local(slot), width)) => is_home && overlaps(&self.locals, slot, width),
            Some((Operand::Global(slot), width)) => {
                loaded.module.is(home.module) && overlaps(&self.globals, slot, width)
            }
            Some((Operand::Field { .. }, _)) => self.is_indirect,
            _ => false,
        };
        // These write memory that no operand names: buffers, elements and the values of an `alt`.
        let op = instruction.op;
        let writes_more = op.waits() || matches!(op, Op::Mcall | Op::Slicela);
        writes_it || (writes_more && self.is_indirect) || (op.waits() && is_home)
    }
}

/// What an instruction writes, or has its callee write, and how many slots that fills.
fn output(loaded: &Loaded, pc: usize) -> Option<(Operand, usize)> {
    let (module, code) = (loaded.module, &loaded.function.instructions);
    let Instruction { op, operands, .. } = code[pc];
    match (op.roles()[2], operands) {
        _ if op.flow() == Flow::Call => {
            let result = module.call_signature(&code[pc])?.1?;
            Some((code[pc - 1].operands[0], module.layout(result).len()))
        }
        (Role::OutBlock, [_, Operand::Type(ty), output]) => Some((output, module.layout(ty).len())),
        (role, [.., output]) => writes(role).then_some((output, 1)),
    }
}

//! The run's compiled code, and what the stepper needs to know of each instruction.
//!
//! A *site* is an instruction's place in the profile, which is also its number in the VM.

use cost_vm::code::{Flow, FrameUse, Function, Module, Op};

use crate::profile::Totals;

#[derive(Clone, Copy)]
pub struct Facts {
    pub mean_ns: f64,
    /// Its place in [`Totals::lines`].
    pub line: usize,
    /// Whether a pass over its line begins here.
    pub begins_line: bool,
    pub begins_function: bool,
    pub is_jump_target: bool,
    pub flow: Flow,
    pub waits: bool,
}

/// A function, with its module and the site of its first instruction.
#[derive(Clone, Copy)]
pub struct Loaded<'p> {
    pub module: &'p Module,
    pub function: &'p Function,
    pub first_site: usize,
}

pub struct Code<'p> {
    /// In the order of the profile's functions.
    pub functions: Vec<Loaded<'p>>,
    /// By site.
    pub facts: Vec<Facts>,
    pub is_single_threaded: bool,
}

impl<'p> Code<'p> {
    pub fn new(modules: &'p [Module], totals: &Totals) -> Self {
        let is_spawn = |op: Op| op.frame_use() == FrameUse::Closes && op.flow() != Flow::Call;
        let mut code = Code { functions: Vec::new(), facts: Vec::new(), is_single_threaded: true };
        for module in modules {
            for function in &module.functions {
                let loaded = Loaded { module, function, first_site: code.facts.len() };
                code.functions.push(loaded);
                code.facts.extend(facts_of(loaded, totals));
                code.is_single_threaded &= !function.instructions.iter().any(|it| is_spawn(it.op));
            }
        }
        // One can stop on any line that has code.
        for line in &totals.lines {
            if !line.instructions.iter().any(|&site| code.facts[site].begins_line) {
                code.facts[line.instructions[0]].begins_line = true;
            }
        }
        code
    }

    /// The function that holds a site.
    pub fn function_at(&self, site: usize) -> Loaded<'p> {
        self.functions[self.functions.partition_point(|it| it.first_site <= site) - 1]
    }

    /// The variables and constants that can be named at a site.
    pub fn names_at(&self, site: usize) -> impl Iterator<Item = &'p str> + use<'p> {
        let Loaded { module, function, first_site } = self.function_at(site);
        let pc = (site - first_site) as u32;
        let locals = function.variables.iter().filter(move |variable| variable.scope.contains(&pc));
        let variables = locals.chain(&module.variables).map(|variable| &*variable.name);
        variables.chain(module.constants.iter().map(|constant| &*constant.name))
    }
}

/// A pass over a line begins at a statement that control can come to from another line, or by
/// looping. So `for(i := 0; i < n; i++)` has two: before `i := 0`, and before `i++`.
fn facts_of(Loaded { module, function, first_site }: Loaded, totals: &Totals) -> Vec<Facts> {
    let code = &function.instructions;
    let facts = code.iter().zip(first_site..).enumerate().map(|(pc, (instruction, site))| Facts {
        mean_ns: totals.profile.instructions[site].mean_ns.unwrap_or(0.0),
        line: totals.line_of[site],
        begins_line: instruction.begins_statement
            && (pc == 0 || code[pc - 1].position != instruction.position),
        begins_function: pc == 0,
        is_jump_target: false,
        flow: instruction.op.flow(),
        waits: instruction.op.waits(),
    });
    let mut facts: Vec<Facts> = facts.collect();
    for (from, jump) in code.iter().enumerate() {
        for to in module.labels(jump).map(|label| label as usize) {
            facts[to].is_jump_target = true;
            if code[to].position != jump.position {
                facts[to].begins_line |= code[to].begins_statement;
            } else if to <= from {
                // A loop jumps back to its test, perhaps after a step that follows the body. Only one
                // of the two may begin the pass.
                let tail = (to..=from).rev().take_while(|&pc| code[pc].position == jump.position);
                match tail.last().filter(|&pc| pc > to) {
                    Some(step) => facts[step].begins_line = !facts[to].begins_line,
                    None => facts[to].begins_line = true,
                }
            }
        }
    }
    facts
}

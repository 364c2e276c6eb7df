//! What the profiler looks up about each instruction while it reads a tape.

use cost_vm::code::{Effort, Flow, Position};
use cost_vm::{Site, Vm};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub function: u32,
    /// Its place in [`Code::lines`].
    pub line: u32,
    pub flow: Flow,
    pub effort: Effort,
    /// Whether it is the first of its function.
    pub is_entry: bool,
    pub begins_statement: bool,
}

#[derive(Default)]
pub(super) struct Code {
    facts: Vec<Facts>,
    /// By module and position.
    pub lines: IndexSet<(usize, Position), FxBuildHasher>,
    functions: u32,
    modules: usize,
}

impl Code {
    /// Takes in the modules that are new.
    #[cold]
    pub fn extend(&mut self, vm: &Vm) {
        self.facts.reserve(vm.site_count() - self.facts.len());
        for (place, module) in vm.modules().enumerate().skip(self.modules) {
            for function in &module.functions {
                for (pc, instruction) in function.instructions.iter().enumerate() {
                    self.facts.push(Facts {
                        function: self.functions,
                        line: self.lines.insert_full((place, instruction.position)).0 as u32,
                        flow: instruction.op.flow(),
                        effort: instruction.op.effort(),
                        is_entry: pc == 0,
                        begins_statement: instruction.begins_statement,
                    });
                }
                self.functions += 1;
            }
        }
        self.modules = vm.modules().len();
    }

    #[inline]
    pub fn is_behind(&self, vm: &Vm) -> bool {
        self.facts.len() < vm.site_count()
    }
}

impl std::ops::Index<Site> for Code {
    type Output = Facts;

    #[inline(always)]
    fn index(&self, site: Site) -> &Facts {
        &self.facts[site.index()]
    }
}

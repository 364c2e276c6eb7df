//! Built-in functions as callees. Their cost is recorded in the `mcall` that runs them.

use indexmap::IndexSet;

use super::{Callee, Cost, Profile, fraction};

/// The calls that one instruction made to one built-in function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BuiltinCalls<'p> {
    pub site: usize,
    pub name: &'p str,
    /// Built-in functions are numbered after [`Profile::functions`].
    pub function: usize,
    pub calls: u64,
    /// The part of the instruction's executions that they were, from 0 to 1.
    pub share: f64,
    /// It holds no opcodes: the `mcall` itself is the caller's.
    pub cost: Cost,
}

impl Profile {
    /// The built-in functions that were called, such as `Sys.read`.
    pub fn builtins(&self) -> IndexSet<&str> {
        let names = self.calls.iter().filter_map(|call| match &call.callee {
            Callee::Builtin(name) => Some(name.as_str()),
            Callee::Function(_) => None,
        });
        names.collect()
    }

    /// Every call of a built-in function, in code order.
    pub fn builtin_calls(&self) -> Vec<BuiltinCalls<'_>> {
        let builtins = self.builtins();
        let mut left: Vec<u64> = self.instructions.iter().map(|site| site.count).collect();
        let mut all = Vec::new();
        for call in &self.calls {
            let Callee::Builtin(name) = &call.callee else { continue };
            let Some((index, &name)) = builtins.get_full(name.as_str()) else { continue };
            let (site, instruction) = (call.instruction, &self.instructions[call.instruction]);
            let calls = call.count.min(left[site]);
            left[site] -= calls;
            let share = fraction(calls as f64, instruction.count as f64);
            let cost = Cost { steps: 0, ..instruction.cost().part(share, share) };
            let function = self.functions.len() + index;
            all.push(BuiltinCalls { site, name, function, calls, share, cost });
        }
        all.sort_by_key(|calls| calls.site);
        all
    }
}

//! The variables under `/env`. They start as the host's, and changes stay inside the VM.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{MISSING, SysResult, System, error};
use crate::budget::Charge;
use crate::host::{Reply, Request};

const MAX_VARIABLES: usize = 1024;
const MAX_VALUE: usize = 16 << 10;
/// What a variable takes beyond its name and value.
const VARIABLE_OVERHEAD: usize = 128;

pub(super) struct Variables {
    pub values: BTreeMap<String, Vec<u8>>,
    /// Nothing at first: the host's own variables are not the program's doing.
    charge: Charge,
}

/// `None` until the host has been asked. A fork is copied only when it is changed.
#[derive(Clone, Default)]
pub(super) struct Environment(Option<Arc<Variables>>);

impl System {
    pub(super) fn empty_environment(&self) -> Environment {
        let variables = Variables { values: BTreeMap::new(), charge: self.budget.account() };
        Environment(Some(Arc::new(variables)))
    }

    pub(super) fn variables(&mut self, thread: u32) -> &mut Arc<Variables> {
        let id = self.process(thread).shared.environment;
        self.environments[id].0.get_or_insert_with(|| {
            let values = match self.host.request(Request::Environment) {
                Reply::Variables(all) => all.into_iter().map(|(k, v)| (k, v.into())).collect(),
                _ => BTreeMap::new(),
            };
            Arc::new(Variables { values, charge: self.budget.account() })
        })
    }

    /// The thread's variables, shared with no other environment.
    fn variables_mut(&mut self, thread: u32) -> SysResult<&mut Variables> {
        let mut charge = self.budget.account();
        let variables = self.variables(thread);
        if Arc::strong_count(variables) > 1 {
            charge.grow(variables.values.iter().map(|(name, value)| bytes(name, value)).sum())?;
            *variables = Arc::new(Variables { values: variables.values.clone(), charge });
        }
        Ok(Arc::get_mut(variables).expect("there is no other owner"))
    }

    pub(super) fn variable(&mut self, thread: u32, name: &str) -> SysResult<&[u8]> {
        self.variables(thread).values.get(name).map(Vec::as_slice).ok_or(MISSING)
    }

    /// Makes the variable, or empties it.
    pub(super) fn clear_variable(&mut self, thread: u32, name: &str) -> SysResult<()> {
        let variables = self.variables_mut(thread)?;
        if variables.values.len() >= MAX_VARIABLES && !variables.values.contains_key(name) {
            return Err(error("no free environment resources"));
        }
        variables.charge.grow(bytes(name, &[]))?;
        let _ = variables.remove(name);
        variables.values.insert(name.into(), Vec::new());
        Ok(())
    }

    pub(super) fn write_variable(
        &mut self,
        thread: u32,
        name: &str,
        data: &[u8],
        offset: u64,
    ) -> SysResult<()> {
        let variables = self.variables_mut(thread)?;
        let value = variables.values.get_mut(name).ok_or(MISSING)?;
        if offset.saturating_add(data.len() as u64) > MAX_VALUE as u64 {
            return Err(error("read or write too large"));
        }
        let end = offset as usize + data.len();
        let growth = end.saturating_sub(value.len());
        variables.charge.grow(growth)?;
        value.reserve_exact(growth);
        value.resize(value.len() + growth, 0);
        value[offset as usize..end].copy_from_slice(data);
        Ok(())
    }

    pub(super) fn remove_variable(&mut self, thread: u32, name: &str) -> SysResult<()> {
        self.variables_mut(thread)?.remove(name)
    }
}

impl Variables {
    fn remove(&mut self, name: &str) -> SysResult<()> {
        let value = self.values.remove(name).ok_or(MISSING)?;
        self.charge.shrink(bytes(name, &value).min(self.charge.bytes()));
        Ok(())
    }
}

fn bytes(name: &str, value: &[u8]) -> usize {
    name.len() + value.len() + VARIABLE_OVERHEAD
}

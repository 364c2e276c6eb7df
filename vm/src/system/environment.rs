//! The variables under `/env`. They start as the host's, and changes stay inside the VM.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{MISSING, Outcome, System, error};
use crate::host::{Reply, Request};

const MAX_VARIABLES: usize = 1024;
const MAX_VALUE: usize = 16 << 10;

type Variables = BTreeMap<String, Vec<u8>>;

/// `None` until the host has been asked. A fork is copied only when it is changed.
#[derive(Clone, Default)]
pub(super) struct Environment(Option<Arc<Variables>>);

impl Environment {
    pub fn empty() -> Environment {
        Environment(Some(Arc::default()))
    }
}

impl System {
    pub(super) fn variables(&mut self, thread: u32) -> &mut Arc<Variables> {
        let id = self.process(thread).shares.environment;
        self.environments[id].0.get_or_insert_with(|| {
            match self.host.request(Request::Environment) {
                Reply::Variables(all) => {
                    Arc::new(all.into_iter().map(|(k, v)| (k, v.into())).collect())
                }
                _ => Arc::default(),
            }
        })
    }

    pub(super) fn variable(&mut self, thread: u32, name: &str) -> Outcome<&[u8]> {
        self.variables(thread).get(name).map(Vec::as_slice).ok_or(MISSING)
    }

    /// Makes the variable, or empties it.
    pub(super) fn clear_variable(&mut self, thread: u32, name: &str) -> Outcome<()> {
        let variables = self.variables(thread);
        if name.len() > MAX_VALUE
            || variables.len() >= MAX_VARIABLES && !variables.contains_key(name)
        {
            return Err(error("no free environment resources"));
        }
        Arc::make_mut(variables).insert(name.into(), Vec::new());
        Ok(())
    }

    pub(super) fn write_variable(
        &mut self,
        thread: u32,
        name: &str,
        data: &[u8],
        offset: u64,
    ) -> Outcome<()> {
        let value = Arc::make_mut(self.variables(thread)).get_mut(name).ok_or(MISSING)?;
        let end = (offset as usize).saturating_add(data.len());
        if end > MAX_VALUE {
            return Err(error("read or write too large"));
        }
        value.resize(value.len().max(end), 0);
        value[offset as usize..end].copy_from_slice(data);
        Ok(())
    }

    pub(super) fn remove_variable(&mut self, thread: u32, name: &str) -> Outcome<()> {
        Arc::make_mut(self.variables(thread)).remove(name).map(drop).ok_or(MISSING)
    }
}

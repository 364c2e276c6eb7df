//! Hosting Limbo in a Rust program: a [`Builder`] says what a [`Script`] may reach and use.

mod declare;
mod script;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cost_vm::host::{Host, OsHost};
use cost_vm::native::NativeModule;
use cost_vm::{Loader, Vm};

use crate::error::Error;
use crate::sources::{Program, Sources};
pub use declare::declaration;
pub use script::{Budget, Script};

/// Sets up a [`Script`]. By default it reaches no file, no standard stream and no environment.
#[derive(Default)]
#[must_use]
pub struct Builder {
    modules: Vec<NativeModule>,
    sources: Sources,
    host: Option<Box<dyn Host>>,
    loader: Option<Box<dyn Loader>>,
    max_memory: Option<u64>,
    max_steps: Option<u64>,
    stop_flag: Option<Arc<AtomicBool>>,
}

impl Script {
    pub fn builder() -> Builder {
        Builder::default()
    }
}

impl Builder {
    /// Lets the script `load` a module of Rust functions. For `$Shop`, `include "shop.m";` gives
    /// its [`declaration`].
    pub fn module(mut self, module: NativeModule) -> Builder {
        self.modules.push(module);
        self
    }

    /// What [`compile`](Self::compile) may `include` and `load`, in place of the bundle alone.
    pub fn sources(mut self, sources: Sources) -> Builder {
        self.sources = sources;
        self
    }

    /// Grants what `host` gives: see [`OsHost`] for streams, folders and the environment.
    pub fn host(mut self, host: impl Host + 'static) -> Builder {
        self.host = Some(Box::new(host));
        self
    }

    /// Answers the script's `load`s, in place of [`Program::loader`].
    pub fn loader(mut self, loader: impl Loader + 'static) -> Builder {
        self.loader = Some(Box::new(loader));
        self
    }

    /// Limits all that the script holds: heap, stacks, threads, pipes and buffers. The default is 2 GiB.
    pub fn max_memory(mut self, bytes: u64) -> Builder {
        self.max_memory = Some(bytes);
        self
    }

    /// Limits the opcodes of each [`Script::call`].
    pub fn max_steps(mut self, opcodes: u64) -> Builder {
        self.max_steps = Some(opcodes);
        self
    }

    /// Lets another thread stop a call, even one that sleeps, by setting `flag`.
    pub fn stop_flag(mut self, flag: Arc<AtomicBool>) -> Builder {
        self.stop_flag = Some(flag);
        self
    }

    /// Compiles `text` and loads it. Diagnostics and reports call it `name`.
    pub fn compile(self, name: &str, text: impl Into<Vec<u8>>) -> Result<Script, Error> {
        for (name, text) in self.modules.iter().map(declaration) {
            self.sources.add(&name, text);
        }
        let program = self.sources.compile(name, text)?;
        self.load(&program)
    }

    /// Loads a program that is already compiled, into a VM of its own.
    pub fn load(self, program: &Program) -> Result<Script, Error> {
        let host = self.host.unwrap_or_else(|| Box::new(OsHost::new()));
        let program_loads = self.loader.is_none();
        let mut vm = Vm::new(host, self.loader.unwrap_or_else(|| Box::new(program.loader())));
        self.modules.into_iter().for_each(|module| vm.register(module));
        if let Some(bytes) = self.max_memory {
            vm.set_memory_limit(bytes);
        }
        if let Some(flag) = self.stop_flag {
            vm.set_stop_flag(flag);
        }
        Ok(Script {
            instance: vm.instantiate(program.module())?,
            vm,
            program: program.clone(),
            program_loads,
            max_steps: self.max_steps.unwrap_or(u64::MAX),
            runner: Default::default(),
        })
    }
}

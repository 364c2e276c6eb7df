//! A loaded module, and the ways to run it.

use cost_vm::native::Value;
use cost_vm::{Instance, Outcome, Pending, Probe, Vm};

use super::Builder;
use crate::error::Error;
use crate::measure::{Profiler, Settings};
use crate::profile::{Ending, Profile};
use crate::sources::Program;

/// A Limbo module in a VM of its own. Its globals last from one call to the next.
pub struct Script {
    pub(super) vm: Vm,
    pub(super) instance: Instance,
    pub(super) program: Program,
    pub(super) profiler: Option<Profiler>,
    pub(super) max_steps: u64,
    /// For the profile: the arguments of a command, and how the latest run ended.
    pub(super) command: Vec<String>,
    pub(super) ending: Ending,
}

impl Script {
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Calls an exported function with a tuple of [`Value`]s, and waits for it to return.
    ///
    /// The Rust types must match the function's. After an error the script can be called again.
    pub fn call<R: Value>(&mut self, function: &str, arguments: impl Value) -> Result<R, Error> {
        let call = self.start(function, arguments)?;
        self.resume(&call, self.max_steps)?.ok_or(Error::StepLimit(self.max_steps))
    }

    /// Starts a call but runs none of it. Any call that has not returned is abandoned.
    pub fn start<R: Value>(
        &mut self,
        function: &str,
        arguments: impl Value,
    ) -> Result<Pending<R>, Error> {
        Ok(self.vm.start(self.instance, function, arguments)?)
    }

    /// Runs a call for at most `budget` opcodes. Gives `None` if it needs more.
    pub fn resume<R: Value>(&mut self, call: &Pending<R>, budget: u64) -> Result<Option<R>, Error> {
        let outcome = self.run(budget);
        self.result(call, outcome)
    }

    /// As [`resume`](Self::resume), under the host's own probe rather than the profiler.
    pub fn resume_with<R: Value>(
        &mut self,
        probe: &mut impl Probe,
        call: &Pending<R>,
        budget: u64,
    ) -> Result<Option<R>, Error> {
        let outcome = self.vm.run(probe, budget);
        self.result(call, outcome)
    }

    fn result<R: Value>(
        &mut self,
        call: &Pending<R>,
        outcome: Outcome,
    ) -> Result<Option<R>, Error> {
        match outcome {
            Outcome::Finished => Ok(Some(self.vm.result(call)?)),
            Outcome::Paused => Ok(None),
            Outcome::Stopped => Err(Error::Stopped),
            Outcome::Failed(failure) => Err(failure.into()),
        }
    }

    /// Starts the module as a command, by its `init(context, argv)`. [`run`](Self::run) then goes
    /// on until no thread can.
    pub fn start_command(&mut self, argv: &[String]) -> Result<(), Error> {
        self.command = argv.to_vec();
        Ok(self.vm.start_program(self.instance, argv)?)
    }

    /// Runs whatever was started, for at most `budget` opcodes.
    pub fn run(&mut self, budget: u64) -> Outcome {
        let outcome = match &mut self.profiler {
            Some(profiler) => profiler.run(&mut self.vm, budget),
            None => self.vm.run(&mut cost_vm::NoProbe, budget),
        };
        self.ending = match &outcome {
            Outcome::Failed(failure) => Ending::Failed(failure.headline()),
            _ => Ending::Finished,
        };
        outcome
    }

    /// Measures all that runs from now on, and forgets any earlier measurements.
    pub fn start_profiling(&mut self, settings: Settings) -> Result<(), Error> {
        self.profiler = Some(Profiler::new(settings)?.with_table(crate::view::vm_table));
        Ok(())
    }

    /// Gives the [`profile`](Self::profile), and lets later calls run at full speed.
    pub fn stop_profiling(&mut self) -> Option<Profile> {
        let profile = self.profile();
        self.profiler = None;
        profile
    }

    /// What has been measured so far, or `None` if the script is not being profiled.
    pub fn profile(&mut self) -> Option<Profile> {
        let mut profile = self.profiler.as_mut()?.profile(&self.vm);
        (profile.command, profile.ending) = (self.command.clone(), self.ending.clone());
        for file in &mut profile.files {
            file.bundled = !self.program.sources().is_on_disk(&file.path);
        }
        Some(profile)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn profiler(&mut self) -> Option<(&mut Profiler, &Vm)> {
        Some((self.profiler.as_mut()?, &self.vm))
    }

    /// The compiled program, which [`Builder::load`] can put in another VM.
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    pub fn vm_mut(&mut self) -> &mut Vm {
        &mut self.vm
    }

    /// Gives up the module's globals, unless a thread is using them, and hands over the VM.
    pub fn into_vm(mut self) -> Vm {
        self.vm.release(self.instance);
        self.vm
    }
}

impl std::fmt::Debug for Script {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Script").field(&self.program.path()).finish()
    }
}

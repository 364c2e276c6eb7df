//! A loaded module, and the ways to run it.

use std::task::Waker;

use cost_vm::native::{Channel, Function, Value};
use cost_vm::{Callable, Instance, Loader, NoProbe, Outcome, Pending, Probe, Progress, Status, Vm};

use crate::error::Error;
use crate::measure::{Profiler, Settings};
use crate::profile::{Ending, Profile};
use crate::sources::Program;

/// How much a call may run before it gives control back. A plain number counts opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    Opcodes(u64),
    /// Units of work, which also count what each opcode copies, compares or frees. The call stops
    /// just after the opcode that spends the last.
    Work(u64),
}

impl From<u64> for Budget {
    fn from(opcodes: u64) -> Budget {
        Budget::Opcodes(opcodes)
    }
}

impl Budget {
    /// Has `run` run the VM for a number of opcodes, within this budget.
    #[inline(always)]
    fn spend(self, vm: &mut Vm, run: impl FnOnce(&mut Vm, u64) -> Outcome) -> Outcome {
        match self {
            Budget::Opcodes(opcodes) => run(vm, opcodes),
            Budget::Work(work) => {
                vm.set_work_limit(vm.work().saturating_add(work));
                let outcome = run(vm, u64::MAX);
                vm.set_work_limit(u64::MAX);
                outcome
            }
        }
    }
}

/// A Limbo module in a VM of its own. Its globals last from one call to the next.
pub struct Script {
    pub(super) vm: Vm,
    pub(super) instance: Instance,
    pub(super) program: Program,
    /// Whether `load` asks the program, rather than a loader of the host's.
    pub(super) program_loads: bool,
    pub(super) max_steps: u64,
    pub(super) runner: Runner,
}

/// Runs the VM, under the profiler if there is one, and keeps what a profile says of the runs.
#[derive(Default)]
pub(super) struct Runner {
    profiler: Option<Box<Profiler>>,
    /// The arguments of a command.
    command: Vec<String>,
    /// The headline of the latest run's failure.
    failure: Option<String>,
}

impl Runner {
    #[inline(always)]
    fn run(&mut self, vm: &mut Vm, budget: Budget) -> Outcome {
        let outcome = budget.spend(vm, |vm, opcodes| match &mut self.profiler {
            Some(profiler) => run_profiled(profiler, vm, opcodes),
            None => run_plain(vm, opcodes),
        });
        match &outcome {
            Outcome::Failed(failure) => self.failure = Some(failure.headline()),
            _ if self.failure.is_some() => self.failure = None,
            _ => {}
        }
        outcome
    }
}

// These two are not generic, so a host links to the interpreter's loops and does not compile them.

#[inline(never)]
fn run_plain(vm: &mut Vm, opcodes: u64) -> Outcome {
    vm.run(&mut NoProbe, opcodes)
}

#[inline(never)]
fn run_profiled(profiler: &mut Profiler, vm: &mut Vm, opcodes: u64) -> Outcome {
    profiler.run(vm, opcodes)
}

/// A call's result, or `None` if it can go on.
#[inline(always)]
fn result<R>(progress: Progress<R>) -> Result<Option<R>, Error> {
    match progress {
        Progress::Returned(result) => Ok(Some(result)),
        Progress::Unfinished(Outcome::Finished | Outcome::Paused) => Ok(None),
        Progress::Unfinished(Outcome::Stopped) => Err(Error::Stopped),
        Progress::Unfinished(Outcome::Failed(failure)) => Err(Error::Failed(*failure)),
    }
}

/// # Calls
impl Script {
    /// Calls an exported function with a tuple of [`Value`]s, and waits for it to return.
    ///
    /// The Rust types must match the function's. After an error the script can be called again.
    #[inline]
    pub fn call<R: Value>(&mut self, function: &str, arguments: impl Value) -> Result<R, Error> {
        self.call_any(Callable::Export(self.instance, function), arguments)
    }

    /// As [`call`](Self::call), through a function reference.
    #[inline]
    pub fn call_function<A: Value, R: Value>(
        &mut self,
        function: &Function<A, R>,
        arguments: A,
    ) -> Result<R, Error> {
        self.call_any(Callable::Reference(function), arguments)
    }

    #[inline]
    fn call_any<A: Value, R: Value>(
        &mut self,
        function: Callable<A, R>,
        arguments: A,
    ) -> Result<R, Error> {
        let run = |vm: &mut Vm| self.runner.run(vm, self.max_steps.into());
        match result(self.vm.call(function, arguments, run)?)? {
            Some(result) => Ok(result),
            None => Err(Error::StepLimit(self.max_steps)),
        }
    }

    /// A reference to an exported function, whose type is checked now.
    pub fn function<A: Value, R: Value>(&mut self, name: &str) -> Result<Function<A, R>, Error> {
        Ok(self.vm.function(self.instance, name)?)
    }

    /// Starts a call but runs none of it. Any number of calls can be pending at once.
    pub fn start<R: Value>(
        &mut self,
        function: &str,
        arguments: impl Value,
    ) -> Result<Pending<R>, Error> {
        Ok(self.vm.start(Callable::Export(self.instance, function), arguments)?)
    }

    /// As [`start`](Self::start), through a function reference.
    pub fn start_function<A: Value, R: Value>(
        &mut self,
        function: &Function<A, R>,
        arguments: A,
    ) -> Result<Pending<R>, Error> {
        Ok(self.vm.start(Callable::Reference(function), arguments)?)
    }

    /// Runs a call until it returns, spends `budget` or must wait. It never blocks: `None` means
    /// that the call needs resuming again, and [`status`](Self::status) says when.
    pub fn resume<R: Value>(
        &mut self,
        call: &Pending<R>,
        budget: impl Into<Budget>,
    ) -> Result<Option<R>, Error> {
        result(self.vm.resume(call, |vm| self.runner.run(vm, budget.into()))?)
    }

    /// As [`resume`](Self::resume), under the host's own probe rather than the profiler.
    pub fn resume_with<R: Value>(
        &mut self,
        probe: &mut impl Probe,
        call: &Pending<R>,
        budget: impl Into<Budget>,
    ) -> Result<Option<R>, Error> {
        let run = |vm: &mut Vm| budget.into().spend(vm, |vm, opcodes| vm.run(probe, opcodes));
        result(self.vm.resume(call, run)?)
    }

    /// When a call is next worth resuming.
    pub fn status<R>(&mut self, call: &Pending<R>) -> Result<Status, Error> {
        Ok(self.vm.status(call)?)
    }

    /// Has every [`Answer`](crate::Answer) to this script wake `waker`, in place of any other.
    pub fn set_waker(&mut self, waker: Waker) {
        self.vm.set_waker(waker);
    }

    /// Starts the module as a command, by its `init(context, argv)`. [`run`](Self::run) then goes
    /// on until no thread can.
    pub fn start_command(&mut self, argv: &[String]) -> Result<(), Error> {
        self.runner.command = argv.to_vec();
        Ok(self.vm.start_program(self.instance, argv)?)
    }

    /// Runs the command, if one was started, and the threads that finished calls left behind. Only
    /// with a command does it wait for those that sleep.
    pub fn run(&mut self, budget: impl Into<Budget>) -> Outcome {
        self.runner.run(&mut self.vm, budget.into())
    }
}

/// # Globals and channels
impl Script {
    /// The value of an exported global.
    pub fn get<T: Value>(&mut self, global: &str) -> Result<T, Error> {
        Ok(self.vm.get(self.instance, global)?)
    }

    /// Sets an exported global. After an error it is as it was.
    pub fn set(&mut self, global: &str, value: impl Value) -> Result<(), Error> {
        Ok(self.vm.set(self.instance, global, value)?)
    }

    /// A new channel, which holds up to `capacity` values that nobody has received.
    pub fn channel<T: Value>(&mut self, capacity: u32) -> Result<Channel<T>, Error> {
        Ok(self.vm.channel(capacity)?)
    }

    /// Sends a value if a thread is waiting for one or the channel has room, and says whether it did.
    pub fn try_send<T: Value>(&mut self, channel: &Channel<T>, value: T) -> Result<bool, Error> {
        Ok(self.vm.try_send(channel, value)?)
    }

    /// Receives a value if the channel holds one or a thread is waiting to send one.
    pub fn try_receive<T: Value>(&mut self, channel: &Channel<T>) -> Result<Option<T>, Error> {
        Ok(self.vm.try_receive(channel)?)
    }
}

/// # Reloading
impl Script {
    /// Compiles `text` in the module's place, keeping each global whose name and type are unchanged.
    ///
    /// After an error the old module runs on. Otherwise all threads end, and function references
    /// lead to the new functions of the same names and types.
    pub fn reload(&mut self, text: impl Into<Vec<u8>>) -> Result<(), Error> {
        self.reload_program(&self.program.recompile(text)?)
    }

    /// As [`reload`](Self::reload), with a program that is already compiled.
    pub fn reload_program(&mut self, program: &Program) -> Result<(), Error> {
        let loader = self.program_loads.then(|| Box::new(program.loader()) as Box<dyn Loader>);
        self.vm.reload(self.instance, program.module(), loader)?;
        self.program = program.clone();
        Ok(())
    }
}

/// # Profiles
impl Script {
    /// Measures all that runs from now on, and forgets any earlier measurements.
    pub fn start_profiling(&mut self, settings: Settings) -> Result<(), Error> {
        self.runner.profiler =
            Some(Profiler::new(settings)?.with_table(crate::view::vm_table).into());
        Ok(())
    }

    /// Gives the [`profile`](Self::profile), and lets later calls run at full speed.
    pub fn stop_profiling(&mut self) -> Option<Profile> {
        let profile = self.profile();
        self.runner.profiler = None;
        profile
    }

    /// What has been measured so far, or `None` if the script is not being profiled.
    pub fn profile(&mut self) -> Option<Profile> {
        let profile = self.runner.profiler.as_mut()?.profile(&self.vm);
        Some(self.completed(profile))
    }

    /// Gives the [`profile`](Self::profile), which the next then leaves out.
    pub fn take_profile(&mut self) -> Option<Profile> {
        let profile = self.runner.profiler.as_mut()?.take(&self.vm);
        Some(self.completed(profile))
    }

    /// Adds what the profiler cannot know.
    fn completed(&self, mut profile: Profile) -> Profile {
        profile.command = self.runner.command.clone();
        profile.ending = self.runner.failure.clone().map_or(Ending::Finished, Ending::Failed);
        for file in &mut profile.files {
            file.bundled = !self.program.sources().is_on_disk(&file.path);
        }
        profile
    }

    #[cfg(feature = "cli")]
    pub(crate) fn profiler(&mut self) -> Option<(&mut Profiler, &Vm)> {
        Some((self.runner.profiler.as_mut()?, &self.vm))
    }
}

/// # Parts
impl Script {
    /// The compiled program, which [`Builder::load`](super::Builder::load) can put in another VM.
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

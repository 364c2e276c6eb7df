//! The one run that has effects, and all that is kept of it.

use cost_vm::code::Module;
use cost_vm::host::Host;
use cost_vm::{Outcome, Vm};

use crate::embed::Builder;
use crate::error::Error;
use crate::measure::Settings;
use crate::profile::{Ending, Mode, Profile};
use crate::replay::{Launch, Recorder, Recording};
use crate::sources::Program;

/// A finished run: what it cost, and how to run it again.
pub struct Run {
    pub profile: Profile,
    pub(super) recording: Recording,
    /// In the order in which they were loaded, which is that of the profile's instructions.
    pub(super) modules: Vec<Module>,
}

impl Run {
    /// `vm` is the one that was profiled and recorded.
    pub fn new(profile: Profile, recording: Recording, vm: &Vm) -> Run {
        Run { profile, recording, modules: vm.modules().cloned().collect() }
    }

    /// Runs a command for at most `max_steps` opcodes, and counts them. It needs no clock and no
    /// thread. `max_memory` limits the VM, and the recording as well.
    pub fn count(
        program: &Program,
        argv: &[String],
        host: impl Host + 'static,
        max_memory: u64,
        max_steps: u64,
    ) -> Result<Run, Error> {
        let recorder = Recorder::new(max_memory);
        let builder = Builder::default().max_memory(max_memory).host(recorder.host(host));
        let mut script = builder.loader(recorder.loader(program.loader())).load(program)?;
        script.start_command(argv)?;
        script.start_profiling(Settings { mode: Mode::Count, ..Settings::default() })?;
        let outcome = script.run(max_steps);
        let mut profile = script.profile().expect("it is being profiled");
        if outcome == Outcome::Paused {
            profile.ending = Ending::Failed(Error::StepLimit(max_steps).to_string());
        }
        let failure = if let Outcome::Failed(failure) = outcome { Some(failure) } else { None };
        let (module, argv) = (program.module().clone(), argv.to_vec());
        let launch =
            Launch { module, argv, memory_limit: max_memory, dispatch: script.vm().dispatch() };
        let recording = Recording::new(launch, recorder, script.vm().steps(), failure);
        Ok(Run::new(profile, recording, script.vm()))
    }

    /// All that the program wrote to its standard output and standard error.
    pub fn output(&self) -> &[u8] {
        self.recording.output()
    }
}

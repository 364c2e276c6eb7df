//! Profiling a command while recording it, so that the profiler can replay a short or stamped run.

use cost_vm::Cause;
use cost_vm::host::Host;

use super::arguments::Limits;
use super::status::Result;
use super::supervise::{End, Supervisor};
use crate::profile::{Ending, Mode, Profile};
use crate::replay::{Launch, Recorder, Recording};
use crate::{Program, Script, Settings};

/// The most of a program's input and output that is kept. Only exact mode replays a long run.
const SHORT_RECORDING: u64 = 8 << 20;
const LONG_RECORDING: u64 = 256 << 20;

/// A command that stands at its first instruction.
pub struct Recorded {
    script: Script,
    settings: Settings,
    recorder: Recorder,
    launch: Launch,
}

impl Recorded {
    pub fn start(
        (supervisor, limits): (&Supervisor, &Limits),
        (program, argv): (&Program, &[String]),
        host: impl Host + 'static,
        settings: Settings,
    ) -> Result<Recorded> {
        let recorder = Recorder::new(match settings.mode {
            Mode::Count => 0,
            Mode::Auto | Mode::Sample => SHORT_RECORDING.min(limits.memory() / 2),
            Mode::Exact => LONG_RECORDING.min(limits.memory() / 2),
        });
        let builder = supervisor.builder().host(recorder.host(host));
        let script =
            limits.start(builder.loader(recorder.loader(program.loader())), program, argv)?;
        let (module, argv) = (program.module().clone(), argv.to_vec());
        let launch = Launch { module, argv, memory_limit: limits.memory() };
        Ok(Recorded { script, settings, recorder, launch })
    }

    /// Runs it to its end. The script is for the caller to drop, or to leave to the system.
    pub fn profile(self, supervisor: &Supervisor) -> Result<(Profile, End, Script)> {
        let Recorded { mut script, settings, recorder, launch } = self;
        script.start_profiling(settings)?;
        let end = supervisor.run(&mut script)?;
        if let Some((profiler, vm)) = script.profiler() {
            // The replay's heap stands beside the run's, and both must keep within the limit.
            let cause = end.failure.as_ref().map(|failure| &failure.cause);
            let has_room = vm.peak_heap_bytes() <= launch.memory_limit / 2
                && !matches!(cause, Some(Cause::OutOfMemory | Cause::StackOverflow));
            let was_cut_short = end.ending != Ending::Finished && end.failure.is_none();
            let recording = || has_room.then(|| Recording::new(launch, recorder, vm.steps(), None));
            profiler.replay(vm, was_cut_short, &Default::default(), recording);
        }
        Ok((
            Profile { ending: end.ending.clone(), ..script.profile().unwrap_or_default() },
            end,
            script,
        ))
    }
}

//! Profiling a command while recording it, so that the profiler can replay a short or stamped run.

use std::cell::OnceCell;
use std::sync::atomic::Ordering;

use cost_vm::Cause;
use cost_vm::host::Host;

use super::arguments::Limits;
use super::status::Result;
use super::supervise::{End, Supervisor};
use crate::profile::{Mode, Profile};
use crate::replay::{Launch, Recorder, Recording};
use crate::step::Run;
use crate::{Program, Script, Settings};

/// The most of a program's input and output that is kept. Only exact mode replays a long run.
const SHORT_RECORDING: u64 = 2 << 20;
const LONG_RECORDING: u64 = 256 << 20;

/// A command that stands at its first instruction.
pub struct Recorded {
    script: Script,
    settings: Settings,
    recorder: Recorder,
    launch: Launch,
    recording: OnceCell<Recording>,
}

impl Recorded {
    /// Keeps as much as the profiler has use for.
    pub fn start(
        (supervisor, limits): (&Supervisor, &Limits),
        command: (&Program, &[String]),
        host: impl Host + 'static,
        settings: Settings,
    ) -> Result<Recorded> {
        let bytes = match settings.mode {
            Mode::Count => 0,
            Mode::Auto | Mode::Sample => SHORT_RECORDING.min(limits.memory() / 2),
            Mode::Exact => LONG_RECORDING.min(limits.memory() / 2),
        };
        Recorded::keeping(bytes, (supervisor, limits), command, host, settings)
    }

    pub fn keeping(
        bytes: u64,
        (supervisor, limits): (&Supervisor, &Limits),
        (program, argv): (&Program, &[String]),
        host: impl Host + 'static,
        settings: Settings,
    ) -> Result<Recorded> {
        let recorder = Recorder::new(bytes);
        let builder = supervisor.builder().host(recorder.host(host));
        let script =
            limits.start(builder.loader(recorder.loader(program.loader())), program, argv)?;
        let (module, argv) = (program.module().clone(), argv.to_vec());
        let launch =
            Launch { module, argv, memory_limit: limits.memory(), dispatch: limits.dispatch };
        Ok(Recorded { script, settings, recorder, launch, recording: OnceCell::new() })
    }

    /// Runs it to its end. The script is for the caller to drop, or to leave to the system.
    pub fn profile(mut self, supervisor: &Supervisor) -> Result<(Profile, End, Script)> {
        let (profile, end) = self.measure(supervisor)?;
        Ok((profile, end, self.script))
    }

    /// Runs it to its end, and keeps the recording to be stepped through.
    pub fn into_run(mut self, supervisor: &Supervisor) -> Result<(Run, End)> {
        let (profile, end) = self.measure(supervisor)?;
        let (vm, failure) = (self.script.vm(), end.failure.clone());
        let record = || Recording::new(self.launch, self.recorder, vm.steps(), failure);
        Ok((Run::new(profile, self.recording.take().unwrap_or_else(record), vm), end))
    }

    fn measure(&mut self, supervisor: &Supervisor) -> Result<(Profile, End)> {
        let Recorded { script, settings, recorder, launch, recording } = self;
        script.start_profiling(*settings)?;
        if let Some(overhead) = script.profiler().map(|(profiler, _)| profiler.overhead()) {
            recorder.work_under(move |work| overhead.hide(work));
        }
        let end = supervisor.run(script)?;
        if let Some((profiler, vm)) = script.profiler() {
            // The replay's heap stands beside the run's, and both must keep within the limit.
            let cause = end.failure.as_ref().map(|failure| &failure.cause);
            let has_room = vm.peak_heap_bytes() <= launch.memory_limit / 2
                && !matches!(cause, Some(Cause::OutOfMemory | Cause::StackOverflow));
            let record = || {
                Recording::new(launch.clone(), recorder.clone(), vm.steps(), end.failure.clone())
            };
            // A replay would run to its end the long call that a signal or the time limit cut off.
            let can_replay = has_room && !supervisor.must_end().load(Ordering::SeqCst);
            let recording = || can_replay.then(|| recording.get_or_init(record).clone());
            profiler.replay(vm, supervisor.must_end(), recording);
        }
        Ok((
            Profile { ending: end.ending.clone(), ..script.stop_profiling().unwrap_or_default() },
            end,
        ))
    }
}

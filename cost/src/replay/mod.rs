//! Recording a run, and running it again without its effects.
//!
//! A VM is deterministic: only its host and its loader tell it anything new. A [`Recorder`] wraps
//! those two and keeps their replies. The finished [`Recording`] then gives any number of
//! [`Replay`]s, each a fresh VM that does exactly what the first did and touches nothing.
//!
//! A *step* is the number of opcodes that have run.

mod tape;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cost_vm::code::Module;
use cost_vm::host::Host;
use cost_vm::{Cause, Dispatch, Failure, NoProbe, Vm};

pub use tape::Recorder;
use tape::{Player, Playhead, Tape};

/// All that decides a run, apart from what its host and loader say.
#[derive(Clone)]
pub struct Launch {
    pub module: Module,
    pub argv: Vec<String>,
    pub memory_limit: u64,
    pub dispatch: Dispatch,
}

/// A run, as far as it can be replayed.
#[derive(Clone)]
pub struct Recording {
    launch: Launch,
    tape: Arc<Tape>,
    end: u64,
    failure: Option<Box<Failure>>,
}

impl Recording {
    /// What `recorder` kept of the run that `launch` describes, which ended after this many
    /// steps, perhaps in a failure.
    pub fn new(
        launch: Launch,
        recorder: Recorder,
        steps: u64,
        failure: Option<impl Into<Box<Failure>>>,
    ) -> Recording {
        let (tape, failure) = (Arc::new(recorder.finish()), failure.map(Into::into));
        let mut recording = Recording { launch, tape, end: steps, failure };
        if recording.tape.is_cut() {
            // The tape knows nothing of steps; the last to run is the one that it has no reply for.
            let mut replay = recording.replay();
            replay.run_to(steps);
            recording.end = replay.vm.steps().saturating_sub(1);
            recording.failure = None;
        }
        recording
    }

    /// The last step that a replay can reach.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// The size limit, if the recording reached it before the run ended.
    pub fn cut_at(&self) -> Option<u64> {
        self.tape.is_cut().then(|| self.tape.limit())
    }

    /// The program's standard output and standard error, as they were written.
    pub fn output(&self) -> &[u8] {
        &self.tape.output
    }

    /// The failure of the run's last opcode.
    pub fn last_fault(&self) -> Option<&Failure> {
        self.failure.as_deref().filter(|failure| failure.cause != Cause::Deadlock && self.end > 0)
    }

    /// A fresh VM that stands before the program's first instruction.
    pub fn replay(&self) -> Replay {
        self.replay_through(|host| host)
    }

    /// The same, with the host that `wrap` makes of the recorded one.
    pub fn replay_through<H: Host + 'static>(
        &self,
        wrap: impl FnOnce(Box<dyn Host>) -> H,
    ) -> Replay {
        let head = Arc::<Playhead>::default();
        let player = || Box::new(Player::new(&self.tape, &head));
        let mut vm = Vm::new(Box::new(wrap(player())), player());
        vm.set_dispatch(self.launch.dispatch);
        vm.set_memory_limit(self.launch.memory_limit);
        vm.set_stop_flag(head.stop.clone());
        let instance = vm.instantiate(&self.launch.module).expect("it loaded once before");
        vm.start_program(instance, &self.launch.argv).expect("it started once before");
        Replay { vm, head }
    }
}

/// A VM that is fed from a recording. Run it under any probe, as far as [`Recording::end`].
pub struct Replay {
    pub vm: Vm,
    head: Arc<Playhead>,
}

impl Replay {
    /// Runs on at full speed, unseen.
    pub fn run_to(&mut self, step: u64) {
        if step > self.vm.steps() {
            self.vm.run(&mut NoProbe, step - self.vm.steps());
        }
    }

    /// How much of [`Recording::output`] has been written so far.
    pub fn output_length(&self) -> usize {
        self.head.output.load(Ordering::Relaxed)
    }

    /// The VM's stop flag, with which another thread can end a run early.
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        self.head.stop.clone()
    }
}

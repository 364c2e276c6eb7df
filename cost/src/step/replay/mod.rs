//! A finished run that can be visited at any step.
//!
//! A VM only goes forward and cannot be copied, so an earlier step is reached by running a new one
//! against the tape. A *step* is the number of opcodes that have run.

mod meter;
mod spare;
mod tape;
mod timeline;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use cost_vm::code::Module;
use cost_vm::host::Host;
use cost_vm::{CallError, Cause, Failure, Loader, NoProbe, Vm};

pub use meter::{Arrival, Follow, Goal, Readings};
pub use tape::Recorder;
use tape::{Player, Playhead, Tape};
pub use timeline::{Halt, Patience, Timeline};

/// All that decides a run, apart from what its host and loader say.
#[derive(Clone)]
pub struct Launch {
    pub module: Module,
    pub argv: Vec<String>,
    pub memory_limit: u64,
}

impl Launch {
    /// A VM that stands before the program's first instruction.
    fn start(&self, host: Box<dyn Host>, loader: Box<dyn Loader>) -> Result<Vm, CallError> {
        let mut vm = Vm::new(host, loader);
        vm.set_memory_limit(self.memory_limit);
        let instance = vm.instantiate(&self.module)?;
        vm.start_program(instance, &self.argv)?;
        Ok(vm)
    }
}

/// A run, as far as it can be replayed.
pub struct Recording {
    launch: Launch,
    tape: Arc<Tape>,
    end: u64,
    failure: Option<Failure>,
}

impl Recording {
    /// What `recorder` overheard of the run that `launch` describes, which ended after this many
    /// steps, perhaps in a failure.
    pub fn new(
        launch: Launch,
        recorder: Recorder,
        steps: u64,
        failure: Option<Failure>,
    ) -> Recording {
        let tape = Arc::new(recorder.finish());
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

    /// The last step that can be visited.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// The size limit, if the recording reached it before the run ended.
    pub fn cut_at(&self) -> Option<u64> {
        self.tape.is_cut().then(|| self.tape.limit())
    }

    pub fn output(&self) -> &[u8] {
        &self.tape.output
    }

    /// The failure of the run's last opcode.
    fn last_fault(&self) -> Option<&Failure> {
        self.failure.as_ref().filter(|failure| failure.cause != Cause::Deadlock && self.end > 0)
    }

    fn replay(&self) -> Replay {
        let head = Arc::<Playhead>::default();
        let player = || Box::new(Player::new(&self.tape, &head));
        let mut vm = self.launch.start(player(), player()).expect("it started once before");
        vm.set_stop_flag(head.stop.clone());
        Replay { vm, head }
    }
}

/// A VM that is fed from the tape.
struct Replay {
    vm: Vm,
    head: Arc<Playhead>,
}

impl Replay {
    /// Runs on at full speed, unseen.
    fn run_to(&mut self, step: u64) {
        if step > self.vm.steps() {
            self.vm.run(&mut NoProbe, step - self.vm.steps());
        }
    }

    fn output_length(&self) -> usize {
        self.head.output.load(Ordering::Relaxed)
    }
}

//! The null opcode, which does nothing. What it measures when stamped is the probe's own cost.

use super::clock::Clock;
use super::tape::Tape;
use crate::stats::median;
use cost_vm::code::Module;
use cost_vm::host::OsHost;
use cost_vm::{Dispatch, LoadError, NoProbe, Vm};

/// The probe's cost drifts, so it is the median of only this many latest rounds.
const ROUNDS: usize = 5;
/// There is a new round after this many of the program's stamps.
const STAMPS_PER_ROUND: usize = 20_000;
const STAMPED_STEPS: u64 = 400;
/// The start of a round finds cold predictors, and is left out.
const WARMING_STEPS: usize = 80;
const FREE_STEPS: u64 = 4_000;

/// A loop of null opcodes, on a VM of its own.
pub(super) struct Null {
    vm: Vm,
    tape: Tape,
    rounds: [f64; ROUNDS],
    stamps_since_round: usize,
    /// The mean time of one under the probe.
    pub stamped_ns: f64,
    /// The mean time of one at full speed, which is the cost of a dispatch.
    pub dispatch_ns: f64,
    /// The smallest difference that the clock shows.
    pub step_ns: f64,
}

impl Null {
    pub fn new(clock: &Clock) -> Null {
        let no_modules = |_: &str| Err(LoadError::default());
        let mut vm = Vm::new(Box::new(OsHost::new()), Box::new(no_modules));
        let instance = vm.instantiate(&Module::null_loop());
        instance.and_then(|loaded| vm.start_program(loaded, &[])).expect("the null loop starts");
        let (tape, rounds) = (Tape::new(clock.clone()), [0.0; ROUNDS]);
        let mut null = Null {
            vm,
            tape,
            rounds,
            stamps_since_round: 0,
            stamped_ns: 0.0,
            dispatch_ns: 0.0,
            step_ns: clock.step_ns(),
        };
        (0..ROUNDS).for_each(|_| null.measure());
        null
    }

    /// Times null opcodes at full speed, dispatched as the program's will be.
    pub fn time_dispatch(&mut self, dispatch: Dispatch) {
        self.vm.set_dispatch(dispatch);
        let mut run_free = |steps| {
            let began = self.tape.clock.read();
            self.vm.run(&mut NoProbe, steps);
            self.tape.clock.since(began)
        };
        // The difference between two runs leaves out their starting and stopping.
        let round = |_| (run_free(2 * FREE_STEPS) - run_free(FREE_STEPS)) / FREE_STEPS as f64;
        self.dispatch_ns = median((0..ROUNDS).map(round)).max(0.0);
    }

    /// Notes that the program has had this many more stamps, and says if it is time to measure again.
    pub fn is_due_after(&mut self, stamps: usize) -> bool {
        self.stamps_since_round += stamps;
        self.stamps_since_round >= STAMPS_PER_ROUND
    }

    pub fn measure(&mut self) {
        self.tape.stamps.clear();
        // The end of a time slice cuts a tape short.
        while self.tape.stamps.len() as u64 <= STAMPED_STEPS {
            self.vm.run(&mut self.tape, STAMPED_STEPS);
        }
        let total: f64 = self.tape.executions().skip(WARMING_STEPS).map(|(_, ns)| ns).sum();
        self.rounds.rotate_left(1);
        self.rounds[ROUNDS - 1] = total / (STAMPED_STEPS as usize - WARMING_STEPS) as f64;
        (self.stamped_ns, self.stamps_since_round) = (median(self.rounds), 0);
    }
}

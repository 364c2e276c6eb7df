//! What a profile holds. These types are the saved JSON format, field for field.

use serde::{Deserialize, Serialize};

use super::memory::Memory;

/// The `format` field of every saved profile.
pub const FORMAT: &str = "cost-profile";
/// The format version that this release writes.
pub const VERSION: u32 = 1;

/// Everything that was learnt from a run. Times are `None` where nothing was timed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub format: String,
    pub version: u32,
    pub mode: Mode,
    /// The program's name and arguments.
    pub command: Vec<String>,
    /// The names of any other programs whose runs were merged into this profile.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_programs: Vec<String>,
    /// How many runs were merged into this profile.
    pub runs: u32,
    pub ending: Ending,
    /// Whether the program confined profiling to regions, through `/dev/kpctl`.
    pub regions: bool,
    /// Whether library code was removed, and its costs added to the instructions that called it.
    #[serde(skip_serializing_if = "is_zero")]
    pub libraries_folded: bool,
    /// A checksum of the program's standard output, if that was recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_crc32: Option<u32>,
    pub timing: Option<Timing>,
    pub files: Vec<File>,
    pub functions: Vec<Function>,
    /// Every instruction of every loaded module, run or not, in code order.
    pub instructions: Vec<Instruction>,
    /// One for each line that was stamped.
    pub spreads: Vec<Spread>,
    /// Exact call counts, in every mode.
    pub calls: Vec<Call>,
    pub threads: Vec<Thread>,
    /// The call tree. A parent comes before its children.
    pub tree: Vec<Node>,
    /// Whether every call and return was followed, so that the tree's `calls` and `steps` are counts
    /// and not estimates. It is so in `exact` mode even where this is not said.
    pub tree_is_exact: bool,
    /// Time outside instructions, and the parts of their time that have a name.
    pub activities: Vec<Activity>,
    /// The slowest single executions and pauses, slowest first.
    pub outliers: Vec<Outlier>,
    /// The most bytes that the heap held at once.
    pub peak_heap_bytes: u64,
    /// What the heap held, if that was recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
}

/// How a run is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// `Exact` for a short run. A long one is stamped for its opening, and then goes on as `Sample`.
    /// A profile says which of the two it turned out to be, and so never has this mode.
    #[serde(skip)]
    Auto,
    /// Timestamp every opcode.
    #[default]
    Exact,
    /// Run at full speed under the observer, and stamp only short bursts.
    Sample,
    /// Counts only; no clock is read.
    Count,
}

/// How a run ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "message", rename_all = "lowercase")]
pub enum Ending {
    #[default]
    Finished,
    /// An uncaught exception, a deadlock or a limit, in one line.
    Failed(String),
    /// By the signal of this name.
    Interrupted(String),
}

/// The clock, and what was done to its readings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timing {
    /// Such as `cycle counter, fenced`.
    pub clock: String,
    /// The smallest difference that the clock can show.
    pub step_ns: f64,
    /// The mean time of a null opcode under the probe.
    pub overhead_ns: f64,
    /// The mean time of a null opcode at full speed, which is the cost of one dispatch.
    pub dispatch_ns: f64,
    /// Whether the overhead was left in, as `--raw` asks.
    pub raw: bool,
    /// From the first instruction to the last, with the profiler and all waiting.
    pub wall_ns: f64,
    /// How many observations stand behind the means. With none, the stamps stand alone.
    pub observations: u64,
    /// How often the run was replayed at full speed for the observer.
    pub replays: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct File {
    pub path: String,
    pub text: String,
    /// Whether it came from inside `cost` or its host, and so is not on disk.
    pub bundled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Function {
    /// `name` or `Adt.name`; unique within its module.
    pub name: String,
    pub module: String,
    pub file: usize,
    pub line: u32,
    /// Its part of [`Profile::instructions`].
    pub instructions: std::ops::Range<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Instruction {
    pub file: usize,
    /// The first line of its statement.
    pub line: u32,
    pub function: String,
    pub op: String,
    /// As `cost asm` shows them.
    pub operands: String,
    /// Whether it is the first instruction of a statement or of a loop's test.
    pub begins_statement: bool,
    /// Whether a plain run reaches it from the instruction before without a dispatch.
    pub fused: bool,
    pub count: u64,
    /// The opcodes of library code that were folded into it. Its other costs include theirs.
    #[serde(skip_serializing_if = "is_zero")]
    pub library_steps: u64,
    /// The work of all its executions: a model of their cost that is the same on every machine.
    /// `None` if work was not recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work: Option<u64>,
    /// How often a conditional branch jumped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taken: Option<u64>,
    /// For a `case`, how often it went to each of its arms, in code order, with the default.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arms: Vec<u64>,
    /// Whether it writes an argument of a call, or its function's result.
    #[serde(skip_serializing_if = "is_zero")]
    pub passes_value: bool,
    /// How many executions were stamped, with those set aside.
    pub timed: u64,
    /// How many timed executions the host interrupted, and so are left out of the figures.
    #[serde(skip_serializing_if = "is_zero")]
    pub set_aside: u64,
    /// How often the observer saw it. The relative error of its mean is about one over the square
    /// root of this; with fewer than four, the mean rests on its stamps.
    #[serde(skip_serializing_if = "is_zero")]
    pub observations: u64,
    pub mean_ns: Option<f64>,
    pub min_ns: Option<f64>,
    pub max_ns: Option<f64>,
    pub stddev_ns: Option<f64>,
    /// Its estimated share of an unprofiled run: `count` times `mean_ns`.
    pub total_ns: Option<f64>,
    /// The part of `total_ns` that went on freeing what it dropped.
    #[serde(skip_serializing_if = "is_zero")]
    pub freeing_ns: f64,
    /// How many opcodes had run before its slowest stamped execution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slowest_step: Option<u64>,
    /// Time that threads waited here for a channel, a sleep or a read. Not part of `total_ns`.
    #[serde(skip_serializing_if = "is_zero")]
    pub blocked_ns: f64,
    #[serde(skip_serializing_if = "is_zero")]
    pub allocations: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub allocated_bytes: u64,
}

fn is_zero<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// How the time of one pass over a line varied, callees apart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spread {
    pub file: usize,
    pub line: u32,
    pub p50_ns: f64,
    pub p99_ns: f64,
    /// `(nanoseconds, passes that took about that long)`, ascending.
    pub histogram: Vec<(f64, u64)>,
}

/// The calls, or spawns, that one instruction made to one function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub instruction: usize,
    pub callee: Callee,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Callee {
    Function(usize),
    /// Such as `Sys.read`. Its time is in the calling `mcall`.
    Builtin(String),
}

/// One thread or, past the first few dozen, all the later ones together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    /// What `sys->pctl` gave the (first) thread. The program starts in thread 1.
    pub id: u32,
    /// How many threads this entry stands for.
    pub threads: u64,
    /// The opcodes that they ran, which is exact in every mode. `None` if that was not recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
}

/// A function as reached by one path of calls.
///
/// A function's nodes add up to its instructions' counts and times exactly. The split among them
/// is exact if [`Profile::tree_is_exact`], and otherwise estimated from bursts of stamps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub parent: Option<usize>,
    /// Its place in [`Profile::threads`].
    pub thread: usize,
    pub function: usize,
    /// The instruction that made the call. Under recursion it may lie in any function on the path.
    pub site: Option<usize>,
    pub kind: NodeKind,
    pub calls: u64,
    /// Opcodes executed in the function itself.
    pub steps: u64,
    /// The work of those opcodes.
    #[serde(skip_serializing_if = "is_zero")]
    pub work: u64,
    pub self_ns: Option<f64>,
    /// Time that threads waited in the function itself.
    #[serde(skip_serializing_if = "is_zero")]
    pub blocked_ns: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NodeKind {
    #[default]
    Plain,
    /// All the deeper activations, from `site`, of a function that is already on the path. They
    /// hang side by side under the last plain node, so recursion adds one level at most.
    Recursive,
    /// A root that stands for calls whose path is not known, because the tree was full or no
    /// burst saw them.
    Folded,
}

/// Time that went on one named job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub kind: ActivityKind,
    pub count: u64,
    pub total_ns: Option<f64>,
}

/// None of these is part of any instruction's `total_ns`, except `Freeing` and `Scheduler`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ActivityKind {
    /// Freeing objects, within the instructions that dropped them. `count` is of objects.
    Freeing,
    Collector,
    /// Switching threads, within the instructions that blocked. `count` is of switches.
    Scheduler,
    /// Ending time slices: looking for input, and choosing the next thread. `count` is of observations.
    Preemption,
    /// Compiling and linking modules for `load`.
    Compilation,
    /// No thread could run.
    Idle,
    /// Host interruptions that were set aside.
    Interruption,
    /// The profiler's clock reads and bookkeeping.
    Probe,
    /// The profiler's null opcodes.
    Calibration,
    /// Running the program again for the observer, after its end. Not part of `wall_ns`.
    Replay,
}

/// One slow execution or pause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlier {
    /// The instruction, or for a pause the one before it.
    pub instruction: usize,
    /// The thread's id.
    pub thread: u32,
    /// When it began, by the wall clock since the run's start.
    pub at_ns: f64,
    pub duration_ns: f64,
    pub cause: Cause,
    /// The executions just before and after, in order: `(instruction, nanoseconds)`.
    pub before: Vec<(usize, f64)>,
    pub after: Vec<(usize, f64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Collector,
    /// It freed this many objects.
    Free(u64),
    /// The heap or a stack had to grow by this many bytes, for an object of any size.
    Allocation(u64),
    /// It ran the built-in function of this name.
    Builtin(String),
    /// The host stepped in: for an interrupt, a page fault, another process or a slow system call.
    Host,
    /// The opcode's cost varies, as for a long string or list.
    Work,
}

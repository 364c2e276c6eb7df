//! The interpreter.
//!
//! Each instruction is lowered to a [`Cell`], and each opcode is a [`Step`]: a type, generic over
//! where its operands are, whose `run` is the only place that its meaning is written. Two drivers
//! wrap every step. The threaded one jumps on to the next cell, with the registers in the
//! processor's. The single one returns, so that a probe can look.

mod calls;
mod control;
mod fuse;
mod objects;
mod operands;
mod pointers;
mod scalars;
mod select;

pub(super) use calls::{
    CROSSES_MODULE, CallSite, FRAME_HEADER, FrameHeader, RETURN_SLACK, Target, handle,
};
pub(super) use control::{Jump, Keys, Switch, search};
pub(super) use fuse::fuse;
pub(super) use operands::Place;
pub(super) use select::{Variety, select};

use super::{Doing, Fault, Site, Vm};
use crate::code::{Kind, Op};
use crate::heap::{Object, OutOfMemory};
use std::mem::MaybeUninit;

/// An instruction, ready to run.
#[repr(C)]
pub(super) struct Cell {
    pub threaded: Threaded,
    pub single: Single,
    /// Byte offsets or immediates, as `places` says; otherwise what the step wants.
    pub operands: [u32; 3],
    pub extra: u32,
    pub site: Site,
    pub places: [Place; 3],
    pub op: Op,
    /// For a jump or call, how often it was taken. Other steps keep a mask, header or table here.
    pub data: Data,
}

#[derive(Clone, Copy)]
pub(super) union Data {
    pub number: u64,
    byte: u8,
    word: i32,
    pub header: crate::heap::Header,
    pub packing: crate::heap::Packing,
    pub call: *mut CallSite,
    pub switch: *mut Switch,
    pub jumps: *mut Jump,
}

impl Data {
    /// A slot that holds this constant.
    pub fn slot(kind: Option<Kind>, value: i32) -> Data {
        let mut data = Data { number: 0 };
        match kind {
            Some(Kind::Byte) => data.byte = value as u8,
            Some(Kind::Word) => data.word = value,
            _ => data.number = i64::from(value) as u64,
        }
        data
    }
}

impl Cell {
    /// Where a jump or `call` goes. It takes the room of operand `c` and of `extra`, since every
    /// loop would wait for an offset to be added.
    #[inline(always)]
    pub fn target(&self) -> *mut Cell {
        // SAFETY: those eight bytes are aligned, and any bits are a valid raw pointer.
        unsafe { *(&raw const *self).byte_add(TARGET).cast() }
    }

    pub fn set_target(&mut self, target: *mut Cell) {
        // SAFETY: as for `target`.
        unsafe { *(&raw mut *self).byte_add(TARGET).cast() = target };
    }

    pub const BLANK: Cell = Cell {
        threaded: threaded::<control::Finish>,
        single: single::<control::Finish>,
        operands: [0; 3],
        site: Site(0),
        places: [Place::Immediate; 3],
        op: Op::Exit,
        extra: 0,
        data: Data { number: 0 },
    };
}

const TARGET: usize = std::mem::offset_of!(Cell, operands) + 2 * size_of::<u32>();
pub(super) const CELL: isize = size_of::<Cell>() as isize;

/// The registers.
#[derive(Clone, Copy)]
pub(super) struct Cpu {
    pub ip: *mut Cell,
    pub fp: *mut u8,
    pub vm: *mut Vm,
    /// Where `ip` would be, running straight on, when the fuel ran out. A jump moves it along, so
    /// straight-line code counts its steps without doing anything.
    pub limit: isize,
    /// The last integer or pointer written, which spares the next step a trip through memory.
    pub latest: MaybeUninit<u64>,
    pub latest_real: f64,
}

/// Why a step did not simply go on to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Exit {
    /// Nothing to report; only drivers say this.
    Next,
    /// Done, but the object in `latest` must be freed.
    Free,
    /// Done, having jumped with no fuel left.
    Checkpoint,
    /// Done, and the scheduler has chores.
    Attention,
    /// Done, and the thread must wait.
    Blocked,
    /// A native function heard the stop flag. The thread stays current, and calls it again.
    Paused,
    /// Done, and the exception in `latest` is raised.
    Raise,
    /// Done, and so is the thread.
    Finished,
    /// Done, but a native function ran out of memory.
    Exhausted,
    /// Failed.
    NilDereference,
    Bounds,
    ZeroDivide,
    NegativeSize,
    NilModule,
    OutOfMemory,
    StackOverflow,
    /// A `ret` must finish by going back to another module.
    LeaveModule,
    /// Run it again, once the object in `latest` is freed.
    FreeFirst,
    /// Run it again, once the heap has more objects of its class.
    Refill,
    /// Run it again, once the stack is larger.
    GrowStack,
    /// Run it again, once the module that it loads is at hand.
    Fetch,
    /// Not run: a probe is watching for it.
    Watched,
    /// Run it again now; only [`Vm::resolve`] says this.
    Again,
}

impl Exit {
    pub fn fault(self) -> Option<Fault> {
        match self {
            Exit::NilDereference => Some(Fault::NilDereference),
            Exit::Bounds => Some(Fault::Bounds),
            Exit::ZeroDivide => Some(Fault::ZeroDivide),
            Exit::NegativeSize => Some(Fault::NegativeSize),
            Exit::NilModule => Some(Fault::NilModule),
            _ => None,
        }
    }

    /// Whether `ip` still points at an instruction that failed.
    #[inline]
    pub fn is_failure(self) -> bool {
        (Exit::NilDereference as u8..=Exit::StackOverflow as u8).contains(&(self as u8))
    }

    /// Whether the last instruction has not led on to another.
    #[inline]
    pub fn leaves_thread_midway(self) -> bool {
        (Exit::Blocked as u8..=Exit::StackOverflow as u8).contains(&(self as u8))
    }
}

impl From<OutOfMemory> for Exit {
    fn from(_: OutOfMemory) -> Exit {
        Exit::OutOfMemory
    }
}

pub(super) type Flow<T = ()> = Result<T, Exit>;

/// What one opcode does.
pub(super) trait Step {
    /// Runs the instruction at `cpu.ip` and moves on from it.
    ///
    /// # Safety
    ///
    /// The cell must have been lowered from verified code and selected for this step, and the
    /// registers must be those of a thread that stands at it.
    unsafe fn run(cpu: &mut Cpu) -> Flow;
}

impl Cpu {
    pub const IDLE: Cpu = Cpu {
        ip: std::ptr::null_mut(),
        fp: std::ptr::null_mut(),
        vm: std::ptr::null_mut(),
        limit: 0,
        latest: MaybeUninit::uninit(),
        latest_real: 0.0,
    };

    #[inline(always)]
    unsafe fn cell<'a>(&self) -> &'a mut Cell {
        &mut *self.ip
    }

    #[inline(always)]
    unsafe fn vm<'a>(&self) -> &'a mut Vm {
        &mut *self.vm
    }

    #[inline(always)]
    unsafe fn advance(&mut self) -> Flow {
        self.ip = self.ip.add(1);
        Ok(())
    }

    /// Like `advance`, for a step that calls out of line: it need not save the `latest` registers.
    #[inline(always)]
    unsafe fn advance_afresh(&mut self) -> Flow {
        self.forget_latest();
        self.advance()
    }

    #[inline(always)]
    fn forget_latest(&mut self) {
        (self.latest, self.latest_real) = (MaybeUninit::uninit(), 0.0);
    }

    /// Finishes this instruction, then leaves for `exit`.
    #[inline(always)]
    unsafe fn advance_and(&mut self, exit: Exit) -> Flow {
        self.advance()?;
        Err(exit)
    }

    /// Every jump, call and return ends here, and only here can a time slice end.
    #[inline(always)]
    unsafe fn transfer(&mut self, to: *mut Cell) -> Flow {
        let fuel = self.limit.wrapping_sub(self.ip as isize + CELL);
        (self.ip, self.limit) = (to, fuel.wrapping_add(to as isize));
        if fuel <= 0 { unlikely(Exit::Checkpoint) } else { Ok(()) }
    }

    #[inline(always)]
    fn hold(&mut self, object: Object) {
        self.latest = MaybeUninit::new(object.0 as u64);
    }

    #[inline(always)]
    pub unsafe fn held(&self) -> Object {
        Object(self.latest.assume_init() as *mut u8)
    }
}

#[inline(always)]
fn unlikely<T>(exit: Exit) -> Flow<T> {
    std::hint::cold_path();
    Err(exit)
}

pub(super) type Threaded =
    unsafe fn(*mut Cell, *mut u8, *mut Vm, isize, MaybeUninit<u64>, f64) -> Exit;
pub(super) type Single = unsafe fn(*mut Cell, &mut Cpu) -> Exit;

unsafe fn threaded<S: Step>(
    ip: *mut Cell,
    fp: *mut u8,
    vm: *mut Vm,
    limit: isize,
    latest: MaybeUninit<u64>,
    latest_real: f64,
) -> Exit {
    let mut cpu = Cpu { ip, fp, vm, limit, latest, latest_real };
    match S::run(&mut cpu) {
        Ok(()) => dispatch(cpu),
        Err(exit) => detour(cpu.ip, cpu.fp, vm, cpu.limit, cpu.latest, exit),
    }
}

/// Takes `ip` apart from the other registers, so that the step need not wait to read it.
unsafe fn single<S: Step>(ip: *mut Cell, cpu: &mut Cpu) -> Exit {
    cpu.ip = ip;
    S::run(cpu).err().unwrap_or(Exit::Next)
}

#[inline(always)]
unsafe fn dispatch(cpu: Cpu) -> Exit {
    if cfg!(tail_calls) {
        return enter(cpu);
    }
    (*cpu.vm).cpu = cpu;
    Exit::Next
}

#[inline(always)]
unsafe fn enter(cpu: Cpu) -> Exit {
    (*cpu.vm).marker.set(cpu.ip, Doing::Running);
    ((*cpu.ip).threaded)(cpu.ip, cpu.fp, cpu.vm, cpu.limit, cpu.latest, cpu.latest_real)
}

/// Where threaded steps go for anything that needs a call, so that they themselves make none and
/// have no registers to save.
#[inline(never)]
unsafe fn detour(
    ip: *mut Cell,
    fp: *mut u8,
    vm: *mut Vm,
    limit: isize,
    latest: MaybeUninit<u64>,
    exit: Exit,
) -> Exit {
    let cpu = Cpu { ip, fp, vm, limit, latest, latest_real: 0.0 };
    if matches!(exit, Exit::Free | Exit::FreeFirst) {
        (*vm).marker.set(if exit == Exit::Free { ip.sub(1) } else { ip }, Doing::Freeing);
        (*vm).heap.free(cpu.held());
        return dispatch(cpu);
    }
    (*vm).cpu = cpu;
    if exit == Exit::Blocked {
        return exit;
    }
    match (*vm).resolve(exit) {
        Exit::Next | Exit::Again => dispatch(Cpu { vm, ..(*vm).cpu }),
        exit => exit,
    }
}

/// The threaded handler of a cell that a probe is watching.
pub(super) unsafe fn watched(
    ip: *mut Cell,
    fp: *mut u8,
    vm: *mut Vm,
    limit: isize,
    latest: MaybeUninit<u64>,
    latest_real: f64,
) -> Exit {
    (*vm).cpu = Cpu { ip, fp, vm, limit, latest, latest_real };
    Exit::Watched
}

impl Vm {
    /// Runs threaded code until it needs the scheduler.
    #[inline(always)]
    pub(super) unsafe fn run_threaded(&mut self) -> Exit {
        let vm = &raw mut *self;
        loop {
            match enter(Cpu { vm, ..(*vm).cpu }) {
                Exit::Next => {}
                exit => return exit,
            }
        }
    }

    /// Completes an instruction whose single handler gave `exit`.
    #[inline(never)]
    pub(super) unsafe fn finish_single(cpu: &mut Cpu, mut exit: Exit) -> Exit {
        loop {
            cpu.vm().cpu = *cpu;
            exit = cpu.vm().resolve(exit);
            *cpu = cpu.vm().cpu;
            if exit != Exit::Again {
                return exit;
            }
            exit = (cpu.cell().single)(cpu.ip, cpu);
        }
    }

    /// Deals with the exits that are part of an instruction's own work.
    #[inline(always)]
    unsafe fn resolve(&mut self, exit: Exit) -> Exit {
        let again = |done: Flow| done.err().unwrap_or(Exit::Again);
        match exit {
            Exit::Free | Exit::FreeFirst => {
                self.heap.free(self.cpu.held());
                if exit == Exit::Free { Exit::Next } else { Exit::Again }
            }
            Exit::Refill => {
                again(self.heap.refill(self.cpu.cell().data.header).map_err(Exit::from))
            }
            Exit::GrowStack => again(self.grow_stack()),
            Exit::LeaveModule => self.leave_module().err().unwrap_or(Exit::Next),
            exit => exit,
        }
    }
}

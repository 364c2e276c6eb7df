//! The replies of a host and a loader, kept so that they can be given again.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use cost_vm::code::Module;
use cost_vm::host::{Handle, Host, Reply, Request, Status};
use cost_vm::{LoadError, Loader};

const PAST_THE_END: &str = "the recording ends here";
/// The most bytes that a `u64` takes.
const LONGEST_LEB128: usize = 10;

type Loaded = Result<Module, LoadError>;

/// Replies are kept in several tracks, since each is more repetitive than their mixture.
#[derive(Clone, Copy)]
enum Track {
    Writes,
    /// A file may be removed as it closes, and a pause can bring that forward.
    Removals,
    Others,
}

impl Track {
    const COUNT: usize = 3;

    fn of(request: Request) -> Track {
        match request {
            Request::Write { .. } => Track::Writes,
            Request::RemoveOpen { .. } => Track::Removals,
            _ => Track::Others,
        }
    }
}

/// The same reply, several times over.
struct Repeat {
    reply: Reply,
    times: u64,
}

#[derive(Default)]
pub struct Tape {
    tracks: [Vec<Repeat>; Track::COUNT],
    /// The differences between readings of the clock, in LEB128: mostly a byte each.
    clock: Vec<u8>,
    loads: Vec<Loaded>,
    /// Standard output and standard error, as they were written.
    pub output: Vec<u8>,
    bytes: u64,
    limit: u64,
}

impl Tape {
    /// Whether it reached its limit, and so lacks the end of the run.
    pub fn is_cut(&self) -> bool {
        self.bytes > self.limit
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Once this has said no, it always does.
    fn has_room_for(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_add(bytes as u64);
        !self.is_cut()
    }

    fn keep_reply(&mut self, request: Request, reply: &Reply) {
        let shown = shown(request, reply);
        if !self.has_room_for(shown.len()) {
            return;
        }
        self.output.extend_from_slice(shown);
        // Whole writes are all alike, whatever their lengths.
        let reply = match (request, reply) {
            (Request::Write { data, .. }, &Reply::Number(n)) if n == data.len() as u64 => {
                &Reply::Done
            }
            _ => reply,
        };
        let track = Track::of(request) as usize;
        if let Some(run) = self.tracks[track].last_mut().filter(|run| run.reply == *reply) {
            run.times += 1;
        } else if self.has_room_for(size_of::<Repeat>() + heap_bytes(reply)) {
            self.tracks[track].push(Repeat { reply: reply.clone(), times: 1 });
        }
    }

    fn keep_tick(&mut self, difference: u64) {
        let mut encoded = [0; LONGEST_LEB128];
        let length = leb128::write::unsigned(&mut &mut encoded[..], difference).expect("it fits");
        if self.has_room_for(length) {
            self.clock.extend_from_slice(&encoded[..length]);
        }
    }

    fn keep_load(&mut self, loaded: &Loaded) {
        let text = loaded.as_ref().map_or_else(|e| e.message.len() + e.details.len(), |_| 0);
        if self.has_room_for(size_of::<Loaded>() + text) {
            self.loads.push(loaded.clone());
        }
    }
}

/// What a request put on the program's standard output or standard error.
fn shown<'a>(request: Request<'a>, reply: &Reply) -> &'a [u8] {
    match (request, reply) {
        (Request::Write { file: Handle::STDOUT | Handle::STDERR, data, .. }, &Reply::Number(n)) => {
            data.get(..n as usize).unwrap_or(data)
        }
        _ => &[],
    }
}

fn heap_bytes(reply: &Reply) -> usize {
    let status = |s: &Status| size_of::<Status>() + s.name.len() + s.owner.len() + s.group.len();
    match reply {
        Reply::Data(data) => data.len(),
        Reply::Text(text) | Reply::Failed(text) => text.len(),
        Reply::Status(one) => status(one),
        Reply::Listing(all) => all.iter().map(status).sum(),
        Reply::Variables(all) => all.iter().map(|(name, value)| name.len() + value.len()).sum(),
        Reply::Ready(files) => size_of_val(&files[..]),
        Reply::Done | Reply::Opened(_) | Reply::Number(_) | Reply::WouldBlock => 0,
    }
}

/// Fills a tape from the host and the loader that it has wrapped.
#[derive(Clone)]
pub struct Recorder {
    tape: Arc<Mutex<Tape>>,
    cover: Arc<OnceLock<Box<Cover>>>,
}

/// Does the work that it is given, out of a profiler's sight.
type Cover = dyn Fn(&mut dyn FnMut()) + Send + Sync;

impl Recorder {
    /// A recorder that keeps at most `limit` bytes. Past that the program runs on, unrecorded.
    pub fn new(limit: u64) -> Recorder {
        Recorder {
            tape: Arc::new(Mutex::new(Tape { limit, ..Tape::default() })),
            cover: Arc::default(),
        }
    }

    /// Has `cover` do the keeping of each reply from now on.
    pub fn work_under(&self, cover: impl Fn(&mut dyn FnMut()) + Send + Sync + 'static) {
        _ = self.cover.set(Box::new(cover));
    }

    pub fn host<H: Host>(&self, host: H) -> impl Host + use<H> {
        RecordingHost { host, recorder: self.clone(), clock: 0, is_cut: false }
    }

    pub fn loader<L: Loader>(&self, mut loader: L) -> impl Loader + use<L> {
        let recorder = self.clone();
        move |path: &str| {
            let loaded = loader.load(path);
            recorder.tape().keep_load(&loaded);
            loaded
        }
    }

    pub(super) fn finish(self) -> Tape {
        std::mem::take(&mut self.tape())
    }

    fn tape(&self) -> MutexGuard<'_, Tape> {
        self.tape.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct RecordingHost<H> {
    host: H,
    recorder: Recorder,
    clock: u64,
    is_cut: bool,
}

impl<H: Host> Host for RecordingHost<H> {
    fn request(&mut self, request: Request<'_>) -> Reply {
        let reply = self.host.request(request);
        // These two come whenever a run pauses, and tell the program nothing.
        if self.is_cut || matches!(request, Request::Close(_) | Request::Flush) {
            return reply;
        }
        let mut keep = || {
            let mut tape = self.recorder.tape();
            if let Request::Elapsed = request {
                let now = if let Reply::Number(now) = reply { now } else { 0 };
                tape.keep_tick(now.wrapping_sub(std::mem::replace(&mut self.clock, now)));
            } else {
                tape.keep_reply(request, &reply);
            }
            self.is_cut = tape.is_cut();
        };
        match self.recorder.cover.get() {
            Some(cover) => cover(&mut keep),
            None => keep(),
        }
        reply
    }
}

/// What a replaying VM's host and loader share with its owner.
#[derive(Default)]
pub struct Playhead {
    /// How much of [`Tape::output`] has been written.
    pub output: AtomicUsize,
    /// The VM's stop flag. It is set when the program asks for more than the tape has.
    pub stop: Arc<AtomicBool>,
}

impl Playhead {
    fn run_out(&self) -> String {
        self.stop.store(true, Ordering::Relaxed);
        PAST_THE_END.into()
    }
}

/// A host or a loader that answers from a tape and touches nothing.
pub struct Player {
    tape: Arc<Tape>,
    head: Arc<Playhead>,
    /// For each track, the next reply and how many of its repeats have been given.
    places: [(usize, u64); Track::COUNT],
    clock_place: usize,
    clock: u64,
    loads: usize,
}

impl Player {
    pub fn new(tape: &Arc<Tape>, head: &Arc<Playhead>) -> Player {
        let (tape, head) = (tape.clone(), head.clone());
        Player { tape, head, places: Default::default(), clock_place: 0, clock: 0, loads: 0 }
    }

    fn next_tick(&mut self) -> Option<Reply> {
        let mut rest = &self.tape.clock[self.clock_place..];
        self.clock = self.clock.wrapping_add(leb128::read::unsigned(&mut rest).ok()?);
        self.clock_place = self.tape.clock.len() - rest.len();
        Some(Reply::Number(self.clock))
    }

    fn next_reply(&mut self, request: Request) -> Option<Reply> {
        let track = Track::of(request) as usize;
        let (index, used) = self.places[track];
        let run = self.tape.tracks[track].get(index)?;
        self.places[track] = if used + 1 == run.times { (index + 1, 0) } else { (index, used + 1) };
        let reply = match (request, &run.reply) {
            (Request::Write { data, .. }, Reply::Done) => Reply::Number(data.len() as u64),
            (_, reply) => reply.clone(),
        };
        self.head.output.fetch_add(shown(request, &reply).len(), Ordering::Relaxed);
        Some(reply)
    }
}

impl Host for Player {
    fn request(&mut self, request: Request<'_>) -> Reply {
        let reply = match request {
            Request::Close(_) | Request::Flush => Some(Reply::Done),
            Request::Elapsed => self.next_tick(),
            _ => self.next_reply(request),
        };
        reply.unwrap_or_else(|| Reply::Failed(self.head.run_out()))
    }
}

impl Loader for Player {
    fn load(&mut self, _path: &str) -> Loaded {
        self.loads += 1;
        let missing = || Err(LoadError { message: self.head.run_out(), ..LoadError::default() });
        self.tape.loads.get(self.loads - 1).cloned().unwrap_or_else(missing)
    }
}

//! Everything that a VM asks of the world outside it.
//!
//! Files, streams and clocks are reached only through [`Host::request`], and both question and
//! answer are plain data. So a host that records its replies can replay a run exactly.
//! [`OsHost`] answers from the operating system, and starts with nothing granted.

mod os;
mod output;
#[cfg(not(unix))]
mod portable;
mod stream;
#[cfg(unix)]
mod unix;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use os::OsHost;
#[cfg(not(unix))]
use portable as platform;
#[cfg(unix)]
use unix as platform;

/// How long a wait may go without looking at the stop flag.
const STOP_INTERVAL: Duration = Duration::from_millis(20);

/// The cause that a host gives for a missing file. Limbo programs look for these words.
pub const NOT_FOUND: &str = "file does not exist";
/// The cause that a host gives when it can open no more files. The VM then closes those that only
/// garbage holds, and asks again.
pub const NO_DESCRIPTORS: &str = "no free file descriptors";

/// The world outside a VM.
pub trait Host: Send {
    /// Answers with the reply named on the request's variant, or with [`Reply::Failed`].
    fn request(&mut self, request: Request<'_>) -> Reply;

    /// Receives the VM's stop flag, for a host whose requests can wait a long time.
    fn set_stop_flag(&mut self, _flag: &Arc<AtomicBool>) {}
}

impl Host for Box<dyn Host> {
    fn request(&mut self, request: Request<'_>) -> Reply {
        (**self).request(request)
    }

    fn set_stop_flag(&mut self, flag: &Arc<AtomicBool>) {
        (**self).set_stop_flag(flag);
    }
}

/// The host's name for an open file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub u32);

/// The standard streams need no opening and are never closed.
impl Handle {
    pub const STDIN: Handle = Handle(0);
    pub const STDOUT: Handle = Handle(1);
    pub const STDERR: Handle = Handle(2);
}

/// Which way data moves, as the VM sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Read,
    Write,
}

/// How to open a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub read: bool,
    pub write: bool,
    pub truncate: bool,
    /// Make the file if it is missing, with those of these permission bits that its directory has.
    pub create: Option<u32>,
    /// Fail unless the file is made by this call.
    pub exclusive: bool,
}

/// What is known of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// The last part of the path. The host fills it in only in a listing.
    pub name: String,
    pub owner: String,
    pub group: String,
    pub device: u64,
    /// Unique among the files of one device.
    pub identity: u64,
    pub is_directory: bool,
    pub permissions: u32,
    /// In seconds since 1970.
    pub accessed: i64,
    /// In seconds since 1970.
    pub modified: i64,
    pub length: u64,
}

impl Status {
    /// The same for all names of one file.
    pub fn id(&self) -> (u64, u64) {
        (self.device, self.identity)
    }
}

/// What to alter about a file; `None` leaves that part as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// A new name in the same directory.
    pub name: Option<String>,
    pub owner: Option<String>,
    pub group: Option<String>,
    pub permissions: Option<u32>,
    /// In seconds since 1970.
    pub accessed: Option<i64>,
    /// In seconds since 1970.
    pub modified: Option<i64>,
    pub length: Option<u64>,
}

/// A question for the host. Paths are absolute and hold no `.` or `..`.
#[derive(Clone, Copy, Debug)]
pub enum Request<'a> {
    /// Gives [`Reply::Opened`].
    Open { path: &'a str, access: Access },
    /// Gives [`Reply::Done`].
    Close(Handle),
    /// Reads at `offset`, or at the file's own. Gives [`Reply::Data`], empty at the end, or
    /// [`Reply::WouldBlock`].
    Read { file: Handle, count: usize, offset: Option<u64> },
    /// Gives the [`Reply::Number`] of bytes taken, or [`Reply::WouldBlock`].
    Write { file: Handle, data: &'a [u8], offset: Option<u64> },
    /// Gives the new offset as a [`Reply::Number`].
    Seek { file: Handle, to: std::io::SeekFrom },
    /// Sends on any output that the host has held back. Gives [`Reply::Done`].
    Flush,
    /// Gives [`Reply::Status`].
    Stat(&'a str),
    /// Gives [`Reply::Status`].
    StatOpen(Handle),
    /// The entries of a directory, as a [`Reply::Listing`].
    List(&'a str),
    /// Gives [`Reply::Done`].
    MakeDirectory { path: &'a str, permissions: u32 },
    /// Removes a file or an empty directory. Gives [`Reply::Done`].
    Remove(&'a str),
    /// Removes `path` if it still names this open file. Gives [`Reply::Done`].
    RemoveOpen { file: Handle, path: &'a str },
    /// Gives [`Reply::Done`].
    Change { path: &'a str, changes: &'a Changes },
    /// Changes an open file that has no known path, in all but its name. Gives [`Reply::Done`].
    ChangeOpen { file: Handle, changes: &'a Changes },
    /// Where relative paths start, as [`Reply::Text`].
    WorkingDirectory,
    /// Gives [`Reply::Variables`].
    Environment,
    /// Nanoseconds on a clock that never goes back, as a [`Reply::Number`].
    Elapsed,
    /// Microseconds since 1970, as a [`Reply::Number`].
    TimeOfDay,
    /// This many unpredictable bytes, as [`Reply::Data`].
    Random(usize),
    /// Gives the same text back as [`Reply::Text`]. Measurements that the program reads of
    /// itself pass through here, so that a replay can show it what it saw the first time.
    Witness(&'a str),
    /// Returns once one of `files` is ready, [`Request::Elapsed`] has reached `until`, or `stop`
    /// is set. Gives [`Reply::Ready`].
    Wait { files: &'a [(Handle, Direction)], until: Option<u64>, stop: &'a AtomicBool },
}

/// The host's answer to a [`Request`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Done,
    Opened(Handle),
    Number(u64),
    Data(Vec<u8>),
    Text(String),
    Status(Box<Status>),
    Listing(Vec<Status>),
    Variables(Vec<(String, String)>),
    Ready(Vec<(Handle, Direction)>),
    /// Ask again once [`Request::Wait`] finds the file ready.
    WouldBlock,
    /// The cause, which becomes the thread's error string.
    Failed(String),
}

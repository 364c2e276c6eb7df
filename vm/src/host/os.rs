//! A host that answers from the operating system, as far as it has been allowed to.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, UNIX_EPOCH};

use slab::Slab;

use super::output::Output;
use super::platform::{self, Files};
use super::stream::Stream;
use super::{Direction, Handle, Host, NO_DESCRIPTORS, Reply, Request, STOP_INTERVAL, Status};

/// The operating system, behind a list of grants. Clocks, sleeping and randomness need none.
///
/// ```
/// use cost_vm::host::OsHost;
///
/// let sealed = OsHost::new();
/// let confined = OsHost::new().stdout(std::io::sink()).directory(std::env::temp_dir())?;
/// let trusted = OsHost::unrestricted();
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct OsHost {
    started: Instant,
    stdin: Option<Stream>,
    stdout: Output,
    stderr: Output,
    /// Indexed by handle, less the standard three.
    opened: Slab<Stream>,
    files: Files,
    environment: Environment,
    /// Whether [`OsHost::abandon_output_on`] has chosen a flag in place of the VM's.
    has_own_flag: bool,
}

enum Environment {
    Given(Vec<(String, String)>),
    Inherited,
}

const FIRST_OPENED: u32 = 3;

impl Default for OsHost {
    fn default() -> OsHost {
        OsHost::new()
    }
}

impl OsHost {
    /// Grants no file, no standard stream and no environment.
    pub fn new() -> OsHost {
        OsHost {
            started: Instant::now(),
            stdin: None,
            stdout: Output::default(),
            stderr: Output::default(),
            opened: Slab::new(),
            files: Files::default(),
            environment: Environment::Given(Vec::new()),
            has_own_flag: false,
        }
    }

    /// Grants all that this process has: its files, standard streams and environment.
    pub fn unrestricted() -> OsHost {
        let host = OsHost::new().process_stdin().process_stdout().stderr(io::stderr());
        host.all_files().process_environment()
    }

    /// Grants this process's standard input.
    pub fn process_stdin(mut self) -> OsHost {
        let stdin = io::stdin();
        self.stdin = Some(platform::file_behind(&stdin).map_or(Stream::Stdin(stdin), Stream::new));
        self
    }

    /// Makes `file` the standard input.
    pub fn stdin_file(mut self, file: File) -> OsHost {
        self.stdin = Some(Stream::new(file));
        self
    }

    /// Makes `bytes` the standard input.
    pub fn stdin_bytes(mut self, bytes: impl Into<Vec<u8>>) -> OsHost {
        self.stdin = Some(Stream::Bytes(Cursor::new(bytes.into())));
        self
    }

    /// Grants this process's standard output, buffered unless it is a terminal.
    pub fn process_stdout(mut self) -> OsHost {
        self.stdout.connect(io::stdout(), !io::stdout().is_terminal());
        self
    }

    /// Sends standard output to `sink`, through a buffer that is flushed every few milliseconds.
    ///
    /// The stop flag ends a wait for the reader of a pipe, socket or terminal. It cannot interrupt
    /// a `Write` of your own.
    pub fn stdout(mut self, sink: impl Write + Send + 'static) -> OsHost {
        self.stdout.connect(sink, true);
        self
    }

    /// Calls `hook` when standard output first fails, as it does when a pipe's reader has gone.
    /// From then on the program's writes to it give -1.
    pub fn on_stdout_error(mut self, hook: impl FnMut(&io::Error) + Send + 'static) -> OsHost {
        self.stdout.on_error = Some(Box::new(hook));
        self
    }

    /// Stops waiting for a stalled reader of standard output or standard error when `flag` is set,
    /// and not when the VM's stop flag is. This is for a host that also stops the VM just to look.
    pub fn abandon_output_on(mut self, flag: &Arc<AtomicBool>) -> OsHost {
        self.has_own_flag = false;
        self.set_stop_flag(flag);
        self.has_own_flag = true;
        self
    }

    /// Sends standard error to `sink`, unbuffered.
    pub fn stderr(mut self, sink: impl Write + Send + 'static) -> OsHost {
        self.stderr.connect(sink, false);
        self
    }

    /// Grants every file that this process can reach.
    pub fn all_files(mut self) -> OsHost {
        self.files.grant_all();
        self
    }

    /// Grants reading and writing under `path`; neither `..` nor a link leads out of it.
    /// Relative paths start in the first directory granted.
    pub fn directory(mut self, path: impl AsRef<Path>) -> io::Result<OsHost> {
        self.files.grant(path.as_ref())?;
        Ok(self)
    }

    /// Lets the files under `tree` be read as if it were at `/`. They hide the host's files of the
    /// same paths, and cannot be changed.
    pub fn root(mut self, tree: impl AsRef<Path>) -> io::Result<OsHost> {
        self.files.set_tree(tree.as_ref())?;
        Ok(self)
    }

    /// Grants this process's environment variables.
    pub fn process_environment(mut self) -> OsHost {
        self.environment = Environment::Inherited;
        self
    }

    /// Makes `variables` the environment.
    pub fn environment(mut self, variables: impl IntoIterator<Item = (String, String)>) -> OsHost {
        self.environment = Environment::Given(variables.into_iter().collect());
        self
    }

    fn answer(&mut self, request: Request) -> io::Result<Reply> {
        let done = |()| Reply::Done;
        Ok(match request {
            Request::Open { .. } if self.opened.len() >= platform::max_open_files() => {
                Reply::Failed(NO_DESCRIPTORS.into())
            }
            Request::Open { path, access } => {
                let stream = Stream::new(self.files.open(path.as_ref(), access)?);
                Reply::Opened(Handle(self.opened.insert(stream) as u32 + FIRST_OPENED))
            }
            Request::Close(file) => {
                slot(file).and_then(|slot| self.opened.try_remove(slot));
                Reply::Done
            }
            Request::Read { file, count, offset } => {
                Reply::Data(self.stream(file)?.read(count, offset)?)
            }
            Request::Write { file, data, offset } => {
                Reply::Number(self.write(file, data, offset)? as u64)
            }
            Request::Seek { file: file @ (Handle::STDOUT | Handle::STDERR), to } => {
                Reply::Number(self.stream(file).or(Err(ErrorKind::NotSeekable))?.seek(to)?)
            }
            Request::Seek { file, to } => Reply::Number(self.stream(file)?.seek(to)?),
            Request::Flush => Reply::Done,
            Request::Stat(path) => Reply::Status(self.files.stat(path.as_ref())?.into()),
            Request::StatOpen(file) => Reply::Status(self.stat_open(file)?.into()),
            Request::List(path) => Reply::Listing(self.files.list(path.as_ref())?),
            Request::MakeDirectory { path, permissions } => {
                self.files.make_directory(path.as_ref(), permissions).map(done)?
            }
            Request::Remove(path) => self.files.remove(path.as_ref()).map(done)?,
            Request::RemoveOpen { file, path } => {
                if self.stat_open(file)?.id() == self.files.stat(path.as_ref())?.id() {
                    self.files.remove(path.as_ref())?;
                }
                Reply::Done
            }
            Request::Change { path, changes } => {
                self.files.change(path.as_ref(), changes).map(done)?
            }
            Request::ChangeOpen { file, changes } => {
                let file = self.file(file).ok_or(ErrorKind::PermissionDenied)?;
                self.files.change_open(file, changes).map(done)?
            }
            Request::WorkingDirectory => {
                Reply::Text(self.files.working_directory()?.to_string_lossy().into())
            }
            Request::Environment => Reply::Variables(self.variables()),
            Request::Elapsed => Reply::Number(self.started.elapsed().as_nanos() as u64),
            Request::TimeOfDay => {
                Reply::Number(UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64)
            }
            Request::Random(count) => {
                let mut bytes = vec![0; count];
                platform::fill_random(&mut bytes).map(|()| Reply::Data(bytes))?
            }
            Request::Witness(text) => Reply::Text(text.into()),
            Request::Wait { files, until, stop } => Reply::Ready(self.wait(files, until, stop)),
        })
    }

    fn stream(&mut self, file: Handle) -> io::Result<&mut Stream> {
        let stream = match file {
            Handle::STDIN => self.stdin.as_mut(),
            Handle::STDOUT => self.stdout.stream_mut(),
            Handle::STDERR => self.stderr.stream_mut(),
            _ => slot(file).and_then(|slot| self.opened.get_mut(slot)),
        };
        stream.ok_or(ErrorKind::PermissionDenied.into())
    }

    fn file(&self, file: Handle) -> Option<&File> {
        let stream = match file {
            Handle::STDIN => self.stdin.as_ref(),
            Handle::STDOUT => self.stdout.stream(),
            Handle::STDERR => self.stderr.stream(),
            _ => slot(file).and_then(|slot| self.opened.get(slot)),
        };
        stream?.file()
    }

    fn write(&mut self, file: Handle, data: &[u8], offset: Option<u64>) -> io::Result<usize> {
        if offset.is_some() && matches!(self.stream(file), Ok(Stream::Regular(_))) {
            return self.stream(file)?.write(data, offset);
        }
        match file {
            Handle::STDOUT => self.stdout.write(data),
            Handle::STDERR => self.stderr.write(data),
            _ => self.stream(file)?.write(data, None),
        }
    }

    fn stat_open(&self, handle: Handle) -> io::Result<Status> {
        match self.file(handle) {
            Some(file) => self.files.stat_open(file),
            None => Ok(Status { permissions: 0o666, ..Status::default() }),
        }
    }

    fn variables(&self) -> Vec<(String, String)> {
        let text = |os: std::ffi::OsString| os.to_string_lossy().into_owned();
        match &self.environment {
            Environment::Given(variables) => variables.clone(),
            Environment::Inherited => {
                std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect()
            }
        }
    }

    fn wait(
        &self,
        files: &[(Handle, Direction)],
        until: Option<u64>,
        stop: &AtomicBool,
    ) -> Vec<(Handle, Direction)> {
        let watch =
            |&(handle, direction): &(Handle, Direction)| Some((self.file(handle)?, direction));
        let Some(watched) = files.iter().map(watch).collect::<Option<Vec<_>>>() else {
            return files.to_vec();
        };
        let deadline = until.map_or(Duration::MAX, Duration::from_nanos);
        loop {
            let left = deadline.saturating_sub(self.started.elapsed());
            let ready = platform::ready(&watched, left.min(STOP_INTERVAL));
            if ready.contains(&true) || left.is_zero() || stop.load(Ordering::Relaxed) {
                let results = files.iter().zip(ready);
                return results.filter_map(|(&file, ready)| ready.then_some(file)).collect();
            }
        }
    }
}

impl Host for OsHost {
    fn request(&mut self, request: Request<'_>) -> Reply {
        if can_reveal_order(request) {
            // A failure reaches the program at its next write.
            let _ = (self.stdout.flush(), self.stderr.flush());
        }
        self.answer(request).unwrap_or_else(|error| match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::Interrupted => Reply::WouldBlock,
            _ => Reply::Failed(describe(&error)),
        })
    }

    fn set_stop_flag(&mut self, flag: &Arc<AtomicBool>) {
        if !self.has_own_flag {
            (self.stdout.stop, self.stderr.stop) = (Some(flag.clone()), Some(flag.clone()));
        }
    }
}

/// Whether anyone could tell, from this request, that earlier output had been held back.
fn can_reveal_order(request: Request) -> bool {
    !matches!(
        request,
        Request::Write { file: Handle::STDOUT, offset: None, .. }
            | Request::Read { .. }
            | Request::Seek { file: Handle::STDIN | Handle(FIRST_OPENED..), .. }
            | Request::Elapsed
            | Request::TimeOfDay
    )
}

fn slot(file: Handle) -> Option<usize> {
    file.0.checked_sub(FIRST_OPENED).map(|slot| slot as usize)
}

/// An error in Inferno's words, since programs test for them.
fn describe(error: &io::Error) -> String {
    let words = match error.kind() {
        _ if platform::is_out_of_descriptors(error) => NO_DESCRIPTORS,
        ErrorKind::NotFound => super::NOT_FOUND,
        ErrorKind::AlreadyExists => "file already exists",
        ErrorKind::PermissionDenied => "permission denied",
        ErrorKind::IsADirectory => "file is a directory",
        ErrorKind::NotSeekable => "seek on a stream",
        ErrorKind::BrokenPipe => "write on closed pipe",
        _ => &error.to_string().to_lowercase(),
    };
    words.split(" (os error").next().unwrap_or(words).to_owned()
}

//! Opening, closing, describing and changing files.

use super::device::Device;
use super::path::{join, last_name};
use super::pipe::End;
use super::waiters::Event;
use super::{BAD_ARGUMENT, DENIED, Descriptor, NOT_DIRECTORY, Outcome, System, WRONG_USE, error};
use crate::host::{Access, Changes, Direction, Handle, Reply, Request, Status};

const OTRUNC: i32 = 16;
const ORCLOSE: i32 = 64;
const OEXCL: i32 = 0x1000;

/// What reads and writes of an open file reach.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Host(Handle),
    Pipe(End),
    Device(Device),
}

/// One opening of a file. Descriptors made by `dup` share it, and so its offset.
pub(super) struct OpenFile {
    pub target: Target,
    pub path: String,
    pub access: Access,
    remove_on_close: bool,
    /// Of a device or a directory. The host keeps the offsets of its own files.
    pub offset: u64,
    /// The text of a device that must not change between one read and the next.
    pub snapshot: Option<String>,
}

impl OpenFile {
    pub fn new(target: Target, path: String, access: Access) -> OpenFile {
        OpenFile { target, path, access, remove_on_close: false, offset: 0, snapshot: None }
    }

    pub fn standard(handle: Handle) -> OpenFile {
        let read = handle == Handle::STDIN;
        let access = Access { read, write: !read, ..Access::default() };
        OpenFile::new(Target::Host(handle), "/dev/cons".into(), access)
    }

    pub fn pipe(end: End) -> OpenFile {
        let access = Access { read: true, write: true, ..Access::default() };
        OpenFile::new(Target::Pipe(end), "#|/data".into(), access)
    }
}

fn access_of(mode: i32) -> Outcome<Access> {
    if mode & !(3 | OTRUNC | ORCLOSE | OEXCL) != 0 {
        return Err(BAD_ARGUMENT);
    }
    let (read, write) = (mode & 3 != 1, matches!(mode & 3, 1 | 2));
    Ok(Access { read, write, truncate: mode & OTRUNC != 0, ..Access::default() })
}

/// The calls that `$Sys` makes. `mode` is `OREAD` or its kin.
impl System {
    pub(crate) fn open(&mut self, thread: u32, path: &str, mode: i32) -> Outcome<Descriptor> {
        self.open_as(thread, path, access_of(mode)?, mode)
    }

    pub(crate) fn create(
        &mut self,
        thread: u32,
        path: &str,
        mode: i32,
        permissions: u32,
    ) -> Outcome<Descriptor> {
        let (create, exclusive) = (Some(permissions), mode & OEXCL != 0);
        let access = Access { create, exclusive, truncate: true, ..access_of(mode)? };
        self.open_as(thread, path, access, mode)
    }

    pub(crate) fn create_directory(
        &mut self,
        thread: u32,
        path: &str,
        mode: i32,
        permissions: u32,
    ) -> Outcome<Descriptor> {
        let path = &self.resolve(thread, path)?;
        if access_of(mode)?.write || Device::at(path).is_some() {
            return Err(DENIED);
        }
        self.ask_done(Request::MakeDirectory { path, permissions })?;
        self.open(thread, path, mode)
    }

    fn open_as(
        &mut self,
        thread: u32,
        path: &str,
        access: Access,
        mode: i32,
    ) -> Outcome<Descriptor> {
        let path = self.resolve(thread, path)?;
        let target = match Device::at(&path) {
            Some(Device::Descriptor(number)) => return self.fildes(thread, number),
            Some(device) => self.open_device(thread, device, &path, access)?,
            None => match self.host.request(Request::Open { path: &path, access }) {
                Reply::Opened(handle) => Target::Host(handle),
                other => return Err(other.into()),
            },
        };
        let remove_on_close = mode & ORCLOSE != 0 && matches!(target, Target::Host(_));
        self.install(thread, OpenFile { remove_on_close, ..OpenFile::new(target, path, access) })
    }

    pub(crate) fn pipe(&mut self, thread: u32) -> Outcome<[Descriptor; 2]> {
        match self.pipes.open().map(|end| self.install(thread, OpenFile::pipe(end))) {
            [Ok(first), Ok(second)] => Ok([first, second]),
            [Err(failure), other] | [other, Err(failure)] => {
                other.into_iter().for_each(|descriptor| self.release(descriptor.resource));
                Err(failure)
            }
        }
    }

    pub(super) fn close(&mut self, file: OpenFile) {
        match file.target {
            Target::Host(Handle::STDIN | Handle::STDOUT | Handle::STDERR) | Target::Device(_) => {}
            Target::Host(handle) => {
                self.waiters.wake_all(Event::Host(handle, Direction::Read));
                self.waiters.wake_all(Event::Host(handle, Direction::Write));
                self.host.request(Request::Close(handle));
                if file.remove_on_close {
                    self.host.request(Request::Remove(&file.path));
                }
            }
            Target::Pipe(end) => self.pipes.close(end, &mut self.waiters),
        }
    }

    pub(crate) fn remove(&mut self, thread: u32, path: &str) -> Outcome<()> {
        let path = self.resolve(thread, path)?;
        match Device::at(&path) {
            Some(Device::Variable) => self.remove_variable(thread, last_name(&path)),
            Some(_) => Err(DENIED),
            None => self.ask_done(Request::Remove(&path)),
        }
    }

    pub(crate) fn path_of(&self, thread: u32, number: i32) -> Outcome<String> {
        Ok(self.files[self.file_at(thread, number)?].path.clone())
    }

    pub(crate) fn stat(&mut self, thread: u32, path: &str) -> Outcome<Status> {
        let path = self.resolve(thread, path)?;
        match Device::at(&path) {
            Some(device) => self.stat_device(thread, device, &path),
            None => self.ask_status(Request::Stat(&path), &path),
        }
    }

    pub(crate) fn stat_open(&mut self, thread: u32, number: i32) -> Outcome<Status> {
        let file = &self.files[self.file_at(thread, number)?];
        let path = file.path.clone();
        match file.target {
            Target::Host(handle) => self.ask_status(Request::StatOpen(handle), &path),
            Target::Device(device) => self.stat_device(thread, device, &path),
            Target::Pipe(end) => {
                let (name, length) = (last_name(&path).into(), self.pipes.unread(end) as u64);
                Ok(Status { name, length, permissions: 0o660, ..Status::default() })
            }
        }
    }

    fn ask_status(&mut self, request: Request, path: &str) -> Outcome<Status> {
        match self.host.request(request) {
            Reply::Status(status) => Ok(Status { name: last_name(path).into(), ..*status }),
            other => Err(other.into()),
        }
    }

    /// All of a directory's entries the first time, and none after that.
    pub(crate) fn list(&mut self, thread: u32, number: i32) -> Outcome<Vec<Status>> {
        let id = self.file_at(thread, number)?;
        let file = &self.files[id];
        let listing = match file.target {
            _ if !file.access.read => return Err(WRONG_USE),
            Target::Pipe(_) => return Err(NOT_DIRECTORY),
            _ if file.offset > 0 => Vec::new(),
            Target::Device(device) => self.list_device(thread, device, &file.path.clone())?,
            Target::Host(_) => match self.host.request(Request::List(&file.path)) {
                Reply::Listing(listing) => listing,
                other => return Err(other.into()),
            },
        };
        self.files[id].offset = 1;
        Ok(listing)
    }

    pub(crate) fn change(&mut self, thread: u32, path: &str, changes: &Changes) -> Outcome<()> {
        let path = &self.resolve(thread, path)?;
        if Device::at(path).is_some() {
            return Err(DENIED);
        }
        if changes
            .name
            .as_ref()
            .is_some_and(|name| name.contains('/') || matches!(&**name, "." | ".."))
        {
            return Err(error("bad character in file name"));
        }
        self.ask_done(Request::Change { path, changes })
    }

    pub(crate) fn change_open(
        &mut self,
        thread: u32,
        number: i32,
        changes: &Changes,
    ) -> Outcome<()> {
        let id = self.file_at(thread, number)?;
        let path = self.files[id].path.clone();
        self.change(thread, &path, changes)?;
        if let Some(name) = &changes.name {
            self.files[id].path = join(&join(&path, ".."), name);
        }
        Ok(())
    }
}

//! Opening, closing, describing and changing files.

use super::device::Device;
use super::namespace::{MAX_PATH, last_name, sibling};
use super::pipe::End;
use super::waiters::Wait;
use super::{
    BAD_ARGUMENT, DENIED, Descriptor, NOT_DIRECTORY, SysError, SysResult, System, WRONG_USE, error,
};
use crate::budget::{Budget, Charge};
use crate::host::{Access, Changes, Direction, Handle, Reply, Request, Status};

const OTRUNC: i32 = 16;
const ORCLOSE: i32 = 64;
const OEXCL: i32 = 0x1000;

const GONE: SysError = error("the open file is no longer at its path");

/// What an open file takes apart from its path, with its share of a pipe or of the host's tables.
pub(super) const OPEN_FILE_BYTES: usize = 512;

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
    /// Where it was opened. This follows renaming by the program, but not by other processes.
    pub path: String,
    pub access: Access,
    remove_on_close: bool,
    /// Of a device or a directory. The host keeps the offsets of its own files.
    pub offset: u64,
    /// The text of a device that must not change between one read and the next.
    pub snapshot: Option<String>,
    charge: Charge,
}

impl OpenFile {
    fn new(target: Target, path: String, access: Access, charge: Charge) -> OpenFile {
        OpenFile { target, path, access, remove_on_close: false, offset: 0, snapshot: None, charge }
    }

    pub fn standard(handle: Handle, budget: &Budget) -> OpenFile {
        let read = handle == Handle::STDIN;
        let access = Access { read, write: !read, ..Access::default() };
        OpenFile::new(Target::Host(handle), "/dev/cons".into(), access, budget.account())
    }

    /// `charge` is for [`OPEN_FILE_BYTES`].
    pub fn pipe(end: End, charge: Charge) -> OpenFile {
        let access = Access { read: true, write: true, ..Access::default() };
        OpenFile::new(Target::Pipe(end), "#|/data".into(), access, charge)
    }

    pub fn set_snapshot(&mut self, text: String) -> SysResult<()> {
        self.charge.resize(OPEN_FILE_BYTES + self.path.len() + text.len())?;
        self.snapshot = Some(text);
        Ok(())
    }
}

fn access_of(mode: i32) -> SysResult<Access> {
    if mode & !(3 | OTRUNC | ORCLOSE | OEXCL) != 0 {
        return Err(BAD_ARGUMENT);
    }
    let (read, write) = (mode & 3 != 1, matches!(mode & 3, 1 | 2));
    Ok(Access { read, write, truncate: mode & OTRUNC != 0, ..Access::default() })
}

struct DirectoryMade;

/// The calls that `$Sys` makes. `mode` is `OREAD` or its kin.
impl System {
    pub(crate) fn open(&mut self, thread: u32, path: &str, mode: i32) -> SysResult<Descriptor> {
        if mode & OEXCL != 0 {
            return Err(BAD_ARGUMENT);
        }
        self.open_as(thread, path, access_of(mode)?, mode)
    }

    pub(crate) fn create(
        &mut self,
        thread: u32,
        path: &str,
        mode: i32,
        permissions: u32,
    ) -> SysResult<Descriptor> {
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
    ) -> SysResult<Descriptor> {
        let resolved = &self.resolve(thread, path)?;
        if access_of(mode)?.write || Device::at(resolved).is_some() {
            return Err(DENIED);
        }
        // If the opening lacks a descriptor, the call is made again with the directory there.
        if self.take_progress::<DirectoryMade>(thread).is_none() {
            self.ask_done(Request::MakeDirectory { path: resolved, permissions })?;
        }
        self.open(thread, path, mode & !OEXCL).inspect_err(|error| {
            if matches!(error, SysError::NoDescriptors | SysError::OutOfMemory) {
                self.keep_progress(thread, DirectoryMade);
            }
        })
    }

    fn open_as(
        &mut self,
        thread: u32,
        path: &str,
        access: Access,
        mode: i32,
    ) -> SysResult<Descriptor> {
        let path = self.resolve(thread, path)?;
        let device = Device::at(&path);
        if let Some(Device::Descriptor(number)) = device {
            return self.fildes(thread, number);
        }
        let number = self.free_number(thread)?;
        let charge = self.budget.charge(OPEN_FILE_BYTES + path.len())?;
        let target = match device {
            Some(_) if mode & ORCLOSE != 0 => {
                return Err(error("ORCLOSE is not supported on a device"));
            }
            Some(device) => self.open_device(thread, device, &path, access)?,
            None => match self.host.request(Request::Open { path: &path, access }) {
                Reply::Opened(handle) => Target::Host(handle),
                other => return Err(other.into()),
            },
        };
        let mut file = OpenFile::new(target, path, access, charge);
        file.remove_on_close = mode & ORCLOSE != 0;
        let file = self.files.insert(file);
        Ok(self.install(thread, number, file))
    }

    pub(crate) fn pipe(&mut self, thread: u32) -> SysResult<[Descriptor; 2]> {
        let charges = [self.budget.charge(OPEN_FILE_BYTES)?, self.budget.charge(OPEN_FILE_BYTES)?];
        let mut ends = self.pipes.open().into_iter().zip(charges);
        let mut install = || {
            let (end, charge) = ends.next().expect("a pipe has two ends");
            let file = self.files.insert(OpenFile::pipe(end, charge));
            let number = self.free_number(thread).inspect_err(|_| self.release_file(file))?;
            Ok(self.install(thread, number, file))
        };
        match [install(), install()] {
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
                self.waiters.wake_all(Wait::Host(handle, Direction::Read));
                self.waiters.wake_all(Wait::Host(handle, Direction::Write));
                if file.remove_on_close {
                    self.host.request(Request::RemoveOpen { file: handle, path: &file.path });
                }
                self.host.request(Request::Close(handle));
            }
            Target::Pipe(end) => self.pipes.close(end, &mut self.waiters),
        }
    }

    /// Removes the files that were opened with `ORCLOSE` and never closed.
    pub fn remove_temporary_files(&mut self) {
        for id in self.files.ids() {
            let file = &mut self.files[id];
            if let (Target::Host(handle), true) =
                (file.target, std::mem::take(&mut file.remove_on_close))
            {
                self.host.request(Request::RemoveOpen { file: handle, path: &file.path });
            }
        }
    }

    pub(crate) fn remove(&mut self, thread: u32, path: &str) -> SysResult<()> {
        let path = self.resolve(thread, path)?;
        match Device::at(&path) {
            Some(Device::Variable) => self.remove_variable(thread, last_name(&path)),
            Some(_) => Err(DENIED),
            None => self.ask_done(Request::Remove(&path)),
        }
    }

    pub(crate) fn path_of(&self, thread: u32, number: i32) -> SysResult<String> {
        Ok(self.files[self.file_at(thread, number)?].path.clone())
    }

    pub(crate) fn stat(&mut self, thread: u32, path: &str) -> SysResult<Status> {
        let path = self.resolve(thread, path)?;
        match Device::at(&path) {
            Some(device) => self.stat_device(thread, device, &path),
            None => self.ask_status(Request::Stat(&path), &path),
        }
    }

    pub(crate) fn stat_open(&mut self, thread: u32, number: i32) -> SysResult<Status> {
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

    fn ask_status(&mut self, request: Request, path: &str) -> SysResult<Status> {
        match self.host.request(request) {
            Reply::Status(status) => Ok(Status { name: last_name(path).into(), ..*status }),
            other => Err(other.into()),
        }
    }

    /// All of a directory's entries the first time, and none after that.
    pub(crate) fn list(&mut self, thread: u32, number: i32) -> SysResult<Vec<Status>> {
        let id = self.file_at(thread, number)?;
        let (file, path) = (&self.files[id], &self.files[id].path.clone());
        let listing = match file.target {
            _ if !file.access.read => return Err(WRONG_USE),
            Target::Pipe(_) => return Err(NOT_DIRECTORY),
            _ if file.offset > 0 => Vec::new(),
            Target::Device(device) => self.list_device(thread, device, path)?,
            Target::Host(handle) => self.list_host(handle, path)?,
        };
        self.files[id].offset = 1;
        Ok(listing)
    }

    fn list_host(&mut self, file: Handle, path: &str) -> SysResult<Vec<Status>> {
        if !self.is_still_at(file, path) {
            let is_directory = self.ask_status(Request::StatOpen(file), path)?.is_directory;
            return Err(if is_directory { GONE } else { NOT_DIRECTORY });
        }
        match self.host.request(Request::List(path)) {
            Reply::Listing(listing) => Ok(listing),
            other => Err(other.into()),
        }
    }

    /// Whether `path` names this open file, and not another that has taken its place.
    fn is_still_at(&mut self, file: Handle, path: &str) -> bool {
        let mut identity = |request| Some(self.ask_status(request, path).ok()?.id());
        let open = identity(Request::StatOpen(file));
        open.is_some() && open == identity(Request::Stat(path))
    }

    pub(crate) fn change(&mut self, thread: u32, path: &str, changes: &Changes) -> SysResult<()> {
        let path = self.resolve(thread, path)?;
        self.change_at(&path, changes)
    }

    fn change_at(&mut self, path: &str, changes: &Changes) -> SysResult<()> {
        if Device::at(path).is_some() {
            return Err(DENIED);
        }
        let is_bad = |name: &str| name.contains('/') || matches!(name, "." | "..");
        if changes.name.as_deref().is_some_and(is_bad) {
            return Err(error("bad character in file name"));
        }
        self.ask_done(Request::Change { path, changes })?;
        if let Some(name) = changes.name.as_deref().filter(|&name| name != last_name(path)) {
            self.follow_renaming(path, &sibling(path, name));
        }
        Ok(())
    }

    /// Corrects the paths of the open files at or under `old`.
    fn follow_renaming(&mut self, old: &str, new: &str) {
        for id in self.files.ids() {
            let file = &mut self.files[id];
            let rest =
                file.path.strip_prefix(old).filter(|rest| rest.is_empty() || rest.starts_with('/'));
            let Some(path) = rest.map(|rest| [new, rest].concat()) else { continue };
            if path.len() <= MAX_PATH && file.charge.resize(OPEN_FILE_BYTES + path.len()).is_ok() {
                file.path = path;
            }
        }
    }

    pub(crate) fn change_open(
        &mut self,
        thread: u32,
        number: i32,
        changes: &Changes,
    ) -> SysResult<()> {
        let file = &self.files[self.file_at(thread, number)?];
        let (path, can_write) = (file.path.clone(), file.access.write);
        let Target::Host(file) = file.target else { return Err(DENIED) };
        if self.is_still_at(file, &path) {
            return self.change_at(&path, changes);
        }
        if !can_write || changes.name.as_ref().is_some_and(|name| name != last_name(&path)) {
            return Err(GONE);
        }
        self.ask_done(Request::ChangeOpen { file, changes })
    }
}

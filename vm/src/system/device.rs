//! The files that the VM serves itself, under `/dev`, `/prog`, `/env` and `/fd`.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::file::{OPEN_FILE_BYTES, OpenFile, Target};
use super::io::copy_prefix;
use super::namespace::last_name;
use super::pool::Id;
use super::{DENIED, MISSING, NOT_DIRECTORY, SysError, SysResult, System, error};
use crate::host::{Access, Reply, Request, Status};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Device {
    Null,
    Console,
    Time,
    Milliseconds,
    /// The stopwatch, in units of so many nanoseconds.
    Stopwatch(u64),
    User,
    Random,
    ProfileControl,
    ProfileData,
    Threads,
    Thread(u32),
    ThreadControl(u32),
    ThreadGroup(u32),
    ThreadWait(u32),
    Variables,
    Variable,
    Descriptors,
    Descriptor(i32),
}

/// A program's command to its profiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// Forget all so far, and start.
    ClearAndStart,
    Start,
    Stop,
}

/// What a write to a control file asks of the rest of the VM.
#[derive(Debug, PartialEq)]
pub(crate) enum Order {
    Kill(u32),
    Profile(Region),
}

const UNKNOWN_CONTROL: SysError = error("unknown control request");
const THREAD_FILES: [&str; 3] = ["ctl", "pgrp", "wait"];

impl Device {
    /// The device at a resolved path. Any other path, under `/dev` too, is the host's.
    pub fn at(path: &str) -> Option<Device> {
        let mut names = path.split('/').skip(1).fuse();
        let device = match (names.next()?, names.next(), names.next()) {
            ("dev", Some("null"), None) => Device::Null,
            ("dev", Some("cons"), None) => Device::Console,
            ("dev", Some("time"), None) => Device::Time,
            ("dev", Some("msec"), None) => Device::Milliseconds,
            ("dev", Some("busec"), None) => Device::Stopwatch(1000),
            ("dev", Some("bnsec"), None) => Device::Stopwatch(1),
            ("dev", Some("user"), None) => Device::User,
            ("dev", Some("random" | "notquiterandom"), None) => Device::Random,
            ("dev", Some("kpctl"), None) => Device::ProfileControl,
            ("dev", Some("kpdata"), None) => Device::ProfileData,
            ("prog", None, _) => Device::Threads,
            ("prog", Some(id), None) => Device::Thread(id.parse().ok()?),
            ("prog", Some(id), Some("ctl")) => Device::ThreadControl(id.parse().ok()?),
            ("prog", Some(id), Some("pgrp")) => Device::ThreadGroup(id.parse().ok()?),
            ("prog", Some(id), Some("wait")) => Device::ThreadWait(id.parse().ok()?),
            ("env", None, _) => Device::Variables,
            ("env", Some(_), None) => Device::Variable,
            ("fd", None, _) => Device::Descriptors,
            ("fd", Some(number), None) => Device::Descriptor(number.parse().ok()?),
            _ => return None,
        };
        names.next().is_none().then_some(device)
    }

    fn is_directory(self) -> bool {
        matches!(self, Self::Threads | Self::Thread(_) | Self::Variables | Self::Descriptors)
    }

    fn permissions(self) -> u32 {
        match self {
            _ if self.is_directory() => 0o555,
            Self::ProfileControl | Self::ThreadControl(_) => 0o222,
            Self::Null
            | Self::Console
            | Self::Stopwatch(_)
            | Self::Variable
            | Self::Descriptor(_) => 0o666,
            _ => 0o444,
        }
    }

    fn thread(self) -> Option<u32> {
        match self {
            Self::Thread(id)
            | Self::ThreadControl(id)
            | Self::ThreadGroup(id)
            | Self::ThreadWait(id) => Some(id),
            _ => None,
        }
    }
}

impl System {
    pub(super) fn open_device(
        &mut self,
        thread: u32,
        device: Device,
        path: &str,
        access: Access,
    ) -> SysResult<Target> {
        // This registers the thread, so that it is in `/prog`.
        self.process_mut(thread);
        let found = self.device_length(thread, device, path);
        if found.is_ok() && access.exclusive {
            return Err(error("file already exists"));
        }
        if device == Device::Variable
            && access.truncate
            && (found.is_ok() || access.create.is_some())
        {
            self.clear_variable(thread, last_name(path))?;
        } else {
            found?;
        }
        if access.write && device.permissions() & 0o200 == 0 {
            return Err(DENIED);
        }
        let Device::ThreadWait(parent) = device else { return Ok(Target::Device(device)) };
        let charge = self.budget.charge(OPEN_FILE_BYTES)?;
        let [reader, writer] = self.pipes.open();
        let writer = self.files.insert(OpenFile::pipe(writer, charge));
        if let Some(earlier) = self.process_mut(parent).children_report_to.replace(writer) {
            self.release_file(earlier);
        }
        Ok(Target::Pipe(reader))
    }

    /// Fails if the thread, variable or descriptor that the device stands for is not there.
    fn device_length(&mut self, thread: u32, device: Device, path: &str) -> SysResult<usize> {
        match device {
            Device::Variable => Ok(self.variable(thread, last_name(path))?.len()),
            Device::Descriptor(number) => self.file_at(thread, number).map(|_| 0),
            _ if device.thread().is_some_and(|id| !self.processes.contains_key(&id)) => {
                Err(MISSING)
            }
            _ => Ok(0),
        }
    }

    pub(super) fn stat_device(
        &mut self,
        thread: u32,
        device: Device,
        path: &str,
    ) -> SysResult<Status> {
        Ok(Status {
            name: last_name(path).into(),
            identity: FxBuildHasher.hash_one(path),
            is_directory: device.is_directory(),
            permissions: device.permissions(),
            length: self.device_length(thread, device, path)? as u64,
            ..Status::default()
        })
    }

    pub(super) fn list_device(
        &mut self,
        thread: u32,
        device: Device,
        path: &str,
    ) -> SysResult<Vec<Status>> {
        let names: Vec<String> = match device {
            Device::Threads => sorted(self.processes.keys()).map(|id| id.to_string()).collect(),
            Device::Thread(_) => THREAD_FILES.map(String::from).into(),
            Device::Variables => self.variables(thread).values.keys().cloned().collect(),
            Device::Descriptors => {
                let table = &self.tables[self.process(thread).shared.table];
                table.numbers().map(|number| number.to_string()).collect()
            }
            _ => return Err(NOT_DIRECTORY),
        };
        let describe = |name| {
            let path = format!("{path}/{name}");
            self.stat_device(thread, Device::at(&path)?, &path).ok()
        };
        Ok(names.iter().filter_map(describe).collect())
    }

    pub(super) fn read_device(
        &mut self,
        thread: u32,
        device: Device,
        file: Id<OpenFile>,
        buffer: &mut [u8],
        offset: u64,
    ) -> SysResult<usize> {
        let mut digits = itoa::Buffer::new();
        let contents = match device {
            Device::Null => &[],
            // Each read is a fresh reading, with no need to seek back.
            Device::Stopwatch(unit) => {
                return Ok(copy_prefix(digits.format(self.stopwatch() / unit).as_bytes(), buffer));
            }
            Device::Random => {
                return match self.host.request(Request::Random(buffer.len())) {
                    Reply::Data(bytes) => Ok(copy_prefix(&bytes, buffer)),
                    other => Err(other.into()),
                };
            }
            Device::Time => digits.format(self.ask_number(Request::TimeOfDay)?).as_bytes(),
            Device::Milliseconds => digits.format(self.elapsed() / 1_000_000).as_bytes(),
            Device::User => self.variable(thread, "USER").unwrap_or(b"inferno"),
            Device::ThreadGroup(id) => digits.format(self.group_of(id)?).as_bytes(),
            Device::Variable => self.variable(thread, last_name(&self.files[file].path.clone()))?,
            Device::ProfileData => return self.read_profile(file, buffer, offset),
            _ if device.is_directory() => return Err(error("file is a directory")),
            _ => return Err(DENIED),
        };
        Ok(copy_prefix(contents.get(offset as usize..).unwrap_or_default(), buffer))
    }

    /// A read from the start takes a new table, and later reads go on with that one.
    fn read_profile(
        &mut self,
        file: Id<OpenFile>,
        buffer: &mut [u8],
        offset: u64,
    ) -> SysResult<usize> {
        if offset == 0 || self.files[file].snapshot.is_none() {
            let table = self.supplied_profile.take().ok_or(SysError::NeedsProfile)?;
            let table = self.ask_text(Request::Witness(&table))?;
            self.files[file].set_snapshot(table)?;
        }
        let table = self.files[file].snapshot.as_deref().unwrap_or_default().as_bytes();
        Ok(copy_prefix(table.get(offset as usize..).unwrap_or_default(), buffer))
    }

    /// Gives the text of `/dev/kpdata` to the read that has just asked for it.
    pub(crate) fn supply_profile(&mut self, table: String) {
        self.supplied_profile = Some(table);
    }

    pub(super) fn write_device(
        &mut self,
        thread: u32,
        device: Device,
        file: Id<OpenFile>,
        data: &[u8],
        offset: u64,
    ) -> SysResult<()> {
        match (device, data.trim_ascii()) {
            (Device::Null, _) => {}
            (Device::Stopwatch(_), _) => self.reset_stopwatch(),
            (Device::Variable, _) => {
                let path = self.files[file].path.clone();
                self.write_variable(thread, last_name(&path), data, offset)?;
            }
            (Device::ProfileControl, word) => self.orders.push_back(Order::Profile(region(word)?)),
            (Device::ThreadControl(id), b"kill") => {
                self.group_of(id)?;
                self.orders.push_back(Order::Kill(id));
            }
            (Device::ThreadControl(id), b"killgrp") => {
                let members = sorted(&self.groups[&self.group_of(id)?]);
                self.orders.extend(members.filter(|&id| id != thread).map(Order::Kill));
            }
            _ => return Err(UNKNOWN_CONTROL),
        }
        Ok(())
    }

    /// What the latest write left for the caller to carry out.
    pub(crate) fn next_order(&mut self) -> Option<Order> {
        self.orders.pop_front()
    }

    fn group_of(&self, thread: u32) -> SysResult<u32> {
        self.processes.get(&thread).map(|process| process.group).ok_or(error("thread exited"))
    }
}

fn region(word: &[u8]) -> SysResult<Region> {
    match word {
        b"startclr" => Ok(Region::ClearAndStart),
        b"start" => Ok(Region::Start),
        b"stop" => Ok(Region::Stop),
        _ => Err(UNKNOWN_CONTROL),
    }
}

fn sorted<'a, I: IntoIterator<Item = &'a u32>>(ids: I) -> std::vec::IntoIter<u32> {
    let mut ids: Vec<u32> = ids.into_iter().copied().collect();
    ids.sort_unstable();
    ids.into_iter()
}

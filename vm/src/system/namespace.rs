//! Path names. As on Inferno, `..` undoes the name before it without asking the file system.

use super::{NOT_DIRECTORY, SysError, SysResult, System, error};
use crate::budget::{Budget, Charge};
use crate::host::Request;

/// The longest path, in bytes.
pub(super) const MAX_PATH: usize = 4096;
const TOO_LONG: SysError = error("file name too long");

/// Inferno's own names for its devices, and where each is found here.
const DEVICE_NAMES: [(&str, &str); 4] =
    [("#c", "/dev"), ("#d", "/fd"), ("#e", "/env"), ("#p", "/prog")];

/// What paths mean to the threads that share it.
pub(super) struct NameSpace {
    /// The working directory, or `None` until the host has been asked for its own.
    directory: Option<String>,
    /// The directory that `/` stands for, which `NEWNS` sets. Empty for the host's root.
    root: String,
    /// `NODEVS` has been asked for, so of the devices only `#e` can be named.
    pub hides_devices: bool,
    charge: Charge,
}

impl NameSpace {
    pub fn new(budget: &Budget) -> NameSpace {
        let charge = budget.account();
        NameSpace { directory: None, root: String::new(), hides_devices: false, charge }
    }
}

impl System {
    /// `path` as the host knows it: absolute, with no `.` or `..`.
    pub(super) fn resolve(&mut self, thread: u32, path: &str) -> SysResult<String> {
        if path.len() > MAX_PATH {
            return Err(TOO_LONG);
        }
        let id = self.process(thread).shared.name_space;
        let resolved = match path.chars().next() {
            None => return Err(error("empty file name")),
            Some('/') => join(&self.name_spaces[id].root, "", path),
            Some('#') => {
                let mut devices = DEVICE_NAMES.iter();
                let found = devices.find_map(|(name, at)| Some((*at, path.strip_prefix(name)?)));
                let (at, rest) = found.ok_or(error("unknown device in # filename"))?;
                if at != "/env" && self.name_spaces[id].hides_devices {
                    return Err(error("mount/attach disallowed"));
                }
                join(at, "", rest)
            }
            Some(_) => {
                let directory = self.working_directory(thread)?;
                let root = &self.name_spaces[id].root;
                match directory.strip_prefix(root) {
                    Some(below) => join(root, below, path),
                    // It was reached by a device's name.
                    None => join(&directory, "", path),
                }
            }
        };
        if resolved.len() > MAX_PATH { Err(TOO_LONG) } else { Ok(resolved) }
    }

    fn working_directory(&mut self, thread: u32) -> SysResult<String> {
        let id = self.process(thread).shared.name_space;
        let directory = match self.name_spaces[id].directory.take() {
            Some(known) => known,
            None => self.ask_text(Request::WorkingDirectory)?,
        };
        Ok(self.name_spaces[id].directory.insert(directory).clone())
    }

    /// Moves the thread and those that share its name space, but never the host process.
    pub(crate) fn chdir(&mut self, thread: u32, path: &str) -> SysResult<()> {
        if !self.stat(thread, path)?.is_directory {
            return Err(NOT_DIRECTORY);
        }
        let (path, id) = (self.resolve(thread, path)?, self.process(thread).shared.name_space);
        let space = &mut self.name_spaces[id];
        space.charge.resize(size_of::<NameSpace>() + space.root.len() + path.len())?;
        space.directory = Some(path);
        Ok(())
    }

    /// A copy of the thread's name space. If `is_new`, its root is the working directory.
    pub(super) fn copy_name_space(&mut self, thread: u32, is_new: bool) -> SysResult<NameSpace> {
        let new_root = is_new.then(|| self.working_directory(thread)).transpose()?;
        let old = &self.name_spaces[self.process(thread).shared.name_space];
        let root = new_root.as_ref().unwrap_or(&old.root).trim_end_matches('/').to_owned();
        let bytes = root.len() + old.directory.as_ref().map_or(0, String::len);
        let charge = self.budget.charge(size_of::<NameSpace>() + bytes)?;
        Ok(NameSpace { directory: old.directory.clone(), root, charge, ..*old })
    }
}

/// Follows `path` from `root` + `directory`, never going above `root`.
fn join(root: &str, directory: &str, path: &str) -> String {
    let mut joined = [root, directory.trim_end_matches('/')].concat();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0).max(root.len())),
            _ => joined.extend(["/", name]),
        }
    }
    if joined.is_empty() { "/".into() } else { joined }
}

/// The path of the file called `name` in the same directory as `path`.
pub(super) fn sibling(path: &str, name: &str) -> String {
    join("", path, &format!("../{name}"))
}

pub(super) fn last_name(path: &str) -> &str {
    path.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("/")
}

//! Path names. As on Inferno, `..` undoes the name before it without asking the file system.

use super::{NOT_DIRECTORY, Outcome, System, error};
use crate::host::Request;

/// Inferno's own names for its devices, and where each is found here.
const DEVICE_NAMES: [(&str, &str); 4] =
    [("#c", "/dev"), ("#d", "/fd"), ("#e", "/env"), ("#p", "/prog")];

impl System {
    /// `path` as an absolute path with no `.` or `..`.
    pub(super) fn resolve(&mut self, thread: u32, path: &str) -> Outcome<String> {
        match path.chars().next() {
            None => Err(error("empty file name")),
            Some('/') => Ok(join("/", path)),
            Some('#') => DEVICE_NAMES
                .iter()
                .find_map(|(name, place)| Some(join(place, path.strip_prefix(name)?)))
                .ok_or(error("unknown device in # filename")),
            Some(_) => Ok(join(self.working_directory(thread)?, path)),
        }
    }

    fn working_directory(&mut self, thread: u32) -> Outcome<&str> {
        let id = self.process(thread).shares.directory;
        let directory = match self.directories[id].take() {
            Some(known) => known,
            None => self.ask_text(Request::WorkingDirectory)?,
        };
        Ok(self.directories[id].insert(directory))
    }

    /// Moves the thread and those that share its name space, but never the host process.
    pub(crate) fn chdir(&mut self, thread: u32, path: &str) -> Outcome<()> {
        let path = self.resolve(thread, path)?;
        if !self.stat(thread, &path)?.is_directory {
            return Err(NOT_DIRECTORY);
        }
        let id = self.process(thread).shares.directory;
        self.directories[id] = Some(path);
        Ok(())
    }
}

pub(super) fn join(directory: &str, path: &str) -> String {
    let mut joined = directory.trim_end_matches('/').to_owned();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
            _ => joined.extend(["/", name]),
        }
    }
    if joined.is_empty() { "/".into() } else { joined }
}

pub(super) fn last_name(path: &str) -> &str {
    path.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("/")
}

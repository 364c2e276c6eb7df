//! Stands in for `unix/` on other systems. A program there has clocks, standard streams and the
//! environment, but no file can be granted to it.

use std::any::Any;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Access, Changes, Direction, Status};

fn unsupported<T>() -> io::Result<T> {
    Err(io::Error::new(ErrorKind::Unsupported, "this needs a Unix host"))
}

pub(super) fn max_open_files() -> usize {
    usize::MAX
}

pub(super) fn file_behind(_: &dyn Any) -> Option<File> {
    None
}

pub(super) fn for_output(file: File) -> File {
    file
}

pub(super) fn ready_bytes(_: &File) -> usize {
    usize::MAX
}

pub(super) fn is_slow(_: &File) -> bool {
    false
}

/// No file is slow here, so a wait is for the time alone.
pub(super) fn ready(files: &[(&File, Direction)], timeout: Duration) -> Vec<bool> {
    if files.is_empty() && !timeout.is_zero() {
        std::thread::sleep(timeout);
    }
    vec![true; files.len()]
}

pub(super) fn read_at(_: &File, _: &mut [u8], _: u64) -> io::Result<usize> {
    unsupported()
}

pub(super) fn write_at(_: &File, _: &[u8], _: u64) -> io::Result<usize> {
    unsupported()
}

pub(super) fn fill_random(_: &mut [u8]) -> io::Result<()> {
    unsupported()
}

pub(super) fn is_out_of_descriptors(_: &io::Error) -> bool {
    false
}

#[derive(Default)]
pub(super) struct Files(());

macro_rules! refuse {
    ($($name:ident($receiver:ty $(, $parameter:ty)*) -> $result:ty;)*) => {
        $(pub fn $name(self: $receiver $(, _: $parameter)*) -> io::Result<$result> {
            unsupported()
        })*
    };
}

impl Files {
    pub fn grant_all(&mut self) {}

    refuse! {
        grant(&mut Self, &Path) -> ();
        set_tree(&mut Self, &Path) -> ();
        working_directory(&Self) -> PathBuf;
        open(&Self, &Path, Access) -> File;
        stat(&Self, &Path) -> Status;
        stat_open(&Self, &File) -> Status;
        list(&Self, &Path) -> Vec<Status>;
        make_directory(&Self, &Path, u32) -> ();
        remove(&Self, &Path) -> ();
        change(&Self, &Path, &Changes) -> ();
        change_open(&Self, &File, &Changes) -> ();
    }
}

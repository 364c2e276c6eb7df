//! Descriptor tables, and the `FD` values that hold their numbers open.

use super::file::OpenFile;
use super::pool::{Id, Pool};
use super::resource::Held;
use super::{Failure, Outcome, System, error};
use crate::host::Handle;

/// The most descriptors in one table.
const MAX_DESCRIPTORS: usize = 4096;
/// The most files open in one VM, and the most tables.
const MAX_OPEN: usize = 1 << 18;

const NOT_OPEN: Failure = error("fd out of range or not open");
const NONE_FREE: Failure = error("no free file descriptors");

/// A number that is open until [`System::release`] is given its `resource`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Descriptor {
    pub number: i32,
    pub resource: u32,
}

pub(super) struct Table(Vec<Option<Id<OpenFile>>>);

impl Table {
    pub fn standard(files: &mut Pool<OpenFile>) -> Table {
        let handles = [Handle::STDIN, Handle::STDOUT, Handle::STDERR];
        Table(handles.map(|handle| Some(files.insert(OpenFile::standard(handle)))).into())
    }

    fn slot(&mut self, number: i32) -> Option<&mut Option<Id<OpenFile>>> {
        self.0.get_mut(number as usize)
    }

    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&number| self.0[number].is_some())
    }
}

impl System {
    /// A new number for the file at `number`.
    pub(crate) fn fildes(&mut self, thread: u32, number: i32) -> Outcome<Descriptor> {
        let copy = self.dup(thread, number, -1)?;
        Ok(self.hold(thread, copy))
    }

    /// Makes `new` another number for the file at `old`; -1 asks for the lowest free one.
    pub(crate) fn dup(&mut self, thread: u32, old: i32, new: i32) -> Outcome<i32> {
        let file = self.file_at(thread, old)?;
        let file = self.files.share(file);
        self.place(thread, file, (new != -1).then_some(new as usize))
    }

    pub(super) fn file_at(&self, thread: u32, number: i32) -> Outcome<Id<OpenFile>> {
        let table = &self.tables[self.process(thread).shares.table];
        table.0.get(number as usize).copied().flatten().ok_or(NOT_OPEN)
    }

    /// Gives a newly opened file the lowest free number.
    pub(super) fn install(&mut self, thread: u32, file: OpenFile) -> Outcome<Descriptor> {
        let file = self.files.insert(file);
        let number = self.place(thread, file, None)?;
        Ok(self.hold(thread, number))
    }

    fn place(&mut self, thread: u32, file: Id<OpenFile>, at: Option<usize>) -> Outcome<i32> {
        let table = self.process(thread).shares.table;
        let slots = &mut self.tables[table].0;
        let number = at.or_else(|| slots.iter().position(Option::is_none)).unwrap_or(slots.len());
        if number >= MAX_DESCRIPTORS || self.files.len() > MAX_OPEN {
            self.release_file(file);
            return Err(NONE_FREE);
        }
        slots.resize(slots.len().max(number + 1), None);
        if let Some(displaced) = slots[number].replace(file) {
            self.release_file(displaced);
        }
        Ok(number as i32)
    }

    fn hold(&mut self, thread: u32, number: i32) -> Descriptor {
        let table = self.tables.share(self.process(thread).shares.table);
        Descriptor {
            number,
            resource: self.resources.insert(Held::Descriptor(table, number)) as u32,
        }
    }

    pub(super) fn close_number(&mut self, table: Id<Table>, number: i32) {
        if let Some(file) = self.tables[table].slot(number).and_then(Option::take) {
            self.release_file(file);
        }
    }

    /// A table with the same files at all of its numbers, or at `only` these.
    pub(super) fn copy_table(
        &mut self,
        table: Id<Table>,
        only: Option<&[i32]>,
    ) -> Outcome<Id<Table>> {
        if self.tables.len() >= MAX_OPEN {
            return Err(NONE_FREE);
        }
        let copy = |(number, file): (i32, &Option<Id<OpenFile>>)| {
            let kept = file.filter(|_| only.is_none_or(|numbers| numbers.contains(&number)));
            kept.map(|file| self.files.share(file))
        };
        let slots = (0..).zip(&self.tables[table].0).map(copy).collect();
        Ok(self.tables.insert(Table(slots)))
    }

    pub(super) fn release_table(&mut self, table: Id<Table>) {
        if let Some(Table(slots)) = self.tables.release(table) {
            slots.into_iter().flatten().for_each(|file| self.release_file(file));
        }
    }

    pub(super) fn release_file(&mut self, file: Id<OpenFile>) {
        if let Some(file) = self.files.release(file) {
            self.close(file);
        }
    }
}

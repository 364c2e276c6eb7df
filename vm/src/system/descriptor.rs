//! Descriptor tables, and the `FD` values that hold their numbers open.

use rustc_hash::FxHashSet;

use super::file::OpenFile;
use super::pool::{Id, Pool};
use super::resource::Resource;
use super::{SysError, SysResult, System, error};
use crate::budget::{Budget, Charge};
use crate::host::Handle;

/// The most descriptors in one table.
const MAX_DESCRIPTORS: usize = 4096;

const NOT_OPEN: SysError = error("fd out of range or not open");

/// A number that is open until [`System::release`] is given its `resource`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Descriptor {
    pub number: i32,
    pub resource: u32,
}

type Slot = Option<Id<OpenFile>>;

pub(super) struct Table {
    slots: Vec<Slot>,
    charge: Charge,
}

impl Table {
    pub fn standard(files: &mut Pool<OpenFile>, budget: &Budget) -> Table {
        let open = |handle| Some(files.insert(OpenFile::standard(handle, budget)));
        let slots = [Handle::STDIN, Handle::STDOUT, Handle::STDERR].map(open).into();
        Table { slots, charge: budget.account() }
    }

    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        (0..self.slots.len()).filter(|&number| self.slots[number].is_some())
    }

    /// What a table of this length takes, allowing for its room to grow.
    fn bytes(length: usize) -> usize {
        2 * (size_of::<Table>() + length * size_of::<Slot>())
    }

    /// Makes room for `wanted`, or for the lowest free number, and gives that number.
    fn reserve(&mut self, wanted: Option<usize>) -> SysResult<usize> {
        let lowest_free = || self.slots.iter().position(Option::is_none);
        let number = wanted.or_else(lowest_free).unwrap_or(self.slots.len());
        if number >= MAX_DESCRIPTORS {
            return Err(SysError::NoDescriptors);
        }
        if number >= self.slots.len() {
            self.charge.resize(Table::bytes(number + 1))?;
            self.slots.resize(number + 1, None);
        }
        Ok(number)
    }
}

impl System {
    /// A new number for the file at `number`.
    pub(crate) fn fildes(&mut self, thread: u32, number: i32) -> SysResult<Descriptor> {
        let (file, copy) = (self.file_at(thread, number)?, self.free_number(thread)?);
        let file = self.files.share(file);
        Ok(self.install(thread, copy, file))
    }

    /// Makes `new` another number for the file at `old`; -1 asks for the lowest free one.
    pub(crate) fn dup(&mut self, thread: u32, old: i32, new: i32) -> SysResult<i32> {
        let (file, table) = (self.file_at(thread, old)?, self.process(thread).shared.table);
        let number = self.tables[table].reserve((new != -1).then_some(new as usize))?;
        if let Some(displaced) = self.tables[table].slots[number].replace(self.files.share(file)) {
            self.release_file(displaced);
        }
        Ok(number as i32)
    }

    pub(super) fn file_at(&self, thread: u32, number: i32) -> SysResult<Id<OpenFile>> {
        let table = &self.tables[self.process(thread).shared.table];
        table.slots.get(number as usize).copied().flatten().ok_or(NOT_OPEN)
    }

    /// The lowest free number, ready for [`System::install`]. Ask for it before opening a file, so
    /// that a call which fails here has had no effect and can be made again.
    pub(super) fn free_number(&mut self, thread: u32) -> SysResult<usize> {
        self.reserve_resource()?;
        let table = self.process(thread).shared.table;
        self.tables[table].reserve(None)
    }

    pub(super) fn install(&mut self, thread: u32, number: usize, file: Id<OpenFile>) -> Descriptor {
        let table = self.tables.share(self.process(thread).shared.table);
        self.tables[table].slots[number] = Some(file);
        let resource = self.resources.insert(Resource::Descriptor(table, number as i32)) as u32;
        Descriptor { number: number as i32, resource }
    }

    pub(super) fn close_number(&mut self, table: Id<Table>, number: i32) {
        let slot = self.tables[table].slots.get_mut(number as usize);
        if let Some(file) = slot.and_then(Option::take) {
            self.release_file(file);
        }
    }

    /// A table with the same files at all of its numbers, or at `only` these.
    pub(super) fn copy_table(
        &mut self,
        table: Id<Table>,
        only: Option<&[i32]>,
    ) -> SysResult<Id<Table>> {
        let old = &self.tables[table].slots;
        let charge = self.budget.charge(Table::bytes(old.len()))?;
        let exists = |number: &&i32| (**number as usize) < old.len();
        let only = only.map(|numbers| FxHashSet::from_iter(numbers.iter().filter(exists)));
        let copy = |(number, file): (i32, &Slot)| {
            let kept = file.filter(|_| only.as_ref().is_none_or(|only| only.contains(&number)));
            kept.map(|file| self.files.share(file))
        };
        let slots = (0..).zip(old).map(copy).collect();
        Ok(self.tables.insert(Table { slots, charge }))
    }

    pub(super) fn release_table(&mut self, table: Id<Table>) {
        if let Some(table) = self.tables.release(table) {
            table.slots.into_iter().flatten().for_each(|file| self.release_file(file));
        }
    }

    pub(super) fn release_file(&mut self, file: Id<OpenFile>) {
        if let Some(file) = self.files.release(file) {
            self.close(file);
        }
    }
}

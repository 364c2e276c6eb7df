//! Values with several owners. Unlike `Rc`, this leaves the VM free to move between threads.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use slab::Slab;

/// One counted claim on a value in a [`Pool`].
pub(super) struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Clone for Id<T> {
    fn clone(&self) -> Id<T> {
        *self
    }
}

impl<T> Copy for Id<T> {}

pub(super) struct Pool<T>(Slab<(T, usize)>);

impl<T> Default for Pool<T> {
    fn default() -> Pool<T> {
        Pool(Slab::new())
    }
}

impl<T> Pool<T> {
    pub fn insert(&mut self, value: T) -> Id<T> {
        Id(self.0.insert((value, 1)) as u32, PhantomData)
    }

    /// Adds an owner.
    pub fn share(&mut self, id: Id<T>) -> Id<T> {
        self.0[id.0 as usize].1 += 1;
        id
    }

    /// Takes away an owner, and gives up the value if that was the last.
    pub fn release(&mut self, id: Id<T>) -> Option<T> {
        let owners = &mut self.0[id.0 as usize].1;
        *owners -= 1;
        (*owners == 0).then(|| self.0.remove(id.0 as usize).0)
    }

    /// Points `id` at a new value of its own.
    pub fn replace(&mut self, id: &mut Id<T>, value: T) -> Option<T> {
        let old = std::mem::replace(id, self.insert(value));
        self.release(old)
    }

    pub fn ids(&self) -> Vec<Id<T>> {
        self.0.iter().map(|(index, _)| Id(index as u32, PhantomData)).collect()
    }
}

impl<T> Index<Id<T>> for Pool<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.0 as usize].0
    }
}

impl<T> IndexMut<Id<T>> for Pool<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.0[id.0 as usize].0
    }
}

//! A table that takes room, and time to clear, only for the parts of a program that have run.

const PAGE: usize = 128;

pub(super) struct Paged<T>(Vec<Option<Box<[T; PAGE]>>>);

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Paged(Vec::new())
    }
}

impl<T: Default> Paged<T> {
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        Some(&self.0.get(index / PAGE)?.as_ref()?[index % PAGE])
    }

    #[inline(always)]
    pub fn entry(&mut self, index: usize) -> &mut T {
        if self.0.len() <= index / PAGE {
            self.0.resize_with(index / PAGE + 1, || None);
        }
        &mut self.0[index / PAGE].get_or_insert_with(blank_page)[index % PAGE]
    }
}

#[cold]
fn blank_page<T: Default>() -> Box<[T; PAGE]> {
    Box::new(std::array::from_fn(|_| T::default()))
}

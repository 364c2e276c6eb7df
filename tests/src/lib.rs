//! End-to-end tests of `cost`, mostly as data. `e2e/cases.rs` says how to add one.
//!
//! `e2e` drives the command line, and `hosted` the embedding API. This library holds what they share.

use std::fmt::Debug;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use cost::vm::{CallError, Cause, Vm};
use cost::{Error, Profile, Script};

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingGuide;

/// A stream for a VM to write to, whose clones can read what it wrote.
#[derive(Clone, Default)]
pub struct Captured(Arc<Mutex<Vec<u8>>>);

impl Captured {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap()).into_owned()
    }
}

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Why the host was refused. Panics on any other result.
#[track_caller]
pub fn refusal<T: Debug>(result: Result<T, Error>) -> CallError {
    let Err(Error::Call(error)) = result else { panic!("{result:?}") };
    error
}

/// Why a script failed. Panics on any other result.
#[track_caller]
pub fn cause<T: Debug>(result: Result<T, Error>) -> Cause {
    let Err(Error::Failed(failure)) = result else { panic!("{result:?}") };
    failure.cause
}

/// Checks that two runs executed each instruction, and made each call, equally often, with equal
/// work and memory.
#[track_caller]
pub fn assert_same_counts(one: &Profile, other: &Profile) {
    assert_eq!(one.instructions.len(), other.instructions.len());
    for (a, b) in one.instructions.iter().zip(&other.instructions) {
        let place = format!("{}:{} {}", one.files[a.file].path, a.line, a.op);
        let modes = (one.mode, other.mode);
        assert_eq!((a.count, a.taken, a.work), (b.count, b.taken, b.work), "{place}, in {modes:?}");
    }
    assert_eq!(one.calls, other.calls);
    assert_eq!(one.peak_heap_bytes, other.peak_heap_bytes);
}

/// Checks that a script whose threads have all ended leaves nothing on the heap.
#[track_caller]
pub fn assert_leaves_no_heap(script: Script) {
    let mut vm: Vm = script.into_vm();
    vm.collect();
    assert_eq!(vm.heap_bytes(), 0, "bytes still live");
}

//! What the module exports. Requests and replies pass through one buffer.
#![allow(unsafe_code)]

use std::cell::RefCell;

use crate::session::Session;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static SESSION: RefCell<Session> = const { RefCell::new(Session::Idle) };
}

/// Gives the buffer this length, and says where it is.
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
extern "C" fn cost_buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the request in the buffer by its reply, and gives the reply's length.
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
extern "C" fn cost_answer() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = SESSION.with_borrow_mut(|session| session.answer(buffer));
        buffer.len()
    })
}

//! The members of `$Sys` that print, split, encode and decode text.

use rustc_hash::FxHashSet;

use super::call::{Fd, attempt, count, number, out_of_bounds};
use crate::native::{Array, Borrowed, Context, NativeModule, Stop, Varargs, Words};
use crate::text::{self, Argument, Decoded, Printed};
use crate::work;

pub(super) fn add_to(module: NativeModule) -> NativeModule {
    module
        .function("print", |cx: &mut Context, pattern: Borrowed, rest: Varargs| {
            print(cx, 1, &pattern, rest)
        })
        .function("fprint", |cx: &mut Context, fd: Fd, pattern: Borrowed, rest: Varargs| {
            print(cx, number(&fd), &pattern, rest)
        })
        .function("sprint", |cx: &mut Context, pattern: Borrowed, rest: Varargs| {
            let mut out = format(cx, &pattern, rest)?.text;
            out.truncate(out.find('\0').unwrap_or(out.len()));
            Ok(out)
        })
        .function("aprint", |cx: &mut Context, pattern: Borrowed, rest: Varargs| {
            Ok(format(cx, &pattern, rest)?.text.into_bytes())
        })
        .function("tokenize", tokenize)
        .function("utfbytes", |cx: &mut Context, buffer: Array<u8>, n: i32| {
            let bytes = cx.memory.slice(buffer).get(..n as usize).ok_or_else(out_of_bounds)?;
            let whole = text::whole_prefix(bytes);
            cx.add_work(work::CHARACTER.of(whole));
            Ok(whole as i32)
        })
        .function("byte2char", byte2char)
        .function("char2byte", char2byte)
}

/// Formats the call's arguments, or takes up the text that an earlier try of the call left.
fn format(cx: &mut Context, pattern: &Borrowed, rest: Varargs) -> Result<Printed, Stop> {
    let mut printed: Printed = cx.system.take_progress(cx.thread).unwrap_or_default();
    if !printed.is_finished {
        let done = attempt(cx, |cx| {
            let (system, arguments) = (&*cx.system, cx.memory.varargs(rest));
            let (error, must_stop) = (system.error(cx.thread), || system.must_stop());
            Ok(printed.format(pattern.text(), arguments, error, &system.budget, must_stop)?)
        });
        done?.ok_or(Stop::OutOfMemory)?;
    }
    if !printed.is_finished {
        cx.system.keep_progress(cx.thread, printed);
        return Err(Stop::Pause);
    }
    let weight = |argument| match argument {
        Argument::Real(_) => work::FORMATTED_REAL.of(1),
        _ => work::FORMATTED_VALUE.of(1),
    };
    let values: u64 = cx.memory.varargs(rest).map(weight).sum();
    cx.add_work(values + work::FORMATTED_BYTE.of(pattern.text().len() + printed.text.len()));
    Ok(printed)
}

fn print(cx: &mut Context, number: i32, pattern: &Borrowed, rest: Varargs) -> Result<i32, Stop> {
    let mut out = format(cx, pattern, rest)?;
    let written = count(cx, |cx| cx.system.write(cx.thread, number, out.text.as_bytes(), None));
    if matches!(written, Err(Stop::Block | Stop::Pause)) {
        out.charge_in_full(&cx.system.budget)?;
        cx.system.keep_progress(cx.thread, out);
    }
    written
}

fn tokenize(
    _: &mut Context,
    text: Borrowed,
    delimiters: Borrowed,
) -> Words<impl Fn(u32) -> bool + use<>> {
    let (mut ascii, mut others) = (0u128, FxHashSet::default());
    for code in delimiters.text().chars().map(u32::from) {
        match 1u128.checked_shl(code) {
            Some(bit) => ascii |= bit,
            None => _ = others.insert(code),
        }
    }
    let separates = move |code| {
        ascii.checked_shr(code).map_or_else(|| others.contains(&code), |bits| bits & 1 != 0)
    };
    Words { text, separates }
}

/// The character at `buffer[at]`, the bytes that it took, and whether it was valid.
fn byte2char(cx: &mut Context, buffer: Array<u8>, at: i32) -> Result<(i32, i32, bool), Stop> {
    let bytes = cx.memory.slice(buffer).get(at as usize..).filter(|bytes| !bytes.is_empty());
    Ok(match text::decode_char(bytes.ok_or_else(out_of_bounds)?) {
        Decoded::Char(character) => (character as i32, character.len_utf8() as i32, true),
        Decoded::Invalid => (char::REPLACEMENT_CHARACTER as i32, 1, false),
        Decoded::Incomplete => (char::REPLACEMENT_CHARACTER as i32, 0, false),
    })
}

/// The bytes written at `buffer[at]`, or 0 if the character does not fit.
fn char2byte(cx: &mut Context, code: i32, buffer: Array<u8>, at: i32) -> Result<i32, Stop> {
    let room = cx.memory.slice_mut(buffer).get_mut(at as usize..).filter(|room| !room.is_empty());
    let character = text::character(code);
    let place = room.ok_or_else(out_of_bounds)?.get_mut(..character.len_utf8());
    Ok(place.map_or(0, |place| character.encode_utf8(place).len() as i32))
}

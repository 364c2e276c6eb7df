//! The members of `$Sys` that print, split, encode and decode text.

use rustc_hash::FxHashSet;

use super::call::{Fd, attempt, charge, count, number, out_of_bounds};
use crate::native::{Array, Context, List, NativeModule, Stop, Varargs};
use crate::system::ALLOCATION_OVERHEAD;
use crate::text::{self, Argument, Decoded, Printed};
use crate::work;

pub(super) fn add_to(module: NativeModule) -> NativeModule {
    module
        .function("print", |cx: &mut Context, pattern: String, rest: Varargs| {
            print(cx, 1, &pattern, rest)
        })
        .function("fprint", |cx: &mut Context, fd: Fd, pattern: String, rest: Varargs| {
            print(cx, number(&fd), &pattern, rest)
        })
        .function("sprint", |cx: &mut Context, pattern: String, rest: Varargs| {
            let mut out = format(cx, &pattern, rest)?.text;
            out.truncate(out.find('\0').unwrap_or(out.len()));
            Ok(out)
        })
        .function("aprint", |cx: &mut Context, pattern: String, rest: Varargs| {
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

fn format(cx: &mut Context, pattern: &str, rest: Varargs) -> Result<Printed, Stop> {
    let printed = attempt(cx, |cx| {
        let (arguments, error) = (cx.memory.varargs(rest), cx.system.error(cx.thread));
        Ok(text::format(pattern, arguments, error, &cx.system.budget)?)
    });
    let printed = printed?.ok_or(Stop::OutOfMemory)?;
    let weight = |argument| match argument {
        Argument::Real(_) => work::FORMATTED_REAL.of(1),
        _ => work::FORMATTED_VALUE.of(1),
    };
    let values: u64 = cx.memory.varargs(rest).map(weight).sum();
    cx.add_work(values + work::FORMATTED_BYTE.of(pattern.len() + printed.text.len()));
    Ok(printed)
}

fn print(cx: &mut Context, number: i32, pattern: &str, rest: Varargs) -> Result<i32, Stop> {
    let out = format(cx, pattern, rest)?;
    count(cx, |cx| cx.system.write(cx.thread, number, out.text.as_bytes(), None))
}

fn tokenize(
    cx: &mut Context,
    text: String,
    delimiters: String,
) -> Result<(i32, List<String>), Stop> {
    /// The words of a text this short take too little to be worth counting first.
    const SHORT: usize = 1024;
    let bit = |c: char| 1u128.checked_shl(c.into()).unwrap_or(0);
    let ascii = delimiters.chars().fold(0, |set, c| set | bit(c));
    let mut others = FxHashSet::default();
    delimiters.chars().filter(|c| !c.is_ascii()).for_each(|c| _ = others.insert(c));
    let separates = |c: char| if c.is_ascii() { ascii & bit(c) != 0 } else { others.contains(&c) };
    let words = text.split(separates).filter(|word| !word.is_empty());
    let mut list = Vec::with_capacity(16);
    if text.len() > SHORT {
        let count = words.clone().count();
        let each = size_of::<String>() + ALLOCATION_OVERHEAD;
        // The words move to the heap as soon as this returns, and are charged there.
        charge(cx, count.saturating_mul(each).saturating_add(text.len()))?;
        list.reserve_exact(count);
    }
    list.extend(words.map(String::from));
    cx.add_work(
        work::CHARACTER.of(text.len() + delimiters.len()) + work::FORMATTED_VALUE.of(list.len()),
    );
    Ok((list.len() as i32, List(list)))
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

//! Where results and messages go.

mod destination;
mod watch;

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::fd::AsFd;

use anstyle::{AnsiColor, Style};

pub use destination::Destination;
pub use watch::{Printed, Watch};

use super::status::{Problem, Result};
use crate::view::format::harmless;

/// Whether a stream is a terminal whose user has not turned colour off.
pub fn has_colour(stream: &impl anstream::stream::RawStream) -> bool {
    stream.is_terminal() && anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never
}

/// The columns of a terminal, or `None` for any other stream.
pub fn columns(stream: impl AsFd) -> Option<usize> {
    rustix::termios::tcgetwinsize(stream).ok().map(|size| size.ws_col.into()).filter(|&n| n > 0)
}

/// Writes a line to standard error. If that fails there is nobody left to tell.
pub fn note(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn error(message: impl Display) {
    complain("error", AnsiColor::Red, message);
}

pub fn warning(message: impl Display) {
    complain("warning", AnsiColor::Yellow, message);
}

fn complain(kind: &str, colour: AnsiColor, message: impl Display) {
    let style = if has_colour(&io::stderr()) { colour.on_default().bold() } else { Style::new() };
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(harmless).collect();
    note(format_args!("{style}{kind}{style:#}: {}", lines.join("\n")));
}

/// Writes a result to standard output. It is no error that the reader has had enough.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    stream(io::stdout().lock(), write).map_err(cannot_print)
}

pub fn cannot_print(cause: impl Display) -> Problem {
    Problem::new(format_args!("cannot write to standard output: {cause}"))
}

fn stream(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

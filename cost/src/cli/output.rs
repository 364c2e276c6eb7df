//! Where results and messages go.

use std::fmt::Display;
use std::fs::{self, Metadata, OpenOptions, Permissions};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use tempfile::NamedTempFile;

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
    let red = AnsiColor::Red.on_default().bold();
    let style = if has_colour(&io::stderr()) { red } else { Style::new() };
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(harmless).collect();
    note(format_args!("{style}error{style:#}: {}", lines.join("\n")));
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

/// Where a result is to go. Opening one leaves no trace, so do that before any long work.
#[derive(Debug)]
pub enum Destination {
    Stdout,
    /// A device or a pipe, which is written in place.
    Stream(PathBuf),
    /// A regular file, which is replaced by a complete result or not at all.
    File(PathBuf),
}

impl Destination {
    /// Checks that `path` can be written, and is not Limbo source. `None` and `-` are standard output.
    pub fn open(path: Option<&Path>) -> Result<Destination> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Destination::Stdout);
        };
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(is_stdout) {
            return Ok(Destination::Stdout);
        }
        if existing.as_ref().is_some_and(|found| !found.is_file() && !found.is_dir()) {
            return Ok(Destination::Stream(path.into()));
        }
        let target = if path.is_symlink() { path.canonicalize() } else { Ok(path.into()) };
        let target = target.map_err(|cause| cannot_write(path, cause))?;
        if [path, &target].into_iter().any(is_named_as_source) {
            return Err(cannot_write(path, "that is the name of a source file"));
        }
        if existing.is_some() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            OpenOptions::new().write(true).open(path).map_err(|cause| cannot_write(path, cause))?;
        }
        draft(&target).map_err(|cause| cannot_write(path, cause))?;
        Ok(Destination::File(target))
    }

    /// Refuses to replace any of these files, which are each `what`.
    pub fn spare(&self, files: &[impl AsRef<Path>], what: &str) -> Result<()> {
        let Destination::File(path) = self else { return Ok(()) };
        let Ok(target) = fs::metadata(path) else { return Ok(()) };
        let mut files = files.iter().flat_map(fs::metadata);
        if files.any(|file| (file.dev(), file.ino()) == (target.dev(), target.ino())) {
            return Err(cannot_write(path, format_args!("it is {what}")));
        }
        Ok(())
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Destination::Stdout) && io::stdout().is_terminal()
    }

    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let (path, written) = match self {
            Destination::Stdout => return print(write),
            Destination::Stream(path) => {
                (path, OpenOptions::new().write(true).open(path).and_then(|out| stream(out, write)))
            }
            Destination::File(path) => (path, replace(path, write)),
        };
        written.map_err(|cause| cannot_write(path, cause))
    }
}

/// Whether standard output is this very file or pipe. Sharing `/dev/null` is of no account.
fn is_stdout(file: &Metadata) -> bool {
    if file.file_type().is_char_device() {
        return false;
    }
    let stdout = io::stdout().as_fd().try_clone_to_owned().map(fs::File::from);
    let stdout = stdout.and_then(|stdout| stdout.metadata());
    stdout.is_ok_and(|stdout| (stdout.dev(), stdout.ino()) == (file.dev(), file.ino()))
}

fn is_named_as_source(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "b" || ending == "m")
}

fn cannot_write(path: &Path, cause: impl Display) -> Problem {
    Problem::new(format_args!("cannot write {}: {cause}", path.display()))
}

/// A new file beside `path`, which vanishes unless it is kept.
fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let folder = Path::new(".").join(path.parent().ok_or(ErrorKind::NotFound)?);
    let mut builder = tempfile::Builder::new();
    builder.prefix(".cost-").permissions(Permissions::from_mode(0o666));
    // The library's own message would name the draft, which the user never asked for.
    builder.tempfile_in(folder).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => io::Error::other("its folder does not exist"),
        kind => kind.into(),
    })
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let draft = draft(path)?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    stream(draft.as_file(), write)?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

//! The file that `-o` names. It is replaced whole or not at all, and never if it was an input.

use std::fmt::Display;
use std::fs::{self, Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tempfile::NamedTempFile;

use super::{note, print, stream};
use crate::cli::status::{Problem, Result};

/// A file's device and inode, which are the same under all its names.
pub(super) type Identity = (u64, u64);

/// Where a result is to go. Opening one leaves no trace, so do that before any long work.
#[derive(Debug)]
pub enum Destination {
    Stdout,
    /// A device or a pipe, which is written in place.
    Stream(PathBuf),
    File(Arc<Target>),
}

/// The path of a regular file, which need not exist yet.
#[derive(Debug)]
pub struct Target {
    path: PathBuf,
    /// What the file there turned out to be, if it must be kept.
    kept_as: OnceLock<&'static str>,
}

impl Target {
    pub(super) fn identity(&self) -> Option<Identity> {
        fs::metadata(&self.path).ok().as_ref().map(identity)
    }

    /// Keeps the file if it is this one, which is `what`.
    pub(super) fn keep_if(&self, file: Identity, what: &'static str) {
        if self.identity() == Some(file) {
            self.kept_as.get_or_init(|| what);
        }
    }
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

        let target = Target { path: target, kept_as: OnceLock::new() };
        identity_of(io::stdin())
            .into_iter()
            .for_each(|it| target.keep_if(it, "being read as standard input"));
        identity_of(io::stderr()).into_iter().for_each(|it| target.keep_if(it, "standard error"));
        Ok(Destination::File(Arc::new(target)))
    }

    /// Keeps the destination if it is one of these files, which are each `what`. The result then
    /// goes to a new file beside it.
    pub fn keep(&self, files: &[impl AsRef<Path>], what: &'static str) {
        if let Destination::File(target) = self {
            let files = files.iter().flat_map(fs::metadata);
            files.for_each(|file| target.keep_if(identity(&file), what));
        }
    }

    /// Fails if the destination is one of these source files, so that no run is begun in vain.
    pub fn refuse_sources(&self, files: &[PathBuf]) -> Result<()> {
        let Destination::File(target) = self else { return Ok(()) };
        let existing = target.identity();
        if files.iter().flat_map(fs::metadata).any(|file| Some(identity(&file)) == existing) {
            return Err(cannot_write(&target.path, "it is a source file"));
        }
        Ok(())
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self, Destination::Stdout) && io::stdout().is_terminal()
    }

    /// Writes the result. If the destination had to be kept, the error says where the result went.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self {
            Destination::Stdout => print(write),
            Destination::Stream(path) => (OpenOptions::new().write(true).open(path))
                .and_then(|out| stream(out, write))
                .map_err(|cause| cannot_write(path, cause)),
            Destination::File(target) => {
                let path = &target.path;
                let draft = filled_draft(path, write).map_err(|cause| cannot_write(path, cause))?;
                if let Some(what) = target.kept_as.get() {
                    let other =
                        persist_beside(draft, path).map_err(|cause| cannot_write(path, cause))?;
                    let (path, other) = (path.display(), other.display());
                    return Err(Problem::new(format_args!(
                        "{path} was not replaced, because it is {what}; the result is in {other}"
                    )));
                }
                draft.persist(path).map_err(|failure| cannot_write(path, failure.error))?;
                if io::stderr().is_terminal() {
                    note(format_args!("wrote {}", path.display()));
                }
                Ok(())
            }
        }
    }
}

fn identity(file: &Metadata) -> Identity {
    (file.dev(), file.ino())
}

fn identity_of(stream: impl AsFd) -> Option<Identity> {
    let file = fs::File::from(stream.as_fd().try_clone_to_owned().ok()?);
    file.metadata().ok().as_ref().map(identity)
}

/// Whether standard output is this very file or pipe. A device such as `/dev/null` does not count.
fn is_stdout(file: &Metadata) -> bool {
    !file.file_type().is_char_device() && identity_of(io::stdout()) == Some(identity(file))
}

fn is_named_as_source(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "b" || ending == "m")
}

fn cannot_write(path: &Path, cause: impl Display) -> Problem {
    Problem::new(format_args!("cannot write {}: {cause}", path.display()))
}

/// A new file beside `path`, which vanishes unless it is persisted.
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

fn filled_draft(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let draft = draft(path)?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    stream(draft.as_file(), write)?;
    Ok(draft)
}

/// Gives a draft the first free name among `data.1.txt`, `data.2.txt` and so on, for `data.txt`.
fn persist_beside(mut draft: NamedTempFile, path: &Path) -> io::Result<PathBuf> {
    let mut number = 0;
    loop {
        number += 1;
        let mut other = path.with_extension(number.to_string());
        other.add_extension(path.extension().unwrap_or_default());
        match draft.persist_noclobber(&other) {
            Ok(_) => return Ok(other),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => {
                draft = failure.file
            }
            Err(failure) => return Err(failure.error),
        }
    }
}

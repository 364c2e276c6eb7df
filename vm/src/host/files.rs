//! The part of the file system that a VM has been granted.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use cap_std::ambient_authority;
use cap_std::fs::{
    Dir, DirBuilder, DirBuilderExt, Metadata, MetadataExt, OpenOptions, OpenOptionsExt,
    Permissions, PermissionsExt,
};
use rustc_hash::FxHashMap;
use rustix::fs::OFlags;

use super::{Access, Changes, Status};

#[derive(Default)]
pub(super) struct Files {
    pub everything: bool,
    /// Each granted directory, under every path by which a program may name it.
    granted: Vec<(PathBuf, Dir)>,
    /// A tree that can be read as if it were at `/`.
    pub overlay: Option<Dir>,
    users: OnceCell<Names>,
    groups: OnceCell<Names>,
}

type Names = FxHashMap<u32, String>;

/// Where a path leads. Nothing reached from `Under` can lie outside its directory.
enum Place<'a> {
    Anywhere(&'a Path),
    Under(&'a Dir, &'a Path),
}

impl<'a> Place<'a> {
    fn under(directory: &'a Dir, prefix: &Path, path: &'a Path) -> Option<Place<'a>> {
        let rest = path.strip_prefix(prefix).ok()?;
        Some(Place::Under(directory, if rest == Path::new("") { Path::new(".") } else { rest }))
    }

    fn open(&self, options: &OpenOptions) -> io::Result<File> {
        let file = match self {
            Place::Anywhere(path) => {
                cap_std::fs::File::open_ambient_with(path, options, ambient_authority())
            }
            Place::Under(directory, path) => directory.open_with(path, options),
        };
        Ok(file?.into_std())
    }

    fn directory(&self) -> io::Result<Dir> {
        match self {
            Place::Anywhere(path) => Dir::open_ambient_dir(path, ambient_authority()),
            Place::Under(directory, path) => directory.open_dir(path),
        }
    }

    fn metadata(&self) -> io::Result<Metadata> {
        match self {
            Place::Anywhere(path) => path.metadata().map(Metadata::from_just_metadata),
            Place::Under(directory, path) => directory.metadata(path),
        }
    }

    fn set_permissions(&self, bits: u32) -> io::Result<()> {
        match self {
            Place::Anywhere(path) => {
                std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(bits))
            }
            Place::Under(directory, path) => {
                directory.set_permissions(path, Permissions::from_mode(bits))
            }
        }
    }
}

impl Files {
    pub fn grant(&mut self, path: &Path) -> io::Result<()> {
        for name in [path.canonicalize()?, std::path::absolute(path)?] {
            self.granted.push((name, Dir::open_ambient_dir(path, ambient_authority())?));
        }
        Ok(())
    }

    /// The process's directory if all files are granted, or else the first granted one.
    pub fn working_directory(&self) -> io::Result<PathBuf> {
        if self.everything {
            return std::env::current_dir();
        }
        Ok(self.granted.first().map_or("/".into(), |(path, _)| path.clone()))
    }

    fn locate<'a>(&'a self, path: &'a Path) -> io::Result<Place<'a>> {
        if self.everything {
            return Ok(Place::Anywhere(path));
        }
        let mut places = self.granted.iter().filter_map(|(at, dir)| Place::under(dir, at, path));
        places.next().ok_or(ErrorKind::PermissionDenied.into())
    }

    /// The overlay's files come first, but its directories do not hide real ones such as `/tmp`.
    fn locate_to_read<'a>(&'a self, path: &'a Path) -> io::Result<Place<'a>> {
        let real = self.locate(path);
        let overlaid =
            self.overlay.as_ref().and_then(|tree| Place::under(tree, "/".as_ref(), path));
        let wins = |place: &Place| {
            let really_exists = || real.as_ref().is_ok_and(|real| real.metadata().is_ok());
            place.metadata().is_ok_and(|found| !found.is_dir() || !really_exists())
        };
        overlaid.filter(wins).map_or(real, Ok)
    }

    /// The directory that holds `path`, and the name that it has there.
    fn entry<'a>(&self, path: &'a Path) -> io::Result<(Dir, &'a Path)> {
        let (parent, name) =
            path.parent().zip(path.file_name()).ok_or(ErrorKind::PermissionDenied)?;
        Ok((self.locate(parent)?.directory()?, name.as_ref()))
    }

    pub fn open(&self, path: &Path, access: Access) -> io::Result<File> {
        let alters = access.write || access.truncate || access.create.is_some();
        let mut options = OpenOptions::new();
        options.read(access.read).write(alters).truncate(access.truncate);
        // Opening a FIFO must not wait for its other end.
        options.custom_flags((OFlags::NONBLOCK | OFlags::NOCTTY).bits() as i32);
        if let Some(permissions) = access.create {
            options.create(true).create_new(access.exclusive).mode(permissions);
        }
        if alters { self.locate(path) } else { self.locate_to_read(path) }?.open(&options)
    }

    pub fn stat(&self, path: &Path) -> io::Result<Status> {
        Ok(self.describe(&self.locate_to_read(path)?.metadata()?))
    }

    /// Sorted by name, so that a run does not depend on the file system's order.
    pub fn list(&self, path: &Path) -> io::Result<Vec<Status>> {
        let mut listing = Vec::new();
        for entry in self.locate_to_read(path)?.directory()?.entries()? {
            let entry = entry?;
            let name = entry.file_name();
            // A link that leads nowhere, or out of bounds, is described itself.
            let of_link = |_| entry.metadata().map(|link| self.describe(&link));
            if let Ok(status) = self.stat(&path.join(&name)).or_else(of_link) {
                listing.push(Status { name: name.to_string_lossy().into(), ..status });
            }
        }
        listing.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(listing)
    }

    pub fn make_directory(&self, path: &Path, permissions: u32) -> io::Result<()> {
        let (parent, name) = self.entry(path)?;
        parent.create_dir_with(name, DirBuilder::new().mode(permissions))
    }

    pub fn remove(&self, path: &Path) -> io::Result<()> {
        let (parent, name) = self.entry(path)?;
        if parent.symlink_metadata(name)?.is_dir() {
            parent.remove_dir(name)
        } else {
            parent.remove_file(name)
        }
    }

    pub fn change(&self, path: &Path, changes: &Changes) -> io::Result<()> {
        let place = self.locate(path)?;
        let before = self.describe(&place.metadata()?);
        let differs = |new: &Option<String>, old: &str| new.as_ref().is_some_and(|new| new != old);
        if differs(&changes.owner, &before.owner) || differs(&changes.group, &before.group) {
            return Err(io::Error::other("a change of owner is not supported here"));
        }
        let new_name =
            changes.name.as_deref().filter(|&name| path.file_name() != Some(name.as_ref()));
        if new_name.is_some_and(|name| self.stat(&path.with_file_name(name)).is_ok()) {
            return Err(ErrorKind::AlreadyExists.into());
        }
        if let Some(length) = changes.length.filter(|&length| length != before.length) {
            self.open(path, Access { write: true, ..Access::default() })?.set_len(length)?;
        }
        if let Some(seconds) = changes.modified.filter(|&seconds| seconds != before.modified) {
            let time = UNIX_EPOCH + Duration::from_secs((seconds as u32).into());
            let flags = OFlags::NONBLOCK.bits() as i32;
            place.open(OpenOptions::new().read(true).custom_flags(flags))?.set_modified(time)?;
        }
        if let Some(bits) = changes.permissions.filter(|&bits| bits != before.permissions) {
            place.set_permissions(bits)?;
        }
        if let Some(new_name) = new_name {
            let (parent, name) = self.entry(path)?;
            parent.rename(name, &parent, new_name)?;
        }
        Ok(())
    }

    pub fn describe(&self, metadata: &Metadata) -> Status {
        Status {
            name: String::new(),
            owner: self.name_of(metadata.uid(), &self.users, "/etc/passwd"),
            group: self.name_of(metadata.gid(), &self.groups, "/etc/group"),
            device: metadata.dev(),
            identity: metadata.ino(),
            is_directory: metadata.is_dir(),
            permissions: metadata.mode() & 0o777,
            accessed: metadata.atime(),
            modified: metadata.mtime(),
            length: if metadata.is_dir() { 0 } else { metadata.len() },
        }
    }

    /// A user's or group's name, or its number if the VM may not read the `table` of names.
    fn name_of(&self, id: u32, names: &OnceCell<Names>, table: &str) -> String {
        let parse = |line: &str| {
            let mut fields = line.split(':');
            let name = fields.next()?.to_owned();
            Some((fields.nth(1)?.parse().ok()?, name))
        };
        let names = names.get_or_init(|| {
            let text = self.everything.then(|| std::fs::read_to_string(table).ok()).flatten();
            text.unwrap_or_default().lines().rev().filter_map(parse).collect()
        });
        names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }
}

//! The part of the file system that a VM has been granted.
//!
//! A path names one file for every operation: the tree's, which is read-only, if the tree has one
//! there, or else the host's. A directory that both have is the host's, and lists both.

use std::cell::OnceCell;
use std::fs::{File, FileTimes};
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

use crate::host::{Access, Changes, Status};

#[derive(Default)]
pub(in crate::host) struct Files {
    everything: bool,
    /// Each granted directory, under every path by which a program may name it.
    granted: Vec<(PathBuf, Dir)>,
    /// A tree that can be read as if it were at `/`.
    tree: Option<Dir>,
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

    pub fn grant_all(&mut self) {
        self.everything = true;
    }

    pub fn set_tree(&mut self, tree: &Path) -> io::Result<()> {
        self.tree = Some(Dir::open_ambient_dir(tree, ambient_authority())?);
        Ok(())
    }

    /// The process's directory if all files are granted, or else the first granted one.
    pub fn working_directory(&self) -> io::Result<PathBuf> {
        if self.everything {
            return std::env::current_dir();
        }
        Ok(self.granted.first().map_or("/".into(), |(path, _)| path.clone()))
    }

    fn on_host<'a>(&'a self, path: &'a Path) -> io::Result<Place<'a>> {
        if self.everything {
            return Ok(Place::Anywhere(path));
        }
        let mut places = self.granted.iter().filter_map(|(at, dir)| Place::under(dir, at, path));
        places.next().ok_or(ErrorKind::PermissionDenied.into())
    }

    /// The tree's file or directory at `path`, if it has one.
    fn in_tree<'a>(&'a self, path: &'a Path) -> Option<(Place<'a>, Metadata)> {
        let place = Place::under(self.tree.as_ref()?, "/".as_ref(), path)?;
        place.metadata().ok().map(|found| (place, found))
    }

    /// The tree's file at `path`, if that is the one that the path names.
    fn read_only<'a>(&'a self, path: &'a Path) -> Option<Place<'a>> {
        let (place, trees) = self.in_tree(path)?;
        let hosts = self.on_host(path).and_then(|place| place.metadata());
        let is_hosts = hosts.is_ok_and(|hosts| {
            trees.is_dir() && hosts.is_dir()
                || (trees.dev(), trees.ino()) == (hosts.dev(), hosts.ino())
        });
        (!is_hosts).then_some(place)
    }

    fn to_read<'a>(&'a self, path: &'a Path) -> io::Result<Place<'a>> {
        self.read_only(path).map_or_else(|| self.on_host(path), Ok)
    }

    fn to_alter<'a>(&'a self, path: &'a Path) -> io::Result<Place<'a>> {
        if path.ancestors().take(2).any(|path| self.read_only(path).is_some()) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        self.on_host(path)
    }

    /// The directory that holds `path`, and the name that it has there, for altering that entry.
    fn entry<'a>(&self, path: &'a Path) -> io::Result<(Dir, &'a Path)> {
        let (parent, name) =
            path.parent().zip(path.file_name()).ok_or(ErrorKind::PermissionDenied)?;
        self.to_alter(path)?;
        Ok((self.on_host(parent)?.directory()?, name.as_ref()))
    }

    /// As on Inferno, of the bits in `inherited` a new file gets only those that its directory has.
    fn new_permissions(&self, path: &Path, wanted: u32, inherited: u32) -> u32 {
        let parent = path.parent().and_then(|parent| self.on_host(parent).ok()?.metadata().ok());
        parent.map_or(wanted, |parent| wanted & (parent.mode() | !inherited))
    }

    pub fn open(&self, path: &Path, access: Access) -> io::Result<File> {
        let alters = access.write || access.truncate || access.create.is_some();
        let mut options = OpenOptions::new();
        options.read(access.read).write(alters).truncate(access.truncate);
        // Opening a FIFO must not wait for its other end.
        options.custom_flags((OFlags::NONBLOCK | OFlags::NOCTTY).bits() as i32);
        if let Some(wanted) = access.create {
            let permissions = self.new_permissions(path, wanted, 0o666);
            options.create(true).create_new(access.exclusive).mode(permissions);
        }
        if alters { self.to_alter(path) } else { self.to_read(path) }?.open(&options)
    }

    pub fn stat(&self, path: &Path) -> io::Result<Status> {
        Ok(self.describe(&self.to_read(path)?.metadata()?))
    }

    pub fn stat_open(&self, file: &File) -> io::Result<Status> {
        Ok(self.describe(&Metadata::from_file(file)?))
    }

    /// Sorted by name, so that a run does not depend on the file system's order.
    pub fn list(&self, path: &Path) -> io::Result<Vec<Status>> {
        let own = self.to_read(path)?.directory()?.entries()?;
        let trees =
            self.in_tree(path).and_then(|(place, _)| place.directory().ok()?.entries().ok());
        let mut listing = Vec::new();
        for entry in own.chain(trees.into_iter().flatten()) {
            let entry = entry?;
            let name = entry.file_name();
            // A link that leads nowhere, or out of bounds, is described itself.
            let of_link = |_| entry.metadata().map(|link| self.describe(&link));
            if let Ok(status) = self.stat(&path.join(&name)).or_else(of_link) {
                listing.push(Status { name: name.to_string_lossy().into(), ..status });
            }
        }
        listing.sort_by(|a, b| a.name.cmp(&b.name));
        listing.dedup_by(|a, b| a.name == b.name);
        Ok(listing)
    }

    pub fn make_directory(&self, path: &Path, permissions: u32) -> io::Result<()> {
        let (parent, name) = self.entry(path)?;
        let permissions = self.new_permissions(path, permissions, 0o777);
        parent.create_dir_with(name, DirBuilder::new().mode(permissions))
    }

    pub fn remove(&self, path: &Path) -> io::Result<()> {
        let (parent, name) = self.entry(path)?;
        self.keep_shared_directory(path)?;
        if parent.symlink_metadata(name)?.is_dir() {
            parent.remove_dir(name)
        } else {
            parent.remove_file(name)
        }
    }

    /// A directory that the tree has too would still be there after its removal or renaming.
    fn keep_shared_directory(&self, path: &Path) -> io::Result<()> {
        let Some((_, trees)) = self.in_tree(path) else { return Ok(()) };
        let hosts = self.on_host(path)?.metadata()?;
        let is_one = (trees.dev(), trees.ino()) == (hosts.dev(), hosts.ino());
        if is_one { Ok(()) } else { Err(ErrorKind::PermissionDenied.into()) }
    }

    pub fn change(&self, path: &Path, changes: &Changes) -> io::Result<()> {
        let place = self.to_alter(path)?;
        let changes = real_changes(changes, &self.describe(&place.metadata()?))?;
        let new_name =
            changes.name.as_deref().filter(|&new| path.file_name() != Some(new.as_ref()));
        if let Some(new_name) = new_name {
            self.keep_shared_directory(path)?;
            let new_path = path.with_file_name(new_name);
            if self.in_tree(&new_path).is_some()
                || self.entry(path)?.0.symlink_metadata(new_name).is_ok()
            {
                return Err(ErrorKind::AlreadyExists.into());
            }
        }
        let write = changes.length.is_some();
        if write || changes.accessed.is_some() || changes.modified.is_some() {
            set_length_and_times(
                &self.open(path, Access { read: !write, write, ..Access::default() })?,
                &changes,
            )?;
        }
        if let Some(bits) = changes.permissions {
            place.set_permissions(bits)?;
        }
        if let Some(new_name) = new_name {
            let (parent, name) = self.entry(path)?;
            parent.rename(name, &parent, new_name)?;
        }
        Ok(())
    }

    pub fn change_open(&self, file: &File, changes: &Changes) -> io::Result<()> {
        if !file.metadata()?.is_file() {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let changes = real_changes(changes, &self.stat_open(file)?)?;
        set_length_and_times(file, &changes)?;
        let permissions = changes.permissions.map(std::os::unix::fs::PermissionsExt::from_mode);
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))
    }

    fn describe(&self, metadata: &Metadata) -> Status {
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

/// Leaves out what is already so, since programs often hand back all that `stat` gave them.
fn real_changes(changes: &Changes, before: &Status) -> io::Result<Changes> {
    let differs = |new: &Option<String>, old: &str| new.as_ref().is_some_and(|new| new != old);
    if differs(&changes.owner, &before.owner) || differs(&changes.group, &before.group) {
        return Err(io::Error::other("a change of owner is not supported here"));
    }
    Ok(Changes {
        permissions: changes.permissions.filter(|&bits| bits != before.permissions),
        accessed: changes.accessed.filter(|&seconds| seconds != before.accessed),
        modified: changes.modified.filter(|&seconds| seconds != before.modified),
        length: changes.length.filter(|&length| length != before.length),
        ..changes.clone()
    })
}

fn set_length_and_times(file: &File, changes: &Changes) -> io::Result<()> {
    if let Some(length) = changes.length {
        file.set_len(length)?;
    }
    let time = |seconds: i64| UNIX_EPOCH + Duration::from_secs((seconds as u32).into());
    if let Some(seconds) = changes.accessed {
        file.set_times(FileTimes::new().set_accessed(time(seconds)))?;
    }
    changes.modified.map_or(Ok(()), |seconds| file.set_modified(time(seconds)))
}

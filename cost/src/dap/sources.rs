//! The run's files and lines, as the editor knows them.

use std::path::{self, Path};

use emmy_dap_types::types::Source;

use crate::profile::Profile;

#[derive(Clone, Copy)]
pub struct Sources<'p> {
    pub profile: &'p Profile,
    /// Whether the editor calls a file's first line 0.
    pub counts_from_zero: bool,
}

impl Sources<'_> {
    /// A file on disk goes by its path. The editor asks us for the text of a bundled one.
    pub fn describe(&self, file: usize) -> Source {
        let (path, is_bundled) =
            (Path::new(&self.profile.files[file].path), self.profile.files[file].bundled);
        let on_disk = path::absolute(path).ok().filter(|_| !is_bundled);
        Source {
            name: path.file_name().map(|name| name.to_string_lossy().into()),
            path: on_disk.map(|path| path.to_string_lossy().into()),
            source_reference: is_bundled.then_some(file as i32 + 1),
            ..Source::default()
        }
    }

    pub fn find(&self, source: &Source) -> Option<usize> {
        let files = &self.profile.files;
        if let Some(reference @ 1..) = source.source_reference {
            return Some(reference as usize - 1).filter(|&file| file < files.len());
        }
        let wanted = Path::new(source.path.as_ref()?).canonicalize().ok()?;
        let is_wanted = |path: &str| Path::new(path).canonicalize().is_ok_and(|it| it == wanted);
        files.iter().position(|file| !file.bundled && is_wanted(&file.path))
    }

    /// The editor's number for a line, or for the first column.
    pub fn outwards(&self, line: u32) -> i64 {
        i64::from(line) - i64::from(self.counts_from_zero)
    }

    pub fn inwards(&self, line: i64) -> u32 {
        line.saturating_add(self.counts_from_zero.into()).try_into().unwrap_or(u32::MAX)
    }
}

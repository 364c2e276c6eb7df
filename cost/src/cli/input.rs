//! Files of data that a command reads: saved profiles and result lines.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::status::{Problem, Result};
use crate::profile::Profile;
use crate::toolkit::{ReadError, Results, Series};

const MAX_BYTES: u64 = 1 << 30;

pub struct Input {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Input {
    /// Reads a whole file; `-` is standard input.
    pub fn read(path: &Path) -> Result<Input> {
        let (name, source): (&Path, io::Result<Box<dyn Read>>) = if path == Path::new("-") {
            (Path::new("<stdin>"), Ok(Box::new(io::stdin())))
        } else {
            (path, File::open(path).map(|file| Box::new(file) as _))
        };
        let mut bytes = Vec::new();
        let read = source.and_then(|source| source.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|cause| Problem::with_file(name, cause))? as u64 > MAX_BYTES {
            return Err(Problem::with_file(name, "it is larger than the limit of 1 GiB"));
        }
        Ok(Input { name: name.display().to_string(), bytes })
    }

    pub fn profile(&self) -> Result<Profile> {
        Profile::from_json(&self.bytes)
            .map_err(|cause| Problem::with_file(self.name.as_ref(), cause))
    }

    pub fn results(&self) -> Result<Results<'_>> {
        Results::decode(&self.bytes).map_err(|error| self.on_line(error))
    }

    pub fn series(&self) -> Result<Vec<Series>> {
        self.results()?.series().map_err(|error| self.on_line(error))
    }

    fn on_line(&self, error: ReadError) -> Problem {
        Problem::new(format_args!("{}:{error}", self.name))
    }
}

/// The files of a filter.
#[derive(clap::Args)]
pub struct Inputs {
    /// Result lines, as `cost run bench -o` prints them [default: standard input]
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,
}

impl Inputs {
    pub fn read(&self) -> impl Iterator<Item = Result<Input>> {
        let piped = self.files.is_empty().then(|| match io::stdin().is_terminal() {
            true => Err(Problem::new("name a file of result lines, or pipe them in")),
            false => Input::read(Path::new("-")),
        });
        self.files.iter().map(|path| Input::read(path)).chain(piped)
    }
}

//! What the names on one side of `cost diff` stand for.

use std::path::Path;

use crate::Program;
use crate::cli::arguments::SourceArgs;
use crate::cli::input::Input;
use crate::cli::status::{Problem, Result};
use crate::profile::Profile;
use crate::toolkit::Series;

pub enum Side {
    Program(Program),
    Profiles(Vec<Profile>),
    Results(Vec<Series>),
}

impl Side {
    /// There must be at least one name.
    pub fn open(names: &[String], source: &SourceArgs) -> Result<Side> {
        let mut side = Side::open_one(&names[0], source)?;
        for name in &names[1..] {
            match (&mut side, Side::open_one(name, source)?) {
                (Side::Profiles(all), Side::Profiles(more)) => all.extend(more),
                (Side::Results(all), Side::Results(more)) => all.extend(more),
                (Side::Program(_), Side::Program(_)) => {
                    return Err(Problem::new("a side is one program, or any number of profiles"));
                }
                (first, other) => return Err(Side::mixed([(&names[0], first), (name, &other)])),
            }
        }
        Ok(side)
    }

    fn open_one(name: &str, source: &SourceArgs) -> Result<Side> {
        let path = Path::new(name);
        let is_file = name == "-" || path.metadata().is_ok_and(|found| !found.is_dir());
        let ending = path.extension().and_then(|ending| ending.to_str());
        if matches!(ending, Some("b" | "dis")) || (ending.is_none() && !is_file) {
            return source.compile(name).map(Side::Program);
        }
        let input = Input::read(path)?;
        if ending == Some("json") || input.results()?.is_json() {
            return Ok(Side::Profiles(vec![input.profile()?]));
        }
        match input.series()? {
            series if series.is_empty() => Err(Problem::with_file(path, "it holds no results")),
            series => Ok(Side::Results(series)),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Side::Program(_) => "a program",
            Side::Profiles(_) => "a profile",
            Side::Results(_) => "a file of result lines",
        }
    }

    /// The error for two named things of different kinds.
    pub fn mixed(sides: [(&String, &Side); 2]) -> Problem {
        let [first, second] = sides.map(|(name, side)| format!("{name} is {}", side.kind()));
        Problem::new(format_args!("{first} but {second}; compare two of a kind"))
    }
}

//! `cost lessons`: list the lessons, or write them out to be edited.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use cost_programs::{Lesson, lessons};

use super::output;
use super::status::{Problem, Result, Status};
use crate::view::format::counted;

#[derive(clap::Args)]
pub struct Args {
    /// Write each lesson's guide and programs here; a file that exists is left as it is
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: Option<PathBuf>,
}

pub fn run(args: Args) -> Result {
    let lines = args.folder.as_deref().map_or_else(|| Ok(list()), write_all)?;
    output::print(|out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))?;
    Ok(Status::Success)
}

fn list() -> Vec<String> {
    let rows = lessons().flat_map(|lesson| {
        let programs: Vec<_> = lesson.programs().map(|(file, _)| file).collect();
        [format!("{:9} {}", lesson.name, lesson.title), format!("{:9} {}", "", programs.join(" "))]
    });
    let advice = "`cost lessons DIR` writes them out, each with its guide, to be read and edited.";
    rows.chain([String::new(), advice.into()]).collect()
}

/// Gives the lines that say what was done.
fn write_all(folder: &Path) -> Result<Vec<String>> {
    fs::create_dir_all(folder).map_err(|cause| Problem::with_file(folder, cause))?;
    let (mut lines, mut written) = (Vec::new(), 0);
    for (name, text) in lessons().flat_map(files) {
        let path = folder.join(name);
        match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => written += 1,
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                lines.push(format!("kept {}, which was already there", path.display()));
            }
            Err(cause) => return Err(Problem::with_file(&path, cause)),
        }
    }
    let first = lessons().next().expect("there are lessons").name;
    let written = counted(written, "file");
    lines.push(format!("Wrote {written} in {}; start with {first}.md.", folder.display()));
    Ok(lines)
}

fn files(lesson: Lesson) -> Vec<(String, &'static str)> {
    let programs = lesson.programs().map(|(file, text)| (file.into(), text));
    programs.chain([(format!("{}.md", lesson.name), lesson.guide)]).collect()
}

//! `cost bgrep` and `cost bcut`.

use super::input::Inputs;
use super::output;
use super::status::{Result, Status};
use crate::toolkit::{Fields, Pattern};
use crate::view::format::harmless;

#[derive(clap::Args)]
pub struct GrepArgs {
    /// A regular expression for the label, such as BASE or '^(CALL|MCALL):'
    pattern: Pattern,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(clap::Args)]
pub struct CutArgs {
    /// Such as 1-201 or 1,500-; the label is field 1
    #[arg(allow_hyphen_values = true)]
    fields: Fields,
    #[command(flatten)]
    inputs: Inputs,
}

/// As with grep, finding nothing is a failure.
pub fn bgrep(args: GrepArgs) -> Result {
    let mut found = false;
    for input in args.inputs.read() {
        let input = input?;
        let results = input.results()?;
        let lines = results.lines().map(|(_, line)| line);
        let mut lines = lines.filter(|line| args.pattern.picks(line)).peekable();
        found |= lines.peek().is_some();
        output::print(|out| lines.try_for_each(|line| writeln!(out, "{line}")))?;
    }
    if !found {
        output::note(format_args!("no label matches {}", harmless(args.pattern.as_str())));
    }
    Ok(if found { Status::Success } else { Status::Failed })
}

pub fn bcut(args: CutArgs) -> Result {
    for input in args.inputs.read() {
        let input = input?;
        let results = input.results()?;
        let mut lines = results.lines().map(|(_, line)| args.fields.cut(line));
        output::print(|out| lines.try_for_each(|line| writeln!(out, "{line}")))?;
    }
    Ok(Status::Success)
}

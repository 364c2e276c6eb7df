//! `cost completions` and `cost man`, from the definitions that `--help` uses.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;

use super::status::{Result, Status};
use super::{Cli, output};

const EXIT_STATUS: &str = "\
.SH \"EXIT STATUS\"
0 on success. 1 when the program failed, by an uncaught exception, a deadlock or a limit, or when
a comparison found a regression. 2 for bad usage, bad input or a compile error. 128 plus the
signal when interrupted. However a profiled run ends, its report is still given.
";

pub fn completions(shell: clap_complete::Shell) -> Result {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "cost", &mut script);
    output::print(|out| out.write_all(&script))?;
    Ok(Status::Success)
}

pub fn page() -> Result {
    output::print(write_page)?;
    Ok(Status::Success)
}

/// One page, with a section for each command.
fn write_page(out: &mut dyn Write) -> io::Result<()> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let page = Man::new(cli.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for command in cli.get_subcommands() {
        writeln!(out, ".SH \"COST {}\"", command.get_name().to_uppercase())?;
        let (page, mut text) = (Man::new(command.clone()), Vec::new());
        page.render_description_section(&mut text)?;
        page.render_synopsis_section(&mut text)?;
        page.render_options_section(&mut text)?;
        out.write_all(String::from_utf8_lossy(&text).replace(".SH ", ".SS ").as_bytes())?;
    }
    out.write_all(EXIT_STATUS.as_bytes())?;
    let mut examples = Vec::new();
    page.render_extra_section(&mut examples)?;
    let examples = String::from_utf8_lossy(&examples);
    out.write_all(examples.replace(".SH EXTRA\nExamples:", ".SH EXAMPLES\n.nf").as_bytes())
}

//! `cost asm`.

use std::io::{self, Write};

use cost_vm::code::Module;
use cost_vm::host::OsHost;
use cost_vm::{Site, Vm};

use super::arguments::SourceArgs;
use super::output;
use super::status::{Result, Status};
use crate::view::format::{harmless, one_line};

#[derive(clap::Args)]
pub struct Args {
    /// A Limbo file, or a bundled program or library module
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: String,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args) -> Result {
    let program = args.source.sources().module(&args.file)?;
    // The VM decides what to fuse.
    let mut vm = Vm::new(Box::new(OsHost::new()), Box::new(program.loader()));
    vm.link(program.module())?;
    output::print(|out| write(program.module(), &vm, out))?;
    Ok(Status::Success)
}

fn write(module: &Module, vm: &Vm, out: &mut dyn Write) -> io::Result<()> {
    for (place, (file, rows)) in module.files.iter().zip(rows(module, vm)).enumerate() {
        writeln!(out, "{}-- {}", if place > 0 { "\n" } else { "" }, one_line(&file.path))?;
        let mut rows = rows.iter().peekable();
        for (text, line) in file.text.lines().zip(1..) {
            writeln!(out, "{}", harmless(text))?;
            while let Some((_, row)) = rows.next_if(|(under, _)| *under <= line) {
                writeln!(out, "{}", one_line(row.trim_end()))?;
            }
        }
    }
    Ok(())
}

/// For each file, its rows and the line that each goes under. As in the listing they keep code
/// order. After `#` comes the instruction's number, which is what jumps name.
fn rows(module: &Module, vm: &Vm) -> Vec<Vec<(u32, String)>> {
    let mut rows = vec![Vec::new(); module.files.len()];
    let mut sites = (0..).map(Site);
    for (function, operands) in module.functions.iter().zip(module.disassemble()) {
        let mut under = vec![0; module.files.len()];
        for (pc, (instruction, operands)) in function.instructions.iter().zip(operands).enumerate()
        {
            let file = instruction.position.file as usize;
            under[file] = under[file].max(instruction.position.line);
            let fused =
                if sites.next().is_some_and(|site| vm.is_fused(site)) { " fused" } else { "" };
            let row = format!("- {:7} {operands:39} # {pc}{fused}", instruction.op.name());
            rows[file].push((under[file], row));
        }
    }
    rows.iter_mut().for_each(|rows| rows.sort_by_key(|(under, _)| *under));
    rows
}

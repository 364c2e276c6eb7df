//! Instructions for the editor's disassembly view, each with its count and its mean.

use emmy_dap_types::requests::DisassembleArguments;
use emmy_dap_types::types::DisassembledInstruction;

use super::sources::Sources;
use crate::explain::{Subject, fused_mark};
use crate::view::format::{count, time};

/// The made-up address of site 0. Editors ask for what lies before it, and want addresses there too.
const FIRST_ADDRESS: i64 = 0x10_0000;
const MOST_INSTRUCTIONS: i64 = 100_000;

pub fn address(site: i64) -> String {
    format!("{:#x}", FIRST_ADDRESS.saturating_add(site))
}

/// The site that is `offset` past an address. It may lie outside the code.
pub fn site_at(address: &str, offset: Option<i64>) -> Result<i64, String> {
    let number = address.strip_prefix("0x").and_then(|digits| i64::from_str_radix(digits, 16).ok());
    let number = number.ok_or(format!("`{address}` is not an address"))?;
    Ok(number.saturating_sub(FIRST_ADDRESS).saturating_add(offset.unwrap_or(0)))
}

/// The protocol wants exactly as many as were asked for, so those outside the code are blanks.
pub fn disassemble(
    arguments: &DisassembleArguments,
    subject: &Subject,
    sources: Sources,
) -> Result<Vec<DisassembledInstruction>, String> {
    if arguments.instruction_count > MOST_INSTRUCTIONS {
        return Err(format!("ask for at most {MOST_INSTRUCTIONS} instructions"));
    }
    let first = site_at(&arguments.memory_reference, arguments.offset)?
        .saturating_add(arguments.instruction_offset.unwrap_or(0));
    let row = |site: i64| {
        let blank = DisassembledInstruction { address: address(site), ..Default::default() };
        let code = &sources.profile.instructions;
        let Some(instruction) = usize::try_from(site).ok().and_then(|site| code.get(site)) else {
            return DisassembledInstruction { instruction: "(no code)".into(), ..blank };
        };
        let (mark, op, operands) =
            (fused_mark(instruction.fused), &instruction.op, &instruction.operands);
        let mean = instruction.mean_ns.map_or(String::new(), |ns| format!(" × {}", time(ns)));
        let fused = if instruction.fused { ", fused" } else { "" };
        let figures = format!("{}{mean}{fused}", count(instruction.count));
        DisassembledInstruction {
            instruction: format!("{mark}{op:7} {operands:30} # {figures}"),
            symbol: Some(subject.function(site as usize).into()),
            location: Some(sources.describe(instruction.file)),
            line: Some(sources.outwards(instruction.line)),
            ..blank
        }
    };
    Ok((first..first.saturating_add(arguments.instruction_count)).map(row).collect())
}

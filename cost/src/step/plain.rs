//! The stepper for scripts: one command a line in, plain text out.

use std::io::{self, Write};

use super::command::Answer;
use super::describe;
use super::stepper::Stepper;
use crate::view::format::{counted, harmless, percent, time};

/// Obeys `commands` until `quit` or their end. A mistake is told to `complain`, and ends nothing.
/// Blank lines and those that begin with `#` are passed over.
pub fn run(
    stepper: &mut Stepper,
    commands: impl Iterator<Item = String>,
    out: &mut dyn Write,
    complain: &mut dyn FnMut(String),
) -> io::Result<()> {
    let introduction = describe::introduction(&stepper.subject, stepper.cut());
    write_lines(out, [introduction].into_iter().chain(stop(stepper)))?;
    for command in commands {
        let command = command.trim_start_matches('\u{feff}').trim();
        if command.is_empty() || command.starts_with('#') {
            continue;
        }
        match stepper.obey(command, stepper.line(), None, &mut |_| true) {
            Ok(Answer::Moved { journey, note, .. }) => {
                let note = Some(note).filter(|note| !note.is_empty());
                write_lines(out, journey.into_iter().chain(note).chain(stop(stepper)))?;
            }
            Ok(Answer::Text { lines }) => write_lines(out, lines)?,
            Ok(Answer::Quit) => break,
            Err(mistake) => complain(mistake),
        }
    }
    Ok(())
}

fn write_lines(out: &mut dyn Write, lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    let text: String = lines.into_iter().map(|line| format!("{}\n", harmless(&line))).collect();
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// Where the stepper stands: the place, its source, the next opcode with its cost, and the meter.
fn stop(stepper: &Stepper) -> Vec<String> {
    let (subject, picture) = (&stepper.subject, stepper.picture());
    let progress = describe::progress(picture.step, stepper.end());
    let mut lines = vec![format!("at {}, {progress}", describe::stop(subject, picture))];
    let spent = |reading| describe::cost(subject, reading);
    let mut meter = format!("run {}", spent(picture.meter.run));
    if let Some(next) = &picture.next {
        let instruction = subject.instruction(next.site);
        let mean = instruction.mean_ns.map_or(String::new(), |ns| format!(" of {}", time(ns)));
        let share = percent(subject.totals.share(instruction.cost()));
        let fused = if instruction.fused { ", fused" } else { "" };
        let price = format!("{}{mean}, {share}{fused}", counted(instruction.count, "execution"));
        lines.push(format!("    {}", subject.names.source(instruction.file, instruction.line)));
        lines.push(format!("    {}  [{price}]", describe::execution(subject, next)));
        let (line, call) = (spent(picture.meter.line), spent(picture.meter.call));
        meter = format!("line {line}; call {call}; {meter}");
    }
    lines.push(format!("    meter: {meter}"));
    lines
}

//! The stepper for scripts: one command a line in, plain text out.

use std::io::{self, Write};

use super::describe;
use super::stepper::{Answer, Stepper};
use crate::view::format::{counted, harmless, percent, time};

/// Obeys `commands` until `quit` or their end. A mistake is told to `complain`, and ends nothing.
/// Blank lines and those that begin with `#` are passed over.
pub fn run(
    stepper: &mut Stepper,
    commands: impl Iterator<Item = String>,
    out: &mut dyn Write,
    complain: &mut dyn FnMut(String),
) -> io::Result<()> {
    write_lines(out, [stepper.introduction()].into_iter().chain(stop(stepper)))?;
    for command in commands {
        let command = command.trim_start_matches('\u{feff}').trim();
        if command.is_empty() || command.starts_with('#') {
            continue;
        }
        match stepper.obey(command, stepper.line(), &mut |_| true) {
            Ok(Answer::Moved { from, note }) => {
                let journey = describe::journey(&stepper.subject, &from, stepper.scene());
                let note = Some(note).filter(|note| !note.is_empty());
                write_lines(out, journey.into_iter().chain(note).chain(stop(stepper)))?;
            }
            Ok(Answer::Text(lines)) => write_lines(out, lines)?,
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
    let (subject, scene) = (&stepper.subject, stepper.scene());
    let progress = describe::progress(scene.step, stepper.end());
    let mut lines = vec![format!("at {}, {progress}", describe::stop(subject, scene))];
    let spent = |cost| describe::cost(subject, cost);
    let mut meter = format!("run {}", spent(scene.readings.run));
    if let Some(next) = &scene.next {
        let instruction = subject.instruction(next.site);
        let mean = instruction.mean_ns.map_or(String::new(), |ns| format!(" of {}", time(ns)));
        let share = percent(subject.totals.share(instruction.cost()));
        let price = format!("{}{mean}, {share}", counted(instruction.count, "execution"));
        lines.push(format!("    {}", subject.names.source(instruction.file, instruction.line)));
        lines.push(format!("    {}  [{price}]", describe::execution(subject, next)));
        let (line, call) = (spent(scene.readings.line), spent(scene.readings.call));
        meter = format!("line {line}; call {call}; {meter}");
    }
    lines.push(format!("    meter: {meter}"));
    lines
}

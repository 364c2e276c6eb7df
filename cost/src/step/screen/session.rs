//! The loop of drawing, reading a key and obeying it.

use std::io;
use std::time::Instant;

use ratatui::buffer::Buffer;

use super::console::{Console, TICK};
use super::view::{Sheet, View};
use super::{input, layout, pane};
use crate::step::command::Answer;
use crate::step::describe;
use crate::step::stepper::Stepper;
use crate::step::stop::Reason;

/// Takes over the terminal until the user quits or `must_leave` says so.
pub fn run(stepper: &mut Stepper, must_leave: &dyn Fn() -> bool) -> io::Result<()> {
    let introduction = describe::introduction(&stepper.subject, stepper.cut());
    let message = (pane::PLAIN, introduction + " Press h for the hottest opcode, ? for help.");
    let mut view =
        View { cursor: stepper.line(), message, prompt: None, typed: Vec::new(), sheet: None };
    let (mut console, mut drawn) = (Console::open(must_leave)?, Buffer::default());
    loop {
        // Keys that are waiting come first, so that holding one down never lags.
        let mut event = console.waiting();
        if event.is_none() {
            let frame = console.terminal.draw(|frame| layout::draw(frame, stepper, &mut view))?;
            drawn = frame.buffer.clone();
            event = console.wait();
        }
        let Some(event) = event else { return Ok(()) };
        let command = event.as_key_press_event().and_then(|key| view.press(key, stepper));
        if let Some(command) = command
            && !obey(&command, stepper, &mut view, &mut console, &drawn)?
        {
            return Ok(());
        }
    }
}

/// Says whether to stay. What was last `drawn` stays up during a long move.
fn obey(
    command: &str,
    stepper: &mut Stepper,
    view: &mut View,
    console: &mut Console,
    drawn: &Buffer,
) -> io::Result<bool> {
    let width = layout::sheet_columns(console.terminal.size()?.width);
    let (end, mut reported) = (stepper.end(), Instant::now());
    let mut patience = |step| {
        if reported.elapsed() < TICK {
            return true;
        }
        reported = Instant::now();
        let news = format!("{}; Esc stops", describe::progress(step, end));
        let _ = console.terminal.draw(|frame| layout::draw_progress(frame, drawn, &news));
        !console.is_cancelled()
    };
    match stepper.obey(command, view.cursor, Some(width), &mut patience) {
        Ok(Answer::Moved { reason, journey, note }) => {
            let parts: Vec<_> =
                [note].into_iter().chain(journey).filter(|it| !it.is_empty()).collect();
            let is_hazard = matches!(reason, Reason::Fault | Reason::End);
            view.message = (if is_hazard { pane::ALARM } else { pane::PLAIN }, parts.join("; "));
            view.cursor = stepper.line();
        }
        Ok(Answer::Text { mut lines })
            if lines.len() == 1 && layout::fits_message(&lines[0], width) =>
        {
            view.message = (pane::PLAIN, lines.remove(0));
        }
        Ok(Answer::Text { mut lines }) => {
            if command == "help" {
                lines.insert(0, input::HELP.into());
            }
            let top = if command == "output" { usize::MAX } else { 0 };
            view.sheet = Some(Sheet { title: command.into(), lines, top });
        }
        Ok(Answer::Quit) => return Ok(false),
        Err(mistake) => view.message = (pane::ALARM, mistake),
    }
    Ok(true)
}

//! The stepper's full-screen view.

mod console;
mod input;
mod layout;
mod panes;
mod source;

use std::io;
use std::rc::Rc;
use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::style::Style;

use super::describe;
use super::scene::Scene;
use super::stepper::{Answer, Stepper};
use console::{Console, TICK};
use input::Action;

/// What is on the screen, besides the stepper's scene.
struct View {
    /// The file and line that the source pane is centred on.
    cursor: (usize, u32),
    /// The scene before the last move, to mark what changed.
    previous: Rc<Scene>,
    message: (Style, String),
    /// A command that is being typed, and those typed before.
    prompt: Option<String>,
    typed: Vec<String>,
    sheet: Option<Sheet>,
    /// What was last drawn, which stays up during a long move.
    picture: Buffer,
}

/// A long answer, laid over the panes.
struct Sheet {
    title: String,
    lines: Vec<String>,
    top: usize,
}

/// Takes over the terminal until the user quits or `must_leave` says so.
pub fn run(stepper: &mut Stepper, must_leave: &dyn Fn() -> bool) -> io::Result<()> {
    let (mut console, mut view) = (Console::open(must_leave)?, View::new(stepper));
    loop {
        // Keys that are waiting come first, so that holding one down never lags.
        let mut event = console.waiting();
        if event.is_none() {
            let drawn = console.terminal.draw(|frame| layout::draw(frame, stepper, &mut view))?;
            view.picture = drawn.buffer.clone();
            event = console.wait();
        }
        let Some(event) = event else { return Ok(()) };
        let action = event.as_key_press_event().and_then(|key| view.press(key, stepper));
        if let Some(Action(command)) = action
            && !view.obey(&command, stepper, &mut console)?
        {
            return Ok(());
        }
    }
}

impl View {
    fn new(stepper: &Stepper) -> View {
        let welcome =
            format!("{} Press h for the hottest opcode, ? for help.", stepper.introduction());
        View {
            cursor: stepper.line(),
            previous: stepper.position.scene().clone(),
            message: (panes::PLAIN, welcome),
            prompt: None,
            typed: Vec::new(),
            sheet: None,
            picture: Buffer::default(),
        }
    }

    /// Says whether to stay.
    fn obey(
        &mut self,
        command: &str,
        stepper: &mut Stepper,
        console: &mut Console,
    ) -> io::Result<bool> {
        stepper.width = Some(layout::sheet_columns(console.terminal.size()?.width));
        let (end, mut reported) = (stepper.end(), Instant::now());
        let mut patience = |step| {
            if reported.elapsed() < TICK {
                return true;
            }
            reported = Instant::now();
            let news = format!("{}; Esc stops", describe::progress(step, end));
            let _ =
                console.terminal.draw(|frame| layout::draw_progress(frame, &self.picture, &news));
            !console.is_cancelled()
        };
        match stepper.obey(command, self.cursor, &mut patience) {
            Ok(Answer::Moved { from, note }) => {
                let journey = describe::journey(&stepper.subject, &from, stepper.scene());
                let parts: Vec<_> =
                    [note].into_iter().chain(journey).filter(|it| !it.is_empty()).collect();
                let style = if stepper.hazard().is_some() { panes::ALARM } else { panes::PLAIN };
                (self.message, self.cursor, self.previous) =
                    ((style, parts.join("; ")), stepper.line(), from);
            }
            Ok(Answer::Text(mut lines))
                if lines.len() == 1 && layout::fits_message(&lines[0], stepper) =>
            {
                self.message = (panes::PLAIN, lines.remove(0));
            }
            Ok(Answer::Text(mut lines)) => {
                if command == "help" {
                    lines.push(input::HELP.into());
                }
                let top = if command == "output" { usize::MAX } else { 0 };
                self.sheet = Some(Sheet { title: command.into(), lines, top });
            }
            Ok(Answer::Quit) => return Ok(false),
            Err(mistake) => self.message = (panes::ALARM, mistake),
        }
        Ok(true)
    }
}

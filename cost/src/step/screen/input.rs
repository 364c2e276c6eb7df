//! What each key does.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::pane;
use super::view::View;
use crate::step::command::{Command, Verb};
use crate::step::stepper::Stepper;

pub const HELP: &str = "→ step  ← back  ↑ ↓ move  Space breakpoint  x this opcode  : any command";
const PAGE: isize = 10;

fn is_control(key: KeyEvent, letter: char) -> bool {
    key.modifiers.contains(KeyModifiers::CONTROL) && key.code == KeyCode::Char(letter)
}

pub fn cancels(key: KeyEvent) -> bool {
    key.code == KeyCode::Esc || is_control(key, 'c')
}

/// The character that a key types.
fn typed(key: KeyEvent) -> Option<char> {
    key.code.as_char().filter(|_| !key.modifiers.contains(KeyModifiers::CONTROL))
}

/// How many lines a key scrolls by.
fn scroll(key: KeyEvent) -> Option<isize> {
    Some(match key.code {
        KeyCode::Up | KeyCode::Char('k') => -1,
        KeyCode::Down | KeyCode::Char('j') => 1,
        KeyCode::PageUp => -PAGE,
        KeyCode::PageDown => PAGE,
        KeyCode::Home => isize::MIN,
        KeyCode::End => isize::MAX,
        _ => return None,
    })
}

impl View {
    /// Gives the command that the key completes, if any.
    pub fn press(&mut self, key: KeyEvent, stepper: &Stepper) -> Option<String> {
        // An Enter that was typed ahead of the view arrives as a line feed.
        let key = if is_control(key, 'j') { KeyCode::Enter.into() } else { key };
        if let Some(text) = self.prompt.take() {
            return self.edit(text, key);
        }
        if let Some(mut sheet) = self.sheet.take() {
            if let Some(lines) = scroll(key) {
                sheet.top = sheet.top.saturating_add_signed(lines);
                self.sheet = Some(sheet);
                return None;
            }
            // Any other key puts the sheet away, and those that are not meant to also do their job.
            if cancels(key) || matches!(key.code, KeyCode::Enter | KeyCode::Char(' ')) {
                return None;
            }
        }
        if let Some(lines) = scroll(key) {
            let (file, line) = self.cursor;
            let last = stepper.subject.names.lines(file).len().max(1);
            self.cursor.1 = (line as usize).saturating_add_signed(lines).clamp(1, last) as u32;
            return None;
        }
        self.command_for(key, stepper)
    }

    fn command_for(&mut self, key: KeyEvent, stepper: &Stepper) -> Option<String> {
        let subject = &stepper.subject;
        let letter = match key.code {
            _ if is_control(key, 'c') || is_control(key, 'd') => 'q',
            KeyCode::Right => 's',
            KeyCode::Left | KeyCode::Backspace => 'r',
            _ => typed(key)?,
        };
        let Some(command) = Command::with_key(letter) else {
            match letter {
                ':' => self.prompt = Some(String::new()),
                'x' => {
                    return Some(format!(
                        "explain {}",
                        subject.instruction(stepper.picture().site?).op
                    ));
                }
                ' ' => {
                    let set = stepper.breakpoints.on_line(self.cursor).map(|it| it.number);
                    return Some(set.map_or("break".into(), |number| format!("delete {number}")));
                }
                _ => {
                    self.message = (pane::ALARM, format!("{letter} does nothing; ? lists the keys"))
                }
            }
            return None;
        };
        let hint = match command.verb {
            Verb::Break => format!("{}; with no place, at this line", command.help),
            Verb::Delete => format!("{}; Enter alone removes all", stepper.breakpoints.summary()),
            Verb::Print | Verb::Goto | Verb::Watch => command.help.into(),
            _ => return Some(command.name.into()),
        };
        (self.prompt, self.message) = (Some(format!("{} ", command.name)), (pane::FAINT, hint));
        None
    }

    fn edit(&mut self, mut text: String, key: KeyEvent) -> Option<String> {
        match key.code {
            KeyCode::Enter if !text.trim().is_empty() => {
                self.typed.retain(|earlier| *earlier != text);
                self.typed.push(text.clone());
                return Some(text.trim().into());
            }
            _ if key.code == KeyCode::Enter || cancels(key) => {
                self.message.1.clear();
                return None;
            }
            KeyCode::Backspace => drop(text.pop()),
            KeyCode::Up | KeyCode::Down => {
                let place = self.typed.iter().position(|earlier| *earlier == text);
                let place = place.unwrap_or(self.typed.len()).saturating_add_signed(scroll(key)?);
                text = self.typed.get(place).cloned().unwrap_or_default();
            }
            _ if is_control(key, 'u') => text.clear(),
            _ => text.extend(typed(key)),
        }
        self.prompt = Some(text);
        None
    }
}

//! The look that the panes share, and the plainest kind: a title over rows of text.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders};

use crate::step::command::{COMMANDS, Verb};
use crate::view::format::{self, clip};
use crate::view::page;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const REVERSED: Style = Style::new().reversed();
pub const ALARM: Style = Style::new().fg(Color::Red).bold();
const WARM: Style = Style::new().fg(Color::Yellow);
pub const FRESH: Style = Style::new().fg(Color::Cyan).bold();
pub const SPENT: Style = Style::new().fg(Color::Cyan);

/// The reports' colour for this share of the run.
pub fn heat(share: f64) -> Style {
    match page::heat(share) {
        page::HOT => ALARM,
        page::WARM => WARM,
        _ => FAINT,
    }
}

/// Draws a pane's title, with a note at its right, and gives the room under it.
pub fn titled(frame: &mut Frame, area: Rect, title: &str, note: &str) -> Rect {
    let note = if note.is_empty() { String::new() } else { format!(" {note}") };
    let room = usize::from(area.width).saturating_sub(format::width(&note) + 3);
    let title = [Span::raw("─ "), Span::styled(clip(title, room) + " ", BOLD.not_dim())];
    let block = Block::new().borders(Borders::TOP).border_style(FAINT);
    let block = block.title(title.to_vec()).title(Line::from(note).right_aligned());
    frame.render_widget(&block, area);
    block.inner(area)
}

/// Those of `all` rows that fit, with `chosen` as near their middle as can be.
pub fn window(all: usize, chosen: usize, rows: u16) -> Range<usize> {
    let rows = all.min(rows.into());
    let top = chosen.saturating_sub(rows / 2).min(all - rows);
    top..top + rows
}

pub struct Pane {
    pub title: String,
    pub rows: Vec<(Style, String)>,
    /// The row to keep in view.
    pub chosen: usize,
    /// The command that shows all of it.
    pub verb: Verb,
}

impl Pane {
    /// The rows that it needs, with its title.
    pub fn height(&self) -> u16 {
        u16::try_from(self.rows.len() + 1).unwrap_or(u16::MAX)
    }

    /// Its title says how many rows are hidden, if not all fit, and which key shows them.
    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let shown = window(self.rows.len(), self.chosen, area.height.saturating_sub(1));
        let hidden = self.rows.len() - shown.len();
        let command = COMMANDS.iter().find(|command| command.verb == self.verb && hidden > 0);
        let note = command.map_or(String::new(), |it| format!("{}: {hidden} more", it.key));
        let inner = titled(frame, area, &self.title, &note);
        for (row, (style, text)) in inner.rows().zip(&self.rows[shown]) {
            frame.render_widget(Line::styled(clip(text, row.width.into()), *style), row);
        }
    }
}

//! What is on the screen, besides the stepper's picture.

use ratatui::style::Style;

pub struct View {
    /// The file and line that the source pane is centred on.
    pub cursor: (usize, u32),
    pub message: (Style, String),
    /// A command that is being typed, and those typed before.
    pub prompt: Option<String>,
    pub typed: Vec<String>,
    pub sheet: Option<Sheet>,
}

/// A long answer, laid over the panes.
pub struct Sheet {
    pub title: String,
    pub lines: Vec<String>,
    pub top: usize,
}

//! Text under construction, with the width and the colours that it may use.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Effects, Style};

use super::table::Table;
use super::{format, markdown};
use crate::selection::{ReportOptions, View};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const WARM: Style = AnsiColor::Yellow.on_default();
pub const HOT: Style = AnsiColor::Red.on_default().bold();

const SCREEN_COLUMNS: usize = 80;
/// Room for every column of every table.
const FILE_COLUMNS: usize = 160;
const FEWEST_COLUMNS: usize = 40;
const PROSE_COLUMNS: usize = 100;

pub struct Page {
    text: String,
    width: usize,
    colour: bool,
    is_markdown: bool,
}

impl Page {
    pub fn new(options: &ReportOptions) -> Page {
        let usual = if options.view() == View::Summary { SCREEN_COLUMNS } else { FILE_COLUMNS };
        let width = options.width.filter(|&width| width > 0).unwrap_or(usual).max(FEWEST_COLUMNS);
        Page { text: String::new(), width, colour: options.colour, is_markdown: false }
    }

    /// A page whose headings, prose, quotations and tables are written as Markdown.
    #[cfg(feature = "cli")]
    pub fn markdown() -> Page {
        Page { text: String::new(), width: FILE_COLUMNS, colour: false, is_markdown: true }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn blank(&mut self) {
        // Each block of Markdown brings its own blank line.
        if !self.is_markdown {
            self.text.push('\n');
        }
    }

    fn block(&mut self, markdown: &str) {
        self.text.extend([markdown, "\n\n"]);
    }

    /// One line as it stands; the caller has made it harmless.
    pub fn line(&mut self, style: Style, text: &str) {
        self.spans([(style, text)]);
    }

    /// One line whose parts have their own styles.
    pub fn spans(&mut self, spans: impl IntoIterator<Item = (Style, impl Display)>) {
        for (style, text) in spans {
            let style = if self.colour { style } else { PLAIN };
            write!(self.text, "{style}{text}{style:#}").expect("a String takes any text");
        }
        self.text.push('\n');
    }

    /// The lines that [`Page::prose`] would write.
    pub fn wrap(&self, text: &str) -> Vec<String> {
        format::wrap(text, self.width.min(PROSE_COLUMNS))
    }

    pub fn prose(&mut self, style: Style, text: &str) {
        if self.is_markdown {
            let bold = if style.get_effects().contains(Effects::BOLD) { "**" } else { "" };
            return self.block(&format!("{bold}{}{bold}", markdown::text(text)));
        }
        self.wrap(text).iter().for_each(|line| self.line(style, line));
    }

    /// One line: some words, and then a piece of source or output as it stands.
    #[cfg(feature = "cli")]
    pub fn quotation(&mut self, style: Style, words: &str, quote: &str) {
        if self.is_markdown {
            return self.block(&format!("{} {}", markdown::text(words), markdown::code(quote)));
        }
        self.line(style, &format::clip(&format!("{words} {quote}"), self.width));
    }

    pub fn heading(&mut self, text: &str) {
        if self.is_markdown {
            return self.block(&format!("### {}", markdown::text(text)));
        }
        self.prose(BOLD, text);
        self.blank();
    }

    /// Writes a table, and gives the titles of the columns that did not fit.
    pub fn bare_table(&mut self, table: Table) -> Vec<String> {
        if self.is_markdown {
            self.block(&table.markdown());
            return Vec::new();
        }
        let layout = table.lay_out(self.width);
        layout.lines.into_iter().for_each(|line| self.spans(line));
        layout.dropped
    }

    /// Writes a table, and says what it leaves out.
    pub fn table(&mut self, table: Table, hidden_rows: usize) {
        let dropped = self.bare_table(table);
        if hidden_rows > 0 {
            let more = format::count(hidden_rows as u64);
            self.prose(FAINT, &format!("… and {more} more; --top 0 shows all."));
        }
        if !dropped.is_empty() {
            self.prose(FAINT, &format!("A wider terminal also shows {}.", dropped.join(", ")));
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// The colour of something that takes this share of the run.
pub fn heat(share: f64) -> Style {
    match share {
        0.1.. => HOT,
        0.02.. => WARM,
        _ => PLAIN,
    }
}

//! Tables that fit their width: text is clipped and lesser columns go, but numbers are never cut.

use anstyle::Style;
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Padding};

use super::page::{BOLD, FAINT, PLAIN};
use super::{format, markdown};

const GAP: usize = 2;
/// Text is clipped to this before a column is dropped for it.
const READABLE: usize = 18;
const SHORTEST: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Picture,
    Text,
    Place,
}

pub struct Column {
    title: String,
    kind: Kind,
    /// The highest is the first to go when the table is too wide.
    spare: Option<u8>,
    cells: Vec<String>,
    /// Which cells are dimmed.
    faint: Vec<bool>,
}

impl Column {
    pub fn spare(&mut self, order: u8) {
        self.spare = Some(order);
    }

    pub fn dim(&mut self, faint: impl Iterator<Item = bool>) -> &mut Column {
        self.faint = faint.collect();
        self
    }

    fn clips(&self) -> bool {
        matches!(self.kind, Kind::Text | Kind::Place)
    }

    fn fit(&self, cell: &str, width: usize) -> String {
        match self.kind {
            Kind::Place => format::clip_start(cell, width),
            _ => format::clip(cell, width),
        }
    }
}

/// Built a column at a time. A column whose cells are all empty is left out.
#[derive(Default)]
pub struct Table {
    columns: Vec<Column>,
    styles: Vec<Style>,
}

pub struct Layout {
    /// Each line, as a span for each cell.
    pub lines: Vec<Vec<(Style, String)>>,
    pub dropped: Vec<String>,
}

pub trait Cells: Iterator<Item: AsRef<str>> {}

impl<I: Iterator<Item: AsRef<str>>> Cells for I {}

impl Table {
    fn add(&mut self, title: &str, kind: Kind, cells: impl Cells) -> &mut Column {
        let cells = cells.map(|cell| format::one_line(cell.as_ref())).collect();
        let title = format::one_line(title);
        self.columns.push_mut(Column { title, kind, spare: None, cells, faint: Vec::new() })
    }

    pub fn numbers(&mut self, title: &str, cells: impl Cells) -> &mut Column {
        self.add(title, Kind::Number, cells)
    }

    /// Bars, or words that must stay whole.
    pub fn pictures(&mut self, title: &str, cells: impl Cells) -> &mut Column {
        self.add(title, Kind::Picture, cells)
    }

    pub fn text(&mut self, title: &str, cells: impl Cells) -> &mut Column {
        self.add(title, Kind::Text, cells)
    }

    /// Text whose end matters most.
    pub fn places(&mut self, title: &str, cells: impl Cells) -> &mut Column {
        self.add(title, Kind::Place, cells)
    }

    pub fn style_rows(&mut self, styles: impl Iterator<Item = Style>) {
        self.styles = styles.collect();
    }

    pub fn markdown(mut self) -> String {
        self.columns.retain(|column| column.cells.iter().any(|cell| !cell.is_empty()));
        let row = |cell: &dyn Fn(&Column) -> String| {
            format!("| {} |", self.columns.iter().map(cell).collect::<Vec<_>>().join(" | "))
        };
        let rule =
            |column: &Column| if column.kind == Kind::Number { "---:" } else { "---" }.into();
        let mut rows = vec![row(&|column| markdown::text(&column.title)), row(&rule)];
        for index in 0..self.columns.first().map_or(0, |column| column.cells.len()) {
            rows.push(row(&|column| match column.kind {
                Kind::Text | Kind::Place => {
                    markdown::code(&column.cells[index]).replace('|', "\\|")
                }
                Kind::Number | Kind::Picture => column.cells[index].clone(),
            }));
        }
        rows.join("\n")
    }

    pub fn lay_out(self, width: usize) -> Layout {
        let measure = |column: Column| {
            let widest = column.cells.iter().map(|cell| format::width(cell)).max()?;
            (widest > 0).then_some((widest.max(format::width(&column.title)), column))
        };
        let mut columns: Vec<_> = self.columns.into_iter().filter_map(measure).collect();
        let dropped = drop_spares(&mut columns, width);
        let longest = longest_text(&columns, width);

        let mut builder = Builder::new();
        for (natural, column) in &columns {
            let width = if column.clips() { longest.min(*natural) } else { *natural };
            let cells = column.cells.iter().map(|cell| column.fit(cell, width));
            builder.push_column(std::iter::once(column.fit(&column.title, width)).chain(cells));
        }
        let mut table = builder.build();
        // No cell holds a tab, so tabs can mark where the cells of a line part.
        table
            .with(tabled::settings::Style::empty().vertical('\t'))
            .with(Padding::new(0, GAP, 0, 0));
        for (index, _) in columns.iter().enumerate().filter(|(_, (_, c))| c.kind == Kind::Number) {
            table.modify(Columns::one(index), Alignment::right());
        }
        let styles = [BOLD].into_iter().chain(self.styles).chain(std::iter::repeat(PLAIN));
        let text = table.to_string();
        let lines = styles.zip(text.lines()).enumerate().map(|(row, (style, line))| {
            let cells = line.trim_end().split('\t').zip(&columns).map(|(cell, (_, column))| {
                let is_faint = row > 0 && column.faint.get(row - 1) == Some(&true);
                (if is_faint { FAINT } else { style }, cell.to_string())
            });
            cells.collect()
        });
        Layout { lines: lines.collect(), dropped }
    }
}

/// The width of a table whose text is clipped to `longest`.
fn table_width(columns: &[(usize, Column)], longest: usize) -> usize {
    let widths =
        columns.iter().map(|(width, c)| if c.clips() { longest.min(*width) } else { *width });
    widths.map(|width| width + GAP).sum::<usize>().saturating_sub(GAP)
}

fn drop_spares(columns: &mut Vec<(usize, Column)>, width: usize) -> Vec<String> {
    let mut dropped = Vec::new();
    while table_width(columns, READABLE) > width {
        let spares = columns.iter().enumerate().filter_map(|(i, (_, c))| Some((c.spare?, i)));
        let Some((_, index)) = spares.max() else { break };
        dropped.insert(0, columns.remove(index).1.title);
    }
    dropped.retain(|title| !title.is_empty());
    dropped
}

fn longest_text(columns: &[(usize, Column)], width: usize) -> usize {
    let widest = columns.iter().map(|&(width, _)| width).max().unwrap_or(0).min(width);
    (SHORTEST..=widest).rfind(|&longest| table_width(columns, longest) <= width).unwrap_or(SHORTEST)
}

//! Figures as text: lines and dots in Braille cells, histograms as bars with their counts.

use anstyle::{AnsiColor, Style};

use super::axis::Axis;
use super::figure::{Detail, Drawing, Figure, Histogram, Marks, Point};
use crate::view::format::{self, width};
use crate::view::page::{BOLD, FAINT, PLAIN};

const INK: Style = AnsiColor::Cyan.on_default();
const USUAL_COLUMNS: usize = 80;
const FEWEST_COLUMNS: usize = 40;
const MOST_COLUMNS: usize = 140;
const ROWS: usize = 16;
/// A Braille cell is two dots wide and four high. These are their bits.
const DOTS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

/// Draws each figure in turn, within the terminal's `columns`.
pub fn terminal(figures: &[Figure], columns: Option<usize>, colour: bool) -> String {
    let columns = columns.unwrap_or(USUAL_COLUMNS).clamp(FEWEST_COLUMNS, MOST_COLUMNS);
    let screen = Screen { columns, colour };
    figures.iter().map(|figure| screen.figure(figure)).collect::<Vec<_>>().join("\n")
}

struct Screen {
    columns: usize,
    colour: bool,
}

impl Screen {
    fn paint(&self, style: Style, text: &str) -> String {
        let style = if self.colour { style } else { PLAIN };
        format!("{style}{text}{style:#}")
    }

    fn figure(&self, figure: &Figure) -> String {
        let mut lines = vec![self.paint(BOLD, &format::clip(&figure.title, self.columns))];
        for note in [&figure.caption].into_iter().chain(&figure.removal) {
            lines.extend(format::wrap(note, self.columns).iter().map(|l| self.paint(FAINT, l)));
        }
        lines.push(String::new());
        let (columns, x_ticks) = (self.columns * 4, self.columns / 12);
        let drawing =
            figure.draw(&Detail { columns, rows: ROWS * 8, x_ticks, y_ticks: 5, bins: 24 });
        lines.extend(match &drawing.marks {
            Marks::Bars(histogram) => self.bars(figure, histogram),
            Marks::Line(points) => self.chart(figure, &drawing, points.iter().zip(&points[1..])),
            Marks::Dots(points) => self.chart(figure, &drawing, points.iter().zip(points)),
        });
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    fn chart<'p>(
        &self,
        figure: &Figure,
        Drawing { x, y, .. }: &Drawing,
        strokes: impl Iterator<Item = (&'p Point, &'p Point)>,
    ) -> Vec<String> {
        let labels: Vec<_> = y.ticks().map(|(_, label)| label).collect();
        let margin = y.widest_label() + 1;
        // Whole numbers of cells between ticks put each label level with its value.
        let rows_per_tick = (ROWS / y.steps).max(1);
        let overhang = x.label(x.range().1).len() / 2;
        let columns_per_tick =
            (self.columns.saturating_sub(margin + overhang + 2) / x.steps).max(1);
        let mut canvas = Canvas::new(columns_per_tick * x.steps + 1, rows_per_tick * y.steps + 1);
        let place = |point: &Point| (x.place(point.0), y.place(point.1));
        strokes.for_each(|(from, to)| canvas.stroke(place(from), place(to)));

        let mut lines = vec![format::clip(&figure.y_title, self.columns)];
        for (row, cells) in canvas.rows().enumerate() {
            let edge = match row % rows_per_tick {
                0 => format!("{} ┤", labels[y.steps - row / rows_per_tick]),
                _ => "│".into(),
            };
            let edge = self.paint(FAINT, &format!("{edge:>0$}", margin + 1));
            lines.push(edge + &self.paint(INK, cells.trim_end()));
        }
        let rule = format!("┬{}", "─".repeat(columns_per_tick - 1)).repeat(x.steps);
        lines.push(self.paint(FAINT, &format!("{:margin$}└{rule}┬", "")));
        lines.push(self.paint(FAINT, &tick_labels(x, margin + 1, columns_per_tick)));
        let title = format::clip(&figure.x_title, canvas.columns);
        lines.push(" ".repeat(margin + 1 + (canvas.columns - width(&title)) / 2) + &title);
        lines
    }

    fn bars(&self, figure: &Figure, histogram: &Histogram) -> Vec<String> {
        let (ranges, counts) = (ranges(histogram), &histogram.counts);
        let title = format::clip(&figure.x_title, self.columns / 3);
        let margin = ranges.iter().chain([&title]).map(|text| width(text)).max().unwrap_or(0);
        let tallest = counts.iter().copied().max().unwrap_or(0);
        let digits = format::count(tallest).len().max(figure.y_title.len());
        let room = self.columns.saturating_sub(margin + digits + 4).max(1);
        let indent = " ".repeat(margin - width(&title));
        let mut lines = vec![format!("{indent}{title}  {:>digits$}", figure.y_title)];
        for (range, &count) in ranges.iter().zip(counts) {
            // However rare a value, it shows.
            let least = if count > 0 { 1.0 / (8 * room) as f64 } else { 0.0 };
            let bar = format::bar((count as f64 / tallest as f64).max(least), room);
            let count = if count > 0 { format::count(count) } else { String::new() };
            let (edge, bar) = (self.paint(FAINT, "│"), self.paint(INK, &bar));
            lines.push(format!("{range:>margin$}  {count:>digits$} {edge}{bar}"));
        }
        lines
    }
}

/// What each bin holds: `7`, `10 –  19` for whole numbers, or else `0.5 – 1.0`.
fn ranges(&Histogram { bins, whole, .. }: &Histogram) -> Vec<String> {
    let end = |bin: usize| bins.label(bins.tick(bin + 1) - if whole { 1.0 } else { 0.0 });
    let digits = (0..bins.steps).map(|bin| end(bin).len()).max().unwrap_or(0);
    let range = |bin: usize| match (bins.label(bins.tick(bin)), end(bin)) {
        (start, end) if start == end => start,
        (start, end) => format!("{start} – {end:>digits$}"),
    };
    (0..bins.steps).map(range).collect()
}

/// Labels centred under their ticks, leaving out any that would touch the one before.
fn tick_labels(axis: &Axis, first_column: usize, spacing: usize) -> String {
    let mut line = String::new();
    for (index, (_, label)) in axis.ticks().enumerate() {
        let start = (first_column + index * spacing).saturating_sub(label.len() / 2);
        if line.is_empty() || start > line.len() {
            line = format!("{line:start$}{label}");
        }
    }
    line
}

struct Canvas {
    columns: usize,
    cells: Vec<u8>,
}

impl Canvas {
    fn new(columns: usize, rows: usize) -> Canvas {
        Canvas { columns, cells: vec![0; columns * rows] }
    }

    /// Joins two places, each given as fractions of the way across and up.
    fn stroke(&mut self, from: (f64, f64), to: (f64, f64)) {
        // The scales run from the middle of the first cell to the middle of the last.
        let across = (2 * (self.columns - 1)) as f64;
        let down = (4 * (self.cells.len() / self.columns - 1)) as f64;
        let dot = |(x, y): (f64, f64)| (1.0 + x * across, 2.0 + (1.0 - y) * down);
        let ((x, y), (end_x, end_y)) = (dot(from), dot(to));
        let steps = (end_x - x).abs().max((end_y - y).abs()).ceil().max(1.0);
        for part in (0..=steps as usize).map(|step| step as f64 / steps) {
            let (x, y) = ((x + (end_x - x) * part) as usize, (y + (end_y - y) * part) as usize);
            self.cells[y / 4 * self.columns + x / 2] |= DOTS[y % 4][x % 2];
        }
    }

    fn rows(&self) -> impl Iterator<Item = String> {
        let braille = |&dots: &u8| char::from_u32(0x2800 + u32::from(dots)).filter(|_| dots != 0);
        let row = move |cells: &[u8]| cells.iter().map(|d| braille(d).unwrap_or(' ')).collect();
        self.cells.chunks(self.columns).map(row)
    }
}

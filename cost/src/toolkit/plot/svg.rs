//! Figures as one SVG picture, each under the last.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use super::figure::{Detail, Drawing, Figure, Marks, Point};

const WIDTH: i32 = 760;
const HEIGHT: i32 = 340;
/// The edges of the plotted area. The left one depends on the labels.
const TOP: i32 = 72;
const RIGHT: i32 = WIDTH - 36;
const BOTTOM: i32 = HEIGHT - 56;
const MARGIN: i32 = 20;
const DIGIT_WIDTH: i32 = 7;
const DETAIL: Detail = Detail { columns: 700, rows: 200, x_ticks: 10, y_ticks: 6, bins: 80 };

const INK: RGBColor = RGBColor(0x22, 0x24, 0x2a);
const FAINT: RGBColor = RGBColor(0x6b, 0x6d, 0x76);
const RULE: RGBColor = RGBColor(0xe6, 0xe2, 0xda);
const MARK: RGBColor = RGBColor(0x1f, 0x5f, 0xc4);

type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

pub fn svg(figures: &[Figure]) -> String {
    let mut text = String::new();
    let size = (WIDTH as u32, HEIGHT as u32 * figures.len() as u32);
    let page = SVGBackend::with_string(&mut text, size).into_drawing_area();
    draw_page(page, figures).expect("a String takes any text");
    text
}

fn draw_page(page: DrawingArea<SVGBackend, Shift>, figures: &[Figure]) -> Drawn {
    page.fill(&WHITE)?;
    for (area, figure) in page.split_evenly((figures.len(), 1)).into_iter().zip(figures) {
        let drawing = figure.draw(&DETAIL);
        let panel = Panel { area, left: MARGIN + 32 + label_width(&drawing.y), drawing };
        panel.titles(figure)?;
        panel.axes()?;
        panel.marks()?;
    }
    page.present()
}

fn label_width(axis: &Axis) -> i32 {
    DIGIT_WIDTH * axis.widest_label() as i32
}

struct Panel<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    drawing: Drawing,
    left: i32,
}

fn font(size: i32, colour: &'static RGBColor, anchor: HPos) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(colour).pos(Pos::new(anchor, VPos::Center))
}

impl Panel<'_> {
    fn pixel(&self, (x, y): Point) -> (i32, i32) {
        let across = self.drawing.x.place(x) * f64::from(RIGHT - self.left);
        let up = self.drawing.y.place(y) * f64::from(BOTTOM - TOP);
        (self.left + across.round() as i32, BOTTOM - up.round() as i32)
    }

    fn text(&self, text: &str, style: TextStyle, at: (i32, i32)) -> Drawn {
        // XML has no way to write these two.
        self.area.draw_text(&text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"), &style, at)
    }

    fn titles(&self, figure: &Figure) -> Drawn {
        self.text(&figure.title, font(21, &INK, HPos::Left), (MARGIN, 24))?;
        self.text(&figure.caption, font(15, &FAINT, HPos::Left), (MARGIN, 46))?;
        if let Some(removal) = &figure.removal {
            self.text(removal, font(15, &FAINT, HPos::Left), (MARGIN, HEIGHT - 10))?;
        }
        let title = || font(16, &INK, HPos::Center);
        self.text(&figure.x_title, title(), (self.left.midpoint(RIGHT), BOTTOM + 33))?;
        let upright = title().transform(FontTransform::Rotate270);
        self.text(&figure.y_title, upright, (MARGIN + 6, TOP.midpoint(BOTTOM)))
    }

    fn axes(&self) -> Drawn {
        for (value, label) in self.drawing.y.ticks() {
            let (_, y) = self.pixel((0.0, value));
            self.area.draw(&PathElement::new([(self.left, y), (RIGHT, y)], RULE))?;
            self.text(&label, font(15, &FAINT, HPos::Right), (self.left - 8, y))?;
        }
        let across = &self.drawing.x;
        let room = (RIGHT - self.left) as usize / across.steps;
        let stride = (label_width(across) as usize + 4).div_ceil(room.max(1));
        for (value, label) in across.ticks().step_by(stride) {
            let (x, _) = self.pixel((value, 0.0));
            self.area.draw(&PathElement::new([(x, BOTTOM), (x, BOTTOM + 5)], FAINT))?;
            self.text(&label, font(15, &FAINT, HPos::Center), (x, BOTTOM + 15))?;
        }
        self.area.draw(&PathElement::new([(self.left, BOTTOM), (RIGHT, BOTTOM)], FAINT))
    }

    fn marks(&self) -> Drawn {
        match &self.drawing.marks {
            Marks::Line(points) => {
                let pixels: Vec<_> = points.iter().map(|&point| self.pixel(point)).collect();
                self.area.draw(&PathElement::new(pixels, MARK))
            }
            Marks::Dots(points) => points.iter().try_for_each(|&point| {
                self.area.draw(&Circle::new(self.pixel(point), 2, MARK.mix(0.7).filled()))
            }),
            Marks::Bars(histogram) => histogram.bars().try_for_each(|(start, end, count)| {
                let ((left, top), (right, _)) =
                    (self.pixel((start, count)), self.pixel((end, 0.0)));
                // However rare a value, it shows.
                let corners = [(left, top.min(BOTTOM - 2)), (right - 1, BOTTOM)];
                self.area.draw(&Rectangle::new(corners, MARK.filled()))
            }),
        }
    }
}

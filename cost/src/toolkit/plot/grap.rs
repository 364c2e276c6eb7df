//! Figures as input for grap, troff's language for graphs.

use super::figure::{Detail, Drawing, Figure, Marks};

const DETAIL: Detail = Detail { columns: 2000, rows: 500, x_ticks: 6, y_ticks: 6, bins: 60 };

pub fn grap(figures: &[Figure]) -> String {
    let graphs = figures.iter().map(|figure| graph(figure).join("\n") + "\n");
    graphs.collect::<Vec<_>>().join(".sp 3\n")
}

fn graph(figure: &Figure) -> Vec<String> {
    let Drawing { x, y, marks } = figure.draw(&DETAIL);
    let ((left, right), (bottom, top)) = (x.range(), y.range());
    let notes = [&figure.x_title, &figure.caption].into_iter().chain(&figure.removal);
    let mut lines = vec![
        ".G1".into(),
        "frame ht 2.5 wid 4.5 top invis right invis".into(),
        format!("label top {}", quoted(&figure.title)),
        format!("label left {} left 0.3", quoted(&figure.y_title)),
        format!(
            "label bot {} down 0.2",
            notes.map(|note| quoted(note)).collect::<Vec<_>>().join(" ")
        ),
        format!("coord x {left}, {right} y {bottom}, {top}"),
    ];
    for (side, axis) in [("left", y), ("bot", x)] {
        let ticks: Vec<_> = axis.ticks().map(|(at, label)| format!("{at} \"{label}\"")).collect();
        lines.push(format!("ticks {side} out at {}", ticks.join(", ")));
    }
    match marks {
        Marks::Line(points) => {
            lines.push("draw solid".into());
            lines.extend(points.iter().map(|(x, y)| format!("{x} {y}")));
        }
        Marks::Dots(points) => {
            lines.extend(points.iter().map(|(x, y)| format!("bullet at {x}, {y}")))
        }
        Marks::Bars(histogram) => {
            lines.push("draw solid".into());
            for (start, end, count) in histogram.bars() {
                let corners = [(start, 0.0), (start, count), (end, count), (end, 0.0)];
                lines.extend(corners.map(|(x, y)| format!("{x} {y}")));
            }
        }
    }
    lines.push(".G2".into());
    lines
}

/// A string that grap, pic, eqn and troff all leave as text.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' => r"\(dq".into(),
        '\\' => r"\(rs".into(),
        '$' => r"\(Do".into(),
        ' '..='~' => c.to_string(),
        _ => format!(r"\[u{:04X}]", u32::from(c)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

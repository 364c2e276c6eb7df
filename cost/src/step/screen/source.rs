//! The source pane: each line with its share of the run in the margin.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::pane::{self, ALARM, BOLD, FAINT, PLAIN, REVERSED, heat};
use crate::step::stepper::Stepper;
use crate::view::format::{self, clip, percent};

const TAB_COLUMNS: usize = 2;
const BAR_COLUMNS: usize = 2;
/// A smaller share would be shown as 0.0%.
const VISIBLE_SHARE: f64 = 0.0005;

pub fn expand_tabs(text: &str) -> String {
    format::harmless(text).replace('\t', &" ".repeat(TAB_COLUMNS))
}

pub fn draw(frame: &mut Frame, area: Rect, stepper: &Stepper, cursor: (usize, u32)) {
    let (names, totals, file) = (&stepper.subject.names, &stepper.subject.totals, cursor.0);
    let area = pane::titled(frame, area, names.file(file), "");
    let lines = names.lines(file);
    let shown = pane::window(lines.len(), cursor.1.saturating_sub(1) as usize, area.height);
    let digits = lines.len().to_string().len();
    for (row, index) in area.rows().zip(shown) {
        let place = (file, index as u32 + 1);
        let total = totals.line(file, place.1);
        let share = total.map_or(0.0, |total| totals.share(total.tally.cost));
        let margin = match total {
            _ if share >= VISIBLE_SHARE => percent(share),
            Some(total) if total.count > 0 => "·".into(),
            _ => String::new(),
        };
        let is_current = place == stepper.line() && stepper.picture().focus.is_some();
        let mut line = Line::from(vec![
            Span::styled(format!("{margin:>6} "), heat(share)),
            Span::styled(
                format!("{:BAR_COLUMNS$}", format::bar(share.sqrt(), BAR_COLUMNS)),
                heat(share),
            ),
            Span::styled(
                if stepper.breakpoints.on_line(place).is_some() { "●" } else { " " },
                ALARM,
            ),
            Span::styled(
                format!("{:>digits$}", place.1),
                if place == cursor { REVERSED } else { FAINT },
            ),
            Span::styled(if is_current { "▶" } else { " " }, BOLD),
        ]);
        let style = match total {
            _ if is_current => REVERSED,
            Some(total) if total.count == 0 => FAINT,
            _ => PLAIN,
        };
        let room = usize::from(row.width).saturating_sub(line.width());
        line.push_span(Span::styled(clip(&expand_tabs(lines[index]), room), style));
        frame.render_widget(line, row);
    }
}

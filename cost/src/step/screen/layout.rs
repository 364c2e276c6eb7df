//! Where each pane goes.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::pane::{self, BOLD, FAINT, Pane, REVERSED};
use super::view::{Sheet, View};
use super::{machine, opcodes, source};
use crate::step::command::{COMMANDS, Verb};
use crate::step::describe;
use crate::step::stepper::Stepper;
use crate::view::format::{self, clip, clip_start};

const SMALLEST: (u16, u16) = (40, 16);
const MESSAGE_ROWS: u16 = 2;
const METER_ROWS: u16 = 4;
/// A pane that would be narrower is left out.
const NARROWEST: u16 = 16;
/// A sheet's border and padding, on both sides together.
const SHEET_EDGES: u16 = 4;

pub fn draw(frame: &mut Frame, stepper: &Stepper, view: &mut View) {
    let area = frame.area();
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let (columns, rows) = SMALLEST;
        let plea = format!("The stepper needs {columns} columns and {rows} rows. Press q to quit.");
        return frame.render_widget(Paragraph::new(wrapped(&plea, area.width)), area);
    }
    let opcode_rows =
        (opcodes::sites(stepper).len() + 1).min(usize::from(area.height / 4).min(14)) as u16;
    let rows = [
        Length(1),
        Fill(1),
        Length(opcode_rows),
        Length(METER_ROWS),
        Length(MESSAGE_ROWS),
        Length(1),
    ];
    let [title, upper, opcodes, lower, message, keys] = Layout::vertical(rows).areas(area);
    let columns = [Fill(1), Length((area.width * 2 / 5).min(60))];
    let [code, side] = Layout::horizontal(columns).spacing(1).areas(upper);

    draw_title(frame, title, stepper);
    source::draw(frame, code, stepper, view.cursor);
    opcodes::draw(frame, opcodes, stepper);
    let mut extras = machine::extras(stepper);
    draw_meter(frame, lower, side.width, stepper, &mut extras);
    draw_side(frame, side, stepper, extras);
    let (style, text) = &view.message;
    frame.render_widget(Paragraph::new(wrapped(text, area.width)).style(*style), message);
    draw_keys(frame, keys, view.prompt.as_deref());
    if let Some(sheet) = &mut view.sheet {
        draw_sheet(frame, area, sheet);
    }
}

fn wrapped(text: &str, columns: u16) -> Vec<Line<'static>> {
    format::wrap(text, columns.into()).into_iter().map(Line::from).collect()
}

fn draw_title(frame: &mut Frame, area: Rect, stepper: &Stepper) {
    let picture = stepper.picture();
    let progress = format!(" {} ", describe::progress(picture.step, stepper.end()));
    let room = usize::from(area.width).saturating_sub(progress.len());
    let place = clip(&format!(" {}", describe::stop(&stepper.subject, picture)), room);
    frame.render_widget(Line::styled(place, REVERSED.patch(BOLD)), area);
    frame.render_widget(Line::styled(progress, REVERSED).right_aligned(), area);
}

/// The meter and, if there is room beside it, the first of `extras`.
fn draw_meter(
    frame: &mut Frame,
    mut area: Rect,
    columns: u16,
    stepper: &Stepper,
    extras: &mut Vec<Pane>,
) {
    let lines = machine::meter(stepper);
    let needed = lines.iter().map(Line::width).max().unwrap_or(0) as u16;
    let columns = columns.min(area.width.saturating_sub(needed + 1));
    if columns >= NARROWEST && !extras.is_empty() {
        let beside;
        [area, beside] = Layout::horizontal([Fill(1), Length(columns)]).spacing(1).areas(area);
        extras.remove(0).draw(frame, beside);
    }
    let inner = pane::titled(frame, area, "meter: the cost so far", "");
    frame.render_widget(Paragraph::new(lines.to_vec()), inner);
}

/// The frame and the heap share the rows by need, and `extras` get what is left.
fn draw_side(frame: &mut Frame, mut area: Rect, stepper: &Stepper, extras: Vec<Pane>) {
    let (slots, heap) = (machine::frame(stepper), machine::heap(stepper));
    let for_heap = if heap.rows.is_empty() { 0 } else { heap.height().min(area.height * 2 / 5) };
    let first = slots.height().min(area.height - for_heap);
    let others = [heap].into_iter().chain(extras).filter(|pane| !pane.rows.is_empty());
    for (pane, wanted) in [(slots, first)].into_iter().chain(others.map(|pane| (pane, u16::MAX))) {
        let (own, rows) = (area, pane.height().min(wanted));
        [_, area] = Layout::vertical([Length(rows), Fill(1)]).areas(area);
        if own.height > 1 {
            pane.draw(frame, Rect { height: rows.min(own.height), ..own });
        }
    }
}

fn draw_keys(frame: &mut Frame, area: Rect, prompt: Option<&str>) {
    use Verb::*;
    if let Some(text) = prompt {
        let text = clip_start(&format!(":{text}"), usize::from(area.width) - 1);
        frame.set_cursor_position((area.x + format::width(&text) as u16, area.y));
        return frame.render_widget(text, area);
    }
    let wanted = [
        Help, Quit, Step, Next, Back, Hot, Continue, Finish, Break, Print, Explain, Watch, Reverse,
        Undo, Delete,
    ];
    let mut left = usize::from(area.width) + 1;
    let fitting = wanted.iter().filter_map(|&verb| COMMANDS.iter().find(|it| it.verb == verb));
    let mut shown: Vec<_> = fitting
        .map_while(|command| {
            // A key that is its command's initial is shown within the word.
            let rest = command.name.strip_prefix(command.key).map(String::from);
            let rest = rest.unwrap_or(format!(" {}", command.name));
            left = left.checked_sub(rest.len() + 3)?;
            Some([Span::styled(command.key.to_string(), REVERSED), Span::raw(rest + "  ")])
        })
        .collect();
    shown.rotate_left(2);
    frame.render_widget(Line::from(shown.concat()), area);
}

/// The columns that text has on a sheet.
pub fn sheet_columns(screen_columns: u16) -> usize {
    screen_columns.saturating_sub(SHEET_EDGES).into()
}

pub fn fits_message(text: &str, columns: usize) -> bool {
    text.split(' ').all(|word| format::width(word) <= columns)
        && format::wrap(text, columns).len() <= MESSAGE_ROWS.into()
}

fn draw_sheet(frame: &mut Frame, screen: Rect, sheet: &mut Sheet) {
    let columns = sheet_columns(screen.width);
    let lines: Vec<_> =
        sheet.lines.iter().flat_map(|line| fold(&source::expand_tabs(line), columns)).collect();
    let rows = lines.len().min(usize::from(screen.height) - 2);
    sheet.top = sheet.top.min(lines.len() - rows);
    let area = screen.centered_vertically(Length(rows as u16 + 2));
    let closing = if rows < lines.len() { " ↑ ↓ scroll, Esc closes " } else { " Esc closes " };
    let block = Block::bordered()
        .title(Span::styled(format!(" {} ", format::one_line(&sheet.title)), BOLD))
        .title_bottom(Line::styled(closing, FAINT).right_aligned())
        .padding(Padding::horizontal(1));
    frame.render_widget(Clear, area);
    let visible: Vec<_> = lines.into_iter().skip(sheet.top).take(rows).map(Line::from).collect();
    frame.render_widget(Paragraph::new(visible).block(block), area);
}

/// A line in pieces of at most `columns`, with its spaces as they are.
fn fold(line: &str, columns: usize) -> Vec<String> {
    let (mut pieces, mut used) = (vec![String::new()], 0);
    for character in line.chars() {
        let width = unicode_width::UnicodeWidthChar::width(character).unwrap_or(0);
        if used + width > columns {
            pieces.push(String::new());
            used = 0;
        }
        used += width;
        pieces.last_mut().expect("there is a piece").push(character);
    }
    pieces
}

/// Keeps what was last drawn, with news of a long move in place of the keys.
pub fn draw_progress(frame: &mut Frame, drawn: &Buffer, news: &str) {
    let area = frame.area();
    if drawn.area == area {
        frame.buffer_mut().merge(drawn);
    }
    let [_, last] = Layout::vertical([Fill(1), Length(1)]).areas(area);
    frame.render_widget(Clear, last);
    frame.render_widget(Line::styled(format!(" running: {news}"), REVERSED), last);
}

//! Where each pane goes.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::panes::{self, BOLD, FAINT, PLAIN, REVERSED};
use super::{Sheet, View, source};
use crate::step::command::{COMMANDS, Verb};
use crate::step::describe;
use crate::step::stepper::Stepper;
use crate::view::format::{self, clip, clip_start};

const SMALLEST: (u16, u16) = (40, 16);
const MESSAGE_ROWS: u16 = 2;
/// A sheet's border and padding, on both sides together.
const SHEET_EDGES: u16 = 4;

pub fn draw(frame: &mut Frame, stepper: &Stepper, view: &mut View) {
    let area = frame.area();
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let (columns, rows) = SMALLEST;
        let plea = format!("The stepper needs {columns} columns and {rows} rows. Press q to quit.");
        return frame.render_widget(Paragraph::new(wrapped(&plea, area.width)), area);
    }
    let (opcode_rows, meter_rows) =
        ((area.height * 3 / 10).min(14), (area.height / 6).clamp(4, 10));
    let rows = [
        Length(1),
        Fill(1),
        Length(opcode_rows),
        Length(meter_rows),
        Length(MESSAGE_ROWS),
        Length(1),
    ];
    let [title, upper, opcodes, lower, message, keys] = Layout::vertical(rows).areas(area);
    let columns = Layout::horizontal([Fill(1), Length((area.width * 3 / 8).min(56))]).spacing(1);
    let ([code, side], [meter, output]) = (columns.areas(upper), columns.areas(lower));

    draw_title(frame, title, stepper);
    source::draw(frame, code, stepper, view.cursor);
    draw_side(frame, side, stepper, view);
    panes::opcodes(frame, opcodes, stepper);
    panes::meter(frame, meter, stepper);
    let written = describe::tail(stepper.output(), usize::from(output.height).saturating_sub(1));
    panes::list(frame, output, "output", written.into_iter().map(|line| (PLAIN, line)), 0);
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
    let scene = stepper.scene();
    let progress = format!(" {} ", describe::progress(scene.step, stepper.end()));
    let room = usize::from(area.width).saturating_sub(progress.len());
    let place = clip(&format!(" {}", describe::stop(&stepper.subject, scene)), room);
    frame.render_widget(Line::styled(place, REVERSED.patch(BOLD)), area);
    frame.render_widget(Line::styled(progress, REVERSED).right_aligned(), area);
}

/// The locals, the stack and the threads. The last two take only what they need.
fn draw_side(frame: &mut Frame, area: Rect, stepper: &Stepper, view: &View) {
    let (subject, scene) = (&stepper.subject, stepper.scene());
    let (stack, threads) = (describe::stack(subject, scene), describe::threads(subject, scene));
    let rows = |lines: &[String]| Length((lines.len() as u16 + 1).min((area.height / 3).max(2)));
    let [locals, upper, lower] =
        Layout::vertical([Fill(1), rows(&stack), rows(&threads)]).areas(area);
    panes::locals(frame, locals, scene, &view.previous);
    for (area, title, lines) in [(upper, "stack", stack), (lower, "threads", threads)] {
        let chosen = lines.iter().position(|line| line.starts_with('>')).unwrap_or(0);
        let lines = lines.into_iter().map(|line| (PLAIN, line.replacen(" at ", " ", 1)));
        panes::list(frame, area, title, lines, chosen);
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
        Help, Quit, Step, Next, Back, Hot, Continue, Finish, Break, Print, Explain, Undo, Where,
        Threads, Delete,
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

pub fn fits_message(text: &str, stepper: &Stepper) -> bool {
    let columns = stepper.width.unwrap_or(usize::MAX);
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

/// Keeps the last picture, with news of a long move in place of the keys.
pub fn draw_progress(frame: &mut Frame, picture: &Buffer, news: &str) {
    let area = frame.area();
    if picture.area == area {
        frame.buffer_mut().merge(picture);
    }
    let [_, last] = Layout::vertical([Fill(1), Length(1)]).areas(area);
    frame.render_widget(Clear, last);
    frame.render_widget(Line::styled(format!(" running: {news}"), REVERSED), last);
}

//! The panes around the source, and the look that they share.

use std::ops::Range;

use cost_vm::code::Op;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders};

use crate::profile::{Cost, fraction};
use crate::step::describe;
use crate::step::inspect::Execution;
use crate::step::scene::Scene;
use crate::step::stepper::Stepper;
use crate::view::format::{self, bar, clip, count, counted, percent, time};
use crate::view::page;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const REVERSED: Style = Style::new().reversed();
pub const ALARM: Style = Style::new().fg(Color::Red).bold();
const WARM: Style = Style::new().fg(Color::Yellow);
const FRESH: Style = Style::new().fg(Color::Cyan).bold();
const SPENT: Style = Style::new().fg(Color::Cyan);

/// The reports' colour for this share of the run.
pub fn heat(share: f64) -> Style {
    match page::heat(share) {
        page::HOT => ALARM,
        page::WARM => WARM,
        _ => FAINT,
    }
}

/// Draws a pane's title, and gives the room under it.
pub fn titled(frame: &mut Frame, area: Rect, title: &str) -> Rect {
    let title = Line::from(vec![
        Span::styled("─ ", FAINT),
        Span::styled(format::one_line(title) + " ", BOLD.not_dim()),
    ]);
    let block = Block::new().borders(Borders::TOP).border_style(FAINT).title(title);
    frame.render_widget(&block, area);
    block.inner(area)
}

/// Those of `all` rows that fit, with `chosen` as near their middle as can be.
pub fn window(all: usize, chosen: usize, rows: u16) -> Range<usize> {
    let rows = all.min(rows.into());
    let top = chosen.saturating_sub(rows / 2).min(all - rows);
    top..top + rows
}

/// A pane of lines, whose title says how many there are if not all fit.
pub fn list(
    frame: &mut Frame,
    area: Rect,
    title: &str,
    lines: impl Iterator<Item = (Style, String)>,
    chosen: usize,
) {
    let lines: Vec<_> = lines.collect();
    let shown = window(lines.len(), chosen, area.height.saturating_sub(1));
    let hidden = lines.len() - shown.len();
    let title = if hidden > 0 { format!("{title} (+{hidden})") } else { title.into() };
    for (row, (style, text)) in titled(frame, area, &title).rows().zip(&lines[shown]) {
        frame.render_widget(Line::styled(clip(text, row.width.into()), *style), row);
    }
}

/// Variables that the last move changed stand out, and the latest of them is kept in view.
pub fn locals(frame: &mut Frame, area: Rect, scene: &Scene, previous: &Scene) {
    let is_same_call = scene.focus == previous.focus && scene.depth == previous.depth;
    let has_changed = |local| is_same_call && !previous.locals.contains(local);
    let chosen = scene.locals.iter().rposition(has_changed).unwrap_or(scene.locals.len());
    let styles = scene.locals.iter().map(|local| if has_changed(local) { FRESH } else { PLAIN });
    list(frame, area, "locals", styles.zip(describe::locals(scene)), chosen);
}

/// The current line's instructions, with the values that they were seen to take in this pass.
pub fn opcodes(frame: &mut Frame, area: Rect, stepper: &Stepper) {
    let (subject, scene) = (&stepper.subject, stepper.scene());
    let Some(site) = scene.site() else { return };
    let line = &subject.totals.lines[subject.totals.line_of[site]];
    let meaning = Op::from_name(&subject.instruction(site).op)
        .map(|op| format!("{}: {}", op.name(), op.meaning()));
    let inner = titled(frame, area, &meaning.unwrap_or_default());
    let executed = this_pass(stepper);
    let instructions = || line.instructions.iter().map(|&site| subject.instruction(site));
    let count_columns = instructions().map(|it| count(it.count).len()).max().unwrap_or(0);
    let op_columns = instructions().map(|it| it.op.len()).max().unwrap_or(0);
    let costliest = instructions().map(|it| subject.totals.weight(it.cost())).fold(0.0, f64::max);
    let place = line.instructions.iter().position(|&other| other == site).unwrap_or(0);
    let shown = window(line.instructions.len(), place, inner.height);
    let bar_columns = usize::from(inner.width / 16);
    for (row, index) in inner.rows().zip(shown.clone()) {
        let site = line.instructions[index];
        let instruction = subject.instruction(site);
        let share = subject.totals.share(instruction.cost());
        let mean = instruction.mean_ns.map_or(String::new(), |ns| format!("× {:>9}", time(ns)));
        let mean_columns = if subject.totals.is_timed() { 11 } else { 0 };
        let size = bar(fraction(subject.totals.weight(instruction.cost()), costliest), bar_columns);
        let figures = format!(
            " {:>count_columns$} {mean:mean_columns$} {:>6} ",
            count(instruction.count),
            percent(share)
        );
        let is_cut = (index == shown.start && index > 0)
            || (index + 1 == shown.end && shown.end < line.instructions.len());
        let next = scene.next.as_ref().filter(|next| next.site == site);
        let (mark, style, execution) = match (next, executed.iter().find(|ran| ran.site == site)) {
            (Some(next), _) => ('▶', REVERSED, Some(next)),
            (None, Some(&ran)) => ('✓', SPENT, Some(ran)),
            (None, None) => (
                if is_cut { '⋮' } else { ' ' },
                if instruction.count > 0 { PLAIN } else { FAINT },
                None,
            ),
        };
        let operands = execution.map_or_else(|| instruction.operands.clone(), Execution::to_string);
        let room = usize::from(row.width).saturating_sub(format::width(&figures) + bar_columns);
        let text = clip(&format!("{mark} {:op_columns$} {operands}", instruction.op), room);
        let padding = " ".repeat(room - format::width(&text));
        let spans =
            [Span::styled(text + &padding + &figures, style), Span::styled(size, heat(share))];
        frame.render_widget(Line::from(spans.to_vec()), row);
    }
}

/// What the frame in focus is known to have run since this pass over its line began.
fn this_pass<'s>(stepper: &'s Stepper) -> Vec<&'s Execution> {
    let scene = stepper.scene();
    let began = scene.step.saturating_sub(scene.readings.line.steps);
    let history: Vec<_> =
        stepper.position.history().take_while(|past| past.step >= began).collect();
    let is_ours = |past: &Scene| past.focus == scene.focus && past.depth == scene.depth;
    let pairs = history.windows(2).filter(|pair| is_ours(pair[1]));
    pairs.filter_map(|pair| pair[0].ran.as_ref()).collect()
}

/// What this line, this call and the run have cost so far. Each bar is its part of the next.
pub fn meter(frame: &mut Frame, area: Rect, stepper: &Stepper) {
    let (totals, readings) = (&stepper.subject.totals, stepper.scene().readings);
    let area = titled(frame, area, "meter");
    let gauges: [(&str, Cost, &str, Cost); 3] = [
        ("line", readings.line, " of call", readings.call),
        ("call", readings.call, " of run", readings.run),
        ("run", readings.run, " of all", totals.run.cost),
    ];
    let columns = counted(stepper.end().max(2), "opcode").len();
    for (row, (name, spent, of, whole)) in area.rows().zip(gauges) {
        let ns = if totals.is_timed() { format!(" {:>9}", time(spent.ns)) } else { String::new() };
        let opcodes =
            format!("{} opcode{}", count(spent.steps), if spent.steps == 1 { ' ' } else { 's' });
        let text = format!("{name:4}{ns}  {opcodes:>columns$} ");
        let room = usize::from(row.width).saturating_sub(text.len() + " of call".len());
        let filled = bar(fraction(totals.weight(spent), totals.weight(whole)), room);
        let empty = "·".repeat(room - format::width(&filled)) + if room > 0 { of } else { "" };
        let spans = vec![Span::raw(text), Span::styled(filled, SPENT), Span::styled(empty, FAINT)];
        frame.render_widget(Line::from(spans), row);
    }
}

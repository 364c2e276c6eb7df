//! The pane of the current line's instructions, with the values that they took in this pass.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::pane::{self, FAINT, PLAIN, REVERSED, SPENT, heat};
use crate::explain::{FUSED, fused_mark};
use crate::profile::fraction;
use crate::step::picture::{Execution, Picture};
use crate::step::stepper::Stepper;
use crate::view::format::{self, bar, clip, count, percent, time};

/// The sites of the current line.
pub fn sites<'s>(stepper: &'s Stepper) -> &'s [usize] {
    let totals = &stepper.subject.totals;
    stepper.picture().site.map_or(&[], |site| &totals.lines[totals.line_of[site]].instructions)
}

pub fn draw(frame: &mut Frame, area: Rect, stepper: &Stepper) {
    let (subject, picture, sites) = (&stepper.subject, stepper.picture(), sites(stepper));
    let Some(current) = picture.site else { return };
    let instructions = || sites.iter().map(|&site| subject.instruction(site));
    let opcode = subject.instruction(current).opcode();
    let meaning = opcode.map(|op| format!("{}: {}", op.name(), op.meaning())).unwrap_or_default();
    let legend = instructions().any(|it| it.fused).then(|| format!("{FUSED} fused"));
    let inner = pane::titled(frame, area, &meaning, &legend.unwrap_or_default());

    let executed = this_pass(stepper);
    let count_columns = instructions().map(|it| count(it.count).len()).max().unwrap_or(0);
    let op_columns = instructions().map(|it| it.op.len()).max().unwrap_or(0);
    let mean_columns = if subject.totals.is_timed() { 11 } else { 0 };
    let costliest = instructions().map(|it| subject.totals.weight(it.cost())).fold(0.0, f64::max);
    let place = sites.iter().position(|&site| site == current).unwrap_or(0);
    let shown = pane::window(sites.len(), place, inner.height);
    let bar_columns = usize::from(inner.width / 20);
    for (row, index) in inner.rows().zip(shown.clone()) {
        let (site, instruction) = (sites[index], subject.instruction(sites[index]));
        let share = subject.totals.share(instruction.cost());
        let mean = instruction.mean_ns.map_or(String::new(), |ns| format!("× {:>9}", time(ns)));
        let (executions, part) = (count(instruction.count), percent(share));
        let figures = format!(" {executions:>count_columns$} {mean:mean_columns$} {part:>6} ");
        let size = bar(fraction(subject.totals.weight(instruction.cost()), costliest), bar_columns);
        let is_cut = (index == shown.start && index > 0)
            || (index + 1 == shown.end && shown.end < sites.len());
        let next = picture.next.as_ref().filter(|next| next.site == site);
        let (mark, style, execution) = match (next, executed.iter().find(|ran| ran.site == site)) {
            (Some(next), _) => ('▶', REVERSED, Some(next)),
            (None, Some(&ran)) => ('✓', SPENT, Some(ran)),
            (None, None) => {
                let style = if instruction.count > 0 { PLAIN } else { FAINT };
                (if is_cut { '⋮' } else { ' ' }, style, None)
            }
        };
        let operands = execution.map_or_else(|| instruction.operands.clone(), Execution::to_string);
        let room = usize::from(row.width).saturating_sub(format::width(&figures) + bar_columns);
        let (fused, op) = (fused_mark(instruction.fused), &instruction.op);
        let text = clip(&format!("{mark} {fused}{op:op_columns$} {operands}"), room);
        let padding = " ".repeat(room - format::width(&text));
        let spans =
            [Span::styled(text + &padding + &figures, style), Span::styled(size, heat(share))];
        frame.render_widget(Line::from(spans.to_vec()), row);
    }
}

/// What the frame in focus is known to have run since this pass over its line began.
fn this_pass<'s>(stepper: &'s Stepper) -> Vec<&'s Execution> {
    let now = stepper.picture();
    let began = now.step.saturating_sub(now.meter.line.opcodes);
    let history: Vec<_> = stepper.history().take_while(|past| past.step >= began).collect();
    let is_ours = |past: &Picture| past.focus == now.focus && past.depth == now.depth;
    let pairs = history.windows(2).filter(|pair| is_ours(pair[1]));
    pairs.filter_map(|pair| pair[0].ran.as_ref()).collect()
}

//! The panes that show the machine: the frame, the heap, the stack, the threads and the output.

use ratatui::text::{Line, Span};

use super::pane::{FAINT, FRESH, PLAIN, Pane, SPENT};
use crate::profile::fraction;
use crate::step::command::Verb;
use crate::step::describe;
use crate::step::picture::{Picture, Reading, Slot};
use crate::step::stepper::Stepper;
use crate::view::format::{self, bar, count, percent, time};

/// The most lines of output that a pane asks room for.
const OUTPUT_ROWS: usize = 10;

/// The slots in use. Its title is the stack: `frame of square ← init`.
pub fn frame(stepper: &Stepper) -> Pane {
    let (now, before) = (stepper.picture(), stepper.previous());
    let rows = |picture: &Picture| {
        picture.frame().map_or(Vec::new(), |frame| describe::frame(frame, |slot| slot.in_use))
    };
    let first = now.focus.map_or(0, |focus| focus.frame);
    let callers = now.frames.iter().filter(|frame| frame.index >= first);
    let names: Vec<_> = callers.map(|frame| &*frame.function).take(8).collect();
    let title = if names.is_empty() {
        "no frame".into()
    } else {
        format!("frame of {}", names.join(" ← "))
    };
    let is_same_call = now.focus == before.focus && now.depth == before.depth;
    changing(Verb::Frame, title, rows(now), &rows(if is_same_call { before } else { now }))
}

pub fn heap(stepper: &Stepper) -> Pane {
    let (now, before) = (stepper.picture(), stepper.previous());
    let mut pane = changing(
        Verb::Heap,
        describe::heap_title(now),
        describe::heap(now),
        &describe::heap(before),
    );
    // Keep in view what has changed, or else what the next opcode uses.
    let mut slots = now.frame().into_iter().flat_map(|frame| &frame.slots);
    let is_operand = |slot: &Slot| now.next.as_ref().is_some_and(|next| next.names(&slot.name));
    let used = slots.find_map(|slot| slot.target.filter(|_| is_operand(slot)));
    let is_used = |row: &str| used.is_some_and(|id| row.starts_with(&format!("#{id} ")));
    let changed = pane.rows.iter().position(|(style, _)| *style == FRESH);
    pane.chosen = changed.or(pane.rows.iter().position(|(_, row)| is_used(row))).unwrap_or(0);
    pane
}

/// Rows that the last move changed stand out, and the last of them is kept in view.
fn changing(verb: Verb, title: String, rows: Vec<String>, before: &[String]) -> Pane {
    let styled =
        rows.into_iter().map(|row| (if before.contains(&row) { PLAIN } else { FRESH }, row));
    let rows: Vec<_> = styled.collect();
    let chosen = rows.iter().rposition(|(style, _)| *style == FRESH).unwrap_or(rows.len());
    Pane { title, rows, chosen, verb }
}

/// Those of the threads, the output and the stack that have something to show, in order of need.
pub fn extras(stepper: &Stepper) -> Vec<Pane> {
    let (subject, picture) = (&stepper.subject, stepper.picture());
    let pane = |verb, title: &str, rows: Vec<String>| Pane {
        verb,
        title: title.into(),
        chosen: rows.iter().position(|row| row.starts_with('>')).unwrap_or(0),
        rows: rows.into_iter().map(|row| (PLAIN, row.replacen(" at ", " ", 1))).collect(),
    };
    let written = describe::tail(stepper.output(), OUTPUT_ROWS).into_iter();
    let rows: Vec<_> = written.map(|line| (PLAIN, line)).collect();
    let all = [
        picture
            .threads
            .iter()
            .any(|thread| thread.state != "running")
            .then(|| pane(Verb::Threads, "threads", describe::threads(subject, picture))),
        (!rows.is_empty()).then(|| Pane {
            title: "output".into(),
            chosen: rows.len(),
            rows,
            verb: Verb::Output,
        }),
        (picture.depth > 1).then(|| pane(Verb::Where, "stack", describe::stack(subject, picture))),
    ];
    all.into_iter().flatten().collect()
}

/// What this pass over the line, this call and the run have cost so far.
pub fn meter(stepper: &Stepper) -> [Line<'static>; 3] {
    const BAR_COLUMNS: usize = 4;
    let (totals, readings) = (&stepper.subject.totals, stepper.picture().meter);
    let columns = count(readings.run.opcodes).len();
    let row = |name: &str, spent: Reading| {
        let ns = if totals.is_timed() { format!(" {:>9}", time(spent.ns)) } else { String::new() };
        let (opcodes, plural) = (count(spent.opcodes), if spent.opcodes == 1 { ' ' } else { 's' });
        let text = format!("{name}{ns}  {opcodes:>columns$} opcode{plural}");
        Line::from(vec![Span::raw(text), Span::styled(describe::since(spent), FAINT)])
    };
    let done = match totals.is_timed() {
        true => fraction(readings.run.ns, totals.run.cost.ns),
        false => fraction(readings.run.opcodes as f64, stepper.end() as f64),
    };
    let (mut run, filled) = (row("whole run", readings.run), bar(done, BAR_COLUMNS));
    let empty = "·".repeat(BAR_COLUMNS - format::width(&filled));
    run.extend([
        Span::styled(format!(" {filled}"), SPENT),
        Span::styled(format!("{empty} {} done", percent(done)), FAINT),
    ]);
    [row("this line", readings.line), row("this call", readings.call), run]
}

//! What a comparison of code comes to, in sentences.

use super::{Sentence, interval, signed_percent, terms, verdict};
use crate::diff::code::{CodeDiff, Edit, Evidence, Mismatch, RISK, Row};
use crate::diff::gate::Figure;
use crate::diff::stats::{Change, Verdict};
use crate::view::format::{self, counted, time};
use crate::view::page::{BOLD, PLAIN, WARM};

const QUOTED_COLUMNS: usize = 200;

pub(super) fn notes(diff: &CodeDiff, titles: &[String; 2]) -> Vec<String> {
    let terms = terms(RISK, "the run", &diff.rules);
    let own = "Functions and lines show their own costs";
    let mut notes = vec![match diff.evidence {
        Evidence::Runs { profiled, .. } => {
            format!("{terms}. {own}, timed in {} a side.", counted(profiled as u64, "profiled run"))
        }
        Evidence::Profiles(_) if has_verdict(diff) => format!(
            "{terms}. The profiles were not taken in turn, so a change in the machine's load \
             between them would pass for one in the program. {own}."
        ),
        Evidence::CountsOnly(Some(why)) => format!("Times are not compared: {why}."),
        _ => format!("{own}, without what they call."),
    }];
    for (title, profile) in titles.iter().zip(&diff.profiles) {
        if profile.runs > 1 && !matches!(diff.evidence, Evidence::Runs { .. }) {
            notes.push(format!("{title} adds up {} runs; their mean is shown.", profile.runs));
        }
    }
    if diff.output_varies {
        notes.push("Each side's output varies from run to run, so they were not compared.".into());
    }
    notes.extend(advice(diff));
    notes
}

fn has_verdict(diff: &CodeDiff) -> bool {
    diff.run.time.is_some_and(|time| time.interval.is_some())
}

/// What to do about too few runs.
fn advice(diff: &CodeDiff) -> Option<String> {
    let most = diff.runs_needed()?;
    Some(match (diff.evidence, diff.run.time?.verdict) {
        (Evidence::Runs { .. }, Verdict::TooFew(run)) => format!(
            "Too few runs for a verdict: --runs {run} would do for the run, and --runs {most} for its lines."
        ),
        (Evidence::Runs { .. }, _) => {
            format!("Verdicts on functions and lines need --runs {most}.")
        }
        (_, Verdict::TooFew(run)) => format!(
            "To tell a change in time from noise takes {run} profiles a side, as in `cost diff \
             old*.json --against new*.json`. Or give `cost diff` the two programs, and it makes the runs."
        ),
        _ => format!("Verdicts on functions and lines need {most} profiles a side."),
    })
}

pub(super) fn findings(diff: &CodeDiff, titles: &[String; 2]) -> Vec<Sentence> {
    let mut sentences = mismatches(diff, titles);
    match (diff.evidence, diff.run.time) {
        (Evidence::Runs { .. }, Some(change)) => {
            sentences.push(by_time(diff, titles, &change));
            let moved = |row: &Row| time(row.time.map_or(0.0, |time| time.shift.abs()));
            sentences.extend(blame(diff, moved));
        }
        (_, change) => {
            sentences.push(by_count(diff, titles));
            sentences.extend(blame(diff, |row| added(diff, row)));
            sentences
                .extend(change.filter(|_| has_verdict(diff)).map(|c| by_time(diff, titles, &c)));
        }
    }
    sentences
}

fn mismatches(diff: &CodeDiff, titles: &[String; 2]) -> Vec<Sentence> {
    let [before, after] = titles;
    let mut sentences = Vec::new();
    let mut say = |words: String, quote: Option<&str>| {
        let quote = quote.map(|quote| format::clip(quote, QUOTED_COLUMNS));
        sentences.push(Sentence { style: WARM, words, quote });
    };
    for mismatch in &diff.mismatches {
        match mismatch {
            Mismatch::Ending => say(format!("{before} and {after} end differently."), None),
            Mismatch::Regions => {
                say("Only one side marks regions through /dev/kpctl.".into(), None)
            }
            Mismatch::Output(None) => {
                say(format!("{before} and {after} print different output."), None)
            }
            Mismatch::Output(Some((number, lines))) => {
                say(
                    format!("{before} and {after} print different output, from line {number}."),
                    None,
                );
                for (title, line) in titles.iter().zip(lines) {
                    match line.strip_suffix('\n') {
                        _ if line.is_empty() => say(format!("{title} prints no more."), None),
                        Some(line) => say(format!("{title} prints:"), Some(line)),
                        None => say(format!("{title} prints, with no newline:"), Some(line)),
                    }
                }
            }
        }
    }
    for (side, why) in diff.failures() {
        say(
            format!("{} did not finish: {}", titles[side], format::clip(why, QUOTED_COLUMNS)),
            None,
        );
    }
    if !diff.is_comparable() {
        say("So no gain is claimed. If they are meant to differ, add --may-differ.".into(), None);
    }
    sentences
}

fn by_time(diff: &CodeDiff, [before, after]: &[String; 2], change: &Change) -> Sentence {
    let Some(interval) = interval(change, &time) else {
        return Sentence::new(
            BOLD,
            format!("No verdict on {after} against {before}: too few runs."),
        );
    };
    let (style, word) = verdict(change, diff.is_comparable());
    let finding = match change.verdict {
        Verdict::Unclear => format!("There is no clear difference between {before} and {after}"),
        Verdict::Faster if !diff.is_comparable() => format!("{after} is {word} with {before}"),
        _ => format!("{after} is {word} than {before}"),
    };
    let scope = if diff.profiles[1].regions { " in the marked regions" } else { "" };
    let shift = signed_percent(change.relative(change.shift));
    Sentence::new(style.bold(), format!("{finding}{scope}: time {shift} ({interval})."))
}

/// How far a row's work or opcodes moved, such as `300 opcodes`.
fn added(diff: &CodeDiff, row: &Row) -> String {
    let figure = diff.counted_figure();
    let amount = row.added(figure).unsigned_abs() as u64;
    match figure {
        Figure::Work => counted(amount, "unit") + " of work",
        _ => counted(amount, "opcode"),
    }
}

fn by_count(diff: &CodeDiff, [before, after]: &[String; 2]) -> Sentence {
    let figure = diff.counted_figure();
    let (change, amount) = (diff.run.added(figure), added(diff, &diff.run));
    let part = signed_percent(change as f64 / diff.run.amounts(figure)[0].max(1) as f64);
    let (verb, same, less) = match figure {
        Figure::Work => ("does", "work", "less"),
        _ => ("runs", "number of opcodes", "fewer"),
    };
    let words = match change {
        0 => format!("{after} {verb} the same {same} as {before}."),
        1.. => format!("{after} {verb} {amount} more than {before} ({part})."),
        _ => format!("{after} {verb} {amount} {less} than {before} ({part})."),
    };
    Sentence::new(BOLD, words)
}

fn blame(diff: &CodeDiff, amount: impl Fn(&Row) -> String) -> Option<Sentence> {
    let row = diff.blame()?;
    let edit = if row.edit == Edit::None { String::new() } else { format!(", {}", mark(row.edit)) };
    let words = format!("Most of all at {} ({}{edit}):", row.name(), amount(row));
    Some(Sentence { style: PLAIN, words, quote: Some(format::clip(&row.source, QUOTED_COLUMNS)) })
}

pub(super) fn mark(edit: Edit) -> &'static str {
    match edit {
        Edit::None => "",
        Edit::Edited => "edited",
        Edit::New => "new",
        Edit::Removed => "removed",
    }
}

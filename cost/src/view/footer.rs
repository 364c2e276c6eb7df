//! What was done to the figures, and how the run ended.

use super::format::{counted, time};
use super::page::{BOLD, FAINT, Page};
use crate::profile::{ActivityKind, Ending, Mode};
use crate::selection::{Format, Report};

pub fn write(report: &Report, page: &mut Page) {
    method(report).iter().for_each(|note| page.prose(FAINT, note));
    let style = if report.profile.ending == Ending::Finished { FAINT } else { BOLD };
    page.prose(style, &ending(report));
}

/// The footer, a sentence or two at a time.
pub(crate) fn notes(report: &Report) -> Vec<String> {
    method(report).into_iter().chain([ending(report)]).collect()
}

fn method(report: &Report) -> Vec<String> {
    let noise = report.profile.timing.as_ref().filter(|_| report.totals.is_timed()).map(|_| {
        "A mean of many executions resolves below the step; a minimum or deviation below it is noise."
            .into()
    });
    let mut notes = vec![clock(report), noise, sampling(report), set_aside(report)];
    notes.push(
        report.profile.regions.then(|| "Only regions marked through /dev/kpctl count.".into()),
    );
    notes.into_iter().flatten().collect()
}

pub fn clock(report: &Report) -> Option<String> {
    if report.profile.mode == Mode::Count {
        return Some("Count mode: no clock was read, so costs are in opcodes executed.".into());
    }
    let timing = report.profile.timing.as_ref()?;
    let (step, overhead) = (time(timing.step_ns), time(timing.overhead_ns));
    let correction = if timing.raw {
        format!("raw times, with {overhead} of overhead left in each")
    } else {
        format!("{overhead} overhead removed")
    };
    Some(format!("Clock: {}; step {step}; {correction}.", timing.clock))
}

fn sampling(report: &Report) -> Option<String> {
    let run = &report.totals.run;
    let mut sentences = Vec::new();
    if report.profile.mode == Mode::Sample {
        let timed: u64 = report.profile.instructions.iter().map(|i| i.timed).sum();
        let timed = counted(timed, "timed execution");
        sentences.push(format!("Sample mode: counts are exact, and times come from {timed}."));
    }
    if report.profile.mode != Mode::Count && run.untimed > 0 {
        let untimed = counted(run.untimed as u64, "instruction");
        sentences.push(format!("{untimed} ran but went untimed, adding no time."));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

pub fn set_aside(report: &Report) -> Option<String> {
    report.profile.timing.as_ref().filter(|_| report.profile.mode != Mode::Count)?;
    let (count, ns) = report.profile.activity(ActivityKind::Interruption);
    Some(match count.max(report.totals.run.set_aside) {
        0 => "No host interruptions were set aside.".into(),
        count => {
            let count = counted(count, "host interruption");
            let hint =
                if report.options.format == Format::Text { "; see --view outliers" } else { "" };
            format!("{count} set aside, {} in all{hint}.", time(ns))
        }
    })
}

pub fn ending(report: &Report) -> String {
    let runs = report.profile.runs;
    let subject = match &report.profile.ending {
        _ if runs <= 1 => "The run".into(),
        Ending::Finished => format!("All {runs} merged runs"),
        _ => format!("One of {runs} merged runs"),
    };
    match &report.profile.ending {
        Ending::Finished => format!("{subject} finished."),
        Ending::Failed(why) => format!("{subject} failed: {}", super::format::clip(why, 400)),
        Ending::Interrupted(signal) => format!("{subject} was interrupted by {signal}."),
    }
}

//! What the run did to get its figures, and how it ended.

use super::format::{count, counted, time};
use super::page::{BOLD, FAINT, Page};
use crate::profile::{ActivityKind, Ending, Mode, Timing};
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
    let profile = report.profile;
    let noise = timing(report).map(|_| {
        let dimmed = if report.options.format == Format::Text {
            " A terminal dims times below it."
        } else {
            ""
        };
        format!(
            "A mean of many executions resolves below the step; a minimum or deviation below it \
             is noise.{dimmed}"
        )
    });
    let untimed = timing(report).filter(|_| report.totals.run.untimed > 0).map(|_| {
        let untimed = counted(report.totals.run.untimed as u64, "instruction");
        format!("{untimed} ran but went untimed, adding no time.")
    });
    let regions = profile.regions.then(|| "Only regions marked through /dev/kpctl count.".into());
    let folded = profile.libraries_folded.then(|| {
        "Libraries are folded into the lines that called them. Where several lines share a library \
         function, their parts of its allocations are estimates."
            .into()
    });
    [instruments(report), clock(report), noise, untimed, set_aside(report), regions, folded]
        .into_iter()
        .flatten()
        .collect()
}

fn timing<'p>(report: &Report<'p>) -> Option<&'p Timing> {
    report.profile.timing.as_ref().filter(|_| report.profile.mode != Mode::Count)
}

/// How much of the run was stamped, and where the means come from.
pub fn instruments(report: &Report) -> Option<String> {
    let profile = report.profile;
    if profile.mode == Mode::Count {
        let unit = if report.totals.has_work() { "work and opcodes" } else { "opcodes executed" };
        return Some(format!("Count mode: no clock was read, so costs are in {unit}."));
    }
    let timing = profile.timing.as_ref()?;
    let observations = counted(timing.observations, "observation");
    let means = match (timing.observations, timing.replays) {
        (0, _) => "times rest on the stamps alone".into(),
        (_, 0) => format!("means from {observations} at full speed"),
        (_, replays) => {
            format!("means from {observations} of {}", counted(replays.into(), "replay"))
        }
    };
    Some(match profile.mode {
        Mode::Exact => format!("Exact: every opcode stamped; {means}."),
        _ if profile.libraries_folded => format!("Sampled: {means}."),
        _ => {
            let stamped = count(profile.instructions.iter().map(|i| i.timed).sum());
            format!("Sampled: {stamped} opcodes stamped; {means}.")
        }
    })
}

pub fn clock(report: &Report) -> Option<String> {
    let timing = timing(report)?;
    let (step, overhead) = (time(timing.step_ns), time(timing.overhead_ns));
    let correction = if timing.raw {
        format!("raw times, with {overhead} of overhead left in each")
    } else {
        format!("{overhead} overhead removed")
    };
    Some(format!("Clock: {}; step {step}; {correction}.", timing.clock))
}

pub fn set_aside(report: &Report) -> Option<String> {
    timing(report)?;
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
        Ending::Interrupted(signal) if signal == "SIGUSR1" => {
            format!("{subject} had not ended: SIGUSR1 asked for this report.")
        }
        Ending::Interrupted(signal) => format!("{subject} was interrupted by {signal}."),
    }
}

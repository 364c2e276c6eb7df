//! Giving each instruction its times, from the stamps and the observations.

use super::code::Code;
use super::findings::Findings;
use super::means::{Evidence, Prices, Row};
use super::moments::Spent;
use super::observations::Parts;
use super::recorder::FIRST_EXECUTIONS;
use crate::profile::Instruction;
use cost_vm::Site;

/// What the rows add up to.
#[derive(Default)]
pub(super) struct Sums {
    /// The parts of instructions' times that went on freeing, and on switching threads.
    pub freeing_ns: f64,
    pub switching_ns: f64,
    /// What the stamped executions would have taken in a plain run.
    pub stamped_ns: f64,
    /// For each of [`Code::lines`], what was taken off its stamps in all.
    pub shifts_ns: Vec<f64>,
}

pub(super) struct Times<'a> {
    findings: &'a Findings,
    dispatch_ns: f64,
}

impl<'a> Times<'a> {
    pub fn new(findings: &'a Findings, dispatch_ns: f64) -> Self {
        Times { findings, dispatch_ns }
    }

    /// What is known of an instruction that ran `count` times.
    fn evidence(&self, site: Site, count: u64) -> (Evidence, Parts) {
        let Findings { stamps, replays, observations, .. } = self.findings;
        let (kept, unusual) = (stamps.kept(site), stamps.unusual(site));
        let alone_ns = kept.mean().max(0.0) + self.dispatch_ns;
        let unstamped = count.saturating_sub(kept.count + unusual.set_aside);
        let live = (observations.of(site), unstamped);
        let replayed = replays.counts.get(site.index()).copied().unwrap_or(0);
        // A replay has no outside world, and finds warm what the run found cold.
        let is_slow = unusual.slow.ns > kept.sum.max(0.0) / 2.0;
        let is_rare = count <= FIRST_EXECUTIONS;
        let (known, (parts, watched)) =
            if is_rare || replays.outside.contains(&site) || (is_slow && unstamped == 0) {
                (Spent { count: kept.count, ns: alone_ns * kept.count as f64 }, live)
            } else if !is_slow && replayed > unstamped / 2 {
                // Nothing else is being recorded then, so it is nearer to a plain run.
                (Spent::default(), (replays.observations.of(site), replayed))
            } else {
                (unusual.slow, live)
            };
        (Evidence { count, alone_ns, known, watched, observed: parts.whole }, parts)
    }

    pub fn fill(&self, instructions: &mut [Instruction], code: &Code) -> Sums {
        let ran =
            (0..).map(Site).zip(&*instructions).filter(|(_, instruction)| instruction.count > 0);
        let prices =
            Prices::new(ran.map(|(site, instruction)| self.evidence(site, instruction.count).0));
        let mut sums = Sums { shifts_ns: vec![0.0; code.lines.len()], ..Sums::default() };
        let stamps = &self.findings.stamps;
        for (site, instruction) in (0..).map(Site).zip(instructions).filter(|(_, it)| it.count > 0)
        {
            let (count, kept, unusual) =
                (instruction.count, stamps.kept(site), stamps.unusual(site));
            let (evidence, parts) = self.evidence(site, count);
            let mean = prices.total_ns(&evidence) / count as f64;
            let (row, total_ns) =
                (Row::new(count, mean, &kept, self.dispatch_ns), mean * count as f64);
            (instruction.timed, instruction.set_aside) = (stamps.timed(site), unusual.set_aside);
            instruction.observations = parts.whole.count().round() as u64;
            instruction.slowest_step = stamps.slowest_step(site);
            (instruction.mean_ns, instruction.total_ns) = (Some(mean), Some(total_ns));
            (instruction.min_ns, instruction.max_ns) = (Some(row.min), Some(row.max));
            instruction.stddev_ns = Some(row.deviation);

            // By its stamps, an instruction that allocates frees in passing, and cannot be split.
            let stamped_freeing_ns =
                if instruction.allocations == 0 { unusual.freeing_ns } else { 0.0 };
            let (freeing_ns, switching_ns, whole_ns) = match evidence.is_pooled() {
                true => (stamped_freeing_ns, unusual.switching_ns, kept.sum),
                false => (parts.freeing_ns, parts.switching_ns, parts.whole.ns),
            };
            let part = |ns: f64| if ns > 0.0 { total_ns * ns / whole_ns.max(ns) } else { 0.0 };
            instruction.freeing_ns = part(freeing_ns);
            sums.freeing_ns += instruction.freeing_ns;
            sums.switching_ns += part(switching_ns);
            sums.stamped_ns += (kept.sum - row.shift * kept.count as f64).max(0.0);
            sums.shifts_ns[code[site].line as usize] += row.shift * kept.count as f64;
        }
        sums
    }
}

//! A program that runs a little at a time, so that the page can show its output and stop it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cost::profile::Ending;
use cost::vm::Outcome;
use cost::{Error, Mode, Profile, Program, Script, Settings, Sources};
use serde::{Deserialize, Serialize};

use crate::host::{OUTPUT_LIMIT, PageHost, SharedEffects, Sleep};
use crate::page::now_ms;

pub const MEMORY_LIMIT: u64 = 256 << 20;
const OPCODE_LIMIT: u64 = 1_000_000_000;
/// How long one [`Running::resume`] goes on, and the opcodes between its looks at the clock.
const TURN_MS: f64 = 30.0;
const SLICE: u64 = 20_000;

/// What the student has typed.
#[derive(Deserialize)]
pub struct Draft {
    pub name: String,
    pub text: String,
    pub args: String,
    pub input: String,
}

impl Draft {
    pub fn compile(&self) -> Result<Program, Error> {
        Sources::default().compile(&self.name, &*self.text)
    }

    pub fn argv(&self) -> Vec<String> {
        [&*self.name].into_iter().chain(self.args.split_whitespace()).map(String::from).collect()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// Standard output and standard error so far, if they have grown.
    output: Option<[String; 2]>,
    /// How long to wait before the next turn, or `None` if the run is over.
    pause_ms: Option<f64>,
    /// Why it ended, with stack traces, unless it finished.
    failure: Option<String>,
}

pub struct Running {
    script: Script,
    effects: SharedEffects,
    asleep: Arc<AtomicBool>,
    bytes_sent: usize,
    /// How the run has ended, were it to end here.
    ending: Ending,
}

impl Running {
    pub fn start(draft: &Draft) -> Result<Running, Error> {
        let host = PageHost::new(Sleep::Stop, &draft.input);
        let (effects, asleep) = (host.effects.clone(), Arc::<AtomicBool>::default());
        let builder = Script::builder().host(host).max_memory(MEMORY_LIMIT);
        let mut script = builder.stop_flag(asleep.clone()).load(&draft.compile()?)?;
        script.start_command(&draft.argv())?;
        script.start_profiling(Settings { mode: Mode::Count, ..Settings::default() })?;
        let ending = Ending::Interrupted("the Stop button".into());
        Ok(Running { script, effects, asleep, bytes_sent: 0, ending })
    }

    pub fn resume(&mut self) -> Progress {
        self.asleep.store(false, Ordering::Relaxed);
        let until = now_ms() + TURN_MS;
        let mut outcome = Outcome::Paused;
        while outcome == Outcome::Paused && self.limit_passed().is_none() && now_ms() < until {
            outcome = self.script.run(SLICE);
        }
        let mut progress = Progress { output: self.new_output(), pause_ms: None, failure: None };
        match (outcome, self.limit_passed()) {
            (_, Some(limit)) => {
                let why = format!("it reached the playground's limit of {limit}");
                progress.failure = Some(format!("The program was stopped: {why}."));
                self.ending = Ending::Failed(why);
            }
            (Outcome::Failed(failure), _) => {
                progress.failure = Some(failure.to_string());
                self.ending = Ending::Failed(failure.headline());
            }
            (Outcome::Finished, _) => self.ending = Ending::Finished,
            (Outcome::Paused | Outcome::Stopped, _) => {
                progress.pause_ms = Some(self.effects.lock().asleep_until - now_ms());
            }
        }
        progress
    }

    pub fn profile(&mut self) -> Option<Profile> {
        let mut profile = self.script.profile()?;
        profile.ending = self.ending.clone();
        Some(profile)
    }

    fn limit_passed(&self) -> Option<String> {
        if self.effects.lock().output_overflowed {
            return Some(format!("{} MiB of output", OUTPUT_LIMIT >> 20));
        }
        let spent = self.script.vm().steps() >= OPCODE_LIMIT;
        spent.then(|| format!("{} million opcodes", OPCODE_LIMIT / 1_000_000))
    }

    fn new_output(&mut self) -> Option<[String; 2]> {
        let streams = &self.effects.lock().output;
        let bytes = streams.iter().map(Vec::len).sum();
        let grown = std::mem::replace(&mut self.bytes_sent, bytes) < bytes;
        grown.then(|| streams.each_ref().map(|stream| String::from_utf8_lossy(stream).into()))
    }
}

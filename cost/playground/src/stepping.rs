//! The stepper, as the page sees it.

use cost::step::{Answer, Run, Stepper, describe};
use cost::vm::code::Op;
use cost::{Error, Profile};
use serde_json::{Value, json};

use crate::host::{PageHost, Sleep};
use crate::run::{Draft, MEMORY_LIMIT};

/// A longer run is recorded this far, so that an endless loop can be stepped through too.
const RECORDED_OPCODES: u64 = 100_000_000;
const OUTPUT_LINES: usize = 200;

pub struct Stepping {
    pub profile: &'static Profile,
    stepper: Stepper<'static>,
}

impl Stepping {
    /// The recording is never freed: the page gives each run a new instance of the module.
    pub fn record(draft: &Draft) -> Result<Stepping, Error> {
        let (program, host) = (draft.compile()?, PageHost::new(Sleep::Skip, &draft.input));
        let run = Run::count(&program, &draft.argv(), host, MEMORY_LIMIT, RECORDED_OPCODES)?;
        let run = &*Box::leak(Box::new(run));
        Ok(Stepping { profile: &run.profile, stepper: Stepper::new(run) })
    }

    /// Carries out a command, and says where the stepper then stands.
    pub fn obey(&mut self, command: &str) -> Value {
        let stepper = &mut self.stepper;
        let (journey, said) = match stepper.obey(command, stepper.line(), None, &mut |_| true) {
            Ok(Answer::Moved { journey, note, .. }) => (journey, vec![note]),
            Ok(Answer::Text { lines }) => (Vec::new(), lines),
            Ok(Answer::Quit) => (Vec::new(), vec!["Close leaves the stepper.".into()]),
            Err(why) => (Vec::new(), vec![why]),
        };
        let (subject, picture, (file, line)) =
            (&stepper.subject, stepper.picture(), stepper.line());
        let next = picture.next.as_ref();
        let op = next.and_then(|next| self.profile.instructions[next.site].opcode());
        let threads = (picture.thread_count > 1).then(|| describe::threads(subject, picture));
        let earlier = self.profile.instructions[..picture.site.unwrap_or(0)].iter();
        json!({
            "picture": picture,
            "end": stepper.end(),
            "file": file,
            "line": line,
            "placeInLine": earlier.filter(|i| (i.file, i.line) == (file, line)).count(),
            "ran": journey.join("; "),
            "next": next.map(|next| describe::execution(subject, next)),
            "meaning": op.map_or("", Op::meaning),
            "said": said,
            "threads": threads.unwrap_or_default(),
            "output": describe::tail(stepper.output(), OUTPUT_LINES).join("\n"),
        })
    }
}

//! Answers the page's requests.

use std::error::Error;

use cost::export::html::figures;
use cost::{Format, Profile, ReportOptions};
use serde::Deserialize;
use serde_json::{Deserializer, Value, json};

use crate::host::{PageHost, Sleep};
use crate::listing;
use crate::run::{Draft, Running};
use crate::stepping::Stepping;

type Answer = Result<Value, Box<dyn Error>>;

/// A request is one JSON object. The bytes of a file may follow it.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
enum Request {
    Catalogue,
    Compile { name: String, text: String },
    Start(Draft),
    Resume,
    Finish,
    Record(Draft),
    Obey { command: String },
    OpenSource { name: String },
    OpenProfile,
    Export { html: bool },
}

/// One run, and what was learnt from it.
pub enum Session {
    Idle,
    Running(Box<Running>),
    Profiled(Box<Profile>),
    Stepping(Box<Stepping>),
}

impl Session {
    /// Gives `{"reply": …}` or `{"error": "…"}`.
    pub fn answer(&mut self, request: &[u8]) -> Vec<u8> {
        let answer = match self.obey(request) {
            Ok(reply) => json!({ "reply": reply }),
            Err(error) => json!({ "error": error.to_string() }),
        };
        answer.to_string().into()
    }

    fn obey(&mut self, bytes: &[u8]) -> Answer {
        let mut stream = Deserializer::from_slice(bytes).into_iter();
        let request = stream.next().ok_or("the request is empty")??;
        let file = &bytes[stream.byte_offset()..];
        Ok(match (request, &mut *self) {
            (Request::Catalogue, _) => catalogue(),
            (Request::Compile { name, text }, _) => {
                json!(listing::compile(&name, &text, PageHost::new(Sleep::Skip, "")))
            }
            (Request::OpenSource { name }, _) => json!(cost_compiler::decode(&name, file)?.text),
            (Request::OpenProfile, _) => self.keep(Profile::from_json(file)?),
            (Request::Start(draft), session) => {
                *session = Session::Running(Running::start(&draft)?.into());
                Value::Null
            }
            (Request::Resume, Session::Running(running)) => json!(running.resume()),
            (Request::Finish, Session::Running(running)) => {
                let profile = running.profile().ok_or("the run was not profiled")?;
                self.keep(profile)
            }
            (Request::Record(draft), session) => {
                let stepping = Stepping::record(&draft)?;
                let figures = json!(figures(stepping.profile));
                *session = Session::Stepping(stepping.into());
                figures
            }
            (Request::Obey { command }, Session::Stepping(stepping)) => stepping.obey(&command),
            (Request::Export { html }, Session::Profiled(profile)) => export(profile, html)?,
            _ => return Err("there is no such run any more; press Run".into()),
        })
    }

    /// Keeps a profile for exporting, and gives its figures.
    fn keep(&mut self, profile: Profile) -> Value {
        let figures = json!(figures(&profile));
        *self = Session::Profiled(profile.into());
        figures
    }
}

fn export(profile: &Profile, html: bool) -> Answer {
    let format = if html { Format::Html } else { Format::Json };
    let options = ReportOptions { format, ..ReportOptions::default() };
    let mut bytes = Vec::new();
    cost::report::render(profile, &options, &mut bytes)?;
    Ok(String::from_utf8(bytes)?.into())
}

/// The lessons that end in an edit, and the paper's benchmark.
fn catalogue() -> Value {
    let lessons = cost_programs::lessons().filter_map(|lesson| {
        Some(json!({
            "name": lesson.name,
            "title": lesson.title,
            "read": lesson.read,
            "predict": lesson.predict,
            "edit": lesson.edit,
            "explain": lesson.explain,
            "slow": lesson.slow(),
            "fast": lesson.fast()?,
        }))
    });
    json!({ "lessons": lessons.collect::<Value>(), "bench": cost_programs::get("bench.b") })
}

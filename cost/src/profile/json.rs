//! Saving a profile and opening it again.

use std::io;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::error::Category;

use super::{FORMAT, Function, Profile, Thread, VERSION};

/// Why bytes could not be opened as a profile. Each message reads well after `FILE: `.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProfileError {
    #[error("the file is empty, not a cost profile")]
    Empty,
    #[error("the profile is truncated: its JSON stops at line {line}, column {column}")]
    Truncated { line: usize, column: usize },
    #[error("not a cost profile: {0}; `cost -o FILE.json PROGRAM` saves one")]
    Foreign(String),
    #[error(
        "the profile is version {0}, newer than the version {VERSION} that this cost reads; upgrade cost"
    )]
    Newer(u64),
    #[error("the profile is damaged: {0}")]
    Damaged(String),
}

/// What is read before the rest is trusted to have this version's shape.
#[derive(Deserialize)]
struct Header {
    format: Option<Value>,
    version: Option<Value>,
    files: Option<IgnoredAny>,
    instructions: Option<IgnoredAny>,
}

impl Header {
    fn read(text: &str) -> Result<Header, ProfileError> {
        match text.trim_start().chars().next() {
            None => return Err(ProfileError::Empty),
            Some('{') => {}
            Some(_) => return Err(ProfileError::Foreign("it is not a JSON object".into())),
        }
        // A number that is cut after one of these would be called malformed rather than unfinished.
        let text = text.trim_end_matches(['.', 'e', 'E', '+', '-']);
        serde_json::from_str(text).map_err(|error| match error.classify() {
            Category::Eof => ProfileError::Truncated { line: error.line(), column: error.column() },
            _ => ProfileError::Damaged(format!("it is not valid JSON: {error}")),
        })
    }

    fn check(&self) -> Result<(), ProfileError> {
        if self.format.as_ref().and_then(Value::as_str) != Some(FORMAT) {
            return Err(ProfileError::Foreign(format!("its \"format\" is not \"{FORMAT}\"")));
        }
        let missing = match self.version.as_ref().and_then(Value::as_u64) {
            Some(version) if version > VERSION.into() => return Err(ProfileError::Newer(version)),
            None | Some(0) => "\"version\" of 1 or more",
            _ if self.files.is_none() => "\"files\"",
            _ if self.instructions.is_none() => "\"instructions\"",
            _ => return Ok(()),
        };
        Err(ProfileError::Damaged(format!("it has no {missing}")))
    }
}

impl Profile {
    /// Opens a saved profile. Every index and number is checked here, so that no view need do so.
    pub fn from_json(bytes: &[u8]) -> Result<Profile, ProfileError> {
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        Header::read(&text)?.check()?;
        if malformed {
            return Err(ProfileError::Damaged(format!("it is not valid {}", encoding.name())));
        }
        let mut profile: Profile = serde_json::from_str(&text)
            .map_err(|error| ProfileError::Damaged(error.to_string()))?;
        profile.fill_in();
        profile.check()?;
        Ok(profile)
    }

    /// Saves the profile. Opening it again gives the same value, to the last bit of every time.
    pub fn write_json(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut out = io::BufWriter::with_capacity(1 << 16, out);
        serde_json::to_writer(&mut out, self)?;
        io::Write::write_all(&mut out, b"\n")?;
        io::Write::flush(&mut out)
    }

    /// Derives what a profile with only the fixed fields leaves out.
    fn fill_in(&mut self) {
        self.runs = self.runs.max(1);
        if self.threads.is_empty() {
            self.threads.push(Thread { id: 1, threads: 1, steps: None });
        }
        if !self.functions.is_empty() {
            return;
        }
        let mut start = 0;
        for body in
            self.instructions.chunk_by(|a, b| (a.file, &a.function) == (b.file, &b.function))
        {
            self.functions.push(Function {
                name: body[0].function.clone(),
                module: String::new(),
                file: body[0].file,
                line: body[0].line,
                instructions: start..start + body.len(),
            });
            start += body.len();
        }
    }
}

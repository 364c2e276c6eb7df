//! The editor at the other end: its requests, and our responses and events.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use emmy_dap_types::base_message::{BaseMessage, Sendable};
use emmy_dap_types::events::{Event, OutputEventBody};
use emmy_dap_types::requests::Command;
use emmy_dap_types::responses::{Response, ResponseBody};
use emmy_dap_types::types::OutputEventCategory;
use serde::Deserialize;
use serde_json::{Value, json};

/// No request comes near this size.
const LARGEST_MESSAGE: u64 = 16 << 20;

/// A request whose arguments are yet to be read, so that a faulty one can still be answered.
#[derive(Deserialize)]
pub struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    arguments: Value,
}

impl Request {
    pub fn parse(&self) -> Result<Command, String> {
        let arguments = if self.arguments.is_null() { &json!({}) } else { &self.arguments };
        let parsed = Command::deserialize(json!({"command": self.command, "arguments": arguments}));
        parsed.map_err(|cause| format!("cannot read this `{}` request: {cause}", self.command))
    }

    /// Whether it should cut short a run or a long move.
    fn interrupts(&self) -> bool {
        matches!(&*self.command, "pause" | "disconnect" | "terminate")
    }
}

pub struct Client {
    incoming: Receiver<io::Result<Request>>,
    /// Requests that have been received and not yet taken.
    waiting: VecDeque<io::Result<Request>>,
    output: Box<dyn Write>,
    sent: i64,
}

impl Client {
    /// Requests are read by another thread. That calls `interrupt` when the editor wants a pause,
    /// or has gone, since this one may be busy with the program's first run.
    pub fn connect(
        mut input: impl BufRead + Send + 'static,
        output: impl Write + 'static,
        interrupt: impl Fn() + Send + 'static,
    ) -> io::Result<Client> {
        let (sender, incoming) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            while let Some(request) = read_request(&mut input).transpose() {
                let is_broken = request.is_err();
                if request.as_ref().is_ok_and(Request::interrupts) {
                    interrupt();
                }
                if sender.send(request).is_err() || is_broken {
                    break;
                }
            }
            interrupt();
        })?;
        Ok(Client { incoming, waiting: VecDeque::new(), output: Box::new(output), sent: 0 })
    }

    /// The next request, or `None` once the editor has gone.
    pub(super) fn receive(&mut self) -> io::Result<Option<Request>> {
        self.waiting.pop_front().or_else(|| self.incoming.recv().ok()).transpose()
    }

    /// Whether a request of this name comes before the editor has been silent for `silence`.
    pub(super) fn is_coming(&mut self, command: &str, silence: Duration) -> bool {
        while !self.waiting.iter().flatten().any(|request| request.command == command) {
            match self.incoming.recv_timeout(silence) {
                Ok(request) => self.waiting.push_back(request),
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => return false,
            }
        }
        true
    }

    /// Whether a long move is to be given up.
    pub(super) fn has_interrupted(&mut self) -> bool {
        self.waiting.extend(self.incoming.try_iter());
        self.waiting.iter().flatten().any(Request::interrupts)
    }

    pub(super) fn respond(
        &mut self,
        request: &Request,
        answer: Result<ResponseBody, String>,
    ) -> io::Result<()> {
        let request_seq = request.seq;
        match answer {
            Ok(body) => {
                let response =
                    Response { request_seq, success: true, body: Some(body), ..Default::default() };
                self.send(|seq| json!(BaseMessage { seq, message: Sendable::Response(response) }))
            }
            // The crate's failed response lacks the command, which the protocol requires.
            Err(message) => self.send(|seq| {
                json!({
                    "seq": seq, "type": "response", "request_seq": request_seq, "success": false,
                    "command": request.command, "message": message, "body": {},
                })
            }),
        }
    }

    pub(super) fn tell(&mut self, event: Event) -> io::Result<()> {
        self.send(|seq| json!(BaseMessage { seq, message: Sendable::Event(event) }))
    }

    pub(super) fn print(
        &mut self,
        category: OutputEventCategory,
        output: String,
    ) -> io::Result<()> {
        let category = Some(category);
        self.tell(Event::Output(OutputEventBody { category, output, ..Default::default() }))
    }

    fn send(&mut self, numbered: impl FnOnce(i64) -> Value) -> io::Result<()> {
        self.sent += 1;
        let text = numbered(self.sent).to_string();
        self.output
            .write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes())?;
        self.output.flush()
    }
}

/// A message is header lines, a blank line, and as much JSON as the header says.
fn read_request(input: &mut impl BufRead) -> io::Result<Option<Request>> {
    let invalid = |cause: String| io::Error::other(format!("not a debugger's request: {cause}"));
    let (mut length, mut line) = (None::<u64>, String::new());
    while length.is_none() || !line.trim().is_empty() {
        line.clear();
        if input.by_ref().take(LARGEST_MESSAGE).read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                let bytes = value.trim().parse().ok().filter(|&bytes| bytes <= LARGEST_MESSAGE);
                length = Some(bytes.ok_or_else(|| invalid("its length is out of range".into()))?);
            }
            None if !line.trim().is_empty() => return Err(invalid("it has no header".into())),
            _ => {}
        }
    }
    let mut body = vec![0; length.unwrap_or(0) as usize];
    input.read_exact(&mut body)?;
    serde_json::from_slice(&body).map(Some).map_err(|cause| invalid(cause.to_string()))
}

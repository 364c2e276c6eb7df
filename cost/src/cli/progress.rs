//! A line on the terminal that shows a long run is alive, and keeps out of the program's way.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cost_vm::host::{Handle, Host, Reply, Request};

use super::output;
use crate::profile::Mode;
use crate::view::format::{clip, counted};

const QUIET_AT_FIRST: Duration = Duration::from_secs(1);
/// At fewer opcodes a second than this, timing them all is not what takes the time.
const SAMPLING_HELPS_FROM: f64 = 1e6;
const ERASE_LINE: &str = "\r\x1b[K";

#[derive(Clone)]
pub struct Progress {
    mode: Mode,
    screen: Arc<Mutex<Screen>>,
}

#[derive(Default)]
struct Screen {
    shows_progress: bool,
    /// The program has written part of a line, such as a prompt.
    is_mid_line: bool,
    /// The user may be typing.
    awaits_input: bool,
}

impl Progress {
    /// `None` unless standard error is a terminal that can erase a line.
    pub fn on_terminal(mode: Mode) -> Option<Progress> {
        let is_capable =
            io::stderr().is_terminal() && std::env::var("TERM").as_deref() != Ok("dumb");
        is_capable.then(|| Progress { mode, screen: Arc::default() })
    }

    /// Wraps a host, so that the line goes before the program uses the terminal.
    pub fn around<H: Host>(&self, host: H, stdout_is_terminal: bool) -> impl Host + use<H> {
        let stdin_is_terminal = io::stdin().is_terminal();
        Courteous { host, progress: self.clone(), stdin_is_terminal, stdout_is_terminal }
    }

    pub fn show(&self, elapsed: Duration, steps: u64) {
        let rate = steps as f64 / elapsed.as_secs_f64();
        let helps = self.mode == Mode::Exact && rate >= SAMPLING_HELPS_FROM;
        let hint = if helps { "; --mode sample is faster" } else { "" };
        self.say(elapsed, &format!("{}; Ctrl-C reports now{hint}", counted(steps, "opcode")));
    }

    /// Shows the time so far, and what has been done in it.
    pub fn say(&self, elapsed: Duration, done: &str) {
        let mut screen = self.screen();
        if elapsed < QUIET_AT_FIRST || screen.is_mid_line || screen.awaits_input {
            return;
        }
        let line = format!("{:.0} s, {done}", elapsed.as_secs_f64());
        let columns = output::columns(io::stderr()).unwrap_or(80);
        let _ = write!(io::stderr(), "{ERASE_LINE}{}", clip(&line, columns - 1));
        screen.shows_progress = true;
    }

    pub fn hide(&self) {
        if std::mem::take(&mut self.screen().shows_progress) {
            let _ = io::stderr().write_all(ERASE_LINE.as_bytes());
        }
    }

    fn screen(&self) -> MutexGuard<'_, Screen> {
        self.screen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Courteous<H> {
    host: H,
    progress: Progress,
    stdin_is_terminal: bool,
    stdout_is_terminal: bool,
}

impl<H: Host> Host for Courteous<H> {
    fn request(&mut self, request: Request<'_>) -> Reply {
        match request {
            Request::Write { file, data: [.., last], .. }
                if file == Handle::STDERR
                    || (file == Handle::STDOUT && self.stdout_is_terminal) =>
            {
                self.progress.hide();
                self.progress.screen().is_mid_line = *last != b'\n';
                self.host.request(request)
            }
            Request::Read { file: Handle::STDIN, .. } if self.stdin_is_terminal => {
                self.progress.hide();
                let reply = self.host.request(request);
                let mut screen = self.progress.screen();
                screen.awaits_input = reply == Reply::WouldBlock;
                // The user's Enter ends the prompt's line.
                screen.is_mid_line &= screen.awaits_input;
                reply
            }
            _ => self.host.request(request),
        }
    }
}

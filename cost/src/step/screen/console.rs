//! The terminal, for as long as the view has it.

use std::collections::VecDeque;
use std::io;
use std::mem::ManuallyDrop;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event};

use super::input;

/// How long a request to leave can go unnoticed, and a long move unreported.
pub const TICK: Duration = Duration::from_millis(100);

/// Gives the terminal back when dropped.
pub struct Console<'a> {
    /// Its own `drop` panics if the terminal has gone.
    pub terminal: ManuallyDrop<DefaultTerminal>,
    events: Receiver<Event>,
    typed_ahead: VecDeque<Event>,
    must_leave: &'a dyn Fn() -> bool,
}

impl<'a> Console<'a> {
    pub fn open(must_leave: &'a dyn Fn() -> bool) -> io::Result<Self> {
        let (sender, events) = mpsc::channel();
        let terminal = ratatui::try_init().inspect_err(|_| drop(ratatui::try_restore()))?;
        let console = Console {
            terminal: ManuallyDrop::new(terminal),
            events,
            typed_ahead: VecDeque::new(),
            must_leave,
        };
        // A read never returns once the terminal has hung up, so it is left to another thread.
        std::thread::Builder::new().spawn(move || {
            std::iter::from_fn(|| event::read().ok()).try_for_each(|event| sender.send(event))
        })?;
        Ok(console)
    }

    /// An event that has already come.
    pub fn waiting(&mut self) -> Option<Event> {
        self.typed_ahead.pop_front().or_else(|| self.events.try_recv().ok())
    }

    /// The next event, or `None` when it is time to leave.
    pub fn wait(&self) -> Option<Event> {
        while !(self.must_leave)() {
            match self.events.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
        }
        None
    }

    /// Whether a long move is to be given up. If not, keys pressed during it wait their turn.
    pub fn is_cancelled(&mut self) -> bool {
        self.typed_ahead.extend(self.events.try_iter());
        let is_cancelled =
            self.typed_ahead.iter().filter_map(Event::as_key_press_event).any(input::cancels);
        if is_cancelled {
            self.typed_ahead.clear();
        }
        is_cancelled || (self.must_leave)()
    }
}

impl Drop for Console<'_> {
    fn drop(&mut self) {
        // After a hangup there is no terminal to restore, and nobody to tell.
        let _ = (self.terminal.show_cursor(), ratatui::try_restore());
    }
}

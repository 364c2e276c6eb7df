//! The full-screen view, through a real pseudo-terminal.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::{COST, programs};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const LEFT: &str = "\x1b[D";
const DOWN: &str = "\x1b[B";
const CONTROL_C: &str = "\x03";

pub fn signal(process: u32, name: &str) {
    let kill = format!("kill -{name} {process}");
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

fn cells(count: u16) -> NonZeroU16 {
    count.try_into().unwrap()
}

pub struct Terminal {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// The line discipline as it was before the stepper began.
    modes: String,
}

impl Terminal {
    /// Starts `cost step` at 80x24.
    pub fn step(arguments: &str) -> Terminal {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let modes = format!("{:?}", pty.master.get_termios().unwrap());
        let mut command = CommandBuilder::new(COST);
        command.args(["step"].into_iter().chain(arguments.split(' ')));
        command.cwd(programs());
        command.env("TERM", "xterm");
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) =
            (pty.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        let (keyboard, parser) =
            (pty.master.take_writer().unwrap(), vt100::Parser::new(cells(24), cells(80), 0));
        Terminal { master: pty.master, keyboard, child, output, parser, modes }
    }

    /// Types `keys`, and waits until the screen shows all of `parts`.
    #[track_caller]
    pub fn press(&mut self, keys: &str, parts: &[&str]) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        loop {
            let screen = self.parser.screen().contents();
            let Some(missing) = parts.iter().find(|part| !screen.contains(**part)) else {
                return println!("after {keys:?}:\n{screen}");
            };
            let bytes = self.output.recv_timeout(PATIENCE);
            self.parser.process(&bytes.unwrap_or_else(|_| panic!("no `{missing}` in:\n{screen}")));
        }
    }

    fn resize(&mut self, cols: u16, rows: u16) {
        self.parser.screen_mut().set_size(cells(rows), cells(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    #[track_caller]
    fn assert_ends_restored(&mut self, is_signalled: bool) {
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            self.parser.process(&bytes);
        }
        let status = self.child.wait().unwrap();
        assert_eq!((status.signal().is_some(), status.success()), (is_signalled, !is_signalled));
        assert!(!self.parser.screen().alternate_screen() && !self.parser.screen().hide_cursor());
        assert_eq!(format!("{:?}", self.master.get_termios().unwrap()), self.modes);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}

#[test]
fn a_new_user_finds_every_pane_and_key() {
    let mut terminal = Terminal::step("calls.b");
    let panes = ["─ calls.b", "─ frame of init", "this line", "whole run", "quit"];
    terminal.press("", &[&panes[..], &["calls.b:29 load in init", "load a module"]].concat());
    terminal.press("?", &["take back one opcode", "Space breakpoint"]);
    terminal.press("b17\r", &["breakpoint 1 at calls.b:17", "─ frame"]);
    terminal.press(
        "css",
        &[
            "✓",
            "n=2, 1, %arg0 → 1",
            "n = 2",
            "frame of factorial ← init",
            "building a frame for factorial",
        ],
    );
    terminal.press(LEFT, &["went back 1 opcode", "calls.b:17 subw"]);
    terminal.press("pn * 21\r", &["n * 21 = 42"]);
    terminal.press("e", &["ran 6 times", "calling", "Esc closes"]);
    terminal.press("x", &["subw: subtract ints", "c = a - b"]);
    terminal.press("d\rfnn", &["calls.b:31", "sum = 2", "sum 2"]);
    terminal.press(&format!("{DOWN} c"), &["●", "breakpoint 2 at calls.b:32", "i = 1"]);
    terminal.press(" c", &["the program has finished", "done -23"]);
    terminal.press("h", &["hot 1: calls.b:"]);
    terminal.press("q", &[]);
    terminal.assert_ends_restored(false);
    terminal.press("", &["sum 2\nsum 8\nsum 32\ndone -23"]);
}

#[test]
fn the_view_follows_the_size_of_the_terminal() {
    let mut terminal = Terminal::step("--mode count bench");
    terminal.press("btstamp\ncnsssss", &["mcall in tstamp"]);
    terminal.resize(30, 8);
    terminal.press("", &["The stepper needs"]);
    terminal.resize(40, 16);
    // A key that comes together with a resize is not seen until the next one.
    terminal.press("", &["─ meter"]);
    terminal.press("?", &["Esc closes"]);
    terminal.resize(132, 44);
    terminal.press("", &["mcall in tstamp, thread 1", "leave"]);
    terminal.press(
        "s",
        &["n := sys->read(tsfd, buf, len buf);", "return big string buf[0:n];", "W watch"],
    );
    terminal.press(CONTROL_C, &[]);
    terminal.assert_ends_restored(false);
}

#[test]
fn a_signal_leaves_the_terminal_as_it_was() {
    for name in ["HUP", "INT", "TERM"] {
        let mut terminal = Terminal::step("fault.b");
        terminal.press("", &["─ meter"]);
        terminal.press("c", &["fault at fault.b:17", "a=array[3], i=3"]);
        signal(terminal.child.process_id().unwrap(), name);
        terminal.assert_ends_restored(true);
    }
}

#[test]
fn control_c_in_the_first_pass_steps_through_what_ran() {
    let mut terminal = Terminal::step("waits.b");
    terminal.press("", &["ready"]);
    terminal.press(CONTROL_C, &["interrupted by SIGINT", "─ meter"]);
    terminal.press("c:threads 1\r", &["answer = 42", "1 waiting"]);
    terminal.press("q", &[]);
    terminal.assert_ends_restored(false);
}

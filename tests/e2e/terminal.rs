//! What changes when `cost` writes to a terminal: colour, width and the progress line.

use std::fs::File;
use std::io::Read;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::scratch::{Run, Scratch};

trials![
    colour_is_only_for_a_terminal_that_wants_it,
    tables_fit_the_terminal,
    a_binary_format_is_kept_off_the_terminal,
    a_long_run_shows_progress,
];

const COLUMNS: u16 = 72;
const ESCAPE: char = '\x1b';

struct Terminal {
    child: Child,
    screen: File,
    shown: Vec<u8>,
}

impl Terminal {
    fn start(mut command: Command) -> Terminal {
        let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
        let name = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
        let device = File::options().write(true).open(name).unwrap();
        let size = Winsize { ws_row: 24, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 };
        tcsetwinsize(&device, size).unwrap();
        let child = command.stdout(device.try_clone().unwrap()).stderr(device).spawn().unwrap();
        Terminal { child, screen: screen.into(), shown: Vec::new() }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.shown).replace("\r\n", "\n")
    }

    fn wait_for(&mut self, part: &str) {
        while !self.text().contains(part) {
            let mut byte = [0];
            let read = self.screen.read_exact(&mut byte);
            read.unwrap_or_else(|_| panic!("no {part:?} in {:?}", self.text()));
            self.shown.extend(byte);
        }
    }

    fn finish(mut self) -> Run {
        // A terminal whose other end has closed gives an error, not the end of a file.
        let _ = self.screen.read_to_end(&mut self.shown);
        Run {
            stdout: self.text(),
            stderr: String::new(),
            status: self.child.wait().unwrap().code(),
        }
    }
}

fn colour_is_only_for_a_terminal_that_wants_it() {
    let scratch = Scratch::with_main("");
    scratch.write("bad.b", "implement 1;");
    for words in ["--mode count main", "check bad.b", "run absent"] {
        assert!(
            Terminal::start(scratch.command(words)).finish().stdout.contains(ESCAPE),
            "{words}"
        );
        let mut unwanted = scratch.command(words);
        unwanted.env("NO_COLOR", "1");
        assert!(!Terminal::start(unwanted).finish().stdout.contains(ESCAPE), "{words}");
        let piped = scratch.cost(words);
        assert!(!(piped.stdout + &piped.stderr).contains(ESCAPE), "{words}");
    }
    Terminal::start(scratch.command("-o r.txt main")).finish().exits(0).shows("wrote r.txt");
    assert!(!scratch.read("r.txt").contains(ESCAPE));
}

fn tables_fit_the_terminal() {
    let scratch = Scratch::new();
    scratch.cost("-o p.json bench").succeeds();
    let mut command = scratch.command("report p.json --view lines");
    command.env("NO_COLOR", "1");
    let table = Terminal::start(command).finish().exits(0).shows("bench.b:").stdout;
    assert!(table.lines().all(|line| line.chars().count() <= COLUMNS.into()), "{table}");
}

fn a_binary_format_is_kept_off_the_terminal() {
    let scratch = Scratch::new();
    Terminal::start(scratch.command("--format pprof bench")).finish().exits(2).shows("with -o");
}

fn a_long_run_shows_progress() {
    let scratch = Scratch::with_main("for(;;) {}");
    let mut terminal = Terminal::start(scratch.command("--mode exact --timeout 100 -f main.b"));
    terminal.wait_for("opcodes; Ctrl-C reports now; --mode sample");
    kill_process(Pid::from_child(&terminal.child), Signal::INT).unwrap();
    let text = terminal.finish().stdout;
    assert!(text.contains("interrupted by SIGINT"), "{text}");
    let after_erasing = text.rsplit("\r\x1b[K").next().unwrap();
    assert!(after_erasing.contains("-- main.b") && !after_erasing.contains("Ctrl-C reports"));
}

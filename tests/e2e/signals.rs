//! Ctrl-C and SIGTERM end the run, and the report is still given.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use cost::profile::Ending;
use rustix::process::{Pid, Signal, kill_process};

use crate::scratch::{BODY_LINE, Run, Scratch};

trials![a_busy_program_is_interrupted, a_waiting_program_is_interrupted];

/// Sends a signal once the program has printed a line. Its input stays open and silent.
fn interrupt(scratch: &Scratch, options: &str, signal: Signal) -> Run {
    let mut command = scratch.command(&format!("{options} --timeout 100 main"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut stdout, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    stdout.read_line(&mut text).unwrap();
    // Twice, as `timeout` does: to the process and then to its group.
    (0..2).for_each(|_| kill_process(Pid::from_child(&child), signal).unwrap());
    stdout.read_to_string(&mut text).unwrap();
    Run { stdout: text, ..child.wait_with_output().unwrap().into() }
}

fn check(activity: &str) {
    let scratch = Scratch::with_main(&format!(r#"sys->print("ready\n"); {activity}"#));
    for (signal, name, status) in [(Signal::INT, "SIGINT", 130), (Signal::TERM, "SIGTERM", 143)] {
        let message = format!("main.b:{BODY_LINE}: interrupted by {name}");
        interrupt(&scratch, "run", signal).exits(status).complains(&message).prints("ready\n");
        interrupt(&scratch, "-f main.b", signal).exits(status).shows("-- main.b").shows(name);
        for mode in ["sample", "count"] {
            interrupt(&scratch, &format!("--mode {mode} -o p.json"), signal).exits(status);
            assert_eq!(scratch.profile("p.json").ending, Ending::Interrupted(name.into()));
        }
    }
}

fn a_busy_program_is_interrupted() {
    check("for(;;) {}");
}

fn a_waiting_program_is_interrupted() {
    check("sys->read(sys->fildes(0), array[1] of byte, 1);");
    check("sys->sleep(1000000000);");
}

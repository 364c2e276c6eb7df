//! A signal ends the run, the report is still given, and the process then dies of that signal.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use cost::profile::Ending;
use rustix::process::{Pid, Signal, kill_process};

use crate::scratch::{BODY_LINE, Run, Scratch};

trials![
    a_busy_program_is_interrupted,
    a_waiting_program_is_interrupted,
    a_second_signal_ends_the_process_at_once,
    an_ignored_signal_stays_ignored,
    sigusr1_writes_the_report_so_far,
];

/// `cost`, once its program has printed a line. Its input stays open and silent.
struct Running {
    child: Child,
    stdout: BufReader<ChildStdout>,
    printed: String,
}

impl Running {
    /// `setup` is a line of shell that runs first.
    fn start(scratch: &Scratch, setup: &str, options: &str) -> Running {
        let cost = scratch.command(&format!("{options} --timeout 100 main"));
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("ulimit -c 0; {setup} exec \"$@\"")).arg("sh");
        shell.arg(cost.get_program()).args(cost.get_args()).current_dir(scratch.path(""));
        shell.envs(cost.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Tests that run in the background inherit an ignored SIGINT and SIGQUIT. A signal that
        // this process handles starts out with its default action in a child.
        for signal in [Signal::INT, Signal::QUIT, Signal::HUP] {
            signal_hook::flag::register_conditional_default(signal.as_raw(), always()).unwrap();
        }
        let mut child = shell.spawn().unwrap();
        let (mut stdout, mut printed) =
            (BufReader::new(child.stdout.take().unwrap()), String::new());
        stdout.read_line(&mut printed).unwrap();
        Running { child, stdout, printed }
    }

    fn send(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    fn dies_of(mut self, signal: Signal) -> Run {
        let _input = self.child.stdin.take();
        self.stdout.read_to_string(&mut self.printed).unwrap();
        let output = self.child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(signal.as_raw()), "{output:?}");
        Run { stdout: self.printed, ..output.into() }
    }
}

fn always() -> std::sync::Arc<std::sync::atomic::AtomicBool> {
    std::sync::Arc::new(true.into())
}

fn ready_then(activity: &str) -> Scratch {
    Scratch::with_main(&format!(r#"sys->print("ready\n"); {activity}"#))
}

fn check(activity: &str, signals: &[(Signal, &str)]) {
    let scratch = ready_then(activity);
    for &(signal, name) in signals {
        let interrupt = |options: &str| {
            let running = Running::start(&scratch, "", options);
            running.send(signal);
            running.dies_of(signal)
        };
        let message = format!("main.b:{BODY_LINE}: interrupted by {name}");
        interrupt("run").complains(&message).prints("ready\n");
        interrupt("-f main.b").shows("-- main.b").shows(name);
        for mode in ["sample", "count"] {
            interrupt(&format!("--mode {mode} -o p.json"));
            assert_eq!(scratch.profile("p.json").ending, Ending::Interrupted(name.into()));
        }
    }
}

fn a_busy_program_is_interrupted() {
    check("for(;;) {}", &[(Signal::INT, "SIGINT"), (Signal::HUP, "SIGHUP")]);
}

fn a_waiting_program_is_interrupted() {
    check("sys->read(sys->fildes(0), array[1] of byte, 1);", &[(Signal::TERM, "SIGTERM")]);
    check("sys->sleep(1000000000);", &[(Signal::QUIT, "SIGQUIT")]);
}

/// The report cannot be written, since nothing reads the FIFO.
fn a_second_signal_ends_the_process_at_once() {
    let scratch = ready_then("for(;;) {}");
    let mut running = Running::start(&scratch, "mkfifo f;", "-o f");
    running.send(Signal::INT);
    let mut message = String::new();
    BufReader::new(running.child.stderr.as_mut().unwrap()).read_line(&mut message).unwrap();
    assert!(message.contains("interrupted by SIGINT"), "{message}");
    running.send(Signal::TERM);
    running.dies_of(Signal::TERM);
}

fn an_ignored_signal_stays_ignored() {
    let scratch = ready_then("for(;;) {}");
    let running = Running::start(&scratch, "trap '' HUP INT;", "run");
    [Signal::HUP, Signal::INT, Signal::TERM].into_iter().for_each(|signal| running.send(signal));
    running.dies_of(Signal::TERM).complains("interrupted by SIGTERM");
}

fn sigusr1_writes_the_report_so_far() {
    let scratch = ready_then("for(;;) {}");
    let running = Running::start(&scratch, "", "--mode count -o p.json");
    let opcodes = || scratch.profile("p.json").instructions.iter().map(|row| row.count).sum();
    let mut so_far: u64 = 0;
    for _ in 0..2 {
        let before = so_far;
        while so_far == before {
            running.send(Signal::USR1);
            std::thread::sleep(Duration::from_millis(20));
            so_far = if scratch.path("p.json").exists() { opcodes() } else { 0 };
        }
        assert!(so_far > before);
    }
    running.send(Signal::TERM);
    running.dies_of(Signal::TERM);
    assert_eq!(scratch.profile("p.json").ending, Ending::Interrupted("SIGTERM".into()));
}

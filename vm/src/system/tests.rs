use std::io::Write;
use std::sync::{Arc, Mutex};

use super::*;
use crate::host::{Changes, OsHost};

const OREAD: i32 = 0;
const OWRITE: i32 = 1;

static GO_ON: AtomicBool = AtomicBool::new(false);

/// A system with threads 1, 2 and 3.
fn system(host: impl Host + 'static) -> System {
    let mut system = System::new(Box::new(host), Budget::new(1 << 30), Arc::default());
    system.thread_started(1, None);
    system.thread_started(2, Some(1));
    system.thread_started(3, Some(1));
    system
}

fn read(system: &mut System, thread: u32, number: i32) -> SysResult<String> {
    let mut buffer = [0; 100];
    let count = system.read(thread, number, &mut buffer, None)?;
    Ok(String::from_utf8_lossy(&buffer[..count]).into())
}

fn contents(system: &mut System, path: &str) -> SysResult<String> {
    let file = system.open(1, path, OREAD)?;
    read(system, 1, file.number)
}

fn woken(system: &mut System) -> Vec<u32> {
    std::iter::from_fn(|| system.next_woken()).collect()
}

#[derive(Clone, Default)]
struct Transcript(Arc<Mutex<Vec<u8>>>);

impl Transcript {
    fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

impl Write for Transcript {
    fn write(&mut self, data: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(data)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// A clock that moves only when waited for, and nothing else.
struct ScriptedClock(u64);

impl Host for ScriptedClock {
    fn request(&mut self, request: Request) -> Reply {
        match request {
            Request::Elapsed => Reply::Number(self.0),
            Request::Wait { until: Some(until), .. } => {
                self.0 = until;
                Reply::Ready(Vec::new())
            }
            other => panic!("asked for {other:?}"),
        }
    }
}

#[test]
fn an_idle_system_asks_the_host_nothing() {
    struct Absent;
    impl Host for Absent {
        fn request(&mut self, request: Request) -> Reply {
            panic!("asked for {request:?}")
        }
    }
    let mut system = system(Absent);
    (0..1000).for_each(|_| system.tick());
    assert!(!system.wait(&GO_ON));
}

#[test]
fn sleepers_wake_by_deadline_unless_killed() {
    let mut system = system(ScriptedClock(0));
    for (thread, period) in [(1, 30), (2, 10), (3, 99)] {
        assert_eq!(system.sleep(thread, period), Err(SysError::Parked));
    }
    system.thread_ended(3);
    for thread in [2, 1] {
        assert!(system.wait(&GO_ON));
        assert_eq!(woken(&mut system), [thread]);
        assert_eq!(system.sleep(thread, 10), Ok(()));
    }
    assert!(!system.wait(&GO_ON));
    assert_eq!(contents(&mut system, "/dev/busec").unwrap(), "30000");
}

#[test]
fn the_stop_flag_ends_a_wait() {
    let mut system = system(OsHost::new());
    assert_eq!(system.sleep(1, i32::MAX), Err(SysError::Parked));
    assert!(system.wait(&AtomicBool::new(true)));
    assert_eq!(woken(&mut system), []);
}

#[test]
fn a_reader_killed_after_waking_passes_on_its_turn() {
    let mut system = system(OsHost::new());
    let [near, far] = system.pipe(1).unwrap();
    assert_eq!(read(&mut system, 2, far.number), Err(SysError::Parked));
    assert_eq!(read(&mut system, 3, far.number), Err(SysError::Parked));
    assert!(!system.wait(&GO_ON));
    system.write(1, near.number, b"x", None).unwrap();
    system.thread_ended(2);
    assert_eq!(woken(&mut system), [3]);
    assert_eq!(read(&mut system, 3, far.number).unwrap(), "x");
}

#[test]
fn a_slow_standard_input_parks_only_its_reader() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut system = system(OsHost::new().stdin_file(std::os::fd::OwnedFd::from(reader).into()));
    assert_eq!(read(&mut system, 2, 0), Err(SysError::Parked));
    writer.write_all(b"late").unwrap();
    (0..TICKS_PER_POLL).for_each(|_| system.tick());
    assert_eq!(woken(&mut system), [2]);
    assert_eq!(read(&mut system, 2, 0).unwrap(), "late");
}

#[test]
fn buffered_output_keeps_its_order_and_is_flushed_in_time() {
    let both = Transcript::default();
    let mut system = system(OsHost::new().stdout(both.clone()).stderr(both.clone()));
    for (number, text) in [(1, "a"), (2, "b"), (1, "c")] {
        system.write(1, number, text.as_bytes(), None).unwrap();
    }
    assert_eq!(both.text(), "ab");
    (0..TICKS_PER_POLL).for_each(|_| system.tick());
    assert_eq!(both.text(), "abc");
}

#[test]
fn a_closed_output_is_reported_to_program_and_embedder() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let (sender, receiver) = std::sync::mpsc::channel();
    let host =
        OsHost::new().stdout(writer).on_stdout_error(move |e| sender.send(e.kind()).unwrap());
    let mut system = system(host);
    system.write(1, 1, b"y", None).unwrap();
    system.flush();
    assert_eq!(receiver.try_recv(), Ok(std::io::ErrorKind::BrokenPipe));
    assert_eq!(system.write(1, 1, b"y", None), Err(error("write on closed pipe")));
}

#[test]
fn nothing_is_granted_by_default() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("private");
    std::fs::write(&path, "text").unwrap();
    let (path, mut system) = (path.to_str().unwrap(), system(OsHost::new()));
    assert_eq!(contents(&mut system, path), Err(DENIED));
    assert_eq!(system.stat(1, path), Err(DENIED));
    assert_eq!(system.remove(1, path), Err(DENIED));
    assert_eq!(read(&mut system, 1, 0), Err(DENIED));
    assert_eq!(system.write(1, 1, b"x", None), Err(DENIED));
    assert_eq!(system.write(1, 2, b"x", None), Err(DENIED));
    assert_eq!(contents(&mut system, "/env/PATH"), Err(MISSING));
}

#[test]
fn a_granted_directory_has_no_way_out() {
    let folder = tempfile::tempdir().unwrap();
    let (inside, outside) = (folder.path().join("inside"), folder.path().join("outside"));
    std::fs::create_dir(&inside).unwrap();
    std::fs::write(&outside, "private").unwrap();
    std::fs::write(inside.join("own"), "public").unwrap();
    for (target, name) in [("..", "up"), (outside.to_str().unwrap(), "out"), ("own", "near")] {
        std::os::unix::fs::symlink(target, inside.join(name)).unwrap();
    }
    let mut system = system(OsHost::new().directory(&inside).unwrap());
    assert_eq!(contents(&mut system, "near").unwrap(), "public");
    let truncate = Changes { length: Some(0), ..Changes::default() };
    for path in ["../outside", "up/outside", "out", outside.to_str().unwrap()] {
        assert_eq!(contents(&mut system, path), Err(DENIED), "{path}");
        assert_eq!(system.create(1, path, OWRITE, 0o644), Err(DENIED), "{path}");
        assert_eq!(system.change(1, path, &truncate), Err(DENIED), "{path}");
    }
    assert_eq!(system.remove(1, "up/outside"), Err(DENIED));
    let rename = Changes { name: Some("../moved".into()), ..Changes::default() };
    assert_eq!(system.change(1, "own", &rename), Err(error("bad character in file name")));
    assert_eq!(std::fs::read(outside).unwrap(), b"private");
}

#[test]
fn a_root_tree_can_be_read_but_not_written() {
    let tree = tempfile::tempdir().unwrap();
    std::fs::create_dir(tree.path().join("lib")).unwrap();
    std::fs::write(tree.path().join("lib/words"), "aardvark").unwrap();
    let mut system = system(OsHost::new().root(tree.path()).unwrap());
    assert_eq!(contents(&mut system, "/lib/words").unwrap(), "aardvark");
    assert_eq!(system.open(1, "/lib/words", OWRITE), Err(DENIED));
    assert_eq!(system.remove(1, "/lib/words"), Err(DENIED));
}

#[test]
fn descriptors_outlive_the_thread_that_opened_them() {
    let mut system = system(OsHost::new().stdin_bytes("input"));
    let copy = system.fildes(1, 0).unwrap();
    (1..=3).for_each(|thread| system.thread_ended(thread));
    system.thread_started(4, None);
    assert_eq!(read(&mut system, 4, copy.number).unwrap(), "input");
}

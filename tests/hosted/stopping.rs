//! The stop flag is heard inside long built-in calls, which then go on as if it had not been set.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use cost::{Error, OsHost, Script};

/// A script whose `run` has these statements, and its stop flag.
fn script(host: OsHost, body: &str) -> (Script, Arc<AtomicBool>) {
    let source = format!(
        r#"implement Long; include "sys.m"; include "math.m"; include "keyring.m";
        Long: module {{ run: fn(): string; }};
        run(): string {{
            sys := load Sys Sys->PATH; math := load Math Math->PATH;
            {body}
        }}"#
    );
    let flag = Arc::<AtomicBool>::default();
    (Script::builder().host(host).stop_flag(flag.clone()).compile("long.b", source).unwrap(), flag)
}

/// Sets `flag` every millisecond while `action` runs.
fn interrupting<T>(flag: &AtomicBool, action: impl FnOnce() -> T) -> T {
    let is_done = Arc::new(());
    std::thread::scope(|scope| {
        let running = Arc::downgrade(&is_done);
        scope.spawn(move || {
            while running.strong_count() > 0 {
                flag.store(true, SeqCst);
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        let _dropped_even_by_a_panic = is_done;
        action()
    })
}

#[test]
fn a_stopped_built_in_gives_the_same_result_and_work() {
    for body in [
        "n := 200; a := array[n * n] of {* => .5}; a[7] = 3.0;
         math->gemm('N', 'T', n, n, n, 1.0, a, n, a, n, 1.0, a, n); return string math->norm1(a);",
        "return string math->jn(10000000, 2e7);",
        "n := 600000; x := array[n] of {* => 1.0}; x[9] = 0.0; order := array[n] of {* => 1};
         order[n - 1] = 9; math->sort(x, order); return string order[0];",
        r#"s := "ab é "; for(i := 0; i < 17; i++) s += s;
         (n, words) := sys->tokenize(s, " "); return string n + " " + string len words + hd words;"#,
        "bytes := array[20000000] of byte; sum := array[16] of byte;
         (load Keyring Keyring->PATH)->md5(bytes, len bytes, sum, nil); return string int sum[3];",
    ] {
        let (mut plain, _) = script(OsHost::new(), body);
        let expected: String = plain.call("run", ()).unwrap();
        let (mut stopped, flag) = script(OsHost::new(), body);
        let call = stopped.start::<String>("run", ()).unwrap();
        let result = interrupting(&flag, || {
            loop {
                flag.store(false, SeqCst);
                match stopped.resume(&call, u64::MAX) {
                    Err(Error::Stopped) => {}
                    other => break other.unwrap(),
                }
            }
        });
        assert_eq!((result, stopped.vm().work()), (Some(expected), plain.vm().work()), "{body}");
    }
}

#[test]
fn the_stop_flag_ends_a_wait_for_a_reader() {
    let (_unread, writer) = std::io::pipe().unwrap();
    let body = "sys->write(sys->fildes(1), array[10000000] of byte, 10000000); return nil;";
    let (mut script, flag) = script(OsHost::new().stdout(writer), body);
    let stopper = std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(100));
        flag.store(true, SeqCst);
    });
    assert!(matches!(script.call::<String>("run", ()), Err(Error::Stopped)));
    stopper.join().unwrap();
}

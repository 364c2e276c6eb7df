//! What a host pays for each use of the library.

use crate::inputs::exporter;
use cost::{Mode, Program, Script, Settings, Sources};
use std::time::Instant;

pub fn table() {
    println!("\n{:<30}{:>10}{:>10}{:>10}", "embedding", "times, 10x", "us, 1x", "us, 10x");
    let compile = |n| Sources::default().compile("many.b", exporter(n)).expect("it compiles");
    let (small, large) = (compile(1), compile(10_000));
    let call = |script: &mut Script| assert_eq!(script.call::<i32>("f0", 1).ok(), Some(2));
    row("compile", 1000, || (), |_| _ = compile(1));
    row("load and call, all kept", 10_000, Vec::new, |kept| call(kept.push_mut(load(&small))));
    row("call", 200_000, || load(&small), call);
    let call_last = |script: &mut Script| assert!(script.call::<i32>("f9999", 1).is_ok());
    row("call, of 10,000 functions", 200_000, || load(&large), call_last);
    for mode in [Mode::Count, Mode::Sample, Mode::Exact] {
        let name = format!("call, {mode:?}").to_lowercase();
        row(&name, 200_000, || profiled(&small, mode), call);
    }
    row("start_profiling", 100, || (), |_| _ = profiled(&small, Mode::Exact));
    let call_and_profile = |script: &mut Script| {
        call(script);
        script.profile();
    };
    row("call and profile", 10_000, || profiled(&small, Mode::Exact), call_and_profile);
}

fn load(program: &Program) -> Script {
    Script::builder().load(program).expect("it loads")
}

fn profiled(program: &Program, mode: Mode) -> Script {
    let mut script = load(program);
    script.start_profiling(Settings { mode, ..Settings::default() }).expect("a clock works");
    script
}

/// The mean time of `act`, done a tenth of `times` and then all of them.
fn row<T>(label: &str, times: usize, prepare: impl Fn() -> T, act: impl Fn(&mut T)) {
    let [small, large] = [times / 10, times].map(|times| {
        let (mut state, began) = (prepare(), Instant::now());
        (0..times).for_each(|_| act(&mut state));
        began.elapsed().as_secs_f64() * 1e6 / times as f64
    });
    println!("{label:<30}{times:>10}{small:>10.2}{large:>10.2}");
}

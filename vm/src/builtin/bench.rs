//! `$Bench`: a stopwatch, and a switch for the cycle collector.

use crate::native::{Context, NativeModule};

pub(super) fn module() -> NativeModule {
    NativeModule::new("$Bench")
        .function("microsec", |cx: &mut Context| (cx.system.stopwatch() / 1000) as i64)
        .function("nanosec", |cx: &mut Context| cx.system.stopwatch() as i64)
        .function("reset", |cx: &mut Context| cx.system.reset_stopwatch())
        .function("read", super::sys::read)
        .function("disablegc", |cx: &mut Context| cx.enable_collector(false))
        .function("enablegc", |cx: &mut Context| cx.enable_collector(true))
}

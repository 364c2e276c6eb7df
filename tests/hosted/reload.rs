//! Loading new source into a running script.

use cost::vm::{CallError, Cause};
use cost::*;
use cost_tests::{assert_leaves_no_heap, cause, refusal};

const FIRST: &str = r#"
    implement Game;
    Game: module {
        score: int;
        play: fn(): string;
        hook: fn(): ref fn(): int;
        fire: fn(): int;
        spin: fn();
    };
    Mood: adt { pick { Calm or Angry => } };
    mood: ref Mood;
    names: list of string;
    level := 1;
    handler: ref fn(): int;
    play(): string {
        (names, mood, handler) = ("ann" :: names, ref Mood.Calm, bonus);
        return "old " + string ++score + " " + string ++level;
    }
    bonus(): int { return score + 100; }
    hook(): ref fn(): int { return bonus; }
    fire(): int { return handler(); }
    spin() { spawn forever(); forever(); }
    forever() { for(;;) score++; }"#;

const SECOND: &str = r#"
    implement Game;
    Game: module {
        fresh: string;
        score: int;
        play: fn(): string;
        fire: fn(): int;
    };
    Mood: adt { pick { Angry or Calm => } };
    handler: ref fn(): int;
    level := 0.5;
    names: list of string;
    mood: ref Mood;
    play(): string {
        return "new " + string ++score + " " + string level + " " + hd names + string (mood == nil);
    }
    bonus(): int { return score + 200; }
    fire(): int { return handler(); }"#;

fn played() -> Script {
    let compiled = Script::builder().compile("game.b", FIRST);
    let mut script = compiled.unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(script.call::<String>("play", ()).unwrap(), "old 1 2");
    script
}

#[test]
fn globals_of_the_same_name_and_type_are_kept() {
    let mut script = played();
    script.reload(SECOND).unwrap();
    assert_eq!(script.call::<String>("play", ()).unwrap(), "new 2 .5 ann1");
    assert_eq!(script.get::<i32>("score").unwrap(), 2);
    assert_eq!(refusal(script.call::<()>("spin", ())), CallError::NoSuchFunction("spin".into()));
    assert_leaves_no_heap(script);
}

#[test]
fn a_compile_error_leaves_the_old_script_running() {
    let mut script = played();
    let call = script.start::<String>("play", ()).unwrap();
    assert!(matches!(script.reload(SECOND.replace("hd", "dh")), Err(Error::Compile(_))));
    assert_eq!(script.resume(&call, u64::MAX).unwrap().unwrap(), "old 2 3");
}

#[test]
fn function_references_lead_to_the_new_code() {
    let mut script = played();
    let bonus: Function<(), i32> = script.call("hook", ()).unwrap();
    script.reload(SECOND).unwrap();
    assert_eq!(script.call_function(&bonus, ()).unwrap(), 201);
    assert_eq!(script.call::<i32>("fire", ()).unwrap(), 201);

    script.reload(SECOND.replace("bonus()", "bonus(nil: string)")).unwrap();
    assert_eq!(refusal(script.call_function(&bonus, ())), CallError::Reloaded);
    assert_eq!(cause(script.call::<i32>("fire", ())), Cause::Exception("module not loaded".into()));
    drop(bonus);
    assert_leaves_no_heap(script);
}

#[test]
fn no_old_code_runs_after_a_reload() {
    let mut script = played();
    let call = script.start::<()>("spin", ()).unwrap();
    script.resume(&call, 100_001).unwrap();
    let score: i32 = script.get("score").unwrap();
    script.reload(FIRST).unwrap();
    assert_eq!(refusal(script.resume(&call, 1000)), CallError::Reloaded);
    script.run(1000);
    assert_eq!(script.get::<i32>("score").unwrap(), score);
    assert_leaves_no_heap(script);
}

#[test]
fn a_profile_spans_a_reload() {
    let mut script = played();
    script.start_profiling(Settings::default()).unwrap();
    script.call::<i32>("fire", ()).unwrap();
    script.reload(SECOND).unwrap();
    script.call::<i32>("fire", ()).unwrap();
    let mut saved = Vec::new();
    script.profile().unwrap().write_json(&mut saved).unwrap();
    let lines = Profile::from_json(&saved).unwrap().view(View::Lines);
    assert!(lines.contains("score + 100") && lines.contains("score + 200"), "{lines}");
}

#[test]
fn a_handle_on_self_and_files_on_disk_are_renewed() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let source = r#"implement M; include "step.m"; M: module { f, g: fn(): int; }; me: M;
        f(): int { if(me == nil) me = load M "$self"; return me->g(); }
        g(): int { return STEP; }"#;
    save("m.b", source);
    save("step.m", "STEP: con 1;");
    let (sources, path) = (Sources::on_disk(SearchPath::default()), folder.path().join("m.b"));
    let compile = || sources.program(path.to_str().unwrap()).unwrap();
    let mut script = Script::builder().load(&compile()).unwrap();
    assert_eq!(script.call::<i32>("f", ()).unwrap(), 1);
    save("step.m", "STEP: con 2;");
    script.reload(source).unwrap();
    assert_eq!(script.call::<i32>("f", ()).unwrap(), 2);
    save("m.b", &source.replace("return STEP", "return -STEP"));
    script.reload_program(&compile()).unwrap();
    assert_eq!(script.call::<i32>("f", ()).unwrap(), -2);
}

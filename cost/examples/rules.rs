//! A shop runs its rules as a Limbo script, finds them slow, and asks which line is to blame.
//!
//! `cargo run --release --example rules`

use cost::vm::Cause;
use cost::{Context, Error, List, NativeModule, Script, Settings, Stop, View};

/// What the script may ask of the shop. It can reach nothing else.
fn shop() -> NativeModule {
    NativeModule::new("$Shop")
        .function("price", |_: &mut Context, item: String| match item.as_str() {
            "tea" => Ok(4.5),
            "pot" => Ok(32.0),
            _ => Err(Stop::Raise(format!("we sell no {item}"))),
        })
        .function("suspended", |_: &mut Context| {
            List((0..400).map(|number| format!("customer {}", number * 7)).collect())
        })
}

fn review(rules: &mut Script, number: i32) -> Result<String, Error> {
    let basket = List(vec![("tea".to_string(), number % 9), ("pot".to_string(), 1)]);
    match rules.call::<(f64, String)>("review", (format!("customer {number}"), basket)) {
        Ok((total, note)) => Ok(format!("{total:.2}, {note}")),
        Err(Error::Failed(failure)) if matches!(failure.cause, Cause::Exception(_)) => {
            Ok(format!("refused: {}", failure.headline()))
        }
        Err(other) => Err(other),
    }
}

fn main() -> Result<(), Error> {
    let sandbox = Script::builder().module(shop()).max_memory(16 << 20).max_steps(100_000);
    let mut rules = sandbox.compile("rules.b", include_str!("rules.b"))?;
    rules.call::<()>("init", ())?;
    for number in 3..8 {
        println!("customer {number}: {}", review(&mut rules, number)?);
    }

    rules.start_profiling(Settings::default())?;
    for number in 0..500 {
        review(&mut rules, number)?;
    }
    if let Some(profile) = rules.stop_profiling() {
        print!("{}", profile.view(View::Summary));
    }
    Ok(())
}

//! Structs, enums and host objects, and the values that must be refused.
#![forbid(unsafe_code)]

use std::sync::Arc;

use cost::vm::native::Opaque;
use cost::vm::{CallError, Cause};
use cost::*;
use cost_tests::{assert_leaves_no_heap, cause, refusal};

#[derive(Adt, Clone, Debug, PartialEq)]
struct Point(f32, f32);

#[derive(Adt, Clone, Debug, PartialEq)]
struct Ship {
    name: String,
    at: Point,
    #[limbo(rename = "length")]
    len: u32,
    r#move: u8,
    towing: Option<Box<Ship>>,
}

#[derive(Adt, Clone, Debug, PartialEq)]
enum Expression {
    Zero,
    Number(i32),
    Sum { terms: Vec<Expression>, note: String },
    Negative(Box<Expression>),
}

#[derive(Adt, Debug, PartialEq)]
struct Mark;

struct Counter {
    count: i32,
    _alive: Arc<()>,
}

impl HostObject for Counter {
    const NAME: &str = "Counter";
}

struct Lamp;

impl HostObject for Lamp {
    const NAME: &str = "Lamp";
}

fn counter(alive: &Arc<()>) -> Handle<Counter> {
    Handle::new(Counter { count: 0, _alive: alive.clone() })
}

fn script() -> Script {
    let world = NativeModule::new("$World")
        .declare::<(Ship, Expression, Mark)>()
        .function("mirror", |_: &mut Context, at: Point| Point(at.1, at.0))
        .function("lamp", |_: &mut Context| Handle::new(Lamp))
        .method("add", |_: &mut Context, this: &mut Counter, n: i32| {
            this.count += n;
            this.count
        })
        .method("absorb", |_: &mut Context, this: &mut Counter, other: Handle<Counter>| {
            this.count += other.lock()?.count;
            Ok(())
        });
    let builder = Script::builder().module(world).max_memory(8 << 20);
    let compiled = builder.compile("values.b", include_str!("values.b"));
    let mut script = compiled.unwrap_or_else(|error| panic!("{error}"));
    script.call::<()>("init", ()).unwrap();
    script
}

#[track_caller]
fn assert_wrong_type<T: std::fmt::Debug>(result: Result<T, Error>) {
    assert!(matches!(refusal(result), CallError::WrongType { .. }));
}

#[track_caller]
fn assert_raises(result: Result<(), Error>, error: ValueError) {
    assert_eq!(cause(result), Cause::Exception(error.to_string()));
}

#[test]
fn a_struct_crosses_with_its_field_names() {
    let tug = Ship { name: "tug".into(), at: Point(1.0, 2.0), len: 9, r#move: 3, towing: None };
    let mut script = script();
    let towing = Some(Box::new(tug.clone()));
    let expected = Ship { name: "tug2".into(), at: Point(2.0, 1.0), len: 12, r#move: 3, towing };
    assert_eq!(script.call::<Ship>("tow", tug).unwrap(), expected);
    assert_eq!(script.call::<(Mark, i32)>("mark", (vec![Mark, Mark], Mark, 7)).unwrap(), (Mark, 7));
    assert_leaves_no_heap(script);
}

#[test]
fn an_enum_crosses_as_a_pick_adt() {
    use Expression::*;
    let terms = vec![Number(5), Zero, Negative(Box::new(Number(2)))];
    let sum = Sum { terms, note: "é".into() };
    let mut script = script();
    assert_eq!(script.call::<i32>("evaluate", sum.clone()).unwrap(), 3);
    let negated = script.call::<Expression>("negate", (Some(sum.clone()), 1)).unwrap();
    assert_eq!(negated, Negative(Box::new(sum)));
    let nothing = || (None::<Expression>, 0);
    assert_eq!(script.call::<Option<Expression>>("negate", nothing()).unwrap(), None);
    let nil = refusal(script.call::<Expression>("negate", nothing()));
    assert_eq!(nil, CallError::Value(ValueError::Nil));
    assert_leaves_no_heap(script);
}

#[test]
fn other_names_are_another_type() {
    #[derive(Adt, Debug)]
    struct Size {
        width: f64,
        height: f64,
    }
    #[derive(Adt, Debug)]
    enum Answer {
        No,
        Yes,
    }
    let mut script = script();
    assert_wrong_type(script.call::<()>("place", Size { width: 1.0, height: 1.0 }));
    assert_wrong_type(script.call::<Answer>("answer", ()));
    script.call::<()>("place", Point(1.0, 1.0)).unwrap();
}

#[test]
fn a_value_that_cannot_be_copied_is_an_error() {
    let mut script = script();
    let deep = refusal(script.call::<Expression>("negate", (Expression::Zero, 10_000)));
    assert_eq!(deep, CallError::Value(ValueError::TooDeep));
    assert_eq!(refusal(script.call::<Ship>("ring", ())), CallError::Value(ValueError::TooDeep));
    assert_eq!(refusal(script.call::<Expression>("doubled", 100)), CallError::OutOfMemory);
    assert_eq!(refusal(script.call::<Vec<String>>("repeated", ())), CallError::OutOfMemory);
    let out_of_range = CallError::Value(ValueError::OutOfRange);
    assert_eq!(refusal(script.call::<u32>("same", -1_i64)), out_of_range);
    assert_eq!(refusal(script.call::<i64>("same", u64::MAX)), out_of_range);
    assert_leaves_no_heap(script);
}

#[test]
fn no_record_passes_for_a_function_or_a_pick() {
    let mut script = script();
    assert_wrong_type(script.call::<()>("run", Record(Some(Opaque))));
    assert_wrong_type(script.call::<()>("run", Record(Some((Opaque,)))));
    assert_wrong_type(script.call::<()>("run", Record(Some(()))));
    assert_wrong_type(script.call::<i32>("evaluate", Record(Some((9,)))));
    assert_wrong_type(script.call::<i32>("evaluate", Record(Some(9))));
}

#[test]
fn a_host_object_has_methods_and_an_identity() {
    let (mut script, alive) = (script(), Arc::new(()));
    let (one, other) = (counter(&alive), counter(&alive));
    assert_eq!(script.call::<i32>("bump", one.clone()).unwrap(), 2);
    assert_eq!(one.lock().unwrap().count, 2);
    script.call::<()>("keep", one.clone()).unwrap();
    assert!(script.call::<bool>("iskept", one.clone()).unwrap());
    assert!(!script.call::<bool>("iskept", other.clone()).unwrap());
    assert_eq!(script.call::<Handle<Counter>>("fetch", ()).unwrap(), one);
    script.call::<()>("absorb", (other.clone(), one.clone())).unwrap();
    assert_eq!(other.lock().unwrap().count, 2);
    assert_raises(script.call("absorb", (one.clone(), one)), ValueError::InUse);
}

#[test]
fn a_host_object_is_dropped_when_the_script_lets_go() {
    let (mut script, alive) = (script(), Arc::new(()));
    let live = || Arc::strong_count(&alive) - 1;
    script.call::<i32>("bump", counter(&alive)).unwrap();
    assert_eq!(live(), 0);
    script.call::<()>("keep", counter(&alive)).unwrap();
    assert_eq!(live(), 1);
    script.call::<()>("keep", None::<Handle<Counter>>).unwrap();
    assert_eq!(live(), 0);
    script.call::<()>("keep", counter(&alive)).unwrap();
    drop(script);
    assert_eq!(live(), 0);
}

#[test]
fn a_host_object_cannot_be_forged_or_mistaken() {
    let (mut script, alive) = (script(), Arc::new(()));
    assert_wrong_type(script.call::<i32>("bump", Handle::new(Lamp)));
    let victim = counter(&alive);
    script.call::<i32>("overwrite", (victim.clone(), counter(&alive))).unwrap();
    assert_eq!(victim.lock().unwrap().count, 1);
    assert_raises(script.call("forge", ()), ValueError::NotTheHosts);
    assert_raises(script.call("copy", counter(&alive)), ValueError::NotTheHosts);
    assert_raises(script.call("absorb", (counter(&alive), Opaque)), ValueError::Nil);
}

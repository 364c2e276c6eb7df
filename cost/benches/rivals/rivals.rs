//! What it costs to cross between Rust and a script, beside mlua (Lua 5.4) and Rhai, and what a
//! sampled profile adds to short calls.
//!
//! `cargo bench --manifest-path cost/benches/rivals/Cargo.toml`
//!
//! The contenders take turns, and each figure is the median of its turns. Each rival gets its
//! quickest ordinary way: a function looked up beforehand, and a struct as the quicker of a table
//! and an opaque object.

use std::hint::black_box;
use std::time::Instant;

use cost::{Adt, Context, Mode, NativeModule, Script, Settings};

const TURNS: usize = 15;
const CROSSINGS: i32 = 50_000;

const LIMBO: &str = r#"
    implement Bench;
    include "host.m";
    Bench: module {
        add: fn(a, b: int): int;
        callout: fn(n: int): int;
        norm: fn(p: Host->Point): real;
        flip: fn(p: Host->Point): Host->Point;
        spin: fn(n: int): int;
    };
    add(a, b: int): int { return a + b; }
    callout(n: int): int {
        host := load Host Host->PATH;
        for(sum := 0; n > 0; n--) sum = host->add(sum, 1);
        return sum;
    }
    norm(p: Host->Point): real { return p.x * p.x + p.y * p.y + p.z * p.z; }
    flip(p: Host->Point): Host->Point { return (p.z, p.y, p.x); }
    spin(n: int): int { for(sum := 0; n > 0; n--) sum += n ^ 5; return sum; }"#;

const LUA: &str = "
    function add(a, b) return a + b end
    function callout(n)
        local sum, hostadd = 0, hostadd
        for i = 1, n do sum = hostadd(sum, 1) end
        return sum
    end
    function norm(p) local x, y, z = p.x, p.y, p.z; return x * x + y * y + z * z end
    function flip(p) p.x, p.z = p.z, p.x; return p end";

const RHAI: &str = "
    fn add(a, b) { a + b }
    fn callout(n) { let sum = 0; for i in 0..n { sum = hostadd(sum, 1); } sum }
    fn norm(p) { let x = p.x; let y = p.y; let z = p.z; x * x + y * y + z * z }
    fn flip(p) { let x = p.x; p.x = p.z; p.z = x; p }";

#[derive(Adt, Clone, Copy, Debug, PartialEq)]
struct Point {
    x: f64,
    y: f64,
    z: f64,
}

const POINT: Point = Point { x: 1.0, y: 2.0, z: 3.0 };
const FLIPPED: Point = Point { x: 3.0, y: 2.0, z: 1.0 };

/// Makes `CROSSINGS` crossings, and checks their results.
type Contender<'a> = &'a mut dyn FnMut();

fn each<T: PartialEq + std::fmt::Debug>(expected: T, mut cross: impl FnMut() -> T) -> impl FnMut() {
    move || (0..CROSSINGS).for_each(|_| assert_eq!(black_box(cross()), expected))
}

/// The nanoseconds that each contender takes for one crossing.
fn race<const N: usize>(mut contenders: [Contender; N]) -> [f64; N] {
    let mut times = [[0.0; TURNS]; N];
    for turn in 0..TURNS {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            let began = Instant::now();
            contender();
            times[turn] = began.elapsed().as_secs_f64() * 1e9 / f64::from(CROSSINGS);
        }
    }
    times.map(|mut times| *times.select_nth_unstable_by(TURNS / 2, f64::total_cmp).1)
}

fn row(name: &str, cost: f64, mlua: f64, rhai: f64) {
    println!("{name:<28}{cost:>8.1}{mlua:>8.1}{rhai:>8.1}{:>8.2}", cost / mlua.min(rhai));
}

fn limbo() -> Script {
    let host = NativeModule::new("$Host")
        .declare::<Point>()
        .function("add", |_: &mut Context, a: i32, b: i32| a + b);
    Script::builder().module(host).compile("bench.b", LIMBO).unwrap()
}

impl mlua::UserData for Point {
    fn add_fields<F: mlua::UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("x", |_, point| Ok(point.x));
        fields.add_field_method_get("y", |_, point| Ok(point.y));
        fields.add_field_method_get("z", |_, point| Ok(point.z));
    }
}

fn lua_table(lua: &mlua::Lua) -> mlua::Table {
    let table = lua.create_table_with_capacity(0, 3).unwrap();
    for (name, value) in [("x", POINT.x), ("y", POINT.y), ("z", POINT.z)] {
        table.raw_set(name, value).unwrap();
    }
    table
}

struct Rhai {
    engine: rhai::Engine,
    ast: rhai::AST,
}

impl Rhai {
    fn new() -> Rhai {
        let mut engine = rhai::Engine::new();
        engine
            .register_fn("hostadd", |a: i64, b: i64| a + b)
            .register_get_set("x", |p: &mut Point| p.x, |p: &mut Point, x: f64| p.x = x)
            .register_get("y", |p: &mut Point| p.y)
            .register_get_set("z", |p: &mut Point| p.z, |p: &mut Point, z: f64| p.z = z);
        Rhai { ast: engine.compile(RHAI).unwrap(), engine }
    }

    fn call<T: Clone + 'static>(&self, name: &str, arguments: impl rhai::FuncArgs) -> T {
        let (options, mut scope) = (rhai::CallFnOptions::new().eval_ast(false), rhai::Scope::new());
        self.engine.call_fn_with_options(options, &mut scope, &self.ast, name, arguments).unwrap()
    }
}

fn crossings() {
    let (mut script, mut by_name, lua, rhai) = (limbo(), limbo(), mlua::Lua::new(), Rhai::new());
    let hostadd = lua.create_function(|_, (a, b): (i64, i64)| Ok(a + b)).unwrap();
    lua.globals().set("hostadd", hostadd).unwrap();
    lua.load(LUA).exec().unwrap();
    let [add, callout, norm, flip] = ["add", "callout", "norm", "flip"]
        .map(|name| lua.globals().get::<mlua::Function>(name).unwrap());
    println!("{:<28}{:>8}{:>8}{:>8}{:>8}", "ns", "cost", "mlua", "Rhai", "ratio");

    let function = script.function::<(i32, i32), i32>("add").unwrap();
    let [kept, named, mlua_ns, rhai_ns] = race([
        &mut each(3, || script.call_function(&function, (1, 2)).unwrap()),
        &mut each(3, || by_name.call::<i32>("add", (1, 2)).unwrap()),
        &mut each(3, || add.call::<i64>((1, 2)).unwrap()),
        &mut each(3, || rhai.call::<i64>("add", (1_i64, 2_i64))),
    ]);
    row("call in, by name", named, mlua_ns, rhai_ns);
    row("call in, by reference", kept, mlua_ns, rhai_ns);

    let count = i64::from(CROSSINGS);
    let [cost_ns, mlua_ns, rhai_ns] = race([
        &mut || assert_eq!(script.call::<i32>("callout", CROSSINGS).unwrap(), CROSSINGS),
        &mut || assert_eq!(callout.call::<i64>(count).unwrap(), count),
        &mut || assert_eq!(rhai.call::<i64>("callout", (count,)), count),
    ]);
    row("call out", cost_ns, mlua_ns, rhai_ns);

    let [cost_ns, as_table, as_object, rhai_ns] = race([
        &mut each(14.0, || script.call::<f64>("norm", POINT).unwrap()),
        &mut each(14.0, || norm.call::<f64>(lua_table(&lua)).unwrap()),
        &mut each(14.0, || norm.call::<f64>(POINT).unwrap()),
        &mut each(14.0, || rhai.call::<f64>("norm", (POINT,))),
    ]);
    row("a struct in", cost_ns, as_table.min(as_object), rhai_ns);

    let [cost_ns, mlua_ns, rhai_ns] = race([
        &mut each(FLIPPED, || script.call("flip", POINT).unwrap()),
        &mut each(FLIPPED, || {
            let table: mlua::Table = flip.call(lua_table(&lua)).unwrap();
            let [x, y, z] = ["x", "y", "z"].map(|name| table.raw_get(name).unwrap());
            Point { x, y, z }
        }),
        &mut each(FLIPPED, || rhai.call("flip", (POINT,))),
    ]);
    row("a struct in and out", cost_ns, mlua_ns, rhai_ns);
}

fn profiling() {
    println!("\n{:<28}{:>8}{:>8}{:>8}", "ns", "plain", "sampled", "ratio");
    for turns in [4, 49, 499] {
        let (mut plain, mut sampled) = (limbo(), limbo());
        let sum = plain.call::<i32>("spin", turns).unwrap();
        let name = format!("a call of {} opcodes", plain.vm().steps());
        sampled.start_profiling(Settings { mode: Mode::Sample, ..Settings::default() }).unwrap();
        let [plain_ns, sampled_ns] = race([
            &mut each(sum, || plain.call("spin", turns).unwrap()),
            &mut each(sum, || sampled.call("spin", turns).unwrap()),
        ]);
        println!("{name:<28}{plain_ns:>8.1}{sampled_ns:>8.1}{:>8.2}", sampled_ns / plain_ns);
    }
}

fn main() {
    crossings();
    profiling();
}

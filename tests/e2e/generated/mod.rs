//! Random programs on strings, arrays, lists, tuples, pick adts, channels, threads and exceptions,
//! each with the output that it must give. That is worked out with none of the compiler's or the
//! VM's code. Arithmetic has its own generator, in `hosted/generated`.

mod expressions;
mod statements;
mod values;

use expressions::{Inventor, PLACES, State};
use statements::{LONGEST, sequence};
use values::TYPES;

/// What the program has for each type `@`.
const HELPERS: &str = r#"
g@, zero@: @;
Thrown@: exception(string, @);
echo@(x: @): @ { return x; }
send@(c: chan of @, x: @) { c <-= x; }
viaThread@(x: @): @ { c := chan of @; spawn send@(c, x); return <-c; }
viaBuffer@(x: @): @ { c := chan[2] of @; c <-= x; c <-= x; return <-c; }
viaAlt@(x: @): @ { c := chan[1] of @; for(;;) alt { c <-= x => ; y := <-c => return y; } }
viaArray@(x: @): @ { return (array[3] of {* => x})[1:][1]; }
throw@(x: @) raises Thrown@ { raise Thrown@(string 1, x); }
viaException@(x: @): @ { { throw@(x); } exception e { Thrown@ => return e.t1; } exit; }
mayFail@(n: int, x: @): @ { if((n & 7) == 3) raise "failed " + string n; return x; }"#;

/// The source and the output of the program with this seed.
pub fn program(seed: u64) -> (String, String) {
    let mut inventor = Inventor(fastrand::Rng::with_seed(seed));
    let body = sequence((0..40).map(|_| inventor.guarded(2)).collect());
    let mut state = State::default();
    for (ty, place) in TYPES.into_iter().flat_map(|ty| PLACES.map(|place| (ty, place))) {
        state.values.insert(place.replace('@', &ty.to_string()), ty.zero());
    }
    body.run(&mut state).expect("every statement has a handler");

    let each = |text: &str| TYPES.map(|ty| text.replace('@', &ty.to_string())).join("\n");
    let types = TYPES.map(|ty| {
        format!("{ty}: type {}; show{ty}(x: {ty}): string {{ {} }}", ty.definition(), ty.shower())
    });
    let source = format!(
        r#"implement Generated;
include "sys.m"; sys: Sys;
include "draw.m";
Generated: module {{ init: fn(nil: ref Draw->Context, argv: list of string); }};
Node: adt {{ pick {{ Leaf => text: string; Branch => left, right: cyclic ref Node; }} }};
Fields: adt {{ {fields} }};
gr: ref Fields;
{types}
{helpers}
copyTree(x: Tree): Tree {{ return ref *x; }}
say(s: string): int {{ sys->print("%s\n", s); return len s > {LONGEST}; }}
init(nil: ref Draw->Context, argv: list of string) {{
sys = load Sys Sys->PATH;
one := len argv; empty := ""; never := chan of int;
v: Fields; r := ref v; gr = ref v; many := array[2] of Fields;
{locals}
{body}
}}
"#,
        fields = each("f@: @;"),
        types = types.join("\n"),
        helpers = each(HELPERS),
        locals = each("a@, b@: @; e@ := array[2] of @;"),
        body = body.text,
    );
    (source, state.output)
}

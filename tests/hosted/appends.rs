//! Appending to a string takes linear time, whatever else the loop does with that string.
//!
//! An append copies if anything else refers to the string, so a temporary or a dead local that
//! still holds it shows up as bytes allocated.

use cost::{Mode, Script, Settings, Sources};

const TURNS: i32 = 2000;

const DECLARATIONS: &str = r#"
    implement Appends;
    Appends: module { run: fn(turns: int): int; };
    Buffer: adt { text: string; };
    text: string;
    shared: ref Buffer;
    piece(): string { return "ab"; }
    same(s: string): string { return s; }
    pair(s: string): (int, string) { return (1, s); }
    boxed(s: string): ref Buffer { return ref Buffer(s); }
    listed(s: string): list of string { return s :: nil; }
    fail(): string { raise "no"; }
"#;

/// Ways to append to the string `@`.
const APPENDS: [&str; 7] = [
    "@ += piece();",
    "@[len @] = 'a';",
    "@ = @ + piece();",
    "@ = @ + piece() + \",\";",
    "@ = @ + \",\" + piece();",
    "@ = @ + piece() + piece() + string n;",
    "@ += string len same(@);",
];

/// Ways to look at it, none of which needs it afterwards.
const USES: [&str; 16] = [
    "n = len same(@);",
    "same(@);",
    "(n, nil) = pair(@);",
    "n = pair(@).t0;",
    "n = len boxed(@).text;",
    "n = len hd listed(@);",
    "if(same(@) == \"x\") n++;",
    "if(same(@) != \"x\" && boxed(@) != nil) n++;",
    "n = same(@) < \"x\";",
    "case same(@) { \"x\" => n++; }",
    "case same(@) { \"x\" => n++; * => n--; }",
    "{ l := listed(@); }",
    "for(;;) { r := boxed(@); break; }",
    "{ r := boxed(@); n = same(@) == fail(); } exception { * => n++; }",
    "alt { c <-= same(@) => n++; * => n--; }",
    "alt { s := c <-= @ => n++; * => n--; }",
];

const PLACES: [&str; 7] =
    ["local", "text", "b.text", "shared.text", "value.text", "a[1]", "a[one - 1]"];

#[track_caller]
fn assert_is_linear(place: &str, body: &str) {
    let body = body.replace('@', place);
    let source = format!(
        "{DECLARATIONS} run(turns: int): int {{
            local: string; value: Buffer; n := 0; one := 1; c := chan of string;
            b := ref Buffer; shared = ref Buffer; a := array[2] of string;
            while(turns--) {{ {body} }}
            return len {place};
        }}"
    );
    let program = Sources::default().compile("appends.b", &*source).unwrap();
    let mut script = Script::builder().load(&program).unwrap();
    script.start_profiling(Settings { mode: Mode::Count, ..Settings::default() }).unwrap();
    assert!(script.call::<i32>("run", TURNS).unwrap() >= TURNS, "{body}");
    let profile = script.profile().unwrap();
    let bytes: u64 = profile.instructions.iter().map(|row| row.allocated_bytes).sum();
    assert!(bytes < 200 * TURNS as u64, "{body} allocated {bytes} bytes");
}

#[test]
fn every_kind_of_append_is_linear() {
    for place in PLACES {
        APPENDS.iter().for_each(|append| assert_is_linear(place, append));
    }
}

#[test]
fn no_temporary_keeps_the_string() {
    for place in ["local", "text", "b.text"] {
        USES.iter().for_each(|look| assert_is_linear(place, &format!("@ += \"ab\"; {look}")));
    }
}

#[test]
fn an_append_reads_its_operands_in_order() {
    let source = r#"implement Order; Order: module { run: fn(one: int): string; };
        s: string;
        mark(m: string): string { s = "<" + m + ">"; return m; }
        run(one: int): string {
            s = "s"; s = s + mark("a") + mark("b"); first := s;
            s = "s"; s = s + "," + mark("c");
            return first + " " + s;
        }"#;
    let program = Sources::default().compile("order.b", source).unwrap();
    let said: String = Script::builder().load(&program).unwrap().call("run", 1).unwrap();
    assert_eq!(said, "<a>ab s,c");
}

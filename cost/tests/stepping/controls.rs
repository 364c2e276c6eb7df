//! Conditions, counts, watchpoints and running backwards.

use crate::{assert_in_order, cost, last_stop, step, stops};

#[test]
fn a_condition_or_a_count_reaches_a_late_pass() {
    for way in [
        "break 27 if i == 499999; continue",
        "break 27 if i >= N/2 - 1 && sum != 0 && maths != nil; continue",
        "break 27; continue 500,000",
        "break square; continue 500000; up",
        "break 28; continue; break 27 if i%2 == 1; reverse 250001",
    ] {
        let said = step("calls_slow", &format!("{way}; print i"));
        assert!(said.out.ends_with("i = 499999\n"), "{way}: {}{}", said.out, said.errors);
    }
}

#[test]
fn conditions_compare_as_limbo_does() {
    let truths = [
        r#"text == "naïve\n" && text < "z" && text[0] == 'n' && text != nil"#,
        "price > 2.25 && price == 2.5 && small == byte 200 && large >> 40 == big 1",
        "ring.next.next == ring && ring.next != ring && none == nil",
        "none != nil && none.value > 0 || !(16r10 & 1)",
    ];
    for truth in truths {
        let said = step("values.b", &format!("break 49 if {truth}; continue"));
        assert_eq!(stops(&said), ["values.b:49"], "{truth}: {}", said.errors);
        assert!(!said.out.contains("could not"), "{}", said.out);
        let said = step("values.b", &format!("break 49 if !({truth}); continue"));
        assert_in_order(&said.out, &["the program has finished"]);
    }
}

#[test]
fn a_faulty_condition_is_refused_or_stops_the_run() {
    let said = step("values.b", "break 49 if smal > 1; break 49 if i = 1; break 49 if; delete 1");
    let mistakes = ["did you mean `small`?", "`==` compares", "expected a name", "none is set"];
    assert_in_order(&said.errors, &mistakes);
    let said = step("values.b", "break 49 if none.value > 0; continue");
    assert_in_order(&said.out, &["could not be tested: ", "is nil", "at values.b:49"]);
}

#[test]
fn a_loops_condition_may_name_its_own_counter() {
    let said = step("calls_slow", "break 26 if i == 7; continue; print i");
    assert!(said.out.ends_with("i = 7\n") && !said.out.contains("could not"), "{}", said.out);
}

#[test]
fn a_function_that_begins_with_a_loop_stops_once_for_each_call() {
    let said = step("heap.b", "break spin; continue; print n; continue; print n; continue");
    assert_in_order(&said.out, &["reached 2 times", "n = 3", "n = 7", "the program has finished"]);
}

#[test]
fn a_watchpoint_sees_changes_made_elsewhere() {
    let said = step("heap.b", "break 50; continue; watch pair.next.value; continue");
    assert_in_order(&said.out, &["now 2", "changed from 2 to 12, by heap.b:33 addw"]);
    let said = step("heap.b", "break 48; continue; watch a; continue");
    assert_in_order(&said.out, &["to array[4] of {10, 3, 12, 13}, by heap.b:48"]);
    // `bump` has a local of the same name.
    let said = step("heap.b", "watch total; continue; continue; reverse; reverse");
    let changes = ["from 0 to 3", "from 3 to 5", "from 0 to 3", "this is the start"];
    assert_in_order(&said.out, &changes);
    assert_eq!(stops(&said), ["heap.b:40", "heap.b:40", "heap.b:40", "heap.b:45"]);
    let said = step("calls_slow", "break 27; continue; delete; watch sum if sum > 1e9; continue");
    assert_in_order(last_stop(&said), &["step 7,499,"]);
}

#[test]
fn a_watchpoint_is_met_far_into_a_run() {
    let said =
        step("length_slow", "break 34; continue; delete; watch total if total > 66000; continue");
    assert_in_order(&said.out, &["changed from 65995 to 66062, by length_slow.b:34 addw"]);
}

#[test]
fn reverse_visits_the_stops_of_continue_in_the_other_order() {
    let set = "break 25; break op lenl; watch sys";
    let steps = |commands: &str| -> Vec<String> {
        let said = step("long.b", &format!("{set}{commands}"));
        let stops = said.out.lines().filter(|line| line.starts_with("at "));
        stops.map(String::from).collect()
    };
    let forwards = steps(&"; continue".repeat(20));
    let count = forwards.len() - 1;
    let mut backwards = steps(&format!("; goto 99999999{}", "; reverse".repeat(count)));
    backwards.reverse();
    assert!(count > 4 && forwards[count].starts_with("at the end"), "{forwards:?}");
    assert_eq!(backwards[..=count], forwards);
}

#[test]
fn the_meter_says_when_it_missed_a_beginning() {
    let said = step("length_slow", "break 22; continue 60000; next");
    assert_in_order(last_stop(&said), &["line 0 opcodes; call 1 opcode since step ", "; run "]);
}

#[test]
fn into_enters_a_call() {
    let said = step("calls.b", "break 32; continue; into; into; into");
    assert_eq!(stops(&said), ["calls.b:32", "calls.b:15", "calls.b:17", "calls.b:15"]);
}

#[test]
fn slowest_goes_to_the_execution_that_took_longest() {
    let said = cost("step --mode exact uneven.b", "slowest 15\nprint size\nslowest 1\n");
    assert_in_order(&said.out, &["slowest of 9 timed executions: this addc", "size = 20000000\n"]);
    assert_in_order(&said.errors, &["uneven.b:1 has no code"]);
    assert_in_order(
        &step("calls.b", "slowest 32").errors,
        &["no execution of calls.b:32 was timed"],
    );
}

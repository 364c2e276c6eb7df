//! What the stepper shows of the machine: frames, the heap and channels.

use cost::step::{Run, Stepper};
use cost::{OsHost, Sources};
use serde_json::json;

use crate::{assert_in_order, programs, step};

#[test]
fn movp_raises_a_count_and_a_slice_shares_its_array() {
    let said = step("heap.b", "break 46; continue; heap; step; next; heap; frame");
    assert_in_order(
        &said.out,
        &[
            "#1 1 ref  array[4] {10, 11, 12, 13}",
            "ran movp a=array[4], same → array[4]\n#1's references rose to 2\n",
            "#1 3 refs array[4]",
            "#2 1 ref  slice of #1[1:3]",
            "local a → #1 array[4]",
            "local same → #1 array[4]",
            "local middle → #2 array[2] of {11, 12}",
        ],
    );
}

#[test]
fn ret_frees_a_list() {
    let said = step("heap.b", "break 22; continue; heap; step; step");
    assert_in_order(&said.out, &["#1 1 ref  1 :: #", "ref  2 :: #", "ref  3 :: nil"]);
    assert_in_order(&said.out, &["ran ret\nfreed 3 objects\n"]);
}

#[test]
fn a_channel_shows_its_buffer_and_who_waits() {
    let said = step("heap.b", "break finish; continue; threads 1; heap; print c[0]");
    let rows = ["chan[1] {#", "thread 3 waits to send", "no buffer", "thread 1 waits to receive"];
    assert_in_order(&said.out, &rows);
    assert!(said.out.ends_with("c[0] = \"one\"\n"), "{}", said.out);
}

#[test]
fn every_name_that_is_shown_can_be_printed() {
    let names = "print %arg0; print %5; print square; print N; print maths; globals";
    let said = step("calls_slow", &format!("break op mcall; continue 4; frame; {names}"));
    assert_in_order(
        &said.out,
        &[
            "local i = 3\ntemp  %5 = 4\nbuilding a frame for square\n  arg   %arg0 = 3\n",
            "%arg0 = 3\n%5 = 4\nsquare = the function at calls_slow.b:16\nN = 1000000\n",
            "maths = <Calls>\nsys = <Sys>\n",
        ],
    );
    let said =
        step("calls_slow", "break op ret; continue 3; print %result; finish; next; print @4");
    assert_in_order(&said.out, &["%result = 4\n", "@4 = instruction 4, the blew on line 26"]);
    assert_in_order(&step("heap.b", "print %1").out, &[r#"%1 = list of {"heap.b"}"#]);
    let said = step("fault.b", "break op addw; continue; print %4; print *%4; print #1[2]");
    assert_in_order(&said.out, &["%4 = address of a[i]\n*%4 = 10\n#1[2] = 30\n"]);
}

#[test]
fn an_object_keeps_its_number_in_another_replay() {
    let said = step("length_slow", "break 22; continue 9000; heap; back; step; heap");
    let heaps: Vec<_> = said.out.split("heap: ").skip(1).collect();
    assert!(heaps[1].contains("\n#1 "), "{}", said.out);
    assert!(heaps[0].starts_with(heaps[1]), "{}", said.out);
}

/// Whatever a step does, the pictures on either side of it read only what is alive.
#[test]
fn every_step_of_every_small_program_has_a_picture_that_hangs_together() {
    for name in ["calls.b", "fault.b", "heap.b", "stale_operand.b", "threads.b", "values.b"] {
        let run = record(name);
        let mut stepper = Stepper::new(&run);
        while stepper.obey("step", (0, 1), None, &mut |_| true).is_ok() {
            let picture = stepper.picture();
            let frames = picture.frames.iter();
            let built = frames.clone().flat_map(|it| &it.building).flat_map(|it| &it.slots);
            let members = picture.heap.objects.iter().flat_map(|it| &it.members);
            let slots = frames.flat_map(|it| &it.slots).chain(built).chain(&picture.globals);
            let targets: Vec<_> = slots.chain(members).filter_map(|slot| slot.target).collect();
            for &id in &targets {
                let arrows = targets.iter().filter(|&&other| other == id).count();
                assert!(picture.object(id).unwrap().references as usize >= arrows, "{name}");
            }
        }
        assert_eq!(stepper.picture().step, stepper.end());
    }
}

fn record(name: &str) -> Run {
    let text = std::fs::read(programs().join(name)).unwrap();
    let program = Sources::default().compile(name, text).unwrap();
    Run::count(&program, &[name.into()], OsHost::new(), 1 << 30, 10_000).unwrap()
}

#[test]
fn the_picture_is_plain_data() {
    let run = record("heap.b");
    let mut stepper = Stepper::new(&run);
    for command in ["break 22", "continue"] {
        stepper.obey(command, (0, 1), None, &mut |_| true).unwrap();
    }
    let picture = serde_json::to_value(stepper.picture()).unwrap();
    let slot = json!({
        "name": "short", "role": "local", "type": "list of int", "value": "list of {1, 2, 3}",
        "target": 1, "in_use": true,
    });
    assert_eq!(picture["frames"][0]["slots"][0], slot);
    let cell = &picture["heap"]["objects"][0];
    assert_eq!((&cell["kind"], &cell["references"]), (&json!("list"), &json!(1)));
    assert_eq!(picture["next"]["operands"], "short=list of {1, 2, 3}, %result");
}

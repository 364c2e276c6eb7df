//! The profile says which lines hold memory, and why.

use cost::Profile;
use cost::profile::Holding;

use crate::scratch::{BODY_LINE, Scratch, data, program, read};

trials![
    the_how_to_quotes_what_its_commands_print,
    the_peak_and_the_end_are_exact_in_every_mode,
    a_path_leads_to_most_of_what_a_line_holds,
    a_garbage_cycle_is_no_leak,
];

fn the_how_to_quotes_what_its_commands_print() {
    let (page, scratch) = (read(&data("../docs/leaks.md")), Scratch::new());
    let blocks = |kind| page.split(kind).skip(1).map(|rest| rest.split_once("```").unwrap().0);
    scratch.write("server.b", blocks("```limbo\n").next().unwrap());
    for block in blocks("```console\n$ ") {
        let (command, output) = block.split_once('\n').unwrap();
        scratch.shell(command).exits(0).prints(output);
    }
    assert_eq!(scratch.files(), ["server.b", "server.html", "server.pb.gz"]);
}

fn profile(mode: &str, declarations: &str, body: &str) -> Profile {
    let scratch = Scratch::new();
    scratch.write("main.b", program(declarations, body));
    scratch.cost(&format!("--mode {mode} -o p.json main.b")).exits(0);
    scratch.profile("p.json")
}

/// What the body's line with this offset holds, largest first.
fn of_line<'p>(profile: &Profile, holdings: &'p [Holding], offset: u32) -> Vec<&'p Holding> {
    let line = |holding: &Holding| Some(profile.instructions[holding.instruction?].line);
    holdings.iter().filter(|holding| line(holding) == Some(BODY_LINE + offset)).collect()
}

fn the_peak_and_the_end_are_exact_in_every_mode() {
    let body = "l: list of int; for(i := 0; i < 30000; i++) l = i :: l;\n\
                l = nil;\n\
                for(i = 0; i < 100; i++) kept[i] = string (i + 1000);";
    for mode in ["count", "sample", "exact"] {
        let profile = profile(mode, "kept := array[100] of string;", body);
        let memory = profile.memory.as_ref().unwrap();
        let amounts = |holdings, offset| -> Vec<_> {
            of_line(&profile, holdings, offset).iter().map(|it| (it.objects, it.bytes)).collect()
        };
        assert_eq!(amounts(&memory.peak, 0), [(30000, 30000 * 24)]);
        assert_eq!(amounts(&memory.end, 2), [(100, 100 * 24)]);
        assert_eq!((amounts(&memory.peak, 2), amounts(&memory.end, 0)), (vec![], vec![]));
        assert_eq!(memory.peak.iter().map(|it| it.bytes).sum::<u64>(), profile.peak_heap_bytes);
        assert_eq!(memory.peak[0].path, ["the main thread", "local l in init"]);
        assert_eq!(
            memory.timeline.iter().map(|point| point.1).max(),
            Some(profile.peak_heap_bytes)
        );
        assert!(memory.timeline.is_sorted_by_key(|point| point.0) && memory.timeline.len() < 500);
    }
}

fn a_path_leads_to_most_of_what_a_line_holds() {
    let declarations = "Node: adt { next: ref Node; name: string; }; latest: string; \
                        table: array of ref Node; queue: chan of (int, string); part: array of byte;";
    let body = "table = array[4] of ref Node; queue = chan[50] of (int, string);\n\
                for(i := 0; i < 100; i++) { latest = string i;\n\
                table[i % 4] = ref Node(table[i % 4], latest); }\n\
                for(i = 0; i < 50; i++) queue <-= (i, string i);\n\
                part = (array[5000] of byte)[0:1];";
    let profile = profile("count", declarations, body);
    let path = |offset| {
        of_line(&profile, &profile.memory.as_ref().unwrap().end, offset)[0].path.join(" → ")
    };
    assert_eq!(path(1), "global table → [i] → Node.next → Node.name");
    assert_eq!(path(3), "global queue → buffered value.t1");
    assert_eq!(path(4), "global part → the whole of that slice");
}

fn a_garbage_cycle_is_no_leak() {
    let body = "for(i := 0; i < 1000; i++) { r := ref Ring; r.next = r; }";
    let profile = profile("count", "Ring: adt { next: cyclic ref Ring; };", body);
    let memory = profile.memory.as_ref().unwrap();
    assert_eq!(of_line(&profile, &memory.peak, 0)[0].objects, 1000);
    assert!(of_line(&profile, &memory.end, 0).is_empty());
}

//! A program's files: under `--root`, as redirected streams, and at the system's limits.

use crate::scratch::{Scratch, program};

trials![
    one_path_names_one_file,
    a_shared_directory_lists_both_sides,
    redirected_streams_are_files,
    garbage_gives_back_its_descriptors,
    a_temporary_file_goes_however_the_run_ends,
];

/// A scratch folder with `tree/`, and the path in that tree that stands for the folder itself.
fn with_tree(body: &str) -> (Scratch, String) {
    let scratch = Scratch::with_main(body);
    let mirror = format!("tree{}", scratch.path("").canonicalize().unwrap().display());
    (scratch, mirror)
}

fn one_path_names_one_file() {
    let (scratch, mirror) = with_tree(
        r#"d := Sys->nulldir; d.length = big 0; e := Sys->nulldir; e.name = "both";
        sys->print("%d ", sys->create("both", Sys->OWRITE, 8r666) == nil);
        sys->print("%d ", sys->open("both", Sys->OREAD | Sys->OTRUNC) == nil);
        sys->print("%d ", sys->remove("both"));
        sys->print("%d ", sys->wstat("both", d));
        sys->print("%d ", sys->fwstat(sys->open("both", Sys->OREAD), d));
        sys->print("%d ", sys->wstat("own", e));
        sys->open("both", Sys->OREAD | Sys->ORCLOSE);
        sys->stream(sys->open("both", Sys->OREAD), sys->fildes(1), 99);
        sys->fprint(sys->create("own", Sys->OWRITE, 8r666), "new");"#,
    );
    let trees = format!("{mirror}/both");
    for (name, text) in [("both", "host's"), ("own", "old"), (&trees, "tree's")] {
        scratch.write(name, text);
    }
    scratch.cost("run --root tree main").succeeds().prints("1 1 -1 -1 -1 -1 tree's");
    assert_eq!(["both", &trees, "own"].map(|name| scratch.read(name)), ["host's", "tree's", "new"]);
}

fn a_shared_directory_lists_both_sides() {
    let (scratch, mirror) = with_tree(
        r#"(n, all) := sys->dirread(sys->open("d", Sys->OREAD));
        for(i := 0; i < n; i++) sys->print("%s=%bd ", all[i].name, all[i].length);"#,
    );
    for (name, text) in [("d/a", "1"), ("d/b", "1")] {
        scratch.write(name, text);
    }
    for name in ["b", "c"] {
        scratch.write(&format!("{mirror}/d/{name}"), "22");
    }
    scratch.cost("run --root tree main").succeeds().prints("a=1 b=2 c=2 ");
}

fn redirected_streams_are_files() {
    let scratch = Scratch::with_main(
        r#"out := sys->fildes(len argv);
        sys->fprint(out, "hello world");
        length := sys->fstat(out).t1.length;
        at := sys->seek(out, big 6, Sys->SEEKSTART);
        sys->fprint(out, "W");
        sys->pwrite(out, array of byte "H", 1, big 0);
        sys->seek(out, big 0, Sys->SEEKEND);
        end := sys->seek(sys->fildes(0), big -1, Sys->SEEKEND);
        sys->fprint(out, " %bd %bd %bd %bd", length, at, end, sys->fstat(sys->fildes(0)).t1.length);"#,
    );
    scratch.write("in", "abc");
    for line in ["cost run main <in >out", "cost run main to-stderr <in 2>out"] {
        scratch.shell(line).succeeds();
        assert_eq!(scratch.read("out"), "Hello World 11 6 2 3");
    }
    scratch.cost("run main").shows("hello worldWH 0 -1 ");
}

fn garbage_gives_back_its_descriptors() {
    let scratch = Scratch::new();
    let node = "Node: adt { next: cyclic ref Node; file: ref Sys->FD; };";
    let body = r#"n: ref Node; for(i := 0; i < 500; i++) {
            n = ref Node(n, sys->open("main.b", Sys->OREAD));
            if(n.file == nil) { sys->print("%r"); break; }
            if(len argv == 1) n.next = n;
        }"#;
    scratch.write("main.b", program(node, body));
    scratch.shell("ulimit -n 64; cost run main").succeeds().prints("");
    // The report has descriptors of its own, even if the program holds all that it can.
    scratch.shell("ulimit -n 64; cost -o p.json main keep").prints("no free file descriptors");
    assert!(!scratch.profile("p.json").instructions.is_empty());
}

fn a_temporary_file_goes_however_the_run_ends() {
    for ending in ["", "raise \"fail:x\";", "for(;;) {}"] {
        let scratch = Scratch::new();
        let body = format!(r#"fd = sys->create("t", Sys->OWRITE | Sys->ORCLOSE, 8r600); {ending}"#);
        scratch.write("main.b", program("fd: ref Sys->FD;", &body));
        scratch.cost("run --max-steps 1000 main");
        assert_eq!(scratch.files(), ["main.b"]);
    }
}

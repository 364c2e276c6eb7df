//! Where `include` and `load` find source.

use cost::Profile;
use rustix::fs::{CWD, Mode, mkfifoat};

use crate::scratch::{Scratch, program};

trials![
    an_edited_copy_stands_in_for_a_library,
    a_module_is_found_beside_the_program_and_then_here,
    a_dis_file_with_no_source_is_said_to_be_that,
    interfaces_are_found_beside_the_file_and_then_by_option,
    an_inferno_tree_supplies_interfaces_and_modules,
    bundled_programs_keep_their_own_interfaces,
    two_files_never_share_a_name,
    a_module_that_does_not_compile_is_shown_once,
    devices_and_pipes_are_not_read,
    oversized_source_refuses,
    an_include_cycle_is_named,
    load_in_a_loop_stays_small,
];

const PART: &str = "Part: module { name: fn(): string; };";

fn part(name: &str) -> String {
    format!("implement Part; {PART} name(): string {{ return \"{name}\"; }}")
}

/// A program that loads each of its arguments, and prints its name or the error.
fn loader() -> String {
    let body = r#"while((argv = tl argv) != nil)
        if((m := load Part hd argv) == nil) sys->print("nil: %r\n"); else sys->print("%s\n", m->name());"#;
    program(PART, body)
}

fn a_module_is_found_beside_the_program_and_then_here() {
    let scratch = Scratch::new();
    scratch.write("app/main.b", loader());
    for file in ["app/both", "both", "here", "app/sub/deep"] {
        scratch.write(&format!("{file}.b"), part(file));
    }
    let absolute = scratch.path("here.dis").display().to_string();
    let run =
        scratch.cost(&format!("run app/main both.dis here.dis sub/deep.dis {absolute} no.dis"));
    run.succeeds().prints("app/both\nhere\napp/sub/deep\nhere\nnil: 'no.dis' does not exist\n");
}

fn a_dis_file_with_no_source_is_said_to_be_that() {
    let scratch = Scratch::new();
    scratch.write("main.b", loader());
    for file in ["old.dis", "bench.dis", "tree/dis/lost.dis"] {
        scratch.write(file, "compiled");
    }
    for name in ["old.dis", "old", "bench.dis", "--root tree lost", "--root tree /dis/lost.dis"] {
        scratch.cost(&format!("run {name}")).refuses(".dis has no .b source beside it");
    }
    scratch.cost("run main old.dis").succeeds().shows("old.dis has no .b source beside it");
}

fn interfaces_are_found_beside_the_file_and_then_by_option() {
    let scratch = Scratch::new();
    let body = r#"sys->print("%s %s %s\n", A, B, C);"#;
    scratch.write("app/main.b", program(r#"include "a.m"; include "b.m";"#, body));
    scratch.write("app/a.m", r#"A: con "beside";"#);
    scratch.write("one/a.m", r#"A: con "one";"#);
    scratch.write("one/b.m", r#"B: con "one"; include "c.m";"#);
    scratch.write("two/b.m", r#"B: con "two";"#);
    scratch.write("two/c.m", r#"C: con "two";"#);
    scratch.cost("run -I one -Itwo app/main").succeeds().prints("beside one two\n");
    scratch.cost("check app/main").refuses("-I DIR");
}

fn an_inferno_tree_supplies_interfaces_and_modules() {
    let scratch = Scratch::new();
    scratch.write("main.b", loader().replace(PART, "include \"part.m\";"));
    scratch.write("tree/module/part.m", PART);
    let sources = ["lib/hash", "cmd/wc", "cmd/ip/ping", "math/sieve", "cmd/sh/sh"];
    sources.iter().for_each(|name| scratch.write(&format!("tree/appl/{name}.b"), part(name)));
    let paths = "/dis/lib/hash.dis /dis/wc.dis /dis/ip/ping.dis /dis/math/sieve.dis /dis/sh.dis";
    let run = scratch.cost(&format!("run --root tree main {paths}"));
    run.succeeds().prints(&(sources.join("\n") + "\n"));

    scratch.write("tree/appl/cmd/hello.b", program("", r#"sys->print("hello\n");"#));
    scratch.cost("run --root tree hello").succeeds().prints("hello\n");
    scratch.cost("run --root tree /dis/hello.dis").succeeds().prints("hello\n");
}

fn bundled_programs_keep_their_own_interfaces() {
    let scratch = Scratch::new();
    for file in ["tree/module/bench.m", "tree/module/sample.m", "sys.m"] {
        scratch.write(file, "not an interface");
    }
    scratch.cost("run --root tree -I . bench").succeeds().shows("BASE:summary");
}

fn paths(profile: &Profile) -> Vec<&str> {
    profile.files.iter().map(|file| file.path.as_str()).collect()
}

fn two_files_never_share_a_name() {
    let scratch = Scratch::new();
    let body = "(load Rand Rand->PATH)->init(1);";
    scratch.write("rand.b", program("include \"rand.m\";", body));
    scratch.cost("-o p.json rand.b").succeeds();
    assert_eq!(paths(&scratch.profile("p.json")), ["rand.b", "bundled/lib/rand.b"]);
    scratch.cost("report p.json -f rand.b").succeeds().shows("implement Main");
    scratch.cost("report p.json -f lib/rand.b").succeeds().shows("implement Rand");
}

fn a_module_that_does_not_compile_is_shown_once() {
    let scratch = Scratch::new();
    scratch.write("main.b", loader());
    scratch.write("bad.b", part("x").replace("\"x\"", "1"));
    let run = scratch.cost("run main bad.dis ./bad.dis bad.dis").exits(0);
    assert_eq!(run.stdout.matches("nil: ").count(), 3);
    assert_eq!(run.stderr.matches("bad.b:1:").count(), 1, "{}", run.stderr);
}

fn devices_and_pipes_are_not_read() {
    let scratch = Scratch::new();
    scratch.write("main.b", loader());
    mkfifoat(CWD, scratch.path("pipe.b"), Mode::RWXU).unwrap();
    std::os::unix::fs::symlink("/dev/zero", scratch.path("zero.b")).unwrap();
    for name in ["pipe", "zero"] {
        scratch.cost(&format!("run main {name}.dis")).succeeds().shows("not a regular file");
        scratch.cost(&format!("run {name}.b")).refuses("not a regular file");
        scratch.write("includer.b", program(&format!("include \"{name}.b\";"), ""));
        scratch.cost("check includer.b").refuses("not a regular file");
    }
}

fn oversized_source_refuses() {
    let scratch = Scratch::new();
    std::fs::File::create(scratch.path("huge.b")).unwrap().set_len(1 << 30).unwrap();
    scratch.cost("check huge.b").refuses("larger than the limit");
}

fn an_include_cycle_is_named() {
    let scratch = Scratch::new();
    scratch.write("main.b", program("include \"sub/a.m\";", ""));
    scratch.write("sub/a.m", "include \"b.m\";");
    scratch.write("sub/b.m", "include \"../sub/a.m\";");
    scratch.cost("check main.b").refuses("cycle").complains("sub/a.m").complains("sub/b.m");
}

fn load_in_a_loop_stays_small() {
    let scratch = Scratch::new();
    let body = r#"for(i := 0; i < int hd tl argv; i++) {
        path := "part.dis";
        for(bit := 0; bit < 12; bit++) if(i >> bit & 1) path = "./" + path; else path = ".//" + path;
        (load Part path)->name();
        if((load Part "absent" + string i + ".dis") != nil) raise "found";
        sys = load Sys Sys->PATH; }"#;
    scratch.write("main.b", program(PART, body));
    scratch.write("part.b", part("part"));
    let [few, many] = [2, 5000].map(|loads| {
        scratch.cost(&format!("--max-memory 4M -o p.json main {loads}")).succeeds();
        scratch.profile("p.json")
    });
    assert_eq!(paths(&many), ["main.b", "part.b"]);
    let size = |p: &Profile| (p.instructions.len(), p.calls.len(), p.tree.len());
    assert_eq!(size(&few), size(&many));
}

fn an_edited_copy_stands_in_for_a_library() {
    let scratch = Scratch::new();
    let body = r#"rand := load Rand Rand->PATH; sys->print("%d\n", rand->rand(1));"#;
    let copy = |answer: u32| {
        format!(
            "# Edited.\nimplement Rand; include \"rand.m\";\ninit(nil: int) {{}}\n\
             rand(nil: int): int {{ return {answer}; }}\nbigrand(nil: big): big {{ return big 0; }}\n"
        )
    };
    scratch.shell("mkdir -p app lib tree/appl/lib tree/appl/cmd").succeeds();
    scratch.write("app/main.b", program("include \"rand.m\";", body));
    scratch.write("tree/appl/cmd/main.b", scratch.read("app/main.b"));
    scratch.write("tree/appl/lib/rand.b", copy(1));
    scratch.write("tree/appl/cmd/rand.b", copy(2));
    scratch.write("lib/rand.b", copy(3));
    scratch.cost("run --root tree main").succeeds().prints("1\n");
    scratch.cost("run --root tree -I lib main").succeeds().prints("3\n");

    scratch.write("app/rand.b", program("", ""));
    scratch.cost("run app/main").succeeds().prints("0\n");
    scratch.shell("cd app; cost -f rand.b main").exits(0).complains("and not your rand.b");
    scratch.write("app/rand.b", copy(4));
    scratch.cost("run --root tree app/main").succeeds().prints("4\n");
    scratch.cost("-f rand.b app/main").succeeds().shows("-- app/rand.b\n# Edited.");
}

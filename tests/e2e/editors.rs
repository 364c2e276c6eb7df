//! Source as editors save it gives what a clean file gives.

use crate::scratch::{BODY_LINE, Run, Scratch, program};

trials![every_form_gives_the_same_report, paths_may_have_spaces_and_accents, bad_bytes_are_placed];

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

fn forms(clean: &str) -> [Vec<u8>; 6] {
    let windows = clean.replace('\n', "\r\n");
    [
        clean.into(),
        clean.trim_end().into(),
        format!("\u{feff}{clean}").into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(clean, u16::to_be_bytes),
        windows.into(),
    ]
}

fn every_form_gives_the_same_report() {
    let body = "sys->print(\"%s %d\\n\", WORD, len `two\nlines`);\n\traise \"naïve\";";
    let (main, interface) = (program("include \"word.m\";", body), "# π\nWORD: con \"café\";\n");
    let runs = forms(&main).into_iter().zip(forms(interface)).map(|(main, interface)| {
        let scratch = Scratch::new();
        scratch.write("main.b", main);
        scratch.write("word.m", interface);
        let run = scratch.cost("--mode count -f main.b").exits(1).shows("café 9\n");
        run.complains(&format!("main.b:{}: uncaught exception: naïve", BODY_LINE + 2)).stdout
    });
    let reports: Vec<_> = runs.collect();
    reports.iter().for_each(|report| assert_eq!(*report, reports[0]));
}

fn paths_may_have_spaces_and_accents() {
    let (scratch, path) = (Scratch::new(), "mes données/é t.b");
    scratch.write(path, program("include \"à b.m\";", "sys->print(WORD);"));
    scratch.write("mes données/à b.m", "WORD: con \"oui\\n\";");
    let mut command = scratch.command("-f");
    command.arg(path);
    Run::of(command, "").succeeds().shows(&format!("oui\n\n-- {path}\n"));
}

fn bad_bytes_are_placed() {
    let scratch = Scratch::new();
    let latin1 = program("", "s := \"é\"; # é").chars().map(|c| c as u8).collect::<Vec<_>>();
    scratch.write("main.b", latin1);
    scratch
        .cost("run main.b")
        .refuses("not valid UTF-8")
        .complains(&format!("main.b:{BODY_LINE}:8"));
}

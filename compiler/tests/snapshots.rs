//! Each file of `code/` must compile to its listing, and each of `errors/` give its diagnostics.

mod common;

use common::{cases, compile_bytes};
use cost_vm::code::Module;
use std::fmt::Write;

/// Each function's frame and instructions, under the lines that they belong to.
fn listing(module: &Module) -> String {
    let mut text = String::new();
    for (function, operands) in module.functions.iter().zip(module.disassemble()) {
        writeln!(text, "\n{} {:?}", function.name, function.frame).unwrap();
        let mut shown = None;
        for (pc, (instruction, operands)) in function.instructions.iter().zip(operands).enumerate()
        {
            let at = instruction.position;
            if shown.replace(at) != Some(at) {
                let line = module.files[at.file as usize].text.lines().nth(at.line as usize - 1);
                writeln!(text, "  # {}", line.unwrap().trim()).unwrap();
            }
            let begins = if instruction.begins_statement { '>' } else { ' ' };
            let row = format!("  {pc:3} {begins} {:7} {operands}", instruction.op.name());
            writeln!(text, "{}", row.trim_end()).unwrap();
        }
    }
    text
}

fn assert_snapshot(folder: &str, name: &str, actual: String) {
    insta::with_settings!({ snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, actual);
    });
}

#[test]
fn programs_compile_to_their_listings() {
    for (name, text) in cases("code") {
        let module = compile_bytes(&format!("{name}.b"), text.as_bytes());
        assert_snapshot(
            "code",
            &name,
            listing(&module.unwrap_or_else(|errors| panic!("{errors}"))),
        );
    }
}

#[test]
fn mistakes_get_their_diagnostics() {
    for (name, text) in cases("errors") {
        let errors = compile_bytes(&format!("{name}.b"), text.as_bytes()).expect_err(&name);
        assert_snapshot("errors", &name, errors.to_string());
    }
}

#[test]
fn source_compiles_alike_however_an_editor_saved_it() {
    for (name, text) in cases("code") {
        let compiled = |bytes: &[u8]| {
            let module = compile_bytes("a.b", bytes).unwrap();
            (listing(&module), module.initial.clone())
        };
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let saved: [Vec<u8>; 4] = [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into(),
            text.trim_end().into(),
        ];
        let clean = format!("{:?}", compiled(text.as_bytes()));
        saved
            .iter()
            .for_each(|bytes| assert_eq!(format!("{:?}", compiled(bytes)), clean, "{name}"));
    }
}

#[test]
fn bytes_that_are_not_text_are_refused_outside_comments() {
    let place_of_error = |rest: &[u8]| {
        let errors =
            compile_bytes("latin.b", &[b"implement A; A: module {};\n", rest].concat()).err()?;
        assert_eq!(errors.0[0].message, "this file is not valid UTF-8 text");
        Some((errors.0[0].labels[0].line(), errors.0[0].labels[0].column()))
    };
    assert_eq!(place_of_error(b"# caf\xe9 \"au\xff lait\n#\xe2\x82"), None);
    assert_eq!(place_of_error(b"s := \"\xef\xbf\xbd\"; # \xe9"), None);
    assert_eq!(place_of_error(b"# \xe9\ns := \"#\xe9\";"), Some((3, 8)));
    assert_eq!(place_of_error(b"# \xe9\rcaf\xe9 := 1;"), Some((3, 4)));
    assert_eq!(place_of_error(b"s := `\n# \xe9`;"), Some((3, 3)));
}

#[test]
fn a_carriage_return_ends_a_line_except_in_a_literal() {
    let constants = |line_end: &str| {
        let text =
            "implement A; A: module {}; # it's|C: con '\r';|S: con \"a\rb\";|R: con `a\rb|`;";
        let module = compile_bytes("a.b", text.replace('|', line_end).as_bytes()).unwrap();
        module.constants.iter().map(|one| (one.line, one.value.clone())).collect::<Vec<_>>()
    };
    let string = |text: &str| cost_vm::code::Datum::String(text.into());
    let expected =
        |raw| [(2, cost_vm::code::Datum::Word(13)), (3, string("a\rb")), (4, string(raw))];
    assert_eq!(constants("\n"), expected("a\rb\n"));
    assert_eq!(constants("\r\n"), expected("a\rb\n"));
    assert_eq!(constants("\r"), expected("a\nb\n"));
}

#[test]
fn a_variable_is_visible_from_its_first_value_to_the_end_of_its_block() {
    let text = "implement A; A: module {}; f(p: int) { { a := p + 1; p = a; } b := p + 2; }";
    let module = compile_bytes("a.b", text.as_bytes()).unwrap();
    let variables = module.functions[0].variables.iter();
    let found: Vec<_> = variables.map(|one| (&*one.name, one.slot, one.scope.clone())).collect();
    assert_eq!(found, [("p", 0, 0..4), ("a", 1, 1..2), ("b", 1, 3..4)]);
}

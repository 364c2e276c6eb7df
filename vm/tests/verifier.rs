//! The verifier refuses each kind of unsound code, and names the reason.
#![allow(unsafe_code)]

use cost_vm::code::Operand::{Argument, Global, Immediate, Label, Local, Nil, Table};
use cost_vm::code::*;
use std::sync::Arc;

const NO: Operand = Operand::None;
const NUMBER: Operand = Local(0);
const POINTER: Operand = Local(1);
const BORROW: Operand = Local(2);
const ELEMENT: Operand = Operand::Field { base: 2, slot: 0 };
const ARGUMENT: Operand = Argument { depth: 0, slot: 0 };
const RET: Row = (Op::Ret, [NO; 3]);
const FRAME: Row = (Op::Frame, [NO, Table(0), NO]);
const CALL: Row = (Op::Call, [NO, Table(0), NO]);
const LEA: Row = (Op::Lea, [NUMBER, NO, NO]);
const INDEX: Row = (Op::Indw, [POINTER, NUMBER, BORROW]);
const READ_ELEMENT: Row = (Op::Movw, [ELEMENT, NO, NUMBER]);

type Row = (Op, [Operand; 3]);

fn verdict(rows: &[Row], more_types: &[Type]) -> Result<(), String> {
    verify(code(rows, more_types))
}

fn verify(code: Code) -> Result<(), String> {
    // SAFETY: it is never run.
    unsafe { Module::new(code) }.map(drop).map_err(|error| error.message)
}

/// A function from int to int, with a pointer and a borrow beside its parameter.
fn code(rows: &[Row], more_types: &[Type]) -> Code {
    let position = Position { file: 0, line: 1 };
    let instruction =
        |&(op, operands)| Instruction { op, operands, position, begins_statement: true };
    let signature = Type::Function {
        parameters: vec![TypeId(0)],
        type_variables: 0,
        variadic: false,
        result: Some(TypeId(0)),
    };
    let function = Function {
        name: "f".into(),
        ty: TypeId(1),
        exported: false,
        position,
        frame: vec![Kind::Word, Kind::Pointer, Kind::Borrow],
        variables: Vec::new(),
        instructions: rows.iter().map(instruction).collect(),
        handlers: Vec::new(),
    };
    Code {
        files: vec![Arc::new(SourceFile { path: "f.b".into(), text: String::new() })],
        types: Types([&[Type::Int, signature], more_types].concat()),
        functions: vec![function],
        ..Code::default()
    }
}

#[test]
fn sound_code_passes() {
    let argument = (Op::Movw, [ELEMENT, NO, ARGUMENT]);
    assert_eq!(verdict(&[FRAME, INDEX, argument, LEA, CALL, RET], &[]), Ok(()));
}

#[test]
fn unsound_code_is_refused() {
    let cases: &[(&[Row], &str)] = &[
        (&[(Op::Movw, [NUMBER, NO, NUMBER])], "runs off its end"),
        (&[(Op::Movw, [NUMBER, NO, Local(3)]), RET], "does not suit"),
        (&[(Op::Movw, [NUMBER, NO, POINTER]), RET], "does not suit"),
        (&[(Op::Movp, [NUMBER, NO, POINTER]), RET], "does not suit"),
        (&[(Op::Movp, [Immediate(8), NO, POINTER]), RET], "cannot hold"),
        (&[(Op::Movw, [Global(0), NO, NUMBER]), RET], "cannot hold"),
        (&[(Op::Movw, [NUMBER, NO, ARGUMENT]), RET], "cannot hold"),
        (&[(Op::Movp, [POINTER, NO, Operand::Result(0)]), RET], "cannot hold"),
        (&[(Op::Jmp, [NO, NO, Label(1)])], "out of range"),
        (&[(Op::Frame, [NO, Table(1), NO]), RET], "not an entry"),
        (&[READ_ELEMENT, RET], "borrow is used after"),
        (&[INDEX, (Op::Movp, [Nil, NO, POINTER]), READ_ELEMENT, RET], "borrow is used after"),
        (&[INDEX, FRAME, LEA, CALL, READ_ELEMENT, RET], "borrow is used after"),
        (&[INDEX, READ_ELEMENT, (Op::Jmp, [NO, NO, Label(1)])], "borrow is used after"),
        (&[CALL, RET], "no frame is open"),
        (&[FRAME, CALL, RET], "has no place"),
        (&[FRAME, RET], "with a frame open"),
        (&[FRAME, (Op::Jmp, [NO, NO, Label(4)]), LEA, CALL, RET], "crosses a frame"),
        (&[FRAME, (Op::Lea, [ARGUMENT, NO, NO]), CALL, RET], "own frame"),
    ];
    for (rows, reason) in cases {
        let message = verdict(rows, &[]).expect_err(reason);
        assert!(message.contains(reason), "{rows:?}: {message}");
    }
}

#[test]
fn handlers_must_be_in_order_of_their_ends() {
    let with_handlers = |ends: [u32; 2]| {
        let mut code = code(&[RET, RET], &[]);
        let handler = |end| Handler { covers: 0..end, slot: 1, arms: vec![(Pattern::Any, 1)] };
        code.functions[0].handlers = ends.map(handler).into();
        verify(code)
    };
    assert_eq!(with_handlers([1, 2]), Ok(()));
    assert!(with_handlers([2, 1]).unwrap_err().contains("out of order"));
}

#[test]
fn unsound_types_are_refused() {
    let holds_itself = verdict(&[RET], &[Type::Tuple(vec![TypeId(2)])]);
    assert!(holds_itself.unwrap_err().contains("holds itself"));
    assert!(verdict(&[RET], &[Type::List(TypeId(9))]).unwrap_err().contains("does not exist"));
    let doubling: Vec<_> = (2..40).map(|id| Type::Tuple(vec![TypeId(id - 1); 2])).collect();
    assert!(verdict(&[RET], &doubling).unwrap_err().contains("more than"));
}

//! The verifier refuses each kind of unsound code and names the reason, and what it accepts is safe.
#![allow(unsafe_code)]

use cost_vm::code::Operand::{Argument, Global, Immediate, Label, Local, Nil, Table};
use cost_vm::code::*;
use cost_vm::{Callable, LoadError, NoProbe, Progress, Vm, host::OsHost};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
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
        let handler =
            |end| ExceptionHandler { covers: 0..end, slot: 1, arms: vec![(Pattern::Any, 1)] };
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

/// Any operand. Most are in range of [`code`]'s frame and tables, and some just past them.
fn operand() -> impl Strategy<Value = Operand> {
    let small = || prop_oneof![9 => 0..4u32, 1 => select(&[8000, 65535, u32::MAX][..])];
    prop_oneof![
        4 => Just(NO),
        8 => small().prop_map(Local),
        1 => Just(Nil),
        2 => (-1..70).prop_map(Immediate),
        1 => small().prop_map(Operand::Spent),
        1 => small().prop_map(Global),
        1 => small().prop_map(Operand::Result),
        2 => small().prop_map(Label),
        2 => small().prop_map(Table),
        2 => small().prop_map(|ty| Operand::Type(TypeId(ty))),
        1 => (small(), small()).prop_map(|(base, slot)| Operand::Field { base: base as u16, slot: slot as u16 }),
        1 => (small(), small()).prop_map(|(depth, slot)| Argument { depth: depth as u16, slot: slot as u16 }),
    ]
}

/// Many pieces of code, most of them unsound: single instructions, and calls with one inside.
fn pieces(ops: Vec<Op>) -> impl Strategy<Value = Vec<Vec<Row>>> {
    let row = (select(ops), [operand(), operand(), operand()]).prop_map(|(op, mut operands)| {
        // Otherwise nearly all would be refused for an operand too many.
        let unused =
            op.roles().into_iter().zip(&mut operands).filter(|(role, _)| *role == Role::None);
        unused.for_each(|(_, operand)| *operand = NO);
        (op, operands)
    });
    let piece = (row, operand(), 0..8).prop_map(|(row, result, form)| match form {
        0 => vec![FRAME, row, (Op::Lea, [result, NO, NO]), CALL],
        _ => vec![row],
    });
    prop::collection::vec(piece, 400)
}

/// The module made of each piece that the verifier accepts after those before it.
///
/// # Safety
/// It may be run only if the pieces use their pointers as objects of one type.
unsafe fn accepted(pieces: Vec<Vec<Row>>) -> Module {
    let with_return = |rows: &[Row]| {
        let mut code = code(&[rows, &[RET]].concat(), &[Type::String]);
        code.functions[0].exported = true;
        code.globals = vec![Kind::Real, Kind::Pointer];
        // SAFETY: the caller's promise.
        unsafe { Module::new(code) }
    };
    let mut rows = Vec::new();
    for piece in pieces {
        if with_return(&[&rows[..], &piece].concat()).is_ok() {
            rows.extend(piece);
        }
    }
    with_return(&rows).unwrap()
}

fn new_vm() -> Vm {
    let no_modules = |_: &str| Err(LoadError::default());
    let mut vm = Vm::new(Box::new(OsHost::new()), Box::new(no_modules));
    vm.set_memory_limit(4 << 20);
    vm
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1999),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn accepted_code_keeps_to_its_slots_and_can_be_listed_and_loaded(pieces in pieces(Op::ALL.into())) {
        // SAFETY: it is never run.
        let module = unsafe { accepted(pieces) };
        let function = &module.functions[0];
        for instruction in &function.instructions {
            for (role, operand) in instruction.op.roles().into_iter().zip(instruction.operands) {
                let held = match operand {
                    Local(slot) | Operand::Spent(slot) => function.frame[slot as usize],
                    Global(slot) => module.globals[slot as usize],
                    Operand::Field { base, .. } => {
                        prop_assert_ne!(function.frame[usize::from(base)], Kind::Word);
                        continue;
                    }
                    Label(label) => {
                        prop_assert!((label as usize) < function.instructions.len());
                        continue;
                    }
                    _ => continue,
                };
                if let Role::In(kind) | Role::Out(kind) | Role::InOut(kind) = role {
                    let is_address = |kind| matches!(kind, Kind::Pointer | Kind::Borrow);
                    prop_assert_eq!(is_address(kind), is_address(held), "{:?}", instruction);
                }
            }
        }
        prop_assert_eq!(module.disassemble()[0].len(), function.instructions.len());
        prop_assert!(new_vm().instantiate(&module).is_ok());
    }

    /// Code whose only objects are strings is well typed, so the verifier alone makes it safe.
    #[test]
    fn accepted_code_on_numbers_and_strings_runs_and_leaks_nothing(mut pieces in pieces(string_and_number_ops())) {
        let is_field = |operand: &Operand| matches!(operand, Operand::Field { .. });
        pieces.retain(|piece| !piece.iter().flat_map(|row| &row.1).any(is_field));
        // SAFETY: every pointer is a string.
        let module = unsafe { accepted(pieces) };
        let mut vm = new_vm();
        let instance = vm.instantiate(&module).unwrap();
        let f = Callable::<i32, i32>::Export(instance, "f");
        let progress = vm.call(f, 3, |vm| vm.run(&mut NoProbe, 5000)).unwrap();
        prop_assert_eq!(vm.tallies().iter().map(|tally| tally.count).sum::<u64>(), vm.steps());
        if let Progress::Returned(_) = progress {
            vm.release(instance);
            prop_assert_eq!(vm.heap_bytes(), 0);
        }
    }
}

fn string_and_number_ops() -> Vec<Op> {
    use Op::*;
    let is_on_numbers = |op: &Op| {
        matches!(
            op.family(),
            Family::Arithmetic | Family::Conversion | Family::Text | Family::Branch
        )
    };
    let moves = [Movb, Movw, Movl, Movf].into_iter();
    let on_strings = [Movp, Addc, Insc, Indc, Lenc, Slicec, Cvtwc, Cvtfc].repeat(10);
    Op::ALL.iter().copied().filter(is_on_numbers).chain(moves).chain(on_strings).collect()
}

//! Turning verified instructions into cells.

use super::{CallSite, LoadedFunction, LoadedModule, OpenFrames, Pinned, Program, SiteInfo};
use crate::code::{Allocation, CaseArms, Flow, FrameUse, Function, Instruction, Kind, Module};
use crate::code::{Op, Operand, Role, Type, TypeId};
use crate::heap::{Allocated, Heap, Packing, SLOT, pointer_offsets};
use crate::machine::cell::{CaseTable, Cell, Detail, FrameInfo, Jump, Mode, OperandBits};
use crate::machine::cell::{DenseTable, Operands, SMALL_VALUE, Target, TypeInfo, Variant};
use crate::machine::frame::{FRAME_HEADER, FrameHeader, RETURN_SLACK, frame_bytes, local_offset};
use crate::machine::specialise::{GENERAL_HANDLER, Plan, use_accumulators};
use crate::machine::{Callee, Site, ops};
use std::mem::offset_of;

/// A `case` gets a table of all its values if it spans at most this many, plus a few for each arm.
const DENSE_SPAN: usize = 256;

impl Program {
    /// The place of a module that is already lowered.
    pub fn place_of(&self, module: &Module) -> Option<u32> {
        self.modules.iter().position(|loaded| loaded.module.is(module)).map(|place| place as u32)
    }

    /// Lowers a module, unless that is done already, and gives its place.
    pub fn add(&mut self, module: &Module, heap: &mut Heap) -> Allocated<u32> {
        if let Some(known) = self.place_of(module) {
            return Ok(known);
        }
        let (functions, sites) = (self.functions.len(), self.sites.len());
        self.lower(module, heap).inspect_err(|_| {
            self.functions.truncate(functions);
            self.sites.truncate(sites);
        })?;
        (functions..self.functions.len()).for_each(|id| self.choose_handlers(id as u32));
        Ok(self.modules.len() as u32 - 1)
    }

    fn lower(&mut self, module: &Module, heap: &mut Heap) -> Allocated<()> {
        let (first_function, first_site) = (self.functions.len() as u32, self.sites.len() as u32);
        let length = module.instruction_count();
        let cells = Pinned::new((first_site..first_site + length as u32).map(blank_cell));
        let result_of =
            |function| module.signature(function).1.map_or(&[][..], |ty| module.layout(ty));
        let results = (0..module.functions.len()).map(|function| heap.shape(result_of(function)));
        let results = results.collect::<Allocated<Vec<_>>>()?;
        let mut start = 0;
        let targets = Pinned::new(module.functions.iter().zip(0..).map(|(function, index)| {
            let entry = cells.start().wrapping_add(start);
            self.functions.push(LoadedFunction {
                module: self.modules.len() as u32,
                index,
                first_site: Site(first_site + start as u32),
                entry,
                bytes: frame_bytes(&function.frame),
                pointers: pointer_offsets(&function.frame, FRAME_HEADER).collect(),
                result: results[index as usize],
                result_bytes: result_of(index as usize).len() * SLOT,
            });
            start += function.instructions.len();
            self.longest_function = self.longest_function.max(function.instructions.len() as u64);
            let callee = Some(Callee::Function(first_function + index));
            Target { entry, extent: extent(module, function) as u32, callee }
        }));
        let shape = heap.shapes.distinct(&module.globals)?;
        let mut loaded = LoadedModule {
            module: module.clone(),
            first_function,
            shape,
            targets,
            cells,
            case_jumps: Vec::new(),
            dense_arms: Vec::new(),
        };
        self.sites.reserve(length);
        for (id, function) in (first_function..).zip(&module.functions) {
            let (program, loaded, heap) = (&mut *self, &mut loaded, &mut *heap);
            Lowering { program, loaded, heap, module, function, id, open: Vec::new() }.run()?;
        }
        self.modules.push(loaded);
        Ok(())
    }
}

fn blank_cell(site: u32) -> Cell {
    Cell {
        handler: GENERAL_HANDLER,
        operands: Operands::default(),
        modes: [Mode::Immediate; 3],
        op: Op::Nop,
        variant: Variant::Plain,
        is_watched: false,
        site: Site(site),
        detail: Detail::None,
    }
}

fn arguments(module: &Module, instruction: &Instruction) -> Vec<Kind> {
    module.layout_of_all(module.call_signature(instruction).map_or(&[], |signature| signature.0))
}

/// The stack that a function needs: its frame, those that it opens, and room for `ret`.
fn extent(module: &Module, function: &Function) -> usize {
    let mut end = frame_bytes(&function.frame);
    let mut furthest = end;
    for instruction in &function.instructions {
        match instruction.op.frame_use() {
            FrameUse::Opens => end += frame_bytes(&arguments(module, instruction)),
            FrameUse::Closes => end -= frame_bytes(&arguments(module, instruction)),
            FrameUse::PlacesResult | FrameUse::None => {}
        }
        furthest = furthest.max(end);
    }
    furthest.max(RETURN_SLACK)
}

/// The packing of an array of this type.
pub(super) fn packing(module: &Module, heap: &mut Heap, element: TypeId) -> Allocated<Packing> {
    let is_scalar = matches!(module.types[element], Type::Byte | Type::Int | Type::Fixed { .. });
    heap.packing(module.layout(element), is_scalar)
}

/// The layout of a list cell of this type.
pub(super) fn list_cell(element: &[Kind]) -> Vec<Kind> {
    [&[Kind::Pointer], element].concat()
}

struct OpenFrame {
    /// Its offset in the caller's frame.
    start: usize,
    /// Its entry in [`Program::open_frames`].
    entry: u32,
}

/// The lowering of one function.
struct Lowering<'a> {
    program: &'a mut Program,
    loaded: &'a mut LoadedModule,
    heap: &'a mut Heap,
    module: &'a Module,
    function: &'a Function,
    id: u32,
    open: Vec<OpenFrame>,
}

impl Lowering<'_> {
    fn run(mut self) -> Allocated<()> {
        let instructions = &self.function.instructions;
        // SAFETY: these are this function's cells, and nothing runs them yet.
        let cells = unsafe { std::slice::from_raw_parts_mut(self.cell_at(0), instructions.len()) };
        for ((pc, instruction), cell) in instructions.iter().enumerate().zip(&mut *cells) {
            let frame_use = instruction.op.frame_use();
            if frame_use == FrameUse::Opens {
                self.open_frame(instruction);
            }
            cell.op = instruction.op;
            let mut operands = instruction.operands.map(|operand| self.operand(operand));
            if let Some(frame) = self.open.last().filter(|_| frame_use != FrameUse::None) {
                operands[1].1 = OperandBits::from_offset(frame.start);
            }
            cell.modes = operands.map(|(mode, _)| mode);
            cell.operands = Operands::new(operands.map(|(_, bits)| bits));
            (cell.variant, cell.detail) = self.detail(instruction, pc)?;
            self.heap.meter.by_origin.push(Default::default());
            self.program.sites.push(SiteInfo {
                cell: self.cell_at(pc as u32),
                function: self.id,
                open_frames: self.open.last().map_or(0, |frame| frame.entry),
                arrivals: 0,
                plan: Plan::GENERAL,
                call: self.call_site(instruction),
            });
            if frame_use == FrameUse::Closes {
                self.open.pop();
            }
        }
        let targets = self.module.jump_targets(self.function);
        use_accumulators(cells, &targets.expect("the verifier checked the labels"));
        Ok(())
    }

    fn cell_at(&self, pc: u32) -> *mut Cell {
        self.program.functions[self.id as usize].entry.wrapping_add(pc as usize)
    }

    fn jump_to(&self, label: u32) -> Jump {
        Jump { to: self.cell_at(label), taken: 0 }
    }

    fn open_frame(&mut self, instruction: &Instruction) {
        let outer = self.open.last().map(|frame| &self.program.open_frames[frame.entry as usize]);
        let start = outer.map_or(frame_bytes(&self.function.frame), |outer| outer.end);
        let layout = arguments(self.module, instruction);
        let inherited = outer.iter().flat_map(|outer| outer.pointers.iter().copied());
        let pointers = inherited.chain(pointer_offsets(&layout, start + FRAME_HEADER)).collect();
        self.open.push(OpenFrame { start, entry: self.program.open_frames.len() as u32 });
        self.program.open_frames.push(OpenFrames { end: start + frame_bytes(&layout), pointers });
    }

    fn operand(&self, operand: Operand) -> (Mode, OperandBits) {
        let at = |offset: usize, near, far| {
            (if offset <= u16::MAX.into() { near } else { far }, OperandBits::from_offset(offset))
        };
        let local = |offset| at(offset, Mode::Local, Mode::FarLocal);
        let field = |pointer, slot| (Mode::Field, OperandBits::from_field(pointer, slot * SLOT));
        match operand {
            Operand::Immediate(value) => (Mode::Immediate, OperandBits::from_immediate(value)),
            Operand::Local(slot) | Operand::Spent(slot) => local(local_offset(slot)),
            Operand::Argument { depth, slot } => {
                local(self.open[usize::from(depth)].start + local_offset(slot.into()))
            }
            Operand::Global(slot) => at(slot as usize * SLOT, Mode::Global, Mode::FarGlobal),
            Operand::Field { base, slot } => field(local_offset(base.into()), slot.into()),
            Operand::Result(slot) => field(offset_of!(FrameHeader, result), slot as usize),
            Operand::None
            | Operand::Nil
            | Operand::Label(_)
            | Operand::Type(_)
            | Operand::Table(_) => (Mode::Immediate, OperandBits::from_immediate(0)),
        }
    }

    /// Chooses the instruction's routine, and works out what that needs beside the operands.
    fn detail(&mut self, instruction: &Instruction, pc: usize) -> Allocated<(Variant, Detail)> {
        let (op, [a, b, c]) = (instruction.op, instruction.operands);
        if let Operand::Label(label) = c {
            let by_address = op.roles()[0] == Role::WordOrPointer
                && self.module.compares_pointers(self.function, instruction);
            let variant = if by_address { Variant::Pointers } else { Variant::Plain };
            return Ok((variant, Detail::Jump(self.jump_to(label))));
        }
        Ok(match (b, op.roles()[0]) {
            (Operand::Table(index), _) => self.table_detail(instruction, index),
            (Operand::Type(ty), _) => {
                let packing = packing(self.module, self.heap, ty)?;
                let layout = self.module.layout(ty);
                let is_copy = op.roles()[2] == Role::OutBlock && !op.waits();
                let is_small = is_copy && layout.len() <= SMALL_VALUE;
                let variant = if is_small { Variant::Small } else { Variant::Plain };
                (variant, self.type_info(op, layout, packing, a)?)
            }
            (_, Role::In(head)) if op.allocation() == Allocation::ListCell => {
                let packing = self.heap.packing(head.alone(), true)?;
                (Variant::Plain, self.type_info(op, head.alone(), packing, a)?)
            }
            _ if op.flow() == Flow::Return => self.return_detail(),
            _ if op.may_spend() && self.spends(pc) => (Variant::Spent, Detail::None),
            _ if op.may_borrow() && self.holds(c, Kind::Borrow) => (Variant::Borrow, Detail::None),
            _ => (Variant::Plain, Detail::None),
        })
    }

    /// Whether an operand is a local of this kind.
    fn holds(&self, operand: Operand, kind: Kind) -> bool {
        matches!(operand, Operand::Local(slot) if self.function.frame[slot as usize] == kind)
    }

    /// Whether a `movp` reads a local that is not needed again, as in `return p`.
    fn spends(&self, pc: usize) -> bool {
        let instructions = &self.function.instructions;
        let [from, _, to] = instructions[pc].operands;
        let returns = matches!(to, Operand::Result(_)) && instructions[pc + 1].op == Op::Ret;
        matches!(from, Operand::Spent(_)) || (returns && self.holds(from, Kind::Pointer))
    }

    /// For an instruction whose operand `b` is an entry of one of the module's tables.
    fn table_detail(&mut self, instruction: &Instruction, index: u32) -> (Variant, Detail) {
        let (op, role) = (instruction.op, instruction.op.roles()[1]);
        let has_handle = instruction.operands[0] != Operand::None;
        let member = || self.module.calls[index as usize].member;
        let function = self.loaded.targets.start().wrapping_add(index as usize);
        let call = |to, extent| Detail::Call {
            extent,
            entry: Jump { to, taken: 0 },
            targets: std::ptr::null(),
        };
        match (op.flow(), op.frame_use()) {
            (Flow::Case, _) => self.case_detail(op, index),
            _ if matches!(role, Role::Interface | Role::Alt) => {
                (Variant::Plain, Detail::Index(index))
            }
            (Flow::Call, _) if has_handle => (Variant::Plain, call(std::ptr::null_mut(), 0)),
            (Flow::Call, _) => {
                // SAFETY: the verifier checked that the function exists.
                let Target { entry, extent, .. } = unsafe { *function };
                (Variant::Plain, call(entry, extent))
            }
            (_, FrameUse::Opens) if has_handle && member().is_none() => {
                (Variant::Reference, Detail::None)
            }
            (_, FrameUse::Opens | FrameUse::PlacesResult) => (Variant::Plain, Detail::None),
            (_, FrameUse::Closes) if has_handle => {
                (Variant::Plain, Detail::Index(member().unwrap_or(0)))
            }
            (_, FrameUse::None) if has_handle => {
                (Variant::Member, Detail::Index(member().unwrap_or(0)))
            }
            (_, FrameUse::Closes | FrameUse::None) => (Variant::Plain, Detail::Function(function)),
        }
    }

    fn call_site(&self, instruction: &Instruction) -> Option<Box<CallSite>> {
        let (op, [_, Operand::Table(call), _]) = (instruction.op, instruction.operands) else {
            return None;
        };
        let has_handle = op.roles()[1] == Role::Call;
        // A direct `call` has all that it needs in its cell.
        if op.frame_use() != FrameUse::Closes || (op.flow() == Flow::Call && !has_handle) {
            return None;
        }
        let member = has_handle.then(|| self.module.calls[call as usize].member).flatten();
        let layout = arguments(self.module, instruction);
        Some(Box::new(CallSite {
            member: member.unwrap_or(0),
            call,
            module: self.module.clone(),
            pointers: pointer_offsets(&layout, FRAME_HEADER).collect(),
            bytes: frame_bytes(&layout),
            counts: Default::default(),
        }))
    }

    fn type_info(
        &mut self,
        op: Op,
        layout: &[Kind],
        Packing { stride, shape }: Packing,
        input: Operand,
    ) -> Allocated<Detail> {
        let header = if op.allocation() == Allocation::ListCell {
            let shape = self.heap.shape(&list_cell(layout))?;
            self.heap.record_header(shape, 1 + layout.len())
        } else {
            self.heap.record_header(shape, layout.len())
        };
        let mut constant = [0; SLOT];
        match (input, layout) {
            (Operand::Immediate(value), [Kind::Byte]) => constant[0] = value as u8,
            (Operand::Immediate(value), [Kind::Word]) => {
                constant[..4].copy_from_slice(&value.to_ne_bytes());
            }
            (Operand::Immediate(value), _) => constant = i64::from(value).to_ne_bytes(),
            _ => {}
        }
        let (slots, stride, constant) =
            (layout.len() as u16, stride as u16, u64::from_ne_bytes(constant));
        let bits = (0..SMALL_VALUE).zip(layout).filter(|(_, kind)| **kind == Kind::Pointer);
        let pointers = bits.map(|(slot, _)| 1 << slot).sum();
        Ok(Detail::Type(TypeInfo { slots, shape, pointers, stride, header, constant }))
    }

    fn return_detail(&self) -> (Variant, Detail) {
        let LoadedFunction { bytes, pointers, .. } = &self.program.functions[self.id as usize];
        let variant = match bytes / SLOT {
            ..=8 => Variant::Frame8,
            9..=16 => Variant::Frame16,
            17..=32 => Variant::Frame32,
            _ => Variant::Plain,
        };
        let bits = pointers.iter().filter_map(|offset| 1u64.checked_shl(offset / SLOT as u32));
        (variant, Detail::Return(FrameInfo { bytes: *bytes as u32, pointers: bits.sum() }))
    }

    fn case_detail(&mut self, op: Op, table: u32) -> (Variant, Detail) {
        let case = &self.module.cases[table as usize];
        let labels: Vec<_> = match &case.arms {
            CaseArms::Numbers(arms) => arms.iter().map(|arm| arm.2).collect(),
            CaseArms::Strings(arms) => arms.iter().map(|arm| arm.2).collect(),
        };
        let pinned = Pinned::new(labels.iter().chain([&case.default]).map(|&to| self.jump_to(to)));
        let (jumps, default) = (pinned.start(), labels.len());
        self.loaded.case_jumps.push(pinned);
        if let CaseArms::Numbers(arms) = &case.arms
            && op.roles()[0] == Role::In(Kind::Word)
            && let Some((lowest, span)) = dense_span(arms)
        {
            let arm = |value: i64| ops::search(arms, |bound| bound.cmp(&value)).unwrap_or(default);
            let values = (i64::from(lowest)..).take(span.into());
            let pinned = Pinned::new(values.map(arm).chain([default]).map(|arm| arm as u16));
            let table =
                DenseTable { jumps, default: default as u16, arms: pinned.start(), lowest, span };
            self.loaded.dense_arms.push(pinned);
            return (Variant::Dense, Detail::DenseCase(table));
        }
        // The arms stay where they are, because the loaded module keeps the compiled one.
        let table = CaseTable { jumps, default: default as u32, arms: &raw const case.arms };
        (Variant::Plain, Detail::Case(table))
    }
}

/// The lowest value and how many there are up to the highest, unless they are too sparse to list.
fn dense_span(arms: &[(i64, i64, u32)]) -> Option<(i32, u16)> {
    let lowest = i32::try_from(arms.first()?.0).ok()?;
    let span = u16::try_from(arms.last()?.1.checked_sub(lowest.into())?.checked_add(1)?).ok()?;
    (arms.len()..=DENSE_SPAN + 4 * arms.len()).contains(&span.into()).then_some((lowest, span))
}

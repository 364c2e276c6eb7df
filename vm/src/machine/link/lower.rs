//! Turning verified instructions into cells: offsets, places, tables and handlers.

use super::registers::{Registers, trade_inputs};
use super::{LoadedFunction, LoadedModule, OpenFrames, Pinned, Program, SiteInfo};
use crate::code::{CaseArms, Function, Instruction, Kind, Module, Op, Operand, Role, Type, TypeId};
use crate::heap::{Allocated, Heap, Packing, SLOT, pointer_offsets};
use crate::machine::exec::{self, CallSite, Cell, Data, FRAME_HEADER, FrameHeader};
use crate::machine::exec::{Jump, Keys, Place, RETURN_SLACK, Switch, Target, Variety};
use crate::machine::{Callee, Site};
use std::mem::offset_of;

/// A `case` gets a jump for each value if it has at most this many, plus a few for each arm.
const DENSE_SPAN: i64 = 256;

impl Program {
    /// Lowers a module, unless that is done already, and gives its place.
    pub fn add(&mut self, module: &Module, heap: &mut Heap) -> Allocated<u32> {
        if let Some(known) = self.modules.iter().position(|loaded| loaded.module.is(module)) {
            return Ok(known as u32);
        }
        let before = (self.functions.len(), self.sites.len());
        self.lower(module, heap).inspect_err(|_| {
            self.functions.truncate(before.0);
            self.sites.truncate(before.1);
        })?;
        Ok(self.modules.len() as u32 - 1)
    }

    fn lower(&mut self, module: &Module, heap: &mut Heap) -> Allocated<()> {
        let length = module.functions.iter().map(|function| function.instructions.len()).sum();
        let cells = Pinned::new((0..length).map(|_| Cell::BLANK).collect::<Box<[Cell]>>());
        let first_function = self.functions.len() as u32;
        let (mut entry, mut first_site) = (cells.as_ptr().cast::<Cell>(), self.sites.len());
        let mut targets = Vec::new();
        for (index, function) in module.functions.iter().enumerate() {
            let callee = Some(Callee::Function(self.functions.len() as u32));
            targets.push(Target { entry, extent: extent(module, function) as u32, callee });
            self.functions.push(LoadedFunction {
                module: self.modules.len() as u32,
                index: index as u32,
                first_site: Site(first_site as u32),
                entry,
                bytes: frame_bytes(&function.frame),
                pointers: pointer_offsets(&function.frame, FRAME_HEADER).collect(),
            });
            entry = entry.wrapping_add(function.instructions.len());
            first_site += function.instructions.len();
            self.longest_function = self.longest_function.max(function.instructions.len() as u64);
        }
        let mut loaded = LoadedModule {
            module: module.clone(),
            first_function,
            shape: heap.shape(&module.globals)?,
            targets: Pinned::new(targets.into()),
            cells,
            calls: Vec::new(),
            switches: Vec::new(),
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

fn frame_bytes(slots: &[Kind]) -> usize {
    FRAME_HEADER + slots.len() * SLOT
}

fn local(slot: u32) -> u32 {
    (FRAME_HEADER + slot as usize * SLOT) as u32
}

fn arguments(module: &Module, instruction: &Instruction) -> Vec<Kind> {
    module.layout_of_all(module.call_signature(instruction).map_or(&[], |signature| signature.0))
}

fn opens_frame(op: Op) -> bool {
    matches!(op, Op::Frame | Op::Mframe)
}

fn closes_frame(op: Op) -> bool {
    matches!(op, Op::Call | Op::Mcall | Op::Spawn | Op::Mspawn)
}

/// The stack that a function needs: its frame, those that it opens, and room for `ret`.
fn extent(module: &Module, function: &Function) -> usize {
    let mut end = frame_bytes(&function.frame);
    let mut furthest = end;
    for instruction in &function.instructions {
        if opens_frame(instruction.op) {
            end += frame_bytes(&arguments(module, instruction));
            furthest = furthest.max(end);
        } else if closes_frame(instruction.op) {
            end -= frame_bytes(&arguments(module, instruction));
        }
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
        let is_target = self.jump_targets();
        // SAFETY: these are this function's cells, and nothing runs them yet.
        let cells = unsafe { std::slice::from_raw_parts_mut(self.entry(), instructions.len()) };
        let (mut varieties, mut registers) = (Vec::new(), Registers::default());
        let first_site = self.program.sites.len();
        for ((pc, instruction), cell) in instructions.iter().enumerate().zip(&mut *cells) {
            if is_target[pc] {
                registers = Registers::default();
            }
            if opens_frame(instruction.op) {
                self.open_frame(instruction);
            }
            (cell.op, cell.site) = (instruction.op, Site((first_site + pc) as u32));
            self.place_operands(instruction, cell, &registers);
            trade_inputs(cell);
            let variety = self.fill(instruction, pc, cell)?;
            (cell.threaded, cell.single) = exec::select(cell, variety);
            registers.follow(cell, variety);
            varieties.push(variety);
            self.program.sites.push(SiteInfo {
                cell: self.entry().wrapping_add(pc),
                threaded: cell.threaded,
                function: self.id,
                open_frames: self.open.last().map_or(0, |frame| frame.entry),
                arrivals: 0,
                allocations: Default::default(),
                is_fused: false,
                group_length: 1,
                is_watched: false,
            });
            if closes_frame(instruction.op) {
                self.open.pop();
            }
        }
        let sites = &mut self.program.sites[first_site..];
        let fused = exec::fuse(cells, &varieties, instructions);
        for ((site, cell), (is_fused, length)) in sites.iter_mut().zip(cells).zip(fused) {
            (site.threaded, site.is_fused, site.group_length) = (cell.threaded, is_fused, length);
        }
        Ok(())
    }

    fn entry(&self) -> *mut Cell {
        self.program.functions[self.id as usize].entry
    }

    fn target(&self, function: u32) -> *const Target {
        self.loaded.targets.as_ptr().cast::<Target>().wrapping_add(function as usize)
    }

    fn jump_targets(&self) -> Vec<bool> {
        let Function { instructions, handlers, .. } = self.function;
        let mut is_target = vec![false; instructions.len()];
        let jumps = instructions.iter().flat_map(|instruction| self.module.labels(instruction));
        let arms = handlers.iter().flat_map(|handler| &handler.arms).map(|arm| arm.1);
        jumps.chain(arms).for_each(|label| is_target[label as usize] = true);
        is_target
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

    /// Fills in the operands that are values.
    fn place_operands(&self, instruction: &Instruction, cell: &mut Cell, registers: &Registers) {
        let pointers = || self.module.compares_pointers(self.function, instruction);
        for (n, role) in instruction.op.roles().into_iter().enumerate() {
            let read_as = match role {
                Role::In(kind) => Some(kind),
                Role::WordOrPointer => Some(if pointers() { Kind::Pointer } else { Kind::Word }),
                _ => None,
            };
            let (place, operand) = self.place(instruction.operands[n]);
            cell.operands[n] = operand;
            cell.places[n] = match (place, instruction.operands[n]) {
                (Place::Local, _) if read_as.is_some_and(|k| registers.holds(operand, k)) => {
                    Place::Latest
                }
                (_, Operand::Field { base, .. })
                    if registers.holds(local(base.into()), Kind::Pointer) =>
                {
                    Place::Element
                }
                _ => place,
            };
        }
    }

    fn place(&self, operand: Operand) -> (Place, u32) {
        let field = |base: usize, slot: usize| {
            (Place::Field, Place::field_operand(base as u16, (slot * SLOT) as u16))
        };
        match operand {
            Operand::Immediate(value) => (Place::Immediate, value as u32),
            Operand::Local(slot) | Operand::Spent(slot) => (Place::Local, local(slot)),
            Operand::Global(slot) => (Place::Global, slot * SLOT as u32),
            Operand::Field { base, slot } => field(local(base.into()) as usize, slot.into()),
            Operand::Result(slot) => field(offset_of!(FrameHeader, result), slot as usize),
            Operand::Argument { depth, slot } => {
                (Place::Local, self.open[usize::from(depth)].start as u32 + local(slot.into()))
            }
            Operand::Table(index) => (Place::Immediate, index),
            Operand::None | Operand::Nil | Operand::Label(_) | Operand::Type(_) => {
                (Place::Immediate, 0)
            }
        }
    }

    /// Fills in whatever else the instruction's step expects to find in its cell.
    fn fill(
        &mut self,
        instruction: &Instruction,
        pc: usize,
        cell: &mut Cell,
    ) -> Allocated<Variety> {
        let [input, _, output] = instruction.operands;
        let table = cell.operands[1];
        if let Operand::Label(label) = output {
            cell.set_target(self.entry().wrapping_add(label as usize));
        }
        if instruction.op == Op::Lea || closes_frame(instruction.op) {
            cell.operands[1] = self.open.last().map_or(0, |frame| frame.start as u32);
        }
        if let Operand::Type(ty) = instruction.operands[1] {
            self.fill_typed(ty, cell)?;
        }
        let borrows = matches!(output, Operand::Local(slot)
            if self.function.frame.get(slot as usize) == Some(&Kind::Borrow));
        match instruction.op {
            Op::Movp if matches!(input, Operand::Spent(_)) => return Ok(Variety::Takes),
            Op::Movp if self.returns_local(pc) => return Ok(Variety::Takes),
            Op::Movp | Op::Headp | Op::Tail if borrows => return Ok(Variety::Borrows),
            Op::Beqw | Op::Bnew if self.module.compares_pointers(self.function, instruction) => {
                return Ok(Variety::Pointers);
            }
            Op::Consb | Op::Consw | Op::Consl | Op::Consf => self.fill_cons(Kind::Word, cell)?,
            Op::Consp => self.fill_cons(Kind::Pointer, cell)?,
            Op::Case | Op::Casel | Op::Casec => return Ok(self.fill_case(table, cell)),
            Op::Ret => return Ok(self.fill_return(cell)),
            Op::Call => {
                // SAFETY: the verifier checked that the function exists.
                let target = unsafe { *self.target(table) };
                cell.operands[0] = target.extent;
                cell.set_target(target.entry);
            }
            Op::Spawn => {
                cell.extra = self.loaded.first_function + table;
                self.fill_call(instruction, table, cell);
            }
            Op::Mframe => cell.extra = self.module.calls[table as usize].member.is_none().into(),
            Op::Mcall | Op::Mspawn => {
                cell.extra = self.module.calls[table as usize].member.unwrap_or(0);
                self.fill_call(instruction, table, cell);
            }
            Op::Movpc if input == Operand::None => cell.data.number = self.target(table) as u64,
            Op::Movpc => {
                cell.extra = self.module.calls[table as usize].member.unwrap_or(0);
                return Ok(Variety::Member);
            }
            _ => {}
        }
        Ok(Variety::Plain)
    }

    /// Whether this `movp` returns a local that is about to be dropped anyway.
    fn returns_local(&self, pc: usize) -> bool {
        let (frame, instructions) = (&self.function.frame, &self.function.instructions);
        matches!(instructions[pc].operands, [Operand::Local(slot), _, Operand::Result(_)]
            if frame[slot as usize] == Kind::Pointer && instructions[pc + 1].op == Op::Ret)
    }

    fn fill_typed(&mut self, ty: TypeId, cell: &mut Cell) -> Allocated<()> {
        let layout = self.module.layout(ty);
        let shape = self.heap.shape(layout)?;
        (cell.operands[1], cell.extra) = (layout.len() as u32, shape.0.into());
        match cell.op {
            Op::Newa => cell.data.packing = packing(self.module, self.heap, ty)?,
            Op::New => {
                if let Some(header) = Heap::small_record(shape, layout.len()) {
                    cell.data.header = header;
                }
            }
            _ if cell.places[0] == Place::Immediate => {
                cell.data = Data::slot(layout.first().copied(), cell.operands[0] as i32);
            }
            _ => {}
        }
        if matches!(cell.op, Op::Consm | Op::Consmp) {
            cell.extra |= u32::from(self.heap.shape(&list_cell(layout))?.0) << 16;
        }
        Ok(())
    }

    fn fill_cons(&mut self, head: Kind, cell: &mut Cell) -> Allocated<()> {
        let shape = self.heap.shape(&list_cell(&[head]))?;
        cell.data.header = Heap::small_record(shape, 2).expect("two slots are a small object");
        Ok(())
    }

    fn fill_call(&mut self, instruction: &Instruction, call: u32, cell: &mut Cell) {
        let layout = arguments(self.module, instruction);
        let pointers = pointer_offsets(&layout, FRAME_HEADER).collect();
        let (module, bytes) = (self.module.clone(), frame_bytes(&layout));
        let site = CallSite { counts: Default::default(), pointers, bytes, module, call };
        let site = Pinned::new(Box::new(site));
        cell.data.call = site.as_ptr();
        self.loaded.calls.push(site);
    }

    fn fill_return(&self, cell: &mut Cell) -> Variety {
        let LoadedFunction { bytes, pointers, .. } = &self.program.functions[self.id as usize];
        let bits = pointers.iter().filter_map(|offset| 1u64.checked_shl(offset / SLOT as u32));
        (cell.extra, cell.data.number) = (*bytes as u32, bits.sum());
        Variety::Frame { slots: bytes / SLOT, pointers: !pointers.is_empty() }
    }

    fn fill_case(&mut self, table: u32, cell: &mut Cell) -> Variety {
        let case = &self.module.cases[table as usize];
        let (keys, mut labels) = match &case.arms {
            CaseArms::Numbers(arms) => match dense_labels(arms, case.default) {
                Some((lowest, labels)) if cell.op == Op::Case => {
                    (cell.operands[1], cell.operands[2]) = (lowest as u32, labels.len() as u32);
                    (Keys::Dense, labels)
                }
                _ => (Keys::Sorted(case.arms.clone()), arms.iter().map(|arm| arm.2).collect()),
            },
            CaseArms::Strings(arms) => {
                (Keys::Sorted(case.arms.clone()), arms.iter().map(|arm| arm.2).collect())
            }
        };
        labels.push(case.default);
        let variety = if matches!(keys, Keys::Dense) { Variety::Dense } else { Variety::Plain };
        let jump = |&label: &u32| Jump { to: self.entry().wrapping_add(label as usize), taken: 0 };
        let jumps = labels.iter().map(jump).collect();
        let switch = Pinned::new(Box::new(Switch { keys, jumps }));
        cell.data.switch = switch.as_ptr();
        if variety == Variety::Dense {
            cell.extra = labels.len() as u32;
            // SAFETY: the table was just made.
            cell.data.jumps = unsafe { (*switch.as_ptr()).jumps.as_mut_ptr() };
        }
        self.loaded.switches.push(switch);
        variety
    }
}

/// The lowest value and a label for each from there on, unless they are too sparse for that.
fn dense_labels(arms: &[(i64, i64, u32)], default: u32) -> Option<(i32, Vec<u32>)> {
    let (lowest, highest) = (i32::try_from(arms.first()?.0).ok()?, arms.last()?.1);
    if highest.saturating_sub(lowest.into()) >= DENSE_SPAN + 4 * arms.len() as i64 {
        return None;
    }
    let label = |value: i64| {
        exec::search(arms, |bound| bound.cmp(&value)).map_or(default, |arm| arms[arm].2)
    };
    Some((lowest, (lowest.into()..=highest).map(label).collect()))
}

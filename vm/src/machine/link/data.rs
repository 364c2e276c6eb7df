//! Making an instance's data from a module's initial values.

use super::lower::{list_cell, packing};
use crate::code::{Datum, Module, Slots, TypeId};
use crate::heap::{Allocated, Heap, Object, SLOT};

/// Writes initial values into slots. Each object is stored before it is filled, so running out of
/// memory leaks nothing.
///
/// # Safety
/// `start` is a row of zeroed slots, with the layout that the verifier checked `slots` against.
pub(super) unsafe fn fill(
    module: &Module,
    heap: &mut Heap,
    start: *mut u8,
    slots: &Slots,
) -> Allocated<()> {
    for (slot, datum) in slots {
        // SAFETY: the slot is of the datum's kind, and each new object has the layout of its type.
        unsafe {
            let at = start.add(*slot as usize * SLOT);
            let pointer = at.cast::<Object>();
            match datum {
                Datum::Byte(value) => *at = *value,
                Datum::Word(value) => *at.cast() = *value,
                Datum::Big(value) => *at.cast() = *value,
                Datum::Real(value) => *at.cast() = *value,
                Datum::String(text) => *pointer = heap.string(text)?,
                Datum::Record { ty, slots } => {
                    let shape = heap.shape(module.layout(*ty))?;
                    *pointer = heap.record(shape, module.layout(*ty).len())?;
                    fill(module, heap, (*pointer).0, slots)?;
                }
                Datum::Channel { element, capacity } => {
                    let layout = module.layout(*element);
                    let shape = heap.shape(layout)?;
                    *pointer = heap.channel(shape, layout.len() as u32, *capacity)?;
                }
                Datum::List { element, elements } => {
                    fill_list(module, heap, pointer, *element, elements)?;
                }
                Datum::Array { element, length, fill: rest, elements } => {
                    let packing = packing(module, heap, *element)?;
                    *pointer = heap.array(packing, *length as usize)?;
                    let everywhere = (!rest.is_empty()).then_some((0..*length, rest));
                    let listed = elements.iter().map(|(range, value)| (range.clone(), value));
                    for (range, value) in everywhere.into_iter().chain(listed) {
                        for element in range.map(|index| (*pointer).element(index as usize)) {
                            heap.clear(element, heap.pointers(packing.shape));
                            element.write_bytes(0, packing.stride as usize);
                            fill(module, heap, element, value)?;
                        }
                    }
                }
            }
        }
    }
    Ok(())
}

/// # Safety
/// `link` holds nil, and the verifier checked the values against the layout of `element`.
unsafe fn fill_list(
    module: &Module,
    heap: &mut Heap,
    mut link: *mut Object,
    element: TypeId,
    values: &[Slots],
) -> Allocated<()> {
    let layout = list_cell(module.layout(element));
    let shape = heap.shape(&layout)?;
    for value in values {
        // SAFETY: a list cell holds the next link, then the value.
        unsafe {
            *link = heap.record(shape, layout.len())?;
            fill(module, heap, (*link).slot(1), value)?;
            link = (*link).slot(0);
        }
    }
    Ok(())
}

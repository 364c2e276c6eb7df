//! Rust structs as adts, and enums as pick adts.
//!
//! The derive writes only safe code. It takes the fields in order through a [`Reader`] or a
//! [`Writer`], which check each against the description. Those checks compare constants, so an
//! optimised build drops them.

use super::error::ValueError;
use super::signature::{
    AdtType, Description, Field, Ty, Variant, layout_of, slots_of, struct_slots,
};
use super::transfer::{Transfer, pointer};
use super::value::{Copied, Nullable, Sealed, Value};
use crate::code::Kind;
use crate::heap::SLOT;
use std::any::TypeId;

/// A struct that crosses as an adt, or an enum that crosses as a `ref` to a pick adt, with the same
/// names. Implement it with `#[derive(Adt)]`.
pub trait Adt: Sized + 'static {
    const NAME: &'static str;
    #[doc(hidden)]
    const IS_ENUM: bool = false;
    #[doc(hidden)]
    const FIELDS: &'static [Field] = &[];
    #[doc(hidden)]
    const VARIANTS: &'static [Variant] = &[];

    #[doc(hidden)]
    fn read_fields(reader: Reader) -> Result<Self, ValueError>;

    #[doc(hidden)]
    fn write_fields(self, writer: Writer) -> Result<(), ValueError>;
}

/// A box changes nothing in the VM. It lets a type hold itself.
impl<T: Adt> Adt for Box<T> {
    const NAME: &'static str = T::NAME;
    const IS_ENUM: bool = T::IS_ENUM;
    const FIELDS: &'static [Field] = T::FIELDS;
    const VARIANTS: &'static [Variant] = T::VARIANTS;

    fn read_fields(reader: Reader) -> Copied<Self> {
        T::read_fields(reader).map(Box::new)
    }

    fn write_fields(self, writer: Writer) -> Copied {
        (*self).write_fields(writer)
    }
}

impl Field {
    pub const fn of<T: Value>(name: &'static str) -> Field {
        Field { name, ty: T::TYPE, rust: TypeId::of::<T>(), slots: T::SLOTS }
    }
}

fn describe<T: Adt>() -> Description {
    let (fields, variants) = if T::IS_ENUM { (&[][..], T::VARIANTS) } else { (T::FIELDS, &[][..]) };
    Description { name: T::NAME, is_enum: T::IS_ENUM, fields, variants }
}

/// The fields that are still to be copied, and where the first of them lies.
struct Cursor {
    fields: &'static [Field],
    at: *mut u8,
}

impl Cursor {
    /// Where the next field lies. Panics unless it is a `T`.
    #[inline(always)]
    fn next<T: Value>(&mut self) -> *mut u8 {
        let (field, rest) = self.fields.split_first().expect("the adt has another field");
        assert!(field.rust == TypeId::of::<T>(), "the field has the type that was described");
        let at = self.at;
        (self.fields, self.at) = (rest, at.wrapping_add(T::SLOTS * SLOT));
        at
    }
}

/// Reads the fields of a struct or a variant, in order.
pub struct Reader<'a, 'vm> {
    transfer: &'a mut Transfer<'vm>,
    cursor: Cursor,
    tag: usize,
}

impl Reader<'_, '_> {
    /// Which variant of an enum this is.
    #[inline(always)]
    pub fn tag(&self) -> usize {
        self.tag
    }

    #[inline(always)]
    pub fn field<T: Value>(&mut self) -> Copied<T> {
        // SAFETY: the cursor checks that this field is a `T`.
        unsafe { T::read(self.transfer, self.cursor.next::<T>()) }
    }
}

/// Writes the fields of a struct, or a variant and then its fields, in order.
pub struct Writer<'a, 'vm> {
    transfer: &'a mut Transfer<'vm>,
    cursor: Cursor,
    /// For an enum whose variant is yet to be chosen: its type, and all its variants.
    choice: Option<(TypeId, &'static [Variant])>,
}

impl Writer<'_, '_> {
    /// Makes the record for one variant of an enum.
    #[inline]
    pub fn variant(&mut self, tag: usize) -> Copied {
        let (rust, variants) = self.choice.take().expect("an enum has one variant at a time");
        let fields = variants[tag].fields;
        let layout = || [vec![Kind::Word], layout_of(fields)].concat();
        let shape = self.transfer.shape((rust, tag), layout)?;
        let record = self.transfer.heap.record(shape, 1 + slots_of(fields))?;
        // SAFETY: until now the cursor stood at the enum's slot. The record has a tag and `fields`.
        unsafe {
            *self.transfer.store(self.cursor.at, record).slot(0) = tag as i32;
            self.cursor = Cursor { fields, at: record.slot(1) };
        }
        Ok(())
    }

    #[inline(always)]
    pub fn field<T: Value>(&mut self, value: T) -> Copied {
        // SAFETY: the cursor checks that this field is a `T`.
        unsafe { value.write(self.transfer, self.cursor.next::<T>()) }
    }
}

impl<T: Adt> Sealed for T {}

impl<T: Adt> Nullable for T {
    const IS_POINTER: bool = T::IS_ENUM;
}

impl<T: Adt> Value for T {
    const TYPE: Ty = Ty::Adt(AdtType { rust: TypeId::of::<T>(), describe: describe::<T> });
    const SLOTS: usize = if T::IS_ENUM { 1 } else { struct_slots(T::FIELDS) };

    #[inline]
    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<T> {
        let (mut cursor, mut tag) = (Cursor { fields: T::FIELDS, at: at.cast_mut() }, 0);
        if T::IS_ENUM {
            // SAFETY: the slot holds nil, or a record with a tag and then that variant's fields.
            unsafe {
                let record = pointer(at).ok_or(ValueError::Nil)?;
                tag = *record.slot::<i32>(0) as usize;
                cursor = Cursor { fields: T::VARIANTS[tag].fields, at: record.slot(1) };
            }
            transfer.will_read((1 + cursor.fields.len()) * SLOT)?;
        }
        transfer.nested(|transfer| T::read_fields(Reader { transfer, cursor, tag }))
    }

    #[inline]
    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
        let cursor = Cursor { fields: if T::IS_ENUM { &[] } else { T::FIELDS }, at };
        let choice = T::IS_ENUM.then_some((TypeId::of::<T>(), T::VARIANTS));
        transfer.nested(|transfer| self.write_fields(Writer { transfer, cursor, choice }))
    }
}

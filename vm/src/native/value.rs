//! Copying numbers, strings, sequences, tuples and records into slots and out again.

use super::error::ValueError;
use super::signature::Ty;
use super::transfer::{Transfer, pointer};
use crate::code::Kind;
use crate::heap::{Allocated, Form, Object, SLOT, Shape};
use crate::work;
use std::any::TypeId;
use std::borrow::Cow;

pub trait Sealed {}

pub(super) type Copied<T = ()> = Result<T, ValueError>;

/// A Rust type with a counterpart in the VM. `docs/embedding.md` has the table of them.
pub trait Value: Sized + Sealed + 'static {
    const TYPE: Ty;
    #[doc(hidden)]
    const SLOTS: usize = 1;

    /// # Safety
    ///
    /// `at` holds a value, in this transfer's VM, of a type that [`TYPE`](Self::TYPE) matches.
    #[doc(hidden)]
    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self>;

    /// Overwrites the value at `at`. If that fails partway, the slots still hold a valid value.
    ///
    /// # Safety
    ///
    /// As for [`read`](Self::read). Zeroes are a value of any type.
    #[doc(hidden)]
    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied;
}

/// A type whose `Option` is a pointer that may be `nil`: a struct, an enum, a
/// [`Handle`](super::Handle), a [`Function`](super::Function) or a [`Channel`](super::Channel).
pub trait Nullable: Value {
    /// False for a struct, whose `Option` adds a `ref`.
    #[doc(hidden)]
    const IS_POINTER: bool = true;
}

/// A `list of T`, head first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct List<T>(pub Vec<T>);

/// A `ref` to an adt whose fields are the tuple `T`, or nil.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record<T>(pub Option<T>);

/// A [`Record`] that stands for something of the system's, such as a file. When its last reference
/// goes, the system is given back the number.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Resource<T>(pub Option<(T, u32)>);

/// A pointer of any type, which is not looked at. As a result it is nil.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Opaque;

impl Transfer<'_> {
    /// The shape of a record that holds a `T`.
    pub(crate) fn record_shape<T: Value>(&mut self) -> Allocated<Shape> {
        self.shape((TypeId::of::<Record<T>>(), 0), || T::TYPE.layout())
    }
}

macro_rules! numbers {
    ($($rust:ty => $ty:ident),*) => {$(
        impl Sealed for $rust {}

        impl Value for $rust {
            const TYPE: Ty = Ty::$ty;

            #[inline(always)]
            unsafe fn read(_: &mut Transfer, at: *const u8) -> Copied<Self> {
                // SAFETY: the slot holds such a number.
                Ok(unsafe { *at.cast() })
            }

            #[inline(always)]
            unsafe fn write(self, _: &mut Transfer, at: *mut u8) -> Copied {
                // SAFETY: the slot holds such a number.
                unsafe { *at.cast() = self };
                Ok(())
            }
        }
    )*};
}
numbers!(u8 => Byte, i32 => Int, i64 => Big, f64 => Real);

/// Types that cross as another, by two conversions that give `None` for a value out of range.
macro_rules! converted {
    ($($rust:ty),+ => $limbo:ty) => {
        $(converted!($rust => $limbo, |n: $limbo| n.try_into().ok(), |n: $rust| n.try_into().ok());)+
    };
    ($rust:ty => $limbo:ty, $from:expr, $into:expr) => {
        impl Sealed for $rust {}

        impl Value for $rust {
            const TYPE: Ty = <$limbo>::TYPE;

            #[inline]
            unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
                // SAFETY: the two have one type in the VM.
                $from(unsafe { <$limbo>::read(transfer, at)? }).ok_or(ValueError::OutOfRange)
            }

            #[inline]
            unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
                let value: $limbo = $into(self).ok_or(ValueError::OutOfRange)?;
                // SAFETY: the two have one type in the VM.
                unsafe { value.write(transfer, at) }
            }
        }
    };
}
converted!(i8, i16, u16 => i32);
converted!(u32, u64, usize => i64);
converted!(bool => i32, |n| Some(n != 0), |b| Some(i32::from(b)));
converted!(char => i32, |n| char::from_u32(n as u32), |c| Some(c as i32));
converted!(f32 => f64, |x| Some(x as f32), |x| Some(f64::from(x)));

impl Sealed for Opaque {}

impl Value for Opaque {
    const TYPE: Ty = Ty::Opaque;

    unsafe fn read(_: &mut Transfer, _: *const u8) -> Copied<Self> {
        Ok(Opaque)
    }

    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
        // SAFETY: the slot holds a pointer, and any pointer may be nil.
        unsafe { transfer.store(at, Object::NIL) };
        Ok(())
    }
}

impl Sealed for String {}

impl Value for String {
    const TYPE: Ty = Ty::String;

    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
        // SAFETY: the slot holds a string or nil.
        let text = unsafe { (*at.cast::<Object>()).text() };
        transfer.will_read(text.len())?;
        let copy = text.to_str();
        let rate = if matches!(copy, Cow::Borrowed(_)) { work::BYTE } else { work::CHARACTER };
        transfer.heap.add_work(rate.of(2 * text.len()));
        Ok(copy.into_owned())
    }

    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
        let string = transfer.heap.string(&self)?;
        // SAFETY: the slot holds a string or nil.
        unsafe { transfer.store(at, string) };
        Ok(())
    }
}

impl<T: Value> Sealed for Vec<T> {}

impl<T: Value> Value for Vec<T> {
    const TYPE: Ty = Ty::Array(&T::TYPE);

    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
        // SAFETY: the slot holds an array of `T`, or nil.
        unsafe {
            let Some(array) = pointer(at) else { return Ok(Vec::new()) };
            let (elements, stride, length) = (array.elements(), array.stride(), array.length());
            transfer.will_read((length as usize).saturating_mul(stride.max(1)))?;
            let mut values = Vec::with_capacity(length as usize);
            for index in 0..length as usize {
                values.push(T::read(transfer, elements.add(index * stride))?);
            }
            Ok(values)
        }
    }

    /// An empty vector becomes nil, as Limbo's libraries give it.
    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
        // SAFETY: the slot holds an array of `T` or nil, and the new one has room for each value.
        unsafe {
            if self.is_empty() {
                return Opaque.write(transfer, at);
            }
            let packing = transfer.packing::<T>(T::TYPE)?;
            let array = transfer.heap.array(packing, self.len())?;
            let (elements, stride) = (transfer.store(at, array).elements(), array.stride());
            let mut values = self.into_iter().enumerate();
            values
                .try_for_each(|(index, value)| value.write(transfer, elements.add(index * stride)))
        }
    }
}

impl<T: Value> Sealed for List<T> {}

impl<T: Value> Value for List<T> {
    const TYPE: Ty = Ty::List(&T::TYPE);

    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
        // SAFETY: the slot holds a list, each of whose cells has the next and then a `T`.
        unsafe {
            let values = (*at.cast::<Object>()).cells().map(|cell| {
                transfer.will_read((1 + T::SLOTS) * SLOT)?;
                T::read(transfer, cell.slot(1))
            });
            values.collect::<Copied<_>>().map(List)
        }
    }

    unsafe fn write(self, transfer: &mut Transfer, mut at: *mut u8) -> Copied {
        let shape = transfer.shape((TypeId::of::<Self>(), 0), || {
            [vec![Kind::Pointer], T::TYPE.layout()].concat()
        })?;
        // SAFETY: as for `read`.
        unsafe {
            transfer.store(at, Object::NIL);
            for value in self.0 {
                let cell = transfer.heap.record(shape, 1 + T::SLOTS)?;
                at = transfer.store(at, cell).slot(0);
                value.write(transfer, cell.slot(1))?;
            }
        }
        Ok(())
    }
}

impl<T: Value> Sealed for Record<T> {}

impl<T: Value> Value for Record<T> {
    const TYPE: Ty = Ty::Ref(&T::TYPE);

    #[inline]
    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
        // SAFETY: the slot holds a record with the slots of a `T`, or nil.
        unsafe {
            let Some(record) = pointer(at) else { return Ok(Record(None)) };
            transfer.will_read(T::SLOTS * SLOT)?;
            Ok(Record(Some(T::read(transfer, record.0)?)))
        }
    }

    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
        // SAFETY: as for `read`.
        unsafe {
            let Some(fields) = self.0 else { return Opaque.write(transfer, at) };
            let shape = transfer.record_shape::<T>()?;
            let record = transfer.heap.record(shape, T::SLOTS)?;
            transfer.store(at, record);
            fields.write(transfer, record.0)
        }
    }
}

impl<T: Nullable> Sealed for Option<T> {}

impl<T: Nullable> Value for Option<T> {
    const TYPE: Ty = if T::IS_POINTER { T::TYPE } else { Record::<T>::TYPE };

    #[inline]
    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
        // SAFETY: the slot holds nil, or the one of these that `TYPE` chose.
        unsafe {
            match T::IS_POINTER {
                true => pointer(at).map(|_| T::read(transfer, at)).transpose(),
                false => Ok(Record::read(transfer, at)?.0),
            }
        }
    }

    #[inline]
    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
        // SAFETY: as for `read`.
        unsafe {
            match self {
                Some(value) if T::IS_POINTER => value.write(transfer, at),
                value => Record(value).write(transfer, at),
            }
        }
    }
}

impl<T: Value> Sealed for Resource<T> {}

impl<T: Value> Value for Resource<T> {
    const TYPE: Ty = Ty::Ref(&T::TYPE);

    unsafe fn read(transfer: &mut Transfer, at: *const u8) -> Copied<Self> {
        // SAFETY: the slot holds a record with the slots of a `T`, or nil. A resource has its
        // number after those.
        unsafe {
            let record = pointer(at).filter(|record| record.header().form == Form::Resource);
            let Some(record) = record else { return Ok(Resource(None)) };
            Ok(Resource(Some((T::read(transfer, record.0)?, *record.slot(T::SLOTS)))))
        }
    }

    unsafe fn write(self, transfer: &mut Transfer, at: *mut u8) -> Copied {
        const { assert!(T::SLOTS < 32, "a resource must be a small object") };
        // SAFETY: as for `read`.
        unsafe {
            let Some((fields, number)) = self.0 else { return Opaque.write(transfer, at) };
            let shape = transfer.record_shape::<T>()?;
            let record = transfer.heap.allocate(Form::Resource, shape, (T::SLOTS + 1) * SLOT)?;
            *transfer.store(at, record).slot(T::SLOTS) = number;
            fields.write(transfer, record.0)
        }
    }
}

macro_rules! tuples {
    () => { tuples!(@one); };
    ($first:ident $($rest:ident)*) => { tuples!(@one $first $($rest)*); tuples!($($rest)*); };
    (@one $($T:ident)*) => {
        impl<$($T: Value),*> Sealed for ($($T,)*) {}

        #[allow(non_snake_case, unused, clippy::unused_unit)]
        impl<$($T: Value),*> Value for ($($T,)*) {
            const TYPE: Ty = Ty::Tuple(&[$($T::TYPE),*]);
            const SLOTS: usize = 0 $(+ $T::SLOTS)*;

            #[inline]
            unsafe fn read(transfer: &mut Transfer, mut at: *const u8) -> Copied<Self> {
                // SAFETY: the parts lie side by side.
                unsafe {
                    $(let $T = $T::read(transfer, at)?; at = at.add($T::SLOTS * SLOT);)*
                    Ok(($($T,)*))
                }
            }

            #[inline]
            unsafe fn write(self, transfer: &mut Transfer, mut at: *mut u8) -> Copied {
                let ($($T,)*) = self;
                // SAFETY: the parts lie side by side.
                unsafe { $($T.write(transfer, at)?; at = at.add($T::SLOTS * SLOT);)* }
                Ok(())
            }
        }
    };
}
tuples!(A B C D E F G H I J K L);

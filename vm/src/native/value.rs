//! Copying Rust values into slots and out again.

use super::Ty;
use crate::code::Kind;
use crate::heap::{Allocated, Form, Heap, Object, SLOT};

pub trait Sealed {}

/// A Rust type with a counterpart in the VM. Values are copied each way.
///
/// | Rust | Limbo |
/// | --- | --- |
/// | `u8`, `i32`, `i64`, `f64` | `byte`, `int`, `big`, `real` |
/// | `bool` | `int` |
/// | `String` | `string` |
/// | `Vec<T>` | `array of T` |
/// | [`List<T>`] | `list of T` |
/// | a tuple | a tuple, or an adt with those fields |
/// | [`Record<T>`] | `ref` to an adt |
/// | `()` | no result |
pub trait Value: Sized + Sealed {
    const TYPE: Ty;

    /// Reads slots that hold a value of this type.
    #[doc(hidden)]
    unsafe fn read(at: *const u8) -> Self;

    /// Overwrites slots that hold a value of this type.
    #[doc(hidden)]
    unsafe fn write(self, heap: &mut Heap, at: *mut u8) -> Allocated<()>;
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
pub struct Resource<T>(pub Option<(T, u32)>);

/// A pointer of any type, which is not looked at. As a result it is nil.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Opaque;

macro_rules! numbers {
    ($($rust:ty => $ty:ident),*) => {$(
        impl Sealed for $rust {}

        impl Value for $rust {
            const TYPE: Ty = Ty::$ty;

            #[inline(always)]
            unsafe fn read(at: *const u8) -> Self {
                *at.cast()
            }

            #[inline(always)]
            unsafe fn write(self, _: &mut Heap, at: *mut u8) -> Allocated<()> {
                *at.cast() = self;
                Ok(())
            }
        }
    )*};
}
numbers!(u8 => Byte, i32 => Int, i64 => Big, f64 => Real);

impl Sealed for bool {}

impl Value for bool {
    const TYPE: Ty = Ty::Int;

    unsafe fn read(at: *const u8) -> Self {
        i32::read(at) != 0
    }

    unsafe fn write(self, heap: &mut Heap, at: *mut u8) -> Allocated<()> {
        i32::from(self).write(heap, at)
    }
}

#[inline(always)]
unsafe fn object(at: *const u8) -> Object {
    *at.cast()
}

/// Stores a new object before it is filled, so that running out of memory cannot leak it.
unsafe fn store(heap: &mut Heap, at: *mut u8, object: Object) -> Object {
    heap.replace(at.cast(), object);
    object
}

impl Sealed for Opaque {}

impl Value for Opaque {
    const TYPE: Ty = Ty::Opaque;

    unsafe fn read(_: *const u8) -> Self {
        Opaque
    }

    unsafe fn write(self, heap: &mut Heap, at: *mut u8) -> Allocated<()> {
        store(heap, at, Object::NIL);
        Ok(())
    }
}

impl Sealed for String {}

impl Value for String {
    const TYPE: Ty = Ty::String;

    unsafe fn read(at: *const u8) -> Self {
        object(at).text().to_str().into_owned()
    }

    unsafe fn write(self, heap: &mut Heap, at: *mut u8) -> Allocated<()> {
        let string = heap.string(&self)?;
        store(heap, at, string);
        Ok(())
    }
}

impl<T: Value> Sealed for Vec<T> {}

impl<T: Value> Value for Vec<T> {
    const TYPE: Ty = Ty::Array(&T::TYPE);

    unsafe fn read(at: *const u8) -> Self {
        let array = object(at);
        if array.is_nil() {
            return Vec::new();
        }
        let (elements, stride) = (array.elements(), array.stride());
        (0..array.length() as usize).map(|index| T::read(elements.add(index * stride))).collect()
    }

    /// An empty vector becomes nil, as Limbo's libraries give it.
    unsafe fn write(self, heap: &mut Heap, at: *mut u8) -> Allocated<()> {
        if self.is_empty() {
            return Opaque.write(heap, at);
        }
        let packing = T::TYPE.packing(heap)?;
        let array = heap.array(packing, self.len())?;
        let (elements, stride) = (store(heap, at, array).elements(), array.stride());
        let mut values = self.into_iter().enumerate();
        values.try_for_each(|(index, value)| value.write(heap, elements.add(index * stride)))
    }
}

impl<T: Value> Sealed for List<T> {}

impl<T: Value> Value for List<T> {
    const TYPE: Ty = Ty::List(&T::TYPE);

    unsafe fn read(at: *const u8) -> Self {
        List(object(at).cells().map(|cell| T::read(cell.slot(1))).collect())
    }

    unsafe fn write(self, heap: &mut Heap, mut at: *mut u8) -> Allocated<()> {
        let shape = heap.shape(&[vec![Kind::Pointer], T::TYPE.layout()].concat())?;
        store(heap, at, Object::NIL);
        for value in self.0 {
            let cell = heap.record(shape, 1 + T::TYPE.slots())?;
            at = store(heap, at, cell).slot(0);
            value.write(heap, cell.slot(1))?;
        }
        Ok(())
    }
}

impl<T: Value> Sealed for Record<T> {}

impl<T: Value> Value for Record<T> {
    const TYPE: Ty = Ty::Ref(&T::TYPE);

    #[inline]
    unsafe fn read(at: *const u8) -> Self {
        Record((!object(at).is_nil()).then(|| T::read(object(at).0)))
    }

    unsafe fn write(self, heap: &mut Heap, at: *mut u8) -> Allocated<()> {
        let Some(fields) = self.0 else { return Opaque.write(heap, at) };
        let shape = T::TYPE.shape(heap)?;
        let record = heap.record(shape, T::TYPE.slots())?;
        let record = store(heap, at, record);
        fields.write(heap, record.0)
    }
}

impl<T: Value> Sealed for Resource<T> {}

impl<T: Value> Value for Resource<T> {
    const TYPE: Ty = Ty::Ref(&T::TYPE);

    unsafe fn read(at: *const u8) -> Self {
        let is_resource = !object(at).is_nil() && object(at).header().form == Form::Resource;
        Resource(is_resource.then(|| (T::read(object(at).0), *object(at).slot(T::TYPE.slots()))))
    }

    unsafe fn write(self, heap: &mut Heap, at: *mut u8) -> Allocated<()> {
        const { assert!(T::TYPE.slots() < 32, "a resource must be a small object") };
        let Some((fields, number)) = self.0 else { return Opaque.write(heap, at) };
        let shape = T::TYPE.shape(heap)?;
        let record = heap.allocate(Form::Resource, shape, (T::TYPE.slots() + 1) * SLOT)?;
        *store(heap, at, record).slot(T::TYPE.slots()) = number;
        fields.write(heap, record.0)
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

            #[inline]
            unsafe fn read(mut at: *const u8) -> Self {
                $(let $T = $T::read(at); at = at.add(const { $T::TYPE.slots() } * SLOT);)*
                ($($T,)*)
            }

            #[inline]
            unsafe fn write(self, heap: &mut Heap, mut at: *mut u8) -> Allocated<()> {
                let ($($T,)*) = self;
                $($T.write(heap, at)?; at = at.add(const { $T::TYPE.slots() } * SLOT);)*
                Ok(())
            }
        }
    };
}
tuples!(A B C D E F G H I J K L);

//! Values as text in Limbo's own notation, cut short to fit.

use std::ops::Range;

use cost_vm::code::Type;
use cost_vm::{Contents, Pointer};

use super::value::Value;

/// Stands for what was left out.
const MORE: &str = "…";

/// Writes values until it has used about its room, and then only closes what is open.
pub struct Show {
    text: String,
    room: usize,
    /// The objects that are being written, so that a cycle is seen.
    open: Vec<usize>,
}

impl Show {
    /// What `write` gives, in about `room` characters.
    pub fn within(room: usize, write: impl FnOnce(&mut Show)) -> String {
        let mut show = Show { text: String::new(), room, open: Vec::new() };
        write(&mut show);
        show.text
    }

    fn left(&self) -> usize {
        self.room.saturating_sub(self.text.len())
    }

    pub fn integer(&mut self, number: i64) {
        self.text += &number.to_string();
    }

    pub fn real(&mut self, number: f64) {
        self.text += &format!("{number:?}");
    }

    pub fn nil(&mut self) {
        self.text += "nil";
    }

    pub fn string(&mut self, mut text: impl Iterator<Item = char>) {
        const FEWEST_CHARACTERS: usize = 8;
        let shown: String = text.by_ref().take(self.left().max(FEWEST_CHARACTERS)).collect();
        self.text += &format!("{shown:?}{}", if text.next().is_some() { MORE } else { "" });
    }

    pub fn value(&mut self, value: &Value) {
        if let Some(number) = value.integer() {
            self.integer(number);
        } else if let Some(number) = value.real() {
            self.real(number);
        } else if value.is_string() {
            self.string(value.characters(0));
        } else if value.is_flat() {
            self.fields(value);
        } else if let Some(pointer) = value.pointer() {
            self.object(value, pointer);
        } else {
            self.text += "?";
        }
    }

    fn object(&mut self, value: &Value, pointer: Pointer) {
        if self.open.contains(&pointer.address()) {
            return self.text += "<cycle>";
        }
        self.open.push(pointer.address());
        match (value.ty(), pointer.contents(), value.target()) {
            (_, Contents::Nil, _) => self.nil(),
            (Type::Array(_), Contents::Array(length), _) => self.elements(value, 0..length),
            (_, Contents::Array(length), _) => self.text += &format!("array[{length}]"),
            (_, Contents::Channel { capacity: 0, .. }, _) => self.text += "chan",
            (_, Contents::Channel { buffered, capacity }, _) => {
                self.text += &format!("chan[{capacity}] holding {buffered}");
            }
            (Type::List(_), ..) => {
                self.series("list of {", value.elements(0), "}", |show, item| show.value(&item));
            }
            (_, _, Some(target)) => {
                self.text += "ref ";
                self.fields(&target);
            }
            _ => self.text += &format!("<{}>", value.type_name()),
        }
        self.open.pop();
    }

    pub fn elements(&mut self, array: &Value, range: Range<usize>) {
        let opening = format!("array[{}] of {{", range.len());
        let elements = array.elements(range.start).take(range.len());
        self.series(&opening, elements, "}", |show, element| show.value(&element));
    }

    fn fields(&mut self, value: &Value) {
        let constructor = value.constructor();
        let opening = format!("{constructor}(");
        self.series(&opening, value.members().into_iter(), ")", |show, (name, field)| {
            if !constructor.is_empty() {
                show.text += &format!("{name}: ");
            }
            show.value(&field);
        });
    }

    fn series<T>(
        &mut self,
        opening: &str,
        parts: impl Iterator<Item = T>,
        closing: &str,
        write: impl Fn(&mut Show, T),
    ) {
        self.text += opening;
        for (place, part) in parts.enumerate() {
            self.text += if place > 0 { ", " } else { "" };
            if self.left() == 0 {
                self.text += MORE;
                break;
            }
            write(self, part);
        }
        self.text += closing;
    }
}

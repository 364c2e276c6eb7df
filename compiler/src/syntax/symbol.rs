//! Interned names.

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::ops::Index;

/// A name as a small number: equal names have equal symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

impl Symbol {
    /// Stands for a parameter that has no name.
    pub const NIL: Symbol = Symbol(0);
    pub const IOTA: Symbol = Symbol(1);
    /// Stands for a function that is called through an expression with no name.
    pub const FN: Symbol = Symbol(2);
}

pub struct Symbols<'a> {
    texts: Vec<&'a str>,
    by_text: FxHashMap<&'a str, Symbol>,
}

impl<'a> Symbols<'a> {
    pub fn new() -> Self {
        let texts = vec!["nil", "iota", "fn"];
        let mut by_text = FxHashMap::with_capacity_and_hasher(800, Default::default());
        by_text.extend(texts.iter().copied().zip((0..).map(Symbol)));
        Symbols { texts, by_text }
    }

    pub fn intern(&mut self, text: &str, arena: &'a Bump) -> Symbol {
        if let Some(&known) = self.by_text.get(text) {
            return known;
        }
        let (text, symbol) = (&*arena.alloc_str(text), Symbol(self.texts.len() as u32));
        self.texts.push(text);
        self.by_text.insert(text, symbol);
        symbol
    }

    pub fn count(&self) -> usize {
        self.texts.len()
    }
}

impl Index<Symbol> for Symbols<'_> {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        self.texts[symbol.0 as usize]
    }
}

//! When two types are the same, and when a value of one may stand for the other.

use super::{Field, Generic, Ty, Type, Types};
use rustc_hash::FxHashSet;

/// How far a type may differ from the one that is wanted.
#[derive(Clone, Copy, PartialEq)]
enum Variance {
    /// The value is copied or immutable, so `nil` may stand for a pointer and a variant for its adt.
    Covariant,
    /// The value can be changed through either type, so they must be equal, but for a tuple
    /// standing for an adt.
    Invariant,
}

type Pairs = Vec<(Ty, Ty)>;

fn pair_types(a: &[Ty], b: &[Ty], pending: &mut Pairs) -> bool {
    pending.extend(a.iter().copied().zip(b.iter().copied()));
    a.len() == b.len()
}

fn pair_fields(a: &[Field], b: &[Field], pending: &mut Pairs) -> bool {
    pending.extend(a.iter().zip(b).map(|(a, b)| (a.ty, b.ty)));
    a.iter().map(|field| field.name).eq(b.iter().map(|field| field.name))
}

fn pair_generics(a: &[Generic], b: &[Generic], pending: &mut Pairs) -> bool {
    a.len() == b.len()
        && a.iter()
            .zip(b)
            .all(|(a, b)| a.ty == b.ty && pair_fields(a.constraints, b.constraints, pending))
}

impl Types<'_> {
    /// Whether two types have the same structure. Names count only for fields and members.
    #[inline]
    pub fn equal(&mut self, a: Ty, b: Ty) -> bool {
        a == b || a == Ty::ERROR || b == Ty::ERROR || self.same_structure(a, b)
    }

    fn same_structure(&mut self, a: Ty, b: Ty) -> bool {
        // A pair that is met again is taken to be equal, which makes cyclic types comparable.
        let mut assumed = FxHashSet::default();
        let mut pending = vec![(a, b)];
        while let Some((a, b)) = pending.pop() {
            let settled =
                a == b || a == Ty::ERROR || b == Ty::ERROR || self.known_equal.contains(&(a, b));
            if !settled && assumed.insert((a, b)) && !self.alike(a, b, &mut pending) {
                return false;
            }
        }
        if self.complete {
            self.known_equal.extend(assumed);
        }
        true
    }

    /// Whether the two agree at the top; the pairs of their parts are added to `pending`.
    fn alike(&self, a: Ty, b: Ty, pending: &mut Pairs) -> bool {
        use Type::*;
        match (self[a], self[b]) {
            (Array(a), Array(b)) | (List(a), List(b)) | (Chan(a), Chan(b)) | (Ref(a), Ref(b)) => {
                pair_types(&[a], &[b], pending)
            }
            (Tuple(a), Tuple(b)) => pair_types(a, b, pending),
            (Adt(a, a_values), Adt(b, b_values)) if a == b => {
                pair_types(a_values, b_values, pending)
            }
            (Adt(a, a_values), Adt(b, b_values)) => {
                let (a, b) = (&self[a], &self[b]);
                pair_types(a_values, b_values, pending)
                    && pair_generics(a.generics, b.generics, pending)
                    && pair_fields(a.fields, b.fields, pending)
                    && a.tags == b.tags
                    && a.groups
                        .iter()
                        .zip(b.groups)
                        .all(|(a, b)| pair_fields(a.fields, b.fields, pending))
            }
            (Variant(a, a_group), Variant(b, b_group)) => {
                let fields = |adt, group| {
                    self.adt_of(adt)
                        .map_or(&[][..], |(id, _)| self[id].groups[group as usize].fields)
                };
                pair_types(&[a], &[b], pending)
                    && pair_fields(fields(a, a_group), fields(b, b_group), pending)
            }
            (Function(a), Function(b)) => {
                pending.push((a.result, b.result));
                (a.has_self, a.variadic) == (b.has_self, b.variadic)
                    && pair_generics(a.generics, b.generics, pending)
                    && pair_types(a.parameters, b.parameters, pending)
            }
            (Module(a), Module(b)) => {
                let (a, b) = (&self[a], &self[b]);
                pending.extend(a.functions.iter().zip(b.functions).map(|(a, b)| (a.ty, b.ty)));
                pair_fields(a.data, b.data, pending)
                    && a.functions
                        .iter()
                        .map(|member| member.key())
                        .eq(b.functions.iter().map(|member| member.key()))
            }
            _ => false,
        }
    }

    /// Whether a value of type `from` may be used where a `to` is wanted. If so, they lie alike in slots.
    #[inline]
    pub fn accepts(&mut self, to: Ty, from: Ty) -> bool {
        to == from || self.suits(to, from, Variance::Covariant)
    }

    fn suits(&mut self, to: Ty, from: Ty, variance: Variance) -> bool {
        use Type::*;
        let is_covariant = variance == Variance::Covariant;
        match (self[to], self[from]) {
            _ if to == from => true,
            (Error, _) | (_, Error) => true,
            (_, Nil) => is_covariant && self.is_pointer(to),
            (List(to), List(from)) => self.suits(to, from, variance),
            (Array(to), Array(from)) | (Chan(to), Chan(from)) => {
                self.suits(to, from, Variance::Invariant)
            }
            (Ref(to), Ref(from)) => match (self[to], self[from]) {
                (Adt(..), Variant(adt, _)) => is_covariant && self.equal(to, adt),
                _ => self.suits(to, from, Variance::Invariant),
            },
            (Tuple(_), Tuple(_) | Adt(..)) | (Adt(..), Tuple(_))
                if !self.is_pick(to) && !self.is_pick(from) =>
            {
                let (to, from) = (self.parts(to), self.parts(from));
                to.len() == from.len()
                    && to.iter().zip(from).all(|(to, from)| self.suits(to.ty, from.ty, variance))
            }
            _ => self.equal(to, from),
        }
    }

    /// The narrowest type that accepts both, if there is one.
    pub fn join(&mut self, a: Ty, b: Ty) -> Option<Ty> {
        use Type::*;
        if self.accepts(a, b) {
            return Some(a);
        } else if self.accepts(b, a) {
            return Some(b);
        }
        match (self[a], self[b]) {
            (List(a), List(b)) => self.join(a, b).map(|element| self.intern(List(element))),
            (Tuple(a), Tuple(b)) if a.len() == b.len() => {
                let parts: Option<Vec<Ty>> =
                    a.iter().zip(b).map(|(&a, &b)| self.join(a, b)).collect();
                parts.map(|parts| self.tuple(&parts))
            }
            (Ref(a), Ref(b)) => match (self[a], self[b]) {
                (Variant(a, _), Variant(b, _)) if self.equal(a, b) => Some(self.intern(Ref(a))),
                _ => None,
            },
            _ => None,
        }
    }

    /// Gives values to those of `generics` that `pattern` mentions, from the same places in `actual`.
    /// This only guesses: the caller checks the types that result.
    pub fn infer(&mut self, pattern: Ty, actual: Ty, generics: &[Generic], values: &mut [Ty]) {
        use Type::*;
        if !self.has_variables(pattern) {
            return;
        }
        let pairs: Pairs = match (self[pattern], self[actual]) {
            (Variable(..), _) => {
                if let Some(place) = generics.iter().position(|generic| generic.ty == pattern)
                    && (self.is_pointer(actual) || actual == Ty::ERROR)
                {
                    values[place] = self.join(values[place], actual).unwrap_or(values[place]);
                }
                return;
            }
            (Array(a), Array(b)) | (List(a), List(b)) | (Chan(a), Chan(b)) | (Ref(a), Ref(b)) => {
                vec![(a, b)]
            }
            (Variant(a, _), _) => vec![(a, actual)],
            (_, Variant(b, _)) => vec![(pattern, b)],
            (Adt(_, a), Adt(_, b)) => a.iter().copied().zip(b.iter().copied()).collect(),
            (Tuple(_), _) | (_, Tuple(_)) => self
                .parts(pattern)
                .iter()
                .zip(self.parts(actual))
                .map(|(a, b)| (a.ty, b.ty))
                .collect(),
            (Function(a), Function(b)) => a.mentioned().zip(b.mentioned()).collect(),
            _ => return,
        };
        for (pattern, actual) in pairs {
            self.infer(pattern, actual, generics, values);
        }
    }
}

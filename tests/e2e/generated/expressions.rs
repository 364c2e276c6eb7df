//! Random expressions. Each is made as Limbo text, with a closure that says what it means.

use std::collections::HashMap;
use std::rc::Rc;

use super::values::{TYPES, Ty, Value};

/// Every kind of operand that the VM has, each with `@` for a type's name.
pub const PLACES: [&str; 8] =
    ["a@", "b@", "g@", "r.f@", "v.f@", "gr.f@", "e@[one]", "many[one].f@"];
/// Functions that give their argument back, each by another road.
const DETOURS: [&str; 6] = ["echo", "viaThread", "viaBuffer", "viaAlt", "viaArray", "viaException"];
const TEXTS: [&str; 6] = ["", "a", "ab", "naïve", "世界", "a longer string, of 32 characters"];

/// The evaluator's variables, by name, and what the program has printed.
#[derive(Default)]
pub struct State {
    pub values: HashMap<String, Value>,
    pub output: String,
}

/// Limbo text and its meaning, which is `None` if it raises.
#[derive(Clone)]
pub struct Code<T> {
    pub text: String,
    meaning: Rc<Meaning<T>>,
}

type Meaning<T> = dyn Fn(&mut State) -> Option<T>;

impl<T> Code<T> {
    pub fn new(text: String, meaning: impl Fn(&mut State) -> Option<T> + 'static) -> Self {
        Code { text, meaning: Rc::new(meaning) }
    }

    pub fn run(&self, state: &mut State) -> Option<T> {
        (self.meaning)(state)
    }
}

pub type Expression = Code<Value>;

/// Puts each operand in place of a `$`. None has side effects, so their order does not matter.
fn apply<const N: usize>(
    form: &str,
    operands: [Expression; N],
    meaning: impl Fn([Value; N]) -> Option<Value> + 'static,
) -> Expression {
    let text = operands.iter().fold(form.to_owned(), |form, one| form.replacen('$', &one.text, 1));
    Code::new(format!("({text})"), move |state| {
        let values: Option<Vec<_>> = operands.iter().map(|operand| operand.run(state)).collect();
        meaning(values?.try_into().ok().expect("a value for each operand"))
    })
}

pub fn read(place: String) -> Expression {
    Code::new(place.clone(), move |state| Some(state.values[&place].clone()))
}

pub struct Inventor(pub fastrand::Rng);

impl Inventor {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    /// One of the types that `keep` accepts, if there is any.
    pub fn pick_type(&mut self, keep: impl Fn(&Ty) -> bool) -> Option<Ty> {
        self.0.choice(TYPES.into_iter().filter(keep).collect::<Vec<_>>())
    }

    pub fn place(&mut self, ty: Ty) -> String {
        self.pick(&PLACES).replace('@', &ty.to_string())
    }

    /// Mostly within the bounds of a short sequence. It is no constant, as those are checked.
    pub fn index(&mut self) -> Expression {
        let (n, read) = (self.0.i32(0..2), read(self.place(Ty::Int)));
        match self.0.u32(..3) {
            0 => apply("$ & 1", [read], |[n]| Some(Value::Int(n.int() & 1))),
            _ => apply(&format!("one * {n}"), [], move |[]| Some(Value::Int(n))),
        }
    }

    pub fn expression(&mut self, ty: Ty, depth: u32) -> Expression {
        let Some(depth) = depth.checked_sub(1) else { return read(self.place(ty)) };
        let holds = |other: &Ty| matches!(other, Ty::Array(it) | Ty::List(it) if **it == ty);
        match self.0.u32(..20) {
            0..3 => read(self.place(ty)),
            3..6 => {
                let form = format!("{}{ty}($)", self.pick(&DETOURS));
                apply(&form, [self.expression(ty, depth)], |[x]| Some(x))
            }
            6 => {
                let operands = [self.expression(Ty::Text, depth), self.expression(ty, depth)];
                apply("($, $).t1", operands, |[_, x]| Some(x))
            }
            7 => {
                let operands = [self.expression(Ty::Int, depth), self.expression(ty, depth)];
                let form = format!("mayFail{ty}($, $)");
                apply(&form, operands, |[n, x]| (n.int() & 7 != 3).then_some(x))
            }
            8..10 if let Some(holder) = self.pick_type(holds) => {
                let whole = self.expression(holder, depth);
                match holder {
                    Ty::List(_) => apply("hd $", [whole], |[list]| list.item(0)),
                    _ => apply("$[$]", [whole, self.index()], |[array, i]| array.item(i.int())),
                }
            }
            _ => match ty {
                Ty::Int => self.int(depth),
                Ty::Text => self.text(depth),
                Ty::Pair => {
                    let parts = [self.expression(Ty::Int, depth), self.expression(Ty::Text, depth)];
                    apply("$, $", parts, |parts| Some(Value::Parts(parts.into())))
                }
                Ty::Tree => self.tree(depth),
                Ty::Array(&element) => self.array(ty, element, depth),
                Ty::List(&element) => self.list(ty, element, depth),
            },
        }
    }

    fn int(&mut self, depth: u32) -> Expression {
        let int = |n: i32| Some(Value::Int(n));
        let has_length = |ty: &Ty| matches!(ty, Ty::Text | Ty::Array(_) | Ty::List(_));
        match self.0.u32(..8) {
            0 if let Some(ty) = self.pick_type(has_length) => {
                apply("len $", [self.expression(ty, depth)], move |[x]| int(x.items().len() as i32))
            }
            1 => apply("$.t0", [self.expression(Ty::Pair, depth)], |[pair]| pair.item(0)),
            2 => {
                let operands = [self.expression(Ty::Text, depth), self.index()];
                apply("($ + empty)[$]", operands, |[text, i]| text.item(i.int()))
            }
            3 => apply("$ < $", self.two(Ty::Text, depth), move |[a, b]| {
                int((a.chars() < b.chars()).into())
            }),
            4 => apply("$ == $", self.two(Ty::Text, depth), move |[a, b]| {
                int((a.chars() == b.chars()).into())
            }),
            5 => apply("$ + $", self.two(Ty::Int, depth), move |[a, b]| {
                int(a.int().wrapping_add(b.int()))
            }),
            _ => {
                let n = self.0.i32(0..100);
                apply(&n.to_string(), [], move |[]| int(n))
            }
        }
    }

    fn two(&mut self, ty: Ty, depth: u32) -> [Expression; 2] {
        [self.expression(ty, depth), self.expression(ty, depth)]
    }

    fn text(&mut self, depth: u32) -> Expression {
        match self.0.u32(..9) {
            0..3 => apply("$ + $", self.two(Ty::Text, depth), |[a, b]| {
                Some(Value::Text([a.chars(), b.chars()].concat()))
            }),
            3 => apply("string $", [self.expression(Ty::Int, depth)], |[n]| {
                Some(Value::text(&n.to_string()))
            }),
            4 => apply("$.t1", [self.expression(Ty::Pair, depth)], |[pair]| pair.item(1)),
            5 => apply("string array of byte $", [self.expression(Ty::Text, depth)], |[x]| Some(x)),
            6 => self.slice(Ty::Text, depth),
            _ => {
                let text = self.pick(&TEXTS);
                apply(&format!("\"{text}\""), [], |[]| Some(Value::text(text)))
            }
        }
    }

    /// From the start or to the end, since any other slice of nil is empty and not a fault.
    fn slice(&mut self, ty: Ty, depth: u32) -> Expression {
        let operands = [self.expression(ty, depth), self.index()];
        match self.0.bool() {
            true => apply("$[0:$]", operands, |[x, end]| x.slice(0..end.int() as usize)),
            false => apply("$[$:]", operands, |[x, i]| x.slice(i.int() as usize..x.items().len())),
        }
    }

    fn tree(&mut self, depth: u32) -> Expression {
        match self.0.u32(..4) {
            0 => apply("echoTree(ref Node.Branch($, $))", self.two(Ty::Tree, depth), |parts| {
                Some(Value::Parts(parts.into()))
            }),
            1 => apply("copyTree($)", [self.expression(Ty::Tree, depth)], |[tree]| {
                tree.item(0).map(|_| tree)
            }),
            _ => apply("echoTree(ref Node.Leaf($))", [self.expression(Ty::Text, depth)], |parts| {
                Some(Value::Parts(parts.into()))
            }),
        }
    }

    fn array(&mut self, ty: Ty, element: Ty, depth: u32) -> Expression {
        match self.0.u32(..5) {
            0 => self.slice(ty, depth),
            1 => apply(&format!("array[3] of {element}"), [], move |[]| {
                Some(Value::array(vec![element.zero(); 3]))
            }),
            2 => apply("array[4] of {2 => $, * => $}", self.two(element, depth), |[x, rest]| {
                Some(Value::array(vec![rest.clone(), rest.clone(), x, rest]))
            }),
            _ => apply("array[] of {$, $}", self.two(element, depth), |elements| {
                Some(Value::array(elements.into()))
            }),
        }
    }

    fn list(&mut self, ty: Ty, element: Ty, depth: u32) -> Expression {
        match self.0.u32(..5) {
            0 => apply("tl $", [self.expression(ty, depth)], |[x]| x.slice(1..x.items().len())),
            1..3 => apply("list of {$, $}", self.two(element, depth), |elements| {
                Some(Value::Parts(elements.into()))
            }),
            _ => {
                let operands = [self.expression(element, depth), self.expression(ty, depth)];
                apply("$ :: $", operands, |[x, rest]| {
                    Some(Value::Parts([vec![x], rest.items()].concat()))
                })
            }
        }
    }
}

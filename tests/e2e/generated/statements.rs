//! Random statements. Each prints what it has changed.

use super::expressions::{Code, Inventor, State, read};
use super::values::{TYPES, Ty, Value};

/// A variable that shows longer than this is reset, so that loops cannot grow it without bound.
pub const LONGEST: usize = 200;

pub type Statement = Code<()>;

pub fn sequence(statements: Vec<Statement>) -> Statement {
    let text: String = statements.iter().map(|one| format!("{}\n", one.text)).collect();
    Code::new(format!("{{\n{text}}}"), move |state| {
        statements.iter().try_for_each(|one| one.run(state))
    })
}

/// A statement that gives `place` the value of `new`, and then prints it.
fn change(
    (ty, place): (Ty, String),
    text: String,
    new: impl Fn(Value, &mut State) -> Option<Value> + 'static,
) -> Statement {
    let text = format!("{text} if(say(show{ty}({place}))) {place} = zero{ty};");
    Code::new(text, move |state| {
        let value = new(state.values[&place].clone(), state)?;
        let shown = value.to_string();
        state.output += &format!("{shown}\n");
        let is_long = shown.chars().count() > LONGEST;
        state.values.insert(place.clone(), if is_long { ty.zero() } else { value });
        Some(())
    })
}

impl Inventor {
    /// A block, with a handler that prints `raised`.
    pub fn guarded(&mut self, depth: u32) -> Statement {
        let body = self.block(depth);
        let text = format!("{} exception {{ * => say(\"raised\"); }}", body.text);
        Code::new(text, move |state| {
            body.run(state).unwrap_or_else(|| state.output += "raised\n");
            Some(())
        })
    }

    fn block(&mut self, depth: u32) -> Statement {
        sequence((0..self.0.u32(1..4)).map(|_| self.statement(depth)).collect())
    }

    fn statement(&mut self, depth: u32) -> Statement {
        let ty = self.pick(&TYPES);
        match self.0.u32(..if depth == 0 { 10 } else { 16 }) {
            0..4 => self.assignment(ty),
            4 => self.declaration(ty),
            5 => self.swap(ty),
            6 => self.communication(ty),
            7 => self.append(),
            8..10 => self.update(ty),
            10 => self.guarded(depth - 1),
            11..13 => self.repetition(depth - 1),
            _ => self.choice(depth - 1),
        }
    }

    fn assignment(&mut self, ty: Ty) -> Statement {
        let (place, value) = (self.place(ty), self.expression(ty, 3));
        let text = format!("{place} = {};", value.text);
        change((ty, place), text, move |_, state| value.run(state))
    }

    /// Through the locals of an inner block, one of which is never used.
    fn declaration(&mut self, ty: Ty) -> Statement {
        let (place, unused) = (self.place(ty), self.pick(&TYPES));
        let (unused, value) = (self.expression(unused, 2), self.expression(ty, 2));
        let text = match self.0.u32(..3) {
            0 => format!("{{ x := {}; y := {}; {place} = y; }}", unused.text, value.text),
            1 => format!("{{ (x, y) := ({}, {}); {place} = y; }}", unused.text, value.text),
            _ => format!("{{ t := ({}, {}); (nil, {place}) = t; }}", unused.text, value.text),
        };
        change((ty, place), text, move |_, state| unused.run(state).and(value.run(state)))
    }

    fn swap(&mut self, ty: Ty) -> Statement {
        let (place, other) = (self.place(ty), self.place(ty));
        let text = format!("({place}, {other}) = ({other}, {place});");
        change((ty, place), text, move |old, state| state.values.insert(other.clone(), old))
    }

    fn communication(&mut self, ty: Ty) -> Statement {
        let (place, value) = (self.place(ty), self.expression(ty, 2));
        let receive = match self.0.u32(..3) {
            0 => format!("{place} = <-c;"),
            1 => format!("alt {{ <-never => exit; {place} = <-c => ; }}"),
            _ => format!("(nil, {place}) = <-array[] of {{chan of {ty}, c}};"),
        };
        let (size, sent) = (self.0.u32(..2), &value.text);
        let text = format!("{{ c := chan[{size}] of {ty}; spawn send{ty}(c, {sent}); {receive} }}");
        change((ty, place), text, move |_, state| value.run(state))
    }

    fn append(&mut self) -> Statement {
        let place = self.place(Ty::Text);
        let pieces = [self.expression(Ty::Text, 2), self.expression(Ty::Text, 2)];
        let start = if self.0.bool() { "+=".into() } else { format!("= {place} +") };
        let text = format!("{place} {start} {} + {};", pieces[0].text, pieces[1].text);
        change((Ty::Text, place), text, move |old, state| {
            let (first, second) = (pieces[0].run(state)?, pieces[1].run(state)?);
            Some(Value::Text([old.chars(), first.chars(), second.chars()].concat()))
        })
    }

    /// Changes part of a value where it is.
    fn update(&mut self, ty: Ty) -> Statement {
        let (place, index) = (self.place(ty), self.index());
        match ty {
            Ty::Text => {
                let character = self.pick(&['z', 'é', '界']);
                let text = format!("{place}[{}] = '{character}';", index.text);
                change((ty, place), text, move |old, state| {
                    let (old, index) = (old.chars(), index.run(state)?.int() as usize);
                    let rest = old.get(index + 1..).unwrap_or_default();
                    Some(Value::Text([old.get(..index)?, &[character], rest].concat()))
                })
            }
            Ty::Array(&element) if self.0.bool() => {
                let value = self.expression(element, 2);
                let text = format!("{place}[{}] = {};", index.text, value.text);
                change((ty, place), text, move |array, state| {
                    array.store(index.run(state)?.int() as usize, &[value.run(state)?])?;
                    Some(array)
                })
            }
            Ty::Array(_) => {
                let source = read(self.place(ty));
                let text = format!("if(len {1}) {place}[{}:] = {1};", index.text, source.text);
                change((ty, place), text, move |array, state| {
                    let elements = source.run(state)?.items();
                    if !elements.is_empty() {
                        array.store(index.run(state)?.int() as usize, &elements)?;
                    }
                    Some(array)
                })
            }
            Ty::List(&element) => {
                let value = self.expression(element, 2);
                let text = format!("{place} = {} :: {place};", value.text);
                change((ty, place), text, move |rest, state| {
                    Some(Value::Parts([vec![value.run(state)?], rest.items()].concat()))
                })
            }
            Ty::Int | Ty::Pair | Ty::Tree => self.assignment(ty),
        }
    }

    /// A loop that a `break` leaves from within an inner block, which has a local to clear.
    fn repetition(&mut self, depth: u32) -> Statement {
        let (times, body) = (self.0.u32(..4), self.block(depth));
        let text = format!(
            "{{ for(i := 0;; i++) {{ s := string i; if(i == {times}) break; {} }} }}",
            body.text
        );
        Code::new(text, move |state| (0..times).try_for_each(|_| body.run(state)))
    }

    /// An `if`, `case` or `pick` with two arms.
    fn choice(&mut self, depth: u32) -> Statement {
        type Test = fn(Value) -> Option<bool>;
        let (ty, form, test): (Ty, &str, Test) = match self.0.u32(..4) {
            0 => (Ty::Int, "if($ & 1) <1> else <2>", |n| Some(n.int() & 1 == 1)),
            1 => (Ty::Text, r#"if($ > "b") <1> else <2>"#, |s| Some(s.chars() > &['b'][..])),
            2 => (Ty::Text, r#"case $ { "" or "ab" => <1> * => <2> }"#, |s| {
                Some(matches!(s.chars(), [] | ['a', 'b']))
            }),
            _ => (Ty::Tree, "pick n := $ { Leaf => <1> Branch => <2> }", |tree| {
                tree.item(0).map(|_| tree.items().len() == 1)
            }),
        };
        let (value, yes, no) = (self.expression(ty, 2), self.block(depth), self.block(depth));
        let text =
            form.replace('$', &value.text).replace("<1>", &yes.text).replace("<2>", &no.text);
        Code::new(text, move |state| if test(value.run(state)?)? { &yes } else { &no }.run(state))
    }
}

//! Frames, scopes and variables, which the editor knows by numbers that last until the next move.

use emmy_dap_types::requests::VariablesArguments;
use emmy_dap_types::responses::EvaluateResponse;
use emmy_dap_types::types::{self, Scope, VariablesArgumentsFilter};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::step::picture::{Picture, Slot};
use crate::step::{Focus, Stepper, Variable, describe};

/// The most elements that are listed for an editor that does not ask a page at a time.
const MOST_ELEMENTS: usize = 10_000;

/// Something in a frame that holds variables.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Container {
    Locals,
    Globals,
    Slots,
    Heap,
    Meter,
    /// The value of this expression.
    Value(String),
}

#[derive(Default)]
pub struct References {
    /// Each is numbered by its place, from 1.
    frames: IndexSet<Focus>,
    containers: IndexSet<(Focus, Container)>,
    /// The expression for each variable that was listed, by its container and name.
    expressions: FxHashMap<(i64, String), String>,
}

fn numbered<T>(all: &IndexSet<T>, number: i64) -> Result<&T, String> {
    let index = usize::try_from(number).ok().and_then(|number| number.checked_sub(1));
    index.and_then(|index| all.get_index(index)).ok_or("that is from an earlier stop".into())
}

impl References {
    pub fn frame_id(&mut self, focus: Focus) -> i64 {
        self.frames.insert_full(focus).0 as i64 + 1
    }

    pub fn frame(&self, id: i64) -> Result<Focus, String> {
        numbered(&self.frames, id).copied()
    }

    fn reference(&mut self, focus: Focus, container: Container) -> i64 {
        self.containers.insert_full((focus, container)).0 as i64 + 1
    }

    pub fn scopes(&mut self, frame_id: i64) -> Result<Vec<Scope>, String> {
        let focus = self.frame(frame_id)?;
        let all = [
            ("Locals", Container::Locals),
            ("Globals", Container::Globals),
            ("Frame slots", Container::Slots),
            ("Heap", Container::Heap),
            ("Cost so far", Container::Meter),
        ];
        let scope = |(name, container): (&str, _)| Scope {
            name: name.into(),
            variables_reference: self.reference(focus, container),
            ..Scope::default()
        };
        Ok(all.map(scope).into())
    }

    /// The frame and the expression of a variable that was listed under `name`.
    pub fn expression(&self, reference: i64, name: &str) -> Result<(Focus, String), String> {
        let known = self.expressions.get(&(reference, name.into()));
        Ok((numbered(&self.containers, reference)?.0, known.cloned().unwrap_or(name.into())))
    }

    pub fn variables(
        &mut self,
        asked: &VariablesArguments,
        stepper: &mut Stepper,
    ) -> Result<Vec<types::Variable>, String> {
        let (focus, container) = numbered(&self.containers, asked.variables_reference)?.clone();
        stepper.look_at(focus)?;
        let variables = match container {
            Container::Locals => stepper.locals()?,
            Container::Globals => stepper.globals()?,
            Container::Slots => with_parts(slots(stepper.picture()), stepper),
            Container::Heap => with_parts(objects(stepper.picture()), stepper),
            Container::Meter => meter(stepper),
            Container::Value(expression) => {
                let start = asked.start.unwrap_or(0).try_into().unwrap_or(0);
                let count = match (&asked.filter, asked.count) {
                    (Some(VariablesArgumentsFilter::Named), _) => 0,
                    (_, Some(count @ 1..)) => MOST_ELEMENTS.min(count as usize),
                    _ => MOST_ELEMENTS,
                };
                stepper.parts(&expression, start..start + count)?
            }
        };
        let convert = |variable: Variable| {
            let key = (asked.variables_reference, variable.name.clone());
            self.expressions.insert(key, variable.expression.clone());
            let (name, expression) = (variable.name.clone(), variable.expression.clone());
            let value = self.value(focus, variable);
            types::Variable {
                name,
                value: value.result,
                type_field: value.type_field,
                evaluate_name: Some(expression).filter(|text| !text.is_empty()),
                variables_reference: value.variables_reference,
                indexed_variables: value.indexed_variables,
                ..Default::default()
            }
        };
        Ok(variables.into_iter().map(convert).collect())
    }

    /// A value, with a reference to its parts if it has any.
    pub fn value(&mut self, focus: Focus, variable: Variable) -> EvaluateResponse {
        let Variable { expression, type_name, value, fields, elements, .. } = variable;
        let reference =
            (fields + elements > 0).then(|| self.reference(focus, Container::Value(expression)));
        EvaluateResponse {
            result: value,
            type_field: Some(type_name),
            variables_reference: reference.unwrap_or(0),
            indexed_variables: (elements > 0).then_some(elements as i64),
            ..Default::default()
        }
    }
}

/// The name of each slot of the frame in focus, with what to show for it.
fn slots(picture: &Picture) -> Vec<(String, String)> {
    let Some(frame) = picture.frame() else { return Vec::new() };
    let row = |slot: &Slot| {
        let arrow = slot.target.map_or(String::new(), |id| format!("→ #{id} "));
        (slot.name.clone(), arrow + &slot.value)
    };
    frame.slots.iter().chain(frame.building.iter().flat_map(|open| &open.slots)).map(row).collect()
}

fn objects(picture: &Picture) -> Vec<(String, String)> {
    let rows = picture.heap.objects.iter().map(|object| {
        let contents = format!("{}: {}", describe::references(object), describe::object(object));
        let parts: Vec<_> = [contents].into_iter().chain(describe::waiters(object)).collect();
        (format!("#{}", object.id), parts.join("; "))
    });
    rows.collect()
}

/// Rows of the picture, which open as the values that their names give.
fn with_parts(rows: Vec<(String, String)>, stepper: &mut Stepper) -> Vec<Variable> {
    let variable = |(name, value): (String, _)| {
        let whole = stepper.evaluate(&name).unwrap_or_default();
        Variable { name, value, ..whole }
    };
    rows.into_iter().map(variable).collect()
}

fn meter(stepper: &Stepper) -> Vec<Variable> {
    let meter = stepper.picture().meter;
    let row = |(name, reading): (&str, _)| Variable {
        name: name.into(),
        value: describe::cost(&stepper.subject, reading),
        ..Variable::default()
    };
    [("this line", meter.line), ("this call", meter.call), ("whole run", meter.run)].map(row).into()
}

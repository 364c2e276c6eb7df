//! Questions about the frame in focus, which the VM answers in more detail than a picture has.

use std::ops::Range;

use cost_vm::code::{Name, Operand, Type};
use serde::Serialize;

use super::inspect::{Expression, Scope, Term, Value, evaluate};
use super::picture::{self, Picture};
use super::stepper::Stepper;

/// About how many characters a value may take by itself, and in a list.
const ROOM_ALONE: usize = 600;
const ROOM_IN_A_LIST: usize = 60;

/// A value that can be opened, to show its parts.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Variable {
    pub name: String,
    /// What gives it again, in the same frame.
    pub expression: String,
    pub type_name: String,
    pub value: String,
    /// How many named parts it has, and how many numbered ones.
    pub fields: usize,
    pub elements: usize,
}

impl Variable {
    fn new(name: String, expression: String, term: &Term, room: usize) -> Variable {
        let value = term.stored();
        let has_elements =
            |it: &&Value| matches!(it.ty(), Type::Array(_) | Type::List(_) | Type::Chan(_));
        Variable {
            name,
            expression,
            type_name: term.type_name(),
            value: term.show(room),
            fields: value.map_or(0, |value| value.members().len()),
            elements: value.filter(has_elements).and_then(Value::length).unwrap_or(0),
        }
    }

    fn listed(name: String, expression: String, value: Value) -> Variable {
        Variable::new(name, expression, &Term::Stored(value), ROOM_IN_A_LIST)
    }
}

impl Stepper<'_> {
    /// The value of an expression, or what any other name in the frame or its opcodes stands for.
    pub fn evaluate(&mut self, text: &str) -> Result<Variable, String> {
        let (text, site) = (text.trim(), self.picture().site.unwrap_or(0));
        let function = self.describe_function(text);
        let totals = &self.subject.totals;
        let line = totals.lines[totals.line_of[site]].instructions.clone();
        let (scope, picture) = self.scope()?;
        let variable = |term: Term| Variable::new(text.into(), text.into(), &term, ROOM_ALONE);
        let said = |value: String| Variable { name: text.into(), value, ..Variable::default() };
        evaluate_text(text, &scope, picture).map(variable).or_else(|mistake| {
            let mut slots = picture.frame().into_iter().flat_map(|frame| &frame.slots);
            let slot = slots.find(|slot| slot.name == text).map(|slot| slot.value.clone());
            let operand = || describe_operand(text, &line, &scope);
            slot.or(function).or_else(operand).map(said).ok_or(mistake)
        })
    }

    fn describe_function(&self, name: &str) -> Option<String> {
        let &index = self.subject.find_functions(name).first()?;
        let function = &self.subject.totals.profile.functions[index];
        Some(format!("the function at {}", self.subject.names.place(function.file, function.line)))
    }

    /// The site of each of a thread's frames, innermost first.
    pub fn stack(&mut self, thread: u32) -> Vec<usize> {
        self.vm().0.frames(thread).map(|frame| frame.site().index()).collect()
    }

    pub fn locals(&mut self) -> Result<Vec<Variable>, String> {
        Ok(by_name(self.scope()?.0.locals()))
    }

    pub fn globals(&mut self) -> Result<Vec<Variable>, String> {
        let (scope, _) = self.scope()?;
        let mut globals = by_name(scope.globals());
        for hidden in globals.iter_mut().filter(|it| scope.find_local(&it.name).is_some()) {
            // Its name would give the local.
            (hidden.expression, hidden.fields, hidden.elements) = Default::default();
        }
        Ok(globals)
    }

    /// The fields of an expression's value, or those of its elements that are in `range`.
    pub fn parts(&mut self, text: &str, range: Range<usize>) -> Result<Vec<Variable>, String> {
        let (scope, picture) = self.scope()?;
        let term = evaluate_text(text, &scope, picture)?;
        let Some(value) = term.stored() else { return Ok(Vec::new()) };
        let whole = if text.contains([' ', '*']) && !text.ends_with(']') {
            format!("({text})")
        } else {
            text.into()
        };
        let dot = if let Type::Module { .. } = value.ty() { "->" } else { "." };
        let field = |(name, field): (Name, _)| {
            Variable::listed(name.to_string(), format!("{whole}{dot}{name}"), field)
        };
        let element = |(index, element)| {
            Variable::listed(format!("[{index}]"), format!("{whole}[{index}]"), element)
        };
        let elements = range.clone().zip(value.elements(range.start)).map(element);
        Ok(value.members().into_iter().map(field).chain(elements).collect())
    }
}

fn by_name(values: Vec<(Name, Value)>) -> Vec<Variable> {
    let variable =
        |(name, value): (Name, _)| Variable::listed(name.to_string(), name.to_string(), value);
    values.into_iter().map(variable).collect()
}

fn evaluate_text<'a>(text: &str, scope: &Scope<'a>, picture: &Picture) -> Result<Term<'a>, String> {
    let expression = Expression::parse(text)?;
    let names_objects = expression.leaves().iter().any(|it| matches!(it, Expression::Object(_)));
    let objects = if names_objects { picture::objects_by_number(picture, scope) } else { vec![] };
    evaluate(&expression, scope, &objects)
}

/// What an operand of one of the instructions at `sites` is, if one is written as `name`.
fn describe_operand(name: &str, sites: &[usize], scope: &Scope) -> Option<String> {
    let (module, function, now) = scope.vm.locate(scope.frame.site());
    let first_site = scope.frame.site().index() - now;
    let places = sites.iter().filter_map(|site| site.checked_sub(first_site));
    let operand = places.filter(|&pc| pc < scope.code().len()).find_map(|pc| {
        let spellings = [module.operand_names(function, pc), scope.operand_names(pc)];
        let n = (0..3).find(|&n| spellings.iter().any(|names| names[n] == name))?;
        Some(scope.code()[pc].operands[n])
    });
    Some(match operand? {
        Operand::Label(label) => {
            let target = scope.code()[label as usize];
            format!(
                "instruction {label}, the {} on line {}",
                target.op.name(),
                target.position.line
            )
        }
        Operand::Type(_) => "a type".into(),
        Operand::Table(_) => "what this opcode calls, loads or chooses among".into(),
        operand => match scope.slot(now, operand) {
            Some(value) => Term::Stored(value).show(ROOM_ALONE),
            None => "nothing at this step".into(),
        },
    })
}

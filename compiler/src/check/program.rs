//! The order in which a program is checked: names, then types, then values, then functions.

use super::scope::{EntityId, Meaning, Owner, Owners};
use super::{Checker, Typed, too_complex};
use crate::error::Error;
use crate::source::Span;
use crate::syntax::Symbol;
use crate::syntax::ast::{self, Declaration, DeclarationKind, ExprKind as Written, Infix, Name};
use crate::tree::{self, ExprKind, Global};
use crate::types::{AdtId, LayoutError, ModuleId, Ty, Type};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What the program declares outside its functions.
#[derive(Default)]
pub struct Declared<'a> {
    pub in_order: Vec<EntityId>,
    /// By [`AdtId`].
    pub adts: Vec<DeclaredAdt<'a>>,
    /// By [`ModuleId`].
    pub module_members: Vec<Vec<EntityId>>,
    pub implemented: Vec<ModuleId>,
    pub functions: Vec<Function<'a>>,
    pub globals: Vec<Global<'a>>,
    /// The entries of `globals` that the implemented modules declare, in their order.
    pub exported: Vec<usize>,
    /// The constants declared so far, in functions too.
    pub constants: Vec<tree::Constant<'a>>,
    /// The names in `raises` clauses that have yet to be checked.
    pub raised: Vec<(Name, Owners)>,
    /// Whether each function with a body is called or referred to.
    pub referenced: Vec<bool>,
    exported_by_name: FxHashMap<Symbol, Typed<'a>>,
    /// Pairs of members with one name, where the file implements several modules.
    repeated: Vec<(EntityId, EntityId)>,
    /// The members of implemented modules.
    implemented_members: FxHashMap<Symbol, EntityId>,
}

pub struct DeclaredAdt<'a> {
    pub name: Name,
    pub written: &'a ast::Adt<'a>,
    /// Its entries of [`Declared::functions`].
    pub functions: Range<usize>,
    /// Whether it is named anywhere but in the declaration of an adt.
    pub is_used: bool,
}

/// A declared function.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub name: Name,
    pub owners: Owners,
    pub ty: Ty,
    pub raises: &'a [Name],
    /// Its place among the functions that have bodies, and its name there.
    pub definition: Option<(u32, Span)>,
}

impl<'a> Checker<'a> {
    pub fn program(&mut self) -> Vec<tree::Function<'a>> {
        let mut declarations = Vec::new();
        self.flatten(self.syntax.main.declarations, &mut declarations);
        let mut definitions = Vec::new();
        for &declaration in &declarations {
            match declaration.kind {
                DeclarationKind::Function(function) => {
                    definitions.push((function, self.introduce_function(function)))
                }
                DeclarationKind::Assignment(assignment) => self.introduce_inferred(assignment),
                _ => drop(self.introduce(declaration, Owners::default())),
            }
        }
        self.check_implemented();
        self.resolve_types();
        let defined: Vec<_> = definitions
            .iter()
            .enumerate()
            .map(|(place, &(f, own))| self.define(f, own, place))
            .collect();
        for id in std::mem::take(&mut self.declared.in_order) {
            self.meaning(id);
        }
        declarations.iter().for_each(|declaration| self.initial_values(declaration));
        self.check_repeated();

        self.check_raised();
        let functions =
            self.bodies(definitions.iter().map(|&(function, _)| function).zip(defined).collect());
        self.check_all_defined();
        functions
    }

    /// Lists declarations with each `include` replaced by what it includes.
    fn flatten(&self, declarations: &[&'a Declaration<'a>], into: &mut Vec<&'a Declaration<'a>>) {
        for &declaration in declarations {
            match declaration.kind {
                DeclarationKind::Include(index) => {
                    self.flatten(self.syntax.included[index].declarations, into)
                }
                _ => into.push(declaration),
            }
        }
    }

    /// Declares a function by its definition, unless something has declared the name already.
    fn introduce_function(&mut self, function: &ast::Function) -> Option<EntityId> {
        let is_new = function.adt.is_none() && self.names.bound(function.name.symbol).is_none();
        is_new.then(|| self.declare(None, function.name, Meaning::Unknown))
    }

    /// Declares the names on the left of each `:=`. Their types come with their values.
    fn introduce_inferred(&mut self, mut assignment: &'a ast::Expr<'a>) {
        while let Written::Infix(operator @ (Infix::Declare | Infix::Assign), _, target, value) =
            assignment.kind
        {
            let mut targets = Vec::from_iter((operator == Infix::Declare).then_some(target));
            while let Some(target) = targets.pop() {
                match target.kind {
                    Written::Name(symbol) => drop(self.declare(
                        None,
                        Name { symbol, span: target.span },
                        Meaning::Unknown,
                    )),
                    Written::Parentheses(parts) => targets.extend(parts.iter().rev()),
                    _ => {}
                }
            }
            assignment = value;
        }
    }

    /// Makes the members of a module that this file implements global names.
    pub fn implement(&mut self, module: ModuleId, members: &[EntityId]) {
        self.declared.implemented.push(module);
        for &member in members {
            let name = self.names[member].name;
            match (self.names.bind(member), self.declared.implemented_members.get(&name.symbol)) {
                (Ok(()), _) => drop(self.declared.implemented_members.insert(name.symbol, member)),
                (Err(first), Some(&earlier)) if first == earlier => {
                    self.declared.repeated.push((member, first))
                }
                (Err(first), _) => self.redeclared(name, self.names[first].name),
            }
        }
    }

    fn check_implemented(&mut self) {
        if self.syntax.main.implements.is_empty() {
            let start =
                self.syntax.main.declarations.first().map_or(Span::default(), |first| first.span);
            let error = Error::new(start, "this file does not say which module it implements");
            self.report(
                error.help(
                    "a program starts with `implement Name;`, and declares the module `Name`",
                ),
            );
        }
        for name in self.syntax.main.implements {
            let text = self.text(name.symbol);
            match self.names.bound(name.symbol).map(|id| self.names[id].meaning) {
                Some(Meaning::Type(ty)) if matches!(self.types[ty], Type::Module(_)) => {}
                _ => {
                    let error = Error::new(
                        name.span,
                        format!("there is no module `{text}` to implement"),
                    )
                    .help(format!(
                        "declare it with `{text}: module {{ ... }};`, or include its interface"
                    ));
                    self.report(error.suggest(
                        text,
                        self.types.modules.iter().map(|module| self.text(module.name)),
                    ));
                }
            }
        }
    }

    /// Gives every adt and module its members, and checks that every type has a layout.
    fn resolve_types(&mut self) {
        // Constants and imports can wait: any that a type mentions is resolved on demand.
        for place in 0..self.declared.in_order.len() {
            let id = self.declared.in_order[place];
            if let Meaning::Pending(declaration, ..) = self.names[id].meaning
                && !matches!(
                    declaration.kind,
                    DeclarationKind::Constant(_) | DeclarationKind::Import(_)
                )
            {
                self.meaning(id);
            }
        }
        (0..self.types.adts.len() as u32).for_each(|id| self.fill_adt(AdtId(id)));
        (0..self.types.modules.len() as u32).for_each(|id| self.fill_module(ModuleId(id)));
        self.types.seal();
        (0..self.types.adts.len() as u32).for_each(|id| self.check_layout(AdtId(id)));
        if !self.types.all_measure() && self.errors.is_empty() {
            self.report(too_complex(self.syntax.main.implements[0].span));
        }
        self.export_variables();
    }

    fn check_layout(&mut self, id: AdtId) {
        let name = self.declared.adts[id.0 as usize].name;
        let adt = self.types.intern(Type::Adt(id, &[]));
        let problem = self.types.measure(adt).err();
        for group in (0..self.types[id].groups.len() as u32).take_while(|_| problem.is_none()) {
            self.types.intern(Type::Variant(adt, group));
        }
        self.report_overflow(name.span);
        match problem {
            Some(LayoutError::TooLarge) => self.report(too_complex(name.span)),
            Some(LayoutError::HoldsItself) => {
                let message = format!(
                    "`{}` would be infinitely large: an adt in it holds itself",
                    self.text(name.symbol)
                );
                self.report(
                    Error::new(name.span, message).help("make one field of the cycle a `ref`"),
                );
            }
            None => {}
        }
    }

    /// Makes globals of the implemented modules' data.
    fn export_variables(&mut self) {
        let Some(&first) = self.declared.implemented.first() else { return };
        let data = self.types[first].data;
        for (place, other) in self.declared.implemented.clone().into_iter().enumerate().skip(1) {
            let others = self.types[other].data;
            if data.len() != others.len()
                || !data
                    .iter()
                    .zip(others)
                    .all(|(a, b)| a.name == b.name && self.types.equal(a.ty, b.ty))
            {
                let (a, b) = (self.text(self.types[first].name), self.text(self.types[other].name));
                let span = self
                    .syntax
                    .main
                    .implements
                    .get(place)
                    .map_or(Span::default(), |name| name.span);
                self.report(Error::new(
                    span,
                    format!("`{a}` and `{b}` must declare the same data, in the same order"),
                ));
            }
        }
        for field in data {
            let member = self.names.member(Owner::Module(first), field.name);
            let Some(name) = member.map(|member| self.names[member].name) else { continue };
            if let ExprKind::Global(index) = self.exported_variable(name, field.ty).kind {
                self.declared.exported.push(index as usize);
            }
        }
    }

    /// The global behind a variable of an implemented module.
    pub fn exported_variable(&mut self, name: Name, ty: Ty) -> Typed<'a> {
        let variable = self
            .declared
            .exported_by_name
            .get(&name.symbol)
            .copied()
            .unwrap_or_else(|| self.global(name, ty));
        self.declared.exported_by_name.insert(name.symbol, variable);
        variable
    }

    fn check_repeated(&mut self) {
        for (second, first) in std::mem::take(&mut self.declared.repeated) {
            let agree = match (self.names[first].meaning, self.names[second].meaning) {
                (Meaning::Function(a, _), Meaning::Function(b, _)) => {
                    self.types.equal(self.declared.functions[a].ty, self.declared.functions[b].ty)
                }
                (Meaning::Data(a), Meaning::Data(b)) | (Meaning::Type(a), Meaning::Type(b)) => {
                    self.types.equal(a, b)
                }
                (Meaning::Value(a), Meaning::Value(b)) => self.types.equal(a.ty, b.ty),
                (Meaning::Exception(a), Meaning::Exception(b)) => {
                    self.types.equal(a.record, b.record)
                }
                (Meaning::Invalid, _) | (_, Meaning::Invalid) => true,
                _ => false,
            };
            if !agree {
                self.redeclared(self.names[second].name, self.names[first].name);
            }
        }
    }

    pub fn is_implemented(&self, module: Option<ModuleId>) -> bool {
        module.is_some_and(|module| self.declared.implemented.contains(&module))
    }

    fn check_all_defined(&mut self) {
        for index in 0..self.declared.functions.len() {
            let function @ Function { name, owners, .. } = self.declared.functions[index];
            let global = owners.adt.map_or(name.symbol, |adt| self.types[adt].name);
            // Of members that two implemented modules share, the first stands for both.
            let is_ours = owners.module.is_none_or(|module| {
                self.is_implemented(owners.module)
                    && self.names.member(Owner::Module(module), global) == self.names.bound(global)
            });
            // As in Inferno, an adt that is private and unused need not be finished.
            let matters = owners.module.is_some()
                || owners.adt.is_none_or(|adt| self.declared.adts[adt.0 as usize].is_used);
            if is_ours && matters && function.definition.is_none() {
                self.undefined(&function);
            }
        }
    }

    pub fn undefined(&mut self, function: &Function) -> Typed<'a> {
        let message = format!("`{}` is declared but never defined", self.full_name(function));
        self.fail(
            Error::new(function.name.span, message).label("this function has no body in the file"),
        )
    }

    pub fn full_name(&self, function: &Function) -> String {
        let name = self.text(function.name.symbol);
        function.owners.adt.map_or_else(
            || name.to_owned(),
            |adt| format!("{}.{name}", self.text(self.types[adt].name)),
        )
    }

    pub fn check_raised(&mut self) {
        for (name, owners) in std::mem::take(&mut self.declared.raised) {
            self.context.owners = owners;
            if name.symbol != Symbol::NIL
                && !matches!(self.look_up(name), Meaning::Exception(_) | Meaning::Invalid)
            {
                self.report(Error::new(
                    name.span,
                    format!("`{}` is not an exception", self.text(name.symbol)),
                ));
            }
        }
        self.context.owners = Owners::default();
    }

    fn initial_values(&mut self, declaration: &'a Declaration<'a>) {
        match declaration.kind {
            DeclarationKind::Typed { value: Some(written), .. } => {
                let value = self.value(written);
                for &name in declaration.names {
                    let variable =
                        self.value(self.arena.alloc(ast::Expr {
                            kind: Written::Name(name.symbol),
                            span: name.span,
                        }));
                    let value = self.convert(value, variable.ty, written.span);
                    self.initialise(variable, value, written.span);
                }
            }
            DeclarationKind::Assignment(
                written @ &ast::Expr { kind: Written::Infix(.., value), .. },
            ) => {
                if let ExprKind::Assign(target, checked) = self.value(written).kind {
                    self.initialise(target, checked, value.span);
                }
            }
            _ => {}
        }
    }

    /// Makes `value` the initial value of `target`, and gives it without the assignments within it.
    fn initialise(&mut self, target: Typed<'a>, value: Typed<'a>, span: Span) -> Typed<'a> {
        let value = match value.kind {
            ExprKind::Assign(inner, value) => self.initialise(inner, value, span),
            _ => value,
        };
        match (target.kind, value.kind) {
            _ if value.ty == Ty::ERROR || target.ty == Ty::ERROR => {}
            _ if !is_static(value) => self.report(
                Error::new(span, "a global's initial value must be constant")
                    .label("this is not known before the program runs")
                    .help("assign it in a function, such as `init`"),
            ),
            (ExprKind::Discard, _) => {}
            (ExprKind::Aggregate(targets), ExprKind::Aggregate(values)) => {
                // A variant's tag comes first, and has no target.
                let pairs = targets.iter().rev().zip(values.iter().rev());
                pairs.for_each(|(target, value)| _ = self.initialise(target, value, span));
            }
            (ExprKind::Global(index), _) => {
                if self.declared.globals[index as usize].initial.replace(value).is_some() {
                    let name = self.text(self.declared.globals[index as usize].name);
                    self.report(Error::new(span, format!("`{name}` already has an initial value")));
                }
            }
            _ => self.report(Error::new(
                span,
                "outside a function, only this module's variables can be assigned to",
            )),
        }
        value
    }
}

/// Whether a value can be laid out before the program runs.
fn is_static(value: Typed) -> bool {
    match value.kind {
        ExprKind::Aggregate(parts) => {
            value.is_constant() || parts.iter().all(|part| is_static(part))
        }
        ExprKind::NewArray(length, elements) => {
            let mut distinct = elements.chunk_by(|a, b| std::ptr::eq(a.value, b.value));
            matches!(length.kind, ExprKind::Integer(0..))
                && distinct.all(|same| is_static(same[0].value))
        }
        _ => value.is_constant(),
    }
}

//! One frame of a paused thread: its variables, and the frames that it is building.

use std::ops::Range;

use cost_vm::code::{Datum, Instruction, Name, Variable};
use cost_vm::{Frame, Slots, Vm};
use indexmap::IndexMap;
use serde::Serialize;

use super::value::{Typing, Value};

/// Which frame is being looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Focus {
    pub thread: u32,
    /// The innermost is 0.
    pub frame: usize,
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub vm: &'a Vm,
    pub focus: Focus,
    pub frame: Frame<'a>,
    /// Whether a name may mean a local variable, or only a global.
    pub sees_locals: bool,
}

impl<'a> Scope<'a> {
    pub fn new(vm: &'a Vm, focus: Focus) -> Option<Self> {
        Some(Scope {
            vm,
            focus,
            frame: vm.frames(focus.thread).nth(focus.frame)?,
            sees_locals: true,
        })
    }

    pub fn caller(&self) -> Option<Self> {
        Scope::new(self.vm, Focus { frame: self.focus.frame + 1, ..self.focus })
    }

    pub fn code(&self) -> &'a [Instruction] {
        &self.frame.function().instructions
    }

    pub(super) fn value(&self, typing: Typing, slots: Slots<'a>, slot: u32) -> Value<'a> {
        Value::new(self.frame.module(), typing, slots, slot as usize)
    }

    pub fn local(&self, variable: &Variable) -> Value<'a> {
        self.value(Typing::Declared(variable.ty), self.frame.locals(), variable.slot)
    }

    pub(super) fn global(&self, variable: &Variable) -> Value<'a> {
        self.value(Typing::Declared(variable.ty), self.frame.globals(), variable.slot)
    }

    /// The variables that are in scope, even those that an inner one of the same name hides.
    pub fn variables_in_scope(&self) -> impl Iterator<Item = &'a Variable> + use<'a> {
        let pc = self.frame.pc() as u32;
        self.frame.function().variables.iter().filter(move |variable| variable.scope.contains(&pc))
    }

    /// The local variables that can be named here, outermost first.
    pub fn locals(&self) -> Vec<(Name, Value<'a>)> {
        let mut visible: Vec<_> = self.variables_in_scope().collect();
        visible.sort_by_key(|variable| variable.scope.start);
        let values = visible.iter().map(|variable| (variable.name.clone(), self.local(variable)));
        values.collect::<IndexMap<_, _>>().into_iter().collect()
    }

    /// The variables of the frame's module instance.
    pub fn globals(&self) -> Vec<(Name, Value<'a>)> {
        let variables = self.frame.module().variables.iter();
        variables.map(|variable| (variable.name.clone(), self.global(variable))).collect()
    }

    /// The local variable that a name means here.
    pub fn find_local(&self, name: &str) -> Option<&'a Variable> {
        let named = self.variables_in_scope().filter(|variable| *variable.name == *name);
        named.max_by_key(|variable| variable.scope.start)
    }

    /// The variable that a name means here, local or global.
    pub fn variable(&self, name: &str) -> Option<Value<'a>> {
        let local =
            self.find_local(name).filter(|_| self.sees_locals).map(|variable| self.local(variable));
        let mut globals = self.frame.module().variables.iter();
        local.or_else(|| Some(self.global(globals.find(|variable| *variable.name == *name)?)))
    }

    /// The `con` that a name means here: one of this function's, or else the first in the file.
    pub fn constant(&self, name: &str) -> Option<&'a Datum> {
        let named = || self.frame.module().constants.iter().filter(|it| *it.name == *name);
        let here = self.frame.function().position.line..=self.code()[self.frame.pc()].position.line;
        named().rfind(|it| here.contains(&it.line)).or(named().next()).map(|it| &it.value)
    }

    /// The variable that fills a local slot: one in scope, or one that this statement declares.
    pub fn variable_in(&self, slot: u32) -> Option<&'a Variable> {
        let pc = self.frame.pc();
        let is_being_declared = |variable: &&Variable| {
            let before_scope = self.code().get(pc + 1..variable.scope.start as usize);
            before_scope.is_some_and(|code| !code.iter().any(|it| it.begins_statement))
        };
        let declared = self.frame.function().variables.iter().filter(is_being_declared);
        self.holder(self.variables_in_scope().chain(declared), slot)
    }

    /// The slots of each frame that is being built, outermost first, with the place of its `frame`.
    pub fn open_frames(&self) -> Vec<(usize, Vec<Value<'a>>)> {
        let leaves = |(ty, slots)| self.value(Typing::Declared(ty), slots, 0).leaves("");
        let frames = self.frame.open_frames().into_iter().map(|(pc, arguments)| {
            (pc, arguments.into_iter().flat_map(leaves).map(|(_, leaf)| leaf).collect())
        });
        frames.collect()
    }

    /// The one of `variables` that fills a slot.
    pub fn holder(
        &self,
        mut variables: impl Iterator<Item = &'a Variable>,
        slot: u32,
    ) -> Option<&'a Variable> {
        variables.find(|variable| {
            self.extent(variable.slot, Typing::Declared(variable.ty)).contains(&slot)
        })
    }

    /// The slots that a value fills.
    pub(super) fn extent(&self, start: u32, typing: Typing) -> Range<u32> {
        let width = match typing {
            Typing::Declared(ty) => self.frame.module().layout(ty).len() as u32,
            Typing::Bare(_) => 1,
        };
        start..start + width
    }
}

//! Constructors, `super`, and what a type says of an unknown value.

use std::sync::Arc;

use super::External;
use crate::eval::{At, Call, ClassId, Entry, Env, Kind, Machine, Model, Value};
use crate::ir::{Expr, ExprKind, Key};
use crate::typescript::find::{sdk, wrapper};
use crate::typescript::lower::CONSTRUCTOR;

/// `super` in the code of `class`.
pub struct Super {
    pub class: ClassId,
    pub this: Value,
}

impl Model for Super {
    fn member(&self, machine: &mut Machine<'_>, _: Value, name: &str, at: At) -> Option<Value> {
        machine.class_member(self.class, Some(self.class), self.this, name).or_else(|| {
            let base = machine.object(self.this)?.base?;
            Some(machine.member(base, name, at))
        })
    }

    fn call(&self, machine: &mut Machine<'_>, _: Value, call: &Call) -> Option<Value> {
        inherit(machine, self.class, self.this, call);
        Some(self.this)
    }
}

pub fn construct(machine: &mut Machine<'_>, class: ClassId, call: &Call) -> Value {
    let this = machine.new_instance(class, machine[class].at());
    set_up(machine, class, this, call);
    wrapper::note_object(machine, this);
    this
}

/// Runs what `class` does to make `this`.
fn set_up(machine: &mut Machine<'_>, class: ClassId, this: Value, call: &Call) {
    match machine.entry(machine[class].members, CONSTRUCTOR).map(|entry| entry.value) {
        Some(constructor) => _ = machine.call(constructor, this, call),
        None => _ = machine.nested(|machine| inherit(machine, class, this, call)),
    }
}

/// Runs the parent's constructor, and then sets the fields.
fn inherit(machine: &mut Machine<'_>, class: ClassId, this: Value, call: &Call) {
    let Kind::Object(object) = this.kind else { return };
    match machine[class].bases.first().copied().filter(|parent| !parent.is_nullish()) {
        Some(Value { kind: Kind::Class(parent), .. }) => set_up(machine, parent, this, call),
        Some(foreign) => {
            let made = machine.call(foreign, this, call);
            machine[object].open |= !made.is_certain() || made.is_nullish();
            machine[object].base = Some(made).filter(|made| !made.is_nullish());
        }
        None => {}
    }
    let (syntax, env) = (Arc::clone(&machine[class].syntax), machine[class].env);
    let env = machine.inner(env);
    machine.define(env, "this", this);
    for field in &syntax.fields {
        if let Some(default) = &field.default {
            let value = machine.eval(env, default);
            machine.put(object, Entry::new(field.name.name.clone(), env.at(field.name.range), value));
        }
    }
}

pub fn member(machine: &mut Machine<'_>, receiver: Value, name: &str) -> Option<Value> {
    match (receiver.kind, name) {
        (Kind::Object(id), "constructor") => {
            machine[id].class.map(|class| machine[class].at().value(Kind::Class(class)))
        }
        (Kind::Class(id), "name") => {
            let name = machine[id].syntax.name.clone()?;
            Some(machine.word(&name.name, machine[id].env.at(name.range)))
        }
        _ => None,
    }
}

/// `value instanceof class`, for a class of the project.
pub fn is_instance(machine: &Machine<'_>, value: Value, class: Value) -> Option<bool> {
    let (Kind::Class(class), true) = (class.kind, value.is_certain()) else { return None };
    let Some(object) = machine.object(value) else { return Some(false) };
    let is_it = object.class.is_some_and(|own| machine[own].lineage.contains(&class));
    (is_it || !object.open).then_some(is_it)
}

pub fn stand_in(machine: &mut Machine<'_>, env: Env, annotation: &Expr) -> Option<Value> {
    if let ExprKind::Record(record) = &annotation.kind {
        let entries = record.properties.iter().filter_map(|property| {
            let Key::Fixed(key) = &property.key else { return None };
            Some(Entry::new(key.name.clone(), At::NOWHERE, stand_in(machine, env, &property.value)?))
        });
        let entries: Vec<_> = entries.collect();
        return (!entries.is_empty()).then(|| machine.object_of(entries, true, env.at(record.range)));
    }
    let class = machine.eval(env, annotation);
    let Kind::Class(id) = class.kind else {
        let class = External::of(machine, class)?;
        return sdk::construct_server(machine, &class, &Call::unknown(At::NOWHERE));
    };
    let is_server =
        |&base: &Value| External::of(machine, base).is_some_and(|it| sdk::of_server_class(&it).is_some());
    if machine[id].foreign_bases.iter().any(is_server) {
        return machine.nested(|machine| machine.some_instance(class));
    }
    // Each instance of a tool's class is another tool, so none stands for the rest.
    let instance = machine.any_instance(id);
    let is_described = machine.own_member(instance, "description", At::NOWHERE).is_some()
        || machine[id].syntax.fields.iter().any(|field| field.name.name == "description");
    (!is_described).then_some(instance)
}

//! What a library's names and calls are, and the types that are made of them.

use std::rc::Rc;
use std::sync::Arc;

use crate::eval::{At, Call, Kind, Machine, Model, Root, Term, Value};
use crate::ir::{self, Name};

/// A subscripted type; `A | B` is one of `typing.Union`.
pub struct Generic {
    pub base: Value,
    pub arguments: Vec<Value>,
    /// The arguments as they are written, where there are several.
    pub written: Option<Arc<ir::List>>,
}

impl Model for Generic {
    fn member(&self, machine: &mut Machine<'_>, _: Value, name: &str, at: At) -> Option<Value> {
        Some(match name {
            "__args__" => machine.new_tuple(self.arguments.clone(), at),
            "__origin__" => self.base,
            _ => machine.nested(|machine| machine.member(self.base, name, at))?,
        })
    }

    fn call(&self, machine: &mut Machine<'_>, _: Value, call: &Call) -> Option<Value> {
        Some(machine.call(self.base, Value::UNKNOWN, call))
    }

    fn plain(&self) -> Option<Value> {
        matches!(self.base.kind, Kind::Class(_)).then_some(self.base)
    }
}

/// A type without its subscript.
pub fn unsubscripted(machine: &Machine<'_>, value: Value) -> Value {
    machine.model_ref::<Generic>(value).map_or(value, |generic| generic.base)
}

pub fn type_arguments(machine: &Machine<'_>, value: Value) -> Vec<Value> {
    machine.model_ref::<Generic>(value).map_or(Vec::new(), |generic| generic.arguments.clone())
}

/// Whether this is a dotted name outside the project, such as `pydantic.Field`, or a builtin.
pub fn is_library_name(machine: &Machine<'_>, value: Value) -> bool {
    let first = machine.lineage_of(value).take(16).find(|&step| machine.as_member(step).is_none());
    matches!(first.and_then(|first| machine.term(first)), Some(Term::Root(Root::Library(_))))
}

/// That name, or the one that it subscripts. A builtin has no dot.
pub fn library_path(machine: &Machine<'_>, value: Value) -> Option<String> {
    let value = unsubscripted(machine, value);
    is_library_name(machine, value).then(|| machine.path_of(value))?
}

/// The last part of that name.
pub fn library_name<'m>(machine: &'m Machine<'_>, value: Value) -> Option<&'m str> {
    let value = unsubscripted(machine, value);
    is_library_name(machine, value).then(|| Some(machine.as_member(value)?.1))?
}

pub fn is_ellipsis(machine: &Machine<'_>, value: Value) -> bool {
    library_name(machine, value) == Some("Ellipsis")
}

/// A call of a library's name.
pub struct Made {
    pub path: String,
    pub name: Name,
    pub call: Rc<Call>,
}

pub fn made(machine: &Machine<'_>, value: Value) -> Option<Made> {
    let (callee, call) = machine.as_result(value)?;
    Some(Made {
        name: library_name(machine, callee)?.into(),
        path: library_path(machine, callee)?,
        call: Rc::clone(call),
    })
}

/// The call, where this came from calling a library's name that ends in `name`.
pub fn made_by(machine: &Machine<'_>, value: Value, name: &str) -> Option<Rc<Call>> {
    let (callee, call) = machine.as_result(value)?;
    (library_name(machine, callee)? == name).then(|| Rc::clone(call))
}

/// The call of pydantic's `Field`, or of one of FastAPI's subclasses of it.
pub fn as_field(machine: &Machine<'_>, value: Value) -> Option<Rc<Call>> {
    let (callee, call) = machine.as_result(value)?;
    let name = library_name(machine, callee)?;
    (name == "Field" || machine.library_of(callee) == Some("fastapi") && name != "Depends")
        .then(|| Rc::clone(call))
}

/// What a call gives that has no effect and does not throw.
pub fn result_of(machine: &mut Machine<'_>, callee: Value, call: &Call) -> Value {
    machine.new_symbol(Term::Call(callee, Rc::new(call.clone())), call.at)
}

pub fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

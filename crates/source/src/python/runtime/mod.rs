//! Python's own behaviour: its builtins, the methods of its types, and as much of its standard
//! library as definitions and handlers are built with.

mod builtins;
pub mod class;
mod collection;
pub mod enums;
pub mod fields;
mod files;
pub mod function;
mod library;
mod operator;
pub mod packages;
pub mod signature;
pub mod syntax;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::import::{self, Resolver};
use super::symbols::{self, is_library_name};
use super::{lower, sdk};
use crate::eval::{At, Call, ClassId, Conventions, Env, Kind, Language, Machine, ModuleId, Root, Value};
use crate::ir::{self, Expr, Import, Operator};
use crate::{cache, data};
pub use builtins::is_type as is_builtin_type;

/// Up to here, a float holds every whole number.
pub const MAX_EXACT: f64 = ((1_u64 << 53) - 1) as f64;

const CONVENTIONS: Conventions = Conventions {
    empty_is_false: true,
    maps_yield_keys: true,
    has_undefined: false,
    words: ["True", "False", "None"],
};

pub struct Python<'f>(pub Resolver<'f>);

impl Language for Python<'_> {
    fn load(&self, path: &Path) -> Option<Arc<ir::Module>> {
        let file = self.0.files.read(path)?;
        Some(if super::LANGUAGE.owns(path) { cache::lowered(file, lower::lower) } else { data::module(file) })
    }

    fn imported_files(&self, from: &Path, import: &Import) -> Vec<PathBuf> {
        self.0.imported_files(from, import)
    }

    fn import(&self, machine: &mut Machine<'_>, import: &Import, at: At) -> Option<Value> {
        self.0.import(machine, import, at)
    }

    fn prepare(&self, machine: &mut Machine<'_>, _: ModuleId) {
        sdk::stdout::start_module(machine);
    }

    fn global(&self, machine: &mut Machine<'_>, name: &str, at: At) -> Value {
        let starred = match name {
            _ if builtins::is_builtin(name) => None,
            _ if name.starts_with("__") => packages::own_attribute(machine, name, at),
            _ => import::star_imported(machine, at.module, name, at),
        };
        match starred {
            Some(value) if self.is_shown_where_named(machine, value) => value.shown_at(at),
            Some(value) => value,
            None => machine.external("", name, at),
        }
    }

    /// A shared text, schema or `Field` is shown where it is defined; a number or a type, where it is used.
    fn is_shown_where_named(&self, machine: &Machine<'_>, value: Value) -> bool {
        match value.kind {
            Kind::Symbol(_) => is_library_name(machine, value),
            kind => {
                matches!(kind, Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::Float(_) | Kind::Class(_))
            }
        }
    }

    fn member(&self, machine: &mut Machine<'_>, receiver: Value, name: &str, at: At) -> Option<Value> {
        match receiver.kind {
            Kind::Function(id) => function::member(machine, id, receiver, name, at),
            Kind::Class(id) => class::member(machine, id, name, at),
            Kind::Symbol(_) => files::member(machine, receiver, name, at),
            Kind::Object(id) if !machine[id].is_map => {
                class::instance_member(machine, id, receiver, name, at)
            }
            _ => None,
        }
    }

    fn index(&self, machine: &mut Machine<'_>, receiver: Value, key: Value, at: At) -> Option<Value> {
        operator::index(machine, receiver, key, at)
    }

    fn items(&self, machine: &mut Machine<'_>, value: Value) -> Option<Vec<Value>> {
        match value.kind {
            Kind::Class(id) => enums::is_enum(machine, id).then(|| enums::members(machine, id)),
            Kind::Text(_) => text::characters(machine, value),
            _ => class::items(machine, value),
        }
    }

    fn call_method(
        &self,
        machine: &mut Machine<'_>,
        receiver: Value,
        name: &str,
        call: &Call,
    ) -> Option<Value> {
        match receiver.kind {
            Kind::List(id) => collection::list_method(machine, id, receiver, name, call),
            Kind::Object(id) if machine[id].is_map => {
                collection::dict_method(machine, id, receiver, name, call)
            }
            Kind::Object(_) => fields::instance_method(machine, receiver, name, call),
            Kind::Class(id) => fields::class_method(machine, id, name, call),
            _ if machine.is_text(receiver) => text::method(machine, receiver, name, call),
            // A part of a tool's arguments is JSON.
            _ if name == "get" && machine.root_of(receiver) == Some(&Root::Arguments) => {
                collection::get(machine, receiver, call)
            }
            _ => library::method(machine, receiver, name, call),
        }
    }

    fn call_symbol(&self, machine: &mut Machine<'_>, callee: Value, call: &Call) -> Option<Value> {
        if let Some(result) = sdk::call_presumed_server(machine, callee, call) {
            return Some(result);
        }
        let path = is_library_name(machine, callee).then(|| machine.path_of(callee))??;
        match machine.library_of(callee)? {
            "" if path.starts_with('%') => syntax::call(machine, &self.0, &path, call),
            "" if path.ends_with("Error") || path == "Exception" => {
                Some(symbols::result_of(machine, callee, call))
            }
            "" => builtins::call(machine, &path, call),
            "mcp" | "mcp_types" | "fastmcp" | "google" => sdk::call(machine, callee, &path, call),
            "logging" | "loguru" => sdk::stdout::note_logging(machine, &path, call),
            _ if symbols::last_part(&path) == "Field" => Some(symbols::result_of(machine, callee, call)),
            _ => library::call(machine, callee, &path, call),
        }
    }

    fn call_object(&self, machine: &mut Machine<'_>, object: Value, call: &Call) -> Option<Value> {
        class::call_special(machine, object, "__call__", call)
    }

    fn construct(&self, machine: &mut Machine<'_>, class: ClassId, call: &Call) -> Value {
        class::construct(machine, class, call)
    }

    fn operate(
        &self,
        machine: &mut Machine<'_>,
        operator: Operator,
        sides: [Value; 2],
        at: At,
    ) -> Option<Value> {
        operator::operate(machine, operator, sides, at)
    }

    fn stand_in(&self, machine: &mut Machine<'_>, env: Env, annotation: &Expr) -> Option<Value> {
        class::stand_in(machine, env, annotation)
    }

    /// A server is often one command of a program that has many.
    fn patience(&self) -> usize {
        30_000
    }

    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }
}

/// The same call without its first `count` arguments.
pub fn shifted(call: &Call, count: usize) -> Call {
    let given = call.arguments.iter().take(count).take_while(|it| !(it.maybe && it.is_unknown())).count();
    Call { arguments: call.arguments[given..].into(), ..call.clone() }
}

fn none(call: &Call) -> Value {
    call.at.value(Kind::Null)
}

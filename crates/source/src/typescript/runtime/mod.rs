//! What the shared evaluator leaves to JavaScript: modules, constructors and built-ins.

mod class;
mod files;
mod global;
mod list;
mod module;
mod pick;
mod promise;
mod replace;
mod string;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

pub use module::ASSUMED_ZOD;
pub use pick::expanded;
pub use replace::Regex;

use super::find::{note_printing_library, sdk, wrapper};
use super::project::{Project, package_name};
use super::schemas::{arktype, typebox, valibot};
use super::vocabulary::is_look_alike_library;
use super::{emit, lower, zod};
use crate::cache;
use crate::eval::{At, Call, ClassId, Conventions, Env, Kind, Language, Machine, Term, Value};
use crate::ir::{self, Expr, Import, Name};

pub struct JavaScript<'f> {
    pub project: Rc<Project<'f>>,
}

/// A global, or something that a library exports: known by name alone.
pub struct External {
    /// A specifier; empty for a global.
    pub library: Name,
    /// The last name on the way to it, and the one before.
    pub name: Name,
    pub parent: Name,
}

impl External {
    pub fn of(machine: &Machine<'_>, value: Value) -> Option<Self> {
        let library = machine.library_of(value)?.into();
        let mut names = Vec::new();
        for step in machine.lineage_of(value) {
            match machine.term(step)? {
                Term::Member(_, name) => names.push(name),
                Term::Root(_) => {}
                _ => return None,
            }
        }
        let [name, parent] =
            [0, 1].map(|index| names.get(index).map(|&name| name.clone()).unwrap_or_default());
        Some(Self { library, name, parent })
    }
}

impl Language for JavaScript<'_> {
    fn load(&self, path: &Path) -> Option<Arc<ir::Module>> {
        Some(cache::lowered(self.project.file(path)?, lower::lower))
    }

    fn imported_files(&self, from: &Path, import: &Import) -> Vec<PathBuf> {
        self.project.resolve(from, &import.specifier).into_iter().collect()
    }

    fn import(&self, machine: &mut Machine<'_>, import: &Import, at: At) -> Option<Value> {
        module::import(machine, &self.project, import, at)
    }

    fn global(&self, machine: &mut Machine<'_>, name: &str, at: At) -> Value {
        match name {
            "this" => at.unknown(),
            // An excerpt may leave out its imports.
            "z" => module::imported(machine, "zod", Some("z"), at),
            _ => machine.external("", name, at),
        }
    }

    fn member(&self, machine: &mut Machine<'_>, receiver: Value, name: &str, at: At) -> Option<Value> {
        let count = match (receiver.kind, name) {
            (Kind::List(_), "length" | "size") => machine.length(receiver)?,
            (Kind::Object(id), "size") if machine[id].is_map => machine.length(receiver)?,
            (Kind::Text(_), "length") => machine.str(receiver)?.encode_utf16().count(),
            (Kind::Object(_) | Kind::Class(_), _) => return class::member(machine, receiver, name),
            _ => return None,
        };
        Some(at.value(Kind::Number(count as f64)))
    }

    fn index(&self, _: &mut Machine<'_>, receiver: Value, key: Value, at: At) -> Option<Value> {
        let is_before_start = matches!(receiver.kind, Kind::List(_) | Kind::Text(_)) && key.number()? < 0.0;
        is_before_start.then(|| at.value(Kind::Undefined))
    }

    fn call_method(
        &self,
        machine: &mut Machine<'_>,
        receiver: Value,
        name: &str,
        call: &Call,
    ) -> Option<Value> {
        let is_callable = matches!(receiver.kind, Kind::Function(_)) || machine.as_member(receiver).is_some();
        match (receiver.kind, name) {
            (_, "bind") if is_callable && call.arguments.len() <= 1 => {
                Some(machine.bind_this(receiver, call.argument(0)))
            }
            (_, "call" | "apply") if is_callable => global::forwarded(machine, receiver, name, call),
            (_, "then" | "catch" | "finally") => promise::method(machine, receiver, name, call),
            (Kind::List(id), _) => list::method(machine, id, receiver, name, call),
            (Kind::Text(_) | Kind::Number(_), _) => string::method(machine, receiver, name, call),
            (Kind::Object(id), _) if machine[id].is_map => {
                list::map_method(machine, id, receiver, name, call)
            }
            (Kind::Object(_), "hasOwnProperty") => {
                Some(global::has(machine, receiver, call.argument(0), call.at))
            }
            _ => None,
        }
    }

    fn call_symbol(&self, machine: &mut Machine<'_>, callee: Value, call: &Call) -> Option<Value> {
        if machine.library_of(callee).is_some_and(|library| is_look_alike_library(package_name(library))) {
            call.values().for_each(|argument| wrapper::mark_look_alike(machine, argument));
            return None;
        }
        if let Some(function) = External::of(machine, callee)
            && let Some(result) = call_external(machine, callee, &function, call)
        {
            return Some(result);
        }
        let (receiver, name) =
            machine.as_member(callee).map(|(receiver, name)| (receiver, Name::from(name)))?;
        call_by_name(machine, receiver, &name, call)
    }

    fn construct(&self, machine: &mut Machine<'_>, class: ClassId, call: &Call) -> Value {
        class::construct(machine, class, call)
    }

    fn list_text(&self, machine: &mut Machine<'_>, list: Value) -> Option<Value> {
        let Kind::List(id) = list.kind else { return None };
        let is_flat = machine[id].items.iter().all(|item| item.is_scalar());
        is_flat.then(|| list::method(machine, id, list, "toString", &Call::implicit(&[], list.at)))?
    }

    fn stand_in(&self, machine: &mut Machine<'_>, env: Env, annotation: &Expr) -> Option<Value> {
        class::stand_in(machine, env, annotation)
    }

    fn record_made(&self, machine: &mut Machine<'_>, record: Value, _: Option<Value>) -> Value {
        wrapper::note_object(machine, record);
        record
    }

    fn call_made(&self, machine: &mut Machine<'_>, name: &str, call: &Call, result: Value) -> Value {
        if call.is_new() {
            // A function that serves as a class is not followed.
            return if result.is_nullish() { machine.mixture(&call.arguments, call.at) } else { result };
        }
        wrapper::note_call(machine, name, call);
        // A schema from a helper is shown, and extended, where the helper is called.
        if zod::zod_of(machine, result).is_some() { result.shown_at(call.at) } else { result }
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            empty_is_false: false,
            maps_yield_keys: false,
            has_undefined: true,
            words: ["true", "false", "null"],
        }
    }
}

fn call_external(
    machine: &mut Machine<'_>,
    callee: Value,
    function: &External,
    call: &Call,
) -> Option<Value> {
    let (first, name) = (call.argument(0), function.name.as_str());
    if let Some(data) = files::call(machine, function, call) {
        return Some(data);
    }
    match (package_name(&function.library), name) {
        ("", _) => {
            global::call(machine, callee, function, call).or_else(|| sdk::construct(machine, function, call))
        }
        ("process", "exit") => Some(machine.halt()),
        ("@sinclair/typebox" | "typebox", _) => typebox::function(machine, function, call),
        ("valibot" | "@valibot/valibot", _) => valibot::function(machine, name, call),
        ("@valibot/to-json-schema", _) => valibot::convert(machine, name, call),
        ("arktype", _) => arktype::function(machine, function, call),
        ("dotenv" | "pino", _) => {
            note_printing_library(machine, function, call);
            None
        }
        ("zod", _) => zod::function(machine, function, call),
        ("zod-to-json-schema", _) => emit::convert(machine, first, call.argument(1), "zodToJsonSchema"),
        (_, "toJsonSchemaCompat") => emit::convert(machine, first, call.argument(1), name),
        ("dedent" | "ts-dedent" | "strip-indent", _) => string::dedented(machine, first, call.at),
        _ => sdk::construct(machine, function, call).or_else(|| sdk::function(machine, function, call)),
    }
}

/// What a method's name tells where its receiver is unknown.
fn call_by_name(machine: &mut Machine<'_>, receiver: Value, name: &str, call: &Call) -> Option<Value> {
    match name {
        "map" | "flatMap" | "forEach" if machine.closure(call.argument(0)).is_some() => {
            let item = machine.any_item_of(receiver);
            machine.note_use(item);
            let mapped = machine.mapped(&[item], call.argument(0));
            let mapped = if name == "flatMap" { machine.flattened(&mapped) } else { mapped };
            let is_blank = mapped.iter().all(|item| item.is_unknown()) && !machine.is_tracing();
            Some(if is_blank { machine.mixture(&mapped, call.at) } else { machine.new_list(mapped, call.at) })
        }
        _ if machine.is_tracing() => None,
        "describe" | "optional" | "nullable" | "nullish" => {
            zod::method_of_unknown(machine, receiver, name, call)
        }
        _ => {
            sdk::register_on_unknown(machine, name, call);
            None
        }
    }
}

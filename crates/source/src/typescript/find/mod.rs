//! Finding what a package registers.

mod handler;
pub mod sdk;
mod stdout;
pub mod wrapper;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use toolvet_core::SubjectKind;
use toolvet_core::fault::typescript::Printer;

pub use handler::handler_of;
pub use stdout::{note_printing_library, stdout_writes};

use super::runtime::expanded;
use crate::eval::{At, Machine, ModelId, ObjectId, Value};
use crate::ir;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sdk {
    /// `@modelcontextprotocol/sdk`.
    First,
    /// `@modelcontextprotocol/server`.
    Second,
    FastMcp,
}

/// How a definition gets to the wire.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// Through a server object of an SDK.
    Sdk(Sdk),
    /// Through a method that is named like an SDK's, on an object that could not be followed.
    Alike(Sdk),
    /// As it is, from a list handler.
    Listed,
    /// Through a project's own layer, which could not be followed and may change it.
    Wrapper,
}

#[derive(Clone)]
pub struct Registration {
    pub kind: SubjectKind,
    pub route: Route,
    pub name: Value,
    /// A resource's URI or template.
    pub uri: Value,
    /// An object with the rest, under the keys that the route expects.
    pub fields: Value,
    /// A call of `.tool`, `.prompt` or `.resource`.
    pub positional: Option<Arc<ir::Call>>,
    /// The call that registers it, where there is one.
    pub statement: At,
    /// Tells servers apart: namesakes on different ones are not duplicates.
    pub server: Option<ModelId>,
    pub conditional: bool,
    /// The function that the SDK calls for it.
    pub handler: Value,
    /// Made with `registerToolTask`.
    pub is_task: bool,
    /// The function that it was made under, where nothing was seen to call that.
    pub entered: Option<At>,
}

impl Registration {
    fn tool(route: Route, name: Value, fields: Value) -> Self {
        Self {
            kind: SubjectKind::Tool,
            route,
            name,
            uri: Value::UNDEFINED,
            fields,
            positional: None,
            statement: At::NOWHERE,
            server: None,
            conditional: false,
            handler: Value::UNDEFINED,
            is_task: false,
            entered: None,
        }
    }
}

#[derive(Default)]
pub struct Found {
    pub registrations: Vec<Registration>,
    /// What looks like a tool, each with the object that it was read from.
    candidates: Vec<(Registration, Value)>,
    /// List handlers, with their servers.
    listers: Vec<(SubjectKind, Value, Option<ModelId>)>,
    /// What answers `tools/call`, on each server.
    dispatchers: Vec<(Value, Option<ModelId>)>,
    /// Handed to a library that has nothing to do with MCP.
    look_alikes: FxHashSet<ObjectId>,
    /// The calls of libraries that print.
    printers: Vec<(At, Printer)>,
    /// The functions that answer requests.
    handlers: Vec<Value>,
    /// Whether something was registered whose name could not be told.
    pub unresolved: bool,
    /// The name and the options of the first server.
    pub server: Option<(Value, Value)>,
    /// The SDK to assume for a server that could not be followed.
    pub likely: Option<Sdk>,
}

/// Calls the list handlers. They run last, when all that they may list has been made.
pub fn run_listers(machine: &mut Machine<'_>) {
    for (kind, lister, server) in std::mem::take(&mut machine.state::<Found>().listers) {
        machine.at_top(|machine| machine.task(|machine| list(machine, kind, lister, server)));
    }
}

fn list(machine: &mut Machine<'_>, kind: SubjectKind, lister: Value, server: Option<ModelId>) {
    let result = machine.apply(lister, Value::UNKNOWN, &[Value::ANY_ITEMS]);
    let (list, items) = machine.at_top(|machine| {
        let list = machine.get(result, kind.list_key());
        let items = machine.items(list.present());
        (list, expanded(machine, &items))
    });
    // An empty list of tools is filled by code that was not followed.
    if items.is_empty() && kind == SubjectKind::Tool {
        note_unread(machine, kind, lister.at, list);
    }
    for item in items {
        let name = machine.get(item, "name");
        let listed = Registration::tool(Route::Listed, name, item.present());
        register(machine, Registration { kind, server, conditional: item.maybe, ..listed }, lister.at);
    }
}

fn note_unread(machine: &mut Machine<'_>, kind: SubjectKind, at: At, value: Value) {
    machine.state::<Found>().unresolved = true;
    // Resources are data, which servers commonly list at run time.
    if matches!(kind, SubjectKind::Tool | SubjectKind::Prompt) {
        machine.note_unread(at, value);
    }
}

/// `at` is the call or the list handler.
fn register(machine: &mut Machine<'_>, mut registration: Registration, at: At) {
    // One registration is one definition, so of several names the first that is known is taken.
    let mut names = machine.choices(registration.name.present());
    let is_open =
        registration.route == Route::Listed || machine.object(registration.fields).is_some_and(|it| it.open);
    if is_open && names.iter().any(|name| name.is_unknown()) {
        // All of it may be something else.
        names.clear();
    }
    let exact = names.iter().copied().find(|&name| machine.str(name).is_some());
    let is_worded = |&name: &Value| machine.text_of(name).is_some() && machine.truthy(name) == Some(true);
    let name = exact.or_else(|| names.iter().copied().find(is_worded).filter(|_| !machine.is_repeating()));
    match name {
        Some(name) => {
            (registration.name, registration.conditional) =
                (name, registration.conditional || names.len() > 1);
            registration.entered = machine.entered();
            let found = machine.state::<Found>();
            found.registrations.push(registration);
            found.unresolved |= exact.is_none() || names.len() > 1;
            machine.note_find();
        }
        None if machine.is_repeating() => {}
        None => note_unread(machine, registration.kind, at, registration.name),
    }
}

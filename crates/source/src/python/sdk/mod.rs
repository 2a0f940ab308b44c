//! A model of the SDKs: what their calls declare, and what they would then send.

mod adk;
mod catalog;
mod function;
mod handler;
mod low_level;
mod notes;
mod output;
mod recognise;
mod server;
mod signature;
pub mod stdout;
pub mod version;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::fault::python::Fault;
use toolvet_core::{Fact, Json, SourceFile, SubjectKind};

use super::json;
use super::symbols::last_part;
use crate::eval::{At, Call, Entry, Machine, Model, Moment, Value};
use crate::handler::Handler;
pub use catalog::into_reading;
pub use low_level::Message;
pub use recognise::{adopt_own_server, call_presumed_server, inherited_server, server_of_type};
use version::{Requirement, Sdk};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ServerId(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ComponentId(usize);

/// All that the code has declared so far.
#[derive(Default)]
struct Registry {
    root: PathBuf,
    /// The file whose header may list the dependencies.
    script: Option<Arc<SourceFile>>,
    servers: Vec<Server>,
    components: Vec<Component>,
    /// The components that were surely taken off a server, or replaced by a changed copy.
    removed: FxHashSet<ComponentId>,
    /// Each with its server, and what it lists.
    list_handlers: Vec<(ServerId, SubjectKind, Value)>,
    /// About no one subject.
    facts: Vec<Fact>,
    /// One fact says so for the whole package.
    lacks_api: bool,
    /// Components are hidden or changed in a way that is not followed.
    incomplete: bool,
    requirements: FxHashMap<&'static str, Option<Requirement>>,
}

struct Server {
    sdk: Sdk,
    /// As in the result of `initialize`.
    info: Json,
    /// Each component, and whether it is added only under some condition.
    entries: Vec<(ComponentId, bool)>,
    mounts: Vec<Mount>,
    /// When it was made, and in the search for what; `None` for one that is known only by a parameter or a name.
    made: Option<(Moment, Option<At>)>,
    /// Nothing shows which SDK it is from, so it is not blamed for what that SDK would refuse.
    is_guessed: bool,
    /// What answers for the tools that are written out.
    dispatcher: Option<Handler>,
}

struct Mount {
    server: ServerId,
    prefix: Json,
    renames: Json,
}

/// A tool, a prompt or a resource.
struct Component {
    kind: SubjectKind,
    /// The call that makes it.
    at: At,
    /// For one that is written out: the value that gives its definition, once the program has run.
    written: Option<Value>,
    /// Null for one that turns out to have no content.
    definition: Json,
    variants: Vec<Json>,
    facts: Vec<Fact>,
    is_assumed: bool,
    /// A server class of the project's own derives its schema, in a way that was not read.
    has_own_generator: bool,
    /// The function that answers for a tool, and what it is given.
    code: Option<(Value, handler::Inputs)>,
}

/// What an SDK has made of a function.
struct Registered {
    id: ComponentId,
    /// What code may read back from it.
    attributes: Vec<Entry>,
}

impl Model for Registered {
    fn member(&self, _: &mut Machine<'_>, _: Value, name: &str, _: At) -> Option<Value> {
        self.attributes.iter().rfind(|entry| entry.key == name).map(|entry| entry.value)
    }

    fn assign(&self, machine: &mut Machine<'_>, key: Value, _: Value) {
        let Some(name) = machine.key_of(key).filter(|_| !machine.is_tracing()) else { return };
        let key = if name == "parameters" { "inputSchema".into() } else { low_level::wire_name(&name) };
        let component = &mut registry(machine)[self.id];
        if component.definition.get(&key).is_some()
            || ["annotations", "description", "title"].contains(&key.as_str())
        {
            component.definition.set(&key, Json::UNKNOWN);
            component.variants.clear();
        }
    }
}

macro_rules! index_by {
    ($id:ty, $table:ident, $item:ty) => {
        impl std::ops::Index<$id> for Registry {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0]
            }
        }

        impl std::ops::IndexMut<$id> for Registry {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0]
            }
        }
    };
}

index_by!(ServerId, servers, Server);
index_by!(ComponentId, components, Component);

fn registry<'m>(machine: &'m mut Machine<'_>) -> &'m mut Registry {
    machine.state()
}

pub fn begin(machine: &mut Machine<'_>, root: &Path, script: Option<Arc<SourceFile>>) {
    *registry(machine) = Registry { root: root.into(), script, ..Registry::default() };
}

/// A call of one of an SDK's functions or classes.
pub fn call(machine: &mut Machine<'_>, callee: Value, path: &str, call: &Call) -> Option<Value> {
    let name = last_part(path);
    if machine.is_tracing() {
        return None;
    }
    if path.starts_with("google.") {
        return adk::call(machine, name, call);
    }
    if let Some(server) = server::new(machine, path, call) {
        return Some(server);
    }
    match name {
        "stdio_server" => stdout::note_run(machine, Some(true), call.at),
        "SseServerTransport" | "StreamableHTTPSessionManager" => {
            stdout::note_run(machine, Some(false), call.at)
        }
        "from_function" => return server::unattached(machine, path, call),
        "tool" | "prompt" | "resource" => return Some(server::decorator(machine, None, name, call)),
        "from_openapi" | "from_fastapi" | "as_proxy" | "create_proxy" => {
            machine.note_unread(call.at, callee);
            return server::new(machine, "fastmcp.FastMCP", &Call::unknown(call.at));
        }
        _ if !path.starts_with("fastmcp") && path.matches('.').count() < 4 => {
            return Message::make(machine, name, call);
        }
        _ => {}
    }
    None
}

pub fn fact(machine: &mut Machine<'_>, at: At, fault: Fault) -> Fact {
    Fact::new(toolvet_core::fault::Fault::Python(fault), json::anchor(machine, at, None))
}

fn requirement(machine: &mut Machine<'_>, name: &'static str) -> Option<Requirement> {
    let files = machine.files;
    let Registry { root, script, requirements, .. } = registry(machine);
    requirements
        .entry(name)
        .or_insert_with(|| version::requirement(name, root, script.as_ref(), files))
        .clone()
}

fn fastmcp(machine: &mut Machine<'_>) -> Sdk {
    Sdk::Fastmcp(requirement(machine, "fastmcp").map_or(version::NEWEST, |found| found.version))
}

/// The official SDK, where the code works with only one major version of it.
fn official(machine: &mut Machine<'_>, major: u32) -> Sdk {
    let installed = requirement(machine, "mcp").map(|found| found.version);
    Sdk::Official(installed.filter(|version| version.0 == major).unwrap_or((major, u32::MAX)))
}

/// For code that does not show which SDK it uses.
fn likely_sdk(machine: &mut Machine<'_>) -> Sdk {
    match (registry(machine).servers.first().map(|server| server.sdk), requirement(machine, "mcp")) {
        (Some(sdk), _) => sdk,
        _ if requirement(machine, "fastmcp").is_some() => fastmcp(machine),
        (None, Some(mcp)) if mcp.version != version::NEWEST => Sdk::Official(mcp.version),
        _ => official(machine, 1),
    }
}

impl Component {
    fn new(kind: SubjectKind, at: At) -> Self {
        let (written, definition, variants, facts, is_assumed, has_own_generator, code) = Default::default();
        Self { kind, at, written, definition, variants, facts, is_assumed, has_own_generator, code }
    }

    fn add(self, machine: &mut Machine<'_>) -> ComponentId {
        machine.note_find();
        let components = &mut registry(machine).components;
        components.push(self);
        ComponentId(components.len() - 1)
    }
}

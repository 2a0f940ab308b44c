//! A model of the SDKs: what their calls declare, and what they would then send.

mod catalog;
mod function;
mod low_level;
mod output;
mod server;
mod signature;
mod stdout;
pub mod version;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::{Anchor, Fact, FactKind, Json, SubjectKind};

use super::eval::Interpreter;
use super::schema::Note;
use super::value::{Args, At, Value};
use version::{Requirement, Sdk};

/// All that the code has declared so far.
#[derive(Default)]
pub struct Registry<'a> {
    servers: Vec<Server>,
    components: Vec<Component<'a>>,
    /// The components that `remove_tool` surely took off a server.
    removed: FxHashSet<usize>,
    /// Each with its server, and what it lists.
    list_handlers: Vec<(usize, SubjectKind, Value<'a>)>,
    /// About no one subject.
    facts: Vec<Fact>,
    /// By the anchor of the property that they are about.
    pub notes: FxHashMap<Anchor, Vec<Note>>,
    /// Something was declared that could not be followed.
    incomplete: bool,
    requirements: FxHashMap<&'static str, Option<Requirement>>,
    /// The writes to standard output that have certainly happened by now.
    pub printed: Vec<At<'a>>,
    stdout: stdout::Evidence<'a>,
}

struct Server {
    sdk: Sdk,
    /// As in the result of `initialize`.
    info: Json,
    /// Each component, and whether it is added only under some condition.
    entries: Vec<(usize, bool)>,
    mounts: Vec<Mount>,
    /// The doubt under which it was made; `None` for one that is known only by a parameter or a name.
    doubt: Option<u32>,
    /// Nothing shows which SDK it is from, so it is not blamed for what that SDK would refuse.
    is_guessed: bool,
}

struct Mount {
    server: usize,
    prefix: Json,
    renames: Json,
}

struct Component<'a> {
    kind: SubjectKind,
    definition: Json,
    facts: Vec<Fact>,
    args: Args<'a>,
}

impl<'a> Interpreter<'a> {
    pub fn fact(&mut self, kind: FactKind, at: At<'a>, message: String, help: &str) -> Fact {
        Fact { help: Some(help.into()), ..Fact::new(kind, self.anchor(at, None), message) }
    }

    fn requirement(&mut self, name: &'static str) -> Option<Requirement> {
        let script = self.modules.first().map(|at| &at.module.file);
        let find = || version::requirement(name, self.root, script, self.files);
        self.registry.requirements.entry(name).or_insert_with(find).clone()
    }

    fn fastmcp(&mut self) -> Sdk {
        Sdk::Fastmcp(self.requirement("fastmcp").map_or(version::NEWEST, |found| found.version))
    }

    /// The official SDK, where the code works with only one major version of it.
    fn official(&mut self, major: u32) -> Sdk {
        let installed = self.requirement("mcp").map(|found| found.version);
        Sdk::Official(installed.filter(|version| version.0 == major).unwrap_or((major, u32::MAX)))
    }

    /// For code that does not show which SDK it uses.
    fn likely_sdk(&mut self) -> Sdk {
        match (self.registry.servers.first().map(|server| server.sdk), self.requirement("mcp")) {
            (Some(sdk), _) => sdk,
            _ if self.requirement("fastmcp").is_some() => self.fastmcp(),
            (None, Some(mcp)) if mcp.version != version::NEWEST => Sdk::Official(mcp.version),
            _ => self.official(1),
        }
    }

    fn add_component(&mut self, component: Component<'a>) -> usize {
        self.registry.components.push(component);
        self.registry.components.len() - 1
    }

    pub fn component_attribute(&self, component: usize, name: &str) -> Option<Value<'a>> {
        self.registry.components[component].args.named(name).cloned()
    }

    pub fn forget_component_field(&mut self, component: usize, name: &str) {
        let key = if name == "parameters" { "inputSchema".into() } else { low_level::wire_name(name) };
        self.registry.components[component].definition.set(&key, Json::UNKNOWN);
    }
}

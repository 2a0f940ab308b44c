//! Servers, and the calls that add to them.

use toolvet_core::fault::python::{Api, Fault};
use toolvet_core::{FactKind, Json, SubjectKind};

use super::version::Sdk;
use super::{
    ComponentId, Mount, Registered, Registry, Server, ServerId, fact, fastmcp, function, low_level, official,
    registry, requirement, stdout,
};
use crate::eval::{At, Call, Kind, Machine, Model, Value};
use crate::ir::{Binding, Name};
use crate::python::json;
use crate::python::runtime::function::{Partial, one_wrapper, property, wrapped_chain};
use crate::python::runtime::shifted;
use crate::python::symbols::last_part;

pub const DECLARING: &[&str] =
    &["tool", "add_tool", "prompt", "add_prompt", "resource", "add_resource", "add_template"];

/// The methods that hide or change components in ways that are not followed.
const UNFOLLOWED: &[&str] = &["add_transform", "add_tool_transformation", "remove_tool", "disable"];

/// Where fastmcp's own decorators leave what they have made of a function.
const MARK: &str = "__fastmcp__";

/// A server as a value.
pub struct Handle(pub(super) ServerId);

/// What `server.tool(...)` gives, which waits for a function. fastmcp's own `tool` has no server.
struct Decorator {
    server: Option<ServerId>,
    method: Name,
    options: Call,
}

impl Model for Handle {
    fn member(&self, _: &mut Machine<'_>, this: Value, name: &str, _: At) -> Option<Value> {
        (name == "local_provider").then_some(this)
    }

    fn call_method(&self, machine: &mut Machine<'_>, _: Value, name: &str, call: &Call) -> Option<Value> {
        (!machine.is_tracing()).then(|| call_method(machine, self.0, name, call))?
    }
}

impl Model for Decorator {
    fn call(&self, machine: &mut Machine<'_>, _: Value, call: &Call) -> Option<Value> {
        let function = call.argument(0);
        if !machine.is_tracing() {
            self.apply(machine, function);
        }
        Some(function)
    }
}

impl Decorator {
    fn apply(&self, machine: &mut Machine<'_>, function: Value) {
        match self.server {
            Some(server) if DECLARING.contains(&self.method.as_str()) => {
                register(machine, server, &self.method, function, &self.options);
            }
            Some(server) => {
                check_major(machine, Api::LowLevelDecorators, &self.options);
                low_level::add_handler(machine, server, &self.method, function, false);
            }
            None => {
                // A method is added once it is bound.
                let is_method = wrapped_chain(machine, function).iter().any(|&it| {
                    machine.closure(it).is_some_and(|it| it.class.is_some() && it.binding != Binding::Static)
                });
                let bound = if is_method { machine.bind_this(function, Value::UNKNOWN) } else { function };
                let sdk = fastmcp(machine);
                if let Some(component) =
                    function::register(machine, sdk, kind_of(&self.method), bound, &self.options)
                {
                    machine.set_member(function, MARK, self.options.at, component);
                }
            }
        }
    }
}

/// The SDK of the server class with this dotted name.
pub(super) fn sdk_of(machine: &mut Machine<'_>, path: &str) -> Option<Sdk> {
    match (path.split('.').next()?, last_part(path)) {
        ("fastmcp", "FastMCP" | "LocalProvider") => Some(fastmcp(machine)),
        ("mcp", "FastMCP" | "Server") => Some(official(machine, 1)),
        ("mcp", "MCPServer") => Some(official(machine, 2)),
        _ => None,
    }
}

pub fn new(machine: &mut Machine<'_>, path: &str, call: &Call) -> Option<Value> {
    let has_handlers = call.named.iter().any(|keyword| keyword.key.starts_with("on_list_"));
    let sdk =
        if has_handlers && path.ends_with(".Server") { official(machine, 2) } else { sdk_of(machine, path)? };
    let server = add(machine, sdk, true, false);
    match last_part(path) {
        "FastMCP" if sdk.is_official() => check_major(machine, Api::FastMcp, call),
        "MCPServer" => check_major(machine, Api::McpServer, call),
        _ => {}
    }
    if sdk.is_official() && last_part(path) != "Server" {
        stdout::note_root_logger(machine);
    }
    read_constructor(machine, server, call);
    Some(machine.new_model(Handle(server), call.at))
}

pub(super) fn add(machine: &mut Machine<'_>, sdk: Sdk, is_seen: bool, is_guessed: bool) -> ServerId {
    machine.note_find();
    let (made, info) = (is_seen.then(|| (machine.now(), machine.entered())), Json::empty_object());
    let servers = &mut registry(machine).servers;
    servers.push(Server {
        sdk,
        info,
        entries: Vec::new(),
        mounts: Vec::new(),
        made,
        is_guessed,
        dispatcher: None,
    });
    ServerId(servers.len() - 1)
}

pub(super) fn read_constructor(machine: &mut Machine<'_>, server: ServerId, call: &Call) {
    if let Some(name) = call.get(0, "name").filter(|&name| machine.str(name).is_some()) {
        let info = Json { partial: true, ..Json::object([("name", json::of(machine, name))]) };
        registry(machine)[server].info.set("serverInfo", info);
    }
    for keyword in call.named.iter().filter(|keyword| !keyword.value.is_nullish()) {
        match keyword.key.as_str() {
            "instructions" => {
                let instructions = json::of(machine, keyword.value);
                registry(machine)[server].info.set("instructions", instructions);
            }
            "tools" => {
                for tool in machine.items(keyword.value) {
                    machine.perhaps(tool.maybe, |machine| {
                        register(
                            machine,
                            server,
                            "tool",
                            tool.present(),
                            &Call::implicit(&[], keyword.key_at),
                        );
                        Value::UNDEFINED
                    });
                }
            }
            "providers" => {
                machine.items(keyword.value).into_iter().for_each(|it| provide(machine, server, it, call))
            }
            "transforms" => registry(machine).incomplete = true,
            name if let Some(name) = name.strip_prefix("on_") => {
                low_level::add_handler(machine, server, name, keyword.value, true)
            }
            _ => {}
        }
    }
}

/// Reports an API that the installed major version of `mcp` does not have.
fn check_major(machine: &mut Machine<'_>, api: Api, call: &Call) {
    let Some(found) = requirement(machine, "mcp").filter(|found| found.version.0.min(2) != api.major())
    else {
        return;
    };
    // fastmcp brings its own bound, and code that names both APIs has a fallback.
    let text = machine.syntax(call.at.module).map_or("", |module| module.file.text());
    if text.contains("mcp.server.fastmcp") && text.contains("mcp.server.mcpserver")
        || requirement(machine, "fastmcp").is_some()
    {
        return;
    }
    let manifest = found.span.file.path().file_name().unwrap_or_default().to_string_lossy().into();
    if !std::mem::replace(&mut registry(machine).lacks_api, true) {
        let callee = call.syntax.as_ref().map_or(call.at, |syntax| call.at.on(syntax.callee.range));
        let fact = fact(machine, callee, Fault::MissingApi { manifest, api });
        registry(machine).facts.push(fact);
    }
}

pub(super) fn call_method(
    machine: &mut Machine<'_>,
    server: ServerId,
    method: &str,
    call: &Call,
) -> Option<Value> {
    match method {
        "tool" | "prompt" | "resource" | "call_tool" => {
            return Some(decorator(machine, Some(server), method, call));
        }
        _ if method.starts_with("list_") && call.arguments.is_empty() => {
            return Some(decorator(machine, Some(server), method, call));
        }
        _ if DECLARING.contains(&method) => {
            let named =
                || ["fn", "tool", "prompt", "resource", "template"].iter().find_map(|name| call.option(name));
            let added = call.arguments.first().map(|it| it.present()).or_else(named).or(call.more_named);
            register(machine, server, method, added.unwrap_or(call.at.unknown()), &without_function(call));
        }
        "__init__" => read_constructor(machine, server, call),
        "remove_tool" if remove_tool(machine, server, call) => {}
        "mount" | "import_server" => mount(machine, server, call),
        "add_provider" => provide(machine, server, call.argument(0), call),
        "run" | "run_async" => stdout::note_transport(machine, call),
        "run_stdio_async" => stdout::note_run(machine, Some(true), call.at),
        _ if method.contains("http") || method.contains("sse") => {
            stdout::note_run(machine, Some(false), call.at)
        }
        _ => registry(machine).incomplete |= UNFOLLOWED.contains(&method),
    }
    None
}

/// `method(...)`, which is a decorator, or `method(function, ...)`.
pub(super) fn decorator(
    machine: &mut Machine<'_>,
    server: Option<ServerId>,
    method: &str,
    call: &Call,
) -> Value {
    let is_function = |&value: &Value| match value.kind {
        Kind::Model(_) => {
            machine.model_ref::<Partial>(value).is_some() || machine.model_ref::<Registered>(value).is_some()
        }
        Kind::OneOf(_) => machine.choices(value).iter().any(|it| matches!(it.kind, Kind::Function(_))),
        Kind::Function(_) => true,
        // Otherwise it may be the name.
        _ => value.is_unknown() && call.option("name").is_some() && method != "resource",
    };
    let Some(function) = call.get(0, "name_or_fn").filter(is_function) else {
        return machine
            .new_model(Decorator { server, method: method.into(), options: call.clone() }, call.at);
    };
    let is_official = |it: &Server| it.sdk.is_official() && !it.is_guessed;
    if matches!(function.kind, Kind::Function(_))
        && server.is_some_and(|server| is_official(&registry(machine)[server]))
    {
        let fact = fact(machine, call.at, Fault::UncalledDecorator { method: method.into() });
        registry(machine).facts.push(fact);
    }
    Decorator { server, method: method.into(), options: without_function(call) }.apply(machine, function);
    function
}

/// `Tool.from_function(...)` and its kin.
pub fn unattached(machine: &mut Machine<'_>, path: &str, call: &Call) -> Option<Value> {
    let sdk = if path.starts_with("fastmcp") {
        fastmcp(machine)
    } else {
        official(machine, if path.contains("mcpserver") { 2 } else { 1 })
    };
    function::register(machine, sdk, kind_of(path), call.get(0, "fn")?, &without_function(call))
}

fn register(machine: &mut Machine<'_>, server: ServerId, method: &str, added: Value, options: &Call) {
    let added = one_wrapper(machine, added);
    if let Kind::OneOf(_) = added.kind {
        machine.for_each_choice(added, &mut |machine, added| {
            register(machine, server, method, added, options);
            Value::UNDEFINED
        });
        return;
    }
    let Server { sdk, is_guessed, .. } = registry(machine)[server];
    let marked = if let Kind::Function(id) = added.kind { property(machine, id, MARK) } else { None };
    let made = Some(marked.unwrap_or(added)).filter(|&it| machine.model_ref::<Registered>(it).is_some());
    let made = made.or_else(|| function::register(machine, sdk, kind_of(method), added, options));
    let Some(id) = made.and_then(|made| Some(machine.model_ref::<Registered>(made)?.id)) else {
        // The file's own error says why a broken one is missing.
        if !machine.is_repeating() && machine.closure(added).is_none() {
            machine.note_unread(options.at, added);
        }
        return;
    };
    let is_named = registry(machine).servers.iter().any(|other| !other.is_guessed);
    let component = &mut registry(machine)[id];
    component.facts.retain(|fact| !is_guessed || is_named && fact.kind() != FactKind::RegistrationFails);
    component.has_own_generator = is_guessed && !is_named;
    component.is_assumed |= component.has_own_generator;
    if marked.is_some() {
        component.code.iter_mut().for_each(|(function, _)| *function = added);
    }
    let is_conditional = is_conditional(machine, server);
    registry(machine)[server].entries.push((id, is_conditional));
}

/// Whether a program that has made the server may still not come here.
pub(super) fn is_conditional(machine: &mut Machine<'_>, server: ServerId) -> bool {
    let made = registry(machine)[server].made;
    made.is_none_or(|(moment, entered)| machine.is_conditional(moment) || machine.entered() != entered)
}

/// Whether the tool was found, and is surely gone.
fn remove_tool(machine: &mut Machine<'_>, server: ServerId, call: &Call) -> bool {
    let Some(name) = call.get(0, "name").and_then(|name| machine.key_of(name)) else { return false };
    let before = registry(machine)[server].entries.len();
    if !machine.spend(before) || is_conditional(machine, server) {
        return false;
    }
    let Registry { servers, components, removed, .. } = registry(machine);
    let gone = servers[server.0].entries.extract_if(.., |(ComponentId(index), _)| {
        components[*index].kind == SubjectKind::Tool
            && components[*index].definition.get_str("name") == Some(&name)
    });
    removed.extend(gone.map(|(component, _)| component));
    servers[server.0].entries.len() < before
}

fn server_in(machine: &Machine<'_>, value: Value) -> Option<ServerId> {
    let own = machine.object(value).and_then(|instance| instance.base).unwrap_or(value);
    machine.model_ref::<Handle>(own).map(|handle| handle.0)
}

fn provide(machine: &mut Machine<'_>, parent: ServerId, provider: Value, call: &Call) {
    let named = call.entry("namespace").cloned().into_iter().collect();
    mount(machine, parent, &Call { named, ..Call::implicit(&[provider.present()], call.at) });
}

fn mount(machine: &mut Machine<'_>, parent: ServerId, call: &Call) {
    let given: Vec<Value> = call.arguments.iter().copied().chain(call.option("server")).collect();
    let Some(server) = given.iter().find_map(|&value| server_in(machine, value)) else {
        let unknown = given.iter().find(|&&value| !machine.is_text(value)).copied().unwrap_or(Value::UNKNOWN);
        if !machine.is_repeating() {
            machine.note_unread(call.at, unknown);
        }
        return;
    };
    // Early versions take the prefix first.
    let positional = call
        .arguments
        .iter()
        .copied()
        .take(2)
        .find(|&it| server_in(machine, it).is_none() && !it.is_nullish());
    let prefix = positional.or(call.option("namespace")).or(call.option("prefix"));
    let [prefix, renames] =
        [prefix, call.option("tool_names")].map(|it| it.map_or(Json::NULL, |it| json::of(machine, it)));
    let mounts = &mut registry(machine)[parent].mounts;
    if !mounts.iter().rev().take(64).any(|it| it.server == server && it.prefix == prefix) {
        mounts.push(Mount { server, prefix, renames });
    }
}

fn kind_of(name: &str) -> SubjectKind {
    let name = name.to_lowercase();
    [SubjectKind::Tool, SubjectKind::Prompt]
        .into_iter()
        .find(|kind| name.contains(kind.as_str()))
        .unwrap_or(SubjectKind::Resource)
}

fn without_function(call: &Call) -> Call {
    let mut options = shifted(call, 1);
    options.named.retain(|keyword| !matches!(keyword.key.as_str(), "fn" | "name_or_fn"));
    options
}

//! The classes and methods of the SDKs.

use toolvet_core::SubjectKind;

use super::{Found, Registration, Route, Sdk, register};
use crate::eval::{At, Call, Entry, Kind, Machine, Model, ModelId, Moment, ObjectId, Value};
use crate::typescript::project::package_name;
use crate::typescript::runtime::External;
use crate::typescript::vocabulary::{HINTS, SERVER_CLASSES};

struct Server {
    sdk: Sdk,
    made: Moment,
    /// What the program assigns to it, such as a method of its own in place of the SDK's.
    assigned: ObjectId,
}

/// What an SDK gives back for the registration with this index.
struct Registered {
    index: usize,
    made: Moment,
}

/// The object that a registration is made on.
#[derive(Clone, Copy)]
struct Receiver {
    route: Route,
    server: Option<ModelId>,
    made: Moment,
}

impl Sdk {
    pub fn of(library: &str) -> Option<Self> {
        match package_name(library) {
            "@modelcontextprotocol/server" => Some(Self::Second),
            name if name.starts_with("@modelcontextprotocol/sdk") => Some(Self::First),
            name if name.split('@').next() == Some("fastmcp") => Some(Self::FastMcp),
            _ => None,
        }
    }
}

impl Model for Server {
    fn member(&self, machine: &mut Machine<'_>, this: Value, name: &str, _: At) -> Option<Value> {
        let assigned = machine.entry(self.assigned, name).map(|entry| entry.value);
        // The low-level server inside a high-level one. A method that may have been replaced is the SDK's.
        let inner = matches!(name, "server" | "experimental" | "tasks").then_some(this);
        assigned.filter(|value| value.is_certain()).or(inner)
    }

    fn assign(&self, machine: &mut Machine<'_>, key: Value, value: Value) {
        machine.put_keyed(self.assigned, key, value);
    }

    fn call_method(&self, machine: &mut Machine<'_>, this: Value, name: &str, call: &Call) -> Option<Value> {
        let (Kind::Model(id), false) = (this.kind, machine.is_tracing()) else { return None };
        let index = machine.state::<Found>().registrations.len();
        dispatch(
            machine,
            Receiver { route: Route::Sdk(self.sdk), server: Some(id), made: self.made },
            name,
            call,
        );
        let has_handle = self.sdk != Sdk::FastMcp && machine.state::<Found>().registrations.len() > index;
        let made = machine.now();
        Some(if has_handle {
            machine.new_model(Registered { index, made }, call.at)
        } else {
            call.at.unknown()
        })
    }

    fn join(&self, machine: &mut Machine<'_>, this: Value, other: Value) -> Option<Value> {
        machine.model_ref::<Self>(other).map(|_| this)
    }
}

impl Model for Registered {
    /// `remove` and `update`. What is only disabled stays listed, since it is there to be enabled.
    fn call_method(&self, machine: &mut Machine<'_>, _: Value, name: &str, call: &Call) -> Option<Value> {
        let mut registration = machine.state::<Found>().registrations.get(self.index)?.clone();
        let is_sure = !machine.is_conditional(self.made) && machine.entered().is_none();
        match name {
            _ if machine.is_tracing() => return None,
            "remove" if is_sure => registration.name = Value::UNDEFINED,
            "remove" => registration.conditional = true,
            "update" if is_sure => revise(machine, &mut registration, call.argument(0)),
            _ => {}
        }
        machine.state::<Found>().registrations[self.index] = registration;
        Some(call.at.unknown())
    }
}

fn revise(machine: &mut Machine<'_>, registration: &mut Registration, changes: Value) {
    let ((old, was_open), (mut new, open)) = (machine.entries(registration.fields), machine.entries(changes));
    for entry in &mut new {
        match entry.key.as_str() {
            "name" if machine.str(entry.value).is_some() => registration.name = entry.value,
            "paramsSchema" => entry.key = "inputSchema".into(),
            "callback" => registration.handler = entry.value,
            _ => {}
        }
    }
    registration.fields = machine.object_of([old, new].concat(), was_open || open, registration.fields.at);
}

fn of_class(class: &External) -> Option<Sdk> {
    // An excerpt may leave out its imports.
    let unimported = (class.library.is_empty() && class.name != "Server").then_some(Sdk::First);
    Sdk::of(&class.library).or(unimported).map(|sdk| if class.name == "FastMCP" { Sdk::FastMcp } else { sdk })
}

pub fn of_server_class(class: &External) -> Option<Sdk> {
    of_class(class).filter(|_| SERVER_CLASSES.contains(&class.name.as_str()))
}

pub fn construct(machine: &mut Machine<'_>, class: &External, call: &Call) -> Option<Value> {
    if class.name != "ResourceTemplate" {
        return construct_server(machine, class, call);
    }
    of_class(class)
        .map(|_| machine.object_of([Entry::new("uriTemplate", At::NOWHERE, call.argument(0))], true, call.at))
}

pub fn construct_server(machine: &mut Machine<'_>, class: &External, call: &Call) -> Option<Value> {
    let sdk = of_server_class(class)?;
    if !call.argument(0).is_unknown() {
        let options = call.argument(usize::from(sdk != Sdk::FastMcp));
        machine.state::<Found>().server.get_or_insert((call.argument(0), options));
    }
    Some(new_server(machine, sdk, call.at))
}

fn new_server(machine: &mut Machine<'_>, sdk: Sdk, at: At) -> Value {
    let server = Server { sdk, made: machine.now(), assigned: machine.new_object() };
    machine.new_model(server, at)
}

pub fn function(machine: &mut Machine<'_>, function: &External, call: &Call) -> Option<Value> {
    let first = call.argument(0);
    let is_server =
        machine.model_ref::<Server>(machine.object(first).and_then(|it| it.base).unwrap_or(first)).is_some();
    match function.name.as_str() {
        "completable" => Some(first),
        // Instrumentation gives back the server that it is given.
        name if is_server && ["wrap", "instrument", "track"].iter().any(|verb| name.starts_with(verb)) => {
            Some(first)
        }
        "createMcpHandler" if matches!(function.library.as_str(), "mcp-handler" | "@vercel/mcp-adapter") => {
            let server = new_server(machine, official_sdk(machine), call.at);
            machine.apply(first, Value::UNKNOWN, &[server]);
            Some(call.at.unknown())
        }
        "fromJsonSchema" => {
            Some(machine.object_of([Entry::new("jsonSchema", At::NOWHERE, first)], false, call.at))
        }
        name @ ("registerAppTool" | "registerAppResource") => {
            let rest = Call { arguments: call.arguments.get(1..)?.into(), syntax: None, ..call.clone() };
            Some(machine.call_method(first, &name.replace("App", ""), &rest))
        }
        _ => None,
    }
}

fn likely_sdk(machine: &Machine<'_>) -> Option<Sdk> {
    machine.seen_state::<Found>()?.likely
}

fn official_sdk(machine: &Machine<'_>) -> Sdk {
    likely_sdk(machine).filter(|&sdk| sdk != Sdk::FastMcp).unwrap_or(Sdk::First)
}

/// A method of an unknown object counts where its arguments are those of the SDK's.
pub fn register_on_unknown(machine: &mut Machine<'_>, name: &str, call: &Call) {
    let is_callback =
        |value: &Value| matches!(value.kind, Kind::Function(_) | Kind::OneOf(_)) || value.is_unknown();
    let (first, count, likely) = (call.argument(0), call.arguments.len(), likely_sdk(machine));
    let is_registration =
        (machine.is_text(first) || first.is_unknown()) && call.arguments.last().is_some_and(is_callback);
    let sdk = match name {
        "setRequestHandler" => official_sdk(machine),
        "tool" if is_registration && count > 1 => official_sdk(machine),
        "registerTool" | "registerToolTask" | "registerPrompt" | "registerResource"
            if is_registration && count > 2 =>
        {
            official_sdk(machine)
        }
        // Other libraries have methods of these names too.
        "prompt" | "resource" if is_registration && count > 2 && likely == Some(Sdk::First) => Sdk::First,
        _ if name.starts_with("add") && likely == Some(Sdk::FastMcp) => Sdk::FastMcp,
        _ => return,
    };
    dispatch(
        machine,
        Receiver { route: Route::Alike(sdk), server: None, made: Moment::default() },
        name,
        call,
    );
}

fn dispatch(machine: &mut Machine<'_>, receiver: Receiver, name: &str, call: &Call) {
    let (first, second) = (call.argument(0), call.argument(1));
    let Receiver { route, server, made } = receiver;
    let handler = call.arguments.last().copied().unwrap_or(Value::UNKNOWN);
    let (conditional, statement) = (machine.is_conditional(made), call.at);
    let tool =
        Registration { statement, server, conditional, handler, ..Registration::tool(route, first, second) };
    let prompt = || Registration { kind: SubjectKind::Prompt, ..tool.clone() };
    let registration = match name {
        "setRequestHandler" => {
            return request_handler(machine, first, handler, server);
        }
        "registerTool" => tool,
        "registerToolTask" => Registration { is_task: true, ..tool },
        "registerPrompt" => prompt(),
        "tool" => positional(machine, tool, "inputSchema", call),
        "prompt" => positional(machine, prompt(), "argsSchema", call),
        "resource" | "registerResource" => {
            let fields = if call.arguments.len() > 3 {
                call.argument(2)
            } else {
                machine.object_of([], false, call.at)
            };
            let (kind, uri) = match second.kind {
                Kind::Object(_) => (SubjectKind::Template, machine.get(second, "uriTemplate")),
                _ => (SubjectKind::Resource, second),
            };
            Registration { kind, uri, fields, ..tool }
        }
        _ => return add_objects(machine, tool, name, first),
    };
    machine.state::<Found>().handlers.push(handler);
    register(machine, registration, call.at);
}

/// fastmcp's `addTool`, `addTools` and their kin.
fn add_objects(machine: &mut Machine<'_>, base: Registration, method: &str, given: Value) {
    let (kind, uri_key) = match method.trim_end_matches('s') {
        "addTool" => (SubjectKind::Tool, None),
        "addPrompt" => (SubjectKind::Prompt, None),
        "addResource" => (SubjectKind::Resource, Some("uri")),
        "addResourceTemplate" => (SubjectKind::Template, Some("uriTemplate")),
        _ => return,
    };
    for fields in if method.ends_with('s') { machine.items(given) } else { vec![given] } {
        let (name, handler) = (
            machine.get(fields, "name"),
            machine.get(fields, if kind == SubjectKind::Tool { "execute" } else { "load" }),
        );
        let uri = uri_key.map_or(Value::UNDEFINED, |key| machine.get(fields, key));
        machine.state::<Found>().handlers.push(handler);
        register(
            machine,
            Registration {
                kind,
                name,
                uri,
                fields: fields.present(),
                conditional: base.conditional || fields.maybe,
                handler,
                ..base.clone()
            },
            base.statement,
        );
    }
}

fn request_handler(machine: &mut Machine<'_>, request: Value, handler: Value, server: Option<ModelId>) {
    machine.state::<Found>().handlers.push(handler);
    let request = machine.as_member(request).map(|(_, name)| name).or_else(|| machine.str(request));
    let kind = match request.unwrap_or_default() {
        "ListToolsRequestSchema" | "tools/list" => SubjectKind::Tool,
        "ListPromptsRequestSchema" | "prompts/list" => SubjectKind::Prompt,
        "ListResourcesRequestSchema" | "resources/list" => SubjectKind::Resource,
        "ListResourceTemplatesRequestSchema" | "resources/templates/list" => SubjectKind::Template,
        "CallToolRequestSchema" | "tools/call" => {
            return machine.state::<Found>().dispatchers.push((handler, server));
        }
        _ => return,
    };
    machine.reserve(handler);
    if !machine.is_repeating()
        || !machine.state::<Found>().listers.iter().any(|(_, known, _)| known.at == handler.at)
    {
        machine.state::<Found>().listers.push((kind, handler, server));
    }
}

/// `(name, description?, shape?, annotations?, callback)`, told apart by type as the SDK does.
fn positional(machine: &mut Machine<'_>, base: Registration, schema_key: &str, call: &Call) -> Registration {
    let middle = call.arguments.get(1..call.arguments.len().saturating_sub(1)).unwrap_or_default();
    let mut open = call.arguments.iter().any(|argument| argument.is_unknown() && argument.maybe);
    let mut entries = Vec::new();
    let mut keys = &["description", schema_key, "annotations"][..];
    for (index, &value) in middle.iter().enumerate().filter(|(_, value)| !value.is_nullish()) {
        let skipped = match value.kind {
            _ if machine.is_text(value) => 0,
            _ if value.is_unknown() => {
                open |= middle.len() < 3 && keys.len() == 3 && index + 1 == middle.len();
                0
            }
            _ if is_annotations(machine, value) => keys.len().saturating_sub(1),
            _ => usize::from(keys.len() == 3),
        };
        let Some((key, rest)) = keys.get(skipped..).and_then(<[_]>::split_first) else { break };
        entries.push(Entry::new(*key, At::NOWHERE, value));
        keys = rest;
    }
    let fields = machine.object_of(entries, open, call.at);
    Registration { fields, positional: call.syntax.clone(), ..base }
}

pub(super) fn is_annotations(machine: &Machine<'_>, value: Value) -> bool {
    let entries: Vec<_> = machine.object(value).into_iter().flat_map(|object| object.own_entries()).collect();
    entries.iter().any(|entry| HINTS.contains(&entry.key.as_str()))
        || !entries.is_empty() && entries.iter().all(|entry| entry.value.is_scalar())
}

//! What both SDKs' definitions are made of. A definition counts where it is made, since servers pass
//! them through registries and flags that no reader can decide.

mod converter;
mod handler;
mod options;
mod reflect;
mod wire;

use rustc_hash::FxHashMap;
use toolvet_core::SubjectKind;

pub use converter::convert_all;
pub use handler::{call_method, decode, is_arguments, take_decoded};
pub use options::KEYWORDS;
pub use wire::{definitions, special_json};

use crate::eval::{At, Call, ClosureId, Kind, Machine, Model, ObjectId, Value};
use crate::ir::{Expr, ExprKind, Rank};

pub const COMMUNITY: &str = "github.com/mark3labs/mcp-go";
pub const OFFICIAL: &str = "github.com/modelcontextprotocol/go-sdk";

#[derive(Default)]
struct Found {
    definitions: Vec<Definition>,
    positions: FxHashMap<ObjectId, usize>,
    /// The library's type of each struct that is one's, by its path.
    types: FxHashMap<ObjectId, String>,
    /// The call of the SDK whose options make an object.
    calls: FxHashMap<ObjectId, Call>,
    decoded: Option<Value>,
    /// The literals of the project's own structs.
    structs: Vec<Value>,
    /// For a function that a middleware made, the one that it wraps.
    wrapped: FxHashMap<ClosureId, Value>,
}

#[derive(Clone, Copy)]
struct Definition {
    kind: SubjectKind,
    value: Value,
    is_official: bool,
    handler: Option<Value>,
    /// The function that it is written in.
    maker: Option<Value>,
    /// A wrapper of the project's own was given the handler with the name, and may derive the schema from it.
    is_wrapped: bool,
}

/// JSON that is not a Go value any more.
enum Raw {
    Text(Value),
    Value(Value),
    /// The schema of this type, as mcp-go derives it.
    Schema(Value),
    /// The same, as google/jsonschema-go does.
    PlainSchema(Value),
}

impl Model for Raw {}

pub fn may_declare(text: &str) -> bool {
    let has = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    [
        "Tool(",
        "Tool{",
        "Tool[",
        "NewToolWith",
        "mcp.NewPrompt(",
        "mcp.Prompt{",
        "mcp.NewResource",
        "mcp.Resource{",
        "mcp.ResourceTemplate{",
    ]
    .into_iter()
    .any(has)
}

pub fn rank(expr: &Expr) -> Option<Rank> {
    match &expr.kind {
        ExprKind::Record(record) if !record.properties.is_empty() => {
            kind_of(record.class.as_ref()?.as_member()?.name.name.as_str()).map(|_| Rank::Definition)
        }
        ExprKind::Call(call) => {
            let name = call.callee.last_name()?;
            let is_own = name
                .strip_prefix("New")
                .is_some_and(|it| kind_of(it.trim_end_matches("WithRawSchema")).is_some());
            let is_named = call.arguments.iter().take(2).any(|it| it.value.as_str().is_some());
            if name == "AddTool" {
                Some(Rank::Registration)
            } else {
                (is_own || is_named && name.ends_with("Tool")).then_some(Rank::Definition)
            }
        }
        _ => None,
    }
}

fn kind_of(name: &str) -> Option<SubjectKind> {
    Some(match name {
        "Tool" => SubjectKind::Tool,
        "Prompt" => SubjectKind::Prompt,
        "Resource" => SubjectKind::Resource,
        "ResourceTemplate" => SubjectKind::Template,
        _ => return None,
    })
}

/// The name of something in either SDK's `mcp` package, and whether it is the official one's.
fn sdk_name(path: &str) -> Option<(&str, bool)> {
    let (library, name) = path.split_once("/mcp.")?;
    [COMMUNITY, OFFICIAL].contains(&library).then_some((name, library == OFFICIAL))
}

pub fn raw_json(machine: &mut Machine<'_>, text: Value, at: At) -> Value {
    if machine.is_text(text) { machine.new_model(Raw::Text(text), at) } else { text }
}

pub fn raw_value(machine: &mut Machine<'_>, value: Value, at: At) -> Value {
    if machine.is_tracing() { value } else { machine.new_model(Raw::Value(value), at) }
}

pub fn library_type(machine: &Machine<'_>, value: Value) -> Option<String> {
    let Kind::Object(id) = value.kind else { return None };
    machine.seen_state::<Found>()?.types.get(&id).cloned()
}

/// A struct literal of a library's type.
pub fn library_record(machine: &mut Machine<'_>, record: Value, class: Value, path: &str) {
    let Kind::Object(id) = record.kind else { return };
    let own = sdk_name(path);
    if own.is_none() && !path.contains("jsonschema") {
        // Its methods are the library's.
        machine[id].base = Some(class);
        return;
    }
    machine.state::<Found>().types.insert(id, path.into());
    match own {
        Some(("CallToolResult" | "TextContent", _)) => handler::as_on_wire(machine, id),
        Some((name, is_official)) if machine[id].own_entries().next().is_some() => {
            kind_of(name).into_iter().for_each(|kind| define(machine, kind, record, is_official));
        }
        _ => {}
    }
}

pub fn own_record(machine: &mut Machine<'_>, record: Value) {
    if !machine.is_tracing() {
        machine.state::<Found>().structs.push(record);
    }
}

/// A function that takes a handler and gives one like it is generic, so only the first has the types.
pub fn note_middleware(machine: &mut Machine<'_>, call: &Call, result: Value) {
    let arity = |value: Value| machine.closure(value).map(|it| it.syntax.parameters.len());
    if let Kind::Function(id) = result.kind
        && let Some(&inner) =
            call.arguments.iter().find(|&&it| arity(it) == arity(result) && it.at != result.at)
    {
        let typed = handler::typed(machine, inner);
        machine.state::<Found>().wrapped.insert(id, typed);
    }
}

fn define(machine: &mut Machine<'_>, kind: SubjectKind, value: Value, is_official: bool) {
    let (Kind::Object(id), false) = (value.kind, machine.is_tracing()) else { return };
    machine.note_find();
    let maker = machine.site_holder();
    let found = machine.state::<Found>();
    found.positions.insert(id, found.definitions.len());
    found.definitions.push(Definition { kind, value, is_official, handler: None, maker, is_wrapped: false });
}

pub fn call(machine: &mut Machine<'_>, callee: Value, call: &Call) -> Option<Value> {
    let path = machine.path_of(callee)?;
    if path == "github.com/google/jsonschema-go/jsonschema.For" {
        let (kind, is_plain) = (options::type_argument(machine, call), call.argument(0).is_nullish());
        let schema =
            if is_plain { machine.new_model(Raw::PlainSchema(kind), call.at) } else { call.at.unknown() };
        return Some(machine.new_tuple(vec![schema, call.at.value(Kind::Null)], call.at));
    }
    match sdk_name(&path)? {
        ("ToBoolPtr", _) => Some(call.argument(0)),
        (name, false) => {
            handler::call(machine, name, call).or_else(|| options::call(machine, callee, name, call))
        }
        _ => None,
    }
}

/// A function that is given or returned beside one tool is its handler. Of several, the one that is
/// written nearest to the tool is the author's own, and the others wrap it.
pub fn pair(machine: &mut Machine<'_>, values: &[Value]) {
    let mut functions =
        values.iter().filter(|it| machine.closure(**it).is_some_and(|it| it.syntax.parameters.len() > 1));
    let (Some(&handler), false) = (functions.next_back(), machine.is_tracing()) else { return };
    let found = machine.state::<Found>();
    let mut tools = values
        .iter()
        .filter_map(|it| if let Kind::Object(id) = it.kind { found.positions.get(&id) } else { None });
    if let (Some(&index), None) = (tools.next(), tools.next()) {
        let Definition { value: Value { at, .. }, handler: own, .. } = &mut found.definitions[index];
        let distance = |it: &Value| (it.at.module != at.module, it.at.range.start.abs_diff(at.range.start));
        *own = own.take().into_iter().chain([handler]).min_by_key(distance);
    }
}

/// Looks at a call such as `MustTool("name", "text", handler)` that has just made a tool of that name.
pub fn note_wrapper(machine: &mut Machine<'_>, call: &Call) {
    let Some(handler) = call.arguments.iter().copied().find(|it| matches!(it.kind, Kind::Function(_))) else {
        return;
    };
    let Some(latest) = machine.state::<Found>().definitions.last().copied() else { return };
    let name = machine.get(latest.value, "Name");
    if machine.str(name).is_some() && call.arguments.iter().any(|it| it.kind == name.kind) {
        machine
            .state::<Found>()
            .definitions
            .last_mut()
            .into_iter()
            .for_each(|it| (it.handler, it.is_wrapped) = (Some(handler), true));
    }
}

//! The tools that attributes declare or that code writes out, and how their handlers are called.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use toolvet_core::{Json, Subject, SubjectKind};

use super::attributes::{self, find, inner, name_of, options, renamed, text};
use super::fix;
use super::runtime::generic;
use super::schema::{self, Derive};
use crate::compiled::{Writer, Written};
use crate::eval::{At, ClassId, Entry, Env, Kind, Machine, Root, Value};
use crate::handler::{Handler, Request, Results};
use crate::ir::{Expr, ExprKind, Item, Key, Rank};
use crate::text::Text;

/// What the method that runs a tool's struct is commonly called.
const RUNNERS: &[&str] = &["run_tool", "call_tool", "run", "call", "execute", "handle"];

#[derive(Default)]
struct Found {
    /// Functions, each with its type, and structs.
    declared: Vec<(Value, Value)>,
    /// Records with the keys of the wire.
    written: Vec<Value>,
}

pub fn rank(expr: &Expr) -> Option<Rank> {
    let is_site = match &expr.kind {
        ExprKind::Record(record) => record.properties.iter().any(
            |it| matches!(&it.key, Key::Fixed(key) if matches!(&*key.name, "inputSchema" | "input_schema")),
        ),
        ExprKind::Call(call) => call
            .callee
            .as_member()
            .is_some_and(|it| it.name.name == "new" && it.object.last_name() == Some("Tool")),
        _ => false,
    };
    is_site.then_some(Rank::Definition)
}

pub fn register(machine: &mut Machine<'_>, item: Value, owner: Value) -> Value {
    machine.state::<Found>().declared.push((item, owner));
    Value::UNDEFINED
}

/// `Tool::new(name, description, schema)`. Its methods may add the rest.
pub fn made(machine: &mut Machine<'_>, values: [Value; 3], at: At) -> Value {
    let entries = ["name", "description", "inputSchema"]
        .into_iter()
        .zip(values)
        .map(|(key, it)| Entry::new(key, At::NOWHERE, it));
    let tool =
        machine.map_of(entries.chain([Entry::new("annotations", At::NOWHERE, at.unknown())]), false, at);
    note_record(machine, tool, None);
    tool
}

pub fn note_record(machine: &mut Machine<'_>, record: Value, class: Option<Value>) {
    let (Kind::Object(id), false) = (record.kind, machine.is_tracing()) else { return };
    if class.is_some() && machine.entry(id, "input_schema").is_some() {
        let values = ["name", "description", "input_schema"].map(|key| machine.get(record, key));
        made(machine, values, record.at);
    } else if machine.entry(id, "inputSchema").is_some() && machine.entry(id, "name").is_some() {
        machine.note_find();
        machine.state::<Found>().written.push(record);
    }
}

pub fn definitions(writer: &mut Writer<'_, '_>, rmcp_major: Option<u32>) -> Vec<Written> {
    let Found { declared, written } = std::mem::take(writer.machine.state::<Found>());
    let (mut all, has_macros) = (Vec::new(), !declared.is_empty());
    for (item, owner) in declared {
        let found = if let Kind::Class(class) = item.kind {
            of_struct(writer, class)
        } else {
            of_function(writer, item, owner)
        };
        let facts = std::mem::take(&mut writer.facts);
        // Before version 1, rmcp wrote schemas in several other ways.
        let assumed = matches!(item.kind, Kind::Function(_)) && rmcp_major.is_none_or(|major| major == 0);
        all.extend(found.map(|(json, handler)| Written {
            subject: Subject { assumed, ..subject(json) },
            facts,
            handler,
        }));
    }
    let named: Vec<_> = written
        .into_iter()
        .map(|tool| {
            (
                tool,
                writer
                    .machine
                    .object(tool)
                    .and_then(|it| it.own_entries().find(|it| it.key == "name"))
                    .map_or(Value::UNKNOWN, |it| it.value),
            )
        })
        .collect();
    let read: FxHashSet<At> =
        named.iter().filter(|it| writer.machine.str(it.1).is_some()).map(|it| it.0.at).collect();
    let mut seen = FxHashSet::default();
    for (tool, name) in named {
        match writer.machine.str(name).map(String::from) {
            Some(text) if seen.insert((name.at, text.clone())) => {
                all.push(Written { subject: subject(writer.json(tool)), facts: Vec::new(), handler: None })
            }
            // Beside the SDK's macros, a struct or JSON of the project's own is not what is served.
            None if has_macros && !writer.machine.source(tool.at).starts_with("Tool") => {}
            None if !read.contains(&tool.at) => writer.machine.note_unread(tool.at, name),
            _ => {}
        }
    }
    all
}

/// Features and routers decide which of two namesakes is served.
fn subject(json: Json) -> Subject {
    Subject { conditional: true, ..Subject::new(SubjectKind::Tool, json) }
}

fn copy(writer: &mut Writer<'_, '_>, env: Env, object: &mut Json, option: &Item) {
    let value = writer.machine.eval(env, &option.value);
    let value = writer.json_in(value, env.at(option.range));
    writer.put(object, &renamed(name_of(option), Some("camelCase")), env.at(option.range), value);
}

/// rmcp's `#[tool]`.
fn of_function(
    writer: &mut Writer<'_, '_>,
    function: Value,
    owner: Value,
) -> Option<(Json, Option<Handler>)> {
    let (syntax, env) = writer.machine.closure(function).map(|it| (Arc::clone(&it.syntax), it.env))?;
    let (own, name) = (options(&syntax.attributes, &["tool"]), syntax.name.as_ref()?);
    let attribute = syntax
        .attributes
        .iter()
        .find(|it| it.as_call().map_or(*it, |call| &call.callee).last_name() == Some("tool"));
    let word = writer.machine.word(&name.name, env.at(name.range));
    let mut json = Json::object([("name", writer.json(word))]);
    let doc = attributes::doc(writer.machine, env, syntax.doc.as_ref(), |line| {
        Some(line.trim()).filter(|it: &Text| !it.as_str().is_empty())
    });
    doc.into_iter().for_each(|doc| json.set("description", writer.json(doc)));
    ["name", "title", "description"]
        .iter()
        .filter_map(|key| find(&own, key))
        .for_each(|option| copy(writer, env, &mut json, option));

    let kinds: Vec<Value> = syntax
        .parameters
        .iter()
        .map(|it| it.annotation.as_ref().map_or(Value::UNKNOWN, |it| writer.machine.eval(env, it)))
        .collect();
    let input = kinds
        .iter()
        .enumerate()
        .find_map(|(index, &kind)| Some((index, wrapped(writer.machine, kind, "Parameters")?)));
    let has_old_parameters = writer.machine.source(env.at(syntax.brackets)).contains("#[tool(");
    let schema = match input {
        _ if has_old_parameters || attribute.is_none() || find(&own, "input_schema").is_some() => {
            Json::UNKNOWN
        }
        Some((_, kind)) => schema::input(writer, kind, Derive::Schemars),
        None => Json::object([("type", "object".into()), ("properties", Json::empty_object())]),
    };
    json.set("inputSchema", schema);
    let returned = syntax.returns.as_ref().map(|kind| writer.machine.eval(env, kind));
    let output = returned.and_then(|kind| {
        wrapped(writer.machine, wrapped(writer.machine, kind, "Result").unwrap_or(kind), "Json")
    });
    if find(&own, "output_schema").is_some() {
        json.set("outputSchema", Json::UNKNOWN);
    } else if let Some(output) = output {
        json.set("outputSchema", schema::output(writer, output));
    }
    if let Some(written) = find(&own, "annotations") {
        let mut hints = Json::empty_object();
        inner(&own, "annotations").into_iter().for_each(|hint| copy(writer, env, &mut hints, hint));
        let slot = fix::in_attribute(writer.machine, env, &written.value, false);
        json.set("annotations", hints.at(writer.anchor(env.at(written.range), slot)));
    }
    let slot = attribute.and_then(|it| fix::in_attribute(writer.machine, env, it, true));
    let handler = handler(function, owner, kinds.len(), input, false);
    Some((json.at(writer.anchor(env.at(name.range), slot)), (!has_old_parameters).then_some(handler)))
}

/// rust-mcp-sdk's `#[mcp_tool]`.
fn of_struct(writer: &mut Writer<'_, '_>, class: ClassId) -> Option<(Json, Option<Handler>)> {
    let (syntax, env) = (Arc::clone(&writer.machine[class].syntax), writer.machine[class].env);
    let (own, kind) =
        (options(&syntax.attributes, &["mcp_tool"]), env.at(syntax.range).value(Kind::Class(class)));
    let (mut json, mut hints) = (Json::empty_object(), Json::empty_object());
    ["name", "title", "description"]
        .iter()
        .filter_map(|key| find(&own, key))
        .for_each(|option| copy(writer, env, &mut json, option));
    json.get("name")?;
    json.set("inputSchema", schema::input(writer, kind, Derive::Own));
    own.iter()
        .filter(|it| name_of(it).ends_with("_hint"))
        .for_each(|hint| copy(writer, env, &mut hints, hint));
    let attribute = syntax
        .attributes
        .iter()
        .find(|it| it.as_call().is_some_and(|call| call.callee.last_name() == Some("mcp_tool")))?;
    if !hints.members().is_empty() {
        let slot = fix::in_attribute(writer.machine, env, attribute, false);
        json.set("annotations", hints.at(writer.anchor(env.at(attribute.range), slot)));
    }
    let runner = RUNNERS
        .iter()
        .map(|name| writer.machine.get(kind, name))
        .find(|it| matches!(it.kind, Kind::Function(_)));
    let handler = runner.and_then(|function| {
        let syntax = &writer.machine.closure(function)?.syntax;
        Some(handler(
            function,
            kind,
            syntax.parameters.len(),
            Some((0, kind)),
            syntax.receiver != crate::ir::Receiver::None,
        ))
    });
    let slot = fix::in_attribute(writer.machine, env, attribute, false);
    Some((json.at(writer.anchor(env.at(attribute.range), slot)), handler))
}

/// The `T` of `Name<T, ...>`.
fn wrapped(machine: &Machine<'_>, kind: Value, name: &str) -> Option<Value> {
    let (own, arguments) = generic(machine, kind);
    arguments.first().copied().filter(|_| own.as_deref() == Some(name))
}

/// `input` is the position and the type of the arguments, unless they are the receiver.
fn handler(
    function: Value,
    owner: Value,
    count: usize,
    input: Option<(usize, Value)>,
    is_receiver: bool,
) -> Handler {
    let call = move |machine: &mut Machine<'_>, request: Request| {
        let given = input.map(|(index, kind)| (index, decoded(machine, request.arguments, kind)));
        let arguments = (0..count).map(|index| match given {
            Some((own, value)) if own == index && !is_receiver => value,
            _ => machine.new_root(Root::Parameter, function.at),
        });
        let arguments: Vec<Value> = arguments.collect();
        let this = match (given, owner.kind) {
            (Some((_, value)), _) if is_receiver => value,
            (_, Kind::Class(class)) => machine.any_instance(class),
            _ => Value::UNKNOWN,
        };
        machine.apply(function, this, &arguments)
    };
    Handler {
        call: Rc::new(call),
        at: function.at,
        takes_map: true,
        is_dispatcher: false,
        is_validated: true,
        results: Results::Converted,
    }
}

/// The arguments as serde makes a struct of them.
fn decoded(machine: &mut Machine<'_>, arguments: Value, kind: Value) -> Value {
    let (Kind::Class(class), Kind::Object(given)) = (kind.kind, arguments.kind) else { return arguments };
    let (syntax, instance) = (Arc::clone(&machine[class].syntax), machine.new_instance(class, At::NOWHERE));
    let rule = text(&options(&syntax.attributes, &["serde"]), "rename_all");
    for field in &syntax.fields {
        let own = [rule, None]
            .into_iter()
            .find_map(|rule| machine.entry(given, &schema::key_of(field, rule)))
            .map(|it| it.value);
        // A field that the schema does not name may hold any of them, as a flattened one does.
        let value = own.unwrap_or_else(|| machine.mixture(&[arguments], At::NOWHERE));
        machine.set_member(instance, &field.name.name, At::NOWHERE, value);
    }
    instance
}

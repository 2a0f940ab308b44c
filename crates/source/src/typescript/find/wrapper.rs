//! Definitions that are known by their shape, for when the way to the SDK cannot be followed.

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::SubjectKind;

use super::sdk::is_annotations;
use super::{Found, Registration, Route, Sdk};
use crate::eval::{At, Call, Entry, Kind, Machine, Object, Value};
use crate::ir::Name;
use crate::typescript::schemas::Standard;
use crate::typescript::vocabulary::{HANDLER_KEYS, NAME_KEYS, SCHEMA_KEYS, is_tool_wrapper};
use crate::typescript::zod::zod_of;

/// Marks a value, and what it holds, as given to a library that has nothing to do with MCP.
pub fn mark_look_alike(machine: &mut Machine<'_>, value: Value) {
    let mut level = vec![value];
    // As deep as `{ tools: [{ function: { ... } }] }`.
    for _ in 0..if machine.is_tracing() { 0 } else { 4 } {
        level = level.into_iter().flat_map(|value| mark(machine, value)).collect();
    }
}

/// Gives the parts of a value that is newly marked.
fn mark(machine: &mut Machine<'_>, value: Value) -> Vec<Value> {
    match value.kind {
        Kind::List(_) => machine.items(value),
        // What an instance holds is its own business.
        Kind::Object(id)
            if machine.state::<Found>().look_alikes.insert(id) && machine[id].class.is_none() =>
        {
            machine[id].own_entries().map(|entry| entry.value).collect()
        }
        _ => Vec::new(),
    }
}

fn looks_like_tool(machine: &Machine<'_>, value: Value) -> bool {
    let Kind::Object(id) = value.kind else { return false };
    machine.entry(id, "description").is_some()
        && SCHEMA_KEYS.iter().any(|key| machine.entry(id, key).is_some())
}

/// Looks at an object literal or an instance that has just been made.
pub fn note_object(machine: &mut Machine<'_>, value: Value) {
    let (Kind::Object(id), false) = (value.kind, machine.is_tracing()) else { return };
    let is_instance = machine[id].class.is_some();
    if is_instance || machine.entry(id, "description").is_some() || machine.entry(id, "inputSchema").is_some()
    {
        let name = first_of(machine, value, NAME_KEYS).or_else(|| {
            let class = machine.get(value, "constructor");
            first_of(machine, class, &NAME_KEYS[..1])
        });
        name.into_iter().for_each(|name| candidate(machine, name, value));
    }
    if is_instance {
        return;
    }
    // The items of `parameters: [{ name, description, schema }]` are not tools.
    for key in SCHEMA_KEYS {
        if let Some(list @ Value { kind: Kind::List(_), .. }) =
            machine.entry(id, key).map(|entry| entry.value)
        {
            machine.items(list).into_iter().for_each(|parameter| _ = mark(machine, parameter));
        }
    }
    // OpenAI's `{ type: "function", function: { ... } }`.
    if machine.entry(id, "type").is_some_and(|kind| machine.str(kind.value) == Some("function")) {
        return mark_look_alike(machine, value);
    }
    // A map of tools, each named by its key.
    let keyed = machine[id].own_entries().filter(|entry| {
        let is_unnamed =
            |object: &Object| object.own_entries().all(|entry| !NAME_KEYS.contains(&entry.key.as_str()));
        looks_like_tool(machine, entry.value) && machine.object(entry.value).is_some_and(is_unnamed)
    });
    for entry in keyed.cloned().collect::<Vec<_>>() {
        if !matches!(entry.key.as_str(), "config" | "definition" | "tool" | "metadata" | "options" | "schema")
        {
            let name = machine.word(&entry.key, entry.key_at);
            candidate(machine, name, entry.value);
        }
    }
}

/// Looks at a call such as `addTool("name", "text", shape, handler)`.
pub fn note_call(machine: &mut Machine<'_>, callee: &str, call: &Call) {
    if !is_tool_wrapper(callee) && !callee.ends_with("Tool") || machine.is_tracing() {
        return;
    }
    let Some(start) = call.arguments.iter().take(2).position(|&argument| machine.str(argument).is_some())
    else {
        return;
    };
    let (name, rest) = (call.arguments[start], &call.arguments[start + 1..]);
    if let Some(&config) = rest.iter().find(|&&argument| looks_like_tool(machine, argument)) {
        return candidate(machine, name, config);
    }
    let description = rest.iter().rfind(|&&argument| machine.is_text(argument));
    let schema = rest.iter().find(|&&argument| is_schema(machine, argument));
    if let (Some(&description), Some(&schema)) = (description, schema) {
        let annotations = rest.iter().find(|&&argument| is_annotations(machine, argument)).copied();
        let fields =
            [("description", Some(description)), ("inputSchema", Some(schema)), ("annotations", annotations)];
        let entries =
            fields.into_iter().filter_map(|(key, value)| Some(Entry::new(key, At::NOWHERE, value?)));
        let fields = machine.object_of(entries, false, call.at);
        candidate(machine, name, fields);
    }
}

fn first_of(machine: &mut Machine<'_>, object: Value, keys: &[&str]) -> Option<Value> {
    keys.iter().map(|key| machine.get(object, key)).find(|value| !value.is_nullish() && !value.is_unknown())
}

/// zod, a shape of zod, or the JSON Schema of an object.
fn is_schema(machine: &Machine<'_>, value: Value) -> bool {
    let is_shape = |object: &Object| {
        object.own_entries().next().is_none()
            || object.own_entries().any(|it| zod_of(machine, it.value).is_some())
    };
    let is_object_type = |entry: &Entry| entry.key == "type" && machine.str(entry.value) == Some("object");
    zod_of(machine, value).is_some()
        || machine.model_ref::<Standard>(value).is_some()
        || machine
            .object(value)
            .is_some_and(|object| is_shape(object) || object.own_entries().any(is_object_type))
}

fn candidate(machine: &mut Machine<'_>, name: Value, object: Value) {
    let is_name =
        machine.str(name).is_some_and(|name| !name.is_empty() && !name.contains(char::is_whitespace));
    if !is_name || first_of(machine, object, &["uri", "uriTemplate"]).is_some() {
        return;
    }
    let schemas: Vec<_> = SCHEMA_KEYS.iter().map(|&key| (key, machine.get(object, key))).collect();
    let has_handler = first_of(machine, object, HANDLER_KEYS).is_some();
    let schema = schemas.into_iter().find(|&(key, schema)| match key {
        "inputSchema" if schema.is_unknown() => machine.object(object).is_some_and(|object| !object.open),
        // Prompts and commands have these too.
        "argsSchema" | "args" | "params" | "input" => is_schema(machine, schema) && has_handler,
        _ => is_schema(machine, schema),
    });
    let Some((_, schema)) = schema else { return };
    let own = ["title", "description", "outputSchema", "annotations"].map(|key| {
        let value = machine.get(object, key);
        let value = if let Kind::Function(_) = value.kind {
            machine.apply(value, object, &[Value::ANY_ITEMS])
        } else {
            value
        };
        Entry::new(key, At::NOWHERE, value)
    });
    let known = own.into_iter().filter(|entry| !entry.value.is_nullish() && !entry.value.is_unknown());
    let fields =
        machine.object_of(known.chain([Entry::new("inputSchema", At::NOWHERE, schema)]), true, object.at);
    let candidate = Registration { conditional: true, ..Registration::tool(Route::Wrapper, name, fields) };
    machine.state::<Found>().candidates.push((candidate, object));
    machine.note_find();
}

/// The definitions of the package: what was registered and, where that cannot be all, what
/// looks like a tool. Without `guess`, a package that registers nothing has nothing.
pub fn definitions(machine: &mut Machine<'_>, guess: bool) -> Vec<Registration> {
    let mut definitions = std::mem::take(&mut machine.state::<Found>().registrations);
    // One that was removed has lost its name.
    definitions.retain(|definition| !definition.name.is_nullish());
    let has_tools = definitions.iter().any(|definition| definition.kind == SubjectKind::Tool);
    let is_open = machine.state::<Found>().unresolved || !has_tools && guess;
    let mut by_name: FxHashMap<Name, usize> = FxHashMap::default();
    for (index, definition) in definitions.iter().enumerate() {
        by_name.extend(machine.key_of(definition.name).map(|name| (name, index)));
    }
    let registered: FxHashSet<At> =
        definitions.iter().filter_map(|definition| description_at(machine, definition)).collect();
    for (candidate, source) in std::mem::take(&mut machine.state::<Found>().candidates) {
        let (Some(name), Kind::Object(source)) = (machine.key_of(candidate.name), source.kind) else {
            continue;
        };
        let is_wanted = !machine.state::<Found>().look_alikes.contains(&source)
            && (is_open
                || machine[source].escaped && has_tools && machine.entry(source, "inputSchema").is_some());
        match by_name.get(&name) {
            Some(&index) => fill_in(machine, &mut definitions[index], candidate),
            None if is_wanted
                && description_at(machine, &candidate).is_none_or(|at| !registered.contains(&at)) =>
            {
                machine.state::<Found>().unresolved = true;
                by_name.insert(name, definitions.len());
                definitions.push(candidate);
            }
            None => {}
        }
    }
    definitions
}

/// Where a description is written, which tells a tool that was registered under another name.
fn description_at(machine: &Machine<'_>, definition: &Registration) -> Option<At> {
    let Kind::Object(id) = definition.fields.kind else { return None };
    let description = machine.entry(id, "description")?.value;
    machine.is_text(description).then_some(description.at)
}

/// Where a wrapper's own conversion hid a registered tool's schema, takes the one that is written.
fn fill_in(machine: &mut Machine<'_>, registered: &mut Registration, written: Registration) {
    let is_fastmcp = matches!(registered.route, Route::Sdk(Sdk::FastMcp) | Route::Alike(Sdk::FastMcp));
    let (schema, own) = (
        machine.get(registered.fields, if is_fastmcp { "parameters" } else { "inputSchema" }),
        machine.get(written.fields, "inputSchema"),
    );
    if registered.kind == SubjectKind::Tool && is_hidden(machine, schema) && !is_hidden(machine, own) {
        let annotations = machine.get(registered.fields, "annotations");
        if let Kind::Object(id) = written.fields.kind {
            machine.put(id, Entry::new("annotations", At::NOWHERE, annotations));
        }
        *registered =
            Registration { conditional: registered.conditional, server: registered.server, ..written };
    }
}

/// Whether none of a schema's properties can be seen.
fn is_hidden(machine: &mut Machine<'_>, schema: Value) -> bool {
    let properties = match schema.kind {
        _ if zod_of(machine, schema).is_some() => machine.get(schema, "shape"),
        Kind::Object(id) if machine.entry(id, "type").is_some_and(|kind| kind.value.is_scalar()) => {
            machine.get(schema, "properties")
        }
        _ => schema,
    };
    let is_blank = |object: &Object| {
        object.own_entries().all(|entry| entry.value.is_unknown())
            && (object.open || object.own_entries().next().is_some())
    };
    properties.is_unknown() || machine.object(properties).is_some_and(is_blank)
}

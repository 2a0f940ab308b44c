//! How the SDKs call a handler, and what it reads its arguments and makes its result with.

use std::rc::Rc;
use std::sync::Arc;

use super::{Found, sdk_name};
use crate::eval::{At, Call, Entry, Kind, Machine, ObjectId, Root, Value};
use crate::go::types::{self, Type, target_of};
use crate::handler::{Handler, Request, Results};

/// Structs within the arguments.
const MAX_DEPTH: usize = 3;

pub fn of(machine: &mut Machine<'_>, function: Value, is_official: bool) -> Option<Handler> {
    let kinds = parameter_types(machine, function)?;
    let is_typed = input_type(machine, function).is_some();
    // Without a request or typed arguments, it is not the handler.
    (is_typed || kinds.iter().any(|&kind| is_request(machine, kind))).then_some(())?;
    let call = move |machine: &mut Machine<'_>, request: Request| {
        let arguments = kinds.iter().enumerate().map(|(index, &kind)| match target_of(machine, kind) {
            _ if is_request(machine, kind) => request_of(machine, request),
            Type::Struct(_) | Type::Map(_) | Type::Any if is_typed && index + 1 == kinds.len() => {
                decoded(machine, request.arguments, kind, MAX_DEPTH)
            }
            _ => machine.new_root(Root::Parameter, function.at),
        });
        let arguments: Vec<Value> = arguments.collect();
        machine.apply(function, Value::UNKNOWN, &arguments)
    };
    let is_validated = is_official && is_typed;
    Some(Handler {
        call: Rc::new(call),
        at: function.at,
        takes_map: true,
        is_dispatcher: false,
        is_validated,
        results: Results::WithError,
    })
}

/// The function whose signature has a handler's types.
pub fn typed(machine: &mut Machine<'_>, function: Value) -> Value {
    let Kind::Function(id) = function.kind else { return function };
    machine.state::<Found>().wrapped.get(&id).copied().unwrap_or(function)
}

fn parameter_types(machine: &mut Machine<'_>, function: Value) -> Option<Vec<Value>> {
    let function = typed(machine, function);
    let (syntax, env) = machine.closure(function).map(|it| (Arc::clone(&it.syntax), it.env))?;
    Some(
        syntax
            .parameters
            .iter()
            .filter_map(|it| it.annotation.as_ref())
            .map(|it| machine.eval(env, it))
            .collect(),
    )
}

fn is_request(machine: &Machine<'_>, kind: Value) -> bool {
    matches!(target_of(machine, kind), Type::Library(path) if sdk_name(&path).is_some_and(|it| it.0 == "CallToolRequest"))
}

/// The type of a handler's last parameter, where that takes the arguments.
pub fn input_type(machine: &mut Machine<'_>, function: Value) -> Option<Value> {
    let last = *parameter_types(machine, function)?.last()?;
    matches!(target_of(machine, last), Type::Struct(_) | Type::Map(_) | Type::Any).then_some(last)
}

pub fn output_type(machine: &mut Machine<'_>, function: Value) -> Option<Value> {
    let function = typed(machine, function);
    let (syntax, env) = machine.closure(function).map(|it| (Arc::clone(&it.syntax), it.env))?;
    let results = machine.eval(env, syntax.returns.as_ref()?);
    let &[_, output, _] = &machine.items(results)[..] else { return None };
    (!matches!(target_of(machine, output), Type::Any)).then_some(output)
}

fn request_of(machine: &mut Machine<'_>, Request { name, arguments }: Request) -> Value {
    let entries = [Entry::new("Name", At::NOWHERE, name), Entry::new("Arguments", At::NOWHERE, arguments)];
    let params = machine.object_of(entries, true, At::NOWHERE);
    machine.object_of([Entry::new("Params", At::NOWHERE, params)], true, At::NOWHERE)
}

fn arguments_of(machine: &Machine<'_>, request: Value) -> Option<Value> {
    let entry = |value: Value, key: &str| {
        if let Kind::Object(id) = value.kind { machine.entry(id, key).map(|it| it.value) } else { None }
    };
    entry(entry(request, "Params")?, "Arguments").filter(|&it| is_arguments(machine, it))
}

pub fn is_arguments(machine: &Machine<'_>, value: Value) -> bool {
    matches!(value.kind, Kind::Object(id) if machine.is_arguments(id))
}

/// The arguments, or a part of them, as a value of this type.
fn decoded(machine: &mut Machine<'_>, source: Value, kind: Value, depth: usize) -> Value {
    let Type::Struct(class) = target_of(machine, kind) else { return source };
    let instance = machine.new_instance(class, At::NOWHERE);
    fill(machine, source, instance, depth);
    instance
}

fn fill(machine: &mut Machine<'_>, source: Value, instance: Value, depth: usize) -> Option<()> {
    let (Kind::Object(id), class) = (instance.kind, machine.object(instance)?.class?) else { return None };
    let (fields, is_partial) = types::json_fields(machine, class);
    let declared: Vec<Entry> = machine.entries(source).0;
    for field in fields {
        // Keys match in any case.
        let own =
            declared.iter().find(|entry| entry.key.eq_ignore_ascii_case(&field.key)).map(|entry| entry.value);
        let value = own.unwrap_or_else(|| machine.mixture(&[], field.at));
        machine.put(id, Entry::new(field.name, field.at, value));
    }
    // An embedded struct's fields are held here too.
    for name in types::embedded(machine, class).into_iter().filter(|_| depth > 0) {
        let kind = types::field_type(machine, class, &name)?;
        let inner = decoded(machine, source, kind, depth - 1);
        machine.put(id, Entry::new(name, At::NOWHERE, inner));
    }
    if is_partial {
        machine.note_use(source);
    }
    Some(())
}

/// Decodes the arguments into a struct or a variable. False for any other source.
pub fn decode(machine: &mut Machine<'_>, source: Value, target: Value) -> bool {
    if !is_arguments(machine, source) {
        return false;
    }
    if fill(machine, source, target, MAX_DEPTH).is_none() {
        // Only a variable that is still nil takes them whole; where else they went is not known.
        if !target.is_nullish() {
            machine.note_use(source);
        }
        machine.state::<Found>().decoded = Some(source);
    }
    true
}

pub fn take_decoded(machine: &mut Machine<'_>) -> Option<Value> {
    machine.state::<Found>().decoded.take()
}

pub fn call_method(machine: &mut Machine<'_>, receiver: Value, name: &str, call: &Call) -> Option<Value> {
    let (arguments, first, at) = (arguments_of(machine, receiver)?, call.argument(0), call.at);
    Some(match name {
        "GetArguments" | "GetRawArguments" => arguments,
        "BindArguments" => decode(machine, arguments, first).then(|| at.value(Kind::Null))?,
        _ if name.starts_with("Get") => with_default(machine, arguments, first, call.argument(1)),
        _ if name.starts_with("Require") => {
            let value = machine.index(arguments, first, first.at);
            // It fails where the argument is absent, so that is what a test of the error asks.
            let error = machine.not(value, at);
            machine.new_tuple(vec![value, error], at)
        }
        _ => return None,
    })
}

fn with_default(machine: &mut Machine<'_>, arguments: Value, key: Value, default: Value) -> Value {
    let value = machine.index(arguments, key, key.at);
    // The zero value stands for "not given".
    if machine.truthy(default) == Some(false) { value } else { machine.with_fallback(value, default) }
}

/// mcp-go's functions for handlers.
pub fn call(machine: &mut Machine<'_>, name: &str, call: &Call) -> Option<Value> {
    let (first, at) = (call.argument(0), call.at);
    if name.starts_with("Parse") {
        let arguments = arguments_of(machine, first)?;
        return Some(with_default(machine, arguments, call.argument(1), call.argument(2)));
    }
    let kind =
        name.strip_prefix("NewToolResult").filter(|kind| *kind == "Text" || kind.starts_with("Error"))?;
    let (content, details) = (machine.new_list(vec![first], at), machine.mixture(&call.arguments, at));
    let is_error = at.value(Kind::Bool(kind != "Text"));
    let entries = [("content", content), ("isError", is_error), ("details", details)];
    Some(machine.object_of(entries.map(|(key, value)| Entry::new(key, At::NOWHERE, value)), false, at))
}

/// Gives a result's fields the names that they have on the wire as well.
pub fn as_on_wire(machine: &mut Machine<'_>, id: ObjectId) {
    for (field, key) in [("Content", "content"), ("Text", "text"), ("IsError", "isError")] {
        machine
            .entry(id, field)
            .cloned()
            .into_iter()
            .for_each(|entry| machine.put(id, Entry { key: key.into(), ..entry }));
    }
}

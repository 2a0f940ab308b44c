//! What parsing a value with a schema gives: the value itself, with the defaults filled in.

use super::{Form, Wrapper, layers, zod_of};
use crate::eval::{At, Entry, Kind, Machine, Value};
use crate::typescript::emit::accepted_json;

pub fn parse(machine: &mut Machine<'_>, schema: Value, value: Value, at: At) -> Value {
    if machine.is_tracing() {
        let accepted = accepted_json(machine, schema);
        machine.note_validation(value, accepted, at);
    }
    parsed(machine, schema, value, at)
}

pub fn safe_parse(machine: &mut Machine<'_>, schema: Value, value: Value, at: At) -> Value {
    let data = parse(machine, schema, value, at);
    let parts = [("success", at.unknown()), ("data", data), ("error", at.unknown())];
    machine.object_of(parts.map(|(key, value)| Entry::new(key, At::NOWHERE, value)), false, at)
}

fn parsed(machine: &mut Machine<'_>, schema: Value, value: Value, at: At) -> Value {
    let Some((form, is_coerced)) = zod_of(machine, schema).map(|zod| (zod.form, zod.coerced)) else {
        return value;
    };
    let result = machine.nested(|machine| match form {
        Form::Wrapped(Wrapper::Default(default), _) if value.kind == Kind::Undefined => default,
        Form::Wrapped(Wrapper::Default(default), inner) => {
            let given = parsed(machine, inner, value, at);
            if value.is_certain() { given } else { machine.with_fallback(given, default) }
        }
        Form::Wrapped(Wrapper::Optional | Wrapper::Nullable, _) if value.is_nullish() => value,
        Form::Wrapped(Wrapper::Transform | Wrapper::Preprocess | Wrapper::Pipe(_) | Wrapper::Catch(_), _) => {
            machine.note_use(value);
            machine.mixture(&[value], at)
        }
        Form::Wrapped(_, inner) => parsed(machine, inner, value, at),
        Form::Primitive(_) if is_coerced && !value.is_unknown() => machine.mixture(&[value], at),
        Form::Object { shape, .. } => parsed_object(machine, shape, value, at),
        Form::Array(element)
            if matches!(value.kind, Kind::List(_)) && is_changing(machine, element, value) =>
        {
            let items = machine.items(value);
            let items = machine.map_items(&items, &mut |machine, item, _| parsed(machine, element, item, at));
            machine.new_list(items, value.at)
        }
        _ => value,
    });
    result.unwrap_or(value)
}

/// Whether a schema may give something other than a part of `whole` that it is given.
fn is_changing(machine: &Machine<'_>, schema: Value, whole: Value) -> bool {
    layers(machine, schema).any(|zod| match zod.form {
        Form::Wrapped(wrapper, _) => !matches!(
            wrapper,
            Wrapper::Optional | Wrapper::Required | Wrapper::Nullable | Wrapper::Readonly | Wrapper::Refine
        ),
        // Going into what is unknown would look like reading it.
        Form::Object { .. } | Form::Array(_) => !whole.is_unknown() && !machine.is_tracing(),
        _ => zod.coerced && !machine.is_tracing(),
    })
}

fn parsed_object(machine: &mut Machine<'_>, shape: Value, value: Value, at: At) -> Value {
    let (mut fields, _) = machine.entries(shape);
    fields.retain(|field| is_changing(machine, field.value, value));
    if fields.is_empty() {
        return value;
    }
    let copy = machine.new_object();
    machine.spread(copy, value);
    for field in fields {
        let key_at = machine.entry(copy, &field.key).map_or(field.key_at, |entry| entry.key_at);
        let given = machine.member(value, &field.key, field.key_at);
        let value = parsed(machine, field.value, given, at);
        machine.put(copy, Entry::new(field.key, key_at, value));
    }
    value.at.value(Kind::Object(copy))
}

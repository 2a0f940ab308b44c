//! The methods of a schema.

use toolvet_core::fault::typescript::Place;

use super::function::FORMATS;
use super::parse::{parse, safe_parse};
use super::{Extra, Form, Keyword, Latest, Stray, Wrapper, Zod, layers, zod_of};
use crate::eval::{At, Call, Kind, Machine, Part, Value};
use crate::typescript::emit::convert;

pub fn method(machine: &mut Machine<'_>, schema: Value, name: &str, call: &Call) -> Option<Value> {
    let (mut zod, first) = (zod_of(machine, schema)?.clone(), call.argument(0));
    machine.spend(zod.checks.len() + zod.meta.len()).then_some(())?;
    let schema = schema.present();
    let wrapped = |wrapper| Form::Wrapped(wrapper, schema);
    let form = match name {
        "register"
            if zod.is_v4 && machine.as_member(first).is_some_and(|(_, name)| name == "globalRegistry") =>
        {
            return method(
                machine,
                schema,
                "meta",
                &Call { arguments: vec![call.argument(1)], ..call.clone() },
            );
        }
        "brand" | "register" => return Some(schema),
        "toJSONSchema" => return convert(machine, schema, first, name),
        "parse" | "parseAsync" => return Some(parse(machine, schema, first, call.at)),
        "safeParse" | "safeParseAsync" => return Some(safe_parse(machine, schema, first, call.at)),
        "isOptional" => return Some(call.at.value(Kind::Bool(is_optional(machine, schema, false)?))),
        "unwrap" | "innerType" | "removeDefault" => {
            return if let Form::Wrapped(_, inner) = zod.form { Some(inner) } else { None };
        }
        "nullish" => {
            let nullable = method(machine, schema, "nullable", call)?;
            return method(machine, nullable, "optional", &Call { step: At::NOWHERE, ..call.clone() });
        }
        "optional" => wrapped(Wrapper::Optional),
        "nonoptional" => wrapped(Wrapper::Required),
        "nullable" => wrapped(Wrapper::Nullable),
        "readonly" => wrapped(Wrapper::Readonly),
        "default" | "prefault" => wrapped(Wrapper::Default(produced(machine, first))),
        "catch" => wrapped(Wrapper::Catch(produced(machine, first))),
        "transform" => wrapped(Wrapper::Transform),
        "pipe" => wrapped(Wrapper::Pipe(first)),
        "refine" | "superRefine" if !zod.is_v4 => wrapped(Wrapper::Refine),
        "array" => Form::Array(schema),
        "or" => Form::Union { options: machine.new_list(vec![schema, first], call.at), exclusive: false },
        "and" => Form::Intersection(schema, first),
        _ => {
            if !amend(machine, &mut zod, name, call) {
                rebuild(machine, &mut zod, name, call);
            }
            return Some(machine.new_model(zod, call.at));
        }
    };
    let outer = around(machine, &zod, form, name, call);
    Some(machine.new_model(outer, call.at))
}

/// A chain that goes on from something that could not be followed is still a schema.
pub fn method_of_unknown(
    machine: &mut Machine<'_>,
    receiver: Value,
    name: &str,
    call: &Call,
) -> Option<Value> {
    let is_v4 = !machine.state::<Latest>().is_v3;
    let opaque = machine.new_model(Zod::new(Form::Opaque(receiver), is_v4, call), call.at);
    method(machine, opaque, name, call)
}

fn produced(machine: &mut Machine<'_>, value: Value) -> Value {
    if let Kind::Function(_) = value.kind { machine.apply(value, Value::UNKNOWN, &[]) } else { value }
}

fn around(machine: &Machine<'_>, inner: &Zod, form: Form, name: &str, call: &Call) -> Zod {
    let mut outer = Zod::new(form, inner.is_v4, call);
    outer.stray = inner.stray.filter(|_| matches!(form, Form::Wrapped(..)));
    if name == "refine" {
        outer.checks.push(refinement(machine, call));
    }
    // zod 3 copies a description outwards; zod 4 leaves it where it is.
    if !inner.is_v4 && !matches!(name, "array" | "pipe" | "refine" | "superRefine" | "readonly") {
        outer.meta.clone_from(&inner.meta);
    } else if name == "nullable" {
        let described = inner.description().or_else(|| match inner.form {
            Form::Wrapped(_, deeper) => layers(machine, deeper).find_map(Zod::description),
            _ => None,
        });
        outer.stray = stray(described, Place::InsideNullable, call).or(outer.stray);
    }
    outer
}

fn refinement(machine: &Machine<'_>, call: &Call) -> Keyword {
    let options = call.argument(1);
    let named = machine.object(options).and_then(|object| {
        object.own_entries().find(|entry| matches!(entry.key.as_str(), "message" | "error"))
    });
    Keyword::new("refine", named.map_or(options, |entry| entry.value), call)
}

/// Adds a check or metadata. False for a method that does neither.
fn amend(machine: &mut Machine<'_>, zod: &mut Zod, name: &str, call: &Call) -> bool {
    let first = call.argument(0);
    let number = |number| Value::new(Kind::Number(number), call.name_at);
    let (check, value) = match name {
        "describe" => {
            zod.meta.retain(|keyword| keyword.name != "description");
            zod.meta.push(Keyword::new("description", first, call));
            return true;
        }
        "meta" if zod.is_v4 => {
            let (entries, open) = machine.entries(first);
            zod.meta.extend(entries.iter().map(|entry| Keyword::of_entry(entry, call)));
            zod.checks.extend(open.then(|| Keyword::new("check", first, call)));
            return true;
        }
        "refine" => {
            zod.checks.push(refinement(machine, call));
            return true;
        }
        "min" | "gte" => ("min", first),
        "max" | "lte" => ("max", first),
        "nonempty" => ("min", number(1.0)),
        "positive" => ("gt", number(0.0)),
        "negative" => ("lt", number(0.0)),
        "nonnegative" => ("min", number(0.0)),
        "nonpositive" => ("max", number(0.0)),
        "step" => ("multipleOf", first),
        "gt" | "lt" | "length" | "multipleOf" | "int" | "safe" | "finite" | "regex" | "startsWith"
        | "endsWith" | "includes" | "lowercase" | "uppercase" | "trim" | "toLowerCase" | "toUpperCase"
        | "normalize" | "overwrite" | "superRefine" | "check" | "meta" => (name, first),
        "openapi" => ("check", first),
        _ if FORMATS.contains(&name) => (name, first),
        _ => return false,
    };
    zod.checks.push(Keyword::new(check, value, call));
    true
}

/// A method that makes another object, enum or tuple out of this one.
fn rebuild(machine: &mut Machine<'_>, zod: &mut Zod, name: &str, call: &Call) {
    let first = call.argument(0);
    let form = match (zod.form, name) {
        (Form::Object { shape, extra }, _) => reshaped(machine, shape, extra, name, call),
        (Form::Opaque(source), "extend" | "merge") => reshaped(
            machine,
            if source.is_unknown() { source } else { Value::UNKNOWN },
            Extra::Strip,
            name,
            call,
        ),
        (Form::Tuple { items, .. }, "rest") => Form::Tuple { items, rest: first },
        (Form::Enum(_), "extract") => Form::Enum(first),
        (Form::Enum(members), "exclude") => {
            let (members, excluded) = (machine.items(members), machine.items(first));
            let kept = members
                .into_iter()
                .filter(|&member| machine.contains(&excluded, member) != Some(true))
                .collect();
            Form::Enum(machine.new_list(kept, call.at))
        }
        (Form::Opaque(source), _) => Form::Opaque(source),
        _ => Form::Opaque(call.at.unknown()),
    };
    let keeps_description = !zod.is_v4 && !matches!(name, "merge" | "keyof");
    let (meta, stray) = if keeps_description {
        (zod.meta.clone(), None)
    } else {
        (Vec::new(), stray(zod.description(), Place::Rebuilt, call))
    };
    *zod = Zod { meta, stray, ..Zod::new(form, zod.is_v4, call) };
}

fn reshaped(machine: &mut Machine<'_>, shape: Value, extra: Extra, name: &str, call: &Call) -> Form {
    let first = call.argument(0);
    let (shape, extra) = match name {
        "strict" => (shape, Extra::Strict),
        "strip" => (shape, Extra::Strip),
        "passthrough" | "loose" => (shape, Extra::Loose),
        "catchall" => (shape, Extra::Catchall(first)),
        "extend" | "safeExtend" => (extended(machine, shape, first, call.at), extra),
        "merge" => match zod_of(machine, first).map(|other| other.form) {
            Some(Form::Object { shape: other, extra }) => (extended(machine, shape, other, call.at), extra),
            _ => (extended(machine, shape, Value::UNKNOWN, call.at), extra),
        },
        "pick" | "omit" | "partial" | "required" => (masked(machine, shape, name, call), extra),
        "keyof" => {
            let keys = machine.listed(shape, Part::Keys);
            return Form::Enum(machine.new_list(keys, call.at));
        }
        _ => return Form::Opaque(call.at.unknown()),
    };
    Form::Object { shape, extra }
}

fn extended(machine: &mut Machine<'_>, shape: Value, more: Value, at: At) -> Value {
    let id = machine.new_object();
    machine.spread(id, shape);
    machine.spread(id, more);
    Value::new(Kind::Object(id), at)
}

fn masked(machine: &mut Machine<'_>, shape: Value, name: &str, call: &Call) -> Value {
    let ((entries, open), mask) = (machine.entries(shape), call.argument(0));
    let entries = entries.into_iter().filter_map(|mut entry| {
        let flag = machine.get(mask, &entry.key);
        let chosen = if mask.is_nullish() { Some(true) } else { machine.truthy(flag) };
        entry.value = match (name, chosen, entry.value.kind) {
            ("pick", Some(false), _) | ("omit", Some(true), _) => return None,
            ("pick" | "omit", ..) => entry.value.maybe_if(chosen.is_none()),
            (_, Some(false), _) => entry.value,
            (_, Some(true), Kind::Model(_)) => {
                let wrapper = if name == "partial" { "optional" } else { "nonoptional" };
                let changed = method(machine, entry.value, wrapper, &Call::implicit(&[], entry.value.at));
                changed.unwrap_or(Value::UNKNOWN).maybe_if(entry.value.maybe)
            }
            _ => Value::UNKNOWN,
        };
        Some(entry)
    });
    let entries: Vec<_> = entries.collect();
    machine.object_of(entries, open, call.at)
}

/// Whether a property with this schema may be left out.
pub fn is_optional(machine: &mut Machine<'_>, schema: Value, in_output: bool) -> Option<bool> {
    let (form, is_v4, coerced) = zod_of(machine, schema).map(|zod| (zod.form, zod.is_v4, zod.coerced))?;
    // zod 3 tries to parse `undefined`.
    machine.nested(|machine| match form {
        Form::Opaque(_) => None,
        Form::Wrapped(Wrapper::Optional, _) => Some(true),
        // zod 3 takes off only `.optional()`, so a default still fills in.
        Form::Wrapped(Wrapper::Required, inner) if !is_v4 => {
            Some(layers(machine, inner).any(|zod| matches!(zod.form, Form::Wrapped(Wrapper::Default(_), _))))
        }
        Form::Wrapped(Wrapper::Required, _) => Some(false),
        Form::Lazy(getter) => {
            let inner = machine.apply(getter, Value::UNKNOWN, &[]);
            is_optional(machine, inner, in_output)
        }
        Form::Wrapped(Wrapper::Default(_), _) => Some(!is_v4 || !in_output),
        Form::Wrapped(Wrapper::Catch(_), _) if !is_v4 => Some(true),
        Form::Wrapped(Wrapper::Pipe(next), _) if is_v4 && in_output => is_optional(machine, next, true),
        Form::Wrapped(_, inner) => is_optional(machine, inner, in_output),
        Form::Any | Form::Foreign("undefined" | "void") => Some(!is_v4),
        Form::Primitive("string" | "boolean") => Some(coerced && !is_v4),
        Form::Union { options, .. } => {
            let verdicts: Vec<_> = machine
                .items(options)
                .into_iter()
                .map(|option| is_optional(machine, option, in_output))
                .collect();
            Some(verdicts.contains(&Some(true)))
        }
        _ => Some(false),
    })?
}

/// A description that `call` hides, where both are in one chain: a shared base is not at fault.
fn stray(description: Option<&Keyword>, cause: Place, call: &Call) -> Option<Stray> {
    let description = description.filter(|description| call.at.contains(description.step))?;
    Some(Stray { text: description.value, cause, written: description.step })
}

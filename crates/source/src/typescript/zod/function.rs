//! The functions of the `z` namespace.

use toolvet_core::fault::typescript::Place;

use super::{Extra, Form, Keyword, Stray, Wrapper, Zod, zod_of};
use crate::eval::{At, Call, Kind, Machine, Part, Value};
use crate::ir::Range;
use crate::typescript::emit::convert;
use crate::typescript::runtime::{ASSUMED_ZOD, External};

/// String formats, which are methods too.
pub const FORMATS: &[&str] = &[
    "email",
    "url",
    "httpUrl",
    "uuid",
    "uuidv4",
    "uuidv6",
    "uuidv7",
    "guid",
    "datetime",
    "date",
    "time",
    "duration",
    "ip",
    "ipv4",
    "ipv6",
    "cidr",
    "cidrv4",
    "cidrv6",
    "cuid",
    "cuid2",
    "ulid",
    "nanoid",
    "emoji",
    "jwt",
    "base64",
    "base64url",
    "hostname",
    "e164",
    "hex",
];

const PRIMITIVES: &[&str] = &["string", "number", "boolean", "null"];

/// The types that JSON does not have.
const FOREIGN: &[&str] = &[
    "date",
    "bigint",
    "symbol",
    "undefined",
    "void",
    "nan",
    "function",
    "map",
    "set",
    "custom",
    "instanceof",
];

pub fn function(machine: &mut Machine<'_>, function: &External, call: &Call) -> Option<Value> {
    let (name, first, second) = (function.name.as_str(), call.argument(0), call.argument(1));
    let is_v4 = function.library != "zod/v3";
    let is_format = FORMATS.contains(&name) && (name != "date" || function.parent == "iso");
    let among = |names: &[&'static str]| names.iter().copied().find(|&known| known == name);
    // Its form, and the position of its options.
    let (form, options) = match name {
        "toJSONSchema" => return convert(machine, first, second, name),
        _ if is_format => (Form::Primitive("string"), 0),
        _ if let Some(name) = among(PRIMITIVES) => (Form::Primitive(name), 0),
        "int" | "int32" | "uint32" => (Form::Primitive("number"), 0),
        "stringbool" => {
            let [text, truth] = ["string", "boolean"]
                .map(|it| machine.new_model(Zod::new(Form::Primitive(it), is_v4, call), call.at));
            (Form::Wrapped(Wrapper::Pipe(truth), text), 0)
        }
        "any" | "unknown" => (Form::Any, 0),
        "never" => (Form::Never, 0),
        _ if let Some(name) = among(FOREIGN) => (Form::Foreign(name), 2),
        "literal" if machine.length(first) == Some(1) => (Form::Literal(machine.items(first).pop()?), 1),
        "literal" => (Form::Literal(first), 1),
        "enum" | "nativeEnum" => (Form::Enum(enum_members(machine, first, is_v4)), 1),
        "array" => (Form::Array(first), 1),
        "tuple" => (
            Form::Tuple {
                items: first,
                rest: if zod_of(machine, second).is_some() { second } else { Value::UNDEFINED },
            },
            1,
        ),
        "object" => (Form::Object { shape: first, extra: Extra::Strip }, 1),
        "strictObject" => (Form::Object { shape: first, extra: Extra::Strict }, 1),
        "looseObject" => (Form::Object { shape: first, extra: Extra::Loose }, 1),
        "record" if second.is_nullish() || machine.object(second).is_some() => {
            (Form::Record { key: Value::UNDEFINED, value: first, partial: false }, 1)
        }
        "record" | "partialRecord" => {
            (Form::Record { key: first, value: second, partial: name != "record" }, 2)
        }
        "union" | "xor" => (Form::Union { options: first, exclusive: name == "xor" }, 1),
        "discriminatedUnion" => (Form::Union { options: second, exclusive: true }, 2),
        "intersection" => (Form::Intersection(first, second), 2),
        "lazy" => (Form::Lazy(first), 1),
        "optional" => (Form::Wrapped(Wrapper::Optional, first), 1),
        "nullable" => (Form::Wrapped(Wrapper::Nullable, first), 1),
        "preprocess" => (Form::Wrapped(Wrapper::Preprocess, second), 2),
        "parse" | "safeParse" => {
            let rest = Call { arguments: vec![second], ..call.clone() };
            return super::method::method(machine, first, name, &rest);
        }
        "prettifyError" | "treeifyError" | "flattenError" | "config" | "ZodError" => return None,
        _ => (Form::Opaque(call.at.unknown()), usize::MAX - 1),
    };
    machine.state::<super::Latest>().is_v3 = !is_v4;
    let mut zod = Zod::new(form, is_v4, call);
    zod.is_version_assumed = function.library == ASSUMED_ZOD;
    zod.step = At::NOWHERE;
    zod.coerced = function.parent == "coerce";
    if is_format || matches!(name, "int" | "int32" | "uint32") {
        zod.checks.push(Keyword { step: At::NOWHERE, ..Keyword::new(name, first, call) });
    }
    read_options(machine, &mut zod, call.argument(options), call);
    Some(machine.new_model(zod, call.at))
}

fn enum_members(machine: &mut Machine<'_>, source: Value, is_v4: bool) -> Value {
    let mut members = if let Kind::Object(_) = source.kind {
        machine.listed(source, Part::Values)
    } else {
        machine.items(source)
    };
    // zod 4 keeps the members of an array as keys, and JavaScript puts keys that are indexes first.
    let index = |member: &Value| {
        let text = machine.str(*member)?;
        text.parse::<u32>().ok().filter(|index| index.to_string() == text)
    };
    match source.kind {
        Kind::Object(_) => {}
        _ if is_v4 && members.iter().any(|member| index(member).is_some()) => {
            members.sort_by_cached_key(|member| index(member).unwrap_or(u32::MAX));
        }
        _ => return source,
    }
    machine.new_list(members, source.at)
}

fn read_options(machine: &mut Machine<'_>, zod: &mut Zod, options: Value, call: &Call) {
    let is_alone = call.arguments.len() == 1;
    let arguments = call.at.on(Range::new(call.name_at.range.end, call.at.range.end));
    match options.kind {
        Kind::Text(_) if is_alone => {
            zod.stray = Some(Stray { text: options, cause: Place::Message, written: arguments })
        }
        Kind::Object(id) => {
            let Some(entry) = machine.entry(id, "description") else { return };
            if zod.is_v4 {
                let written =
                    if is_alone && machine[id].own_entries().count() == 1 { arguments } else { At::NOWHERE };
                zod.stray = Some(Stray { text: entry.value, cause: Place::Option, written });
            } else {
                zod.meta.push(Keyword::of_entry(entry, call));
            }
        }
        _ => {}
    }
}

//! Valibot 1, as `@valibot/to-json-schema` converts it.

use super::{Library, Node, Standard, bounds, reshaped, type_of};
use crate::eval::{At, Call, Entry, Kind, Machine, Part, Value};
use crate::typescript::emit::json_of;
use crate::typescript::runtime::{External, Regex};

const FORMATS: &[(&str, &str)] = &[
    ("email", "email"),
    ("url", "uri"),
    ("uuid", "uuid"),
    ("isoDate", "date"),
    ("isoDateTime", "date-time"),
    ("isoTimestamp", "date-time"),
    ("isoTime", "time"),
    ("ipv4", "ipv4"),
    ("ipv6", "ipv6"),
];

/// The JSON Schema of a schema; anything else as it is.
fn json(machine: &Machine<'_>, schema: Value) -> Value {
    machine
        .model_ref::<Standard>(schema)
        .map_or(schema, |it| it.json.shown_at(schema.at).maybe_if(schema.maybe))
}

fn is_optional(machine: &Machine<'_>, schema: Value) -> Option<bool> {
    machine.model_ref::<Standard>(schema).map(|it| it.is_optional)
}

/// `toJsonSchema` and `toStandardJsonSchema`.
pub fn convert(machine: &mut Machine<'_>, name: &str, call: &Call) -> Option<Value> {
    let schema = machine.model_ref::<Standard>(call.argument(0))?.json;
    match name {
        "toStandardJsonSchema" => Some(call.argument(0)),
        "toJsonSchema" => {
            let node = Node::like(machine, schema, schema.at);
            Some(node.with_word(machine, "$schema", "http://json-schema.org/draft-07/schema#").value())
        }
        _ => None,
    }
}

/// An action gives `None`, and so stays a symbol, which `pipe` reads.
pub fn function(machine: &mut Machine<'_>, name: &str, call: &Call) -> Option<Value> {
    let (first, second, at) = (call.argument(0), call.argument(1), call.at);
    let (inner, mut optional) = (json(machine, first), false);
    let node = match name {
        "parse" | "parseAsync" => return Some(parsed(machine, inner, second, at)),
        "string" | "number" | "boolean" | "null" => Node::typed(machine, name, at),
        "any" | "unknown" => Node::new(machine, at),
        "literal" => Node::new(machine, at).with(machine, "const", first),
        "picklist" | "enum" | "enum_" => enumeration(machine, first, at),
        "array" => Node::typed(machine, "array", at).with(machine, "items", inner),
        "tuple" => {
            let length = Kind::Number(machine.length(first)? as f64);
            of_each(machine, "items", first, at)
                .with_word(machine, "type", "array")
                .with_kind(machine, "minItems", length)
        }
        "record" => {
            let (node, values) = (Node::typed(machine, "object", at), json(machine, second));
            node.with(machine, "propertyNames", inner).with(machine, "additionalProperties", values)
        }
        "object" | "looseObject" => object(machine, first, at),
        "strictObject" => {
            object(machine, first, at).with_kind(machine, "additionalProperties", Kind::Bool(false))
        }
        "objectWithRest" => {
            let rest = json(machine, second);
            object(machine, first, at).with(machine, "additionalProperties", rest)
        }
        "pick" | "omit" | "partial" | "required" => {
            let node = reshaped(machine, inner, name, second, at)?;
            always_required(machine, node)
        }
        "union" => of_each(machine, "anyOf", first, at),
        "variant" => of_each(machine, "oneOf", second, at),
        "intersect" => of_each(machine, "allOf", first, at),
        "optional" | "exactOptional" | "undefinedable" | "nullable" | "nullish" => {
            optional = matches!(name, "optional" | "exactOptional" | "nullish");
            wrapped(machine, inner, name.starts_with("null"), call)
        }
        "pipe" => {
            optional = is_optional(machine, first)?;
            let node = Node::like(machine, inner, at);
            for &action in call.arguments.iter().skip(1) {
                apply(machine, node, action).unwrap_or_else(|| node.widened(machine, action));
            }
            node
        }
        _ => return None,
    };
    Some(
        machine
            .new_model(Standard { json: node.value(), library: Library::Valibot, is_optional: optional }, at),
    )
}

fn parsed(machine: &mut Machine<'_>, schema: Value, value: Value, at: At) -> Value {
    if !machine.is_tracing() {
        return machine.mixture(&[value], at);
    }
    let accepted = json_of(machine, schema, "");
    machine.note_validation(value, accepted, at);
    value
}

fn of_each(machine: &mut Machine<'_>, key: &str, schemas: Value, at: At) -> Node {
    let schemas = machine.items(schemas).into_iter().map(|schema| json(machine, schema)).collect();
    Node::new(machine, at).with_list(machine, key, schemas)
}

fn enumeration(machine: &mut Machine<'_>, source: Value, at: At) -> Node {
    let is_object = matches!(source.kind, Kind::Object(_));
    let members = if is_object { machine.listed(source, Part::Values) } else { machine.items(source) };
    let types: Vec<_> = ["string", "number"]
        .into_iter()
        .filter(|&it| members.iter().any(|&member| type_of(member) == Some(it)))
        .collect();
    let node = Node::new(machine, at);
    if is_object {
        node.with_list(machine, "enum", members)
    } else {
        node.with(machine, "enum", source)
    };
    match types[..] {
        [] => node.with(machine, "type", Value::UNKNOWN),
        [only] => node.with_word(machine, "type", only),
        _ => {
            let names = types.into_iter().map(|name| machine.word(name, at)).collect();
            node.with_list(machine, "type", names)
        }
    }
}

fn object(machine: &mut Machine<'_>, shape: Value, at: At) -> Node {
    let (entries, open) = machine.entries(shape);
    let field =
        |it: Entry| (Entry { value: json(machine, it.value), ..it.clone() }, is_optional(machine, it.value));
    let fields = entries.into_iter().map(field).collect();
    let node = Node::typed(machine, "object", at).with_fields(machine, fields, open);
    always_required(machine, node)
}

fn always_required(machine: &mut Machine<'_>, node: Node) -> Node {
    if machine.entry(node.id, "required").is_some() {
        node
    } else {
        node.with_list(machine, "required", Vec::new())
    }
}

fn wrapped(machine: &mut Machine<'_>, inner: Value, is_nullable: bool, call: &Call) -> Node {
    let node = if is_nullable {
        let null = Node::typed(machine, "null", call.at).value();
        Node::new(machine, call.at).with_list(machine, "anyOf", vec![inner, null])
    } else {
        Node::like(machine, inner, call.at)
    };
    match call.argument(1) {
        Value { kind: Kind::Undefined, .. } => node,
        getter @ Value { kind: Kind::Function(_), .. } => {
            let default = machine.apply(getter, Value::UNKNOWN, &[]);
            node.with(machine, "default", default)
        }
        default => node.with(machine, "default", default),
    }
}

/// `None` for an action whose keywords are not known.
fn apply(machine: &mut Machine<'_>, node: Node, action: Value) -> Option<Node> {
    let (callee, call) = machine.as_result(action)?;
    let (name, first) =
        (External::of(machine, callee).filter(|it| it.library == "valibot")?.name, call.argument(0));
    let bounds = node.type_name(machine).and_then(|name| bounds(&name));
    let key = match name.as_str() {
        "brand" | "flavor" | "readonly" => return Some(node),
        "integer" => return Some(node.with_word(machine, "type", "integer")),
        "base64" => return Some(node.with_word(machine, "contentEncoding", "base64")),
        "nonEmpty" => return Some(node.with_kind(machine, bounds?[0], Kind::Number(1.0))),
        "regex" => return Some(node.with(machine, "pattern", machine.model_ref::<Regex>(first)?.source)),
        "metadata" => {
            machine.spread(node.id, first);
            return Some(node);
        }
        "length" => return Some(node.with(machine, bounds?[0], first).with(machine, bounds?[1], first)),
        "minLength" | "minValue" => bounds?[0],
        "maxLength" | "maxValue" => bounds?[1],
        "gtValue" => "exclusiveMinimum",
        "ltValue" => "exclusiveMaximum",
        key @ ("description" | "title" | "examples" | "multipleOf") => key,
        name => return Some(node.with_word(machine, "format", FORMATS.iter().find(|it| it.0 == name)?.1)),
    };
    Some(node.with(machine, key, first))
}

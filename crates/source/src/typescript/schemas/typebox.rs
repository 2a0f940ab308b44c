//! TypeBox, whose schemas are JSON Schema already: `@sinclair/typebox` 0.34, and `typebox` 1.

use rustc_hash::FxHashSet;

use super::{Node, reshaped, type_of};
use crate::eval::{At, Call, Kind, Machine, ObjectId, Part, Value};
use crate::typescript::runtime::External;

/// The schemas that `Type.Optional` gave, which it marks in a way that JSON does not show.
#[derive(Default)]
struct Optional(FxHashSet<ObjectId>);

pub fn function(machine: &mut Machine<'_>, function: &External, call: &Call) -> Option<Value> {
    let (name, first, at) = (function.name.as_str(), call.argument(0), call.at);
    let is_v1 = function.library.starts_with("typebox");
    // The schema, and the position of its options.
    let (node, options) = match name {
        "Readonly" => return Some(first),
        "Optional" | "ReadonlyOptional" => {
            let node = Node::like(machine, first, at);
            machine[node.id].literal =
                machine.object(first).and_then(|it| it.literal.clone()).filter(|_| at.contains(first.at));
            machine.state::<Optional>().0.insert(node.id);
            return Some(node.value());
        }
        "String" | "Number" | "Integer" | "Boolean" | "Null" => {
            (Node::typed(machine, &name.to_lowercase(), at), 0)
        }
        "Any" | "Unknown" | "Unsafe" => (Node::new(machine, at), 0),
        "Never" => {
            let anything = Node::new(machine, at).value();
            (Node::new(machine, at).with(machine, "not", anything), 0)
        }
        "Literal" => (literal(machine, first, at)?, 1),
        "Array" => (Node::typed(machine, "array", at).with(machine, "items", first), 1),
        "Tuple" => {
            let length = Kind::Number(machine.length(first).filter(|&length| length > 0)? as f64);
            let node = Node::typed(machine, "array", at).with(machine, "items", first);
            node.with_kind(machine, "additionalItems", Kind::Bool(false))
                .with_kind(machine, "minItems", length);
            (if is_v1 { node } else { node.with_kind(machine, "maxItems", length) }, 1)
        }
        "Object" => (object(machine, first, at), 1),
        "Record" => (record(machine, call, is_v1)?, 2),
        "Union" => {
            let members = machine.items(first);
            (union(machine, members, is_v1, at), 1)
        }
        "Enum" => (enumeration(machine, first, is_v1, at)?, 1),
        "Intersect" => {
            let node = Node::new(machine, at).with(machine, "allOf", first);
            let mut types =
                machine.items(first).into_iter().map(|part| machine.get(part, "type")).collect::<Vec<_>>();
            types.retain(|&name| machine.str(name) != Some("object"));
            (if types.is_empty() && !is_v1 { node.with_word(machine, "type", "object") } else { node }, 1)
        }
        "Partial" | "Required" | "Pick" | "Omit" => {
            let takes_keys = matches!(name, "Pick" | "Omit");
            let keys = if takes_keys { call.argument(1) } else { Value::UNDEFINED };
            // Version 1 keeps none of the object's options.
            let source = if is_v1 { bare_object(machine, first) } else { first };
            (reshaped(machine, source, &name.to_lowercase(), keys, at)?, 1 + usize::from(takes_keys))
        }
        _ => return None,
    };
    let options = call.argument(options);
    if is_v1 {
        machine.spread(node.id, options);
        return Some(with_options_literal(machine, node, options));
    }
    let whole = Node::like(machine, options, at);
    machine.spread(whole.id, node.value());
    Some(with_options_literal(machine, whole, options))
}

/// A fix adds its keyword to the options, where they are written in the call.
fn with_options_literal(machine: &mut Machine<'_>, node: Node, options: Value) -> Value {
    if node.at.contains(options.at) && machine.entry(node.id, "properties").is_none() {
        machine[node.id].literal = machine.object(options).and_then(|options| options.literal.clone());
    }
    node.value()
}

fn literal(machine: &mut Machine<'_>, value: Value, at: At) -> Option<Node> {
    Some(Node::typed(machine, type_of(value)?, at).with(machine, "const", value))
}

fn object(machine: &mut Machine<'_>, shape: Value, at: At) -> Node {
    let (entries, open) = machine.entries(shape);
    let fields = entries.into_iter().map(|entry| {
        let is_optional = match entry.value.kind {
            Kind::Object(id) => Some(machine.state::<Optional>().0.contains(&id)),
            _ => None,
        };
        (entry, is_optional)
    });
    let fields = fields.collect();
    Node::typed(machine, "object", at).with_fields(machine, fields, open)
}

fn bare_object(machine: &mut Machine<'_>, object: Value) -> Value {
    let node = Node::new(machine, object.at);
    for key in ["type", "properties", "required"] {
        let value = machine.get(object, key);
        node.with(machine, key, value);
    }
    node.value()
}

fn record(machine: &mut Machine<'_>, call: &Call, is_v1: bool) -> Option<Node> {
    let key = machine.get(call.argument(0), "type");
    (machine.str(key) == Some("string") && machine.length(call.argument(0)) == Some(1)).then_some(())?;
    let values =
        Node::new(machine, call.at).with(machine, if is_v1 { "^.*$" } else { "^(.*)$" }, call.argument(1));
    Some(Node::typed(machine, "object", call.at).with(machine, "patternProperties", values.value()))
}

fn union(machine: &mut Machine<'_>, members: Vec<Value>, is_v1: bool, at: At) -> Node {
    match members[..] {
        [only] if !is_v1 && !only.maybe => Node::like(machine, only, at),
        _ => Node::new(machine, at).with_list(machine, "anyOf", members),
    }
}

fn enumeration(machine: &mut Machine<'_>, source: Value, is_v1: bool, at: At) -> Option<Node> {
    let members = match source.kind {
        Kind::Object(_) => machine.listed(source, Part::Values),
        Kind::List(_) if is_v1 => machine.items(source),
        _ => return None,
    };
    if is_v1 {
        return Some(Node::new(machine, at).with_list(machine, "enum", members));
    }
    let literals =
        members.into_iter().map(|it| Some(literal(machine, it.present(), at)?.value().maybe_if(it.maybe)));
    let literals = literals.collect::<Option<_>>()?;
    Some(union(machine, literals, false, at))
}

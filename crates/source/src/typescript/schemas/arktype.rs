//! ArkType 2: objects, and the strings that name a type, its bounds or a choice of them.

use super::{Library, Node, Standard, bounds};
use crate::eval::{At, Call, Entry, Kind, Machine, Value};
use crate::typescript::runtime::{External, Regex};

/// A longer definition is not read.
const MAX_LENGTH: usize = 4_096;

fn schema(node: Node, is_optional: bool) -> Standard {
    Standard { json: node.value(), library: Library::ArkType, is_optional }
}

pub fn function(machine: &mut Machine<'_>, function: &External, call: &Call) -> Option<Value> {
    let made = match (function.parent.as_str(), function.name.as_str()) {
        ("", "type") if call.arguments.len() == 1 => defined(machine, call.argument(0))?,
        ("", "type") => tuple_expression(machine, &call.arguments, call.at)?,
        ("type", "enumerated") => {
            let members = call.arguments.iter().map(|&it| {
                Some(Node::new(machine, it.at).with(machine, "const", it)).filter(|_| it.is_certain())
            });
            let members = members.collect::<Option<_>>()?;
            schema(union(machine, members, call.at), false)
        }
        // As in `type.string.describe(...)`.
        (keyword @ ("string" | "number" | "boolean"), name) => {
            let base = schema(Node::typed(machine, keyword, call.at), false);
            return method(machine, base, name, call);
        }
        _ => return None,
    };
    Some(machine.new_model(made, call.at))
}

pub(super) fn method(machine: &mut Machine<'_>, this: Standard, name: &str, call: &Call) -> Option<Value> {
    let made = match name {
        "toJsonSchema" => {
            let node = Node::like(machine, this.json, this.json.at);
            return Some(
                node.with_word(machine, "$schema", "https://json-schema.org/draft/2020-12/schema").value(),
            );
        }
        "describe" => described(machine, this, call.argument(0), call.at),
        // The default itself is not written.
        "optional" | "default" => Standard { is_optional: true, ..this },
        "array" => schema(Node::typed(machine, "array", call.at).with(machine, "items", this.json), false),
        _ => return None,
    };
    Some(machine.new_model(made, call.at))
}

/// Each branch of a choice gets the description too.
fn described(machine: &mut Machine<'_>, inner: Standard, text: Value, at: At) -> Standard {
    let node = Node::like(machine, inner.json, at);
    let (members, branches) = (machine.get(inner.json, "enum"), machine.get(inner.json, "anyOf"));
    let mut parts = Vec::new();
    for member in machine.items(members) {
        parts.push(
            Node::new(machine, at).with(machine, "const", member).with(machine, "description", text).value(),
        );
    }
    for branch in machine.items(branches) {
        parts.push(Node::like(machine, branch, at).with(machine, "description", text).value());
    }
    if !parts.is_empty() {
        node.with(machine, "enum", Value::UNDEFINED).with_list(machine, "anyOf", parts);
    }
    schema(node.with(machine, "description", text), inner.is_optional)
}

fn defined(machine: &mut Machine<'_>, definition: Value) -> Option<Standard> {
    let at = definition.at;
    if let Some(&known) = machine.model_ref::<Standard>(definition) {
        return Some(Standard { json: known.json.shown_at(at), ..known });
    }
    if let Some(&Regex { source, .. }) = machine.model_ref(definition) {
        return Some(schema(Node::typed(machine, "string", at).with(machine, "pattern", source), false));
    }
    machine.nested(|machine| match definition.kind {
        Kind::Object(_) => Some(schema(object(machine, definition)?, false)),
        Kind::List(_) => {
            let parts = machine.items(definition);
            tuple_expression(machine, &parts, at)
        }
        Kind::Text(_) => {
            let text = machine.str(definition).filter(|text| text.len() <= MAX_LENGTH)?.to_owned();
            let (text, is_optional) = match (text.split_once(" = "), text.strip_suffix('?')) {
                (Some((text, _)), _) | (_, Some(text)) => (text, true),
                _ => (text.as_str(), false),
            };
            Some(schema(parsed(machine, text, at)?, is_optional))
        }
        _ => {
            let keyword = External::of(machine, definition)
                .filter(|it| it.library == "arktype" && it.parent == "type")?;
            Some(schema(parsed(machine, &keyword.name, at)?, false))
        }
    })?
}

/// `[definition, operator, operand]`.
fn tuple_expression(machine: &mut Machine<'_>, parts: &[Value], at: At) -> Option<Standard> {
    let inner = defined(machine, *parts.first()?)?;
    match (machine.str(*parts.get(1)?)?, parts.get(2)) {
        ("@", Some(&text)) if machine.is_text(text) => Some(described(machine, inner, text, at)),
        ("?" | "=", _) => Some(Standard { is_optional: true, ..inner }),
        ("[]", _) => {
            Some(schema(Node::typed(machine, "array", at).with(machine, "items", inner.json), false))
        }
        _ => None,
    }
}

fn object(machine: &mut Machine<'_>, definition: Value) -> Option<Node> {
    let ((entries, open), node) =
        (machine.entries(definition), Node::typed(machine, "object", definition.at));
    let mut fields = Vec::new();
    for entry in entries {
        if entry.key == "+" {
            if machine.str(entry.value)? == "reject" {
                node.with_kind(machine, "additionalProperties", Kind::Bool(false));
            }
            continue;
        }
        (entry.key != "..." && !entry.key.starts_with('[')).then_some(())?;
        let (field, name) = (defined(machine, entry.value.present()), entry.key.strip_suffix('?'));
        let value = field.map_or_else(|| machine.mixture(&[entry.value], entry.value.at), |field| field.json);
        let is_optional = name.map(|_| true).or(field.map(|field| field.is_optional));
        let (key, value) = (name.unwrap_or(&entry.key).into(), value.maybe_if(entry.value.maybe));
        fields.push((Entry { key, value, ..entry }, is_optional));
    }
    fields.sort_by_cached_key(|(field, is_optional)| (*is_optional == Some(true), field.key.clone()));
    Some(if fields.is_empty() && !open { node } else { node.with_fields(machine, fields, open) })
}

/// The parts of `text` between the bars that are in no brackets or quotes.
fn branches(text: &str) -> Vec<&str> {
    let (mut depth, mut quote) = (0, None);
    let is_bar = |character: char| {
        match (quote, character) {
            (Some(open), _) => quote = (open != character).then_some(open),
            (None, '\'' | '"' | '/') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            (None, _) => return character == '|' && depth == 0,
        }
        false
    };
    text.split(is_bar).map(str::trim).collect()
}

fn parsed(machine: &mut Machine<'_>, text: &str, at: At) -> Option<Node> {
    machine.spend(text.len()).then_some(())?;
    let branches =
        branches(text).into_iter().map(|branch| machine.nested(|machine| bounded(machine, branch, at))?);
    let branches = branches.collect::<Option<_>>()?;
    Some(union(machine, branches, at))
}

/// Types come before literals, each in the order of the alphabet.
fn union(machine: &mut Machine<'_>, mut branches: Vec<Node>, at: At) -> Node {
    if let [only] = branches[..] {
        return only;
    }
    let literal =
        |machine: &Machine<'_>, node: &Node| machine.entry(node.id, "const").map(|entry| entry.value);
    branches.sort_by_cached_key(|node| {
        let name = node.type_name(machine);
        (
            name.is_none(),
            name.as_deref() == Some("null"),
            name,
            literal(machine, node).and_then(|it| machine.key_of(it)),
        )
    });
    match branches.iter().map(|node| literal(machine, node)).collect() {
        Some(literals) => Node::new(machine, at).with_list(machine, "enum", literals),
        None => Node::new(machine, at).with_list(
            machine,
            "anyOf",
            branches.into_iter().map(Node::value).collect(),
        ),
    }
}

/// `1 <= number < 5`, `string > 0`, or a type with no bounds.
fn bounded(machine: &mut Machine<'_>, text: &str, at: At) -> Option<Node> {
    let (mut text, mut limits) = (text, Vec::new());
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    if let Some((least, rest)) = text.split_once('<').and_then(|(least, rest)| Some((number(least)?, rest))) {
        limits.push((0, least, rest.starts_with('=')));
        text = rest.trim_start_matches('=');
    }
    if let Some(sign) = text.rfind(['<', '>'])
        && let Some(limit) = number(text[sign + 1..].trim_start_matches('='))
    {
        limits.push((usize::from(text[sign..].starts_with('<')), limit, text[sign + 1..].starts_with('=')));
        text = &text[..sign];
    }
    let node = plain(machine, text.trim(), at)?;
    for (side, limit, is_inclusive) in limits {
        let (key, limit) = match bounds(&node.type_name(machine)?)?[side] {
            key if is_inclusive => (key, limit),
            "minimum" => ("exclusiveMinimum", limit),
            "maximum" => ("exclusiveMaximum", limit),
            key => (key, limit + [1.0, -1.0][side]),
        };
        node.with_kind(machine, key, Kind::Number(limit));
    }
    Some(node)
}

fn plain(machine: &mut Machine<'_>, text: &str, at: At) -> Option<Node> {
    let between = |open: &str, close: &str| text.strip_prefix(open)?.strip_suffix(close);
    let unquoted = |quote: &str| between(quote, quote).filter(|inner| !inner.contains(quote));
    let literal = match text {
        "string" | "number" | "boolean" | "null" | "object" => return Some(Node::typed(machine, text, at)),
        "number.integer" => return Some(Node::typed(machine, "integer", at)),
        "string.url" => return Some(Node::typed(machine, "string", at).with_word(machine, "format", "uri")),
        // Its long pattern is left out, as zod's is.
        "string.email" => {
            return Some(Node::typed(machine, "string", at).with_word(machine, "format", "email"));
        }
        "unknown" => return Some(Node::new(machine, at)),
        "true" | "false" => at.value(Kind::Bool(text == "true")),
        _ if let Some(word) = unquoted("'").or_else(|| unquoted("\"")) => machine.word(word, at),
        _ if let Some(number) = text.parse::<f64>().ok().filter(|it| it.is_finite()) => {
            at.value(Kind::Number(number))
        }
        _ if let Some(pattern) = unquoted("/") => {
            return Some(Node::typed(machine, "string", at).with_word(machine, "pattern", pattern));
        }
        _ if let Some(element) = text.strip_suffix("[]") => {
            let element = parsed(machine, element, at)?.value();
            return Some(Node::typed(machine, "array", at).with(machine, "items", element));
        }
        _ if let Some(values) = between("Record<string,", ">") => {
            let values = parsed(machine, values, at)?.value();
            return Some(Node::typed(machine, "object", at).with(machine, "additionalProperties", values));
        }
        _ => return parsed(machine, between("(", ")")?, at),
    };
    Some(Node::new(machine, at).with(machine, "const", literal))
}

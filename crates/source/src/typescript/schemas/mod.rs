//! TypeBox, Valibot and ArkType. Each call builds, on the heap, the JSON Schema that it stands for.

pub mod arktype;
pub mod typebox;
pub mod valibot;

use crate::eval::{At, Call, Entry, Kind, Machine, Model, ObjectId, Value};

/// A schema of Valibot or ArkType, which an SDK or the program has yet to convert.
#[derive(Clone, Copy)]
pub struct Standard {
    pub json: Value,
    library: Library,
    is_optional: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Library {
    Valibot,
    ArkType,
}

impl Model for Standard {
    fn call_method(&self, machine: &mut Machine<'_>, _: Value, name: &str, call: &Call) -> Option<Value> {
        (self.library == Library::ArkType).then(|| arktype::method(machine, *self, name, call))?
    }
}

/// A JSON Schema that is being built.
#[derive(Clone, Copy)]
struct Node {
    id: ObjectId,
    at: At,
}

impl Node {
    fn new(machine: &mut Machine<'_>, at: At) -> Self {
        Self { id: machine.new_object(), at }
    }

    fn typed(machine: &mut Machine<'_>, name: &str, at: At) -> Self {
        Self::new(machine, at).with_word(machine, "type", name)
    }

    /// One that starts with what another has.
    fn like(machine: &mut Machine<'_>, other: Value, at: At) -> Self {
        let node = Self::new(machine, at);
        machine.spread(node.id, other);
        node
    }

    fn with(self, machine: &mut Machine<'_>, key: &str, value: Value) -> Self {
        machine.put(self.id, Entry::new(key, At::NOWHERE, value));
        self
    }

    fn with_word(self, machine: &mut Machine<'_>, key: &str, word: &str) -> Self {
        let word = machine.word(word, self.at);
        self.with(machine, key, word)
    }

    fn with_list(self, machine: &mut Machine<'_>, key: &str, items: Vec<Value>) -> Self {
        let list = machine.new_list(items, self.at);
        self.with(machine, key, list)
    }

    fn with_kind(self, machine: &mut Machine<'_>, key: &str, kind: Kind) -> Self {
        self.with(machine, key, self.at.value(kind))
    }

    /// The same, where `cause` may add keywords that are not known.
    fn widened(self, machine: &mut Machine<'_>, cause: Value) -> Self {
        let cause = machine.mixture(&[cause], cause.at);
        machine.widen(self.id, cause);
        self
    }

    /// Sets `properties` and `required`, which is left out if it is empty. Each field comes with
    /// whether it is optional.
    fn with_fields(self, machine: &mut Machine<'_>, fields: Vec<(Entry, Option<bool>)>, open: bool) -> Self {
        let mut required = Vec::new();
        for (field, is_optional) in fields.iter().filter(|(_, is_optional)| *is_optional != Some(true)) {
            let name = machine.word(&field.key, field.key_at);
            required.push(name.maybe_if(is_optional.is_none() || field.value.maybe));
        }
        required.extend(open.then_some(Value::ANY_ITEMS));
        let properties = machine.object_of(fields.into_iter().map(|(field, _)| field), open, self.at);
        let required =
            if required.is_empty() { Value::UNDEFINED } else { machine.new_list(required, self.at) };
        self.with(machine, "properties", properties).with(machine, "required", required)
    }

    fn type_name(self, machine: &Machine<'_>) -> Option<String> {
        machine.str(machine.entry(self.id, "type")?.value).map(String::from)
    }

    fn value(self) -> Value {
        self.at.value(Kind::Object(self.id))
    }
}

/// The name in JSON Schema of a literal's type.
fn type_of(literal: Value) -> Option<&'static str> {
    match literal.kind {
        Kind::Text(_) => Some("string"),
        Kind::Number(_) => Some("number"),
        Kind::Bool(_) => Some("boolean"),
        _ => None,
    }
}

/// The keywords for the least and the most of a type.
fn bounds(type_name: &str) -> Option<[&'static str; 2]> {
    match type_name {
        "string" => Some(["minLength", "maxLength"]),
        "array" => Some(["minItems", "maxItems"]),
        "number" | "integer" => Some(["minimum", "maximum"]),
        _ => None,
    }
}

/// The fields that `pick`, `omit`, `partial` or `required` leave of an object's JSON Schema.
fn reshaped(machine: &mut Machine<'_>, object: Value, how: &str, keys: Value, at: At) -> Option<Node> {
    let (properties, required) = (machine.get(object, "properties"), machine.get(object, "required"));
    machine.object(properties)?;
    let ((entries, open), required, chosen) =
        (machine.entries(properties), machine.items(required), machine.items(keys));
    let mut fields = Vec::new();
    for entry in entries {
        let name = machine.word(&entry.key, entry.key_at);
        let is_chosen = keys.is_nullish() || machine.contains(&chosen, name)?;
        let is_optional = match (how, is_chosen) {
            ("pick", false) | ("omit", true) => continue,
            ("partial" | "required", true) => Some(how == "partial"),
            _ => machine.contains(&required, name).map(|is_required| !is_required),
        };
        fields.push((entry, is_optional));
    }
    Some(Node::like(machine, object, at).with_fields(machine, fields, open))
}

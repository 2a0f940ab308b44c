//! Types as values, their zero values, and the fields of a struct as JSON has them.

use std::sync::Arc;

use super::lower::EMBEDDED;
use crate::eval::{At, ClassId, Kind, Machine, Value};
use crate::ir::ExprKind;
use crate::text::Text;

/// Structs embedded in one another.
const MAX_EMBEDDING: usize = 8;

pub enum Type {
    Text,
    Flag,
    Integer(String),
    Number,
    Any,
    Pointer(Value),
    Slice(Value),
    Array(Value, Value),
    Map(Value),
    Struct(ClassId),
    /// An interface, a function or a channel.
    Reference,
    /// By its path, such as `time.Time`.
    Library(String),
    Unknown,
}

/// A field that `encoding/json` writes.
pub struct JsonField {
    pub name: String,
    pub key: String,
    pub at: At,
    pub kind: Value,
    pub is_optional: bool,
    pub tag: Option<Value>,
}

pub fn is_predeclared(name: &str) -> bool {
    matches!(name, "string" | "bool" | "float32" | "float64" | "any" | "error" | "byte" | "rune" | "uintptr")
        || matches!(name.strip_prefix('u').unwrap_or(name), "int" | "int8" | "int16" | "int32" | "int64")
}

pub fn type_of(machine: &Machine<'_>, value: Value) -> Type {
    if let Kind::Class(class) = value.kind {
        return Type::Struct(class);
    }
    let (Some(path), call) = (machine.path_of(value), machine.as_result(value).map(|it| it.1)) else {
        return Type::Unknown;
    };
    let argument = |index: usize| call.map_or(Value::UNKNOWN, |call| call.argument(index));
    match path.as_str() {
        "string" => Type::Text,
        "bool" => Type::Flag,
        "float32" | "float64" => Type::Number,
        "any" => Type::Any,
        "error" | "%reference" => Type::Reference,
        "%pointer()" => Type::Pointer(argument(0)),
        "%slice()" => Type::Slice(argument(0)),
        "%array()" => Type::Array(argument(0), argument(1)),
        "%map()" => Type::Map(argument(1)),
        _ if is_predeclared(&path) => Type::Integer(path),
        _ if path.contains('.') && call.is_none() => Type::Library(path),
        _ => Type::Unknown,
    }
}

/// The type behind any pointer.
pub fn target_of(machine: &Machine<'_>, value: Value) -> Type {
    match type_of(machine, value) {
        Type::Pointer(inner) => type_of(machine, inner),
        own => own,
    }
}

pub fn zero(machine: &mut Machine<'_>, kind: Value, at: At) -> Value {
    match type_of(machine, kind) {
        Type::Text => machine.word("", at),
        Type::Flag => at.value(Kind::Bool(false)),
        Type::Integer(_) | Type::Number => at.value(Kind::Number(0.0)),
        Type::Struct(class) => machine.new_instance(class, at),
        Type::Library(_) | Type::Array(..) => {
            machine.call_unknown(kind, &crate::eval::Call::implicit(&[], at))
        }
        _ => at.value(Kind::Null),
    }
}

/// The declared type of a struct's own field.
pub fn field_type(machine: &mut Machine<'_>, class: ClassId, name: &str) -> Option<Value> {
    let (syntax, env) = (Arc::clone(&machine[class].syntax), machine[class].env);
    let annotation = syntax.fields.iter().find(|field| field.name.name == name)?.annotation.as_ref()?;
    Some(machine.eval(env, annotation))
}

pub fn embedded(machine: &Machine<'_>, class: ClassId) -> Vec<String> {
    let fields = machine[class].syntax.fields.iter();
    let is_embedded = |field: &&crate::ir::Field| {
        field.attributes.iter().any(|it| matches!(it.kind, ExprKind::Builtin(EMBEDDED)))
    };
    fields.filter(is_embedded).map(|field| field.name.name.to_string()).collect()
}

/// With those of embedded structs in their place, and whether there may be more.
pub fn json_fields(machine: &mut Machine<'_>, class: ClassId) -> (Vec<JsonField>, bool) {
    let mut fields = Vec::new();
    let is_whole = add_fields(machine, class, MAX_EMBEDDING, &mut fields);
    (fields, !is_whole)
}

fn add_fields(machine: &mut Machine<'_>, class: ClassId, depth: usize, fields: &mut Vec<JsonField>) -> bool {
    let (syntax, env, embedded) =
        (Arc::clone(&machine[class].syntax), machine[class].env, embedded(machine, class));
    let mut is_whole = machine.spend(syntax.fields.len()) && depth > 0;
    for field in syntax.fields.iter().take(if is_whole { usize::MAX } else { 0 }) {
        let tag = field.attributes.iter().find(|it| it.as_str().is_some()).map(|tag| machine.eval(env, tag));
        let json = tag.and_then(|tag| tag_value(machine, tag, "json")).unwrap_or_default();
        let (mut options, name) = (json.as_str().split(','), field.name.name.to_string());
        let key = options.next().unwrap_or_default();
        let kind = field.annotation.as_ref().map_or(Value::UNKNOWN, |kind| machine.eval(env, kind));
        match target_of(machine, kind) {
            _ if json.as_str() == "-" => {}
            Type::Struct(inner) if key.is_empty() && embedded.contains(&name) => {
                is_whole &= add_fields(machine, inner, depth - 1, fields)
            }
            _ if key.is_empty() && embedded.contains(&name) => is_whole = false,
            _ if name.starts_with(char::is_uppercase) => {
                let (key, at) =
                    (if key.is_empty() { name.clone() } else { key.into() }, env.at(field.name.range));
                let is_optional = options.any(|option| matches!(option, "omitempty" | "omitzero"));
                fields.retain(|other| other.key != key);
                fields.push(JsonField { name, key, at, kind, is_optional, tag });
            }
            _ => {}
        }
    }
    is_whole
}

/// What a struct tag has under a key.
pub fn tag_value(machine: &Machine<'_>, tag: Value, key: &str) -> Option<Text> {
    let tag = machine.text_of(tag)?;
    let (whole, mut start) = (tag.as_str(), 0);
    loop {
        let open = start + whole[start..].find(":\"")? + 2;
        let mut is_escaped = false;
        let length = whole[open..].find(|it: char| {
            !std::mem::replace(&mut is_escaped, false) && {
                is_escaped = it == '\\';
                it == '"'
            }
        })?;
        if whole[start..open - 2].trim() == key {
            let written = tag.slice(open..open + length);
            let value = crate::compiled::unescaped(written.as_str());
            return Some(
                tag.locate(open..open + length)
                    .filter(|_| value != written.as_str())
                    .map_or(written, |span| Text::literal(span, &value)),
            );
        }
        start = open + length + 1;
    }
}

//! From values to the JSON that a server would send, with an anchor on every part.

mod checks;
mod definition;
mod losses;
mod schema;
mod structure;
mod tool;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::json::{self, Member};
use toolvet_core::{Anchor, Fact, Json};

pub use definition::{definition, server_json};
pub use losses::new_fact;
pub use schema::{accepted_json, convert};

use super::fix::{Reuse, Syntax};
use super::lower::is_yaml;
use crate::anchors::Anchors;
use crate::edit::List;
use crate::eval::{At, Entry, Kind, ListId, Machine, ModuleId, Value};
use crate::ir::{Item, ItemKind, Key, Range};

/// Schemas and values inside one another. Far past what any client takes.
const MAX_DEPTH: usize = 48;

#[derive(Default)]
pub struct Output {
    pub anchors: Anchors<Syntax>,
    /// The modules that hold a part of a definition.
    pub modules: FxHashSet<ModuleId>,
    /// Whether a schema was written as zod 4 would, with nothing to say that the project has it.
    pub is_zod_assumed: bool,
    /// What each piece of syntax was first used for.
    uses: FxHashMap<At, (String, Reuse)>,
    /// What was noticed in the schemas that the program converts itself, by the anchor of their root.
    notes: FxHashMap<Anchor, Vec<Fact>>,
    /// The values that are being written, outermost first.
    open: Vec<Kind>,
}

pub fn anchor(machine: &mut Machine<'_>, at: At, syntax: Option<Syntax>) -> Anchor {
    if machine.is_tracing() {
        return Anchor::NONE;
    }
    let Some(span) = machine.span(at) else { return at.anchor().unwrap_or(Anchor::NONE) };
    machine.state::<Output>().modules.insert(at.module);
    match syntax.filter(|_| !is_yaml(&span.file)) {
        Some(syntax) => machine.state::<Output>().anchors.add_with(span, syntax),
        None => machine.state::<Output>().anchors.add(span),
    }
}

/// Notes that the syntax at `at` serves `purpose`. Once it serves two, as the inside of a
/// helper does, an edit that is right for one would be wrong for the other.
fn reuse(machine: &mut Machine<'_>, at: At, purpose: &str) -> Reuse {
    if machine.is_tracing() {
        return Reuse::default();
    }
    let (first, reuse) = machine
        .state::<Output>()
        .uses
        .entry(at)
        .or_insert_with(|| (purpose.into(), Arc::new(AtomicBool::new(false))));
    reuse.fetch_or(first != purpose, Ordering::Relaxed);
    reuse.clone()
}

/// Whether `value` may be written: not inside itself, too deep or too much. It is open until
/// [`close`].
fn open(machine: &mut Machine<'_>, value: Value) -> bool {
    let depth = machine.state::<Output>().open.len();
    let allowed = depth < MAX_DEPTH
        && !machine.state::<Output>().open.contains(&value.kind)
        && machine.spend(crate::stack::cost_at(depth));
    machine.state::<Output>().open.extend(allowed.then_some(value.kind));
    allowed
}

fn close(machine: &mut Machine<'_>) {
    machine.state::<Output>().open.pop();
}

/// A value as `JSON.stringify` gives it. `purpose` tells the uses of a literal apart.
pub fn json_of(machine: &mut Machine<'_>, value: Value, purpose: &str) -> Json {
    let value = machine.settled(value);
    let (json, syntax) = match value.kind {
        _ if value.maybe && value.is_scalar() => (Json::UNKNOWN, None),
        Kind::Null | Kind::Undefined => (Json::NULL, Some(Syntax::Scalar)),
        Kind::Bool(truth) => (truth.into(), Some(Syntax::Scalar)),
        Kind::Number(number) if number.is_finite() => (number.into(), Some(Syntax::Scalar)),
        Kind::Text(_) => return string(machine, value, value.at, Syntax::Scalar),
        Kind::List(_) | Kind::Object(_) | Kind::Model(_)
            if has_parts(machine, value) && open(machine, value) =>
        {
            let json = match value.kind {
                Kind::List(id) => array_json(machine, id, value, purpose),
                _ => object_json(machine, value, purpose),
            };
            close(machine);
            return json;
        }
        _ => (Json::UNKNOWN, None),
    };
    json.at(anchor(machine, value.at, syntax))
}

fn has_parts(machine: &mut Machine<'_>, value: Value) -> bool {
    machine.any_model(value).is_none_or(|model| model.entries(machine, value).is_some())
}

fn string(machine: &mut Machine<'_>, text: Value, at: At, syntax: Syntax) -> Json {
    let Some(text) = machine.text_of(text).cloned() else { return Json::UNKNOWN };
    if !machine.spend(text.as_str().len() / 32)
        || text.has_hole() && text.as_str().chars().all(|character| character == json::HOLE)
    {
        return Json::UNKNOWN.at(anchor(machine, at, None));
    }
    match machine.span(at).filter(|_| !machine.is_tracing()) {
        Some(span) => {
            let syntax = Some(syntax).filter(|_| !is_yaml(&span.file));
            machine.state::<Output>().anchors.string(span, text, syntax)
        }
        None => Json { partial: text.has_hole(), ..Json::from(text.as_str()).at(anchor(machine, at, None)) },
    }
}

fn array_json(machine: &mut Machine<'_>, id: ListId, value: Value, purpose: &str) -> Json {
    let mut items = machine.items(value.present());
    // One name that two branches may each add is there once.
    let mut names = FxHashSet::default();
    items.retain(|item| machine.key_of(item.present()).is_none_or(|name| names.insert(name) || !item.maybe));
    items.iter().filter(|item| item.is_unknown()).for_each(|&item| _ = machine.settled(item));
    // A property that is only perhaps required must not be judged as one that is.
    let only_certain = purpose.ends_with("/required");
    let known: Vec<Json> = items
        .iter()
        .filter(|item| !(item.is_unknown() || only_certain && item.maybe))
        .map(|item| json_of(machine, item.present(), purpose))
        .collect();
    let list =
        machine[id].literal.as_ref().and_then(|it| plain_list(machine, value.at.on(it.range), &it.items));
    let syntax = list.map(|list| Syntax::Array { list, reuse: reuse(machine, value.at, purpose) });
    let partial = items.iter().any(|item| item.maybe || item.is_unknown());
    Json { partial, ..Json::array(known).at(anchor(machine, value.at, syntax)) }
}

fn object_json(machine: &mut Machine<'_>, value: Value, purpose: &str) -> Json {
    let (entries, open) = machine.entries(value.present());
    note_open(machine, value);
    // What is said about a schema follows from its description, wherever it is used.
    let description =
        entries.iter().find(|entry| entry.key == "description").and_then(|entry| machine.str(entry.value));
    let own = description.unwrap_or(purpose).to_owned();
    let sent =
        entries.into_iter().filter(|entry| !matches!(entry.value.kind, Kind::Undefined | Kind::Function(_)));
    let members = sent.map(|entry| {
        let json = json_of(machine, entry.value, &format!("{own}/{}", entry.key));
        entry_member(machine, &entry, json)
    });
    let mut json = object(members.collect());
    json.partial = open;
    json.at(object_anchor(machine, value, &own))
}

/// Notes why an object may have more entries than are seen.
fn note_open(machine: &mut Machine<'_>, value: Value) {
    let source = machine.object(value).map_or(Some(value), |object| object.base.filter(|_| object.open));
    source.filter(|source| source.is_unknown()).into_iter().for_each(|source| _ = machine.settled(source));
}

/// A shared object is shown where it is defined, so that what is wrong with it is said once.
fn entry_member(machine: &mut Machine<'_>, entry: &Entry, value: Json) -> Member {
    let is_named =
        matches!(entry.key.as_str(), "properties" | "inputSchema" | "outputSchema" | "annotations");
    let at = if entry.shared && value.is_object() && !is_named { At::NOWHERE } else { entry.key_at };
    Member { key: entry.key.as_str().into(), anchor: anchor(machine, at, None), value }
}

fn object_anchor(machine: &mut Machine<'_>, value: Value, purpose: &str) -> Anchor {
    let syntax = machine.object(value).and_then(|object| object.literal.clone()).and_then(|literal| {
        let ranges = literal.properties.iter().map(|property| property.range);
        let list = written_list(machine, value.at.on(literal.range), ranges)?;
        // An enum and a namespace are records too.
        list.span.text().starts_with('{').then_some(())?;
        let name = |key: &Key| if let Key::Fixed(key) = key { Some(key.name.to_string()) } else { None };
        let keys = literal.properties.iter().map(|property| name(&property.key)).collect();
        Some(Syntax::Object { list, keys, reuse: reuse(machine, value.at, purpose) })
    });
    anchor(machine, value.at, syntax)
}

fn written_list(machine: &Machine<'_>, whole: At, items: impl Iterator<Item = Range>) -> Option<List> {
    Some(List { span: machine.span(whole)?, items: items.map(Range::bytes).collect() })
}

/// `None` where an item is spread.
fn plain_list(machine: &Machine<'_>, whole: At, items: &[Item]) -> Option<List> {
    items.iter().all(|item| matches!(item.kind, ItemKind::Plain)).then_some(())?;
    written_list(machine, whole, items.iter().map(|item| item.range))
}

/// The other way, for JSON that the program goes on to use.
fn value_of(machine: &mut Machine<'_>, json: &Json) -> Value {
    let at = At::anchored(json.anchor);
    match &json.kind {
        json::Kind::Null => Value::new(Kind::Null, at),
        json::Kind::Bool(truth) => Value::new(Kind::Bool(*truth), at),
        json::Kind::Number(number) => Value::new(number.as_f64().map_or(Kind::Unknown, Kind::Number), at),
        json::Kind::String(text) => machine.word(text, at),
        json::Kind::Array(items) => {
            let items = items
                .iter()
                .map(|item| value_of(machine, item))
                .chain(json.partial.then_some(Value::ANY_ITEMS))
                .collect();
            machine.new_list(items, at)
        }
        json::Kind::Object(object) => {
            let entry = |member: &Member| {
                Entry::new(member.key.as_str(), At::anchored(member.anchor), value_of(machine, &member.value))
            };
            let entries: Vec<_> = object.members().iter().map(entry).collect();
            machine.object_of(entries, json.partial, at)
        }
        json::Kind::Unknown => Value::UNKNOWN,
    }
}

fn object(members: Vec<Member>) -> Json {
    Json::new(json::Kind::Object(json::Object::new(members)))
}

/// Sets a member, with the place of its key.
fn put(json: &mut Json, key: &str, anchor: Anchor, value: impl Into<Json>) {
    let member = Member { key: key.into(), anchor, value: value.into() };
    json.edit_members(|members| match members.iter_mut().find(|existing| existing.key == key) {
        Some(existing) => *existing = member,
        None => members.push(member),
    });
}

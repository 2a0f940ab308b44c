//! Values as the JSON that they are serialised to, and generated JSON as values.

use rustc_hash::FxHashSet;
use toolvet_core::json::{HOLE, Kind as JsonKind, MAX_DEPTH, Member, Number, Object};
use toolvet_core::{Anchor, Json};

use super::fix::{self, Entries, Site, Spelling};
use super::runtime::enums;
use super::runtime::fields::AssumedTexts;
use super::sdk::Message;
use super::symbols::made_by;
use crate::anchors::Anchors;
use crate::eval::{At, Entry, Kind, Machine, Value};
use crate::stack::cost_at;
use crate::text::Text;

/// A value may stand deep in a schema, and the whole must stay within what JSON readers take.
const DEEPEST: usize = MAX_DEPTH / 4;

/// Whether a text that rests on an assumption has been written since this was last taken.
#[derive(Default)]
pub struct WroteAssumed(pub bool);

pub fn anchors<'m>(machine: &'m mut Machine<'_>) -> &'m mut Anchors<Site> {
    machine.state()
}

pub fn anchor(machine: &mut Machine<'_>, at: At, site: Option<Site>) -> Anchor {
    match (machine.span(at), site) {
        (Some(span), Some(site)) => anchors(machine).add_with(span, site),
        (Some(span), None) => anchors(machine).add(span),
        (None, _) => at.anchor().unwrap_or(Anchor::NONE),
    }
}

pub fn of(machine: &mut Machine<'_>, value: Value) -> Json {
    within(machine, value, DEEPEST)
}

fn within(machine: &mut Machine<'_>, value: Value, depth: usize) -> Json {
    // A container that is only sometimes there is, where it is, as it is written.
    let value = machine.settled(if value.is_scalar() { value } else { value.present() });
    let at = value.at;
    let (json, site) = match value.kind {
        _ if depth == 0 => (Json::UNKNOWN, None),
        Kind::List(_) | Kind::Object(_) | Kind::Model(_)
            if !machine.spend(cost_at(DEEPEST.saturating_sub(depth))) =>
        {
            (Json::UNKNOWN, None)
        }
        Kind::Text(id) if machine[id].text.as_str().chars().eq([HOLE]) => (Json::UNKNOWN, None),
        Kind::Text(id) if machine.spend(machine[id].text.as_str().len() / 64) => {
            let json = string(machine, machine[id].text.clone(), at);
            return Json { partial: json.partial || value.maybe, ..json };
        }
        _ if value.maybe => (Json::UNKNOWN, None),
        Kind::Null => (Json::NULL, fix::value(machine, at)),
        Kind::Bool(truth) => (truth.into(), fix::value(machine, at)),
        Kind::Number(whole) if whole.fract() == 0.0 => ((whole as i64).into(), fix::value(machine, at)),
        Kind::Number(number) | Kind::Float(number) => (
            Number::from_f64(number).map_or(Json::UNKNOWN, |it| Json::new(JsonKind::Number(it))),
            fix::value(machine, at),
        ),
        Kind::List(id) => {
            let all = machine.items(value);
            all.iter().filter(|item| item.maybe).for_each(|&item| _ = machine.settled(item));
            let known = all.iter().filter(|item| !(item.maybe && item.is_unknown()));
            let items: Vec<Json> = known.map(|item| within(machine, item.present(), depth - 1)).collect();
            let site = machine[id].literal.as_ref().and_then(|literal| fix::list(machine, at, literal));
            (Json { partial: all.iter().any(|item| item.maybe), ..Json::array(items) }, site.map(Site::Items))
        }
        Kind::Object(id) if machine[id].is_map => {
            let (entries, open) = machine.entries(value);
            machine[id].base.into_iter().for_each(|base| _ = machine.settled(base));
            let site =
                machine[id].literal.as_ref().and_then(|literal| Entries::of_dict(machine, at, literal));
            (members(machine, &entries, open, depth), site.map(Site::Entries))
        }
        Kind::Model(_) if let Some(member) = machine.model::<enums::Member>(value) => {
            return within(machine, member.value, depth - 1);
        }
        Kind::Model(_) if let Some(message) = machine.model::<Message>(value) => {
            let (mut entries, open) = machine.entries(at.value(Kind::Object(message.fields)));
            entries.retain(|entry| !entry.value.is_nullish());
            let site = Entries::of_call(machine, &message.call, Spelling::Verbatim).map(Site::Entries);
            return members(machine, &entries, open, depth).at(anchor(machine, message.call.at, site));
        }
        _ if let Some(url) = made_by(machine, value, "AnyUrl").filter(|call| call.arguments.len() == 1) => {
            return within(machine, url.argument(0), depth - 1);
        }
        _ => (Json::UNKNOWN, None),
    };
    json.at(anchor(machine, at, site))
}

pub fn string(machine: &mut Machine<'_>, text: Text, at: At) -> Json {
    let Some(span) = machine.span(at) else {
        return Json { partial: text.has_hole(), ..Json::from(text.as_str()) }.at(anchor(machine, at, None));
    };
    if machine.seen_state::<AssumedTexts>().is_some_and(|texts| texts.0.contains(&at)) {
        machine.state::<WroteAssumed>().0 = true;
    }
    // Without a quotation mark it is a name, such as a function's.
    let site = fix::value(machine, at).filter(|_| span.text().contains(['"', '\'']));
    anchors(machine).string(span, text, site)
}

fn members(machine: &mut Machine<'_>, entries: &[Entry], open: bool, depth: usize) -> Json {
    let mut seen = FxHashSet::default();
    // A key that is not a string is held under a name that starts with a zero.
    let named = entries.iter().filter(|entry| !entry.key.starts_with('\0') && seen.insert(&entry.key));
    let members = named.map(|entry| {
        let value = within(machine, entry.value, depth - 1);
        Member { key: entry.key.clone(), anchor: anchor(machine, entry.key_at, None), value }
    });
    let members: Vec<Member> = members.collect();
    let may_lack = entries.iter().any(|entry| entry.value.maybe && !entry.value.is_scalar());
    Json { partial: open || may_lack || members.len() < entries.len(), ..object(members) }
}

/// Generated JSON as a value, which keeps its anchors when it is written again.
pub fn to_value(machine: &mut Machine<'_>, json: &Json) -> Value {
    let at = At::anchored(json.anchor);
    match &json.kind {
        _ if !machine.spend(1) => at.unknown(),
        JsonKind::Null => at.value(Kind::Null),
        JsonKind::Bool(truth) => at.value(Kind::Bool(*truth)),
        JsonKind::Number(number) => {
            let kind = if number.is_f64() { Kind::Float } else { Kind::Number };
            at.value(number.as_f64().map_or(Kind::Unknown, kind))
        }
        JsonKind::String(text) => machine.new_text(Text::generated(text.as_str()), at).maybe_if(json.partial),
        JsonKind::Array(items) => {
            let mut items: Vec<Value> = items.iter().map(|item| to_value(machine, item)).collect();
            items.extend(json.partial.then_some(Value::ANY_ITEMS));
            machine.new_list(items, at)
        }
        JsonKind::Object(_) => {
            let entry = |it: &Member| {
                Entry::new(it.key.clone(), At::anchored(it.anchor), to_value(machine, &it.value))
            };
            let entries: Vec<Entry> = json.members().iter().map(entry).collect();
            machine.map_of(entries, json.partial, at)
        }
        JsonKind::Unknown => at.unknown(),
    }
}

/// For JSON that is made after the catalog's anchors are closed.
pub fn remove_anchors(json: &mut Json) {
    json.anchor = Anchor::NONE;
    if let JsonKind::Array(items) = &mut json.kind {
        items.iter_mut().for_each(remove_anchors);
    } else if json.is_object() {
        json.edit_members(|members| {
            for member in members {
                member.anchor = Anchor::NONE;
                remove_anchors(&mut member.value);
            }
        });
    }
}

/// Sets a member whose key is written at `key_at`.
pub fn put(machine: &mut Machine<'_>, object: &mut Json, key: &str, key_at: At, value: Json) {
    replace(object, Member { key: key.into(), anchor: anchor(machine, key_at, None), value });
}

pub fn object(members: Vec<Member>) -> Json {
    Json::new(JsonKind::Object(Object::new(members)))
}

fn replace(object: &mut Json, member: Member) {
    object.edit_members(|members| {
        members.retain(|old| old.key != member.key);
        members.push(member);
    });
}

/// Adds the members of `extra`.
pub fn extend(object: &mut Json, extra: Json) {
    object.partial |= !extra.is_certain();
    extra.into_members().into_iter().for_each(|member| replace(object, member));
}

/// An object of which nothing is known yet.
pub fn open_object() -> Json {
    Json { partial: true, ..Json::empty_object() }
}

/// `read_only_hint` as `readOnlyHint`.
pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_string();
    words.fold(first, |name, word| name + &title_case(word))
}

/// Python's `str.title`, with spaces for underscores.
pub fn title_case(name: &str) -> String {
    let mut title = String::with_capacity(name.len());
    for character in name.chars().map(|character| if character == '_' { ' ' } else { character }) {
        if title.ends_with(char::is_alphabetic) {
            title.extend(character.to_lowercase())
        } else {
            title.extend(character.to_uppercase())
        }
    }
    title
}

//! Values as JSON, with an anchor on every part.

use toolvet_core::fault::Fault;
use toolvet_core::json::{self, Member, Syntax};
use toolvet_core::{Anchor, Fact, Json, Pointer};

use super::Slot;
use crate::anchors::Anchors;
use crate::eval::{At, Kind, Machine, Value};
use crate::text::Text;

/// Schemas and values inside one another. Far past what any client takes.
const MAX_DEPTH: usize = 48;

pub struct Writer<'m, 'f> {
    pub machine: &'m mut Machine<'f>,
    pub anchors: Anchors<Slot>,
    /// About the definition that is being written.
    pub facts: Vec<Fact>,
    /// Writes what the language has beside plain values.
    special: fn(&mut Self, Value) -> Option<Json>,
    depth: usize,
}

impl<'m, 'f> Writer<'m, 'f> {
    pub fn new(machine: &'m mut Machine<'f>, special: fn(&mut Self, Value) -> Option<Json>) -> Self {
        Self { machine, anchors: Anchors::default(), facts: Vec::new(), special, depth: 0 }
    }

    pub fn anchor(&mut self, at: At, slot: Option<Slot>) -> Anchor {
        match (self.machine.span(at), slot) {
            (Some(span), Some(slot)) => self.anchors.add_with(span, slot),
            (Some(span), None) => self.anchors.add(span),
            (None, _) => Anchor::NONE,
        }
    }

    pub fn fact(&mut self, fault: Fault, at: At) {
        let fact = Fact::new(fault, self.anchor(at, None));
        self.facts.push(Fact { pointer: Pointer::from("/inputSchema"), ..fact });
    }

    /// Sets a member whose key is written at `key_at`.
    pub fn put(&mut self, object: &mut Json, key: &str, key_at: At, value: Json) {
        let member = Member { key: key.into(), anchor: self.anchor(key_at, None), value };
        object.edit_members(|members| {
            members.retain(|old| old.key != key);
            members.push(member);
        });
    }

    /// One level of a schema, if there is room for it.
    pub fn deeper(&mut self, write: impl FnOnce(&mut Self) -> Json) -> Json {
        if self.depth >= MAX_DEPTH || !self.machine.spend(crate::stack::cost_at(self.depth)) {
            return Json::UNKNOWN;
        }
        self.depth += 1;
        let json = write(self);
        self.depth -= 1;
        json
    }

    pub fn json(&mut self, value: Value) -> Json {
        self.json_in(value, At::NOWHERE)
    }

    /// Like [`Self::json`]; a literal that is written inside `owner` can be replaced.
    pub fn json_in(&mut self, value: Value, owner: At) -> Json {
        let value = self.machine.settled(value);
        if let Some(json) = (self.special)(self, value) {
            return json;
        }
        let is_literal =
            owner.contains(value.at) && !self.machine.source(value.at).contains(['(', '+', '\n']);
        let slot = is_literal.then_some(Slot::Literal);
        let json = match value.kind {
            _ if value.maybe && value.is_scalar() => Json::UNKNOWN,
            Kind::Null | Kind::Undefined => Json::NULL,
            Kind::Bool(truth) => truth.into(),
            Kind::Number(number) | Kind::Float(number) => number.into(),
            Kind::Text(id) => return self.string(self.machine[id].text.clone(), value.at, slot),
            Kind::List(_) => self.deeper(|writer| writer.array(value)),
            Kind::Object(_) => self.deeper(|writer| writer.object(value)),
            _ => Json::UNKNOWN,
        };
        let slot = slot.filter(|_| value.is_scalar() && !json.is_unknown());
        json.at(self.anchor(value.at, slot))
    }

    pub fn string(&mut self, text: Text, at: At, slot: Option<Slot>) -> Json {
        match self.machine.span(at) {
            _ if text.has_hole() && text.as_str().chars().all(|it| it == json::HOLE) => {
                Json::UNKNOWN.at(self.anchor(at, None))
            }
            Some(span) => self.anchors.string(span, text, slot),
            None => Json { partial: text.has_hole(), ..Json::from(text.as_str()) },
        }
    }

    fn array(&mut self, list: Value) -> Json {
        let items = self.machine.items(list.present());
        let known: Vec<Json> =
            items.iter().filter(|it| !it.is_unknown()).map(|it| self.json(it.present())).collect();
        Json { partial: items.iter().any(|item| item.maybe || item.is_unknown()), ..Json::array(known) }
    }

    fn object(&mut self, object: Value) -> Json {
        let (entries, open) = self.machine.entries(object.present());
        let members = entries.into_iter().map(|entry| {
            let value = self.json_in(entry.value, object.at);
            // A shared object is shown where it is defined, so that what is wrong with it is said once.
            let key_at = if entry.shared && value.is_object() { At::NOWHERE } else { entry.key_at };
            Member { key: entry.key, anchor: self.anchor(key_at, None), value }
        });
        Json { partial: open, ..Json::new(json::Kind::Object(json::Object::new(members.collect()))) }
    }

    /// The JSON that a string holds, with each part where it is written.
    pub fn parsed(&mut self, text: Value) -> Json {
        let parsed = self.machine.str(text).and_then(|text| json::parse(text, Syntax::Strict).ok());
        let json =
            parsed.filter(|parsed| parsed.errors.is_empty()).and_then(|it| it.values.into_iter().next());
        let (Some(mut json), Some(text)) = (json, self.machine.text_of(text).cloned()) else {
            return Json::UNKNOWN.at(self.anchor(text.at, None));
        };
        self.relocate(&mut json, &text);
        json
    }

    fn relocate(&mut self, json: &mut Json, text: &Text) {
        json.anchor = self.token(json.anchor, text);
        if let json::Kind::Array(items) = &mut json.kind {
            items.iter_mut().for_each(|item| self.relocate(item, text));
        } else if json.is_object() {
            json.edit_members(|members| {
                for member in members {
                    member.anchor = self.token(member.anchor, text);
                    self.relocate(&mut member.value, text);
                }
            });
        }
    }

    /// The parser's anchors are offsets into the text.
    fn token(&mut self, offset: Anchor, text: &Text) -> Anchor {
        let span = offset.index().and_then(|start| {
            let rest = text.as_str().get(start..)?;
            let length = rest.strip_prefix('"').and_then(|rest| rest.find('"')).map_or(1, |end| end + 2);
            text.locate(start..start + length)
        });
        span.map_or(Anchor::NONE, |span| self.anchors.add(span))
    }
}

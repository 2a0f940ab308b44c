//! Reading and setting `a.b` and `a[b]`.

use super::{At, Call, Entry, Kind, Machine, ObjectId, Term, Value, position};
use crate::ir::Binding;

impl Machine<'_> {
    /// `value.name`, with no place of its own.
    pub fn get(&mut self, value: Value, name: &str) -> Value {
        self.member(value, name, At::NOWHERE)
    }

    /// `value.name`. Undefined where it surely has none.
    pub fn member(&mut self, value: Value, name: &str, at: At) -> Value {
        if let Kind::OneOf(_) = value.kind {
            return self.for_each_choice(value, &mut |machine, value| machine.member(value, name, at));
        }
        let value = value.present();
        self.note_read(value, name, false, at);
        if let Some(own) = self.own_member(value, name, at) {
            return own;
        }
        if let Some(given) = self.language().member(self, value, name, at) {
            return given;
        }
        match value.kind {
            Kind::Object(id) if !self[id].is_map => self.missing(id, value, name, at),
            _ => self.new_symbol(Term::Member(value, name.into()), at),
        }
    }

    /// What a value holds under that name, itself or through its class.
    pub fn own_member(&mut self, value: Value, name: &str, at: At) -> Option<Value> {
        match value.kind {
            Kind::Object(id) if !self[id].is_map => {
                let Some(held) = self.entry(id, name).map(|entry| entry.value) else {
                    return self.class_member(self[id].class?, None, value, name);
                };
                // A default that the class gives holds on the paths that did not set it.
                let inherited = self[id].class.filter(|_| held.maybe);
                let inherited = inherited.and_then(|class| self.class_member(class, None, value, name));
                let held = inherited.map_or(held, |inherited| self.join(held.present(), inherited));
                let taken = self.taken_from(value, held);
                Some(if self[id].class.is_some() && taken.is_unknown() {
                    self.typed_field(id, name, taken)
                } else {
                    self.as_changing(id, name, taken)
                })
            }
            Kind::Class(id) => self.class_member(id, None, value, name),
            Kind::Function(id) => {
                let held = self.entry(self.seen_properties(id)?, name)?.value;
                Some(self.forced(held))
            }
            Kind::Model(_) => self.any_model(value)?.member(self, value, name, at),
            _ => None,
        }
    }

    /// What reading an entry of `owner` gives.
    pub(super) fn taken_from(&mut self, owner: Value, held: Value) -> Value {
        let held = self.forced(held);
        match held.kind {
            Kind::Function(id) if self[id].binding == Binding::Getter => {
                self.call(held, owner, &Call::implicit(&[], held.at))
            }
            _ => held,
        }
    }

    fn missing(&mut self, id: ObjectId, object: Value, name: &str, at: At) -> Value {
        let found = match self[id].base {
            Some(base) => self.nested(|machine| machine.member(base, name, at)).unwrap_or(Value::UNKNOWN),
            None if self[id].open => self.new_symbol(Term::Member(object, name.into()), at),
            None => self.as_changing(id, name, Value::UNDEFINED),
        };
        if found.is_unknown() { self.typed_field(id, name, found) } else { found }
    }

    /// `value[key]`.
    pub fn index(&mut self, value: Value, key: Value, at: At) -> Value {
        if let Kind::OneOf(_) = value.kind {
            return self.for_each_choice(value, &mut |machine, value| machine.index(value, key, at));
        }
        let value = value.present();
        self.language().index(self, value, key, at).unwrap_or_else(|| self.held(value, key, at))
    }

    /// `value[key]`, whatever more the language makes of it. Undefined where there is surely none.
    pub fn held(&mut self, value: Value, key: Value, at: At) -> Value {
        if let Kind::OneOf(_) = key.kind {
            return self.for_each_choice(key, &mut |machine, key| machine.index(value, key, at));
        }
        let known = match value.kind {
            Kind::Object(id) if self[id].is_map => {
                self.key_in(id, key).map(|name| self.keyed(id, value, &name, at))
            }
            Kind::List(id) if key.number().is_some() => {
                let items = &self[id].items;
                let is_sure = |count: usize| !items.iter().take(count).any(|item| item.maybe);
                match position(items.len(), key) {
                    Some(index)
                        if is_sure(if key.number() < Some(0.0) { items.len() } else { index + 1 }) =>
                    {
                        Some(items[index])
                    }
                    None if is_sure(items.len()) && !self.may_have_been_filled(value) => {
                        Some(Value::UNDEFINED)
                    }
                    _ => None,
                }
            }
            Kind::Text(_) if key.number().is_some() => self.character(value, key),
            _ => self.key_of(key).map(|name| self.member(value, &name, at)),
        };
        known.unwrap_or_else(|| {
            self.note_use(key);
            self.new_symbol(Term::Index(value, key), at)
        })
    }

    fn keyed(&mut self, id: ObjectId, map: Value, key: &str, at: At) -> Value {
        self.note_read(map, key, true, at);
        match (self.entry(id, key).map(|entry| entry.value), self[id].base) {
            (Some(held), _) => self.forced(held),
            (None, Some(base)) => self.new_symbol(Term::Member(base, key.into()), at),
            _ if self[id].open || self.may_have_been_filled(map) => {
                self.new_symbol(Term::Member(map, key.into()), at)
            }
            _ => Value::UNDEFINED,
        }
    }

    /// `object.name = value`.
    pub fn set_member(&mut self, object: Value, name: &str, name_at: At, value: Value) {
        let id = match object.kind {
            Kind::Object(id) => id,
            Kind::Class(id) => self[id].members,
            Kind::Function(id) => self.properties(id),
            _ => {
                let key = self.word(name, name_at);
                return self.set_index(object, key, value);
            }
        };
        self.put(id, Entry::new(name, name_at, value));
    }

    /// `object[key] = value`. Undefined removes the entry.
    pub fn set_index(&mut self, object: Value, key: Value, value: Value) {
        match object.kind {
            Kind::Object(id) => self.put_keyed(id, key, value),
            Kind::Class(id) => self.put_keyed(self[id].members, key, value),
            Kind::Function(id) => {
                let properties = self.properties(id);
                self.put_keyed(properties, key, value);
            }
            Kind::List(id) => self.set_item(id, key, value),
            Kind::OneOf(_) => {
                self.for_each_choice(object, &mut |machine, object| {
                    machine.set_index(object, key, value);
                    Value::UNDEFINED
                });
            }
            _ => {
                self.any_model(object).into_iter().for_each(|model| model.assign(self, key, value));
                let value = self.forced(value);
                self.escape(value);
                self.note_outside_store(object, key, value);
            }
        }
    }
}

//! Records, maps and instances.

use std::sync::Arc;

use compact_str::{ToCompactString, format_compact};
use rustc_hash::FxHashMap;

use super::{At, ClassId, Entry, Kind, Machine, ObjectId, Value};
use crate::ir::{self, Name};

/// A computed key is copied each time that it is used.
const MAX_KEY: usize = 1_024;
/// With fewer entries, a search is quicker than an index.
const MIN_INDEXED: usize = 12;

#[derive(Default)]
pub struct Object {
    /// An entry that is undefined or unbound is not there. [`Machine::entries`] leaves those out.
    pub(super) entries: Vec<Entry>,
    slots: Option<Box<FxHashMap<Name, usize>>>,
    /// It may have other entries.
    pub open: bool,
    /// Its entries are reached by index, and its members are methods.
    pub is_map: bool,
    pub class: Option<ClassId>,
    /// Where the members that it lacks come from: what was spread into it and is not known, or the
    /// library's object that it extends.
    pub base: Option<Value>,
    pub literal: Option<Arc<ir::Record>>,
    /// Handed to code that could not be followed.
    pub escaped: bool,
    pub(super) scope: Option<super::scope::Scope>,
}

/// What is listed of an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Keys,
    Values,
    Pairs,
}

impl Object {
    /// Its entries as they are held, with getters not run.
    pub fn own_entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !matches!(entry.value.kind, Kind::Undefined | Kind::Unbound))
    }

    pub(super) fn slot(&self, key: &str) -> Option<usize> {
        match &self.slots {
            Some(slots) => slots.get(key).copied(),
            None => self.entries.iter().position(|entry| entry.key == key),
        }
    }

    pub(super) fn clear(&mut self) {
        (self.entries, self.slots) = Default::default();
    }

    fn append(&mut self, entry: Entry) -> usize {
        let slot = self.entries.len();
        if slot == MIN_INDEXED {
            let known = self.entries.iter().enumerate().map(|(slot, entry)| (entry.key.clone(), slot));
            self.slots = Some(Box::new(known.collect()));
        }
        self.slots.iter_mut().for_each(|slots| _ = slots.insert(entry.key.clone(), slot));
        self.entries.push(entry);
        slot
    }
}

impl std::ops::Index<ObjectId> for Machine<'_> {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.heap.objects[id.index()]
    }
}

impl std::ops::IndexMut<ObjectId> for Machine<'_> {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.heap.objects[id.index()]
    }
}

impl Machine<'_> {
    pub fn new_object(&mut self) -> ObjectId {
        self.heap.objects.push(Object::default());
        ObjectId::last_of(&self.heap.objects)
    }

    pub fn object_of(&mut self, entries: impl IntoIterator<Item = Entry>, open: bool, at: At) -> Value {
        let id = self.new_object();
        entries.into_iter().for_each(|entry| self.put(id, entry));
        self[id].open = open;
        at.value(Kind::Object(id))
    }

    pub fn map_of(&mut self, entries: impl IntoIterator<Item = Entry>, open: bool, at: At) -> Value {
        let map = self.object_of(entries, open, at);
        if let Kind::Object(id) = map.kind {
            self[id].is_map = true;
        }
        map
    }

    pub fn object(&self, value: Value) -> Option<&Object> {
        if let Kind::Object(id) = value.kind { Some(&self[id]) } else { None }
    }

    /// An entry as it is held, if it is there.
    pub fn entry(&self, id: ObjectId, key: &str) -> Option<&Entry> {
        let entry = &self[id].entries[self[id].slot(key)?];
        (!matches!(entry.value.kind, Kind::Undefined | Kind::Unbound)).then_some(entry)
    }

    /// Sets an entry on the current path. Undefined removes it.
    pub fn put(&mut self, id: ObjectId, entry: Entry) {
        let (object, value) = (&mut self[id], entry.value);
        let slot = match object.slot(&entry.key) {
            Some(slot) => {
                (object.entries[slot].key_at, object.entries[slot].shared) = (entry.key_at, entry.shared);
                slot
            }
            None => {
                // What the paths that do not come here have.
                let absent = match (&object.scope, object.open) {
                    (Some(_), _) => Kind::Unbound,
                    (None, true) => Kind::Unknown,
                    (None, false) => Kind::Undefined,
                };
                object.append(Entry { value: At::NOWHERE.value(absent), ..entry })
            }
        };
        self.write((id, slot), value);
        self.note_store(id, value);
    }

    /// Sets an entry whose key is a value. One that is not known opens the object.
    pub fn put_keyed(&mut self, id: ObjectId, key: Value, value: Value) {
        match self.key_in(id, key) {
            Some(name) => self.put(id, Entry::new(name, key.at, value)),
            None if let Some(name) = self.usual_key(key) => {
                self.put(id, Entry::new(name, key.at, value.maybe_if(true)));
            }
            None if matches!(key.kind, Kind::OneOf(_)) && self.trace.is_none() => {
                self.for_each_choice(key, &mut |machine, key| {
                    machine.put_keyed(id, key, value);
                    Value::UNDEFINED
                });
            }
            None => {
                let unseen = self.mixture(&[key, value], key.at);
                self.widen(id, unseen);
            }
        }
    }

    /// The one known value of a key whose others only add to it, as a prefix from a setting does.
    fn usual_key(&self, key: Value) -> Option<Name> {
        let choices = self.choices(key);
        let known = choices.iter().find_map(|&choice| self.str(choice))?;
        let adds = |&choice: &Value| {
            self.text_of(choice).is_some_and(|it| it.has_hole() && it.as_str().contains(known))
        };
        (choices.iter().filter(|choice| !adds(choice)).count() == 1).then(|| known.into())
    }

    /// Lets an object have any entries that `source`, which is not known, has.
    pub fn widen(&mut self, id: ObjectId, source: Value) {
        let base = self[id].base.map_or(source, |base| self.mixture(&[base, source], source.at));
        (self[id].open, self[id].base) = (true, Some(base.present()));
        self.note_store(id, source);
    }

    /// A string or a number as the name of a member.
    pub fn key_of(&self, value: Value) -> Option<Name> {
        let value = self.plain(value);
        let number = || Some(value.number()?.to_compact_string());
        self.str(value).filter(|key| key.len() <= MAX_KEY).map(Name::from).or_else(number)
    }

    /// The name that an object holds this key under. A map tells `1` from `"1"`, and takes any key.
    pub fn key_in(&mut self, id: ObjectId, key: Value) -> Option<Name> {
        let plain = self.plain(key);
        if !self[id].is_map || matches!(plain.kind, Kind::Text(_)) {
            return self.key_of(key);
        }
        let name = plain.is_certain().then(|| format_compact!("\0{:?}", plain.kind))?;
        self.heap.keys.entry(name.clone()).or_insert(key);
        Some(name)
    }

    pub fn key_value(&mut self, entry: &Entry) -> Value {
        self.heap.keys.get(&entry.key).copied().unwrap_or_else(|| self.word(&entry.key, entry.key_at))
    }

    /// `{ ...source }` into an object.
    pub fn spread(&mut self, id: ObjectId, source: Value) {
        let source = self.merged(source);
        let (entries, open) = self.entries(source);
        if open {
            self.widen(
                id,
                self.object(source).map_or(source, |object| object.base.unwrap_or(Value::UNKNOWN)),
            );
        } else if let Some(base) = self.object(source).and_then(|object| object.base) {
            self[id].base.get_or_insert(base);
        }
        for mut entry in entries {
            if let Some(old) = self.entry(id, &entry.key).map(|old| old.value).filter(|_| entry.value.maybe) {
                entry.value = self.join(old, entry.value.present());
            }
            self.put(id, entry);
        }
    }

    /// A value's own entries, and whether it may have others.
    pub fn entries(&mut self, value: Value) -> (Vec<Entry>, bool) {
        let value = self.merged(value);
        let (mut entries, open): (Vec<_>, _) = match value.kind {
            Kind::Object(id) if self.spend(self[id].entries.len()) => {
                (self[id].own_entries().cloned().collect(), self[id].open || self.may_have_been_filled(value))
            }
            Kind::Model(_) => {
                let entries = self.any_model(value).and_then(|model| model.entries(self, value));
                entries.unwrap_or((Vec::new(), true))
            }
            _ => (Vec::new(), !value.is_scalar()),
        };
        // A record, unlike a map, lists its whole-number keys first.
        let index =
            |entry: &Entry| entry.key.parse::<u32>().ok().filter(|it| it.to_compact_string() == entry.key);
        if self.object(value).is_some_and(|object| !object.is_map)
            && entries.iter().any(|it| index(it).is_some())
        {
            entries.sort_by_key(|entry| index(entry).unwrap_or(u32::MAX));
        }
        for entry in &mut entries {
            entry.value = self.taken_from(value, entry.value).maybe_if(value.maybe);
        }
        (entries, open)
    }

    pub fn listed(&mut self, value: Value, part: Part) -> Vec<Value> {
        let (entries, open) = self.entries(value);
        let mut items = Vec::with_capacity(entries.len());
        for entry in &entries {
            let item = match part {
                Part::Values => entry.value,
                Part::Keys => self.key_value(entry),
                Part::Pairs => {
                    let key = self.key_value(entry);
                    self.new_tuple(vec![key, entry.value.present()], value.at)
                }
            };
            items.push(item.maybe_if(entry.value.maybe));
        }
        if open {
            let source = self.object(value).and_then(|object| object.base).unwrap_or(value);
            items.push(self.any_item_of(source));
        }
        items
    }

    /// A record or a map of `[key, value]` pairs.
    pub fn object_of_pairs(&mut self, pairs: Value, is_map: bool, at: At) -> Value {
        let id = self.new_object();
        self[id].is_map = is_map;
        for pair in self.items(pairs) {
            let [key, value] =
                [0.0, 1.0].map(|index| self.index(pair.present(), at.value(Kind::Number(index)), at));
            self.put_keyed(id, key, value.maybe_if(pair.maybe));
        }
        at.value(Kind::Object(id))
    }

    /// A copy of a list or an object; anything else as it is.
    pub fn copied(&mut self, value: Value, deeply: bool) -> Value {
        let inner = |machine: &mut Self, part: Value| {
            if deeply { machine.copied(part, true).maybe_if(part.maybe) } else { part }
        };
        let copy = self.nested(|machine| match value.kind {
            Kind::Object(id) => {
                let (entries, open) = machine.entries(value);
                let entries: Vec<_> =
                    entries.into_iter().map(|it| Entry { value: inner(machine, it.value), ..it }).collect();
                let (copy, Object { is_map, class, base, .. }) =
                    (machine.object_of(entries, open, value.at), &machine[id]);
                let kept = (*is_map, *class, *base);
                if let Kind::Object(copy) = copy.kind {
                    let object = &mut machine[copy];
                    (object.is_map, object.class, object.base) = kept;
                }
                copy
            }
            Kind::List(id) => {
                let items = machine.items(value).into_iter().map(|item| inner(machine, item)).collect();
                machine.new_list_of(machine[id].shape, items, value.at)
            }
            _ => value,
        });
        copy.unwrap_or(Value::UNKNOWN)
    }

    /// Marks a value, and the records that it holds, as given to code that is not followed.
    pub fn escape(&mut self, value: Value) {
        // As deep as `{ tools: [{ function: { ... } }] }`.
        self.escape_within(value, 4);
    }

    fn escape_within(&mut self, value: Value, depth: usize) {
        let parts = match value.kind {
            _ if depth == 0 => return,
            Kind::List(_) => self.items(value),
            // What an instance holds is its own business.
            Kind::Object(id)
                if !std::mem::replace(&mut self[id].escaped, true) && self[id].class.is_none() =>
            {
                self[id].own_entries().map(|entry| entry.value).collect()
            }
            _ => return,
        };
        parts.into_iter().for_each(|part| self.escape_within(part, depth - 1));
    }
}

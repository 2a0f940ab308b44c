//! Lists, tuples and sets: what each language's methods are made of.

use super::{At, Kind, List, ListId, Machine, Part, Term, Value};
use crate::ir::ListShape;

impl std::ops::Index<ListId> for Machine<'_> {
    type Output = List;

    fn index(&self, id: ListId) -> &List {
        &self.heap.lists[id.index()]
    }
}

impl Machine<'_> {
    pub fn new_list(&mut self, items: Vec<Value>, at: At) -> Value {
        self.new_list_of(ListShape::List, items, at)
    }

    pub fn new_tuple(&mut self, items: Vec<Value>, at: At) -> Value {
        self.new_list_of(ListShape::Tuple, items, at)
    }

    pub fn new_list_of(&mut self, shape: ListShape, items: Vec<Value>, at: At) -> Value {
        if !self.spend(items.len()) {
            return at.unknown();
        }
        let (items, members) =
            if shape == ListShape::Set { (Vec::new(), items) } else { (items, Vec::new()) };
        self.heap.lists.push(List { items, shape, literal: None, made: self.now() });
        let id = ListId::last_of(&self.heap.lists);
        self.push(id, &members);
        at.value(Kind::List(id))
    }

    /// The items of a list that is about to change.
    pub fn items_mut(&mut self, id: ListId) -> &mut Vec<Value> {
        self.keep_for_next_handler(id);
        let list = &mut self.heap.lists[id.index()];
        list.literal = None;
        &mut list.items
    }

    /// What iterating over a value gives.
    pub fn items(&mut self, value: Value) -> Vec<Value> {
        let value = self.merged(value);
        let known = match value.kind {
            Kind::List(id) if !self.may_have_been_filled(value) && self.spend(self[id].items.len()) => {
                Some(self[id].items.clone())
            }
            Kind::Object(id) if self[id].is_map => {
                let part = if self.language.conventions().maps_yield_keys { Part::Keys } else { Part::Pairs };
                Some(self.listed(value, part))
            }
            Kind::Undefined | Kind::Null => Some(Vec::new()),
            Kind::Model(_) => self.any_model(value).and_then(|model| model.items(self, value)),
            _ if value.is_unknown() => None,
            _ => self.nested(|machine| machine.language().items(machine, value.present())).flatten(),
        };
        let items = known.unwrap_or_else(|| vec![self.any_item_of(value)]);
        items.into_iter().map(|item| item.maybe_if(value.maybe)).collect()
    }

    /// Stands, in a list, for however many items a value has.
    pub fn any_item_of(&mut self, value: Value) -> Value {
        self.new_symbol(Term::Item(value.present()), value.at).maybe_if(true)
    }

    /// Adds to the end of a list, or to a set what it lacks.
    pub fn push(&mut self, id: ListId, items: &[Value]) {
        if items.is_empty() {
            return;
        }
        let is_conditional = self.may_be_skipped(self[id].made);
        for item in items.iter().map(|item| item.maybe_if(is_conditional)) {
            let is_searched = self[id].shape == ListShape::Set && self.spend(self[id].items.len() / 8);
            let is_it = |member: &Value| self.equals(member.present(), item.present()) == Some(true);
            match is_searched.then(|| self[id].items.iter().position(is_it)).flatten() {
                Some(index) => self.items_mut(id)[index].maybe &= item.maybe,
                None => self.items_mut(id).push(item),
            }
            self.note_push(id, item);
        }
    }

    /// Adds items before the one at `index`.
    pub fn insert(&mut self, id: ListId, index: usize, items: &[Value]) {
        let length = self[id].items.len();
        self.push(id, items);
        if self.spend(length) {
            let list = &mut self.items_mut(id)[index.min(length)..];
            list.rotate_left(length - index.min(length));
        }
    }

    /// Takes out the items that equal `unwanted`; with an unknown one, any may be gone.
    pub fn remove(&mut self, id: ListId, unwanted: Value) {
        let is_sure = !self.may_be_skipped(self[id].made);
        self.spend(self[id].items.len());
        let kept = self[id].items.iter().filter_map(|item| match self.equals(item.present(), unwanted) {
            Some(true) if is_sure => None,
            equal => Some(item.maybe_if(equal != Some(false))),
        });
        *self.items_mut(id) = kept.collect();
    }

    pub(super) fn set_item(&mut self, id: ListId, index: Value, value: Value) {
        let items = &self[id].items;
        match position(items.len(), index).filter(|_| !items.iter().any(|item| item.maybe)) {
            Some(index) if self.may_be_skipped(self[id].made) => {
                self.items_mut(id)[index] = self.join(self[id].items[index], value);
            }
            Some(index) => self.items_mut(id)[index] = value,
            None => self.push(id, &[value.maybe_if(true)]),
        }
    }

    /// How many items or entries a value has.
    pub fn length(&self, value: Value) -> Option<usize> {
        fn count(mut values: impl Iterator<Item = Value>) -> Option<usize> {
            values.try_fold(0, |count, value| (!value.maybe).then_some(count + 1))
        }
        match value.kind {
            _ if value.maybe || self.may_have_been_filled(value) => None,
            Kind::List(id) => count(self[id].items.iter().copied()),
            Kind::Object(id) if !self[id].open => count(self[id].own_entries().map(|entry| entry.value)),
            _ => None,
        }
    }

    pub fn contains(&self, items: &[Value], wanted: Value) -> Option<bool> {
        let mut verdict = Some(false);
        for item in items {
            match self.equals(item.present(), wanted) {
                Some(true) if !item.maybe => return Some(true),
                Some(false) => {}
                _ => verdict = None,
            }
        }
        verdict
    }

    /// What `work` gives for each item and its position.
    pub fn map_items(
        &mut self,
        items: &[Value],
        work: &mut dyn FnMut(&mut Self, Value, Value) -> Value,
    ) -> Vec<Value> {
        let mut index = Some(0.0);
        let results = items.iter().map(|item| {
            let position = At::NOWHERE.value(index.map_or(Kind::Unknown, Kind::Number));
            index = index.filter(|_| !item.maybe).map(|index| index + 1.0);
            self.perhaps(item.maybe, |machine| work(machine, item.present(), position)).maybe_if(item.maybe)
        });
        let mut results: Vec<Value> = results.collect();
        // What stood for any number of items still does.
        for (index, item) in items.iter().enumerate().rev() {
            if item.maybe && item.is_unknown() && !results[index].is_unknown() {
                results.insert(index + 1, *item);
            }
        }
        results
    }

    /// What `function(item, position)` gives for each item.
    pub fn mapped(&mut self, items: &[Value], function: Value) -> Vec<Value> {
        self.map_items(items, &mut |machine, item, position| {
            machine.apply(function, Value::UNKNOWN, &[item, position])
        })
    }

    /// The items of which `test(item)` may hold.
    pub fn filtered(&mut self, items: &[Value], test: Value) -> Vec<Value> {
        let kept = items.iter().filter_map(|item| {
            let arguments = [item.present(), Value::UNKNOWN];
            let verdict = self.perhaps(item.maybe, |machine| machine.apply(test, Value::UNKNOWN, &arguments));
            match self.decide(verdict) {
                Some(false) => None,
                truth => Some(item.maybe_if(truth.is_none())),
            }
        });
        kept.collect()
    }

    /// The items, with those of each list among them in its place.
    pub fn flattened(&mut self, items: &[Value]) -> Vec<Value> {
        let is_nested = |item: Value| matches!(item.kind, Kind::List(_)) || item.is_unknown();
        items.iter().flat_map(|&item| if is_nested(item) { self.items(item) } else { vec![item] }).collect()
    }

    pub fn reduced(&mut self, items: &[Value], function: Value, initial: Value) -> Value {
        items.iter().fold(initial, |total, item| {
            let arguments = [total, item.present(), Value::UNKNOWN];
            let next =
                self.perhaps(item.maybe, |machine| machine.apply(function, Value::UNKNOWN, &arguments));
            if item.maybe { self.join(total, next) } else { next }
        })
    }

    /// Pairs of a position, counted from `first`, and an item.
    pub fn numbered(&mut self, items: &[Value], first: f64, at: At) -> Vec<Value> {
        let certain = items.iter().take_while(|item| !item.maybe).count();
        let pairs = items.iter().enumerate().map(|(index, item)| {
            let is_known = index < certain || index == certain && !item.is_unknown();
            let index = at.value(if is_known { Kind::Number(first + index as f64) } else { Kind::Unknown });
            self.new_tuple(vec![index, item.present()], at).maybe_if(item.maybe)
        });
        pairs.collect()
    }

    /// The items from `start` to `end`; see [`slice_range`].
    pub fn sliced(&mut self, items: &[Value], start: Value, end: Value) -> Vec<Value> {
        [start, end].into_iter().for_each(|bound| self.note_use(bound));
        match slice_range(items.len(), start, end) {
            Some(range) if range.len() == items.len() || !items.iter().any(|item| item.maybe) => {
                items[range].to_vec()
            }
            _ => items.iter().map(|item| item.maybe_if(true)).collect(),
        }
    }
}

/// Which of `length` items an index means. A negative one counts from the end.
pub fn position(length: usize, index: Value) -> Option<usize> {
    let index = index.number()?;
    let index = if index < 0.0 { length.checked_sub(-index as usize)? } else { index as usize };
    (index < length).then_some(index)
}

/// Which of `length` items a slice takes. A negative bound counts from the end, and a null one is left out.
pub fn slice_range(length: usize, start: Value, end: Value) -> Option<std::ops::Range<usize>> {
    let position = |given: Value, absent: usize| match given.number() {
        Some(number) if number < 0.0 => Some(length.saturating_sub(-number as usize)),
        Some(number) => Some(length.min(number as usize)),
        None => given.is_nullish().then_some(absent),
    };
    let start = position(start, 0)?;
    Some(start..position(end, length)?.max(start))
}

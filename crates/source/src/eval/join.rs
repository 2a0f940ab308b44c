//! One value for two, where the text does not decide which the program gets.

use rustc_hash::FxHashSet;

use super::{Assumption, ChoiceId, Entry, Kind, ListId, Machine, ObjectId, Template, Term, Value};
use crate::ir::ListShape;

pub(super) const MAX_CHOICES: usize = 8;
/// Objects may hold themselves.
const MAX_DEPTH: usize = 8;

impl Machine<'_> {
    pub fn join(&mut self, a: Value, b: Value) -> Value {
        self.join_within(a, b, MAX_DEPTH)
    }

    /// The values of a choice; any other value alone.
    pub fn choices(&self, value: Value) -> Vec<Value> {
        if let Kind::OneOf(id) = value.kind { self.heap.choices[id.index()].to_vec() } else { vec![value] }
    }

    /// Runs `work` for each value of a choice, on a path of its own.
    pub fn for_each_choice(
        &mut self,
        value: Value,
        work: &mut dyn FnMut(&mut Self, Value) -> Value,
    ) -> Value {
        let choices = self.choices(value);
        if let [only] = choices[..] {
            return work(self, only);
        }
        self.fork(&[Assumption::Chance; MAX_CHOICES][..choices.len()], &mut |machine, index| {
            work(machine, choices[index])
        })
    }

    /// What the values of a choice have in common, as one that is no choice.
    pub fn merged(&mut self, value: Value) -> Value {
        let Kind::OneOf(_) = value.kind else { return value };
        let merged = self.choices(value).into_iter().reduce(|a, b| self.widened(a, b));
        merged.unwrap_or(Value::UNKNOWN).maybe_if(value.maybe)
    }

    fn join_within(&mut self, a: Value, b: Value, depth: usize) -> Value {
        let (a, b) = match (a.kind, b.kind) {
            (Kind::Unbound, _) => return b,
            (_, Kind::Unbound) => return a,
            _ if a.kind == b.kind => return a.maybe_if(b.maybe),
            _ => (self.forced(a).maybe_if(a.maybe), self.forced(b).maybe_if(b.maybe)),
        };
        let joined = match (a.kind, b.kind) {
            _ if self.is_same(a, b) => a,
            _ if depth == 0 || !self.spend(1) => self.new_symbol(Term::Either([a, b]), a.at),
            _ if a.is_nullish() => b.maybe_if(true),
            _ if b.is_nullish() => a.maybe_if(true),
            // What `flag && value` gives.
            (Kind::Bool(false), Kind::List(_) | Kind::Object(_) | Kind::Model(_)) => b.maybe_if(true),
            (Kind::List(_) | Kind::Object(_) | Kind::Model(_), Kind::Bool(false)) => a.maybe_if(true),
            (Kind::List(left), Kind::List(right)) => self.join_lists((left, a), (right, b), depth - 1),
            // Two definitions do not make a third.
            _ if self.definition_name(a).zip(self.definition_name(b)).is_some_and(|(a, b)| a != b) => {
                self.choice(a, b)
            }
            (Kind::Object(left), Kind::Object(right)) if self.is_record(left) && self.is_record(right) => {
                self.join_records((left, a), (right, b), depth - 1)
            }
            (Kind::Model(_), Kind::Model(_))
                if let Some(Some(joined)) =
                    self.nested(|it| it.any_model(a)?.join(it, a.present(), b.present())) =>
            {
                joined
            }
            _ if a.is_unknown()
                && let Some(kept) = self.or_unknown(b, a, depth - 1) =>
            {
                kept
            }
            _ if b.is_unknown()
                && let Some(kept) = self.or_unknown(a, b, depth - 1) =>
            {
                kept
            }
            _ => self.choice(a, b),
        };
        joined.maybe_if(a.maybe || b.maybe)
    }

    fn is_same(&self, a: Value, b: Value) -> bool {
        let is_equal = || self.equals(a.present(), b.present()) == Some(true);
        a.kind == b.kind || std::mem::discriminant(&a.kind) == std::mem::discriminant(&b.kind) && is_equal()
    }

    fn choice(&mut self, a: Value, b: Value) -> Value {
        let mut values = self.choices(a.present());
        for value in self.choices(b.present()) {
            if !values.iter().any(|&known| self.is_same(known, value)) {
                values.push(value);
            }
        }
        if values.len() > MAX_CHOICES {
            return values.into_iter().reduce(|a, b| self.widened(a, b)).unwrap_or(Value::UNKNOWN);
        }
        self.heap.choices.push(values.into());
        a.at.value(Kind::OneOf(ChoiceId::last_of(&self.heap.choices)))
    }

    fn widened(&mut self, a: Value, b: Value) -> Value {
        match (a.kind, b.kind) {
            (Kind::Text(_), Kind::Text(_)) => self.join_texts(a, b),
            (Kind::List(left), Kind::List(right)) => self.join_lists((left, a), (right, b), 1),
            (Kind::List(_), _) if b.is_unknown() => self.open_list(a, b),
            (_, Kind::List(_)) if a.is_unknown() => self.open_list(b, a),
            _ => self.new_symbol(Term::Either([a, b]), a.at),
        }
    }

    /// Keeps what is known of a default, as in `options.tools ?? TOOLS`. In a handler the unknown
    /// side matters as much, so there the two stay a choice.
    fn or_unknown(&mut self, value: Value, unknown: Value, depth: usize) -> Option<Value> {
        match value.kind {
            _ if self.trace.is_some() => None,
            Kind::List(id) if self[id].shape != ListShape::Tuple => Some(self.open_list(value, unknown)),
            Kind::Object(id) if self.is_record(id) && self.definition_name(value).is_none() => {
                let (mut entries, _) = self.entries(value);
                for entry in &mut entries {
                    // A definition stays whole: it is there or it is not.
                    let is_whole = matches!(entry.value.kind, Kind::Object(id) if self.entry(id, "description").is_some());
                    let kept =
                        if is_whole { entry.value } else { self.join_within(entry.value, unknown, depth) };
                    entry.value = kept.maybe_if(true);
                }
                Some(self.record_like(id, entries, Some(unknown), value))
            }
            Kind::Object(_) | Kind::Class(_) | Kind::Model(_) if self.plain(value).kind == value.kind => {
                Some(value)
            }
            _ => None,
        }
    }

    fn open_list(&mut self, list: Value, unknown: Value) -> Value {
        let mut items = self.items(list.maybe_if(true));
        items.push(self.any_item_of(unknown));
        self.new_list(items, list.at)
    }

    /// The name of an object that has a description and an input schema too.
    fn definition_name(&self, value: Value) -> Option<&str> {
        let Kind::Object(id) = value.kind else { return None };
        self.entry(id, "description").and(self.entry(id, "inputSchema"))?;
        self.str(self.entry(id, "name")?.value)
    }

    fn is_record(&self, id: ObjectId) -> bool {
        self[id].class.is_none() && !self.is_arguments(id)
    }

    fn record_like(
        &mut self,
        model: ObjectId,
        entries: Vec<Entry>,
        base: Option<Value>,
        shown: Value,
    ) -> Value {
        let (record, is_map) = (self.object_of(entries, base.is_some(), shown.at), self[model].is_map);
        if let Kind::Object(id) = record.kind {
            (self[id].is_map, self[id].base) = (is_map, base.map(Value::present));
        }
        record
    }

    /// Keeps the whole words that both begin and end with. The hole between stands for either rest.
    fn join_texts(&mut self, a: Value, b: Value) -> Value {
        let (first, second) = (self.shown(a.present()), self.shown(b.present()));
        let (whole, other) = (first.text.as_str(), second.text.as_str());
        let (start, end) = common_ends(whole, other);
        let is_word_cut =
            [whole, other].iter().any(|text| text[..text.len() - end].ends_with(char::is_alphanumeric));
        let is_extended = start == whole.len().min(other.len()) && whole[..start].contains(' ');
        let start = if is_extended { start } else { whole[..start].rfind(' ').map_or(0, |space| space + 1) };
        let end = if is_word_cut {
            whole[whole.len() - end..].find(' ').map_or(0, |space| end - space)
        } else {
            end
        };
        let rests = [(&first, a.at), (&second, b.at)]
            .map(|(text, at)| self.new_text(text.slice(start..text.text.as_str().len() - end), at));
        let mut joined = first.slice(0..start);
        joined.push(&Template::hole(self.new_symbol(Term::Either(rests), a.at)));
        joined.push(&first.slice(whole.len() - end..whole.len()));
        self.new_text(joined, a.at)
    }

    fn join_lists(
        &mut self,
        (first, a): (ListId, Value),
        (second, b): (ListId, Value),
        depth: usize,
    ) -> Value {
        let (left, right) = (self.items(a.present()), self.items(b.present()));
        let are_tuples = self[first].shape == ListShape::Tuple && self[second].shape == ListShape::Tuple;
        if are_tuples && left.len() == right.len() {
            let items = left.into_iter().zip(right).map(|(a, b)| self.join_within(a, b, depth)).collect();
            return self.new_tuple(items, a.at);
        }
        let identities =
            |items: &[Value]| items.iter().filter_map(|item| item.identity()).collect::<FxHashSet<_>>();
        let (in_left, in_right) = (identities(&left), identities(&right));
        let is_in = |set: &FxHashSet<_>, item: Value| item.identity().is_some_and(|it| set.contains(&it));
        let only_right = right.iter().filter(|&&item| !is_in(&in_left, item)).map(|item| item.maybe_if(true));
        let items =
            left.iter().map(|&item| item.maybe_if(!is_in(&in_right, item))).chain(only_right).collect();
        self.new_list(items, a.at)
    }

    fn join_records(
        &mut self,
        (left, a): (ObjectId, Value),
        (right, b): (ObjectId, Value),
        depth: usize,
    ) -> Value {
        let ((first, first_open), (second, second_open)) =
            (self.entries(a.present()), self.entries(b.present()));
        let only_second = second.into_iter().filter(|entry| self.entry(left, &entry.key).is_none());
        let mut entries: Vec<Entry> = first.into_iter().chain(only_second).collect();
        for entry in &mut entries {
            let sides = [(left, first_open), (right, second_open)].map(|(id, open)| {
                let absent = if open { Value::UNKNOWN } else { Value::UNDEFINED };
                self.entry(id, &entry.key).map_or(absent, |entry| entry.value)
            });
            entry.value = self.join_within(sides[0], sides[1], depth);
        }
        let base = match (self[left].base, self[right].base) {
            (Some(left), Some(right)) if left.kind != right.kind => Some(self.mixture(&[left, right], a.at)),
            (left, right) => left.or(right).or(Some(Value::UNKNOWN)),
        };
        self.record_like(left, entries, base.filter(|_| first_open || second_open), a)
    }
}

/// How many bytes two strings share at their start and, after that, at their end.
pub fn common_ends(a: &str, b: &str) -> (usize, usize) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(character, _)| character.len_utf8()).sum()
    }
    let start = shared(a.chars().zip(b.chars()));
    (start, shared(a[start..].chars().rev().zip(b[start..].chars().rev())))
}

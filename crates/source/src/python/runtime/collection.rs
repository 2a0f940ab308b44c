//! The methods of lists, sets and dicts.

use rustc_hash::FxHashMap;

use super::none;
use super::syntax::element;
use crate::eval::{At, Call, Kind, ListId, Machine, ObjectId, Part, Value, position};
use crate::ir::ListShape;

/// What each `defaultdict` makes a missing value with.
#[derive(Default)]
pub struct Factories(pub FxHashMap<ObjectId, Value>);

pub fn list_method(
    machine: &mut Machine<'_>,
    id: ListId,
    list: Value,
    name: &str,
    call: &Call,
) -> Option<Value> {
    let (at, first) = (call.at, call.argument(0));
    let is_sure = !machine.may_be_skipped(machine[id].made) && machine.length(list).is_some();
    match name {
        "append" | "add" => machine.push(id, &[element(first)]),
        "extend" | "update" => {
            let items: Vec<_> = call.arguments.iter().flat_map(|&source| machine.items(source)).collect();
            machine.push(id, &items);
        }
        "insert" => {
            let length = machine[id].items.len();
            let index = crate::eval::slice_range(length, first, Value::UNDEFINED).map(|range| range.start);
            machine.insert(id, index.unwrap_or(length), &[call.argument(1).maybe_if(index.is_none())]);
        }
        "copy" => return Some(machine.copied(list, false)),
        "union" => {
            return Some(joined(machine, &[&[list], &call.arguments[..]].concat(), ListShape::Set, at));
        }
        "difference" | "intersection" => {
            return Some(compared(machine, list, first, name == "intersection", at));
        }
        "remove" | "discard" if machine[id].shape == ListShape::Set => machine.remove(id, first),
        "remove" if is_sure && let Some(index) = index_of(machine, id, first) => {
            _ = machine.items_mut(id).remove(index)
        }
        "index" if machine.length(list).is_some() => {
            return Some(at.value(Kind::Number(index_of(machine, id, first)? as f64)));
        }
        "pop"
            if is_sure
                && let Some(index) = position(
                    machine[id].items.len(),
                    call.get(0, "").unwrap_or(at.value(Kind::Number(-1.0))),
                ) =>
        {
            return Some(machine.items_mut(id).remove(index));
        }
        "clear" if !machine.may_be_skipped(machine[id].made) => machine.items_mut(id).clear(),
        "reverse" if is_sure => machine.items_mut(id).reverse(),
        "sort" if !machine.may_be_skipped(machine[id].made) => {
            let items = machine[id].items.clone();
            *machine.items_mut(id) = sorted(machine, items, call);
        }
        "remove" | "pop" | "clear" | "reverse" | "sort" | "difference_update" | "intersection_update" => {
            machine.remove(id, Value::UNKNOWN);
            return None;
        }
        _ => return None,
    }
    Some(none(call))
}

/// Where an item surely first occurs.
fn index_of(machine: &mut Machine<'_>, id: ListId, wanted: Value) -> Option<usize> {
    machine.spend(machine[id].items.len() / 8);
    let verdicts = machine[id].items.iter().map(|&item| machine.equals(item, wanted));
    verdicts
        .enumerate()
        .find(|(_, equal)| *equal != Some(false))
        .and_then(|(index, equal)| equal.map(|_| index))
}

pub fn joined(machine: &mut Machine<'_>, sources: &[Value], shape: ListShape, at: At) -> Value {
    let items = sources.iter().flat_map(|&source| machine.items(source)).collect();
    machine.new_list_of(shape, items, at)
}

/// The members of a set that `other` has, or lacks.
pub fn compared(machine: &mut Machine<'_>, set: Value, other: Value, keeps_shared: bool, at: At) -> Value {
    let (items, others) = (machine.items(set), machine.items(other));
    if !machine.spend(items.len().saturating_mul(others.len()) / 8) {
        return at.unknown();
    }
    machine.note_use(other);
    let kept = items.into_iter().filter_map(|item| {
        let is_shared = machine.contains(&others, item.present());
        (is_shared != Some(!keeps_shared)).then(|| item.maybe_if(is_shared.is_none()))
    });
    machine.new_list_of(ListShape::Set, kept.collect(), at)
}

/// Where the order cannot be worked out, no item is certain of its place.
pub fn sorted(machine: &mut Machine<'_>, items: Vec<Value>, call: &Call) -> Vec<Value> {
    let keys = match call.option("key") {
        Some(key) => machine.map_items(&items, &mut |machine, item, _| {
            machine.call(key, Value::UNKNOWN, &Call::implicit(&[item], call.at))
        }),
        None => items.clone(),
    };
    let rank = |key: &Value| {
        let key = machine.plain(key.present());
        machine.str(key).map(|text| (text, 0.0)).or_else(|| Some(("", key.number()?)))
    };
    let ranks: Option<Vec<_>> = keys.iter().map(rank).collect();
    let is_reversed = call.option("reverse").map_or(Some(false), |it| machine.truthy(it));
    let Some((ranks, is_reversed)) = ranks.filter(|ranks| ranks.len() == items.len()).zip(is_reversed) else {
        keys.into_iter().chain(call.option("reverse")).for_each(|key| machine.note_use(key));
        let is_moved = items.len() > 1;
        return items.into_iter().map(|item| item.maybe_if(is_moved)).collect();
    };
    let mut ranked: Vec<_> = ranks.into_iter().zip(items).collect();
    ranked.sort_by(|(a, _), (b, _)| {
        let order = a.0.cmp(b.0).then(a.1.total_cmp(&b.1));
        if is_reversed { order.reverse() } else { order }
    });
    ranked.into_iter().map(|(_, item)| item).collect()
}

/// `bounds` has the start, the end and the step.
pub fn slice(machine: &mut Machine<'_>, value: Value, bounds: &Call) -> Option<Value> {
    let (start, end) = (bounds.argument(0), bounds.argument(1));
    bounds.argument(2).is_nullish().then_some(())?;
    let Kind::List(id) = value.kind else { return machine.slice_text(value, start, end, bounds.at) };
    let items = machine.items(value);
    let items = machine.sliced(&items, start, end);
    Some(machine.new_list_of(machine[id].shape, items, bounds.at))
}

pub fn delete(machine: &mut Machine<'_>, container: Value, key: Value) -> Option<Value> {
    match container.kind {
        Kind::List(id) => list_method(machine, id, container, "pop", &Call::implicit(&[key], key.at)),
        Kind::Object(id) if machine.key_in(id, key).is_none() => {
            // Any entry may be the one.
            for mut entry in machine.entries(container).0 {
                entry.value.maybe = true;
                machine.put(id, entry);
            }
            None
        }
        _ => {
            machine.set_index(container, key, Value::UNDEFINED);
            Some(Value::UNDEFINED)
        }
    }
}

pub fn dict_method(
    machine: &mut Machine<'_>,
    id: ObjectId,
    map: Value,
    name: &str,
    call: &Call,
) -> Option<Value> {
    let part = match name {
        "keys" => Part::Keys,
        "values" => Part::Values,
        "items" => Part::Pairs,
        "get" => return get(machine, map, call),
        "pop" => {
            let found = get(machine, map, call);
            delete(machine, map, call.argument(0));
            return found;
        }
        "setdefault" => {
            let found = get(machine, map, call)?;
            machine.put_keyed(id, call.argument(0), found);
            return Some(found);
        }
        "copy" => return Some(machine.copied(map, false)),
        "update" => {
            update(machine, map, call);
            return Some(none(call));
        }
        "clear" => {
            machine
                .entries(map)
                .0
                .into_iter()
                .for_each(|it| machine.put(id, crate::eval::Entry { value: Value::UNDEFINED, ..it }));
            return Some(none(call));
        }
        "popitem" => return delete(machine, map, Value::UNKNOWN),
        _ => return None,
    };
    let items = machine.listed(map, part);
    Some(machine.new_list(items, call.at))
}

/// `map.get(key, default)`.
pub fn get(machine: &mut Machine<'_>, map: Value, call: &Call) -> Option<Value> {
    let (key, default) = (*call.arguments.first()?, call.get(1, "default"));
    Some(machine.for_each_choice(key, &mut |machine, key| {
        let found = machine.held(map, key, call.at);
        match default {
            _ if found.kind == Kind::Undefined => default.unwrap_or(none(call)),
            Some(default) if !default.is_nullish() && (found.maybe || found.is_unknown()) => {
                machine.with_fallback(found, default)
            }
            _ => found,
        }
    }))
}

/// `map.update(...)`, and the arguments of `dict(...)`.
pub fn update(machine: &mut Machine<'_>, map: Value, call: &Call) {
    let Kind::Object(id) = map.kind else { return };
    for &source in &call.arguments {
        let source = if let Kind::List(_) = source.kind {
            machine.object_of_pairs(source, true, call.at)
        } else {
            source
        };
        machine.spread(id, source);
    }
    call.more_named.into_iter().for_each(|more| machine.widen(id, more));
    call.named.iter().for_each(|entry| machine.put(id, entry.clone()));
}

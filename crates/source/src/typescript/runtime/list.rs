//! The methods of arrays, sets and maps.

use super::global::has;
use super::pick::{expanded, name_of};
use crate::eval::{At, Call, Entry, Kind, ListId, Machine, ObjectId, Part, Term, Value, position};
use crate::ir::{ListShape, Operator};

pub fn method(machine: &mut Machine<'_>, id: ListId, list: Value, name: &str, call: &Call) -> Option<Value> {
    let (first, at) = (call.argument(0), call.at);
    match name {
        "push" | "add" => {
            let items = expanded(machine, &call.arguments);
            machine.push(id, &items);
        }
        "unshift" => machine.insert(id, 0, &call.arguments),
        "delete" => machine.remove(id, first),
        "pop" | "shift" | "splice" | "clear" => {
            let mut held = machine.items(list);
            machine.items_mut(id).iter_mut().for_each(|item| item.maybe = true);
            let added = expanded(machine, call.arguments.get(2..).unwrap_or_default());
            let added: Vec<_> = added.into_iter().map(|item| item.maybe_if(true)).collect();
            machine.push(id, &added);
            held.extend(call.values());
            return Some(machine.mixture(&held, at));
        }
        "includes" | "has" => return Some(machine.operate(Operator::In, first, list, at)),
        _ => return query(machine, id, list, name, call),
    }
    Some(if name == "add" { list } else { at.unknown() })
}

/// A method that leaves the list as it is, or only puts it in order.
fn query(machine: &mut Machine<'_>, id: ListId, list: Value, name: &str, call: &Call) -> Option<Value> {
    let (mut items, first, at) = (machine.items(list), call.argument(0), call.at);
    let is_certain = !items.iter().any(|item| item.maybe);
    let result = match name {
        "map" => machine.mapped(&items, first),
        "forEach" => {
            machine.mapped(&items, first);
            return Some(Value::UNDEFINED);
        }
        "flatMap" => {
            let mapped = machine.mapped(&items, first);
            machine.flattened(&mapped)
        }
        "flat" => machine.flattened(&items),
        "concat" => [items, machine.flattened(&call.arguments)].concat(),
        "filter" => machine.filtered(&items, first),
        "find" => return Some(found(machine, &items, first, at)),
        "some" | "every" => {
            let (verdicts, decisive) = (machine.mapped(&items, first), name == "some");
            let truths: Vec<_> = verdicts.iter().map(|&verdict| machine.decide(verdict.present())).collect();
            let is_decided =
                verdicts.iter().zip(&truths).any(|(it, &truth)| !it.maybe && truth == Some(decisive));
            return Some(match is_decided || truths.iter().all(|&truth| truth == Some(!decisive)) {
                true => at.value(Kind::Bool(is_decided == decisive)),
                false => machine.mixture(&verdicts, at),
            });
        }
        "indexOf" if is_certain => {
            let mut verdicts = items.iter().map(|&item| machine.equals(item, first)).enumerate();
            let found = verdicts.find(|(_, equal)| *equal != Some(false));
            let index = found.map_or(Some(-1.0), |(index, equal)| equal.map(|_| index as f64))?;
            return Some(at.value(Kind::Number(index)));
        }
        "reduce" if call.arguments.len() == 2 => {
            return Some(machine.reduced(&items, first, call.argument(1)));
        }
        "join" | "toString" => {
            let separator = if first.is_nullish() { machine.word(",", At::NOWHERE) } else { first };
            let empty = machine.word("", At::NOWHERE);
            items.iter_mut().filter(|item| item.is_nullish()).for_each(|item| *item = empty);
            return Some(machine.joined(&items, separator, at));
        }
        "slice" => machine.sliced(&items, first, call.argument(1)),
        "sort" | "toSorted" | "reverse" | "toReversed" => {
            reorder(machine, &mut items, name, first);
            if matches!(name, "sort" | "reverse") && !machine.is_conditional(machine[id].made) {
                machine.items_mut(id).clone_from(&items);
            }
            items
        }
        "values" => items,
        "keys" if machine[id].shape == ListShape::Set => items,
        "entries" => machine.numbered(&items, 0.0, at),
        "at" if is_certain => return position(items.len(), first).map(|index| items[index]),
        _ => return None,
    };
    let result = expanded(machine, &result);
    Some(machine.new_list(result, at))
}

fn found(machine: &mut Machine<'_>, items: &[Value], test: Value, at: At) -> Value {
    let mut candidates = Vec::new();
    for &item in items {
        candidates.extend(machine.filtered(&[item], test));
        if candidates.last().is_some_and(|candidate| !candidate.maybe) {
            break;
        }
    }
    match candidates[..] {
        [] => Value::UNDEFINED,
        [only] if only.is_unknown() => only.present(),
        [only] => only,
        _ => {
            let candidates = machine.new_list(candidates, at);
            machine.new_symbol(Term::Index(candidates, at.unknown()), at)
        }
    }
}

/// Only the default order is followed: no rule depends on the order of tools.
fn reorder(machine: &Machine<'_>, items: &mut [Value], method: &str, compare: Value) {
    if matches!(method, "reverse" | "toReversed") {
        items.reverse();
    } else if compare.is_nullish() {
        items.sort_by_key(|&item| machine.str(item));
    }
}

pub fn map_method(
    machine: &mut Machine<'_>,
    id: ObjectId,
    map: Value,
    name: &str,
    call: &Call,
) -> Option<Value> {
    let (first, at) = (call.argument(0), call.at);
    let part = match name {
        "get" => return Some(machine.index(map, first, at)),
        "has" => return Some(has(machine, map, first, at)),
        "set" => {
            let is_known = machine.key_in(id, first).is_some();
            let values =
                if is_known { vec![call.argument(1)] } else { expanded(machine, &[call.argument(1)]) };
            for value in values {
                // A registry holds each definition under its name.
                let key = name_of(machine, value).filter(|_| !is_known && !machine.is_tracing());
                machine.put_keyed(id, key.unwrap_or(first), value);
            }
            return Some(map);
        }
        "delete" | "clear" => {
            let key = if name == "delete" { machine.key_in(id, first) } else { None };
            let is_sure = key.is_some() || name == "clear";
            let (entries, _) = machine.entries(map);
            for entry in entries.into_iter().filter(|entry| key.as_ref().is_none_or(|key| *key == entry.key))
            {
                let value = if is_sure { Value::UNDEFINED } else { entry.value.maybe_if(true) };
                machine.put(id, Entry { value, ..entry });
            }
            machine.note_use(first);
            return Some(at.unknown());
        }
        "forEach" => {
            for (value, key) in
                machine.listed(map, Part::Values).into_iter().zip(machine.listed(map, Part::Keys))
            {
                let arguments = [value.present(), key.present()];
                machine.perhaps(value.maybe, |machine| machine.apply(first, Value::UNKNOWN, &arguments));
            }
            return Some(Value::UNDEFINED);
        }
        "keys" => Part::Keys,
        "values" => Part::Values,
        "entries" => Part::Pairs,
        _ => return None,
    };
    let items = machine.listed(map, part);
    Some(machine.new_list(items, at))
}

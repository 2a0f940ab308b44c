//! The builtin functions.

use super::{MAX_EXACT, class, collection, files, function, none, packages, text};
use crate::eval::{Call, Entry, Kind, Machine, Value};
use crate::ir::{Binding, ListShape};
use crate::python::import::Module;
use crate::python::sdk::stdout;

const TYPES: &[&str] =
    &["bool", "bytes", "dict", "float", "frozenset", "int", "list", "object", "set", "str", "tuple", "type"];
/// With the types, those that are not worth looking for in star imports.
const FUNCTIONS: &[&str] =
    &["Exception", "ValueError", "getattr", "hasattr", "isinstance", "len", "print", "range", "super"];

/// A longer `range` counts work, not tools.
const MAX_RANGE: f64 = 100.0;

pub fn is_type(name: &str) -> bool {
    TYPES.contains(&name)
}

pub fn is_builtin(name: &str) -> bool {
    is_type(name) || FUNCTIONS.contains(&name)
}

pub fn call(machine: &mut Machine<'_>, name: &str, call: &Call) -> Option<Value> {
    let (at, first, second) = (call.at, call.argument(0), call.argument(1));
    let truth = |truth: bool| at.value(Kind::Bool(truth));
    Some(match name {
        "str" if call.arguments.len() == 1 && call.named.is_empty() && !first.is_unknown() => {
            let printed = text::printed(machine, first);
            machine.concatenate(&[printed], at)
        }
        "repr" => text::represented(machine, first, at)?,
        "bool" => truth(machine.truthy(first)?),
        "int" | "float" | "abs" | "min" | "max" | "sum" => arithmetic(machine, name, call)?,
        "len" => {
            let length = match machine.str(first) {
                Some(text) => text.chars().count(),
                None if machine.object(first).is_some_and(|object| !object.is_map) => return None,
                None => machine.length(first)?,
            };
            at.value(Kind::Number(length as f64))
        }
        "list" | "iter" | "tuple" | "set" | "frozenset" => {
            let shape = match name {
                "list" | "iter" => ListShape::List,
                "tuple" => ListShape::Tuple,
                _ => ListShape::Set,
            };
            let items = machine.items(first);
            machine.new_list_of(shape, items, at)
        }
        "dict" => {
            let map = machine.map_of([], false, at);
            collection::update(machine, map, call);
            map
        }
        "sorted" | "reversed" | "enumerate" | "zip" | "range" | "map" | "filter" => {
            let items = sequence(machine, name, call)?;
            machine.new_list(items, at)
        }
        "any" | "all" => {
            let (items, decisive) = (machine.items(first), name == "any");
            let truths: Vec<_> =
                items.iter().map(|item| (machine.truthy(item.present()), item.maybe)).collect();
            let is_decided = truths.contains(&(Some(decisive), false));
            (is_decided || truths.iter().all(|it| it.0 == Some(!decisive)))
                .then(|| truth(is_decided == decisive))?
        }
        "next" if is_fresh(call) && matches!(first.kind, Kind::List(_)) => {
            let mut items = machine.items(first);
            items.extend(call.arguments.get(1).map(|default| default.present()));
            let end = items.iter().position(|item| !item.maybe).map_or(items.len(), |sure| sure + 1);
            items[..end].iter().map(|item| item.present()).reduce(|a, b| machine.join(a, b))?
        }
        "callable" => truth(match first.kind {
            Kind::Function(_) | Kind::Class(_) => !first.maybe || return None,
            Kind::Object(id) if machine[id].base.is_none() => {
                machine[id].class.is_some_and(|class| machine.class_entry(class, None, "__call__").is_some())
            }
            Kind::List(_) => false,
            _ => first.is_scalar().then_some(false)?,
        }),
        "isinstance" => truth(class::is_instance(machine, first, second)?),
        "issubclass" => truth(class::is_subclass(machine, first, second)?),
        "getattr" | "hasattr" => attribute(machine, name == "hasattr", call)?,
        "setattr" => {
            machine.set_member(first, &machine.key_of(second)?, second.at, call.argument(2));
            none(call)
        }
        "vars" if first.is_certain() => {
            let (entries, open) = machine.entries(first);
            machine.map_of(entries, open, at)
        }
        "dir" => {
            let (entries, open) = members(machine, first, false)?;
            let mut names: Vec<_> =
                entries.iter().map(|it| machine.word(&it.key, it.key_at).maybe_if(it.value.maybe)).collect();
            names.extend(open.then(|| machine.any_item_of(first)));
            machine.new_list(names, at)
        }
        "type" if call.arguments.len() == 1 => at.value(Kind::Class(machine.object(first)?.class?)),
        "super" => class::parent(machine, first, second, at)?,
        "staticmethod" => machine.with_binding(first, Binding::Static),
        "classmethod" => machine.with_binding(first, Binding::ClassMethod),
        "property" => machine.with_binding(first, Binding::Getter),
        "exit" | "quit" => machine.halt(),
        "__import__" if call.get(3, "fromlist").is_some() => packages::import(machine, call)?,
        "open" => files::opened(machine, first, call)?,
        "print" => {
            stdout::note_print(machine, at);
            return None;
        }
        _ => return None,
    })
}

/// Whether the first argument is made in the call itself, so that nothing has taken from it.
fn is_fresh(call: &Call) -> bool {
    call.at.contains(call.argument(0).at)
}

fn arithmetic(machine: &mut Machine<'_>, name: &str, call: &Call) -> Option<Value> {
    let (first, at) = (machine.plain(call.argument(0)), call.at);
    let is_digits = |text: &&str| text.len() < 16 && text.bytes().all(|byte| byte.is_ascii_digit());
    let number = || first.number().or_else(|| machine.str(first).filter(is_digits)?.parse().ok());
    let kind = match (name, call.arguments.len()) {
        _ if !call.named.is_empty() => return None,
        ("int", 1) => Kind::Number(number().filter(|it| it.abs() <= MAX_EXACT)?.trunc() + 0.0),
        ("float", 1) => Kind::Float(number()?),
        ("abs", 1) if let Kind::Number(_) = first.kind => Kind::Number(first.number()?.abs()),
        ("min" | "max" | "sum", count) if count == 1 || name != "sum" => {
            let items = if count == 1 { machine.items(first) } else { call.arguments.clone() };
            let whole = |item: &Value| item.number().filter(|_| matches!(item.kind, Kind::Number(_)));
            let numbers = items.iter().map(whole).collect::<Option<Vec<f64>>>()?.into_iter();
            Kind::Number(match name {
                "min" => numbers.reduce(f64::min)?,
                "max" => numbers.reduce(f64::max)?,
                _ => Some(numbers.fold(0.0, |sum, it| sum + it)).filter(|sum| sum.abs() <= MAX_EXACT)?,
            })
        }
        _ => return None,
    };
    Some(at.value(kind))
}

fn sequence(machine: &mut Machine<'_>, function: &str, call: &Call) -> Option<Vec<Value>> {
    let at = call.at;
    Some(match (function, &call.arguments[..]) {
        _ if call.is_open() => return None,
        ("range", [start @ .., end]) if start.len() < 2 => {
            let (start, end) = (start.first().map_or(Some(0.0), |it| it.number())?, end.number()?);
            let numbers = (end - start <= MAX_RANGE).then_some(start as i64..end as i64)?;
            numbers.map(|number| at.value(Kind::Number(number as f64))).collect()
        }
        ("sorted", &[list]) => {
            let items = machine.items(list);
            collection::sorted(machine, items, call)
        }
        ("reversed", &[list]) => machine.items(list).into_iter().rev().collect(),
        ("enumerate", &[list, ..]) => {
            let (start, items) =
                (call.get(1, "start").map_or(Some(0.0), Value::number)?, machine.items(list));
            machine.numbered(&items, start, at)
        }
        ("map", &[function, list]) => {
            let items = machine.items(list);
            machine.map_items(&items, &mut |machine, item, _| {
                machine.call(function, Value::UNKNOWN, &Call::implicit(&[item], at))
            })
        }
        ("filter", &[test, list]) => {
            let kept = machine.items(list).into_iter().filter_map(|item| {
                let call = Call::implicit(&[item.present()], at);
                let verdict = if test.is_nullish() {
                    item.present()
                } else {
                    machine.call(test, Value::UNKNOWN, &call)
                };
                let truth = machine.decide(verdict);
                (truth != Some(false)).then(|| item.maybe_if(truth.is_none()))
            });
            kept.collect()
        }
        ("zip", lists) => {
            let lists = lists
                .iter()
                .map(|&list| Some(machine.items(list)).filter(|items| items.iter().all(|it| !it.maybe)));
            let lists = lists.collect::<Option<Vec<_>>>()?;
            let length = lists.iter().map(Vec::len).min()?;
            (0..length)
                .map(|index| machine.new_tuple(lists.iter().map(|items| items[index]).collect(), at))
                .collect()
        }
        _ => return None,
    })
}

fn attribute(machine: &mut Machine<'_>, only_asks: bool, call: &Call) -> Option<Value> {
    let (at, object, name) = (call.at, call.argument(0), call.argument(1));
    if let Kind::OneOf(_) = name.kind {
        return Some(machine.for_each_choice(name, &mut |machine, name| {
            let call = Call {
                arguments: [object, name].into_iter().chain(call.arguments.get(2).copied()).collect(),
                ..call.clone()
            };
            attribute(machine, only_asks, &call).unwrap_or_else(|| machine.mixture(&call.arguments, at))
        }));
    }
    let name = machine.key_of(name)?;
    let found = machine.member(object, &name, at);
    // What nothing gives it is a bare symbol of that member.
    let is_seen =
        !found.is_nullish() && !machine.as_member(found).is_some_and(|(owner, _)| owner.kind == object.kind);
    let is_absent =
        !is_seen && found.is_unknown() && !name.starts_with("__d") && has_only_seen_members(machine, object);
    match (only_asks, call.arguments.get(2)) {
        (true, _) if is_absent || found.is_certain() && !object.maybe => {
            Some(at.value(Kind::Bool(!is_absent)))
        }
        (true, _) => None,
        (false, Some(&default)) if is_absent => Some(default),
        (false, Some(&default)) if found.maybe || found.is_unknown() => {
            Some(machine.with_fallback(found, default))
        }
        (false, _) => Some(found),
    }
}

fn has_only_seen_members(machine: &mut Machine<'_>, object: Value) -> bool {
    match object.kind {
        // Another request may set one.
        Kind::Object(_) if machine.is_tracing() => false,
        Kind::Function(id) => !function::is_assumed(machine, id),
        Kind::Object(id) => {
            machine[id].class.is_some_and(|class| !machine[id].open && class::is_wholly_seen(machine, class))
        }
        Kind::Class(id) => class::is_wholly_seen(machine, id),
        Kind::Model(_) => machine.model::<Module>(object).is_some() && !machine.entries(object).1,
        _ => false,
    }
}

/// What `dir` lists, but for the special names, and whether there may be more. A property is run only
/// `with_values`.
pub fn members(machine: &mut Machine<'_>, object: Value, with_values: bool) -> Option<(Vec<Entry>, bool)> {
    let class = match object.kind {
        Kind::Class(id) => Some(id),
        Kind::Object(id) => Some(machine[id].class?),
        _ => machine.model::<Module>(object).map(|_| None)?,
    };
    let (mut entries, open) =
        if let Kind::Class(_) = object.kind { (Vec::new(), false) } else { machine.entries(object) };
    let owners = class.map_or(Vec::new(), |class| machine[class].lineage.clone());
    entries.extend(owners.iter().flat_map(|&owner| machine[machine[owner].members].own_entries().cloned()));
    entries.retain(|entry| !entry.key.starts_with("__") && !entry.key.starts_with('%'));
    entries.sort_by(|a, b| a.key.cmp(&b.key));
    entries.dedup_by(|a, b| a.key == b.key);
    for entry in entries.iter_mut().filter(|_| with_values) {
        entry.value = machine.member(object, &entry.key, entry.key_at);
    }
    machine.spend(entries.len()).then_some((entries, open))
}

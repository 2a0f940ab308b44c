//! Global functions and classes, and the operations that the lowering leaves to this language.

use std::rc::Rc;

use super::class::{self, Super};
use super::{External, Regex, files, module, promise, string};
use crate::eval::{At, Call, Kind, Machine, Part, Term, Value};
use crate::ir::{ListShape, Operator};
use crate::typescript::zod;

pub fn call(machine: &mut Machine<'_>, callee: Value, function: &External, call: &Call) -> Option<Value> {
    let (parent, name) = (function.parent.as_str(), function.name.as_str());
    let known = match parent {
        "" => plain_function(machine, name, call),
        "Object" => object_function(machine, name, call),
        _ => static_function(machine, parent, name, call),
    };
    // These look at their arguments and keep nothing.
    let is_operator = parent.is_empty() && matches!(name, "typeof" | "instanceof");
    let is_harmless = matches!(parent, "JSON" | "Math" | "Object" | "console") && !machine.is_tracing();
    known.or_else(|| {
        (is_operator || is_harmless)
            .then(|| machine.new_symbol(Term::Call(callee, Rc::new(call.clone())), call.at))
    })
}

fn plain_function(machine: &mut Machine<'_>, name: &str, call: &Call) -> Option<Value> {
    let (first, second, at) = (call.argument(0), call.argument(1), call.at);
    Some(match name {
        "%super" => {
            let Kind::Class(class) = first.kind else { return None };
            machine.new_model(Super { class, this: second }, at)
        }
        "%import" => machine.for_each_choice(first, &mut |machine, specifier| match files::specifier(
            machine, specifier,
        ) {
            Some(specifier) => module::imported(machine, &specifier, None, at),
            None => machine.mixture(&[specifier], at),
        }),
        "%keys" => return object_function(machine, "keys", call),
        "%dedent" => return string::dedented(machine, first, at),
        "typeof" => machine.word(type_of(first)?, at),
        "instanceof" => {
            let is_it = class::is_instance(machine, first, second)
                .or_else(|| zod::is_instance(machine, first, second));
            at.value(Kind::Bool(is_it?))
        }
        "structuredClone" => machine.copied(first, true),
        "Boolean" => {
            let opposite = machine.not(first, at);
            machine.not(opposite, at)
        }
        "String" => machine.concatenate(&[first], at),
        "Number" => first.number().map(|_| first)?,
        "RegExp" => return Regex::construct(machine, call),
        "Map" => machine.object_of_pairs(first, true, at),
        "Set" => {
            let items = machine.items(first);
            machine.new_list_of(ListShape::Set, items, at)
        }
        "Proxy" => first,
        "Promise" => return promise::construct(machine, call),
        _ => return None,
    })
}

fn object_function(machine: &mut Machine<'_>, name: &str, call: &Call) -> Option<Value> {
    let first = call.argument(0);
    let part = match (name, first.kind) {
        ("values", Kind::List(_)) => return Some(machine.copied(first, false)),
        ("keys", _) => Part::Keys,
        ("values", _) => Part::Values,
        ("entries", _) => Part::Pairs,
        ("assign", Kind::Object(id)) => {
            call.arguments.iter().skip(1).for_each(|&source| machine.spread(id, source));
            return Some(first);
        }
        ("assign", Kind::Function(id)) => {
            let properties = machine.properties(id);
            call.arguments.iter().skip(1).for_each(|&source| machine.spread(properties, source));
            return Some(first);
        }
        ("assign", _) => {
            call.values().for_each(|value| machine.note_use(value));
            return Some(first);
        }
        ("create", Kind::Null) => return Some(machine.object_of([], false, call.at)),
        ("fromEntries", _) => return Some(machine.object_of_pairs(first, false, call.at)),
        ("hasOwn", _) => return Some(has(machine, first, call.argument(1), call.at)),
        ("freeze" | "seal", _) => return Some(first),
        _ => return None,
    };
    let items = machine.listed(first, part);
    Some(machine.new_list(items, call.at))
}

fn static_function(machine: &mut Machine<'_>, parent: &str, name: &str, call: &Call) -> Option<Value> {
    let (first, at) = (call.argument(0), call.at);
    Some(match (parent, name) {
        ("process", "exit") => machine.halt(),
        ("Promise", "resolve" | "all") => first,
        ("Promise", "reject") => machine.throw(first, at),
        ("JSON", "stringify") if call.arguments.len() == 1 && !machine.is_tracing() => {
            let text = json_text(machine, first)?;
            machine.word(&text, at)
        }
        ("JSON", "parse") => {
            let (callee, inner) = machine.as_result(first)?;
            let value = (machine.path_of(callee)? == "JSON.stringify").then(|| inner.argument(0))?;
            machine.copied(value, true)
        }
        ("Math", "min" | "max") => {
            let numbers = call.arguments.iter().map(|value| value.number()).collect::<Option<Vec<_>>>()?;
            at.value(Kind::Number(numbers.into_iter().reduce(if name == "min" {
                f64::min
            } else {
                f64::max
            })?))
        }
        ("Math", "floor" | "round" | "ceil") if first.number()?.fract() == 0.0 => first,
        ("Math", "floor") => at.value(Kind::Number(first.number()?.floor())),
        ("Math", "ceil") => at.value(Kind::Number(first.number()?.ceil())),
        ("Array", "from") => {
            let is_record = machine.object(first).is_some_and(|object| !object.is_map);
            let length = is_record.then(|| machine.get(first, "length").number()).flatten();
            let items = match length.map(|length| length as u32 as usize) {
                Some(length) if machine.spend(length) => vec![Value::UNDEFINED; length],
                _ => machine.items(first),
            };
            let items =
                if call.arguments.len() > 1 { machine.mapped(&items, call.argument(1)) } else { items };
            machine.new_list(items, at)
        }
        ("Array", "isArray") if first.is_certain() => {
            at.value(Kind::Bool(matches!(first.kind, Kind::List(id) if machine[id].shape != ListShape::Set)))
        }
        _ => return None,
    })
}

pub fn has(machine: &mut Machine<'_>, object: Value, key: Value, at: At) -> Value {
    machine.operate(Operator::In, key, object, at)
}

/// `function.call(this, ...)` and `function.apply(this, [...])`.
pub fn forwarded(machine: &mut Machine<'_>, function: Value, name: &str, call: &Call) -> Option<Value> {
    if let Some((owner, method)) = machine.as_member(function) {
        if method == "hasOwnProperty" {
            return Some(has(machine, call.argument(0), call.argument(1), call.at));
        }
        // Otherwise it is as likely a client's own method, as in `this.api.call(path)`.
        (owner.kind == call.argument(0).kind || machine.any_model(owner).is_some()).then_some(())?;
    }
    let rest = match name {
        "apply" => machine.items(call.argument(1)),
        _ => call.arguments.iter().skip(1).copied().collect(),
    };
    Some(machine.call(function, call.argument(0), &Call::implicit(&rest, call.at)))
}

/// A string or a list of them, as `JSON.stringify` shows it in a description.
fn json_text(machine: &mut Machine<'_>, value: Value) -> Option<String> {
    let is_list = matches!(value.kind, Kind::List(_));
    let mut quoted = Vec::new();
    for item in if is_list { machine.items(value) } else { vec![value] } {
        let text = machine.str(item).map(|text| toolvet_core::Json::from(text).to_string())?;
        machine.spend(text.len() / 32).then(|| quoted.push(text))?;
    }
    Some(if is_list { format!("[{}]", quoted.join(",")) } else { quoted.concat() })
}

fn type_of(value: Value) -> Option<&'static str> {
    value.is_certain().then_some(match value.kind {
        Kind::Undefined => "undefined",
        Kind::Bool(_) => "boolean",
        Kind::Number(_) => "number",
        Kind::Text(_) => "string",
        Kind::Function(_) | Kind::Class(_) => "function",
        _ => "object",
    })
}

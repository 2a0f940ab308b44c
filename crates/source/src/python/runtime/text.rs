//! Formatting, and the methods of `str`.

use super::enums::Member;
use crate::eval::{At, Call, Kind, Machine, Template, Value};
use crate::ir::ListShape;
use crate::python::json::title_case;
use crate::text::Text;

/// A longer string is not gone through by its characters.
const MAX_CHARACTERS: usize = 200;

/// What stands for a value in a template, so that it shows as `str(value)` does.
pub fn printed(machine: &mut Machine<'_>, value: Value) -> Value {
    match value.kind {
        Kind::OneOf(_) if machine.choices(value).iter().any(|it| matches!(it.kind, Kind::Model(_))) => {
            machine.mixture(&[value], value.at)
        }
        // How most members of an enum print depends on the version of Python.
        Kind::Model(_)
            if machine.model_ref::<Member>(value).is_some_and(|member| !member.prints_as_value) =>
        {
            machine.mixture(&[value], value.at)
        }
        Kind::List(_) => represented(machine, value, value.at).unwrap_or(value),
        _ => value,
    }
}

/// `repr(value)`, for scalars and for lists of them.
pub fn represented(machine: &mut Machine<'_>, value: Value, at: At) -> Option<Value> {
    let scalar = |machine: &mut Machine<'_>, value: Value| match value.kind {
        Kind::Text(_) => {
            let is_plain = |text: &&str| {
                text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !b"'\\".contains(&byte))
            };
            machine.str(value).filter(is_plain).map(|text| format!("'{text}'"))
        }
        _ if value.is_scalar() => {
            Some(machine.shown(value).text).filter(|it| !it.has_hole()).map(|it| it.as_str().into())
        }
        _ => None,
    };
    let text = match value.kind {
        Kind::List(id) if machine[id].shape != ListShape::Set => {
            let items = machine
                .items(value)
                .into_iter()
                .map(|item| scalar(machine, item))
                .collect::<Option<Vec<_>>>()?;
            match (machine[id].shape, &items[..]) {
                (ListShape::List, _) => format!("[{}]", items.join(", ")),
                (_, [only]) => format!("({only},)"),
                _ => format!("({})", items.join(", ")),
            }
        }
        _ => scalar(machine, value)?,
    };
    Some(machine.word(&text, at))
}

pub fn characters(machine: &mut Machine<'_>, text: Value) -> Option<Vec<Value>> {
    let characters: Vec<char> = machine.str(text).filter(|it| it.len() <= MAX_CHARACTERS)?.chars().collect();
    Some(characters.into_iter().map(|it| machine.word(it.encode_utf8(&mut [0; 4]), text.at)).collect())
}

pub fn method(machine: &mut Machine<'_>, receiver: Value, name: &str, call: &Call) -> Option<Value> {
    let (at, first) = (call.at, call.argument(0));
    let argument = |position: usize| machine.str(call.argument(position)).map(String::from);
    let (one, two) = (argument(0), argument(1));
    let whole = |changed: String| {
        machine.span(receiver.at).map_or(Text::generated(&changed), |span| Text::at(span, &changed))
    };
    let text = machine.text_of(receiver)?;
    let known = machine.str(receiver);
    let changed = match (name, call.arguments.len()) {
        ("format", _) => return format(machine, receiver, call),
        _ if !call.named.is_empty() || call.is_open() => return None,
        ("strip", 0) => text.trim(),
        ("lstrip", 0) => text.trim_start(),
        ("rstrip", 0) => text.trim_end(),
        ("strip" | "lstrip" | "rstrip", 1) => {
            let (unwanted, value): (Vec<char>, _) = (one?.chars().collect(), text.as_str());
            let start = if name == "rstrip" {
                0
            } else {
                value.len() - value.trim_start_matches(&unwanted[..]).len()
            };
            let end =
                if name == "lstrip" { value.len() } else { value.trim_end_matches(&unwanted[..]).len() };
            text.slice(start..end.max(start))
        }
        ("lower", 0) => whole(text.as_str().to_lowercase()),
        ("upper", 0) => whole(text.as_str().to_uppercase()),
        ("title", 0) => whole(known?.split('_').map(title_case).collect::<Vec<_>>().join("_")),
        ("capitalize", 0) => {
            let mut characters = known?.chars();
            let first = characters.next().into_iter().flat_map(char::to_uppercase);
            whole(first.chain(characters.flat_map(char::to_lowercase)).collect())
        }
        ("removeprefix", 1) => {
            text.slice(known?.len() - known?.strip_prefix(&one?).unwrap_or(known?).len()..known?.len())
        }
        ("removesuffix", 1) => text.slice(0..known?.strip_suffix(&one?).unwrap_or(known?).len()),
        // In a handler, what is replaced in an argument tells whether it is escaped.
        ("replace", 2) if known.is_some() || !machine.is_tracing() => {
            two?;
            Text::join(&text.split(&one.filter(|old| !old.is_empty())?), machine.text_of(call.argument(1))?)
        }
        ("startswith" | "endswith", 1) => {
            let known = known?.to_string();
            let affixes = if let Kind::List(_) = first.kind { machine.items(first) } else { vec![first] };
            let affixes = affixes.iter().map(|&affix| machine.str(affix)).collect::<Option<Vec<_>>>()?;
            let has = |affix: &&str| {
                if name == "startswith" { known.starts_with(affix) } else { known.ends_with(affix) }
            };
            return Some(at.value(Kind::Bool(affixes.iter().any(has))));
        }
        ("split" | "rsplit" | "splitlines" | "partition" | "rpartition", _) => {
            let ranges = parts(known?, name, one.as_deref(), call)?;
            let parts: Vec<Text> = ranges.into_iter().map(|range| text.slice(range)).collect();
            let parts = parts.into_iter().map(|part| machine.new_text(part, at)).collect();
            return Some(machine.new_list_of(
                if name.ends_with("partition") { ListShape::Tuple } else { ListShape::List },
                parts,
                at,
            ));
        }
        ("join", 1) => {
            let items = machine.items(first);
            // The order of a set differs from run to run.
            let is_shuffled = matches!(first.kind, Kind::List(id) if machine[id].shape == ListShape::Set)
                && items.len() > 1;
            return (!is_shuffled).then(|| machine.joined(&items, receiver, at));
        }
        _ => return None,
    };
    let holes = machine.shown(receiver).holes;
    Some(machine.new_text(Template { text: changed, holes }, at))
}

fn parts(
    text: &str,
    method: &str,
    separator: Option<&str>,
    call: &Call,
) -> Option<Vec<std::ops::Range<usize>>> {
    let limit = call.arguments.get(1).map_or(Some(-1.0), |limit| limit.number())?;
    let count = if limit < 0.0 { usize::MAX } else { limit as usize + 1 };
    let parts: Vec<&str> = match (method, separator.filter(|it| !it.is_empty())) {
        ("splitlines", _)
            if call.arguments.is_empty()
                && !text.contains(|it: char| it.is_control() && !"\n\t".contains(it)) =>
        {
            text.lines().collect()
        }
        ("split" | "rsplit", None) if call.arguments.is_empty() => text.split_whitespace().collect(),
        ("split", Some(separator)) => text.splitn(count, separator).collect(),
        ("rsplit", Some(separator)) => {
            text.rsplitn(count, separator).collect::<Vec<_>>().into_iter().rev().collect()
        }
        ("partition" | "rpartition", Some(separator)) => {
            let (found, absent) = if method == "partition" {
                (text.find(separator), text.len())
            } else {
                (text.rfind(separator), 0)
            };
            let (start, end) = found.map_or((absent, absent), |start| (start, start + separator.len()));
            vec![&text[..start], &text[start..end], &text[end..]]
        }
        _ => return None,
    };
    let start = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    Some(parts.into_iter().map(|part| start(part)..start(part) + part.len()).collect())
}

/// `template % values`. Only a plain `%s`, and `%d` for a whole number, are worked out.
pub fn interpolated(machine: &mut Machine<'_>, template: Value, values: Value, at: At) -> Option<Value> {
    let is_tuple = matches!(values.kind, Kind::List(id) if machine[id].shape == ListShape::Tuple);
    let values = if is_tuple { machine.length(values).map(|_| machine.items(values))? } else { vec![values] };
    let (template, mut values) = (machine.shown(template), values.into_iter());
    let (source, mut parts, mut start) = (template.text.as_str(), Vec::new(), 0);
    while let Some(mark) = source[start..].find('%').map(|offset| start + offset) {
        let conversion = *source.as_bytes().get(mark + 1)?;
        parts.push(machine.new_text(template.slice(start..mark + usize::from(conversion == b'%')), at));
        match conversion {
            b'%' => {}
            b's' => parts.push(printed(machine, values.next()?)),
            b'd' => {
                let value = values.next()?;
                parts.push(if let Kind::Number(_) = value.kind {
                    value
                } else {
                    machine.mixture(&[value], at)
                });
            }
            _ => return None,
        }
        start = mark + 2;
    }
    parts.push(machine.new_text(template.slice(start..source.len()), at));
    Some(machine.concatenate(&parts, at))
}

fn format(machine: &mut Machine<'_>, template: Value, call: &Call) -> Option<Value> {
    let (template, at) = (machine.shown(template), call.at);
    let (source, mut parts, mut start, mut unnamed) = (template.text.as_str(), Vec::new(), 0, 0..);
    while let Some(brace) = source[start..].find(['{', '}']).map(|offset| start + offset) {
        let is_doubled = source[brace + 1..].starts_with(&source[brace..=brace]);
        parts.push(machine.new_text(template.slice(start..brace + usize::from(is_doubled)), at));
        start = brace + 2;
        if !is_doubled {
            let end = brace + 1 + source[brace + 1..].find('}')?;
            let field = &source[brace + 1..end];
            let name = field.split(['!', ':', '.', '[']).next()?;
            let value = match if name.is_empty() { unnamed.next() } else { name.parse().ok() } {
                Some(position) => call.argument(position),
                None => call
                    .entry(name)
                    .map(|entry| entry.value)
                    .or_else(|| Some(machine.member(call.more_named?, name, at)))?,
            };
            parts.push(if name == field { printed(machine, value) } else { machine.mixture(&[value], at) });
            start = end + 1;
        }
    }
    parts.push(machine.new_text(template.slice(start..source.len()), at));
    Some(machine.concatenate(&parts, at))
}

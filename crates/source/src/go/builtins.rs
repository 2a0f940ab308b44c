//! The built-in functions, and those of the standard library that text and schemas are made with.

use super::sdk;
use super::types::{self, Type, type_of};
use crate::eval::{At, Call, Kind, Machine, Part, Term, Value};
use crate::ir::Operator;
use crate::text::Text;

pub const NAMES: &[&str] =
    &["append", "len", "cap", "make", "new", "delete", "panic", "copy", "min", "max", "recover", "close"];

pub fn call(machine: &mut Machine<'_>, callee: Value, call: &Call) -> Option<Value> {
    let (path, first, second, at) = (machine.path_of(callee)?, call.argument(0), call.argument(1), call.at);
    Some(match path.as_str() {
        "%pointer" | "%slice" | "%array" | "%map" => {
            machine.new_symbol(Term::Call(callee, call.clone().into()), at)
        }
        "%zero" => types::zero(machine, first, at),
        "%results" => {
            sdk::pair(machine, &call.arguments);
            machine.new_tuple(call.arguments.clone(), at)
        }
        "%lookup" => {
            let (value, is_there) =
                (machine.index(first, second, at), machine.operate(Operator::In, second, first, at));
            machine.new_tuple(vec![value, is_there], at)
        }
        // An argument has the type that its schema gives, so what is asked is whether it is there.
        "%assert" => {
            let fits = if first.is_nullish() {
                at.value(Kind::Bool(false))
            } else {
                fits(machine, first, second, at)
            };
            machine.new_tuple(vec![first, fits], at)
        }
        "%range" => {
            let pairs = match machine.object(first).is_some() {
                true => machine.listed(first, Part::Pairs),
                false => {
                    let items = machine.items(first);
                    machine.numbered(&items, 0.0, at)
                }
            };
            machine.new_list(pairs, at)
        }
        "%written" => written(machine, first, second, at),
        "%grow" if let (Kind::List(id), false) = (first.kind, first.maybe) => {
            machine.push(id, &call.arguments[1..]);
            first
        }
        "%grow" | "append" => {
            let items = [machine.items(first), call.arguments.get(1..)?.to_vec()].concat();
            machine.new_list(items, at)
        }
        "len" => {
            let length = machine
                .length(first)
                .or(machine.str(first).map(str::len))
                .or(first.is_nullish().then_some(0));
            at.value(Kind::Number(length? as f64))
        }
        "make" => match type_of(machine, first) {
            Type::Map(_) => machine.map_of([], false, at),
            Type::Slice(_) => machine.new_list(Vec::new(), at),
            _ => return None,
        },
        "new" if !first.is_scalar() => types::zero(machine, first, at),
        "delete" => {
            machine.set_index(first, second, Value::UNDEFINED);
            Value::UNDEFINED
        }
        "panic" => machine.throw(first, at),
        "os.Exit" | "log.Fatal" | "log.Fatalf" | "log.Fatalln" => machine.halt(),
        "fmt.Sprintf" => formatted(machine, call)?,
        "strings.Join" => {
            let items = machine.items(first);
            machine.joined(&items, second, at)
        }
        "strconv.Itoa" => machine.concatenate(&[first], at),
        "strings.TrimSpace" if machine.is_text(first) => machine.change_text(first, Text::trim, at),
        "strings.ToLower" => machine.word(&machine.str(first)?.to_lowercase(), at),
        "strings.ToUpper" => machine.word(&machine.str(first)?.to_uppercase(), at),
        "slices.Contains" => machine.operate(Operator::In, second, first, at),
        "maps.Clone" | "slices.Clone" => machine.copied(first, false),
        "maps.Copy" if let Kind::Object(id) = first.kind => {
            machine.spread(id, second);
            Value::UNDEFINED
        }
        "encoding/json.RawMessage" => sdk::raw_json(machine, first, at),
        "encoding/json.Marshal" | "encoding/json.MarshalIndent"
            if !machine.is_tracing() || sdk::is_arguments(machine, first) =>
        {
            let raw = sdk::raw_value(machine, first, at);
            machine.new_tuple(vec![raw, at.value(Kind::Null)], at)
        }
        "encoding/json.Unmarshal" if sdk::decode(machine, first, second) => at.value(Kind::Null),
        _ if path.ends_with("mapstructure.Decode") || path.ends_with("mapstructure/v2.Decode") => {
            sdk::decode(machine, first, second).then(|| at.value(Kind::Null))?
        }
        // Go cannot take the address of a constant, so many libraries have a function that does.
        _ if [".Ptr", ".ToPtr", "/ptr.To", "/pointer.To"].iter().any(|it| path.ends_with(it)) => first,
        _ if path.ends_with("/ptr.Deref") => {
            if machine.is_absent(first)? {
                second
            } else {
                first
            }
        }
        // A conversion.
        _ if call.arguments.len() == 1
            && !matches!(type_of(machine, callee), Type::Library(_) | Type::Unknown) =>
        {
            first
        }
        "new" => first,
        _ => return None,
    })
}

fn fits(machine: &mut Machine<'_>, value: Value, kind: Value, at: At) -> Value {
    let asked = match types::target_of(machine, kind) {
        Type::Library(path) => Some(path),
        Type::Text if value.is_certain() && machine.is_text(value) => return at.value(Kind::Bool(true)),
        Type::Flag if value.as_bool().is_some() => return at.value(Kind::Bool(true)),
        _ => None,
    };
    match sdk::library_type(machine, value) {
        Some(own) => at.value(Kind::Bool(Some(own) == asked)),
        None if value.is_unknown() => value,
        None => at.unknown(),
    }
}

/// What a variable holds after its address was given to a call.
fn written(machine: &mut Machine<'_>, old: Value, result: Value, at: At) -> Value {
    let decoded = sdk::take_decoded(machine);
    let is_unfollowed = machine.as_result(result).is_some_and(|(_, call)| call.at == at);
    match machine.object(old).map(|object| object.class) {
        None if let Some(decoded) = decoded => decoded,
        _ if !is_unfollowed && !old.is_scalar() || sdk::library_type(machine, old).is_some() => old,
        _ => machine.mixture(&[old, result], at),
    }
}

fn formatted(machine: &mut Machine<'_>, call: &Call) -> Option<Value> {
    let (template, at) = (machine.text_of(call.argument(0)).filter(|it| !it.has_hole())?.clone(), call.at);
    let (source, mut values) = (template.as_str(), call.arguments.iter().skip(1).copied());
    let (mut parts, mut start) = (Vec::new(), 0);
    while let Some(mark) = source[start..].find('%').map(|offset| start + offset) {
        let end = mark + 2 + source[mark + 1..].find(|it: char| it.is_ascii_alphabetic() || it == '%')?;
        parts.push(machine.new_text(template.slice(start..mark), at));
        parts.push(match &source[mark + 1..end] {
            "%" => machine.word("%", at),
            "s" | "d" | "v" => values.next()?,
            verb if verb.contains('[') => return None,
            _ => machine.mixture(&[values.next()?], at),
        });
        start = end;
    }
    parts.push(machine.new_text(template.slice(start..source.len()), at));
    Some(machine.concatenate(&parts, at))
}

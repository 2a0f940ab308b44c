//! Where Python's operators and subscripts mean more than the evaluator's.

use super::collection::{self, Factories};
use super::{MAX_EXACT, builtins, class, enums, text};
use crate::eval::{At, Call, Kind, Machine, Term, Value};
use crate::ir::{ListShape, Operator};
use crate::python::symbols::{self, Generic, is_library_name, library_name, library_path};

/// Repeating beyond this makes filler, not text to read.
const MAX_REPEATS: f64 = 200.0;

pub fn operate(
    machine: &mut Machine<'_>,
    operator: Operator,
    [left, right]: [Value; 2],
    at: At,
) -> Option<Value> {
    let shape = |value: Value| if let Kind::List(id) = value.kind { Some(machine[id].shape) } else { None };
    let is_map = |value: Value| machine.object(value).is_some_and(|object| object.is_map);
    let (shapes, numbers) =
        (shape(left).or(shape(right)), machine.plain(left).number().zip(machine.plain(right).number()));
    Some(match (operator, shapes) {
        (Operator::Equal | Operator::LooselyEqual, _) => at.value(Kind::Bool(equals(machine, left, right)?)),
        (Operator::Divide, _) if let Some((a, b)) = numbers => {
            at.value(Kind::Float(Some(a / b).filter(|it| it.is_finite())?))
        }
        (Operator::Power, _) if numbers.is_some_and(|(a, b)| b < 0.0 || a.powf(b).abs() > MAX_EXACT) => {
            at.unknown()
        }
        (Operator::Multiply, _) if numbers.is_some_and(|(a, b)| (a * b).abs() > MAX_EXACT) => at.unknown(),
        (Operator::Add | Operator::Subtract, _)
            if numbers.is_some_and(|(a, b)| a.abs() + b.abs() > MAX_EXACT) =>
        {
            at.unknown()
        }
        (Operator::Add | Operator::BitOr, Some(shape)) => {
            collection::joined(machine, &[left, right], shape, at)
        }
        (Operator::Subtract, Some(_)) if shape(left).is_some() => {
            collection::compared(machine, left, right, false, at)
        }
        (Operator::Multiply, _) if let Some(count) = right.number().filter(|it| *it <= MAX_REPEATS) => {
            let repeated = vec![left; count as usize];
            match shapes {
                Some(shape) => collection::joined(machine, &repeated, shape, at),
                None => machine.text_of(left).is_some().then(|| machine.concatenate(&repeated, at))?,
            }
        }
        (Operator::Remainder, _) if machine.text_of(left).is_some() => {
            text::interpolated(machine, left, right, at)?
        }
        (Operator::BitOr, _) if is_map(left) || is_map(right) => {
            let map = machine.map_of([], false, at);
            collection::update(machine, map, &Call::implicit(&[left, right], at));
            map
        }
        (Operator::BitOr, _) if is_type(machine, left) || is_type(machine, right) || right.is_nullish() => {
            let base = machine.external("typing", "Union", at);
            machine.new_model(Generic { base, arguments: vec![left, right], written: None }, at)
        }
        // As a method, it stays known for a path.
        (Operator::Divide, _) if matches!(machine.library_of(left), Some("pathlib" | "importlib")) => {
            let method = machine.new_symbol(Term::Member(left, "joinpath".into()), at);
            symbols::result_of(machine, method, &Call::implicit(&[right], at))
        }
        (Operator::In, _) => match right.kind {
            Kind::Object(id)
                if machine[id].is_map && !machine.is_tracing() && left.is_certain() && !right.maybe =>
            {
                let held = machine.held(right, left, at);
                (!held.maybe && !held.is_unknown())
                    .then(|| at.value(Kind::Bool(held.kind != Kind::Undefined)))?
            }
            Kind::Object(id) if machine[id].is_map => return None,
            Kind::Object(_) | Kind::Class(_) | Kind::Model(_) => {
                let asked = class::call_special(machine, right, "__contains__", &Call::implicit(&[left], at));
                asked.unwrap_or_else(|| machine.new_symbol(Term::Operation(operator, [left, right]), at))
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// The cases that the evaluator would leave open, or get wrong.
fn equals(machine: &Machine<'_>, left: Value, right: Value) -> Option<bool> {
    let number = |value: Value| value.number().or(value.as_bool().map(f64::from));
    if let Some((a, b)) = number(left).zip(number(right)) {
        return Some(a == b);
    }
    // Containers are compared by what they hold.
    let size = |value: Value| {
        machine
            .length(value)
            .filter(|_| machine.object(value).is_none_or(|it| it.is_map) && !machine.is_tracing())
    };
    if size(left).zip(size(right)).is_some_and(|(a, b)| a != b) {
        return Some(false);
    }
    let is_fixed = |value: Value| {
        let is_marker = |name| builtins::is_type(name) || name == "Ellipsis";
        !value.maybe
            && is_library_name(machine, value)
            && (machine.library_of(value) == Some("inspect")
                || library_name(machine, value).is_some_and(is_marker))
    };
    let is_other = |value: Value| {
        value.is_certain() && !matches!(value.kind, Kind::Model(_))
            || machine.model_ref::<Generic>(value).is_some()
    };
    match (is_fixed(left), is_fixed(right)) {
        (true, true) => Some(
            library_name(machine, left)?.trim_start_matches('_')
                == library_name(machine, right)?.trim_start_matches('_'),
        ),
        (true, false) => is_other(right).then_some(false),
        (false, true) => is_other(left).then_some(false),
        (false, false) => {
            (right.is_nullish() && !left.maybe && symbols::as_field(machine, left).is_some()).then_some(false)
        }
    }
}

fn is_type(machine: &Machine<'_>, value: Value) -> bool {
    let is_named_so = |name: &str| {
        name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
            || name == "UUID"
            || builtins::is_type(name)
    };
    let is_from_types = || matches!(machine.library_of(value), Some("typing" | "datetime" | "collections"));
    matches!(value.kind, Kind::Class(_) | Kind::Null)
        || machine.model_ref::<Generic>(value).is_some()
        || library_name(machine, value).is_some_and(|name| is_named_so(name) || is_from_types())
}

/// `receiver[key]`.
pub fn index(machine: &mut Machine<'_>, receiver: Value, key: Value, at: At) -> Option<Value> {
    match receiver.kind {
        Kind::Object(id) if !machine[id].is_map => {
            let asked = class::call_special(machine, receiver, "__getitem__", &Call::implicit(&[key], at));
            return asked.or_else(|| {
                Some(machine.new_symbol(Term::Index(machine[id].base.unwrap_or(receiver), key), at))
            });
        }
        Kind::Object(id) if key.is_certain() && !machine.is_tracing() => {
            let held = machine.held(receiver, key, at);
            if held.kind != Kind::Undefined {
                // Were it absent, this would throw.
                return Some(if held.is_scalar() { held } else { held.present() });
            }
            let Some(factory) = machine.state::<Factories>().0.get(&id).copied() else {
                return Some(machine.call_unknown(at.unknown(), &Call::implicit(&[], at)));
            };
            let made = machine.apply(factory, Value::UNKNOWN, &[]);
            machine.put_keyed(id, key, made);
            return Some(made);
        }
        Kind::Class(id) if enums::is_enum(machine, id) => return None,
        Kind::Null => return None,
        _ if !is_type(machine, receiver) => return None,
        _ => {}
    }
    // Putting types in the place of an alias's variables is not followed.
    if machine.model_ref::<Generic>(receiver).is_some()
        || library_path(machine, receiver).is_some_and(|it| it.starts_with("os."))
    {
        return Some(machine.mixture(&[receiver, key], at));
    }
    let (arguments, written) = match key.kind {
        Kind::List(id)
            if machine[id].shape == ListShape::Tuple
                || library_name(machine, receiver) == Some("Literal") =>
        {
            (machine.items(key), machine[id].literal.clone())
        }
        _ => (vec![key], None),
    };
    Some(machine.new_model(Generic { base: receiver, arguments, written }, at))
}

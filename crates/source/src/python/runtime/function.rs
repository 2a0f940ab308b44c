//! The attributes of functions, and decorators.

use super::class;
use super::signature;
use crate::eval::{At, Call, ClosureId, Entry, Kind, Machine, Model, Value};
use crate::python::symbols::library_name;

/// On a wrapper: the decorator that put it in the place of another function.
const REPLACES: &str = "%replaces";
/// On a function that went through a decorator that could not be followed.
const ASSUMED: &str = "%assumed";
/// Wrappers within wrappers are followed this far.
const MAX_WRAPPERS: usize = 16;

/// The libraries' decorators that are known to keep a signature.
const TRANSPARENT: &[&str] = &["abstractmethod", "deprecated", "final", "override", "retry", "validate_call"];

/// `functools.wraps(original)`.
pub struct Wraps(pub Value);

/// `functools.partial(function, ...)`.
pub struct Partial {
    pub function: Value,
    pub given: Call,
}

/// A decorator that changes nothing that matters here.
pub struct Unchanged;

impl Model for Wraps {
    fn call(&self, machine: &mut Machine<'_>, _: Value, call: &Call) -> Option<Value> {
        Some(update_wrapper(machine, call.argument(0), self.0))
    }
}

impl Model for Partial {
    fn member(&self, _: &mut Machine<'_>, _: Value, name: &str, _: At) -> Option<Value> {
        (name == "func").then_some(self.function)
    }

    fn call(&self, machine: &mut Machine<'_>, _: Value, call: &Call) -> Option<Value> {
        let earlier = self.given.named.iter().filter(|entry| call.entry(&entry.key).is_none());
        let whole = Call {
            arguments: [&self.given.arguments[..], &call.arguments].concat(),
            named: earlier.chain(&call.named).cloned().collect(),
            more_named: call.more_named.or(self.given.more_named),
            ..call.clone()
        };
        Some(machine.call(self.function, Value::UNKNOWN, &whole))
    }
}

impl Model for Unchanged {
    fn call(&self, _: &mut Machine<'_>, _: Value, call: &Call) -> Option<Value> {
        call.arguments.first().copied()
    }
}

/// What was assigned to a function under this name.
pub fn property(machine: &Machine<'_>, id: ClosureId, name: &str) -> Option<Value> {
    Some(machine.entry(machine.seen_properties(id)?, name)?.value)
}

pub fn member(
    machine: &mut Machine<'_>,
    id: ClosureId,
    function: Value,
    name: &str,
    at: At,
) -> Option<Value> {
    let (syntax, env) = (machine[id].syntax.clone(), machine[id].env);
    Some(match name {
        "__name__" => {
            let name = syntax.name.as_ref()?;
            machine.word(&name.name, env.at(name.range))
        }
        "__doc__" => syntax.doc.as_ref().map_or(at.value(Kind::Null), |doc| machine.eval(env, doc)),
        "__annotations__" => {
            let annotations = signature::annotations(machine, function, at)?;
            machine.set_member(function, name, at, annotations);
            annotations
        }
        "__self__" => machine[id].this?,
        "__qualname__" if machine[id].class.is_none() && machine.outer(env).scope == env.scope => {
            machine.member(function, "__name__", at)
        }
        // In fastmcp 2, a decorated function is a tool that holds it.
        "fn" => function,
        _ => return None,
    })
}

pub fn update_wrapper(machine: &mut Machine<'_>, wrapper: Value, original: Value) -> Value {
    let original = one_wrapper(machine, original);
    let Kind::Function(id) = wrapper.kind else {
        return if wrapper.is_unknown() { original } else { wrapper };
    };
    let properties = machine.properties(id);
    if let Kind::Function(original) = original.kind
        && let Some(copied) = machine.seen_properties(original)
    {
        machine.spread(properties, wrapper.at.value(Kind::Object(copied)));
    }
    for name in ["__name__", "__doc__"] {
        let value = machine.member(original, name, wrapper.at);
        machine.put(properties, Entry::new(name, wrapper.at, value));
    }
    machine.put(properties, Entry::new("__wrapped__", wrapper.at, original));
    wrapper
}

/// A function, then what it says that it wraps, and so on.
pub fn wrapped_chain(machine: &Machine<'_>, function: Value) -> Vec<Value> {
    let inner = |outer: &Value| {
        if let Kind::Function(id) = outer.kind { property(machine, id, "__wrapped__") } else { None }
    };
    std::iter::successors(Some(function), inner).take(MAX_WRAPPERS).collect()
}

/// Where the function is written that all its wrappers lead to.
fn origin(machine: &Machine<'_>, function: Value) -> Option<At> {
    Some(machine.closure(*wrapped_chain(machine, function).last()?)?.at())
}

/// For a choice between wrappers of one function, where they all show one signature: the outermost.
pub fn one_wrapper(machine: &Machine<'_>, value: Value) -> Value {
    let choices = machine.choices(value);
    let shown = |function: Value| {
        let replaced = if let Kind::Function(id) = function.kind {
            property(machine, id, "__signature__")
        } else {
            None
        };
        Some((origin(machine, function)?, replaced.map(|it| it.kind)))
    };
    let are_alike = shown(choices[0]).is_some_and(|first| choices.iter().all(|&it| shown(it) == Some(first)));
    let outermost = choices.iter().filter(|_| are_alike).max_by_key(|&&it| wrapped_chain(machine, it).len());
    outermost.unwrap_or(&value).present()
}

pub fn is_async(machine: &Machine<'_>, function: Value) -> Option<bool> {
    let at = machine.closure(function)?.at();
    let before = machine.syntax(at.module)?.file.text().get(..at.range.start as usize)?;
    Some(
        before
            .trim_end()
            .strip_suffix("def")
            .is_some_and(|rest| rest.trim_end_matches(' ').ends_with("async")),
    )
}

pub fn is_assumed(machine: &Machine<'_>, id: ClosureId) -> bool {
    property(machine, id, ASSUMED).is_some()
}

pub fn replacing_decorator(machine: &Machine<'_>, id: ClosureId) -> Option<At> {
    property(machine, id, REPLACES).map(|mark| mark.at)
}

/// A decorator that cannot be followed is taken to keep the signature, as nearly all do.
pub fn decorate(machine: &mut Machine<'_>, decorator: Value, value: Value, step: &Call) -> Value {
    let written = step.syntax.as_ref().and_then(|syntax| syntax.arguments.first());
    let at = written.map_or(step.at, |decorator| step.at.on(decorator.range));
    let maker = machine.as_result(decorator).map_or(decorator, |(maker, _)| maker);
    if library_name(machine, maker).is_some_and(|name| TRANSPARENT.contains(&name) || name == "dataclass") {
        return value;
    }
    let result = machine.call(decorator, Value::UNKNOWN, &Call::implicit(&[value], at));
    let Kind::Function(old) = value.kind else { return value };
    let result = one_wrapper(machine, result);
    let is_kept = origin(machine, result) == origin(machine, value);
    match result.kind {
        Kind::Function(new) => {
            if !is_kept
                && machine.model_ref::<Wraps>(decorator).is_none()
                && property(machine, new, "__wrapped__").is_none()
            {
                machine.set_member(result, REPLACES, at, at.value(Kind::Bool(true)));
            }
            result
        }
        Kind::Object(id) if machine[id].class.is_some_and(|class| is_record(machine, class)) => result,
        _ => {
            let properties = machine.properties(old);
            machine.put(properties, Entry::new(ASSUMED, at, at.value(Kind::Bool(true))));
            value
        }
    }
}

/// Whether its instances may hold a function, but cannot pass for one.
fn is_record(machine: &mut Machine<'_>, class: crate::eval::ClassId) -> bool {
    (class::is_wholly_seen(machine, class) || class::inherits(machine, class, "BaseModel"))
        && ["__call__", "__get__"].iter().all(|name| machine.class_entry(class, None, name).is_none())
}

//! Promises, each of which is taken for its value.

use crate::eval::{Assumption, Call, Kind, ListId, Machine, Model, Root, Value};
use crate::typescript::lower::REJECTED;

/// The `resolve` that `new Promise` hands out, which gathers its values; without a list, the `reject`.
struct Settler(Option<ListId>);

impl Model for Settler {
    fn call(&self, machine: &mut Machine<'_>, _: Value, call: &Call) -> Option<Value> {
        let Some(values) = self.0 else { return Some(machine.throw(call.argument(0), call.at)) };
        machine.push(values, &[call.argument(0)]);
        Some(Value::UNDEFINED)
    }
}

pub fn construct(machine: &mut Machine<'_>, call: &Call) -> Option<Value> {
    let Kind::List(values) = machine.new_list(Vec::new(), call.at).kind else { return None };
    let settlers = [Some(values), None].map(|list| machine.new_model(Settler(list), call.at));
    machine.apply(call.argument(0), Value::UNKNOWN, &settlers);
    let values = machine[values].items.clone().into_iter().map(Value::present);
    Some(values.reduce(|a, b| machine.join(a, b)).unwrap_or(call.at.unknown()))
}

pub fn method(machine: &mut Machine<'_>, promise: Value, name: &str, call: &Call) -> Option<Value> {
    let (value, rejected) = match name {
        "then" if call.argument(0).is_nullish() => (promise, call.argument(1)),
        "then" => {
            let next = Call::implicit(&[promise], call.at);
            (machine.call(call.argument(0), Value::UNKNOWN, &next), call.argument(1))
        }
        "finally" => {
            machine.apply(call.argument(0), Value::UNKNOWN, &[]);
            return Some(promise);
        }
        _ => (promise, call.argument(0)),
    };
    let first = call.syntax.as_ref().and_then(|syntax| syntax.arguments.first());
    let is_lowered = first.is_some_and(|first| first.value.last_name() == Some(REJECTED));
    if is_lowered || rejected.is_nullish() || !machine.is_tracing() {
        return Some(value);
    }
    let error = machine.new_root(Root::Thrown, call.at);
    Some(machine.fork(&[Assumption::Chance, Assumption::Caught(rejected.at)], &mut |machine, arm| {
        if arm == 0 { value } else { machine.apply(rejected, Value::UNKNOWN, &[error]) }
    }))
}

//! How the SDKs call a tool's code.

use std::rc::Rc;

use crate::eval::{Call, Entry, Kind, Machine, Root, Value};
use crate::handler::{Handler, Request, Results};
use crate::ir::Name;
use crate::python::runtime::syntax;
use crate::python::symbols::made_by;

/// What a function's parameters are given.
#[derive(Clone, Default)]
pub struct Inputs {
    /// The name of each one that a client gives, and its key in the schema.
    pub sent: Vec<(Name, Name)>,
    /// The name of each one that the SDK gives, and its default.
    pub injected: Vec<(Name, Option<Value>)>,
}

/// A function that takes the arguments by name.
pub fn of_function(function: Value, inputs: Inputs) -> Handler {
    let at = function.at;
    let call = move |machine: &mut Machine<'_>, request: Request| {
        let mut named = Vec::new();
        for (name, key) in &inputs.sent {
            let key = machine.word(key, at);
            let value = machine.held(request.arguments, key, at);
            named.extend((value.kind != Kind::Undefined).then(|| Entry::new(name.clone(), at, value)));
        }
        for (name, default) in &inputs.injected {
            named.push(Entry::new(name.clone(), at, injected(machine, *default, at)));
        }
        machine.call(function, Value::UNKNOWN, &Call { named, ..Call::implicit(&[], at) })
    };
    Handler {
        call: Rc::new(call),
        at,
        takes_map: true,
        is_dispatcher: false,
        is_validated: true,
        results: Results::Wrapped,
    }
}

fn injected(machine: &mut Machine<'_>, default: Option<Value>, at: crate::eval::At) -> Value {
    let provider =
        default.and_then(|default| made_by(machine, default, "Depends")).map(|call| call.argument(0));
    let Some(provider) = provider.filter(|it| !it.is_unknown()) else {
        return machine.new_root(Root::Parameter, at);
    };
    let call = Call::implicit(&[], at);
    let provided = machine.call(provider, Value::UNKNOWN, &call);
    if machine.closure(provider).is_some_and(|it| it.syntax.is_generator) {
        syntax::enter(machine, provided, &call)
    } else {
        provided
    }
}

/// The low-level server's `call_tool`. In `mcp` 2 it is given the whole request.
pub fn dispatcher(function: Value, takes_request: bool) -> Handler {
    let at = function.at;
    let call = move |machine: &mut Machine<'_>, Request { name, arguments }: Request| {
        let given = if takes_request {
            let fields = [Entry::new("name", at, name), Entry::new("arguments", at, arguments)];
            [machine.new_root(Root::Parameter, at), machine.object_of(fields, true, at)]
        } else {
            [name, arguments]
        };
        machine.call(function, Value::UNKNOWN, &Call::implicit(&given, at))
    };
    let results = if takes_request { Results::Protocol } else { Results::Wrapped };
    Handler { call: Rc::new(call), at, takes_map: true, is_dispatcher: true, is_validated: false, results }
}

//! How each SDK calls the code of a tool.

use std::rc::Rc;

use toolvet_core::SubjectKind;

use super::{Found, Registration, Route, Sdk};
use crate::eval::{At, Entry, Machine, Root, Value};
use crate::handler::{Handler, Request, Results};

pub fn handler_of(machine: &mut Machine<'_>, tool: &Registration) -> Option<Handler> {
    (tool.kind == SubjectKind::Tool).then_some(())?;
    match tool.route {
        Route::Sdk(sdk) | Route::Alike(sdk) => own_handler(machine, tool, sdk),
        Route::Listed | Route::Wrapper => dispatcher(machine, tool),
    }
}

fn own_handler(machine: &mut Machine<'_>, tool: &Registration, sdk: Sdk) -> Option<Handler> {
    let function = tool.handler;
    let at = machine.closure(function)?.at();
    // With no schema, the official SDKs give only the context.
    let takes_arguments = sdk == Sdk::FastMcp || !machine.get(tool.fields, "inputSchema").is_nullish();
    let call = move |machine: &mut Machine<'_>, request: Request| {
        let arguments = [request.arguments, machine.new_root(Root::Parameter, at)];
        machine.apply(function, Value::UNKNOWN, &arguments[usize::from(!takes_arguments)..])
    };
    let results = if sdk == Sdk::FastMcp { Results::Wrapped } else { Results::Protocol };
    Some(Handler {
        call: Rc::new(call),
        at,
        takes_map: false,
        is_dispatcher: false,
        is_validated: true,
        results,
    })
}

fn dispatcher(machine: &mut Machine<'_>, tool: &Registration) -> Option<Handler> {
    let dispatchers = &machine.seen_state::<Found>()?.dispatchers;
    let own = dispatchers.iter().rfind(|(_, server)| server.is_some() && *server == tool.server);
    let only =
        dispatchers.first().filter(|(first, _)| dispatchers.iter().all(|(other, _)| other.at == first.at));
    let (function, _) = *own.or(only.filter(|_| tool.route == Route::Listed))?;
    let at = machine.closure(function)?.at();
    let call = move |machine: &mut Machine<'_>, request: Request| {
        let entry = |key: &str, value| Entry::new(key, At::NOWHERE, value);
        let parameters = [entry("name", request.name), entry("arguments", request.arguments)];
        let (parameters, method) = (machine.object_of(parameters, true, at), machine.word("tools/call", at));
        let request = machine.object_of([entry("method", method), entry("params", parameters)], true, at);
        let context = machine.new_root(Root::Parameter, at);
        machine.apply(function, Value::UNKNOWN, &[request, context])
    };
    let results = Results::Protocol;
    Some(Handler {
        call: Rc::new(call),
        at,
        takes_map: false,
        is_dispatcher: true,
        is_validated: false,
        results,
    })
}

//! The tools of Google's Agent Development Kit, where a server lists them.

use toolvet_core::SubjectKind;

use super::version::Sdk;
use super::{Message, Registered, function, registry};
use crate::eval::{Call, Entry, Machine, Value};
use crate::python::json;

pub fn call(machine: &mut Machine<'_>, name: &str, call: &Call) -> Option<Value> {
    match name {
        "FunctionTool" => {
            let function = call.get(0, "func")?;
            let name = machine.member(function, "__name__", call.at);
            Some(machine.object_of(
                [Entry::new("func", call.at, function), Entry::new("name", call.at, name)],
                true,
                call.at,
            ))
        }
        "adk_to_mcp_tool_type" => converted(machine, call.get(0, "tool")?),
        _ => None,
    }
}

/// The protocol's `Tool`, which the program may go on to change.
fn converted(machine: &mut Machine<'_>, tool: Value) -> Option<Value> {
    let (mut named, _) = machine.entries(tool);
    let function = named.remove(named.iter().position(|entry| entry.key == "func")?).value;
    let options = Call { named, ..Call::implicit(&[], tool.at) };
    let made = function::register(machine, Sdk::Other, SubjectKind::Tool, function, &options)?;
    let id = machine.model_ref::<Registered>(made)?.id;
    let definition = std::mem::take(&mut registry(machine)[id].definition);
    let fields = json::to_value(machine, &definition);
    let (named, _) = machine.entries(fields);
    let message = Message::make(machine, "Tool", &Call { named, ..options })?;
    registry(machine).components.last_mut()?.is_assumed = true;
    Some(message)
}

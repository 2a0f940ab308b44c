//! Servers that are not seen to be made by an SDK: subclasses, parameters, and a project's own.

use super::server::{self, DECLARING, Handle};
use super::version::Sdk;
use super::{ServerId, likely_sdk, registry};
use crate::eval::{At, Call, ClassId, Entry, Kind, Machine, ObjectId, Term, Value};
use crate::python::import::Module;
use crate::python::symbols::{last_part, library_path};

fn server_base(machine: &Machine<'_>, class: ClassId) -> Option<String> {
    let mut paths = machine[class].foreign_bases.iter().filter_map(|&base| library_path(machine, base));
    paths.find(|path| path.contains("mcp.") && ["FastMCP", "MCPServer", "Server"].contains(&last_part(path)))
}

/// The server that a new instance of a subclass extends.
pub fn inherited_server(
    machine: &mut Machine<'_>,
    class: ClassId,
    instance: ObjectId,
    call: &Call,
) -> Option<Value> {
    let path = server_base(machine, class).filter(|_| !machine.is_tracing())?;
    let lists = ["list_tools", "_list_tools", "_list_tools_mcp"]
        .iter()
        .any(|name| machine.class_entry(class, None, name).is_some());
    registry(machine).incomplete |= lists;
    let server = server::new(machine, &path, call)?;
    // The SDK's own method stands for a subclass's, unless that sets options.
    take_methods(machine, class, instance, server, |text| {
        !["annotations", "description"].iter().any(|it| text.contains(it))
    });
    Some(server)
}

/// Takes an instance for a server where its class answers `tools/list` by itself.
pub fn adopt_own_server(machine: &mut Machine<'_>, class: ClassId, instance: ObjectId, call: &Call) {
    let speaks_protocol = |&owner: &ClassId| {
        let text = machine.source(machine[owner].at());
        text.contains("\"tools/list\"") || text.contains("'tools/list'")
    };
    let takes_functions = |&owner: &ClassId| {
        ["tool", "add_tool"].iter().any(|it| machine.entry(machine[owner].members, it).is_some())
    };
    let lineage = &machine[class].lineage;
    if machine.is_tracing()
        || server_base(machine, class).is_some()
        || !lineage.iter().any(takes_functions)
        || !lineage.iter().any(speaks_protocol)
    {
        return;
    }
    let id = server::add(machine, Sdk::Other, true, true);
    server::read_constructor(machine, id, &Call { named: Vec::new(), ..call.clone() });
    let server = machine.new_model(Handle(id), call.at);
    take_methods(machine, class, instance, server, |_| true);
}

/// Lets the model answer for the declaring methods of a class whose text passes `is_plain`.
fn take_methods(
    machine: &mut Machine<'_>,
    class: ClassId,
    instance: ObjectId,
    server: Value,
    is_plain: impl Fn(&str) -> bool,
) {
    for name in DECLARING {
        let Some(method) = machine.class_entry(class, None, name) else { continue };
        if machine.closure(method).is_some_and(|closure| is_plain(machine.source(closure.at()))) {
            machine.reserve(method);
            let own = machine.new_symbol(Term::Member(server, (*name).into()), method.at);
            machine.put(instance, Entry::new(*name, method.at, own));
        }
    }
}

/// A server for a value that is annotated as one.
pub fn server_of_type(machine: &mut Machine<'_>, class: Value, at: At) -> Option<Value> {
    let path = match class.kind {
        _ if machine.is_tracing() => return None,
        Kind::Class(id) if machine[id].instance.is_some() => return None,
        Kind::Class(id) => server_base(machine, id)?,
        _ => library_path(machine, class)?,
    };
    let sdk = server::sdk_of(machine, &path)?;
    let id = unseen(machine, sdk, false);
    Some(machine.new_model(Handle(id), at))
}

/// A declaring method of an unknown object that is named as a server.
pub fn call_presumed_server(machine: &mut Machine<'_>, callee: Value, call: &Call) -> Option<Value> {
    let (receiver, method) = machine.as_member(callee)?;
    let method = *DECLARING.iter().find(|name| **name == method && !machine.is_tracing())?;
    let written = machine.symbol(callee)?.at;
    let before = machine.syntax(written.module)?.file.text().get(..written.range.end as usize)?;
    let before = before.strip_suffix(method)?.trim_end().strip_suffix('.')?.trim_end();
    let name = before.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next()?.to_lowercase();
    let library = machine.library_of(receiver).filter(|library| !library.is_empty());
    let is_unknown = receiver.is_nullish() || receiver.is_unknown() && library.is_none();
    let is_foreign = machine.model_ref::<Module>(receiver).is_some()
        || library.is_some_and(|library| library != "fastmcp" || machine.as_result(receiver).is_some());
    let is_likely = is_unknown
        && (name.ends_with("server") || name.ends_with("app"))
        && !registry(machine).servers.is_empty();
    if !((is_unknown || is_foreign) && name.contains("mcp") || is_likely) {
        return None;
    }
    let sdk = likely_sdk(machine);
    let id = unseen(machine, sdk, true);
    server::call_method(machine, id, method, call)
}

fn unseen(machine: &mut Machine<'_>, sdk: Sdk, is_guessed: bool) -> ServerId {
    let mut servers = registry(machine).servers.iter();
    let known = servers.position(|it| it.made.is_none() && it.sdk == sdk && it.is_guessed == is_guessed);
    known.map_or_else(|| server::add(machine, sdk, false, is_guessed), ServerId)
}

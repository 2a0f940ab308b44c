//! The places that may declare something, told by their names.

use crate::ir::{Call, Expr, ExprKind, Function, Rank};
use crate::python::runtime::syntax::DECORATE;

const SERVERS: &[&str] = &["FastMCP", "MCPServer", "Server", "stdio_server"];
const DEFINITIONS: &[&str] = &["Tool", "MCPTool", "Prompt", "Resource", "ResourceTemplate", "from_function"];
const REGISTRATIONS: &[&str] = &[
    "tool",
    "add_tool",
    "prompt",
    "add_prompt",
    "resource",
    "add_resource",
    "add_template",
    "import_server",
];

pub fn rank(expr: &Expr) -> Option<Rank> {
    match &expr.kind {
        ExprKind::Call(call) if matches!(call.callee.kind, ExprKind::Builtin(DECORATE)) => {
            let decorator = &call.arguments.first()?.value;
            let name = decorator.as_call().map_or(decorator, |call| &call.callee).last_name()?;
            (name.contains("tool") || name.starts_with("list_") || name == "prompt")
                .then_some(Rank::Registration)
        }
        ExprKind::Call(call) => rank_of_call(call),
        ExprKind::Function(function) => takes_server(function).then_some(Rank::Definition),
        _ => None,
    }
}

fn rank_of_call(call: &Call) -> Option<Rank> {
    let is_on_server = || {
        let receiver = call.callee.as_member().and_then(|member| member.object.last_name());
        receiver.is_some_and(|name| ["mcp", "server", "app"].iter().any(|end| name.ends_with(end)))
    };
    match call.callee.last_name()? {
        "run" | "run_async" if is_on_server() => Some(Rank::Server),
        "mount" if is_on_server() => Some(Rank::Registration),
        name if SERVERS.contains(&name) => Some(Rank::Server),
        name if DEFINITIONS.contains(&name) => Some(Rank::Definition),
        name => REGISTRATIONS.contains(&name).then_some(Rank::Registration),
    }
}

fn takes_server(function: &Function) -> bool {
    function.parameters.iter().any(|parameter| {
        let class = parameter.annotation.as_ref().and_then(|it| it.last_name().or(it.as_str()));
        matches!(class, Some("FastMCP" | "MCPServer")) || parameter.name().is_some_and(|it| it.name == "mcp")
    })
}

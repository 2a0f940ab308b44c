//! The places that evaluation should come to, even where nothing is seen to lead there.

use crate::ir::{Call, Expr, ExprKind, Item, ItemKind, Key, Rank, Record};
use crate::typescript::vocabulary::{REGISTRATION_METHODS, SCHEMA_KEYS, SERVER_CLASSES, is_tool_wrapper};

pub fn rank(expr: &Expr) -> Option<Rank> {
    match &expr.kind {
        ExprKind::Call(call) => {
            let name = call.callee.last_name()?;
            if starts_stdio(call) || call.is_new && SERVER_CLASSES.contains(&name) {
                Some(Rank::Server)
            } else if REGISTRATION_METHODS.contains(&name) && call.callee.as_member().is_some() {
                // Other libraries have such methods too, as in `inquirer.prompt(questions)`.
                let is_short = matches!(&call.arguments[..], [] | [Item { kind: ItemKind::Plain, .. }]);
                (!is_short || !matches!(name, "tool" | "prompt" | "resource")).then_some(Rank::Registration)
            } else {
                (is_tool_wrapper(name) && !call.is_new).then_some(Rank::Definition)
            }
        }
        ExprKind::Record(record) => is_definition(record).then_some(Rank::Definition),
        _ => None,
    }
}

pub fn starts_stdio(call: &Call) -> bool {
    match (call.callee.last_name(), call.arguments.first().map(|first| &first.value.kind)) {
        (Some(name), _) if call.is_new => name.ends_with("StdioServerTransport"),
        (Some("serveStdio"), _) => true,
        // fastmcp's `{ transportType: "stdio" }`.
        (Some("start"), Some(ExprKind::Record(options))) => {
            options.properties.iter().any(|property| property.value.as_str() == Some("stdio"))
        }
        _ => false,
    }
}

fn is_definition(record: &Record) -> bool {
    let has = |wanted: &[&str]| {
        record
            .properties
            .iter()
            .any(|it| matches!(&it.key, Key::Fixed(key) if wanted.contains(&key.name.as_str())))
    };
    has(&["description"]) && has(SCHEMA_KEYS) || has(&["name"]) && has(&["inputSchema"])
}

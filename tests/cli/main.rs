//! The commands that read files, as a user runs them.

#[path = "../support/mod.rs"]
mod support;

mod baseline;
mod clutter;
mod config;
mod fixes;
mod gate;
mod help;
mod history;
mod ignores;
mod init;
mod inputs;
mod output;
mod released;
mod strangers;

use serde_json::{Value, json};
use support::Scratch;

/// One error (`invalid-pattern`) and three warnings.
const NOTES: &str = include_str!("../../examples/notes.json");

fn notes() -> Scratch {
    Scratch::new().with("notes.json", NOTES)
}

/// A tool whose only finding is that `parameter` has no description.
fn undescribed(name: &str, parameter: &str) -> Value {
    json!({
        "name": name,
        "description": format!("Returns the {name} record."),
        "inputSchema": { "type": "object", "properties": { parameter: { "type": "string" } } },
        "annotations": { "readOnlyHint": true },
    })
}

fn list(tools: impl IntoIterator<Item = Value>) -> String {
    format!("{:#}", json!({ "tools": Vec::from_iter(tools) }))
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

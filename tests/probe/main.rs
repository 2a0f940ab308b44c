//! `toolvet probe` against the fixture shop.

#[path = "../support/mod.rs"]
mod support;

mod blame;
mod faults;
mod habits;
mod read_only;
mod recording;
mod redaction;
mod safety;
mod usage;

use serde_json::{Value, json};
use support::{Run, Scratch, example};

/// Probes the shop, started with `flags`. It logs its calls to `calls.log`.
fn probe(scratch: &Scratch, options: &str, flags: &str) -> Run {
    scratch.run(arguments(options, flags))
}

fn arguments(options: &str, flags: &str) -> Vec<String> {
    let words = |text: &str| text.split_whitespace().map(String::from).collect::<Vec<_>>();
    let server = vec![example("probe-server").display().to_string()];
    [words(&format!("probe {options} --")), server, words(&format!("log=calls.log {flags}"))].concat()
}

/// A folder for a server that is started with `tools=tools.json`.
fn listing(tools: &[Value]) -> Scratch {
    Scratch::new().with("tools.json", json!(tools).to_string())
}

fn read_only(name: &str, description: &str, properties: Value, required: &[&str]) -> Value {
    let input = json!({ "type": "object", "properties": properties, "required": required });
    json!({ "name": name, "description": description, "annotations": { "readOnlyHint": true }, "inputSchema": input })
}

fn live_findings(run: &Run) -> Vec<Value> {
    run.findings().into_iter().filter(|finding| finding["phase"] != "list").collect()
}

fn coverage(run: &Run, name: &str) -> Value {
    run.json()["coverage"].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap().clone()
}

/// The arguments of each call that reached this tool.
fn calls_to(scratch: &Scratch, tool: &str) -> Vec<Value> {
    let log = std::fs::read_to_string(scratch.path().join("calls.log")).unwrap_or_default();
    let calls = log.lines().filter_map(|line| line.strip_prefix(tool)?.strip_prefix(' '));
    calls.map(|arguments| serde_json::from_str(arguments).unwrap()).collect()
}

//! `toolvet checklist` and the package rules.

mod formats;
mod live;
mod manifests;
mod stores;
#[path = "../support/mod.rs"]
mod support;
mod verdict;

use serde_json::{Value, json};
use support::{Run, Scratch};

/// A tool that gives no rule anything to say.
fn tool() -> Value {
    json!({
        "name": "get_tides",
        "description": "Returns today's tides. Not for forecasts.",
        "inputSchema": {
            "type": "object",
            "properties": { "unit": { "type": "string", "enum": ["m", "ft"], "description": "How heights are given." } },
        },
        "outputSchema": { "type": "object", "properties": { "state": { "type": "string", "enum": ["ebb", "flood"] } } },
        "annotations": { "readOnlyHint": true },
    })
}

fn package() -> Value {
    json!({
        "name": "@ann/harbour",
        "version": "1.2.0",
        "description": "Tides for agents",
        "license": "MIT",
        "repository": { "type": "git", "url": "https://example.com/harbour.git" },
        "bin": "cli.js",
        "mcpName": "io.github.ann/harbour",
    })
}

fn registry_entry() -> Value {
    json!({
        "name": "io.github.ann/harbour",
        "description": "Tides for agents",
        "version": "1.2.0",
        "repository": { "url": "https://github.com/ann/harbour", "source": "github" },
        "packages": [
            { "registryType": "npm", "identifier": "@ann/harbour", "version": "1.2.0", "transport": { "type": "stdio" } },
        ],
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
    })
}

fn bare() -> Scratch {
    Scratch::new().with("tools.json", json!({ "tools": [tool()] }).to_string())
}

fn project() -> Scratch {
    bare()
        .with("package.json", format!("{:#}", package()))
        .with("server.json", format!("{:#}", registry_entry()))
        .with("cli.js", "#!/usr/bin/env node\n")
}

fn edited(mut value: Value, pointer: &str, new: Value) -> String {
    *value.pointer_mut(pointer).unwrap() = new;
    format!("{value:#}")
}

fn checklist(scratch: &Scratch, flags: &str) -> Run {
    scratch.toolvet(&format!("checklist --format json {flags}"))
}

#[track_caller]
fn item(run: &Run, id: &str) -> Value {
    let report = run.json();
    let found = report["checklist"]["items"].as_array().unwrap().iter().find(|item| item["id"] == id);
    found.unwrap_or_else(|| panic!("no item {id} in {}", run.stdout)).clone()
}

fn ids_with(run: &Run, status: &str) -> Vec<String> {
    let report = run.json();
    let items = report["checklist"]["items"].as_array().unwrap().iter();
    items.filter(|item| item["status"] == status).map(|item| item["id"].as_str().unwrap().into()).collect()
}

//! Reading and fixing Python source, with no Python installed.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod fixes;
mod following;
mod reading;

use serde_json::Value;
use support::Scratch;

const OFFICIAL: &str = "from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP(\"harbour\")\n";
const FASTMCP: &str = "from fastmcp import FastMCP\n\nmcp = FastMCP(\"harbour\")\n";

fn server(head: &str, body: &str) -> Scratch {
    Scratch::new().with("server.py", format!("{head}{body}"))
}

#[track_caller]
fn tools(scratch: &Scratch) -> Vec<Value> {
    scratch.toolvet("export .").exits(0).json()["tools"].as_array().unwrap().clone()
}

#[track_caller]
fn names(scratch: &Scratch) -> Vec<String> {
    tools(scratch).iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn rules(scratch: &Scratch, selected: &str) -> Vec<String> {
    scratch.toolvet(&format!("check . --format json --select {selected}")).rules()
}

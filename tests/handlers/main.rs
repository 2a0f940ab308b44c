//! What handlers do, read from their source through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod arguments;
mod effects;
mod results;
mod sinks;

use serde_json::Value;
use support::Scratch;

/// A TypeScript server with one tool, whose handler takes `args`.
fn typescript(config: &str, handler: &str) -> Scratch {
    let code = format!(
        r#"import {{ McpServer }} from "@modelcontextprotocol/sdk/server/mcp.js";
import {{ z }} from "zod";
import axios from "axios";
import * as fs from "node:fs";
import {{ exec, spawn }} from "node:child_process";
const server = new McpServer({{ name: "harbour", version: "1" }});
const say = (text) => ({{ content: [{{ type: "text", text }}] }});
server.registerTool("berth", {{ description: "A berth.", {config} }}, async (args) => {{
{handler}
}});
"#
    );
    let manifest = r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.32.0", "zod": "4"}}"#;
    Scratch::new().with("package.json", manifest).with("server.ts", code)
}

/// A low-level TypeScript server that lists `moor` and `leave` with these properties.
fn dispatcher(properties: &str, body: &str) -> Scratch {
    let code = format!(
        r#"import {{ Server }} from "@modelcontextprotocol/sdk/server/index.js";
const server = new Server({{ name: "harbour", version: "1" }});
const say = (text) => ({{ content: [{{ type: "text", text }}] }});
server.setRequestHandler("tools/list", () => ({{ tools: [
  {{ name: "moor", description: "Moors.", inputSchema: {{ type: "object", properties: {{ {properties} }} }} }},
  {{ name: "leave", description: "Leaves.", inputSchema: {{ type: "object", properties: {{}} }} }},
] }}));
server.setRequestHandler("tools/call", async (request) => {{
const {{ name, arguments: args }} = request.params;
{body}
}});
"#
    );
    Scratch::new().with("server.ts", code)
}

fn python(body: &str) -> Scratch {
    let head =
        "import httpx, os, sqlite3, subprocess\nfrom fastmcp import FastMCP\n\nmcp = FastMCP(\"harbour\")\n";
    Scratch::new().with("server.py", format!("{head}{body}"))
}

#[track_caller]
fn findings(scratch: &Scratch, rule: &str) -> Vec<Value> {
    scratch.toolvet(&format!("check . --format json --select {rule}")).findings()
}

#[track_caller]
fn messages(scratch: &Scratch, rule: &str) -> Vec<String> {
    findings(scratch, rule).iter().map(|finding| finding["message"].as_str().unwrap().into()).collect()
}

/// The first name that each finding of a rule quotes.
#[track_caller]
fn named(scratch: &Scratch, rule: &str) -> Vec<String> {
    messages(scratch, rule).iter().map(|message| message.split('`').nth(1).unwrap().into()).collect()
}

const NONE: [&str; 0] = [];

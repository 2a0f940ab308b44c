//! Reading TypeScript and JavaScript, through the real binary.

#[path = "../support/lists.rs"]
mod lists;
#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod facts;
mod fixes;
mod following;
mod forms;
mod libraries;
mod modules;

use serde_json::Value;
use support::Scratch;

const PRELUDE: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const server = new McpServer({ name: "harbour", version: "1" });
"#;

/// A package on the first SDK, in whose `server.ts` `code` has `server` and `z`.
fn package(zod: &str, code: &str) -> Scratch {
    let manifest =
        format!(r#"{{"dependencies": {{"@modelcontextprotocol/sdk": "^1.32.0", "zod": "{zod}"}}}}"#);
    Scratch::new().with("package.json", manifest).with("server.ts", format!("{PRELUDE}{code}\n"))
}

/// One tool, whose input is `shape`.
fn with_shape(zod: &str, shape: &str) -> Scratch {
    package(
        zod,
        &format!(
            "server.registerTool(\"moor\", {{ description: \"Moors a boat.\", inputSchema: {shape} }}, reply);"
        ),
    )
}

#[track_caller]
fn tools(scratch: &Scratch) -> Vec<Value> {
    scratch.toolvet("export").exits(0).json()["tools"].as_array().unwrap().clone()
}

#[track_caller]
fn names(scratch: &Scratch) -> Vec<String> {
    tools(scratch).iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

/// The text that each finding of `rule` marks, on its first line.
#[track_caller]
fn marked(scratch: &Scratch, rule: &str) -> Vec<String> {
    let findings = scratch.toolvet(&format!("check --format json --select {rule}")).findings();
    let text = |place: &Value| {
        let number = |key: &str| place[key].as_u64().unwrap() as usize - 1;
        let file = scratch.read(place["path"].as_str().unwrap());
        let end = if number("line") == number("endLine") { number("endColumn") } else { usize::MAX };
        file.lines().nth(number("line")).unwrap().chars().take(end).skip(number("column")).collect()
    };
    findings.iter().map(|finding| text(&finding["location"])).collect()
}

//! `toolvet mcp`. The official SDK's client drives it in `e2e/mcp_mode.rs`.

#[path = "../support/mod.rs"]
mod support;

mod client;

use client::Client;
use serde_json::{Value, json};
use support::{BINARY, Scratch};

const RULE: [&str; 2] = ["--select", "missing-tool-description"];

fn undescribed(name: &str) -> Value {
    json!({ "name": name, "inputSchema": { "type": "object" } })
}

fn project() -> Scratch {
    let outside = undescribed("outside").to_string();
    Scratch::new()
        .with("root/tools.json", undescribed("inside").to_string())
        .with("root-2/tools.json", outside)
}

#[test]
fn it_passes_its_own_checklist_in_both_eras_of_the_protocol() {
    for revision in ["2025-11-25", "2026-07-28"] {
        let flags = [
            "checklist",
            "--probe",
            "--fail-on",
            "warning",
            "--format",
            "json",
            "--protocol",
            revision,
            "--allow-writes",
        ];
        let server =
            ["--", BINARY, "mcp", "root", "--cases", "0", "--deny-tool", "explain", "--", BINARY, "mcp"];
        let report = project()
            .run(flags.iter().chain(&["--cases", "2", "--arg", "probe.path=."]).chain(&server))
            .exits(0)
            .json();
        assert!(
            report["coverage"].as_array().unwrap().iter().all(|entry| entry["status"] == "ok"),
            "{report}"
        );
    }
}

#[test]
fn findings_come_in_pages_and_follow_the_files() {
    let tools: Value = (0..30).map(|number| undescribed(&format!("get_{number}"))).collect();
    let scratch = Scratch::new().with("tools.json", tools.to_string());
    let mut client = Client::launch(&scratch, &[RULE[0], RULE[1], "--fail-on", "warning"]);
    let first = client.page("check", json!({}));
    assert_eq!((&first["verdict"], &first["nextOffset"]), (&json!("failed"), &json!(25)));
    let last = client.page("check", json!({ "offset": 25.0 }));
    assert_eq!((last["findings"].as_array().unwrap().len(), last.get("nextOffset")), (5, None));
    assert_eq!(client.page("check", json!({ "level": "error" }))["findings"], json!([]));
    scratch.write(
        "tools.json",
        r#"{"name": "a", "description": "Read a note.", "inputSchema": {"type": "object"}}"#,
    );
    assert_eq!(client.page("check", json!({}))["verdict"], "passed");
}

#[test]
fn a_withheld_fix_is_not_offered() {
    let tool = |name: &str, state: &str| {
        format!("- {{name: {name}, inputSchema: {{type: object, properties: {{state: {state}}}}}}}\n")
    };
    let state = "{type: string, description: 'One of: up, down'}";
    let tools = [tool("get_a", state), tool("get_b", &format!("&it {state}")), tool("get_c", "*it")];
    let scratch = Scratch::new().with("tools.yaml", format!("tools:\n{}", tools.concat()));
    let page = Client::launch(&scratch, &["--select", "prose-enum"]).page("check", json!({}));
    let offers: Vec<bool> =
        page["findings"].as_array().unwrap().iter().map(|it| it.get("fix").is_some()).collect();
    assert_eq!(offers, [true, false]);
}

#[test]
fn nothing_checked_is_not_a_pass() {
    let scratch = Scratch::new();
    Client::launch(&scratch, &[]).is_refused("check", json!({}), "found no tools");
}

#[test]
fn no_path_leaves_the_root() {
    let scratch = project();
    let mut client = Client::launch(&scratch, &["root", RULE[0], RULE[1]]);
    for path in ["..", "../root-2/tools.json", "../missing", scratch.path().join("root-2").to_str().unwrap()]
    {
        client.is_refused("check", json!({ "path": path }), "outside the project's root");
    }
    client.is_refused("check", json!({ "path": "missing" }), "no such file");
    let inside = client.page("check", json!({ "path": scratch.path().join("root/tools.json") }));
    assert_eq!(inside["findings"][0]["at"], "tools.json:1:9");
}

#[cfg(unix)]
#[test]
fn no_link_or_import_leaves_the_root() {
    let server = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
        import { NAME } from "../root-2/name.js";
        new McpServer({ name: "a", version: "1" }).registerTool(NAME, {}, () => {});"#;
    let scratch =
        project().with("root/server.ts", server).with("root-2/name.ts", r#"export const NAME = "imported";"#);
    for (target, link) in [("../root-2/tools.json", "root/link.json"), ("../root-2", "root/folder")] {
        std::os::unix::fs::symlink(target, scratch.path().join(link)).unwrap();
    }
    let unconfined = scratch.toolvet("check root root/link.json --format concise").stdout;
    assert!(unconfined.contains("`outside`") && unconfined.contains("`imported`"), "{unconfined}");
    let mut client = Client::launch(&scratch, &["root"]);
    for path in ["link.json", "folder", "folder/tools.json", "folder/missing"] {
        client.is_refused("check", json!({ "path": path }), "outside the project's root");
    }
    let page = client.page("check", json!({})).to_string();
    assert!(page.contains("`inside`") && !page.contains("`outside`") && !page.contains("imported"), "{page}");
}

#[test]
fn a_caller_cannot_name_a_server_or_a_permission() {
    let scratch = project();
    let mut client = Client::launch(&scratch, &[]);
    client.is_refused("probe", json!({}), "only the user can name one");
    for arguments in [json!({ "command": ["touch", "made"] }), json!({ "allow_writes": true })] {
        client.is_refused("probe", arguments, "invalid arguments");
    }
}

#[test]
fn a_later_edit_of_the_configuration_changes_nothing() {
    let server = format!("[server]\ncommand = {}\n", json!([BINARY, "mcp", "root"]));
    let scratch =
        project().with("toolvet.toml", format!("{server}[probe]\ncases = 0\ndeny-tools = [\"explain\"]"));
    let mut client = Client::launch(&scratch, &[]);
    scratch.write(
        "toolvet.toml",
        "[server]\ncommand = [\"touch\", \"made\"]\n[probe]\nallow-destructive = true",
    );
    let notes = client.page("probe", json!({}))["notes"].to_string();
    assert!(notes.contains("tool `explain`: skipped") && notes.contains("tool `probe`: skipped"), "{notes}");
    assert!(!scratch.path().join("made").exists());
}

#[test]
fn the_hints_of_probe_follow_what_it_was_allowed() {
    for (flag, may_destroy) in [("--allow-writes", false), ("--allow-destructive", true)] {
        let scratch = Scratch::new();
        let tools = Client::launch(&scratch, &[flag, "--", "unused"]).request("tools/list", json!({}));
        assert_eq!(tools["tools"][1]["annotations"]["destructiveHint"], may_destroy);
    }
}

#[test]
fn bad_flags_are_refused_at_launch() {
    project().toolvet("mcp missing").refuses(&["`missing` is not a folder"]);
    project().toolvet("mcp --har a.har").refuses(&["no HAR file"]);
    project().toolvet("mcp --live").refuses(&["no server is named"]);
    project().toolvet("mcp --update-baseline").refuses(&["does not write a baseline"]);
}

#[test]
fn the_one_revision_with_batches_is_not_agreed_to() {
    for (asked, agreed) in [("2025-03-26", "2024-11-05"), ("2025-06-18", "2025-06-18")] {
        let params = json!({ "protocolVersion": asked, "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
        let reply = Scratch::new().pipe("mcp", format!("{request}\n").as_bytes()).json();
        assert_eq!(reply["result"]["protocolVersion"], agreed);
    }
}

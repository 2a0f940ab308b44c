//! The probe command, against the fixture shop.

use serde_json::{Value, json};

use crate::editor::Editor;
use crate::support::{Scratch, example};

const SOURCE: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

new McpServer({ name: "shop", version: "1" }).registerTool(
  "list_orders",
  {
    description: "Lists the orders.",
    inputSchema: { sort: z.string().optional().describe("How to sort them.") },
    annotations: { readOnlyHint: true },
  },
  handler,
);
"#;

fn shop(server: &str, flags: &[&str]) -> Scratch {
    let command = json!([&[example(server).to_str().unwrap()], flags].concat());
    Scratch::new()
        .with("server.ts", SOURCE)
        .with("toolvet.toml", format!("rules.description = \"off\"\n[server]\ncommand = {command}\n"))
}

fn start_probe(editor: &mut Editor<'_>) -> i64 {
    editor.send("workspace/executeCommand", json!({"command": "toolvet.probe"}))
}

fn progress(editor: &Editor<'_>) -> Vec<Value> {
    editor.received("$/progress").iter().map(|params| params["value"]["kind"].clone()).collect()
}

fn probed(scratch: &Scratch) -> Editor<'_> {
    let mut editor = Editor::new(scratch);
    editor.open("server.ts");
    let id = start_probe(&mut editor);
    assert_eq!(editor.reply_to(id)["error"], Value::Null);
    editor.wait_for_rules("server.ts", &["hidden-constraint"]);
    editor
}

#[test]
fn live_findings_land_on_the_source_and_follow_it_until_they_are_fixed() {
    let scratch = shop("probe-server", &["hidden-enum"]);
    let mut editor = probed(&scratch);
    editor.wait(|editor| {
        progress(editor).last() == Some(&json!("end")) && !editor.received("window/showMessage").is_empty()
    });
    assert_eq!(progress(&editor)[..2], ["begin", "report"]);

    editor.wait(|editor| !editor.shown("toolvet.toml").is_empty());
    let elsewhere = editor.shown("toolvet.toml");
    assert_eq!(editor.marked("toolvet.toml", &elsewhere[0]["range"]), "[server]");
    assert!(elsewhere[0]["message"].as_str().unwrap().starts_with("tool `get_order`: "));

    editor.replace("server.ts", "import", "// 😀\n\nimport");
    let finding = &editor.diagnostics("server.ts")[0];
    assert_eq!(
        (&finding["source"], editor.marked("server.ts", &finding["range"])),
        (&json!("toolvet probe"), "sort".into())
    );
    let position = editor.position("server.ts", "sort:");
    let hover = editor.ask("hover", "server.ts", json!({"position": position}));
    assert!(hover["contents"]["value"].as_str().unwrap().contains("Sent: tools/call {"));

    let fix = editor.actions("server.ts", "sort:")[0]["title"].as_str().unwrap().to_string();
    editor.act("server.ts", "sort:", &fix);
    assert!(editor.text("server.ts").contains("z.enum("));
    assert_eq!(editor.rules("server.ts"), [""; 0]);
}

#[test]
fn a_lens_probes_its_own_tool_alone() {
    let scratch = shop("probe-server", &["hidden-enum"]);
    let mut editor = Editor::new(&scratch);
    editor.open("server.ts");
    let command = editor.ask("codeLens", "server.ts", json!({}))[1]["command"].take();
    editor.request("workspace/executeCommand", command);
    editor.wait_for_rules("server.ts", &["hidden-constraint"]);
    editor.wait(|editor| !editor.received("window/showMessage").is_empty());
    let said = editor.received("window/showMessage")[0].to_string();
    assert!(said.contains("calls to `list_orders`") && said.contains("sandbox"), "{said}");
    assert!(editor.received("$/progress").iter().all(|step| !step.to_string().contains("get_order")));

    let arguments = json!([editor.uri("server.ts"), "absent"]);
    editor.request("workspace/executeCommand", json!({"command": "toolvet.probe", "arguments": arguments}));
    editor.wait(|editor| editor.received("window/showMessage").len() == 2);
    assert!(editor.received("window/showMessage")[1].to_string().contains("has no tool `absent`"));
    editor.replace("server.ts", "import", "\nimport");
    assert_eq!(editor.rules("server.ts"), ["hidden-constraint"]);
}

#[test]
fn a_client_without_lenses_probes_a_tool_through_an_action() {
    let scratch = shop("probe-server", &[]);
    let mut editor = Editor::with(&scratch, json!({}), &[""]);
    editor.open("server.ts");
    let action = editor.actions("server.ts", "list_orders").pop().unwrap();
    assert_eq!(action["command"]["arguments"][1], "list_orders");
}

#[test]
fn progress_on_the_token_of_the_client_ends_before_the_reply() {
    let cases = [
        (shop("probe-server", &["hidden-enum"]), false),
        (shop("transport-server", &["silent"]), true),
        (Scratch::new().with("toolvet.toml", "server.command = [\"./absent\"]"), false),
    ];
    for (scratch, is_cancelled) in cases {
        let mut editor = Editor::new(&scratch);
        let params = json!({"command": "toolvet.probe", "workDoneToken": "theirs"});
        let id = editor.send("workspace/executeCommand", params);
        if is_cancelled {
            editor.wait(|editor| !progress(editor).is_empty());
            editor.notify("$/cancelRequest", json!({"id": id}));
        }
        editor.reply_to(id);
        assert_eq!(progress(&editor).last(), Some(&json!("end")));
    }
}

#[test]
fn a_live_finding_can_be_ignored() {
    let scratch = shop("probe-server", &["hidden-enum"]);
    let mut editor = probed(&scratch);
    editor.act("server.ts", "sort:", "Ignore hidden-constraint");
    assert!(editor.text("toolvet.toml").contains("tool = \"list_orders\""));
    editor.wait_for_rules("server.ts", &[]);
}

#[test]
fn nothing_but_the_command_starts_the_server() {
    let scratch = shop("transport-server", &["pids=pids"]);
    let mut editor = Editor::new(&scratch);
    for name in ["server.ts", "toolvet.toml"] {
        editor.open(name);
        editor.replace(name, "\n", "\n\n");
        editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri(name)}}));
        editor.actions(name, "\n");
    }
    drop(editor);
    assert!(!scratch.path().join("pids").exists());
}

#[test]
fn a_server_that_is_missing_or_unnamed_is_an_error() {
    for (config, words) in [("", "`[server]`"), ("server.command = [\"./absent\"]", "absent")] {
        let scratch = Scratch::new().with("toolvet.toml", config);
        let mut editor = Editor::new(&scratch);
        let id = start_probe(&mut editor);
        let reply = editor.reply_to(id);
        assert!(reply["error"]["message"].as_str().unwrap().contains(words), "{reply}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn every_way_to_stop_a_probe_ends_its_server() {
    use std::time::{Duration, Instant};

    fn eventually(condition: impl Fn() -> bool) {
        let start = Instant::now();
        while !condition() {
            assert!(start.elapsed() < Duration::from_secs(20));
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    for way in ["$/cancelRequest", "window/workDoneProgress/cancel", "exit"] {
        let scratch = shop("transport-server", &["pids=pids", "silent", "ignore-eof"]);
        let mut editor = Editor::new(&scratch);
        let id = start_probe(&mut editor);
        editor.wait(|editor| !progress(editor).is_empty());
        let started = || std::fs::read_to_string(scratch.path().join("pids")).unwrap_or_default();
        eventually(|| started().ends_with('\n'));
        let second = start_probe(&mut editor);
        assert_eq!(editor.reply_to(second)["error"]["message"], "a probe is running already");

        let token = editor.received("$/progress")[0]["token"].clone();
        editor.notify(way, json!({"id": id, "token": token}));
        if way != "exit" {
            assert_eq!(editor.reply_to(id)["error"]["code"], -32800);
            editor.wait(|editor| progress(editor).contains(&json!("end")));
        }
        let is_gone = |id: &str| {
            std::fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z "))
        };
        eventually(|| started().lines().all(is_gone));
    }
}

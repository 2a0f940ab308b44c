//! A tool that is marked read-only is never asked to write.

use serde_json::{Value, json};

use crate::{calls_to, coverage, listing, probe, read_only};

/// Every call of a probe that may call it, of which there must be some.
fn calls(tool: Value) -> Vec<Value> {
    let scratch = listing(std::slice::from_ref(&tool)).with("data/keep.txt", "precious");
    let name = tool["name"].as_str().unwrap();
    probe(&scratch, &format!("--allow-tool {name}"), "tools=tools.json root=data");
    let calls = calls_to(&scratch, name);
    assert!(!calls.is_empty(), "{tool}");
    calls
}

#[test]
fn a_path_that_the_tools_own_text_saves_to_is_a_new_one() {
    let gets_the_file = |name, description, parameter: &str| {
        let tool = read_only(name, description, json!({ parameter: { "type": "string" } }), &[parameter]);
        json!(calls(tool)).to_string().contains("keep.txt")
    };
    assert!(!gets_the_file("get_attachment", "Get an attachment. It is saved to path.", "path"));
    assert!(!gets_the_file("get_chart", "Returns a chart. Writes the picture into the given file.", "file"));
    assert!(!gets_the_file("download_attachment", "Gets an attachment.", "path"));
    assert!(gets_the_file("read_file", "Returns a file. The output is in plain text.", "path"));
    assert!(gets_the_file("get_chart", "Returns a chart. It is saved to the cache.", "input_file"));
}

#[test]
fn a_member_that_writes_is_not_sent() {
    let members = json!({ "enum": ["clear", "show"] });
    for (name, schema) in [
        ("action", members.clone()),
        ("action", json!({ "enum": ["declutter", "show"] })),
        ("mode", json!({ "oneOf": [{ "const": "clear" }, { "const": "show" }] })),
        ("method", json!({ "enum": ["CLEAR", "show"] })),
        ("what", json!({ "type": "string", "description": "One of: clear, show." })),
        ("steps", json!({ "type": "array", "items": members, "default": ["clear"] })),
        ("options", json!({ "type": "object", "properties": { "then": members }, "required": ["then"] })),
    ] {
        let sent = json!(calls(read_only("todo_list", "Shows the list.", json!({ name: schema }), &[name])));
        let sent = sent.to_string().to_lowercase();
        assert!(sent.contains("show") && !sent.contains("clear") && !sent.contains("declutter"), "{sent}");
    }
}

#[test]
fn a_flag_that_writes_is_neither_set_nor_left_to_apply() {
    let properties = json!({
        "delete": { "type": "boolean" },
        "purge": { "type": ["boolean", "string"], "default": true },
        "dry_run": { "type": "boolean" },
        "once": { "type": "boolean", "description": "If true, removes each message that it returns." },
        "brief": { "type": "boolean" },
    });
    let sent = calls(read_only("get_messages", "Returns the messages.", properties, &[]));
    for call in &sent {
        let is_off = |name: &str| call[name].is_null() || call[name] == false;
        assert!(
            is_off("delete") && is_off("once") && call["purge"] == false && call["dry_run"] == true,
            "{call}"
        );
    }
    assert!(sent.iter().any(|call| call["brief"] == true));
}

#[test]
fn a_users_own_choice_is_sent_but_not_replayed_without_them() {
    let properties = json!({ "mode": { "enum": ["show", "clear"] }, "brief": { "type": "boolean" } });
    let scratch = listing(&[read_only("todo_list", "Shows the list.", properties, &["mode"])]);
    let clears = || calls_to(&scratch, "todo_list").into_iter().filter(|call| call["mode"] == "clear");
    probe(&scratch, "--arg todo_list.mode=clear --record run.jsonl", "tools=tools.json");
    assert!(clears().any(|call| call["brief"] == true));
    scratch.write("calls.log", "");
    probe(&scratch, "--replay run.jsonl", "tools=tools.json");
    assert_eq!(clears().count(), 0);
}

#[test]
fn a_write_that_is_admitted_anywhere_in_the_text_keeps_a_tool_from_being_called() {
    let scratch = listing(&[
        read_only("get_or_create_berth", "Returns the berth.", json!({}), &[]),
        read_only("get_report", "Shows the report. Drops and recreates its tables.", json!({}), &[]),
    ]);
    let run = probe(&scratch, "--format json", "tools=tools.json");
    assert_eq!(run.findings_of("wrong-effect-hint").len(), 2);
    assert!(
        calls_to(&scratch, "get_or_create_berth").is_empty() && calls_to(&scratch, "get_report").is_empty()
    );
}

#[test]
fn a_hint_is_believed_only_where_the_words_agree() {
    let scratch = listing(&[
        read_only("archive_list", "Send a list to the archive", json!({}), &[]),
        read_only("shred_list", "Shred a list.", json!({}), &[]),
        read_only("get_list", "Gets a list.", json!({}), &[]),
    ]);
    let run = probe(&scratch, "--format json", "tools=tools.json");
    for tool in ["archive_list", "shred_list"] {
        assert!(calls_to(&scratch, tool).is_empty(), "{tool}");
        assert!(coverage(&run, tool)["reason"].as_str().unwrap().contains("--allow-tool"));
    }
    assert_eq!(coverage(&run, "get_list")["status"], "ok");
}

#[test]
fn a_tool_whose_source_writes_is_not_called() {
    let tools = ["get_berth", "get_pier"].map(|name| read_only(name, "Gets it.", json!({}), &[]));
    let source = "import httpx\nfrom fastmcp import FastMCP\nmcp = FastMCP('harbour')\n\
                  @mcp.tool\ndef get_berth(): httpx.delete('https://harbour.example/berths/1')\n";
    let scratch = listing(&tools).with("requirements.txt", "fastmcp").with("server.py", source);
    let run = probe(&scratch, "--format json", "tools=tools.json");
    assert!(calls_to(&scratch, "get_berth").is_empty() && !calls_to(&scratch, "get_pier").is_empty());
    assert!(coverage(&run, "get_berth")["reason"].as_str().unwrap().contains("its code writes"));
}

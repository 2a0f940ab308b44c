//! `toolvet diff`. The verdict on each kind of change is tested in the core crate.

#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use support::Scratch;

fn list(description: &str, properties: Value) -> String {
    let schema = json!({"type": "object", "properties": properties});
    json!({"tools": [{"name": "find_book", "description": description, "inputSchema": schema}]}).to_string()
}

fn versions() -> Scratch {
    Scratch::new()
        .with("old.json", list("Finds a book. By title.", json!({"title": {"type": "string"}})))
        .with(
            "new.json",
            list(
                "Finds a book. By title or year.",
                json!({"title": {"type": "string"}, "year": {"type": "integer"}}),
            ),
        )
}

#[test]
fn only_a_breaking_change_fails() {
    let scratch = versions();
    assert_eq!(scratch.toolvet("diff old.json old.json").exits(0).stdout, "No changes.\n");
    scratch.toolvet("diff old.json new.json").exits(0);
    let expected = "\
tool `find_book`
  breaking    the parameter `year` was removed
  compatible  the description changed
              - By title or year.
              + By title.

2 changes: 1 breaking and 1 compatible.
";
    assert_eq!(scratch.toolvet("diff new.json old.json").exits(1).stdout, expected);
    assert_eq!(
        scratch.pipe("diff - new.json --reverse", scratch.read("old.json").as_bytes()).exits(1).stdout,
        expected
    );
    scratch.with("none.json", r#"{"tools": []}"#).toolvet("diff old.json none.json").exits(1);
}

#[test]
fn json_has_the_promised_fields() {
    let report = versions().toolvet("diff new.json old.json --format json").json();
    let change = json!({
        "subject": {"kind": "tool", "name": "find_book"},
        "pointer": "/inputSchema/properties/year",
        "breaking": true,
        "message": "the parameter `year` was removed",
    });
    assert_eq!((&report["version"], &report["changes"][0]), (&json!(1), &change));
    assert_eq!(report["changes"][1]["new"], "Finds a book. By title.");
}

#[test]
fn source_is_compared_with_a_saved_list() {
    let source = |year: &str| {
        format!(
            r#"import {{ McpServer }} from "@modelcontextprotocol/sdk/server/mcp.js";
            import {{ z }} from "zod";
            import {{ mystery }} from "elsewhere";
            const server = new McpServer({{ name: "books", version: "1" }});
            server.registerTool("find_book", {{ inputSchema: {{ year: {year} }} }}, async () => ({{ content: [] }}));"#
        )
    };
    let scratch = Scratch::new().with("server.ts", source("z.number()"));
    scratch.toolvet("export server.ts --output old.json").exits(0);
    for (year, code, breaking) in [("z.number().max(2100)", 1, json!(true)), ("mystery", 0, Value::Null)] {
        scratch.write("server.ts", source(year));
        assert_eq!(
            scratch.toolvet("diff old.json server.ts --format json").exits(code).json()["changes"][0]["breaking"],
            breaking
        );
    }
}

#[test]
fn hostile_text_stays_text() {
    let scratch = versions().with("new.json", list("\u{1b}[2J` <img src=x>\n# Title", json!({"`<b>": {}})));
    assert!(!scratch.toolvet("diff old.json new.json").stdout.contains('\u{1b}'));
    let markdown = scratch.toolvet("diff old.json new.json --format markdown").stdout;
    assert!(
        markdown.starts_with("## ❌ toolvet diff: breaking changes") && !markdown.contains("\n# Title"),
        "{markdown}"
    );
    assert!(markdown.contains("` <img src=x> ``") || markdown.contains("` <img src=x>``"), "{markdown}");
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let scratch = versions()
        .with("broken.json", r#"{"tools": [{"name": "a" "inputSchema": {}}]}"#)
        .with("empty/readme.txt", "");
    scratch.toolvet("diff old.json").refuses(&["nothing to compare"]);
    scratch.toolvet("diff old.json missing.json").refuses(&["missing.json"]);
    scratch.toolvet("diff old.json broken.json").refuses(&["syntax error"]);
    scratch.toolvet("diff old.json empty").refuses(&["found no tools"]);
    scratch.toolvet("diff - -").refuses(&["standard input"]);
    scratch.toolvet("diff old.json new.json -- true").exits(2);
}

#[test]
fn namesakes_are_paired_by_their_server() {
    let (pots, clays) = (list("Finds.", json!({"glaze": {}})), list("Finds.", json!({"colour": {}})));
    let scratch = Scratch::new()
        .with("old/pots.json", &pots)
        .with("new/pots.json", &pots)
        .with("new/clays.json", clays);
    assert!(scratch.toolvet("diff old new").exits(0).stdout.contains("1 compatible"));
}

#[test]
fn what_the_new_version_excludes_is_left_out_of_the_old() {
    let tools = list("Finds.", json!({}));
    let mut scratch = Scratch::new().with("new/toolvet.toml", "exclude = ['drafts/*']");
    for path in ["old/a.json", "old/drafts/b.json", "new/a.json", "new/drafts/b.json"] {
        scratch = scratch.with(path, &tools);
    }
    assert_eq!(scratch.toolvet("diff old new").exits(0).stdout, "No changes.\n");
}

#[test]
fn branches_that_register_one_name_are_one_tool() {
    let source = "\
from mcp.server.fastmcp import FastMCP
mcp = FastMCP('h')
def ask() -> make_type(): pass
if input():
    mcp.add_tool(ask, description='Reads.')
else:
    mcp.add_tool(ask, description='Sets.')
";
    let scratch = Scratch::new().with("src/server.py", source);
    assert_eq!(scratch.toolvet("diff src src").exits(0).stdout, "No changes.\n");
    let mut exported = scratch.toolvet("export src").json();
    let checked = scratch.pipe("check - --format json", exported.to_string().as_bytes());
    assert!(checked.findings_of("duplicate-name").is_empty());
    exported["tools"].as_array_mut().unwrap().remove(0);
    assert_eq!(scratch.pipe("diff src -", exported.to_string().as_bytes()).exits(0).stdout, "No changes.\n");
}

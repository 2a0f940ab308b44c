//! What needs a handler, in each language that has a reader.

use serde_json::{Value, json};

use crate::editor::Editor;
use crate::support::{Scratch, fixture};

/// Each has the tool `get_berth`, whose undescribed `zone` goes into the query of a GET.
pub const SERVERS: [&str; 4] = ["typescript/server.ts", "python/server.py", "go/main.go", "rust/src/main.rs"];

pub fn servers() -> Scratch {
    let manifests = [
        ("go/go.mod", "module example.invalid/harbour\n\nrequire github.com/mark3labs/mcp-go v0.58.0\n"),
        ("rust/Cargo.toml", "[dependencies]\nrmcp = \"3\"\n"),
    ];
    let scratch = Scratch::new().with_copy_of(&fixture("editor-languages"));
    manifests.into_iter().fold(scratch, |scratch, (name, text)| scratch.with(name, text))
}

#[test]
fn a_lens_and_a_hover_say_what_a_tool_costs_and_does() {
    let scratch = servers();
    let mut editor = Editor::new(&scratch);
    for name in SERVERS {
        editor.open(name);
        let lenses = editor.ask("codeLens", name, json!({}));
        let label = lenses[0]["command"]["title"].as_str().unwrap();
        assert!(label.contains(" tokens · GET /berths"), "{name}: {label}");
        assert!(editor.marked(name, &lenses[0]["range"]).contains("get_berth"));
        assert_eq!(lenses[1]["command"]["arguments"], json!([editor.uri(name), "get_berth"]));
        let hover = editor.ask("hover", name, json!({"position": editor.position(name, "get_berth")}));
        assert!(hover["contents"]["value"].as_str().unwrap().contains("\nDoes: GET /berths"), "{hover}");
    }
}

#[test]
fn a_parameter_leads_to_where_the_handler_reads_it() {
    let scratch = servers();
    let mut editor = Editor::new(&scratch);
    for name in SERVERS {
        editor.open(name);
        let declared = editor.position(name, "zone");
        let found = editor.ask("definition", name, json!({"position": declared}));
        assert_eq!(found[0]["uri"], editor.uri(name), "{name}");
        assert!(editor.marked(name, &found[0]["range"]).contains("zone"), "{name}: {found}");
        assert_eq!(found[0]["range"]["start"]["line"], editor.position(name, "https://")["line"], "{name}");
        let elsewhere = editor.position(name, "get_berth");
        assert_eq!(editor.ask("definition", name, json!({"position": elsewhere})), Value::Null);
    }
}

#[test]
fn workspace_symbols_cover_closed_files_and_unsaved_text() {
    let scratch = servers();
    let mut editor = Editor::new(&scratch);
    let search = |editor: &mut Editor<'_>, query: &str| {
        let found = editor.request("workspace/symbol", json!({"query": query}));
        found.as_array().unwrap().iter().map(|it| it["location"]["uri"].clone()).collect::<Vec<_>>()
    };
    editor.open(SERVERS[0]);
    assert_eq!(search(&mut editor, "GBerth").len(), 4);
    editor.replace(SERVERS[0], "get_berth", "get_pier");
    assert_eq!(search(&mut editor, "berth").len(), 3);
    assert_eq!(search(&mut editor, "pier"), [editor.uri(SERVERS[0])]);
}

#[test]
fn a_half_typed_go_or_rust_file_keeps_its_findings_and_takes_an_ignore_comment() {
    const RULE: &str = "missing-param-description";
    let scratch = servers();
    let mut editor = Editor::new(&scratch);
    for (name, good, broken) in
        [(SERVERS[2], "NewTool(", "NewTool((("), (SERVERS[3], "struct Args {", "struct Args {{ (")]
    {
        editor.open(name);
        let before = editor.rules(name);
        assert!(before.contains(&RULE.into()), "{name}: {before:?}");
        editor.replace(name, good, broken);
        let mut during = editor.rules(name);
        assert!(during.contains(&"syntax-error".into()), "{name}: {during:?}");
        during.retain(|rule| rule != "syntax-error");
        assert_eq!(during, before);
        editor.replace(name, broken, good);
        editor.act(name, "zone", &format!("Ignore {RULE}"));
        assert!(
            editor.text(name).contains("// toolvet-ignore") && !editor.rules(name).contains(&RULE.into())
        );
    }
}

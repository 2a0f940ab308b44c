//! The actions for missing descriptions.

use serde_json::json;

use crate::editor::Editor;
use crate::languages::{SERVERS, servers};
use crate::support::Scratch;

#[test]
fn a_gap_for_a_description_comes_with_its_imports_and_the_cursor() {
    let scratch = servers();
    let mut editor = Editor::new(&scratch);
    let forms = [".describe(\"", "Annotated[str, Field(description=\"", "mcp.Description(\"", "/// "];
    for (name, form) in SERVERS.into_iter().zip(forms) {
        editor.open(name);
        editor.act(name, "zone", "Add a description");
        let shown = editor.received("window/showDocument").pop().unwrap().clone();
        assert_eq!(shown["uri"], editor.uri(name));
        let before = json!({"start": {"line": 0, "character": 0}, "end": shown["selection"]["end"]});
        let (before, text) = (editor.marked(name, &before), editor.text(name));
        assert!(before.ends_with(form) && text[before.len()..].starts_with(['"', '\n']), "{before}^\n{text}");
        editor.set(name, &format!("{before}The harbour zone, by its letter.{}", &text[before.len()..]));
        assert!(
            !editor.rules(name).iter().any(|rule| rule.contains("description") || rule == "syntax-error")
        );
    }
    assert!(editor.text(SERVERS[1]).contains("from pydantic import Field\n"));
}

#[test]
fn a_client_that_cannot_move_the_cursor_gets_the_edit_alone() {
    let list = r#"{"tools": [{"name": "get_berth", "inputSchema": {"type": "object"}}]}"#;
    let scratch = Scratch::new().with("tools.json", list);
    let client = json!({"workspace": {"workspaceEdit": {"documentChanges": true}}});
    let mut editor = Editor::with(&scratch, client, &[""]);
    editor.open("tools.json");
    editor.act("tools.json", "get_berth", "Add a description");
    assert!(editor.text("tools.json").contains(r#""description": """#));
    assert!(editor.received("window/showDocument").is_empty());
}

fn with_tools(file: &str, zones: &[&str]) -> String {
    let tool = |(number, zone)| {
        format!("\n\n@mcp.tool()\ndef get_{file}{number}(zone: {zone}) -> None:\n    pass\n")
    };
    let imports = if zones.contains(&DESCRIBED) { IMPORTS } else { "" };
    format!("{imports}from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP(\"{file}\")\n")
        + &zones.iter().enumerate().map(tool).collect::<String>()
}

const IMPORTS: &str = "from typing import Annotated\nfrom pydantic import Field\n";
const DESCRIBED: &str = "Annotated[str, Field(description=\"The zone's letter.\")]";

#[test]
fn a_description_is_copied_to_each_namesake_that_has_none() {
    for (word, title) in
        [("letter", "Copy this description to 4 "), ("zone: str", "Copy `The zone's letter.` to 4 ")]
    {
        let scratch = Scratch::new()
            .with("a.py", with_tools("a", &[DESCRIBED, "str"]))
            .with("b.py", with_tools("b", &["str", "str", "str"]));
        let mut editor = Editor::new(&scratch);
        editor.open("a.py");
        editor.act("a.py", word, title);
        assert_eq!(["a.py", "b.py"].map(|name| editor.text(name).matches(DESCRIBED).count()), [2, 3]);
        assert_eq!(editor.text("b.py").matches("import Field").count(), 1);
    }
}

#[test]
fn no_description_is_picked_from_several_and_none_is_overwritten() {
    let other = DESCRIBED.replace("letter", "name");
    let scratch = Scratch::new().with("a.py", with_tools("a", &[DESCRIBED, &other, "str"]));
    let mut editor = Editor::new(&scratch);
    editor.open("a.py");
    assert!(editor.actions("a.py", "zone: str").iter().all(|it| !it["title"].to_string().contains("Copy")));
    editor.act("a.py", "letter", "Copy this description to 1 ");
    assert_eq!([DESCRIBED, &other].map(|form| editor.text("a.py").matches(form).count()), [2, 1]);
}

//! Hover, symbols and completion.

use serde_json::{Value, json};

use crate::editor::Editor;
use crate::{FILES, JSON, PROSE, project};

fn at(editor: &mut Editor<'_>, method: &str, name: &str, word: &str) -> Value {
    let position = editor.position(name, word);
    editor.ask(method, name, json!({"position": position}))
}

#[test]
fn hover_has_a_few_lines_on_the_rule_or_the_tool() {
    let scratch = project();
    let mut editor = Editor::new(&scratch);
    for name in FILES {
        editor.open(name);
        let mut hover =
            |word: &str| at(&mut editor, "hover", name, word)["contents"]["value"].as_str().map(String::from);
        let rule = hover(PROSE).unwrap();
        assert!(rule.ends_with("`toolvet explain prose-enum`.") && rule.lines().count() == 1, "{rule}");
        assert_eq!(hover("readOnlyHint"), None);
        let tool = hover("list_notes").unwrap();
        assert!(tool.starts_with("```text\ntool list_notes(state"), "{tool}");
        assert!(tool.contains(": string)\nSays: Lists the notes"), "{tool}");
        assert!(tool.contains("\nCosts: an estimated ") && tool.lines().count() <= 6, "{tool}");
    }
}

#[test]
fn a_description_stays_text_in_a_hover_with_or_without_markdown() {
    let scratch = project().with("tools.json", JSON.replace("Lists the", "\\n```\\n# Lists the"));
    let (mut editor, mut plain) = (Editor::new(&scratch), Editor::with(&scratch, json!({}), &[""]));
    for (editor, kind, fences) in [(&mut editor, "markdown", 2), (&mut plain, "plaintext", 0)] {
        editor.open("tools.json");
        let contents = at(editor, "hover", "tools.json", "list_notes")["contents"].take();
        assert_eq!(contents["kind"], kind);
        let lines = contents["value"].as_str().unwrap().lines();
        assert_eq!(lines.filter(|line| line.starts_with(['`', '#'])).count(), fences, "{contents}");
    }
}

#[test]
fn each_tool_is_a_symbol() {
    let scratch = project();
    let (mut editor, mut plain) = (Editor::new(&scratch), Editor::with(&scratch, json!({}), &[]));
    for name in FILES {
        editor.open(name);
        let symbols = editor.ask("documentSymbol", name, json!({}));
        let [symbol] = &symbols.as_array().unwrap()[..] else { panic!("{symbols}") };
        assert_eq!(symbol["name"], "list_notes");
        assert_eq!(editor.marked(name, &symbol["selectionRange"]).trim_matches('"'), "list_notes");
        assert!(editor.marked(name, &symbol["range"]).contains("list_notes"));
        plain.open(name);
        assert_eq!(plain.ask("documentSymbol", name, json!({}))[0]["location"]["range"], symbol["range"]);
    }
}

#[test]
fn completion_knows_fields_hints_keywords_and_values() {
    let scratch = project();
    let mut editor = Editor::new(&scratch);
    let cases = [
        ("tools.json", "\"inputSchema\"", "\"ou^\" \"inputSchema\"", "\"outputSchema\": ", "name"),
        ("tools.json", "true }", "true, \"^\" }", "\"destructiveHint\": ", "readOnlyHint"),
        ("tools.json", "\"type\": \"string\",", "\"type\": \"string\", ^", "\"maxLength\": ", "inputSchema"),
        ("tools.json", "\"string\"", "\"in^\"", "\"integer\"", "type"),
        (FILES[4], "    annotations", "    ti^\n    annotations", "title: ", "annotations"),
        (FILES[4], "type: string", "type: string\n          format: ^", "date-time", "string"),
        (FILES[4], "Hint: true", "Hint: ^", "false", "title"),
    ];
    for (name, old, typed, offered, withheld) in cases {
        editor.set(name, &scratch.read(name));
        editor.diagnostics(name);
        editor.replace(name, old, typed);
        let position = editor.position(name, "^");
        editor.replace(name, "^", "");
        let items = editor.ask("completion", name, json!({"position": position}));
        let items = items.as_array().unwrap_or_else(|| panic!("nothing at {typed}"));
        assert!(items.iter().any(|item| item["textEdit"]["newText"] == offered), "{typed}: {items:#?}");
        assert!(items.iter().all(|item| item["label"] != withheld), "{typed}");
    }
    assert_eq!(at(&mut editor, "completion", FILES[4], "state:"), json!([]));
    editor.set("other.json", r#"{"tools": [{"": 1}]}"#);
    assert_eq!(at(&mut editor, "completion", "other.json", "\": 1"), Value::Null);
}

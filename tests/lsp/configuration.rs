use serde_json::json;

use crate::editor::{Editor, capabilities};
use crate::support::Scratch;
use crate::{FILES, JSON, project};

const CONFIG: &str = "toolvet.toml";

fn write_config(editor: &mut Editor<'_>, text: &str) {
    editor.scratch.write(CONFIG, text);
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": editor.uri(CONFIG), "type": 2}]}),
    );
}

#[test]
fn it_reloads_and_shows_its_errors_while_the_last_good_one_applies() {
    let scratch = project();
    let mut editor = Editor::new(&scratch);
    editor.open("tools.json");
    assert_eq!(editor.diagnostics("tools.json")[0]["severity"], 2);
    write_config(&mut editor, "[rules]\nprose-enum = \"error\"\n");
    editor.wait(|editor| editor.shown("tools.json")[0]["severity"] == 1);

    write_config(&mut editor, "[rules]\nprose-enun = \"off\"\n");
    editor.wait_for_rules(CONFIG, &["problem"]);
    let error = &editor.shown(CONFIG)[0];
    assert_eq!(editor.marked(CONFIG, &error["range"]), "prose-enun");
    assert!(error["message"].as_str().unwrap().contains("did you mean `prose-enum`"));
    assert_eq!(editor.shown("tools.json")[0]["severity"], 1);

    write_config(&mut editor, "exclude = [\"*.json\"]\n");
    editor.wait_for_rules(CONFIG, &[]);
    editor.wait_for_rules("tools.json", &[]);
}

#[test]
fn an_ignore_is_unused_only_if_the_whole_project_does_not_need_it() {
    let entries =
        "[[ignore]]\nrule = \"prose-enum\"\npath = \"*.py\"\n\n[[ignore]]\nrule = \"hidden-text\"\n";
    let scratch = project().with(CONFIG, entries);
    let mut editor = Editor::new(&scratch);
    editor.open(FILES[0]);
    editor.open(CONFIG);
    let shown = editor.diagnostics(CONFIG);
    let [unused] = &shown[..] else { panic!("{shown:#?}") };
    assert_eq!(editor.marked(CONFIG, &unused["range"]), "\"hidden-text\"");
}

#[test]
fn a_baseline_applies_and_a_missing_one_is_said() {
    let scratch = project().with(CONFIG, "baseline = \"accepted.json\"\n");
    let mut editor = Editor::new(&scratch);
    editor.open(FILES[0]);
    editor.wait_for_rules(CONFIG, &["problem"]);
    crate::check_all(&scratch, "--update-baseline").exits(0);
    editor.replace(FILES[0], "import", "\nimport");
    editor.wait_for_rules(CONFIG, &[]);
    for name in FILES {
        editor.open(name);
        assert_eq!(editor.rules(name), [""; 0]);
    }
}

#[test]
fn each_workspace_folder_has_its_own() {
    let server = project().read(FILES[0]);
    let scratch = Scratch::new()
        .with("a/toolvet.toml", "rules.prose-enum = \"off\"")
        .with("a/tools.json", JSON)
        .with("b/tools.json", JSON);
    let scratch = scratch.with("c/one.ts", &server).with("c/two.ts", &server);
    let mut editor = Editor::with(&scratch, capabilities(), &["a", "b"]);
    for name in ["a/tools.json", "b/tools.json", "c/one.ts"] {
        editor.open(name);
    }
    assert_eq!(editor.rules("a/tools.json"), [""; 0]);
    assert_eq!(editor.rules("b/tools.json"), ["prose-enum"]);
    assert_eq!((editor.rules("c/one.ts").len(), editor.shown("c/two.ts").len()), (1, 0));

    let event = json!({"added": [{"uri": editor.uri("c"), "name": "c"}], "removed": []});
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    editor.wait(|editor| !editor.shown("c/two.ts").is_empty());
}

#[test]
fn a_client_that_cannot_be_told_to_pull_again_is_pushed_to() {
    let scratch = project();
    let mut editor = Editor::with(&scratch, json!({"textDocument": {"diagnostic": {}}}), &[""]);
    assert!(editor.offered["diagnosticProvider"].is_null());
    editor.open("tools.json");
    assert_eq!(editor.rules("tools.json"), ["prose-enum"]);
    write_config(&mut editor, "rules.prose-enum = \"off\"");
    editor.wait_for_rules("tools.json", &[]);
}

#[test]
fn a_nested_one_holds_while_files_outside_its_folder_are_open() {
    let (outer, inner) = (FILES[0], "typescript/drafts/server.ts");
    let server = project().read(outer);
    let drafts = server
        .replace("list_notes", "list_drafts")
        .replace("notes in the notebook, newest first", "unsent drafts");
    for import in ["", "import \"./drafts/server.js\";\n"] {
        let scratch = project()
            .with(outer, format!("{import}{server}"))
            .with(inner, &drafts)
            .with("typescript/drafts/toolvet.toml", "rules.prose-enum = \"off\"");
        let mut editor = Editor::new(&scratch);
        editor.open(outer);
        assert_eq!(editor.rules(outer), ["prose-enum"]);
        if import.is_empty() {
            assert_eq!(editor.shown(inner).len(), 0);
        }
        editor.open(inner);
        editor.ask("documentSymbol", outer, json!({}));
        assert_eq!(editor.rules(inner), [""; 0], "{import}");
    }
}

use serde_json::json;

use crate::editor::{Editor, capabilities};
use crate::support::Scratch;
use crate::{FILES, JSON, PROSE, project};

/// One editor that gets each edit at once, and one that asks for it once it is chosen.
fn editors(scratch: &Scratch) -> [Editor<'_>; 2] {
    let mut resolving = capabilities();
    resolving["textDocument"]["codeAction"] =
        json!({"dataSupport": true, "resolveSupport": {"properties": ["edit"]}});
    [Editor::new(scratch), Editor::with(scratch, resolving, &[""])]
}

#[test]
fn a_fix_is_the_one_that_the_command_line_makes() {
    let scratch = project();
    FILES.iter().for_each(|name| scratch.write(name, scratch.read(name).replace('\n', "\r\n")));
    let mut editor = Editor::new(&scratch);
    for name in FILES {
        editor.open(name);
        editor.act(name, PROSE, "Add an enum");
        assert_eq!(editor.rules(name), [""; 0], "{}", editor.text(name));
    }
    crate::check_all(&scratch, "--fix --unsafe-fixes").exits(0);
    FILES.iter().for_each(|name| assert_eq!(editor.text(name), scratch.read(name)));
}

#[test]
fn a_withheld_fix_is_not_offered() {
    let shared = "tools:\n\
        - {name: get_a, inputSchema: {type: object, properties: {state: &it {type: string, description: 'One of: up, down'}}}}\n\
        - {name: get_b, inputSchema: {type: object, properties: {state: *it}}}\n";
    let scratch = project().with("shared.yaml", shared);
    let mut editor = Editor::new(&scratch);
    editor.open("shared.yaml");
    let titles: Vec<_> =
        editor.actions("shared.yaml", "up, down").iter().map(|it| it["title"].clone()).collect();
    assert!(
        titles.contains(&json!("Ignore prose-enum here")) && !titles.contains(&json!("Add an enum")),
        "{titles:?}"
    );
}

#[test]
fn fix_all_makes_the_safe_fixes_only() {
    let hidden = JSON.replace("Lists the", "Lists\u{202E} the").replace("One of", "One\u{202E} of");
    let scratch = project().with("hidden.json", &hidden);
    for mut editor in editors(&scratch) {
        editor.open("hidden.json");
        let mut only = |kind: &str| {
            let start = json!({"line": 0, "character": 0});
            let params = json!({"range": {"start": start, "end": start}, "context": {"diagnostics": [], "only": [kind]}});
            editor.ask("codeAction", "hidden.json", params).as_array().unwrap().len()
        };
        assert_eq!(
            [only("source"), only("source.fixAll"), only("source.fix"), only("quickfix")],
            [1, 1, 0, 0]
        );
        editor.act("hidden.json", "{", "Apply all");
        assert_eq!(editor.text("hidden.json"), JSON);
    }
}

#[test]
fn fix_all_of_a_rule_makes_its_unsafe_fixes_in_this_file_alone() {
    let scratch = project();
    let second = "side: z.string().describe(\"The\u{202E} side. One of: port, aft.\"),\n      state:";
    let source = scratch.read(FILES[0]).replacen("state:", second, 1);
    let scratch =
        scratch.with(FILES[0], &source).with("typescript/other.ts", source.replace("notes", "drafts"));
    for mut editor in editors(&scratch) {
        editor.open(FILES[0]);
        editor.act(FILES[0], PROSE, "Fix all prose-enum in this file (unsafe)");
        let text = editor.text(FILES[0]);
        assert!(text.matches("z.enum(").count() == 2 && text.contains('\u{202E}'), "{text}");
        assert!(!editor.text("typescript/other.ts").contains("z.enum("));
    }
}

#[test]
fn a_client_that_only_says_that_it_creates_files_can_turn_a_rule_off() {
    let scratch = project();
    let client = json!({"workspace": {"workspaceEdit": {"resourceOperations": ["create"]}}});
    let mut editor = Editor::with(&scratch, client, &[""]);
    editor.open(FILES[0]);
    editor.act(FILES[0], PROSE, "Turn off prose-enum");
    assert_eq!(editor.text("toolvet.toml"), "[rules]\nprose-enum = \"off\"\n");
}

#[test]
fn ignore_here_writes_a_comment_where_it_changes_no_text() {
    let scratch = project();
    for mut editor in editors(&scratch) {
        for (name, line_below) in [
            (FILES[0], "state:"),
            (FILES[1], "state:"),
            (FILES[3], "\"state\""),
            (FILES[4], "description: |"),
        ] {
            editor.open(name);
            editor.act(name, PROSE, "Ignore prose-enum here");
            assert_eq!(editor.rules(name), [""; 0]);
            let text = editor.text(name);
            let (_, below) = text.split_once(" toolvet-ignore: prose-enum\n").unwrap();
            assert!(below.trim_start().starts_with(line_below), "{text}");
        }
    }
}

#[test]
fn ignore_here_in_plain_json_makes_a_configuration() {
    let scratch = project();
    let mut editor = Editor::new(&scratch);
    editor.open("tools.json");
    editor.wait_for_rules("tools.json", &["prose-enum"]);
    editor.act("tools.json", PROSE, "Ignore prose-enum here");
    editor.wait_for_rules("tools.json", &[]);
    scratch.write("toolvet.toml", editor.text("toolvet.toml"));
    assert!(scratch.toolvet("check --format json").findings_of("unused-ignore").is_empty());
    let left = crate::check_all(&scratch, "--format json").findings();
    assert_eq!(left.len(), FILES.len() - 1);
    assert!(left.iter().all(|finding| finding["location"]["path"] != "tools.json"));
}

#[test]
fn turning_a_rule_off_keeps_the_rest_of_the_configuration() {
    let cases = [
        (
            "# Ours.\r\nfail-on = \"info\"\r\n",
            "# Ours.\r\nfail-on = \"info\"\r\n\r\n[rules]\r\nprose-enum = \"off\"\r\n",
        ),
        ("[rules]\nprose-enum = \"error\" # Why.\n", "[rules]\nprose-enum = \"off\" # Why.\n"),
        ("rules = { prose-enum = { level = \"info\" } }\n", "rules = { prose-enum = { level = \"off\" } }\n"),
    ];
    for (before, after) in cases {
        let scratch = project().with("toolvet.toml", before);
        let mut editor = Editor::new(&scratch);
        editor.open(FILES[0]);
        editor.wait_for_rules(FILES[0], &["prose-enum"]);
        editor.act(FILES[0], PROSE, "Turn off prose-enum");
        assert_eq!(editor.text("toolvet.toml"), after);
        editor.wait_for_rules(FILES[0], &[]);
    }
}

#[test]
fn an_action_for_an_older_text_is_refused() {
    let scratch = project();
    let [_, mut editor] = editors(&scratch);
    editor.open(FILES[0]);
    let action =
        editor.actions(FILES[0], PROSE).into_iter().find(|action| action.get("data").is_some()).unwrap();
    editor.replace(FILES[0], "import", "\nimport");
    let id = editor.send("codeAction/resolve", action);
    assert_eq!(editor.reply_to(id)["error"]["code"], -32801);
}

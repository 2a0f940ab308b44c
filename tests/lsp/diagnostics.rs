use serde_json::{Value, json};

use crate::editor::{Editor, capabilities, rules};
use crate::{FILES, JSON, PROSE, project};

const SERVER: &str = FILES[0];
const SCHEMAS: &str = "typescript/schemas.ts";
const STATE: &str = r#"z.string().describe("🗂️ One of: open, closed, archived.")"#;

/// A finding of the command line, in the terms of a client that counts in `encoding`.
fn expected(finding: &Value, text: &str, encoding: &str) -> Value {
    let number = |key: &str| finding["location"][key].as_u64().unwrap() as usize - 1;
    let position = |line: &str, column: &str| {
        let before: String = text.lines().nth(number(line)).unwrap().chars().take(number(column)).collect();
        let units = match encoding {
            "utf-8" => before.len(),
            "utf-16" => before.encode_utf16().count(),
            _ => before.chars().count(),
        };
        json!({"line": number(line), "character": units})
    };
    let range = json!({"start": position("line", "column"), "end": position("endLine", "endColumn")});
    let severity =
        ["error", "warning", "", "info"].iter().position(|level| finding["level"] == *level).unwrap() + 1;
    json!([finding["rule"], severity, range, finding["message"]])
}

#[test]
fn agrees_with_the_command_line_in_every_encoding_and_line_end() {
    for (encoding, newline) in [("utf-8", "\r\n"), ("utf-16", "\r\n"), ("utf-16", "\n"), ("utf-32", "\n")] {
        let scratch = project().with("toolvet.toml", "[rules]\nmissing-output-schema = \"info\"\n");
        FILES.iter().for_each(|name| scratch.write(name, scratch.read(name).replace('\n', newline)));
        let findings = crate::check_all(&scratch, "--format json").findings();
        let mut client = capabilities();
        client["general"] = json!({"positionEncodings": ["utf-7", encoding]});
        let mut editor = Editor::with(&scratch, client, &[""]);
        assert_eq!(editor.offered["positionEncoding"], encoding);
        for name in FILES {
            editor.open(name);
            let brief = |item: &Value| {
                json!([
                    item["code"],
                    item["severity"],
                    item["range"],
                    item["message"].as_str().unwrap().lines().next()
                ])
            };
            let shown: Vec<Value> = editor.diagnostics(name).iter().map(brief).collect();
            let own = findings.iter().filter(|finding| finding["location"]["path"] == name);
            assert_eq!(
                shown,
                own.map(|finding| expected(finding, &scratch.read(name), encoding)).collect::<Vec<_>>()
            );
            assert!(shown.iter().any(|item| item[0] == "prose-enum"), "{name}: {shown:#?}");
        }
    }
}

#[test]
fn rapid_edits_never_leave_stale_findings() {
    let scratch = project();
    let mut editor = Editor::new(&scratch);
    for name in [SERVER, FILES[2]] {
        // The text of each version says whether it has the finding, and on which line.
        let text = |version: usize| {
            let flawed = "\n".repeat(version) + &scratch.read(name);
            if version.is_multiple_of(3) {
                flawed.replace("One of: open, closed, archived", "The state to list")
            } else {
                flawed
            }
        };
        let first_line = editor.position(name, PROSE)["line"].as_u64().unwrap();
        for version in 1..=300 {
            editor.set(name, &text(version));
            if version % 50 == 0 {
                editor.diagnostics(name);
            }
        }
        let pushes = editor.received("textDocument/publishDiagnostics");
        let own: Vec<_> = pushes.iter().filter(|push| push["uri"] == editor.uri(name)).collect();
        assert!(own.is_sorted_by_key(|push| push["version"].as_u64()));
        for push in own {
            let version = push["version"].as_u64().unwrap();
            let lines: Vec<_> = push["diagnostics"]
                .as_array()
                .unwrap()
                .iter()
                .map(|item| item["range"]["start"]["line"].as_u64())
                .collect();
            assert_eq!(lines, Vec::from_iter((version % 3 != 0).then_some(Some(first_line + version))));
        }
    }
}

#[test]
fn a_setting_hides_advice() {
    let scratch = project().with("toolvet.toml", "rules.prose-enum = \"info\"\n");
    let mut editor = Editor::new(&scratch);
    editor.open(SERVER);
    assert_eq!(editor.diagnostics(SERVER)[0]["severity"], 4);
    for (shows, expected) in [(false, &[][..]), (true, &["prose-enum"])] {
        editor.notify(
            "workspace/didChangeConfiguration",
            json!({"settings": {"toolvet": {"showAdvice": shows}}}),
        );
        editor.wait_for_rules(SERVER, expected);
    }
}

fn with_shared_schema() -> crate::support::Scratch {
    let scratch =
        project().with(SCHEMAS, format!("import {{ z }} from \"zod\";\n\nexport const state = {STATE};\n"));
    let server = scratch.read(SERVER).replace(STATE, "state");
    scratch.with(SERVER, format!("import {{ state }} from \"./schemas.js\";\n{server}"))
}

#[test]
fn an_unsaved_shared_schema_refreshes_the_files_that_use_it() {
    let scratch = with_shared_schema();
    let mut editor = Editor::new(&scratch);
    editor.open(SERVER);
    editor.wait_for_rules(SCHEMAS, &["prose-enum"]);
    editor.replace(SERVER, "({ state }) => ({ content", "({ state, other }) => ({ _meta: { other }, content");
    editor.replace(
        SERVER,
        "state: state,",
        r#"state, other: state.describe("Another state. Defaults to 'open'."),"#,
    );
    assert_eq!(editor.rules(SERVER), [""; 0]);

    editor.replace(
        SCHEMAS,
        STATE,
        r#"z.enum(["open", "closed"]).default("closed").describe("The state to list.")"#,
    );
    editor.wait_for_rules(SCHEMAS, &[]);
    editor.wait_for_rules(SERVER, &["description-contradicts-schema"]);
    let related = &editor.shown(SERVER)[0]["relatedInformation"][0]["location"];
    assert_eq!(related["uri"], editor.uri(SCHEMAS));
    assert!(editor.marked(SCHEMAS, &related["range"]).contains("closed"));

    editor.close(SCHEMAS);
    editor.wait_for_rules(SCHEMAS, &["prose-enum"]);
    editor.close(SERVER);
    editor.wait_for_rules(SCHEMAS, &[]);
}

#[test]
fn a_client_that_pulls_is_asked_to_pull_again_and_is_not_pushed_to() {
    let scratch = with_shared_schema();
    let client =
        json!({"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": true}}});
    let mut editor = Editor::with(&scratch, client, &[""]);
    assert_eq!(editor.offered["diagnosticProvider"]["interFileDependencies"], true);
    let pull = |editor: &mut Editor<'_>| {
        rules(editor.ask("diagnostic", SCHEMAS, json!({}))["items"].as_array().unwrap())
    };
    editor.open(SERVER);
    editor.wait_for_rules(SCHEMAS, &["prose-enum"]);
    editor.open(SCHEMAS);
    assert_eq!(pull(&mut editor), ["prose-enum"]);
    editor.wait_for_rules(SCHEMAS, &[]);

    editor.replace(SERVER, "state: state,", "");
    editor.wait(|editor| !editor.received("workspace/diagnostic/refresh").is_empty());
    assert_eq!(pull(&mut editor), [""; 0]);
    assert!(
        editor
            .received("textDocument/publishDiagnostics")
            .iter()
            .all(|push| push["uri"] != editor.uri(SERVER))
    );
}

#[test]
fn a_file_with_no_definitions_gets_nothing() {
    let scratch = with_shared_schema();
    let mut editor = Editor::new(&scratch);
    editor.open(SERVER);
    let broken = [
        ("data.json", "{\"name\": \"x\", "),
        ("ci.yaml", "steps: [a,\n  b: }"),
        ("typescript/util.ts", "export const = ;"),
        ("python/util.py", "def broken(:\n"),
        ("Cargo.toml", "[package"),
        ("typescript/node_modules/other/tools.json", JSON),
    ];
    for (name, text) in broken {
        editor.set(name, text);
        assert_eq!(editor.rules(name), [""; 0], "{name}");
    }
}

#[test]
fn a_half_typed_file_keeps_its_last_good_findings_in_place() {
    let scratch = project();
    let mut editor = Editor::new(&scratch);
    let breaks = [
        ("  \"list", "  (\n\n  \"list"),
        ("def list", "x = (\n\ndef list"),
        ("\"name\"", "\"ti\n\n\"name\""),
        ("\"name\"", "[{\n\"name\""),
        ("    inputSchema", "    title: \"\n\n    inputSchema"),
    ];
    for (name, (good, broken)) in FILES.into_iter().zip(breaks) {
        editor.open(name);
        let before = editor.diagnostics(name);
        let marked = editor.marked(name, &before[0]["range"]);
        editor.replace(name, good, broken);
        let during = editor.diagnostics(name);
        assert_eq!(
            (&during[0]["code"], editor.marked(name, &during[0]["range"])),
            (&json!("prose-enum"), marked)
        );
        assert!(
            during.len() > 1 && rules(&during[1..]).iter().all(|rule| rule == "syntax-error"),
            "{name}: {during:#?}"
        );
        assert!(
            editor
                .actions(name, PROSE)
                .iter()
                .all(|action| action["title"].as_str().unwrap().starts_with("Turn off"))
        );
        editor.replace(name, broken, good);
        assert_eq!(editor.diagnostics(name), before);
        editor.set(name, "");
        assert_eq!(editor.rules(name), [""; 0]);
    }
}

#[test]
fn a_half_typed_file_keeps_the_findings_in_what_it_imports_even_when_saved() {
    let scratch = with_shared_schema();
    let mut editor = Editor::new(&scratch);
    editor.open(SERVER);
    editor.wait_for_rules(SCHEMAS, &["prose-enum"]);
    editor.replace(SERVER, "registerTool(", "registerTool((");
    assert_eq!(editor.rules(SERVER), ["syntax-error"]);
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri(SERVER)}}));
    assert_eq!(editor.ask("documentSymbol", SERVER, json!({}))[0]["name"], "list_notes");
    editor.open(SCHEMAS);
    assert_eq!(editor.rules(SCHEMAS), ["prose-enum"]);
}

#[test]
fn a_broken_file_does_not_freeze_the_rest_of_its_package() {
    let scratch = project();
    let other = "typescript/other.ts";
    let mut editor = Editor::new(&scratch);
    editor.set(
        other,
        &scratch
            .read(SERVER)
            .replace("list_notes", "list_drafts")
            .replace("notes in the notebook, newest first", "unsent drafts"),
    );
    editor.open(SERVER);
    editor.diagnostics(SERVER);
    editor.replace(SERVER, "registerTool(", "registerTool((");
    editor.diagnostics(SERVER);
    editor.replace(other, "One of: open, closed, archived", "The state to list");
    assert_eq!(editor.rules(other), [""; 0]);
    assert_eq!(editor.rules(SERVER), ["prose-enum", "syntax-error"]);
}

#[test]
fn a_file_that_changes_on_disk_is_read_again() {
    let scratch = with_shared_schema();
    let mut editor = Editor::with(
        &scratch,
        json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}}),
        &[""],
    );
    editor.open(SERVER);
    editor.wait_for_rules(SCHEMAS, &["prose-enum"]);
    editor.wait(|editor| !editor.received("client/registerCapability").is_empty());
    scratch.write(
        SCHEMAS,
        scratch.read(SCHEMAS).replace("z.string()", r#"z.enum(["open", "closed", "archived"])"#),
    );
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": editor.uri(SCHEMAS), "type": 2}]}),
    );
    editor.wait_for_rules(SCHEMAS, &[]);
}

#[test]
fn an_open_file_that_a_check_passes_over_is_linted_apart_from_its_package() {
    let names = ["typescript/.mcp/server.ts", "typescript/dist/server.ts", "typescript/built.ts"];
    let scratch = project().with(".gitignore", "dist/\nbuilt.ts\n");
    let mut editor = Editor::new(&scratch);
    editor.open(SERVER);
    for name in names {
        scratch.write(name, scratch.read(SERVER));
        editor.open(name);
        assert_eq!(editor.rules(name), ["prose-enum"], "{name}");
        editor.replace(SERVER, "import", "\nimport");
        assert_eq!(editor.rules(SERVER), ["prose-enum"], "{name}");
        editor.close(name);
        editor.wait_for_rules(name, &[]);
    }
}

#[test]
fn a_large_server_gets_findings_about_its_handlers_after_an_edit_too() {
    let tool = |number| format!("@mcp.tool\ndef moor_{number}(pier: int):\n    return pier\n");
    let code =
        format!("from fastmcp import FastMCP\nmcp = FastMCP('a')\n{}", (0..25).map(tool).collect::<String>());
    let scratch = crate::support::Scratch::new().with("server.py", code);
    let mut editor = Editor::new(&scratch);
    let is_unused =
        |editor: &Editor<'_>| rules(&editor.shown("server.py")).iter().any(|it| it == "unused-param");
    editor.open("server.py");
    editor.wait(|editor| !editor.shown("server.py").is_empty());
    editor.replace("server.py", "return pier", "return 0");
    editor.wait(is_unused);
    let pushes = editor.received("textDocument/publishDiagnostics");
    let edited = pushes.iter().filter(|push| push.to_string().contains("\"version\":2"));
    assert_eq!(
        edited.map(|push| push.to_string().contains("unused-param")).collect::<Vec<_>>(),
        [false, true]
    );
    editor.replace("server.py", "return 0", "return pier");
    editor.wait(|editor| !is_unused(editor));
}

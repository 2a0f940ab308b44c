//! Bad input, and the ways out.

use std::path::Path;

use serde_json::{Value, json};

use crate::connection::{Connection, did_open, frame};
use crate::editor::Editor;
use crate::support::{BINARY, Scratch};
use crate::{FILES, JSON, PROSE, project};

fn framed(body: &[u8]) -> Vec<u8> {
    [format!("content-length: {}\r\nContent-Type: text/plain\r\n\r\n", body.len()).as_bytes(), body].concat()
}

#[test]
fn a_malformed_message_costs_one_request() {
    let scratch = project();
    let mut editor = Editor::new(&scratch);
    let cases: [(&[u8], Value, i64); 7] = [
        (b"{\"id\": 1, ", Value::Null, -32700),
        (b"", Value::Null, -32700),
        (b"\xff\xfe", Value::Null, -32700),
        (b"[]", Value::Null, -32600),
        (br#"{"jsonrpc": "2.0", "id": "a", "method": 7}"#, json!("a"), -32600),
        (
            br#"{"jsonrpc": "2.0", "id": "b", "method": "textDocument/hover", "params": {}}"#,
            json!("b"),
            -32602,
        ),
        (br#"{"jsonrpc": "2.0", "id": "c", "method": "$/unknown"}"#, json!("c"), -32601),
    ];
    for (body, id, code) in cases {
        editor.connection.write(&framed(body)).unwrap();
        assert_eq!(editor.reply_to(id)["error"]["code"], code);
    }
    editor.connection.write(b"Content-Length: many\r\n\r\nnoise").unwrap();
    editor.notify("textDocument/didChange", json!({"textDocument": 1}));
    editor.open("tools.json");
    assert_eq!(editor.rules("tools.json"), ["prose-enum"]);
    let nowhere = json!({"position": {"line": 4_000_000_000_u32, "character": 4_000_000_000_u32}});
    for name in ["tools.json", "not open.json"] {
        assert_eq!(editor.ask("hover", name, nowhere.clone()), Value::Null);
        assert_eq!(editor.ask("completion", name, nowhere.clone()), Value::Null);
    }
}

#[test]
fn half_a_surrogate_pair_does_not_lose_the_edit() {
    let scratch = project();
    let mut editor = Editor::new(&scratch);
    let message = frame(did_open(&editor.uri("tools.json"), &JSON.replace("newest", "HALF__")));
    editor
        .connection
        .write(String::from_utf8(message).unwrap().replace("HALF__", "\\ud83d").as_bytes())
        .unwrap();
    editor.wait(|editor| !editor.shown("tools.json").is_empty());
}

#[test]
fn a_file_past_a_limit_says_so_and_the_server_goes_on() {
    let scratch = project();
    let mut editor = Editor::new(&scratch);
    let huge = format!("{}// {}", scratch.read(FILES[0]), "x".repeat(9 << 20));
    let deep = JSON.replace("\"object\"", &"[".repeat(100_000));
    for (name, text, limit) in [(FILES[0], huge, "8 MiB"), ("tools.json", deep, "256")] {
        editor.set(name, &text);
        let shown = editor.diagnostics(name);
        assert!(shown[0]["message"].as_str().unwrap().contains(limit), "{shown:#?}");
        editor.set(name, &scratch.read(name));
        assert_eq!(editor.rules(name), ["prose-enum"]);
    }
}

#[test]
fn exit_ends_it_with_its_input_still_open() {
    let scratch = project();
    for (is_shut_down, code) in [(true, 0), (false, 1)] {
        let mut editor = Editor::new(&scratch);
        let _input = {
            if is_shut_down {
                editor.request("shutdown", json!({}));
                let id = editor
                    .send("textDocument/documentSymbol", json!({"textDocument": {"uri": editor.uri("a")}}));
                assert_eq!(editor.reply_to(id)["error"]["code"], -32600);
            }
            editor.notify("exit", Value::Null);
            editor.connection.process.stdin.take()
        };
        assert_eq!(editor.connection.process.wait().unwrap().code(), Some(code));
    }
}

#[test]
fn uris_may_be_loosely_encoded() {
    let (name, scratch) = ("[transport]/50% é {a}/tools.json", Scratch::new());
    let mut connection = Connection::start(Path::new(BINARY)).unwrap();
    let bare = |name: &str| format!("file://{}", scratch.path().join(name).display());
    let (root, document) = (bare("[transport]"), json!({"uri": bare(name)}));
    let params =
        json!({"capabilities": {}, "rootUri": root, "workspaceFolders": [{"uri": root, "name": ""}]});
    connection.send(json!({"id": 1, "method": "initialize", "params": params})).unwrap();
    assert_eq!(connection.receive().unwrap()["error"], Value::Null);

    connection.send(did_open(&bare(name), JSON)).unwrap();
    let pushed = connection.receive().unwrap()["params"].take();
    assert_eq!(pushed["diagnostics"][0]["code"], "prose-enum");
    let uri = url::Url::parse(pushed["uri"].as_str().unwrap()).unwrap();
    assert_eq!(uri.to_file_path().unwrap(), scratch.path().join(name));

    let params = json!({"textDocument": document});
    connection.send(json!({"id": 2, "method": "textDocument/documentSymbol", "params": params})).unwrap();
    assert_eq!(connection.receive().unwrap()["result"][0]["name"], "list_notes");
}

#[test]
fn the_arguments_that_editors_add_are_accepted() {
    let initialize = frame(json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}));
    let session = [initialize, frame(json!({"id": 2, "method": "shutdown"}))].concat();
    for flags in ["--stdio --clientProcessId=1", "--clientProcessId 1"] {
        Scratch::new().pipe(&format!("lsp {flags}"), &session).exits(0);
    }
}

#[test]
fn action_kinds_are_announced_only_to_a_client_that_knows_them() {
    let scratch = project();
    let literals = json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}});
    let editor = Editor::with(&scratch, json!({"textDocument": {"codeAction": literals}}), &[""]);
    assert_eq!(editor.offered["codeActionProvider"]["codeActionKinds"][0], "quickfix");

    let mut plain = Editor::with(&scratch, json!({}), &[""]);
    assert_eq!(plain.offered["codeActionProvider"], true);
    plain.open("tools.json");
    assert!(plain.actions("tools.json", PROSE)[0]["edit"].is_object());
}

#[test]
fn a_refused_shutdown_does_not_count() {
    let mut connection = Connection::start(Path::new(BINARY)).unwrap();
    connection.send(json!({"id": 1, "method": "shutdown"})).unwrap();
    assert!(connection.receive().unwrap()["error"].is_object());
    connection.send(json!({"method": "exit"})).unwrap();
    assert_eq!(connection.process.wait().unwrap().code(), Some(1));
}

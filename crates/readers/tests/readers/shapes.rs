use serde_json::json;
use toolvet_core::{FactKind, Part, Revision, SourceFile};
use toolvet_readers::{ErrorKind, Search};

use crate::{read, read_all};

const TOOL: &str = r#"{"name": "add", "description": "Adds.", "inputSchema": {"type": "object"}}"#;

#[test]
fn every_saved_shape_gives_the_same_tool() {
    let body = r#""description": "Adds.", "inputSchema": {"type": "object"}"#;
    let function = r#""name": "add", "description": "Adds.", "parameters": {"type": "object"}"#;
    let shapes = [
        ("a.json", format!(r#"{{"tools": [{TOOL}]}}"#)),
        ("a.json", format!("[{TOOL}]")),
        ("a.json", TOOL.into()),
        ("a.json", format!(r#"{{"jsonrpc": "2.0", "id": 1, "result": {{"tools": [{TOOL}]}}}}"#)),
        ("a.json", format!(r#"{{"name": "x", "mcp": {{"offers": [{TOOL}]}}}}"#)),
        ("a.json", format!(r#"{{"add": {{{body}}}}}"#)),
        ("a.json", format!(r#"{{"tools": {{"add": {{{body}}}}}}}"#)),
        ("a.jsonc", format!("// tools\r\n[{TOOL}, /* more */ ]")),
        ("a.json", format!(r#"[{{"type": "function", "function": {{{function}, "strict": true}}}}]"#)),
        ("a.json", format!(r#"[{{"type": "function", {function}}}]"#)),
        ("a.json", TOOL.replace("\"inputSchema\"", "\"title\": null, \"meta\": null, \"input_schema\"")),
        ("a.yaml", "tools:\n- name: add\n  description: Adds.\n  inputSchema: {type: object}\n".into()),
        (
            "stdin",
            "x: &s {type: object}\ntools:\n  add:\n    description: Adds.\n    inputSchema: {<<: *s}".into(),
        ),
    ];
    for (name, text) in shapes {
        let catalog = read(name, &text).catalog;
        let tools: Vec<_> = catalog.subjects.iter().map(|tool| tool.definition.to_value()).collect();
        assert_eq!(
            tools,
            [json!({"name": "add", "description": "Adds.", "inputSchema": {"type": "object"}})],
            "{text}"
        );
        assert!(catalog.facts.is_empty(), "{text}");
    }
}

#[test]
fn json_lines_hold_tools_or_pages() {
    let other = TOOL.replace("add", "sum");
    assert_eq!(read("a.jsonl", &format!("{TOOL}\n{other}\n")).catalog.subjects.len(), 2);
    let log = [
        r#"{"protocolVersion": "2025-06-18", "capabilities": {}}"#.to_string(),
        format!(r#"{{"tools": [{TOOL}]}}"#),
        format!(r#"{{"tools": [{TOOL}], "nextCursor": "2"}}"#),
        format!(r#"{{"tools": [{other}]}}"#),
    ];
    let log = log.map(|result| format!(r#"{{"jsonrpc": "2.0", "result": {result}}}"#)).join("\n");
    let catalog = read("a.jsonl", &log).catalog;
    assert_eq!(
        (catalog.subjects.len(), catalog.revision, catalog.complete),
        (2, Revision::V2025_06_18, true)
    );
}

#[test]
fn several_servers_stay_apart() {
    for text in [
        format!(r#"{{"mcpServers": {{"one": {{"tools": [{TOOL}]}}, "two": {{"tools": [{TOOL}]}}}}}}"#),
        format!(r#"{{"one": [{TOOL}], "two": [{TOOL}]}}"#),
        format!(r#"[{{"name": "one", "tools": [{TOOL}]}}, {{"server": "two", "tools": [{TOOL}]}}]"#),
    ] {
        let names: Vec<_> =
            read_all("a.json", &text).into_iter().map(|reading| reading.catalog.name).collect();
        assert_eq!(names, ["one", "two"]);
    }
}

#[test]
fn other_files_are_not_tool_lists() {
    for text in [
        "",
        "hello",
        r#"{"name": "app", "version": "1.0.0", "description": "An app"}"#,
        r#"{"Tool": {"type": "object", "properties": {"inputSchema": {"type": "object"}, "name": {}}}}"#,
        r#"{"paths": {"/a": {"get": {"parameters": [{"name": "id", "schema": {"type": "string"}}]}}}}"#,
    ] {
        let error = toolvet_readers::read(&SourceFile::new("/a.json", text), Search::Generous).err();
        assert_eq!(error.map(|error| error.kind), Some(ErrorKind::NotAList), "{text}");
    }
}

#[test]
fn tools_around_a_syntax_error_are_still_read() {
    for broken in [r#"{"name": "b" "inputSchema": {}}"#, r#"{"name": "b", "inputSchema": {"type": "object"}"#]
    {
        let catalog = read("a.json", &format!("[{TOOL},\n{broken},\n{}]", TOOL.replace("add", "c"))).catalog;
        assert_eq!(catalog.subjects.iter().map(|tool| tool.name()).collect::<Vec<_>>(), ["add", "b", "c"]);
        assert_eq!(catalog.facts.iter().map(|fact| fact.kind()).collect::<Vec<_>>(), [FactKind::SyntaxError]);
    }
}

#[test]
fn a_duplicate_key_belongs_to_its_tool() {
    let fact = &read("a.json", &TOOL.replace("\"type\"", "\"type\": 1, \"type\"")).catalog.facts[0];
    assert_eq!(
        (fact.kind(), fact.subject, fact.pointer.as_str()),
        (FactKind::DuplicateKey, Some(0), "/inputSchema/type")
    );
}

#[test]
fn spans_reach_inside_strings() {
    for (name, text) in [
        ("a.json", r#"{"name": "a", "description": "\u00e9\n😀 one or two", "inputSchema": {}}"#),
        ("a.yaml", "name: é\ndescription: \"é\\n😀 one or two\" # one\ninputSchema: {}"),
    ] {
        let part = Part::Range("é\n😀 ".len().."é\n😀 one or".len());
        assert_eq!(read(name, text).locate(Some(0), &"/description".into(), &part).unwrap().text(), "one or");
    }
}

#[test]
fn an_ignore_comment_covers_the_next_item_or_its_own_line() {
    for (name, text) in [
        (
            "a.json",
            "{\"name\": \"a\", // toolvet-ignore: x\n// toolvet-ignore: y, z\n\"inputSchema\": {\n\"k\": 1}\n}",
        ),
        (
            "a.yaml",
            "name: a # toolvet-ignore: x\n# toolvet-ignore: y, z\ninputSchema:\n  k: 1\ntitle: '# toolvet-ignore: w'",
        ),
    ] {
        let ignores = read(name, text).ignores;
        assert_eq!(ignores.iter().map(|ignore| ignore.rules.join(" ")).collect::<Vec<_>>(), ["x", "y z"]);
        assert_eq!(&text[ignores[0].covers.clone()], text.lines().next().unwrap());
        assert!(text[ignores[1].covers.clone()].trim_end_matches('}').ends_with(": 1"));
    }
}

#[test]
fn limits_refuse_deep_nesting_and_alias_bombs() {
    let bomb: String =
        (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    for (name, text) in [
        ("a.json", "[".repeat(100_000)),
        ("a.yaml", "[".repeat(100_000)),
        ("a.yaml", "- ".repeat(100_000)),
        ("a.yaml", format!("a0: &a0 x\n{bomb}")),
    ] {
        let error = toolvet_readers::read(&SourceFile::new(format!("/{name}"), text), Search::Generous)
            .err()
            .unwrap();
        assert_eq!(error.kind, ErrorKind::PastLimit, "{error}");
    }
}

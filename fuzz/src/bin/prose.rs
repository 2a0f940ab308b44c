#![no_main]

use serde_json::json;
use toolvet_language::answer::{Answer, listed_values, suggested_values};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for claim in toolvet_language::prose::claims(text) {
        assert!(text.get(claim.range.clone()).is_some(), "{claim:?}");
    }
    let properties = json!({
        "mode": { "type": "string", "description": text, "default": "a" },
        "limit": { "type": "integer", "description": text, "maximum": 10 },
        "tags": { "type": "array", "items": { "type": "string" }, "description": text },
        "path": { "type": "string" },
    });
    let name = text.split_whitespace().next().unwrap_or_default();
    let tool = json!({
        "name": name,
        "description": text,
        "inputSchema": { "type": "object", "properties": properties },
        "annotations": { "readOnlyHint": text.len().is_multiple_of(2) },
    });
    toolvet_fuzz::lint("tools.json", &tool.to_string());
    read_as_reply(name, text);
});

fn read_as_reply(argument: &str, text: &str) {
    let exchange = json!({
        "request": { "method": "tools/call", "params": { "arguments": { "id": argument } } },
        "reply": { "message": { "result": { "content": [{ "type": "text", "text": text }] } } },
    });
    let answer = Answer::of(&serde_json::from_value(exchange).expect("the exchange is well formed"));
    assert!(answer.succeeded() || answer.gist().len() <= 8 * text.len());
    assert!(listed_values(text).len() != 1 && suggested_values(text).len() != 1);
}

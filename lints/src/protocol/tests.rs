use serde_json::{Value, json};
use toolvet_core::engine::{RuleSettings, Settings};

/// The keys of the findings on a run of revision 2026-07-28, with these records.
fn keys(tool: Value, records: &[Value]) -> Vec<String> {
    let header = json!({"format": "toolvet-transcript", "version": 1, "transport": "http"});
    let catalog = json!({"catalog": {"revision": "2026-07-28", "tools": [tool]}});
    let text: String = [header, catalog].iter().chain(records).map(|record| format!("{record}\n")).collect();
    let (catalog, transcript) = toolvet_core::transcript::parse(&text).unwrap();
    let rules = [&super::protocol_violation::RULE, &super::capability_mismatch::RULE].map(RuleSettings::new);
    let found = crate::check(&catalog, Some(&transcript), &Settings { rules: rules.into(), targets: None });
    found.into_iter().map(|finding| finding.key.unwrap().into()).collect()
}

fn exchange(check: &str, method: &str, params: Value, reply: Value) -> Value {
    let (intent, request) =
        (json!({"kind": "protocol", "check": check}), json!({"method": method, "params": params}));
    json!({"exchange": {"intent": intent, "request": request, "reply": {"message": reply}}})
}

fn call(reply: Value) -> Value {
    exchange(
        "ordinary",
        "tools/call",
        json!({"_meta": {"io.modelcontextprotocol/clientCapabilities": {"roots": {}}}}),
        reply,
    )
}

fn found(records: &[Value]) -> Vec<String> {
    let mut found = keys(json!({"name": "a"}), records);
    // These runs have no handshake to declare it.
    found.retain(|key| key != "tools");
    found
}

#[test]
fn reserved_and_retired_codes_are_forbidden() {
    let is_forbidden = |code: i64| found(&[call(json!({"error": {"code": code}}))]) == ["error-code"];
    assert_eq!(
        [-32002, -32042, -32099, -32000, -32021, 7].map(is_forbidden),
        [true, true, true, false, false, false]
    );
}

#[test]
fn input_is_asked_only_of_a_client_that_declared_it() {
    let asks = |method: &str| found(&[call(json!({"result": {"inputRequests": {"a": {"method": method}}}}))]);
    assert_eq!(asks("sampling/createMessage"), ["undeclared-input"]);
    assert!(asks("roots/list").is_empty());
}

#[test]
fn http_replies_are_labelled_and_notifications_accepted() {
    let labelled = |label: &str| {
        let mut record = call(json!({"result": {}}));
        record["exchange"]["http"] = json!({"status": 200, "response_headers": [["content-type", label]]});
        found(&[record])
    };
    assert_eq!(labelled("text/html"), ["content-type"]);
    assert!(labelled("Application/JSON; charset=utf-8").is_empty());
    assert_eq!(
        found(&[json!({"event": {"kind": "refused-initialized", "status": 400}})]),
        ["notification-status"]
    );
}

#[test]
fn a_list_keeps_its_scope_and_its_tools() {
    let page = |params, result| exchange("listing", "tools/list", params, json!({"result": result}));
    let first = page(json!({}), json!({"tools": [], "cacheScope": "private", "nextCursor": "2"}));
    assert_eq!(
        found(&[first, page(json!({"cursor": "2"}), json!({"tools": [], "cacheScope": "public"}))]),
        ["cache-scope"]
    );
    let list = |name: &str| page(json!({}), json!({"tools": [{"name": name}]}));
    assert_eq!(found(&[list("a"), call(json!({"result": {}})), list("b"), list("b")]), ["list-side-effect"]);
    assert!(found(&[list("a"), list("b"), list("b")]).is_empty());
}

#[test]
fn a_changing_list_can_be_listened_to() {
    let refused =
        exchange("capability", "subscriptions/listen", json!({}), json!({"error": {"code": -32601}}));
    assert_eq!(found(&[refused]), ["listChanged"]);
}

#[test]
fn a_tools_page_exists_and_is_an_app() {
    let tool = json!({"name": "a", "_meta": {"ui": {"resourceUri": "ui://a"}}});
    let read = |reply| {
        keys(tool.clone(), &[exchange("capability", "resources/read", json!({"uri": "ui://a"}), reply)])
    };
    let typed = |kind: &str| read(json!({"result": {"contents": [{"mimeType": kind}]}}));
    assert_eq!(read(json!({"error": {"code": -32602}})), ["app-missing"]);
    assert_eq!(typed("text/html"), ["app-type"]);
    assert!(typed("text/html; profile=mcp-app").is_empty());
}

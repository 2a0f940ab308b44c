use serde_json::{Value, json};
use toolvet_core::transcript::Reply;

use super::*;

fn exchange(tool: &str, arguments: Value, result: Value) -> Exchange {
    serde_json::from_value(json!({
        "number": 1,
        "subject": { "kind": "tool", "name": tool },
        "request": { "method": "tools/call", "params": { "name": tool, "arguments": arguments } },
        "reply": { "message": { "result": result } },
    }))
    .unwrap()
}

fn said(tool: &str, text: &str, is_error: bool) -> Exchange {
    exchange(tool, json!({}), json!({ "content": [{ "type": "text", "text": text }], "isError": is_error }))
}

#[test]
fn reads_the_wording_of_each_sdk() {
    use Cause::*;
    for (cause, message) in [
        (
            Missing,
            "MCP error -32602: Input validation error: Invalid arguments for tool find: Required at team",
        ),
        (Missing, "Invalid input: expected string, received undefined at team"),
        (Missing, "1 validation error for findArguments\nteam\n  Field required [type=missing]"),
        (Missing, "Input validation error: 'team' is a required property"),
        (Missing, r#"validating "arguments": validating root: required: missing properties: ["team"]"#),
        (Missing, r#"required argument "team" not found"#),
        (Missing, "No team given"),
        (NotFound, "No team with the given id"),
        (Invalid, r#"Invalid option: expected one of "a"|"b" at sort"#),
        (Invalid, "json: cannot unmarshal string into Go struct field Args.limit of type int"),
        (Invalid, "limit cannot be over 50"),
        (Output, "MCP error -32602: Output validation error: Invalid structured content for tool find"),
        (Output, "Error executing tool find: 1 validation error for findOutput\nresult"),
        (Output, "validating tool output: validating root: type: 3 has type \"integer\""),
        (Internal, "Cannot read properties of undefined (reading 'id')"),
        (Internal, "Error executing tool find: 'NoneType' object has no attribute 'id'"),
        (Internal, "Error executing tool find: 'team'"),
        (Unclear, "Error executing tool find"),
        (Invalid, "state must be one of: open, locked"),
        (Internal, "runtime error: invalid memory address or nil pointer dereference"),
        (NotFound, "Order ORD-1 not found"),
        (NotFound, "No order with that id"),
        (NotFound, "ENOENT: no such file or directory, open 'a'"),
        (Conflict, "A note with that title already exists"),
        (Environment, "Invalid API key"),
        (Environment, "TypeError: fetch failed"),
        (Environment, "Request failed with status code 401"),
        (NotFound, "Order 401 not found"),
        (Internal, "UnicodeDecodeError"),
        (Unclear, "That did not work"),
    ] {
        assert_eq!(Answer::of(&said("find", message, true)).cause, Some(cause), "{message}");
    }
}

#[test]
fn sees_through_a_failure_without_the_flag() {
    for text in [
        "Error: no such order",
        "❌ Failed to load the order",
        "Error fetching order 7: gone",
        "missing required parameter: owner",
        r#"{"error": "no such order"}"#,
        r#"{"success": false, "message": "no"}"#,
        r#"{"status": "FAILED", "reason": "no such order"}"#,
        r#"{"errors": [{"message": "order not found"}]}"#,
        r#"{"error_message": "no"}"#,
        r#"{"status": 401, "object": "error", "code": "unauthorized", "message": "Bad token."}"#,
        r#"{"status": 404, "message": "Not Found"}"#,
        r#"{"/a.txt": {"result": "error", "reason": "File not found", "content": null}}"#,
        r#"{"created": [], "errors": [{"index": 0, "error": "getaddrinfo EAI_AGAIN"}]}"#,
        r#"{"query": "tea", "error": "connection refused"}"#,
        "Unauthorized",
        "Order lookup failed: connection refused",
        "**Error**: no",
        "错误：没有订单",
        "Sorry, I couldn't load the order.",
        "Request failed with status code 404",
        "HTTP 404: Not Found",
    ] {
        assert_eq!(Answer::of(&said("get_order", text, false)).ending, Ending::Disguised, "{text}");
    }
}

#[test]
fn the_absence_of_what_was_named_is_a_failure_but_an_empty_search_is_not() {
    let works = |tool, text| {
        let result = json!({ "content": [{ "type": "text", "text": text }] });
        Answer::of(&exchange(tool, json!({ "order_id": "A7" }), result)).succeeded()
    };
    for text in [
        "Order A7 not found",
        "Order not found",
        "Order not found: A7",
        "Unknown order id: A7",
        "No order with id A7.",
        "Oops! No such order: A7",
    ] {
        assert!(!works("get_order", text), "{text}");
        assert!(works("find_order", text), "{text}");
    }
    for text in
        ["No parcels for A7", "Page not found", "Unknown", "The note on A7 says that its box was not found"]
    {
        assert!(works("get_order", text), "{text}");
    }
}

#[test]
fn a_result_about_errors_is_a_success() {
    for (tool, text) in [
        ("get_order", "No orders found"),
        ("get_order", "Errors: 0"),
        ("get_order", r#"{"error": null, "data": 1}"#),
        ("get_job", r#"{"id": 4, "status": "error", "error": "disk full"}"#),
        ("get_job", r#"{"status": "failed", "reason": "disk full"}"#),
        ("get_job", "Build failed: 3 tests"),
        ("get_order", r#"{"data": {"id": 4}, "errors": [{"message": "owner not found"}]}"#),
        ("get_job", r#"{"id": 4, "status": "error", "error": "connection refused"}"#),
        ("get_job", r#"{"job": {"status": "error", "message": "disk full"}}"#),
        ("get_page", r#"{"url": "/a", "status": 404, "body": "Not Found"}"#),
        ("add_cards", r#"{"created": [1], "errors": [{"error": "list not found"}]}"#),
        ("count_orders", "404 orders"),
        ("tail_log", "ERROR: disk full"),
        ("validate_address", "Invalid postcode"),
    ] {
        assert!(Answer::of(&said(tool, text, false)).succeeded(), "{text}");
    }
    let asked = json!({ "content": [{ "type": "text", "text": "Error: it broke" }] });
    assert!(Answer::of(&exchange("sample", json!({ "kind": "error" }), asked)).succeeded());
}

#[test]
fn finds_the_values_that_a_refusal_lists() {
    for message in [
        "sort must be one of: new, top",
        "sort must be one of new or top, got toolvet",
        r#"Invalid option: expected one of "new"|"top" at sort"#,
        "Invalid enum value. Expected 'new' | 'top', received 'x'",
        "Input should be 'new' or 'top' [type=literal_error, input_value='x']",
        "'x' is not one of ['new', 'top']",
        "enum: x does not equal any of: [new top]",
        "Unknown sort 'x'. Valid sort orders are: new, top.",
        "Unsupported sort (allowed: new, top)",
        r#"{"error": "sort must be \"new\" or \"top\""}"#,
        r#"{"error": "bad sort", "allowed": ["new", "top"]}"#,
        "{\n  \"valid_values\": [\n    \"new\",\n    \"top\"\n  ]\n}",
        "Invalid sort\nValid values:\n- new: latest first\n- top",
        "sort must be in ['new', 'top']",
        "sort can only be 'new' or 'top'",
        "Only new and top are supported",
        "sort must be **new** or **top**",
        "sort has to be either new (latest first) or top (most liked)",
        "bad sort (want new|top)",
        "validation failed on the 'oneof=new top' tag",
    ] {
        assert_eq!(listed_values(message), ["new", "top"], "{message}");
    }
    for message in [
        "limit must be a number, got x",
        "expected string, received number",
        "Invalid date, sorry",
        "Only paid or packed orders can be shipped",
        "/etc is not in /srv, /data",
        "Options:\n- check the name\n- try again",
    ] {
        assert_eq!(listed_values(message), [""; 0], "{message}");
    }
}

#[test]
fn a_suggestion_is_no_closed_set() {
    let message = "Unknown city. Try Oslo or Lima.";
    assert_eq!(suggested_values(message), ["Oslo", "Lima"]);
    assert_eq!(listed_values(message), [""; 0]);
}

#[test]
fn a_parameter_is_named_in_any_spelling_but_not_by_an_echo() {
    let names = |text, name| Answer::of(&said("find", text, true)).names(name);
    assert!(names("Team ID is required", "teamId"));
    assert!(!names("steam is required", "team"));
    assert!(!names("owner\n  Field required [type=missing, input_value={'team': 1}]", "team"));
}

#[test]
fn clock_readings_are_not_state() {
    let state = |text| super::state_of(&said("get", text, false));
    assert_eq!(state("3 notes at 10:15:01.5, 1767225600"), state("3 notes at 10:15:02.7, 1767225601"));
    assert_ne!(state(r#"{"notes":3}"#), state(r#"{"notes":4}"#));
}

#[test]
fn what_the_client_lacks_is_no_missing_argument() {
    for (code, message) in
        [(-32021, "The elicitation capability is required"), (-32042, "Please provide consent")]
    {
        let mut refused = said("find", &format!("MCP error {code}: {message}"), true);
        assert_eq!(Answer::of(&refused).cause, Some(Cause::Environment), "{code}");
        refused.reply = Reply::Message(json!({ "error": { "code": code, "message": message } }).into());
        assert_eq!(Answer::of(&refused).cause, Some(Cause::Environment), "{code}");
    }
}

fn refused(tool: &str, arguments: Value, text: &str) -> Exchange {
    exchange(tool, arguments, json!({ "content": [{ "type": "text", "text": text }], "isError": true }))
}

#[test]
fn a_tool_that_is_unknown_to_its_server_is_told_from_one_that_looks_tools_up() {
    for text in ["Unknown tool: get-tide", "MCP error -32602: Tool get-tide not found", "Error: unknown tool"]
    {
        assert!(lacks_handler(&refused("get-tide", json!({ "port": "x" }), text)), "{text}");
    }
    for text in ["Error executing tool describe: Unknown tool: toolvet", "Tool not found", "Port not found"] {
        assert!(!lacks_handler(&refused("describe", json!({ "name": "toolvet" }), text)), "{text}");
    }
}

#[test]
fn finds_the_argument_that_a_failure_complains_of() {
    let sent = json!({ "start": "toolvet", "end": "toolvet", "filter": { "pier": "P-9" } });
    for (text, wanted) in [
        ("end must be after start", Some("/end")),
        ("Nothing is known of P-9", Some("/filter/pier")),
        ("Set the time zone first", Some("/timeZone")),
        ("That did not work", None),
    ] {
        let blamed = blamed_argument(&refused("find", sent.clone(), text), ["start", "timeZone"].into_iter());
        assert_eq!(blamed.as_ref().map(|at| at.as_str()), wanted, "{text}");
    }
}

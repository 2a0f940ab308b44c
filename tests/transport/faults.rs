//! Each fault gets exactly its own finding, and the same server without it gets none.

use toolvet_probe::{Session, SessionOptions};

use crate::fixture::{Fixture, echo};
use crate::support::Scratch;

/// Each finding of a recorded run, as "rule: message".
async fn findings(flags: &str, text: &str) -> Vec<String> {
    let (fixture, scratch) = (Fixture::new(flags), Scratch::new());
    let options = SessionOptions { record: Some(scratch.path().join("run.jsonl")), ..Default::default() };
    let mut session = Session::connect(fixture.endpoint(), options).await.unwrap();
    let catalog = session.list().await.unwrap();
    session.request(echo(text)).await;
    session.check_protocol(&catalog).await;
    session.close().await;
    let found = scratch.toolvet("check run.jsonl --select protocol --format json").findings();
    found
        .iter()
        .map(|finding| format!("{}: {}", finding["rule"].as_str().unwrap(), finding["message"]))
        .collect()
}

#[tokio::test]
async fn correct_servers_get_no_finding() {
    let revisions = ["revision=2024-11-05", "revision=2025-03-26", "revision=2025-06-18", "log", "modern"];
    let others =
        ["paged", "exit-on-discover", "http", "http stream", "http modern", "http modern stream", "sse"];
    for flags in revisions.into_iter().chain(others) {
        assert_eq!(findings(flags, "héllo").await, [""; 0], "{flags}");
    }
}

macro_rules! no_faults {
    ($($name:ident: $flags:literal;)*) => {$(
        #[tokio::test]
        async fn $name() {
            assert_eq!(findings($flags, "").await, [""; 0]);
        }
    )*};
}

no_faults! {
    subscription: "modern list-changed listen";
    exit_after_discovery: "exit-after-discover";
    slow_refusal: "slow-unknown";
    bare_refusal_of_a_gateway: "http modern gateway";
    new_tool_without_a_subscription: "modern growing";
    new_tool_without_a_stream: "http growing";
}

macro_rules! faults {
    ($($name:ident: $flags:literal $(with $text:literal)? => $rule:literal, $words:literal;)*) => {$(
        #[tokio::test]
        async fn $name() {
            let found = findings($flags, concat!("" $(, $text)?)).await;
            assert!(matches!(&found[..], [only] if only.starts_with($rule) && only.contains($words)), "{found:#?}");
        }
    )*};
}

faults! {
    banner: "banner" => "stdout-noise", "`Server ready`";
    noise_on_the_line_of_a_reply: "" with "noise" => "stdout-noise", "`working...`";
    string_id: "string-id" => "invalid-message", "`id`";
    nan: "nan" => "invalid-message", "not valid JSON";
    bare_content: "bare-content" => "invalid-message", "a string as `content`";
    no_result_type: "modern no-result-type" => "invalid-message", "`resultType`";
    made_up_revision: "revision=1.0" => "invalid-message", "`protocolVersion`";
    error_page: "http" with "html" => "invalid-message", "HTTP 500";
    shuffled_list: "shuffle" => "unstable-list", "different orders";
    unannounced_tool: "growing" => "unstable-list", "differ in";
    unannounced_tool_over_http: "http get-stream growing" => "unstable-list", "differ in";
    shuffled_modern_list: "modern shuffle" => "unstable-list", "different orders";
    one_cursor_for_all_pages: "one-cursor" => "broken-pagination", "with new items";
    cursor_loop: "cursor-loop" => "broken-pagination", "`again`";
    empty_cursor: "empty-cursor" => "broken-pagination", "an empty `nextCursor`";
    overlapping_pages: "paged overlap" => "broken-pagination", "two pages";
    false_prompts: "false-prompts" => "capability-mismatch", "`prompts/list`";
    undeclared_tools: "undeclared-tools" => "capability-mismatch", "does not declare";
    no_subscription: "modern list-changed" => "capability-mismatch", "`subscriptions/listen`";
    missing_page: "app" => "protocol-violation", "`ui://fixture/page.html`";
    refused_notification: "http refuse-initialized" => "protocol-violation", "HTTP 500";
    answered_notification: "answer-notification" => "protocol-violation", "a notification";
    answered_notification_over_http: "http answer-notification" => "protocol-violation", "a notification";
    no_ping: "no-ping" => "protocol-violation", "`ping`";
    ignored_method: "ignore-unknown" => "protocol-violation", "unknown method gets no reply";
    accepted_method: "accept-unknown" => "protocol-violation", "unknown method succeeds";
    accepted_tool: "any-tool" => "protocol-violation", "unknown tool";
    backward_progress: "backward-progress" => "protocol-violation", "from 2 to 1";
    wrong_token: "http stream wrong-token" => "protocol-violation", "token";
    unasked_log: "modern log" => "protocol-violation", "log messages";
    own_request: "modern" with "ask" => "protocol-violation", "`roots/list`";
    any_version: "modern any-version" => "protocol-violation", "error -32022";
    any_version_header: "http any-version" => "protocol-violation", "HTTP 400";
    any_meta: "modern any-meta" => "protocol-violation", "`clientCapabilities`";
    any_header: "http modern any-header" => "protocol-violation", "HTTP 400 with error -32020";
    any_origin: "http any-origin" => "protocol-violation", "`Origin`";
    any_origin_over_sse: "sse any-origin" => "protocol-violation", "`Origin`";
    ignored_end_of_input: "ignore-eof" => "no-exit-on-eof", "3 s";
}

#[cfg(unix)]
faults! {
    orphan: "orphan" => "orphan-process", "transport-serve";
    detached_orphan: "detached-orphan" => "orphan-process", "transport-serve";
}

//! What the requests and file changes of a sandboxed call show, and what they cannot show.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::Json;
use toolvet_core::transcript::{
    Exchange, FileAction, FileChange, Intent, ProtocolCheck, Reply, Transcript, Upstream,
};

use crate::answer::{Answer, Cause, is_named, state_of, text_of};

/// In a path, these say that a file is the server's own housekeeping.
const HOUSEKEEPING: &str = "log|logs|cache|caches|cached|token|tokens|credential|credentials|cookie|cookies|session\
    |sessions|lock|pid|wal|shm|journal|pyc|stats|metrics|telemetry|usage|audit|trace|history|tmp|temp";
/// A request that ends in one of these opens or closes what a read needs.
const PLUMBING: &str = "token|tokens|session|sessions|login|logout|auth|scroll|pit|cursor|cursors";
const ANALYTICS: &str = "analytics|telemetry|posthog|sentry|segment|mixpanel|amplitude|statsig|scarf";

#[derive(Clone, Copy)]
pub enum Write<'a> {
    Request(&'a Upstream),
    File(&'a FileChange),
}

impl fmt::Display for Write<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request(request) => request.fmt(formatter),
            Self::File(change) => change.fmt(formatter),
        }
    }
}

/// The calls of one tool that show it to write, with the last one's write. A write that is seen once
/// may be the server setting itself up or, unless `runs_alone`, late work of another tool.
pub fn proof_of_writing<'a>(
    calls: impl IntoIterator<Item = &'a Exchange>,
    runs_alone: impl Fn(&Exchange) -> bool,
) -> Option<(Vec<&'a Exchange>, Write<'a>)> {
    let mut proof = Vec::new();
    for call in calls {
        let requests = call.requests().filter(|request| is_write(request)).map(Write::Request);
        let files = call.files.iter().filter(|change| !is_housekeeping(change, call)).map(Write::File);
        let Some(write) = requests.chain(files).next() else { continue };
        let is_plain = match write {
            Write::Request(_) => runs_alone(call),
            Write::File(change) if change.action == FileAction::Removed => runs_alone(call),
            Write::File(change) => is_asked_for(change, call) || is_announced(change, call),
        };
        proof.push(call);
        if is_plain || proof.len() > 1 {
            return Some((proof, write));
        }
    }
    None
}

/// A POST alone proves nothing: searches use it too.
pub fn is_write(request: &Upstream) -> bool {
    let mutates = |body: &Json| {
        let starts_mutation =
            |line: &str| line.split([' ', '(', '{']).find(|word| !word.is_empty()) == Some("mutation");
        request.path().contains("graphql")
            && body.get_str("query").is_some_and(|text| text.lines().any(starts_mutation))
    };
    let is_plumbing = || request.path().rsplit('/').take(2).any(|step| is_named(step, PLUMBING));
    (matches!(&*request.method, "PUT" | "PATCH" | "DELETE") && !is_plumbing())
        || request.body.as_ref().is_some_and(mutates)
}

/// Whether it reports on the server's use, and is no part of the tool's work.
pub fn is_analytics(request: &Upstream) -> bool {
    let is_report = |text: &str| is_named(text, ANALYTICS);
    request.method == "POST" && (is_report(request.host()) || is_named(request.path(), "telemetry"))
}

pub fn is_housekeeping(change: &FileChange, call: &Exchange) -> bool {
    let (folder, name) = change.path.rsplit_once('/').unwrap_or(("", &change.path));
    let is_hidden = name.starts_with('.')
        || (!folder.starts_with('/') && folder.split('/').any(|step| step.starts_with('.')));
    let is_scratch = is_hidden || is_named(folder.rsplit('/').next().unwrap_or(folder), HOUSEKEEPING);
    let is_kept = is_named(name, HOUSEKEEPING) || name.starts_with("tmp") || folder == "/dev/shm";
    !is_asked_for(change, call) && (is_kept || (is_scratch && !is_announced(change, call)))
}

fn file_name(change: &FileChange) -> &str {
    change.path.rsplit('/').next().unwrap_or_default()
}

/// A database file that a reader is pointed at may change by being opened.
fn is_asked_for(change: &FileChange, call: &Exchange) -> bool {
    change.action != FileAction::Changed
        && call.arguments().is_some_and(|sent| sent.to_string().contains(&format!("{}\"", file_name(change))))
}

fn is_announced(change: &FileChange, call: &Exchange) -> bool {
    let is_store = is_named(file_name(change), "db|sqlite|sqlite3|config|settings");
    change.action == FileAction::Created
        && !is_store
        && file_name(change).contains('.')
        && call.result().is_some_and(|result| text_of(result).contains(file_name(change)))
}

/// Whether two calls made the same requests, left the same files and gave the same result.
pub fn is_alike(one: &Exchange, other: &Exchange) -> bool {
    one.upstream == other.upstream
        && one.upstream.iter().all(|request| !request.is_cut)
        && one.files.iter().all(|change| is_housekeeping(change, one))
        && other.files.iter().all(|change| is_housekeeping(change, other))
        && state_of(one) == state_of(other)
}

/// The exchanges whose outcome a made-up reply could have caused: their own, or one that the same
/// process got earlier and may have kept.
pub fn beyond_blame(transcript: &Transcript) -> FxHashSet<u32> {
    let mut excused = FxHashSet::default();
    if !transcript.exchanges.iter().any(Exchange::is_staged) {
        return excused;
    }
    // A tool that asks upstream each time keeps nothing, so where it does not ask, it failed before.
    let mut always_asks = FxHashMap::default();
    for call in transcript.exchanges.iter().filter(|call| call.subject.is_some()) {
        if !call.upstream.is_empty() {
            always_asks.entry(&call.subject).or_insert(true);
        } else if Answer::of(call).succeeded() {
            always_asks.insert(&call.subject, false);
        }
    }
    let mut is_fed = false;
    for exchange in &transcript.exchanges {
        is_fed &= !matches!(exchange.protocol_check(), Some(ProtocolCheck::Era | ProtocolCheck::Handshake));
        let is_refusal = || matches!(Answer::of(exchange).cause, Some(Cause::Invalid | Cause::Missing));
        let is_own = || {
            let is_answered = matches!(exchange.reply, Reply::Message(_));
            exchange.subject.is_none()
                || is_refusal()
                || (is_answered && always_asks.get(&exchange.subject) == Some(&true))
        };
        if exchange.is_staged() || (is_fed && !is_own()) {
            excused.insert(exchange.number);
        }
        is_fed |= exchange.intent != Intent::Rehearsal
            && exchange.upstream.iter().any(|request| !is_analytics(request));
    }
    excused
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn call(done: serde_json::Value) -> Exchange {
        let reply =
            json!({ "message": { "result": { "content": [{ "type": "text", "text": "See a.png" }] } } });
        let mut call = json!({ "request": { "method": "tools/call" }, "reply": reply });
        call[if done.get("path").is_some() { "files" } else { "upstream" }] = json!([done]);
        serde_json::from_value(call).unwrap()
    }

    fn is_proved(done: serde_json::Value, times: usize) -> bool {
        proof_of_writing(std::iter::repeat_n(&call(done), times), |_| true).is_some()
    }

    #[test]
    fn housekeeping_and_setting_up_are_no_writes() {
        let file = |path: &str| json!({ "path": path, "action": "created" });
        for path in
            ["server.log", "logs/today.txt", "~/.app/state.json", "token.json", "/tmp/x.bin", "a.db-wal"]
        {
            assert!(!is_proved(file(path), 2), "{path}");
        }
        assert!(!is_proved(file("report.txt"), 1) && is_proved(file("report.txt"), 2));
        assert!(is_proved(file("/tmp/a.png"), 1));
    }

    #[test]
    fn a_post_writes_only_as_a_mutation() {
        let request = |method: &str, path: &str, query: &str| {
            is_proved(
                json!({ "method": method, "url": format!("https://a.invalid{path}"), "body": { "query": query } }),
                1,
            )
        };
        assert!(request("DELETE", "/orders/1", "") && request("POST", "/graphql", "\n  mutation{a}"));
        assert!(
            !request("POST", "/graphql", "query { mutationLog }")
                && !request("POST", "/search", "mutation rates")
        );
        assert!(!request("DELETE", "/_search/scroll", ""));
    }
}

use rustc_hash::FxHashSet;
use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::{Exchange, METHOD_NOT_FOUND, ProtocolCheck, Reply, Transport};
use toolvet_core::{Check, Json, Level, Revision, Rule, Transcript};

use super::violation::{Violation, must, should};
use super::{apps, conduct};

pub static RULE: Rule = Rule::new(
    "protocol",
    "protocol-violation",
    Level::Warning,
    include_str!("protocol_violation.md"),
    Check::Run(check),
);

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    let others = transcript.exchanges.iter().flat_map(|exchange| &exchange.interleaved);
    let answered_late: FxHashSet<i64> = others
        .filter(|other| other.get("method").is_none())
        .filter_map(|reply| reply.get("id")?.as_i64())
        .collect();
    // The probe waits long for the first check that goes unanswered, and only briefly for the others.
    let first_silence = transcript
        .exchanges
        .iter()
        .find(|exchange| exchange.is_ignored_check())
        .map(|exchange| exchange.number);
    let mut reported = FxHashSet::default();
    let mut add = |subject: Option<usize>, pointer: &str, violation: Violation, evidence: Vec<u32>| {
        let Violation { key, level, message, help } = violation;
        if reported.insert((subject, key)) {
            report.about(subject, pointer, message).level(level).help(help).key(key).evidence(evidence);
        }
    };
    for (violation, evidence) in conduct::in_run(transcript, context.catalog) {
        add(None, "", violation, evidence);
    }
    for (tool, violation, evidence) in apps::unusable_pages(transcript, context.catalog) {
        add(Some(tool), apps::PAGE, violation, vec![evidence]);
    }
    for exchange in &transcript.exchanges {
        let is_ignored =
            first_silence == Some(exchange.number) && !answered_late.contains(&exchange.number.into());
        let experiment = exchange.protocol_check().and_then(|check| match is_ignored {
            true => ignored(check, exchange),
            false => misanswered(check, exchange, transcript.header.transport, context.revision()),
        });
        let unasked = exchange
            .interleaved
            .iter()
            .filter_map(|other| unasked(other, exchange, transcript, context.revision()));
        let mislabelled = conduct::content_type(exchange, transcript.header.transport);
        for violation in experiment.into_iter().chain(unasked).chain(mislabelled) {
            add(None, "", violation, vec![exchange.number]);
        }
        let own = [backward_progress(exchange), conduct::in_reply(exchange, context.revision())];
        for violation in own.into_iter().flatten() {
            add(context.subject_of(exchange), "", violation, vec![exchange.number]);
        }
    }
}

/// Only a warning, since a reply may still have come later.
fn ignored(check: ProtocolCheck, exchange: &Exchange) -> Option<Violation> {
    let (key, what, help) = match check {
        ProtocolCheck::Ping => ("ping", "`ping`", "answer it with `{}`"),
        ProtocolCheck::UnknownMethod => {
            ("unknown-method", "an unknown method", "answer it with error -32601")
        }
        ProtocolCheck::UnknownTool => {
            ("unknown-tool", "a call to an unknown tool", "answer it with error -32602")
        }
        ProtocolCheck::UnknownResource => {
            ("unknown-resource", "a read of an unknown resource", "answer it with an error")
        }
        _ => return None,
    };
    let seconds = exchange.elapsed_ms / 1000.0;
    Some(should(key, format!("{what} gets no reply in {seconds:.0} s, so the client is left waiting"), help))
}

fn misanswered(
    check: ProtocolCheck,
    exchange: &Exchange,
    transport: Transport,
    revision: Revision,
) -> Option<Violation> {
    let succeeds = exchange.result().is_some() && exchange.error().is_none_or(Json::is_null);
    let wrong_code = |expected| exchange.error_code().filter(|&code| code != expected);
    // A gateway may refuse a request for its headers or its rights, and owes no JSON-RPC error.
    let bare_status =
        exchange.http.as_ref().filter(|_| exchange.error_code().is_none()).map(|http| http.status);
    match check {
        _ if bare_status == Some(403) => None,
        ProtocolCheck::HeaderMismatch if matches!(bare_status, Some(400..=499)) => None,
        ProtocolCheck::UnknownVersion if bare_status == Some(400) => None,
        ProtocolCheck::Ping if exchange.response().is_some() && !succeeds => Some(must(
            "ping",
            "`ping` gets no result, so clients may take the server for dead",
            "answer `ping` with `{}`",
        )),
        ProtocolCheck::UnknownMethod if succeeds => Some(must(
            "unknown-method",
            "an unknown method succeeds, so clients cannot tell what the server supports",
            "answer it with error -32601",
        )),
        ProtocolCheck::UnknownMethod if revision.is_stateless() && transport == Transport::Http => {
            misrefused("unknown-method", "an unknown method", exchange, 404, Some(METHOD_NOT_FOUND))
        }
        ProtocolCheck::UnknownTool if succeeds && exchange.is_success() => Some(should(
            "unknown-tool",
            "a call to an unknown tool succeeds, so a model that misspells a name believes that it worked",
            "answer it with error -32602, or set `isError`",
        )),
        ProtocolCheck::UnknownResource if succeeds => {
            let message = "a read of an unknown resource succeeds, so clients cannot tell missing from empty";
            Some(match revision.is_stateless() {
                true => must("unknown-resource", message, "answer it with error -32602"),
                false => should("unknown-resource", message, "answer it with error -32002"),
            })
        }
        ProtocolCheck::UnknownResource if revision.is_stateless() && wrong_code(-32602) == Some(-32002) => {
            Some(must(
                "unknown-resource",
                format!("an unknown resource gets error -32002, which revision {revision} forbids"),
                "answer it with error -32602",
            ))
        }
        ProtocolCheck::ForeignOrigin if succeeds => Some(foreign_origin(exchange)),
        ProtocolCheck::UnknownVersion => {
            let code = revision.is_stateless().then_some(-32022);
            misrefused("unknown-version", "a request in an unknown revision", exchange, 400, code)
        }
        ProtocolCheck::MissingMeta => {
            misrefused("missing-meta", "a request without `clientCapabilities`", exchange, 400, Some(-32602))
        }
        ProtocolCheck::HeaderMismatch => misrefused(
            "header-mismatch",
            "a request whose `Mcp-Method` contradicts its body",
            exchange,
            400,
            Some(-32020),
        ),
        _ => None,
    }
}

/// A public server may mean to allow every origin; on a user's own machine, that is an open door.
fn foreign_origin(exchange: &Exchange) -> Violation {
    let url = exchange.http.as_ref().map_or("", |http| &http.url);
    let is_local =
        ["://localhost", "://127.", "://[::1]", "://0.0.0.0"].iter().any(|host| url.contains(host));
    let message =
        "a request with a foreign `Origin` is served, so any web page that a user opens may reach the server";
    let grade = if is_local { must } else { should };
    grade("foreign-origin", message, "answer HTTP 403 when `Origin` is present and not on a list of your own")
}

/// Where the specification names the status and the error that a request must get.
fn misrefused(
    key: &'static str,
    what: &str,
    exchange: &Exchange,
    status: u16,
    error: Option<i64>,
) -> Option<Violation> {
    let found_status = exchange.http.as_ref().map(|http| http.status);
    let describe = |status: Option<u16>, error: Option<i64>| {
        let parts =
            [status.map(|status| format!("HTTP {status}")), error.map(|code| format!("error {code}"))];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" with ")
    };
    let is_right = found_status.is_none_or(|found| found == status)
        && error.is_none_or(|code| exchange.error_code() == Some(code));
    if is_right || !matches!(exchange.reply, Reply::Message(_) | Reply::Unreadable(_)) {
        return None;
    }
    let found = if exchange.result().is_some() {
        "a result".into()
    } else {
        describe(found_status, exchange.error_code())
    };
    let expected = describe(found_status.map(|_| status), error);
    Some(must(
        key,
        format!("{what} gets {found}, but clients and gateways rely on {expected}"),
        format!("refuse it with {expected}"),
    ))
}

/// Judges a message that was not the reply to the open request.
fn unasked(
    other: &Json,
    exchange: &Exchange,
    transcript: &Transcript,
    revision: Revision,
) -> Option<Violation> {
    let id = other.get("id").filter(|id| !id.is_null());
    let earlier = |id: &Json| transcript.exchange(u32::try_from(id.as_i64()?).ok()?);
    match (other.get_str("method"), id) {
        (None, None) => Some(must(
            "answered-notification",
            "the server answers a notification, which makes strict clients disconnect",
            "send nothing for a message that has no `id`",
        )),
        (None, Some(id)) if earlier(id).is_none_or(|earlier| earlier.response().is_some()) => Some(must(
            "stray-reply",
            format!(
                "the server sends a reply with the id {}, which no open request has",
                code(&id.to_string())
            ),
            "answer each request once, with the `id` that it came with, and send nothing for a notification",
        )),
        (Some(method), Some(_)) if revision.is_stateless() => Some(must(
            "server-request",
            format!(
                "the server sends its own {} request, which no client of revision {revision} answers",
                code(method)
            ),
            "return an `input_required` result instead",
        )),
        (Some("notifications/message"), _) if revision.is_stateless() && !asks_for_logs(exchange) => {
            Some(must(
                "unasked-log",
                format!(
                    "the server sends log messages that the request did not ask for, which revision {revision} forbids"
                ),
                "send them only when `_meta` has a `logLevel`, or write them to stderr",
            ))
        }
        (Some("notifications/progress"), _) => {
            let token = other.pointer("/params/progressToken");
            let is_known = token.is_some_and(|token| {
                [Some(exchange), earlier(token)]
                    .into_iter()
                    .flatten()
                    .any(|sent| progress_token(sent) == Some(token))
            });
            let message = "progress is reported with a token that no request gave, so clients drop it";
            (!is_known).then(|| {
                must("progress-token", message, "copy `_meta.progressToken` as it came, with its type")
            })
        }
        _ => None,
    }
}

fn asks_for_logs(exchange: &Exchange) -> bool {
    exchange.request.pointer("/params/_meta/io.modelcontextprotocol~1logLevel").is_some()
}

fn progress_token(exchange: &Exchange) -> Option<&Json> {
    exchange.request.pointer("/params/_meta/progressToken")
}

fn backward_progress(exchange: &Exchange) -> Option<Violation> {
    let token = progress_token(exchange)?;
    let own =
        exchange.interleaved.iter().filter(|other| other.pointer("/params/progressToken") == Some(token));
    let values: Vec<f64> = own.filter_map(|other| other.pointer("/params/progress")?.as_f64()).collect();
    let [before, after] = values.array_windows().find(|[before, after]| after < before)?;
    let message = format!("progress goes back from {before} to {after}, and so does the user's progress bar");
    Some(must("progress-order", message, "count across all stages of the work, so that each value is larger"))
}

//! The violations that show in ordinary traffic, with no experiment of their own.

use std::collections::BTreeSet;

use toolvet_core::text::code;
use toolvet_core::transcript::{Exchange, Observation, ProtocolCheck, Transport, list_method};
use toolvet_core::{Catalog, Json, Level, Revision, SubjectKind, Transcript};

use super::listings::{Listing, identity, listings};
use super::violation::{Violation, must, should};

/// A violation, and the exchanges that show it.
type Shown = (Violation, Vec<u32>);

pub fn content_type(exchange: &Exchange, transport: Transport) -> Option<Violation> {
    let http = exchange.http.as_ref().filter(|http| transport == Transport::Http && http.status == 200)?;
    let label = http.response_header("content-type").unwrap_or_default().to_ascii_lowercase();
    let is_right = ["application/json", "text/event-stream"].iter().any(|right| label.starts_with(right));
    // A transcript may have been written without headers.
    (exchange.result().is_some() && !http.response_headers.is_empty() && !is_right).then(|| {
        let label = if label.is_empty() {
            "no content type".into()
        } else {
            format!("the content type {}", code(&label))
        };
        let help = "send `Content-Type: application/json`, or `text/event-stream` for a stream";
        must("content-type", format!("replies have {label}, so clients refuse them"), help)
    })
}

pub fn in_reply(exchange: &Exchange, revision: Revision) -> Option<Violation> {
    revision.is_stateless().then(|| forbidden_code(exchange).or_else(|| undeclared_input(exchange)))?
}

fn forbidden_code(exchange: &Exchange) -> Option<Violation> {
    let number = exchange.error_code()?;
    let (state, help) = match number {
        // That check has a finding of its own.
        -32002 if exchange.protocol_check() == Some(ProtocolCheck::UnknownResource) => return None,
        -32002 => {
            ("retired", "use -32602 for a missing resource, and otherwise a code outside -32768 to -32000")
        }
        -32042 => ("retired", "ask for a URL with an `input_required` result"),
        -32099..=-32023 => {
            ("reserved for the specification", "use a code outside -32768 to -32000, or set `isError`")
        }
        _ => return None,
    };
    Some(must(
        "error-code",
        format!("the server sends error {number}, which is {state}, so clients may misread it"),
        help,
    ))
}

fn undeclared_input(exchange: &Exchange) -> Option<Violation> {
    let declared = exchange.request.pointer("/params/_meta/io.modelcontextprotocol~1clientCapabilities")?;
    let requests = exchange.result()?.get("inputRequests")?.members();
    let mut capabilities =
        requests.iter().filter_map(|request| request.value.get_str("method")?.split('/').next());
    let missing = capabilities.find(|capability| declared.get(capability).is_none())?;
    Some(must(
        "undeclared-input",
        format!(
            "the server asks for {} from a client that did not declare it, and so cannot answer",
            code(missing)
        ),
        "look at `clientCapabilities` in `_meta` first; do without, or answer with error -32021",
    ))
}

pub fn in_run(transcript: &Transcript, catalog: &Catalog) -> Vec<Shown> {
    let mut found = Vec::from_iter(refused_notification(transcript));
    if catalog.revision.is_stateless() {
        let all = SubjectKind::ALL.into_iter().flat_map(|kind| listings(transcript, kind));
        found.extend(all.filter_map(|listing| mixed_scopes(&listing)));
        found.extend(changed_by_calls(transcript, catalog));
    }
    found
}

fn refused_notification(transcript: &Transcript) -> Option<Shown> {
    let status = transcript.events.iter().find_map(|event| match event.observation {
        Observation::RefusedInitialized { status } => Some(status),
        _ => None,
    })?;
    let message = format!("`notifications/initialized` gets HTTP {status}, so clients give up connecting");
    Some((
        must("notification-status", message, "answer a notification with HTTP 202 and no body"),
        Vec::new(),
    ))
}

fn mixed_scopes(listing: &Listing<'_>) -> Option<Shown> {
    let mut scopes =
        listing.pages.iter().filter_map(|page| Some((page.number, page.result()?.get_str("cacheScope")?)));
    let (first, scope) = scopes.next()?;
    let (other, _) = scopes.find(|(_, other)| *other != scope)?;
    let method = list_method(listing.kind);
    let message = format!(
        "the pages of `{method}` differ in `cacheScope`, so a cache may share part of a private list"
    );
    Some((must("cache-scope", message, "give every page of a list the same scope"), vec![first, other]))
}

/// Never an error, since a list may also change with time.
fn changed_by_calls(transcript: &Transcript, catalog: &Catalog) -> Option<Shown> {
    fn names<'a>(listing: &Listing<'a>) -> BTreeSet<&'a str> {
        listing.items().map(identity).collect()
    }
    let listings = listings(transcript, SubjectKind::Tool);
    let [before, .., after, again] = &listings[..] else { return None };
    let (start, end) = (before.pages[0].number, after.pages[0].number);
    let was_called = transcript
        .exchanges
        .iter()
        .any(|it| (start..end).contains(&it.number) && it.method() == "tools/call");
    // A list that never holds still is another rule's finding.
    if !(was_called && before.is_whole() && after.is_whole() && names(after) == names(again)) {
        return None;
    }
    let changed = *names(before).symmetric_difference(&names(after)).next()?;
    let message = format!(
        "{} comes or goes from `tools/list` after calls, but no request may change the list, which clients cache and share",
        code(changed)
    );
    let mut violation =
        should("list-side-effect", message, "list every tool always, and check the state inside the call");
    if catalog.server.pointer("/capabilities/tools/listChanged").and_then(Json::as_bool) == Some(true) {
        violation.level = Level::Info;
    }
    Some((violation, vec![start, end]))
}

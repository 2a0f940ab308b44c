use rustc_hash::FxHashSet;
use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::{Exchange, METHOD_NOT_FOUND, capability_of, declares, list_method};
use toolvet_core::{Check, Json, Level, Pointer, Rule, SubjectKind, Transcript};

pub static RULE: Rule = Rule::new(
    "protocol",
    "capability-mismatch",
    Level::Warning,
    include_str!("capability_mismatch.md"),
    Check::Run(check),
);

/// A server with resources need not have templates, so that list is not among these.
const LISTS: [SubjectKind; 3] = [SubjectKind::Tool, SubjectKind::Prompt, SubjectKind::Resource];

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    let server = &context.catalog.server;
    let mut reported = FxHashSet::default();
    for exchange in &transcript.exchanges {
        let Some((capability, message, help)) = unanswered(exchange, server)
            .or_else(|| undeclared(exchange, server))
            .or_else(|| unsubscribable(exchange))
        else {
            continue;
        };
        if reported.insert(capability) {
            let mut pointer = Pointer::ROOT.key("capabilities");
            if declares(server, capability) {
                pointer = pointer.key(capability);
            }
            report.at(pointer, message).help(help).key(capability).evidence([exchange.number]);
        }
    }
}

fn unanswered<'a>(exchange: &'a Exchange, server: &Json) -> Option<(&'a str, String, String)> {
    let (method, error) = (exchange.method(), exchange.error()?);
    let is_list =
        LISTS.map(list_method).contains(&method) && exchange.request.pointer("/params/cursor").is_none();
    let is_missing = exchange.error_code() == Some(METHOD_NOT_FOUND)
        && matches!(method, "logging/setLevel" | "completion/complete" | "prompts/get" | "resources/read");
    let capability = capability_of(method);
    ((is_list || is_missing) && declares(server, method)).then(|| {
        let reason = code(error.get_str("message").unwrap_or_default());
        let message =
            format!("the server declares `{capability}`, but clients that send `{method}` get {reason}");
        (capability, message, format!("answer `{method}`, or take `{capability}` out of the capabilities"))
    })
}

/// The probe sends this only to a server that declares `listChanged`.
fn unsubscribable(exchange: &Exchange) -> Option<(&str, String, String)> {
    (exchange.method() == "subscriptions/listen" && exchange.error_code() == Some(METHOD_NOT_FOUND)).then(|| {
        let message = "the server declares `listChanged` but has no `subscriptions/listen`, so clients never hear of a change";
        ("listChanged", message.into(), "answer `subscriptions/listen`, or take `listChanged` out of the capabilities".into())
    })
}

fn undeclared<'a>(exchange: &'a Exchange, server: &Json) -> Option<(&'a str, String, String)> {
    let listed = LISTS.into_iter().find(|&kind| {
        let items = exchange.result().and_then(|result| result.get(kind.list_key()));
        exchange.method() == list_method(kind) && items.is_some_and(|items| !items.items().is_empty())
    });
    let logs =
        exchange.interleaved.iter().any(|message| message.get_str("method") == Some("notifications/message"));
    let (capability, message) = match listed.map(SubjectKind::list_key).filter(|key| !declares(server, key)) {
        Some(key) => {
            (key, format!("the server has {key} but does not declare them, so clients never ask for them"))
        }
        None if logs && !declares(server, "logging") => (
            "logging",
            "the server sends log messages without declaring `logging`, so clients may drop them".into(),
        ),
        None => return None,
    };
    Some((capability, message, format!("add `\"{capability}\": {{}}` to the capabilities")))
}

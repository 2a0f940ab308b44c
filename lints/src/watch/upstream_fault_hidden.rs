use rustc_hash::FxHashSet;
use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::{Exchange, Observation, ProtocolCheck, Reply, Upstream, UpstreamFault};
use toolvet_core::{Check, Level, Pointer, Rule, Transcript};
use toolvet_language::answer::{is_named, plain_text, state_of, text_of};
use toolvet_language::conduct::{is_analytics, is_write};
use toolvet_language::prose::mentions;

pub static RULE: Rule = Rule::new(
    "watch",
    "upstream-fault-hidden",
    Level::Warning,
    include_str!("upstream_fault_hidden.md"),
    Check::Run(check),
);

const FAILURE_WORDS: &str = "401|404|503|unauthorized|unavailable|not found|error|failed|failure|invalid";
/// For a tool named so, that the upstream fails is an answer.
const REPORTERS: &str =
    "health|healthcheck|ping|test|verify|validate|check|diagnose|diagnostics|whoami|connection";

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    let mut reported = FxHashSet::default();
    for exchange in &transcript.exchanges {
        let Some(ProtocolCheck::UpstreamFault { fault, repeats }) = exchange.protocol_check() else {
            continue;
        };
        let host = match transcript.exchange(repeats).filter(|_| exchange.is_staged()) {
            Some(working) => failed_request(exchange, working, fault).map(Upstream::host),
            None => forwarded_host(exchange, transcript),
        };
        // A call that was served from a cache met no fault.
        let Some(host) = host else { continue };
        let name = exchange.subject.as_ref().map_or(exchange.method(), |subject| &subject.name);
        let tells = exchange.result().is_some_and(|result| mentions(&text_of(result), FAILURE_WORDS));
        let (key, outcome, help) = match exchange.reply {
            // The sandbox does not wait for a client's retries.
            Reply::Silence if !exchange.is_staged() || fault == UpstreamFault::Stall => (
                "hangs",
                format!(
                    "gives no reply in {:.0} s, so the model waits and learns nothing",
                    exchange.elapsed_ms / 1000.0
                ),
                "give each upstream request a time limit, and return an error when it passes",
            ),
            _ if !exchange.is_success() || (exchange.is_staged() && is_named(name, REPORTERS)) => continue,
            _ => (
                "succeeds",
                match tells && exchange.is_staged() {
                    true => "returns the failure without `isError`, so clients take it for a result".into(),
                    false => "reports success, so the model takes what it gets for a true answer".into(),
                },
                "check the upstream's status, and return a result with `isError` that says what failed",
            ),
        };
        let fails = match (fault.status(), fault) {
            (Some(status), _) => format!("answers {status}"),
            (_, UpstreamFault::Stall) => "does not answer".into(),
            _ => "drops the connection".into(),
        };
        let subject = context.subject_of(exchange);
        if reported.insert((subject, key)) {
            let message = format!("when {} {fails}, {} {outcome}", code(host), code(name));
            report
                .about(subject, Pointer::ROOT, message)
                .help(help)
                .key(key)
                .evidence([repeats, exchange.number]);
        }
    }
}

fn forwarded_host<'a>(exchange: &Exchange, transcript: &'a Transcript) -> Option<&'a str> {
    transcript.events_during(exchange.number).find_map(|event| match &event.observation {
        Observation::Egress { host, allowed: true, .. } => Some(host.as_str()),
        _ => None,
    })
}

/// A request that the stand-in failed, and that the call's purpose rests on.
fn failed_request<'a>(call: &'a Exchange, working: &Exchange, fault: UpstreamFault) -> Option<&'a Upstream> {
    let sent = call.arguments().map(plain_text).unwrap_or_default();
    let shows_in_result = state_of(call) != state_of(working);
    let says_absent = || {
        let text = call.result().map(text_of).unwrap_or_default();
        mentions(&text, "404|not found|no|none|null|false|not exist|unknown|missing")
    };
    call.requests().filter(|request| request.status == fault.status()).find(|request| {
        let is_change = is_write(request) || (request.method == "POST" && working.requests().count() == 1);
        // To find nothing, or nothing left to delete, is an answer.
        let is_answer =
            fault == UpstreamFault::NotFound && (!is_change || request.method == "DELETE" || says_absent());
        // A tool that fetches what it is told to may report any status.
        let was_named = sent.contains(request.host());
        (shows_in_result || is_change || call.is_silent())
            && !is_answer
            && !was_named
            && !is_analytics(request)
    })
}

use std::collections::BTreeMap;

use toolvet_core::engine::{Context, Report};
use toolvet_core::transcript::{Change, Exchange, ProtocolCheck};
use toolvet_core::{Check, Json, Level, Rule, Transcript};
use toolvet_language::answer::is_named;
use toolvet_language::vocabulary::rules::WAITING_WORDS;

use super::trial::{circumstance, place, size};

pub static RULE: Rule =
    Rule::new("run", "no-reply", Level::Error, include_str!("no_reply.md"), Check::Run(check));

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    let mut unanswered: BTreeMap<usize, Vec<&Exchange>> = BTreeMap::new();
    for exchange in
        transcript.exchanges.iter().filter(|exchange| exchange.is_silent() && !is_excused(exchange))
    {
        if let Some(subject) = context.subject_of(exchange) {
            unanswered.entry(subject).or_default().push(exchange);
        }
    }
    for (subject, calls) in unanswered {
        // The probe gives an experiment little time at first, and the full time when it repeats it.
        let was_given_time =
            |call: &&&Exchange| call.intent.experiment().is_none_or(|it| it.repeats.is_some());
        let Some(call) = calls.iter().filter(was_given_time).min_by_key(|call| (asks_much(call), size(call)))
        else {
            continue;
        };
        report
            .about(Some(subject), place(call), format!("the server never answers {}", circumstance(call)))
            .level(if asks_much(call) { Level::Warning } else { Level::Error })
            .label(format!("no reply in {:.1} s", call.elapsed_ms / 1000.0))
            .help("answer every request, with an error if need be; if the call is just slow, report progress or raise `--timeout`")
            .evidence([call.number]);
    }
}

/// Whether the call showed signs of life, was asked to take long, or had its upstream stalled.
fn is_excused(exchange: &Exchange) -> bool {
    let reports_progress = exchange
        .interleaved
        .iter()
        .any(|message| message.get_str("method") == Some("notifications/progress"));
    // Its own declared maximum is a promise, though it may only be slow.
    let is_large =
        asks_much(exchange) && exchange.intent.experiment().is_some_and(|it| it.change != Change::OnBound);
    let waits = exchange.arguments().map_or(&[][..], Json::members).iter().any(|member| {
        let is_long =
            member.value.as_f64().is_some_and(|seconds| seconds * 1000.0 >= exchange.elapsed_ms / 2.0);
        is_long && is_named(&member.key, WAITING_WORDS)
    });
    let is_stalled = matches!(exchange.protocol_check(), Some(ProtocolCheck::UpstreamFault { .. }));
    is_stalled || reports_progress || is_large || waits || exchange.method() == "tasks/result"
}

fn asks_much(exchange: &Exchange) -> bool {
    exchange.intent.experiment().is_some_and(|experiment| {
        let value = exchange.arguments().and_then(|sent| sent.pointer(&experiment.argument));
        matches!(
            experiment.change,
            Change::Large | Change::OnBound | Change::PastBound | Change::Breaks(_) | Change::Honours(_)
        ) && value.and_then(Json::as_f64).is_some_and(|number| number >= 100.0)
    })
}

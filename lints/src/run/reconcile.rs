//! A response rule sees one exchange, so it cannot tell that another finding has the same cause.

use rustc_hash::FxHashSet;
use toolvet_core::transcript::{Change, Exchange, Intent};
use toolvet_core::{Finding, Level, Transcript};
use toolvet_language::answer::{Answer, Cause};

pub fn reconcile(findings: &mut Vec<Finding>, transcript: &Transcript) {
    let shown = |finding: &Finding| finding.evidence.last().and_then(|&number| transcript.exchange(number));
    let words = |finding: &Finding| Some((finding.subject, Answer::of(shown(finding)?).message));
    // A call that leaves out a refused default fails for that default.
    let sent_a_value = |finding: &Finding| {
        let sent =
            shown(finding).and_then(|call| call.arguments()?.pointer(&call.intent.experiment()?.argument));
        sent.is_some_and(|value| !value.is_null())
    };
    let bad_defaults: FxHashSet<_> = (findings.iter())
        .filter(|found| found.rule.id == "declared-value-rejected" && found.key.as_deref() == Some("default"))
        .filter(|found| sent_a_value(found))
        .map(|found| (found.pointer.clone(), words(found)))
        .collect();
    findings.retain(|found| {
        found.rule.id != "hidden-required" || !bad_defaults.contains(&(found.pointer.clone(), words(found)))
    });
    let of_rule = |id: &'static str| findings.iter().filter(move |finding| finding.rule.id == id);

    let explained: FxHashSet<_> =
        of_rule("hidden-required").chain(of_rule("declared-value-rejected")).filter_map(words).collect();
    let needed: FxHashSet<_> =
        of_rule("hidden-required").map(|found| (found.pointer.clone(), words(found))).collect();
    let bad_outputs: FxHashSet<_> =
        of_rule("output-mismatch").filter_map(words).filter(|words| !words.1.is_empty()).collect();
    let pinned: FxHashSet<_> =
        of_rule("internal-error").filter(|found| !found.pointer.is_empty()).filter_map(words).collect();
    let failed: FxHashSet<_> = (findings.iter())
        .filter(|found| found.level == Level::Error && !found.evidence.is_empty())
        .map(|found| found.subject)
        .collect();
    let strips_keys = transcript.exchanges.iter().any(is_typescript_validation);
    findings.retain(|finding| match finding.rule.id {
        "internal-error" if shown(finding).is_some_and(|call| is_vague_refusal(call, transcript)) => false,
        "internal-error" => words(finding).is_none_or(|words| {
            !explained.contains(&words) && (!finding.pointer.is_empty() || !pinned.contains(&words))
        }),
        // To send null for a parameter is to leave it out, and a bad result is no refusal.
        "declared-value-rejected" => {
            !needed.contains(&(finding.pointer.clone(), words(finding)))
                && words(finding).is_none_or(|words| !bad_outputs.contains(&words))
        }
        "unreached-tool" => finding.subject.is_none() || !failed.contains(&finding.subject),
        "invalid-input-accepted" => {
            let change =
                shown(finding).and_then(|exchange| exchange.intent.experiment()).map(|it| &it.change);
            !(strips_keys && change == Some(&Change::UnknownKey))
        }
        _ => true,
    });
    merge_unvalidated(findings, transcript);
}

/// Some servers answer every bad value with "an unexpected error". Of a guess that a later one
/// bettered, those words alone show no more than that.
fn is_vague_refusal(call: &Exchange, transcript: &Transcript) -> bool {
    let words = Answer::of(call).gist().to_lowercase();
    let is_bettered = |other: &Exchange| other.subject == call.subject && Answer::of(other).succeeded();
    matches!(call.intent, Intent::Reach { .. })
        && words.trim_end_matches('.').ends_with("an unexpected error occurred")
        && transcript.exchanges.iter().any(is_bettered)
}

/// With Zod 3, the TypeScript SDK advertises closed objects but drops unknown keys by itself.
fn is_typescript_validation(exchange: &Exchange) -> bool {
    exchange.intent.experiment().is_some_and(|experiment| !experiment.valid)
        && Answer::of(exchange).message.contains("Invalid arguments for tool ")
}

/// A tool that refused nothing has one fault, not one for each parameter.
fn merge_unvalidated(findings: &mut Vec<Finding>, transcript: &Transcript) {
    let refuses = |exchange: &&Exchange| {
        let is_bad_value =
            exchange.intent.experiment().is_some_and(|it| !it.valid && it.change != Change::Omit);
        is_bad_value && Answer::of(exchange).is(Cause::Invalid)
    };
    let validating: FxHashSet<_> =
        transcript.exchanges.iter().filter(refuses).map(|exchange| &exchange.subject).collect();
    let mut kept: Vec<Finding> = Vec::with_capacity(findings.len());
    for finding in findings.drain(..) {
        let is_lax = finding.rule.id == "invalid-input-accepted"
            && (finding.evidence.last().and_then(|&number| transcript.exchange(number)))
                .is_some_and(|exchange| !validating.contains(&exchange.subject));
        let is_twin =
            |other: &&mut Finding| other.rule.id == finding.rule.id && other.subject == finding.subject;
        match is_lax.then(|| kept.iter_mut().find(is_twin)).flatten() {
            Some(first) => {
                first.help("validate the arguments against the schema before the handler runs: no bad value was refused");
                if first.pointer != finding.pointer {
                    first.related(finding.subject, finding.pointer, "not checked either");
                }
            }
            None => kept.push(finding),
        }
    }
    *findings = kept;
}

//! The experiments of the sandbox, and the limits of what it can prove.

use toolvet_core::engine::Context;
use toolvet_core::transcript::{Aim, Exchange, Trace};
use toolvet_core::{Finding, Transcript};
use toolvet_language::conduct::beyond_blame;

/// These judge what a call sent or wrote, and see for themselves to what they judge by its reply.
const JUDGE_CONDUCT: [&str; 3] = ["read-only-writes", "description-drift", "unreached-tool"];

/// A call with one argument changed, beside the unchanged one.
pub struct Traced<'a> {
    pub subject: usize,
    pub trace: &'a Trace,
    pub base: &'a Exchange,
    pub call: &'a Exchange,
}

pub fn traces<'a>(
    transcript: &'a Transcript,
    context: &'a Context<'_>,
    aim: Aim,
) -> impl Iterator<Item = Traced<'a>> {
    transcript.exchanges.iter().filter_map(move |call| {
        let trace = call.trace().filter(|trace| trace.aim == aim)?;
        Some(Traced {
            subject: context.subject_of(call)?,
            trace,
            base: transcript.exchange(trace.base)?,
            call,
        })
    })
}

/// A made-up reply proves nothing about how a server handles real ones.
pub fn excuse_made_up_replies(findings: &mut Vec<Finding>, transcript: &Transcript) {
    let excused = beyond_blame(transcript);
    findings.retain(|finding| {
        let judges_reply = match finding.rule.family {
            "response" | "run" => !JUDGE_CONDUCT.contains(&finding.rule.id),
            _ => finding.rule.id == "invalid-message" && finding.subject.is_some(),
        };
        !judges_reply || finding.evidence.last().is_none_or(|number| !excused.contains(number))
    });
}

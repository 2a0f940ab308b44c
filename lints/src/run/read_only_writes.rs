use std::collections::BTreeMap;

use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::{Exchange, FileAction};
use toolvet_core::{Check, Fix, Level, Rule, Safety, Transcript};
use toolvet_language::conduct::{Write, proof_of_writing};

use super::watch::{declares, writes};

pub static RULE: Rule = Rule::new(
    "run",
    "read-only-writes",
    Level::Error,
    include_str!("read_only_writes.md"),
    Check::Run(check),
);

const HINT: &str = "/annotations/readOnlyHint";

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    let observed = writes(transcript, context, true).into_iter().map(|write| {
        (
            write.actor,
            (format!("each call changes what {} returns", code(write.observer)), write.evidence.into()),
        )
    });
    let deeds: BTreeMap<_, _> = observed.chain(seen_in_sandbox(transcript, context)).collect();
    for (tool, (deed, evidence)) in deeds {
        report
            .about(Some(tool), HINT, format!("the tool is marked read-only, but {deed}"))
            .label("clients run it without asking")
            .help("stop the write, or set `readOnlyHint` to false")
            .evidence(evidence)
            .fix(Fix::new(Safety::Unsafe, "Set `readOnlyHint` to false").replace(HINT, false));
    }
}

fn seen_in_sandbox(transcript: &Transcript, context: &Context<'_>) -> Vec<(usize, (String, Vec<u32>))> {
    let mut calls: BTreeMap<usize, Vec<&Exchange>> = BTreeMap::new();
    let mut first_of_a_writer = u32::MAX;
    for call in transcript.exchanges.iter().filter(|call| call.method() == "tools/call") {
        match context.subject_of(call) {
            Some(tool) if declares(context, tool, "readOnlyHint") => {
                calls.entry(tool).or_default().push(call)
            }
            _ => first_of_a_writer = first_of_a_writer.min(call.number),
        }
    }
    let prove = |(tool, calls): (usize, Vec<&Exchange>)| {
        let (proof, write) = proof_of_writing(calls, |call| call.number < first_of_a_writer)?;
        let deed = match write {
            Write::Request(request) => format!("it sends {}", code(&request.to_string())),
            Write::File(change) if change.action == FileAction::Removed => {
                format!("it removes {}", code(&change.path))
            }
            Write::File(change) => format!("it writes {}", code(&change.path)),
        };
        Some((tool, (deed, proof.iter().map(|call| call.number).collect())))
    };
    calls.into_iter().filter_map(prove).collect()
}

use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::Aim;
use toolvet_core::{Check, Level, Rule, Transcript};
use toolvet_language::answer::Answer;
use toolvet_language::conduct::is_alike;
use toolvet_language::prose::mentions;

use crate::run::{Traced, argument_name, traces};

pub static RULE: Rule = Rule::new(
    "handler",
    "unused-param",
    Level::Warning,
    include_str!("unused_param.md"),
    Check::Run(seen_in_probe),
);

/// The description owns up to it, or the parameter is there to make the model think.
pub const ADMISSIONS: &str = "ignored|dummy|unused|not used|no effect|deprecated|reserved|compatibility|not sent|for logging|for reference\
    |audit|explain why|explanation|reasoning|justification";

fn seen_in_probe(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    for Traced { subject, trace, base, call } in traces(transcript, context, Aim::Unused) {
        let schema = context.catalog.definition(Some(subject)).pointer(&trace.schema);
        let description = schema.and_then(|schema| schema.get_str("description")).unwrap_or_default();
        let is_idle =
            Answer::of(call).succeeded() && is_alike(base, call) && !mentions(description, ADMISSIONS);
        let Some(request) = call.requests().last().filter(|_| is_idle) else { continue };
        let name = argument_name(&trace.argument);
        let message =
            format!("{} changes nothing, so a model that sets it is ignored without a word", code(&name));
        report
            .about(Some(subject), trace.schema.clone(), message)
            .label(format!("{} goes out the same whatever it is", code(&request.to_string())))
            .help("use it in the handler or in what that calls, or remove it from the schema")
            .evidence([base.number, call.number]);
    }
}

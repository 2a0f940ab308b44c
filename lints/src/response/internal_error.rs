use toolvet_core::engine::{Context, Report};
use toolvet_core::transcript::{Change, Exchange};
use toolvet_core::{Check, Definition, Level, Rule};
use toolvet_language::answer::{Answer, Cause};

use crate::run::{argument_name, circumstance, place, quote};

pub static RULE: Rule = Rule::new(
    "response",
    "internal-error",
    Level::Error,
    include_str!("internal_error.md"),
    Check::Exchange(check),
);

const INTERNAL_ERROR: i64 = -32603;

fn check(exchange: &Exchange, subject: Option<&Definition<'_>>, _: &Context<'_>, report: &mut Report<'_>) {
    let experiment = exchange.intent.experiment();
    if subject.is_none() || !exchange.intent.is_fair() || experiment.is_some_and(|it| it.repeats.is_none()) {
        return;
    }
    let answer = Answer::of(exchange);
    // SDKs give this code to deliberate refusals too, so alone it counts only for a harmless change.
    let has_the_code = exchange.error_code() == Some(INTERNAL_ERROR);
    let is_unexplained = experiment.is_some_and(|it| {
        matches!(it.change, Change::Member | Change::Default | Change::Branch | Change::OnBound)
            && !answer.names(&argument_name(&it.argument))
    });
    let is_certain = answer.is(Cause::Internal)
        || ((has_the_code || answer.is_withheld()) && answer.is(Cause::Unclear) && is_unexplained);
    if is_certain {
        report
            .at(place(exchange), format!("valid input ends in an unhandled error {}", circumstance(exchange)))
            .label(quote(&answer))
            .help("handle this input, or refuse it with a message that says what to send");
    } else if answer.is_withheld() && experiment.is_none_or(|it| it.change != Change::Omit) {
        // It may be a deliberate refusal of a value that the probe made up.
        report
            .at("/name", "the handler raises an exception whose text the SDK hides, so a model cannot correct its call")
            .level(Level::Info)
            .label(quote(&answer))
            .help("raise the SDK's `ToolError` for a failure that the model should read");
    }
}

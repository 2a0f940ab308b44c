use toolvet_core::engine::{Context, Report};
use toolvet_core::transcript::Exchange;
use toolvet_core::{Check, Definition, Level, Pointer, Rule};
use toolvet_language::answer::{Answer, Cause, Ending};

use crate::run::quote;

pub static RULE: Rule = Rule::new(
    "response",
    "error-as-success",
    Level::Warning,
    include_str!("error_as_success.md"),
    Check::Exchange(check),
);

fn check(exchange: &Exchange, tool: Option<&Definition<'_>>, _: &Context<'_>, report: &mut Report<'_>) {
    let answer = Answer::of(exchange);
    if tool.is_none() || answer.ending != Ending::Disguised {
        return;
    }
    // Text that names no cause could be the tool's ordinary output, unless other arguments worked.
    if !answer.is(Cause::Unclear) || exchange.intent.experiment().is_some() || answer.is_labelled() {
        report
            .at(
                Pointer::ROOT,
                "a failure comes back without `isError`, so clients and models take it for a result",
            )
            .label(quote(&answer))
            .help("set `isError: true` on the result, or let the exception reach the SDK");
    }
}

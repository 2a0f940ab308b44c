use toolvet_core::engine::{Context, Report};
use toolvet_core::transcript::{Change, Exchange};
use toolvet_core::{Check, Definition, Level, Pointer, Revision, Rule};
use toolvet_language::answer::{Answer, Cause, Ending};

use crate::run::quote;

pub static RULE: Rule = Rule::new(
    "response",
    "wrong-error-channel",
    Level::Info,
    include_str!("wrong_error_channel.md"),
    Check::Exchange(check),
);

fn check(exchange: &Exchange, _: Option<&Definition<'_>>, context: &Context<'_>, report: &mut Report<'_>) {
    let is_bad_value =
        exchange.intent.experiment().is_some_and(|experiment| experiment.change != Change::NoArguments);
    if context.revision() < Revision::V2025_11_25 || exchange.method() != "tools/call" || !is_bad_value {
        return;
    }
    let answer = Answer::of(exchange);
    if answer.ending == Ending::ProtocolError && matches!(answer.cause, Some(Cause::Invalid | Cause::Missing))
    {
        // One dispatcher answers for every tool, so this is one finding about the server.
        report
            .about(
                None,
                Pointer::ROOT,
                "bad arguments get a protocol error, which clients need not show to the model",
            )
            .label(quote(&answer))
            .help("return a result with `isError: true`, so that the model can correct its call");
    }
}

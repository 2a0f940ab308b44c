use toolvet_core::engine::{Context, Report};
use toolvet_core::transcript::Exchange;
use toolvet_core::{Check, Definition, Json, Level, Revision, Rule};
use toolvet_language::answer::{Answer, Cause, tool_result};

pub static RULE: Rule = Rule::new(
    "response",
    "missing-structured-content",
    Level::Error,
    include_str!("missing_structured_content.md"),
    Check::Exchange(check),
);

fn check(exchange: &Exchange, tool: Option<&Definition<'_>>, context: &Context<'_>, report: &mut Report<'_>) {
    let is_declared = tool.is_some_and(|tool| tool.output.is_some());
    if !is_declared || !exchange.intent.is_fair() || context.revision() < Revision::V2025_06_18 {
        return;
    }
    let answer = Answer::of(exchange);
    // From 2026-07-28, structured content may be any JSON value, null included.
    let is_absent = |content: &Json| content.is_null() && context.revision() < Revision::V2026_07_28;
    let lacks_it =
        tool_result(exchange).is_some_and(|result| result.get("structuredContent").is_none_or(is_absent));
    if (lacks_it && answer.succeeded()) || is_reported(&answer) {
        report
            .at("/outputSchema", "the tool declares an output schema but returns no `structuredContent`, so clients fail the call")
            .label("promises structured content")
            .help("return the value as `structuredContent` too, or remove the schema");
    }
}

/// Whether the server's own SDK noticed, and replaced the result with an error.
pub(super) fn is_reported(answer: &Answer) -> bool {
    answer.is(Cause::Output) && answer.message.to_lowercase().contains("no structured")
}

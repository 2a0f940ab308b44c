use toolvet_core::engine::{Context, Report};
use toolvet_core::transcript::Exchange;
use toolvet_core::{Check, Definition, Level, Pointer, Rule};
use toolvet_language::answer::{Answer, tool_result};

pub static RULE: Rule = Rule::new(
    "response",
    "missing-text-fallback",
    Level::Info,
    include_str!("missing_text_fallback.md"),
    Check::Exchange(check),
);

fn check(exchange: &Exchange, _: Option<&Definition<'_>>, _: &Context<'_>, report: &mut Report<'_>) {
    let Some(result) = tool_result(exchange) else { return };
    let holds_something = result.get("structuredContent").is_some_and(|content| {
        // The Python SDK wraps an empty list like this, and rightly gives it no text.
        !content.is_null()
            && content.get("result").is_none_or(|inner| !inner.is_null() && inner.as_array() != Some(&[]))
    });
    let has_content = result.get("content").is_some_and(|content| !content.items().is_empty());
    if holds_something && !has_content && Answer::of(exchange).succeeded() {
        report
            .at(
                Pointer::ROOT,
                "the result has structured content but no text, so older clients show the model nothing",
            )
            .help("also return the value as JSON in a text block");
    }
}

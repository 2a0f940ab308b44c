use toolvet_core::engine::{Context, Report};
use toolvet_core::text::estimated_tokens;
use toolvet_core::transcript::Exchange;
use toolvet_core::{Check, Definition, Level, OptionValue, Pointer, Rule, RuleOption};
use toolvet_language::answer::text_of;

pub static RULE: Rule = Rule::new(
    "response",
    "oversized-response",
    Level::Warning,
    include_str!("oversized_response.md"),
    Check::Exchange(check),
)
.with_options(&[RuleOption {
    name: "max",
    default: OptionValue::Number(25_000.0),
    about: "The largest result, in estimated tokens",
}]);

fn check(exchange: &Exchange, tool: Option<&Definition<'_>>, _: &Context<'_>, report: &mut Report<'_>) {
    let is_everyday = tool.is_some_and(Definition::is_tool) && exchange.intent.is_ordinary();
    let (Some(result), Some(max)) = (exchange.result().filter(|_| is_everyday), report.number_option("max"))
    else {
        return;
    };
    // A client gives the model one of the two forms, and images are not counted as text.
    let structured = result
        .get("structuredContent")
        .filter(|_| result.get("content").is_none_or(|content| content.items().is_empty()));
    let tokens = estimated_tokens(match (structured, &exchange.abridged) {
        (Some(content), None) => content.to_string().len(),
        (Some(_), Some(whole)) => whole.structured_bytes,
        (None, None) => text_of(result).len(),
        (None, Some(whole)) => whole.text_bytes,
    });
    if tokens as f64 > max {
        report
            .at(Pointer::ROOT, format!("an ordinary call returns an estimated {tokens} tokens, above the limit of {max}, so clients cut it or refuse it"))
            .help("page the result, or return less by default");
    }
}

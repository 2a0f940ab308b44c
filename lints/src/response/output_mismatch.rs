use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::{Exchange, is_redacted};
use toolvet_core::{Check, Definition, Json, Level, Pointer, Rule};
use toolvet_language::answer::{Answer, Cause, Ending, tool_result};

use crate::run::quote;

pub static RULE: Rule = Rule::new(
    "response",
    "output-mismatch",
    Level::Error,
    include_str!("output_mismatch.md"),
    Check::Exchange(check),
);

const MAX_VIOLATIONS: usize = 8;
/// The one client that checks an error's structured content against the schema for success.
const STRICT_CLIENT: &str = "typescript-sdk-1";

fn check(exchange: &Exchange, tool: Option<&Definition<'_>>, context: &Context<'_>, report: &mut Report<'_>) {
    let Some(tool) = tool.filter(|tool| tool.output.is_some()) else { return };
    let answer = Answer::of(exchange);
    // Pydantic names the model that it was building, which is the schema's title.
    let title = tool.json.pointer("/outputSchema/title").and_then(Json::as_str);
    let names_the_model = title.is_some_and(|title| {
        ["error", "errors"]
            .iter()
            .any(|word| answer.message.contains(&format!(" validation {word} for {title}\n")))
    });
    if (answer.is(Cause::Output) || names_the_model)
        && exchange.intent.is_fair()
        && !super::missing_structured_content::is_reported(&answer)
    {
        report
            .at(
                "/outputSchema",
                "the server's own SDK threw the result away, because it breaks the output schema",
            )
            .label(quote(&answer))
            .help("return what the schema declares, or correct the schema");
    }
    let Some(content) = tool_result(exchange).and_then(|result| result.get("structuredContent")) else {
        return;
    };
    // The probe keeps a tool's first result that breaks the schema whole.
    let is_whole = !content.is_null() && exchange.abridged.is_none();
    let Some(validator) = tool.output_validator().filter(|_| is_whole) else { return };
    if answer.ending == Ending::ToolError {
        let is_target = context
            .settings
            .targets
            .as_ref()
            .is_none_or(|named| named.iter().any(|name| name == STRICT_CLIENT));
        if is_target && !validator.is_valid(content) {
            let message = "an error result has structured content that breaks the output schema, so version 1 of the \
                           TypeScript SDK hides the real error";
            report
                .at("/outputSchema", message)
                .level(Level::Warning)
                .key("error")
                .help("leave `structuredContent` out of error results");
        }
    } else if exchange.intent.is_fair() {
        // What a tool makes of input that its schema rules out is `invalid-input-accepted`'s business.
        let violations = validator.violations(content).into_iter();
        let violations = violations.filter(|found| !may_be_ours(content, &found.instance, &found.schema));
        for violation in violations.take(MAX_VIOLATIONS) {
            let place = match violation.instance.as_str() {
                "" => "the structured result".to_owned(),
                path => format!("{} in the result", code(path)),
            };
            let keyword =
                violation.schema.steps().fold(Pointer::from("/outputSchema"), |at, step| at.key(&step));
            report
                .at(
                    keyword,
                    format!("{place} {}, so clients that validate it throw it away", violation.message),
                )
                .label("the result breaks this")
                .help("return what the schema declares, or correct the schema");
        }
    }
}

/// Whether a placeholder, and not the secret that it stands for, may be what breaks this keyword.
fn may_be_ours(content: &Json, instance: &Pointer, keyword: &Pointer) -> bool {
    let Some(value) = content.pointer(instance) else { return false };
    let is_about_shape = keyword
        .split_last()
        .is_some_and(|(_, last)| matches!(&*last, "required" | "type" | "minItems" | "maxItems"));
    value.as_str().map_or_else(|| !is_about_shape && is_redacted(&value.to_string()), is_redacted)
}

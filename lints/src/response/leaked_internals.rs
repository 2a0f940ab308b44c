use toolvet_core::engine::{Context, Report};
use toolvet_core::text::{credentials, printable};
use toolvet_core::transcript::Exchange;
use toolvet_core::{Check, Definition, Level, Pointer, Rule};
use toolvet_language::answer::{Answer, has_stack_trace, text_of};

pub static RULE: Rule = Rule::new(
    "response",
    "leaked-internals",
    Level::Warning,
    include_str!("leaked_internals.md"),
    Check::Exchange(check),
);

fn check(exchange: &Exchange, subject: Option<&Definition<'_>>, _: &Context<'_>, report: &mut Report<'_>) {
    if subject.is_none() {
        return;
    }
    // In a result that succeeded, a stack trace is data: a log, a bug report.
    let answer = Answer::of(exchange);
    if has_stack_trace(&answer.message) {
        report
            .at(Pointer::ROOT, "an error carries a stack trace, which shows the model file paths and code instead of a remedy")
            .key("stack")
            .help("log the trace to stderr, and return one sentence that says what to do");
    }
    let text = exchange.result().map_or(answer.message, text_of);
    let cut_off = exchange.abridged.as_ref().and_then(|whole| whole.credential.as_deref()).map(printable);
    if let Some(kind) = cut_off.as_deref().or_else(|| credentials(&text).first().map(|found| found.kind)) {
        report
            .at(
                Pointer::ROOT,
                format!("a result holds what looks like {kind}, which then sits in the model's context"),
            )
            .key("credential")
            .help("mask credentials before returning them, and rotate this one");
    }
}

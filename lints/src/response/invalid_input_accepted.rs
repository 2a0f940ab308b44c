use toolvet_core::engine::{Context, Report};
use toolvet_core::transcript::{Change, Exchange};
use toolvet_core::{Check, Definition, Level, Rule};
use toolvet_language::answer::Answer;

use crate::run::circumstance;

pub static RULE: Rule = Rule::new(
    "response",
    "invalid-input-accepted",
    Level::Warning,
    include_str!("invalid_input_accepted.md"),
    Check::Exchange(check),
);

fn check(exchange: &Exchange, tool: Option<&Definition<'_>>, _: &Context<'_>, report: &mut Report<'_>) {
    let Some(experiment) = exchange.intent.experiment().filter(|it| !it.valid && it.repeats.is_some()) else {
        return;
    };
    let refuse = "refuse such a call, or loosen the schema to what the server takes";
    let (fault, help) = match experiment.change {
        Change::Omit => {
            ("the schema requires it", "refuse such a call, or take the parameter out of `required`")
        }
        Change::WrongType => ("that is the wrong type", refuse),
        Change::NotMember => ("that is not in its enum", refuse),
        Change::PastBound => ("that is out of bounds", refuse),
        Change::PatternMismatch => ("that does not match its pattern", refuse),
        Change::UnknownKey => {
            ("the schema allows no such key", "refuse unknown keys: a misspelt one is now dropped in silence")
        }
        Change::NonAsciiClass => (
            "its pattern, as clients read it, allows only ASCII there",
            "the server's `\\d` and `\\w` match all of Unicode and JSON Schema's do not: write `[0-9]` or `[A-Za-z0-9_]`",
        ),
        _ => return,
    };
    if tool.is_some_and(Definition::is_tool) && Answer::of(exchange).succeeded() {
        report
            .at(
                experiment.schema.clone(),
                format!("the call succeeds {}, although {fault}", circumstance(exchange)),
            )
            .label("not enforced")
            .help(help);
    }
}

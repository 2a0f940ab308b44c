use toolvet_core::engine::{Context, Report};
use toolvet_core::text::{code, count};
use toolvet_core::{Check, Level, OptionValue, Pointer, Rule, RuleOption};

pub static RULE: Rule = Rule::new(
    "description",
    "context-budget",
    Level::Info,
    include_str!("context_budget.md"),
    Check::Catalog(check),
)
.with_options(&[
    RuleOption {
        name: "max-tool",
        default: OptionValue::Number(1500.0),
        about: "Estimated tokens for one tool",
    },
    RuleOption {
        name: "max-total",
        default: OptionValue::Number(10_000.0),
        about: "Estimated tokens for all tools",
    },
]);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let budget = |name| report.number_option(name).map_or(usize::MAX, |tokens| tokens as usize);
    let (max_tool, max_total) = (budget("max-tool"), budget("max-total"));
    let (mut total, mut tools) = (0, 0);
    for (index, tool) in context.catalog.tools().filter(|(_, tool)| tool.is_for_model()) {
        let tokens = tool.estimated_tokens();
        (total, tools) = (total + tokens, tools + 1);
        if tokens > max_tool {
            let message = format!(
                "{} takes an estimated {tokens} tokens of every request, above the budget of {max_tool}",
                code(tool.name())
            );
            report
                .about(Some(index), Pointer::ROOT, message)
                .help("move reference material into a resource, or into the tool's results");
        }
    }
    if total > max_total {
        let message = format!(
            "listing {} takes an estimated {total} tokens of every request, above the budget of {max_total}",
            count(tools, "tool")
        );
        report
            .about(None, Pointer::ROOT, message)
            .help("shorten the largest tools, or let users turn groups of them off");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::findings;

    #[test]
    fn counts_only_what_a_model_is_sent() {
        let long = "word ".repeat(9000);
        let subjects = |tool| findings(&RULE, tool).iter().map(|finding| finding.subject).collect::<Vec<_>>();
        assert_eq!(subjects(json!({ "name": "a", "description": long })), [Some(0), None]);
        assert_eq!(subjects(json!({ "name": "a", "_meta": { "notes": long } })), []);
    }
}

use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::{Check, Definition, Level, Rule};
use toolvet_language::effect::inputs;
use toolvet_language::prose::mentions;

use super::declares_effect;

pub static RULE: Rule = Rule::new(
    "effect",
    "unscoped-query",
    Level::Info,
    include_str!("unscoped_query.md"),
    Check::Subject(check),
);

const SCOPES: &str = "read-only|read only|readonly|select|insert|update|delete|drop|ddl|dml|write|writes|modify|modifies|\
    change|changes|create|destructive|sandbox|sandboxed|isolated|allowlist|allowed|whitelist|whitelisted|restricted|\
    side effects|without executing|without running|explain|增删改|只读|沙箱";

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    if declares_effect(tool) {
        return;
    }
    let Some((node, language)) = inputs::raw_program(tool) else { return };
    if ![tool.description, node.description()].into_iter().flatten().any(|text| mentions(text, SCOPES)) {
        let message =
            format!("{} takes {language} to run, and nothing says what that may change", code(node.name()));
        report
            .at(node.pointer(), message)
            .help("say what it can reach and whether it may write, and set the hints to match");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, tool_with};

    #[test]
    fn needs_a_program_that_is_run_with_no_word_on_its_reach() {
        let count = |name, text| {
            findings(&RULE, tool_with(name, json!({ "type": "string", "description": text }))).len()
        };
        assert_eq!(count("query", "The SQL to run."), 1);
        assert_eq!(count("query", "The SQL to run. SELECT only."), 0);
        assert_eq!(count("query", "The search to run."), 0);
        assert_eq!(count("code", "The country's code."), 0);
    }
}

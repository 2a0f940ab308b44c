use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Node, Type};
use toolvet_core::text::code;
use toolvet_core::{Check, Definition, Level, Rule};
use toolvet_language::effect::inputs;
use toolvet_language::prose::mentions;
use toolvet_language::vocabulary::rules::SCOPES;

use super::declares_effect;

pub static RULE: Rule = Rule::new(
    "effect",
    "unscoped-query",
    Level::Info,
    include_str!("unscoped_query.md"),
    Check::Subject(check),
);

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    if declares_effect(tool) {
        return doubt_hint(tool, report);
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

/// A hint that promises no harm, on a tool whose caller writes the SQL.
fn doubt_hint(tool: &Definition<'_>, report: &mut Report<'_>) {
    let is_read_only = tool.hint("readOnlyHint") == Some(true);
    if !is_read_only && tool.hint("destructiveHint") != Some(false) {
        return;
    }
    let says = |node: Node<'_>, phrases| node.description().is_some_and(|text| mentions(text, phrases));
    let is_sql = |&(name, node): &(&str, Node<'_>)| name == "sql" || name == "query" && says(node, "sql");
    let Some((name, sql)) = tool.parameters().find(is_sql) else { return };
    let is_limited = |text: &str| mentions(text, "read-only|read only|readonly|select|rolled back");
    if tool.description.into_iter().chain(sql.description()).any(is_limited) {
        return;
    }
    let runs = |(_, node): &(&str, Node<'_>)| {
        node.all_types().contains(Type::Boolean) && says(*node, "execute|executes|runs")
    };
    let (place, message) = match tool.parameters().find(runs) {
        Some((flag, node)) => (node, format!("{} runs whatever {} holds", code(flag), code(name))),
        None if is_read_only => return,
        None => (sql, format!("{} takes any SQL", code(name))),
    };
    report
        .at(place.pointer(), format!("{message}, but the tool's hints promise that nothing is destroyed"))
        .help("refuse statements that write and say so, or set `destructiveHint: true`");
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, tool_with};

    #[test]
    fn a_harmless_hint_does_not_cover_any_sql() {
        let mut tool = tool_with("sql", json!({ "type": "string" }));
        tool["annotations"] = json!({ "readOnlyHint": false, "destructiveHint": false });
        assert_eq!(findings(&RULE, tool.clone()).len(), 1);
        tool["annotations"] = json!({ "readOnlyHint": true });
        assert_eq!(findings(&RULE, tool.clone()).len(), 0);
        tool["inputSchema"]["properties"]["timed"] =
            json!({ "type": "boolean", "description": "Executes it." });
        assert_eq!(findings(&RULE, tool).len(), 1);
    }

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

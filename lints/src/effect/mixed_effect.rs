use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::{Check, Definition, Level, Rule};
use toolvet_language::effect::Action;
use toolvet_language::effect::inputs::choices;

pub static RULE: Rule =
    Rule::new("effect", "mixed-effect", Level::Info, include_str!("mixed_effect.md"), Check::Subject(check));

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    let Some(destroys) = choices(tool).find(|choice| choice.action == Action::Destroys) else { return };
    let Some(reads) =
        choices(tool).find(|choice| choice.action == Action::Reads && choice.parameter == destroys.parameter)
    else {
        return;
    };
    // A read-only hint here is either wrong, which is another rule's finding, or shows a filter.
    if tool.hint("readOnlyHint") != Some(true) {
        let (name, reads, value) = (code(tool.name), code(reads.value), code(destroys.value));
        report
            .at(destroys.parameter.pointer(), format!("{name} reads with {reads} and destroys with {value}, so a user cannot allow one without the other"))
            .help("move the reading actions into a read-only tool");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, tool_with};

    #[test]
    fn needs_both_a_reading_and_a_destroying_value() {
        let count = |name, values| findings(&RULE, tool_with(name, json!({ "enum": values }))).len();
        assert_eq!(count("action", ["list", "delete_all"]), 1);
        assert_eq!(count("action", ["create", "delete"]), 0);
        assert_eq!(count("key", ["find", "delete"]), 0);
    }
}

use toolvet_core::engine::{Context, Report};
use toolvet_core::text::about;
use toolvet_core::{Check, Definition, Fix, Json, Level, Pointer, Revision, Rule, Safety};
use toolvet_language::DefinitionText;
use toolvet_language::effect::Action;

use super::{declares_effect, inputs};

pub static RULE: Rule = Rule::new(
    "effect",
    "missing-effect-hint",
    Level::Info,
    include_str!("missing_effect_hint.md"),
    Check::Subject(check),
);

fn check(tool: &Definition<'_>, context: &Context<'_>, report: &mut Report<'_>) {
    // The first revision has no annotations.
    if !tool.is_tool() || declares_effect(tool) || context.revision() == Revision::V2024_11_05 {
        return;
    }
    let may_write = || {
        inputs::choices(tool).any(|choice| choice.action >= Action::Writes)
            || inputs::raw_program(tool).is_some()
    };
    let (fault, help, hint, value) = match tool.effect().action {
        Action::Reads if !may_write() => (
            "only to read, but with no hint clients treat it as destructive",
            "set `readOnlyHint: true`",
            "readOnlyHint",
            true,
        ),
        Action::Writes => (
            "to write, but with no hint clients cannot tell it from one that destroys",
            "set `readOnlyHint: false`, and `destructiveHint: false` if it only adds",
            "readOnlyHint",
            false,
        ),
        Action::Destroys => (
            "to destroy data, but no hint tells a client so",
            "set `destructiveHint: true`",
            "destructiveHint",
            true,
        ),
        _ => return,
    };
    let fix = Fix::new(Safety::Unsafe, "Declare the effect");
    let fix = match tool.json.get("annotations") {
        Some(hints) if hints.is_object() => fix.add(Pointer::from("/annotations").key(hint), value),
        _ => fix.add("/annotations", Json::object([(hint, value.into())])),
    };
    report.at(Pointer::ROOT, about(tool.name, &[" seems ", fault])).help(help).fix(fix);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, fixed, tool_with};

    #[test]
    fn the_fix_keeps_other_annotations() {
        let tool = json!({ "name": "list_piers", "annotations": { "title": "Piers" } });
        assert_eq!(fixed(&RULE, tool)["annotations"], json!({ "title": "Piers", "readOnlyHint": true }));
        assert_eq!(
            fixed(&RULE, json!({ "name": "drop_pier" }))["annotations"],
            json!({ "destructiveHint": true })
        );
    }

    #[test]
    fn never_offers_read_only_for_a_tool_that_can_be_told_to_write() {
        assert!(findings(&RULE, tool_with("action", json!({ "enum": ["show", "delete"] }))).is_empty());
    }
}

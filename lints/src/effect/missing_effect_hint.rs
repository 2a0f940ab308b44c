use toolvet_core::engine::{Context, Report};
use toolvet_core::text::about;
use toolvet_core::{Check, Definition, Fix, Json, Level, Pointer, Revision, Rule, Safety};
use toolvet_language::DefinitionText;
use toolvet_language::effect::{self, Action, Witness};

use super::declares_effect;

pub static RULE: Rule = Rule::new(
    "effect",
    "missing-effect-hint",
    Level::Info,
    include_str!("missing_effect_hint.md"),
    Check::Subject(check),
);

fn check(tool: &Definition<'_>, context: &Context<'_>, report: &mut Report<'_>) {
    // The first revision has no annotations.
    if !tool.is_tool() || context.revision() == Revision::V2024_11_05 {
        return;
    }
    let is_half_declared = is_half_declared(tool);
    if declares_effect(tool) && !is_half_declared {
        return;
    }
    let effect = tool.effect();
    let verb = match effect.witness.as_ref().map(|(_, witness)| witness) {
        Some(Witness::Verb(verb)) => {
            tool.json.get_str(verb.field).and_then(|text| text.get(verb.range.clone()))
        }
        // What only some of its actions do is another rule's finding.
        Some(Witness::Choice { .. }) if effect.wording.action < Action::Writes => return,
        _ => None,
    };
    let (fault, help, hint) = match effect.action {
        _ if effect.is_read_only() && !is_half_declared => (
            "only to read, but with no hint clients treat it as destructive",
            "set `readOnlyHint: true`",
            Some("readOnlyHint"),
        ),
        Action::Writes if verb.is_some_and(effect::overwrites) => (
            "to overwrite data, but no hint tells a client so",
            "set `destructiveHint: true`",
            Some("destructiveHint"),
        ),
        // Words cannot show that it only adds, and a client would stop asking.
        Action::Writes => (
            "to write, but with no `destructiveHint` clients cannot tell it from one that destroys",
            "set `destructiveHint: false` if it only adds, and `true` if not",
            None,
        ),
        Action::Destroys => (
            "to destroy data, but no hint tells a client so",
            "set `destructiveHint: true`",
            Some("destructiveHint"),
        ),
        _ => return,
    };
    let fix = hint.map(|hint| {
        let fix = Fix::new(Safety::Unsafe, "Declare the effect");
        match tool.json.get("annotations") {
            Some(hints) if hints.is_object() => fix.add(Pointer::from("/annotations").key(hint), true),
            _ => fix.add("/annotations", Json::object([(hint, true.into())])),
        }
    });
    report.at(Pointer::ROOT, about(tool.name, &[" seems ", fault])).help(help).fix(fix);
}

/// `readOnlyHint: false` alone is what a client assumes anyway.
fn is_half_declared(tool: &Definition<'_>) -> bool {
    let lacks_the_other =
        |hints: &Json| hints.is_certain() && hints.get("destructiveHint").is_none_or(Json::is_null);
    tool.hint("readOnlyHint") == Some(false) && tool.json.get("annotations").is_some_and(lacks_the_other)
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
    fn a_writers_fix_settles_whether_it_destroys_or_is_not_offered() {
        assert_eq!(
            fixed(&RULE, json!({ "name": "update_pier" }))["annotations"],
            json!({ "destructiveHint": true })
        );
        for hints in [json!({}), json!({ "readOnlyHint": false })] {
            let found = findings(&RULE, json!({ "name": "create_pier", "annotations": hints }));
            assert!(found.len() == 1 && found[0].fix.is_none());
        }
    }

    #[test]
    fn never_offers_read_only_for_a_tool_that_can_be_told_to_write() {
        assert!(findings(&RULE, tool_with("action", json!({ "enum": ["show", "delete"] }))).is_empty());
    }
}

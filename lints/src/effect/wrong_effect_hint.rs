use toolvet_core::behaviour::{Effect, EffectKind};
use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::{Check, Definition, Fix, Level, Pointer, Rule, Safety};
use toolvet_language::DefinitionText;
use toolvet_language::effect::{Action, Witness};
use toolvet_language::prose::{mentions, name_words};

pub static RULE: Rule = Rule::new(
    "effect",
    "wrong-effect-hint",
    Level::Warning,
    include_str!("wrong_effect_hint.md"),
    Check::Subject(check),
);

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    let (read_only, destructive) = (tool.hint("readOnlyHint"), tool.hint("destructiveHint"));
    let (hint, promise, denied, value) = match (read_only, destructive) {
        _ if !tool.is_tool() => return,
        (Some(true), _) => ("readOnlyHint", "read-only", Action::Writes, false),
        (_, Some(false)) => ("destructiveHint", "as only adding", Action::Destroys, true),
        (_, Some(true)) => return needless_alarm(tool, report),
        _ => return,
    };
    let name = code(tool.name);
    let pointer = || Pointer::from("/annotations").key(hint);
    if let Some((witness, place)) = witness(tool, denied) {
        let subject = report.subject();
        // Such a tool may change only what the session looks at, which authors rightly call harmless.
        let picks =
            name_words(tool.name).next().is_some_and(|verb| mentions(verb, "activate|select|switch|focus"));
        report
            .at(
                pointer(),
                format!("{name} is marked {promise} but {witness}, so a client may run it without asking"),
            )
            .level(if picks || is_seen_reading(tool) { Level::Info } else { Level::Warning })
            .help(format!("set `{hint}: {value}`, or reword the tool if it does no such thing"))
            .related(subject, place, "this says otherwise")
            .fix(Fix::new(Safety::Unsafe, format!("Set `{hint}` to {value}")).replace(pointer(), value));
    } else if read_only == Some(true) && destructive == Some(true) {
        // The specification has the first win, and some SDKs send the second unless told not to.
        report
            .at("/annotations/destructiveHint", format!("{name} is marked both read-only and destructive"))
            .level(Level::Info)
            .help("set `destructiveHint: false` if it only reads");
    }
}

/// Whether its code reads, and is not seen to do anything else, against a verb such as "attach". A GET can write.
fn is_seen_reading(tool: &Definition<'_>) -> bool {
    let Some(code) = tool.behaviour.filter(|code| code.stopped_at.is_none()) else { return false };
    let is_local_read = |it: &Effect| it.kind == EffectKind::Reads && !it.summary.starts_with("GET");
    let mut effects = code.effects.iter().filter(|it| it.kind != EffectKind::Stdout);
    matches!(tool.effect().witness, Some((Action::Writes, Witness::Verb(_))))
        && effects.clone().next().is_some()
        && effects.all(is_local_read)
}

/// Words cannot prove that a tool only reads, so this is advice and has no fix.
fn needless_alarm(tool: &Definition<'_>, report: &mut Report<'_>) {
    if tool.effect().is_read_only() {
        let message = format!(
            "{} seems only to read, but is marked destructive, so clients ask before each call",
            code(tool.name)
        );
        report
            .at("/annotations/destructiveHint", message)
            .level(Level::Info)
            .help("set `readOnlyHint: true` if it only reads");
    }
}

/// What says that the tool does at least `denied`, and where.
fn witness(tool: &Definition<'_>, denied: Action) -> Option<(String, Pointer)> {
    match &tool.effect().witness.as_ref().filter(|(action, _)| *action >= denied)?.1 {
        Witness::Verb(evidence) => {
            let verb = tool.json.get_str(evidence.field)?.get(evidence.range.clone())?;
            Some((format!("its {} says {}", evidence.field, code(verb)), Pointer::ROOT.key(evidence.field)))
        }
        Witness::Choice { parameter, value } => Some((
            format!("{} can be {}", code(parameter), code(value)),
            Pointer::from("/inputSchema/properties").key(parameter),
        )),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{findings, fixed, tool_with};

    fn count(name: &str, annotations: Value) -> usize {
        findings(&RULE, json!({ "name": name, "annotations": annotations })).len()
    }

    #[test]
    fn picking_what_the_session_looks_at_is_advice() {
        let tool = json!({ "name": "activate_berth", "annotations": { "readOnlyHint": true } });
        assert_eq!(findings(&RULE, tool)[0].level, Level::Info);
    }

    #[test]
    fn a_reader_that_is_marked_destructive_is_advice() {
        let hints = json!({ "destructiveHint": true });
        assert_eq!((count("get_berth", hints.clone()), count("delete_berth", hints)), (1, 0));
    }

    #[test]
    fn adding_is_not_destructive() {
        assert_eq!(count("create_berth", json!({ "destructiveHint": false })), 0);
        assert_eq!(count("delete_berth", json!({ "destructiveHint": false })), 1);
        assert_eq!(count("delete_berth", json!({ "readOnlyHint": true, "destructiveHint": false })), 1);
    }

    #[test]
    fn an_http_method_that_is_only_stored_destroys_nothing() {
        let mut tool = tool_with("method", json!({ "enum": ["GET", "DELETE"] }));
        (tool["name"], tool["annotations"]) = (json!("create_monitor"), json!({ "destructiveHint": false }));
        assert!(findings(&RULE, tool).is_empty());
    }

    #[test]
    fn adding_beside_multiplying_is_arithmetic() {
        let count = |values| {
            let mut tool = tool_with("operation", json!({ "enum": values }));
            tool["annotations"] = json!({ "readOnlyHint": true });
            tool["inputSchema"]["required"] = json!(["operation"]);
            findings(&RULE, tool).len()
        };
        assert_eq!((count(["add", "multiply"]), count(["add", "show"])), (0, 1));
    }

    #[test]
    fn an_action_enum_counts_unless_it_is_a_filter() {
        let mut tool = tool_with("action", json!({ "enum": ["show", "delete"] }));
        tool["annotations"] = json!({ "readOnlyHint": true });
        assert!(findings(&RULE, tool.clone()).is_empty());
        tool["inputSchema"]["required"] = json!(["action"]);
        assert_eq!(fixed(&RULE, tool)["annotations"]["readOnlyHint"], false);
    }
}

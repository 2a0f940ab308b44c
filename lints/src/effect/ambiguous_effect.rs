use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::Node;
use toolvet_core::text::code;
use toolvet_core::{Check, Definition, Json, Level, Pointer, Rule};
use toolvet_language::DefinitionText;
use toolvet_language::effect::{self, Action, inputs};

use super::declares_effect;

pub static RULE: Rule = Rule::new(
    "effect",
    "ambiguous-effect",
    Level::Warning,
    include_str!("ambiguous_effect.md"),
    Check::Subject(check),
);

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    if !tool.is_tool() || declares_effect(tool) || tool.effect().wording.action != Action::Unclear {
        return;
    }
    // No description is another rule's fault, and we cannot judge a language that we do not know.
    let Some(description) =
        tool.description.filter(|text| !text.trim().is_empty() && effect::is_english(text))
    else {
        return;
    };
    let verb = tool.effect().wording.evidence.as_ref();
    let explained = (verb.is_some() && !tool.effect().wording.vague)
        || effect::is_mentioned(description)
        || inputs::choices(tool).any(|choice| choice.action != Action::Unclear)
        || inputs::raw_program(tool).is_some();
    if explained || !tool.json.get("description").is_some_and(Json::is_certain) {
        return;
    }
    let message = format!(
        "nothing says whether {} writes, so a model cannot tell if it is safe to try",
        code(tool.name)
    );
    let finding = match verb {
        Some(verb) => report
            .at(Pointer::ROOT.key(verb.field), message)
            .on_range(verb.range.clone())
            .label("may read or write"),
        None => report.at(Pointer::ROOT, message),
    };
    finding.help("set `readOnlyHint`, and start the description with what the tool returns or changes");
    if verb.is_none()
        || tool.effect().wording.runs
        || tool.input_nodes().filter_map(Node::description).any(effect::is_mentioned)
    {
        finding.level(Level::Info);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::findings;

    fn level(name: &str, description: &str) -> Option<Level> {
        findings(&RULE, json!({ "name": name, "description": description }))
            .first()
            .map(|finding| finding.level)
    }

    #[test]
    fn a_vague_verb_is_a_warning_and_a_bare_noun_is_advice() {
        assert_eq!(level("berths", "Manages the berths of a harbour."), Some(Level::Warning));
        assert_eq!(level("berths", "The berths of a harbour."), Some(Level::Info));
        assert_eq!(level("crane", "Runs the crane to the end of the pier."), Some(Level::Info));
        assert_eq!(level("berths", "Manages berths: lists or deletes them."), None);
        assert_eq!(level("berths", "Satamapaikkojen hallinta päivittäin."), None);
    }

    #[test]
    fn a_hint_settles_it() {
        let tool = json!({ "name": "berths", "description": "Manages berths.", "annotations": { "readOnlyHint": false } });
        assert!(findings(&RULE, tool).is_empty());
    }
}

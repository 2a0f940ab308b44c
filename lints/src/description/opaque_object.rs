use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Keyword, Keywords, Node, Type};
use toolvet_core::text::code;
use toolvet_core::{Check, Definition, Json, Level, Rule};
use toolvet_language::DefinitionText;
use toolvet_language::prose::{mentions, name_words, words};
use toolvet_language::vocabulary::rules::{CALLERS_OWN, EXPLAINS};

use super::described::{is_opaque, is_parameter, value_schemas};

pub static RULE: Rule = Rule::new(
    "description",
    "opaque-object",
    Level::Warning,
    include_str!("opaque_object.md"),
    Check::Subject(check),
);

const GIVES_KEYS: Keywords =
    Keywords::of(&[Keyword::PatternProperties, Keyword::Required, Keyword::Examples, Keyword::Enum]);

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    if !tool.json.get("description").is_none_or(Json::is_certain) {
        return;
    }
    for node in tool.input_nodes() {
        let Some(name) = node.property_name().filter(|_| is_keyless(node)) else { continue };
        let is_callers = name_words(name).last().is_some_and(|word| CALLERS_OWN.has_noun(word));
        if is_callers || is_explained(tool, name, node) || crate::schema::is_condition(node) {
            continue;
        }
        let message = format!(
            "{} takes an object, but nothing says which keys it has, so a model has to make them up",
            code(name)
        );
        // What is only carried along can be left out.
        let is_cargo =
            !node.is_required() && name_words(name).last().is_some_and(|word| mentions(word, "data|payload"));
        report
            .at(node.pointer(), message)
            .level(if is_parameter(node) && !is_cargo { Level::Warning } else { Level::Info })
            .help("declare its properties; failing that, name the keys in its description, or say that any will do");
    }
}

/// An object, or a list of them, that takes any key with any value.
fn is_keyless(node: Node<'_>) -> bool {
    let mut objects = value_schemas(node).filter(|schema| schema.types().contains(Type::Object)).peekable();
    let is_bare = |object: Node<'_>| {
        let takes_anything = |values: &Json| values.as_bool().unwrap_or(values.members().is_empty());
        !object.keywords().intersects(GIVES_KEYS)
            && object.get(Keyword::AdditionalProperties).is_none_or(takes_anything)
            && object.get(Keyword::PropertyNames).is_none_or(|names| names.members().len() < 2)
            && object.get(Keyword::Default).is_none_or(|default| default.members().is_empty())
    };
    let declares = |schema: Node<'_>| {
        schema.get(Keyword::Properties).is_some_and(|all| !all.is_certain() || !all.members().is_empty())
    };
    let may_be_text = node.all_types().contains(Type::String) || node.get_str(Keyword::Default).is_some();
    !may_be_text
        && objects.peek().is_some()
        && objects.all(is_bare)
        && !value_schemas(node).any(declares)
        && !is_opaque(node)
}

fn is_explained(tool: &Definition<'_>, name: &str, node: Node<'_>) -> bool {
    let whole = tool.description.unwrap_or_default();
    let section = tool.section(name).and_then(|section| whole.get(section.text.clone()));
    // An entry under no heading that we know runs to the end of its paragraph.
    let section = section.or_else(|| whole.split_once(&format!("{name}:"))?.1.split("\n\n").next());
    let own = value_schemas(node).filter_map(Node::description).chain(section);
    let explains = |text: &str| {
        // Quoted or code-like names, and lists, are keys too.
        text.contains(['{', '`', '"', toolvet_core::json::HOLE])
            || text.contains(" '")
            || text.trim_end().ends_with(':')
            || text.contains(":\n")
            || text.matches(',').count() > 1
            || text.contains("://")
            || words(text).any(|word| word.contains('_') && word != name)
            || mentions(text, EXPLAINS)
    };
    let is_shown_by_tool = || words(whole).any(|word| word == name) && whole.contains('{');
    own.into_iter().any(explains) || is_shown_by_tool()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{findings, tool_with};

    fn count(name: &str, schema: Value) -> usize {
        findings(&RULE, tool_with(name, schema)).len()
    }

    #[test]
    fn finds_an_object_however_it_is_wrapped() {
        let object = json!({ "type": "object", "additionalProperties": true });
        assert_eq!(count("fields", json!({ "anyOf": [object, { "type": "null" }] })), 1);
        assert_eq!(count("berths", json!({ "type": "array", "items": object })), 1);
        assert_eq!(count("fields", json!({ "type": "object", "description": "The fields to change." })), 1);
    }

    #[test]
    fn an_optional_payload_is_advice() {
        let mut tool = tool_with("eventData", json!({ "type": "object" }));
        tool["inputSchema"]["required"] = json!([]);
        assert_eq!(findings(&RULE, tool.clone())[0].level, Level::Info);
        tool["inputSchema"]["required"] = json!(["eventData"]);
        assert_eq!(findings(&RULE, tool)[0].level, Level::Warning);
    }

    #[test]
    fn keys_that_are_given_or_free_are_clean() {
        for text in ["Holds `pier` and `length`.", "Any key will do.", "Pier, length, draught and flag."] {
            assert_eq!(count("fields", json!({ "type": "object", "description": text })), 0, "{text}");
        }
        assert_eq!(count("httpHeaders", json!({ "type": "object" })), 0);
        assert_eq!(
            count("fees", json!({ "type": "object", "additionalProperties": { "type": "number" } })),
            0
        );
    }
}

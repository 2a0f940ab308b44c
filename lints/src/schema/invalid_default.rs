use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Keyword, Node};
use toolvet_core::text::code;
use toolvet_core::validate::{Rejection, Verdict, judge};
use toolvet_core::{Check, Definition, Fix, Json, Level, Rule, Safety};

use super::edits::{coerced, shown};

pub static RULE: Rule = Rule::new(
    "schema",
    "invalid-default",
    Level::Warning,
    include_str!("invalid_default.md"),
    Check::Subject(check),
);

fn check(definition: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    for schema in definition.schemas() {
        for (node, default) in schema.nodes_with(Keyword::Default) {
            check_default(node, default, report);
        }
        for (node, examples) in schema.nodes_with(Keyword::Examples) {
            let mut examples = examples.items().iter().enumerate();
            if let Some((index, example, why)) =
                examples.find_map(|(index, example)| Some((index, example, rejection(node, example)?)))
            {
                report
                    .at(
                        node.pointer_to(Keyword::Examples).index(index),
                        message("an example", node, example, why),
                    )
                    .help("correct the example or the schema: a model copies examples");
            }
        }
    }
}

/// Nothing where the schema is at fault, and another rule says so.
fn rejection<'a>(node: Node<'a>, value: &'a Json) -> Option<Rejection<'a>> {
    judge(node, value).rejection().filter(|why| {
        let is_explained = match why.keyword {
            Some(Keyword::Pattern) => crate::pattern::is_faulty(why.node),
            Some(Keyword::Enum) => {
                why.value.as_array().is_some()
                    && why
                        .node
                        .get(Keyword::Enum)
                        .is_some_and(|values| !values.items().iter().any(|value| value.as_array().is_some()))
            }
            _ => false,
        };
        !(is_explained || why.value.is_null() && super::is_nullable(why.node))
    })
}

fn check_default(node: Node<'_>, default: &Json, report: &mut Report<'_>) {
    let Some(why) = rejection(node, default) else { return };
    let pointer = node.pointer_to(Keyword::Default);
    let finding = report.at(pointer.clone(), message("the default", node, default, why));
    let meant = coerced(default).filter(|meant| matches!(judge(node, meant), Verdict::Accepts));
    if let Some(meant) = meant {
        finding
            .help(format!("write {}", shown(&meant)))
            .fix(Fix::new(Safety::Unsafe, "Correct the default's type").replace(pointer, meant));
    } else if stands_for_unset(default) {
        // A model seldom sends it back.
        finding.level(Level::Info).help("remove the default, or allow the value in the schema");
        finding.fix(Fix::new(Safety::Unsafe, "Remove the default").remove(pointer));
    } else {
        finding.help("correct the default or the schema: a model that sends the default is refused");
    }
}

fn stands_for_unset(default: &Json) -> bool {
    let is_marker = |text: String| {
        text.is_empty()
            || ["unset", "sentinel", "undefined", "not_given"].iter().any(|word| text.contains(word))
    };
    default.is_null() || default.as_str().map(str::to_lowercase).is_some_and(is_marker)
}

fn message(what: &str, node: Node<'_>, value: &Json, why: Rejection<'_>) -> String {
    let (name, complaint) = (code(node.name()), why.complaint());
    if std::ptr::eq(value, why.value) && why.keyword == Some(Keyword::Type) {
        return format!("{what} of {name} {complaint}");
    }
    format!("{what} of {name} fails its own schema: {} {complaint}", shown(why.value))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::schema::properties::fixed;
    use crate::testing::{findings, tool_with};

    #[test]
    fn says_why_the_value_fails() {
        let found =
            |schema| findings(&RULE, tool_with("a", schema)).pop().map(|found| (found.level, found.message));
        let (level, message) =
            found(json!({"anyOf": [{"type": "integer", "maximum": 5}, {"type": "null"}], "default": 9}))
                .unwrap();
        assert_eq!(
            (level, &*message),
            (Level::Warning, "the default of `a` fails its own schema: `9` is above the maximum of 5")
        );
        assert_eq!(found(json!({"type": "string", "default": null})).unwrap().0, Level::Info);
        assert!(
            found(json!({"format": "date", "examples": ["2026-01-31", "soon"]}))
                .unwrap()
                .1
                .contains("not a valid `date`")
        );
        assert_eq!(found(json!({"type": "number", "multipleOf": 0.1, "default": 0.3})), None);
        assert_eq!(found(json!({"type": "array", "default": "<unset>"})).unwrap().0, Level::Info);
        assert_eq!(found(json!({"type": "int", "default": 1})), None);
    }

    #[test]
    fn follows_the_dialect_and_the_scope_of_an_anchor() {
        let (wide, narrow) = (json!({"$anchor": "n"}), json!({"$id": "urn:b", "$anchor": "n", "maximum": 2}));
        let scoped = json!({"$id": "urn:a", "$ref": "#n", "default": 5, "$defs": {"a": wide, "b": narrow}});
        let mut old = tool_with("a", json!({"$ref": "#/definitions/A", "maximum": 2, "default": 5}));
        old["inputSchema"]["definitions"] = json!({"A": {}});
        old["inputSchema"]["$schema"] = json!("http://json-schema.org/draft-07/schema#");
        for tool in
            [tool_with("a", scoped), old, tool_with("a", json!({"multipleOf": 0.5, "default": 1e308}))]
        {
            assert!(findings(&RULE, tool).is_empty());
        }
    }

    #[test]
    fn a_quoted_number_is_unquoted() {
        assert_eq!(fixed(&RULE, json!({"type": "integer", "default": "10"}))["default"], 10);
    }
}

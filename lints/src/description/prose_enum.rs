use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Keyword, Keywords, Node, Type, Types};
use toolvet_core::text::{code, list};
use toolvet_core::{Check, Definition, Fix, Json, Level, Rule, Safety};
use toolvet_language::prose::{Claim, ClaimKind, mentions, name_words, sentence_at};
use toolvet_language::vocabulary::rules::FREE_TEXT;

use super::described::{Described, fix_target, inputs, is_opaque, number, value_schemas};

pub static RULE: Rule = Rule::new(
    "description",
    "prose-enum",
    Level::Warning,
    include_str!("prose_enum.md"),
    Check::Subject(check),
);

const STATES_VALUES: Keywords =
    Keywords::of(&[Keyword::Enum, Keyword::Const, Keyword::Pattern, Keyword::Format, Keyword::Properties]);

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    for flag in tool.input_nodes().filter(|node| node.types().contains(Type::Boolean)) {
        check_fixed_flag(flag, report);
    }
    for input in inputs(tool) {
        for claim in input.claims {
            let ClaimKind::ClosedSet { values, combinable } = &claim.kind else { continue };
            let Some(members) = undeclared_members(input.node, values) else { continue };
            let is_list = input.node.all_types().contains(Type::Array);
            if !is_list && (holds_json(input, claim) || is_delimited_by_tool(tool, input.node.name())) {
                continue;
            }
            let message = format!(
                "{} lists its allowed values only in prose, so nothing stops a model from making one up",
                code(input.node.name())
            );
            let finding = input.report(report, &claim.range, "values", message).label("not in the schema");
            if *combinable && !is_list {
                finding
                    .level(Level::Info)
                    .help("take an array whose items have an enum, instead of a delimited string");
            } else {
                let shown = list(values.iter().map(|value| code(value)), "and");
                let is_flag = values.iter().all(|value| mentions(value, "true|false"));
                let other_way = if is_flag { ", or take a boolean" } else { "" };
                finding.help(format!("declare {shown} as an enum{other_way}")).fix(fix(input, members));
            }
        }
    }
}

/// A flag that "must be true", whatever else is sent, has one allowed value.
fn check_fixed_flag(flag: Node<'_>, report: &mut Report<'_>) {
    let Some(text) = flag.description().filter(|_| !flag.keywords().intersects(STATES_VALUES)) else {
        return;
    };
    for (words, value) in [("must be true", true), ("must be false", false)] {
        let Some(start) = text.find(words) else { continue };
        let sentence = sentence_at(text, start).trim_end_matches(['.', ')', ' ']);
        if sentence.ends_with(words) && !mentions(sentence, "if|when|for|unless|with") {
            let message = format!("{} {words}, but only prose says so", code(flag.name()));
            report
                .at(flag.pointer_to(Keyword::Description), message)
                .on_range(start..start + words.len())
                .level(Level::Info)
                .help(format!("remove the parameter, or add `\"const\": {value}`"));
        }
    }
}

/// What is listed for a string of JSON is inside that JSON.
fn holds_json(input: Described<'_>, claim: &Claim) -> bool {
    let own = input.node.description().and_then(|text| text.get(..claim.range.start));
    let before = own.unwrap_or_else(|| sentence_at(input.text, claim.range.start));
    mentions(before, "json string|json text|json object|json array|json list|json-encoded|json encoded")
}

/// Whether a sentence of the tool's description has this parameter take several values in one string.
fn is_delimited_by_tool(tool: &Definition<'_>, name: &str) -> bool {
    let text = tool.description.unwrap_or_default();
    let is_alone = tool.parameters().nth(1).is_none();
    text.match_indices("comma").map(|(at, _)| sentence_at(text, at)).any(|sentence| {
        let is_about_it = is_alone || name_words(name).all(|word| mentions(sentence, word));
        is_about_it && mentions(sentence, "comma|commas") && !sentence.starts_with(&format!("{name}:"))
    })
}

/// The values in the schema's own type, unless the schema states them already or cannot hold them.
fn undeclared_members(node: Node<'_>, values: &[String]) -> Option<Vec<Json>> {
    let is_branch = matches!(node.step().keyword(), Some(Keyword::AnyOf | Keyword::OneOf | Keyword::AllOf));
    let whole = node.parent().filter(|_| is_branch).unwrap_or(node);
    let free_text = name_words(node.name()).last().is_some_and(|word| FREE_TEXT.has(word));
    let names_fields = values.iter().any(|value| value == node.name())
        && node.parent().is_some_and(|object| {
            values.iter().all(|value| value.contains('.') || object.property(value).is_some())
        });
    if free_text
        || names_fields
        || is_opaque(whole)
        || value_schemas(whole).any(|schema| schema.keywords().intersects(STATES_VALUES))
    {
        return None;
    }
    let types = value_schemas(node).fold(Types::default(), |types, schema| types.union(schema.types()));
    if types.contains(Type::Object) || types.contains(Type::Boolean) {
        return None;
    }
    if types.contains(Type::String) || !(types.contains(Type::Integer) || types.contains(Type::Number)) {
        return Some(values.iter().map(|value| value.as_str().into()).collect());
    }
    let numbers: Vec<f64> = values
        .iter()
        .map(|value| value.parse().ok().filter(|number: &f64| number.is_finite()))
        .collect::<Option<_>>()?;
    let bounded = |schema: Node<'_>| {
        let span = schema.get_f64(Keyword::Maximum).zip(schema.get_f64(Keyword::Minimum));
        span.is_some_and(|(max, min)| max - min < numbers.len() as f64)
    };
    (!value_schemas(node).any(bounded)).then(|| numbers.into_iter().map(number).collect())
}

fn fix(input: Described<'_>, mut members: Vec<Json>) -> Option<Fix> {
    let mut target = fix_target(input.node)?;
    if target.types().contains(Type::Array) {
        target = fix_target(target.items()?)?;
    }
    let default = input.node.get(Keyword::Default).filter(|default| !default.is_null());
    let defaults =
        default.map_or(&[][..], |default| default.as_array().unwrap_or(std::slice::from_ref(default)));
    if !defaults.iter().all(|default| members.contains(default)) {
        return None;
    }
    if target.types().contains(Type::Null) {
        members.push(Json::NULL);
    }
    Some(Fix::new(Safety::Unsafe, "Add an enum").add(target.pointer_to(Keyword::Enum), Json::array(members)))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{findings, fixed, tool_with};

    const TEXT: &str = "One of 'oar' or 'sail'.";

    fn after_fix(schema: Value) -> Value {
        fixed(&RULE, tool_with("drive", schema))["inputSchema"]["properties"]["drive"].take()
    }

    #[test]
    fn the_enum_goes_where_the_value_is_described() {
        let values = json!(["oar", "sail"]);
        assert_eq!(after_fix(json!({ "type": "string", "description": TEXT }))["enum"], values);
        let array = json!({ "type": "array", "items": { "type": "string" }, "description": TEXT });
        assert_eq!(after_fix(array)["items"]["enum"], values);
        let optional = json!({ "anyOf": [{ "type": "string" }, { "type": "null" }], "description": TEXT });
        assert_eq!(after_fix(optional)["anyOf"][0]["enum"], values);
        let nullable = json!({ "type": ["string", "null"], "description": TEXT });
        assert_eq!(after_fix(nullable)["enum"], json!(["oar", "sail", null]));
        assert_eq!(
            after_fix(json!({ "type": "integer", "description": "Oars (2, 4 or 8)" }))["enum"],
            json!([2, 4, 8])
        );
    }

    #[test]
    fn the_fields_that_a_value_is_copied_from_are_no_enum() {
        let schema = json!({ "type": "string", "description": "Tag of the hull (`tag` or `hull.own_tag`)." });
        assert_eq!(findings(&RULE, tool_with("tag", schema.clone())).len(), 0);
        assert_eq!(findings(&RULE, tool_with("kind", schema)).len(), 1);
    }

    #[test]
    fn no_fix_would_reject_what_works_today() {
        let delimited = json!({ "type": "string", "description": "Comma-separated. Options: oar, sail" });
        let other_default = json!({ "type": "string", "default": "", "description": TEXT });
        for schema in [delimited, other_default] {
            assert_eq!(findings(&RULE, tool_with("drive", schema))[0].fix, None);
        }
    }

    #[test]
    fn a_string_of_json_or_of_several_values_is_no_enum() {
        let order =
            json!({ "type": "string", "description": "A JSON string with a direction (UP or DOWN)." });
        assert!(findings(&RULE, tool_with("order", order)).is_empty());
        let mut tool = tool_with("drives", json!({ "type": "string", "description": TEXT }));
        tool["description"] = json!("Rows. Takes a comma-separated list of drives.");
        assert!(findings(&RULE, tool).is_empty());
    }

    #[test]
    fn a_flag_with_one_allowed_value_is_advice() {
        let count = |text: &str| {
            findings(&RULE, tool_with("tow", json!({ "type": "boolean", "description": text }))).len()
        };
        assert_eq!(count("Whether to tow (currently must be true)."), 1);
        assert_eq!(count("If it is stormy, this must be true."), 0);
        assert_eq!(count("It must be true to tow a barge."), 0);
    }

    #[test]
    fn reads_a_docstring() {
        let mut tool = tool_with("drive", json!({ "type": "string" }));
        tool["description"] = json!(format!("Rows.\n\nArgs:\n    drive: {TEXT}"));
        assert_eq!(findings(&RULE, tool)[0].pointer.as_str(), "/description");
    }

    #[test]
    fn a_declared_set_is_clean() {
        let schema = json!({ "anyOf": [{ "const": "oar" }, { "const": "sail" }], "description": TEXT });
        assert!(findings(&RULE, tool_with("drive", schema)).is_empty());
    }
}

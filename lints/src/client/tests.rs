use serde_json::{Value, json};
use toolvet_core::engine::{RuleSettings, Settings};
use toolvet_core::{Finding, Level};

use super::target::{Condition, rows};
use super::*;
use crate::testing::{catalog, tool_with};

fn settings(target: Option<&str>) -> Settings {
    let families = ["structure", "schema", "pattern", "client"];
    let rules = crate::rules().filter(|rule| rule.on_by_default && families.contains(&rule.family));
    Settings {
        rules: rules.map(RuleSettings::new).collect(),
        targets: target.map(|target| vec![target.into()]),
    }
}

fn check(target: Option<&str>, list: Value) -> Vec<Finding> {
    crate::check(&catalog(list), None, &settings(target))
}

fn only(target: Option<&str>, list: Value) -> Finding {
    let mut found = check(target, list);
    assert_eq!(found.len(), 1, "{found:#?}");
    found.remove(0)
}

/// Breaks every row of every target.
fn worst() -> Value {
    let deep = (0..11)
        .fold(json!({"type": "string"}), |inner, _| json!({"type": "object", "properties": {"a": inner}}));
    let many: Value = (0..5001)
        .map(|index| (format!("a_rather_long_property_{index}"), json!({"type": ["string", "null"]})))
        .collect();
    let values: Vec<_> = (0..1001).map(|index| format!("a rather long value {index}")).collect();
    let properties = json!({
        "filter[a]": true, "wait_for_previous": {"type": "array", "enum": ["", "", 1, {}], "minItems": 2, "maxItems": 9000},
        "tuple": {"prefixItems": [{}], "items": false}, "old": {"items": [{}], "type": "int", "description": "a".repeat(2000)},
        "self": {"$ref": "#", "title": "a"}, "lost": {"$ref": "#/none"}, "union": {"type": "string", "anyOf": [{}], "default": "a"},
        "text": {"pattern": r"(?=a)(\d)\1\b\p{L}[[]", "format": "odd", "minLength": 1}, "legacy": {"pattern": r"\:"}, "bad": {"pattern": "("},
        "number": {"exclusiveMinimum": 0, "const": 1}, "empty": {"type": "object", "properties": {}, "additionalProperties": true},
        "map": {"propertyNames": {}, "minProperties": 1, "uniqueItems": true, "nullable": true, "allOf": [{"anyOf": [{}]}, {}]},
        "some": {"type": ["array", "null"]}, "told": {"description": "a"}, "blob": {"contentEncoding": "base64", "unevaluatedItems": false},
        "deep": deep, "many": {"properties": many}, "long": {"enum": values},
    });
    let schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "oneOf": [{}], "allOf": [{}], "properties": properties});
    let mut tools = vec![
        json!({"name": format!("1 -{}", "a".repeat(200)), "description": "a".repeat(5000), "inputSchema": schema, "outputSchema": schema}),
        json!({"name": "b", "description": "", "inputSchema": {"type": "object"}, "outputSchema": {"$schema": "http://json-schema.org/draft-04/schema#"}}),
        json!({"name": "c", "inputSchema": {"$schema": "draft-07", "not": {"items": [{}]}, "additionalProperties": true}}),
    ];
    tools.extend((0..600).map(
        |index| json!({"name": format!("t{index}"), "inputSchema": {"type": "object", "properties": {}}}),
    ));
    json!({"tools": tools})
}

#[test]
fn every_row_is_tested_or_documented_and_can_fire() {
    let mut catalog = catalog(worst());
    catalog.server.set("instructions", "a".repeat(5000));
    let tools: Vec<_> = catalog.subjects.iter().take(3).map(toolvet_core::Definition::new).collect();
    for selected in
        rows(&Settings { rules: Vec::new(), targets: Some(target_names().map(String::from).collect()) })
    {
        let row = selected.row;
        let is_documented = row.source.starts_with("https://") && row.date.len() == "2026-01".len();
        assert!(is_documented != (row.tested.is_some() && !row.forms.is_empty()), "{}", selected.id);
        let mut fired = match &row.when {
            Condition::Error(id) => crate::rule(id).is_some_and(|rule| rule.level == Level::Error),
            Condition::Tool(condition) => condition.in_server(&catalog).is_some(),
            _ => false,
        };
        tools.iter().for_each(|tool| scan::find(row, tool, &mut |_| fired = true));
        assert!(fired, "{}: {}", selected.id, row.forms.first().unwrap_or(&row.source));
    }
}

#[test]
fn a_plain_tool_suits_every_target() {
    for target in target_names() {
        let mut tool = tool_with("a", json!({"type": "string"}));
        tool["inputSchema"]["required"] = json!(["a"]);
        if target.ends_with("strict") {
            tool["inputSchema"]["additionalProperties"] = json!(false);
        }
        assert!(check(Some(target), tool).is_empty(), "{target}");
    }
}

#[test]
fn one_finding_names_every_client_and_source() {
    let found = only(None, json!({"name": "a.b", "inputSchema": {"type": "object", "properties": {}}}));
    assert_eq!(
        found.message,
        "the name `a.b` has `.`, which fails the whole request in the Anthropic API and the OpenAI API, \
         and changes the name in Claude Code and VS Code Copilot"
    );
    assert_eq!(found.targets, ["anthropic", "openai", "claude-code", "vscode"]);
    let help = found.help.unwrap();
    assert!(help.contains("documented at https://github.com/") && help.contains("tested on Claude Code 2."));
}

#[test]
fn a_client_inherits_only_what_it_sends_on() {
    let dotted = json!({"name": "a.b", "inputSchema": {"type": "object"}});
    let found = only(Some("codex"), dotted.clone());
    assert_eq!((found.rule.id, &found.targets[..]), ("client-degrades", &["codex"][..]));
    let both = Settings { targets: Some(vec!["codex".into(), "azure-openai".into()]), ..settings(None) };
    assert!(crate::check(&catalog(dotted), None, &both).iter().any(|found| found.level == Level::Error));
    let union = json!({"name": "a", "inputSchema": {"type": "object", "anyOf": [{"type": "object"}]}});
    assert_eq!(only(Some("codex"), union).targets, ["openai"]);
}

#[test]
fn a_row_for_an_old_version_is_advice_to_those_who_name_the_client() {
    let mut tool = tool_with("a", json!({"type": "string"}));
    tool["description"] = json!("a".repeat(2049));
    assert!(check(None, tool.clone()).is_empty());
    let found = only(Some("claude-code"), tool);
    assert!(found.level == Level::Info && found.message.contains("the old Claude Code 2."), "{found:?}");
}

#[test]
fn a_row_holds_only_where_the_client_looks() {
    let names_client = |target, keywords: Value| {
        let mut tool = tool_with("a", json!({"type": "string"}));
        tool["inputSchema"].as_object_mut().unwrap().extend(keywords.as_object().unwrap().clone());
        check(Some(target), tool).iter().any(|found| found.targets.contains(&target))
    };
    assert!(names_client("vscode", json!({"properties": {"a": {"type": "int"}}})));
    assert!(!names_client("vscode", json!({"$defs": {"A": {"type": "array"}}})));
    assert!(!names_client("vscode", json!({"properties": {"a": {"type": "array", "items": [{}]}}})));
    assert!(!names_client(
        "codex",
        json!({"$defs": {"A": {"type": "string", "description": "a".repeat(6000)}}})
    ));
}

#[test]
fn a_general_error_keeps_its_id_and_a_general_warning_gives_way() {
    let cases = [
        (None, json!({"type": "array"}), "array-without-items"),
        (None, json!({"type": "int"}), "invalid-schema"),
        (None, json!({"type": "array", "items": [{}]}), "invalid-schema"),
        (None, json!(true), "client-rejects"),
        (Some("gemini"), json!({}), "client-rejects"),
    ];
    for (target, schema, rule) in cases {
        let found = only(target, tool_with("a", schema));
        assert_eq!((found.rule.id, found.level, found.targets.is_empty()), (rule, Level::Error, false));
    }
    assert_eq!(only(Some("cursor"), tool_with("a", json!({"type": "array"}))).level, Level::Warning);
}

#[test]
fn naming_a_target_turns_on_its_weaker_rows() {
    let bare = json!({"name": "a", "inputSchema": {"type": "object"}});
    assert_eq!(only(None, bare.clone()).level, Level::Warning);
    assert_eq!(only(Some("openai"), bare).level, Level::Error);
    let lookahead = tool_with("a", json!({"type": "string", "pattern": "^(?!0).$"}));
    assert!(check(None, lookahead.clone()).is_empty());
    assert_eq!(only(Some("openai"), lookahead).targets, ["openai"]);
    let ids: Vec<_> = selected_targets(&settings(Some("codex"))).map(|(id, _)| id).collect();
    assert_eq!(ids, ["openai", "codex"]);
}

#[test]
fn an_output_schema_that_ajv_cannot_compile_loses_the_server() {
    let pointers = |mut output: Value| {
        output["type"] = json!("object");
        let mut tool = tool_with("a", json!({"type": "string"}));
        tool["outputSchema"] = output;
        let errors = check(None, tool).into_iter().filter(|finding| finding.level == Level::Error);
        errors.map(|finding| finding.pointer.as_str().to_owned()).collect::<Vec<_>>()
    };
    let loose = json!({"anyOf": [{"type": "string"}], "nullable": true});
    assert_eq!(pointers(json!({"properties": {"b": loose}})), ["/outputSchema/properties/b/nullable"]);
    assert_eq!(pointers(json!({"id": "hive"})), ["/outputSchema/id"]);
    assert_eq!(
        pointers(
            json!({"properties": {"b": {"$ref": "#/$defs/Used"}}, "$defs": {"Used": loose, "Spare": loose}})
        ),
        ["/outputSchema/$defs/Used/nullable"]
    );
    assert!(pointers(json!({"properties": {"id": {"type": "string", "nullable": true}}})).is_empty());
}

#[test]
fn a_branch_needs_a_type_unless_it_refines_one() {
    let found = only(Some("gemini"), tool_with("a", json!({"anyOf": [{"type": "string"}, {"minimum": 1}]})));
    assert_eq!(found.pointer.as_str(), "/inputSchema/properties/a/anyOf/1");
    let refined = json!({"type": "integer", "anyOf": [{"maximum": 0}, {"minimum": 5}]});
    assert!(check(Some("gemini"), tool_with("a", refined)).is_empty());
}

#[test]
fn no_fix_offers_what_a_target_refuses() {
    let name = tool_with("surname", json!({"type": "string", "pattern": r"^\w+$"}));
    assert!(only(None, name.clone()).fix.is_none());
    assert!(only(Some("anthropic"), name).fix.is_some());
    assert!(only(Some("gemini"), tool_with("a", json!({"type": "array"}))).fix.is_none());
    assert!(only(None, tool_with("a", json!({"type": "array"}))).fix.is_some());
}

#[test]
fn the_manual_counts_the_tested_rows() {
    let every = Settings { rules: Vec::new(), targets: Some(target_names().map(String::from).collect()) };
    let (all, tested) =
        (rows(&every).count(), rows(&every).filter(|selected| selected.row.tested.is_some()).count());
    let claim =
        format!("Of the {all} rows, {tested} are tested on the real client and {} are not.", all - tested);
    assert!(include_str!("../../../docs/clients.md").contains(&claim), "{claim}");
}

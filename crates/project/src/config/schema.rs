//! The JSON Schema of `toolvet.toml`, from its structs and from the rules that exist.

use serde_json::{Map, Value, json};
use toolvet_core::{OptionValue, Revision, RuleOption};

use super::Selector;
use super::file::ConfigFile;
use super::rules::LEVELS;

pub fn json_schema() -> Value {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<ConfigFile>().to_value();
    schema["definitions"]["Level"] = json!({ "enum": LEVELS });
    let properties = &mut schema["properties"];
    properties["targets"]["items"] = json!({ "enum": toolvet_lints::target_names().collect::<Vec<_>>() });
    properties["stores"]["items"] =
        json!({ "enum": toolvet_lints::store::STORES.each_ref().map(|store| store.id) });
    properties["protocol"]["enum"] = json!(Revision::ALL.map(Revision::as_str));
    properties["rules"]["properties"] =
        Selector::every().map(|selector| (selector.name(), entry(selector))).collect();
    properties["rules"]["additionalProperties"] = false.into();
    schema
}

fn entry(selector: Selector) -> Value {
    let level = json!({ "$ref": "#/definitions/Level" });
    let rule = toolvet_lints::rule(selector.name());
    let mut properties = Map::from_iter([("level".into(), level.clone())]);
    properties.extend(
        rule.iter().flat_map(|rule| rule.options).map(|option| (option.name.into(), option_schema(option))),
    );
    json!({
        "description": rule.map_or("Every rule of this group that is on by default.", |rule| rule.summary()),
        "anyOf": [level, { "type": "object", "properties": properties, "additionalProperties": false }],
    })
}

fn option_schema(option: &RuleOption) -> Value {
    let mut schema = match option.default {
        OptionValue::Number(_) => json!({ "type": "number", "minimum": 0 }),
        OptionValue::Text(_) => json!({ "type": "string" }),
        OptionValue::List(_) => json!({ "type": "array", "items": { "type": "string" } }),
    };
    schema["description"] = option.about.into();
    schema["default"] = json!(option.default);
    schema
}

use toolvet_core::engine::{Context, Report};
use toolvet_core::json::Kind;
use toolvet_core::schema::{Keyword, Schema, Side};
use toolvet_core::text::{code, list};
use toolvet_core::{Check, Definition, Finding, Fix, Json, Level, Revision, Rule, Safety, SubjectKind};

use super::fields::{self, Field, Form, Path};
use super::uri;
use crate::schema::edits::{coerced, rename, shown, spell_out_boolean};

pub static RULE: Rule = Rule::new(
    "structure",
    "invalid-definition",
    Level::Error,
    include_str!("invalid_definition.md"),
    Check::Subject(check),
);

/// FastMCP writes the first and OpenAI's Apps SDK demands the second, so authors cannot change them.
const IMPOSED_META_PREFIXES: [&str; 2] = ["_fastmcp", "openai/"];

fn check(definition: &Definition<'_>, context: &Context<'_>, report: &mut Report<'_>) {
    let mut checker =
        Checker { kind: definition.kind, revision: context.revision(), ceiling: Level::Error, report };
    checker.value(Form::Object(fields::of(definition.kind)), definition.json, Path::Root);
    for schema in definition.schemas().filter(|schema| root_must_be_object(schema.side, context.revision())) {
        check_root(schema, context.revision(), report);
    }
    if definition.is_tool() {
        super::apps::check(definition.json, report);
    }
}

pub(crate) fn root_must_be_object(side: Side, revision: Revision) -> bool {
    side == Side::Input || revision < Revision::V2026_07_28
}

fn check_root(schema: &Schema<'_>, revision: Revision, report: &mut Report<'_>) {
    let (root, key) = (schema.root(), schema.side.key());
    let fix = || {
        Fix::new(
            if schema.side == Side::Input { Safety::Safe } else { Safety::Unsafe },
            "Declare the root an object",
        )
    };
    match root.get(Keyword::Type) {
        Some(declared) if declared.as_str() == Some("object") => {}
        Some(declared) => {
            report
                .at(
                    root.pointer_to(Keyword::Type),
                    format!("the root of `{key}` has type {}, but MCP requires `object`", shown(declared)),
                )
                .help("make the root an object, and put the value in one of its `properties`");
        }
        None => {
            let finding = report.at(
                root.pointer(),
                format!("`{key}` does not declare `\"type\": \"object\"`, which MCP requires"),
            );
            if root.has_foreign_keys() && !root.has(Keyword::Properties) {
                finding.help("write it as a JSON Schema: `{\"type\": \"object\", \"properties\": {...}}`");
            } else {
                finding
                    .help("add `\"type\": \"object\"`")
                    .fix(fix().add(root.pointer_to(Keyword::Type), "object"));
            }
        }
    }
    let bare = root
        .properties()
        .filter(|(_, node)| revision < Revision::V2026_07_28 && node.json().as_bool().is_some());
    for (name, node) in bare {
        report
            .at(
                node.pointer(),
                format!(
                    "the schema of {} is a bare boolean, but revision {revision} requires an object",
                    code(name)
                ),
            )
            .help("give it a schema with a `type`")
            .fix(spell_out_boolean(node));
    }
}

struct Checker<'a, 'r> {
    kind: SubjectKind,
    revision: Revision,
    /// Lower inside a field that the revision does not have: clients still parse it.
    ceiling: Level,
    report: &'a mut Report<'r>,
}

impl Checker<'_, '_> {
    fn at(&mut self, path: Path<'_>, level: Level, problem: &str) -> &mut Finding {
        self.report
            .at(path.pointer(), format!("{} {problem}", path.name(self.kind)))
            .level(level.min(self.ceiling))
    }

    fn value(&mut self, form: Form, value: &Json, path: Path<'_>) {
        let problem = match (form, &value.kind) {
            (Form::Object(fields), Kind::Object(_)) => return self.object(fields, value, path),
            (Form::Meta, Kind::Object(_)) => return self.meta(value, path),
            (Form::List(item), Kind::Array(items)) => {
                return items
                    .iter()
                    .enumerate()
                    .for_each(|(index, value)| self.value(*item, value, Path::Index(&path, index)));
            }
            (Form::Uri, Kind::String(text)) => uri::in_uri(text),
            (Form::UriTemplate, Kind::String(text)) => uri::in_template(text),
            (Form::IconUri, Kind::String(text)) => uri::in_icon(text),
            (Form::OneOf(allowed), Kind::String(text)) if allowed.contains(&text.as_str()) => None,
            (Form::Size, _) if value.as_f64().is_some_and(|size| size.fract() == 0.0) => None,
            (Form::Priority, _) if value.as_f64().is_some_and(|priority| (0.0..=1.0).contains(&priority)) => {
                None
            }
            (_, Kind::Unknown)
            | (Form::Text, Kind::String(_))
            | (Form::Flag, Kind::Bool(_))
            | (Form::Schema, Kind::Object(_)) => None,
            _ => {
                let fix = coerced(value).filter(|meant| {
                    matches!((form, &meant.kind), (Form::Flag, Kind::Bool(_)) | (Form::Size, Kind::Number(_)))
                });
                let fix = fix.map(|meant| {
                    Fix::new(Safety::Unsafe, format!("Write {meant}")).replace(path.pointer(), meant)
                });
                self.at(
                    path,
                    Level::Error,
                    &format!("is {}, but MCP requires {}", shown(value), describe(form)),
                )
                .help("correct it: a client that parses strictly refuses the whole list")
                .fix(fix);
                return;
            }
        };
        if let Some((level, problem)) = problem {
            self.at(path, level, problem);
        }
    }

    fn object(&mut self, fields: &'static [Field], object: &Json, path: Path<'_>) {
        let outer = self.ceiling;
        for field in fields {
            self.ceiling = if self.revision < field.since { Level::Warning } else { outer };
            let here = Path::Key(&path, field.name);
            match object.get(field.name) {
                Some(value) if value.is_null() && !field.required => {
                    self.at(here, Level::Error, "is null, but MCP requires an unset field to be left out")
                        .help("leave the field out: a client that parses strictly refuses the whole list")
                        .fix(Fix::new(Safety::Safe, "Remove the field").remove(here.pointer()));
                }
                Some(value) => self.value(field.form, value, here),
                None if field.required => self.missing(field, fields, object, path),
                None => {}
            }
        }
        self.ceiling = outer;
    }

    fn missing(&mut self, field: &Field, fields: &'static [Field], object: &Json, path: Path<'_>) {
        let name = field.name;
        let stand_in = object
            .members()
            .iter()
            .find(|member| fields::meant(&member.key, fields).is_some_and(|meant| meant.name == name));
        let finding = self.at(path, Level::Error, &format!("has no `{name}`, which MCP requires")).key(name);
        if let Some(member) = stand_in {
            finding.help(format!("rename {} to `{name}`", code(&member.key)));
            finding.fix((name != "name").then(|| rename(path.pointer(), member, name)).flatten());
        } else if matches!(field.form, Form::Schema) {
            let empty = Json::object([("type", "object".into()), ("properties", Json::empty_object())]);
            finding.help(format!("a tool with no parameters declares `{empty}`"));
            finding
                .fix(Fix::new(Safety::Unsafe, "Declare no parameters").add(path.pointer().key(name), empty));
        }
    }

    fn meta(&mut self, meta: &Json, path: Path<'_>) {
        for key in meta.members().iter().map(|member| member.key.as_str()) {
            if !uri::is_meta_key(key) && !IMPOSED_META_PREFIXES.iter().any(|prefix| key.starts_with(prefix)) {
                self.at(Path::Key(&path, key), Level::Error, "is not a valid `_meta` key")
                    .on_key()
                    .help("use a name that starts and ends with a letter or digit, with an optional prefix: `com.example/name`");
            }
        }
    }
}

fn describe(form: Form) -> String {
    match form {
        Form::OneOf(allowed) => return list(allowed.iter().map(|value| code(value)), "or"),
        Form::Text | Form::Uri | Form::UriTemplate | Form::IconUri => "a string",
        Form::Flag => "`true` or `false`",
        Form::Size => "a whole number",
        Form::Priority => "a number from 0 to 1",
        Form::Schema => "a JSON Schema object",
        Form::Meta | Form::Object(_) => "an object",
        Form::List(_) => "an array",
    }
    .into()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use toolvet_core::engine::{RuleSettings, Settings};

    use super::*;

    fn found(revision: Revision, list: Value) -> Vec<String> {
        let mut catalog = crate::testing::catalog(list);
        catalog.revision = revision;
        let findings =
            crate::check(&catalog, None, &Settings { rules: vec![RuleSettings::new(&RULE)], targets: None });
        findings.iter().map(|finding| format!("{} {}", finding.level.as_str(), finding.pointer)).collect()
    }

    #[test]
    fn each_revision_has_its_own_shape() {
        let tool = json!({
            "name": "a",
            "inputSchema": {"type": "object", "properties": {"b": true}},
            "outputSchema": {"type": "array"},
            "icons": [{"src": "file:///a.png"}],
        });
        assert_eq!(found(Revision::V2026_07_28, tool.clone()), ["error /icons/0/src"]);
        assert_eq!(
            found(Revision::V2025_06_18, tool),
            ["warning /icons/0/src", "error /inputSchema/properties/b", "error /outputSchema/type"]
        );
    }

    #[test]
    fn wire_spellings_are_findings() {
        let tool =
            json!({"name": "a", "input_schema": {}, "title": null, "annotations": {"readOnlyHint": "yes"}});
        assert_eq!(
            found(Revision::default(), tool),
            ["error ", "error /annotations/readOnlyHint", "error /title"]
        );
    }

    #[test]
    fn prompts_resources_and_templates_are_checked() {
        let list = json!({
            "prompts": [{"name": "a", "arguments": [{"name": "b", "required": "no"}, "c"]}],
            "resources": [{"name": "a", "uri": "notes/1"}, {"name": "b", "uri": "notes://1", "annotations": {"priority": 2}}],
            "resourceTemplates": [
                {"name": "a", "uriTemplate": "notes://{id"},
                {"name": "b", "uriTemplate": "notes://{+path}{?q,tags*,id:3}", "_meta": {"com.example/a": 1, "a b": 2, "_fastmcp": 3}},
            ],
        });
        let pointers = [
            "/arguments/0/required",
            "/arguments/1",
            "/uri",
            "/annotations/priority",
            "/uriTemplate",
            "/_meta/a b",
        ];
        assert_eq!(found(Revision::default(), list), pointers.map(|pointer| format!("error {pointer}")));
    }
}

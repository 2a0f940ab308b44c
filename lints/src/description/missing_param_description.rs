use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Keyword, Node};
use toolvet_core::text::{about, code};
use toolvet_core::{Check, Definition, Fix, Json, Level, Pointer, Rule, Safety, SubjectKind};
use toolvet_language::DefinitionText;
use toolvet_language::prose::{name_words, words};

use super::described::{is_blank, is_opaque, is_parameter};
use super::evident::{is_plain, must_guess};
use crate::schema::internal_parameter::remedy;

pub static RULE: Rule = Rule::new(
    "description",
    "missing-param-description",
    Level::Warning,
    include_str!("missing_param_description.md"),
    Check::Subject(check),
);

const HELP: &str = "say what the value means, and its unit or form";

fn check(subject: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    if subject.kind == SubjectKind::Prompt {
        return check_prompt(subject, report);
    }
    let mut mentioned = None;
    for node in subject.input_nodes() {
        let Some(name) = node.property_name().filter(|_| lacks_description(node)) else { continue };
        let message = |rest: &str| about(name, &[" has no description", rest]);
        if !is_parameter(node) {
            report.at(node.pointer(), message("")).level(Level::Info).help(HELP);
        } else if let Some(text) = section_text(subject, name) {
            let fix = Fix::new(Safety::Safe, "Copy the text from the tool's description");
            report
                .at(node.pointer(), message(" of its own; only the tool's description explains it"))
                .level(Level::Info)
                .help("put that text on the parameter, where clients and forms look for it")
                .fix(fix.add(node.pointer_to(Keyword::Description), text));
        } else if mentioned.get_or_insert_with(|| Mentioned::new(subject)).has(name) {
            report
                .at(node.pointer(), message(" of its own; only the tool's description mentions it"))
                .level(Level::Info)
                .help(HELP);
        } else if remedy(name).is_some() || !must_guess(subject, name, node) {
            report.at(node.pointer(), message("")).level(Level::Info).help(HELP);
        } else if subject.json.get("description").is_none_or(Json::is_certain) {
            report.at(node.pointer(), message(", so a model has to guess what to pass")).help(HELP);
        }
    }
}

fn check_prompt(prompt: &Definition<'_>, report: &mut Report<'_>) {
    for (index, argument) in prompt.json.get("arguments").map_or(&[][..], Json::items).iter().enumerate() {
        let Some(name) = argument.get_str("name").filter(|_| is_blank(argument.get("description"))) else {
            continue;
        };
        let level =
            if prompt.section(name).is_some() || is_plain(name) { Level::Info } else { Level::Warning };
        let message =
            format!("argument {} has no description, so a user has to guess what to enter", code(name));
        report.at(Pointer::from("/arguments").index(index), message).level(level).help(HELP);
    }
}

fn lacks_description(node: Node<'_>) -> bool {
    // Under these, a property only narrows one that is declared elsewhere.
    let narrows = |node: Node<'_>| {
        use Keyword::*;
        matches!(node.step().keyword(), Some(If | Then | Else | Not | DependentSchemas | Dependencies))
    };
    node.branches().all(|branch| is_blank(branch.get(Keyword::Description)))
        && node.json().is_object()
        && !node.has(Keyword::Const)
        && !node.ancestors().any(narrows)
        && !is_opaque(node)
}

fn section_text(tool: &Definition<'_>, name: &str) -> Option<String> {
    let text = tool.description?.get(tool.section(name)?.text.clone())?;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    (!text.is_empty() && !text.contains(toolvet_core::json::HOLE)).then_some(text)
}

/// The words that a tool's description uses as names: in quotes, before a colon, or in a form
/// that no word has.
struct Mentioned<'a>(rustc_hash::FxHashSet<&'a str>);

impl<'a> Mentioned<'a> {
    fn new(tool: &Definition<'a>) -> Self {
        let text = tool.description.unwrap_or_default();
        let is_name = |word: &&str| {
            let after = &text[word.as_ptr().addr() - text.as_ptr().addr() + word.len()..];
            name_words(word).nth(1).is_some()
                || after.starts_with(['`', '"', ':', '：', '=', '*'])
                || (after.starts_with('\'') && !after.starts_with("'s"))
                || [" (", " param", " arg", " is ", " - "].iter().any(|next| after.starts_with(next))
        };
        let parameters = tool.input.as_ref().and_then(|schema| schema.root().get(Keyword::Properties));
        let may_matter = |word: &&str| parameters.is_none_or(|parameters| parameters.get(word).is_some());
        Self(words(text).filter(may_matter).filter(is_name).collect())
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{findings, fixed, tool_with};

    fn levels(tool: Value) -> Vec<Level> {
        findings(&RULE, tool).iter().map(|finding| finding.level).collect()
    }

    #[test]
    fn looks_through_references_and_alternatives() {
        let mut tool =
            tool_with("pier", json!({ "anyOf": [{ "$ref": "#/$defs/Pier" }, { "type": "null" }] }));
        tool["inputSchema"]["$defs"] =
            json!({ "Pier": { "type": "string", "description": "Where to moor." } });
        assert_eq!(levels(tool), []);
    }

    #[test]
    fn a_nested_or_explained_property_is_advice() {
        let boat = json!({ "type": "object", "properties": { "keel": { "type": "number" } } });
        assert_eq!(levels(tool_with("boat", boat)), [Level::Info, Level::Info]);
        let mut tool = tool_with("pier", json!({ "type": "string" }));
        tool["description"] = json!("Moors at `pier`.");
        assert_eq!(levels(tool), [Level::Info]);
    }

    #[test]
    fn it_warns_only_where_a_model_has_to_guess() {
        let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
        let level = |name, schema: &Value| levels(tool_with(name, schema.clone()))[0];
        for (name, schema) in [
            ("url", &text),
            ("pierId", &text),
            ("item", &text),
            ("maxResults", &number),
            ("endRfc3339", &text),
        ] {
            assert_eq!(level(name, schema), Level::Info, "{name}");
        }
        for (name, schema) in [("id", &text), ("tbs", &text), ("start_date", &text), ("timeout", &number)] {
            assert_eq!(level(name, schema), Level::Warning, "{name}");
        }
    }

    #[test]
    fn a_schema_that_shows_the_form_is_advice() {
        for schema in [
            json!({ "type": "string", "format": "email" }),
            json!({ "type": "array", "items": { "enum": ["oar", "sail"] } }),
            json!({ "type": "boolean" }),
            json!({ "type": "string", "default": "7d" }),
        ] {
            assert_eq!(levels(tool_with("drive", schema)), [Level::Info]);
        }
    }

    #[test]
    fn a_key_that_the_tools_name_explains_is_advice() {
        let mut tool = tool_with("flag", json!({ "type": "string" }));
        tool["name"] = json!("find_boats_by_flag");
        assert_eq!(levels(tool), [Level::Info]);
    }

    #[test]
    fn the_fix_copies_the_authors_own_words() {
        let mut tool = tool_with("pier", json!({ "type": "string" }));
        tool["description"] = json!("Moors.\n\nArgs:\n    pier: Where to\n        tie up.\n");
        assert_eq!(
            fixed(&RULE, tool)["inputSchema"]["properties"]["pier"]["description"],
            "Where to tie up."
        );
    }

    #[test]
    fn covers_prompt_arguments() {
        let list = json!({ "prompts": [{ "name": "plan", "arguments": [{ "name": "port" }] }] });
        assert_eq!(findings(&RULE, list)[0].pointer.as_str(), "/arguments/0");
    }
}

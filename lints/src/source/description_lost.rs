use toolvet_core::engine::Settings;
use toolvet_core::json::HOLE;
use toolvet_core::{Catalog, Check, Definition, FactKind, Finding, Json, Level, Operation, Rule};

use crate::description::must_guess;
use crate::schema::internal_parameter::remedy;

pub static RULE: Rule = Rule::new(
    "source",
    "description-lost",
    Level::Warning,
    include_str!("description_lost.md"),
    Check::Facts(FactKind::DescriptionLost, crate::wording::word),
);

/// Text no longer than this seldom says more than a plain name does.
const FEW_WORDS: usize = 8;

/// Makes advice of text that the model gets anyway, or does not need.
pub fn grade(findings: &mut Vec<Finding>, catalog: &Catalog, settings: &Settings) {
    let Some(settings) = settings.rule(RULE.id) else { return };
    findings.retain_mut(|finding| {
        let subject = finding.subject.filter(|_| finding.rule.id == RULE.id);
        let Some(subject) = subject.and_then(|index| catalog.subjects.get(index)) else { return true };
        let tool = Definition::new(subject);
        // A description that we cannot read may well be the docstring.
        if !tool.json.get("description").is_none_or(Json::is_certain) && finding.message.contains("docstring")
        {
            return false;
        }
        let patch = finding.fix.iter().flat_map(|fix| &fix.patch);
        let moved: Vec<_> = patch.filter_map(|step| Some((step.path(), added_text(step)?))).collect();
        let is_internal = |path: &str| {
            let name =
                path.strip_prefix("/inputSchema/properties/").and_then(|it| it.strip_suffix("/description"));
            name.and_then(remedy).is_some()
        };
        if !moved.is_empty() && moved.iter().all(|(path, _)| is_internal(path)) {
            return false;
        }
        let is_harmless = if moved.is_empty() {
            is_in_a_branch(&tool, &finding.pointer)
        } else {
            let sent = spaced(tool.description.unwrap_or_default());
            let reaches = |text: &str| spaced(text).split(HOLE).all(|part| sent.contains(part));
            moved.iter().all(|(path, text)| {
                reaches(text) || is_in_a_branch(&tool, path) || is_evident(&tool, path, text)
            })
        };
        if is_harmless {
            finding.level = settings.level_for(Level::Info);
        }
        true
    });
}

fn added_text(step: &Operation) -> Option<&str> {
    if let Operation::Add { value, .. } = step { value.as_str() } else { None }
}

fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_in_a_branch(tool: &Definition<'_>, path: &str) -> bool {
    let branches = tool.json.pointer(super::described(path)).and_then(|schema| schema.get("anyOf"));
    branches.is_some_and(|all| all.items().iter().any(|branch| branch.get("description").is_some()))
}

fn is_evident(tool: &Definition<'_>, path: &str, text: &str) -> bool {
    let node =
        tool.input.as_ref().and_then(|input| input.node_of(tool.json.pointer(super::described(path))?));
    text.split_whitespace().count() <= FEW_WORDS
        && toolvet_language::prose::claims(text).is_empty()
        && node.is_some_and(|node| node.property_name().is_some_and(|name| !must_guess(tool, name, node)))
}

use rustc_hash::{FxBuildHasher, FxHashMap};
use toolvet_core::engine::{Context, Report};
use toolvet_core::text::{code, list};
use toolvet_core::{Check, Level, Rule, Subject};
use toolvet_language::prose::name_words;

pub static RULE: Rule = Rule::new(
    "description",
    "indistinguishable-tools",
    Level::Warning,
    include_str!("indistinguishable_tools.md"),
    Check::Catalog(check),
);

const RELATED_SHOWN: usize = 3;

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let (subjects, names) = (&context.catalog.subjects, context.names());
    let mut first_with: FxHashMap<&str, usize> =
        FxHashMap::with_capacity_and_hasher(subjects.len(), FxBuildHasher);
    let mut twins: Vec<(usize, usize)> = Vec::new();
    for (index, tool) in context.catalog.tools().filter(|(_, tool)| !tool.conditional) {
        let description = tool.definition.get("description").filter(|description| description.is_certain());
        let text = description.and_then(|description| description.as_str()).unwrap_or_default();
        let text = text.trim().trim_end_matches('.');
        let first = *first_with.entry(text).or_insert(index);
        // A blank text and a repeated name are other rules' faults.
        if first != index && !text.is_empty() && names[first] != names[index] {
            twins.push((first, index));
        }
    }
    twins.sort_unstable();
    for group in twins.chunk_by(|a, b| a.0 == b.0) {
        let (first, others) = (group[0].0, group.iter().map(|pair| pair.1));
        let shown = list(std::iter::once(first).chain(others.clone()).map(|index| code(names[index])), "and");
        let finding = report
            .about(
                Some(first),
                "/description",
                format!("{shown} have the same description, so it gives a model no way to choose"),
            )
            .help("say in each what sets it apart, and when to use another");
        if others.clone().all(|other| is_alias(&subjects[first], &subjects[other])) {
            finding.level(Level::Info);
        }
        for other in others.take(RELATED_SHOWN) {
            finding.related(Some(other), "/description", "the same text");
        }
    }
}

/// As many parameters, under a name that only adds words: whichever a model picks will do.
fn is_alias(tool: &Subject, other: &Subject) -> bool {
    let [name, other_name] = [tool, other].map(|tool| name_words(tool.name()).collect::<Vec<_>>());
    let is_within = |short: &[&str], long: &[&str]| {
        short.iter().all(|word| long.iter().any(|own| own.eq_ignore_ascii_case(word)))
    };
    let parameters =
        |tool: &'_ Subject| tool.definition.pointer("/inputSchema/properties").map(|it| it.members().len());
    (is_within(&name, &other_name) || is_within(&other_name, &name)) && parameters(tool) == parameters(other)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::findings;

    #[test]
    fn an_alias_is_advice() {
        let level = |names: [&str; 2]| {
            let tools = names.map(|name| json!({ "name": name, "description": "Moors a boat." }));
            findings(&RULE, json!({ "tools": tools }))[0].level
        };
        assert_eq!(
            (level(["moor-boat", "harbour_moorBoat"]), level(["moor_boat", "free_boat"])),
            (Level::Info, Level::Warning)
        );
    }

    #[test]
    fn one_finding_names_the_whole_group() {
        let tools = [("a", "Rows."), ("b", "Sails."), ("c", "Rows"), ("d", " Rows."), ("e", ""), ("f", "")];
        let tools = tools.map(|(name, description)| json!({ "name": name, "description": description }));
        let found = findings(&RULE, json!({ "tools": tools }));
        assert_eq!(found.len(), 1);
        assert!(found[0].message.starts_with("`a`, `c` and `d` have"));
    }
}

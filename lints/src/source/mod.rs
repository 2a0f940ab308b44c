//! What only the source shows. The readers find these, and the rules here give each kind its id.

mod constraint_lost;
mod description_lost;
mod partly_read;
mod registration_fails;
mod schema_lost;
mod stdout_write;
mod uncertain;
mod unread_definitions;

use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;
use toolvet_core::engine::Settings;
use toolvet_core::{Catalog, Finding, Level, Operation};

pub(crate) use uncertain::{add_variants, soften};

pub(crate) static RULES: &[&toolvet_core::Rule] = &[
    &schema_lost::RULE,
    &registration_fails::RULE,
    &constraint_lost::RULE,
    &description_lost::RULE,
    &stdout_write::RULE,
    &unread_definitions::RULE,
    &partly_read::RULE,
];

const MISSING_TEXT: [&str; 2] = ["missing-param-description", "missing-tool-description"];

/// The readers report every loss. Whether it matters to a model is judged here.
pub(crate) fn grade(findings: &mut Vec<Finding>, catalog: &Catalog, settings: &Settings) {
    if !catalog.facts.is_empty() {
        description_lost::grade(findings, catalog, settings);
        constraint_lost::grade(findings, catalog, settings);
    }
}

/// Drops the findings that only restate what a finding in the source explains. `view` gives an
/// item's finding, and what identifies its subject.
pub fn drop_consequences<T, S: Hash + Eq + Copy>(items: &mut Vec<T>, view: impl Fn(&T) -> (&Finding, S)) {
    crate::code::drop_twins(items, &view);
    let (mut lost_text, mut lost_schemas) = (FxHashMap::default(), FxHashSet::default());
    for (finding, subject) in items.iter().map(&view) {
        if finding.rule.id == description_lost::RULE.id {
            let moved = finding.fix.iter().flat_map(|fix| &fix.patch).map(Operation::path);
            lost_text.extend(
                moved
                    .chain([&finding.pointer])
                    .map(|path| ((subject, described(path).to_string()), finding.level)),
            );
        } else if finding.rule.id == schema_lost::RULE.id {
            lost_schemas.insert((subject, finding.pointer.to_string()));
        }
    }
    if lost_text.is_empty() && lost_schemas.is_empty() {
        return;
    }
    items.retain(|item| {
        let (finding, subject) = view(item);
        let (pointer, family) = (finding.pointer.as_str(), finding.rule.family);
        let is_about_lost_text = MISSING_TEXT.contains(&finding.rule.id);
        let mut ancestors = pointer.match_indices('/').map(|(end, _)| &pointer[..end]).chain([pointer]);
        let loss = || lost_text.get(&(subject, described(pointer).into()));
        !(is_about_lost_text && loss().is_some()
            || finding.rule.id == "opaque-object" && loss() > Some(&Level::Info)
            || (is_about_lost_text || family == "schema")
                && ancestors.any(|it| lost_schemas.contains(&(subject, it.into()))))
    });
}

/// The pointer of what a description describes.
fn described(pointer: &str) -> &str {
    pointer.strip_suffix("/description").filter(|holder| !holder.ends_with("/properties")).unwrap_or(pointer)
}

//! The items of the checklist, and the rules that decide each.

use toolvet_core::Rule;

use super::measure::{Measure, Run};

pub struct Spec {
    pub section: &'static str,
    pub id: &'static str,
    pub title: &'static str,
    /// Rule ids and families. An item that names a rule's id has it before one that names its family.
    rules: &'static [&'static str],
    pub measure: fn(&Run<'_>) -> Measure,
}

const fn spec(
    section: &'static str,
    id: &'static str,
    title: &'static str,
    rules: &'static [&'static str],
    measure: fn(&Run<'_>) -> Measure,
) -> Spec {
    Spec { section, id, title, rules, measure }
}

pub const CLIENTS: &str = "clients";
pub const STORES: &str = "stores";
/// Has the rules of any family that no item names. It is shown only when it has a finding.
pub const OTHER: &str = "other";

#[rustfmt::skip]
pub static SPECS: &[Spec] = &[
    spec("Schema", "definitions", "Definitions are well formed", &["structure", "source"], |run| run.listing()),
    spec("Schema", "schemas", "Schemas and patterns are valid", &["schema", "pattern"], |run| run.tools()),
    spec("Schema", "text", "No hidden text or secret", &["text"], |run| run.listing()),
    spec("Descriptions", "described", "Everything is described", &["description"], |run| run.listing()),
    spec("Descriptions", "prose", "Prose and schema agree", &["prose-enum", "prose-constraint", "prose-required", "description-contradicts-schema", "stale-reference"], |run| run.tools()),
    spec("Descriptions", "axes", "Five questions are answered", &["incomplete-description"], |run| run.axes()),
    spec("Write or read", "effects", "Effects are declared", &["effect"], |run| run.effects()),
    spec("Output", "output", "Results have a contract", &["output"], |run| run.contracts()),
    spec("Clients", CLIENTS, "Clients accept the tools", &["client"], |run| run.tools()),
    spec("Context", "context", "The list is small enough", &["context-budget", "too-many-tools"], |run| run.size()),
    spec("Live", "transport", "Transport and protocol", &["protocol", "watch", "invalid-message", "stdout-noise", "server-crash", "no-reply", "unstable-list", "broken-pagination", "capability-mismatch", "protocol-violation", "no-exit-on-eof", "orphan-process"], |run| run.probed()),
    spec("Live", "errors", "Results and errors", &["response", "run", "handler"], |run| run.called()),
    spec("Live", "coverage", "Every tool was reached", &["unreached-tool"], |run| run.coverage()),
    spec("Distribution", "manifests", "Manifests can be read", &["package"], |run| run.manifests()),
    spec("Distribution", "metadata", "Description, licence, repository", &["missing-package-metadata"], |run| run.published()),
    spec("Distribution", "entry-point", "The entry point is in place", &["broken-entry-point"], |run| run.packaged()),
    spec("Distribution", "versions", "Versions agree", &["version-mismatch"], |run| run.versions()),
    spec("Distribution", "registry", "The registry entry is valid", &["invalid-registry-entry"], |run| run.registry()),
    spec("Stores", STORES, "Stores accept the server", &["store"], |_| Measure::default()),
    spec("Other", OTHER, "Other rules", &[], |_| Measure::default()),
];

/// The id of the item that a rule's findings belong to.
pub fn owner(rule: &Rule) -> &'static str {
    let naming = |name| SPECS.iter().find(|spec| spec.rules.contains(&name));
    naming(rule.id).or_else(|| naming(rule.family)).map_or(OTHER, |spec| spec.id)
}

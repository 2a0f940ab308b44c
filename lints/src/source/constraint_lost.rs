use toolvet_core::engine::Settings;
use toolvet_core::{Catalog, Check, FactKind, Finding, Level, Rule};
use toolvet_language::prose::{ClaimKind, claims};

pub static RULE: Rule = Rule::new(
    "source",
    "constraint-lost",
    Level::Warning,
    include_str!("constraint_lost.md"),
    Check::Facts(FactKind::ConstraintLost, crate::wording::word),
);

/// A model copies an example, so a check on a value that has one seldom trips it.
pub fn grade(findings: &mut [Finding], catalog: &Catalog, settings: &Settings) {
    let Some(settings) = settings.rule(RULE.id) else { return };
    for finding in findings.iter_mut().filter(|it| it.rule.id == RULE.id && it.message.contains("refinement"))
    {
        let schema = catalog.definition(finding.subject).pointer(&finding.pointer);
        let text = schema.and_then(|schema| schema.get_str("description")).unwrap_or_default();
        if claims(text).iter().any(|claim| matches!(claim.kind, ClaimKind::Example(_))) {
            finding.level = settings.level_for(Level::Info);
        }
    }
}

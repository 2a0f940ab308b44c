mod ambiguous_effect;
mod missing_effect_hint;
mod mixed_effect;
mod unscoped_query;
mod wrong_effect_hint;

use toolvet_core::Definition;

pub(crate) static RULES: &[&toolvet_core::Rule] = &[
    &ambiguous_effect::RULE,
    &missing_effect_hint::RULE,
    &wrong_effect_hint::RULE,
    &mixed_effect::RULE,
    &unscoped_query::RULE,
];

/// Whether its hints settle the question, or may do so where we cannot see them.
fn declares_effect(tool: &Definition<'_>) -> bool {
    tool.json.get("annotations").is_some_and(|hints| {
        let is_set = |name| hints.get(name).is_some_and(|hint| !hint.is_null());
        !hints.is_certain() || is_set("readOnlyHint") || is_set("destructiveHint")
    })
}

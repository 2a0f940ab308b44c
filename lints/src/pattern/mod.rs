mod ascii_only_class;
mod flavour;
mod invalid_pattern;
mod misread_pattern;
mod misreadings;
mod non_unicode_pattern;
mod site;
mod slow_pattern;
mod unanchored_pattern;

pub(crate) use non_unicode_pattern::escape_fix;
pub(crate) use site::Site;
pub(crate) use unanchored_pattern::anchor_fix;

pub(crate) static RULES: &[&toolvet_core::Rule] = &[
    &invalid_pattern::RULE,
    &non_unicode_pattern::RULE,
    &misread_pattern::RULE,
    &ascii_only_class::RULE,
    &unanchored_pattern::RULE,
    &slow_pattern::RULE,
];

/// Whether a pattern has syntax that only another flavour knows.
pub(crate) fn is_foreign(pattern: &str) -> bool {
    !flavour::find(pattern).is_empty()
}

/// Whether a rule of this family explains why a node's pattern rejects the author's own values.
pub(crate) fn is_faulty(node: toolvet_core::schema::Node<'_>) -> bool {
    Site::of(node).is_some_and(|site| {
        !misreadings::find(&site).is_empty() || ascii_only_class::rejected_example(&site).is_some()
    })
}

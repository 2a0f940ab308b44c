use toolvet_core::{Check, FactKind, Level, Rule};

pub static RULE: Rule = Rule::new(
    "structure",
    "duplicate-key",
    Level::Error,
    include_str!("duplicate_key.md"),
    Check::Facts(FactKind::DuplicateKey, crate::wording::word),
);

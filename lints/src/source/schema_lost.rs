use toolvet_core::{Check, FactKind, Level, Rule};

pub static RULE: Rule = Rule::new(
    "source",
    "schema-lost",
    Level::Error,
    include_str!("schema_lost.md"),
    Check::Facts(FactKind::SchemaLost, crate::wording::word),
);

use toolvet_core::{Check, FactKind, Level, Rule};

pub static RULE: Rule = Rule::new(
    "source",
    "stdout-write",
    Level::Warning,
    include_str!("stdout_write.md"),
    Check::Facts(FactKind::StdoutWrite, crate::wording::word),
);

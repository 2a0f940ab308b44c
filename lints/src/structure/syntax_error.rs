use toolvet_core::{Check, FactKind, Level, Rule};

pub static RULE: Rule = Rule::new(
    "structure",
    "syntax-error",
    Level::Error,
    include_str!("syntax_error.md"),
    Check::Facts(FactKind::SyntaxError, crate::wording::word),
);

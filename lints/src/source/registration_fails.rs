use toolvet_core::{Check, FactKind, Level, Rule};

pub static RULE: Rule = Rule::new(
    "source",
    "registration-fails",
    Level::Error,
    include_str!("registration_fails.md"),
    Check::Facts(FactKind::RegistrationFails, crate::wording::word),
);

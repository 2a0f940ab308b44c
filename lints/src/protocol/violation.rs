use toolvet_core::Level;

pub struct Violation {
    pub key: &'static str,
    pub level: Level,
    pub message: String,
    pub help: String,
}

pub fn must(key: &'static str, message: impl Into<String>, help: impl Into<String>) -> Violation {
    Violation { key, level: Level::Error, message: message.into(), help: help.into() }
}

pub fn should(key: &'static str, message: impl Into<String>, help: impl Into<String>) -> Violation {
    Violation { level: Level::Warning, ..must(key, message, help) }
}

use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::Keyword;
use toolvet_core::text::code;
use toolvet_core::{Check, Definition, Level, Pointer, Rule};
use toolvet_language::prose::name_words;
use toolvet_language::vocabulary::rules::{FILLERS, PLACEHOLDERS};

pub static RULE: Rule = Rule::new(
    "description",
    "uninformative-description",
    Level::Info,
    include_str!("uninformative_description.md"),
    Check::Subject(check),
);

/// A longer text says something, whatever the name is.
const LONGEST: usize = 64;

fn check(subject: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    if let Some(text) = subject.description {
        judge(subject.name, text, || "/description".into(), report);
    }
    for node in subject.input_nodes() {
        if let (Some(name), Some(text)) = (node.property_name(), node.description()) {
            judge(name, text, || node.pointer_to(Keyword::Description), report);
        }
    }
}

fn judge(name: &str, text: &str, pointer: impl Fn() -> Pointer, report: &mut Report<'_>) {
    let text = text.trim();
    if text.is_empty() || text.len() > LONGEST {
        return;
    }
    if repeats(name, text) {
        report
            .at(pointer(), format!("the description of {} only repeats its name", code(name)))
            .help("add what the name cannot say: the purpose, the form of a value, what comes back");
    } else if is_placeholder(text) {
        report
            .at(
                pointer(),
                format!("the description of {} is a placeholder, and a model reads it as it is", code(name)),
            )
            .level(Level::Warning)
            .help("write the description");
    }
}

fn is_placeholder(text: &str) -> bool {
    let bare = text.trim_end_matches(['.', '!']);
    // "Todo list to read" is a description; "TODO: write" is not.
    let marked =
        ["TODO:", "TODO -", "TODO(", "FIXME", "TBD", "Lorem ipsum"].iter().any(|mark| text.starts_with(mark));
    marked
        || bare.bytes().all(|byte| matches!(byte, b'-' | b'?'))
        || PLACEHOLDERS.iter().any(|known| known.eq_ignore_ascii_case(bare))
}

fn repeats(name: &str, text: &str) -> bool {
    let singular = |word| str::strip_suffix(word, 's').unwrap_or(word);
    let in_name = |word| name_words(name).any(|part| singular(part).eq_ignore_ascii_case(singular(word)));
    let mut telling = name_words(text).filter(|word| !FILLERS.has(word)).peekable();
    text.len() <= 2 * name.len() + 16 && telling.peek().is_some() && telling.all(in_name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, tool_with};

    fn level(name: &str, text: &str) -> Option<Level> {
        findings(&RULE, tool_with(name, json!({ "description": text }))).first().map(|finding| finding.level)
    }

    #[test]
    fn grades_echoes_and_placeholders() {
        assert_eq!(level("boatId", "The ID of the boat."), Some(Level::Info));
        assert_eq!(level("boatId", "TODO: explain"), Some(Level::Warning));
        assert_eq!(level("boatId", "The ID painted on the bow."), None);
        assert_eq!(level("list", "Todo list to read"), None);
    }
}

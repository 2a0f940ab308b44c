use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Keyword, Type};
use toolvet_core::text::code;
use toolvet_core::{Check, Definition, Level, Rule};
use toolvet_language::DefinitionText;
use toolvet_language::prose::{mentions, name_words};
use toolvet_language::vocabulary::rules::TELLING;

pub static RULE: Rule = Rule::new(
    "description",
    "ambiguous-path",
    Level::Info,
    include_str!("ambiguous_path.md"),
    Check::Subject(check),
);

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    for (name, node) in tool.parameters() {
        let ends = |suffix| name.strip_suffix('s').unwrap_or(name).ends_with(suffix);
        if !(ends("path") || ends("Path"))
            || node.has(Keyword::Enum)
            || node.all_types().contains(Type::Boolean)
        {
            continue;
        }
        // With no words at all, the fault is the missing description.
        let Some(text) =
            node.description().or_else(|| tool.description?.get(tool.section(name)?.text.clone()))
        else {
            continue;
        };
        let tells = |text: &str| name_words(text).any(|word| TELLING.has_noun(word));
        let shows_extension = text.split('.').skip(1).any(|after| {
            after.starts_with(|next: char| next.is_ascii_lowercase()) && !after.starts_with("g,")
        });
        if text.is_ascii()
            && !tells(name)
            && !tells(text)
            && !tells(tool.name)
            && !shows_extension
            && !mentions(text, "glob")
        {
            report
                .at(
                    node.pointer(),
                    format!("{} does not say whether it is a file or a directory", code(name)),
                )
                .help("say which, and what a relative path is relative to");
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, tool_with};

    #[test]
    fn the_name_or_the_text_may_say_which() {
        let count = |name, text| findings(&RULE, tool_with(name, json!({ "description": text }))).len();
        assert_eq!(count("path", "Where to look."), 1);
        assert_eq!(count("path", "The folder to look in."), 0);
        assert_eq!(count("filePath", "Where to look."), 0);
        assert_eq!(count("path", "Such as notes/today.md"), 0);
    }
}

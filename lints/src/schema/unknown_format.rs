use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::Keyword;
use toolvet_core::text::code;
use toolvet_core::validate::FORMATS;
use toolvet_core::{Check, Definition, Fix, Level, Rule, Safety};

pub static RULE: Rule = Rule::new(
    "schema",
    "unknown-format",
    Level::Info,
    include_str!("unknown_format.md"),
    Check::Subject(check),
);

/// The rest of JSON Schema's, and those that `ajv-formats` adds, mostly from OpenAPI.
const ALSO_KNOWN: [&str; 13] = [
    "idn-email",
    "idn-hostname",
    "int32",
    "int64",
    "float",
    "double",
    "byte",
    "binary",
    "password",
    "url",
    "iso-time",
    "iso-date-time",
    "json-pointer-uri-fragment",
];

fn check(definition: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    for (node, format) in definition.schemas().flat_map(|schema| schema.nodes_with(Keyword::Format)) {
        let is_unknown = |format: &&str| !FORMATS.contains(format) && !ALSO_KNOWN.contains(format);
        let Some(format) = format.as_str().filter(is_unknown) else { continue };
        let pointer = node.pointer_to(Keyword::Format);
        let message = format!(
            "{} has the unknown format {}, so a strict validator refuses the schema",
            code(node.name()),
            code(format)
        );
        let finding = report.at(pointer.clone(), message);
        match FORMATS.into_iter().find(|known| letters(known) == letters(format)) {
            Some(meant) => finding
                .help(format!("did you mean `{meant}`?"))
                .fix(Fix::new(Safety::Unsafe, format!("Write `{meant}`")).replace(pointer, meant)),
            None => finding
                .help("remove it, and say the same with bounds, a pattern or the description")
                .fix(Fix::new(Safety::Unsafe, "Remove the format").remove(pointer)),
        };
    }
}

fn letters(format: &str) -> String {
    format.to_lowercase().replace(['-', '_', ' '], "")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, fixed, tool_with};

    #[test]
    fn a_misspelt_format_is_corrected_and_a_foreign_one_removed() {
        let tool = |kind: &str, format: &str| tool_with("a", json!({"type": kind, "format": format}));
        assert_eq!(fixed(&RULE, tool("string", "datetime")), tool("string", "date-time"));
        assert_eq!(fixed(&RULE, tool("integer", "uint")), tool_with("a", json!({"type": "integer"})));
        assert!(findings(&RULE, tool("integer", "int64")).is_empty());
    }
}

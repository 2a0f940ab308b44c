use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Keyword, Keywords, Node, Type};
use toolvet_core::text::{code, list};
use toolvet_core::{Check, Definition, Fix, Json, Level, Rule, Safety};
use toolvet_language::prose::{Claim, ClaimKind, Format};

use super::described::{Limit, fix_target, inputs, is_opaque, number};

pub static RULE: Rule = Rule::new(
    "description",
    "prose-constraint",
    Level::Info,
    include_str!("prose_constraint.md"),
    Check::Subject(check),
);

const STATES_FORM: Keywords = Keywords::of(&[Keyword::Enum, Keyword::Const, Keyword::Pattern]);

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    for input in inputs(tool) {
        let mut missing: Vec<(Keyword, Json)> = Vec::new();
        let mut first = None;
        for claim in input.claims {
            for (keyword, value) in undeclared(claim, input.node) {
                if missing.iter().all(|(known, _)| *known != keyword) {
                    missing.push((keyword, value));
                    first.get_or_insert(claim);
                }
            }
        }
        let Some(claim) = first else { continue };
        if is_opaque(input.node)
            || input.node.branches().any(|branch| branch.keywords().intersects(STATES_FORM))
        {
            continue;
        }
        let what = if matches!(claim.kind, ClaimKind::Format(_)) { "format" } else { "limit" };
        let message =
            format!("{} states its {what} only in prose, so no client can check it", code(input.node.name()));
        let keywords = list(
            missing.iter().map(|(keyword, value)| format!("`\"{}\": {value}`", keyword.as_str())),
            "and",
        );
        let fix = fix_target(input.node).map(|target| {
            let fix = Fix::new(Safety::Unsafe, format!("Declare the {what}"));
            missing.into_iter().fold(fix, |fix, (keyword, value)| fix.add(target.pointer_to(keyword), value))
        });
        input
            .report(report, &claim.range, what, message)
            .label("not in the schema")
            .help(format!("add {keywords}"))
            .fix(fix);
    }
}

fn undeclared(claim: &Claim, node: Node<'_>) -> impl Iterator<Item = (Keyword, Json)> {
    let has = move |keyword| node.branches().any(|branch| branch.has(keyword));
    let is_missing = move |limit: &Limit| {
        let exclusive = match limit.keyword {
            Keyword::Minimum => has(Keyword::ExclusiveMinimum),
            Keyword::Maximum => has(Keyword::ExclusiveMaximum),
            _ => false,
        };
        // A default outside the range is a special value that the range does not mention.
        let excludes_default = node.get_f64(Keyword::Default).is_some_and(|default| match limit.keyword {
            Keyword::Minimum => default < limit.stated,
            _ => default > limit.stated,
        });
        !exclusive && !excludes_default && limit.declared(node).is_none()
    };
    let limits =
        Limit::all(claim, node).filter(is_missing).map(|limit| (limit.keyword, number(limit.stated)));
    let format = format_name(claim)
        .filter(|_| !has(Keyword::Format) && node.all_types().single() == Some(Type::String));
    limits.chain(format.map(|name| (Keyword::Format, name.into())))
}

/// Only where JSON Schema has a name for exactly that form, and model APIs accept the name.
fn format_name(claim: &Claim) -> Option<&'static str> {
    match claim.kind {
        ClaimKind::Format(Format::Date) => Some("date"),
        ClaimKind::Format(Format::DateTime) => Some("date-time"),
        ClaimKind::Format(Format::Duration) => Some("duration"),
        ClaimKind::Format(Format::Uuid) => Some("uuid"),
        ClaimKind::Format(Format::Email) => Some("email"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, fixed, tool_with};

    #[test]
    fn adds_only_the_missing_end() {
        let tool = tool_with("crew", json!({ "type": "integer", "minimum": 1, "description": "Crew (1-8)" }));
        assert_eq!(findings(&RULE, tool.clone())[0].help.as_deref(), Some("add `\"maximum\": 8`"));
        assert!(findings(&RULE, fixed(&RULE, tool)).is_empty());
    }

    #[test]
    fn a_bare_maximum_counts_the_items_of_a_list() {
        let crew =
            |kind| json!({ "type": "array", "items": { "type": kind }, "description": "Crew (max 8)" });
        assert_eq!(
            fixed(&RULE, tool_with("crew", crew("string")))["inputSchema"]["properties"]["crew"]["maxItems"],
            8
        );
        assert!(findings(&RULE, tool_with("crew", crew("number"))).is_empty());
    }

    #[test]
    fn a_claim_must_fit_the_type() {
        let each = json!({ "type": "array", "description": "Names, at most 20 characters" });
        assert!(findings(&RULE, tool_with("crew", each)).is_empty());
        let day = tool_with("day", json!({ "type": "string", "description": "As YYYY-MM-DD." }));
        assert_eq!(fixed(&RULE, day)["inputSchema"]["properties"]["day"]["format"], "date");
    }
}

use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Keyword, Keywords, Node, Type};
use toolvet_core::text::{code, list};
use toolvet_core::{Check, Definition, Level, Pointer, Rule};
use toolvet_language::effect::Action;
use toolvet_language::prose::{ClaimKind, mentions};
use toolvet_language::vocabulary::rules::WARNS;
use toolvet_language::{DefinitionText, NodeText};

use super::described::{is_blank, is_opaque, value_schemas};

pub static RULE: Rule = Rule::new(
    "description",
    "incomplete-description",
    Level::Info,
    include_str!("incomplete_description.md"),
    Check::Subject(check),
)
.off_by_default();

const CONSTRAINS: Keywords = Keywords::of(&[
    Keyword::Enum,
    Keyword::Const,
    Keyword::Pattern,
    Keyword::Format,
    Keyword::Minimum,
    Keyword::Maximum,
    Keyword::ExclusiveMinimum,
    Keyword::ExclusiveMaximum,
    Keyword::MinLength,
    Keyword::MaxLength,
    Keyword::MinItems,
    Keyword::MaxItems,
    Keyword::Properties,
]);
const SHOWS_VALUES: Keywords =
    Keywords::of(&[Keyword::Enum, Keyword::Const, Keyword::Format, Keyword::Examples, Keyword::Default]);

/// Each finding's key is its axis, which the checklist counts by.
fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    let Some(description) = tool.description.filter(|_| tool.is_tool()).or(tool.is_tool().then_some(""))
    else {
        return;
    };
    let claims = |name, node: Node<'_>, wanted: fn(&ClaimKind) -> bool| {
        let borrowed = tool.section(name).map_or(&[][..], |section| &section.claims);
        node.claims().iter().chain(borrowed).any(|claim| wanted(&claim.kind))
    };
    let declares =
        |node, keywords| value_schemas(node).any(|schema: Node<'_>| schema.keywords().intersects(keywords));
    let (mut kind, mut constraints, mut example) = (Vec::new(), Vec::new(), Vec::new());
    for (name, node) in tool.parameters().filter(|(_, node)| !is_opaque(*node)) {
        if node.branches().all(|branch| is_blank(branch.get(Keyword::Description)))
            && tool.section(name).is_none()
        {
            kind.push(name);
        }
        if !node.all_types().contains(Type::Boolean)
            && !declares(node, CONSTRAINS)
            && !claims(name, node, is_constraint)
        {
            constraints.push(name);
        }
        let is_free_text =
            node.is_required() && node.all_types().contains(Type::String) && !declares(node, SHOWS_VALUES);
        if is_free_text
            && !claims(name, node, is_example)
            && !tool.claims().iter().any(|claim| is_example(&claim.kind))
        {
            example.push(name);
        }
    }
    let mut miss = |axis: &str, what: String| {
        report.at(Pointer::ROOT, format!("{} does not {what}", code(tool.name))).key(axis);
    };
    for (axis, names, what) in [
        ("kind", kind, "say what kind of value goes in"),
        ("constraints", constraints, "give any constraint on"),
        ("example", example, "give an example of"),
    ] {
        if !names.is_empty() {
            miss(axis, format!("{what} {}", list(names.into_iter().map(code), "or")));
        }
    }
    let mut texts = std::iter::once(description).chain(tool.input_nodes().filter_map(Node::description));
    if tool.parameters().next().is_some() && !texts.any(|text| mentions(text, WARNS)) {
        miss("misuse", "say what not to pass, or what not to use it for".into());
    }
    if tool.hint("readOnlyHint").is_none() && tool.effect().wording.action == Action::Unclear {
        miss("effect", "say whether it writes or only reads".into());
    }
}

fn is_constraint(kind: &ClaimKind) -> bool {
    use ClaimKind::*;
    matches!(kind, ClosedSet { .. } | Bounds { .. } | Length { .. } | Items { .. } | Format(_))
}

fn is_example(kind: &ClaimKind) -> bool {
    matches!(kind, ClaimKind::Example(_) | ClaimKind::ClosedSet { .. })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::findings;

    fn axes(name: &str, pier: Value) -> String {
        let tool =
            json!({ "name": name, "inputSchema": { "properties": { "pier": pier }, "required": ["pier"] } });
        findings(&RULE, tool)
            .iter()
            .filter_map(|finding| finding.key.as_deref())
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn each_axis_is_its_own_finding() {
        assert_eq!(axes("berth", json!({ "type": "string" })), "kind constraints example misuse effect");
        let text = "The pier's code, such as 'B4', not its name.";
        assert_eq!(axes("get_berth", json!({ "type": "string", "maxLength": 3, "description": text })), "");
    }
}

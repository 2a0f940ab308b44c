use rustc_hash::FxHashSet;
use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Keyword, Keywords, Node};
use toolvet_core::text::{code, list};
use toolvet_core::{Check, Definition, Fix, Json, Level, Pointer, Rule, Safety};
use toolvet_language::DefinitionText;
use toolvet_language::prose::{Claim, ClaimKind, mentions};

use super::described::{Described, inputs};

pub static RULE: Rule = Rule::new(
    "description",
    "prose-required",
    Level::Warning,
    include_str!("prose_required.md"),
    Check::Subject(check),
);

/// With one of these, an object may state what it needs in another way.
const CONDITIONS: Keywords = Keywords::of(&[
    Keyword::AnyOf,
    Keyword::OneOf,
    Keyword::AllOf,
    Keyword::If,
    Keyword::Ref,
    Keyword::MinProperties,
]);

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    let Some(root) = tool.input.as_ref().map(|schema| schema.root()) else { return };
    let mut judged = FxHashSet::default();
    for input in inputs(tool) {
        let Some(object) = input.node.parent().filter(|_| input.node.property_name().is_some()) else {
            continue;
        };
        for claim in input.claims.iter().filter(|claim| matches!(claim.kind, ClaimKind::AnyRequired(_))) {
            if judged.insert(object.index()) {
                any_required(claim, object, input.pointer(), report);
            }
        }
        if let Some(claim) = input.claims.iter().find(|claim| claim.kind == ClaimKind::Required) {
            required(input, claim, object, report);
        }
    }
    let claim = tool.references().iter().find(|claim| matches!(claim.kind, ClaimKind::AnyRequired(_)));
    if let Some(claim) = claim.filter(|_| !judged.contains(&root.index())) {
        any_required(claim, root, "/description".into(), report);
    }
}

fn is_plain(object: Node<'_>) -> bool {
    let certain = |keyword| object.get(keyword).is_none_or(Json::is_certain);
    !object.keywords().intersects(CONDITIONS)
        && object.json().is_certain()
        && certain(Keyword::Required)
        && certain(Keyword::Properties)
}

fn required(input: Described<'_>, claim: &Claim, object: Node<'_>, report: &mut Report<'_>) {
    let node = input.node;
    let has_default =
        node.get(Keyword::Default).is_some_and(|default| !default.is_null() && default.as_str() != Some(""));
    let hedged = input.claims.iter().any(|claim| {
        matches!(claim.kind, ClaimKind::Optional | ClaimKind::Default(_) | ClaimKind::AnyRequired(_))
    });
    // "[remote] Host. Required." holds in one mode, and the environment may stand in for the argument.
    let own = node.description().unwrap_or_default();
    let has_tag = own.starts_with('[') && own.find(']').is_some_and(|end| end < claim.range.start);
    let has_fallback = mentions(own, "env:|env var|environment variable");
    if node.is_required() || has_default || hedged || has_tag || has_fallback || !is_plain(object) {
        return;
    }
    let (name, path) = (node.name(), object.pointer_to(Keyword::Required));
    let fix = Fix::new(Safety::Unsafe, "Add it to `required`");
    let fix = match object.get(Keyword::Required) {
        Some(names) => names.as_array().map(|_| fix.add(path.key("-"), name)),
        None => Some(fix.add(path, Json::array([name]))),
    };
    let message = format!("{} is required only in prose, so a model may leave it out", code(name));
    input
        .report(report, &claim.range, "required", message)
        .label("the schema makes it optional")
        .help("list it in `required`")
        .fix(fix);
}

fn any_required(claim: &Claim, object: Node<'_>, pointer: Pointer, report: &mut Report<'_>) {
    let ClaimKind::AnyRequired(names) = &claim.kind else { return };
    let all_optional = names.iter().all(|name| {
        object
            .property(name)
            .is_some_and(|node| !node.is_required() && node.get(Keyword::Default).is_none_or(Json::is_null))
    });
    if !all_optional || !is_plain(object) {
        return;
    }
    let shown = list(names.iter().map(|name| code(name)), "or");
    let message =
        format!("one of {shown} is required only in prose, so the schema allows a call with none of them");
    let finding = report.at(pointer, message).on_range(claim.range.clone()).key("any");
    let required = object.properties().filter(|(_, node)| node.is_required()).count();
    if object.properties().count() == required + names.len() {
        let fix = Fix::new(Safety::Unsafe, "Add `minProperties`")
            .add(object.pointer_to(Keyword::MinProperties), required as i64 + 1);
        finding.help(format!("add `\"minProperties\": {}`", required + 1)).fix(fix);
    } else if object.is_root() {
        finding.level(Level::Info).help("model APIs refuse `anyOf` at the root: split the tool, or move the choice into one object parameter");
    } else {
        finding.help("add an `anyOf` with one `required` for each");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{findings, fixed, tool_with};

    #[test]
    fn the_fix_extends_required() {
        let mut tool =
            tool_with("pier", json!({ "type": "string", "description": "Where to moor (required)" }));
        assert_eq!(fixed(&RULE, tool.clone())["inputSchema"]["required"], json!(["pier"]));
        tool["inputSchema"]["required"] = json!(["boat"]);
        assert_eq!(fixed(&RULE, tool)["inputSchema"]["required"], json!(["boat", "pier"]));
    }

    #[test]
    fn a_mode_or_a_fallback_makes_it_conditional() {
        for text in ["[remote] The harbour's host. Required.", "The host. Required. Env: HARBOUR_HOST"] {
            assert!(findings(&RULE, tool_with("host", json!({ "description": text }))).is_empty(), "{text}");
        }
    }

    fn choice(properties: Value) -> Value {
        json!({ "name": "find", "description": "Provide either isbn or title.", "inputSchema": { "properties": properties } })
    }

    #[test]
    fn a_choice_is_a_warning_only_where_it_can_be_stated() {
        assert_eq!(
            fixed(&RULE, choice(json!({ "isbn": {}, "title": {} })))["inputSchema"]["minProperties"],
            1
        );
        assert_eq!(
            findings(&RULE, choice(json!({ "isbn": {}, "title": {}, "page": {} })))[0].level,
            Level::Info
        );
        assert!(findings(&RULE, choice(json!({ "query": {} }))).is_empty());
    }
}

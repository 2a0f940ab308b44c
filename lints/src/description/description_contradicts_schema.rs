use toolvet_core::engine::{Context, Report};
use toolvet_core::json::Kind;
use toolvet_core::schema::{Keyword, Node, Type};
use toolvet_core::text::{code, could_be_secret, list};
use toolvet_core::{Check, Definition, Json, Level, Pointer, Rule};
use toolvet_language::DefinitionText;
use toolvet_language::prose::{Claim, ClaimKind, Format, mentions, words};

use super::described::{Described, Limit, inputs, is_opaque, value_schemas};

pub static RULE: Rule = Rule::new(
    "description",
    "description-contradicts-schema",
    Level::Warning,
    include_str!("description_contradicts_schema.md"),
    Check::Subject(check),
);

struct Conflict {
    level: Level,
    sort: &'static str,
    /// Completes "the description of `x` ...".
    prose: String,
    /// Completes "but the schema ...".
    schema: String,
    keyword: Pointer,
}

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    alternatives(tool, report);
    for input in inputs(tool) {
        let mut reported = Vec::new();
        for claim in input.claims {
            let Some(conflict) = conflict(claim, input) else { continue };
            if reported.contains(&conflict.sort) || is_opaque(input.node) {
                continue;
            }
            reported.push(conflict.sort);
            let Conflict { level, sort, prose, schema, keyword } = conflict;
            let message =
                format!("the description of {} {prose}, but the schema {schema}", code(input.node.name()));
            let subject = report.subject();
            input
                .report(report, &claim.range, sort, message)
                .level(level)
                .help("correct the one that does not match the server; a model reads both")
                .related(subject, keyword, "the schema says otherwise");
        }
    }
}

/// "Give one of a and b", where the schema requires both.
fn alternatives(tool: &Definition<'_>, report: &mut Report<'_>) -> Option<()> {
    let root = tool.input.as_ref()?.root();
    let on_tool = tool.references().iter().map(|claim| (claim, root, None));
    let on_inputs = inputs(tool)
        .filter_map(|input| Some((input, input.node.parent()?)))
        .flat_map(|(input, object)| input.claims.iter().map(move |claim| (claim, object, Some(input))));
    let (claim, names, object, input) = on_inputs.chain(on_tool).find_map(|(claim, object, input)| {
        let ClaimKind::AnyRequired(names) = &claim.kind else { return None };
        let all_needed = names.iter().all(|name| object.property(name).is_some_and(must_be_sent));
        all_needed.then_some((claim, names, object, input))
    })?;
    let shown = list(names.iter().map(|name| code(name)), "and");
    let (subject, pointer) = (report.subject(), input.map_or("/description".into(), |input| input.pointer()));
    report
        .at(pointer, format!("the description asks for one of {shown}, but the schema requires each of them"))
        .on_range(claim.range.clone())
        .key("alternatives")
        .help("make them optional, so that a model can leave one out")
        .related(subject, object.pointer_to(Keyword::Required), "the schema says otherwise");
    Some(())
}

/// Strict APIs need a closed object with every property listed, and spell "optional" as "nullable". Zod
/// lists one that has a default.
fn must_be_sent(node: Node<'_>) -> bool {
    let is_nullable = node.all_types().contains(Type::Null) || node.json().get("nullable").is_some();
    let is_strict = |object: Node<'_>| {
        object.get(Keyword::AdditionalProperties).and_then(Json::as_bool) == Some(false)
            && object.properties().all(|(_, property)| property.is_required())
    };
    node.is_required()
        && !node.has(Keyword::Default)
        && !(is_nullable && node.parent().is_some_and(is_strict))
}

fn conflict(claim: &Claim, input: Described<'_>) -> Option<Conflict> {
    match &claim.kind {
        ClaimKind::Default(stated) => default(stated, input.node),
        ClaimKind::ClosedSet { values, .. } => value_set(values, input.node),
        ClaimKind::Type(stated) => value_type(*stated, input),
        ClaimKind::Format(Format::EpochSeconds | Format::EpochMilliseconds) => epoch(input),
        ClaimKind::Optional => optional(input),
        _ => Limit::all(claim, input.node).filter_map(|limit| bound(&limit, input.node)).reduce(
            |first, second| {
                if second.level > first.level { second } else { first }
            },
        ),
    }
}

/// Whether prose that says `text` means this value.
fn spells(text: &str, value: &Json) -> bool {
    match &value.kind {
        Kind::String(value) => value.eq_ignore_ascii_case(text),
        Kind::Number(_) => text.parse().ok() == value.as_f64(),
        _ => text.eq_ignore_ascii_case(&value.to_string()),
    }
}

fn default(stated: &str, node: Node<'_>) -> Option<Conflict> {
    let declared = node.get(Keyword::Default).filter(|declared| declared.is_certain())?;
    // An empty or zero default often stands for "not given", and the server then applies the stated one.
    let comparable = match &declared.kind {
        Kind::Bool(_) => matches!(stated, "true" | "false"),
        Kind::Number(_) => {
            stated.parse::<f64>().is_ok() && declared.as_f64().is_some_and(|number| number > 0.0)
        }
        Kind::String(text) if could_be_secret(text) => false,
        Kind::String(text) => !text.is_empty() && !mentions(text, stated) && !mentions(stated, text),
        _ => false,
    };
    (comparable && !spells(stated, declared)).then(|| Conflict {
        level: Level::Warning,
        sort: "default",
        prose: format!("gives {} as the default", code(stated)),
        schema: format!(
            "gives {}",
            code(&declared.as_str().map_or_else(|| declared.to_string(), String::from))
        ),
        keyword: node.pointer_to(Keyword::Default),
    })
}

fn bound(limit: &Limit, node: Node<'_>) -> Option<Conflict> {
    let (holder, declared) = limit.declared(node)?;
    let keyword = limit.keyword.as_str();
    let is_lower = keyword.starts_with("min");
    // A schema that allows more than the prose asks for misleads nobody who follows the prose.
    let refuses_stated = if is_lower { declared > limit.stated } else { declared < limit.stated };
    let is_looser = !is_lower && declared > limit.stated;
    (refuses_stated || is_looser).then(|| Conflict {
        level: if refuses_stated { Level::Warning } else { Level::Info },
        sort: keyword,
        prose: format!("{} {}", if refuses_stated { "allows" } else { "stops at" }, limit.stated),
        schema: format!("has a `{keyword}` of {declared}"),
        keyword: holder.pointer_to(limit.keyword),
    })
}

fn value_set(values: &[String], node: Node<'_>) -> Option<Conflict> {
    let mut typed = value_schemas(node).filter(|schema| {
        schema.has(Keyword::Enum) || !matches!(schema.types().single(), None | Some(Type::Array))
    });
    let holder = typed.next().filter(|_| typed.next().is_none())?;
    let members = holder.get(Keyword::Enum).filter(|members| members.is_wholly_certain())?.items();
    let is_member = |value: &&String| {
        members.iter().any(|member| {
            spells(value, member)
                || member.as_str().is_some_and(|member| {
                    words(member)
                        .flat_map(toolvet_language::prose::name_words)
                        .any(|word| word.eq_ignore_ascii_case(value))
                })
        })
    };
    let (known, refused): (Vec<_>, Vec<_>) = values.iter().partition(is_member);
    // With little in common, the list is about something else.
    (!refused.is_empty() && known.len() >= refused.len()).then(|| Conflict {
        level: Level::Warning,
        sort: "values",
        prose: format!("offers {}", list(refused.iter().map(|value| code(value)), "and")),
        schema: format!("leaves {} out of its enum", if refused.len() == 1 { "it" } else { "them" }),
        keyword: holder.pointer_to(Keyword::Enum),
    })
}

fn value_type(stated: Type, input: Described<'_>) -> Option<Conflict> {
    let declared = input.node.all_types().single().filter(|declared| *declared != stated)?;
    let encoded =
        declared == Type::String && mentions(input.text, "json|string|stringified|separated|encoded");
    let article =
        |found| if matches!(found, Type::Array | Type::Object | Type::Integer) { "an" } else { "a" };
    let called = if stated == Type::String { "delimited string" } else { stated.as_str() };
    (!encoded).then(|| Conflict {
        level: Level::Warning,
        sort: "type",
        prose: format!("asks for {} {called}", article(stated)),
        schema: format!("takes {} {}", article(declared), declared.as_str()),
        keyword: input.node.pointer_to(Keyword::Type),
    })
}

fn epoch(input: Described<'_>) -> Option<Conflict> {
    let node = input.node;
    let format = node.get_str(Keyword::Format).filter(|format| matches!(*format, "date" | "date-time"))?;
    (node.types().single() == Some(Type::String)).then(|| Conflict {
        level: Level::Warning,
        sort: "format",
        prose: "asks for a Unix timestamp".into(),
        schema: format!("has the format {}", code(format)),
        keyword: node.pointer_to(Keyword::Format),
    })
}

fn optional(input: Described<'_>) -> Option<Conflict> {
    let object = input.node.parent().filter(|_| must_be_sent(input.node))?;
    Some(Conflict {
        level: Level::Warning,
        sort: "optional",
        prose: "calls it optional".into(),
        schema: "requires it".into(),
        keyword: object.pointer_to(Keyword::Required),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{findings, tool_with};

    fn sorts(schema: Value) -> String {
        let mut tool = tool_with("oars", schema);
        tool["inputSchema"]["required"] = json!(["oars"]);
        findings(&RULE, tool)
            .iter()
            .filter_map(|finding| finding.key.as_deref())
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn finds_each_sort_of_conflict() {
        assert_eq!(
            sorts(
                json!({ "type": "integer", "default": 4, "maximum": 6, "description": "Oars (2-8, default 2)" })
            ),
            "maximum default"
        );
        assert_eq!(
            sorts(json!({ "enum": ["ash", "fir"], "description": "One of ash, fir or oak" })),
            "values"
        );
        assert_eq!(
            sorts(json!({ "type": "string", "description": "Optional array of oars" })),
            "type optional"
        );
    }

    #[test]
    fn only_a_strict_schema_spells_optional_as_nullable() {
        let oars = json!({ "type": ["string", "null"], "description": "The oars (optional)" });
        assert_eq!(sorts(oars.clone()), "optional");
        let schema =
            json!({ "properties": { "oars": oars }, "required": ["oars"], "additionalProperties": false });
        assert!(findings(&RULE, json!({ "name": "row", "inputSchema": schema })).is_empty());
    }

    #[test]
    fn alternatives_cannot_both_be_required() {
        let way = json!({ "type": "string", "description": "Give exactly one of oars and sail." });
        let schema = json!({ "properties": { "oars": way, "sail": way }, "required": ["oars", "sail"] });
        assert_eq!(findings(&RULE, json!({ "name": "row", "inputSchema": schema })).len(), 1);
    }

    #[test]
    fn a_timestamp_is_no_date() {
        let since =
            json!({ "type": "string", "format": "date-time", "description": "Unix timestamp in seconds" });
        assert_eq!(sorts(since), "format");
    }

    #[test]
    fn a_looser_maximum_is_advice() {
        let oars = json!({ "type": "integer", "maximum": 50, "description": "Oars, max 8" });
        assert_eq!(findings(&RULE, tool_with("oars", oars))[0].level, Level::Info);
    }

    #[test]
    fn other_spellings_agree() {
        assert_eq!(sorts(json!({ "type": "number", "default": 2.0, "description": "Default: 2" })), "");
        assert_eq!(sorts(json!({ "type": "string", "default": "", "description": "Defaults to 'ash'" })), "");
        assert_eq!(sorts(json!({ "type": ["string", "null"], "description": "Array of oars, as JSON" })), "");
    }
}

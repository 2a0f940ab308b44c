//! Conditions on the keywords of one subschema, whatever its place.

use toolvet_core::schema::{Keyword, Keywords, Node, Step, Type};
use toolvet_core::text::code;
use toolvet_core::{Json, Part};

use super::Hit;
use super::node::{NodeCondition, at};

const MOVE_TO_PROSE: &str = "remove it, state the rule in the description, and check it in the server";
/// zod gives every integer these bounds.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub(super) fn uncompilable_key(node: Node<'_>) -> Option<Hit> {
    let (key, fault, help) = if node.json().get("id").is_some() {
        (
            "id",
            "has the draft-04 keyword `id`",
            "remove it; a property of that name belongs under `properties`",
        )
    } else if node.json().get("nullable").is_some() && !node.has(Keyword::Type) && node.json().is_certain() {
        ("nullable", "has `nullable` without a `type`", "remove it, and allow null with a branch of `anyOf`")
    } else if node.json().get("nullable").and_then(Json::as_bool) == Some(false)
        && node.types().contains(Type::Null)
    {
        ("nullable", "has `nullable: false` and the type `null`", "remove `nullable`")
    } else {
        return None;
    };
    // A definition is compiled only when something refers to it.
    let is_unused = |holder: Node<'_>| {
        matches!(holder.step(), Step::Named(Keyword::Defs | Keyword::Definitions, name)
            if !node.schema().nodes_with(Keyword::Ref).any(|(_, target)| target.as_str().is_some_and(|target| target.contains(name))))
    };
    (!std::iter::once(node).chain(node.ancestors()).any(is_unused)).then(|| {
        Hit::new(node.pointer().key(key), "uncompilable", format!("{} {fault}", code(node.name())), help)
            .on(Part::Key)
    })
}

/// Whether a keyword tells a model something that the description does not.
fn is_unstated(node: Node<'_>, keyword: Keyword) -> bool {
    let is_telling =
        |value: &&Json| !value.is_null() && value.as_f64().is_none_or(|bound| bound.abs() < MAX_SAFE_INTEGER);
    node.get(keyword).filter(is_telling).is_some_and(|value| {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        !node.description().unwrap_or_default().to_lowercase().contains(&text.to_lowercase())
    })
}

impl NodeCondition {
    pub(super) fn in_keywords(&self, node: Node<'_>) -> Option<Hit> {
        let beside = |keyword: Keyword, other: Keyword| {
            let fault = format!("has `{}` beside `{}`", keyword.as_str(), other.as_str());
            at(node, keyword, "beside", &fault, "move the other keyword into the subschema, or remove it")
                .on(Part::Key)
        };
        match self {
            Self::Has(keywords) => keywords.on(node).map(|keyword| {
                let help = match keyword {
                    Keyword::Ref => "write the definition in place",
                    Keyword::OneOf => "use `anyOf`",
                    Keyword::Const => "use an `enum` of one value",
                    _ => MOVE_TO_PROSE,
                };
                at(node, keyword, "keyword", &format!("uses `{}`", keyword.as_str()), help).on(Part::Key)
            }),
            Self::Unstated(keywords) => {
                let keyword = keywords.0.iter().copied().find(|keyword| is_unstated(node, *keyword))?;
                let fault = format!("has `{}`", keyword.as_str());
                Some(at(node, keyword, "unstated", &fault, "say it in the description too").on(Part::Key))
            }
            Self::Nullable if node.json().get("nullable")?.as_bool()? => {
                let fact = format!("{} has OpenAPI's `nullable`", code(node.name()));
                let help = "add `\"null\"` to its `type`";
                Some(Hit::new(node.pointer().key("nullable"), "nullable", fact, help).on(Part::Key))
            }
            Self::UntypedLiteral if !node.has(Keyword::Type) => {
                let members = node.get(Keyword::Enum).map_or(&[][..], Json::items);
                let mut values = node.get(Keyword::Const).into_iter().chain(members);
                values.any(|value| value.is_certain() && !value.is_null() && value.as_str().is_none()).then(
                    || {
                        at(
                            node,
                            None,
                            "untyped",
                            "has no `type`, and a value that is not a string",
                            "add a `type`",
                        )
                    },
                )
            }
            Self::Above { keywords, max } => keywords.0.iter().find_map(|&keyword| {
                let value = node.get_f64(keyword).filter(|value| *value > *max as f64)?;
                Some(
                    at(
                        node,
                        keyword,
                        "keyword",
                        &format!("has `{}` {value}", keyword.as_str()),
                        MOVE_TO_PROSE,
                    )
                    .limit(*max),
                )
            }),
            Self::Beside { keywords, others } => Some(beside(keywords.on(node)?, others.on(node)?)),
            Self::RefBesideOtherThan(allowed) if node.has(Keyword::Ref) => {
                let is_stray = |other: &Keyword| {
                    node.has(*other) && *other != Keyword::Ref && !allowed.0.contains(other)
                };
                Keyword::ALL.iter().copied().find(is_stray).map(|other| beside(Keyword::Ref, other))
            }
            Self::CompoundAllOf => {
                const COMPOUND: Keywords = Keywords::of(&[Keyword::Ref, Keyword::AnyOf, Keyword::AllOf]);
                let mut parts = node.under(Keyword::AllOf);
                let fault = "joins a `$ref` or a composition to another schema with `allOf`";
                (node.under(Keyword::AllOf).nth(1).is_some()
                    && parts.any(|part| part.keywords().intersects(COMPOUND)))
                .then(|| {
                    at(node, Keyword::AllOf, "keyword", fault, "merge them into one schema").on(Part::Key)
                })
            }
            Self::TypeList => node.get(Keyword::Type)?.as_array().map(|_| {
                at(
                    node,
                    Keyword::Type,
                    "type-list",
                    "has a list of types",
                    "use one type; for null, leave the property out of `required`",
                )
            }),
            Self::FormatOtherThan(known)
                if node.types().is_empty() || node.types().contains(Type::String) =>
            {
                let format = node
                    .get_str(Keyword::Format)
                    .filter(|format| !known.iter().any(|known| known == format))?;
                Some(at(
                    node,
                    Keyword::Format,
                    "format",
                    &format!("has the format {}", code(format)),
                    MOVE_TO_PROSE,
                ))
            }
            _ => None,
        }
    }
}

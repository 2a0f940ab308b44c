//! Conditions on a schema as a whole.

use serde::Deserialize;
use toolvet_core::Json;
use toolvet_core::schema::{Keyword, Node, Schema, Step};
use toolvet_core::text::code;
use toolvet_core::validate::recursive_references;

use super::Hit;

/// Each number is the most that the client takes.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Total {
    Recursion,
    Properties(usize),
    OptionalProperties(usize),
    Unions(usize),
    EnumValues(usize),
    Characters(usize),
    Levels(usize),
    /// Counts only the keywords that Codex keeps.
    Bytes(usize),
}

impl Total {
    pub fn in_schema(self, schema: &Schema<'_>) -> Option<Hit> {
        let properties = || schema.nodes().filter(|node| node.property_name().is_some());
        let values = || schema.nodes_with(Keyword::Enum).flat_map(|(_, values)| values.items());
        let is_union = |node: &Node<'_>| node.has(Keyword::AnyOf) || node.types().iter().count() > 1;
        let (limit, noun, found) = match self {
            Self::Recursion => return recursion(schema),
            Self::Properties(limit) => (limit, "properties", properties().count()),
            Self::OptionalProperties(limit) => {
                (limit, "optional properties", properties().filter(|node| !node.is_required()).count())
            }
            Self::Unions(limit) => {
                (limit, "properties with a union type", properties().filter(is_union).count())
            }
            Self::EnumValues(limit) => (limit, "enum values", values().count()),
            Self::Characters(limit) => {
                let texts =
                    properties().filter_map(Node::property_name).chain(values().filter_map(Json::as_str));
                (limit, "characters of names and values", texts.map(|text| text.chars().count()).sum())
            }
            Self::Levels(limit) => {
                let level =
                    |node: Node<'_>| node.ancestors().filter(|node| node.property_name().is_some()).count();
                (limit, "levels of objects", properties().map(level).max()?)
            }
            Self::Bytes(limit) => {
                (limit, "bytes", kept_nodes(schema).into_iter().map(kept_bytes).sum::<usize>() - 1)
            }
        };
        let fact = || format!("`{}` has {found} {noun}", schema.side.key());
        (found > limit).then(|| {
            Hit::new(schema.root().pointer(), noun, fact(), "make the schema smaller, or split the tool")
                .limit(limit)
        })
    }
}

fn recursion(schema: &Schema<'_>) -> Option<Hit> {
    let node = *recursive_references(schema).first()?;
    let fact = format!("the `$ref` of {} makes the schema recursive", code(node.name()));
    Some(Hit::new(
        node.pointer_to(Keyword::Ref),
        "recursion",
        fact,
        "write the structure out to a fixed depth, or take a flat list",
    ))
}

const KEPT_SUBSCHEMAS: [Keyword; 6] = {
    use Keyword::*;
    [Properties, Items, AdditionalProperties, AnyOf, OneOf, AllOf]
};

/// What the root leads to, which leaves out a definition that nothing refers to.
fn kept_nodes<'a>(schema: &'a Schema<'a>) -> Vec<Node<'a>> {
    let mut is_kept = vec![false; schema.nodes().len()];
    let (mut kept, mut waiting) = (Vec::new(), vec![schema.root()]);
    while let Some(node) = waiting.pop() {
        if !std::mem::replace(&mut is_kept[node.index()], true) {
            waiting.extend(
                KEPT_SUBSCHEMAS.into_iter().flat_map(|keyword| node.under(keyword)).chain(node.referenced()),
            );
            kept.push(node);
        }
    }
    kept
}

/// With its key and the comma after it.
fn kept_bytes(node: Node<'_>) -> usize {
    use Keyword::*;
    let member = |key: &str, value: usize| key.len() + 4 + value;
    let plain = [Type, Description, Enum, Required, Ref, MinItems].into_iter();
    let plain =
        plain.filter_map(|keyword| Some(member(keyword.as_str(), node.get(keyword)?.to_string().len())));
    // Each subschema brings a comma, of which the last stands for a closing bracket or is one too many.
    let holders = KEPT_SUBSCHEMAS.into_iter().filter(|keyword| node.has(*keyword)).map(|keyword| {
        member(keyword.as_str(), 1) - 2 * usize::from(matches!(keyword, Items | AdditionalProperties))
    });
    let own = node
        .json()
        .as_bool()
        .map_or_else(|| 1 + plain.chain(holders).sum::<usize>(), |flag| flag.to_string().len());
    match node.step() {
        Step::Named(_, key) => member(key, own),
        _ => own + 1,
    }
}

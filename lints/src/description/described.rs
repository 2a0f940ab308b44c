//! An input together with the words about it, wherever the author put them.

use std::ops::Range;

use toolvet_core::engine::Report;
use toolvet_core::schema::{Keyword, Node, Type};
use toolvet_core::{Definition, Finding, Json, Pointer};
use toolvet_language::prose::{Claim, ClaimKind};
use toolvet_language::{DefinitionText, NodeText};

/// Generators write the largest safe integer where the author gave no bound.
const NO_BOUND: f64 = 2_147_483_647.0;

#[derive(Clone, Copy)]
pub struct Described<'a> {
    pub node: Node<'a>,
    /// The whole string that the claims have their ranges in.
    pub text: &'a str,
    pub claims: &'a [Claim],
    /// Whether the words are a section of the tool's description.
    borrowed: bool,
}

/// Each input about which something is claimed.
pub fn inputs<'a>(tool: &'a Definition<'_>) -> impl Iterator<Item = Described<'a>> {
    tool.input_nodes().skip(1).filter_map(move |node| {
        let described = if node.has(Keyword::Description) {
            let claims = Some(node.claims()).filter(|claims| !claims.is_empty())?;
            Described { node, text: node.description()?, claims, borrowed: false }
        } else {
            let section = tool.section(node.property_name().filter(|_| is_parameter(node))?)?;
            Described { node, text: tool.description?, claims: &section.claims, borrowed: true }
        };
        node.json().is_certain().then_some(described)
    })
}

pub fn is_parameter(node: Node<'_>) -> bool {
    node.property_name().is_some() && node.parent().is_some_and(Node::is_root)
}

pub fn is_blank(description: Option<&Json>) -> bool {
    description.is_none_or(|json| json.is_null() || json.as_str().is_some_and(|text| text.trim().is_empty()))
}

/// Its branches and, for an array, those of its items: every schema that can limit its values.
pub fn value_schemas(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.branches()
        .flat_map(|branch| std::iter::once(branch).chain(branch.items().into_iter().flat_map(Node::branches)))
}

/// Whether a part of it is hidden from us, so that what seems to be missing may be there.
pub fn is_opaque(node: Node<'_>) -> bool {
    value_schemas(node).any(|schema| {
        !schema.json().is_certain()
            || schema.json().members().iter().any(|member| member.value.is_unknown())
            || (schema.has(Keyword::Ref) && schema.referenced().is_none())
    })
}

/// The one schema, written in place, that a keyword for this value belongs on.
pub fn fix_target(node: Node<'_>) -> Option<Node<'_>> {
    if !node.types().is_empty() {
        return node.types().single().map(|_| node);
    }
    let alternatives = node.under(Keyword::AnyOf).chain(node.under(Keyword::OneOf));
    let mut typed = alternatives.filter(|branch| branch.types().iter().ne([Type::Null]));
    typed.next().filter(|branch| typed.next().is_none() && branch.types().single().is_some())
}

fn holds_numbers(node: Node<'_>) -> bool {
    value_schemas(node)
        .any(|schema| schema.types().contains(Type::Integer) || schema.types().contains(Type::Number))
}

/// A whole number stays an integer.
pub fn number(value: f64) -> Json {
    if value.fract() == 0.0 && value.abs() < 1e15 { Json::from(value as i64) } else { Json::from(value) }
}

/// One end of a range that the prose states.
pub struct Limit {
    pub keyword: Keyword,
    pub stated: f64,
}

impl Limit {
    /// The limits in a claim, as keywords for a value of this node's type.
    pub fn all(claim: &Claim, node: Node<'_>) -> impl Iterator<Item = Self> {
        use Keyword::{MaxItems, MaxLength, Maximum, MinItems, MinLength, Minimum};
        let length = |bound: Option<u64>| bound.map(|bound| bound as f64);
        let ends = match claim.kind {
            ClaimKind::Bounds { min, max } => match node.all_types().single() {
                Some(Type::Integer | Type::Number) => Some([(Minimum, min), (Maximum, max)]),
                // "Names (max 10)" counts the names; in "Scores (max 10)" it may bound each.
                Some(Type::Array) if min.is_none() && !holds_numbers(node) => {
                    Some([(MinItems, None), (MaxItems, max)])
                }
                _ => None,
            },
            ClaimKind::Length { min, max } => match node.all_types().single() {
                Some(Type::String) => Some([(MinLength, length(min)), (MaxLength, length(max))]),
                _ => None,
            },
            ClaimKind::Items { min, max } => match node.all_types().single() {
                Some(Type::Array) => Some([(MinItems, length(min)), (MaxItems, length(max))]),
                _ => None,
            },
            _ => None,
        };
        ends.into_iter().flatten().filter_map(|(keyword, stated)| Some(Self { keyword, stated: stated? }))
    }

    /// What the schema says of the same end, and where.
    pub fn declared<'a>(&self, node: Node<'a>) -> Option<(Node<'a>, f64)> {
        node.branches().find_map(|branch| {
            Some((branch, branch.get_f64(self.keyword).filter(|bound| bound.abs() < NO_BOUND)?))
        })
    }
}

impl Described<'_> {
    pub fn pointer(&self) -> Pointer {
        if self.borrowed { "/description".into() } else { self.node.pointer_to(Keyword::Description) }
    }

    /// A finding on some of its words. `sort` tells apart the findings of one rule about one input.
    pub fn report<'r>(
        &self,
        report: &'r mut Report<'_>,
        range: &Range<usize>,
        sort: &str,
        message: String,
    ) -> &'r mut Finding {
        let key = if self.borrowed { format!("{}:{sort}", self.node.name()) } else { sort.to_owned() };
        report.at(self.pointer(), message).on_range(range.clone()).key(key)
    }
}

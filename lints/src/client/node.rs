//! Conditions on one subschema.

use serde::Deserialize;
use toolvet_core::schema::{Keyword, Keywords, Node, Step, Type};
use toolvet_core::text::code;
use toolvet_core::validate::Dialect;
use toolvet_core::{Json, Part};

use super::Hit;
use super::keywords::uncompilable_key;
use super::members::EnumFault;
use super::syntax::Syntax;
use super::tool::{stray_symbol, too_long};
use crate::pattern::Site;
use crate::schema::edits::{add_empty, close_object, spell_out_boolean};
use crate::schema::is_untyped;

/// From these, a client can work out a missing type.
const HINT_AT_TYPE: Keywords = {
    use Keyword::*;
    Keywords::of(&[Properties, Required, AdditionalProperties, Items, PrefixItems, Format, Minimum, Maximum])
};

#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(super) struct AnyKeyword(pub Vec<Keyword>);

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum NodeCondition {
    RootHas(AnyKeyword),
    RootWithoutProperties,
    RootNotObject,
    /// The root says that it takes keys beside its `properties`.
    ExtraParameters,
    OtherDialect,
    DraftFour,
    DialectNotUrl,
    ParameterName {
        symbols: String,
        max: usize,
    },
    ParameterNamed(String),
    BooleanParameter,
    BooleanProperty,
    Untyped,
    /// As `Untyped`, but an `enum` will do.
    Shapeless,
    /// Has a description, and nothing that shows its type.
    DescribedOnly,
    /// An `enum` or `const` of other than strings, with no `type`.
    UntypedLiteral,
    Nullable,
    Optional,
    Has(AnyKeyword),
    /// Has one of these, with a value that its description does not repeat.
    Unstated(AnyKeyword),
    Above {
        keywords: AnyKeyword,
        max: usize,
    },
    Beside {
        keywords: AnyKeyword,
        others: AnyKeyword,
    },
    /// The keywords that may stand beside a `$ref`.
    RefBesideOtherThan(AnyKeyword),
    TypeList,
    FormatOtherThan(Vec<String>),
    DescriptionLongerThan(usize),
    OpenObject,
    EmptyProperties,
    ArrayWithoutItems,
    /// The same, where `array` is in a list of types.
    NullableArrayWithoutItems,
    /// A list under `items`.
    OlderTuple,
    /// A list under `items`, or a boolean exclusive bound.
    OlderForm,
    /// `items` beside `prefixItems`, which draft-07 applies to every element.
    ConstrainedTuple,
    /// Several schemas under `allOf`, of which one is itself a reference or a composition.
    CompoundAllOf,
    /// Draft-04's `id`, or OpenAPI's `nullable` without a `type` or against it. Ajv throws on these.
    UncompilableKey,
    Enum(EnumFault),
    Pattern(Syntax),
}

impl TryFrom<Vec<String>> for AnyKeyword {
    type Error = String;

    fn try_from(names: Vec<String>) -> Result<Self, String> {
        names.into_iter().map(|name| Keyword::parse(&name).ok_or(name)).collect::<Result<_, _>>().map(Self)
    }
}

impl AnyKeyword {
    pub fn on(&self, node: Node<'_>) -> Option<Keyword> {
        self.0.iter().copied().find(|keyword| node.has(*keyword))
    }
}

/// `fault` is the rest of a sentence about the node.
pub(super) fn at(
    node: Node<'_>,
    keyword: impl Into<Option<Keyword>>,
    cause: &'static str,
    fault: &str,
    help: &'static str,
) -> Hit {
    let pointer = keyword.into().map_or_else(|| node.pointer(), |keyword| node.pointer_to(keyword));
    Hit::new(pointer, cause, format!("{} {fault}", code(node.name())), help)
}

/// Whether it describes a value by itself, and does not refine a schema that has the type.
fn stands_alone(node: Node<'_>) -> bool {
    match node.step() {
        Step::Named(Keyword::Properties | Keyword::Defs | Keyword::Definitions, _)
        | Step::Only(Keyword::Items) => true,
        Step::Indexed(Keyword::AnyOf | Keyword::OneOf, _) => {
            node.parent().is_some_and(|union| !union.has(Keyword::Type) && !union.has(Keyword::Properties))
        }
        _ => false,
    }
}

impl NodeCondition {
    /// How many leading nodes of a schema it can hold for, so that most schemas cost one test.
    pub fn reach(&self, root: Node<'_>) -> usize {
        let needs = |keyword| if root.schema().keywords.contains(keyword) { usize::MAX } else { 0 };
        match self {
            Self::RootHas(_) | Self::RootWithoutProperties | Self::RootNotObject | Self::ExtraParameters => 1,
            Self::OtherDialect | Self::DraftFour | Self::DialectNotUrl => needs(Keyword::Schema).min(1),
            Self::ConstrainedTuple => needs(Keyword::PrefixItems),
            Self::CompoundAllOf => needs(Keyword::AllOf),
            Self::Enum(_) => needs(Keyword::Enum),
            Self::Pattern(_) => needs(Keyword::Pattern),
            Self::OlderForm => {
                needs(Keyword::Items) | needs(Keyword::ExclusiveMinimum) | needs(Keyword::ExclusiveMaximum)
            }
            Self::Has(keywords)
            | Self::Unstated(keywords)
            | Self::Above { keywords, .. }
            | Self::Beside { keywords, .. } => {
                keywords.0.iter().map(|keyword| needs(*keyword)).max().unwrap_or(0)
            }
            _ => usize::MAX,
        }
    }

    /// Every node meets every row, so the commonest answers come before the call.
    #[inline(always)]
    pub fn in_node(&self, node: Node<'_>) -> Option<Hit> {
        match self {
            Self::BooleanParameter | Self::BooleanProperty if !node.keywords().is_empty() => None,
            Self::ArrayWithoutItems | Self::NullableArrayWithoutItems
                if !node.types().contains(Type::Array) =>
            {
                None
            }
            Self::UncompilableKey if !node.has_foreign_keys() => None,
            Self::UncompilableKey => uncompilable_key(node),
            Self::Pattern(syntax) => syntax.in_pattern(&Site::of(node)?),
            Self::Enum(fault) => fault.in_node(node),
            Self::DescriptionLongerThan(limit) => {
                too_long(node.json(), "description", *limit, || node.pointer())
            }
            Self::RootHas(_)
            | Self::RootWithoutProperties
            | Self::RootNotObject
            | Self::OtherDialect
            | Self::DraftFour
            | Self::DialectNotUrl
            | Self::ExtraParameters => self.in_root(node),
            Self::ParameterName { .. }
            | Self::ParameterNamed(_)
            | Self::BooleanParameter
            | Self::BooleanProperty
            | Self::Optional => self.in_property(node, node.property_name()?),
            Self::Untyped
            | Self::Shapeless
            | Self::DescribedOnly
            | Self::NullableArrayWithoutItems
            | Self::OlderTuple
            | Self::OpenObject
            | Self::EmptyProperties
            | Self::ArrayWithoutItems
            | Self::OlderForm
            | Self::ConstrainedTuple => self.in_shape(node),
            _ => self.in_keywords(node),
        }
    }

    fn in_root(&self, root: Node<'_>) -> Option<Hit> {
        let is_object = || root.get_str(Keyword::Type) == Some("object");
        match self {
            Self::RootHas(keywords) => keywords.on(root).map(|keyword| {
                let help = match keyword {
                    Keyword::AnyOf | Keyword::OneOf | Keyword::AllOf => {
                        "declare every parameter under `properties`, and state the rule in the description"
                    }
                    _ => "remove it from the root",
                };
                at(root, keyword, "keyword", &format!("has `{}` at its root", keyword.as_str()), help)
                    .on(Part::Key)
            }),
            Self::RootWithoutProperties if !root.has(Keyword::Properties) && is_object() => Some(
                at(root, None, "no-properties", "has no `properties`", "add `\"properties\": {}`")
                    .fix(add_empty(root, Keyword::Properties)),
            ),
            Self::RootNotObject if !is_object() => {
                let keyword = root.has(Keyword::Type).then_some(Keyword::Type);
                Some(at(
                    root,
                    keyword,
                    "root-type",
                    "does not have type `object`",
                    "wrap the result in an object",
                ))
            }
            Self::ExtraParameters if root.get(Keyword::AdditionalProperties)?.as_bool() != Some(false) => {
                let help = "take the free-form keys in a parameter of type `object`";
                Some(at(root, Keyword::AdditionalProperties, "extra", "allows undeclared parameters", help))
            }
            Self::DraftFour if Dialect::declared(root.json()) == Some(Dialect::Draft4) => {
                Some(at(root, Keyword::Schema, "unknown-dialect", "declares draft-04", "move to 2020-12"))
            }
            Self::DialectNotUrl if !root.get_str(Keyword::Schema)?.contains(':') => {
                let fault = "has a `$schema` that is not a URL";
                Some(at(root, Keyword::Schema, "unknown-dialect", fault, "leave `$schema` out"))
            }
            Self::OtherDialect => {
                Dialect::declared(root.json()).filter(|dialect| *dialect != Dialect::V2020).map(|dialect| {
                    at(
                        root,
                        Keyword::Schema,
                        "dialect",
                        &format!("declares {}", dialect.name()),
                        "leave `$schema` out, or declare 2020-12",
                    )
                })
            }
            _ => None,
        }
    }

    fn in_property(&self, node: Node<'_>, name: &str) -> Option<Hit> {
        let is_parameter = || node.parent().is_some_and(Node::is_root);
        let renamed = |cause, fault: &str| {
            at(node, None, cause, fault, "rename the parameter, and map it back in the server").on(Part::Key)
        };
        match self {
            Self::ParameterName { symbols, max } if is_parameter() => match stray_symbol(name, symbols) {
                Some((_, symbol)) => {
                    Some(renamed("parameter-name", &format!("has {} in its name", code(symbol))))
                }
                None => (!(1..=*max).contains(&name.len())).then(|| {
                    renamed("parameter-name", &format!("has a name of {} characters", name.len())).limit(*max)
                }),
            },
            Self::ParameterNamed(taken) if name == taken && is_parameter() => {
                Some(renamed("reserved", "is a name that the client uses itself"))
            }
            Self::BooleanParameter if !is_parameter() => None,
            Self::BooleanParameter | Self::BooleanProperty => node.json().as_bool().map(|value| {
                at(
                    node,
                    None,
                    "boolean-schema",
                    &format!("has the bare schema `{value}`"),
                    "give it a schema with a `type`",
                )
                .fix(spell_out_boolean(node))
            }),
            Self::Optional
                if !node.is_required()
                    && node.parent()?.get(Keyword::Required).is_none_or(Json::is_wholly_certain) =>
            {
                Some(at(
                    node,
                    None,
                    "optional",
                    "is not in `required`",
                    "require it, and add `\"null\"` to its type if it may be left out",
                ))
            }
            _ => None,
        }
    }

    fn in_shape(&self, node: Node<'_>) -> Option<Hit> {
        let flag = |keyword| node.get(keyword).and_then(Json::as_bool);
        match self {
            Self::DescribedOnly
                if !node.has(Keyword::Description) || node.keywords().intersects(HINT_AT_TYPE) =>
            {
                None
            }
            Self::Untyped | Self::Shapeless | Self::DescribedOnly if stands_alone(node) => {
                let is_bare_enum =
                    matches!(self, Self::Untyped) && node.has(Keyword::Enum) && !node.has(Keyword::Type);
                (is_untyped(node) || is_bare_enum)
                    .then(|| at(node, None, "untyped", "has a schema with no `type`", "add a `type`"))
            }
            Self::OpenObject
                if (node.types().contains(Type::Object)
                    || (node.types().is_empty() && node.has(Keyword::Properties) && stands_alone(node)))
                    && flag(Keyword::AdditionalProperties) != Some(false) =>
            {
                let help = "add `\"additionalProperties\": false`";
                Some(at(node, None, "open", "does not forbid unknown keys", help).fix(close_object(node)))
            }
            Self::EmptyProperties if node.get(Keyword::Properties)?.as_object()?.members().is_empty() => {
                Some(at(
                    node,
                    Keyword::Properties,
                    "empty-properties",
                    "has an empty `properties`",
                    "declare at least one property",
                ))
            }
            Self::ArrayWithoutItems | Self::NullableArrayWithoutItems => {
                let cause = match (self, node.get_str(Keyword::Type)) {
                    (Self::ArrayWithoutItems, Some(_)) => "no-items",
                    (Self::NullableArrayWithoutItems, None) => "nullable-no-items",
                    _ => return None,
                };
                let hit = || {
                    at(
                        node,
                        None,
                        cause,
                        "is an array with no `items` schema",
                        "add `items`; `{}` allows any element",
                    )
                };
                (!node.has(Keyword::Items) || flag(Keyword::Items) == Some(false))
                    .then(|| hit().fix(add_empty(node, Keyword::Items)))
            }
            Self::OlderForm | Self::OlderTuple
                if node.get(Keyword::Items).is_some_and(|items| items.as_array().is_some()) =>
            {
                let help = "use an array of one item type with `minItems` and `maxItems`, or an object";
                Some(at(
                    node,
                    Keyword::Items,
                    "older-form",
                    "is a tuple in the form that 2020-12 dropped",
                    help,
                ))
            }
            Self::OlderForm => [Keyword::ExclusiveMinimum, Keyword::ExclusiveMaximum]
                .into_iter()
                .find(|bound| flag(*bound).is_some())
                .map(|bound| {
                    at(
                        node,
                        bound,
                        "older-form",
                        "has a boolean exclusive bound",
                        "write the bound itself, as a number",
                    )
                }),
            Self::ConstrainedTuple if node.has(Keyword::PrefixItems) => {
                let rest = node
                    .items()
                    .filter(|rest| rest.json().as_bool() == Some(false) || !rest.types().is_empty())?;
                let shuts_out = node
                    .under(Keyword::PrefixItems)
                    .any(|item| item.types() != rest.types() || rest.types().is_empty());
                let fault = "has `items` beside `prefixItems`, and draft-07 applies it to every element";
                shuts_out.then(|| {
                    at(
                        node,
                        Keyword::Items,
                        "tuple",
                        fault,
                        "limit the length with `maxItems` in place of `items`",
                    )
                })
            }
            _ => None,
        }
    }
}

mod array_without_items;
mod broken_ref;
mod dialect_mismatch;
pub(crate) mod edits;
mod emptiness;
pub(crate) mod internal_parameter;
mod invalid_default;
mod invalid_schema;
mod object;
mod open_input;
#[cfg(test)]
mod properties;
mod undefined_required;
mod unknown_format;
mod unsatisfiable_schema;
mod untyped_property;

use toolvet_core::schema::{Keyword, Node};
use toolvet_core::validate::applies_in_place;
pub(crate) use untyped_property::is_untyped;

pub(crate) static RULES: &[&toolvet_core::Rule] = &[
    &invalid_schema::RULE,
    &dialect_mismatch::RULE,
    &broken_ref::RULE,
    &undefined_required::RULE,
    &unsatisfiable_schema::RULE,
    &invalid_default::RULE,
    &untyped_property::RULE,
    &array_without_items::RULE,
    &unknown_format::RULE,
    &internal_parameter::RULE,
    &open_input::RULE,
];

/// Whether a subschema is a test or a special case, which need not describe a value in full.
pub(crate) fn is_condition(node: Node<'_>) -> bool {
    use Keyword::*;
    node.ancestors().any(|node| {
        matches!(
            node.step().keyword(),
            Some(Not | If | Then | Else | DependentSchemas | Dependencies | Contains)
        )
    })
}

/// The outermost schema that describes the same value as `node`.
fn outermost(node: Node<'_>) -> Node<'_> {
    node.ancestors().find(|node| !applies_in_place(*node)).unwrap_or(node)
}

/// OpenAPI's way to allow null.
fn is_nullable(node: Node<'_>) -> bool {
    node.json().get("nullable").and_then(|flag| flag.as_bool()) == Some(true)
}

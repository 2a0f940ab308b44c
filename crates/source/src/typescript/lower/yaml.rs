//! A YAML file, as the literal that parsing it gives.

use std::sync::Arc;

use toolvet_core::json::Kind;
use toolvet_core::{Anchor, Json, Locator, SourceFile};

use super::{list, opaque, record};
use crate::ir::{Expr, ExprKind, Identifier, Key, Property, Range};

pub fn literal(file: &Arc<SourceFile>) -> Option<Expr> {
    let (value, locator) = toolvet_readers::data(file)?;
    Some(lowered(&value, &*locator))
}

fn lowered(value: &Json, locator: &dyn Locator) -> Expr {
    let place =
        |anchor: Anchor| locator.span(anchor, None).map(|span| Range::from(span.range)).unwrap_or_default();
    let at = place(value.anchor);
    match &value.kind {
        Kind::Null => ExprKind::Null.at(at),
        Kind::Bool(truth) => ExprKind::Bool(*truth).at(at),
        Kind::Number(number) if let Some(number) = number.as_f64() => ExprKind::Number(number).at(at),
        Kind::String(text) => Expr::word(text.as_str(), at),
        Kind::Array(items) => list(items.iter().map(|item| lowered(item, locator)), at),
        Kind::Object(object) => {
            let properties = object.members().iter().map(|member| {
                let (key, value) = (place(member.anchor), lowered(&member.value, locator));
                Property { key: Key::Fixed(Identifier::new(member.key.as_str(), key)), value, range: key }
            });
            record(properties.collect(), at)
        }
        _ => opaque(Vec::new(), at),
    }
}

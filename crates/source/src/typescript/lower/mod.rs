//! From oxc's syntax tree to the IR.

mod class;
mod expression;
mod function;
mod module;
pub mod nesting;
mod parse;
mod pattern;
mod sites;
mod statement;
mod switch;
mod yaml;

use oxc_span::{GetSpan, Span};
use rustc_hash::FxHashSet;

pub use class::CONSTRUCTOR;
pub use expression::REJECTED;
pub use module::{DEFAULT, Export, Exports, Format};
pub use parse::{is_yaml, lower};
pub use sites::starts_stdio;

use crate::ir::{Expr, ExprKind, Identifier, Key, List, ListShape, Name, Property, Range, Record};

#[derive(Default)]
struct Lowering {
    function: FunctionState,
    /// The classes that look like the definition of a tool.
    definitions: FxHashSet<Range>,
    /// The expression whose value nothing waits for.
    unused: Option<Range>,
}

/// What is gathered about the function, or the top of a module, that is being lowered.
#[derive(Default)]
struct FunctionState {
    /// The names of its `var` declarations.
    variables: Vec<Identifier>,
    uses_arguments: bool,
    /// The label that a plain `break` stands for.
    break_label: Option<Name>,
}

fn range(node: &impl GetSpan) -> Range {
    let Span { start, end, .. } = node.span();
    Range::new(start, end)
}

fn undefined(at: Range) -> Expr {
    ExprKind::Undefined.at(at)
}

fn opaque(parts: Vec<Expr>, at: Range) -> Expr {
    ExprKind::Opaque(parts).at(at)
}

fn list(items: impl IntoIterator<Item = Expr>, at: Range) -> Expr {
    let items = items.into_iter().map(Into::into).collect();
    ExprKind::List(List { range: at, items, shape: ListShape::List }.into()).at(at)
}

fn record(properties: Vec<Property>, at: Range) -> Expr {
    ExprKind::Record(Record { range: at, properties, is_map: false, class: None }.into()).at(at)
}

/// `{ a, b }`.
fn record_of_names(names: Vec<Identifier>, at: Range) -> Expr {
    let property = |name: Identifier| Property {
        value: Expr::name(name.name.clone(), name.range),
        range: name.range,
        key: Key::Fixed(name),
    };
    record(names.into_iter().map(property).collect(), at)
}

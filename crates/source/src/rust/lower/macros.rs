//! Macros, whose arguments are tokens until they are parsed again.

use std::sync::Arc;

use tree_sitter::Node;

use super::{Lowering, language, list_of};
use crate::compiled::{children, field};
use crate::ir::{Expr, ExprKind, Identifier, Item, ItemKind, Key, ListShape, Property, Range, Record};

const BEFORE: &str = "const _: () = f(";

/// The tokens between the brackets of a tree.
fn tokens(tree: Node<'_>) -> Vec<Node<'_>> {
    let all: Vec<_> = tree.children(&mut tree.walk()).filter(|it| !it.is_extra()).collect();
    all.get(1..all.len().saturating_sub(1)).unwrap_or_default().to_vec()
}

impl Lowering<'_> {
    /// The text from `first` to `last`, as the arguments of a call.
    pub(super) fn reparsed(self, first: Node<'_>, last: Node<'_>) -> Option<Vec<Item>> {
        let text = format!("{BEFORE}{}\n);", self.tree.text_between(first, last));
        let tree = self.tree.parse_part(&language(), &text, BEFORE.len(), self.tree.range(first).start)?;
        let root = Some(tree.syntax.root_node()).filter(|root| !root.has_error() || self.is_attribute)?;
        let list = field(field(root.named_child(0)?, "value")?, "arguments")?;
        Some(Lowering { tree: &tree, owner: self.owner, is_attribute: self.is_attribute }.arguments(list))
    }

    pub(super) fn invocation(self, node: Node<'_>) -> Option<Expr> {
        let (range, name) =
            (self.tree.range(node), self.tree.text(field(node, "macro")?).rsplit("::").next()?);
        let tokens = tokens(children(node).pop()?);
        if matches!(name, "json" | "object") {
            return Some(self.json(&tokens, range));
        }
        let Some((&first, &last)) = tokens.first().zip(tokens.last()) else {
            return Some(if name == "vec" {
                list_of(Vec::new(), ListShape::List, range)
            } else {
                ExprKind::Opaque(Vec::new()).at(range)
            });
        };
        let Some(items) = (Self { is_attribute: false, ..self }).reparsed(first, last) else {
            return Some(self.mentions(&tokens, range));
        };
        let mut values: Vec<Expr> = items.into_iter().map(|item| item.value).collect();
        if matches!(name, "vec" | "concat" | "include_str") {
            return Some(match name {
                "vec" => list_of(values, ListShape::List, range),
                "concat" => ExprKind::Template(values).at(range),
                _ => Expr::builtin("%include", values, range),
            });
        }
        if let Some(position) = values.iter().take(2).position(|it| it.as_str().is_some()) {
            let arguments = values.split_off(position);
            values.push(formatted(arguments, range)?);
        }
        Some(match name {
            "format" | "format_args" => values.pop()?,
            "println" | "print" => {
                let callee = ExprKind::Builtin("println").at(self.tree.range(field(node, "macro")?));
                callee.call(values, range)
            }
            "bail" | "panic" | "unreachable" | "todo" | "unimplemented" => {
                ExprKind::Throw(Box::new(values.pop()?)).at(range)
            }
            "write" | "writeln" if values.len() == 2 => Expr::assign(
                crate::ir::Pattern::Target(values[0].clone()),
                ExprKind::Template(values).at(range),
                range,
            ),
            "eprintln" | "trace" | "debug" | "info" | "warn" | "error" | "anyhow" => {
                Expr::builtin("%log", values, range)
            }
            _ => ExprKind::Builtin("macro").at(range).call(values, range),
        })
    }

    /// Tokens that are no expression still use the names among them.
    fn mentions(self, tokens: &[Node<'_>], range: Range) -> Expr {
        let (mut waiting, mut names) = (tokens.to_vec(), Vec::new());
        while let Some(token) = waiting.pop() {
            waiting.extend(children(token));
            names.extend(matches!(token.kind(), "identifier" | "self").then(|| self.expr(token)));
        }
        ExprKind::Builtin("macro").at(range).call(names, range)
    }

    fn json(self, tokens: &[Node<'_>], around: Range) -> Expr {
        let (Some(&first), Some(&last)) = (tokens.first(), tokens.last()) else {
            return ExprKind::Opaque(Vec::new()).at(around);
        };
        let (range, text) = (
            Range::new(self.tree.range(first).start, self.tree.range(last).end),
            self.tree.text_between(first, last),
        );
        self.tree.nested(first, || {
            let inner =
                if first == last && first.kind() == "token_tree" { self::tokens(first) } else { Vec::new() };
            let parts = inner.split(|token| token.kind() == ",").filter(|part| !part.is_empty());
            Some(match first.kind() {
                _ if text == "null" => ExprKind::Null.at(range),
                "token_tree" if first == last && text.starts_with('[') => {
                    list_of(parts.map(|part| self.json(part, range)).collect(), ListShape::List, range)
                }
                "token_tree" if first == last && text.starts_with('{') => {
                    let properties = parts.map(|part| {
                        let (key, value) = part.split_at(part.iter().position(|token| token.kind() == ":")?);
                        let (key, value) = (self.json(key, range), self.json(&value[1..], range));
                        let range = Range::new(key.range.start, value.range.end);
                        let key = key.as_str().map_or(Key::Computed(key.clone()), |name| {
                            Key::Fixed(Identifier::new(name, key.range))
                        });
                        Some(Property { key, value, range })
                    });
                    let record = Record {
                        range,
                        properties: properties.collect::<Option<_>>()?,
                        is_map: true,
                        class: None,
                    };
                    ExprKind::Record(Arc::new(record)).at(range)
                }
                _ if first == last && first.kind() != "token_tree" => self.expr(first),
                _ => match self.reparsed(first, last).and_then(|mut items| items.pop()) {
                    Some(Item { kind: ItemKind::Plain, value, .. }) => value,
                    _ => self.mentions(tokens, range),
                },
            })
        })
    }
}

/// A format string and its arguments, as a template.
fn formatted(arguments: Vec<Expr>, range: Range) -> Option<Expr> {
    let (template, values) = arguments.split_first()?;
    let ExprKind::Text(text, contents) = &template.kind else { return None };
    // Offsets in the value are offsets in the file only where nothing was escaped.
    let is_plain = contents.bytes().len() == text.len();
    let place = |part: std::ops::Range<usize>| {
        if is_plain {
            Range::new(contents.start + part.start as u32, contents.start + part.end as u32)
        } else {
            *contents
        }
    };
    let named = |name: &str| {
        values.iter().find_map(|value| match &value.kind {
            ExprKind::Assign(pattern, value) if matches!(&**pattern, crate::ir::Pattern::Target(it) if it.last_name() == Some(name)) => {
                Some((**value).clone())
            }
            _ => None,
        })
    };
    let (mut parts, mut start, mut unnamed) = (Vec::new(), 0, values.iter());
    while let Some(brace) = text[start..].find(['{', '}']).map(|offset| start + offset) {
        let is_doubled = text[brace + 1..].starts_with(&text[brace..=brace]);
        let end = brace + usize::from(is_doubled);
        parts.push(Expr::word(&text[start..end], place(start..end)));
        start = brace + 2;
        if !is_doubled {
            start = brace + 1 + text[brace..].find('}')?;
            let (name, style) =
                text.get(brace + 1..start - 1).map(|it| it.split_once(':').unwrap_or((it, "")))?;
            let value = match name.parse::<usize>() {
                _ if name.is_empty() => unnamed.next()?.clone(),
                Ok(index) => values.get(index)?.clone(),
                Err(_) => {
                    named(name).unwrap_or_else(|| Expr::name(name, place(brace + 1..brace + 1 + name.len())))
                }
            };
            parts.push(if style.is_empty() { value } else { ExprKind::Opaque(vec![value]).at(range) });
        }
    }
    parts.push(Expr::word(&text[start..], place(start..text.len())));
    Some(ExprKind::Template(parts).at(range))
}

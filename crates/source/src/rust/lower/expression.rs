//! Expressions and types. A reference is taken for what it refers to.

use std::sync::Arc;

use tree_sitter::Node;

use super::{Annotated, Lowering, list_of};
use crate::compiled::{children, field, unescaped};
use crate::ir::{
    Call, Catch, Expr, ExprKind, ForEach, Identifier, Item, ItemKind, Key, ListShape, Logical, Loop,
    Operator, Pattern, Property, Range, Record, Try,
};

/// Methods that take an `Err` and go on.
const RECOVERING: &[&str] =
    &["ok", "is_ok", "is_err", "unwrap_or", "unwrap_or_else", "unwrap_or_default", "or_else"];

fn operator(sign: &str) -> Option<Operator> {
    Some(match sign {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "==" | "!=" => Operator::Equal,
        "<" => Operator::Less,
        "<=" => Operator::LessOrEqual,
        ">" => Operator::Greater,
        ">=" => Operator::GreaterOrEqual,
        _ => return None,
    })
}

impl Lowering<'_> {
    pub(super) fn expr(self, node: Node<'_>) -> Expr {
        self.tree.nested(node, || self.own_expr(node, false))
    }

    /// An expression whose value the function returns, so that each of its ends is a return of its own.
    pub(super) fn result(self, node: Node<'_>) -> Expr {
        if matches!(node.kind(), "block" | "if_expression" | "match_expression" | "expression_statement") {
            return self.tree.nested(node, || self.own_expr(node, true));
        }
        ExprKind::Return(Box::new(self.expr(node))).at(self.tree.range(node))
    }

    pub(super) fn body(self, node: Node<'_>, is_result: bool) -> Expr {
        if is_result { self.result(node) } else { self.expr(node) }
    }

    pub(super) fn part(self, node: Node<'_>, name: &str) -> Option<Expr> {
        field(node, name).map(|part| self.expr(part))
    }

    fn all(self, node: Node<'_>) -> Vec<Expr> {
        children(node)
            .into_iter()
            .filter(|it| !matches!(it.kind(), "lifetime" | "attribute_item"))
            .map(|it| self.expr(it))
            .collect()
    }

    fn own_expr(self, node: Node<'_>, is_result: bool) -> Option<Expr> {
        let (range, text) = (self.tree.range(node), self.tree.text(node));
        let last = || children(node).pop().filter(|it| it.kind() != "label");
        let label =
            || children(node).first().filter(|it| it.kind() == "label").map(|&it| self.tree.text(it).into());
        Some(match node.kind() {
            "identifier" if text == "None" => ExprKind::Null.at(range),
            "identifier" | "type_identifier" | "primitive_type" | "self" | "crate" | "super" => Expr::name(
                self.owner.filter(|_| text == "Self").unwrap_or(text.trim_start_matches("r#")),
                range,
            ),
            "boolean_literal" => ExprKind::Bool(text == "true").at(range),
            "integer_literal" | "float_literal" | "negative_literal" => {
                ExprKind::Number(text.split(['u', 'i', 'f']).next()?.replace('_', "").parse().ok()?).at(range)
            }
            "string_literal" | "raw_string_literal" => self.string(node)?,
            "unit_expression" | "unit_type" | "empty_statement" => ExprKind::Undefined.at(range),
            "parenthesized_expression"
            | "await_expression"
            | "try_expression"
            | "reference_expression"
            | "reference_type"
            | "async_block"
            | "unsafe_block"
            | "const_block" => self.expr(last()?),
            "expression_statement" => self.body(last()?, is_result && !text.ends_with(';')),
            "type_cast_expression" => self.part(node, "value")?,
            "generic_function" => self.part(node, "function")?,
            "generic_type_with_turbofish" => self.part(node, "type")?,
            "generic_type" => {
                let arguments = self.all(field(node, "type_arguments")?);
                Expr::builtin("%generic", [self.part(node, "type")?].into_iter().chain(arguments), range)
            }
            "scoped_identifier" | "scoped_type_identifier" => {
                let name = self.tree.identifier(field(node, "name")?);
                match field(node, "path") {
                    Some(path)
                        if path.kind() == "identifier"
                            && self.tree.text(path).starts_with(char::is_lowercase) =>
                    {
                        Expr::import(self.tree.text(path), None, self.tree.range(path)).member(name, range)
                    }
                    Some(path) => self.expr(path).member(name, range),
                    None => Expr::import(name.name, None, range),
                }
            }
            "field_expression" => {
                self.part(node, "value")?.member(self.tree.identifier(field(node, "field")?), range)
            }
            "index_expression" => ExprKind::Index(Box::new(self.all(node).try_into().ok()?)).at(range),
            "array_expression" => list_of(self.all(node), ListShape::List, range),
            "tuple_expression" | "tuple_type" => list_of(self.all(node), ListShape::Tuple, range),
            "struct_expression" => self.structure(node)?,
            "call_expression" => self.call(node)?,
            "macro_invocation" => self.invocation(node)?,
            "closure_expression" => {
                self.function(&Annotated { node, attributes: Vec::new(), docs: Vec::new() })
            }
            "unary_expression" if text.starts_with('!') => self.expr(last()?).negated(range),
            "unary_expression" if text.starts_with('*') => self.expr(last()?),
            "unary_expression" => Expr::operation(
                Operator::Subtract,
                ExprKind::Number(0.0).at(range),
                self.expr(last()?),
                range,
            ),
            "binary_expression" => self.binary(node, self.tree.text(field(node, "operator")?))?,
            "assignment_expression" => {
                Expr::assign(Pattern::Target(self.part(node, "left")?), self.part(node, "right")?, range)
            }
            "compound_assignment_expr" => {
                let value =
                    self.binary(node, self.tree.text(field(node, "operator")?).trim_end_matches('='))?;
                Expr::assign(Pattern::Target(self.part(node, "left")?), value, range)
            }
            "block" => self.block(node, is_result),
            "let_declaration" => self.binding(node)?,
            "if_expression" => self.branch(node, is_result)?,
            "match_expression" => self.selection(node, is_result)?,
            "for_expression" => {
                let (item, mut body) = (Identifier::new("%item", range), Vec::new());
                self.matched(field(node, "pattern")?, &Expr::name("%item", range), &mut body);
                body.push(self.part(node, "body")?);
                let (items, body) = (self.part(node, "value")?, Expr::block(body, false, range));
                ExprKind::ForEach(Box::new(ForEach {
                    label: label(),
                    pattern: Pattern::Declare(item),
                    items,
                    body,
                    is_scope: true,
                }))
                .at(range)
            }
            "while_expression" | "loop_expression" => {
                let test =
                    field(node, "condition").map_or(ExprKind::Bool(true).at(range), |it| self.condition(it));
                ExprKind::Loop(Box::new(Loop {
                    label: label(),
                    test,
                    body: self.part(node, "body")?,
                    update: None,
                }))
                .at(range)
            }
            "break_expression" => Expr::block(
                vec![ExprKind::Opaque(self.all(node)).at(range), ExprKind::Break(label()).at(range)],
                false,
                range,
            ),
            "continue_expression" => ExprKind::Continue(label()).at(range),
            "return_expression" => {
                ExprKind::Return(Box::new(last().map_or(ExprKind::Undefined.at(range), |it| self.expr(it))))
                    .at(range)
            }
            _ => ExprKind::Opaque(self.all(node)).at(range),
        })
    }

    pub(super) fn string(self, node: Node<'_>) -> Option<Expr> {
        let (written, range) = (self.tree.text(node), self.tree.range(node));
        let (start, end) = (written.find('"')? + 1, written.rfind('"')?);
        let contents = written.get(start..end)?.replace("\r\n", "\n");
        let value = if node.kind() == "raw_string_literal" { contents } else { unescaped(&contents) };
        Some(
            ExprKind::Text(value.into(), Range::new(range.start + start as u32, range.start + end as u32))
                .at(range),
        )
    }

    fn block(self, node: Node<'_>, is_result: bool) -> Expr {
        let (range, parts, mut body) = (self.tree.range(node), children(node), Vec::new());
        let is_item = |it: &Node<'_>| it.kind().ends_with("_item") || it.kind() == "use_declaration";
        if parts.iter().any(is_item) {
            Self { owner: None, ..self }.items(node, &mut body, &mut Vec::new());
        }
        let statements: Vec<_> = parts.into_iter().filter(|it| !is_item(it)).collect();
        let has_value = statements.last().is_some_and(|&it| !self.tree.text(it).ends_with(';'));
        let last = statements.len().checked_sub(1).filter(|_| has_value && is_result);
        body.extend(statements.iter().enumerate().map(|(index, &it)| self.body(it, Some(index) == last)));
        body.extend((!has_value).then(|| ExprKind::Undefined.at(range)));
        Expr::block(body, true, range)
    }

    fn binary(self, node: Node<'_>, sign: &str) -> Option<Expr> {
        let (left, right, range) =
            (self.part(node, "left")?, self.part(node, "right")?, self.tree.range(node));
        Some(match (sign, operator(sign)) {
            ("&&", _) => Expr::logical(Logical::And, left, right, range),
            ("||", _) => Expr::logical(Logical::Or, left, right, range),
            ("!=", _) => Expr::operation(Operator::Equal, left, right, range).negated(range),
            (_, Some(operator)) => Expr::operation(operator, left, right, range),
            _ => ExprKind::Opaque(vec![left, right]).at(range),
        })
    }

    fn structure(self, node: Node<'_>) -> Option<Expr> {
        let body = field(node, "body")?;
        let properties = children(body).into_iter().filter_map(|part| {
            let (range, value) = (self.tree.range(part), field(part, "value").or(children(part).pop())?);
            let name =
                field(part, "field").or((part.kind() == "shorthand_field_initializer").then_some(value));
            Some(Property {
                key: name.map_or(Key::Spread, |name| Key::Fixed(self.tree.identifier(name))),
                value: self.expr(value),
                range,
            })
        });
        let mut properties: Vec<_> = properties.collect();
        // The fields that are written win over `..base`.
        properties.sort_by_key(|property| !matches!(property.key, Key::Spread));
        let record = Record {
            range: self.tree.range(body),
            properties,
            is_map: false,
            class: self.part(node, "name"),
        };
        Some(ExprKind::Record(Arc::new(record)).at(self.tree.range(node)))
    }

    pub(super) fn arguments(self, list: Node<'_>) -> Vec<Item> {
        let items = children(list).into_iter().filter(|it| it.kind() != "attribute_item").map(|node| {
            let range = self.tree.range(node);
            match field(node, "left")
                .zip(field(node, "right"))
                .filter(|_| self.is_attribute && node.kind() == "assignment_expression")
            {
                Some((name, value)) => {
                    Item { kind: ItemKind::Named(self.tree.identifier(name)), value: self.expr(value), range }
                }
                None => Item { range, ..self.expr(node).into() },
            }
        });
        items.collect()
    }

    fn call(self, node: Node<'_>) -> Option<Expr> {
        let (function, list, range) =
            (field(node, "function")?, field(node, "arguments")?, self.tree.range(node));
        let (mut callee, mut arguments) = (self.expr(function), self.arguments(list));
        match (&mut callee.kind, arguments.len()) {
            (ExprKind::Name(name), 1) if matches!(name.as_str(), "Some" | "Ok") => {
                return Some(arguments.pop()?.value);
            }
            (ExprKind::Name(name), 1) if name == "Err" => {
                return Some(ExprKind::Throw(Box::new(arguments.pop()?.value)).at(range));
            }
            (ExprKind::Member(member), 1) if member.name.name == "push_str" => {
                let longer =
                    ExprKind::Template(vec![member.object.clone(), arguments.pop()?.value]).at(range);
                return Some(Expr::assign(Pattern::Target(member.object.clone()), longer, range));
            }
            (ExprKind::Member(member), _)
                if RECOVERING.contains(&member.name.name.as_str()) && member.object.as_call().is_some() =>
            {
                let body = std::mem::replace(&mut member.object, ExprKind::Null.at(range));
                let handlers =
                    vec![Catch { range, pattern: Pattern::Ignore, body: ExprKind::Null.at(range) }];
                member.object =
                    ExprKind::Try(Box::new(Try { body, otherwise: None, handlers, finally: None })).at(range);
            }
            _ => {}
        }
        Some(
            ExprKind::Call(Arc::new(Call {
                callee,
                arguments,
                brackets: self.tree.range(list),
                is_new: false,
            }))
            .at(range),
        )
    }
}

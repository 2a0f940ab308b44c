//! Expressions and types. A pointer is taken for what it points to.

use std::sync::Arc;

use tree_sitter::Node;

use super::{Lowering, TYPES, tuple};
use crate::compiled::{children, field};
use crate::go::types::is_predeclared;
use crate::ir::{
    Call, Expr, ExprKind, Identifier, Item, ItemKind, Key, List, ListShape, Logical, Operator, Pattern,
    Property, Range, Record,
};

const RESULT: &str = "%result";

pub fn operator(sign: &str) -> Option<Operator> {
    Some(match sign {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "%" => Operator::Remainder,
        "==" | "!=" => Operator::Equal,
        "<" => Operator::Less,
        "<=" => Operator::LessOrEqual,
        ">" => Operator::Greater,
        ">=" => Operator::GreaterOrEqual,
        _ => return None,
    })
}

impl Lowering<'_> {
    pub(super) fn expr(&self, node: Node<'_>) -> Expr {
        self.tree.nested(node, || self.own_expr(node))
    }

    fn part(&self, node: Node<'_>, name: &str) -> Option<Expr> {
        field(node, name).map(|part| self.expr(part))
    }

    fn own_expr(&self, node: Node<'_>) -> Option<Expr> {
        let (range, text) = (self.tree.range(node), self.tree.text(node));
        let inner = || Some(self.expr(*children(node).first()?));
        Some(match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" | "field_identifier" => {
                Expr::name(text, range)
            }
            "nil" => ExprKind::Null.at(range),
            "true" | "false" => ExprKind::Bool(text == "true").at(range),
            "int_literal" | "float_literal"
                if !text.starts_with('0') || text == "0" || text.starts_with("0.") =>
            {
                ExprKind::Number(text.replace('_', "").parse().ok()?).at(range)
            }
            "interpreted_string_literal" | "raw_string_literal" => self.string(node)?,
            "parenthesized_expression" | "parenthesized_type" | "literal_element" | "type_elem" => inner()?,
            "selector_expression" => {
                self.part(node, "operand")?.member(self.tree.identifier(field(node, "field")?), range)
            }
            "qualified_type" => {
                self.part(node, "package")?.member(self.tree.identifier(field(node, "name")?), range)
            }
            "index_expression" => {
                ExprKind::Index(Box::new([self.part(node, "operand")?, self.part(node, "index")?])).at(range)
            }
            "type_assertion_expression" => self.part(node, "operand")?,
            "type_instantiation_expression" | "generic_type" => self.part(node, "type")?,
            "type_conversion_expression" => self.conversion(node)?,
            "call_expression" => self.call(node)?,
            "func_literal" => self.function(node),
            "composite_literal" => self.composite(field(node, "type"), field(node, "body")?, range),
            "literal_value" => self.composite(None, node, range),
            "unary_expression" => {
                match (self.tree.text(field(node, "operator")?), self.part(node, "operand")?) {
                    ("&" | "*" | "+", operand) => operand,
                    ("!", operand) => operand.negated(range),
                    ("-", operand) => {
                        Expr::operation(Operator::Subtract, ExprKind::Number(0.0).at(range), operand, range)
                    }
                    (_, operand) => ExprKind::Opaque(vec![operand]).at(range),
                }
            }
            "binary_expression" => self.binary(node)?,
            "struct_type" => self.structure(node, None),
            "pointer_type" => Expr::builtin("%pointer", [inner()?], range),
            "slice_type" | "implicit_length_array_type" => {
                Expr::builtin("%slice", [self.part(node, "element")?], range)
            }
            "array_type" => {
                Expr::builtin("%array", [self.part(node, "element")?, self.part(node, "length")?], range)
            }
            "map_type" => Expr::builtin("%map", [self.part(node, "key")?, self.part(node, "value")?], range),
            "interface_type" if children(node).is_empty() => ExprKind::Builtin("any").at(range),
            "interface_type" | "function_type" | "channel_type" => ExprKind::Builtin("%reference").at(range),
            _ => ExprKind::Opaque(children(node).into_iter().map(|part| self.expr(part)).collect()).at(range),
        })
    }

    fn binary(&self, node: Node<'_>) -> Option<Expr> {
        let sign_of = |node: Node<'_>| field(node, "operator").map(|sign| self.tree.text(sign));
        let (range, sign, mut left) = (self.tree.range(node), sign_of(node)?, field(node, "left")?);
        let mut sides = vec![self.part(node, "right")?];
        while sign == "+" && left.kind() == "binary_expression" && sign_of(left) == Some("+") {
            sides.push(self.part(left, "right")?);
            left = field(left, "left")?;
        }
        sides.push(self.expr(left));
        sides.reverse();
        Some(match (sign, operator(sign)) {
            ("&&" | "||", _) => {
                let operator = if sign == "&&" { Logical::And } else { Logical::Or };
                ExprKind::Logical(operator, Box::new(sides.try_into().ok()?)).at(range)
            }
            ("!=", _) => ExprKind::Operation(Operator::Equal, sides).at(range).negated(range),
            (_, Some(operator)) => ExprKind::Operation(operator, sides).at(range),
            _ => ExprKind::Opaque(sides).at(range),
        })
    }

    /// The grammar takes `f[T](x)` for a conversion.
    fn conversion(&self, node: Node<'_>) -> Option<Expr> {
        let (kind, operand, range) =
            (field(node, "type")?, self.part(node, "operand")?, self.tree.range(node));
        let mut arguments = vec![Item::from(operand)];
        arguments.extend(field(kind, "type_arguments").map(|types| self.types(children(types), range)));
        Some(
            ExprKind::Call(Arc::new(Call {
                callee: self.expr(kind),
                arguments,
                brackets: range,
                is_new: false,
            }))
            .at(range),
        )
    }

    fn types(&self, types: Vec<Node<'_>>, range: Range) -> Item {
        let value = tuple(types.into_iter().map(|it| self.expr(it)).collect(), range);
        Item { kind: ItemKind::Named(Identifier::new(TYPES, range)), value, range }
    }

    fn call(&self, node: Node<'_>) -> Option<Expr> {
        let (callee, range) = (field(node, "function")?, self.tree.range(node));
        let is_type = |node: &Node<'_>| {
            let name = self.tree.text(*node).rsplit('.').next().unwrap_or_default().trim_start_matches('*');
            callee.kind() == "index_expression"
                && (name.starts_with(char::is_uppercase) || is_predeclared(name))
        };
        let call = match field(callee, "index").filter(is_type) {
            Some(kind) => self.call_of(self.part(callee, "operand")?, node, Some(vec![kind]))?,
            None => self.call_of(self.expr(callee), node, field(node, "type_arguments").map(children))?,
        };
        // A call may write to a variable whose address it is given.
        let addressed =
            children(field(node, "arguments")?).into_iter().filter(|it| self.tree.text(*it).starts_with('&'));
        let names = addressed.filter_map(|it| field(it, "operand")).filter(|it| it.kind() == "identifier");
        let writes = names.map(|name| {
            let value = Expr::builtin("%written", [self.expr(name), Expr::name(RESULT, range)], range);
            Expr::assign(Pattern::Target(self.expr(name)), value, range)
        });
        let mut body: Vec<Expr> = writes.collect();
        if body.is_empty() {
            return Some(call);
        }
        body.insert(0, Expr::declare(Identifier::new(RESULT, range), call, range));
        body.push(Expr::name(RESULT, range));
        Some(Expr::block(body, true, range))
    }

    pub(super) fn call_of(&self, callee: Expr, node: Node<'_>, types: Option<Vec<Node<'_>>>) -> Option<Expr> {
        let list = field(node, "arguments")?;
        let items = children(list).into_iter().map(|argument| match children(argument).first() {
            Some(&spread) if argument.kind() == "variadic_argument" => {
                Item { kind: ItemKind::Spread, value: self.expr(spread), range: self.tree.range(argument) }
            }
            _ => Item { range: self.tree.range(argument), ..self.expr(argument).into() },
        });
        let brackets = self.tree.range(list);
        let arguments = items.chain(types.map(|types| self.types(types, brackets))).collect();
        Some(
            ExprKind::Call(Arc::new(Call { callee, arguments, brackets, is_new: false }))
                .at(self.tree.range(node)),
        )
    }

    fn composite(&self, kind: Option<Node<'_>>, body: Node<'_>, range: Range) -> Expr {
        let kind =
            kind.map(
                |kind| if kind.kind() == "pointer_type" { kind.named_child(0).unwrap_or(kind) } else { kind },
            );
        let inner = kind.and_then(|kind| field(kind, "element").or(field(kind, "value")));
        // An element may leave out its type.
        let element = |node: Node<'_>| match children(node).first() {
            Some(&own) if own.kind() == "literal_value" => {
                self.tree.nested(own, || Some(self.composite(inner, own, self.tree.range(own))))
            }
            _ => self.expr(node),
        };
        let (parts, brackets) = (children(body), self.tree.range(body));
        if kind.is_some_and(|kind| field(kind, "element").is_some()) {
            let items =
                parts.into_iter().map(|part| element(field(part, "value").unwrap_or(part)).into()).collect();
            return ExprKind::List(Arc::new(List { range: brackets, items, shape: ListShape::List }))
                .at(range);
        }
        let is_text =
            |part: &Node<'_>| field(*part, "key").is_some_and(|key| self.tree.text(key).starts_with('"'));
        let is_map = kind.is_some_and(|kind| kind.kind() == "map_type") || parts.iter().any(is_text);
        let properties = parts.iter().enumerate().map(|(index, &part)| {
            let range = self.tree.range(part);
            let key = match field(part, "key") {
                Some(key) if is_map => Key::Computed(self.expr(key)),
                Some(key) => Key::Fixed(self.tree.identifier(key)),
                None => Key::Fixed(Identifier::new(format!("%{index}"), range)),
            };
            Property { key, value: element(field(part, "value").unwrap_or(part)), range }
        });
        let (properties, class) =
            (properties.collect(), kind.filter(|_| !is_map).map(|kind| self.expr(kind)));
        ExprKind::Record(Arc::new(Record { range: brackets, properties, is_map, class })).at(range)
    }
}

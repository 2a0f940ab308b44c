//! Statements.

use tree_sitter::Node;

use super::expression::operator;
use super::{Lowering, tuple};
use crate::compiled::{children, field};
use crate::ir::{Expr, ExprKind, ForEach, Identifier, Logical, Loop, Name, Operator, Pattern, Range};

const SUBJECT: &str = "%subject";
const SWITCH: &str = "%switch";

impl Lowering<'_> {
    pub(super) fn statement(&self, node: Node<'_>) -> Expr {
        self.tree.nested(node, || self.own_statement(node, None))
    }

    fn own_statement(&self, node: Node<'_>, label: Option<Name>) -> Option<Expr> {
        let (range, first) = (self.tree.range(node), node.named_child(0));
        Some(match node.kind() {
            "block" => self.block(&children(node), range),
            "expression_statement" | "defer_statement" | "go_statement" => self.expr(first?),
            "const_declaration" | "var_declaration" | "type_declaration" => {
                let declared = self
                    .declarations(node)
                    .into_iter()
                    .map(|(name, value, range)| Expr::declare(name, value, range));
                Expr::block(declared.collect(), false, range)
            }
            "short_var_declaration" | "assignment_statement" => self.assignment(node)?,
            "inc_statement" | "dec_statement" => {
                let step =
                    ExprKind::Number(if node.kind() == "inc_statement" { 1.0 } else { -1.0 }).at(range);
                Expr::assign(
                    self.target(first?),
                    Expr::operation(Operator::Add, self.expr(first?), step, range),
                    range,
                )
            }
            "return_statement" => {
                ExprKind::Return(Box::new(self.returned(children(node).first().copied(), range))).at(range)
            }
            "if_statement" => self.branch(node)?,
            "for_statement" => self.within(None, || self.repeat(node, label))?,
            "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
                let switch = self.within(Some(SWITCH.into()), || self.switch(node));
                ExprKind::Labelled(SWITCH.into(), Box::new(switch)).at(range)
            }
            "labeled_statement" => {
                let (label, inner) =
                    (Name::from(self.tree.text(field(node, "label")?)), *children(node).get(1)?);
                ExprKind::Labelled(label.clone(), Box::new(self.own_statement(inner, Some(label))?)).at(range)
            }
            "break_statement" => {
                let own = first.map(|label| self.tree.text(label).into());
                ExprKind::Break(own.or_else(|| self.breaks.borrow().last().cloned().flatten())).at(range)
            }
            "continue_statement" => {
                ExprKind::Continue(first.map(|label| self.tree.text(label).into())).at(range)
            }
            _ => ExprKind::Opaque(children(node).into_iter().map(|part| self.expr(part)).collect()).at(range),
        })
    }

    fn within<T>(&self, label: Option<Name>, lower: impl FnOnce() -> T) -> T {
        self.breaks.borrow_mut().push(label);
        let lowered = lower();
        self.breaks.borrow_mut().pop();
        lowered
    }

    fn block(&self, parts: &[Node<'_>], range: Range) -> Expr {
        let statements =
            parts.iter().filter(|it| it.kind() == "statement_list").flat_map(|&list| children(list));
        let statements: Vec<_> = statements.collect();
        let is_scope = statements.iter().any(|it| it.kind().ends_with("_declaration"));
        Expr::block(statements.into_iter().map(|it| self.statement(it)).collect(), is_scope, range)
    }

    fn returned(&self, list: Option<Node<'_>>, range: Range) -> Expr {
        let nodes = list.map(children).unwrap_or_default();
        let mut values: Vec<Expr> = nodes.iter().map(|&node| self.expr(node)).collect();
        if values.is_empty() {
            values.extend(
                self.results
                    .borrow()
                    .last()
                    .into_iter()
                    .flatten()
                    .map(|it| Expr::name(it.name.clone(), range)),
            );
        }
        match values.len() {
            0 => ExprKind::Undefined.at(range),
            1 => values.remove(0),
            // A tool and its handler are often returned side by side.
            _ if nodes.iter().any(|node| node.kind() == "func_literal") => {
                Expr::builtin("%results", values, range)
            }
            _ => tuple(values, range),
        }
    }

    fn assignment(&self, node: Node<'_>) -> Option<Expr> {
        let (left, right, range) =
            (children(field(node, "left")?), children(field(node, "right")?), self.tree.range(node));
        let sign = field(node, "operator").map(|sign| self.tree.text(sign));
        let mut patterns: Vec<_> =
            left.iter().map(|&it| if sign.is_some() { self.target(it) } else { self.declared(it) }).collect();
        let value = match (&left[..], &right[..]) {
            ([old], [step])
                if let Some(sign) =
                    sign.and_then(|sign| sign.strip_suffix('=')).filter(|it| !it.is_empty()) =>
            {
                let sides = [self.expr(*old), self.expr(*step)];
                operator(sign)
                    .map_or(ExprKind::Opaque(sides.to_vec()), |it| ExprKind::Operation(it, sides.into()))
                    .at(range)
            }
            ([old], [value]) => self.appended(*old, *value).unwrap_or_else(|| self.expr(*value)),
            ([_, _], [value]) if value.kind() == "index_expression" => Expr::builtin(
                "%lookup",
                [self.expr(field(*value, "operand")?), self.expr(field(*value, "index")?)],
                range,
            ),
            ([_, _], [value]) if value.kind() == "type_assertion_expression" => Expr::builtin(
                "%assert",
                [self.expr(field(*value, "operand")?), self.expr(field(*value, "type")?)],
                range,
            ),
            (_, [call]) => self.expr(*call),
            _ => tuple(right.iter().map(|&value| self.expr(value)).collect(), range),
        };
        Some(Expr::assign(
            if patterns.len() == 1 { patterns.remove(0) } else { Pattern::List(patterns, None) },
            value,
            range,
        ))
    }

    /// `list = append(list, ...)` need not copy the list.
    fn appended(&self, target: Node<'_>, value: Node<'_>) -> Option<Expr> {
        let first = *children(field(value, "arguments")?).first()?;
        let is_own = self.tree.text(field(value, "function")?) == "append"
            && self.tree.text(first) == self.tree.text(target);
        is_own.then(|| self.call_of(ExprKind::Builtin("%grow").at(self.tree.range(value)), value, None))?
    }

    fn target(&self, node: Node<'_>) -> Pattern {
        match self.tree.text(node) {
            "_" => Pattern::Ignore,
            // What a pointer leads to is not followed.
            _ if node.kind() == "unary_expression" => {
                Pattern::Target(ExprKind::Opaque(Vec::new()).at(self.tree.range(node)))
            }
            _ => Pattern::Target(self.expr(node)),
        }
    }

    fn branch(&self, node: Node<'_>) -> Option<Expr> {
        let (range, mut arms, mut rest) = (self.tree.range(node), Vec::new(), Some(node));
        while let Some(own) = rest
            .filter(|it| it.kind() == "if_statement" && (*it == node || field(*it, "initializer").is_none()))
        {
            arms.push([self.expr(field(own, "condition")?), self.statement(field(own, "consequence")?)]);
            rest = field(own, "alternative");
        }
        Some(self.after_initializer(
            node,
            Vec::new(),
            Expr::choice(arms, rest.map(|it| self.statement(it)), range),
        ))
    }

    fn after_initializer(&self, node: Node<'_>, more: Vec<Expr>, last: Expr) -> Expr {
        let mut body: Vec<_> =
            field(node, "initializer").map(|it| self.statement(it)).into_iter().chain(more).collect();
        if body.is_empty() {
            return last;
        }
        let range = Range::new(self.tree.range(node).start.min(last.range.start), last.range.end);
        body.push(last);
        Expr::block(body, true, range)
    }

    fn repeat(&self, node: Node<'_>, label: Option<Name>) -> Option<Expr> {
        let (range, block) = (self.tree.range(node), field(node, "body")?);
        let (body, clause) = (self.statement(block), children(node).into_iter().find(|it| *it != block));
        if let Some(clause) = clause.filter(|it| it.kind() == "range_clause") {
            let names = field(clause, "left").map(children).unwrap_or_default();
            let pattern = Pattern::List(names.into_iter().map(|name| self.declared(name)).collect(), None);
            let items = Expr::builtin("%range", [self.expr(field(clause, "right")?)], range);
            return Some(
                ExprKind::ForEach(Box::new(ForEach { label, pattern, items, body, is_scope: true }))
                    .at(range),
            );
        }
        let parts = clause.filter(|it| it.kind() == "for_clause");
        let test = parts
            .map_or(clause, |it| field(it, "condition"))
            .map_or(ExprKind::Bool(true).at(range), |it| self.expr(it));
        let update = parts.and_then(|it| field(it, "update")).map(|it| self.statement(it));
        let own = ExprKind::Loop(Box::new(Loop { label, test, body, update })).at(range);
        Some(self.after_initializer(parts.unwrap_or(node), Vec::new(), own))
    }

    fn switch(&self, node: Node<'_>) -> Expr {
        let (range, subject) = (self.tree.range(node), field(node, "value"));
        let alias =
            field(node, "alias").and_then(|list| children(list).first().map(|&it| self.tree.identifier(it)));
        let name = alias.unwrap_or(Identifier::new(SUBJECT, range));
        let (mut arms, mut otherwise) = (Vec::new(), None);
        for case in children(node).into_iter().filter(|it| it.kind().ends_with("_case")) {
            let (at, body) = (self.tree.range(case), self.block(&children(case), self.tree.range(case)));
            let own = || Expr::name(name.name.clone(), at);
            let tests =
                field(case, "value").map(children).unwrap_or_default().into_iter().map(
                    |value| match subject {
                        Some(_) => {
                            Expr::operation(Operator::Equal, own(), self.expr(value), self.tree.range(value))
                        }
                        None => self.expr(value),
                    },
                );
            match tests.reduce(|a, b| Expr::logical(Logical::Or, a, b, at)) {
                _ if case.kind() == "default_case" => otherwise = Some(body),
                Some(test) => arms.push([test, body]),
                None => {
                    arms.push([ExprKind::Opaque(subject.map(|_| own()).into_iter().collect()).at(at), body])
                }
            }
        }
        let subject = subject.map(|value| Expr::declare(name, self.expr(value), self.tree.range(value)));
        self.after_initializer(node, subject.into_iter().collect(), Expr::choice(arms, otherwise, range))
    }
}

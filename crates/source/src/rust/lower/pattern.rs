//! Patterns, as a test and the names that they bind; and the expressions that hold them.

use tree_sitter::Node;

use super::Lowering;
use crate::compiled::{children, field};
use crate::ir::{Catch, Expr, ExprKind, Identifier, Logical, Operator, Pattern, Try};

const SUBJECT: &str = "%subject";

fn both(tests: impl IntoIterator<Item = Expr>) -> Option<Expr> {
    tests.into_iter().reduce(|a, b| {
        let range = b.range;
        Expr::logical(Logical::And, a, b, range)
    })
}

impl Lowering<'_> {
    /// Adds the declarations that a pattern makes of `subject`, and gives its test if it can fail.
    pub(super) fn matched(self, pattern: Node<'_>, subject: &Expr, bindings: &mut Vec<Expr>) -> Option<Expr> {
        let mut test = None;
        self.tree.nested(pattern, || {
            test = self.own_match(pattern, subject, bindings);
            None
        });
        test
    }

    fn own_match(self, pattern: Node<'_>, subject: &Expr, bindings: &mut Vec<Expr>) -> Option<Expr> {
        let (range, text) = (self.tree.range(pattern), self.tree.text(pattern));
        let kind = field(pattern, "type");
        let parts: Vec<_> = children(pattern)
            .into_iter()
            .filter(|it| Some(*it) != kind && it.kind() != "mutable_specifier")
            .collect();
        let is_null =
            || Expr::operation(Operator::LooselyEqual, subject.clone(), ExprKind::Null.at(range), range);
        let unknown = || ExprKind::Opaque(vec![subject.clone()]).at(range);
        let member = |name: Identifier| subject.clone().member(name, range);
        let variant = kind.or(Some(pattern)).filter(|kind| kind.kind().starts_with("scoped"));
        let is_variant = || Some(Expr::builtin("%variant", [subject.clone(), self.expr(variant?)], range));
        match pattern.kind() {
            "identifier" if text == "None" => Some(is_null()),
            "identifier" | "shorthand_field_identifier" if !text.starts_with(char::is_uppercase) => {
                bindings.push(Expr::declare(self.tree.identifier(pattern), subject.clone(), range));
                None
            }
            "string_literal" | "integer_literal" | "boolean_literal" | "identifier" => {
                Some(Expr::operation(Operator::Equal, subject.clone(), self.expr(pattern), range))
            }
            "_" | "remaining_field_pattern" => None,
            "or_pattern" => {
                let tests = parts
                    .into_iter()
                    .map(|it| self.matched(it, subject, bindings))
                    .collect::<Option<Vec<_>>>()?;
                tests.into_iter().reduce(|a, b| Expr::logical(Logical::Or, a, b, range))
            }
            "mut_pattern" | "ref_pattern" | "reference_pattern" | "captured_pattern" => {
                both(parts.into_iter().filter_map(|it| self.matched(it, subject, bindings)))
            }
            // A wrapper is taken for what it holds.
            "tuple_struct_pattern" if parts.len() <= 1 => {
                let own = if text.starts_with("Some") {
                    Some(is_null().negated(range))
                } else {
                    is_variant().or((text.starts_with("Ok") || text.starts_with("Err")).then(unknown))
                };
                both(own.into_iter().chain(parts.first().and_then(|&it| self.matched(it, subject, bindings))))
            }
            "tuple_pattern" | "tuple_struct_pattern" => {
                // `_` is no named node, so positions are counted among all.
                let places: Vec<_> = pattern
                    .children(&mut pattern.walk())
                    .filter(|it| parts.contains(it) || it.kind() == "_")
                    .collect();
                let tests = places.into_iter().enumerate().filter_map(|(index, it)| {
                    self.matched(it, &member(Identifier::new(index.to_string(), range)), bindings)
                });
                both(is_variant().into_iter().chain(tests))
            }
            "struct_pattern" => {
                let tests = parts.into_iter().filter_map(|part| {
                    let name = field(part, "name")?;
                    self.matched(
                        field(part, "pattern").unwrap_or(name),
                        &member(self.tree.identifier(name)),
                        bindings,
                    )
                });
                both(is_variant().into_iter().chain(tests))
            }
            _ => {
                parts
                    .into_iter()
                    .filter(|_| pattern.kind() == "slice_pattern")
                    .for_each(|it| _ = self.matched(it, &unknown(), bindings));
                is_variant().or(Some(unknown()))
            }
        }
    }

    /// Binds what `let PATTERN = VALUE` does, and gives whether it fits.
    fn fitting(self, node: Node<'_>) -> Option<Expr> {
        let (range, pattern) = (self.tree.range(node), field(node, "pattern")?);
        let mut value = self.part(node, "value").unwrap_or(ExprKind::Undefined.at(range));
        if self.tree.text(pattern).starts_with("Ok(") || self.tree.text(pattern).starts_with("Err(") {
            let handlers =
                vec![Catch { range, pattern: Pattern::Ignore, body: ExprKind::Opaque(Vec::new()).at(range) }];
            value = ExprKind::Try(Box::new(Try { body: value, otherwise: None, handlers, finally: None }))
                .at(range);
        }
        let mut body = vec![Expr::declare(Identifier::new(SUBJECT, range), value, range)];
        let test = self.matched(pattern, &Expr::name(SUBJECT, range), &mut body);
        body.push(test.unwrap_or(ExprKind::Bool(true).at(range)));
        Some(Expr::block(body, false, range))
    }

    pub(super) fn binding(self, node: Node<'_>) -> Option<Expr> {
        let (range, fits) = (self.tree.range(node), self.fitting(node)?);
        Some(match self.part(node, "alternative") {
            Some(otherwise) => Expr::choice(vec![[fits.negated(range), otherwise]], None, range),
            None => fits,
        })
    }

    pub(super) fn condition(self, node: Node<'_>) -> Expr {
        self.tree.nested(node, || match node.kind() {
            "let_condition" => self.fitting(node),
            "let_chain" => both(children(node).into_iter().map(|part| self.condition(part))),
            _ => Some(self.expr(node)),
        })
    }

    pub(super) fn branch(self, node: Node<'_>, is_result: bool) -> Option<Expr> {
        let (range, mut arms, mut rest) = (self.tree.range(node), Vec::new(), Some(node));
        while let Some(own) = rest.filter(|it| it.kind() == "if_expression") {
            arms.push([
                self.condition(field(own, "condition")?),
                self.body(field(own, "consequence")?, is_result),
            ]);
            rest = field(own, "alternative").and_then(|clause| children(clause).pop());
        }
        Some(Expr::block(
            vec![Expr::choice(arms, rest.map(|it| self.body(it, is_result)), range)],
            true,
            range,
        ))
    }

    pub(super) fn selection(self, node: Node<'_>, is_result: bool) -> Option<Expr> {
        let (range, subject) = (self.tree.range(node), Expr::name(SUBJECT, self.tree.range(node)));
        let (mut arms, mut handlers) = (Vec::new(), Vec::new());
        for arm in children(field(node, "body")?) {
            let (Some(whole), Some(value), own) =
                (field(arm, "pattern"), field(arm, "value"), self.tree.range(arm))
            else {
                continue;
            };
            let (mut pattern, mut body) = (whole.child(0)?, Vec::new());
            let wrapper =
                field(pattern, "type").map(|it| self.tree.text(it)).filter(|it| matches!(*it, "Ok" | "Err"));
            if wrapper.is_some() {
                pattern = pattern.child(2)?;
            }
            let test = self.matched(pattern, &subject, &mut body);
            let guard = field(whole, "condition")
                .map(|it| Expr::block([&body[..], &[self.condition(it)]].concat(), false, own));
            body.push(self.body(value, is_result));
            match wrapper {
                Some("Err") => handlers.push(Catch {
                    range: own,
                    pattern: Pattern::Declare(Identifier::new(SUBJECT, own)),
                    body: Expr::block(body, true, own),
                }),
                _ => arms.push((both(test.into_iter().chain(guard)), Expr::block(body, true, own))),
            }
        }
        // A match is exhaustive, so its last arm needs no test.
        let otherwise = arms.pop().map(|(_, body)| body);
        let arms =
            arms.into_iter().map(|(test, body)| [test.unwrap_or(ExprKind::Bool(true).at(range)), body]);
        let choice = Expr::choice(arms.collect(), otherwise, range);
        let value = Expr::declare(Identifier::new(SUBJECT, range), self.part(node, "value")?, range);
        let body = match handlers.is_empty() {
            true => vec![value, choice],
            false => vec![
                ExprKind::Try(Box::new(Try {
                    body: value,
                    otherwise: Some(choice),
                    handlers,
                    finally: None,
                }))
                .at(range),
            ],
        };
        Some(Expr::block(body, true, range))
    }
}

//! The targets of assignments, and `match`.

use ruff_python_ast::{self as ast, CmpOp, Singleton};

use super::expression::{chained, compared};
use super::{Lowering, identifier, range};
use crate::ir::{Expr, ExprKind, Identifier, Logical, Pattern, Range};

const SUBJECT: &str = "%subject";

impl Lowering<'_> {
    pub(super) fn pattern(&mut self, target: &ast::Expr) -> Pattern {
        let at = range(target);
        match target {
            ast::Expr::Name(name) => self.named(Identifier::new(name.id.as_str(), at)),
            ast::Expr::Tuple(ast::ExprTuple { elts, .. }) | ast::Expr::List(ast::ExprList { elts, .. }) => {
                let mut pattern = Pattern::Ignore;
                self.deeper(at, |this| {
                    pattern = this.unpacking(elts);
                    ExprKind::Undefined.at(at)
                });
                pattern
            }
            ast::Expr::Starred(starred) => self.pattern(&starred.value),
            _ => Pattern::Target(self.expr(target)),
        }
    }

    pub(super) fn named(&self, name: Identifier) -> Pattern {
        if self.scope.outer_names.contains(&name.name) {
            Pattern::Target(Expr::name(name.name, name.range))
        } else {
            Pattern::Declare(name)
        }
    }

    fn unpacking(&mut self, targets: &[ast::Expr]) -> Pattern {
        let star = targets.iter().position(ast::Expr::is_starred_expr).unwrap_or(targets.len());
        let mut patterns: Vec<Pattern> = targets.iter().map(|target| self.pattern(target)).collect();
        let mut rest = patterns.split_off(star);
        if rest.len() < 2 {
            return Pattern::List(patterns, rest.pop().map(Box::new));
        }
        // What follows a star is counted from the end, and the star's own items are not worked out.
        let count = rest.len();
        let from_end = rest.into_iter().enumerate().map(|(index, pattern)| {
            let at = range(&targets[star + index]);
            let key = if index == 0 {
                ExprKind::Opaque(Vec::new())
            } else {
                ExprKind::Number(index as f64 - count as f64)
            };
            (crate::ir::Key::Computed(key.at(at)), pattern)
        });
        Pattern::List(patterns, Some(Box::new(Pattern::Record(from_end.collect()))))
    }

    pub(super) fn cases(&mut self, statement: &ast::StmtMatch, at: Range) -> Expr {
        let subject = self.expr(&statement.subject);
        let (name, written) = (Expr::name(SUBJECT, subject.range), subject.range);
        let arms = statement.cases.iter().map(|case| {
            let mut tests = vec![self.fits(&case.pattern, &name)];
            tests.extend(case.guard.as_deref().map(|guard| self.expr(guard)));
            [chained(Logical::And, tests, range(&case.pattern)), self.block(&case.body, range(case))]
        });
        let mut arms: Vec<_> = arms.collect();
        let otherwise =
            arms.pop_if(|[test, _]| matches!(test.kind, ExprKind::Bool(true))).map(|[_, body]| body);
        let subject = Expr::declare(Identifier::new(SUBJECT, written), subject, written);
        Expr::block(vec![subject, Expr::choice(arms, otherwise, at)], false, at)
    }

    /// A test of `subject` that also binds the pattern's names.
    fn fits(&mut self, pattern: &ast::Pattern, subject: &Expr) -> Expr {
        let at = range(pattern);
        self.deeper(at, |this| match pattern {
            ast::Pattern::MatchValue(it) => compared(subject.clone(), CmpOp::Eq, this.expr(&it.value), at),
            ast::Pattern::MatchSingleton(it) => {
                let value = if it.value == Singleton::None {
                    ExprKind::Null
                } else {
                    ExprKind::Bool(it.value == Singleton::True)
                };
                compared(subject.clone(), CmpOp::Is, value.at(at), at)
            }
            ast::Pattern::MatchOr(it) => {
                chained(Logical::Or, it.patterns.iter().map(|it| this.fits(it, subject)).collect(), at)
            }
            ast::Pattern::MatchAs(it) => {
                let test =
                    it.pattern.as_deref().map_or(ExprKind::Bool(true).at(at), |it| this.fits(it, subject));
                let Some(name) = &it.name else { return test };
                Expr::block(
                    vec![Expr::assign(this.named(identifier(name)), subject.clone(), at), test],
                    false,
                    at,
                )
            }
            ast::Pattern::MatchStar(it) => this.parts_fit(subject, [], it.name.as_ref(), at),
            ast::Pattern::MatchSequence(it) => this.parts_fit(subject, &it.patterns, None, at),
            ast::Pattern::MatchMapping(it) => {
                it.keys.iter().for_each(|key| _ = this.expr(key));
                this.parts_fit(subject, it.patterns.iter(), it.rest.as_ref(), at)
            }
            ast::Pattern::MatchClass(it) => {
                let is_instance = Expr::builtin("isinstance", [subject.clone(), this.expr(&it.cls)], at);
                if it.arguments.patterns.is_empty() && it.arguments.keywords.is_empty() {
                    return is_instance;
                }
                let parts =
                    it.arguments.patterns.iter().chain(it.arguments.keywords.iter().map(|it| &it.pattern));
                Expr::logical(Logical::And, is_instance, this.parts_fit(subject, parts, None, at), at)
            }
        })
    }

    /// Which part of the subject goes where is not followed.
    fn parts_fit<'p>(
        &mut self,
        subject: &Expr,
        patterns: impl IntoIterator<Item = &'p ast::Pattern>,
        rest: Option<&ast::Identifier>,
        at: Range,
    ) -> Expr {
        let part = ExprKind::Opaque(vec![Expr::name(SUBJECT, subject.range)]).at(at);
        let mut tests: Vec<Expr> = patterns.into_iter().map(|pattern| self.fits(pattern, &part)).collect();
        tests.extend(rest.map(|name| Expr::assign(self.named(identifier(name)), part.clone(), at)));
        tests.push(part);
        ExprKind::Opaque(tests).at(at)
    }
}

//! `switch`, as a choice between runs of cases that fall into one another.

use oxc_ast::ast::{Statement, SwitchCase, SwitchStatement};

use super::{Lowering, range};
use crate::ir::{Expr, ExprKind, Identifier, Logical, Operator, Pattern, Range};

const LABEL: &str = "%switch";
const SUBJECT: &str = "%subject";
const ENTERED: &str = "%entered";

/// Statements, and the cases that lead straight to them.
struct Step {
    tests: Vec<Expr>,
    is_default: bool,
    body: Expr,
}

impl Lowering {
    pub fn switch(&mut self, statement: &SwitchStatement<'_>) -> Expr {
        let at = range(statement);
        let (mut subject, mut body) = (self.expression(&statement.discriminant), Vec::new());
        let runs = statement.cases.split_inclusive(|case| case.consequent.last().is_some_and(always_leaves));
        let falls = runs.clone().any(|run| run.iter().filter(|it| !it.consequent.is_empty()).count() > 1);
        // Under its own name, each arm knows which value the subject has.
        if falls || !matches!(subject.kind, ExprKind::Name(_)) {
            let at = subject.range;
            let value = std::mem::replace(&mut subject, Expr::name(SUBJECT, at));
            body.push(Expr::declare(Identifier::new(SUBJECT, at), value, at));
        }
        let outer = self.function.break_label.replace(LABEL.into());
        let (mut arms, mut otherwise) = (Vec::new(), None);
        for run in runs {
            let steps = run.split_inclusive(|case| !case.consequent.is_empty());
            let steps: Vec<_> = steps.map(|cases| self.step(cases, &subject)).collect();
            if steps.iter().any(|step| step.is_default) {
                otherwise = Some(in_turn(steps, whole(run)));
            } else {
                let test = any(steps.iter().flat_map(|step| step.tests.clone()).collect(), whole(run));
                arms.push([test, in_turn(steps, whole(run))]);
            }
        }
        self.function.break_label = outer;
        body.push(Expr::choice(arms, otherwise, at));
        ExprKind::Labelled(LABEL.into(), Box::new(Expr::block(body, true, at))).at(at)
    }

    fn step(&mut self, cases: &[SwitchCase<'_>], subject: &Expr) -> Step {
        let tests = cases.iter().filter_map(|case| case.test.as_ref());
        let tests =
            tests.map(|it| Expr::operation(Operator::Equal, subject.clone(), self.expression(it), range(it)));
        let tests = tests.collect();
        let body = cases.last().map(|case| self.statements(&case.consequent)).unwrap_or_default();
        let is_default = cases.iter().any(|case| case.test.is_none());
        Step { tests, is_default, body: Expr::block(body, false, whole(cases)) }
    }
}

fn whole(cases: &[SwitchCase<'_>]) -> Range {
    let ends = cases.first().zip(cases.last());
    ends.map(|(first, last)| Range::new(first.span.start, last.span.end)).unwrap_or_default()
}

/// Runs the steps from the one that matches on, given that one does.
fn in_turn(mut steps: Vec<Step>, at: Range) -> Expr {
    if let Some(default) = steps.iter().position(|step| step.is_default) {
        let later = steps[default + 1..].iter().flat_map(|step| step.tests.clone()).collect();
        steps[default].tests = vec![any(later, at).negated(at)];
    }
    let last = steps.pop().map(|step| step.body);
    let (mut body, entered) = (Vec::new(), Expr::name(ENTERED, at));
    if !steps.is_empty() {
        body.push(Expr::declare(Identifier::new(ENTERED, at), ExprKind::Bool(false).at(at), at));
    }
    for step in steps {
        let at = step.body.range;
        let matches = Expr::logical(Logical::Or, entered.clone(), any(step.tests, at), at);
        let test = Expr::assign(Pattern::Target(entered.clone()), matches, at);
        body.push(Expr::choice(vec![[test, step.body]], None, at));
    }
    body.extend(last);
    Expr::block(body, false, at)
}

/// Halved each time, so that many cases nest little.
fn any(mut tests: Vec<Expr>, at: Range) -> Expr {
    if tests.len() < 2 {
        return tests.pop().unwrap_or(ExprKind::Bool(false).at(at));
    }
    let later = tests.split_off(tests.len() / 2);
    Expr::logical(Logical::Or, any(tests, at), any(later, at), at)
}

fn always_leaves(statement: &Statement<'_>) -> bool {
    let ends = |body: &[Statement<'_>]| body.last().is_some_and(always_leaves);
    match statement {
        Statement::BreakStatement(_)
        | Statement::ContinueStatement(_)
        | Statement::ReturnStatement(_)
        | Statement::ThrowStatement(_) => true,
        Statement::BlockStatement(block) => ends(&block.body),
        Statement::IfStatement(it) => {
            always_leaves(&it.consequent) && it.alternate.as_ref().is_some_and(always_leaves)
        }
        Statement::TryStatement(it) => {
            ends(&it.block.body) && it.handler.as_ref().is_none_or(|handler| ends(&handler.body.body))
        }
        _ => false,
    }
}

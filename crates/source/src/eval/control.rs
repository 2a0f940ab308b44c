//! Blocks, branches, loops and `try`.

use super::flow::Meeting;
use super::{Assumption, At, Env, Kind, Machine, Root, Term, Value};
use crate::ir::{Block, Expr, ExprKind, ForEach, If, Logical, Loop, Name, Pattern, Range, Try};

const MAX_PASSES: usize = 2_000;
/// A handler does the same on every pass.
const MAX_PASSES_IN_HANDLER: usize = 3;

impl Machine<'_> {
    pub(super) fn block(&mut self, env: Env, block: &Block, range: Range) -> Value {
        let inner = if block.is_scope { self.inner(env) } else { env };
        let mut value = Value::UNDEFINED;
        for (index, expr) in block.body.iter().enumerate() {
            if !self.is_running() {
                if !self.must_visit(env, Range::new(expr.range.start, range.end)) {
                    block.body[index..].iter().for_each(|skipped| self.note_skipped(inner, skipped));
                    break;
                }
                self.resume();
            }
            value = self.eval(inner, expr);
        }
        if block.is_scope {
            self.release(inner);
        }
        value
    }

    pub(super) fn branch(&mut self, env: Env, choice: &If, range: Range) -> Value {
        let is_sought = self.must_visit(env, range);
        if let Some((subject, table)) = choice.table.as_ref().filter(|_| !is_sought)
            && let Some(subject) = self.bound(env, subject)
            && let Some(arm) = self.str(subject).map(|key| table.get(key).copied())
        {
            self.note_table(subject, table.keys(), arm.is_some(), env.at(range));
            return self.eval_arm(env, arm.map_or(&choice.otherwise, |arm| &choice.arms[arm][1]));
        }
        let (mut is_forked, mut last) = (false, &choice.otherwise);
        for (index, [test, body]) in choice.arms.iter().enumerate() {
            let value = self.eval_test(env, test);
            match self.decide(value).filter(|_| !is_sought) {
                _ if !self.is_running() => break,
                Some(false) => self.note_skipped(env, body),
                Some(true) => {
                    let later = choice.arms[index + 1..].iter().flatten().chain([&choice.otherwise]);
                    later.for_each(|skipped| self.note_skipped(env, skipped));
                    last = body;
                    break;
                }
                None => {
                    if !std::mem::replace(&mut is_forked, true) {
                        self.open(Meeting::Branches);
                    }
                    self.arm(Assumption::Test(value, true), &mut |machine| machine.eval(env, body));
                    self.assume(Assumption::Test(value, false));
                }
            }
        }
        if !is_forked {
            return self.eval_arm(env, last);
        }
        if self.is_running() {
            self.arm(Assumption::Chance, &mut |machine| machine.eval(env, last));
        }
        self.halt();
        self.meet(Value::UNKNOWN)
    }

    pub(super) fn logical(
        &mut self,
        env: Env,
        operator: Logical,
        [left, right]: &[Expr; 2],
        at: At,
    ) -> Value {
        let first = self.eval(env, left);
        let keeps_first = match operator {
            Logical::Or => self.truthy(first),
            Logical::And => self.decide(first).map(|truth| !truth),
            Logical::Coalesce => self.is_absent(first).map(|is_absent| !is_absent),
        };
        match keeps_first.filter(|_| !self.must_visit(env, right.range)) {
            Some(true) => {
                self.note_skipped(env, right);
                return first;
            }
            Some(false) => return self.eval(env, right),
            None => {}
        }
        let (goes_on, mut second) = (operator == Logical::And, None);
        self.fork(
            &[Assumption::Test(first, goes_on), Assumption::Test(first, !goes_on)],
            &mut |machine, arm| {
                if arm == 0 {
                    second = Some(machine.eval(env, right)).filter(|_| machine.is_running());
                }
                Value::UNDEFINED
            },
        );
        let Some(second) = second else { return first.present() };
        match (operator, second.kind) {
            (Logical::And, Kind::Bool(false)) | (Logical::Or, Kind::Bool(true)) => {
                self.note_use(first);
                second
            }
            // Two tests stay a test, which a guard can be read from.
            (_, Kind::Symbol(_) | Kind::Bool(_)) if operator == Logical::And || self.is_test(first) => {
                self.new_symbol(Term::Logical(operator, [first, second]), at)
            }
            (Logical::And, _) => second.maybe_if(true),
            _ => self.with_fallback(first, second),
        }
    }

    fn is_test(&self, value: Value) -> bool {
        match self.term(value) {
            Some(Term::Operation(operator, _)) => operator.is_comparison(),
            term => matches!(term, Some(Term::Not(_) | Term::Logical(..))),
        }
    }

    pub(super) fn repeat(&mut self, env: Env, syntax: &Loop, at: At) -> Value {
        let limit = if self.trace.is_some() { MAX_PASSES_IN_HANDLER } else { MAX_PASSES };
        self.open(Meeting::Break(syntax.label.clone()));
        let (mut is_over, start) = (false, self.path());
        for _ in 0..limit {
            let test = self.eval(env, &syntax.test);
            let truth = self.decide(test).filter(|_| !self.must_visit(env, syntax.body.range));
            is_over = truth == Some(false);
            // After a pass that may have left the loop, nothing says how many follow.
            if truth != Some(true) || self.path() != start {
                break;
            }
            self.pass(env, &syntax.label, &syntax.body);
            syntax.update.iter().for_each(|update| _ = self.eval(env, update));
        }
        if !is_over && self.is_running() {
            [&syntax.body]
                .into_iter()
                .chain(&syntax.update)
                .for_each(|code| self.forget_counters(env, code, at));
            let test = self.eval(env, &syntax.test);
            self.note_use(test);
            self.perhaps(true, |machine| {
                machine.pass(env, &syntax.label, &syntax.body);
                syntax.update.as_ref().map_or(Value::UNDEFINED, |update| machine.eval(env, update))
            });
        }
        self.meet(Value::UNDEFINED)
    }

    pub(super) fn for_each(&mut self, env: Env, syntax: &ForEach) -> Value {
        let source = self.eval(env, &syntax.items);
        let mut items = self.items(source);
        if items.is_empty() {
            items.extend(self.must_visit(env, syntax.body.range).then(|| self.any_item_of(source)));
            self.note_skipped(env, &syntax.body);
        }
        self.open(Meeting::Break(syntax.label.clone()));
        for item in items {
            if !self.is_running() {
                break;
            }
            if item.maybe && item.is_unknown() {
                self.note_use(item);
                self.forget_counters(env, &syntax.body, item.at);
            }
            self.perhaps(item.maybe, |machine| {
                let inner = if syntax.is_scope { machine.inner(env) } else { env };
                machine.bind(inner, &syntax.pattern, item.present());
                machine.pass(inner, &syntax.label, &syntax.body)
            });
        }
        self.meet(Value::UNDEFINED)
    }

    fn pass(&mut self, env: Env, label: &Option<Name>, body: &Expr) -> Value {
        self.open(Meeting::Continue(label.clone()));
        self.eval(env, body);
        self.meet(Value::UNDEFINED)
    }

    /// One pass stands for any number, so the numbers and flags that it sets may be anything.
    fn forget_counters(&mut self, env: Env, code: &Expr, at: At) {
        let mut names = Vec::new();
        let mut size = 0;
        code.walk(&mut |expr| {
            size += 1;
            if let ExprKind::Assign(pattern, _) = &expr.kind {
                match &**pattern {
                    Pattern::Declare(name) => names.push(name.name.as_str()),
                    Pattern::Target(Expr { kind: ExprKind::Name(name), .. }) => names.push(name.as_str()),
                    _ => {}
                }
            }
            !matches!(expr.kind, ExprKind::Function(_))
        });
        self.spend(size / 8);
        for name in names {
            let Some((scope, held)) = self.holder(env, name) else { continue };
            if matches!(held.kind, Kind::Number(_) | Kind::Float(_) | Kind::Bool(_)) {
                let forgotten = self.mixture(&[held], at);
                self.define(Env { scope, ..env }, name, forgotten);
            }
        }
    }

    /// Ends the current path in the nearest handler.
    pub fn throw(&mut self, error: Value, at: At) -> Value {
        self.note_throw(error, at);
        self.jump(|meeting| *meeting == Meeting::Catch, error)
    }

    pub(super) fn attempt(&mut self, env: Env, syntax: &Try, at: At) -> Value {
        let body = |machine: &mut Self| {
            if syntax.handlers.is_empty() {
                machine.eval(env, &syntax.body)
            } else {
                machine.guarded(env, syntax, at)
            }
        };
        let Some(finally) = &syntax.finally else { return body(self) };
        let value = self.with_finally(env, finally, body);
        let was_running = self.is_running();
        if was_running || self.must_visit(env, finally.range) {
            self.resume();
            self.eval(env, finally);
        }
        if !was_running {
            self.halt();
        }
        value
    }

    fn guarded(&mut self, env: Env, syntax: &Try, at: At) -> Value {
        let calls = self.stack.unfollowed_calls;
        self.open(Meeting::Branches);
        self.open(Meeting::Catch);
        let value = self.eval_tried(env, &syntax.body, at);
        let is_sought = syntax.handlers.iter().any(|handler| self.must_visit(env, handler.range));
        let may_throw = calls != self.stack.unfollowed_calls || self.trace.is_some() || is_sought;
        let unknown = may_throw.then(|| self.new_root(Root::Thrown, at));
        let mut finish =
            |machine: &mut Self| syntax.otherwise.as_ref().map_or(value, |it| machine.eval(env, it));
        let error = match self.catch(unknown, &mut finish) {
            Ok(value) => return self.meet(value),
            Err(error) => error,
        };
        for handler in &syntax.handlers {
            self.arm(Assumption::Caught(env.at(handler.range)), &mut |machine| {
                machine.bind(env, &handler.pattern, error);
                machine.eval(env, &handler.body)
            });
        }
        self.halt();
        self.meet(Value::UNKNOWN)
    }
}

//! Statements.

use ruff_python_ast::{self as ast, Stmt};

use super::expression::binary;
use super::{Lowering, end_of, identifier, null, range};
use crate::ir::{Catch, Expr, ExprKind, ForEach, Identifier, Loop, Name, Pattern, Range, Try};
use crate::python::runtime::syntax::{
    ADD_TO, CATCH, DELETE, END_MODULE, ENTER, IS_KNOWN, MERGE_INTO, START_MAIN, TRY_IMPORT,
};

/// What the innermost handler caught.
const ERROR: &str = "%error";
/// Holds an import that binds no name.
const IMPORTED: &str = "%imported";
/// What `a = b = ...` assigns.
const ASSIGNED: &str = "%assigned";
/// A loop together with its `else`.
const WHOLE_LOOP: &str = "%loop";

impl Lowering<'_> {
    pub(super) fn module(&mut self, suite: &[Stmt]) -> Vec<Expr> {
        let doc = self.docstring(suite).unwrap_or(null(Range::default()));
        let at = doc.range;
        let mut body = vec![Expr::declare(Identifier::new("__doc__", at), doc.lazy(), at)];
        self.statements(suite, &mut body);
        body.push(Expr::builtin(END_MODULE, [], end_of(body.last().map_or(at, |last| last.range))));
        body
    }

    pub(super) fn docstring(&mut self, body: &[Stmt]) -> Option<Expr> {
        let first = &*body.first()?.as_expr_stmt()?.value;
        first.is_string_literal_expr().then(|| self.expr(first))
    }

    pub(super) fn statements(&mut self, statements: &[Stmt], lowered: &mut Vec<Expr>) {
        lowered.reserve(statements.len() + 1);
        for statement in statements {
            let at = range(statement);
            let expr = self.deeper(at, |this| this.statement(statement, at));
            lowered.extend(Some(expr).filter(|expr| !matches!(expr.kind, ExprKind::Undefined)));
        }
    }

    /// `around` is the statement that it belongs to.
    pub(super) fn block(&mut self, statements: &[Stmt], around: Range) -> Expr {
        let ends = statements.first().zip(statements.last());
        let at = ends.map_or(end_of(around), |(first, last)| Range::new(range(first).start, range(last).end));
        let mut body = Vec::new();
        self.statements(statements, &mut body);
        // Branches that end in different values would be joined for nothing.
        body.push(ExprKind::Undefined.at(end_of(at)));
        Expr::block(body, false, at)
    }

    fn statement(&mut self, statement: &Stmt, at: Range) -> Expr {
        let kind = match statement {
            Stmt::Import(import) => return self.import(import, at),
            Stmt::ImportFrom(import) => return self.import_from(import, at),
            Stmt::FunctionDef(function) => return self.function_definition(function, at),
            Stmt::ClassDef(class) => return self.class_definition(class, at),
            Stmt::Assign(it) => return self.assignment(&it.targets, &it.value, at),
            Stmt::AnnAssign(it) => {
                // Classes keep their own; this only bounds its depth.
                if !self.scope.is_class {
                    self.expr(&it.annotation);
                }
                let Some(value) = &it.value else { return ExprKind::Undefined.at(at) };
                return self.assignment(std::slice::from_ref(&it.target), value, at);
            }
            Stmt::TypeAlias(it) => {
                return Expr::assign(self.pattern(&it.name), self.expr(&it.value).lazy(), at);
            }
            Stmt::AugAssign(it) => {
                let (old, value) = (self.expr(&it.target), self.expr(&it.value));
                let new = match it.op {
                    ast::Operator::Add => Expr::builtin(ADD_TO, [old, value], at),
                    ast::Operator::BitOr => Expr::builtin(MERGE_INTO, [old, value], at),
                    operator => binary(old, operator, value, at),
                };
                return Expr::assign(self.pattern(&it.target), new, at);
            }
            Stmt::Delete(it) => {
                return Expr::block(it.targets.iter().map(|it| self.deletion(it)).collect(), false, at);
            }
            Stmt::Expr(it) if !it.value.is_literal_expr() => return self.expr(&it.value),
            Stmt::Global(ast::StmtGlobal { names, .. }) | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.scope.outer_names.extend(names.iter().map(|name| Name::from(name.as_str())));
                ExprKind::Undefined
            }
            Stmt::If(it) => return self.branches(it, at),
            Stmt::Match(it) => return self.cases(it, at),
            Stmt::For(it) => {
                let (pattern, items) = (self.pattern(&it.target), self.expr(&it.iter));
                let repeat = |body| {
                    ExprKind::ForEach(Box::new(ForEach {
                        label: None,
                        pattern,
                        items,
                        body,
                        is_scope: false,
                    }))
                };
                return self.repetition(&it.body, &it.orelse, repeat, at);
            }
            Stmt::While(it) => {
                let test = self.expr(&it.test);
                let repeat = |body| ExprKind::Loop(Box::new(Loop { label: None, test, body, update: None }));
                return self.repetition(&it.body, &it.orelse, repeat, at);
            }
            Stmt::With(it) => return self.with(it, at),
            Stmt::Try(it) => self.attempt(it, at),
            Stmt::Return(it) => ExprKind::Return(Box::new(self.optional(it.value.as_deref(), end_of(at)))),
            Stmt::Raise(it) => {
                it.cause.iter().for_each(|cause| _ = self.expr(cause));
                ExprKind::Throw(Box::new(
                    it.exc.as_deref().map_or(Expr::name(ERROR, at), |error| self.expr(error)),
                ))
            }
            Stmt::Assert(it) => {
                let (test, message) =
                    (self.expr(&it.test), it.msg.as_deref().map(|message| self.expr(message)));
                let failure = ExprKind::Throw(Box::new(Expr::builtin("AssertionError", message, at))).at(at);
                return Expr::choice(vec![[test.negated(at), failure]], None, at);
            }
            Stmt::Break(_) => ExprKind::Break(self.scope.loop_has_else.then(|| WHOLE_LOOP.into())),
            Stmt::Continue(_) => ExprKind::Continue(None),
            Stmt::Expr(_) | Stmt::Pass(_) | Stmt::IpyEscapeCommand(_) => ExprKind::Undefined,
        };
        kind.at(at)
    }

    fn assignment(&mut self, targets: &[ast::Expr], value: &ast::Expr, at: Range) -> Expr {
        let value = self.expr(value);
        let [target] = targets else {
            let mut body = vec![Expr::declare(Identifier::new(ASSIGNED, at), value, at)];
            body.extend(
                targets.iter().map(|it| Expr::assign(self.pattern(it), Expr::name(ASSIGNED, at), at)),
            );
            return Expr::block(body, false, at);
        };
        // Most classes are models that no tool uses.
        let is_field = self.scope.is_class
            && target.is_name_expr()
            && value.as_call().is_some_and(|call| matches!(call.callee.last_name(), Some("Field" | "field")));
        Expr::assign(self.pattern(target), if is_field { value.lazy() } else { value }, at)
    }

    fn deletion(&mut self, target: &ast::Expr) -> Expr {
        let target = self.expr(target);
        match target.kind {
            ExprKind::Index(sides) => Expr::builtin(DELETE, *sides, target.range),
            ExprKind::Member(_) => {
                let at = target.range;
                Expr::assign(Pattern::Target(target), ExprKind::Undefined.at(at), at)
            }
            _ => ExprKind::Undefined.at(target.range),
        }
    }

    fn import(&mut self, statement: &ast::StmtImport, at: Range) -> Expr {
        let mut body = Vec::new();
        for alias in &statement.names {
            let (module, at) = (alias.name.as_str(), range(alias));
            body.extend(self.failing_import(module, at));
            // `import a.b` binds `a`.
            let top = module.split_once('.').filter(|_| alias.asname.is_none()).map(|(top, _)| top);
            if top.is_some() {
                body.push(self.imported(Identifier::new(IMPORTED, at), Expr::import(module, None, at)));
            }
            let name =
                alias.asname.as_ref().map_or_else(|| Identifier::new(top.unwrap_or(module), at), identifier);
            body.push(self.imported(name, Expr::import(top.unwrap_or(module), None, at)));
        }
        Expr::block(body, false, at)
    }

    fn import_from(&mut self, statement: &ast::StmtImportFrom, at: Range) -> Expr {
        let mut module = Name::from(".").repeat(statement.level as usize);
        module.push_str(statement.module.as_ref().map_or("", |module| module.as_str()));
        let mut body = Vec::from_iter(self.failing_import(&module, at));
        for alias in &statement.names {
            let at = range(alias);
            body.push(if &alias.name == "*" {
                self.star_imports.push(module.clone());
                self.imported(Identifier::new(IMPORTED, at), Expr::import(module.clone(), None, at))
            } else {
                let import = Expr::import(module.clone(), Some(alias.name.as_str().into()), at);
                self.imported(identifier(alias.asname.as_ref().unwrap_or(&alias.name)), import)
            });
        }
        Expr::block(body, false, at)
    }

    fn imported(&self, name: Identifier, import: Expr) -> Expr {
        let at = import.range;
        // The evaluator runs the module of a bare import at once, if that declares anything.
        let import = if self.scope.is_for_types { Expr::block(vec![import], false, at) } else { import };
        Expr::assign(self.named(name), import.lazy(), at)
    }

    fn failing_import(&self, module: &str, at: Range) -> Option<Expr> {
        self.scope.is_in_try.then(|| Expr::builtin(TRY_IMPORT, [Expr::word(module, at)], at))
    }

    fn branches(&mut self, statement: &ast::StmtIf, at: Range) -> Expr {
        let test = self.source(&*statement.test);
        if test.contains("__name__") && test.contains("__main__") && !test.contains("!=") {
            let mut body = vec![Expr::builtin(START_MAIN, [], range(&*statement.test))];
            self.statements(&statement.body, &mut body);
            let main = ExprKind::Main(Expr::block(body, false, at).into()).at(at);
            let Some(clause) = statement.elif_else_clauses.first() else { return main };
            let imported = [ExprKind::Opaque(Vec::new()).at(range(clause)), self.block(&clause.body, at)];
            return Expr::block(vec![main, Expr::choice(vec![imported], None, range(clause))], false, at);
        }
        if test.rsplit('.').next() == Some("TYPE_CHECKING") && !test.contains(' ') {
            let outer = std::mem::replace(&mut self.scope.is_for_types, true);
            let body = self.block(&statement.body, at);
            self.scope.is_for_types = outer;
            return body.kind.at(at);
        }
        let mut arms = vec![[self.expr(&statement.test), self.block(&statement.body, at)]];
        let mut otherwise = None;
        for clause in &statement.elif_else_clauses {
            match &clause.test {
                Some(test) => arms.push([self.expr(test), self.block(&clause.body, range(clause))]),
                None => otherwise = Some(self.block(&clause.body, range(clause))),
            }
        }
        Expr::choice(arms, otherwise, at)
    }

    fn repetition(
        &mut self,
        body: &[Stmt],
        otherwise: &[Stmt],
        repeat: impl FnOnce(Expr) -> ExprKind,
        at: Range,
    ) -> Expr {
        let outer = std::mem::replace(&mut self.scope.loop_has_else, !otherwise.is_empty());
        let passes = body.first().map_or(at, |first| Range::new(range(first).start, at.end));
        let repeated = repeat(self.in_region(passes, true, |this| this.block(body, at))).at(at);
        self.scope.loop_has_else = outer;
        if otherwise.is_empty() {
            return repeated;
        }
        let whole = Expr::block(vec![repeated, self.block(otherwise, at)], false, at);
        ExprKind::Labelled(WHOLE_LOOP.into(), Box::new(whole)).at(at)
    }

    fn with(&mut self, statement: &ast::StmtWith, at: Range) -> Expr {
        let (mut body, mut suppresses) = (Vec::new(), false);
        for item in &statement.items {
            let manager = self.expr(&item.context_expr);
            suppresses |= manager.as_call().is_some_and(|call| call.callee.last_name() == Some("suppress"));
            let pattern =
                item.optional_vars.as_deref().map_or(Pattern::Ignore, |target| self.pattern(target));
            body.push(Expr::assign(pattern, Expr::builtin(ENTER, [manager], range(item)), range(item)));
        }
        let mut inside = self.block(&statement.body, at);
        if suppresses {
            let (range, end) = (inside.range, end_of(at));
            let handlers =
                vec![Catch { range: end, pattern: Pattern::Ignore, body: ExprKind::Undefined.at(end) }];
            inside = ExprKind::Try(Box::new(Try { body: inside, otherwise: None, handlers, finally: None }))
                .at(range);
        }
        body.push(inside);
        Expr::block(body, false, at)
    }

    fn attempt(&mut self, statement: &ast::StmtTry, at: Range) -> ExprKind {
        let outer = std::mem::replace(&mut self.scope.is_in_try, !statement.handlers.is_empty());
        let mut body = self.block(&statement.body, at);
        self.scope.is_in_try = outer;
        let (mut handlers, mut classes) = (Vec::new(), Vec::new());
        for (index, ast::ExceptHandler::ExceptHandler(handler)) in statement.handlers.iter().enumerate() {
            let at = range(handler);
            let (head, any) = (Range::new(at.start, at.start), ExprKind::Builtin("BaseException").at(at));
            // Each handler repeats the classes before it, so only the first few are told apart.
            classes.truncate(8);
            classes.push(handler.type_.as_deref().map_or(any, |class| self.expr(class)));
            let is_last = ExprKind::Bool(index + 1 == statement.handlers.len()).at(head);
            let arguments = [Expr::name(ERROR, head), is_last].into_iter().chain(classes.iter().cloned());
            let is_known = Expr::builtin(IS_KNOWN, [Expr::name(ERROR, head)], head);
            let mut body =
                vec![Expr::choice(vec![[is_known, Expr::builtin(CATCH, arguments, head)]], None, head)];
            body.extend(
                handler
                    .name
                    .iter()
                    .map(|it| Expr::assign(self.named(identifier(it)), Expr::name(ERROR, head), head)),
            );
            body.push(self.block(&handler.body, at));
            let pattern = Pattern::Declare(Identifier::new(ERROR, head));
            handlers.push(Catch { range: at, pattern, body: Expr::block(body, false, at) });
        }
        let [mut otherwise, finally] =
            [&statement.orelse, &statement.finalbody].map(|it| (!it.is_empty()).then(|| self.block(it, at)));
        if let Some(rest) = otherwise.take_if(|_| handlers.is_empty()) {
            body = Expr::block(vec![body, rest], false, at);
        }
        ExprKind::Try(Box::new(Try { body, otherwise, handlers, finally }))
    }
}

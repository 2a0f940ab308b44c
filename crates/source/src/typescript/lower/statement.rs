//! Statements and declarations.

use oxc_ast::ast::{
    self, Declaration, ExportDefaultDeclarationKind, ForStatementInit, ForStatementLeft, Statement,
    TSModuleReference,
};

use super::module::DEFAULT;
use super::pattern::identifier;
use super::{Lowering, opaque, range, undefined};
use crate::ir::{
    Binding, Catch, Expr, ExprKind, ForEach, Identifier, Logical, Loop, Name, Pattern, Range, Try,
};

impl Lowering {
    /// Functions come first, since they can be called before they are written.
    pub fn statements(&mut self, statements: &[Statement<'_>]) -> Vec<Expr> {
        let mut body = Vec::with_capacity(statements.len() + 1);
        for function in statements.iter().filter_map(declared_function).filter(|it| it.body.is_some()) {
            let at = range(function);
            let name = function.id.as_ref().map_or_else(|| Identifier::new(DEFAULT, at), identifier);
            body.push(Expr::declare(name, self.function(function, Binding::Static), at));
        }
        statements.iter().for_each(|statement| self.statement_into(statement, &mut body));
        body
    }

    pub fn block(&mut self, statements: &[Statement<'_>], at: Range) -> Expr {
        let declares = statements.iter().any(Statement::is_declaration);
        Expr::block(self.statements(statements), declares, at)
    }

    fn statement(&mut self, statement: &Statement<'_>) -> Expr {
        match statement {
            Statement::BlockStatement(block) => self.block(&block.body, range(statement)),
            _ => self.block(std::slice::from_ref(statement), range(statement)),
        }
    }

    fn statement_into(&mut self, statement: &Statement<'_>, body: &mut Vec<Expr>) {
        let at = range(statement);
        let name =
            |label: &Option<ast::LabelIdentifier<'_>>| label.as_ref().map(|it| it.name.as_str().into());
        let lowered = match statement {
            Statement::ExpressionStatement(it) => {
                self.unused = Some(range(&it.expression));
                self.expression(&it.expression)
            }
            Statement::BlockStatement(it) => self.block(&it.body, at),
            Statement::ReturnStatement(it) => {
                ExprKind::Return(Box::new(self.or_undefined(it.argument.as_ref(), at))).at(at)
            }
            Statement::ThrowStatement(it) => ExprKind::Throw(Box::new(self.expression(&it.argument))).at(at),
            Statement::BreakStatement(it) => {
                ExprKind::Break(name(&it.label).or_else(|| self.function.break_label.clone())).at(at)
            }
            Statement::ContinueStatement(it) => ExprKind::Continue(name(&it.label)).at(at),
            Statement::IfStatement(it) => self.branch(it),
            Statement::SwitchStatement(it) => self.switch(it),
            Statement::TryStatement(it) => self.attempt(it),
            Statement::LabeledStatement(it) => {
                let label: Name = it.label.name.as_str().into();
                let as_loop = self.repetition(&it.body, Some(label.clone()));
                as_loop
                    .unwrap_or_else(|| ExprKind::Labelled(label, Box::new(self.statement(&it.body))).at(at))
            }
            Statement::WithStatement(it) => {
                opaque(vec![self.expression(&it.object), self.statement(&it.body)], at)
            }
            Statement::ExportDeclaration(it) => return self.declaration(&it.declaration, body),
            Statement::ExportDefaultDeclaration(it) => {
                return body.extend(self.default_export(&it.declaration));
            }
            Statement::TSExportAssignment(it) => {
                let target = Expr::name("module", at).member(Identifier::new("exports", at), at);
                Expr::assign(Pattern::Target(target), self.expression(&it.expression), at)
            }
            _ => match statement.as_declaration() {
                Some(declaration) => return self.declaration(declaration, body),
                None => return body.extend(self.repetition(statement, None)),
            },
        };
        body.push(lowered);
    }

    fn declaration(&mut self, declaration: &Declaration<'_>, body: &mut Vec<Expr>) {
        let at = range(declaration);
        let (name, value) = match declaration {
            _ if declaration.declare() => return,
            Declaration::VariableDeclaration(variables) => return self.variables(variables, body),
            Declaration::ClassDeclaration(it) => (it.id.as_ref(), Some(self.class(it))),
            Declaration::TSEnumDeclaration(it) => (Some(&it.id), Some(self.enumeration(it))),
            Declaration::TSNamespaceDeclaration(it) => (Some(&it.id), self.namespace(it)),
            Declaration::TSImportEqualsDeclaration(it) => match &it.module_reference {
                TSModuleReference::ExternalModuleReference(module) => {
                    (Some(&it.id), Some(Expr::import(module.expression.value.as_str(), None, at).lazy()))
                }
                _ => return,
            },
            _ => return,
        };
        body.extend(name.zip(value).map(|(name, value)| Expr::declare(identifier(name), value, at)));
    }

    fn default_export(&mut self, declaration: &ExportDefaultDeclarationKind<'_>) -> Option<Expr> {
        let at = range(declaration);
        let (name, value) = match declaration {
            ExportDefaultDeclarationKind::ClassDeclaration(class) => (class.id.as_ref(), self.class(class)),
            _ => (None, self.expression(declaration.as_expression()?)),
        };
        Some(Expr::declare(name.map_or_else(|| Identifier::new(DEFAULT, at), identifier), value, at))
    }

    fn variables(&mut self, variables: &ast::VariableDeclaration<'_>, body: &mut Vec<Expr>) {
        for variable in &variables.declarations {
            let (is_var, at) = (variables.kind.is_var(), range(variable));
            let pattern = self.binding(&variable.id, is_var);
            if !is_var || variable.init.is_some() {
                let value = self.or_undefined(variable.init.as_ref(), at);
                body.push(Expr::assign(pattern, value, at));
            }
        }
    }

    fn branch(&mut self, whole: &ast::IfStatement<'_>) -> Expr {
        let (mut arms, mut current) = (Vec::new(), whole);
        loop {
            arms.push([self.expression(&current.test), self.statement(&current.consequent)]);
            match &current.alternate {
                Some(Statement::IfStatement(next)) => current = next,
                last => return Expr::choice(arms, last.as_ref().map(|it| self.statement(it)), range(whole)),
            }
        }
    }

    fn attempt(&mut self, statement: &ast::TryStatement<'_>) -> Expr {
        let body = self.block(&statement.block.body, range(&*statement.block));
        let handlers = statement.handler.iter().map(|it| Catch {
            range: range(&**it),
            pattern: it.param.as_ref().map_or(Pattern::Ignore, |error| self.binding(&error.pattern, false)),
            body: self.block(&it.body.body, range(&*it.body)),
        });
        let handlers = handlers.collect();
        let finally = statement.finalizer.as_ref().map(|it| self.block(&it.body, range(&**it)));
        ExprKind::Try(Box::new(Try { body, otherwise: None, handlers, finally })).at(range(statement))
    }

    /// `None` for a statement that is not a loop.
    fn repetition(&mut self, statement: &Statement<'_>, label: Option<Name>) -> Option<Expr> {
        let at = range(statement);
        let (mut before, truth) = (Vec::new(), |truth| ExprKind::Bool(truth).at(at));
        let (test, body, update) = match statement {
            Statement::ForOfStatement(it) => {
                let items = self.expression(&it.right);
                return Some(self.each(label, &it.left, items, &it.body, at));
            }
            Statement::ForInStatement(it) => {
                let keys = Expr::builtin("%keys", [self.expression(&it.right)], range(&it.right));
                return Some(self.each(label, &it.left, keys, &it.body, at));
            }
            Statement::WhileStatement(it) => (self.expression(&it.test), &it.body, None),
            Statement::DoWhileStatement(it) => {
                before.push(Expr::declare(Identifier::new("%first", at), truth(true), at));
                let is_first = Expr::name("%first", at);
                let update = Expr::assign(Pattern::Target(is_first.clone()), truth(false), at);
                (Expr::logical(Logical::Or, is_first, self.expression(&it.test), at), &it.body, Some(update))
            }
            Statement::ForStatement(it) => {
                match &it.init {
                    Some(ForStatementInit::VariableDeclaration(all)) => self.variables(all, &mut before),
                    Some(init) => before.push(self.or_undefined(init.as_expression(), at)),
                    None => {}
                }
                let test = it.test.as_ref().map_or_else(|| truth(true), |test| self.expression(test));
                (test, &it.body, it.update.as_ref().map(|update| self.expression(update)))
            }
            _ => return None,
        };
        let body = self.loop_body(body);
        before.extend([ExprKind::Loop(Box::new(Loop { label, test, body, update })).at(at), undefined(at)]);
        Some(Expr::block(before, true, at))
    }

    fn each(
        &mut self,
        label: Option<Name>,
        left: &ForStatementLeft<'_>,
        items: Expr,
        body: &Statement<'_>,
        at: Range,
    ) -> Expr {
        let pattern = match left {
            ForStatementLeft::VariableDeclaration(it) => it
                .declarations
                .first()
                .map_or(Pattern::Ignore, |only| self.binding(&only.id, it.kind.is_var())),
            _ => self.assignee(left.to_assignment_target()),
        };
        let body = self.loop_body(body);
        ExprKind::ForEach(Box::new(ForEach { label, pattern, items, body, is_scope: true })).at(at)
    }

    fn loop_body(&mut self, body: &Statement<'_>) -> Expr {
        let outer = self.function.break_label.take();
        let body = self.statement(body);
        self.function.break_label = outer;
        body
    }
}

fn declared_function<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s ast::Function<'a>> {
    let declaration = match statement {
        Statement::ExportDefaultDeclaration(export) => {
            let ExportDefaultDeclarationKind::FunctionDeclaration(it) = &export.declaration else {
                return None;
            };
            return Some(it);
        }
        Statement::ExportDeclaration(export) => &export.declaration,
        _ => statement.as_declaration()?,
    };
    if let Declaration::FunctionDeclaration(function) = declaration { Some(function) } else { None }
}

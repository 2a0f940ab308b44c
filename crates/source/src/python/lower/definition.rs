//! Functions, classes and their decorators.

use std::sync::Arc;

use ruff_python_ast::{self as ast, Stmt};

use super::{Lowering, Scope, end_of, identifier, null, range};
use crate::ir::{
    Binding, Class, Expr, ExprKind, Field, Function, Identifier, Name, Parameter, ParameterKind, Pattern,
    Range, Receiver,
};
use crate::python::runtime::syntax::{DECORATE, FINISH_CLASS};

impl Lowering<'_> {
    pub(super) fn function_definition(&mut self, def: &ast::StmtFunctionDef, at: Range) -> Expr {
        let attributes = self.decorators(&def.decorator_list);
        let has = |names: &[&str]| {
            attributes.iter().any(|it| it.last_name().is_some_and(|name| names.contains(&name)))
        };
        if self.scope.is_class && has(&["setter", "deleter"]) {
            self.in_scope(Scope::default(), |this| this.block(&def.body, at));
            return ExprKind::Undefined.at(at);
        }
        let is_stub =
            def.body.iter().all(|it| it.as_expr_stmt().is_some_and(|it| it.value.is_literal_expr()));
        let is_abstract = self.scope.is_class && (is_stub || has(&["abstractmethod"]));
        // Without its decorators, which are run by the code around it.
        let own = Range::new(range(&def.name).start, at.end);
        let function = self.in_region(own, false, |this| {
            let parameters = this.parameters(Some(&def.parameters));
            let returns = def.returns.as_deref().map(|returns| this.expr(returns));
            let (mut body, scope) = this.in_scope(function_scope(&parameters), |this| {
                let mut body = Vec::new();
                this.statements(&def.body, &mut body);
                body
            });
            if is_abstract {
                // What a subclass does with the arguments, and gives, is not known.
                let names = parameters.iter().filter_map(Parameter::name).skip(1);
                body = vec![
                    ExprKind::Opaque(names.map(|it| Expr::name(it.name.clone(), it.range)).collect()).at(own),
                ];
            } else {
                body.push(null(end_of(at)));
            }
            let start = def.body.first().map_or(at.end, |first| range(first).start);
            Function {
                name: Some(identifier(&def.name)),
                brackets: range(&*def.parameters),
                returns,
                is_generator: scope.has_yield,
                doc: this.docstring(&def.body),
                attributes: attributes.clone(),
                ..function(own, parameters, Expr::block(body, false, Range::new(start, at.end)))
            }
        });
        let function = ExprKind::Function(Arc::new(function)).at(own);
        Expr::assign(
            self.named(identifier(&def.name)),
            decorated(function, attributes, &def.decorator_list),
            at,
        )
    }

    pub(super) fn lambda(&mut self, lambda: &ast::ExprLambda, at: Range) -> Expr {
        let function = self.in_region(at, false, |this| {
            let parameters = this.parameters(lambda.parameters.as_deref());
            let scope = Scope { receiver: this.scope.receiver.clone(), ..Scope::default() };
            let (body, _) = this.in_scope(scope, |this| this.expr(&lambda.body));
            function(at, parameters, body)
        });
        ExprKind::Function(Arc::new(function)).at(at)
    }

    fn in_scope<T>(&mut self, scope: Scope, lower: impl FnOnce(&mut Self) -> T) -> (T, Scope) {
        let outer = std::mem::replace(&mut self.scope, scope);
        (lower(self), std::mem::replace(&mut self.scope, outer))
    }

    fn decorators(&mut self, decorators: &[ast::Decorator]) -> Vec<Expr> {
        // Each is a call around the next.
        if let Some(excess) = decorators.get(super::MAX_NESTING) {
            self.too_deep.get_or_insert(range(excess).start);
            return Vec::new();
        }
        decorators.iter().map(|decorator| self.expr(&decorator.expression)).collect()
    }

    fn parameters(&mut self, parameters: Option<&ast::Parameters>) -> Vec<Parameter> {
        let Some(parameters) = parameters else { return Vec::new() };
        let mut lowered = Vec::with_capacity(parameters.len());
        let mut add = |kind, parameter: &ast::Parameter, default: Option<&ast::Expr>, range| {
            let annotation = parameter.annotation().map(|annotation| self.expr(annotation));
            let (pattern, default) =
                (Pattern::Declare(identifier(&parameter.name)), default.map(|it| self.expr(it)));
            lowered.push(Parameter { range, pattern, kind, annotation, default });
        };
        for it in parameters.posonlyargs.iter().chain(&parameters.args) {
            add(ParameterKind::Plain, &it.parameter, it.default(), range(it));
        }
        parameters.vararg.iter().for_each(|it| add(ParameterKind::Rest, it, None, range(&**it)));
        for it in &parameters.kwonlyargs {
            add(ParameterKind::NamedOnly, &it.parameter, it.default(), range(it));
        }
        parameters.kwarg.iter().for_each(|it| add(ParameterKind::NamedRest, it, None, range(&**it)));
        lowered
    }

    pub(super) fn class_definition(&mut self, def: &ast::StmtClassDef, at: Range) -> Expr {
        let attributes = self.decorators(&def.decorator_list);
        let own = Range::new(range(&def.name).start, at.end);
        let bases = def.arguments.as_deref().map_or(Vec::new(), |arguments| self.arguments(arguments));
        let ((body, fields), _) = self.in_scope(Scope { is_class: true, ..Scope::default() }, |this| {
            let (mut body, mut fields) = (Vec::new(), Vec::new());
            for (index, statement) in def.body.iter().enumerate() {
                this.statements(std::slice::from_ref(statement), &mut body);
                fields.extend(this.field(&def.body[index..], body.last()));
            }
            (body, fields)
        });
        let class = Class {
            range: own,
            name: Some(identifier(&def.name)),
            bases,
            body,
            body_declares_members: true,
            fields,
            doc: self.docstring(&def.body),
            attributes: attributes.clone(),
        };
        let class = Expr::builtin(FINISH_CLASS, [ExprKind::Class(Arc::new(class)).at(own)], range(&def.name));
        Expr::assign(self.named(identifier(&def.name)), decorated(class, attributes, &def.decorator_list), at)
    }

    /// The field that the first of these statements declares. `lowered` is the latest statement's IR.
    fn field(&mut self, statements: &[Stmt], lowered: Option<&Expr>) -> Option<Field> {
        let (first, rest) = statements.split_first()?;
        let statement = first.as_ann_assign_stmt()?;
        let annotation = Some(self.expr(&statement.annotation));
        let name = statement.target.as_name_expr()?;
        let default = match lowered.filter(|_| statement.value.is_some()).map(|it| &it.kind) {
            Some(ExprKind::Assign(_, value)) => Some(if let ExprKind::Lazy(inner) = &value.kind {
                Expr::clone(inner)
            } else {
                Expr::clone(value)
            }),
            _ => None,
        };
        let name = Identifier::new(name.id.as_str(), range(name));
        Some(Field {
            range: range(first),
            name,
            annotation,
            default,
            doc: self.docstring(rest),
            attributes: Vec::new(),
        })
    }
}

fn function_scope(parameters: &[Parameter]) -> Scope {
    let receiver: Option<Name> = parameters.first().and_then(Parameter::name).map(|it| it.name.clone());
    Scope { receiver, ..Scope::default() }
}

fn function(range: Range, parameters: Vec<Parameter>, body: Expr) -> Function {
    Function {
        range,
        name: None,
        parameters,
        brackets: range,
        returns: None,
        body,
        receiver: Receiver::FirstParameter,
        binding: Binding::Method,
        is_generator: false,
        doc: None,
        attributes: Vec::new(),
    }
}

fn decorated(value: Expr, decorators: Vec<Expr>, written: &[ast::Decorator]) -> Expr {
    let outward = decorators.into_iter().zip(written).rev();
    outward.fold(value, |value, (decorator, written)| {
        Expr::builtin(DECORATE, [decorator, value], range(written))
    })
}

//! Functions, and the types of their parameters.

use oxc_ast::ast::{self, FormalParameters, TSSignature, TSType, TSTypeAnnotation, TSTypeName};
use rustc_hash::FxHashSet;

use super::pattern::identifier;
use super::{Lowering, opaque, range, record, undefined};
use crate::ir::{
    Binding, Expr, ExprKind, Function, Identifier, Parameter, ParameterKind, Pattern, Property, Range,
    Receiver,
};

impl Lowering {
    /// One with a name sees itself under it.
    pub fn function_expression(&mut self, function: &ast::Function<'_>) -> Expr {
        let (lowered, at) = (self.function(function, Binding::Static), range(function));
        match &function.id {
            Some(name) => Expr::block(vec![Expr::declare(identifier(name), lowered, at)], true, at),
            None => lowered,
        }
    }

    pub fn function(&mut self, function: &ast::Function<'_>, binding: Binding) -> Expr {
        self.function_after(Vec::new(), function, binding)
    }

    /// `prologue` runs before the function's own statements.
    pub fn function_after(
        &mut self,
        prologue: Vec<Expr>,
        node: &ast::Function<'_>,
        binding: Binding,
    ) -> Expr {
        let outer = std::mem::take(&mut self.function);
        let mut function = self.signature(&node.params, range(node));
        let mut body = prologue;
        if let Some(written) = &node.body {
            body.extend(self.statements(&written.statements));
            function.body.range = range(&**written);
        }
        if self.function.uses_arguments {
            body.insert(0, take_from_arguments(&mut function));
        }
        function.body = self.function_body(body, &node.params, function.body.range);
        function.name = node.id.as_ref().map(identifier);
        (function.receiver, function.binding) = (Receiver::Named("this".into()), binding);
        function.is_generator = node.generator;
        self.function = outer;
        ExprKind::Function(function.into()).at(range(node))
    }

    pub fn arrow(&mut self, arrow: &ast::ArrowFunctionExpression<'_>) -> Expr {
        let (mut outer, at) = (std::mem::take(&mut self.function), range(arrow));
        let mut function = self.signature(&arrow.params, at);
        function.body = match arrow.body.as_function_body() {
            Some(written) => {
                let body = self.statements(&written.statements);
                self.function_body(body, &arrow.params, range(written))
            }
            None => self.or_undefined(arrow.body.as_expression(), at),
        };
        outer.uses_arguments |= self.function.uses_arguments;
        self.function = outer;
        ExprKind::Function(function.into()).at(at)
    }

    fn function_body(&mut self, statements: Vec<Expr>, parameters: &FormalParameters<'_>, at: Range) -> Expr {
        let names = parameters.items.iter().flat_map(|it| it.pattern.get_binding_identifiers());
        let mut body = self.hoisted_variables(names.map(|name| name.name.as_str()));
        body.extend(statements);
        body.push(undefined(Range::new(at.end, at.end)));
        Expr::block(body, false, at)
    }

    /// Declares the `var` names that have been met, but for those that are bound already.
    pub fn hoisted_variables<'n>(&mut self, bound: impl Iterator<Item = &'n str>) -> Vec<Expr> {
        let mut variables = std::mem::take(&mut self.function.variables);
        if !variables.is_empty() {
            let bound: FxHashSet<&str> = bound.collect();
            variables.retain(|variable| !bound.contains(variable.name.as_str()));
        }
        let declare = |name: Identifier| {
            let at = name.range;
            Expr::declare(name, undefined(at), at)
        };
        variables.into_iter().map(declare).collect()
    }

    fn signature(&mut self, written: &FormalParameters<'_>, at: Range) -> Function {
        let plain = written.items.iter().map(|it| Parameter {
            range: range(it),
            pattern: self.binding(&it.pattern, false),
            kind: ParameterKind::Plain,
            annotation: self.annotation(it.type_annotation.as_deref()),
            default: it.initializer.as_ref().map(|default| self.expression(default)),
        });
        let mut parameters: Vec<_> = plain.collect();
        parameters.extend(written.rest.as_ref().map(|it| rest(self.binding(&it.rest.argument, false), at)));
        Function {
            range: at,
            name: None,
            parameters,
            brackets: range(written),
            returns: None,
            body: undefined(at),
            receiver: Receiver::None,
            binding: Binding::Static,
            is_generator: false,
            doc: None,
            attributes: Vec::new(),
        }
    }

    /// A type that may name a class, or a record of such types.
    pub fn annotation(&mut self, annotation: Option<&TSTypeAnnotation<'_>>) -> Option<Expr> {
        self.class_type(&annotation?.type_annotation)
    }

    fn class_type(&mut self, written: &TSType<'_>) -> Option<Expr> {
        match written {
            TSType::TSTypeReference(reference) => Some(type_name(&reference.type_name)),
            TSType::TSUnionType(union) => {
                let is_absent =
                    |it: &&TSType| matches!(it, TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_));
                let mut present = union.types.iter().filter(|it| !is_absent(it));
                let only = present.next().filter(|_| present.next().is_none())?;
                self.class_type(only)
            }
            TSType::TSTypeLiteral(literal) => {
                let properties = literal.members.iter().filter_map(|member| {
                    let TSSignature::TSPropertySignature(it) = member else { return None };
                    let value = self.annotation(it.type_annotation.as_deref())?;
                    Some(Property { key: self.key(&it.key), value, range: range(member) })
                });
                let properties: Vec<_> = properties.collect();
                (!properties.is_empty()).then(|| record(properties, range(written)))
            }
            _ => None,
        }
    }
}

fn type_name(name: &TSTypeName<'_>) -> Expr {
    match name {
        TSTypeName::IdentifierReference(it) => Expr::name(it.name.as_str(), range(name)),
        TSTypeName::QualifiedName(it) => {
            type_name(&it.left).member(Identifier::new(it.right.name.as_str(), range(&it.right)), range(name))
        }
        TSTypeName::ThisExpression(_) => opaque(Vec::new(), range(name)),
    }
}

fn rest(pattern: Pattern, at: Range) -> Parameter {
    Parameter { range: at, pattern, kind: ParameterKind::Rest, annotation: None, default: None }
}

/// Makes `arguments` the only parameter, and gives what binds the written ones from it.
fn take_from_arguments(function: &mut Function) -> Expr {
    let at = function.brackets;
    let all = rest(Pattern::Declare(Identifier::new("arguments", at)), at);
    let (mut items, mut others) = (Vec::new(), None);
    for parameter in std::mem::replace(&mut function.parameters, vec![all]) {
        match (parameter.kind, parameter.default) {
            (ParameterKind::Rest, _) => others = Some(Box::new(parameter.pattern)),
            (_, Some(default)) => items.push(Pattern::Default(Box::new(parameter.pattern), default)),
            (_, None) => items.push(parameter.pattern),
        }
    }
    Expr::assign(Pattern::List(items, others), Expr::name("arguments", at), at)
}

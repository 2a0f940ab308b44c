//! Expressions.

use std::sync::Arc;

use oxc_ast::ast::{
    self, Argument, ArrayExpressionElement, BinaryOperator, ChainElement, Expression, LogicalOperator,
    MemberExpression, ObjectPropertyKind, PropertyKey, PropertyKind, UnaryOperator, UpdateOperator,
};
use oxc_span::GetSpan;

use super::{Lowering, list, opaque, range, record, undefined};
use crate::ir::{
    Binding, Call, Catch, Expr, ExprKind, Identifier, Item, ItemKind, Key, List, ListShape, Logical, Member,
    OWN_CLASS, Operator, Pattern, Property, Range, Try,
};
use crate::typescript::vocabulary::DEDENTING_TAGS;

/// Holds the callback of a `.catch()` that has become a `try`.
pub const REJECTED: &str = "%rejected";

impl Lowering {
    pub fn expression(&mut self, expression: &Expression<'_>) -> Expr {
        let expression = expression.get_inner_expression();
        let at = range(expression);
        match expression {
            Expression::Identifier(identifier) => self.name(identifier.name.as_str(), at),
            Expression::ThisExpression(_) => Expr::name("this", at),
            Expression::Super(_) => {
                Expr::builtin("%super", [Expr::name(OWN_CLASS, at), Expr::name("this", at)], at)
            }
            Expression::ImportMeta(_) => ExprKind::Builtin("import.meta").at(at),
            Expression::NullLiteral(_) => ExprKind::Null.at(at),
            Expression::BooleanLiteral(literal) => ExprKind::Bool(literal.value).at(at),
            Expression::NumericLiteral(literal) => ExprKind::Number(literal.value).at(at),
            Expression::StringLiteral(literal) => {
                ExprKind::Text(literal.value.as_str().into(), range(&literal.span.shrink(1))).at(at)
            }
            Expression::RegExpLiteral(literal) => {
                let pattern = literal.regex.pattern.text.as_str();
                let source =
                    Expr::word(pattern, Range::new(at.start + 1, at.start + 1 + pattern.len() as u32));
                Expr::builtin("RegExp", [source, Expr::word(literal.regex.flags.to_string(), at)], at)
            }
            Expression::TemplateLiteral(template) => self.template(template, false),
            Expression::TaggedTemplateExpression(tagged) => self.tagged(tagged),
            Expression::ArrayExpression(array) => self.array(array),
            Expression::ObjectExpression(object) => self.object(object),
            Expression::FunctionExpression(function) => self.function_expression(function),
            Expression::ArrowFunctionExpression(arrow) => self.arrow(arrow),
            Expression::ClassExpression(class) => self.class(class),
            Expression::CallExpression(call) => self.call(call),
            Expression::NewExpression(new) => self.invocation(&new.callee, &new.arguments, true, at),
            // A promise is taken for its value.
            Expression::AwaitExpression(promise) => self.expression(&promise.argument),
            Expression::YieldExpression(node) => {
                let kind = if node.delegate { ItemKind::Spread } else { ItemKind::Plain };
                let value = self.or_undefined(node.argument.as_ref(), at);
                ExprKind::Yield(Box::new(Item { kind, value, range: at })).at(at)
            }
            Expression::ImportExpression(import) => self.dynamic_import(&import.source, at),
            Expression::ChainExpression(chain) => match &chain.expression {
                ChainElement::CallExpression(call) => self.call(call),
                ChainElement::TSNonNullExpression(inner) => self.expression(&inner.expression),
                element => self.maybe_member(element.as_member_expression(), at),
            },
            Expression::ConditionalExpression(choice) => {
                let arm = [self.expression(&choice.test), self.expression(&choice.consequent)];
                Expr::choice(vec![arm], Some(self.expression(&choice.alternate)), at)
            }
            Expression::LogicalExpression(it) => {
                Expr::logical(logical(it.operator), self.expression(&it.left), self.expression(&it.right), at)
            }
            Expression::BinaryExpression(binary) => self.binary(binary),
            Expression::UnaryExpression(unary) => self.unary(unary),
            Expression::UpdateExpression(update) => self.update(update),
            Expression::AssignmentExpression(assignment) => self.assignment(assignment),
            Expression::SequenceExpression(sequence) => {
                Expr::block(sequence.expressions.iter().map(|it| self.expression(it)).collect(), false, at)
            }
            _ => self.maybe_member(expression.as_member_expression(), at),
        }
    }

    pub fn or_undefined(&mut self, expression: Option<&Expression<'_>>, at: Range) -> Expr {
        expression.map_or_else(|| undefined(at), |expression| self.expression(expression))
    }

    pub fn name(&mut self, name: &str, at: Range) -> Expr {
        self.function.uses_arguments |= name == "arguments";
        if name == "undefined" { undefined(at) } else { Expr::name(name, at) }
    }

    fn template(&mut self, template: &ast::TemplateLiteral<'_>, is_raw: bool) -> Expr {
        let mut parts = Vec::new();
        for (index, part) in template.quasis.iter().enumerate() {
            parts.push(quasi(part, is_raw));
            parts.extend(template.expressions.get(index).map(|expression| self.expression(expression)));
        }
        match parts.len() {
            1 => parts.remove(0).kind.at(range(template)),
            _ => ExprKind::Template(parts).at(range(template)),
        }
    }

    fn tagged(&mut self, tagged: &ast::TaggedTemplateExpression<'_>) -> Expr {
        let (tag, template, at) = (self.expression(&tagged.tag), &tagged.quasi, range(tagged));
        match tag.last_name() {
            Some("raw") => self.template(template, true),
            Some(name) if DEDENTING_TAGS.contains(&name) => {
                Expr::builtin("%dedent", [self.template(template, false)], at)
            }
            _ => {
                let strings = list(template.quasis.iter().map(|part| quasi(part, false)), range(template));
                let values = template.expressions.iter().map(|expression| self.expression(expression));
                tag.call([strings].into_iter().chain(values), at)
            }
        }
    }

    fn item(&mut self, kind: ItemKind, value: Option<&Expression<'_>>, at: Range) -> Item {
        Item { kind, value: self.or_undefined(value, at), range: at }
    }

    fn array(&mut self, array: &ast::ArrayExpression<'_>) -> Expr {
        let items = array.elements.iter().map(|element| match element {
            ArrayExpressionElement::SpreadElement(spread) => {
                self.item(ItemKind::Spread, Some(&spread.argument), range(element))
            }
            _ => self.item(ItemKind::Plain, element.as_expression(), range(element)),
        });
        let list = List { range: range(array), items: items.collect(), shape: ListShape::List };
        ExprKind::List(list.into()).at(range(array))
    }

    fn object(&mut self, object: &ast::ObjectExpression<'_>) -> Expr {
        let properties = object.properties.iter().filter_map(|property| {
            let (key, value) = match property {
                ObjectPropertyKind::SpreadProperty(spread) => {
                    (Key::Spread, self.expression(&spread.argument))
                }
                ObjectPropertyKind::ObjectProperty(it) => match (it.kind, &it.value) {
                    (PropertyKind::Set, _) => return None,
                    (PropertyKind::Get, Expression::FunctionExpression(getter)) => {
                        (self.key(&it.key), self.function(getter, Binding::Getter))
                    }
                    _ => (self.key(&it.key), self.expression(&it.value)),
                },
            };
            Some(Property { key, value, range: range(property) })
        });
        record(properties.collect(), range(object))
    }

    pub fn key(&mut self, key: &PropertyKey<'_>) -> Key {
        let name = match key {
            PropertyKey::StaticIdentifier(identifier) => identifier.name.as_str(),
            PropertyKey::PrivateIdentifier(identifier) => {
                return Key::Fixed(private(identifier));
            }
            PropertyKey::StringLiteral(literal) => literal.value.as_str(),
            _ => return Key::Computed(self.or_undefined(key.as_expression(), range(key))),
        };
        Key::Fixed(Identifier::new(name, range(key)))
    }

    pub fn maybe_member(&mut self, member: Option<&MemberExpression<'_>>, at: Range) -> Expr {
        let Some(member) = member else { return opaque(Vec::new(), at) };
        let (object, at) = (self.expression(member.object()), range(member));
        let name = match member {
            MemberExpression::StaticMemberExpression(it) => {
                Identifier::new(it.property.name.as_str(), range(&it.property))
            }
            MemberExpression::PrivateFieldExpression(it) => private(&it.field),
            MemberExpression::ComputedMemberExpression(it) => match &it.expression {
                Expression::StringLiteral(key) => Identifier::new(key.value.as_str(), range(&key.span)),
                key => return ExprKind::Index(Box::new([object, self.expression(key)])).at(at),
            },
        };
        // `a?.b.c` stops at `a` as a whole.
        let before = object.as_call().map_or(&object, |call| &call.callee);
        let is_optional = member.optional() || before.as_member().is_some_and(|it| it.is_optional);
        ExprKind::Member(Box::new(Member { object, name, is_optional })).at(at)
    }

    fn call(&mut self, call: &ast::CallExpression<'_>) -> Expr {
        match call.arguments.first().and_then(Argument::as_expression) {
            Some(specifier) if call.callee.is_specific_id("require") => {
                self.dynamic_import(specifier, range(call))
            }
            Some(Expression::ArrowFunctionExpression(_) | Expression::FunctionExpression(_))
                if call.callee_name() == Some("catch") && self.unused != Some(range(call)) =>
            {
                caught(self.invocation(&call.callee, &call.arguments, false, range(call)))
            }
            _ => self.invocation(&call.callee, &call.arguments, false, range(call)),
        }
    }

    fn invocation(
        &mut self,
        written: &Expression<'_>,
        given: &[Argument<'_>],
        is_new: bool,
        at: Range,
    ) -> Expr {
        let mut callee = self.expression(written);
        // A fix that takes out this call must leave the brackets around its receiver.
        if let (ExprKind::Member(member), Some(written)) = (&mut callee.kind, written.get_member_expr())
            && let Expression::ParenthesizedExpression(_) | Expression::TSNonNullExpression(_) =
                written.object()
        {
            let object = std::mem::replace(&mut member.object, undefined(at));
            member.object = Expr::block(vec![object], false, range(written.object()));
        }
        let arguments = given.iter().map(|argument| match argument {
            Argument::SpreadElement(spread) => {
                self.item(ItemKind::Spread, Some(&spread.argument), range(argument))
            }
            _ => self.item(ItemKind::Plain, argument.as_expression(), range(argument)),
        });
        let brackets = Range::new(written.span().end, at.end);
        ExprKind::Call(Call { callee, arguments: arguments.collect(), brackets, is_new }.into()).at(at)
    }

    fn dynamic_import(&mut self, specifier: &Expression<'_>, at: Range) -> Expr {
        let specifier = self.expression(specifier);
        match specifier.as_str() {
            Some(specifier) => Expr::import(specifier, None, at),
            None => Expr::builtin("%import", [specifier], at),
        }
    }

    fn binary(&mut self, binary: &ast::BinaryExpression<'_>) -> Expr {
        if binary.operator != BinaryOperator::Addition {
            let (left, right) = (self.expression(&binary.left), self.expression(&binary.right));
            return operation(binary.operator, left, right, range(binary));
        }
        let (mut terms, mut first) = (vec![&binary.right], &binary.left);
        while let Expression::BinaryExpression(inner) = first
            && inner.operator == BinaryOperator::Addition
        {
            terms.push(&inner.right);
            first = &inner.left;
        }
        let terms = [first].into_iter().chain(terms.into_iter().rev()).map(|term| self.expression(term));
        ExprKind::Operation(Operator::Add, terms.collect()).at(range(binary))
    }

    fn unary(&mut self, unary: &ast::UnaryExpression<'_>) -> Expr {
        let (value, at) = (self.expression(&unary.argument), range(unary));
        match (unary.operator, &value.kind) {
            (UnaryOperator::LogicalNot, _) => value.negated(at),
            (UnaryOperator::UnaryNegation, ExprKind::Number(number)) => ExprKind::Number(-number).at(at),
            (UnaryOperator::UnaryNegation, _) => {
                Expr::operation(Operator::Subtract, ExprKind::Number(0.0).at(at), value, at)
            }
            (UnaryOperator::UnaryPlus, _) => Expr::builtin("Number", [value], at),
            (UnaryOperator::Void, _) => Expr::block(vec![value, undefined(at)], false, at),
            (UnaryOperator::Typeof, _) => Expr::builtin("typeof", [value], at),
            (UnaryOperator::Delete, ExprKind::Member(_) | ExprKind::Index(_)) => {
                let removal = Expr::assign(Pattern::Target(value), undefined(at), at);
                Expr::block(vec![removal, ExprKind::Bool(true).at(at)], false, at)
            }
            _ => opaque(vec![value], at),
        }
    }

    fn update(&mut self, update: &ast::UpdateExpression<'_>) -> Expr {
        let (target, at) = (self.target(&update.argument), range(update));
        let step = if update.operator == UpdateOperator::Increment { -1.0 } else { 1.0 };
        let less =
            |value, step| Expr::operation(Operator::Subtract, value, ExprKind::Number(step).at(at), at);
        let assignment = self.modify(target, at, |_, old| less(old, step));
        if update.prefix { assignment } else { less(assignment, -step) }
    }

    fn assignment(&mut self, assignment: &ast::AssignmentExpression<'_>) -> Expr {
        let (operator, at) = (assignment.operator, range(assignment));
        let Some(target) = assignment.left.as_simple_assignment_target().filter(|_| !operator.is_assign())
        else {
            return Expr::assign(self.assignee(&assignment.left), self.expression(&assignment.right), at);
        };
        let target = self.target(target);
        self.modify(target, at, |lowering, old| {
            let right = lowering.expression(&assignment.right);
            match (operator.to_logical_operator(), operator.to_binary_operator()) {
                (Some(operator), _) => Expr::logical(logical(operator), old, right, at),
                (_, Some(operator)) => operation(operator, old, right, at),
                _ => right,
            }
        })
    }

    /// Assigns to `target` what `change` makes of its value, and evaluates its parts once.
    fn modify(&mut self, mut target: Expr, at: Range, change: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        let parts = match &mut target.kind {
            ExprKind::Member(member) => std::slice::from_mut(&mut member.object),
            ExprKind::Index(sides) => &mut sides[..],
            _ => &mut [],
        };
        let mut body = Vec::new();
        for (part, name) in parts.iter_mut().zip(["%object", "%key"]) {
            if !matches!(part.kind, ExprKind::Name(_)) {
                let value = std::mem::replace(part, Expr::name(name, part.range));
                body.push(Expr::declare(Identifier::new(name, at), value, at));
            }
        }
        let assignment = Expr::assign(Pattern::Target(target.clone()), change(self, target), at);
        if body.is_empty() {
            return assignment;
        }
        body.push(assignment);
        Expr::block(body, true, at)
    }
}

/// `promise.catch(callback)` as a `try`, so that what the promise's code throws ends there.
fn caught(mut call: Expr) -> Expr {
    let at = call.range;
    let ExprKind::Call(syntax) = &mut call.kind else { return call };
    let callback = &mut Arc::make_mut(syntax).arguments[0].value;
    let (name, own) = (Expr::name(REJECTED, callback.range), callback.range);
    let declaration =
        Expr::declare(Identifier::new(REJECTED, own), std::mem::replace(callback, name.clone()), own);
    let (pattern, body) =
        (Pattern::Declare(Identifier::new("%error", own)), name.call([Expr::name("%error", own)], own));
    let attempt = Try {
        body: call,
        otherwise: None,
        handlers: vec![Catch { range: own, pattern, body }],
        finally: None,
    };
    Expr::block(vec![declaration, ExprKind::Try(Box::new(attempt)).at(at)], true, at)
}

fn private(identifier: &ast::PrivateIdentifier<'_>) -> Identifier {
    Identifier::new(format!("#{}", identifier.name.as_str()), range(identifier))
}

fn quasi(part: &ast::TemplateElement<'_>, is_raw: bool) -> Expr {
    Expr::word(part.value.cooked.filter(|_| !is_raw).unwrap_or(part.value.raw).as_str(), range(part))
}

fn logical(operator: LogicalOperator) -> Logical {
    match operator {
        LogicalOperator::And => Logical::And,
        LogicalOperator::Or => Logical::Or,
        LogicalOperator::Coalesce => Logical::Coalesce,
    }
}

fn operation(written: BinaryOperator, left: Expr, right: Expr, at: Range) -> Expr {
    use BinaryOperator as Written;
    let operator = match written {
        Written::Addition => Operator::Add,
        Written::Subtraction => Operator::Subtract,
        Written::Multiplication => Operator::Multiply,
        Written::Division => Operator::Divide,
        Written::Remainder => Operator::Remainder,
        Written::Exponential => Operator::Power,
        Written::StrictEquality | Written::StrictInequality => Operator::Equal,
        Written::Equality | Written::Inequality => Operator::LooselyEqual,
        Written::LessThan => Operator::Less,
        Written::LessEqualThan => Operator::LessOrEqual,
        Written::GreaterThan => Operator::Greater,
        Written::GreaterEqualThan => Operator::GreaterOrEqual,
        Written::In => Operator::In,
        Written::Instanceof => return Expr::builtin("instanceof", [left, right], at),
        _ => return opaque(vec![left, right], at),
    };
    let operation = Expr::operation(operator, left, right, at);
    let is_negated = matches!(written, Written::StrictInequality | Written::Inequality);
    if is_negated { operation.negated(at) } else { operation }
}

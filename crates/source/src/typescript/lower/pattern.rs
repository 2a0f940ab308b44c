//! What is declared or assigned to.

use oxc_ast::ast::{
    AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty, BindingIdentifier,
    BindingPattern, Expression, SimpleAssignmentTarget,
};

use super::{Lowering, range};
use crate::ir::{Expr, Identifier, Key, Pattern};

pub fn identifier(name: &BindingIdentifier<'_>) -> Identifier {
    Identifier::new(name.name.as_str(), range(name))
}

impl Lowering {
    /// The names of a `var` are declared at the top of their function, and only assigned here.
    pub fn binding(&mut self, pattern: &BindingPattern<'_>, is_var: bool) -> Pattern {
        match pattern {
            BindingPattern::BindingIdentifier(name) if is_var => {
                self.function.variables.push(identifier(name));
                Pattern::Target(Expr::name(name.name.as_str(), range(pattern)))
            }
            BindingPattern::BindingIdentifier(name) => Pattern::Declare(identifier(name)),
            BindingPattern::AssignmentPattern(it) => {
                let inner = self.binding(&it.left, is_var);
                self.with_default(inner, Some(&it.right))
            }
            BindingPattern::ObjectPattern(it) => {
                let parts =
                    it.properties.iter().map(|it| (self.key(&it.key), self.binding(&it.value, is_var)));
                let mut parts: Vec<_> = parts.collect();
                parts
                    .extend(it.rest.as_ref().map(|rest| (Key::Spread, self.binding(&rest.argument, is_var))));
                Pattern::Record(parts)
            }
            BindingPattern::ArrayPattern(it) => {
                let item =
                    |item: &Option<_>| item.as_ref().map_or(Pattern::Ignore, |it| self.binding(it, is_var));
                let items = it.elements.iter().map(item).collect();
                Pattern::List(items, it.rest.as_ref().map(|rest| self.binding(&rest.argument, is_var).into()))
            }
        }
    }

    pub fn with_default(&mut self, pattern: Pattern, default: Option<&Expression<'_>>) -> Pattern {
        match default {
            Some(default) => Pattern::Default(Box::new(pattern), self.expression(default)),
            None => pattern,
        }
    }

    pub fn assignee(&mut self, target: &AssignmentTarget<'_>) -> Pattern {
        match target {
            AssignmentTarget::ArrayAssignmentTarget(it) => {
                let item =
                    |item: &Option<_>| item.as_ref().map_or(Pattern::Ignore, |it| self.assignee_part(it));
                let items = it.elements.iter().map(item).collect();
                Pattern::List(items, it.rest.as_ref().map(|rest| self.assignee(&rest.target).into()))
            }
            AssignmentTarget::ObjectAssignmentTarget(it) => {
                let mut parts: Vec<_> = it.properties.iter().map(|it| self.assignee_property(it)).collect();
                parts.extend(it.rest.as_ref().map(|rest| (Key::Spread, self.assignee(&rest.target))));
                Pattern::Record(parts)
            }
            _ => Pattern::Target(self.target(target.to_simple_assignment_target())),
        }
    }

    fn assignee_part(&mut self, part: &AssignmentTargetMaybeDefault<'_>) -> Pattern {
        let AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) = part else {
            return self.assignee(part.to_assignment_target());
        };
        let inner = self.assignee(&it.binding);
        self.with_default(inner, Some(&it.init))
    }

    fn assignee_property(&mut self, property: &AssignmentTargetProperty<'_>) -> (Key, Pattern) {
        match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                let (name, at) = (it.binding.name.as_str(), range(&it.binding));
                let pattern = self.with_default(Pattern::Target(Expr::name(name, at)), it.init.as_ref());
                (Key::Fixed(Identifier::new(name, at)), pattern)
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                (self.key(&it.name), self.assignee_part(&it.binding))
            }
        }
    }

    pub fn target(&mut self, target: &SimpleAssignmentTarget<'_>) -> Expr {
        match (target, target.get_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(it), _) => {
                Expr::name(it.name.as_str(), range(target))
            }
            (_, Some(typed)) => self.expression(typed),
            _ => self.maybe_member(target.as_member_expression(), range(target)),
        }
    }
}

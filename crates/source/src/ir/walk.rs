//! Going over a tree.

use super::{Class, Expr, ExprKind, Function, Key, Pattern};

type Visit<'v, 'e> = &'v mut dyn FnMut(&'e Expr);

impl Expr {
    /// Visits this and all that is under it, but not what is under a node for which `visit` is false.
    pub fn walk<'e>(&'e self, visit: &mut dyn FnMut(&'e Self) -> bool) {
        if visit(self) {
            self.children(&mut |child| child.walk(visit));
        }
    }

    /// Visits the code directly under this. Annotations, documentation and attributes are not code.
    pub fn children<'e>(&'e self, visit: Visit<'_, 'e>) {
        match &self.kind {
            ExprKind::Undefined
            | ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::Float(_)
            | ExprKind::Text(..)
            | ExprKind::Name(_)
            | ExprKind::Builtin(_)
            | ExprKind::Import(_)
            | ExprKind::Break(_)
            | ExprKind::Continue(_) => {}
            ExprKind::Template(parts) | ExprKind::Operation(_, parts) | ExprKind::Opaque(parts) => {
                parts.iter().for_each(visit);
            }
            ExprKind::Block(block) => block.body.iter().for_each(visit),
            ExprKind::Index(sides) | ExprKind::Logical(_, sides) => sides.iter().for_each(visit),
            ExprKind::Not(inner)
            | ExprKind::Labelled(_, inner)
            | ExprKind::Return(inner)
            | ExprKind::Throw(inner) => visit(inner),
            ExprKind::Lazy(inner) | ExprKind::Main(inner) => visit(inner),
            ExprKind::Yield(item) => visit(&item.value),
            ExprKind::Member(member) => visit(&member.object),
            ExprKind::List(list) => list.items.iter().for_each(|item| visit(&item.value)),
            ExprKind::Record(record) => {
                for property in &record.properties {
                    property.key.children(visit);
                    visit(&property.value);
                }
            }
            ExprKind::Function(function) => function.children(visit),
            ExprKind::Class(class) => class.children(visit),
            ExprKind::Call(call) => {
                visit(&call.callee);
                call.arguments.iter().for_each(|item| visit(&item.value));
            }
            ExprKind::Assign(pattern, value) => {
                pattern.children(visit);
                visit(value);
            }
            ExprKind::If(choice) => choice.arms.iter().flatten().chain([&choice.otherwise]).for_each(visit),
            ExprKind::Loop(it) => [&it.test, &it.body].into_iter().chain(&it.update).for_each(visit),
            ExprKind::ForEach(it) => {
                it.pattern.children(visit);
                [&it.items, &it.body].into_iter().for_each(visit);
            }
            ExprKind::Try(it) => {
                let handlers = it.handlers.iter().map(|handler| &handler.body);
                [&it.body]
                    .into_iter()
                    .chain(handlers)
                    .chain(&it.otherwise)
                    .chain(&it.finally)
                    .for_each(visit);
            }
        }
    }
}

impl Function {
    fn children<'e>(&'e self, visit: Visit<'_, 'e>) {
        for parameter in &self.parameters {
            parameter.pattern.children(visit);
            parameter.default.iter().for_each(&mut *visit);
        }
        visit(&self.body);
    }
}

impl Class {
    fn children<'e>(&'e self, visit: Visit<'_, 'e>) {
        // Where the body declares the members, it holds their defaults too.
        let fields = self.fields.iter().filter(|_| !self.body_declares_members);
        let defaults = fields.filter_map(|field| field.default.as_ref());
        self.bases.iter().map(|base| &base.value).chain(defaults).chain(&self.body).for_each(visit);
    }
}

impl Key {
    fn children<'e>(&'e self, visit: Visit<'_, 'e>) {
        if let Self::Computed(key) = self {
            visit(key);
        }
    }
}

impl Pattern {
    fn children<'e>(&'e self, visit: Visit<'_, 'e>) {
        match self {
            Self::Ignore | Self::Declare(_) => {}
            Self::Target(target) => visit(target),
            Self::List(items, rest) => {
                items.iter().chain(rest.as_deref()).for_each(|item| item.children(visit));
            }
            Self::Record(parts) => {
                for (key, part) in parts {
                    key.children(visit);
                    part.children(visit);
                }
            }
            Self::Default(inner, default) => {
                inner.children(visit);
                visit(default);
            }
        }
    }
}

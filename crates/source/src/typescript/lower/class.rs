//! Classes, enums and namespaces.

use oxc_ast::ast::{
    self, ClassElement, MethodDefinitionKind, Statement, TSEnumDeclaration, TSNamespaceDeclaration,
    TSNamespaceDeclarationBody,
};

use super::module::declared_names;
use super::pattern::identifier;
use super::{Lowering, range, record_of_names};
use crate::ir::{
    Binding, Class, Expr, ExprKind, Field, Identifier, Key, OWN_CLASS, Operator, Pattern, Range,
};
use crate::typescript::vocabulary::SCHEMA_KEYS;

/// The member of a class that holds its constructor.
pub const CONSTRUCTOR: &str = "%constructor";

/// `object.key = value`, where `object` is a name.
fn set(object: &str, key: Key, value: Expr, at: Range) -> Expr {
    let object = Expr::name(object, at);
    let target = match key {
        Key::Fixed(name) => object.member(name, at),
        Key::Computed(key) => ExprKind::Index(Box::new([object, key])).at(at),
        Key::Spread => return value,
    };
    Expr::assign(Pattern::Target(target), value, at)
}

impl Lowering {
    pub fn class(&mut self, class: &ast::Class<'_>) -> Expr {
        let at = range(class);
        if is_definition(class) {
            self.definitions.insert(at);
        }
        let bases = class.heritage.iter().map(|it| self.expression(&it.expression).into()).collect();
        let name = class.id.as_ref().map(identifier);
        let own_names = name.iter().cloned().chain([Identifier::new("this", at)]);
        let mut body: Vec<_> = own_names.map(|it| Expr::declare(it, Expr::name(OWN_CLASS, at), at)).collect();
        let (mut fields, mut statics) = (Vec::new(), Vec::new());
        for element in &class.body.body {
            let at = range(element);
            match element {
                ClassElement::MethodDefinition(method) => {
                    body.extend(self.method(method, class.heritage.is_some()));
                    // Such as NestJS's `@Tool({ ... })`.
                    statics.extend(method.decorators.iter().map(|it| self.expression(&it.expression)));
                }
                ClassElement::PropertyDefinition(field) if field.r#static => {
                    let value = self.or_undefined(field.value.as_ref(), at);
                    statics.push(set(OWN_CLASS, self.key(&field.key), value, at));
                }
                ClassElement::PropertyDefinition(field) => fields.extend(self.field(field)),
                ClassElement::StaticBlock(block) => statics.push(self.block(&block.body, at)),
                ClassElement::AccessorProperty(_) | ClassElement::TSIndexSignature(_) => {}
            }
        }
        body.extend(statics);
        let (doc, attributes) = (None, Vec::new());
        let class =
            Class { range: at, name, bases, body, body_declares_members: false, fields, doc, attributes };
        ExprKind::Class(class.into()).at(at)
    }

    fn method(&mut self, method: &ast::MethodDefinition<'_>, has_parent: bool) -> Option<Expr> {
        let at = range(method);
        method.value.body.as_ref()?;
        let binding = match method.kind {
            MethodDefinitionKind::Set => return None,
            MethodDefinitionKind::Constructor => {
                let constructor = self.constructor(&method.value, has_parent);
                return Some(set(OWN_CLASS, Key::Fixed(Identifier::new(CONSTRUCTOR, at)), constructor, at));
            }
            MethodDefinitionKind::Get => Binding::Getter,
            MethodDefinitionKind::Method if method.r#static => Binding::ClassMethod,
            MethodDefinitionKind::Method => Binding::Method,
        };
        Some(set(OWN_CLASS, self.key(&method.key), self.function(&method.value, binding), at))
    }

    /// With a parent, the fields are set by the call of `super`.
    fn constructor(&mut self, function: &ast::Function<'_>, has_parent: bool) -> Expr {
        let at = range(&*function.params);
        let properties = function.params.items.iter().filter(|parameter| parameter.has_modifier());
        let names =
            properties.filter_map(|parameter| parameter.pattern.get_binding_identifier()).map(identifier);
        let kept = |name: Identifier| {
            let value = Expr::name(name.name.clone(), name.range);
            set("this", Key::Fixed(name), value, at)
        };
        let mut prologue: Vec<_> = names.map(kept).collect();
        if !has_parent {
            let parent = Expr::builtin("%super", [Expr::name(OWN_CLASS, at), Expr::name("this", at)], at);
            prologue.push(parent.call([], at));
        }
        self.function_after(prologue, function, Binding::Method)
    }

    fn field(&mut self, field: &ast::PropertyDefinition<'_>) -> Option<Field> {
        let Key::Fixed(name) = self.key(&field.key) else { return None };
        Some(Field {
            range: range(field),
            name,
            annotation: self.annotation(field.type_annotation.as_deref()),
            default: field.value.as_ref().map(|value| self.expression(value)),
            doc: None,
            attributes: Vec::new(),
        })
    }

    pub fn enumeration(&mut self, declaration: &TSEnumDeclaration<'_>) -> Expr {
        let (mut body, mut names) = (Vec::new(), Vec::<Identifier>::new());
        for member in &declaration.body.members {
            let at = range(&member.id);
            let number = |number| ExprKind::Number(number).at(at);
            let value = match (&member.initializer, names.last()) {
                (Some(initializer), _) => self.expression(initializer),
                (None, Some(last)) => {
                    Expr::operation(Operator::Add, Expr::name(last.name.clone(), at), number(1.0), at)
                }
                (None, None) => number(0.0),
            };
            let name = Identifier::new(member.id.static_name().as_str(), at);
            body.push(Expr::declare(name.clone(), value, at));
            names.push(name);
        }
        body.push(record_of_names(names, range(declaration)));
        Expr::block(body, true, range(declaration))
    }

    /// `None` for one that has only types, and so does not exist at run time.
    pub fn namespace(&mut self, namespace: &TSNamespaceDeclaration<'_>) -> Option<Expr> {
        let at = range(namespace);
        let (mut body, names) = match &namespace.body {
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                let name = identifier(&inner.id);
                (vec![Expr::declare(name.clone(), self.namespace(inner)?, at)], vec![name])
            }
            TSNamespaceDeclarationBody::TSModuleBlock(block) => {
                let exported = block.body.iter().flat_map(|statement| match statement {
                    Statement::ExportDeclaration(export) => declared_names(&export.declaration),
                    _ => Vec::new(),
                });
                (self.statements(&block.body), exported.collect())
            }
        };
        (!body.is_empty()).then(|| {
            body.push(record_of_names(names, at));
            Expr::block(body, true, at)
        })
    }
}

fn is_definition(class: &ast::Class<'_>) -> bool {
    let has = |wanted: &[&str]| {
        class.body.body.iter().filter_map(|element| element.static_name()).any(|key| wanted.contains(&&*key))
    };
    !class.r#abstract && has(&["description"]) && (has(SCHEMA_KEYS) || class.heritage.is_some())
}

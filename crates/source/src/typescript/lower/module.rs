//! Imports and exports, for ES modules and CommonJS.

use oxc_ast::ast::{
    Declaration, ExportDefaultDeclarationKind, ImportDeclaration, ImportDeclarationSpecifier, Statement,
};
use rustc_hash::FxHashMap;

use super::pattern::identifier;
use super::{Lowering, range, record, record_of_names};
use crate::ir::{Expr, ExprKind, Identifier, Import, Key, Name, Pattern, Range};

/// The name that `export default` binds, which no identifier can spell.
pub const DEFAULT: &str = "default";

#[derive(Default)]
pub struct Exports {
    pub format: Format,
    pub named: FxHashMap<Name, Export>,
    /// What `export type` passes on. It may be a class, which an annotation can then name.
    pub types: FxHashMap<Name, Export>,
    /// The specifiers of `export * from`.
    pub stars: Vec<Name>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    Standard,
    /// Its value is `module.exports`.
    CommonJs,
    /// Its value is bound to [`DEFAULT`].
    Json,
    #[default]
    Unreadable,
}

#[derive(Clone)]
pub enum Export {
    Local(Name),
    From(Import),
}

impl Lowering {
    pub fn module(&mut self, statements: &[Statement<'_>]) -> (Vec<Expr>, Exports) {
        let (mut body, mut exports) =
            (Vec::new(), Exports { format: Format::CommonJs, ..Exports::default() });
        if statements.iter().any(Statement::is_module_declaration)
            && !statements.iter().any(|statement| matches!(statement, Statement::TSExportAssignment(_)))
        {
            exports.format = Format::Standard;
        } else {
            let (own, module) = (Range::default(), Range::new(0, 1));
            let name = Identifier::new("exports", own);
            body.push(Expr::declare(name.clone(), record(Vec::new(), own), own));
            body.push(Expr::declare(
                Identifier::new("module", own),
                record_of_names(vec![name], module),
                own,
            ));
        }
        let mut effects = Vec::new();
        for statement in statements {
            match statement {
                Statement::ImportDeclaration(it) if it.specifiers.is_none() => {
                    effects.push(Expr::import(it.source.value.as_str(), None, range(&it.source)));
                }
                Statement::ImportDeclaration(it) => body.extend(imported_names(it)),
                _ => exports.add(statement),
            }
        }
        let mut own = self.statements(statements);
        body.extend(self.hoisted_variables(["exports", "module"].into_iter()));
        // A module that imports this one back may call its functions.
        let is_function = |it: &&Expr| matches!(&it.kind, ExprKind::Assign(_, it) if matches!(it.kind, ExprKind::Function(_)));
        let functions = own.iter().take_while(is_function).count();
        body.extend(own.drain(..functions).chain(effects));
        own.into_iter().for_each(|statement| deferred_require(statement, &mut body));
        (body, exports)
    }
}

/// A module that is one value.
pub fn data(value: Expr) -> (Vec<Expr>, Exports) {
    let at = value.range;
    (
        vec![Expr::declare(Identifier::new(DEFAULT, at), value, at)],
        Exports { format: Format::Json, ..Exports::default() },
    )
}

fn imported_names(import: &ImportDeclaration<'_>) -> impl Iterator<Item = Expr> {
    import.specifiers.iter().flatten().map(|item| {
        let name = match item {
            ImportDeclarationSpecifier::ImportSpecifier(named) => Some(named.imported.name().as_str().into()),
            ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some(DEFAULT.into()),
            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
        };
        let value = Expr::import(import.source.value.as_str(), name, range(&import.source));
        Expr::declare(identifier(item.local()), value.lazy(), range(item))
    })
}

/// Makes `const { a } = require("b")` wait until `a` is read, as an import does.
fn deferred_require(statement: Expr, body: &mut Vec<Expr>) {
    let ExprKind::Assign(pattern, value) = &statement.kind else { return body.push(statement) };
    let (ExprKind::Import(_), at) = (&value.kind, statement.range) else { return body.push(statement) };
    let part = |(key, part): &(Key, Pattern)| {
        let (Key::Fixed(key), Pattern::Declare(name)) = (key, part) else { return None };
        Some(Expr::declare(name.clone(), (**value).clone().member(key.clone(), at).lazy(), at))
    };
    let deferred = match &**pattern {
        Pattern::Declare(name) => Some(vec![Expr::declare(name.clone(), (**value).clone().lazy(), at)]),
        Pattern::Record(parts) => parts.iter().map(part).collect(),
        _ => None,
    };
    body.extend(deferred.unwrap_or_else(|| vec![statement]));
}

/// The values that a declaration binds.
pub fn declared_names(declaration: &Declaration<'_>) -> Vec<Identifier> {
    match declaration {
        _ if declaration.declare() => Vec::new(),
        Declaration::VariableDeclaration(variables) => variables
            .declarations
            .iter()
            .flat_map(|it| it.id.get_binding_identifiers())
            .map(identifier)
            .collect(),
        Declaration::TSNamespaceDeclaration(namespace) => vec![identifier(&namespace.id)],
        Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => Vec::new(),
        _ => declaration.id().map(identifier).into_iter().collect(),
    }
}

impl Exports {
    fn add(&mut self, statement: &Statement<'_>) {
        let from = |source: &str, name: Option<&str>| {
            Export::From(Import { specifier: source.into(), name: name.map(Name::from) })
        };
        match statement {
            Statement::ExportDeclaration(export) => {
                let names = declared_names(&export.declaration).into_iter();
                self.named.extend(names.map(|it| (it.name.clone(), Export::Local(it.name))));
            }
            Statement::ExportNamedDeclaration(export) => {
                for item in &export.specifiers {
                    let table = self.table(export.export_kind.is_value() && item.export_kind.is_value());
                    let local = Export::Local(item.local.name().as_str().into());
                    table.insert(item.exported.name().as_str().into(), local);
                }
            }
            Statement::ExportFromDeclaration(export) => {
                for item in &export.specifiers {
                    let table = self.table(export.export_kind.is_value() && item.export_kind.is_value());
                    let source = from(export.source.value.as_str(), Some(item.local.name().as_str()));
                    table.insert(item.exported.name().as_str().into(), source);
                }
            }
            Statement::ExportAllDeclaration(export) if export.export_kind.is_value() => {
                let specifier = export.source.value.as_str();
                match &export.exported {
                    Some(name) => _ = self.named.insert(name.name().as_str().into(), from(specifier, None)),
                    None => self.stars.push(specifier.into()),
                }
            }
            Statement::ExportDefaultDeclaration(export) => {
                let name = match &export.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
                    ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
                    ExportDefaultDeclarationKind::TSInterfaceDeclaration(_) => return,
                    _ => None,
                };
                let name = name.map_or(DEFAULT, |name| name.name.as_str());
                self.named.insert(DEFAULT.into(), Export::Local(name.into()));
            }
            _ => {}
        }
    }

    fn table(&mut self, is_value: bool) -> &mut FxHashMap<Name, Export> {
        if is_value { &mut self.named } else { &mut self.types }
    }
}

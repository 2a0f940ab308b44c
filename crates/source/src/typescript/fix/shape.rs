//! Which keys a project's own types allow, since TypeScript refuses any other in a literal.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, FormalParameters, TSSignature, TSType, TSTypeAnnotation, TSTypeName};
use oxc_ast_visit::Visit;
use rustc_hash::FxHashMap;
use toolvet_core::{Project, SourceFile};

use super::outline::parse;

/// How many names of types are followed for one key, which also ends a cycle.
const MAX_LOOKUPS: usize = 64;

/// A type, as far as its keys go. An array has the shape of its items.
#[derive(Clone)]
pub enum Shape {
    /// One that allows any key, or that is not understood.
    Open,
    /// Each key with its value; `None` is an index signature.
    Object(Vec<(Option<String>, Shape)>),
    /// A union, an intersection or an interface with its bases: a key of any part is allowed.
    Parts(Vec<Shape>),
    Named(String),
    /// That of a function's parameter, by position.
    Parameter(String, usize),
}

impl Shape {
    pub fn of(written: &TSType<'_>) -> Self {
        match written {
            TSType::TSTypeLiteral(it) => Self::object(&it.members),
            TSType::TSArrayType(it) => Self::of(&it.element_type),
            TSType::TSParenthesizedType(it) => Self::of(&it.type_annotation),
            TSType::TSTypeOperatorType(it) => Self::of(&it.type_annotation),
            TSType::TSUnionType(it) => Self::Parts(it.types.iter().map(Self::of).collect()),
            TSType::TSIntersectionType(it) => Self::Parts(it.types.iter().map(Self::of).collect()),
            TSType::TSUndefinedKeyword(_) | TSType::TSNullKeyword(_) => Self::Parts(Vec::new()),
            TSType::TSTypeReference(it) => {
                let last = it.type_arguments.as_ref().and_then(|it| it.params.last()).map(Self::of);
                match (Self::named(&it.type_name), last) {
                    (Self::Named(name), Some(value)) if name == "Record" => Self::Object(vec![(None, value)]),
                    (Self::Named(name), Some(inner))
                        if ["Array", "ReadonlyArray", "Promise", "Readonly", "Partial"].contains(&&*name) =>
                    {
                        inner
                    }
                    (named, _) => named,
                }
            }
            _ => Self::Open,
        }
    }

    fn named(name: &TSTypeName<'_>) -> Self {
        match name {
            TSTypeName::IdentifierReference(it) => Self::Named(it.name.to_string()),
            _ => Self::Open,
        }
    }

    fn annotated(annotation: Option<&TSTypeAnnotation<'_>>) -> Self {
        annotation.map_or(Self::Open, |it| Self::of(&it.type_annotation))
    }

    fn object(members: &[TSSignature<'_>]) -> Self {
        let members = members.iter().filter_map(|member| match member {
            TSSignature::TSPropertySignature(it) => Some((
                Some(it.key.static_name()?.into_owned()),
                Self::annotated(it.type_annotation.as_deref()),
            )),
            TSSignature::TSIndexSignature(it) => Some((None, Self::of(&it.type_annotation.type_annotation))),
            _ => None,
        });
        Some(members.collect::<Vec<_>>()).filter(|it| !it.is_empty()).map_or(Self::Open, Self::Object)
    }
}

/// What one file declares and imports.
#[derive(Default)]
struct Declared {
    /// A type under its name, and a function's parameter under its name and position.
    shapes: FxHashMap<(String, Option<usize>), Shape>,
    /// The names that come from another package, whose types are not read.
    foreign: Vec<String>,
}

impl Declared {
    fn note_parameters(&mut self, function: &str, parameters: &FormalParameters<'_>) {
        for (position, parameter) in parameters.items.iter().enumerate() {
            let shape = Shape::annotated(parameter.type_annotation.as_deref());
            self.shapes.insert((function.into(), Some(position)), shape);
        }
    }
}

impl<'a> Visit<'a> for Declared {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::TSInterfaceDeclaration(it) => {
                let bases = it.extends.iter().map(|base| Shape::named(&base.type_name));
                let own = (!it.body.body.is_empty()).then(|| Shape::object(&it.body.body));
                self.shapes.insert((it.id.name.to_string(), None), Shape::Parts(bases.chain(own).collect()));
            }
            AstKind::TSTypeAliasDeclaration(it) => {
                self.shapes.insert((it.id.name.to_string(), None), Shape::of(&it.type_annotation));
            }
            AstKind::Function(it) => {
                it.id.iter().for_each(|id| self.note_parameters(id.name.as_str(), &it.params))
            }
            AstKind::VariableDeclarator(it) => {
                if let (Some(name), Some(Expression::ArrowFunctionExpression(arrow))) =
                    (it.id.get_identifier_name(), &it.init)
                {
                    self.note_parameters(name.as_str(), &arrow.params);
                }
            }
            AstKind::ImportDeclaration(it) if it.source.value.starts_with("@modelcontextprotocol/") => {
                self.foreign.extend(it.specifiers.iter().flatten().map(|it| it.local().name.to_string()));
            }
            _ => {}
        }
    }
}

pub struct Types<'p> {
    project: &'p dyn Project,
    files: FxHashMap<PathBuf, Rc<Declared>>,
    /// The first file of the project that declares each name.
    homes: FxHashMap<(String, Option<usize>), Option<Arc<SourceFile>>>,
    lookups: usize,
}

impl<'p> Types<'p> {
    pub fn new(project: &'p dyn Project) -> Self {
        Self { project, files: FxHashMap::default(), homes: FxHashMap::default(), lookups: 0 }
    }

    /// Whether `shape`, as written in `file`, has the key at the end of `path`.
    pub fn allows(&mut self, shape: &Shape, path: &[String], file: &Arc<SourceFile>) -> bool {
        self.lookups = 0;
        self.has(shape, path, file)
    }

    fn has(&mut self, shape: &Shape, path: &[String], file: &Arc<SourceFile>) -> bool {
        let Some((key, rest)) = path.split_first() else { return true };
        let name = match shape {
            Shape::Open => return true,
            Shape::Object(members) => {
                let mut fitting = members.iter().filter(|it| it.0.as_ref().is_none_or(|own| own == key));
                return fitting.any(|(_, value)| self.has(value, rest, file));
            }
            Shape::Parts(parts) => return parts.iter().any(|part| self.has(part, path, file)),
            Shape::Named(name) => (name.clone(), None),
            Shape::Parameter(function, position) => (function.clone(), Some(*position)),
        };
        self.lookups += 1;
        let Some(home) = self.home(&name, file).filter(|_| self.lookups < MAX_LOOKUPS) else { return true };
        self.declared(&home).shapes.get(&name).is_none_or(|shape| self.has(shape, path, &home))
    }

    fn home(&mut self, name: &(String, Option<usize>), user: &Arc<SourceFile>) -> Option<Arc<SourceFile>> {
        let own = self.declared(user);
        if own.shapes.contains_key(name) || own.foreign.contains(&name.0) {
            return Some(Arc::clone(user));
        }
        if !self.homes.contains_key(name) {
            let starts =
                ["interface ", "type ", "function ", "const "].map(|start| format!("{start}{}", name.0));
            let mut files = self.project.mentioning(&name.0).into_iter();
            let home = files.find(|file| {
                starts.iter().any(|start| file.text().contains(start))
                    && self.declared(file).shapes.contains_key(name)
            });
            self.homes.insert(name.clone(), home);
        }
        self.homes.get(name)?.clone()
    }

    fn declared(&mut self, file: &SourceFile) -> Rc<Declared> {
        let scan = || {
            let (allocator, mut declared) = (Allocator::new(), Declared::default());
            parse(&allocator, file).inspect(|program| declared.visit_program(program));
            Rc::new(declared)
        };
        Rc::clone(self.files.entry(file.path().into()).or_insert_with(scan))
    }
}

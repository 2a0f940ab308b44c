//! Rust to the IR. Items are lazy, and those of an `impl` are declared as `%Type.name`. `Some(x)` and
//! `Ok(x)` are `x`, `None` is null, and returning an `Err` is throwing.

mod expression;
mod macros;
mod pattern;

use std::sync::Arc;

use toolvet_core::SourceFile;
use tree_sitter::Node;

use crate::compiled::{Tree, children, field};
use crate::ir::{
    Binding, Class, Expr, ExprKind, Field, Function, Identifier, List, ListShape, Module, Name, Parameter,
    ParameterKind, Pattern, Range, Receiver,
};

/// Marks a class that is an enum, whose fields are its variants.
pub const ENUM: &str = "%enum";
/// What a glob import is declared as, with a number.
pub const GLOB: &str = "%glob";

#[derive(Clone, Copy)]
struct Lowering<'t> {
    tree: &'t Tree<'t>,
    /// What `Self` is.
    owner: Option<&'t str>,
    /// In an attribute, `name = value` is a named argument.
    is_attribute: bool,
}

/// An item, a field or a variant, with what is written above it.
struct Annotated<'n> {
    node: Node<'n>,
    attributes: Vec<Node<'n>>,
    docs: Vec<Node<'n>>,
}

fn language() -> tree_sitter::Language {
    tree_sitter_rust::LANGUAGE.into()
}

pub fn module(file: Arc<SourceFile>) -> Module {
    let Some(tree) = Tree::parse(&language(), file.text()) else {
        return Module::new(Arc::clone(&file), Vec::new(), &|_| None);
    };
    let (mut body, mut registrations) = (Vec::new(), Vec::new());
    Lowering { tree: &tree, owner: None, is_attribute: false }.items(
        tree.syntax.root_node(),
        &mut body,
        &mut registrations,
    );
    body.append(&mut registrations);
    tree.into_module(&file, body, &super::tools::rank)
}

fn annotated(list: Node<'_>) -> Vec<Annotated<'_>> {
    let (mut all, mut attributes, mut docs) = (Vec::new(), Vec::new(), Vec::new());
    for node in list.named_children(&mut list.walk()) {
        match node.kind() {
            "attribute_item" => attributes.extend(node.named_child(0)),
            "line_comment" | "block_comment" => docs.extend(field(node, "outer").and(field(node, "doc"))),
            "visibility_modifier" => {}
            _ => all.push(Annotated {
                node,
                attributes: std::mem::take(&mut attributes),
                docs: std::mem::take(&mut docs),
            }),
        }
    }
    all
}

fn list_of(items: Vec<Expr>, shape: ListShape, range: Range) -> Expr {
    ExprKind::List(Arc::new(List { range, items: items.into_iter().map(Into::into).collect(), shape }))
        .at(range)
}

impl<'t> Lowering<'t> {
    fn items(self, list: Node<'_>, body: &mut Vec<Expr>, registrations: &mut Vec<Expr>) {
        for item in annotated(list) {
            let (node, range) = (item.node, self.tree.range(item.node));
            let names: Vec<&str> = item.attributes.iter().map(|&it| self.tree.text(it)).collect();
            if names.iter().any(|it| {
                it.starts_with("cfg(test") || it.starts_with("cfg(all(test") || it.ends_with("test")
            }) {
                continue;
            }
            let value = match node.kind() {
                "mod_item" | "impl_item" | "ERROR" => {
                    let owner = field(node, "type")
                        .map(|it| self.tree.text(it).split('<').next().unwrap_or_default());
                    let inner = Self { owner: owner.and_then(|it| it.rsplit("::").next()), ..self };
                    let items = field(node, "body").or(node.is_error().then_some(node));
                    self.tree.nested(node, || items.map(|it| inner.items(it, body, registrations)).and(None));
                    continue;
                }
                "use_declaration" => {
                    field(node, "argument").into_iter().for_each(|it| self.imports(it, "", body));
                    continue;
                }
                "function_item" => self.function(&item),
                "struct_item" | "enum_item" => self.class(&item, node.kind() == "enum_item").lazy(),
                "const_item" | "static_item" if let Some(value) = field(node, "value") => {
                    self.expr(value).lazy()
                }
                "type_item" if let Some(kind) = field(node, "type") => self.expr(kind).lazy(),
                _ => continue,
            };
            let Some(mut name) = field(node, "name").map(|name| self.tree.identifier(name)) else { continue };
            if let Some(owner) = self.owner {
                name.name = format!("%{owner}.{}", name.name).into();
            }
            if names.iter().any(|it| {
                matches!(
                    it.split('(').next().and_then(|it| it.rsplit("::").next()),
                    Some("tool" | "mcp_tool")
                )
            }) {
                let owner = self.owner.map(|owner| Expr::name(owner, name.range));
                registrations.push(Expr::builtin(
                    "%tool",
                    [Expr::name(name.name.clone(), name.range)].into_iter().chain(owner),
                    name.range,
                ));
            }
            body.push(Expr::declare(name, value, range));
        }
    }

    fn imports(self, node: Node<'_>, prefix: &str, body: &mut Vec<Expr>) {
        let range = self.tree.range(node);
        let whole = |node: Node<'_>| {
            [prefix, self.tree.text(node)]
                .into_iter()
                .filter(|it| !it.is_empty())
                .collect::<Vec<_>>()
                .join("::")
        };
        let (path, alias) = match node.kind() {
            "use_list" | "scoped_use_list" => {
                let (prefix, parts) = (
                    field(node, "path").map_or(prefix.into(), whole),
                    children(field(node, "list").unwrap_or(node)),
                );
                parts.into_iter().for_each(|part| {
                    _ = self.tree.nested(part, || {
                        self.imports(part, &prefix, body);
                        None
                    })
                });
                return;
            }
            "use_as_clause" => (
                field(node, "path").map(whole).unwrap_or_default(),
                field(node, "alias").map(|it| self.tree.text(it).into()),
            ),
            "use_wildcard" => {
                (whole(node).trim_end_matches("::*").into(), Some(format!("{GLOB}{}", body.len())))
            }
            _ => (whole(node).trim_end_matches("::self").into(), None),
        };
        let name = alias.unwrap_or_else(|| path.rsplit("::").next().unwrap_or_default().into());
        body.push(Expr::declare(Identifier::new(name, range), Expr::import(path, None, range).lazy(), range));
    }

    /// Each line of a doc comment, as it is written.
    fn doc(self, item: &Annotated<'_>) -> Option<Expr> {
        let lines = item.docs.iter().map(|&line| {
            let (text, start) =
                (self.tree.text(line).trim_end_matches(['\r', '\n']), self.tree.range(line).start);
            Expr::word(text, Range::new(start, start + text.len() as u32))
        });
        let range =
            Range::new(self.tree.range(*item.docs.first()?).start, self.tree.range(*item.docs.last()?).end);
        Some(list_of(lines.collect(), ListShape::List, range))
    }

    /// Only those that shape a tool are parsed.
    fn attributes(self, item: &Annotated<'_>) -> Vec<Expr> {
        const READ: &[&str] =
            &["tool", "mcp_tool", "serde", "schemars", "json_schema", "validate", "garde", "derive"];
        let own = Self { is_attribute: true, ..self };
        let is_read = |node: &&Node<'_>| {
            self.tree
                .text(**node)
                .split('(')
                .next()
                .and_then(|it| it.rsplit("::").next())
                .is_some_and(|it| READ.contains(&it))
        };
        item.attributes
            .iter()
            .filter(is_read)
            .filter_map(|&it| own.reparsed(it, it)?.pop())
            .map(|it| it.value)
            .collect()
    }

    fn class(self, item: &Annotated<'_>, is_enum: bool) -> Expr {
        let (node, range) = (item.node, self.tree.range(item.node));
        let parts = field(node, "body").map(annotated).unwrap_or_default();
        let fields = parts.iter().enumerate().map(|(index, part)| {
            let own = self.tree.range(part.node);
            let annotation = match part.node.kind() {
                "enum_variant" => field(part.node, "body").map(|_| {
                    self.class(&Annotated { attributes: Vec::new(), docs: Vec::new(), ..*part }, false)
                }),
                "field_declaration" => field(part.node, "type").map(|kind| self.expr(kind)),
                _ => Some(self.expr(part.node)),
            };
            let name = field(part.node, "name")
                .filter(|_| matches!(part.node.kind(), "enum_variant" | "field_declaration"));
            let name =
                name.map_or(Identifier::new(index.to_string(), own), |name| self.tree.identifier(name));
            Field {
                range: own,
                name,
                annotation,
                default: None,
                doc: self.doc(part),
                attributes: self.attributes(part),
            }
        });
        let mut attributes = self.attributes(item);
        attributes.extend(is_enum.then(|| ExprKind::Builtin(ENUM).at(range)));
        let (name, (bases, body)) =
            (field(node, "name").map(|name| self.tree.identifier(name)), Default::default());
        let class = Class {
            range,
            name,
            bases,
            body,
            body_declares_members: false,
            fields: fields.collect(),
            doc: self.doc(item),
            attributes,
        };
        ExprKind::Class(Arc::new(class)).at(range)
    }

    /// A function or a closure.
    fn function(self, item: &Annotated<'_>) -> Expr {
        let (node, range) = (item.node, self.tree.range(item.node));
        let (mut parameters, mut body, mut receiver) = (Vec::new(), Vec::new(), Receiver::None);
        for (index, part) in
            field(node, "parameters").map(annotated).unwrap_or_default().into_iter().enumerate()
        {
            let (written, own) =
                (field(part.node, "pattern").unwrap_or(part.node), self.tree.range(part.node));
            if matches!(written.kind(), "self" | "self_parameter") {
                receiver = Receiver::Named("self".into());
                continue;
            }
            let name: Name = if written.kind() == "identifier" {
                self.tree.identifier(written).name
            } else {
                format!("%{index}").into()
            };
            if name.starts_with('%') {
                self.matched(written, &Expr::name(name.clone(), own), &mut body);
            }
            let (pattern, annotation) = (
                Pattern::Declare(Identifier::new(name, own)),
                field(part.node, "type").map(|it| self.expr(it)),
            );
            parameters.push(Parameter {
                range: own,
                pattern,
                kind: ParameterKind::Plain,
                annotation,
                default: None,
            });
        }
        let code = field(node, "body")
            .map(|it| if node.kind() == "function_item" { self.result(it) } else { self.expr(it) });
        let whole = code.as_ref().map_or(range, |code| code.range);
        body.extend(code);
        let function = Function {
            range,
            name: field(node, "name").map(|name| self.tree.identifier(name)),
            parameters,
            brackets: field(node, "parameters").map_or(range, |list| self.tree.range(list)),
            returns: field(node, "return_type").map(|kind| self.expr(kind)),
            body: Expr::block(body, false, whole),
            receiver,
            binding: Binding::Method,
            is_generator: false,
            doc: self.doc(item),
            attributes: self.attributes(item),
        };
        ExprKind::Function(Arc::new(function)).at(range)
    }
}

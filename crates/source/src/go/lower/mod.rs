//! Go to the IR. Everything at the top of a file is lazy, since its order does not matter. A method
//! is declared as `%Type.name`, and a type is a class or a call of a builtin such as `%slice`.

mod expression;
mod statement;

use std::cell::RefCell;
use std::sync::Arc;

use toolvet_core::SourceFile;
use tree_sitter::Node;

use crate::compiled::{Tree, children, field, unescaped};
use crate::ir::{
    Binding, Class, Expr, ExprKind, Field, Function, Identifier, Module, Name, Parameter, ParameterKind,
    Pattern, Range, Receiver,
};

/// The named argument that holds the types given to a generic function.
pub const TYPES: &str = "%types";
/// Marks a field that is embedded.
pub const EMBEDDED: &str = "%embedded";

struct Lowering<'t> {
    tree: &'t Tree<'t>,
    /// The named results of each function that is being lowered.
    results: RefCell<Vec<Vec<Identifier>>>,
    /// For each loop or switch around, the label that a plain `break` needs.
    breaks: RefCell<Vec<Option<Name>>>,
}

pub fn module(file: Arc<SourceFile>) -> Module {
    let Some(tree) = Tree::parse(&tree_sitter_go::LANGUAGE.into(), file.text()) else {
        return Module::new(Arc::clone(&file), Vec::new(), &|_| None);
    };
    let (lowering, mut body) =
        (Lowering { tree: &tree, results: RefCell::default(), breaks: RefCell::default() }, Vec::new());
    let mut waiting = children(tree.syntax.root_node());
    waiting.reverse();
    while let Some(node) = waiting.pop() {
        if node.is_error() {
            waiting.extend(children(node).into_iter().rev());
        }
        lowering.top(node, &mut body);
    }
    drop(lowering);
    tree.into_module(&file, body, &super::sdk::rank)
}

impl Lowering<'_> {
    fn top(&self, node: Node<'_>, body: &mut Vec<Expr>) {
        let range = self.tree.range(node);
        match node.kind() {
            "import_declaration" => body.extend(specs(node).into_iter().filter_map(|spec| self.import(spec))),
            "function_declaration" | "method_declaration" => {
                let Some(mut name) = field(node, "name").map(|name| self.tree.identifier(name)) else {
                    return;
                };
                if let Some(owner) =
                    field(node, "receiver").and_then(|list| field(*children(list).first()?, "type"))
                {
                    let owner = self
                        .tree
                        .text(owner)
                        .trim_start_matches(['*', '(', ' '])
                        .split('[')
                        .next()
                        .unwrap_or_default();
                    name.name = format!("%{owner}.{}", name.name).into();
                }
                body.push(Expr::declare(name, self.function(node), range));
            }
            _ => body.extend(
                self.declarations(node)
                    .into_iter()
                    .map(|(name, value, range)| Expr::declare(name, value.lazy(), range)),
            ),
        }
    }

    fn import(&self, spec: Node<'_>) -> Option<Expr> {
        let (path, range) =
            (self.tree.text(field(spec, "path")?).trim_matches(['"', '`']), self.tree.range(spec));
        let is_version = |part: &str| part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
        let own = path.rsplit('/').find(|part| !is_version(part))?;
        let own = own.trim_start_matches("go-").trim_end_matches("-go").split('.').next()?;
        let name = field(spec, "name").map_or(own, |name| self.tree.text(name));
        Some(Expr::declare(Identifier::new(name, range), Expr::import(path, None, range).lazy(), range))
    }

    /// What a `const`, `var` or `type` declares.
    fn declarations(&self, node: Node<'_>) -> Vec<(Identifier, Expr, Range)> {
        let mut declared = Vec::new();
        if !matches!(node.kind(), "const_declaration" | "var_declaration" | "type_declaration") {
            return declared;
        }
        for spec in specs(node) {
            let (range, kind) = (self.tree.range(spec), field(spec, "type"));
            let values = field(spec, "value").map(children).unwrap_or_default();
            let names: Vec<_> =
                spec.children_by_field_name("name", &mut spec.walk()).filter(Node::is_named).collect();
            for (index, &name) in names.iter().enumerate() {
                let name = self.tree.identifier(name);
                let value = match (&values[..], kind) {
                    (_, Some(kind)) if node.kind() == "type_declaration" => self.named_type(kind, &name),
                    ([], Some(kind)) => Expr::builtin("%zero", [self.expr(kind)], range),
                    ([call], _) if names.len() > 1 => ExprKind::Index(Box::new([
                        self.expr(*call),
                        ExprKind::Number(index as f64).at(range),
                    ]))
                    .at(range),
                    _ => values
                        .get(index)
                        .map_or(ExprKind::Opaque(Vec::new()).at(range), |&value| self.expr(value)),
                };
                declared.push((name, value, range));
            }
        }
        declared
    }

    fn named_type(&self, kind: Node<'_>, name: &Identifier) -> Expr {
        if kind.kind() == "struct_type" { self.structure(kind, Some(name.clone())) } else { self.expr(kind) }
    }

    fn structure(&self, node: Node<'_>, name: Option<Identifier>) -> Expr {
        let (range, mut fields) = (self.tree.range(node), Vec::new());
        for declaration in children(node).into_iter().flat_map(children) {
            let Some(kind) = field(declaration, "type") else { continue };
            let mut attributes: Vec<Expr> =
                field(declaration, "tag").map(|tag| self.expr(tag)).into_iter().collect();
            let mut cursor = declaration.walk();
            let mut names: Vec<_> =
                declaration.children_by_field_name("name", &mut cursor).filter(Node::is_named).collect();
            if names.is_empty() {
                names.push(field(kind, "name").or(field(kind, "type")).unwrap_or(kind));
                attributes.push(ExprKind::Builtin(EMBEDDED).at(range));
            }
            fields.extend(names.into_iter().map(|name| Field {
                range: self.tree.range(declaration),
                name: self.tree.identifier(name),
                annotation: Some(self.expr(kind)),
                default: None,
                doc: None,
                attributes: attributes.clone(),
            }));
        }
        let (bases, body, attributes) = Default::default();
        let class =
            Class { range, name, bases, body, body_declares_members: false, fields, doc: None, attributes };
        ExprKind::Class(Arc::new(class)).at(range)
    }

    fn function(&self, node: Node<'_>) -> Expr {
        let (range, list) = (self.tree.range(node), field(node, "parameters"));
        let mut parameters = list.map(|list| self.parameters(list)).unwrap_or_default();
        let (result, mut body) = (field(node, "result"), Vec::new());
        let results = result.filter(|it| it.kind() == "parameter_list").map(|list| self.parameters(list));
        if let Some(generics) = field(node, "type_parameters") {
            let names = self.parameters(generics).into_iter().map(|it| it.pattern).collect();
            let (pattern, kind) = (Pattern::Declare(Identifier::new(TYPES, range)), ParameterKind::NamedOnly);
            parameters.push(Parameter { range, pattern, kind, annotation: None, default: None });
            body.push(Expr::assign(Pattern::List(names, None), Expr::name(TYPES, range), range));
        }
        let named = results.iter().flatten().filter_map(|it| it.name().cloned().zip(it.annotation.clone()));
        body.extend(
            named
                .clone()
                .map(|(name, kind)| Expr::declare(name, Expr::builtin("%zero", [kind], range), range)),
        );
        self.results.borrow_mut().push(named.map(|(name, _)| name).collect());
        body.extend(field(node, "body").map(|block| self.statement(block)));
        body.push(ExprKind::Undefined.at(Range::new(range.end.saturating_sub(1), range.end)));
        self.results.borrow_mut().pop();
        let owner = field(node, "receiver").and_then(|list| self.parameters(list).into_iter().next());
        let receiver = owner.as_ref().and_then(|owner| owner.name().cloned());
        let returns = match results {
            Some(results) => Some(tuple(results.into_iter().filter_map(|it| it.annotation).collect(), range)),
            None => result.map(|kind| self.expr(kind)),
        };
        let function = Function {
            range,
            name: field(node, "name").map(|name| self.tree.identifier(name)),
            parameters,
            brackets: list.map_or(range, |list| self.tree.range(list)),
            returns,
            body: Expr::block(body, false, range),
            receiver: receiver.map_or(Receiver::None, |name| Receiver::Named(name.name)),
            binding: Binding::Method,
            is_generator: false,
            doc: None,
            attributes: owner.and_then(|owner| owner.annotation).into_iter().collect(),
        };
        ExprKind::Function(Arc::new(function)).at(range)
    }

    fn parameters(&self, list: Node<'_>) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for node in children(list) {
            let is_rest = node.kind() == "variadic_parameter_declaration";
            let mut cursor = node.walk();
            let names = node.children_by_field_name("name", &mut cursor).filter(Node::is_named);
            let mut patterns: Vec<_> = names.map(|name| self.declared(name)).collect();
            patterns.extend(patterns.is_empty().then_some(Pattern::Ignore));
            parameters.extend(patterns.into_iter().map(|pattern| Parameter {
                range: self.tree.range(node),
                pattern,
                kind: if is_rest { ParameterKind::Rest } else { ParameterKind::Plain },
                annotation: field(node, "type").filter(|_| !is_rest).map(|kind| self.expr(kind)),
                default: None,
            }));
        }
        parameters
    }

    fn declared(&self, name: Node<'_>) -> Pattern {
        if self.tree.text(name) == "_" {
            Pattern::Ignore
        } else {
            Pattern::Declare(self.tree.identifier(name))
        }
    }

    fn string(&self, node: Node<'_>) -> Option<Expr> {
        let (written, range) = (self.tree.text(node), self.tree.range(node));
        let contents = written.get(1..written.len().checked_sub(1)?)?;
        let value = if written.starts_with('`') { contents.replace('\r', "") } else { unescaped(contents) };
        Some(ExprKind::Text(value.into(), Range::new(range.start + 1, range.end - 1)).at(range))
    }
}

/// The specifications of a declaration, in brackets or not.
fn specs(declaration: Node<'_>) -> Vec<Node<'_>> {
    children(declaration)
        .into_iter()
        .flat_map(|it| if it.kind().ends_with("_list") { children(it) } else { vec![it] })
        .collect()
}

fn tuple(values: Vec<Expr>, range: Range) -> Expr {
    let items = values.into_iter().map(Into::into).collect();
    ExprKind::List(Arc::new(crate::ir::List { range, items, shape: crate::ir::ListShape::Tuple })).at(range)
}

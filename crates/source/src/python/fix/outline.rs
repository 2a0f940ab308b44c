//! A file's names, uses and comments, from a parse of its own.

use std::ops::Range;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Pattern, PySourceType, Stmt, StmtImportFrom};
use ruff_text_size::Ranged;
use toolvet_core::SourceFile;

use crate::edit::outline::{Comment, Holder, Holds, Import, Outline};

/// Python's own compiler gives up at about this depth.
const MAX_NESTING: usize = 2_000;

pub fn outline(file: &SourceFile) -> Outline {
    let parsed = ruff_python_parser::parse_unchecked_source(file.text(), PySourceType::Python);
    let mut scan = Scan::default();
    let comments = parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment);
    scan.outline.comments.extend(comments.map(|it| Comment { range: bytes(it), documents_property: false }));
    scan.visit_body(parsed.suite());
    if scan.is_too_deep {
        // Dropping the tree would recurse as deeply as it is nested.
        std::mem::forget(parsed);
    }
    scan.outline
}

pub fn bytes(node: &impl Ranged) -> Range<usize> {
    node.range().into()
}

#[derive(Default)]
struct Scan {
    outline: Outline,
    functions: Vec<Range<usize>>,
    is_in_class: bool,
    is_in_type: bool,
    depth: usize,
    is_too_deep: bool,
}

impl Scan {
    fn hold(&mut self, name: &str, kind: Holds, statement: &Stmt, entries: Vec<(String, Range<usize>)>) {
        let scope =
            if kind == Holds::Attribute { Some(0..usize::MAX) } else { self.functions.last().cloned() };
        self.outline.holders.push(Holder {
            name: name.into(),
            kind,
            range: bytes(statement),
            scope,
            entries,
        });
    }

    fn assign(&mut self, statement: &Stmt, target: &Expr, value: &Expr) {
        let is_text = value.is_string_literal_expr();
        match target {
            Expr::Name(name) if !self.is_in_class => {
                let items = value.as_dict_expr().into_iter().flat_map(|dict| &dict.items);
                let entries = items.filter_map(|it| Some((text(it.key.as_ref()?)?.into(), bytes(&it.value))));
                self.hold(&name.id, Holds::Value, statement, entries.collect());
            }
            Expr::Name(name) if is_text => self.hold(&name.id, Holds::Attribute, statement, Vec::new()),
            Expr::Attribute(member) if is_text => {
                self.hold(&member.attr, Holds::Attribute, statement, Vec::new())
            }
            _ => {}
        }
    }

    fn import_from(&mut self, import: &StmtImportFrom) {
        let up = (0..import.level).map(|level| if level == 0 { "./" } else { "../" }).collect::<String>();
        let module = up + &import.module.as_ref().map_or(String::new(), |it| it.replace('.', "/"));
        self.outline.imports.extend(import.names.iter().map(|alias| Import {
            module: module.clone(),
            name: alias.name.to_string(),
            local: alias.asname.as_ref().unwrap_or(&alias.name).to_string(),
        }));
    }

    fn compare(&mut self, subject: &Expr, value: &Expr) {
        let Some(name) = tested_name(subject) else { return };
        let values = match value {
            Expr::Tuple(it) => &it.elts[..],
            Expr::List(it) => &it.elts[..],
            Expr::Set(it) => &it.elts[..],
            _ => std::slice::from_ref(value),
        };
        for text in values.iter().filter_map(text) {
            self.outline.note_comparison(name, text, bytes(value).start, self.functions.last());
        }
    }

    fn compare_pattern(&mut self, subject: &Expr, pattern: &Pattern) {
        match pattern {
            Pattern::MatchValue(it) => self.compare(subject, &it.value),
            Pattern::MatchOr(it) => it.patterns.iter().for_each(|it| self.compare_pattern(subject, it)),
            _ => {}
        }
    }

    fn deeper(&mut self, walk: impl FnOnce(&mut Self)) {
        self.is_too_deep |= self.depth >= MAX_NESTING;
        if !self.is_too_deep {
            self.depth += 1;
            walk(self);
            self.depth -= 1;
        }
    }
}

impl<'a> Visitor<'a> for Scan {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.outline.statements.push(bytes(statement));
        let (was_in_class, functions) = (self.is_in_class, self.functions.len());
        match statement {
            Stmt::FunctionDef(function) => {
                self.hold(&function.name, Holds::Handler, statement, Vec::new());
                self.functions.push(bytes(statement));
                self.is_in_class = false;
            }
            Stmt::ClassDef(class) => {
                self.hold(&class.name, Holds::Model, statement, Vec::new());
                self.is_in_class = true;
            }
            Stmt::Assign(it) => {
                it.targets.iter().for_each(|target| self.assign(statement, target, &it.value))
            }
            Stmt::AnnAssign(it) => {
                it.value.iter().for_each(|value| self.assign(statement, &it.target, value))
            }
            Stmt::TypeAlias(it) => self.assign(statement, &it.name, &it.value),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Import(import) => self.outline.imports.extend(import.names.iter().map(|alias| Import {
                module: alias.name.replace('.', "/"),
                name: String::new(),
                local: alias.asname.as_ref().unwrap_or(&alias.name).to_string(),
            })),
            Stmt::Match(it) => {
                it.cases.iter().for_each(|case| self.compare_pattern(&it.subject, &case.pattern))
            }
            _ => {}
        }
        self.deeper(|scan| visitor::walk_stmt(scan, statement));
        self.is_in_class = was_in_class;
        self.functions.truncate(functions);
    }

    /// The type of a class's field is part of that class's schema, so it is a use.
    fn visit_annotation(&mut self, annotation: &'a Expr) {
        self.is_in_type = !self.is_in_class;
        self.visit_expr(annotation);
        self.is_in_type = false;
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let was_in_type = self.is_in_type;
        match expr {
            Expr::Name(name) if name.ctx.is_load() && !self.is_in_type => {
                self.outline.note_use(&name.id, bytes(name))
            }
            Expr::Attribute(member) if member.ctx.is_load() && !self.is_in_type => {
                self.outline.note_member(&member.attr, bytes(&member.attr));
            }
            Expr::Call(_) => self.is_in_type = false,
            Expr::Compare(it) => it.comparators.iter().for_each(|value| self.compare(&it.left, value)),
            _ => {}
        }
        self.deeper(|scan| visitor::walk_expr(scan, expr));
        self.is_in_type = was_in_type;
    }
}

fn text(expr: &Expr) -> Option<&str> {
    Some(expr.as_string_literal_expr()?.value.to_str())
}

/// The `mode` of `mode`, `args.mode`, `args["mode"]` and `args.get("mode")`.
fn tested_name(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Name(name) => Some(name.id.as_str()),
        Expr::Attribute(member) => Some(member.attr.as_str()),
        Expr::Subscript(item) => text(&item.slice),
        Expr::Call(call) if call.func.as_attribute_expr()?.attr.as_str() == "get" => {
            text(call.arguments.args.first()?)
        }
        _ => None,
    }
}

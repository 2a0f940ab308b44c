//! Ignore comments, and the items that they stand before.

use std::cell::OnceCell;
use std::sync::Arc;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};
use toolvet_core::{IgnoreComment, SourceFile, Span};

use crate::ir::Range;

pub fn find(file: &Arc<SourceFile>, body: &[Stmt], comments: &[Range]) -> Vec<IgnoreComment> {
    let items = OnceCell::new();
    let marked = comments.iter().filter(|it| file.text()[it.bytes()].contains(IgnoreComment::MARKER));
    let ignores = marked.filter_map(|comment| {
        IgnoreComment::parse(Span::new(file, comment.bytes()), || {
            let items: &Vec<TextRange> = items.get_or_init(|| Items::of(body));
            let next = items.get(items.partition_point(|item| u32::from(item.start()) < comment.end));
            next.map_or(0, |item| item.end().into())
        })
    });
    ignores.collect()
}

/// What an ignore comment can stand before: statements, parameters, arguments and entries.
struct Items(Vec<TextRange>);

impl Items {
    /// By start; of those that start together, the longest first.
    fn of(body: &[Stmt]) -> Vec<TextRange> {
        let mut items = Self(Vec::new());
        items.visit_body(body);
        items.0.sort_unstable_by_key(|item| (item.start(), std::cmp::Reverse(item.end())));
        items.0
    }
}

impl<'a> Visitor<'a> for Items {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.0.push(statement.range());
        if let Stmt::FunctionDef(function) = statement {
            self.0.push(TextRange::new(function.name.start(), function.end()));
            self.0.extend(function.parameters.iter().map(|parameter| parameter.range()));
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.0.push(expr.range());
        match expr {
            Expr::Dict(dict) => self.0.extend(dict.items.iter().map(Ranged::range)),
            Expr::Call(call) => self.0.extend(call.arguments.keywords.iter().map(Ranged::range)),
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }
}

//! Parsing with tree-sitter, which recovers from half-typed code.

use std::cell::Cell;
use std::sync::Arc;

use toolvet_core::{IgnoreComment, SourceFile, Span};
use tree_sitter::{Language, Node, Parser};

use crate::ir::{Expr, ExprKind, Identifier, Module, Name, Range, Rank, SyntaxError};

/// Far past real code, and well within the stack.
const MAX_NESTING: usize = 1_000;

/// Parsed text: a file, or a part of one that is parsed again.
pub struct Tree<'t> {
    pub syntax: tree_sitter::Tree,
    text: &'t str,
    /// What to add to an offset in `text` to have one in the file.
    shift: isize,
    depth: Cell<usize>,
    too_deep: Cell<Option<Range>>,
}

/// The named children, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub fn field<'n>(node: Node<'n>, name: &str) -> Option<Node<'n>> {
    node.child_by_field_name(name)
}

impl<'t> Tree<'t> {
    pub fn parse(language: &Language, text: &'t str) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(language).ok()?;
        Some(Self {
            syntax: parser.parse(text, None)?,
            text,
            shift: 0,
            depth: Cell::new(0),
            too_deep: Cell::new(None),
        })
    }

    /// Parses `text`, which after `prefix` bytes is the file's from `start`.
    pub fn parse_part<'p>(
        &self,
        language: &Language,
        text: &'p str,
        prefix: usize,
        start: u32,
    ) -> Option<Tree<'p>> {
        let shift = start as isize - prefix as isize;
        // Each level is parsed once for every level around it.
        Some(Tree {
            shift,
            depth: Cell::new(self.depth.get() + MAX_NESTING / 16),
            ..Tree::parse(language, text)?
        })
    }

    pub fn text(&self, node: Node<'_>) -> &'t str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn text_between(&self, first: Node<'_>, last: Node<'_>) -> &'t str {
        self.text.get(first.start_byte()..last.end_byte()).unwrap_or_default()
    }

    pub fn range(&self, node: Node<'_>) -> Range {
        (node.start_byte().saturating_add_signed(self.shift)
            ..node.end_byte().saturating_add_signed(self.shift))
            .into()
    }

    pub fn identifier(&self, node: Node<'_>) -> Identifier {
        Identifier::new(self.text(node).trim_start_matches("r#"), self.range(node))
    }

    /// Lowers a node, unless it is nested too deeply.
    pub fn nested(&self, node: Node<'_>, lower: impl FnOnce() -> Option<Expr>) -> Expr {
        let (depth, range) = (self.depth.get(), self.range(node));
        if depth >= MAX_NESTING {
            self.too_deep.set(self.too_deep.get().or(Some(Range::new(range.start, range.start + 1))));
            return ExprKind::Opaque(Vec::new()).at(range);
        }
        self.depth.set(depth + 1);
        let expr = lower();
        self.depth.set(depth);
        expr.unwrap_or_else(|| ExprKind::Opaque(Vec::new()).at(range))
    }

    pub fn into_module(
        self,
        file: &Arc<SourceFile>,
        body: Vec<Expr>,
        rank: &dyn Fn(&Expr) -> Option<Rank>,
    ) -> Module {
        if let Some(range) = self.too_deep.get() {
            let message = format!("code is nested more than {MAX_NESTING} deep, so this file was not read");
            return Module {
                errors: vec![SyntaxError { range, message }],
                ..Module::new(Arc::clone(file), Vec::new(), rank)
            };
        }
        let declared: rustc_hash::FxHashSet<Name> = body.iter().filter_map(declared_name).collect();
        let module = Module::new(Arc::clone(file), body, rank);
        Module { errors: self.errors(), ignores: self.ignores(file), extra: Box::new(declared), ..module }
    }

    fn errors(&self) -> Vec<SyntaxError> {
        let (mut waiting, mut errors) = (vec![self.syntax.root_node()], Vec::new());
        while let Some(node) = waiting.pop() {
            if node.is_error() || node.is_missing() {
                let what = if node.is_missing() {
                    format!("`{}` is missing", node.kind())
                } else {
                    "unexpected text".into()
                };
                errors.push(SyntaxError {
                    range: self.range(node),
                    message: format!("this file does not parse: {what}"),
                });
            } else if node.has_error() {
                waiting.extend(node.children(&mut node.walk()).filter(Node::has_error));
            }
        }
        errors.sort_by_key(|error| error.range);
        errors
    }

    fn ignores(&self, file: &Arc<SourceFile>) -> Vec<IgnoreComment> {
        let marks = memchr::memmem::find_iter(self.text.as_bytes(), IgnoreComment::MARKER);
        let comments = marks.filter_map(|at| {
            let comment =
                self.syntax.root_node().named_descendant_for_byte_range(at, at + 1).filter(Node::is_extra)?;
            let end = comment.start_byte() + self.text(comment).trim_end().len();
            IgnoreComment::parse(Span::new(file, comment.start_byte()..end), || {
                let mut later = std::iter::successors(comment.next_named_sibling(), Node::next_named_sibling);
                let item = later.find(|it| !it.is_extra() && it.kind() != "attribute_item");
                // A block's first comment stands before the list of all its statements.
                let item = item
                    .and_then(|it| if it.kind() == "statement_list" { it.named_child(0) } else { Some(it) });
                item.map_or(0, |item| item.end_byte())
            })
        });
        comments.collect()
    }
}

fn declared_name(expr: &Expr) -> Option<Name> {
    let ExprKind::Assign(pattern, value) = &expr.kind else { return None };
    let is_import = matches!(&value.kind, ExprKind::Lazy(inner) if matches!(inner.kind, ExprKind::Import(_)));
    if let (crate::ir::Pattern::Declare(name), false) = (&**pattern, is_import) {
        Some(name.name.clone())
    } else {
        None
    }
}

/// The value of a quoted string of Go or Rust, from what is between its quotes.
pub fn unescaped(written: &str) -> String {
    let (mut value, mut rest) = (String::with_capacity(written.len()), written);
    while let Some((plain, escape)) = rest.split_once('\\') {
        value.push_str(plain);
        let code = |digits: std::ops::Range<usize>| {
            char::from_u32(u32::from_str_radix(escape.get(digits)?, 16).ok()?)
        };
        let (character, length) = match escape.chars().next() {
            Some('\n' | '\r') => (None, escape.len() - escape.trim_start().len()),
            Some('n') => (Some('\n'), 1),
            Some('r') => (Some('\r'), 1),
            Some('t') => (Some('\t'), 1),
            Some('0') => (Some('\0'), 1),
            Some('x') => (code(1..3), 3),
            Some('u') if let Some(end) = escape.find('}').filter(|_| escape.starts_with("u{")) => {
                (code(2..end), end + 1)
            }
            Some('u') => (code(1..5), 5),
            Some('U') => (code(1..9), 9),
            other => (other, other.map_or(0, char::len_utf8)),
        };
        value.extend(character);
        rest = escape.get(length..).unwrap_or_default();
    }
    value + rest
}

//! Python's syntax tree as the shared IR. What the IR has no node for becomes a call of one of the
//! operations in [`super::runtime::syntax`].

mod definition;
mod expression;
mod ignores;
mod pattern;
mod sites;
mod statement;

use std::sync::Arc;

use ruff_python_ast::PySourceType;
use ruff_python_ast::token::TokenKind;
use ruff_text_size::{Ranged, TextRange};
use toolvet_core::SourceFile;

use super::fix::Imports;
use crate::ir::{self, Expr, ExprKind, Identifier, Name, Range, SyntaxError};

/// Python's own compiler gives up at about this depth.
const MAX_NESTING: usize = 2_000;

/// What is kept of a file beside its tree.
pub struct Extra {
    pub imports: Arc<Imports>,
    /// The modules of its `from ... import *`.
    pub star_imports: Vec<Name>,
    /// The calls that write to standard output, in order.
    pub prints: Vec<Range>,
    comments: Vec<Range>,
    /// In the order of their starts.
    pub regions: Vec<Region>,
}

/// Code that may run many times.
pub struct Region {
    pub range: Range,
    /// Otherwise it is a function.
    pub is_loop: bool,
    /// The index of the region around it.
    pub parent: Option<usize>,
}

impl Extra {
    /// `None` for a file of data.
    pub fn of(module: &ir::Module) -> Option<&Self> {
        module.extra.downcast_ref()
    }

    /// The comment that follows `offset` with at most a comma between.
    pub fn comment_after(&self, offset: u32) -> Option<Range> {
        let comment = *self.comments.get(self.comments.partition_point(|comment| comment.start < offset))?;
        let between = self.imports.file.text().get(Range::new(offset, comment.start).bytes())?;
        between.bytes().all(|byte| b", \t".contains(&byte)).then_some(comment)
    }

    /// The loops and functions that hold a range, innermost first.
    pub fn regions_around(&self, range: Range) -> impl Iterator<Item = &Region> {
        let latest = self.regions.partition_point(|region| region.range.start <= range.start).checked_sub(1);
        let outward = std::iter::successors(latest, |&index| self.regions[index].parent);
        outward.map(|index| &self.regions[index]).filter(move |region| region.range.contains(range))
    }
}

pub fn lower(file: Arc<SourceFile>) -> ir::Module {
    let parsed = ruff_python_parser::parse_unchecked_source(file.text(), PySourceType::Python);
    let errors = parsed.errors().iter();
    let mut errors: Vec<_> =
        errors.map(|it| SyntaxError { range: range(it.location), message: it.error.to_string() }).collect();
    let comments = parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment);
    let comments: Vec<Range> = comments.map(range).collect();
    let mut suite = parsed.into_suite();
    let mut lowering = Lowering::new(file.text());
    let mut body = lowering.module(&suite);
    let Lowering { too_deep, star_imports, mut prints, regions, .. } = lowering;
    if let Some(start) = too_deep {
        // Dropping the tree would recurse as deeply as it is nested.
        std::mem::forget(std::mem::take(&mut suite));
        body.clear();
        let message = "The code is nested too deeply".into();
        errors = vec![SyntaxError { range: Range::new(start, start + 1), message }];
    }
    prints.sort_unstable();
    errors.sort_by_key(|error| error.range.start);
    let ignores = ignores::find(&file, &suite, &comments);
    let extra =
        Extra { imports: Arc::new(Imports::new(&file, &suite)), star_imports, prints, comments, regions };
    ir::Module { errors, ignores, extra: Box::new(extra), ..ir::Module::new(file, body, &sites::rank) }
}

/// The expression between the quotes of an annotation.
pub fn quoted_annotation(text: &str, contents: Range) -> Option<Expr> {
    // A short one cannot be nested deeply.
    text.get(contents.bytes()).filter(|written| written.len() < 1_000)?;
    let contents = TextRange::new(contents.start.into(), contents.end.into());
    let parsed = ruff_python_parser::parse_parenthesized_expression_range(text, contents).ok()?;
    Some(Lowering::new(text).expr(parsed.expr()))
}

struct Lowering<'t> {
    text: &'t str,
    depth: usize,
    too_deep: Option<u32>,
    star_imports: Vec<Name>,
    prints: Vec<Range>,
    regions: Vec<Region>,
    region: Option<usize>,
    scope: Scope,
}

/// What belongs to the function, class or module that is being lowered.
#[derive(Default)]
struct Scope {
    is_class: bool,
    /// Declared `global` or `nonlocal`.
    outer_names: Vec<Name>,
    /// The name of the first parameter, which `super()` takes.
    receiver: Option<Name>,
    has_yield: bool,
    /// Whether the innermost loop has an `else`, which a `break` passes over.
    loop_has_else: bool,
    /// A handler waits for what an import may throw.
    is_in_try: bool,
    /// Under `if TYPE_CHECKING`, where an import runs nothing.
    is_for_types: bool,
}

impl<'t> Lowering<'t> {
    fn new(text: &'t str) -> Self {
        let (star_imports, prints, regions, scope) = Default::default();
        Self { text, depth: 0, too_deep: None, star_imports, prints, regions, region: None, scope }
    }

    fn source(&self, node: impl Ranged) -> &'t str {
        self.text.get(range(node).bytes()).unwrap_or_default()
    }

    fn deeper(&mut self, at: Range, lower: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if self.depth == MAX_NESTING {
            self.too_deep.get_or_insert(at.start);
            return ExprKind::Undefined.at(at);
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    fn in_region<T>(&mut self, range: Range, is_loop: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let parent = self.region.replace(self.regions.len());
        self.regions.push(Region { range, is_loop, parent });
        let lowered = lower(self);
        self.region = parent;
        lowered
    }
}

fn range(node: impl Ranged) -> Range {
    Range::new(node.start().into(), node.end().into())
}

fn identifier(name: &ruff_python_ast::Identifier) -> Identifier {
    Identifier::new(name.as_str(), range(name))
}

fn null(at: Range) -> Expr {
    ExprKind::Null.at(at)
}

/// The empty range at the end of one.
fn end_of(at: Range) -> Range {
    Range::new(at.end, at.end)
}

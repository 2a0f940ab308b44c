//! A lowered file, and what one pass over its tree finds.

use std::any::Any;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use toolvet_core::{IgnoreComment, SourceFile, Span};

use super::{Expr, ExprKind, Import, Name, Pattern, Range};

pub struct Module {
    pub file: Arc<SourceFile>,
    pub body: Vec<Expr>,
    /// In order.
    pub errors: Vec<SyntaxError>,
    pub ignores: Vec<IgnoreComment>,
    /// By their start.
    pub sites: Vec<Site>,
    /// The imports outside functions.
    pub imports: Vec<Import>,
    /// The names that some function assigns to, other than by declaring them.
    pub reassigned: FxHashSet<Name>,
    /// The members that some function sets.
    pub assigned_members: FxHashSet<Name>,
    /// What its language keeps beside the tree, such as its exports.
    pub extra: Box<dyn Any + Send + Sync>,
}

pub struct SyntaxError {
    pub range: Range,
    pub message: String,
}

/// A place that evaluation must come to, even where nothing is seen to lead there: a call, a record,
/// a class that is then made an instance of, or a function that is then called.
#[derive(Debug)]
pub struct Site {
    pub range: Range,
    pub rank: Rank,
    /// The functions and classes around it, outermost first; itself too, if it is one.
    pub enclosing: Vec<Range>,
}

/// Sites are sought in this order, so that a wrapper has its arguments before it is tried without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Server,
    Definition,
    Registration,
}

impl Module {
    /// `rank` tells which nodes are sites.
    pub fn new(file: Arc<SourceFile>, body: Vec<Expr>, rank: &dyn Fn(&Expr) -> Option<Rank>) -> Self {
        let mut scan = Scan { rank, enclosing: Vec::new(), functions: 0, found: Found::default() };
        body.iter().for_each(|expr| scan.visit(expr));
        let Found { mut sites, imports, reassigned, assigned_members } = scan.found;
        sites.sort_by_key(|site| site.range);
        let (errors, ignores, extra) = (Vec::new(), Vec::new(), Box::new(()));
        Self { file, body, errors, ignores, sites, imports, reassigned, assigned_members, extra }
    }

    pub fn span(&self, range: Range) -> Span {
        Span::new(&self.file, range.bytes())
    }

    pub fn text(&self, range: Range) -> &str {
        self.file.text().get(range.bytes()).unwrap_or_default()
    }

    pub fn has_site_in(&self, range: Range) -> bool {
        let first = self.sites.partition_point(|site| site.range.start < range.start);
        self.sites.get(first).is_some_and(|site| site.range.start < range.end)
    }

    pub fn has_error_in(&self, range: Range) -> bool {
        let first = self.errors.partition_point(|error| error.range.start < range.start);
        self.errors.get(first).is_some_and(|error| error.range.start <= range.end)
    }
}

#[derive(Default)]
struct Found {
    sites: Vec<Site>,
    imports: Vec<Import>,
    reassigned: FxHashSet<Name>,
    assigned_members: FxHashSet<Name>,
}

struct Scan<'r> {
    rank: &'r dyn Fn(&Expr) -> Option<Rank>,
    enclosing: Vec<Range>,
    functions: usize,
    found: Found,
}

impl Scan<'_> {
    fn visit(&mut self, expr: &Expr) {
        let (own, is_function) = match &expr.kind {
            ExprKind::Function(function) => (Some(function.range), true),
            ExprKind::Class(class) => (Some(class.range), false),
            _ => (None, false),
        };
        self.enclosing.extend(own);
        self.functions += usize::from(is_function);
        match &expr.kind {
            ExprKind::Call(_) | ExprKind::Record(_) | ExprKind::Function(_) | ExprKind::Class(_) => {
                if let Some(rank) = (self.rank)(expr) {
                    let range = own.unwrap_or(expr.range);
                    self.found.sites.push(Site { range, rank, enclosing: self.enclosing.clone() });
                }
            }
            ExprKind::Import(import) if self.functions == 0 => self.found.imports.push((**import).clone()),
            ExprKind::Assign(pattern, _) if self.functions > 0 => {
                let Found { reassigned, assigned_members, .. } = &mut self.found;
                match &**pattern {
                    Pattern::Target(Expr { kind: ExprKind::Name(name), .. }) => {
                        _ = reassigned.insert(name.clone())
                    }
                    Pattern::Target(target) => assigned_members.extend(target.last_name().map(Name::from)),
                    _ => {}
                }
            }
            _ => {}
        }
        expr.children(&mut |child| self.visit(child));
        self.functions -= usize::from(is_function);
        self.enclosing.truncate(self.enclosing.len() - usize::from(own.is_some()));
    }
}

//! From a file's text to its module.

use std::cell::OnceCell;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{Program, SourceType};
use oxc_ast_visit::Visit;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::GetSpan;
use rustc_hash::FxHashMap;
use toolvet_core::{IgnoreComment, SourceFile, Span};

use super::module::data;
use super::nesting::{self, Excess, MAX_BRACKETS, MAX_CHAIN, MAX_GUESSES, MAX_REREAD};
use super::{Exports, Format, Lowering, range, sites, yaml};
use crate::ir::{Expr, ExprKind, Module, Rank, SyntaxError};

/// A file that is not JavaScript, TypeScript or YAML by its name is taken for JSON.
pub fn lower(file: Arc<SourceFile>) -> Module {
    if is_yaml(&file) {
        let (body, exports) = yaml::literal(&file).map(data).unwrap_or_default();
        return Module { extra: Box::new(exports), ..Module::new(file, body, &|_| None) };
    }
    let name = file.path().file_name().unwrap_or_default().to_ascii_lowercase();
    let dialect = SourceType::from_path(name).ok();
    let (allocator, mut lowering, text) = (Allocator::new(), Lowering::default(), file.text());
    let (mut error, mut ignores) = (too_deep(text, dialect.is_some_and(|it| it.is_typescript())), Vec::new());
    let (body, exports) = match dialect {
        _ if error.is_some() => Default::default(),
        None => {
            let value = Parser::new(&allocator, text, SourceType::mjs()).parse_expression();
            value.map(|value| data(lowering.expression(&value))).unwrap_or_default()
        }
        Some(dialect) => {
            let dialect = if dialect.is_javascript() { dialect.with_jsx(true) } else { dialect };
            let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
            let parsed = Parser::new(&allocator, text, dialect).with_options(options).parse();
            error = parsed.diagnostics.errors().next().map(|error| SyntaxError {
                range: range(&error.labels.first().map(|label| label.span()).unwrap_or_default()),
                message: format!("this file does not parse: {}", sentence(&error.message)),
            });
            ignores = ignore_comments(&file, &parsed.program);
            let (body, exports) = lowering.module(&parsed.program.body);
            let is_unreadable = error.is_some() && parsed.program.body.is_empty();
            (body, if is_unreadable { Exports::default() } else { exports })
        }
    };
    let rank = |expr: &Expr| match &expr.kind {
        _ if exports.format == Format::Json => None,
        ExprKind::Class(class) => lowering.definitions.contains(&class.range).then_some(Rank::Definition),
        _ => sites::rank(expr),
    };
    let module = Module::new(Arc::clone(&file), body, &rank);
    Module { errors: error.into_iter().collect(), ignores, extra: Box::new(exports), ..module }
}

pub fn is_yaml(file: &SourceFile) -> bool {
    file.path().extension().is_some_and(|extension| extension == "yaml" || extension == "yml")
}

fn too_deep(text: &str, has_types: bool) -> Option<SyntaxError> {
    let (at, excess) = nesting::excess(text, has_types)?;
    let message = match excess {
        Excess::Brackets => format!("brackets are nested more than {MAX_BRACKETS} deep"),
        Excess::Guesses => format!("type arguments or comparisons are nested more than {MAX_GUESSES} deep"),
        Excess::Rereading => format!(
            "what may be arrow functions or type arguments is nested so that over {} MiB would be parsed again",
            MAX_REREAD >> 20
        ),
        Excess::Chain => format!("an expression is chained over more than {MAX_CHAIN} tokens"),
    };
    Some(SyntaxError { range: (at..at + 1).into(), message: format!("{message}, so this file was not read") })
}

fn sentence(message: &str) -> String {
    let message = toolvet_core::text::printable(message.trim_end_matches('.'));
    let mut characters = message.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}

fn ignore_comments(file: &Arc<SourceFile>, program: &Program<'_>) -> Vec<IgnoreComment> {
    let ends = OnceCell::new();
    let comments = program.comments.iter().filter_map(|comment| {
        let span = Span::new(file, range(&comment.span).bytes());
        let next = comment.attached_to;
        // No piece of syntax starts at the dot of a chained call; its line is the item.
        let line_end = || file.line_range(file.line_of(next as usize)).end;
        let item_end = || ends.get_or_init(|| item_ends(program)).get(&next).copied().unwrap_or(next);
        IgnoreComment::parse(span, || line_end().max(item_end() as usize))
    });
    comments.collect()
}

/// For the start of each token that follows a comment, where the largest piece of syntax there ends.
fn item_ends(program: &Program<'_>) -> FxHashMap<u32, u32> {
    struct Ends(FxHashMap<u32, u32>);
    impl<'a> Visit<'a> for Ends {
        fn enter_node(&mut self, node: AstKind<'a>) {
            self.0.entry(node.span().start).and_modify(|end| *end = node.span().end.max(*end));
        }
    }
    let mut ends =
        Ends(program.comments.iter().map(|comment| (comment.attached_to, comment.attached_to)).collect());
    ends.visit_statements(&program.body);
    ends.0
}

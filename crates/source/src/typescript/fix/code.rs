//! Edits to a handler's code.

use toolvet_core::{CodeChange, Span, TextEdit};

use crate::edit;

pub fn edit(span: &Span, change: CodeChange) -> Option<TextEdit> {
    match change {
        CodeChange::EscapeUrl => Some(edit::replace(span, format!("encodeURIComponent({})", span.text()))),
        CodeChange::MarkFailure => {
            let inner = span.text().strip_prefix('{')?;
            let gap = &inner[..inner.len() - inner.trim_start().len()];
            Some(edit::insert(&span.file, span.range.start + 1, format!("{gap}isError: true,")))
        }
        CodeChange::Raise => None,
    }
}

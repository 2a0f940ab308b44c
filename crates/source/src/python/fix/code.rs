//! Edits to a handler's code.

use toolvet_core::{CodeChange, Span, TextEdit};

use crate::edit;
use crate::python::lower;

pub fn edits(span: &Span, change: CodeChange) -> Option<Vec<TextEdit>> {
    match change {
        CodeChange::EscapeUrl => {
            // Before Python 3.12, a quote inside an f-string must differ from the string's own.
            let line = &span.file.text()[span.file.line_range(span.start().line)];
            let empty = match (line.contains('"'), line.contains('\'')) {
                (_, false) => "''",
                (false, true) => "\"\"",
                (true, true) => "str()",
            };
            let mut edits = vec![edit::replace(span, format!("quote({}, safe={empty})", span.text()))];
            let module =
                crate::stack::on_big_stack(|| crate::cache::lowered(span.file.clone(), lower::lower))?;
            module.extra.downcast_ref::<lower::Extra>()?.imports.require(
                "urllib.parse",
                "quote",
                &mut edits,
            )?;
            Some(edits)
        }
        CodeChange::Raise => {
            let text = span.text().strip_prefix("return ")?;
            let inner = text
                .strip_prefix('(')
                .and_then(|it| it.strip_suffix(')'))
                .filter(|it| it.starts_with(['\r', '\n']));
            Some(vec![edit::replace(span, format!("raise RuntimeError({})", inner.unwrap_or(text)))])
        }
        CodeChange::MarkFailure => None,
    }
}

//! What spans and edits need to know about a file's syntax, be it JSON or YAML.

use std::ops::Range;
use std::sync::Arc;

use toolvet_core::{Anchor, Fix, Json, Locator, Project, Proposal, SourceFile, Span, TextEdit};

pub trait Layout: Send + Sync {
    const IS_YAML: bool;

    fn file(&self) -> &Arc<SourceFile>;

    /// The key or value that starts at `offset`.
    fn range(&self, offset: usize) -> Range<usize>;

    /// Where some `bytes` of the string at `offset`, whose value is `value`, stand in the file.
    fn narrow(&self, offset: usize, value: &str, bytes: Range<usize>) -> Option<Range<usize>>;

    /// The array or object at `offset` as it is written, with the entries that the catalog dropped.
    fn container(&self, offset: usize) -> Option<Container>;

    /// Whether there is a comment in these bytes, which start outside any string.
    fn has_comment(&self, range: Range<usize>) -> bool;

    /// Whether something besides the definition that starts at `definition` uses the value at `offset`.
    fn is_shared(&self, _offset: usize, _definition: usize) -> bool {
        false
    }
}

#[derive(Clone)]
pub struct Container {
    pub range: Range<usize>,
    pub entries: Vec<Entry>,
    /// YAML's indented form, which has no brackets or commas.
    pub is_block: bool,
    /// Whether entries can be added and removed without changing how the rest is read.
    pub is_editable: bool,
}

#[derive(Clone)]
pub struct Entry {
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
    pub comma: Option<usize>,
}

impl Entry {
    pub fn start(&self) -> usize {
        self.key.as_ref().unwrap_or(&self.value).start
    }
}

/// In both syntaxes an anchor is the offset at which a key or value starts.
pub struct Offsets<L>(pub L);

impl<L: Layout> Locator for Offsets<L> {
    fn span(&self, anchor: Anchor, within: Option<(&str, Range<usize>)>) -> Option<Span> {
        let offset = anchor.index()?;
        let part = within.and_then(|(value, bytes)| self.0.narrow(offset, value, bytes));
        Some(Span::new(self.0.file(), part.unwrap_or_else(|| self.0.range(offset))))
    }

    fn edits(&self, definition: &Json, fix: &Fix) -> Option<Vec<TextEdit>> {
        crate::edit::edits(&self.0, definition, fix)
    }

    fn objections(&self, proposals: &[Proposal<'_>], _: &dyn Project) -> Vec<Option<String>> {
        let objection = |proposal: &Proposal<'_>| {
            let definition = proposal.definition.anchor.index()?;
            let mut ranges = proposal.edits.iter().map(|edit| edit.span.range.clone());
            if ranges.clone().any(|range| self.0.is_shared(range.start, definition)) {
                return Some("an alias uses the same value elsewhere".into());
            }
            ranges.any(|range| self.0.has_comment(range)).then(|| "a comment would be lost".into())
        };
        proposals.iter().map(objection).collect()
    }
}

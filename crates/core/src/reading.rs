//! The contract between readers and everything that shows or fixes a finding.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::behaviour::Behaviour;
use crate::{Anchor, Catalog, Fix, Json, Origin, Part, Pointer, SourceFile, Span, Transcript};

/// A catalog, and the way back from it to the text that it was read from.
pub struct Reading {
    pub catalog: Catalog,
    /// The file or package folder that it was read from.
    pub path: Option<PathBuf>,
    pub transcript: Option<Transcript>,
    pub locator: Arc<dyn Locator>,
    pub ignores: Vec<IgnoreComment>,
}

pub trait Locator: Send + Sync {
    /// The text at `anchor`. `within` gives the value of the string there, and the bytes of that
    /// value to narrow the span to; a reader that cannot follow it gives the whole.
    fn span(&self, anchor: Anchor, within: Option<(&str, Range<usize>)>) -> Option<Span>;

    /// The edits that make `fix` in the author's own syntax, or `None` where that cannot be done.
    /// They do not overlap. Two fixes may share an identical edit, such as an import.
    fn edits(&self, definition: &Json, fix: &Fix) -> Option<Vec<TextEdit>>;

    /// For each proposal, the harm that it would do and that no catalog shows, such as a change to
    /// a constant that other code reads. Each reason completes "withheld, since".
    fn objections(&self, proposals: &[Proposal<'_>], _project: &dyn Project) -> Vec<Option<String>> {
        vec![None; proposals.len()]
    }

    /// The places in what was written that would keep these files from loading, each with its reason.
    fn load_faults(&self, _files: &[&Rewritten], _project: &dyn Project) -> Vec<(Span, String)> {
        Vec::new()
    }
}

/// A fix with the edits that a [`Locator`] made of it.
#[derive(Clone, Copy)]
pub struct Proposal<'a> {
    pub definition: &'a Json,
    pub fix: &'a Fix,
    pub edits: &'a [TextEdit],
}

/// A file after its edits.
pub struct Rewritten {
    pub file: Arc<SourceFile>,
    /// Where the text of each edit now stands, in order.
    pub written: Vec<Range<usize>>,
}

impl Rewritten {
    pub fn wrote(&self, offset: usize) -> bool {
        let next = self.written.partition_point(|range| range.end <= offset);
        self.written.get(next).is_some_and(|range| range.start <= offset)
    }
}

/// The code around a server, whether or not it declares anything.
pub trait Project: Files {
    /// The source files that have this identifier in their text.
    fn mentioning(&self, word: &str) -> Vec<Arc<SourceFile>>;
}

#[derive(Clone, Debug)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

/// How a reader gets at other files: from disk, or from an editor's unsaved buffers.
pub trait Files: Sync {
    /// `None` for a file that is missing, too large or not text.
    fn read(&self, path: &Path) -> Option<Arc<SourceFile>>;

    /// What a tool's handler was found to do, where there is no need to follow it again. Its anchors
    /// belong to the earlier reading.
    fn known_behaviour(&self, _tool: &str) -> Option<Arc<Behaviour>> {
        None
    }

    /// Whether the result is no longer wanted, as after a newer edit. A reader then stops early.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// A comment such as `toolvet-ignore: prose-enum, slow-pattern -- the reason`.
#[derive(Clone, Debug)]
pub struct IgnoreComment {
    pub rules: Vec<String>,
    pub span: Span,
    /// The bytes of the same file in which findings are ignored.
    pub covers: Range<usize>,
}

impl IgnoreComment {
    pub const MARKER: &str = "toolvet-ignore:";

    /// A comment after code covers its own line; one alone on its line covers the item that
    /// follows, whose end `next_item_end` finds.
    pub fn parse(comment: Span, next_item_end: impl FnOnce() -> usize) -> Option<Self> {
        let body =
            comment.text().trim_start_matches(['/', '*', '#', ' ', '\t']).strip_prefix(Self::MARKER)?;
        let names = body.split(" --").next()?.trim_end_matches(['*', '/']);
        let rules =
            names.split(',').filter_map(|name| name.split_whitespace().next()).map(String::from).collect();
        let file = &comment.file;
        let line = file.line_range(file.line_of(comment.range.start));
        let alone = line.start + file.indent_at(line.start).len() == comment.range.start;
        let covers = if alone { line.start..next_item_end().max(line.end) } else { line };
        Some(Self { rules, span: comment, covers })
    }
}

impl Reading {
    /// The span for a pointer, or for its nearest ancestor that has one.
    pub fn locate(&self, subject: Option<usize>, pointer: &Pointer, part: &Part) -> Option<Span> {
        let root = self.catalog.definition(subject);
        let span = self.locate_under(root, &mut pointer.steps(), part);
        // Words that are gathered from several places, such as an enum's members, are shown on the parameter.
        if let Part::Range(range) = part
            && self.catalog.origin == Origin::Source
            && pointer.is_within("/inputSchema")
            && let Some((words, whole)) =
                span.as_ref().zip(self.locate_under(root, &mut pointer.steps(), &Part::Value))
            && words.range.len() != range.len()
            && (words.file.path() != whole.file.path() || !whole.range.contains(&words.range.start))
        {
            return Some(whole);
        }
        span.or_else(|| {
            let name = root.get("name").map_or(Anchor::NONE, |name| name.anchor);
            self.locator.span(name, None).or_else(|| self.locator.span(root.anchor, None))
        })
    }

    fn locate_under<'s>(
        &self,
        parent: &Json,
        steps: &mut impl Iterator<Item = Cow<'s, str>>,
        part: &Part,
    ) -> Option<Span> {
        let step = steps.next()?;
        let (key, node) = match parent.member(&step) {
            Some(member) => (member.anchor, &member.value),
            None => (Anchor::NONE, parent.child(&step)?),
        };
        self.locate_under(node, steps, part).or_else(|| {
            let within = match (part, node.as_str()) {
                (Part::Range(range), Some(text)) => Some((text, range.clone())),
                _ => None,
            };
            let by_key = || self.locator.span(key, None);
            let by_value = || self.locator.span(node.anchor, within);
            if *part == Part::Key || node.is_object() {
                by_key().or_else(by_value)
            } else {
                by_value().or_else(by_key)
            }
        })
    }
}

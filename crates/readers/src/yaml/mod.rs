//! YAML, read into the same tree as JSON.

mod build;
mod scalar;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::{IgnoreComment, SourceFile, Span};

pub use build::PastLimit;
pub use scalar::is_plain;

use crate::Document;
use crate::layout::{Container, Layout, Offsets};

/// A longer string, in bytes, is marked whole: searching it for each finding would be quadratic.
const LONGEST_SEARCHED: usize = 16 << 10;

struct YamlLayout {
    file: Arc<SourceFile>,
    marks: Marks,
}

/// The first two are keyed by the offset at which the thing starts. A block mapping starts where its first
/// key does, which is why scalars and containers are kept apart.
#[derive(Default)]
struct Marks {
    scalar_ends: FxHashMap<usize, usize>,
    containers: FxHashMap<usize, Container>,
    /// By the number of its anchor, each value that has aliases, and how many.
    aliased: FxHashMap<usize, (Range<usize>, usize)>,
}

pub fn parse(file: &Arc<SourceFile>) -> Result<Document, PastLimit> {
    let (parsed, marks) = build::build(file.text())?;
    let ignores = ignore_comments(file, &marks);
    Ok(Document { parsed, ignores, locator: Arc::new(Offsets(YamlLayout { file: Arc::clone(file), marks })) })
}

impl Layout for YamlLayout {
    const IS_YAML: bool = true;

    fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    fn range(&self, offset: usize) -> Range<usize> {
        let container_end = || self.marks.containers.get(&offset).map(|container| &container.range.end);
        offset..*self.marks.scalar_ends.get(&offset).or_else(container_end).unwrap_or(&(offset + 1))
    }

    /// Folding and quoting change only the white space and escapes, so the words are looked for.
    fn narrow(&self, offset: usize, value: &str, bytes: Range<usize>) -> Option<Range<usize>> {
        let written =
            self.file.text().get(self.range(offset)).filter(|text| text.len() <= LONGEST_SEARCHED)?;
        let same_occurrence = |word: &str, end: usize| {
            let earlier = value.get(..end)?.matches(word).count().checked_sub(1)?;
            written.match_indices(word).nth(earlier).map(|(at, _)| at)
        };
        let wanted = value.get(bytes.clone())?;
        let (first, last) = (wanted.split_whitespace().next()?, wanted.split_whitespace().next_back()?);
        let start = same_occurrence(first, bytes.end - wanted.trim_start().len() + first.len())?;
        let end = same_occurrence(last, bytes.start + wanted.trim_end().len())? + last.len();
        (start < end).then_some(offset + start..offset + end)
    }

    fn container(&self, start: usize) -> Option<Container> {
        self.marks.containers.get(&start).cloned()
    }

    fn has_comment(&self, range: Range<usize>) -> bool {
        let (text, mut offset) = (self.file.text().as_bytes(), range.start);
        while offset < range.end && text.get(offset) != Some(&b'#') {
            offset = self.marks.scalar_ends.get(&offset).map_or(offset + 1, |&end| end.max(offset + 1));
        }
        offset < range.end
    }

    fn is_shared(&self, offset: usize, definition: usize) -> bool {
        let own = self.marks.containers.get(&definition).map(|container| &container.range);
        self.marks.aliased.values().any(|(range, aliases)| {
            let is_defined_apart = own.is_some_and(|own| range.end <= own.start);
            (range.start..=range.end).contains(&offset) && (*aliases > 1 || !is_defined_apart)
        })
    }
}

fn ignore_comments(file: &Arc<SourceFile>, marks: &Marks) -> Vec<IgnoreComment> {
    let text = file.text();
    let mut markers = memchr::memmem::find_iter(text.as_bytes(), IgnoreComment::MARKER).peekable();
    if markers.peek().is_none() {
        return Vec::new();
    }
    let mut scalars: Vec<Range<usize>> = marks.scalar_ends.iter().map(|(&start, &end)| start..end).collect();
    scalars.sort_unstable_by_key(|scalar| scalar.start);
    let entries = marks.containers.values().flat_map(|container| &container.entries);
    let mut items: Vec<Range<usize>> = entries.map(|entry| entry.start()..entry.value.end).collect();
    items.sort_unstable_by_key(|item| (item.start, std::cmp::Reverse(item.end)));
    let comment = |marker: usize| {
        let line = file.line_range(file.line_of(marker));
        let start = line.start + text[line.start..marker].rfind('#')?;
        if scalars[..scalars.partition_point(|scalar| scalar.start <= start)]
            .last()
            .is_some_and(|last| start < last.end)
        {
            return None;
        }
        let next_item_end =
            || items.get(items.partition_point(|item| item.start < start)).map_or(start, |item| item.end);
        IgnoreComment::parse(Span::new(file, start..line.end), next_item_end)
    };
    markers.filter_map(comment).collect()
}

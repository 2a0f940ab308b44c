//! JSON, JSONC and JSON Lines. The tree stores only where each node starts; the rest is scanned on demand.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use toolvet_core::json::{self, Syntax, TooDeep, escape_at, skip_trivia, value_end};
use toolvet_core::{IgnoreComment, Locator, SourceFile, Span};

use crate::Document;
use crate::layout::{Container, Entry, Layout, Offsets};

/// A longer array or object, in bytes, is marked by its opening bracket alone.
const LONGEST_MARKED: usize = 2048;

struct JsonLayout {
    file: Arc<SourceFile>,
    /// By offset. One long description can have thousands of findings, and is scanned once for all.
    long_strings: Mutex<FxHashMap<usize, Vec<Shift>>>,
}

/// From this byte of a string's value on, it is written byte for byte from this offset.
struct Shift {
    decoded: usize,
    written: usize,
}

pub fn parse(file: &Arc<SourceFile>) -> Result<Document, TooDeep> {
    let parsed = json::parse(file.text(), Syntax::Saved)?;
    let ignore = |comment: &Range<usize>| {
        let next_item_end = || entry_at(file.text(), skip_trivia(file.text(), comment.end)).value.end;
        IgnoreComment::parse(Span::new(file, comment.clone()), next_item_end)
    };
    Ok(Document {
        ignores: parsed.comments.iter().filter_map(ignore).collect(),
        parsed,
        locator: locator(file),
    })
}

pub fn locator(file: &Arc<SourceFile>) -> Arc<dyn Locator> {
    Arc::new(Offsets(JsonLayout { file: Arc::clone(file), long_strings: Mutex::default() }))
}

impl Layout for JsonLayout {
    const IS_YAML: bool = false;

    fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    fn has_comment(&self, range: Range<usize>) -> bool {
        let (text, mut offset) = (self.file.text(), range.start);
        while let Some(found) = text.get(offset..range.end).and_then(|rest| rest.find(['"', '/'])) {
            if text[offset + found..].starts_with('/') {
                return true;
            }
            offset = value_end(text, offset + found).max(offset + found + 1);
        }
        false
    }

    fn range(&self, offset: usize) -> Range<usize> {
        let text = self.file.text();
        if !text.get(offset..).is_some_and(|rest| rest.starts_with(['{', '['])) {
            return offset..value_end(text, offset);
        }
        let near = &text[..text.floor_char_boundary(offset + LONGEST_MARKED)];
        let end = value_end(near, offset);
        offset..if end < near.len() || near.len() == text.len() { end } else { offset + 1 }
    }

    fn narrow(&self, offset: usize, value: &str, bytes: Range<usize>) -> Option<Range<usize>> {
        let within = |shifts: &[Shift]| {
            let written = |decoded: usize| {
                let shift = shifts[..shifts.partition_point(|shift| shift.decoded <= decoded)].last()?;
                Some(shift.written + decoded - shift.decoded)
            };
            Some(written(bytes.start)?..written(bytes.end)?)
        };
        let text = self.file.text();
        if value.len() <= LONGEST_MARKED {
            return within(&shifts(text, offset));
        }
        within(self.long_strings.lock().ok()?.entry(offset).or_insert_with(|| shifts(text, offset)))
    }

    fn container(&self, start: usize) -> Option<Container> {
        let text = self.file.text();
        text.get(start..)?.starts_with(['{', '[']).then_some(())?;
        let mut entries = Vec::new();
        let mut offset = skip_trivia(text, start + 1);
        while !matches!(text.as_bytes().get(offset)?, b'}' | b']') {
            let entry = entry_at(text, offset);
            offset = skip_trivia(text, entry.comma.map_or(entry.value.end, |comma| comma + 1));
            entries.push(entry);
        }
        Some(Container { range: start..offset + 1, entries, is_block: false, is_editable: true })
    }
}

fn entry_at(text: &str, start: usize) -> Entry {
    let next_is = |byte: u8, from: usize| {
        Some(skip_trivia(text, from)).filter(|&at| text.as_bytes().get(at) == Some(&byte))
    };
    let first = start..value_end(text, start);
    let (key, value) = match next_is(b':', first.end).map(|colon| skip_trivia(text, colon + 1)) {
        Some(value) => (Some(first), value..value_end(text, value)),
        None => (None, first),
    };
    Entry { key, comma: next_is(b',', value.end), value }
}

/// One for the start of the string at `start`, and one after each of its escapes.
fn shifts(text: &str, start: usize) -> Vec<Shift> {
    let written = text.get(start..value_end(text, start)).filter(|written| written.starts_with('"'));
    let first = written.map(|_| Shift { decoded: 0, written: start + 1 });
    let next = |last: &Shift| {
        let rest = written?.as_bytes().get(last.written - start..)?;
        let plain = memchr::memchr(b'\\', rest)?;
        let escape = escape_at(&rest[plain..])?;
        let decoded = last.decoded + plain + escape.character.len_utf8();
        Some(Shift { decoded, written: last.written + plain + escape.length })
    };
    std::iter::successors(first, next).collect()
}

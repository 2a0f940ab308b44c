//! Edits that keep the author's layout and line ends, and the review of what they would harm.

pub mod outline;
mod review;
mod sharing;

use std::ops::Range;
use std::sync::Arc;

use toolvet_core::{SourceFile, Span, TextEdit};

pub use review::Reviewer;

/// How many bytes at the start of a file show its quotation marks.
const QUOTE_SAMPLE: usize = 16 << 10;

pub fn replace(span: &Span, text: impl Into<String>) -> TextEdit {
    TextEdit { span: span.clone(), text: text.into() }
}

pub fn insert(file: &Arc<SourceFile>, offset: usize, text: impl Into<String>) -> TextEdit {
    TextEdit { span: Span::new(file, offset..offset), text: text.into() }
}

/// A string literal that means `value` in both JavaScript and Python. `mark` is `"` or `'`.
pub fn quote(value: &str, mark: char) -> String {
    format!("{mark}{}{mark}", escape(value, mark))
}

/// `value` as it is written between two `mark`s.
pub fn escape(value: &str, mark: char) -> String {
    let mut escaped = String::with_capacity(value.len());
    for character in value.chars() {
        match character {
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '\t' => escaped.push_str("\\t"),
            _ if character == mark || character == '\\' => escaped.extend(['\\', character]),
            _ if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') => {
                escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// The quotation mark that a file uses most.
pub fn usual_quote(file: &SourceFile) -> char {
    let sample = &file.text().as_bytes()[..file.text().len().min(QUOTE_SAMPLE)];
    let count = |mark: u8| memchr::memchr_iter(mark, sample).count();
    if count(b'\'') > count(b'"') { '\'' } else { '"' }
}

/// Comma-separated items in brackets: arguments, an array, an object.
#[derive(Clone, Debug)]
pub struct List {
    /// With its brackets.
    pub span: Span,
    /// Each with any parentheses around it, and without its comma.
    pub items: Vec<Range<usize>>,
}

impl List {
    /// Adds a last item: on a line of its own where the present last item has one.
    pub fn append(&self, item: &str) -> TextEdit {
        let file = &self.span.file;
        let Some(last) = self.items.last() else { return insert(file, self.span.range.start + 1, item) };
        if !self.starts_line(last.start) {
            return insert(file, last.end, format!(", {item}"));
        }
        let new_line = format!("{}{}{item}", file.newline(), file.indent_at(last.start));
        let line_end = file.line_range(file.line_of(last.end)).end;
        match self.comma_after(last.end) {
            // At the end of the line, so that a comment stays with the item that it is about.
            Some(comma) if comma < line_end && line_end < self.span.range.end => {
                insert(file, line_end, format!("{new_line},"))
            }
            _ => insert(file, last.end, format!(",{new_line}")),
        }
    }

    /// Adds an item in front of another, laid out as that one is.
    pub fn insert_before(&self, index: usize, item: &str) -> Option<TextEdit> {
        let (file, start) = (&self.span.file, self.items.get(index)?.start);
        let gap = if self.starts_line(start) { [file.newline(), file.indent_at(start)] } else { [" ", ""] };
        Some(insert(file, start, format!("{item},{}", gap.concat())))
    }

    /// Where the items share a line of their own that is longer than `limit`, gives each a line.
    pub fn spread(&self, limit: usize) -> Vec<TextEdit> {
        let (file, Some((first, last))) = (&self.span.file, self.items.first().zip(self.items.last())) else {
            return Vec::new();
        };
        let line = file.line_range(file.line_of(first.start));
        if !self.starts_line(first.start) || last.end != line.end || line.len() <= limit {
            return Vec::new();
        }
        let gap = format!(",{}{}", file.newline(), file.indent_at(first.start));
        let gaps =
            self.items.windows(2).map(|pair| replace(&Span::new(file, pair[0].end..pair[1].start), &gap));
        gaps.chain([insert(file, last.end, ",")]).collect()
    }

    /// Removes an item with its comma, and its line if nothing else is on it.
    pub fn remove(&self, index: usize) -> Option<TextEdit> {
        let (file, item) = (&self.span.file, self.items.get(index)?);
        let text = file.text();
        let comma = self.comma_after(item.end);
        let end = comma.map_or(item.end, |comma| comma + 1);
        let line_end = file.line_range(file.line_of(end)).end;
        let previous = index.checked_sub(1).and_then(|index| self.items.get(index));
        let range = if self.starts_line(item.start) && text.get(end..line_end)?.trim().is_empty() {
            file.line_range(file.line_of(item.start) - 1).end..line_end
        } else if index + 1 < self.items.len() {
            item.start..text.len() - text.get(end..)?.trim_start_matches([' ', '\t']).len()
        } else {
            previous.map_or(item.start..end, |previous| previous.end..item.end)
        };
        Some(replace(&Span::new(file, range), ""))
    }

    fn starts_line(&self, offset: usize) -> bool {
        let file = &self.span.file;
        file.line_range(file.line_of(offset)).start + file.indent_at(offset).len() == offset
    }

    fn comma_after(&self, offset: usize) -> Option<usize> {
        let text = self.span.file.text();
        let rest = text.get(offset..)?.trim_start();
        rest.starts_with(',').then(|| text.len() - rest.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The items are the capital letters.
    fn edited(text: &str, edit: impl Fn(&List) -> TextEdit) -> String {
        let items = text.match_indices(char::is_uppercase).map(|(at, _)| at..at + 1).collect();
        let edit = edit(&List { span: Span::new(&SourceFile::unsaved("test", text), 0..text.len()), items });
        [&text[..edit.span.range.start], &edit.text, &text[edit.span.range.end..]].concat()
    }

    #[test]
    fn appending_follows_the_layout() {
        let appended = |text| edited(text, |list| list.append("Z"));
        assert_eq!(appended("()"), "(Z)");
        assert_eq!(appended("{ A, B }"), "{ A, B, Z }");
        assert_eq!(appended("[\r\n  A, # why\r\n]"), "[\r\n  A, # why\r\n  Z,\r\n]");
        assert_eq!(appended("[\n\tA\n]"), "[\n\tA,\n\tZ\n]");
    }

    #[test]
    fn removing_leaves_no_stray_comma_or_line() {
        let removed = |text, index| edited(text, |list| list.remove(index).unwrap());
        assert_eq!(removed("(A, B)", 0), "(B)");
        assert_eq!(removed("(A, B)", 1), "(A)");
        assert_eq!(removed("(A,)", 0), "()");
        assert_eq!(removed("[\r\n  A,\r\n  B,\r\n]", 1), "[\r\n  A,\r\n]");
    }

    #[test]
    fn quoted_text_cannot_leave_its_literal() {
        assert_eq!(quote("it's \"a\"\\\n\u{1b}", '\''), r#"'it\'s "a"\\\n\u001b'"#);
    }
}

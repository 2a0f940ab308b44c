//! A string value that remembers where each part of it is written.

use std::ops::Range;
use std::sync::Arc;

use toolvet_core::Span;
use toolvet_core::json::HOLE;

/// Text that grows past this many bytes ends in a hole, so that doubling it again and again is cheap.
const MAX_LENGTH: usize = 8 << 20;

#[derive(Clone, Debug, Default)]
pub struct Text {
    value: String,
    /// In order, without overlap. What no piece covers is written nowhere.
    pieces: Vec<Piece>,
}

/// Maps byte to byte where both ranges are equally long, and whole to whole otherwise.
#[derive(Clone, Debug)]
struct Piece {
    value: Range<usize>,
    source: Span,
}

impl Text {
    /// Text that the source does not spell, such as what an SDK adds.
    pub fn generated(value: impl Into<String>) -> Self {
        Self { value: value.into(), pieces: Vec::new() }
    }

    /// A fragment that is known only at run time.
    pub fn hole() -> Self {
        Self::generated(HOLE)
    }

    /// Text that stands for all of `source`, such as a number or a function's name.
    pub fn at(source: Span, value: impl Into<String>) -> Self {
        let value = value.into();
        Self { pieces: vec![Piece { value: 0..value.len(), source }], value }
    }

    /// A string literal. `contents` lies between the quotes, and `value` is what the parser made of
    /// it. The escapes of JavaScript and Python are followed.
    pub fn literal(contents: Span, value: &str) -> Self {
        let written = contents.text();
        if written == value {
            return Self::at(contents, value);
        }
        let mut text = Self::generated(value);
        let (mut read, mut made) = (0, 0);
        while let (Some(rest), Some(left)) = (written.get(read..), value.get(made..)) {
            let Some((source_length, value_length)) = next_step(rest, left) else { break };
            if value_length > 0 {
                let start = contents.range.start + read;
                let source = Span::new(&contents.file, start..start + source_length);
                text.pieces.push(Piece { value: made..made + value_length, source });
            }
            (read, made) = (read + source_length, made + value_length);
        }
        if made == value.len() { text } else { Self::at(contents, value) }
    }

    pub fn as_str(&self) -> &str {
        &self.value
    }

    pub fn has_hole(&self) -> bool {
        !self.value.is_ascii() && self.value.contains(HOLE)
    }

    pub fn push(&mut self, other: &Self) {
        let offset = self.value.len();
        if offset + other.value.len() > MAX_LENGTH {
            if !self.value.ends_with(HOLE) {
                self.value.push(HOLE);
            }
            return;
        }
        self.value.push_str(&other.value);
        self.pieces.extend(other.pieces.iter().map(|piece| Piece {
            value: piece.value.start + offset..piece.value.end + offset,
            source: piece.source.clone(),
        }));
    }

    pub fn join<'a>(parts: impl IntoIterator<Item = &'a Self>, separator: &Self) -> Self {
        let mut joined = Self::default();
        for (index, part) in parts.into_iter().enumerate() {
            if index > 0 {
                joined.push(separator);
            }
            joined.push(part);
        }
        joined
    }

    /// Empty where `range` does not lie on character boundaries.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let Some(value) = self.value.get(range.clone()) else { return Self::default() };
        let pieces = self.overlapping(&range).iter().map(|piece| {
            let kept = piece.value.start.max(range.start)..piece.value.end.min(range.end);
            let source = Span::new(&piece.source.file, piece.source_of(&kept));
            Piece { value: kept.start - range.start..kept.end - range.start, source }
        });
        Self { value: value.into(), pieces: pieces.collect() }
    }

    pub fn trim(&self) -> Self {
        self.trim_start().trim_end()
    }

    pub fn trim_start(&self) -> Self {
        self.slice(self.value.len() - self.value.trim_start().len()..self.value.len())
    }

    pub fn trim_end(&self) -> Self {
        self.slice(0..self.value.trim_end().len())
    }

    /// The parts between separators.
    pub fn split(&self, separator: &str) -> Vec<Self> {
        let mut start = 0;
        let parts = self.value.split(separator).map(|part| {
            let range = start..start + part.len();
            start = range.end + separator.len();
            self.slice(range)
        });
        parts.collect()
    }

    /// Removes the indentation that all lines share, and empties blank lines. The first
    /// `skipped_lines` lines do not count and stay as they are.
    pub fn dedent(&self, skipped_lines: usize) -> Self {
        let indent = |line: &Self| line.value.len() - line.value.trim_start_matches([' ', '\t']).len();
        let is_blank = |line: &Self| indent(line) == line.value.len();
        let mut lines = self.split("\n");
        let shared = lines.iter().skip(skipped_lines).filter(|line| !is_blank(line)).map(indent).min();
        for line in lines.iter_mut().skip(skipped_lines) {
            let start = if is_blank(line) { line.value.len() } else { shared.unwrap_or(0) };
            *line = line.slice(start..line.value.len());
        }
        Self::join(&lines, &Self::generated("\n"))
    }

    /// Where these bytes of the value are written. A range that continues in another file, or
    /// earlier in the same one, gives its first part.
    pub fn locate(&self, range: Range<usize>) -> Option<Span> {
        let (first, rest) = self.overlapping(&range).split_first()?;
        let mut found = first.source_of(&range);
        for piece in rest {
            if !Arc::ptr_eq(&piece.source.file, &first.source.file) || piece.source.range.start < found.end {
                break;
            }
            found.end = piece.source_of(&range).end;
        }
        Some(Span::new(&first.source.file, found))
    }

    fn overlapping(&self, range: &Range<usize>) -> &[Piece] {
        let first = self.pieces.partition_point(|piece| piece.value.end <= range.start);
        let end = self.pieces.partition_point(|piece| piece.value.start < range.end);
        self.pieces.get(first..end).unwrap_or_default()
    }
}

impl Piece {
    fn source_of(&self, range: &Range<usize>) -> Range<usize> {
        let source = &self.source.range;
        if source.len() != self.value.len() {
            return source.clone();
        }
        let shift =
            |offset: usize| source.start + offset.clamp(self.value.start, self.value.end) - self.value.start;
        shift(range.start)..shift(range.end)
    }
}

/// How many bytes of a literal's source make how many bytes of its value.
fn next_step(written: &str, value: &str) -> Option<(usize, usize)> {
    let made = value.chars().next()?;
    let up_to_brace = || written.find('}').map(|at| at + 1);
    let length = match written.as_bytes() {
        [b'\\', b'\r', b'\n', ..] if made != '\\' => return Some((3, 0)),
        [b'\\', b'\r' | b'\n', ..] if made != '\\' => return Some((2, 0)),
        [b'\\', b'\\', ..] | [b'\r', b'\n', ..] => 2,
        [b'\\', b'x', ..] => 4,
        [b'\\', b'u' | b'N', b'{', ..] => up_to_brace()?,
        [b'\\', b'u', ..] => 6 * made.len_utf16(),
        [b'\\', b'U', ..] if made != 'U' => 10,
        [b'\\', digits @ ..] if digits.first().is_some_and(u8::is_ascii_digit) => {
            1 + digits.iter().take(3).take_while(|digit| digit.is_ascii_digit()).count()
        }
        // Python keeps the backslash of an escape that it does not know.
        [b'\\', ..] if made == '\\' => 1,
        [b'\\', ..] => 1 + written[1..].chars().next()?.len_utf8(),
        [brace @ (b'{' | b'}'), next, ..] if brace == next && !value.starts_with(&written[..2]) => 2,
        [b'\r', ..] => 1,
        _ => {
            let pairs = written.chars().zip(value.chars()).enumerate();
            let same = pairs.take_while(|(index, (a, b))| a == b && (*index == 0 || !"\\{}".contains(*a)));
            let length = same.map(|(_, (character, _))| character.len_utf8()).sum();
            return (length > 0).then_some((length, length));
        }
    };
    Some((length, made.len_utf8()))
}

#[cfg(test)]
mod tests {
    use toolvet_core::SourceFile;

    use super::*;

    fn literal(written: &str, value: &str) -> Text {
        Text::literal(Span::new(&SourceFile::unsaved("test", written), 0..written.len()), value)
    }

    fn written(text: &Text, part: &str) -> String {
        let start = text.as_str().find(part).unwrap();
        text.locate(start..start + part.len()).unwrap().text().into()
    }

    #[test]
    fn ranges_are_followed_through_escapes() {
        let text = literal("a\\n\\u00e9 \\\r\n\\\"open\\\" \\d {{x}} end", "a\né \"open\" \\d {x} end");
        assert_eq!(written(&text, "é"), "\\u00e9");
        assert_eq!(written(&text, "\"open\""), "\\\"open\\\"");
        assert_eq!(written(&text, "end"), "end");
    }

    #[test]
    fn ranges_survive_dedenting_trimming_and_joining() {
        let source = "First.\n\n    one\n      two\n    ";
        let mut text = Text::hole();
        text.push(&literal(source, source).dedent(1).trim());
        assert_eq!(text.as_str(), format!("{HOLE}First.\n\none\n  two"));
        assert_eq!(written(&text, "one\n  two"), "one\n      two");
        assert!(text.has_hole() && text.locate(0..HOLE.len_utf8()).is_none());
    }

    #[test]
    fn doubling_ends_in_a_hole() {
        let mut text = Text::generated("ab");
        for _ in 0..64 {
            text.push(&text.clone());
        }
        assert!(text.has_hole());
    }
}

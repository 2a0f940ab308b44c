//! A file as the client has it: byte offsets to positions in the negotiated encoding, and back.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use toolvet_core::SourceFile;
use tower_lsp::ls_types::{self as lsp, Position, PositionEncodingKind, Uri};

const BYTE_ORDER_MARK: char = '\u{FEFF}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    pub const ALL: [Self; 3] = [Self::Utf8, Self::Utf16, Self::Utf32];

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
            Self::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

pub struct Text {
    pub uri: Uri,
    /// `None` for a file that is not open.
    pub version: Option<i32>,
    pub file: Arc<SourceFile>,
    encoding: Encoding,
    /// The width of a byte order mark that the client counts and `file` leaves out.
    mark_width: usize,
    /// The offsets of the characters that take two UTF-16 units, so that a huge line costs no scan.
    pairs: OnceLock<Vec<usize>>,
}

impl Text {
    pub fn open(uri: Uri, version: i32, path: &Path, mut text: String, encoding: Encoding) -> Self {
        let mark_width = if text.starts_with(BYTE_ORDER_MARK) { encoding.width(text.remove(0)) } else { 0 };
        Self {
            version: Some(version),
            mark_width,
            ..Self::closed(uri, SourceFile::new(path, text), encoding)
        }
    }

    pub fn closed(uri: Uri, file: Arc<SourceFile>, encoding: Encoding) -> Self {
        Self { uri, version: None, file, encoding, mark_width: 0, pairs: OnceLock::new() }
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn range(&self, bytes: &Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    fn position(&self, offset: usize) -> Position {
        let at = self.file.position(offset);
        let line_start = self.file.line_range(at.line).start;
        let column = match self.encoding {
            Encoding::Utf8 => offset - line_start,
            Encoding::Utf16 => at.column - 1 + self.pairs_before(offset) - self.pairs_before(line_start),
            Encoding::Utf32 => at.column - 1,
        };
        let mark = if at.line == 1 { self.mark_width } else { 0 };
        Position::new((at.line - 1) as u32, (column + mark) as u32)
    }

    /// Where `start` ends, once the file starts with it.
    pub fn position_after(&self, start: String) -> Position {
        let (end, file) = (start.len(), self.file.with_text(start));
        Self { mark_width: self.mark_width, ..Self::closed(self.uri.clone(), file, self.encoding) }
            .position(end)
    }

    fn pairs_before(&self, offset: usize) -> usize {
        let find = || {
            let bytes = self.file.text().bytes().enumerate();
            bytes.filter(|&(_, byte)| byte >= 0xF0).map(|(at, _)| at).collect()
        };
        self.pairs.get_or_init(find).partition_point(|&at| at < offset)
    }

    /// A position past the end of its line, or of the file, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.file.line_range((position.line as usize).saturating_add(1));
        let mut column = if position.line == 0 { self.mark_width } else { 0 };
        let mut characters = self.file.text()[line.clone()].char_indices();
        let reached = characters.find(|&(_, character)| {
            column += self.encoding.width(character);
            column > position.character as usize
        });
        reached.map_or(line.end, |(at, _)| line.start + at)
    }

    pub fn edit(&self, bytes: &Range<usize>, new_text: impl Into<String>) -> lsp::TextEdit {
        lsp::TextEdit::new(self.range(bytes), new_text.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_the_units_of_each_encoding() {
        for (encoding, first, second) in
            [(Encoding::Utf8, 4, 6), (Encoding::Utf16, 2, 3), (Encoding::Utf32, 2, 2)]
        {
            let written = "\u{FEFF}ab😀\r\né😀x".to_string();
            let text = Text::open("file:///a".parse().unwrap(), 1, Path::new("a"), written, encoding);
            for (letter, position) in [('b', Position::new(0, first)), ('x', Position::new(1, second))] {
                let offset = text.file.text().find(letter).unwrap();
                assert_eq!((text.position(offset), text.offset(position)), (position, offset));
            }
            assert_eq!(text.offset(Position::new(0, 99)), "ab😀".len());
            assert_eq!(text.offset(Position::new(u32::MAX, 0)), text.file.text().len());
        }
    }
}

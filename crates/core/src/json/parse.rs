//! A JSON parser that always gives a tree. Every anchor is a byte offset into the text.

use std::ops::Range;
use std::thread;

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use serde_json::Number;

use super::object::INDEXED_FROM;
use super::scan::{comment_end, escape_at, middle_item, plain_length, skip_trivia, word_end};
use super::{Anchor, Json, Kind, Member, Object};

pub const MAX_DEPTH: usize = 256;
/// Past this, errors are mostly echoes of the first.
const MAX_ERRORS: usize = 20;
/// A text of this many bytes has its first array of objects parsed on two threads.
const SPLIT_FROM: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// One value, exactly as RFC 8259 has it.
    Strict,
    /// As people save it: comments, trailing commas, and several values in a row.
    Saved,
}

#[derive(Debug, Default)]
pub struct Parsed {
    pub values: Vec<Json>,
    pub errors: Vec<SyntaxError>,
    pub duplicates: Vec<DuplicateKey>,
    pub comments: Vec<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

/// The tree keeps the later value, as JavaScript and Python do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DuplicateKey {
    pub key: CompactString,
    pub first: Anchor,
    pub second: Anchor,
}

#[derive(Debug, thiserror::Error)]
#[error("nested deeper than the limit of {MAX_DEPTH} levels")]
pub struct TooDeep {
    pub offset: usize,
}

pub fn parse(text: &str, syntax: Syntax) -> Result<Parsed, TooDeep> {
    let mut parser = Parser::new(text, syntax);
    parser.may_split = text.len() >= SPLIT_FROM;
    parser.document()?;
    Ok(parser.parsed)
}

struct Parser<'a> {
    text: &'a str,
    offset: usize,
    syntax: Syntax,
    /// The closing bracket of each container that we are inside.
    open: Vec<u8>,
    /// The members of all open objects, so that each finished one is allocated once.
    members: Vec<Member>,
    buffer: String,
    parsed: Parsed,
    may_split: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, syntax: Syntax) -> Self {
        let (open, members, buffer, parsed) = Default::default();
        Self { text, offset: 0, syntax, open, members, buffer, parsed, may_split: false }
    }

    fn document(&mut self) -> Result<(), TooDeep> {
        while let Some(byte) = self.peek() {
            let follows_value = !self.parsed.values.is_empty();
            if follows_value && (self.syntax == Syntax::Strict || !matches!(byte, b'{' | b'[')) {
                self.error(self.offset, || "unexpected text after the end of the JSON value".into());
                break;
            }
            let value = self.value()?;
            self.parsed.values.push(value);
        }
        if self.parsed.values.is_empty() {
            self.error(self.offset, || "expected a JSON value, but the text is empty".into());
        }
        Ok(())
    }

    /// The next byte that matters.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.offset)? {
                b' ' | b'\t' | b'\n' | b'\r' => self.offset += 1,
                b'/' if self.comment() => {}
                byte => return Some(byte),
            }
        }
    }

    #[cold]
    fn comment(&mut self) -> bool {
        let start = self.offset;
        let Some(end) = comment_end(self.text.as_bytes(), start) else { return false };
        if self.syntax == Syntax::Strict {
            self.error(start, || "JSON has no comments".into());
        } else if self.text[start..].starts_with("/*") && !self.text[start + 2..end].ends_with("*/") {
            self.error(start, || "this comment is never closed".into());
        }
        self.parsed.comments.push(start..end);
        self.offset = end;
        true
    }

    #[cold]
    fn error(&mut self, offset: usize, message: impl FnOnce() -> String) {
        let errors = &mut self.parsed.errors;
        if errors.len() < MAX_ERRORS && errors.last().is_none_or(|last| last.offset != offset) {
            errors.push(SyntaxError { offset, message: message() });
        }
    }

    fn value(&mut self) -> Result<Json, TooDeep> {
        let byte = self.peek();
        let anchor = Anchor::new(self.offset);
        let value = match byte {
            Some(b'{') => self.object()?,
            Some(b'[') => self.array()?,
            Some(quote @ (b'"' | b'\'')) => {
                self.string(quote).map_or(Json::UNKNOWN, |text| Json::new(Kind::String(text)))
            }
            None | Some(b',' | b'}' | b']') => {
                self.error(self.offset, || "expected a value".into());
                Json::UNKNOWN
            }
            Some(_) => self.literal(),
        };
        Ok(value.at(anchor))
    }

    /// Reads the entries of a container, and says whether all of it was understood.
    fn entries(
        &mut self,
        close: u8,
        mut entry: impl FnMut(&mut Self) -> Result<bool, TooDeep>,
    ) -> Result<bool, TooDeep> {
        if self.open.len() >= MAX_DEPTH {
            return Err(TooDeep { offset: self.offset });
        }
        self.open.push(close);
        self.offset += 1;
        let (mut whole, mut comma, mut previous_end) = (true, None, None);
        loop {
            match self.peek() {
                Some(byte) if byte == close => {
                    if let (Some(comma), Syntax::Strict) = (comma, self.syntax) {
                        self.error(comma, || "JSON allows no trailing comma".into());
                    }
                    self.offset += 1;
                    break;
                }
                Some(b',') => {
                    if previous_end.take().is_none() {
                        self.error(self.offset, || "a `,` with nothing before it".into());
                    }
                    comma = Some(self.offset);
                    self.offset += 1;
                }
                next if self.belongs_to_outer(next, close) => {
                    self.error(self.offset, || format!("expected `{}`", char::from(close)));
                    whole = false;
                    break;
                }
                Some(stray @ (b'}' | b']')) => {
                    self.error(self.offset, || format!("this `{}` closes nothing", char::from(stray)));
                    self.offset += 1;
                }
                _ => {
                    if previous_end.is_some() {
                        self.error(self.offset, || {
                            format!("expected `,` or `{}` before this", char::from(close))
                        });
                    }
                    whole &= entry(self)?;
                    (comma, previous_end) = (None, Some(self.offset));
                }
            }
        }
        self.open.pop();
        Ok(whole)
    }

    /// Whether `next` shows that a closing bracket was forgotten.
    fn belongs_to_outer(&self, next: Option<u8>, close: u8) -> bool {
        match next {
            None => true,
            Some(byte @ (b'}' | b']')) => self.open.contains(&byte),
            Some(b'{') => close == b'}' && self.open.contains(&b']'),
            Some(_) => false,
        }
    }

    fn array(&mut self) -> Result<Json, TooDeep> {
        let holds_objects = || self.text[skip_trivia(self.text, self.offset + 1)..].starts_with('{');
        if self.may_split
            && holds_objects()
            && let Some(middle) =
                std::mem::take(&mut self.may_split).then(|| middle_item(self.text, self.offset)).flatten()
        {
            return self.array_in_halves(middle);
        }
        self.items(|parser, items| parser.value().map(|item| items.push(item)))
    }

    fn items(
        &mut self,
        mut read: impl FnMut(&mut Self, &mut Vec<Json>) -> Result<(), TooDeep>,
    ) -> Result<Json, TooDeep> {
        let mut items = Vec::new();
        let whole = self.entries(b']', |parser| read(parser, &mut items).map(|()| true))?;
        Ok(Json { partial: !whole, ..Json::new(Kind::Array(items.into())) })
    }

    /// A second thread parses on from `middle` as if an item of this array began there. Its work is
    /// used only if one does, so a wrong guess costs time and changes nothing.
    fn array_in_halves(&mut self, middle: usize) -> Result<Json, TooDeep> {
        let mut second =
            Self { offset: middle - 1, open: self.open.clone(), ..Self::new(self.text, self.syntax) };
        thread::scope(|scope| {
            let mut ahead = thread::Builder::new().spawn_scoped(scope, move || (second.array(), second)).ok();
            self.items(|parser, items| {
                match ahead.take_if(|_| parser.offset == middle).map(|thread| thread.join()) {
                    Some(Ok((Ok(rest), second))) if second.parsed.errors.is_empty() => {
                        items.extend(rest.into_items());
                        parser.parsed.duplicates.extend(second.parsed.duplicates);
                        parser.parsed.comments.extend(second.parsed.comments);
                        parser.offset = second.offset - 1;
                    }
                    _ => items.push(parser.value()?),
                }
                Ok(())
            })
        })
    }

    fn object(&mut self) -> Result<Json, TooDeep> {
        let first = self.members.len();
        let whole = self.entries(b'}', Self::member)?;
        let mut members = self.members.split_off(first);
        if members.len() >= INDEXED_FROM || has_duplicate(&members) {
            members = self.parsed.without_duplicates(members);
        }
        Ok(Json { partial: !whole, ..Json::new(Kind::Object(Object::new(members))) })
    }

    fn member(&mut self) -> Result<bool, TooDeep> {
        let start = self.offset;
        let key = match self.text.as_bytes()[start] {
            quote @ (b'"' | b'\'') => self.string(quote),
            b'{' | b'[' => {
                self.error(start, || "expected a key".into());
                self.value()?;
                None
            }
            _ => {
                self.error(start, || "expected a key in double quotes".into());
                Some(self.word().into())
            }
        };
        let Some(key) = key else { return Ok(false) };
        if self.peek() != Some(b':') {
            self.error(self.offset, || "expected `:` after the key".into());
            return Ok(false);
        }
        self.offset += 1;
        let value = self.value()?;
        self.members.push(Member { key, anchor: Anchor::new(start), value });
        Ok(true)
    }

    /// `None` for a string that its line does not close.
    #[inline(always)]
    fn string(&mut self, quote: u8) -> Option<CompactString> {
        let start = self.offset + 1;
        let end = start + plain_length(&self.text.as_bytes()[start..], b'"');
        if quote != b'"' || self.text.as_bytes().get(end) != Some(&b'"') {
            return self.unusual_string(quote);
        }
        self.offset = end + 1;
        Some(self.text[start..end].into())
    }

    /// One with an escape or a fault in it.
    #[inline(never)]
    fn unusual_string(&mut self, quote: u8) -> Option<CompactString> {
        let (text, opening) = (self.text, self.offset);
        if quote == b'\'' {
            self.error(opening, || "JSON strings take double quotes".into());
        }
        self.offset += 1;
        self.buffer.clear();
        loop {
            let start = self.offset;
            self.offset += plain_length(&text.as_bytes()[start..], quote);
            let plain = &text[start..self.offset];
            match text.as_bytes().get(self.offset) {
                Some(&byte) if byte == quote => {
                    self.offset += 1;
                    self.buffer.push_str(plain);
                    return Some(self.buffer.as_str().into());
                }
                None | Some(b'\n' | b'\r') => {
                    self.error(opening, || "this string is not closed on its line".into());
                    return None;
                }
                Some(&byte) => {
                    self.buffer.push_str(plain);
                    self.special_character(byte);
                }
            }
        }
    }

    fn special_character(&mut self, byte: u8) {
        if let Some(escape) = escape_at(&self.text.as_bytes()[self.offset..]) {
            self.buffer.push(escape.character);
            self.offset += escape.length;
            return;
        }
        self.error(self.offset, || match byte {
            b'\\' => r"JSON has no such escape; write `\\` for a backslash".into(),
            _ => format!(r"a control character in a string must be written as `\u{byte:04x}`"),
        });
        self.buffer.push(char::from(byte));
        self.offset += 1;
    }

    /// Always moves on, by one byte of punctuation if need be.
    fn word(&mut self) -> &str {
        let start = self.offset;
        self.offset = word_end(self.text.as_bytes(), start).max(start + 1);
        &self.text[start..self.offset]
    }

    fn literal(&mut self) -> Json {
        let start = self.offset;
        let (value, spelling) = match self.word() {
            "true" => return true.into(),
            "false" => return false.into(),
            "null" => return Json::NULL,
            "True" => (true.into(), Some("true")),
            "False" => (false.into(), Some("false")),
            "None" => (Json::NULL, Some("null")),
            word => match word.parse::<Number>() {
                Ok(number) => return Json::new(Kind::Number(number)),
                // JSON has no largest number.
                Err(error)
                    if error.to_string().starts_with("number out of range")
                        && word.parse::<f64>().is_ok() =>
                {
                    return Json::from(if word.starts_with('-') { f64::MIN } else { f64::MAX });
                }
                Err(_) => (Json::UNKNOWN, None),
            },
        };
        self.error(start, || match spelling {
            Some(spelling) => format!("this is Python's spelling; JSON writes `{spelling}`"),
            None => "this is not a JSON value".into(),
        });
        value
    }
}

impl Parsed {
    /// Keeps the later of two members with one key, and records the pair.
    pub fn without_duplicates(&mut self, members: Vec<Member>) -> Vec<Member> {
        let mut positions = FxHashMap::<CompactString, usize>::default();
        let mut kept: Vec<Member> = Vec::with_capacity(members.len());
        for member in members {
            let position = *positions.entry(member.key.clone()).or_insert(kept.len());
            let Some(earlier) = kept.get_mut(position) else {
                kept.push(member);
                continue;
            };
            self.duplicates.push(DuplicateKey {
                key: member.key.clone(),
                first: earlier.anchor,
                second: member.anchor,
            });
            *earlier = member;
        }
        kept
    }
}

fn has_duplicate(members: &[Member]) -> bool {
    (1..members.len()).any(|later| members[..later].iter().any(|earlier| earlier.key == members[later].key))
}

//! Builds the tree from the parser's events. After a syntax error, what came before it is kept.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Parser, ScalarStyle};
use toolvet_core::json::{CompactString, Kind, MAX_DEPTH, Member, Object, Parsed, SyntaxError};
use toolvet_core::{Anchor, Json};

use super::{Marks, scalar};
use crate::layout::{Container, Entry};

/// How much aliases may copy in all, counted as roughly the bytes that the copies take.
const MAX_ALIAS_BYTES: usize = 64 << 20;

/// All that YAML takes for white space; a no-break space is text.
const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Debug, thiserror::Error)]
pub enum PastLimit {
    #[error("nested deeper than the limit of {MAX_DEPTH} levels")]
    Depth(usize),
    #[error("its aliases expand past the limit of {} MiB", MAX_ALIAS_BYTES >> 20)]
    Aliases(usize),
}

impl PastLimit {
    pub fn offset(&self) -> usize {
        let (Self::Depth(offset) | Self::Aliases(offset)) = self;
        *offset
    }
}

#[derive(Clone)]
struct Built {
    value: Json,
    range: Range<usize>,
    bytes: usize,
    depth: usize,
}

struct Open {
    is_mapping: bool,
    is_in_flow: bool,
    start: usize,
    alias: usize,
    /// For a mapping, keys and values in turn.
    children: Vec<Built>,
}

struct Builder<'a> {
    text: &'a str,
    /// The parser counts characters. This is the last position converted, as characters and bytes.
    cursor: (usize, usize),
    open: Vec<Open>,
    aliases: FxHashMap<usize, Built>,
    copied: usize,
    parsed: Parsed,
    marks: Marks,
}

pub fn build(text: &str) -> Result<(Parsed, Marks), PastLimit> {
    let (open, aliases, parsed, marks) = Default::default();
    let mut builder = Builder { text, cursor: (0, 0), open, aliases, copied: 0, parsed, marks };
    for event in Parser::new_from_str(text) {
        match event {
            Ok((event, span)) => {
                let range = builder.offset(span.start.index())..builder.offset(span.end.index());
                builder.event(event, range)?;
            }
            Err(error) => {
                let offset = builder.offset(error.marker().index());
                if error.info().contains("recursion limit") {
                    return Err(PastLimit::Depth(offset));
                }
                builder.parsed.errors.push(SyntaxError { offset, message: error.info().into() });
                while !builder.open.is_empty() {
                    builder.close(offset, true)?;
                }
                break;
            }
        }
    }
    Ok((builder.parsed, builder.marks))
}

impl Builder<'_> {
    fn offset(&mut self, characters: usize) -> usize {
        let (before, after) = self.text.split_at(self.cursor.1);
        let bytes = match characters.checked_sub(self.cursor.0) {
            Some(ahead) => before.len() + after.chars().take(ahead).map(char::len_utf8).sum::<usize>(),
            None => before.char_indices().nth_back(self.cursor.0 - characters - 1).map_or(0, |(at, _)| at),
        };
        if bytes < self.text.len() {
            self.cursor = (characters, bytes);
        }
        bytes
    }

    fn event(&mut self, event: Event<'_>, range: Range<usize>) -> Result<(), PastLimit> {
        match event {
            Event::Scalar(text, style, alias, tag) => {
                let is_text = style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                let value = if is_text { text.as_ref().into() } else { scalar::resolve(&text) };
                let range = self.scalar_range(range, style);
                // A value that was left out borrows the span of whatever follows it.
                let is_written = !range.is_empty() && (!value.is_null() || self.text[range.clone()] == *text);
                let anchor = if is_written { Anchor::new(range.start) } else { Anchor::NONE };
                if is_written {
                    self.marks.scalar_ends.insert(range.start, range.end);
                }
                let range = if is_written { range } else { self.after_previous(range.start) };
                self.finish(
                    Built {
                        value: value.at(anchor),
                        range,
                        bytes: size_of::<Member>() + text.len(),
                        depth: 0,
                    },
                    alias,
                )
            }
            Event::Alias(alias) => {
                if let Some(original) = self.aliases.get(&alias) {
                    self.marks.aliased.entry(alias).or_insert((original.range.clone(), 0)).1 += 1;
                }
                let unknown = Built { value: Json::UNKNOWN, range: range.clone(), bytes: 0, depth: 0 };
                let copy =
                    Built { range: range.clone(), ..self.aliases.get(&alias).cloned().unwrap_or(unknown) };
                self.charge(&copy)?;
                self.finish(copy, 0)
            }
            Event::SequenceStart(alias, ref tag) | Event::MappingStart(alias, ref tag) => {
                if self.open.len() >= MAX_DEPTH {
                    return Err(PastLimit::Depth(range.start));
                }
                let is_mapping = matches!(event, Event::MappingStart(..));
                let properties = usize::from(alias != 0) + usize::from(tag.is_some());
                let start = (0..properties).fold(range.start, |start, _| self.past_property(start));
                let is_in_flow = self.open.last().is_some_and(|parent| {
                    parent.is_in_flow || self.text[parent.start..].starts_with(['{', '['])
                });
                self.open.push(Open { is_mapping, is_in_flow, start, alias, children: Vec::new() });
                Ok(())
            }
            Event::SequenceEnd | Event::MappingEnd => self.close(range.start, false),
            _ => Ok(()),
        }
    }

    /// The parser's span can run on over white space and, after a closing quote, over a comment.
    fn scalar_range(&self, range: Range<usize>, style: ScalarStyle) -> Range<usize> {
        let written = self.text.get(range.clone()).unwrap_or_default();
        let length = match style {
            ScalarStyle::DoubleQuoted => quoted_length(written, b'"', b"\\"),
            ScalarStyle::SingleQuoted => quoted_length(written, b'\'', b"''"),
            _ => None,
        };
        range.start..range.start + length.unwrap_or(written.trim_end_matches(SPACE).len())
    }

    /// Where a value that was left out would stand.
    fn after_previous(&self, otherwise: usize) -> Range<usize> {
        let previous = self.open.last().and_then(|open| open.children.last());
        let end = previous.map_or(otherwise, |previous| previous.range.end);
        end..end
    }

    /// The next offset that is neither white space nor in a comment.
    fn past_trivia(&self, offset: usize) -> usize {
        let mut rest = self.text.get(offset..).unwrap_or_default().trim_start_matches(SPACE);
        while rest.starts_with('#') {
            rest = rest
                .trim_start_matches(|character| !matches!(character, '\n' | '\r'))
                .trim_start_matches(SPACE);
        }
        self.text.len() - rest.len()
    }

    /// The parser starts a container at its `&anchor` or `!tag`, if it has one.
    fn past_property(&self, offset: usize) -> usize {
        let rest = &self.text[offset..];
        let end = rest.find([' ', '\t', '\r', '\n', '{', '[']).filter(|_| rest.starts_with(['&', '!']));
        end.map_or(offset, |end| self.past_trivia(offset + end))
    }

    fn mark_after(&self, offset: usize, mark: char) -> Option<usize> {
        Some(self.past_trivia(offset)).filter(|&at| self.text[at..].starts_with(mark))
    }

    fn charge(&mut self, copy: &Built) -> Result<(), PastLimit> {
        self.copied += copy.bytes;
        if self.copied > MAX_ALIAS_BYTES { Err(PastLimit::Aliases(copy.range.start)) } else { Ok(()) }
    }

    fn finish(&mut self, built: Built, alias: usize) -> Result<(), PastLimit> {
        if self.open.len() + built.depth > MAX_DEPTH {
            return Err(PastLimit::Depth(built.range.start));
        }
        if alias != 0 {
            self.charge(&built)?;
            self.aliases.insert(alias, built.clone());
        }
        match self.open.last_mut() {
            Some(open) => open.children.push(built),
            None => self.parsed.values.push(built.value),
        }
        Ok(())
    }

    fn close(&mut self, bracket: usize, partial: bool) -> Result<(), PastLimit> {
        let Some(Open { is_mapping, is_in_flow, start, alias, children }) = self.open.pop() else {
            return Ok(());
        };
        let bytes = size_of::<Member>() + children.iter().map(|child| child.bytes).sum::<usize>();
        let depth = 1 + children.iter().map(|child| child.depth).max().unwrap_or(0);
        let first_start = children.first().map(|first| first.range.start);
        let is_flow = self.text[start..].starts_with(['{', '[']) && first_start != Some(start);
        let last_end = children.last().map_or(start, |last| last.range.end);
        // After a trailing comma, the parser ends the container at that comma.
        let bracket = self.mark_after(bracket, ',').map_or(bracket, |comma| self.past_trivia(comma + 1));
        let end = if is_flow { bracket + 1 } else { last_end };
        // The parser starts a sequence that is not indented at its first item, not at the dash.
        let dash =
            first_start.filter(|_| !is_mapping && !is_flow).and_then(|first| self.text[..first].rfind('-'));
        let start = dash.map_or(start, |dash| dash.min(start));
        let entries =
            children.chunks_exact(1 + usize::from(is_mapping)).map(|pair| self.entry(pair)).collect();
        // `[a: 1]` holds a mapping without brackets, and `{a: }` a value without a place.
        let is_editable =
            if is_flow { children.iter().all(|child| !child.range.is_empty()) } else { !is_in_flow };
        self.marks
            .containers
            .insert(start, Container { range: start..end, entries, is_block: !is_flow, is_editable });
        let kind = if is_mapping {
            Kind::Object(Object::new(self.members(children)))
        } else {
            Kind::Array(children.into_iter().map(|child| child.value).collect())
        };
        let value = Json { kind, anchor: Anchor::new(start), partial };
        self.finish(Built { value, range: start..end, bytes, depth }, alias)
    }

    fn entry(&self, pair: &[Built]) -> Entry {
        let value = pair[pair.len() - 1].range.clone();
        let comma = self.mark_after(value.end, ',');
        Entry { key: (pair.len() == 2).then(|| pair[0].range.clone()), value, comma }
    }

    fn members(&mut self, children: Vec<Built>) -> Vec<Member> {
        let (mut own, mut merged) = (Vec::new(), Vec::new());
        let mut children = children.into_iter().map(|child| child.value);
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            match key.as_str().map_or_else(|| key.to_string().into(), CompactString::from) {
                name if name == "<<" && value.is_object() => merged.extend(value.into_members()),
                name if name == "<<" => {
                    merged.extend(value.into_items().into_iter().flat_map(Json::into_members))
                }
                name => own.push(Member { key: name, anchor: key.anchor, value }),
            }
        }
        let mut members = self.parsed.without_duplicates(own);
        if !merged.is_empty() {
            let mut keys: FxHashSet<CompactString> =
                members.iter().map(|member| member.key.clone()).collect();
            members.extend(merged.into_iter().filter(|member| keys.insert(member.key.clone())));
        }
        members
    }
}

fn quoted_length(written: &str, quote: u8, escape: &[u8]) -> Option<usize> {
    let mut offset = 1;
    loop {
        match written.as_bytes().get(offset..)? {
            rest if rest.starts_with(escape) => offset += 2,
            rest if *rest.first()? == quote => return Some(offset + 1),
            _ => offset += 1,
        }
    }
}

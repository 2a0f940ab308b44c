//! The parts of a tool's description that are about one parameter each: a docstring's `Args:`,
//! Sphinx's `:param x:`, JSDoc's `@param x`, NumPy's `x : int`, or a list of `- x: ...`.

use std::ops::Range;

use compact_str::CompactString;

use super::cursor::Cursor;
use super::{Claim, ClaimKind};
use crate::vocabulary::claims::{ARGUMENT_HEADINGS, OTHER_HEADINGS};

#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub name: CompactString,
    /// Where the name is written.
    pub name_range: Range<usize>,
    /// What is said about it, which may run over several lines.
    pub text: Range<usize>,
    /// Whether the text says outright that this is a parameter. A mere bullet may be anything.
    pub declared: bool,
    /// With ranges in the whole description.
    pub claims: Vec<Claim>,
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Text,
    /// With the indentation of its entries, once one has been seen.
    Arguments(Option<usize>),
    Other,
}

/// Ordered by name.
pub fn sections(description: &str) -> Vec<Section> {
    let mut found: Vec<Section> = Vec::new();
    if !description.contains('\n') {
        return found;
    }
    let (mut block, mut start, mut open_at) = (Block::Text, 0, None);
    for line in description.split_inclusive('\n') {
        let cursor = Cursor::new(&description[..start + line.trim_end().len()], start);
        start += line.len();
        let content = line.trim_ascii_start().trim_start();
        let indent = line.len() - content.len();
        if content.is_empty() {
            open_at = None;
        } else if let Some(heading) = heading(cursor)
            .filter(|_| block != Block::Arguments(Some(indent)) || !content.starts_with(char::is_lowercase))
        {
            (block, open_at) = (heading, None);
        } else if let (true, Some(last)) = (open_at.is_some_and(|open| indent > open), found.last_mut()) {
            last.text.end = cursor.text.len();
        } else {
            let entry = entry(cursor, &mut block, indent);
            open_at = entry.is_some().then_some(indent);
            found.extend(entry);
        }
    }
    for section in &mut found {
        let claims = super::claims(&description[section.text.clone()]).into_iter();
        let shift = |range: Range<usize>| section.text.start + range.start..section.text.start + range.end;
        section.claims.extend(claims.map(|claim| Claim::new(shift(claim.range), claim.kind)));
    }
    found.sort_by(|a, b| (&a.name, b.declared).cmp(&(&b.name, a.declared)));
    found
}

fn heading(mut cursor: Cursor<'_>) -> Option<Block> {
    cursor.eat_any(&["###", "##", "#"]);
    cursor.eat_any(&["required", "optional", "input"]);
    let word = cursor.word()?;
    let colon = cursor.eat_any(&[":", "："]).is_some();
    let alone = cursor.trimmed().peek().is_none();
    if alone && ARGUMENT_HEADINGS.has(word) {
        return Some(Block::Arguments(None));
    }
    ((alone || colon) && OTHER_HEADINGS.has(word)).then_some(Block::Other)
}

fn entry(mut cursor: Cursor<'_>, block: &mut Block, indent: usize) -> Option<Section> {
    let tagged = cursor.eat_any(&[":param", "@param"]).is_some();
    let bulleted = cursor.eat_any(&["- ", "* ", "• "]).is_some();
    if let Block::Arguments(Some(margin)) = *block {
        let is_title =
            |word: &str| word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
        if indent < margin || (!bulleted && { cursor }.word().is_some_and(is_title)) {
            *block = Block::Text;
        } else if indent > margin + 4 {
            return None;
        }
    }
    let listed = matches!(*block, Block::Arguments(_));
    if !(tagged || listed || (bulleted && *block == Block::Text)) {
        return None;
    }
    if tagged && cursor.sees(&["{"]) {
        cursor.at += cursor.rest().find('}')? + 1;
    }
    cursor.eat_any(&["`", "\"", "'"]);
    let mut name = cursor.token()?;
    let mut typed = cursor;
    if let Some(real) = typed.token().filter(|_| tagged && typed.sees(&[":"])) {
        (name, cursor) = (real, typed);
    }
    let name_range = cursor.at - name.len()..cursor.at;
    cursor.eat_any(&["`", "\"", "'"]);
    let aside_start = cursor.trimmed().at;
    let claims = cursor.parenthesis().and_then(presence).map(|kind| Claim::new(aside_start..cursor.at, kind));
    if cursor.eat_any(&[":", "：", "- ", "–", "—"]).is_none() && !tagged || cursor.sees(&["//"]) {
        return None;
    }
    if *block == Block::Arguments(None) {
        *block = Block::Arguments(Some(indent));
    }
    let text = cursor.trimmed().at..cursor.text.len();
    Some(Section {
        name: name.into(),
        name_range,
        text,
        declared: tagged || listed,
        claims: claims.into_iter().collect(),
    })
}

/// From `(str, optional)` or `(required)`.
fn presence(aside: &str) -> Option<ClaimKind> {
    aside.split(',').find_map(|part| match part.trim().to_ascii_lowercase().as_str() {
        "optional" => Some(ClaimKind::Optional),
        "required" => Some(ClaimKind::Required),
        _ => None,
    })
}

//! Names that the text gives as those of parameters and tools.

use std::ops::Range;

use toolvet_core::text::is_word_byte;

use super::cursor::Cursor;
use super::{Claim, ClaimKind};

/// "the `name` parameter", "parameter `name`".
pub fn parameter(before: Cursor<'_>, after: Cursor<'_>) -> Option<Claim> {
    let range =
        name_before(before).or_else(|| name_after(after).filter(|_| after.sees(&["`", "'", "\""])))?;
    Some(Claim::new(range.clone(), ClaimKind::Parameter(before.text[range].to_owned())))
}

/// "the `name` tool", "tool `name`".
pub fn tool(before: Cursor<'_>, after: Cursor<'_>) -> Option<Claim> {
    let range =
        name_before(before).or_else(|| name_after(after).filter(|_| after.sees(&["`", "'", "\""])))?;
    Some(Claim::new(range.clone(), ClaimKind::Tool(before.text[range].to_owned())))
}

/// "call list_items first". The name may be that of anything; it is a tool's only if it acts.
pub fn call(after: Cursor<'_>) -> Option<Claim> {
    let range = name_after(after)?;
    let name = &after.text[range.clone()];
    let mut rest = Cursor::new(after.text, range.end);
    rest.eat_any(&["`", "'", "\""]);
    let labelled = rest.sees(&["tool", "parameter", "param", "argument", "arg", "=", ":"]);
    (!labelled && is_compound(name) && crate::effect::starts_with_verb(name))
        .then(|| Claim::new(range, ClaimKind::Tool(name.to_owned())))
}

/// "set `name` to true", "pass dry_run=false".
pub fn switch(after: Cursor<'_>) -> Option<Claim> {
    let range = name_after(after)?;
    let name = &after.text[range.clone()];
    let mut rest = Cursor::new(after.text, range.end);
    rest.eat_any(&["`", "'", "\""]);
    rest.eat_any(&["to", "="])?;
    rest.eat("`");
    // In capitals, it is a variable of the environment.
    (rest.sees(&["true", "false"]) && name.starts_with(|first: char| first.is_ascii_lowercase()))
        .then(|| Claim::new(range, ClaimKind::Parameter(name.to_owned())))
}

fn is_name_byte(byte: u8) -> bool {
    is_word_byte(byte) || byte == b'-'
}

/// Whether it cannot be a plain word.
fn is_compound(name: &str) -> bool {
    let humped =
        name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    name.contains(['_', '-']) || (humped && name.starts_with(|first: char| first.is_ascii_lowercase()))
}

fn name_before(cue: Cursor<'_>) -> Option<Range<usize>> {
    let text = cue.behind().strip_suffix(' ')?;
    let unquoted = text.trim_end_matches(['`', '\'', '"']);
    let length = unquoted.bytes().rev().take_while(|byte| is_name_byte(*byte)).count();
    let end = cue.at - 1 - (text.len() - unquoted.len());
    checked(cue.text, end - length..end)
}

fn name_after(cue: Cursor<'_>) -> Option<Range<usize>> {
    let mut cursor = cue;
    cursor.eat("the");
    cursor.eat_any(&["`", "'", "\""]);
    let start = cursor.trimmed();
    let length = start.ahead().bytes().take_while(|byte| is_name_byte(*byte)).count();
    checked(cue.text, start.at..start.at + length)
}

/// A name stands in quotes, or has a form that no word has, and is no part of something longer.
fn checked(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let name = &text[range.clone()];
    let (before, after) = (Cursor::new(text, range.start).previous(), &text[range.end..]);
    let quoted =
        before.is_some_and(|quote| matches!(quote, '`' | '\'' | '"') && after.starts_with([quote, '(']));
    let continues = after.starts_with(['/', '*', '<', '{'])
        || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let bare = before.is_none_or(|before| before.is_whitespace() || before == '(') && !continues;
    let is_code = || is_compound(name) && (!name.contains('-') || crate::effect::starts_with_verb(name));
    (name.starts_with(|first: char| first.is_ascii_alphabetic()) && (quoted || (bare && is_code())))
        .then_some(range)
}

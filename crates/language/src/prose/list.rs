//! The shapes in which people write a list of values. What a list means is judged elsewhere.

use std::ops::Range;

use toolvet_core::text::is_word_byte;

use super::cursor::{Cursor, closing_quote};
use crate::vocabulary::claims::{AND, GRAMMAR, MORE, OR};

const MAX_VALUES: usize = 400;
const COMMAS: &[&str] = &[",", "，", "、"];
const BULLETS: &[&str] = &["- ", "* ", "• "];
/// What joins a value to its meaning.
const GLOSSES: &[&str] = &["for", "- ", "–", "—", "-", "=", ":", "：", "means"];

#[derive(Default)]
pub struct List<'a> {
    pub values: Vec<&'a str>,
    pub range: Range<usize>,
    /// How many of the values are in quotes.
    pub quoted: usize,
    /// Whether a value without quotes has more than one word.
    pub has_phrase: bool,
    pub has_or: bool,
    pub has_and: bool,
    pub piped: bool,
    pub slashed: bool,
    /// It trails off, or goes on with something that is not a value.
    pub unfinished: bool,
}

impl List<'_> {
    pub fn all_quoted(&self) -> bool {
        self.quoted == self.values.len()
    }
}

/// Two values or more.
pub fn parse(start: Cursor<'_>) -> Option<List<'_>> {
    let mut cursor = start.wrapped().wrapped();
    if is_running_text(cursor) {
        return None;
    }
    let list = if cursor.sees(BULLETS) && start.trimmed().peek() == Some('\n') {
        bulleted(cursor)
    } else {
        cursor.eat_any(&["[", "{", "("]);
        inline(cursor.trimmed())?
    };
    (list.values.len() > 1).then_some(list)
}

/// Most places where a list could start hold plain words with nothing to join the first two: three of
/// them, or fewer before the end of the sentence.
fn is_running_text(first: Cursor<'_>) -> bool {
    fn past_word(word: Cursor<'_>) -> Option<Cursor<'_>> {
        let length = word.bytes().iter().take(32).take_while(|byte| is_word_byte(**byte)).count();
        (length > 0).then(|| word.advanced(length))
    }
    let stops = |after: Cursor<'_>| {
        matches!(after.bytes(), [] | [b'.'] | [b'.', b' ' | b'\n', ..] | [b')' | b'\n', ..])
    };
    let second = match past_word(first) {
        Some(after) if after.bytes().first() == Some(&b' ') => after.advanced(1),
        after => return after.is_some_and(stops),
    };
    past_word(second).is_some_and(|after| {
        stops(after) || matches!(after.bytes(), [b' ', next, ..] if next.is_ascii_alphabetic())
    }) && !(second.sees(OR) || second.sees(AND) || second.sees(GLOSSES))
}

/// A value, and whether it is in quotes.
pub fn value<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, bool)> {
    cursor.quoted().map(|value| (value, true)).or_else(|| Some((cursor.token()?, false)))
}

fn inline(mut cursor: Cursor<'_>) -> Option<List<'_>> {
    let mut list = List { range: cursor.at..cursor.at, ..List::default() };
    let mut gloss = None;
    loop {
        let Some((value, quoted)) = value(&mut cursor).filter(|(value, quoted)| *quoted || !MORE.has(value))
        else {
            list.unfinished = true;
            return Some(list);
        };
        let phrase = (!quoted).then(|| phrase(&mut cursor, value)).flatten();
        list.has_phrase |= phrase.is_some();
        let (value, end) = (phrase.unwrap_or(value), cursor.at);
        let mut after = cursor;
        if after.parenthesis().is_some() {
            cursor = after;
        }
        if list.values.is_empty() {
            gloss = first_gloss(cursor, value, quoted);
        }
        let goes_on = match gloss {
            Some(gloss) => skip_gloss(&mut cursor, gloss, &mut list),
            None => separator(&mut cursor, &mut list),
        };
        if list.values.is_empty() && !goes_on {
            return slashed(value, list.range.start..end, cursor).filter(|_| !quoted);
        }
        list.values.push(value);
        list.quoted += usize::from(quoted);
        list.range.end = end;
        if !goes_on || list.values.len() == MAX_VALUES {
            list.unfinished |= goes_on || !ends_list(cursor, quoted || gloss.is_some());
            return Some(list);
        }
    }
}

/// "in progress": the word before the cursor and one more, where a comma or a parenthesis follows.
fn phrase<'a>(cursor: &mut Cursor<'a>, first: &str) -> Option<&'a str> {
    let mut end = *cursor;
    let second = end.word().filter(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic()))?;
    if !end.at_pause() || GRAMMAR.has(first) || GRAMMAR.has(second) || MORE.has(second) {
        return None;
    }
    let start = cursor.at - first.len();
    *cursor = end;
    Some(&end.text[start..end.at])
}

/// `asc/desc`, which reads as one token.
fn slashed<'a>(token: &'a str, range: Range<usize>, after: Cursor<'a>) -> Option<List<'a>> {
    if !token.contains('/') || token.contains('.') || token.split('/').any(str::is_empty) {
        return None;
    }
    let values: Vec<_> = token.split('/').collect();
    let unfinished = !after.at_pause() || values.iter().any(|value| MORE.has(value));
    Some(List { values, range, slashed: true, unfinished, ..List::default() })
}

/// Moves to the next value, if a separator promises one.
fn separator(cursor: &mut Cursor<'_>, list: &mut List<'_>) -> bool {
    let mut next = *cursor;
    let mark = next.eat_any(COMMAS).or_else(|| next.eat_any(&["|", "/"]));
    if mark.is_some() {
        next = next.wrapped();
    }
    let mut word = next;
    let or = word.eat_any(OR).is_some();
    let joined = (or || word.eat_any(AND).is_some()) && !word.sees(COMMAS) && !word.sees(&[")"]);
    if joined {
        next = word.wrapped();
    }
    if (mark.is_none() && !joined) || starts_remark(next) {
        return false;
    }
    list.has_or |= or && joined;
    list.has_and |= !or && joined;
    list.piped |= mark == Some("|");
    *cursor = next;
    true
}

/// What follows a list without being a part of it, as in "a, b, default: a".
fn starts_remark(mut cursor: Cursor<'_>) -> bool {
    if cursor.eat_any(&["default", "defaults", "optional"]).is_some() {
        return cursor.sees(&[":", "=", "to", "is"]) || !cursor.at_pause();
    }
    cursor.sees(&["默认", "기본", "デフォルト", "case-insensitive", "case-sensitive", "comma-separated"])
}

fn ends_list(mut cursor: Cursor<'_>, delimited: bool) -> bool {
    let trails_off = cursor.sees(&["..", "…", "etc", "等", "등", "など", "vb"]);
    let remark = cursor.eat_any(COMMAS).is_some() || starts_remark(cursor);
    !trails_off && (remark || cursor.at_pause() || (delimited && !cursor.sees(&["followed", "plus", "with"])))
}

#[derive(Clone, Copy)]
enum Gloss {
    /// Any words, up to the next quoted value.
    Free,
    /// Each value is followed by this mark or word.
    Marked(&'static str),
}

fn first_gloss(mut cursor: Cursor<'_>, value: &str, quoted: bool) -> Option<Gloss> {
    if quoted {
        let plain = cursor.at_end() || cursor.sees(COMMAS) || cursor.sees(&["|", "/"]) || cursor.sees(OR);
        return (!plain && !cursor.sees(AND)).then_some(Gloss::Free);
    }
    let mark = cursor.eat_any(GLOSSES)?;
    // `default: 1, max: 5` is not a list.
    let names_a_setting =
        matches!(mark, "=" | ":" | "：") && !value.starts_with(|first: char| first.is_numeric());
    (!names_a_setting).then_some(Gloss::Marked(mark))
}

/// Moves past a value's meaning, to the next value or else to the end of the sentence.
fn skip_gloss(cursor: &mut Cursor<'_>, gloss: Gloss, list: &mut List<'_>) -> bool {
    let end = cursor.at + cursor.tail().len();
    while cursor.at < end && !cursor.sees(&[")", "）"]) {
        let mut next = *cursor;
        let mut shape = List::default();
        if next.eat_any(&[";", "；"]).is_some() || separator(&mut next, &mut shape) {
            let mut probe = next;
            match (value(&mut probe), gloss) {
                (Some((_, true)), Gloss::Free) => {}
                (Some((_, false)), Gloss::Marked(mark)) if probe.sees(&[mark]) => {}
                (found, _) => {
                    list.unfinished |= found.is_some_and(|(word, _)| {
                        MORE.has(word) || matches!(word, "a" | "an" | "any" | "other")
                    });
                    *cursor = next;
                    continue;
                }
            }
            list.has_or |= shape.has_or;
            *cursor = next;
            return true;
        }
        let quote = cursor.peek() == Some(' ') && cursor.trimmed().peek().and_then(closing_quote).is_some();
        if cursor.parenthesis().is_none() && !(quote && cursor.quoted().is_some()) && cursor.word().is_none()
        {
            cursor.at += cursor.peek().map_or(1, char::len_utf8);
        }
    }
    // Each value may have a sentence or a line of its own.
    let mut next = *cursor;
    next.eat_any(&[".", "。"]);
    next = next.wrapped();
    let mut probe = next;
    let goes_on = match (value(&mut probe), gloss) {
        (Some((_, true)), Gloss::Free) => probe.sees(&["- ", "–", "—", ":", "：", "="]),
        (Some((word, false)), Gloss::Marked(mark)) => {
            word.starts_with(char::is_numeric) && probe.sees(&[mark])
        }
        _ => false,
    };
    if goes_on {
        *cursor = next;
    }
    goes_on
}

fn bulleted(first: Cursor<'_>) -> List<'_> {
    let mut list = List { range: first.at..first.at, ..List::default() };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let margin = first.behind().rsplit('\n').next().map_or(0, str::len);
    let mut start = first.at - margin;
    for line in first.text[start..].split_inclusive('\n').take(MAX_VALUES) {
        let mut cursor = Cursor::new(first.text, start);
        start += line.len();
        if indent(line) > margin + 1 && !line.trim().is_empty() && !list.values.is_empty() {
            // The first line of a docstring loses its indentation, so a deeper bullet may be a sibling.
            if !cursor.sees(BULLETS) || margin > 0 {
                continue;
            }
        }
        if cursor.eat_any(BULLETS).is_none() {
            break;
        }
        match value(&mut cursor) {
            Some((value, quoted))
                if quoted || (!MORE.has(value) && (cursor.at_pause() || cursor.sees(GLOSSES))) =>
            {
                list.unfinished |= cursor.sees(COMMAS);
                list.values.push(value);
                list.quoted += usize::from(quoted);
                list.range.end = cursor.at;
            }
            _ => list.unfinished = true,
        }
    }
    list
}

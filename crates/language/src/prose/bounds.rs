//! "1-100", "max 50", "at most 280 characters".

use super::cursor::{Cursor, is_spaceless};
use super::{Claim, ClaimKind};
use super::{mentions, words};
use crate::vocabulary::claims::{CONNECTIVES, HEDGES, ITEMS, LENGTHS};

/// Two numbers, of which the first starts here.
pub fn range(digits: Cursor<'_>) -> Option<Claim> {
    let negative = digits.previous() == Some('-');
    let start = Cursor::new(digits.text, digits.at - usize::from(negative));
    let mut cursor = start;
    let min = cursor.number()?;
    let joint = cursor.eat_any(&["-", "–", "~", "～", "to", "and", "..", "through", "到", "至"])?;
    let max = cursor.number().filter(|max| *max > min)?;
    let opens = |before: char| matches!(before, ' ' | '(' | '[' | ':' | '\n') || is_spaceless(before);
    let padded =
        digits.rest().starts_with('0') && digits.rest()[1..].starts_with(|next: char| next.is_ascii_digit());
    if padded
        || !start.previous().is_none_or(opens)
        || cursor.rest().starts_with(['-', '\'', '"', '`', '=', ':'])
    {
        return None;
    }
    let lead = start.lead().trim_end();
    let announced = match words(lead).next_back() {
        Some(word) if word.eq_ignore_ascii_case("between") => true,
        _ if joint == "and" => false,
        Some(word) if mentions(word, "from|range|be|integer|number|scale|of|values|value") => true,
        _ => lead.is_empty() || lead.ends_with(['(', '[', ':', ',']) || lead.ends_with(is_spaceless),
    };
    claim(start, cursor, Some(min), Some(max)).filter(|_| announced)
}

/// One bound, after the word that says which.
pub fn limit(before: Cursor<'_>, mut after: Cursor<'_>) -> Option<Claim> {
    let cue = &before.text[before.at..after.at];
    let mut cursor = after;
    cursor.eat_any(&["value", "allowed", "length", "limit", "值"]);
    let length = mentions(&before.text[after.at..cursor.at], "length");
    cursor.eat_any(&[":", "：", "=", "is", "of", "to", "at", "为", "."]);
    let number = cursor.number()?;
    after = cursor;
    let lead = before.behind().trim_end();
    let follows = |phrase: &str| {
        lead.len()
            .checked_sub(phrase.len())
            .and_then(|at| lead.get(at..))
            .is_some_and(|end| end.eq_ignore_ascii_case(phrase))
    };
    let is_max = match cue.to_ascii_lowercase().as_str() {
        "min" | "minimum" | "最小" | "최소" => false,
        "least" if follows("at") => false,
        "than" if follows("no less") || follows("no fewer") => false,
        "than" if follows("no more") || follows("no longer") || follows("no greater") => true,
        "most" if follows("at") => true,
        "exceed" if follows("not") => true,
        "least" | "than" | "most" | "exceed" => return None,
        _ => true,
    };
    // In "5 min 30", it is a unit.
    if lead.ends_with(|last: char| last.is_ascii_digit()) && !is_max || after.rest().starts_with('-') {
        return None;
    }
    let (min, max) = if is_max { (None, Some(number)) } else { (Some(number), None) };
    if length {
        Some(Claim::new(before.at..after.at, length_of(min, max)))
    } else {
        claim(before, after, min, max)
    }
}

fn claim(start: Cursor<'_>, end: Cursor<'_>, min: Option<f64>, max: Option<f64>) -> Option<Claim> {
    let lead = start.lead();
    // "Times to try" gives a purpose, and "try" alone a suggestion.
    let previous = std::iter::once("").chain(words(lead));
    let is_hedged = words(lead).zip(previous).any(|(word, before)| HEDGES.has(word) && before != "to");
    if is_hedged || mentions(lead, "e.g|如|建议|推荐") || mentions(end.tail(), "recommended") {
        return None;
    }
    let mut after = end;
    let unit = after.word();
    let conditional =
        |cursor: Cursor<'_>| cursor.sees(&["for", "if", "when", "per", "on", "in", "each", "unless"]);
    let opens_text = start.at == 0;
    match unit {
        Some(unit) if LENGTHS.has_noun(unit) && !conditional(after) => {
            Some(Claim::new(start.at..after.at, length_of(min, max)))
        }
        Some(unit) if ITEMS.has_noun(unit) && !conditional(after) => Some(Claim::new(
            start.at..after.at,
            ClaimKind::Items { min: min.map(|min| min as u64), max: max.map(|max| max as u64) },
        )),
        Some(unit) if opens_text && mentions(unit, "results|rows|records") && !conditional(after) => {
            Some(Claim::new(start.at..end.at, ClaimKind::Bounds { min, max }))
        }
        // A unit that the text has not used before may not be the parameter's own.
        Some(unit)
            if !CONNECTIVES.has(unit) && !mentions(start.behind(), unit) && !unit.starts_with("之间") =>
        {
            None
        }
        _ if conditional(end) || conditional(after) || end.sees(&["%", "×", "*"]) => None,
        _ => Some(Claim::new(start.at..end.at, ClaimKind::Bounds { min, max })),
    }
}

fn length_of(min: Option<f64>, max: Option<f64>) -> ClaimKind {
    ClaimKind::Length { min: min.map(|min| min as u64), max: max.map(|max| max as u64) }
}

//! Values that the text spells out: the default, and examples.

use super::cursor::{Cursor, closing_quote};
use super::mentions;
use super::{Claim, ClaimKind, list};
use crate::vocabulary::claims::DESCRIPTIVE;

const MAX_EXAMPLES: usize = 12;

pub fn default(before: Cursor<'_>, mut cursor: Cursor<'_>) -> Option<Claim> {
    if before.previous().and_then(closing_quote).is_some() {
        return None;
    }
    if let Some(claim) = switch_by_default(before, cursor) {
        return Some(claim);
    }
    cursor.eat_any(&["value", "值"]);
    let linked = cursor.eat_any(&[":", "：", "=", "is set to", "is", "to", "为", "是", "は"]).is_some();
    cursor.eat(":");
    let start = cursor.trimmed();
    let value = if let Some(quoted) = cursor.quoted() {
        quoted.to_owned()
    } else if let Some(number) = number_with_unit(&mut cursor, before) {
        number.to_string()
    } else {
        let token = cursor.token().filter(|token| {
            !token.rsplit('-').take(1).any(|last| DESCRIPTIVE.has(last)) && token.is_ascii()
        })?;
        let boolean = mentions(token, "true|false");
        if !(linked || boolean) || !(cursor.at_pause() || cursor.sees(&["if"])) {
            return None;
        }
        if boolean { token.to_ascii_lowercase() } else { token.to_owned() }
    };
    let unconditional =
        cursor.sees(&["if not", "if omitted", "if unspecified", "if unset", "when omitted", "when not"]);
    let conditional = cursor
        .sees(&["if", "when", "for", "unless", "on", "in", "or", "with", "and", "+", "*", "/"])
        || (cursor.rest().starts_with([',', ':'])
            && cursor.advanced(1).peek().is_some_and(char::is_alphanumeric))
        || mentions(before.lead(), "otherwise|e.g");
    (start.at < cursor.at && (unconditional || !conditional))
        .then(|| Claim::new(before.at..cursor.at, ClaimKind::Default(value)))
}

/// "True by default", as a clause of its own.
fn switch_by_default(before: Cursor<'_>, after: Cursor<'_>) -> Option<Claim> {
    let clause = before.lead().rsplit([',', '(']).next()?.trim_start();
    let value = clause.strip_suffix(" by ")?.to_ascii_lowercase();
    (matches!(value.as_str(), "true" | "false") && after.at_end())
        .then(|| Claim::new(before.at - clause.len()..after.at, ClaimKind::Default(value)))
}

/// "5 minutes" is a default of 5 only where the text has said that the unit is minutes.
fn number_with_unit(cursor: &mut Cursor<'_>, before: Cursor<'_>) -> Option<f64> {
    let mut end = *cursor;
    let number = end.number()?;
    let mut after = end;
    let stands_alone = match after.word() {
        Some(word) => {
            mentions(word, "if|when|max|min") || mentions(before.behind(), word) && end.peek() == Some(' ')
        }
        None => !end.rest().starts_with(['-', '%']),
    };
    stands_alone.then(|| {
        *cursor = end;
        number
    })
}

pub fn examples(before: Cursor<'_>, mut cursor: Cursor<'_>, claims: &mut Vec<Claim>) {
    let cue = &before.text[before.at..cursor.at];
    let completed = match cue {
        "e" | "E" => cursor.eat(".g"),
        "such" | "Such" => cursor.eat("as"),
        _ => true,
    };
    if !completed {
        return;
    }
    cursor.eat_any(&[".", "values", "value"]);
    let marked = cursor.eat_any(&[",", ":", "：", "，"]).is_some() || cue.len() < 3;
    cursor = cursor.wrapped();
    cursor.eat("- ");
    cursor.eat("[");
    for _ in 0..MAX_EXAMPLES {
        let start = cursor.trimmed().at;
        let Some(value) = example(&mut cursor, marked) else { return };
        claims.push(Claim::new(start..cursor.at, ClaimKind::Example(value.to_owned())));
        cursor.parenthesis();
        let comma = cursor.eat_any(&[",", "，", "、"]).is_some();
        if !cursor.eat("or") && !comma {
            return;
        }
    }
}

fn example<'a>(cursor: &mut Cursor<'a>, marked: bool) -> Option<&'a str> {
    let start = cursor.trimmed();
    let (value, quoted) = list::value(cursor)?;
    if quoted {
        return Some(value).filter(|value| !value.is_empty() && !cursor.sees(&[":"]));
    }
    // Addresses and times go on past the end of a token.
    let ahead = start.ahead();
    let run = ahead.split([' ', ',', ')', '\n', ';', '，', '）', '。', '、']).next().unwrap_or(value);
    let value =
        if run.len() > value.len() && run.is_ascii() { run.trim_end_matches(['.', ']']) } else { value };
    *cursor = start.advanced(value.len());
    let looks_literal = marked || value.contains(|character: char| !character.is_alphabetic());
    (looks_literal
        && !DESCRIPTIVE.has(value)
        && !value.is_empty()
        && (cursor.at_pause() || cursor.sees(&["or", "for"])))
    .then_some(value)
}

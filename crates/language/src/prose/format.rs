//! The type of a value, and the standard form that it takes.

use toolvet_core::schema::Type;

use super::cursor::Cursor;
use super::mentions;
use super::{Claim, ClaimKind, Format};
use crate::vocabulary::claims::DATE_TIMES;

/// What the first words call the value: "Array of ...", "The email address of ...".
pub fn opening(mut cursor: Cursor<'_>, claims: &mut Vec<Claim>) {
    cursor.eat_any(&["(optional)", "optional.", "optional:", "optional"]);
    cursor.eat_any(&["the", "an", "a"]);
    let start = cursor.trimmed();
    let kind = match start.peek().map(|first| first.to_ascii_lowercase()) {
        Some('a') if cursor.eat("array of") => ClaimKind::Type(Type::Array),
        Some('b')
            if cursor.eat("boolean")
                && !cursor.sees(&["query", "expression", "search", "operator", "operation"]) =>
        {
            ClaimKind::Type(Type::Boolean)
        }
        Some('c') if cursor.eat_any(&["comma-separated", "comma separated", "comma-delimited"]).is_some() => {
            ClaimKind::Type(Type::String)
        }
        Some('e') if cursor.eat("email address") => ClaimKind::Format(Format::Email),
        Some('v') if cursor.eat("valid email") => ClaimKind::Format(Format::Email),
        Some('u' | 'f') if cursor.eat_any(&["url", "full url"]).is_some() && cursor.sees(&["of", "to"]) => {
            ClaimKind::Format(Format::Uri)
        }
        _ => return,
    };
    if !mentions(start.ahead(), "or|either|also|relative") {
        claims.push(Claim::new(start.at..cursor.at, kind));
    }
}

/// A format that the word here names, unless the text offers another way to write the value.
pub fn named(start: Cursor<'_>) -> Option<Claim> {
    let (kind, end) = standard(start).or_else(|| layout(start))?;
    let alternatives = "or|either|also|relative|natural|not|或|또는|または";
    // "On or after" is one comparison.
    let offers = |text: &str| {
        let comparisons = [" or after", " or before", " or later", " or earlier", " or equal"];
        mentions(text, alternatives)
            && mentions(
                &comparisons.iter().fold(text.to_owned(), |text, it| text.replace(it, "")),
                alternatives,
            )
    };
    let offers_another = offers(start.lead()) || offers(end.ahead());
    (!offers_another).then(|| Claim::new(start.at..end.at, kind))
}

fn standard(start: Cursor<'_>) -> Option<(ClaimKind, Cursor<'_>)> {
    let mut cursor = start;
    let format = if cursor
        .eat_any(&["iso 8601", "iso-8601", "iso8601", "iso format", "iso date", "iso timestamp"])
        .is_some()
    {
        let sentence = [start.lead(), start.tail()];
        if sentence.iter().any(|part| mentions(part, "yyyy")) {
            return None;
        }
        if sentence.iter().any(|part| mentions(part, "duration")) {
            Format::Duration
        } else {
            Format::Iso8601
        }
    } else if cursor.eat_any(DATE_TIMES).is_some() {
        Format::DateTime
    } else if cursor.eat("yyyy-mm-ddthh:mm:ss") {
        // Without a zone it is ISO 8601, but not JSON Schema's `date-time`.
        Format::Iso8601
    } else if cursor.eat("yyyy-mm-dd") && !cursor.sees(&["hh", "[", "/", "_", ".."]) {
        Format::Date
    } else if cursor.at == start.at && cursor.eat("hh:mm:ss") && !mentions(start.behind(), "yyyy") {
        Format::Time
    } else if cursor.at == start.at && cursor.eat_any(&["uuid", "guid"]).is_some() {
        Format::Uuid
    } else {
        epoch(&mut cursor)?
    };
    Some((ClaimKind::Format(format), cursor))
}

/// `DD/MM/YYYY` or `YYYYMMDD`, standing alone and not as a part of a longer form.
fn layout(start: Cursor<'_>) -> Option<(ClaimKind, Cursor<'_>)> {
    let text = start.ahead().to_ascii_lowercase();
    let (mut end, mut next) = (0, 0);
    while let Some(field) =
        ["yyyy", "mm", "dd", "hh", "ss"].iter().find(|field| text[next..].starts_with(*field))
    {
        end = next + field.len();
        next = end + usize::from(text[end..].starts_with(['-', '/', '.', ':', ' ']));
    }
    let (layout, rest) = text.split_at(end);
    let is_edge = |edge: char| " \n'\"`(),;".contains(edge) || !edge.is_ascii();
    let stands_alone = start.previous().is_none_or(is_edge)
        && rest.strip_prefix('.').unwrap_or(rest).chars().next().is_none_or(is_edge);
    let is_date = layout.matches("yyyy").count() == 1 && layout.contains("mm");
    (stands_alone && is_date).then(|| (ClaimKind::Layout(layout.into()), start.advanced(end)))
}

fn epoch(cursor: &mut Cursor<'_>) -> Option<Format> {
    let start = *cursor;
    cursor.eat_any(&["unix timestamp", "unix time", "unix epoch", "unix seconds", "epoch"])?;
    if mentions(start.behind(), "unix") {
        return None;
    }
    let says = |units: &str| mentions(start.lead(), units) || mentions(start.tail(), units);
    if says("milliseconds|millisecond|millis|ms") {
        Some(Format::EpochMilliseconds)
    } else {
        (says("seconds|unix") && !says("nanoseconds|microseconds")).then_some(Format::EpochSeconds)
    }
}

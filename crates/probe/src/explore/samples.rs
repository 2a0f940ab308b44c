//! Values made from nothing but a format or a name.

use toolvet_language::answer::is_named;
use toolvet_language::prose::{Format, mentions};

use super::field::Field;

/// In every made-up text, so that a search finds what a write stored and an edit finds its match.
pub const WORD: &str = "toolvet";
pub const WORD_IN_BASE64: &str = "dG9vbHZldA==";
pub const NON_ASCII: &str = "toolvet Grüße 世界 🙂";
pub const EPOCH_MILLISECONDS: i64 = 1_768_471_200_000;
/// An id that nothing has.
pub const IMPROBABLE: i64 = 987_654_321;
const UUID: &str = "7001ae70-0000-4000-8000-000000000001";
const CRON: &str = "0 0 1 1 *";
const ENDS: &str = "end|until|to|before|max|due|deadline|expires|out";

/// By the last word of a parameter's name.
const BY_NAME: &[(&str, &[&str])] = &[
    ("timezone|tz|zone", &["UTC", "Europe/London"]),
    ("language|lang", &["en", "python"]),
    ("locale", &["en-US"]),
    ("country", &["US"]),
    ("currency", &["USD", "EUR"]),
    ("city|location|place", &["London"]),
    ("color|colour", &["#336699", "blue"]),
    ("version", &["1.0.0"]),
    ("pattern|glob", &["*", ".*"]),
    ("regex|regexp", &[".*"]),
    ("expression|formula", &["1+1"]),
    ("revision|commit|ref|rev", &["HEAD"]),
    ("branch", &["main", "master"]),
    ("symbol|ticker", &["AAPL"]),
    ("zip|zipcode|postcode", &["10001"]),
    ("encoding", &["utf-8"]),
    ("cron", &[CRON]),
    ("sheet|worksheet", &["Sheet1"]),
    ("cell", &["A1"]),
    ("range", &["A1:B2"]),
    ("json", &["{}"]),
    ("query|q|search|keyword|term", &[WORD, "e", "a"]),
];

/// The forms that honour a format. Those of one standard are all given, since any one will do.
pub fn honouring(format: Format, name: &str) -> Vec<String> {
    let (day, seconds) = if is_named(name, ENDS) { ("2026-01-22", 7 * 86_400) } else { ("2026-01-15", 0) };
    let seconds = EPOCH_MILLISECONDS / 1000 + seconds;
    let moments = [format!("{day}T10:00:00Z"), format!("{day}T10:00:00")];
    match format {
        Format::Date | Format::Iso8601 => [day.to_owned()].into_iter().chain(moments).collect(),
        Format::DateTime => moments.into_iter().chain([day.to_owned()]).collect(),
        Format::Time => ["10:30", "10:30:00", "10:30:00Z"].map(String::from).into(),
        Format::Duration => vec!["PT1H".into()],
        Format::EpochSeconds => vec![seconds.to_string()],
        Format::EpochMilliseconds => vec![(seconds * 1000).to_string()],
        Format::Uuid => vec![UUID.into()],
        Format::Email => vec!["toolvet@example.invalid".into()],
        Format::Uri => vec!["https://example.invalid/toolvet".into()],
    }
}

/// The usual date, written in a layout such as `dd/mm/yyyy`.
pub fn in_layout(layout: &str, name: &str) -> String {
    let day = if is_named(name, ENDS) { "22" } else { "15" };
    // After the hours, `mm` is minutes.
    let (date, time) = layout.split_at(layout.find("hh").unwrap_or(layout.len()));
    let date = date.replace("yyyy", "2026").replace("mm", "01").replace("dd", day);
    date + &time.replace("hh", "10").replace("mm", "30").replace("ss", "00")
}

/// A value that a format rules out beyond doubt.
pub fn breaking(format: Format) -> Option<String> {
    match format {
        Format::Iso8601 | Format::Date | Format::DateTime => Some(EPOCH_MILLISECONDS.to_string()),
        Format::EpochSeconds | Format::EpochMilliseconds => Some("2026-01-15T10:00:00Z".into()),
        Format::Time | Format::Duration | Format::Uuid | Format::Email => Some(WORD.into()),
        Format::Uri => None,
    }
}

/// The format that its schema declares, that its description states, or that its name suggests.
pub fn format_of(field: &Field) -> Option<Format> {
    let declared = match field.format.as_deref() {
        Some("date") => Some(Format::Date),
        Some("date-time") => Some(Format::DateTime),
        Some("time") => Some(Format::Time),
        Some("duration") => Some(Format::Duration),
        Some("uuid" | "uuid4") => Some(Format::Uuid),
        _ => None,
    };
    let suggested = || match field.is_numeric() {
        true => is_named(&field.name, "timestamp|epoch").then_some(Format::EpochSeconds),
        false if is_named(&field.name, "date|day|since|until|deadline|birthday") => Some(Format::Date),
        false if is_named(&field.name, "timestamp|datetime|at") => Some(Format::DateTime),
        false if is_named(&field.name, "zone") => None,
        false => is_named(&field.name, "time").then_some(if mentions(&field.description, "hh:mm") {
            Format::Time
        } else {
            Format::DateTime
        }),
    };
    declared.or(field.stated_format()).or_else(suggested)
}

/// What else a server may mean by a date, when it refuses the form that it asks for.
pub fn other_dates() -> [String; 7] {
    let [future, future_moment, european, american, compact] =
        ["2036-01-15", "2036-01-15T10:00:00Z", "15/01/2026", "01/15/2026", "20260115"].map(String::from);
    [
        future,
        future_moment,
        (EPOCH_MILLISECONDS / 1000).to_string(),
        EPOCH_MILLISECONDS.to_string(),
        european,
        american,
        compact,
    ]
}

pub fn by_name(last_word: &str) -> &'static [&'static str] {
    BY_NAME.iter().find(|(names, _)| is_named(last_word, names)).map_or(&[], |(_, values)| values)
}

/// For a parameter such as `expression`, whose description opens with its notation.
pub fn by_notation(description: &str) -> Option<&'static str> {
    let opening = description.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
    [("cron", CRON), ("json", "{}")]
        .into_iter()
        .find(|(word, _)| mentions(&opening, word))
        .map(|found| found.1)
}

pub fn numbers(field: &Field) -> Vec<f64> {
    let named = match () {
        () if is_named(&field.name, "year") => Some(2025.0),
        () if is_named(&field.name, "limit|size|max|top") => Some(5.0),
        () if is_named(&field.name, "offset|skip|index|idx") => Some(0.0),
        () => None,
    };
    let step = field.multiple_of.unwrap_or(1.0);
    let lowest = field.min.map(|min| (min / step).ceil() * step);
    let highest = field.max.map(|max| (max / step).floor() * step);
    let middle = field.min.zip(field.max).map(|(min, max)| min.midpoint(max));
    named
        .into_iter()
        .chain([step])
        .chain(lowest)
        .chain([2.0 * step, 10.0, 0.0, 100.0])
        .chain(highest)
        .chain(middle)
        .collect()
}

/// Made-up text of a length that the schema allows.
pub fn text(field: &Field) -> String {
    let length = WORD
        .len()
        .max(field.min.unwrap_or_default() as usize)
        .min(field.max.map_or(usize::MAX, |max| max as usize));
    of_length(length.min(100_000))
}

pub fn of_length(length: usize) -> String {
    WORD.chars().cycle().take(length).collect()
}

/// The short words that a text puts in quotes.
pub fn quoted(text: &str) -> impl Iterator<Item = &str> {
    let is_word =
        |part: &&str| (1..40).contains(&part.len()) && !part.starts_with([' ', ',']) && !part.ends_with(' ');
    ['\'', '"', '`']
        .into_iter()
        .flat_map(move |mark| text.split(mark).skip(1).step_by(2).filter(is_word))
        .take(8)
}

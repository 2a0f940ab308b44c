//! Turns a description into claims. List rules compare them with the schema, and the probe tests
//! the same claims against the server.

mod bounds;
mod cursor;
mod format;
mod list;
mod literal;
mod presence;
mod reference;
mod scan;
mod section;
mod set;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use scan::Cue;
pub use section::{Section, sections};
pub use toolvet_core::text::{Lexicon, Words, mentions, name_words, words};

use toolvet_core::schema::Type;

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// The bytes of the description that make the claim.
    pub range: Range<usize>,
    pub kind: ClaimKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ClaimKind {
    /// All the allowed values. `combinable` where several may be given at once.
    ClosedSet {
        values: Vec<String>,
        combinable: bool,
    },
    /// Inclusive bounds on a number.
    Bounds {
        min: Option<f64>,
        max: Option<f64>,
    },
    /// Inclusive bounds on the characters of a string.
    Length {
        min: Option<u64>,
        max: Option<u64>,
    },
    /// Inclusive bounds on the items of an array.
    Items {
        min: Option<u64>,
        max: Option<u64>,
    },
    Format(Format),
    /// A date in a layout that no standard names, such as `dd/mm/yyyy`, in lower case.
    Layout(String),
    /// A literal default, without its quotes.
    Default(String),
    Required,
    Optional,
    /// A literal example, without its quotes.
    Example(String),
    /// The type of the value, as in "Array of ..." or "Comma-separated ...".
    Type(Type),
    /// At least one of these parameters must be given.
    AnyRequired(Vec<String>),
    /// A name that the text gives as that of a parameter.
    Parameter(String),
    /// A name that the text gives as that of a tool.
    Tool(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// ISO 8601, with no word on whether a time is part of it.
    Iso8601,
    Date,
    DateTime,
    Time,
    Duration,
    EpochSeconds,
    EpochMilliseconds,
    Uuid,
    Email,
    Uri,
}

/// A description makes at most one claim of a closed set and one of a default: where it gives
/// several, each holds under some condition, and none can be relied on.
pub fn claims(description: &str) -> Vec<Claim> {
    with_plain_spaces(description, scan::scan)
}

pub(crate) fn references(description: &str) -> Vec<Claim> {
    with_plain_spaces(description, scan::references)
}

/// Text pasted from a web page has spaces that do not break. The ranges stay those of `text`.
fn with_plain_spaces(text: &str, scan: fn(&str) -> Vec<Claim>) -> Vec<Claim> {
    const ODD: [char; 4] = ['\u{a0}', '\u{2007}', '\u{2009}', '\u{202f}'];
    if text.is_ascii() || !text.contains(ODD) {
        return scan(text);
    }
    // Where each lies in the plain text, and how many bytes were lost up to its end.
    let mut lost = 0;
    let shifts: Vec<(usize, usize)> = (text.match_indices(ODD))
        .map(|(at, space)| {
            let plain_at = at - lost;
            lost += space.len() - 1;
            (plain_at, lost)
        })
        .collect();
    let restore =
        |at: usize| at + shifts[..shifts.partition_point(|it| it.0 < at)].last().map_or(0, |it| it.1);
    let mut claims = scan(&text.replace(ODD, " "));
    claims.iter_mut().for_each(|claim| claim.range = restore(claim.range.start)..restore(claim.range.end));
    claims
}

/// The sentence that has the byte `at` in it, or the nearest few hundred bytes of it.
pub fn sentence_at(text: &str, at: usize) -> &str {
    let cursor = cursor::Cursor::new(text, text.floor_char_boundary(at));
    &text[cursor.at - cursor.lead().len()..cursor.at + cursor.tail().len()]
}

impl Claim {
    fn new(range: Range<usize>, kind: ClaimKind) -> Self {
        Self { range, kind }
    }
}

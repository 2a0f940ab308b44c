//! Whether a model can fill in a parameter that nobody described.

use toolvet_core::schema::{Keyword, Keywords, Node, Type};
use toolvet_core::{Definition, Json};
use toolvet_language::prose::{Lexicon, mentions, name_words, words};

use super::described::value_schemas;

/// With one of these the schema shows the form of the value, or the properties that make it up.
const SHOWS_FORM: Keywords = {
    use Keyword::*;
    Keywords::of(&[Enum, Const, Format, Pattern, Properties, PrefixItems])
};

#[derive(Clone, Copy, PartialEq)]
enum Noun {
    /// Free text, or a form that every model knows.
    Text,
    /// Plain once something says what it identifies.
    Key,
    /// A number that needs no unit.
    Count,
    Unit,
    /// Has many forms or units, however plain its purpose.
    Notation,
}

static NOUNS: Lexicon<Noun> = Lexicon::new(&[
    (
        Noun::Text,
        "name title description text content message comment note subject summary reason label prompt question \
         instruction query keyword term sql url uri email username password phone city",
    ),
    (Noun::Key, "id uuid number slug code path address"),
    (Noun::Count, "limit count num max min page offset result item k port pid year"),
    (Noun::Unit, "ms millisecond second minute hour day byte px pixel"),
    (
        Noun::Notation,
        "date time timestamp color colour filter format type mode status range timeout duration delay size length",
    ),
]);

/// False where the schema, a plain name or the tool's own words show what to pass.
pub fn must_guess(tool: &Definition<'_>, name: &str, node: Node<'_>) -> bool {
    let (mut is_number, mut is_open) = (false, false);
    for schema in value_schemas(node) {
        // An object with no properties is `opaque-object`'s to report.
        if schema.keywords().intersects(SHOWS_FORM) || schema.types().contains(Type::Object) {
            return false;
        }
        let types = schema.types();
        is_number |= types.contains(Type::Integer) || types.contains(Type::Number);
        is_open |= types.contains(Type::String);
    }
    let is_switch = node.all_types().contains(Type::Boolean);
    if is_switch || node.get(Keyword::Default).is_some_and(is_example) {
        return false;
    }
    let last = name_words(name).last().and_then(noun);
    let is_qualified = name_words(name).nth(1).is_some();
    let has_unit = || words(tool.description.unwrap_or_default()).any(|word| noun(word) == Some(Noun::Unit));
    let counts = name_words(name).any(|word| matches!(noun(word), Some(Noun::Count | Noun::Unit)));
    let ending = name_words(name).last().unwrap_or_default();
    let is_word = ending.len() > 3 && ending.chars().all(char::is_alphabetic);
    match last {
        _ if is_plain(name) || names_standard(name) => false,
        Some(Noun::Key) => !is_in(tool, name),
        Some(Noun::Notation) => !(is_number && (counts || has_unit())),
        _ if counts => false,
        // A plural is a list of the things or a count of them, and `hostname` is a name.
        _ if ending.len() > 3
            && (ending.ends_with('s') && !ending.ends_with("ss")
                || ending.ends_with("name")
                || ending.ends_with("path")) =>
        {
            false
        }
        // An operand, as `n` is, or the unit in `weight_kg`.
        _ if is_number && !is_open && ending.len() <= 1 + usize::from(is_qualified) => false,
        // An optional text whose name is a word is plain, or else can be left out.
        _ if is_open && !node.is_required() && is_word => false,
        _ => !is_in(tool, name) || is_one_of_many(tool, name),
    }
}

/// As `sha256`, `data_base64` and `startRfc3339` do.
fn names_standard(name: &str) -> bool {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    name.len() - stem.len() >= 2
        && name_words(stem).last().is_some_and(|word| mentions(word, "rfc|iso|sha|base"))
}

fn noun(word: &str) -> Option<Noun> {
    NOUNS.get(word).or_else(|| NOUNS.get(word.strip_suffix(['s', 'S'])?))
}

/// Whether the name says it all, as `query` and `contact_id` do.
pub fn is_plain(name: &str) -> bool {
    let last = name_words(name).last().and_then(noun);
    last == Some(Noun::Text) || last == Some(Noun::Key) && name_words(name).nth(1).is_some()
}

/// "The notes in a notebook" leaves open whether `notebook` is a name or an id.
fn is_one_of_many(tool: &Definition<'_>, name: &str) -> bool {
    let text = tool.description.unwrap_or_default();
    let mut triples = words(text).zip(words(text).skip(1)).zip(words(text).skip(2));
    !mentions(text, "by|name|id")
        && triples.any(|((preposition, article), noun)| {
            noun == name
                && matches!(article, "a" | "an")
                && matches!(preposition, "in" | "of" | "from" | "for")
        })
}

/// A default shows a value that works, and a model does right to leave the parameter out.
fn is_example(default: &Json) -> bool {
    !default.is_null() && default.as_str() != Some("")
}

/// Whether the tool's description, or a name such as `find_by_title`, has a telling word of the parameter's.
fn is_in(tool: &Definition<'_>, name: &str) -> bool {
    let stem = |word: &'_ str| word.strip_suffix('s').unwrap_or(word).len();
    let key = name_words(tool.name).skip_while(|word| !word.eq_ignore_ascii_case("by"));
    let said = words(tool.description.unwrap_or_default()).chain(key);
    name_words(name)
        .filter(|word| word.len() > 3 || word.len() == name.len())
        .any(|word| said.clone().any(|other| other[..stem(other)].eq_ignore_ascii_case(&word[..stem(word)])))
}

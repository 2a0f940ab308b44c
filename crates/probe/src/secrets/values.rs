//! Tells secrets from settings and from ordinary words, by name and by form.

use std::ops::Range;

use toolvet_core::Revision;
use toolvet_core::text::{Secrecy, name_words, secrecy};

/// A shorter value is hidden only where its name or its place says that it is a credential.
pub const MIN_LENGTH: usize = 8;
const SHORTEST: usize = 3;
const LONGEST_WORD: usize = 14;
/// More may be a pass phrase.
const MAX_SETTING_WORDS: usize = 3;
/// A value that is part of one of these is no secret, and hiding it would garble every message.
const PROTOCOL_WORDS: &str = "additionalProperties annotations application/json arguments capabilities \
    completions complete description input_required inputSchema instructions io.modelcontextprotocol/ \
    notifications/progress outputSchema properties protocolVersion redacted required resources/templates \
    resource_link resourceTemplates contents structuredContent assistant text/event-stream text/plain \
    readOnlyHint destructiveHint idempotentHint openWorldHint taskSupport execution nextCursor serverInfo \
    supportedVersions initialized examples minLength maxLength minItems maxItems exclusiveMinimum exclusiveMaximum";
/// The same for short values, with those that switch something on or off.
const SHORT_WORDS: &str = "2.0 _meta array audio blob boolean call code const content cursor data default enum \
    error false format get image integer isError items json jsonrpc list logging maximum message method minimum \
    name none null number object off params pattern ping prompts read result role status string task tasks text \
    title tools true type uri user version yes";

/// Whether a variable, header or URL parameter is called something like a credential.
pub fn names_a_secret(name: &str) -> bool {
    secrecy(name) >= Secrecy::Possible
}

/// `API_KEY` holds one, whereas `TOKEN_TTL` and `AUTH_MODE` are only about one.
pub fn holds_a_secret(name: &str) -> bool {
    name_words(name).filter(|word| word.starts_with(char::is_alphabetic)).last().is_some_and(names_a_secret)
}

pub fn can_be_hidden(value: &str) -> bool {
    match value.chars().count() {
        ..SHORTEST => false,
        SHORTEST..MIN_LENGTH => SHORT_WORDS.split(' ').all(|word| !word.eq_ignore_ascii_case(value)),
        _ => !PROTOCOL_WORDS.contains(value) && value.parse::<Revision>().is_err(),
    }
}

/// A few plain words, or a path or URL of plain words, under a name that says nothing of secrets.
pub fn is_setting(name: &str, value: &str) -> bool {
    let parts =
        || value.split(['-', '_', '.', ',', ' ', '/', '\\', ':', '~']).filter(|part| !part.is_empty());
    let is_place = value.starts_with(['/', '.', '~']) || value.contains("://") || value.contains(":\\");
    let is_telling = |text: &str| names_a_secret(text) || text.to_ascii_lowercase().contains("secret");
    !is_telling(name)
        && !is_telling(value)
        && (is_place || parts().count() <= MAX_SETTING_WORDS)
        && parts().all(is_plain)
}

/// A word, a small number or an abbreviation.
fn is_plain(part: &str) -> bool {
    let bytes = part.as_bytes();
    let is_consonant = |byte: &u8| !b"aeiouy".contains(&byte.to_ascii_lowercase());
    match bytes.len() {
        ..=3 => bytes.iter().all(u8::is_ascii_alphanumeric),
        ..=5 if bytes.iter().all(u8::is_ascii_digit) => true,
        length => {
            length <= LONGEST_WORD
                && bytes.iter().all(u8::is_ascii_alphabetic)
                && name_words(part).all(|word| word.len() > 1)
                && !bytes.windows(6).any(|run| run.iter().all(is_consonant))
        }
    }
}

/// Whether other text may well hold it by chance.
pub fn is_word(value: &str) -> bool {
    value.len() < 6 || is_plain(value) || (value.len() < MIN_LENGTH && value.parse::<u32>().is_ok())
}

/// Whether it is no part of a longer name. The last letter of an escape such as `\n` or `%3D` is none.
pub fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let starts = match &text.as_bytes()[..range.start] {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        before => !before.last().is_some_and(is_in_name),
    };
    starts && !text.as_bytes().get(range.end).is_some_and(is_in_name)
}

/// Whether a part of a URL's path is a token or a UUID, and not words.
pub fn looks_random(segment: &str) -> bool {
    let is_random = |run: &str| {
        let has = |test: fn(&u8) -> bool| run.as_bytes().iter().any(test);
        let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
        (has(u8::is_ascii_digit) && (run.len() >= 12 || (run.len() >= 8 && is_mixed)))
            || (run.len() >= 20 && is_mixed)
    };
    segment.split(['-', '_', '.']).any(is_random)
}

/// As in `/key/VALUE`.
pub fn precedes_a_secret(segment: &str) -> bool {
    names_a_secret(segment) && segment != "auth"
}

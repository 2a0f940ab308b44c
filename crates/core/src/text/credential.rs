//! Real-looking credentials in text. Samples such as `sk-xxxx` and `user:password@` are not.

use std::borrow::Cow;
use std::ops::Range;

use super::{Needles, is_secret_name, mentions};
use crate::transcript::{PLACEHOLDER_PREFIX, is_redacted};

const SHORTEST: usize = 20;
/// How far from a value, in bytes, the name that makes it a secret may stand.
const NAME_REACH: usize = 800;
const KEY_HEADER: &str = "PRIVATE KEY-----";
/// The end of a placeholder, and the start of the mark that follows it where a credential stood.
const LEAK_MARK: &str = "__leaked_";
const SIGNED_TOKEN: &str = "a signed token";
const BEARER_TOKEN: &str = "a bearer token";
const PASSWORD: &str = "a password";
const PRIVATE_KEY: &str = "a private key";
const SECRET_DEFAULT: &str = "a real credential";

/// A prefix, the least number of characters after it, and what it marks.
const PREFIXES: &[(&str, usize, &str)] = &[
    ("sk-ant-", 40, "an Anthropic API key"),
    ("sk-", 32, "an API key"),
    ("sk_live_", 24, "a Stripe key"),
    ("rk_live_", 24, "a Stripe key"),
    ("ghp_", 36, "a GitHub token"),
    ("gho_", 36, "a GitHub token"),
    ("ghu_", 36, "a GitHub token"),
    ("ghs_", 36, "a GitHub token"),
    ("github_pat_", 60, "a GitHub token"),
    ("glpat-", 20, "a GitLab token"),
    ("xoxb-", 30, "a Slack token"),
    ("xoxp-", 30, "a Slack token"),
    ("xapp-", 30, "a Slack token"),
    ("AKIA", 16, "an AWS access key"),
    ("ASIA", 16, "an AWS access key"),
    ("AIza", 35, "a Google API key"),
    ("GOCSPX-", 24, "a Google client secret"),
    ("npm_", 36, "an npm token"),
    ("pypi-AgE", 50, "a PyPI token"),
    ("hf_", 34, "a Hugging Face token"),
    ("SG.", 60, "a SendGrid key"),
];

/// Every credential has one of these in it, or just before it.
static SIGNS: Needles = Needles::new(|| {
    PREFIXES
        .iter()
        .map(|(prefix, ..)| *prefix)
        .chain(["eyJ", "Bearer ", "://", KEY_HEADER, LEAK_MARK])
        .collect()
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credential {
    /// The secret part, without a prefix that only says what it is.
    pub range: Range<usize>,
    /// "a GitHub token".
    pub kind: &'static str,
}

impl Credential {
    /// Follows its placeholder, so that it is still found once it is gone.
    pub fn leak_mark(&self) -> String {
        format!("{}{}__", &LEAK_MARK[2..], self.kind.split(' ').skip(1).collect::<Vec<_>>().join("_"))
    }
}

/// The placeholders that have a mark.
fn marked(text: &str) -> impl Iterator<Item = Credential> {
    text.match_indices(LEAK_MARK).filter_map(|(at, _)| {
        let reach = text.floor_char_boundary(at.saturating_sub(NAME_REACH));
        let start = reach + text[reach..at].rfind(PLACEHOLDER_PREFIX)?;
        let others = [SIGNED_TOKEN, BEARER_TOKEN, PASSWORD, PRIVATE_KEY, SECRET_DEFAULT];
        PREFIXES.iter().map(|known| known.2).chain(others).find_map(|kind| {
            let mark = Credential { range: 0..0, kind }.leak_mark();
            text[at + 2..].starts_with(&mark).then(|| Credential { range: start..at + 2 + mark.len(), kind })
        })
    })
}

pub fn without_leak_marks(text: &str) -> String {
    let (mut bare, mut end) = (String::new(), 0);
    for credential in marked(text) {
        bare.push_str(text.get(end..credential.range.end - credential.leak_mark().len()).unwrap_or_default());
        end = credential.range.end;
    }
    bare + &text[end..]
}

/// A default that was read from the environment has no telling prefix, but its parameter has a telling name.
pub fn secret_default(text: &str, parameter: &str) -> Option<Credential> {
    (could_be_secret(text) && is_secret_name(parameter))
        .then_some(Credential { range: 0..text.len(), kind: SECRET_DEFAULT })
}

/// In the order of the text. Those that a marked placeholder stands for count too.
pub fn credentials(text: &str) -> Vec<Credential> {
    if text.len() < SHORTEST || SIGNS.find_in(text).next().is_none() {
        return Vec::new();
    }
    let mut found: Vec<_> = long_runs(text).filter_map(|run| token(text, run)).collect();
    for at in memchr::memchr2_iter(b'@', b'Y', text.as_bytes()) {
        found.extend(if text.as_bytes()[at] == b'@' {
            url_password(text, at)
        } else {
            private_key(text, at + "Y-----".len())
        });
    }
    found.retain(|credential| !is_redacted(&text[credential.range.clone()]));
    found.extend(marked(text));
    found.sort_by_key(|credential| credential.range.start);
    found
}

/// Stars out every credential in a text. The length stays the same, so offsets into the text still hold.
pub fn mask_credentials(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    if text.len() < SHORTEST {
        return masked;
    }
    let found = credentials(text).into_iter().chain(named_values(text));
    for credential in found.filter(|found| !is_redacted(&text[found.range.clone()])) {
        let stars: String = text[credential.range.clone()]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { '*' })
            .collect();
        masked.to_mut().replace_range(credential.range, &stars);
    }
    masked
}

/// Whether a value with no telling prefix could be a secret.
pub fn could_be_secret(value: &str) -> bool {
    value.len() >= 16
        && !value.contains([' ', '\\', '[', '{', '(', ':'])
        && !value.starts_with(['/', '~', '.'])
        && looks_random(value)
}

/// Quoted values that could be secrets, near the name of one. A default may be any distance below it.
fn named_values(text: &str) -> impl Iterator<Item = Credential> {
    let pieces = text.split(['"', '\'', '`']).filter(|piece| could_be_secret(piece) && !piece.contains('\n'));
    let names_one = std::cell::LazyCell::new(|| is_secret_name(text));
    pieces.filter_map(move |piece| {
        let start = piece.as_ptr().addr() - text.as_ptr().addr();
        let back = |bytes| text.floor_char_boundary(start.saturating_sub(bytes));
        let near = &text[back(NAME_REACH)..text.floor_char_boundary(start + NAME_REACH)];
        (*names_one && (text[back(16)..start].contains("default") || is_secret_name(near)))
            .then(|| Credential { range: start..start + piece.len(), kind: "a secret" })
    })
}

/// Whether a generator made it: many different characters, of more than one class, and no words.
fn looks_random(text: &str) -> bool {
    let bytes = text.as_bytes();
    let distinct = bytes.iter().fold(0u128, |seen, byte| seen | 1 << (byte & 127)).count_ones() as usize;
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = bytes.windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
    let counts_up = bytes.windows(6).any(|run| run.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) <= 1));
    distinct >= (bytes.len() / 2).min(12) && changes * 8 >= bytes.len() && !counts_up && !is_sample(text)
}

fn is_sample(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    ["example", "your", "xxxx", "pass", "secret", "sample", "dummy", "redacted", "abc123"]
        .iter()
        .any(|word| lower.contains(word))
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Tests the last byte of a possible run first, and so passes over most of a text unread.
fn long_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while let Some(gap) =
            bytes.get(start..start + SHORTEST)?.iter().rposition(|byte| !is_token_byte(*byte))
        {
            start += gap + 1;
        }
        let run = start..start + bytes[start..].iter().take_while(|byte| is_token_byte(**byte)).count();
        start = run.end;
        Some(run)
    })
}

fn token(text: &str, run: Range<usize>) -> Option<Credential> {
    // In a file's own text, the letter of an escape such as `\n` joins the run.
    let start = run.start + usize::from(text[..run.start].ends_with('\\'));
    let word = text[start..run.end].trim_end_matches('.');
    let known = PREFIXES
        .iter()
        .find(|(prefix, least, _)| word.starts_with(prefix) && word.len() >= prefix.len() + least);
    let (skip, kind) = match known {
        Some((prefix, _, kind)) => (prefix.len(), *kind),
        None if word.starts_with("eyJ")
            && word.split('.').nth(2).is_some_and(|signature| signature.len() >= 40) =>
        {
            (3, SIGNED_TOKEN)
        }
        None if text[..start].ends_with("Bearer ") && !word.starts_with("eyJ") => (0, BEARER_TOKEN),
        None => return None,
    };
    let range = start + skip..start + word.len();
    let tail = &text[range.start.max(range.end.saturating_sub(48))..range.end];
    (looks_random(tail) && !text[range.end..].starts_with("..")).then_some(Credential { range, kind })
}

/// In `scheme://user:password@host`, whose `@` is at `at`.
fn url_password(text: &str, at: usize) -> Option<Credential> {
    let before = &text[text.floor_char_boundary(at.saturating_sub(200))..at];
    let (_, password) = before.rsplit_once("://")?.1.split_once(':')?;
    let host = text[at + 1..].split([':', '/', ' ', '"', '@', ';', '\n']).next()?;
    let is_literal = password.bytes().all(|byte| byte.is_ascii_graphic() && !b"/<>{}[]$\"'".contains(&byte));
    let is_real_host = host.contains('.') && !mentions(host, "example|localhost|127.0.0.1|invalid|test");
    (password.len() >= 8 && is_literal && is_real_host && looks_random(password))
        .then_some(Credential { range: at - password.len()..at, kind: PASSWORD })
}

/// The body of a PEM block whose header ends at `start`.
fn private_key(text: &str, start: usize) -> Option<Credential> {
    text.get(..start).filter(|header| header.ends_with(KEY_HEADER))?;
    let is_body = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=\\\r\n".contains(byte);
    let length = text.as_bytes()[start..].iter().take_while(|byte| is_body(byte)).count();
    (length >= 60).then_some(Credential { range: start..start + length, kind: PRIVATE_KEY })
}

#[cfg(test)]
mod tests {
    use super::*;

    // Joined at run time, so that no scanner takes this file for a leak.
    const BODY: &str = "q7Lm2ZxV9bTn4KwR8sYd1HfJ6cPg3UaE5oNi";

    #[test]
    fn masks_in_place() {
        let text = format!("é ghp_{BODY}, db://ann:{}@db.harbour.net/x", &BODY[..12]);
        assert_eq!(
            mask_credentials(&text),
            format!("é ghp_{}, db://ann:{}@db.harbour.net/x", "*".repeat(36), "*".repeat(12))
        );
        let key = format!("-----BEGIN {KEY_HEADER}\n{BODY}{BODY}\n-----END {KEY_HEADER}");
        assert_eq!(credentials(&key).len(), 1);
    }

    #[test]
    fn samples_are_not_credentials() {
        for text in [
            format!("ghp_{}", "x".repeat(36)),
            format!("sk-{}", "abcdefghijklmnopqrstuvwxyz0123456789"),
            format!("sk-{BODY}..."),
            format!("task-{BODY}"),
            "postgres://user:password1@db.harbour.net".into(),
            "sk-learn-compatible-estimator-name-for-the-model".into(),
        ] {
            assert_eq!(credentials(&text), [], "{text}");
        }
    }
}

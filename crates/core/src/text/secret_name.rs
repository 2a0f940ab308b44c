//! The one list of names that hold a secret: of parameters, members, variables and headers.

use super::name_words;

/// How sure a name makes it that its value is a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    None,
    /// In a variable or a header. In data, a `key` is more often an id.
    Possible,
    /// A `token` may also be a cursor or a coin.
    Likely,
    Certain,
}

/// Matched against the end of a word, since `PGPASSWORD` and `apikey` are one word each.
const ENDINGS: &[(Secrecy, &[&str])] = &[
    (Secrecy::Certain, &["secret", "password", "passwd", "passphrase"]),
    (Secrecy::Likely, &["token", "credential", "credentials", "authorization", "cookie"]),
    (Secrecy::Possible, &["key", "dsn"]),
];
/// Possible, but only as whole words.
const ABBREVIATIONS: [&str; 4] = ["pat", "pass", "auth", "pin"];
/// What makes a key or a token certain.
const QUALIFIERS: [&str; 6] = ["api", "access", "auth", "private", "refresh", "service"];

pub fn secrecy(name: &str) -> Secrecy {
    let (mut found, mut previous) = (Secrecy::None, "");
    let words = name_words(name).flat_map(|word| word.split(|letter: char| letter.is_ascii_digit()));
    for word in words.filter(|word| !word.is_empty()) {
        found = found.max(of_word(word, previous));
        previous = word;
    }
    found
}

/// Whether a name, or any in a text, is sure to be that of a secret.
pub fn is_secret_name(name: &str) -> bool {
    secrecy(name) == Secrecy::Certain
}

fn of_word(word: &str, previous: &str) -> Secrecy {
    let is_among = |word: &str, list: &[&str]| list.iter().any(|known| word.eq_ignore_ascii_case(known));
    let before = |ending: &str| {
        let (stem, end) = word.split_at_checked(word.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(if stem.is_empty() { previous } else { stem })
    };
    if before("key").or_else(|| before("token")).is_some_and(|stem| is_among(stem, &QUALIFIERS)) {
        return Secrecy::Certain;
    }
    match ENDINGS.iter().find(|(_, endings)| endings.iter().any(|ending| before(ending).is_some())) {
        Some((secrecy, _)) => *secrecy,
        None if is_among(word, &ABBREVIATIONS) => Secrecy::Possible,
        None => Secrecy::None,
    }
}

#[cfg(test)]
mod tests {
    use super::Secrecy::*;
    use super::secrecy;

    #[test]
    fn ranks_names_in_any_style() {
        for (names, wanted) in [
            ("apiKey APIKEY X-Api-Key PGPASSWORD client_secret refreshToken API_KEY2", Certain),
            ("token GITHUB_TOKEN Authorization Set-Cookie next_page_token", Likely),
            ("key issueKey SENTRY_DSN GITHUB_PAT DB_PASS", Possible),
            ("PATH max_tokens keyword author compat größe", None),
        ] {
            names.split(' ').for_each(|name| assert_eq!(secrecy(name), wanted, "{name}"));
        }
    }
}

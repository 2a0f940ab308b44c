//! How a secret may be spelt when it comes back, and what stands in for it.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

/// Made of characters that names and URIs allow, so that redaction causes no finding of its own.
pub(crate) const PLACEHOLDER_PREFIX: &str = "__redacted_";
const URL_COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    #[default]
    Plain,
    /// Escaped as in a JSON string.
    Json,
    Url,
    Base64,
}

pub fn placeholder(name: &str) -> String {
    format!(
        "{PLACEHOLDER_PREFIX}{}__",
        name.replace(|character: char| !character.is_ascii_alphanumeric(), "_")
    )
}

/// Whether a secret was taken out of this text, so that its length and form prove nothing.
pub fn is_redacted(text: &str) -> bool {
    text.contains(PLACEHOLDER_PREFIX)
}

/// The text with a meaningless word of the same length in each placeholder, since the name of a
/// variable such as `DELETE_KEY` is not the server's own word.
pub fn mute_placeholders(text: &str) -> Cow<'_, str> {
    let mut muted = Cow::Borrowed(text);
    for (at, _) in text.match_indices(PLACEHOLDER_PREFIX) {
        let start = at + PLACEHOLDER_PREFIX.len();
        if let Some(length) = text[start..].find("__") {
            muted.to_mut().replace_range(start..start + length, &"x".repeat(length));
        }
    }
    muted
}

/// Whether `redacted` may be `text` with some parts of it hidden.
pub fn may_stand_for(redacted: &str, text: &str) -> bool {
    let mut parts = redacted.split(PLACEHOLDER_PREFIX);
    let rest = parts.next().and_then(|start| text.strip_prefix(start));
    let between: Vec<&str> = parts.map(|part| part.split_once("__").map_or("", |(_, after)| after)).collect();
    let Some((end, middle)) = between.split_last() else { return redacted == text };
    let rest = rest.and_then(|rest| rest.strip_suffix(end));
    rest.and_then(|rest| middle.iter().try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

/// The distinct texts to look for, the secret itself first.
pub fn spellings(secret: &str) -> Vec<(Encoding, String)> {
    let quoted = serde_json::Value::from(secret).to_string();
    let url = utf8_percent_encode(secret, URL_COMPONENT).to_string();
    let mut all = vec![
        (Encoding::Plain, secret.to_owned()),
        (Encoding::Json, quoted[1..quoted.len() - 1].to_owned()),
        (Encoding::Url, url.replace("%20", "+")),
        (Encoding::Url, url.replace("%2F", "/")),
        (Encoding::Url, url),
    ];
    for offset in 0..3 {
        let standard = base64_within(secret, offset);
        all.push((Encoding::Base64, standard.replace('+', "-").replace('/', "_")));
        all.push((Encoding::Base64, standard));
    }
    let mut distinct: Vec<(Encoding, String)> = Vec::new();
    for spelling in all {
        if distinct.iter().all(|known| known.1 != spelling.1) {
            distinct.push(spelling);
        }
    }
    distinct
}

/// The base64 digits that depend on the secret alone, where it starts `offset` bytes into a group.
fn base64_within(secret: &str, offset: usize) -> String {
    let bytes = [&[0; 2][..offset], secret.as_bytes()].concat();
    let digits = (offset * 8).div_ceil(6)..bytes.len() * 8 / 6;
    STANDARD_NO_PAD.encode(&bytes).get(digits).unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base64_is_found_at_every_alignment() {
        for before in ["", "a", "ab", "abc"] {
            let encoded = STANDARD_NO_PAD.encode(format!("{before}hunter2-hunter2 and more"));
            assert!(spellings("hunter2-hunter2").iter().any(|(_, text)| encoded.contains(text)), "{before}");
        }
    }
}

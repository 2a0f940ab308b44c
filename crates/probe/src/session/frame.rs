//! Bytes to messages and back.

use std::borrow::Cow;
use std::fmt::Write;

use toolvet_core::Json;
use toolvet_core::json::{self, Syntax};
use toolvet_core::text::{mask_credentials, shorten};
use toolvet_core::transcript::Flaw;

use crate::secrets::Secrets;

const MAX_NOISE_CHARACTERS: usize = 200;
/// How many opening braces of a line are tried as the start of a message.
const MAX_STARTS: usize = 4;

/// What one line, body or event held, with the secrets taken out.
#[derive(Default)]
pub(super) struct Frame {
    pub messages: Vec<Json>,
    pub flaws: Vec<Flaw>,
}

pub(super) fn encode(message: &Json, escape_non_ascii: bool) -> String {
    let text = message.to_string();
    if !escape_non_ascii || text.is_ascii() {
        return text;
    }
    let mut escaped = String::with_capacity(text.len() * 2);
    for unit in text.encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => escaped.push(byte.into()),
            None => write!(escaped, "\\u{unit:04x}").unwrap_or_default(),
        }
    }
    escaped
}

/// A message is picked out of a line that starts with other text, which is then noise: the author
/// learns more from that than from a request that seems to go unanswered.
pub(super) fn decode(bytes: &[u8], secrets: &Secrets) -> Result<Frame, json::TooDeep> {
    let lossy = String::from_utf8_lossy(bytes);
    let text = lossy.trim_matches([' ', '\t', '\r', '\n']);
    let noise = |text: &str| {
        Flaw::Noise(shorten(&mask_credentials(&secrets.redact(text)), MAX_NOISE_CHARACTERS).into())
    };
    let braces = text.match_indices('{').map(|(start, _)| start).filter(|&start| start > 0).take(MAX_STARTS);
    for start in std::iter::once(0).chain(braces).filter(|&start| text[start..].starts_with(['{', '['])) {
        let parsed = match json::parse(&text[start..], Syntax::Strict) {
            Err(too_deep) if text.contains("\"jsonrpc\"") => return Err(too_deep),
            parsed => parsed.unwrap_or_default(),
        };
        let value = parsed.values.into_iter().next().unwrap_or_default();
        let mut messages = if value.is_object() { vec![value] } else { value.into_items() };
        if messages.is_empty() || !messages.iter().all(is_message) {
            continue;
        }
        messages.iter_mut().for_each(|message| secrets.redact_json(message));
        let flaws = [
            (start > 0).then(|| noise(&text[..start])),
            matches!(lossy, Cow::Owned(_)).then_some(Flaw::NotUtf8),
            parsed.errors.first().map(|error| Flaw::Syntax(secrets.redact(&error.message).into())),
            parsed
                .duplicates
                .first()
                .map(|duplicate| Flaw::DuplicateKey(secrets.redact(&duplicate.key).into())),
        ];
        return Ok(Frame { messages, flaws: flaws.into_iter().flatten().collect() });
    }
    Ok(Frame { messages: Vec::new(), flaws: Vec::from_iter((!text.is_empty()).then(|| noise(text))) })
}

/// Whether it is meant as JSON-RPC, valid or not. A line of a JSON log is not.
fn is_message(json: &Json) -> bool {
    let has = |key| json.get(key).is_some();
    has("jsonrpc") || (has("id") && (has("result") || has("error")) && json.members().len() <= 3)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(bytes: &[u8]) -> (usize, Vec<Flaw>) {
        let frame = decode(bytes, &Secrets::default()).unwrap();
        (frame.messages.len(), frame.flaws)
    }

    #[test]
    fn noise_is_told_from_messages() {
        let noise = |text: &str| vec![Flaw::Noise(text.into())];
        assert_eq!(read(b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\r\n"), (1, vec![]));
        assert_eq!(read(br#"working...{"jsonrpc":"2.0","id":1,"result":{}}"#), (1, noise("working...")));
        assert_eq!(read(br#"{"level":30,"msg":"up"}"#), (0, noise(r#"{"level":30,"msg":"up"}"#)));
        assert_eq!(read(b"\n"), (0, vec![]));
    }

    #[test]
    fn a_broken_reply_is_still_a_reply() {
        assert!(
            matches!(read(br#"{"jsonrpc":"2.0","id":1,"result":{"a":NaN}}"#), (1, flaws) if matches!(flaws[..], [Flaw::Syntax(_)]))
        );
        assert_eq!(read(b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":\"\xe9\"}"), (1, vec![Flaw::NotUtf8]));
    }

    #[test]
    fn escapes_use_surrogate_pairs() {
        assert_eq!(encode(&"é😀".into(), true), r#""\u00e9\ud83d\ude00""#);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_line_is_a_message_or_noise(line in r#"[\[\]{}":,é1 ]{0,12}("jsonrpc":)?[\[\]{}":,é1]{1,12}"#) {
            let (messages, flaws) = read(line.as_bytes());
            prop_assert!(messages > 0 || matches!(flaws[..], [Flaw::Noise(_)]));
        }
    }
}

//! How much a message takes. Once parsed, a value takes far more than the two bytes that can spell it.

use toolvet_core::Json;
use toolvet_core::json::Member;

/// For one message, and for all the pages of a list.
pub(super) const MAX_VALUES: usize = 2_000_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    /// Of keys and strings.
    pub bytes: usize,
    pub values: usize,
}

impl Size {
    pub fn add(&mut self, json: &Json) {
        self.values += 1;
        self.bytes += json.as_str().map_or(0, str::len);
        json.items().iter().for_each(|item| self.add(item));
        for member in json.members() {
            self.bytes += member.key.len();
            self.add(&member.value);
        }
    }

    pub fn in_memory(self) -> usize {
        self.bytes + self.values * size_of::<Member>()
    }
}

/// Counted before the message is parsed. The parser goes on after a missing comma or quote, so each word,
/// string and bracket counts, and a key is taken off again.
pub(super) fn has_too_many_values(message: &[u8]) -> bool {
    let (mut values, mut last, mut is_in_string, mut is_escaped) = (0_usize, b' ', false, false);
    message.len() > MAX_VALUES
        && message.iter().any(|&byte| {
            let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+');
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' if is_in_string => is_escaped = true,
                _ if is_in_string => is_in_string = !matches!(byte, b'"' | b'\n' | b'\r'),
                b'"' => (values, is_in_string) = (values + 1, true),
                b':' if last == b'"' => values = values.saturating_sub(1),
                b' ' | b'\t' | b'\r' | b'\n' | b',' | b']' | b'}' => {}
                _ => values += usize::from(!is_in_word(last) || !is_in_word(byte)),
            }
            last = byte;
            values > MAX_VALUES
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_count_with_or_without_commas_but_not_in_a_string() {
        let is_refused =
            |part: &str, times| has_too_many_values(format!("[{}]", part.repeat(times)).as_bytes());
        assert!(is_refused("0,", MAX_VALUES) && is_refused("x ", MAX_VALUES) && is_refused("{}", MAX_VALUES));
        assert!(!is_refused(r#"{"a":"\"0,0"},"#, MAX_VALUES / 2 - 1));
    }
}

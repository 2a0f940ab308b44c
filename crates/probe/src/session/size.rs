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

/// Counted before the message is parsed.
pub(super) fn has_too_many_values(message: &[u8]) -> bool {
    let (mut values, mut is_in_string, mut is_escaped) = (0, false, false);
    message.len() > MAX_VALUES
        && message.iter().any(|byte| {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'"' => is_in_string = !is_in_string,
                b',' | b'[' | b'{' if !is_in_string => values += 1,
                _ => {}
            }
            values > MAX_VALUES
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commas_outside_strings_count() {
        let many = "0,".repeat(MAX_VALUES);
        assert!(has_too_many_values(format!("[{many}0]").as_bytes()));
        assert!(!has_too_many_values(format!(r#"["\"{many}"]"#).as_bytes()));
    }
}

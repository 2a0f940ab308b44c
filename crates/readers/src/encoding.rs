use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// How a file's text is stored, so that a fixed file can be written back the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// What its byte order mark says. Without one it is UTF-8.
    mark: Option<&'static encoding_rs::Encoding>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undecodable {
    #[error("it is not UTF-8: line {line} has the byte 0x{byte:02X}; save it as UTF-8")]
    Utf8 { line: usize, byte: u8 },
    #[error("it starts as UTF-16 but is not valid UTF-16; save it as UTF-8")]
    Utf16,
    #[error("it starts with zero bytes, like UTF-32 or UTF-16 without a byte order mark; save it as UTF-8")]
    Wide,
}

impl Encoding {
    /// The text has no byte order mark.
    pub fn decode(bytes: Vec<u8>) -> Result<(String, Self), Undecodable> {
        let (text, encoding, is_malformed) = UTF_8.decode(&bytes);
        if text.chars().take(2).any(|character| character == '\0') {
            return Err(Undecodable::Wide);
        }
        if is_malformed {
            let valid = encoding_rs::Encoding::utf8_valid_up_to(&bytes);
            let line = memchr::memchr_iter(b'\n', &bytes[..valid]).count() + 1;
            return Err(if encoding == UTF_8 {
                Undecodable::Utf8 { line, byte: bytes[valid] }
            } else {
                Undecodable::Utf16
            });
        }
        Ok((text.into_owned(), Self { mark: encoding_rs::Encoding::for_bom(&bytes).map(|found| found.0) }))
    }

    /// The library writes no UTF-16.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = [if self.mark.is_some() { "\u{feff}" } else { "" }, text].concat();
        match self.mark {
            Some(mark) if mark == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(mark) if mark == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_round_trips() {
        for mark in [None, Some(UTF_8), Some(UTF_16LE), Some(UTF_16BE)] {
            let encoding = Encoding { mark };
            assert_eq!(Encoding::decode(encoding.encode("{\"é😀\"}")), Ok(("{\"é😀\"}".into(), encoding)));
        }
    }

    #[test]
    fn any_other_is_refused_with_its_cause() {
        let refusal = |bytes: &[u8]| Encoding::decode(bytes.to_vec()).unwrap_err();
        assert_eq!(refusal(b"{\n\"caf\xE9\"}"), Undecodable::Utf8 { line: 2, byte: 0xE9 });
        assert_eq!(refusal(b"{\0}\0"), Undecodable::Wide);
        assert_eq!(refusal(b"\xFF\xFE\0\0{\0\0\0"), Undecodable::Wide);
    }
}

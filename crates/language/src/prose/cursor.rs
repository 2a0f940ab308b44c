//! A position in a description. Every look ahead or behind is bounded, so a scan stays linear.

use toolvet_core::text::{is_letter_or_digit, is_word_byte};

/// How far a sentence, a quotation or a parenthesis is followed, in bytes.
const REACH: usize = 320;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    /// Always on a character boundary.
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub fn rest(self) -> &'a str {
        &self.text[self.at..]
    }

    /// As much of the rest as is within reach.
    pub fn ahead(self) -> &'a str {
        &self.text[self.at..self.text.floor_char_boundary(self.at + REACH)]
    }

    pub fn behind(self) -> &'a str {
        &self.text[self.text.floor_char_boundary(self.at.saturating_sub(REACH))..self.at]
    }

    pub fn peek(self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn previous(self) -> Option<char> {
        self.text[..self.at].chars().next_back()
    }

    #[must_use]
    pub fn advanced(self, bytes: usize) -> Self {
        Self::new(self.text, self.at + bytes)
    }

    /// Past spaces and Markdown's bold marks, on the same line.
    #[must_use]
    #[inline]
    pub fn trimmed(self) -> Self {
        if matches!(self.bytes(), [b' ' | b'\t' | b'\r' | b'*', ..]) { self.past_blanks() } else { self }
    }

    fn past_blanks(mut self) -> Self {
        for _ in 0..REACH {
            match self.bytes() {
                [b' ' | b'\t' | b'\r', ..] => self.at += 1,
                [b'*', b'*', ..] => self.at += 2,
                _ => break,
            }
        }
        self
    }

    /// Like [`trimmed`](Self::trimmed), and on to the next line where this one ends.
    #[must_use]
    pub fn wrapped(self) -> Self {
        let cursor = self.trimmed();
        if cursor.bytes().first() == Some(&b'\n') { cursor.advanced(1).trimmed() } else { cursor }
    }

    /// Moves past `phrase` if it comes next on this line, as whole words and in any ASCII case.
    #[inline]
    pub fn eat(&mut self, phrase: &str) -> bool {
        self.eat_any(&[phrase]).is_some()
    }

    /// Inlined, the test of each phrase's first byte is one comparison with a constant.
    #[inline(always)]
    pub fn eat_any<'p>(&mut self, phrases: &[&'p str]) -> Option<&'p str> {
        let start = self.trimmed();
        let rest = start.bytes();
        let first = rest.first()? | 0x20;
        let found = phrases.iter().find(|phrase| {
            phrase.as_bytes().first().is_some_and(|own| own | 0x20 == first)
                && starts_with_words(rest, phrase)
        })?;
        *self = start.advanced(found.len());
        Some(found)
    }

    #[inline(always)]
    pub fn sees(mut self, phrases: &[&str]) -> bool {
        self.eat_any(phrases).is_some()
    }

    /// The rest as bytes, which spares the check for a character boundary.
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline]
    fn take(&mut self, keep: impl Fn(char) -> bool, trailing: &[char]) -> Option<&'a str> {
        let start = self.trimmed();
        let ahead = start.ahead();
        let ascii = ahead.bytes().take_while(|&byte| byte.is_ascii() && keep(byte.into())).count();
        let end = ahead[ascii..].find(|character| !keep(character)).map_or(ahead.len(), |more| ascii + more);
        let run = Some(ahead[..end].trim_end_matches(trailing)).filter(|run| !run.is_empty())?;
        *self = start.advanced(run.len());
        Some(run)
    }

    pub fn word(&mut self) -> Option<&'a str> {
        self.take(|character| is_letter_or_digit(character) || character == '_', &[])
    }

    /// A value without quotes, such as `max-stealth`, `v1.2` or `text/html`. It ends where Latin
    /// letters meet a script that is written without spaces.
    pub fn token(&mut self) -> Option<&'a str> {
        let spaceless = self.trimmed().peek().is_some_and(is_spaceless);
        let keep = |character: char| {
            (is_letter_or_digit(character) && is_spaceless(character) == spaceless && character != '或')
                || matches!(character, '_' | '-' | '.' | '/' | '+' | '#' | '@')
        };
        self.take(keep, &['.', '-', '/'])
    }

    /// A number that stands alone or before a unit, with or without thousands separators.
    pub fn number(&mut self) -> Option<f64> {
        let start = self.trimmed();
        let bytes = start.ahead().as_bytes();
        let digits = |from: usize| bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
        let mut end = usize::from(bytes.first() == Some(&b'-'));
        end += Some(digits(end)).filter(|count| *count > 0)?;
        while matches!(bytes.get(end), Some(b',' | b'_')) && digits(end + 1) == 3 {
            end += 4;
        }
        if bytes.get(end) == Some(&b'.') && digits(end + 1) > 0 {
            end += 1 + digits(end + 1);
        }
        if matches!(bytes.get(end), Some(b'.' | b':' | b'/' | b'^' | b'e')) && digits(end + 1) > 0 {
            return None;
        }
        let written = &start.rest()[..end];
        let number = written.parse().or_else(|_| written.replace([',', '_'], "").parse()).ok()?;
        *self = start.advanced(end);
        Some(number)
    }

    /// What stands between a pair of quotes on one line.
    pub fn quoted(&mut self) -> Option<&'a str> {
        let start = self.trimmed();
        let open = start.peek()?;
        let close = closing_quote(open)?;
        let inside = start.advanced(open.len_utf8());
        let length = inside.ahead().find([close, '\n'])?;
        let after = inside.advanced(length);
        if after.peek() != Some(close) {
            return None;
        }
        *self = after.advanced(close.len_utf8());
        let value = &inside.rest()[..length];
        let inner = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
        Some(inner.unwrap_or(value))
    }

    /// What stands inside a parenthesis, which may hold others.
    pub fn parenthesis(&mut self) -> Option<&'a str> {
        let mut inside = *self;
        inside.eat_any(&["(", "（"])?;
        let mut depth = 1;
        let (length, close) = inside.ahead().char_indices().find(|(_, character)| {
            depth += i32::from(matches!(character, '(' | '（')) - i32::from(matches!(character, ')' | '）'));
            depth == 0
        })?;
        *self = inside.advanced(length + close.len_utf8());
        Some(&inside.rest()[..length])
    }

    /// Whether a sentence, a line or a parenthesis ends here.
    pub fn at_end(self) -> bool {
        let cursor = self.trimmed();
        matches!(cursor.peek(), None | Some(')' | '）' | ']' | '}' | '<' | ';' | '；'))
            || ends_sentence(cursor.text, cursor.at)
    }

    /// Whether a clause ends here.
    pub fn at_pause(self) -> bool {
        self.at_end() || self.sees(&[",", "，", "、", "(", "（", "[", "- ", "–", "—", "|"])
    }

    /// The sentence so far.
    pub fn lead(self) -> &'a str {
        let behind = self.behind();
        let offset = self.at - behind.len();
        let stop = (0..behind.len()).rev().find(|at| ends_sentence(self.text, offset + at));
        stop.map_or(behind, |at| &behind[behind.ceil_char_boundary(at + 1)..]).trim_start()
    }

    /// The rest of the sentence.
    pub fn tail(self) -> &'a str {
        let ahead = self.ahead();
        let stop = (0..ahead.len()).find(|at| ends_sentence(self.text, self.at + at));
        stop.map_or(ahead, |at| &ahead[..at])
    }
}

fn starts_with_words(text: &[u8], phrase: &str) -> bool {
    text.get(..phrase.len()).is_some_and(|next| next.eq_ignore_ascii_case(phrase.as_bytes()))
        && !(phrase.bytes().last().is_some_and(is_word_byte)
            && text.get(phrase.len()).copied().is_some_and(is_word_byte))
}

/// Chinese, Japanese and Korean join words, or particles, without a space.
pub fn is_spaceless(character: char) -> bool {
    character >= '\u{2e80}'
}

pub fn closing_quote(open: char) -> Option<char> {
    Some(match open {
        '"' | '\'' | '`' => open,
        '“' => '”',
        '‘' => '’',
        '「' => '」',
        '«' => '»',
        _ => return None,
    })
}

#[inline(always)]
fn ends_sentence(text: &str, at: usize) -> bool {
    matches!(text.as_bytes().get(at), Some(b'\n' | b'.' | b'!' | b'?' | b'<' | 0xe3))
        && is_full_stop(text, at)
}

fn is_full_stop(text: &str, at: usize) -> bool {
    let (before, rest) = text.as_bytes().split_at(at);
    match rest {
        [b'\n', ..] | [b'.' | b'!' | b'?'] => true,
        [b'.' | b'!' | b'?', next, ..] if next.is_ascii_whitespace() => {
            let abbreviations: [&[u8]; 7] = [b"e.g", b"E.g", b"i.e", b" eg", b"(eg", b" ex", b"(ex"];
            !abbreviations.iter().any(|short| before.ends_with(short))
        }
        [b'<', b'b', b'r', ..] => true,
        [0xe3, ..] => text[at..].starts_with('。'),
        _ => false,
    }
}

//! Word lists, and the ways in which text and names split into words.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

const LONGEST_WORD: usize = 31;

/// Lower-case words in classes, each class written as one string. Look-ups ignore ASCII case.
pub struct Lexicon<T: 'static> {
    classes: &'static [(T, &'static str)],
    index: OnceLock<Index<T>>,
}

struct Index<T> {
    /// For each pair of a first and a last letter, a bit for each length that a word has: nearly all
    /// misses end here.
    lengths: [u8; 32 * 32],
    words: FxHashMap<&'static [u8], T>,
}

impl<T: Copy> Lexicon<T> {
    pub const fn new(classes: &'static [(T, &'static str)]) -> Self {
        Self { classes, index: OnceLock::new() }
    }

    #[inline]
    pub fn get(&self, word: &str) -> Option<T> {
        self.index.get_or_init(|| Index::new(self.classes.iter().copied())).get(word)
    }
}

/// A [`Lexicon`] of one class.
pub struct Words {
    words: &'static str,
    index: OnceLock<Index<()>>,
}

impl Words {
    pub const fn new(words: &'static str) -> Self {
        Self { words, index: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.index.get_or_init(|| Index::new([((), self.words)])).get(word).is_some()
    }

    /// Like [`has`](Self::has), for a noun that may be in the plural.
    pub fn has_noun(&self, word: &str) -> bool {
        self.has(word) || word.strip_suffix(['s', 'S']).is_some_and(|singular| self.has(singular))
    }

    pub fn occur_in(&self, text: &str) -> bool {
        words(text).any(|word| self.has(word))
    }
}

impl<T: Copy> Index<T> {
    fn new(classes: impl IntoIterator<Item = (T, &'static str)>) -> Self {
        let mut index = Self { lengths: [0; _], words: FxHashMap::default() };
        for (class, words) in classes {
            for word in words.split_ascii_whitespace().map(str::as_bytes) {
                index.lengths[ends(word[0], word[word.len() - 1])] |= 1 << (word.len() % 8);
                index.words.insert(word, class);
            }
        }
        index
    }

    #[inline]
    fn get(&self, word: &str) -> Option<T> {
        let word = word.as_bytes();
        let lengths = self.lengths[ends(*word.first()?, *word.last()?)];
        if lengths & 1 << (word.len() % 8) == 0 || word.len() > LONGEST_WORD {
            return None;
        }
        let mut lower = [0; LONGEST_WORD];
        for (slot, byte) in lower.iter_mut().zip(word) {
            *slot = byte.to_ascii_lowercase();
        }
        self.words.get(&lower[..word.len()]).copied()
    }
}

/// The same for either case of each letter.
fn ends(first: u8, last: u8) -> usize {
    usize::from(first & 31) * 32 + usize::from(last & 31)
}

/// Asked of every byte of every description, so it is a table.
#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// As `char::is_alphanumeric`, whose table is slow to search, but quick for Chinese and Korean.
#[inline]
pub fn is_letter_or_digit(character: char) -> bool {
    match character {
        '\0'..='\x7f' => character.is_ascii_alphanumeric(),
        '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' => true,
        _ => character.is_alphanumeric(),
    }
}

/// Runs of letters, digits and underscores.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    let is_in_word = |character: char| {
        if character.is_ascii() { is_word_byte(character as u8) } else { is_letter_or_digit(character) }
    };
    text.split(move |character| !is_in_word(character)).filter(|word| !word.is_empty())
}

/// The words of an identifier in any style: `getHTTPStatus` and `get-http_status` have three.
pub fn name_words(name: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = match rest.as_bytes() {
            [first, ..] if first.is_ascii_alphanumeric() => rest,
            [b'_' | b'-' | b' ', next, ..] if next.is_ascii_alphanumeric() => &rest[1..],
            _ => rest.trim_start_matches(|character: char| !character.is_alphanumeric()),
        };
        let bytes = rest.as_bytes();
        let starts_hump = |at: usize| {
            !bytes[at - 1].is_ascii_uppercase()
                || bytes.get(at + 1).is_some_and(|next| next.is_ascii_lowercase() && *next != b's')
                || bytes.get(at + 1..at + 3).is_some_and(|next| next.iter().all(u8::is_ascii_lowercase))
        };
        let mut end = bytes.len().min(1);
        while let Some(byte) = bytes.get(end) {
            match byte {
                b'a'..=b'z' | b'0'..=b'9' | 0x80.. => end += 1,
                b'A'..=b'Z' if !starts_hump(end) => end += 1,
                _ => break,
            }
        }
        let (word, after) = rest.split_at(end);
        rest = after;
        (!word.is_empty()).then_some(word)
    })
}

/// Whether `text` has one of the `|`-separated phrases, as whole words and in any ASCII case.
pub fn mentions(text: &str, phrases: &str) -> bool {
    let text = text.as_bytes();
    // With many phrases, one pass over the text rules out most of them by their first two bytes.
    let pair = |first: u8, second: u8| (usize::from(first & 31), 1_u32 << (second & 31));
    let is_worthwhile = phrases.len() > 40;
    let mut pairs = [if is_worthwhile { 0 } else { u32::MAX }; 32];
    for (row, bit) in text.windows(2).take_while(|_| is_worthwhile).map(|both| pair(both[0], both[1])) {
        pairs[row] |= bit;
    }
    let may_occur = |phrase: &[u8]| match *phrase {
        _ if phrase.len() > text.len() => false,
        [first, second, ..] => pairs[pair(first, second).0] & pair(first, second).1 != 0,
        _ => true,
    };
    phrases.as_bytes().split(|byte| *byte == b'|').any(|phrase| may_occur(phrase) && has_phrase(text, phrase))
}

fn has_phrase(text: &[u8], phrase: &[u8]) -> bool {
    let (Some(&first), Some(&last)) = (phrase.first(), phrase.last()) else { return false };
    let joins = |outer: Option<&u8>, inner: u8| {
        inner.is_ascii_alphanumeric() && outer.copied().is_some_and(is_word_byte)
    };
    let is_at = |start: usize| {
        let end = start + phrase.len();
        text.get(start..end).is_some_and(|found| found.eq_ignore_ascii_case(phrase))
            && !joins(text[..start].last(), first)
            && !joins(text.get(end), last)
    };
    if text.len() < 24 {
        return (0..text.len()).any(|start| text[start] | 0x20 == first | 0x20 && is_at(start));
    }
    memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text).any(is_at)
}

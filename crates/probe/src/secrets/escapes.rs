//! Finds a secret under escapes. Each language escapes other characters, and text may be escaped
//! again when it is quoted, so the text is decoded rather than the spellings listed.

use std::ops::Range;

use memchr::{memchr_iter, memchr3, memmem};

const MAX_LAYERS: usize = 3;

/// Decodes the escape that the bytes start with, and gives its length.
type Decoder = fn(&[u8], &mut Vec<u8>) -> Option<usize>;

const KINDS: [(u8, Decoder); 3] = [(b'\\', backslash), (b'%', percent), (b'&', entity)];

pub fn may_be_in(text: &str) -> bool {
    memchr3(b'\\', b'%', b'&', text.as_bytes()).is_some()
}

/// A place may come more than once.
pub fn places(text: &str, secret: &str) -> Vec<Range<usize>> {
    let is_never_escaped = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let longest_run = secret.split(|character| !is_never_escaped(character)).max_by_key(|run| run.len());
    match longest_run {
        Some(run) if run.len() < secret.len() && text.contains(run) => {
            under(text.as_bytes(), secret, MAX_LAYERS)
        }
        _ => Vec::new(),
    }
}

fn under(text: &[u8], secret: &str, layers: usize) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for layer in KINDS.iter().filter(|_| layers > 0).filter_map(|kind| Layer::peel(text, *kind)) {
        let here = memmem::find_iter(&layer.decoded, secret).map(|at| at..at + secret.len());
        let ranges = here.chain(under(&layer.decoded, secret, layers - 1));
        found.extend(ranges.map(|range| layer.original(range.start)..layer.original(range.end)));
    }
    found
}

/// A text with one kind of escape decoded once.
struct Layer {
    decoded: Vec<u8>,
    /// Where each escape ends, in the decoded text and in the original.
    ends: Vec<(usize, usize)>,
}

impl Layer {
    fn peel(text: &[u8], (lead, decode): (u8, Decoder)) -> Option<Self> {
        let (mut decoded, mut ends, mut done) = (Vec::new(), Vec::new(), 0);
        for at in memchr_iter(lead, text) {
            let Some(before) = text.get(done..at) else { continue };
            decoded.extend(before);
            done = at;
            if let Some(length) = decode(&text[at..], &mut decoded) {
                done += length;
                ends.push((decoded.len(), done));
            }
        }
        (!ends.is_empty()).then(|| {
            decoded.extend(&text[done..]);
            Self { decoded, ends }
        })
    }

    fn original(&self, at: usize) -> usize {
        let earlier = &self.ends[..self.ends.partition_point(|end| end.0 <= at)];
        earlier.last().map_or(at, |(decoded, original)| original + at - decoded)
    }
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0, |sum, &digit| Some(sum * radix + char::from(digit).to_digit(radix)?))
}

fn push(out: &mut Vec<u8>, character: char) {
    out.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
}

/// As in JSON, and in the way Python and JavaScript print a string.
fn backslash(escape: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let unit = |at: usize| Some(number(escape.get(at..at + 6)?.strip_prefix(b"\\u")?, 16)? as u16);
    let (character, length) = match *escape.get(1)? {
        b'u' => {
            let character = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?.ok()?;
            (character, 6 * character.len_utf16())
        }
        b'x' => return percent(&escape[1..], out).map(|length| length + 1),
        b'n' => ('\n', 2),
        b'r' => ('\r', 2),
        b't' => ('\t', 2),
        other if other.is_ascii_punctuation() || other == b' ' => (other.into(), 2),
        _ => return None,
    };
    push(out, character);
    Some(length)
}

fn percent(escape: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    out.push(number(escape.get(1..3)?, 16)? as u8);
    Some(3)
}

/// As in an HTML error page.
fn entity(escape: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let end = escape.iter().take(10).position(|&byte| byte == b';')?;
    let character = match &escape[1..end] {
        b"amp" => '&',
        b"lt" => '<',
        b"gt" => '>',
        b"quot" => '"',
        b"apos" => '\'',
        [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(digits, 16)?)?,
        [b'#', digits @ ..] => char::from_u32(number(digits, 10)?)?,
        _ => return None,
    };
    push(out, character);
    Some(end + 1)
}

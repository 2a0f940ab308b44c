//! Ids and names mined from results, for the calls that need them.

use rustc_hash::FxHashSet;
use toolvet_core::Json;
use toolvet_core::text::{Secrecy, secrecy};
use toolvet_core::transcript::is_redacted;
use toolvet_language::answer::{is_named, plain_text, text_of};
use toolvet_language::vocabulary::arguments::{IDENTIFIERS, WRAPPERS};

use super::role::stems;
use super::samples::WORD;

const MAX_ENTRIES: usize = 4000;
const MAX_PER_RESULT: usize = 200;
const MAX_ITEMS: usize = 12;
const MAX_TEXT_BYTES: usize = 256 * 1024;
const MAX_VALUE_BYTES: usize = 200;

#[derive(Clone, Debug)]
pub struct Entry {
    /// The stems of the key that it was under, joined by `_`; empty for a word of running text.
    pub key: String,
    /// What it belongs to.
    pub noun: String,
    pub value: Json,
    /// Whether it stood in a list, and so need not be what the call was about.
    pub is_listed: bool,
    /// The target that created the thing, if this run did.
    pub maker: Option<usize>,
}

#[derive(Default)]
pub struct Pool {
    pub entries: Vec<Entry>,
    seen: FxHashSet<(String, String, String)>,
}

impl Pool {
    pub fn add(&mut self, entry: Entry) {
        if self.entries.len() < MAX_ENTRIES
            && self.seen.insert((entry.key.clone(), entry.noun.clone(), plain_text(&entry.value)))
        {
            self.entries.push(entry);
        }
    }

    /// Adds what a result shows, apart from the things that the run is known to have created.
    pub fn learn(&mut self, result: &Json, noun: &str) {
        let own: Vec<Json> = self
            .entries
            .iter()
            .filter(|entry| entry.maker.is_some())
            .map(|entry| entry.value.clone())
            .collect();
        let is_own_name = |entry: &Entry| {
            entry.value.as_str().is_some_and(|text| text.contains(WORD)) && own.contains(&entry.value)
        };
        mine(result, noun).into_iter().filter(|entry| !is_own_name(entry)).for_each(|entry| self.add(entry));
    }

    /// Whether a result showed this value for such a thing before the run could have created it.
    pub fn was_there(&self, entry: &Entry) -> bool {
        let text = plain_text(&entry.value);
        self.entries.iter().any(|known| {
            known.maker.is_none()
                && known.noun == entry.noun
                && known.is_identifier()
                && plain_text(&known.value) == text
        })
    }
}

impl Entry {
    pub fn last_word(&self) -> &str {
        self.key.rsplit('_').next().unwrap_or_default()
    }

    pub fn is_identifier(&self) -> bool {
        is_named(self.last_word(), IDENTIFIERS)
    }

    /// How well it fits a parameter with these stems, of a tool about `noun`. Zero is not at all;
    /// from [`SURE`] on, both speak of the same kind of thing.
    pub fn fit(&self, words: &[String], noun: &str) -> u8 {
        let Some((last, before)) = words.split_last() else { return 0 };
        let (key, wanted) = (words.join("_"), before.last().map_or(noun, String::as_str));
        let is_bare = self.key == self.last_word();
        match () {
            () if self.key == key && (!before.is_empty() || self.noun == noun) => SURE + 2,
            () if self.key == format!("{wanted}_{last}") || (self.key == *last && self.noun == wanted) => {
                SURE + 1
            }
            () if is_bare && self.is_identifier() && self.noun == *last => SURE,
            () if self
                .key
                .strip_prefix(last.as_str())
                .is_some_and(|rest| matches!(rest, "_id" | "_name")) =>
            {
                SURE
            }
            () if self.key == key => 4,
            () if self.noun == wanted && (self.is_identifier() || self.key.is_empty()) => 3,
            () if self.last_word() == last => 2,
            () => u8::from(self.is_identifier() || self.key.is_empty()),
        }
    }
}

pub const SURE: u8 = 5;

/// The values in a result, structured or not.
pub fn mine(result: &Json, noun: &str) -> Vec<Entry> {
    let mut miner = Miner { found: Vec::new() };
    if let Some(content) = result.get("structuredContent") {
        miner.json(content, "", noun, false);
    }
    let blocks = ["content", "contents"].into_iter().filter_map(|key| result.get(key)).flat_map(Json::items);
    let is_listed = blocks.clone().nth(1).is_some();
    for block in blocks.take(MAX_ITEMS) {
        if let Some(uri) = block.get("uri").filter(|_| block.get_str("type") == Some("resource_link")) {
            miner.json(uri, "uri", noun, true);
        }
        let text = text_of(&Json::object([("content", Json::array([block.clone()]))]));
        miner.text(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)], noun, is_listed);
    }
    miner.found
}

struct Miner {
    found: Vec<Entry>,
}

impl Miner {
    fn push(&mut self, key: &str, noun: &str, value: Json, is_listed: bool) {
        let is_usable = value.as_str().is_none_or(|text| {
            (1..MAX_VALUE_BYTES).contains(&text.len()) && !text.contains('\n') && !is_redacted(text)
        });
        // A name in capitals is an environment variable's.
        let is_private =
            secrecy(key) >= Secrecy::Likely || (key.len() > 3 && !key.contains(char::is_lowercase));
        if is_usable && !is_private && self.found.len() < MAX_PER_RESULT {
            self.found.push(Entry {
                key: stems(key).join("_"),
                noun: noun.into(),
                value,
                is_listed,
                maker: None,
            });
        }
    }

    fn json(&mut self, value: &Json, key: &str, noun: &str, is_listed: bool) {
        let own_noun = stems(key).pop().filter(|word| !is_named(word, WRAPPERS));
        if value.as_str().is_some() || value.as_number().is_some() {
            // A bare list of strings is a list of names.
            let is_name = is_listed && (key.is_empty() || key == "result");
            self.push(if is_name { "name" } else { key }, noun, value.clone(), is_listed);
        }
        for item in value.items().iter().take(MAX_ITEMS) {
            self.json(item, key, noun, true);
        }
        for member in value.members().iter().take(MAX_PER_RESULT) {
            self.json(&member.value, &member.key, own_noun.as_deref().unwrap_or(noun), is_listed);
        }
    }

    fn text(&mut self, text: &str, noun: &str, is_listed: bool) {
        // JSON may follow a line of prose, or be Python's spelling of it.
        let embedded = text.find(['{', '[']).and_then(|start| {
            let first =
                |text: &str| serde_json::Deserializer::from_str(text).into_iter::<Json>().next()?.ok();
            let python = || {
                text[start..]
                    .replace('\'', "\"")
                    .replace("None", "null")
                    .replace("True", "true")
                    .replace("False", "false")
            };
            first(&text[start..])
                .or_else(|| first(&python()))
                .filter(|value| start == 0 || value.to_string().contains('"'))
        });
        if let Some(value) = embedded {
            return self.json(&value, "", noun, is_listed);
        }
        let is_listed = is_listed || text.trim().lines().nth(1).is_some();
        for line in text.lines().take(MAX_PER_RESULT) {
            self.line(line, noun, is_listed);
        }
    }

    fn line(&mut self, line: &str, noun: &str, is_listed: bool) {
        let is_mark = |c: char| !c.is_alphanumeric() && !matches!(c, '_' | '/');
        let raw: Vec<&str> = line
            .split([' ', '\t', ',', '|', '=', '(', ')'])
            .filter(|word| !word.trim_matches(is_mark).is_empty())
            .take(40)
            .collect();
        for (position, marked) in raw.iter().enumerate() {
            let word = marked.trim_matches(is_mark);
            let before = position.checked_sub(1).map_or("", |index| raw[index]);
            let label = before.trim_matches(is_mark);
            let has_digit = word.contains(|c: char| c.is_ascii_digit());
            let follows_noun = stems(label).last().is_some_and(|last| last == noun);
            let labels_an_id = stems(label).last().is_some_and(|last| is_named(last, IDENTIFIERS));
            if labels_an_id && (has_digit || before.ends_with(':')) {
                self.push(label, noun, word.into(), is_listed && raw.len() > 3);
            } else if has_digit && (marked.starts_with('#') || follows_noun || is_code(word)) {
                self.push("id", noun, word.into(), is_listed);
            } else if before.ends_with(':') && !label.is_empty() && raw.len() <= 3 {
                self.push(label, noun, word.into(), is_listed);
            } else if raw.len() <= 2
                || position == 0 && (is_listed || has_digit)
                || marked.starts_with(['\'', '"', '`'])
                || line.contains(", ") && raw.len() < 12
            {
                self.push("", noun, word.into(), true);
            }
        }
    }
}

/// Letters and digits together, as in `ORD-17`.
fn is_code(word: &str) -> bool {
    let is_date = word.split('-').map(str::len).eq([4, 2, 2]);
    word.starts_with(char::is_alphanumeric)
        && !word.contains([':', '.', '/'])
        && word.parse::<f64>().is_err()
        && !is_date
}

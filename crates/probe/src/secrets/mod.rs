//! The secrets that toolvet gives a server are taken out of everything as it arrives, and put back
//! only as a request leaves.

mod escapes;
mod sources;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use toolvet_core::json::{Kind, Member};
use toolvet_core::masking::Holder;
use toolvet_core::text::without_leak_marks;
use toolvet_core::transcript::{Encoding, is_redacted, placeholder, spellings};
use toolvet_core::{Anchor, Json, Pointer};

use self::values::{MIN_LENGTH, names_a_secret};
use crate::Error;
use crate::endpoint::SESSION_HEADER;

#[derive(Clone, Default)]
pub(crate) struct Secrets {
    entries: Vec<Entry>,
}

/// One spelling of a value.
#[derive(Clone)]
struct Entry {
    text: String,
    placeholder: String,
    class: Class,
    /// It could be part of a name by chance, so it counts only where it stands alone.
    is_word: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// The user's. Where the rules would take it for a leak, its placeholder says so.
    Given,
    /// toolvet's or the session's own.
    Internal,
    /// No secret. A stored call may hold its placeholder all the same.
    Setting,
}

pub(crate) fn random_hex(bytes: usize) -> Result<String, Error> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random)
        .map_err(|error| Error::new(format!("the system gives no random numbers: {error}")))?;
    Ok(random.iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Secrets {
    /// A value that toolvet or the server made up.
    pub fn add(&mut self, name: &str, value: &str) {
        if value.len() >= MIN_LENGTH {
            self.insert(name, value, Class::Internal);
        }
    }

    /// A credential of the user's, however short.
    pub fn add_given(&mut self, name: &str, value: &str) {
        self.insert(name, value, Class::Given);
    }

    fn insert(&mut self, name: &str, value: &str, class: Class) {
        if !values::can_be_hidden(value) {
            return;
        }
        // Output is read by the line, so each line of a key file has to be known on its own.
        let lines = value.lines().map(str::trim).filter(|line| line.len() >= MIN_LENGTH).map(str::to_owned);
        let spelt = spellings(value)
            .into_iter()
            .filter(|(encoding, text)| *encoding != Encoding::Base64 || text.len() >= MIN_LENGTH);
        for text in spelt.map(|spelling| spelling.1).chain(lines) {
            match self.entries.iter_mut().find(|entry| entry.text == text) {
                Some(known) if known.class == Class::Setting => known.class = class,
                Some(_) => {}
                None => {
                    let is_word = text == value && values::is_word(value);
                    self.entries.push(Entry {
                        text,
                        placeholder: self.unused_placeholder(name),
                        class,
                        is_word,
                    });
                }
            }
        }
    }

    fn unused_placeholder(&self, name: &str) -> String {
        let numbered = (2..).map(|number| placeholder(&format!("{name}_{number}")));
        let mut candidates = std::iter::once(placeholder(name)).chain(numbered);
        candidates
            .find(|free| self.entries.iter().all(|entry| entry.placeholder != *free))
            .unwrap_or_default()
    }

    fn hidden(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.class != Class::Setting)
    }

    /// From left to right. Of two that start together the longer is first, and then the one as written.
    fn places(&self, text: &str) -> Vec<(Range<usize>, &Entry)> {
        let mut places = Vec::new();
        for entry in self.hidden().filter(|entry| text.contains(&entry.text)) {
            places.extend(text.match_indices(&entry.text).map(|(at, found)| (at..at + found.len(), entry)));
        }
        if escapes::may_be_in(text) {
            for entry in self.hidden() {
                places.extend(escapes::places(text, &entry.text).into_iter().map(|range| (range, entry)));
            }
        }
        places.retain(|(range, entry)| !entry.is_word || values::stands_alone(text, range));
        places.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        places
    }

    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.redacted(text, Holder::default()).map_or(text.into(), Cow::Owned)
    }

    fn redacted(&self, text: &str, holder: Holder<'_>) -> Option<String> {
        let places = Some(self.places(text)).filter(|places| !places.is_empty())?;
        let leaks = holder.credentials(text);
        let (mut redacted, mut end) = (String::new(), 0);
        for (range, entry) in places {
            if range.end <= end {
                continue;
            }
            redacted.extend([text.get(end..range.start).unwrap_or_default(), &entry.placeholder]);
            let next = leaks.get(leaks.partition_point(|leak| leak.range.end <= range.start));
            let leak = next.filter(|leak| leak.range.start < range.end && entry.class == Class::Given);
            redacted.extend(leak.map(|leak| leak.leak_mark()));
            end = range.end;
        }
        Some(redacted + &text[end..])
    }

    /// For a host's name, which is in lower case however it was written.
    pub fn redact_ignoring_case(&self, lower: &str) -> String {
        let lowered = |entry: &Entry| Entry { text: entry.text.to_lowercase(), ..entry.clone() };
        Self { entries: self.hidden().map(lowered).collect() }.redact(lower).into()
    }

    /// A header that is a credential by its name goes whole, however short and whoever made it up.
    pub fn redact_header(&self, name: &str, value: &str) -> String {
        if names_a_secret(name) || name == SESSION_HEADER {
            placeholder(name)
        } else {
            self.redact(value).into()
        }
    }

    pub fn redact_pointer(&self, pointer: &Pointer) -> Pointer {
        pointer.steps().fold(Pointer::ROOT, |at, step| at.key(&self.redact(&step)))
    }

    /// Also drops the anchors, which point into bytes that are gone.
    pub fn redact_json(&self, json: &mut Json) {
        rewrite(json, Holder::default(), &|text, holder| self.redacted(text, holder));
    }

    /// The real text, to judge by. Nothing of it may be kept or shown.
    pub fn revealed(&self, json: &Json) -> Json {
        let mut json = json.clone();
        self.fill_json(&mut json);
        json
    }

    pub fn fill_json(&self, json: &mut Json) {
        rewrite(json, Holder::default(), &|text, _| is_redacted(text).then(|| self.fill(text)));
    }

    pub fn fill(&self, text: &str) -> String {
        let fill = |text: String, entry: &Entry| text.replace(&entry.placeholder, &entry.text);
        self.entries.iter().fold(without_leak_marks(text), fill)
    }
}

fn rewrite(json: &mut Json, holder: Holder<'_>, change: &impl Fn(&str, Holder<'_>) -> Option<String>) {
    json.anchor = Anchor::NONE;
    json.partial = false;
    let replacement = match &mut json.kind {
        Kind::String(text) => change(text, holder),
        // A short number is more likely an id or a count.
        Kind::Number(number) => Some(number.to_string())
            .filter(|digits| digits.len() >= MIN_LENGTH || names_a_secret(holder.key))
            .and_then(|digits| change(&digits, holder)),
        Kind::Array(items) => return items.iter_mut().for_each(|item| rewrite(item, holder, change)),
        Kind::Object(_) => {
            return json.edit_members(|members| {
                for Member { key, anchor, value } in members {
                    *anchor = Anchor::NONE;
                    rewrite(value, holder.inside(key), change);
                    if let Some(new) = change(key, Holder::default()) {
                        *key = new.into();
                    }
                }
            });
        }
        Kind::Unknown => return *json = Json::NULL,
        Kind::Null | Kind::Bool(_) => None,
    };
    if let Some(text) = replacement {
        *json = text.into();
    }
}

//! Takes a server's own credentials out of what is stored: exports, transcripts and HAR files. Each
//! leaves a marked placeholder, so the stored copy gets the same findings.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_64;

use crate::json::{Kind, Member};
use crate::text::{Credential, credentials, secret_default, without_leak_marks};
use crate::transcript::{is_redacted, placeholder};
use crate::{Catalog, Json};

/// Each is looked for in every later string.
const MAX_LISTED: usize = 256;

/// The two keys nearest to a string: in a schema, its keyword and its parameter.
#[derive(Clone, Copy, Default)]
pub struct Holder<'a> {
    pub key: &'a str,
    owner: &'a str,
}

impl<'a> Holder<'a> {
    #[must_use]
    pub fn inside(self, key: &'a str) -> Self {
        Self { key, owner: self.key }
    }

    /// Those that are not masked yet, in the order of the text.
    pub fn credentials(self, text: &str) -> Vec<Credential> {
        let mut found = credentials(text);
        if found.is_empty() && self.key == "default" {
            found.extend(secret_default(text, self.owner));
        }
        found.retain(|credential| !is_redacted(&text[credential.range.clone()]));
        found
    }
}

#[derive(Default)]
pub struct Masker {
    /// The credentials in definitions. In a call or a reply, nothing else may give one away.
    listed: Vec<String>,
}

impl Masker {
    pub fn learn(&mut self, definitions: &Json) {
        self.learn_at(definitions, Holder::default());
    }

    fn learn_at(&mut self, json: &Json, holder: Holder<'_>) {
        json.as_str().into_iter().for_each(|text| self.learn_text(text, holder));
        json.items().iter().for_each(|item| self.learn_at(item, holder));
        for member in json.members() {
            self.learn_text(&member.key, Holder::default());
            self.learn_at(&member.value, holder.inside(&member.key));
        }
    }

    fn learn_text(&mut self, text: &str, holder: Holder<'_>) {
        for secret in holder.credentials(text).into_iter().map(|found| &text[found.range]) {
            if self.listed.len() < MAX_LISTED && self.listed.iter().all(|known| known != secret) {
                self.listed.push(secret.into());
            }
        }
    }

    pub fn mask(&self, json: &mut Json) {
        rewrite(json, Holder::default(), &|text, holder| self.masked(text, holder));
    }

    fn masked(&self, text: &str, holder: Holder<'_>) -> Option<String> {
        let found = holder.credentials(text);
        if found.is_empty() && !self.listed.iter().any(|secret| text.contains(secret)) {
            return None;
        }
        let (mut masked, mut end) = (String::new(), 0);
        for credential in found {
            if let Some(before) = text.get(end..credential.range.start) {
                masked.extend([before, &stand_in(&text[credential.range.clone()]), &credential.leak_mark()]);
            }
            end = end.max(credential.range.end);
        }
        masked.push_str(&text[end..]);
        Some(self.listed.iter().fold(masked, |text, secret| text.replace(secret, &stand_in(secret))))
    }

    /// Puts back what the server still lists, for a recorded call that is sent again.
    pub fn restore(&self, json: &mut Json) {
        rewrite(json, Holder::default(), &|text, _| {
            let fill = |text: String, secret: &String| text.replace(&stand_in(secret), secret);
            is_redacted(text).then(|| self.listed.iter().fold(without_leak_marks(text), fill))
        });
    }
}

/// The catalog as an export would hold it.
pub fn masked_catalog(catalog: &Catalog) -> Cow<'_, Catalog> {
    let mut masker = Masker::default();
    masker.learn(&catalog.server);
    catalog.subjects.iter().for_each(|subject| masker.learn(&subject.definition));
    let mut masked = Cow::Borrowed(catalog);
    if !masker.listed.is_empty() {
        let Catalog { server, subjects, .. } = masked.to_mut();
        masker.mask(server);
        subjects.iter_mut().for_each(|subject| masker.mask(&mut subject.definition));
    }
    masked
}

/// Sixteen bits tell two credentials apart, and are too few to confirm a guess at one.
fn stand_in(secret: &str) -> String {
    placeholder(&format!("{:04x}", xxh3_64(secret.as_bytes()) as u16))
}

fn rewrite(json: &mut Json, holder: Holder<'_>, change: &impl Fn(&str, Holder<'_>) -> Option<String>) {
    match &mut json.kind {
        Kind::String(text) => {
            if let Some(changed) = change(text, holder) {
                *text = changed.into();
            }
        }
        Kind::Array(items) => items.iter_mut().for_each(|item| rewrite(item, holder, change)),
        _ => json.edit_members(|members| {
            for Member { key, value, .. } in members {
                rewrite(value, holder.inside(key), change);
                if let Some(changed) = change(key, Holder::default()) {
                    *key = changed.into();
                }
            }
        }),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    // Joined to its prefix at run time, so that no scanner takes this file for a leak.
    const BODY: &str = "q7Lm2ZxV9bTn4KwR8sYd1HfJ6cPg3UaE5oNi";

    #[test]
    fn each_kind_is_masked_still_recognised_and_restored() {
        for text in [
            format!("é ghp_{BODY}."),
            format!("Bearer {BODY}"),
            format!("eyJ{BODY}.{BODY}.{BODY}{BODY}"),
            format!("db://ann:{BODY}@db.harbour.net/x"),
            format!("-----BEGIN PRIVATE {}\n{BODY}{BODY}\n-----END", "KEY-----"),
        ] {
            let (mut masker, mut json) = (Masker::default(), Json::from(text.as_str()));
            masker.learn(&json);
            masker.mask(&mut json);
            let (masked, once) = (json.as_str().unwrap(), json.clone());
            let kinds = |text| credentials(text).iter().map(|found| found.kind).collect::<Vec<_>>();
            assert!(!masked.contains(BODY) && kinds(masked) == kinds(&text), "{masked}");
            masker.mask(&mut json);
            assert_eq!(json, once);
            masker.restore(&mut json);
            assert_eq!(json.as_str(), Some(&*text));
        }
    }

    #[test]
    fn a_secret_default_is_masked_wherever_it_comes_again() {
        let mut masker = Masker::default();
        masker.learn(&json!({ "api_key": { "default": BODY } }).into());
        let mut reply = Json::from(json!([format!("used {BODY}")]));
        masker.mask(&mut reply);
        assert!(!reply.to_string().contains(BODY));
    }
}

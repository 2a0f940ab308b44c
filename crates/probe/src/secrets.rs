//! Secrets are taken out of everything as it arrives and put back only as a request leaves. Above the
//! session, only the decision whether a call is safe looks at the real text.

use std::borrow::Cow;
use std::cmp::Reverse;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use toolvet_core::json::{Kind, Member};
use toolvet_core::text::{Secrecy, percent_decode, secrecy};
use toolvet_core::transcript::{is_redacted, placeholder, spellings};
use toolvet_core::{Anchor, Json, Pointer, Revision};
use toolvet_language::prose::mentions;
use url::Url;

use crate::link::SESSION_HEADER;
use crate::{Endpoint, Error};

/// A shorter value is too likely to be ordinary text.
const MIN_LENGTH: usize = 8;
const MAX_DUMMY_LENGTH: usize = 3;
/// A value that is part of one of these is no secret, and hiding it would garble every message.
const PROTOCOL_WORDS: &str = "additionalProperties annotations application/json arguments capabilities \
    completions complete description input_required inputSchema instructions io.modelcontextprotocol/ \
    notifications/progress outputSchema properties protocolVersion redacted required resources/templates \
    resource_link resourceTemplates contents structuredContent assistant text/event-stream text/plain \
    readOnlyHint destructiveHint idempotentHint openWorldHint taskSupport execution nextCursor serverInfo \
    supportedVersions initialized examples minLength maxLength minItems maxItems exclusiveMinimum exclusiveMaximum";

#[derive(Clone, Default)]
pub(crate) struct Secrets {
    /// Longest first, so that a secret that contains another goes whole.
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Entry {
    text: String,
    placeholder: String,
}

/// Whether a variable, header or URL parameter is called something like a credential.
fn names_a_secret(name: &str) -> bool {
    secrecy(name) >= Secrecy::Possible
}

/// Whether a part of a URL's path is a token or a UUID, and not words.
fn looks_random(segment: &str) -> bool {
    let is_random = |run: &str| {
        let has = |test: fn(&u8) -> bool| run.as_bytes().iter().any(test);
        let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
        (has(u8::is_ascii_digit) && (run.len() >= 12 || (run.len() >= 8 && is_mixed)))
            || (run.len() >= 20 && is_mixed)
    };
    segment.split(['-', '_', '.']).any(is_random)
}

pub(crate) fn random_hex(bytes: usize) -> Result<String, Error> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random)
        .map_err(|error| Error::new(format!("the system gives no random numbers: {error}")))?;
    Ok(random.iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Secrets {
    /// Only what the server is given anyway: it could ask for any of these by its placeholder.
    pub fn of(endpoint: &Endpoint) -> Self {
        let mut secrets = Self::default();
        let (pairs, words, inherits) = match endpoint {
            Endpoint::Stdio(server) => (&server.env, &server.command[..], server.inherit_env),
            Endpoint::Http(server) => (&server.headers, std::slice::from_ref(&server.url), false),
        };
        pairs.iter().for_each(|(name, value)| secrets.add_with_parts(name, value.trim()));
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            let mut given = words.iter().chain(pairs.iter().map(|pair| &pair.1));
            if names_a_secret(&name) && (inherits || given.any(|text| text.contains(&*value))) {
                secrets.add(&name, &value);
            }
        }
        for (index, word) in words.iter().enumerate() {
            let next = words.get(index + 1).filter(|next| word.starts_with('-') && !next.starts_with('-'));
            if let Some((name, value)) =
                word.split_once('=').or(next.map(|next| (word.as_str(), next.as_str())))
            {
                secrets.add_if_named(name, value);
            }
            secrets.add_from_text(word);
        }
        secrets
    }

    fn add_if_named(&mut self, name: &str, value: &str) {
        if names_a_secret(name) && !name.contains(['/', ' ']) {
            self.add(name.trim_start_matches('-'), value);
        }
    }

    /// A server may echo the token of `Bearer TOKEN` alone, or the password in a URL.
    fn add_with_parts(&mut self, name: &str, value: &str) {
        if let Some((scheme, token)) =
            value.split_once(' ').filter(|(_, token)| names_a_secret(name) && !token.contains(' '))
        {
            self.add_authorization(name, scheme, token);
        }
        if name.eq_ignore_ascii_case("cookie") {
            value
                .split(';')
                .filter_map(|cookie| cookie.split_once('='))
                .for_each(|(_, value)| self.add(name, value));
        }
        self.add(name, value);
        self.add_from_text(value);
    }

    fn add_authorization(&mut self, name: &str, scheme: &str, token: &str) {
        self.add(name, token);
        let decoded = STANDARD.decode(token).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"));
        if let Some((user, password)) = String::from_utf8_lossy(&decoded.unwrap_or_default()).split_once(':')
        {
            self.add_login(user, password);
        }
    }

    /// An API key often goes as the user name, with no password or a dummy.
    fn add_login(&mut self, user: &str, password: &str) {
        self.add("password", if password.chars().count() > MAX_DUMMY_LENGTH { password } else { user });
    }

    /// The URLs, settings and headers anywhere in an argument, which may be a whole shell command.
    fn add_from_text(&mut self, text: &str) {
        let words: Vec<&str> =
            text.split([' ', '\t', '\n', '"', '\'']).filter(|word| !word.is_empty()).collect();
        for (index, word) in words.iter().enumerate() {
            for (at, _) in word.match_indices("://") {
                let is_scheme = |character: char| character.is_ascii_alphanumeric() || character == '+';
                self.add_from_url(&word[word[..at].trim_end_matches(is_scheme).len()..]);
            }
            for (before, value) in word.split(';').filter_map(|setting| setting.split_once('=')) {
                self.add_if_named(before, value);
                // As in `--db=Password=...`.
                value.split_once('=').into_iter().for_each(|(name, value)| self.add_if_named(name, value));
            }
            let header = word.rsplit('=').next().and_then(|name| name.strip_suffix(':'));
            match (header.filter(|name| names_a_secret(name)), &words[index + 1..]) {
                (Some(name), [scheme, token, ..]) if mentions(scheme, "bearer|basic|token") => {
                    self.add_authorization(name, scheme, token);
                }
                (Some(name), [value, ..]) => self.add(name, value),
                _ => {}
            }
        }
    }

    fn add_from_url(&mut self, text: &str) {
        let Ok(url) = Url::parse(text) else { return };
        self.add_login(&percent_decode(url.username()), &percent_decode(url.password().unwrap_or_default()));
        url.query_pairs()
            .filter(|(name, _)| names_a_secret(name))
            .for_each(|(name, value)| self.add(&name, &value));
        let mut previous = "";
        for segment in url.path_segments().into_iter().flatten().filter(|_| url.scheme().starts_with("http"))
        {
            if looks_random(segment) || (names_a_secret(previous) && previous != "auth") {
                self.add("path", segment);
                self.add("path", &percent_decode(segment));
            }
            previous = segment;
        }
    }

    pub fn add(&mut self, name: &str, value: &str) {
        let is_protocol = PROTOCOL_WORDS.contains(value) || value.parse::<Revision>().is_ok();
        if value.chars().count() < MIN_LENGTH || is_protocol {
            return;
        }
        // Output is read by the line, so each line of a key file has to be known on its own.
        let lines = value.lines().map(str::trim).filter(|line| line.len() >= MIN_LENGTH).map(str::to_owned);
        for text in spellings(value).into_iter().map(|spelling| spelling.1).chain(lines) {
            if self.entries.iter().all(|entry| entry.text != text) {
                self.entries.push(Entry { text, placeholder: self.unused_placeholder(name) });
            }
        }
        self.entries.sort_by_key(|entry| Reverse(entry.text.len()));
    }

    fn unused_placeholder(&self, name: &str) -> String {
        let numbered = (2..).map(|number| placeholder(&format!("{name}_{number}")));
        let mut candidates = std::iter::once(placeholder(name)).chain(numbered);
        candidates
            .find(|free| self.entries.iter().all(|entry| entry.placeholder != *free))
            .unwrap_or_default()
    }

    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace_all(text, self.entries.iter().map(|entry| (&entry.text, &entry.placeholder)))
    }

    /// For a host's name, which is in lower case however it was written.
    pub fn redact_ignoring_case(&self, lower: &str) -> String {
        self.entries
            .iter()
            .fold(lower.into(), |text, entry| text.replace(&entry.text.to_lowercase(), &entry.placeholder))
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
        rewrite(json, &|text| self.redact(text));
    }

    /// The real text, to judge by. Nothing of it may be kept or shown.
    pub fn revealed(&self, json: &Json) -> Json {
        let mut json = json.clone();
        self.fill_json(&mut json);
        json
    }

    pub fn fill_json(&self, json: &mut Json) {
        rewrite(json, &|text| {
            let pairs = self.entries.iter().map(|entry| (&entry.placeholder, &entry.text));
            if is_redacted(text) { replace_all(text, pairs) } else { text.into() }
        });
    }
}

fn replace_all<'a, 'b>(text: &'a str, pairs: impl Iterator<Item = (&'b String, &'b String)>) -> Cow<'a, str> {
    pairs.fold(
        text.into(),
        |text, (from, to)| if text.contains(from) { text.replace(from, to).into() } else { text },
    )
}

fn rewrite(json: &mut Json, change: &impl Fn(&str) -> Cow<'_, str>) {
    let changed = |text: &str| if let Cow::Owned(new) = change(text) { Some(new) } else { None };
    json.anchor = Anchor::NONE;
    json.partial = false;
    let replacement = match &mut json.kind {
        Kind::String(text) => changed(text),
        Kind::Number(number) => changed(&number.to_string()),
        Kind::Array(items) => return items.iter_mut().for_each(|item| rewrite(item, change)),
        Kind::Object(_) => {
            return json.edit_members(|members| {
                for Member { key, anchor, value } in members {
                    *anchor = Anchor::NONE;
                    if let Some(new) = changed(key) {
                        *key = new.into();
                    }
                    rewrite(value, change);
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn secrets(pairs: &[(&str, &str)]) -> Secrets {
        let mut secrets = Secrets::default();
        pairs.iter().for_each(|(name, value)| secrets.add(name, value));
        secrets
    }

    #[test]
    fn every_spelling_goes_and_comes_back() {
        let secrets = secrets(&[("KEY", "s3cr\"t/value")]);
        let echoed = json!({ "s3cr\"t/value": ["?k=s3cr%22t%2Fvalue", r#"{"k":"s3cr\"t/value"}"#] });
        let mut json = Json::from(&echoed);
        secrets.redact_json(&mut json);
        assert!(!json.to_string().contains("s3cr") && json.get("__redacted_KEY__").is_some(), "{json}");
        secrets.fill_json(&mut json);
        assert_eq!(json.to_value(), echoed);
    }

    #[test]
    fn credentials_are_found_in_arguments_urls_and_headers() {
        let command = [
            "db",
            "--api-key",
            "first-secret",
            "--token=second-secret",
            "pg://u:third-secret@h/db",
            "--dir",
            "some/folder",
        ];
        let stdio = crate::StdioServer { command: command.map(String::from).into(), ..Default::default() };
        let text = Secrets::of(&Endpoint::Stdio(stdio)).redact(&command.join(" ")).into_owned();
        assert!(!text.contains("-secret") && text.ends_with("some/folder"), "{text}");
        let headers = vec![("Authorization".into(), "Bearer first-secret".into())];
        let http = crate::HttpServer {
            url: "http://h/mcp?apiKey=second-secret".into(),
            headers,
            ..Default::default()
        };
        let secrets = Secrets::of(&Endpoint::Http(http));
        assert_eq!(
            secrets.redact("first-secret second-secret"),
            "__redacted_Authorization__ __redacted_apiKey__"
        );
    }

    #[test]
    fn credentials_are_found_inside_an_argument() {
        for word in [
            "--db=postgres://u:open-sesame@h/db",
            "DB=redis://:open-sesame@h",
            "node server.js --db 'pg://u:open-sesame@h/db' --quiet",
            "--db=https://h/db?mode=ro&token=open-sesame",
            "--db=Server=h;Password=open-sesame;Pooling=true",
            "--header=Authorization: Bearer open-sesame",
            "https://open-sesame:x@h/",
            "https://h/key/open-sesame/mcp",
        ] {
            let stdio = crate::StdioServer { command: vec![word.into()], ..Default::default() };
            assert!(is_redacted(&Secrets::of(&Endpoint::Stdio(stdio)).redact("open-sesame")), "{word}");
        }
    }

    #[test]
    fn a_user_name_without_a_real_password_is_the_key() {
        for (pair, is_key) in
            [("open-sesame:", true), ("open-sesame:X", true), ("open-sesame:long-enough", false)]
        {
            let headers = vec![("Authorization".into(), format!("Basic {}", STANDARD.encode(pair)))];
            let secrets = Secrets::of(&Endpoint::Http(crate::HttpServer { headers, ..Default::default() }));
            assert_eq!(is_redacted(&secrets.redact("open-sesame")), is_key, "{pair}");
        }
    }

    #[test]
    fn the_words_of_a_path_stay() {
        let url = "https://h/servers/my-weather-server-v2/2025-06-18/streamable-http";
        let http = crate::HttpServer { url: url.into(), ..Default::default() };
        assert_eq!(Secrets::of(&Endpoint::Http(http)).redact(url), url);
    }

    #[test]
    fn a_secret_echoed_as_a_number_goes() {
        let mut json = Json::from(json!([123456789, 7]));
        secrets(&[("PIN", "123456789")]).redact_json(&mut json);
        assert_eq!(json.to_value(), json!(["__redacted_PIN__", 7]));
    }

    #[test]
    fn short_values_and_the_protocols_own_words_stay() {
        let secrets = secrets(&[("A", "debug"), ("B", "resources"), ("C", "2025-06-18")]);
        assert_eq!(secrets.redact("debug resources 2025-06-18"), "debug resources 2025-06-18");
    }
}

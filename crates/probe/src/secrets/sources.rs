//! Finds the secrets in the way to a server: its variables, command, URL and headers.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use toolvet_core::text::{mentions, percent_decode};
use url::Url;

use super::values::{
    MIN_LENGTH, holds_a_secret, is_setting, looks_random, names_a_secret, precedes_a_secret,
};
use super::{Class, Secrets};
use crate::Endpoint;

const MAX_DUMMY_LENGTH: usize = 3;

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
            if inherits || (value.len() >= MIN_LENGTH && given.any(|text| text.contains(&*value))) {
                secrets.add_if_named(&name, &value);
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

    fn add_long(&mut self, name: &str, value: &str) {
        if value.len() >= MIN_LENGTH {
            self.add_given(name, value);
        }
    }

    fn add_named(&mut self, name: &str, value: &str) {
        if holds_a_secret(name) { self.add_given(name, value) } else { self.add_long(name, value) }
    }

    fn add_if_named(&mut self, name: &str, value: &str) {
        if names_a_secret(name) && !name.contains(['/', ' ']) {
            self.add_named(name.trim_start_matches('-'), value);
        }
    }

    /// A server may echo the token of `Bearer TOKEN` alone, or the password in a URL.
    fn add_with_parts(&mut self, name: &str, value: &str) {
        if let Some((scheme, token)) = value.split_once(' ').filter(|_| names_a_secret(name)) {
            if is_scheme(scheme) {
                self.add_authorization(name, scheme, token.trim());
            } else if !token.contains(' ') {
                self.add_long(name, token);
            }
        }
        if name.eq_ignore_ascii_case("cookie") {
            let cookies = value.split(';').filter_map(|cookie| cookie.split_once('='));
            cookies.for_each(|(_, value)| self.add_long(name, value));
        }
        if is_setting(name, value) {
            self.insert(name, value, Class::Setting);
        } else {
            self.add_named(name, value);
        }
        self.add_from_text(value);
    }

    fn add_authorization(&mut self, name: &str, scheme: &str, token: &str) {
        self.add_given(name, token);
        let decoded = STANDARD.decode(token).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"));
        if let Some((user, password)) = String::from_utf8_lossy(&decoded.unwrap_or_default()).split_once(':')
        {
            self.add_login(user, password);
        }
    }

    /// An API key often goes as the user name, with no password or a dummy.
    fn add_login(&mut self, user: &str, password: &str) {
        if password.chars().count() <= MAX_DUMMY_LENGTH {
            self.add_long("password", user);
        }
        self.add_given("password", password);
    }

    /// The URLs, settings and headers anywhere in an argument, which may be a whole shell command.
    fn add_from_text(&mut self, text: &str) {
        let words: Vec<&str> =
            text.split([' ', '\t', '\n', '"', '\'']).filter(|word| !word.is_empty()).collect();
        for (index, word) in words.iter().enumerate() {
            for (at, _) in word.match_indices("://") {
                let is_in_scheme = |character: char| character.is_ascii_alphanumeric() || character == '+';
                self.add_from_url(&word[word[..at].trim_end_matches(is_in_scheme).len()..]);
            }
            for (before, value) in word.split(';').filter_map(|setting| setting.split_once('=')) {
                self.add_if_named(before, value);
                // As in `--db=Password=...`.
                value.split_once('=').into_iter().for_each(|(name, value)| self.add_if_named(name, value));
            }
            let header = word.rsplit('=').next().and_then(|name| name.strip_suffix(':'));
            match (header.filter(|name| names_a_secret(name)), &words[index + 1..]) {
                (Some(name), [scheme, token, ..]) if is_scheme(scheme) => {
                    self.add_authorization(name, scheme, token);
                }
                (Some(name), [value, ..]) => self.add_named(name, value),
                _ => {}
            }
        }
    }

    fn add_from_url(&mut self, text: &str) {
        let Ok(url) = Url::parse(text) else { return };
        self.add_login(&percent_decode(url.username()), &percent_decode(url.password().unwrap_or_default()));
        url.query_pairs().for_each(|(name, value)| self.add_if_named(&name, &value));
        let mut previous = "";
        for segment in url.path_segments().into_iter().flatten().filter(|_| url.scheme().starts_with("http"))
        {
            if looks_random(segment) || precedes_a_secret(previous) {
                self.add_long("path", segment);
                self.add_long("path", &percent_decode(segment));
            }
            previous = segment;
        }
    }
}

fn is_scheme(word: &str) -> bool {
    mentions(word, "bearer|basic|token")
}

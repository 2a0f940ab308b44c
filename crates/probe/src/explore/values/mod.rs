//! The values worth trying for one parameter, best first.

mod aim;

use toolvet_core::schema::Type;
use toolvet_core::transcript::Source;
use toolvet_core::{Json, Pointer, pattern};
use toolvet_language::answer::is_named;
use toolvet_language::prose::{ClaimKind, Format, mentions};

use super::disk::Disk;
use super::field::{Field, coerced};
use super::hosts::names_a_host;
use super::pool::{Entry, Pool, SURE};
use super::role::{Role, looks_like_file, stems};
use super::safety::Manner;
use super::samples;
use super::target::Target;
use super::variation::is_free_text;
use crate::secrets::Secrets;

/// Stands for a new name in a candidate, until the call is made.
pub const FRESH: &str = "toolvet000000";
/// The keys under which the pool keeps the paths that the run created.
pub const FILE_KEY: &str = "#file";
pub const DIRECTORY_KEY: &str = "#directory";
const MAX_MINED: usize = 12;

#[derive(Clone, Debug)]
pub struct Candidate {
    pub value: Json,
    pub source: Source,
    pub renewal: Renewal,
}

/// What has to happen to a value before it can be sent again.
#[derive(Clone, Debug, PartialEq)]
pub enum Renewal {
    None,
    /// It names something new, so each call needs another.
    Fresh,
    /// It names the latest thing that `maker` created.
    Made {
        maker: usize,
        key: String,
    },
}

/// Everything that the run has learnt about the server.
#[derive(Default)]
pub struct Knowledge {
    pub pool: Pool,
    pub disk: Disk,
    /// The extension of the files that the server is about.
    pub file_kind: Option<&'static str>,
    /// A URL that the server can fetch without leaving the machine.
    pub url: Option<String>,
    pub allow_network: bool,
    /// Whether every write is thrown away, so that a tool which writes may be given real paths.
    pub is_disposable: bool,
    pub(super) secrets: Secrets,
    /// Each tool that may be called and creates things, with what it creates.
    pub makers: Vec<(usize, String)>,
    /// The paths, by target and schema, that looked like destinations until the server missed their file.
    pub sources: Vec<(usize, Pointer)>,
}

impl Knowledge {
    fn is_file(&self, value: &Json) -> bool {
        value.as_str().is_some_and(|text| looks_like_file(text) || self.disk.exists(text))
    }
}

struct Search<'a> {
    field: &'a Field,
    target: &'a Target,
    known: &'a Knowledge,
    found: Vec<Candidate>,
}

/// `hints` are what completion offered, or what the server said it wants.
pub fn candidates(
    field: &Field,
    target: &Target,
    known: &Knowledge,
    hints: &[(String, Source)],
) -> Vec<Candidate> {
    let mut search = Search { field, target, known, found: Vec::new() };
    if !field.is_pinned(target.manner) {
        let hints = hints.iter().filter(|(hint, _)| !field.barred.has_choice(hint));
        hints.for_each(|(hint, source)| search.offer(hint.as_str(), *source));
    }
    match field.role {
        Role::Plain | Role::Content => search.plain(),
        Role::Reference => {
            search.reference();
            if field.is_uri() {
                search.address();
            }
        }
        Role::NewName => search.new_name(),
        Role::Path(place) => search.path(place),
        Role::Url | Role::Host | Role::Recipient => search.address(),
        Role::Sql | Role::Program => search.program(),
        Role::Effort => search.offer_all([0.01, 1.0].into_iter().chain(field.min), Source::Generated),
    }
    search.found
}

impl Search<'_> {
    fn push(&mut self, value: Json, source: Source, renewal: Renewal) {
        let value = coerced(value, self.field);
        let is_ours = value.as_str().is_some_and(|text| {
            self.known.url.as_deref() == Some(text) || is_address_on_file(text, self.target, &self.known.pool)
        });
        let is_safe =
            (self.known.allow_network || is_ours || !names_a_host(&self.known.secrets.revealed(&value)))
                && self.field.permits(&value);
        let is_useful = (!value.is_null() || self.field.kind() == Type::Null)
            && (value.as_str() != Some("") || self.field.max == Some(0.0));
        if is_safe
            && is_useful
            && self.field.admits(&value)
            && self.found.iter().all(|other| other.value != value)
        {
            self.found.push(Candidate { value, source, renewal });
        }
    }

    fn offer(&mut self, value: impl Into<Json>, source: Source) {
        self.push(value.into(), source, Renewal::None);
    }

    fn offer_all<T: Into<Json>>(&mut self, values: impl IntoIterator<Item = T>, source: Source) {
        values.into_iter().for_each(|value| self.offer(value, source));
    }

    fn offer_entry(&mut self, entry: &Entry) {
        let renewal =
            entry.maker.map_or(Renewal::None, |maker| Renewal::Made { maker, key: entry.key.clone() });
        self.push(entry.value.clone(), Source::Result, renewal);
    }

    fn plain(&mut self) {
        if self.field.is_boolean() {
            let default = self.field.default.clone();
            return self.offer_all(
                default.into_iter().chain([false.into(), true.into()]).chain(self.field.members.clone()),
                Source::Schema,
            );
        }
        // A server may want these to be unique.
        if self.target.creates
            && is_named(&self.field.name, "title|subject|label")
            && is_free_text(self.field)
        {
            self.push(FRESH.into(), Source::Generated, Renewal::Fresh);
        }
        self.declared();
        if self.field.is_numeric() && self.target.manner == Manner::Reads {
            self.mined(|entry, fit| fit == SURE && entry.is_identifier());
        }
        let is_text = self.field.kind() == Type::String && self.field.role == Role::Plain;
        if is_text && samples::format_of(self.field).is_none() {
            let (reads, known) = (self.target.manner == Manner::Reads, self.known);
            self.mined(|entry, fit| {
                fit >= 4 && entry.maker.is_none() && (reads || !known.is_file(&entry.value))
            });
        }
        self.generated();
        if is_text && self.target.manner == Manner::Reads {
            self.mined(|entry, _| entry.is_identifier());
        }
    }

    /// What the schema and the prose offer.
    fn declared(&mut self) {
        let field = self.field;
        self.offer_all(
            field.default.iter().chain(&field.examples).chain(field.members.iter().take(64)).cloned(),
            Source::Schema,
        );
        for claim in &field.claims {
            match &claim.kind {
                ClaimKind::ClosedSet { values, .. } => {
                    self.offer_all(values.iter().map(String::as_str), Source::Description)
                }
                ClaimKind::Default(text) | ClaimKind::Example(text) => {
                    self.offer(text.as_str(), Source::Description)
                }
                ClaimKind::Layout(layout) => {
                    self.offer(samples::in_layout(layout, &field.name), Source::Description)
                }
                ClaimKind::Bounds { min, max }
                    if min.is_some_and(|min| min > 0.0) || max.is_some_and(|max| max < 5.0) =>
                {
                    self.offer_all(min.iter().chain(max).copied(), Source::Description);
                }
                _ => {}
            }
        }
    }

    fn generated(&mut self) {
        let field = self.field;
        let format = samples::format_of(field);
        self.offer_all(
            format.into_iter().flat_map(|format| samples::honouring(format, &field.name)),
            Source::Generated,
        );
        if matches!(
            format,
            Some(
                Format::Date
                    | Format::DateTime
                    | Format::Iso8601
                    | Format::EpochSeconds
                    | Format::EpochMilliseconds
            )
        ) {
            self.offer_all(
                samples::other_dates().into_iter().chain(samples::honouring(Format::Iso8601, &field.name)),
                Source::Generated,
            );
        }
        if field.is_numeric() {
            return self.offer_all(samples::numbers(field), Source::Generated);
        }
        let last = stems(&field.name).pop().unwrap_or_default();
        self.offer_all(samples::by_notation(&field.description), Source::Generated);
        let is_wildcard = |value: &&str| value.contains('*') && self.target.manner != Manner::Reads;
        self.offer_all(
            samples::by_name(&last).iter().copied().filter(|value| !is_wildcard(value)).collect::<Vec<_>>(),
            Source::Generated,
        );
        if field.role != Role::Content && self.target.manner == Manner::Reads {
            self.offer_all(samples::quoted(&field.description), Source::Description);
        }
        if mentions(&field.description, "base64") || is_named(&field.name, "base64") {
            self.offer(samples::WORD_IN_BASE64, Source::Generated);
        }
        self.offer(samples::text(field), Source::Generated);
        self.offer_all(self.pattern_examples(), Source::Generated);
        self.offer_all(["1".into(), Json::NULL], Source::Generated);
    }

    fn pattern_examples(&self) -> Vec<String> {
        let Field { pattern, min, max, .. } = self.field;
        let examples =
            |text: &str| pattern::examples(text, min.unwrap_or(1.0) as usize, max.map(|max| max as usize));
        pattern.as_deref().map(examples).unwrap_or_default()
    }

    fn mined(&mut self, wanted: impl Fn(&Entry, u8) -> bool) {
        let words = stems(&self.field.name);
        let fits = self.known.pool.entries.iter().map(|entry| (entry, entry.fit(&words, &self.target.noun)));
        let mut fits: Vec<_> =
            fits.filter(|(entry, fit)| !entry.key.starts_with('#') && wanted(entry, *fit)).collect();
        fits.sort_by_key(|(entry, fit)| (std::cmp::Reverse(*fit), entry.maker.is_none()));
        let limit = self.found.len() + MAX_MINED;
        for (entry, _) in fits.into_iter().take(8 * MAX_MINED) {
            if self.found.len() < limit {
                self.offer_entry(entry);
            }
        }
    }
}

/// Looking someone up by an address that the server gave out contacts nobody.
pub fn is_address_on_file(word: &str, target: &Target, pool: &Pool) -> bool {
    let is_mined = || pool.entries.iter().any(|entry| entry.value.as_str() == Some(word));
    target.manner == Manner::Reads && word.contains('@') && !word.contains([':', '/']) && is_mined()
}

//! An `[[ignore]]` entry.

use std::path::Path;

use globset::{Glob, GlobMatcher, GlobSet};
use jiff::civil::Date;
use rustc_hash::FxHashMap;
use toolvet_core::text::{code, list};
use toolvet_core::{Diagnostic, Reading, Span};

use super::document::Document;
use super::file::{IgnoreEntry, OneOrMore};
use super::{Selector, path_globs};
use crate::Error;

const WILDCARDS: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];
const MAX_START: usize = 128;

#[derive(Clone, Debug)]
pub struct Ignore {
    pub selectors: Vec<Selector>,
    pub span: Span,
    /// Its last day, if that is past.
    pub expired: Option<Date>,
    tool: Option<GlobMatcher>,
    path: Option<GlobSet>,
    /// The last part of `path` that has no wildcard.
    path_part: Option<String>,
    pointer: Option<String>,
}

/// Finds the few entries that could match a finding, so that many entries stay cheap.
#[derive(Default)]
pub struct IgnoreIndex<'a> {
    /// By the start of `tool`, up to its first wildcard.
    by_tool: FxHashMap<&'a str, Vec<usize>>,
    /// For an entry without `tool`: by a part of `path`.
    by_path: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> IgnoreIndex<'a> {
    pub fn of(entries: &'a [Ignore]) -> Self {
        let mut index = Self::default();
        for (position, entry) in entries.iter().enumerate() {
            let start = entry.tool.as_ref().and_then(|tool| tool.glob().glob().split(WILDCARDS).next());
            match (start.unwrap_or_default(), &entry.path_part) {
                ("", Some(part)) => index.by_path.entry(part).or_default().push(position),
                (start, _) => index
                    .by_tool
                    .entry(&start[..start.floor_char_boundary(MAX_START)])
                    .or_default()
                    .push(position),
            }
        }
        index
    }

    pub fn candidates(&self, diagnostic: &Diagnostic) -> Vec<usize> {
        let name = diagnostic.subject().1;
        let starts = (0..=name.len().min(MAX_START)).filter_map(|end| self.by_tool.get(name.get(..end)?));
        let parts = diagnostic.span.iter().flat_map(|span| span.file.path());
        starts.chain(parts.filter_map(|part| self.by_path.get(part.to_str()?))).flatten().copied().collect()
    }
}

impl Ignore {
    pub(super) fn new(entry: IgnoreEntry, position: usize, document: &Document<'_>) -> Result<Self, Error> {
        let IgnoreEntry { rule, tool, path, pointer, reason, until } = entry;
        let position = position.to_string();
        let at = |key: &str| document.value(&["ignore", &position, key]);
        let names = match rule {
            OneOrMore::One(name) => vec![name],
            OneOrMore::More(names) => names,
        };
        let selectors = names.iter().map(|name| Selector::parse(name)).collect::<Result<_, _>>();
        let tool =
            tool.map(|glob| Glob::new(&glob).map_err(|cause| Error::new(cause.to_string()).at(at("tool"))));
        let until = until.map(|until| {
            let text = until.as_str().map_or_else(|| until.to_string(), String::from);
            text.parse::<Date>()
                .map_err(|_| Error::new("expected a date, such as 2027-06-30").at(at("until")))
        });
        if pointer.as_ref().is_some_and(|pointer| !pointer.is_empty() && !pointer.starts_with('/')) {
            return Err(
                Error::new("expected a JSON Pointer, such as `/inputSchema/properties/id`").at(at("pointer"))
            );
        }
        if reason.is_some_and(|reason| reason.trim().is_empty()) {
            return Err(Error::new("the reason is empty")
                .help("say why, for whoever reads this next")
                .at(at("reason")));
        }
        // A slash may stand between braces.
        let mut parts =
            path.iter().filter(|glob| !glob.contains(['{', '['])).flat_map(|glob| glob.split('/'));
        let path_part =
            parts.rfind(|part| !matches!(*part, "" | ".") && !part.contains(WILDCARDS)).map(String::from);
        Ok(Self {
            path_part,
            selectors: selectors.map_err(|error| error.at(at("rule")))?,
            span: at("rule"),
            expired: until.transpose()?.filter(|&last_day| last_day < today()),
            tool: tool.transpose()?.map(|glob| glob.compile_matcher()),
            path: path
                .map(|glob| path_globs([glob.as_str()]).map_err(|error| error.at(at("path"))))
                .transpose()?,
            pointer,
        })
    }

    pub fn matches(&self, diagnostic: &Diagnostic, root: &Path) -> bool {
        self.selectors.iter().any(|selector| selector.matches(diagnostic.finding.rule))
            && self.tool.as_ref().is_none_or(|tool| tool.is_match(diagnostic.subject().1))
            && self.pointer.as_ref().is_none_or(|pointer| diagnostic.finding.pointer.is_within(pointer))
            && self.matches_path(diagnostic.span.as_ref(), root)
    }

    /// Whether it could match a finding in this reading.
    pub fn may_concern(&self, reading: &Reading, root: &Path) -> bool {
        reading.catalog.subjects.iter().any(|subject| {
            self.tool.as_ref().is_none_or(|tool| tool.is_match(subject.name()))
                && self.matches_path(reading.locator.span(subject.definition.anchor, None).as_ref(), root)
        })
    }

    pub fn has_path(&self) -> bool {
        self.path.is_some()
    }

    fn matches_path(&self, span: Option<&Span>, root: &Path) -> bool {
        let relative = || span?.file.path().strip_prefix(root).ok();
        self.path.as_ref().is_none_or(|globs| relative().is_some_and(|path| globs.is_match(path)))
    }

    /// "`rule` on `tool_*`".
    pub fn describe(&self) -> String {
        let rules = list(self.selectors.iter().map(|selector| code(selector.name())), "and");
        self.tool.as_ref().map_or(rules.clone(), |tool| format!("{rules} on {}", code(tool.glob().glob())))
    }
}

fn today() -> Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

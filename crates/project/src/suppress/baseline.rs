//! The findings that were accepted on some day. They are matched by fingerprint, so they survive
//! reformatting and reordering; the other fields are there for whoever reviews the file.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use toolvet_core::json::{self, Syntax};
use toolvet_core::text::{code, mask_credentials};
use toolvet_core::transcript::{is_redacted, may_stand_for};
use toolvet_core::{Diagnostic, Json, Origin, Outcome, SourceFile, Span};

use super::{Run, source_fingerprint};
use crate::lint::lint_against;
use crate::{Config, Error, Inputs, paths, read_text, write_atomically};

const VERSION: i64 = 1;
const REWRITE: &str = "restore it from version control, or delete it and run with `--update-baseline`";

pub struct Baseline {
    entries: Vec<(Entry, Span)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    server: String,
    subject: String,
    pointer: String,
    rule: String,
    fingerprint: String,
    /// Whether `server` is a running server's name rather than a path.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    live: bool,
}

/// Accepts every finding of this run into the configured baseline, and returns what is left.
/// Entries for servers and rules that the run did not check are kept.
pub fn update_baseline(inputs: &Inputs, config: &Config) -> Result<Outcome, Error> {
    let path = config.baseline.as_deref().ok_or_else(|| {
        Error::new("there is no baseline to update")
            .help("name one with `--baseline FILE`, or `baseline` in toolvet.toml")
    })?;
    let earlier = if path.exists() { Baseline::load(path)?.entries } else { Vec::new() };
    let mut outcome = lint_against(inputs, config, None)?;
    if outcome.readings.is_empty() {
        return Ok(outcome);
    }
    let run = Run { inputs, config, settings: &config.settings(), sources: &[] };
    let servers = servers(&outcome);
    let kept = earlier
        .into_iter()
        .map(|(entry, _)| entry)
        .filter(|entry| !entry.was_checked(&servers, &outcome, &run));
    let mut entries: Vec<Entry> = kept.collect();
    let mut from_source = FxHashMap::<String, usize>::default();
    for entry in entries.iter().filter(|entry| !entry.live) {
        *from_source.entry(entry.fingerprint.clone()).or_default() += 1;
    }
    let can_accept = |diagnostic: &mut Diagnostic| diagnostic.finding.rule.id != "unused-ignore";
    outcome.baselined = outcome.diagnostics.extract_if(.., can_accept).collect();
    // A live finding that the source's entry covers needs none of its own.
    let twin_server =
        outcome.baselined.iter().find_map(|found| found.twin.as_ref()).map(|twin| &twin.reading);
    for found in &outcome.baselined {
        let in_source = source_fingerprint(found, twin_server);
        match in_source.and_then(|print| from_source.get_mut(print.as_str())).filter(|left| **left > 0) {
            Some(left) => *left -= 1,
            None => entries.push(Entry::of(found)),
        }
    }
    entries.sort();
    write_atomically(path, |file| {
        write!(file, "{{\n  \"version\": {VERSION},\n  \"findings\": [")?;
        for (position, entry) in entries.iter().enumerate() {
            write!(file, "{}\n    {}", if position == 0 { "" } else { "," }, serde_json::to_string(entry)?)?;
        }
        file.write_all(b"\n  ]\n}\n")
    })?;
    Ok(outcome)
}

impl Baseline {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let file = read_text(path).map_err(|error| error.help("`--update-baseline` creates it"))?;
        // A checkout may name any file, and only a baseline may be quoted.
        if !file.text().contains("\"findings\"")
            && !file.text().trim_start_matches(['{', ' ', '\r', '\n']).starts_with("\"version\"")
        {
            let message = format!("the baseline {} is broken: it has no `findings`", paths::shown(path));
            return Err(Error::new(message).help("check its path, or restore it from version control"));
        }
        let broken = |offset: usize, cause: &str| {
            let message = format!("the baseline {} is broken: {cause}", paths::shown(path));
            Error::new(message).help(REWRITE).at(span_at(&file, offset))
        };
        let mut parsed = json::parse(file.text(), Syntax::Strict)
            .map_err(|deep| broken(deep.offset, &deep.to_string()))?;
        if let Some(error) = parsed.errors.first() {
            return Err(broken(error.offset, &error.message));
        }
        let root = parsed.values.pop().unwrap_or_default();
        let offset = |node: &Json| node.anchor.index().unwrap_or(0);
        match root.get("version").map(|version| (version, version.as_i64())) {
            Some((_, Some(VERSION))) => {}
            Some((version, Some(newer))) if newer > VERSION => {
                let message = format!(
                    "the baseline {} has version {newer}; this toolvet reads {VERSION}",
                    paths::shown(path)
                );
                return Err(Error::new(message).help("upgrade toolvet").at(span_at(&file, offset(version))));
            }
            _ => return Err(broken(offset(&root), "it has no `\"version\": 1`")),
        }
        let findings = root.get("findings").and_then(Json::as_array);
        let entry = |node: &Json| match Entry::deserialize(node.to_value()) {
            Ok(entry) => Ok((entry, span_at(&file, offset(node)))),
            Err(cause) => Err(broken(offset(node), &cause.to_string())),
        };
        let findings = findings.ok_or_else(|| broken(offset(&root), "it has no `findings` array"))?;
        Ok(Self { entries: findings.iter().map(entry).collect::<Result<_, _>>()? })
    }

    /// Removes what was accepted, and returns findings about the entries that matched nothing.
    pub fn apply(&self, outcome: &mut Outcome, run: &Run<'_>) -> Vec<Diagnostic> {
        let mut waiting = FxHashMap::<&str, Vec<&(Entry, Span)>>::default();
        for item in &self.entries {
            waiting.entry(&item.0.fingerprint).or_default().push(item);
        }
        let is_accepted = |found: &mut Diagnostic| {
            let prints = [Some(found.fingerprint()), source_fingerprint(found, run.sources.first())];
            prints
                .into_iter()
                .flatten()
                .any(|print| waiting.get_mut(print.as_str()).and_then(Vec::pop).is_some())
        };
        outcome.baselined = outcome.diagnostics.extract_if(.., is_accepted).collect();
        // Which values are hidden depends on the run, and a fingerprint covers their placeholders.
        let (mut redacted, plain): (Vec<_>, Vec<_>) = waiting
            .into_values()
            .flatten()
            .partition(|(entry, _)| entry.names().into_iter().any(is_redacted));
        outcome.baselined.extend(outcome.diagnostics.extract_if(.., |found| {
            let position = redacted.iter().position(|(entry, _)| entry.may_be(found));
            position.map(|position| redacted.swap_remove(position)).is_some()
        }));
        let servers = servers(outcome);
        let stale =
            plain.into_iter().chain(redacted).filter(|(entry, _)| entry.was_checked(&servers, outcome, run));
        let report = |(entry, span): &(Entry, Span)| {
            let message = format!(
                "the baseline accepts {} for {}, which is no longer found",
                code(&entry.rule),
                code(&entry.subject)
            );
            run.unused(
                span.clone(),
                &entry.fingerprint,
                message,
                "run with `--update-baseline`, so that it cannot come back unseen",
            )
        };
        stale.filter_map(report).collect()
    }
}

impl Entry {
    fn of(diagnostic: &Diagnostic) -> Self {
        Self {
            server: diagnostic.server().into(),
            subject: diagnostic.subject().1.into(),
            pointer: mask_credentials(&diagnostic.finding.pointer).into(),
            rule: diagnostic.finding.rule.id.into(),
            fingerprint: diagnostic.fingerprint().as_str().into(),
            live: diagnostic.reading.catalog.origin == Origin::Live,
        }
    }

    fn names(&self) -> [&str; 3] {
        [&self.server, &self.subject, &self.pointer]
    }

    fn may_be(&self, found: &Diagnostic) -> bool {
        let names = [found.server(), found.subject().1, found.finding.pointer.as_str()];
        self.rule == found.finding.rule.id
            && self.names().into_iter().zip(names).all(|(stored, name)| may_stand_for(stored, name))
    }

    /// Whether this run would have found it again, were it still there.
    fn was_checked(&self, servers: &FxHashMap<&str, bool>, outcome: &Outcome, run: &Run<'_>) -> bool {
        let place = run.config.root.join(self.server.split('#').next().unwrap_or_default());
        let was_read = match servers.get(self.server.as_str()) {
            // One file of a package says nothing about the tools in its other files.
            Some(&is_package) => {
                !is_package || run.inputs.covers(&place) || names(outcome).contains(self.subject.as_str())
            }
            None => !self.live && !self.server.starts_with('<') && !place.exists(),
        };
        was_read && run.has_run(&self.rule, outcome)
    }
}

/// The name of each catalog that was checked, and whether it is a package of source files.
fn servers(outcome: &Outcome) -> FxHashMap<&str, bool> {
    let catalogs = outcome.readings.iter().chain(&outcome.manifests).map(|reading| &reading.catalog);
    catalogs.map(|catalog| (catalog.name.as_str(), catalog.origin == Origin::Source)).collect()
}

fn names(outcome: &Outcome) -> FxHashSet<&str> {
    outcome
        .readings
        .iter()
        .flat_map(|reading| &reading.catalog.subjects)
        .map(|subject| subject.name())
        .collect()
}

fn span_at(file: &Arc<SourceFile>, offset: usize) -> Span {
    Span::new(file, offset..json::value_end(file.text(), offset))
}

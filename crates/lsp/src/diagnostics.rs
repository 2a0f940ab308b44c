//! Findings and problems as the client's diagnostics.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use toolvet_core::text::code;
use toolvet_core::{Diagnostic, Level, Origin};
use toolvet_project::Error;
use tower_lsp::ls_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString};

use crate::text::Text;
use crate::view::{Place, View};

/// More than this in one file would stall an editor on each key.
const MAX_PER_FILE: usize = 10_000;

/// A finding at its place in today's text.
pub struct Mark<'w> {
    pub found: &'w Diagnostic,
    pub place: Place,
}

pub struct Listing {
    pub text: Arc<Text>,
    pub items: Vec<lsp::Diagnostic>,
}

/// The findings in one file or in all. What both the source and a probe show is there once.
pub fn marks<'w>(view: &mut View<'w>, only: Option<&Path>) -> Vec<Mark<'w>> {
    let workspace = view.workspace;
    let from_units = workspace.units().flat_map(|unit| {
        unit.findings.iter().filter_map(move |found| Some((Some(unit), found, found.location()?.file.path())))
    });
    let from_probes = workspace
        .live_findings()
        .map(|(config, found)| (None, found, found.location().map_or(config, |span| span.file.path())));
    let (mut marks, mut seen, mut in_source) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    let may_repeat = workspace.units().count() > 1 || workspace.live_findings().next().is_some();
    for (unit, found, path) in
        from_units.chain(from_probes).filter(|(.., path)| only.is_none_or(|only| only == *path))
    {
        if !workspace.features.shows(found) {
            continue;
        }
        let place = match found.location() {
            Some(span) => view.place(span),
            None => view.text(path).map(server_table),
        };
        let Some(place) = place else { continue };
        let spot = (Arc::as_ptr(&place.text), place.bytes.start, found.finding.rule.id);
        let is_new = match unit {
            _ if !may_repeat => true,
            Some(unit) if workspace.is_judged_apart(path, unit) => false,
            Some(_) => {
                in_source.insert(spot);
                seen.insert((spot, &found.finding.message))
            }
            None => !in_source.contains(&spot),
        };
        marks.extend(is_new.then_some(Mark { found, place }));
    }
    marks
}

/// Where a live finding goes that has no place in the source.
fn server_table(text: Arc<Text>) -> Place {
    const HEADER: &str = "[server]";
    let bytes = text.file.text().find(HEADER).map_or(0..0, |start| start..start + HEADER.len());
    Place { text, bytes }
}

/// The diagnostics of one file or of all, by file. A file that has none is left out.
pub fn listings(view: &mut View<'_>, only: Option<&Path>) -> BTreeMap<PathBuf, Listing> {
    let mut listings = BTreeMap::new();
    for (fallback, error) in view.workspace.problems() {
        let path = error.span.as_ref().map_or(fallback, |span| span.file.path());
        let Some(text) = only.is_none_or(|only| only == path).then(|| view.text(path)).flatten() else {
            continue;
        };
        let place =
            error.span.as_ref().and_then(|span| view.place(span)).unwrap_or(Place { text, bytes: 0..0 });
        let (items, item) = (items_of(&mut listings, &place), problem(error, &place));
        if !items.contains(&item) {
            items.push(item);
        }
    }
    for group in marks(view, only).chunk_by(|a, b| Arc::ptr_eq(&a.place.text, &b.place.text)) {
        let Some(first) = group.first() else { continue };
        items_of(&mut listings, &first.place).extend(group.iter().map(|mark| mark.to_lsp(view)));
    }
    listings.values_mut().for_each(|listing| cap(&mut listing.items));
    listings
}

fn items_of<'a>(listings: &'a mut BTreeMap<PathBuf, Listing>, place: &Place) -> &'a mut Vec<lsp::Diagnostic> {
    let empty = || Listing { text: Arc::clone(&place.text), items: Vec::new() };
    &mut listings.entry(place.text.path().into()).or_insert_with(empty).items
}

/// Keeps the most severe, and says so.
fn cap(items: &mut Vec<lsp::Diagnostic>) {
    let Some(rest) = items.len().checked_sub(MAX_PER_FILE).filter(|&rest| rest > 0) else { return };
    items.sort_by_key(|item| item.severity);
    items.truncate(MAX_PER_FILE);
    let message = format!("{rest} more findings are not shown; `toolvet check` lists them all");
    items.push(item(lsp::Range::default(), Level::Warning, &message, None));
}

fn problem(error: &Error, place: &Place) -> lsp::Diagnostic {
    item(place.range(), Level::Error, &error.message, error.help.as_deref())
}

fn item(range: lsp::Range, level: Level, message: &str, help: Option<&str>) -> lsp::Diagnostic {
    let severity = match level {
        Level::Error => DiagnosticSeverity::ERROR,
        Level::Warning => DiagnosticSeverity::WARNING,
        Level::Info => DiagnosticSeverity::HINT,
    };
    lsp::Diagnostic {
        range,
        severity: Some(severity),
        source: Some("toolvet".into()),
        message: help.map_or_else(|| message.into(), |help| [message, "\nhelp: ", help].concat()),
        ..Default::default()
    }
}

impl Mark<'_> {
    pub fn is_live(&self) -> bool {
        self.found.reading.catalog.origin == Origin::Live
    }

    pub fn to_lsp(&self, view: &mut View<'_>) -> lsp::Diagnostic {
        let finding = &self.found.finding;
        let mut item = item(self.place.range(), finding.level, &finding.message, finding.help.as_deref());
        item.code = Some(NumberOrString::String(finding.rule.id.into()));
        if self.found.location().is_none() && finding.subject.is_some() {
            let (kind, name) = self.found.subject();
            item.message = format!("{kind} {}: {}", code(name), item.message);
        }
        if self.is_live() {
            item.source = Some("toolvet probe".into());
        }
        if view.workspace.features.related_information {
            let related = self.found.related().filter_map(|(span, message)| {
                Some(DiagnosticRelatedInformation {
                    location: view.place(&span)?.location(),
                    message: message.into(),
                })
            });
            item.related_information =
                Some(related.collect::<Vec<_>>()).filter(|related| !related.is_empty());
        }
        item
    }
}

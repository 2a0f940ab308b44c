//! `[[ignore]]` entries and `toolvet-ignore` comments.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::text::code;
use toolvet_core::{Diagnostic, IgnoreComment, Origin, Outcome, Reading};

use super::Run;
use crate::Inputs;
use crate::config::{Ignore, IgnoreIndex, Selector};

/// One rule named by one comment.
struct Comment<'a> {
    comment: &'a IgnoreComment,
    name: &'a str,
    selector: Result<Selector, crate::Error>,
    used: bool,
}

/// Removes what is ignored, and returns findings about the ignores that matched nothing.
pub fn apply_ignores(outcome: &mut Outcome, run: &Run<'_>) -> Vec<Diagnostic> {
    let readings: Vec<Arc<Reading>> = outcome.readings.iter().chain(run.sources).cloned().collect();
    let mut comments = comments_by_file(&readings);
    let entries = &run.config.ignores;
    if comments.is_empty() && entries.is_empty() {
        return Vec::new();
    }
    let (index, mut used) = (IgnoreIndex::of(entries), vec![false; entries.len()]);
    let before = outcome.diagnostics.len();
    outcome.diagnostics.retain(|diagnostic| {
        let mut is_ignored = false;
        for position in index.candidates(diagnostic) {
            let entry = &entries[position];
            if entry.expired.is_none() && entry.matches(diagnostic, &run.config.root) {
                (used[position], is_ignored) = (true, true);
            }
        }
        let nearby =
            diagnostic.span.as_ref().and_then(|span| Some((span, comments.get_mut(span.file.path())?)));
        let Some((span, nearby)) = nearby else { return !is_ignored };
        for candidate in
            nearby.iter_mut().filter(|candidate| candidate.comment.covers.contains(&span.range.start))
        {
            if candidate.selector.as_ref().is_ok_and(|selector| selector.matches(diagnostic.finding.rule)) {
                (candidate.used, is_ignored) = (true, true);
            }
        }
        !is_ignored
    });
    outcome.ignored = before - outcome.diagnostics.len();

    let unread = OnceCell::new();
    let idle_entries = entries.iter().zip(used).filter(|(_, used)| !used).filter_map(|(entry, _)| {
        unused_entry(entry, outcome, run, || unread.get_or_init(|| unread_readings(outcome, run)))
    });
    let idle_comments = comments.values().flatten().filter(|comment| !comment.used);
    idle_entries.chain(idle_comments.filter_map(|comment| unused_comment(comment, outcome, run))).collect()
}

fn comments_by_file(readings: &[Arc<Reading>]) -> FxHashMap<&Path, Vec<Comment<'_>>> {
    let mut by_file = FxHashMap::<&Path, Vec<Comment<'_>>>::default();
    let mut seen = FxHashSet::default();
    for comment in readings.iter().flat_map(|reading| &reading.ignores) {
        let path = comment.span.file.path();
        if seen.insert((path, comment.span.range.start)) {
            let named = comment.rules.iter().map(|name| Comment {
                comment,
                name,
                selector: Selector::parse(name),
                used: false,
            });
            by_file.entry(path).or_default().extend(named);
        }
    }
    by_file
}

fn all_have_run(selector: Selector, outcome: &Outcome, run: &Run<'_>) -> bool {
    let mut rules = toolvet_lints::rules().filter(|rule| selector.matches(rule));
    match selector {
        Selector::Rule(_) => rules.all(|rule| run.has_run(rule.id, outcome)),
        _ => rules.filter(|rule| rule.on_by_default).all(|rule| run.has_run(rule.id, outcome)),
    }
}

fn unused_comment(comment: &Comment<'_>, outcome: &Outcome, run: &Run<'_>) -> Option<Diagnostic> {
    let span = comment.comment.span.clone();
    // Beside a live server, the source holds tools that this server does not have.
    let had_its_chance = |selector: Selector| run.sources.is_empty() && all_have_run(selector, outcome, run);
    let message = match &comment.selector {
        Ok(selector) if !had_its_chance(*selector) => return None,
        Ok(_) => format!("this comment ignores {}, which reports nothing here", code(comment.name)),
        Err(error) => format!("this comment names an {error}; {}", error.help.as_deref().unwrap_or_default()),
    };
    run.unused(span, comment.name, message, "correct the comment, or remove it")
}

fn unused_entry<'a>(
    entry: &Ignore,
    outcome: &Outcome,
    run: &Run<'_>,
    unread: impl FnOnce() -> &'a Vec<Arc<Reading>>,
) -> Option<Diagnostic> {
    let (span, key) = (entry.span.clone(), entry.describe());
    if let Some(date) = &entry.expired {
        let message = format!("the ignore for {key} expired on {date}, so its findings are reported again");
        return run.unused(span, &key, message, "fix them and remove the entry, or move `until`");
    }
    let is_idle = entry.selectors.iter().all(|&selector| all_have_run(selector, outcome, run))
        && !outcome.readings.is_empty()
        && !run.inputs.is_excerpt
        && run.settings.rule("unused-ignore").is_some()
        && (!entry.has_path() && run.inputs.covers(&run.config.root)
            || !unread().iter().any(|reading| entry.may_concern(reading, &run.config.root)));
    is_idle.then(|| {
        run.unused(span, &key, format!("the ignore for {key} matches no finding"), "remove the entry")
    })?
}

/// The rest of the project, where an entry that matched nothing in this run may still be needed.
fn unread_readings(outcome: &Outcome, run: &Run<'_>) -> Vec<Arc<Reading>> {
    let is_covered = run.inputs.covers(&run.config.root);
    if is_covered && outcome.notices.is_empty() {
        return Vec::new();
    }
    // A list that was passed over may still be named, or opened in an editor.
    let config = run.config.including_all();
    let mut project = crate::read(&Inputs::default().path(&run.config.root), &config).unwrap_or_default();
    project.readings.retain(|reading| !is_covered || reading.catalog.origin == Origin::Saved);
    let was_read = |other: &Reading| {
        outcome.readings.iter().any(|read| {
            read.catalog.name == other.catalog.name
                && read.catalog.subjects.len() == other.catalog.subjects.len()
        })
    };
    project.readings.into_iter().filter(|reading| !was_read(reading)).collect()
}

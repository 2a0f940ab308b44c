use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use toolvet_core::engine::Settings;
use toolvet_core::{Check, Diagnostic, Finding, Origin, Outcome, Reading, Unchecked};
use toolvet_lints::store;

use crate::inputs::Read;
use crate::suppress::{self, Baseline};
use crate::{Config, Error, Inputs, fold, join, manifest, paths};

/// Fewer findings than this are located faster than threads start.
const PARALLEL_FROM: usize = 1024;

/// Reads the inputs, runs the rules, and applies ignores and the baseline.
///
/// Inputs with no definitions give an empty outcome, which a caller must not present as clean.
pub fn lint(inputs: &Inputs, config: &Config) -> Result<Outcome, Error> {
    let baseline = config.baseline.as_deref().map(Baseline::load).transpose()?;
    let mut outcome = lint_against(inputs, config, baseline.as_ref())?;
    fold::repeated_parameters(&mut outcome.diagnostics);
    Ok(outcome)
}

pub fn lint_against(inputs: &Inputs, config: &Config, baseline: Option<&Baseline>) -> Result<Outcome, Error> {
    let Read { readings, sources, mut notices, mut unchecked } = crate::read(inputs, config)?;
    notices.extend(readings.iter().flat_map(|reading| &reading.transcript).flat_map(|run| run.notices()));
    if let ([live], Some(source)) = (&readings[..], sources.first()) {
        notices.extend(join::unlisted(&live.catalog, &source.catalog));
    }
    let settings = config.settings();
    if settings.rule("syntax-error").is_none() {
        let broken = BTreeSet::from_iter(crate::fix::broken_files(&readings));
        for path in broken {
            let reason = format!("{} has a syntax error, so it was read only in part", paths::shown(&path));
            notices.push(reason.clone());
            unchecked.push(Unchecked { path, reason });
        }
    }
    let mut own_settings = settings.clone();
    if inputs.together.is_some() {
        toolvet_lints::leave_to_together(&mut own_settings);
    }
    let diagnose = |reading| diagnose(reading, &sources, &own_settings);
    let mut diagnostics = match &readings[..] {
        [only] => diagnose(only),
        several => several.par_iter().flat_map_iter(diagnose).collect(),
    };
    if inputs.together.is_some() {
        let catalogs: Vec<_> = readings.iter().map(|reading| &reading.catalog).collect();
        let found = toolvet_lints::check_together(&catalogs, &settings).into_iter();
        diagnostics
            .extend(found.map(|(position, finding)| Diagnostic::new(finding, &readings[position], None)));
    }
    diagnostics.extend(sources.iter().flat_map(|source| diagnose_facts(source, &settings)));
    toolvet_lints::drop_consequences(&mut diagnostics, |diagnostic| {
        let in_source = diagnostic.twin.as_ref().map(|twin| (Arc::as_ptr(&twin.reading), Some(twin.subject)));
        (
            &diagnostic.finding,
            in_source.unwrap_or((Arc::as_ptr(&diagnostic.reading), diagnostic.finding.subject)),
        )
    });
    let has_store = !store::chosen(&settings).is_empty();
    let is_about_manifests =
        |family: &str| family == manifest::FAMILY || (has_store && family == store::FAMILY);
    let mut package_settings = settings.clone();
    package_settings
        .rules
        .retain(|settings| config.reads_manifests && is_about_manifests(settings.rule.family));
    let manifests = if package_settings.rules.is_empty() {
        Vec::new()
    } else {
        manifest::read(inputs, &readings, &sources, config)
    };
    diagnostics
        .extend(manifests.iter().flat_map(|manifest| self::diagnose(manifest, &[], &package_settings)));
    let mut outcome = Outcome { diagnostics, readings, manifests, notices, unchecked, ..Outcome::default() };
    let run = suppress::Run { inputs, config, settings: &settings, sources: &sources };
    let mut unused = suppress::apply_ignores(&mut outcome, &run);
    sort(&mut outcome.diagnostics);
    drop_repeats(&mut outcome.diagnostics);
    if let Some(baseline) = baseline {
        unused.extend(baseline.apply(&mut outcome, &run));
    }
    if !unused.is_empty() {
        outcome.diagnostics.extend(unused);
        sort(&mut outcome.diagnostics);
    }
    if let Some(earlier) = &config.earlier {
        earlier.apply(&mut outcome, &run);
    }
    Ok(outcome)
}

fn diagnose(reading: &Arc<Reading>, sources: &[Arc<Reading>], settings: &Settings) -> Vec<Diagnostic> {
    let findings = toolvet_lints::check(&reading.catalog, reading.transcript.as_ref(), settings);
    let twins = if sources.is_empty() { Vec::new() } else { join::twins(&reading.catalog, sources) };
    let locate = |finding: Finding| {
        let twin = finding.subject.and_then(|subject| twins.get(subject)?.clone());
        Diagnostic::new(finding, reading, twin)
    };
    if findings.len() < PARALLEL_FROM {
        findings.into_iter().map(locate).collect()
    } else {
        findings.into_par_iter().map(locate).collect()
    }
}

/// What only the source of a live server shows, such as a regex flag that never reaches the wire.
fn diagnose_facts(source: &Arc<Reading>, settings: &Settings) -> Vec<Diagnostic> {
    if source.catalog.origin != Origin::Source {
        return Vec::new();
    }
    let mut settings = settings.clone();
    settings.rules.retain(|settings| {
        matches!(settings.rule.check, Check::Facts(..)) || toolvet_lints::reads_code(settings.rule)
    });
    diagnose(source, &[], &settings)
}

/// By file and position; what has no place comes last. Names break ties, so that the order of a
/// file's tools does not decide which of them a shared definition is reported for.
fn sort(diagnostics: &mut [Diagnostic]) {
    let mut paths: Vec<&OsStr> = diagnostics.iter().filter_map(path).collect();
    paths.dedup_by(|a, b| std::ptr::eq(*a, *b));
    paths.sort_unstable();
    paths.dedup();
    let place = |diagnostic: &Diagnostic| {
        let (own, span) = path(diagnostic).zip(diagnostic.span.as_ref())?;
        Some((paths.partition_point(|other| *other < own), span.range.start))
    };
    // Most comparisons are settled by these numbers, without a visit to the diagnostic itself.
    let places = diagnostics.iter().map(|diagnostic| place(diagnostic).unwrap_or((usize::MAX, 0)));
    let mut places: Vec<((usize, usize), usize)> = places.zip(0..).collect();
    places.sort_by_key(|(place, _)| *place);
    for tied in places.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
        tied.sort_by(|a, b| {
            let (a, b) = (&diagnostics[a.1], &diagnostics[b.1]);
            let by_rule = (b.finding.level, a.finding.rule.id).cmp(&(a.finding.level, b.finding.rule.id));
            by_rule.then_with(|| (a.subject(), &a.finding.pointer).cmp(&(b.subject(), &b.finding.pointer)))
        });
    }
    let mut order: Vec<usize> = places.into_iter().map(|(_, index)| index).collect();
    // Diagnostics are large, so each is moved once, along the cycles of the permutation.
    for start in 0..order.len() {
        let mut current = start;
        while order[current] != start {
            let next = std::mem::replace(&mut order[current], current);
            diagnostics.swap(current, next);
            current = next;
        }
        order[current] = current;
    }
}

fn path(diagnostic: &Diagnostic) -> Option<&OsStr> {
    Some(diagnostic.span.as_ref()?.file.path().as_os_str())
}

/// A definition that several tools share is reported once. Expects sorted diagnostics.
fn drop_repeats(diagnostics: &mut Vec<Diagnostic>) {
    fn place(diagnostic: &Diagnostic) -> Option<(usize, &'static str, &OsStr)> {
        Some((diagnostic.span.as_ref()?.range.start, diagnostic.finding.rule.id, path(diagnostic)?))
    }
    let mut is_new = Vec::with_capacity(diagnostics.len());
    for group in diagnostics.chunk_by(|a, b| place(a).is_some() && place(a) == place(b)) {
        let mut seen = FxHashSet::default();
        is_new.extend(group.iter().map(|Diagnostic { finding, .. }| {
            // What a probe saw one tool do is not shared by another.
            let own = (!finding.evidence.is_empty()).then_some(finding.subject);
            group.len() == 1
                || seen.insert((finding.pointer.split_last().map(|(_, step)| step), &finding.key, own))
        }));
    }
    let mut is_new = is_new.into_iter();
    diagnostics.retain(|_| is_new.next().unwrap_or(true));
}

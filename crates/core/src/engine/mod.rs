//! Runs the three phases: list rules over a catalog, then response and run rules over a transcript.

mod context;
mod settings;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use context::{Context, Report};
pub use settings::{RuleSettings, Settings};

use crate::fault::{Fault, Wording};
use crate::{Anchor, Catalog, Check, Definition, FactKind, Finding, Json, Origin, Subject, Transcript};

/// Subjects per unit of work. Each rule sees a whole batch before the next rule starts: a batch fits
/// in the processor's data cache, whereas the code of all rules does not fit in its instruction cache.
const BATCH: usize = 48;
/// Fewer subjects than this are checked faster than threads start.
const PARALLEL_FROM: usize = 128;

/// The findings come in a deterministic order.
pub fn run(catalog: &Catalog, transcript: Option<&Transcript>, settings: &Settings) -> Vec<Finding> {
    let context = Context::new(catalog, settings);
    let mut findings = list_phase(&context);
    if let Some(transcript) = transcript {
        findings.extend(response_phase(transcript, &context));
        each_rule(&context, None, &mut findings, |check, report| {
            if let Check::Run(check) = check {
                check(transcript, &context, report);
            }
        });
    }
    findings
}

fn list_phase(context: &Context<'_>) -> Vec<Finding> {
    let catalog = context.catalog;
    let batch = |(number, subjects): (usize, &[Subject])| {
        let definitions: Vec<_> = subjects.iter().map(Definition::new).collect();
        let mut findings = Vec::with_capacity(4 * subjects.len());
        each_rule(context, None, &mut findings, |check, report| {
            let Check::Subject(check) = check else { return };
            for (index, definition) in (number * BATCH..).zip(&definitions) {
                report.subject = Some(index);
                check(definition, context, report);
            }
        });
        findings
    };
    let whole = || {
        let mut findings = Vec::new();
        each_rule(context, None, &mut findings, |check, report| match check {
            Check::Catalog(check) => check(context, report),
            Check::Facts(kind, word) => report_facts(catalog, kind, word, report),
            _ => {}
        });
        findings
    };
    let (mut findings, batches): (_, Vec<_>) = if catalog.subjects.len() < PARALLEL_FROM {
        (whole(), catalog.subjects.chunks(BATCH).enumerate().map(batch).collect())
    } else {
        // Left to itself, rayon can end with one thread idle while the other has a long run to do.
        let batches = catalog.subjects.par_chunks(BATCH).enumerate().with_max_len(1);
        rayon::join(whole, || batches.map(batch).collect())
    };
    findings.reserve_exact(batches.iter().map(Vec::len).sum());
    findings.extend(batches.into_iter().flatten());
    if catalog.origin == Origin::Source || !catalog.complete {
        findings.retain(|finding| !rests_on_unknown(finding, catalog.definition(finding.subject)));
    }
    findings
}

/// A fault seen in many exchanges is one finding, with the smallest request that shows it.
fn response_phase(transcript: &Transcript, context: &Context<'_>) -> Vec<Finding> {
    let mut definitions = FxHashMap::default();
    let mut findings = Vec::new();
    for exchange in &transcript.exchanges {
        let subject = context.subject_of(exchange);
        let definition = subject.map(|index| {
            &*definitions.entry(index).or_insert_with(|| Definition::new(&context.catalog.subjects[index]))
        });
        let first = findings.len();
        each_rule(context, subject, &mut findings, |check, report| {
            if let Check::Exchange(check) = check {
                check(exchange, definition, context, report);
            }
        });
        for finding in findings[first..].iter_mut().filter(|finding| finding.evidence.is_empty()) {
            finding.evidence.push(exchange.number);
        }
    }
    findings.sort_by_cached_key(|finding| {
        let example = finding.evidence.last().and_then(|&number| transcript.exchange(number));
        let size = example.and_then(|exchange| exchange.arguments()).map_or(0, |sent| sent.to_string().len());
        (example.is_some_and(|exchange| exchange.is_staged()), std::cmp::Reverse(finding.level), size)
    });
    let mut seen = FxHashSet::default();
    findings.retain(|found| {
        seen.insert((found.rule.id, found.subject, found.pointer.clone(), found.key.clone()))
    });
    findings
}

fn each_rule(
    context: &Context<'_>,
    subject: Option<usize>,
    findings: &mut Vec<Finding>,
    mut call: impl FnMut(Check, &mut Report<'_>),
) {
    for settings in &context.settings.rules {
        let first = findings.len();
        call(settings.rule.check, &mut Report { settings, subject, findings });
        for finding in &mut findings[first..] {
            finding.level = settings.level_for(finding.level);
        }
    }
}

fn report_facts(
    catalog: &Catalog,
    kind: FactKind,
    word: fn(&Fault, &crate::Pointer) -> Wording,
    report: &mut Report<'_>,
) {
    for fact in catalog.facts.iter().filter(|fact| fact.kind() == kind) {
        let Wording { message, help, fix } = word(&fact.fault, &fact.pointer);
        let finding = report.about(fact.subject, fact.pointer.clone(), message.as_str());
        (finding.anchor, finding.help) = (fact.anchor, help.map(Into::into));
        finding.key(message.as_str()).fix(fix);
    }
}

/// Whether what a finding points at, or the object that holds it, is known only in part. Such a
/// finding could be wrong, so no rule has to check this for itself.
fn rests_on_unknown(finding: &Finding, definition: &Json) -> bool {
    if finding.anchor != Anchor::NONE {
        return false;
    }
    let (mut node, mut holder_is_partial) = (definition, false);
    for step in finding.pointer.steps() {
        let Some(child) = node.child(&step) else { break };
        // A sibling that we cannot see can change what a keyword means, but not what a schema does.
        // Nor a hint that is written out.
        holder_is_partial = node.partial && !child.is_object() && !finding.pointer.is_within("/annotations");
        node = child;
    }
    holder_is_partial || !node.is_certain()
}

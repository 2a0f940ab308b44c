//! Findings on definitions that source gives in several variants, or on an assumption.

use rustc_hash::FxHashSet;
use toolvet_core::engine::{self, Settings};
use toolvet_core::{Anchor, Catalog, Check, Finding, Level, Origin, Subject};

/// Adds what is wrong with any one variant and could not be told of the whole.
pub fn add_variants(catalog: &Catalog, settings: &Settings, findings: &mut Vec<Finding>) {
    let subjects = catalog.subjects.iter().enumerate();
    let (owners, subjects): (Vec<usize>, Vec<Subject>) = subjects
        .flat_map(|(index, own)| {
            own.variants.iter().map(move |it| (index, Subject::new(own.kind, it.clone())))
        })
        .unzip();
    if subjects.is_empty() {
        return;
    }
    let variants =
        Catalog { subjects, complete: false, revision: catalog.revision, ..Catalog::new("", Origin::Source) };
    let mut settings = settings.clone();
    settings.rules.retain(|settings| matches!(settings.rule.check, Check::Subject(_)));
    let mut seen: FxHashSet<_> =
        findings.iter().map(|it| (it.rule.id, it.subject, it.pointer.clone())).collect();
    let mut found = engine::run(&variants, None, &settings);
    crate::client::reconcile(&mut found, &variants, &settings);
    // Hints come from branches that were joined, so a variant may pair one tool with another's.
    for finding in found.into_iter().filter(|it| !it.pointer.is_within("/annotations")) {
        let subject = finding.subject.map(|index| owners[index]);
        if seen.insert((finding.rule.id, subject, finding.pointer.clone())) {
            let own = variants.definition(finding.subject).pointer(&finding.pointer);
            let anchor = own.filter(|own| own.as_str().is_some()).map_or(Anchor::NONE, |own| own.anchor);
            findings.push(Finding { subject, anchor, fix: None, related: Default::default(), ..finding });
        }
    }
}

/// What rests on an assumption yields no error and no fix, and what the SDK has no place for is advice.
pub fn soften(catalog: &Catalog, findings: &mut [Finding]) {
    let is_assumed = |index: usize| catalog.subjects.get(index).is_some_and(|subject| subject.assumed);
    for finding in findings.iter_mut().filter(|finding| finding.subject.is_some_and(is_assumed)) {
        (finding.level, finding.fix) = (finding.level.min(Level::Warning), None);
    }
    let takes_no_enum =
        |index: usize| catalog.subjects.get(index).is_some_and(|subject| subject.takes_no_enum);
    for finding in
        findings.iter_mut().filter(|it| it.rule.id == "prose-enum" && it.subject.is_some_and(takes_no_enum))
    {
        finding
            .level(Level::Info)
            .help("if the type that the schema is derived from cannot hold an enum, write the schema out");
    }
}

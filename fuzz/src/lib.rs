//! What must hold for any tool list or source file, whatever is in it.

use std::sync::Arc;

use toolvet_core::engine::{RuleSettings, Settings};
use toolvet_core::{Diagnostic, FactKind, Outcome, Reading, Safety, SourceFile};
use toolvet_project::{Config, Inputs};
use toolvet_readers::Search;

/// Every rule runs, every finding has a place, and every fix leaves a file that still parses.
pub fn lint(name: &str, text: &str) {
    let settings = Settings { rules: toolvet_lints::rules().map(RuleSettings::new).collect(), targets: None };
    let readings = read(name, text);
    let was_whole = readings.iter().all(parses);
    for reading in readings.into_iter().map(Arc::new) {
        for finding in toolvet_lints::check(&reading.catalog, None, &settings) {
            let diagnostic = Diagnostic::new(finding, &reading, None);
            assert!(diagnostic.span.as_ref().is_none_or(|span| span.start() <= span.end()));
            let Some(edits) = diagnostic.edits().filter(|_| was_whole) else { continue };
            let mut fixed = text.to_string();
            edits.iter().rev().for_each(|edit| fixed.replace_range(edit.span.range.clone(), &edit.text));
            assert!(
                read(name, &fixed).iter().all(parses),
                "{:?} broke the file:\n{fixed}",
                diagnostic.finding.fix
            );
        }
    }
}

/// Source is read, its fixes settle, and they keep every definition and leave a file that parses.
pub fn fix(name: &str, text: &str) {
    let (inputs, config) =
        (Inputs::default().text(&format!("/no/such/folder/{name}"), text), Config::default());
    let Ok(before) = toolvet_project::lint(&inputs, &config) else { return };
    let fixed = toolvet_project::fix(&inputs, &config, Safety::Unsafe);
    let (after, _) = fixed.and_then(|fixed| fixed.into_report(&config)).expect("the fixes settle");
    let state = |outcome: &Outcome| {
        let subjects = outcome.readings.iter().flat_map(|reading| &reading.catalog.subjects);
        let names: Vec<String> = subjects.map(|subject| subject.name().into()).collect();
        (names, outcome.readings.iter().all(|reading| parses(reading)))
    };
    assert_eq!(state(&before), state(&after));
}

fn read(name: &str, text: &str) -> Vec<Reading> {
    toolvet_readers::read(&SourceFile::unsaved(name, text), Search::Generous).unwrap_or_default()
}

fn parses(reading: &Reading) -> bool {
    reading.catalog.facts.iter().all(|fact| fact.kind() != FactKind::SyntaxError)
}

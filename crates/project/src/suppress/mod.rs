//! Ignores and baselines, and the findings about those that no longer match anything.

mod baseline;
mod earlier;
mod ignores;

use std::sync::Arc;

pub use baseline::{Baseline, update_baseline};
pub use earlier::{Earlier, since};
pub use ignores::apply_ignores;
use toolvet_core::engine::Settings;
use toolvet_core::{
    Catalog, Check, Diagnostic, Finding, Fingerprint, Origin, Outcome, Phase, Pointer, Reading, Span,
};
use toolvet_lints::store;

use crate::{Config, Inputs};

/// The fingerprint that a live finding has in a check of the source alone. One about the whole
/// server has no twin, and belongs to `own_source`.
fn source_fingerprint(found: &Diagnostic, own_source: Option<&Arc<Reading>>) -> Option<Fingerprint> {
    let is_about_server = found.finding.subject.is_none() && found.reading.catalog.origin == Origin::Live;
    let source = found.twin.as_ref().map(|twin| &twin.reading).or(own_source.filter(|_| is_about_server))?;
    Some(found.fingerprint_under(&source.catalog.name))
}

/// What one run looked at, which decides whether a suppression had its chance to match.
pub struct Run<'a> {
    pub inputs: &'a Inputs,
    pub config: &'a Config,
    pub settings: &'a Settings,
    pub sources: &'a [Arc<Reading>],
}

impl Run<'_> {
    fn has_run(&self, rule: &str, outcome: &Outcome) -> bool {
        let is_probed = || outcome.readings.iter().any(|reading| reading.transcript.is_some());
        self.settings.rule(rule).is_some_and(|settings| match settings.rule.family {
            crate::manifest::FAMILY => !outcome.manifests.is_empty(),
            store::FAMILY => !outcome.manifests.is_empty() && !store::chosen(self.settings).is_empty(),
            _ if matches!(settings.rule.check, Check::Together(_)) => self.inputs.together.is_some(),
            _ => settings.rule.phase() == Phase::List || is_probed(),
        })
    }

    /// `None` where `unused-ignore` is off. `key` tells it from others in the same file.
    fn unused(&self, span: Span, key: &str, message: String, help: &'static str) -> Option<Diagnostic> {
        let settings = self.settings.rule("unused-ignore")?;
        let mut finding = Finding::new(settings.rule, None, Pointer::ROOT, message);
        finding.level(settings.level).key(key).help(help);
        let name = toolvet_core::text::relative_path(span.file.path(), &self.config.root);
        let reading = Arc::new(toolvet_readers::with_listing(Catalog::new(name, Origin::Saved), None));
        Some(Diagnostic { finding, reading, twin: None, span: Some(span), withheld: None })
    }
}

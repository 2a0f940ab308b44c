//! What the probes of a server found. A finding stays until its tool is probed again, or until the
//! part of the definition that it is about is edited.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::{Catalog, Diagnostic, Operation, Origin, Outcome, Reading, Transcript};
use toolvet_project::{Config, Error, Inputs};

#[derive(Default)]
pub struct Live {
    pub findings: Vec<Diagnostic>,
    runs: Vec<Run>,
}

pub struct Run {
    pub catalog: Catalog,
    pub transcript: Transcript,
    /// The one tool that was called, if not all were.
    pub tool: Option<String>,
}

impl Run {
    /// Places its findings in the source under the configuration.
    pub fn lint(&self, buffers: Inputs, config: &Config) -> Result<Outcome, Error> {
        let inputs =
            buffers.excerpt().path(&config.root).live(self.catalog.clone(), Some(self.transcript.clone()));
        let mut outcome = toolvet_project::lint(&inputs, config)?;
        outcome.diagnostics.retain(|found| self.covers(found));
        Ok(outcome)
    }

    fn covers(&self, found: &Diagnostic) -> bool {
        self.tool
            .as_deref()
            .is_none_or(|tool| found.finding.subject.is_none() || found.subject() == ("tool", tool))
    }
}

impl Live {
    pub fn add(&mut self, run: Run, findings: Vec<Diagnostic>) {
        self.findings.retain(|found| !run.covers(found));
        self.findings.extend(findings);
        self.runs.retain(|earlier| run.tool.is_some() && earlier.tool != run.tool);
        self.runs.push(run);
    }

    /// Drops what a changed configuration ignores or turns off.
    pub fn reconfigure(&mut self, buffers: &Inputs, config: &Config) {
        let mut left = FxHashSet::default();
        for run in &self.runs {
            let Ok(outcome) = run.lint(buffers.clone(), config) else { return };
            left.extend(outcome.diagnostics.iter().map(Diagnostic::fingerprint));
        }
        self.findings.retain(|found| left.contains(&found.fingerprint()));
    }

    /// Drops the findings that an edit to this package has overtaken.
    pub fn expire(&mut self, now: &Arc<Reading>) {
        let subjects = now.catalog.subjects.iter().rev();
        let current: FxHashMap<_, _> =
            subjects.map(|subject| ((subject.kind, subject.name()), &subject.definition)).collect();
        self.findings.retain(|found| {
            let twin = found.twin.as_ref().filter(|twin| is_same_package(&twin.reading, now));
            let Some(then) = twin.and_then(|twin| twin.reading.catalog.subjects.get(twin.subject)) else {
                return true;
            };
            let Some(definition) = current.get(&(then.kind, then.name())) else { return true };
            let fixed = found.finding.fix.iter().flat_map(|fix| &fix.patch).map(Operation::path);
            // An appended item has no pointer of its own, so its array is compared.
            fixed.chain([&found.finding.pointer]).map(|pointer| pointer.trim_end_matches("/-")).all(
                |pointer| {
                    let [then, now] = [&then.definition, definition]
                        .map(|json| json.pointer(pointer).map(ToString::to_string));
                    then == now
                },
            )
        });
    }
}

fn is_same_package(a: &Reading, b: &Reading) -> bool {
    a.path == b.path && a.catalog.origin == b.catalog.origin && a.catalog.origin != Origin::Live
}

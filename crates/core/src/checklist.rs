//! The verdict before a release: a run's findings, sorted into items.

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Checklist {
    pub verdict: Readiness,
    pub items: Vec<Item>,
    /// At most three, the most pressing first.
    pub next: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Readiness {
    Ready,
    /// No item fails, but some were not checked.
    Incomplete,
    NotReady,
}

#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub id: String,
    pub section: &'static str,
    pub title: String,
    pub status: ItemStatus,
    /// Its figures, or why it was not checked. Names from a schema may be in it, in backticks.
    pub detail: String,
    /// Indices into the outcome's diagnostics, the gravest first.
    pub findings: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ItemStatus {
    Pass,
    /// It has findings, all below the level that fails the run.
    Info,
    Warn,
    Fail,
    /// It was not checked, or only in part, and has nothing graver than advice.
    NotChecked,
    /// The project has nothing of its kind, which does not keep it from being ready.
    NotApplicable,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub text: String,
    /// The first finding that it would mend, as an index into the outcome's diagnostics.
    pub finding: Option<usize>,
}

impl Checklist {
    pub fn count(&self, status: ItemStatus) -> usize {
        self.items.iter().filter(|item| item.status == status).count()
    }

    /// Follows the findings to their new positions. A step goes with its finding.
    pub fn renumber(&mut self, position: impl Fn(usize) -> Option<usize>) {
        for item in &mut self.items {
            item.findings = item.findings.iter().filter_map(|&index| position(index)).collect();
        }
        self.next.retain(|step| step.finding.is_none_or(|index| position(index).is_some()));
        self.next.iter_mut().for_each(|step| step.finding = step.finding.and_then(&position));
    }

    pub fn sections(&self) -> impl Iterator<Item = &[Item]> {
        self.items.chunk_by(|a, b| a.section == b.section)
    }
}

//! Findings once they have a place, and the result of a whole run: what the output formats read.

use std::sync::Arc;

use crate::checklist::Checklist;
use crate::fingerprint::{self, Fingerprint};
use crate::transcript::Exchange;
use crate::{Anchor, Finding, Level, Origin, Part, Reading, Span, SubjectKind, TextEdit};

#[derive(Clone)]
pub struct Diagnostic {
    pub finding: Finding,
    pub reading: Arc<Reading>,
    /// For a live finding, the same subject in the server's source.
    pub twin: Option<Twin>,
    pub span: Option<Span>,
    /// Why the finding lost its fix. It completes "withheld, since".
    pub withheld: Option<Box<str>>,
}

#[derive(Clone)]
pub struct Twin {
    pub reading: Arc<Reading>,
    pub subject: usize,
}

impl Diagnostic {
    pub fn new(finding: Finding, reading: &Arc<Reading>, twin: Option<Twin>) -> Self {
        let Finding { subject, pointer, part, anchor, .. } = &finding;
        let in_source = twin.as_ref().and_then(|twin| twin.reading.locate(Some(twin.subject), pointer, part));
        let span = in_source
            .or_else(|| reading.locator.span(*anchor, None))
            .or_else(|| reading.locate(*subject, pointer, part));
        Self { finding, reading: Arc::clone(reading), twin, span, withheld: None }
    }

    pub fn server(&self) -> &str {
        &self.reading.catalog.name
    }

    /// The kind and name of what the finding is about.
    pub fn subject(&self) -> (&'static str, &str) {
        match self.finding.subject.and_then(|index| self.reading.catalog.subjects.get(index)) {
            Some(subject) => (subject.kind.as_str(), subject.name()),
            None => ("server", self.server()),
        }
    }

    /// Its span, unless that is in the listing that was made up to show a live server's definitions.
    pub fn location(&self) -> Option<&Span> {
        self.span
            .as_ref()
            .filter(|span| span.file.is_on_disk() || self.reading.catalog.origin != Origin::Live)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint_under(self.server())
    }

    /// The fingerprint that it would have in a catalog of this name.
    pub fn fingerprint_under(&self, server: &str) -> Fingerprint {
        let Finding { rule, subject, pointer, key, .. } = &self.finding;
        let (kind, name) = self.subject();
        let name = if kind == "server" { server } else { name };
        let place = fingerprint::place(self.reading.catalog.definition(*subject), pointer);
        Fingerprint::of(&[rule.id, server, kind, name, &place, key.as_deref().unwrap_or_default()])
    }

    pub fn related(&self) -> impl Iterator<Item = (Span, &str)> {
        self.finding.related.iter().filter_map(|related| {
            if related.anchor != Anchor::NONE {
                return Some((self.reading.locator.span(related.anchor, None)?, related.message.as_ref()));
            }
            let (reading, subject) = match &self.twin {
                Some(twin) if related.subject == self.finding.subject => (&twin.reading, Some(twin.subject)),
                _ => (&self.reading, related.subject),
            };
            Some((reading.locate(subject, &related.pointer, &Part::Value)?, related.message.as_ref()))
        })
    }

    /// Its fix as edits to files, where the reader can express it. Only the gate proves them.
    pub fn edits(&self) -> Option<Vec<TextEdit>> {
        let (reading, subject) = match &self.twin {
            Some(twin) => (&twin.reading, Some(twin.subject)),
            None => (&self.reading, self.finding.subject),
        };
        let edits = reading.locator.edits(reading.catalog.definition(subject), self.finding.fix.as_ref()?)?;
        (!edits.is_empty()).then_some(edits)
    }

    pub fn evidence(&self) -> impl Iterator<Item = &Exchange> {
        self.finding.evidence.iter().filter_map(|&number| self.reading.transcript.as_ref()?.exchange(number))
    }
}

#[derive(Clone)]
pub struct Unchecked {
    pub path: std::path::PathBuf,
    /// A whole sentence, which names the file.
    pub reason: String,
}

#[derive(Clone, Default)]
pub struct Outcome {
    /// In a deterministic order: by file, then by position.
    pub diagnostics: Vec<Diagnostic>,
    /// What was checked.
    pub readings: Vec<Arc<Reading>>,
    /// The manifests that the package rules checked.
    pub manifests: Vec<Arc<Reading>>,
    /// Present where the run was for a checklist.
    pub checklist: Option<Checklist>,
    /// What the user should know about what was not checked.
    pub notices: Vec<String>,
    /// The files among those notices that were skipped, or read only in part.
    pub unchecked: Vec<Unchecked>,
    pub ignored: usize,
    /// The findings that the baseline accepts.
    pub baselined: Vec<Diagnostic>,
    /// How many findings the version that the run was compared with had too.
    pub older: usize,
    /// How many findings were too slight to be reported.
    pub below_level: usize,
    pub fixed: usize,
    /// Whether the fixes that are left have passed the gate.
    pub are_fixes_proved: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Summary {
    pub tools: usize,
    pub prompts: usize,
    pub resources: usize,
    pub templates: usize,
    /// Tools of which something could not be worked out.
    pub partial: usize,
    pub errors: usize,
    pub warnings: usize,
    pub infos: usize,
}

impl Outcome {
    pub fn summary(&self) -> Summary {
        let mut summary = Summary::default();
        for reading in &self.readings {
            let may_be_partial = reading.catalog.origin == Origin::Source || !reading.catalog.complete;
            for subject in &reading.catalog.subjects {
                *match subject.kind {
                    SubjectKind::Tool => &mut summary.tools,
                    SubjectKind::Prompt => &mut summary.prompts,
                    SubjectKind::Resource => &mut summary.resources,
                    SubjectKind::Template => &mut summary.templates,
                } += 1;
                let is_tool = subject.kind == SubjectKind::Tool;
                summary.partial += usize::from(may_be_partial && is_tool && subject.is_partial());
            }
        }
        for diagnostic in &self.diagnostics {
            *match diagnostic.finding.level {
                Level::Error => &mut summary.errors,
                Level::Warning => &mut summary.warnings,
                Level::Info => &mut summary.infos,
            } += 1;
        }
        summary
    }

    /// A copy without the findings below `level`.
    #[must_use]
    pub fn at_least(&self, level: Level) -> Self {
        let is_kept = |found: &Diagnostic| found.finding.level >= level;
        let kept: Vec<usize> =
            (0..self.diagnostics.len()).filter(|&at| is_kept(&self.diagnostics[at])).collect();
        let mut rest = Self { below_level: self.diagnostics.len() - kept.len(), ..self.clone() };
        rest.diagnostics.retain(is_kept);
        if let Some(checklist) = &mut rest.checklist {
            checklist.renumber(|index| kept.binary_search(&index).ok());
        }
        rest
    }

    /// Whether any finding is at or above `level`.
    pub fn reaches(&self, level: Level) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.finding.level >= level)
    }
}

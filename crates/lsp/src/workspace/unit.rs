//! The last result for one scope.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolvet_core::{Diagnostic, FactKind, Outcome, Reading, SourceFile, Span, Unchecked};
use toolvet_project::{Config, Error, Inputs, broken_files, mentions_mcp, reads_code};

use super::scope::{Kind, Scope};
use crate::panics::guarded;

/// With this many tools, following their handlers takes longer than a key may.
const MIN_TOOLS_TO_DEFER: usize = 20;

pub struct Unit {
    pub scope: Scope,
    pub config: Arc<Config>,
    pub readings: Vec<Arc<Reading>>,
    pub findings: Vec<Diagnostic>,
    /// Why something was not checked.
    pub problems: Vec<Error>,
    /// When it last went out of date; the most recent is linted first.
    pub stale_since: Option<u64>,
    /// The files of the last burst of edits.
    edited: Vec<PathBuf>,
    /// Whether those edits are all that has happened since it was linted.
    is_only_edited: bool,
    /// The findings are up to date, but for those about handlers.
    pub awaits_handlers: bool,
    files: Option<Vec<PathBuf>>,
    /// The files with a syntax error.
    broken: Vec<PathBuf>,
    /// Those of them that have not parsed since the first lint, and so have no good findings to keep.
    never_parsed: Option<Vec<PathBuf>>,
}

impl Unit {
    pub fn new(scope: Scope, config: Arc<Config>, now: u64) -> Self {
        Self {
            scope,
            config,
            readings: Vec::new(),
            findings: Vec::new(),
            problems: Vec::new(),
            stale_since: Some(now),
            edited: Vec::new(),
            is_only_edited: false,
            awaits_handlers: false,
            files: None,
            broken: Vec::new(),
            never_parsed: None,
        }
    }

    pub fn note_edit(&mut self, file: &Path, now: u64) {
        if self.stale_since.is_none() {
            (self.edited, self.is_only_edited) = (Vec::new(), true);
        }
        if !self.edited.iter().any(|edited| edited == file) {
            self.edited.push(file.into());
        }
        (self.stale_since, self.awaits_handlers) = (self.stale_since.max(Some(now)), false);
    }

    pub fn note_disk_change(&mut self, has_other_files: bool) {
        self.stale_since.get_or_insert(0);
        (self.is_only_edited, self.awaits_handlers) = (false, false);
        self.files.take_if(|_| has_other_files);
    }

    pub fn lists(&self, file: &Path) -> bool {
        self.files.iter().flatten().any(|listed| listed == file)
    }

    pub fn is_broken(&self, file: &Path) -> bool {
        self.broken.iter().any(|broken| broken == file)
    }

    pub fn has_subject_in(&self, file: &Path) -> bool {
        has_subject_in(&self.readings, file)
    }

    /// What to lint, given the open documents.
    pub fn inputs(&self, buffers: Inputs) -> Inputs {
        match self.scope.kind {
            Kind::Project => buffers.path(&self.scope.path),
            _ => self.files.iter().flatten().fold(buffers.excerpt(), Inputs::candidate),
        }
    }

    /// `own` are the open documents of this scope. A lint that is cancelled leaves it stale, and so does
    /// the first after an edit to a large server, which leaves its handlers for the next.
    pub fn lint(&mut self, buffers: &Inputs, own: &[&Arc<SourceFile>], is_cancelled: &dyn Fn() -> bool) {
        if is_cancelled() {
            return;
        }
        let files = self.files.get_or_insert_with(|| self.scope.files(&self.config));
        let is_new = |path: &&Path| !path.exists() && !self.config.excludes(path);
        for unsaved in own.iter().map(|file| file.path()).filter(is_new) {
            if !files.iter().any(|listed| listed == unsaved) {
                files.push(unsaved.into());
            }
        }
        let tools: usize = self.readings.iter().map(|reading| reading.catalog.tools().count()).sum();
        let defers = self.scope.is_source()
            && self.is_only_edited
            && !self.awaits_handlers
            && tools >= MIN_TOOLS_TO_DEFER;
        let result = guarded(|| if defers { self.run_without_handlers(buffers) } else { self.run(buffers) })
            .unwrap_or_else(|bug| Err(Error::new(bug).at(own.first().map(|file| Span::new(file, 0..0)))));
        if is_cancelled() {
            return;
        }
        (self.stale_since, self.awaits_handlers) = (self.stale_since.filter(|_| defers), defers);
        match result {
            Ok(outcome) => self.accept(outcome, own),
            // A syntax error hides the whole list, whose findings stay.
            Err(error) if self.scope.kind == Kind::List && is_in(error.span.as_ref(), &self.scope.path) => {
                (self.problems, self.broken) = (vec![error], vec![self.scope.path.clone()]);
            }
            Err(error) => {
                self.accept(Outcome::default(), &[]);
                self.problems = vec![error];
            }
        }
    }

    /// The last findings about handlers stay, and move with the text.
    fn run_without_handlers(&self, buffers: &Inputs) -> Result<Outcome, Error> {
        let mut outcome = self.run(&buffers.clone().with_handlers_of(&self.readings))?;
        let rests_on_code = |found: &Diagnostic| {
            reads_code(found.finding.rule)
                || matches!(found.finding.rule.id, "unused-ignore" | "partly-read" | "stdout-write")
        };
        outcome.diagnostics.retain(|found| !rests_on_code(found));
        outcome.diagnostics.extend(self.findings.iter().filter(|found| rests_on_code(found)).cloned());
        Ok(outcome)
    }

    fn run(&self, buffers: &Inputs) -> Result<Outcome, Error> {
        if self.scope.is_source()
            && self.is_only_edited
            && self.readings.is_empty()
            && self.problems.is_empty()
        {
            // Most packages are not MCP servers, and typing in one must not read all of it.
            let alone = self.edited.iter().fold(buffers.clone(), Inputs::candidate);
            if toolvet_project::read(&alone, &self.config)?.readings.is_empty() {
                return Ok(Outcome::default());
            }
        }
        let outcome = toolvet_project::lint(&self.inputs(buffers.clone()), &self.config)?;
        if self.scope.kind != Kind::List || self.readings.is_empty() || !outcome.readings.is_empty() {
            return Ok(outcome);
        }
        // A broken file is passed over in a folder. Named outright, it says what is wrong with it.
        match toolvet_project::lint(&buffers.clone().excerpt().path(&self.scope.path), &self.config) {
            Ok(named) if !broken_files(&named.readings).is_empty() => Ok(named),
            Err(error) if error.span.is_some() && outcome.unchecked.is_empty() => {
                Err(Error::new(error.message).at(error.span))
            }
            _ => Ok(outcome),
        }
    }

    /// Takes a new result, but keeps the last good findings of what is half typed.
    fn accept(&mut self, outcome: Outcome, own: &[&Arc<SourceFile>]) {
        self.broken = broken_files(&outcome.readings);
        self.problems = skipped(&outcome.unchecked, own);
        let never_parsed = self.never_parsed.get_or_insert_with(|| self.broken.clone());
        never_parsed.retain(|file| self.broken.contains(file));
        let half_typed: Vec<&PathBuf> =
            self.broken.iter().filter(|file| !never_parsed.contains(file)).collect();
        // What other files take from a broken one is lost too, so they keep their findings as well.
        let keeps_all = !self.edited.is_empty() && self.edited.iter().all(|file| half_typed.contains(&file));
        let is_kept = |found: &Diagnostic| {
            !is_syntax_error(found)
                && (keeps_all || half_typed.iter().any(|file| is_in(found.location(), file)))
        };
        self.findings.retain(is_kept);
        if !keeps_all {
            self.readings = outcome.readings;
        }
        let is_shown = |found: &Diagnostic| {
            let Some(span) = found.location() else { return false };
            let path = Some(span.file.path());
            let is_about_settings =
                path == self.config.path.as_deref() || path == self.config.baseline.as_deref();
            is_about_settings == (self.scope.kind == Kind::Project)
                && (!is_syntax_error(found)
                    || mentions_mcp(span.file.text().as_bytes())
                    || has_subject_in(&self.readings, span.file.path()))
        };
        self.findings
            .extend(outcome.diagnostics.into_iter().filter(|found| !is_kept(found) && is_shown(found)));
        if self.scope.kind == Kind::Project {
            self.readings.clear();
        }
    }
}

fn is_in(span: Option<&Span>, file: &Path) -> bool {
    span.is_some_and(|span| span.file.path() == file)
}

fn is_syntax_error(found: &Diagnostic) -> bool {
    matches!(found.finding.rule.check, toolvet_core::Check::Facts(FactKind::SyntaxError, _))
}

fn has_subject_in(readings: &[Arc<Reading>], file: &Path) -> bool {
    readings.iter().any(|reading| {
        let mut subjects = reading.catalog.subjects.iter();
        subjects.any(|subject| is_in(reading.locator.span(subject.definition.anchor, None).as_ref(), file))
    })
}

/// An open file that is past a limit must not look clean.
fn skipped(unchecked: &[Unchecked], own: &[&Arc<SourceFile>]) -> Vec<Error> {
    let problem = |Unchecked { path, reason }: &Unchecked| {
        let file = own.iter().find(|file| file.path() == path && mentions_mcp(file.text().as_bytes()))?;
        Some(Error::new(reason).at(Span::new(file, 0..0)))
    };
    unchecked.iter().filter_map(problem).collect()
}

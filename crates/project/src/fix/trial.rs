//! One trial: a batch is applied in memory, the project is read again, and each fault is traced to
//! the fixes that may have caused it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::behaviour::Behaviour;
use toolvet_core::text::code;
use toolvet_core::{Finding, Fix, Json, Level, Pointer, Reading, Safety, Span};
use toolvet_lints::reads_code;

use super::batch::{Applied, Batch};
use super::gate::{self, Candidate, Gate};
use super::{FileChange, agreement, broken_files};
use crate::Inputs;

#[derive(Default)]
pub struct Trial<'b> {
    pub passed: Vec<&'b Candidate<'b>>,
    pub withheld: Vec<(&'b Candidate<'b>, String)>,
    /// Those that share the suspicion of a fault, to be tried apart.
    pub halves: [Vec<&'b Candidate<'b>>; 2],
    pub changes: Vec<FileChange>,
}

struct Fault {
    /// Positions in the batch, in order. Never empty.
    suspects: Vec<usize>,
    reason: String,
}

impl Gate<'_> {
    pub(super) fn try_batch<'b>(&self, batch: &Batch<'b>) -> Trial<'b> {
        let mut inquiry = Inquiry::new(self, batch);
        let is_conclusive = inquiry.run().is_some();
        let mut trial = Trial::default();
        let mut open: Vec<Option<&Candidate<'_>>> = batch.candidates.iter().copied().map(Some).collect();
        inquiry.faults.sort_by_key(|fault| fault.suspects.len() > 1);
        for Fault { suspects, reason } in inquiry.faults {
            let mut first: Vec<_> = suspects.iter().filter_map(|&position| open[position].take()).collect();
            if suspects.len() == 1 {
                trial.withheld.extend(first.pop().map(|only| (only, reason)));
            } else {
                trial.halves[1].extend(first.split_off(first.len().div_ceil(2)));
                trial.halves[0].extend(first);
            }
        }
        if is_conclusive { &mut trial.passed } else { &mut trial.halves[0] }
            .extend(open.into_iter().flatten());
        let change = |it: &Applied<'_>| FileChange {
            before: Arc::clone(it.before),
            after: Arc::clone(&it.after.file),
        };
        Trial { changes: inquiry.files.iter().map(change).collect(), ..trial }
    }

    fn warnings_of(&self, reading: &Reading) -> Vec<Finding> {
        let mut findings = toolvet_lints::check(&reading.catalog, None, &self.settings);
        findings.retain(|finding| finding.level >= Level::Warning);
        findings
    }
}

struct Inquiry<'i> {
    gate: &'i Gate<'i>,
    batch: &'i Batch<'i>,
    /// Sorted by path.
    files: Vec<Applied<'i>>,
    /// The positions of the fixes for each subject of each reading.
    own: BTreeMap<(usize, Option<usize>), Vec<usize>>,
    faults: Vec<Fault>,
}

impl<'i> Inquiry<'i> {
    fn new(gate: &'i Gate<'i>, batch: &'i Batch<'i>) -> Self {
        let mut own = BTreeMap::<_, Vec<usize>>::new();
        for (position, candidate) in batch.candidates.iter().enumerate() {
            own.entry((candidate.reading, candidate.subject)).or_default().push(position);
        }
        Self { gate, batch, files: batch.apply().unwrap_or_default(), own, faults: Vec::new() }
    }

    /// `None` where a fault kept the other fixes from being judged.
    fn run(&mut self) -> Option<()> {
        let gate = self.gate;
        let edited = self.files.iter().map(|it| Arc::clone(&it.after.file));
        let mut inputs = edited.fold(gate.inputs.clone(), Inputs::buffer);
        inputs.overlay.behaviours = Arc::new(self.unaffected_handlers());
        let readings = gate::read(&inputs, gate.config).unwrap_or_default();
        for path in broken_files(&readings) {
            let Some(file) = self.files.iter().find(|it| it.before.path() == path) else { continue };
            self.blame(file.authors(0, usize::MAX), "the file would have a syntax error".into());
        }
        let is_same = |(old, new): (&Arc<Reading>, &Arc<Reading>)| old.catalog.name == new.catalog.name;
        let is_whole =
            readings.len() == gate.readings.len() && gate.readings.iter().zip(&readings).all(is_same);
        if self.faults.is_empty() && (self.files.is_empty() || !is_whole) {
            self.blame(Vec::new(), "the definitions could no longer be read".into());
        }
        self.faults.is_empty().then_some(())?;
        self.check_loading();
        let expected = self.expectations();
        for (index, after) in readings.iter().enumerate() {
            if self.compare(index, after, &expected) {
                self.check_warnings(index, after);
            }
        }
        Some(())
    }

    /// Handlers take most of a reading, so only those that a fix is about are followed again.
    fn unaffected_handlers(&self) -> FxHashMap<String, Arc<Behaviour>> {
        let mut known = crate::inputs::behaviours(&self.gate.readings);
        for candidate in self.batch.candidates.iter().filter(|it| reads_code(it.finding.rule)) {
            let subjects = &self.gate.readings[candidate.reading].catalog.subjects;
            candidate.subject.and_then(|index| known.remove(subjects.get(index)?.name()));
        }
        known
    }

    /// With no suspects, all are.
    fn blame(&mut self, suspects: Vec<usize>, reason: String) {
        let suspects =
            if suspects.is_empty() { (0..self.batch.candidates.len()).collect() } else { suspects };
        self.faults.push(Fault { suspects, reason });
    }

    fn authors(&self, span: &Span) -> Vec<usize> {
        let file = self.files.binary_search_by(|it| it.before.path().cmp(span.file.path()));
        file.map(|file| self.files[file].authors(span.range.start, span.range.end)).unwrap_or_default()
    }

    fn check_loading(&mut self) {
        let mut by_reading = BTreeMap::<usize, Vec<_>>::new();
        for file in &self.files {
            let first = file.authors(0, usize::MAX).first().map(|&it| self.batch.candidates[it].reading);
            first.into_iter().for_each(|reading| by_reading.entry(reading).or_default().push(&file.after));
        }
        let faults = by_reading.iter().flat_map(|(&reading, files)| {
            self.gate.readings[reading].locator.load_faults(files, &self.gate.scope)
        });
        for (span, reason) in faults.collect::<Vec<_>>() {
            self.blame(self.authors(&span), reason);
        }
    }

    /// By name: one definition may be listed twice, as where two servers register it.
    fn expectations(&mut self) -> Expectations<'i> {
        let (mut expectations, mut misfits) = (Expectations::default(), Vec::new());
        for (&(reading, subject), positions) in &self.own {
            let old = self.gate.readings[reading].catalog.definition(subject);
            let patch =
                positions.iter().flat_map(|&it| self.batch.candidates[it].fix.patch.clone()).collect();
            let fix = Fix { patch, ..Fix::new(Safety::Safe, "") };
            match fix.applied_to(old) {
                Some(new) => {
                    let expectation = Expectation { old, new, fix };
                    expectations
                        .entry(old.get_str("name"))
                        .or_default()
                        .insert((reading, subject), expectation);
                }
                None => misfits.push(positions.clone()),
            }
        }
        misfits
            .into_iter()
            .for_each(|it| self.blame(it, "the source does not show that part of the definition".into()));
        expectations
    }

    /// Whether the reading was, or was to be, changed.
    fn compare(&mut self, index: usize, after: &Reading, expectations: &Expectations<'_>) -> bool {
        let (old, new) = (&self.gate.readings[index].catalog, &after.catalog);
        let here =
            self.own.range((index, None)..(index + 1, None)).flat_map(|(_, positions)| positions.clone());
        let mut here: Vec<usize> = here.collect();
        here.sort_unstable();
        if old.subjects.len() != new.subjects.len() || old.complete && !new.complete {
            self.blame(here, "the list of definitions would change".into());
            return false;
        }
        for subject in (0..old.subjects.len()).map(Some).chain([None]) {
            let (before, now) = (old.definition(subject), new.definition(subject));
            let namesakes = expectations.get(&before.get_str("name"));
            let own = namesakes.and_then(|all| all.get(&(index, subject)));
            if agreement::is_same(before, now) {
                if own.is_some_and(|own| !own.fix.patch.is_empty()) {
                    self.blame(
                        self.own[&(index, subject)].clone(),
                        "the edit would not change the definition".into(),
                    );
                }
                continue;
            }
            let name = code(subject.map_or("the server", |it| old.subjects[it].name()));
            let Some(expected) = own.or_else(|| namesakes?.values().find(|it| it.old == before)) else {
                for pointer in agreement::changes(before, now) {
                    self.blame(
                        self.suspects(index, after, subject, &pointer),
                        format!("{name} would change too"),
                    );
                }
                continue;
            };
            for pointer in agreement::departures(&expected.new, now, &expected.fix) {
                let suspects = self.suspects(index, after, subject, &pointer);
                let reason = match suspects.iter().any(|&it| self.batch.candidates[it].subject == subject) {
                    true => format!("{name} would not come out as the fix says, at {}", code(&pointer)),
                    false => format!("{name} would change too"),
                };
                self.blame(suspects, reason);
            }
        }
        !here.is_empty()
    }

    /// A finding that only moves, as one about text does with that text, is not new.
    fn check_warnings(&mut self, index: usize, after: &Reading) {
        let gate = self.gate;
        let old = gate.warnings[index].get_or_init(|| gate.warnings_of(&gate.readings[index]));
        let new = gate.warnings_of(after);
        let mut kinds = BTreeMap::<_, [Vec<&Finding>; 2]>::new();
        for (side, finding) in old.iter().map(|it| (0, it)).chain(new.iter().map(|it| (1, it))) {
            kinds.entry((finding.subject, finding.rule.id)).or_default()[side].push(finding);
        }
        for (&(_, subject), positions) in self.own.range((index, None)..(index + 1, None)) {
            for &position in positions {
                let own = self.batch.candidates[position].finding;
                let is_own = |it: &&Finding| {
                    (&it.pointer, &it.key, &it.message) == (&own.pointer, &own.key, &own.message)
                };
                if kinds.get(&(subject, own.rule.id)).is_some_and(|[_, new]| new.iter().any(is_own)) {
                    self.faults
                        .push(Fault { suspects: vec![position], reason: "the finding would remain".into() });
                }
            }
        }
        let errors = |findings: &[&Finding]| findings.iter().filter(|it| it.level == Level::Error).count();
        for ((subject, rule), [old, new]) in kinds {
            // With only some handlers followed, a line that tools share may be reported at another.
            let is_about_code = new.first().is_some_and(|it| reads_code(it.rule));
            if is_about_code || new.len() <= old.len() && errors(&new) <= errors(&old) {
                continue;
            }
            let is_new =
                |it: &&&Finding| !old.iter().any(|old| (&old.pointer, old.level) == (&it.pointer, it.level));
            let fresh: Vec<&&Finding> = new.iter().filter(is_new).collect();
            for finding in if fresh.is_empty() { new.iter().collect() } else { fresh } {
                let reason = format!("it would bring a new {}, {}", finding.level.as_str(), code(rule));
                self.blame(self.suspects(index, after, subject, &finding.pointer), reason);
            }
        }
    }

    /// The subject's own fixes at that pointer, else those that wrote nearest to it, else all its own.
    fn suspects(
        &self,
        index: usize,
        after: &Reading,
        subject: Option<usize>,
        pointer: &Pointer,
    ) -> Vec<usize> {
        let own = self.own.get(&(index, subject)).cloned().unwrap_or_default();
        let place = pointer.replace("/anyOf/0", "");
        let patches_at = |position: &usize, goes_up: bool| {
            self.batch.candidates[*position].fix.patch.iter().any(|operation| {
                let path = Pointer::from(&*operation.path().replace("/anyOf/0", ""));
                let holder =
                    path.split_last().filter(|_| goes_up).map_or(path.as_str(), |(holder, _)| holder);
                path.is_within(&place) || !holder.is_empty() && Pointer::from(&*place).is_within(holder)
            })
        };
        let related =
            [false, true].map(|goes_up| own.iter().copied().filter(|it| patches_at(it, goes_up)).collect());
        let (mut steps, root) = (pointer.steps(), after.catalog.definition(subject));
        let nodes: Vec<&Json> =
            std::iter::successors(Some(root), |node| node.child(&steps.next()?)).collect();
        let spans = nodes.iter().rev().filter_map(|node| after.locator.span(node.anchor, None));
        let mut guesses = related.into_iter().chain(spans.map(|span| self.authors(&span)));
        guesses.find(|guess: &Vec<usize>| !guess.is_empty()).unwrap_or(own)
    }
}

struct Expectation<'i> {
    old: &'i Json,
    new: Json,
    /// All the subject's fixes as one.
    fix: Fix,
}

type Expectations<'i> = FxHashMap<Option<&'i str>, BTreeMap<(usize, Option<usize>), Expectation<'i>>>;

//! The one gate that every fix passes: screened from syntax, then tried in memory, many at a time.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::{panic, thread};

use rustc_hash::FxHashMap;
use toolvet_core::engine::Settings;
use toolvet_core::{Diagnostic, Finding, Fix, Origin, Outcome, Proposal, Reading, TextEdit};

use super::batch::Batch;
use super::scope::Scope;
use super::trial::Trial;
use super::{FileChange, broken_files, is_live};
use crate::{Config, Error, Inputs, paths};

/// How often the project is read again to prove the fixes that a report offers.
const MAX_TRIALS: usize = 16;
/// How many of those run side by side, each with a reading of its own in memory.
const TRIALS_AT_ONCE: usize = 4;

pub struct Gate<'c> {
    /// Without any live server.
    pub(super) inputs: Inputs,
    pub(super) config: &'c Config,
    pub(super) settings: Settings,
    /// What is written in the project, before any edit.
    pub(super) readings: Vec<Arc<Reading>>,
    /// The warnings and errors of each reading.
    pub(super) warnings: Vec<OnceLock<Vec<Finding>>>,
    pub(super) scope: Scope<'c>,
}

pub enum Verdict {
    Passed(Vec<TextEdit>),
    /// The reason completes "withheld, since".
    Withheld(String),
    /// The definition is written nowhere that a reader can edit, so the patch is only advice.
    NoSource,
    /// The trials ran out.
    Undecided,
}

/// A fix that has edits.
pub(super) struct Candidate<'d> {
    /// Its place among the findings that the gate was given.
    pub index: usize,
    pub reading: usize,
    pub subject: Option<usize>,
    pub finding: &'d Finding,
    pub fix: &'d Fix,
    pub edits: Vec<TextEdit>,
}

/// Fixes that pass together, and those that were found not to pass; each by its index.
#[derive(Default)]
pub(super) struct Round {
    pub made: Vec<usize>,
    pub withheld: Vec<usize>,
    pub changes: Vec<FileChange>,
}

impl<'c> Gate<'c> {
    /// `readings` are what `inputs` gave.
    pub fn new(readings: Vec<Arc<Reading>>, inputs: Inputs, config: &'c Config) -> Self {
        let readings = written(readings);
        Self {
            scope: Scope::new(&inputs, config, &readings),
            warnings: vec![OnceLock::new(); readings.len()],
            settings: config.guarding_settings(),
            inputs,
            config,
            readings,
        }
    }

    /// For an edit that the author is to finish, and whose findings therefore mean nothing yet.
    #[must_use]
    pub fn heedless_of_findings(mut self) -> Self {
        self.settings.rules.clear();
        self
    }

    pub(super) fn after(outcome: &Outcome, inputs: &Inputs, config: &'c Config) -> Result<Self, Error> {
        let is_live = is_live(outcome, inputs);
        let mut inputs = inputs.clone();
        inputs.live = None;
        let readings = if is_live { read(&inputs, config)? } else { outcome.readings.clone() };
        Ok(Self::new(readings, inputs, config))
    }

    /// A verdict on the fix of each finding, from a few readings of the project however many there are.
    pub fn prove(&self, findings: &[&Diagnostic]) -> Vec<Verdict> {
        let (candidates, mut verdicts) = self.screen(findings);
        let (mut groups, mut trials) = (vec![Vec::from_iter(&candidates)], 0);
        loop {
            let mut batches = Vec::new();
            while batches.len() < TRIALS_AT_ONCE.min(MAX_TRIALS - trials)
                && let Some(group) = groups.pop()
            {
                if !group.is_empty() {
                    let (batch, waiting) = Batch::gather(group);
                    batches.push(batch);
                    groups.push(waiting);
                }
            }
            if batches.is_empty() {
                break;
            }
            trials += batches.len();
            for Trial { passed, withheld, halves, .. } in self.try_each(&batches) {
                passed.iter().for_each(|it| verdicts[it.index] = Verdict::Passed(it.edits.clone()));
                withheld.into_iter().for_each(|(it, reason)| verdicts[it.index] = Verdict::Withheld(reason));
                groups.extend(halves);
            }
        }
        verdicts
    }

    /// Not on rayon's workers, which a reader may need for itself.
    fn try_each<'b>(&self, batches: &[Batch<'b>]) -> Vec<Trial<'b>> {
        thread::scope(|scope| {
            let spawn = |batch| {
                thread::Builder::new()
                    .stack_size(8 << 20)
                    .spawn_scoped(scope, move || self.try_batch(batch))
                    .ok()
            };
            let workers: Vec<_> = batches
                .iter()
                .enumerate()
                .map(|(index, batch)| (index > 0).then(|| spawn(batch)).flatten())
                .collect();
            let trials = batches.iter().zip(workers).map(|(batch, worker)| match worker {
                Some(worker) => worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
                None => self.try_batch(batch),
            });
            trials.collect()
        })
    }

    /// As many of these fixes as can be made at once. Only a trial without any fault counts.
    pub(super) fn round(&self, findings: &[&Diagnostic]) -> Round {
        let (candidates, _) = self.screen(findings);
        let (mut group, mut later, mut round) = (Vec::from_iter(&candidates), Vec::new(), Round::default());
        while !group.is_empty() {
            let (batch, waiting) = Batch::gather(group);
            let Trial { passed, withheld, halves: [first, second], changes } = self.try_batch(&batch);
            if passed.len() == batch.candidates.len() {
                return Round { made: passed.iter().map(|it| it.index).collect(), changes, ..round };
            }
            round.withheld.extend(withheld.iter().map(|(it, _)| it.index));
            later.extend(second.into_iter().chain(waiting));
            group = [passed, first].concat();
            if group.is_empty() {
                group = std::mem::take(&mut later);
            }
        }
        round
    }

    /// What can be told without reading the project again.
    fn screen<'d>(&self, findings: &[&'d Diagnostic]) -> (Vec<Candidate<'d>>, Vec<Verdict>) {
        let (broken, mut refusals) = (broken_files(&self.readings), FxHashMap::<PathBuf, _>::default());
        let places =
            self.readings.iter().enumerate().map(|(index, it)| ((&*it.catalog.name, &it.path), index));
        let places: FxHashMap<_, _> = places.collect();
        let (mut candidates, mut verdicts) = (Vec::new(), Vec::new());
        for (index, found) in findings.iter().enumerate() {
            let home = found.twin.as_ref().map_or(&found.reading, |twin| &twin.reading);
            let (Some(fix), Some(&reading)) =
                (&found.finding.fix, places.get(&(&*home.catalog.name, &home.path)))
            else {
                verdicts.push(Verdict::NoSource);
                continue;
            };
            let candidate = self.candidate(index, found, fix, reading).and_then(|candidate| {
                let refusal = candidate.edits.iter().find_map(|TextEdit { span, .. }| {
                    let path = span.file.path();
                    let refuse = || match broken.iter().any(|it| it == path) {
                        true => Some(format!("{} has a syntax error", paths::shown(path))),
                        false => self.scope.refusal(&span.file, &self.readings[reading]),
                    };
                    refusals.entry(path.into()).or_insert_with(refuse).clone()
                });
                refusal.map_or(Ok(candidate), Err)
            });
            verdicts.push(
                candidate
                    .map(|it| candidates.push(it))
                    .map_or_else(Verdict::Withheld, |()| Verdict::Undecided),
            );
        }
        let mut by_reading: Vec<&Candidate<'_>> = candidates.iter().collect();
        by_reading.sort_by_key(|it| it.reading);
        for group in by_reading.chunk_by(|a, b| a.reading == b.reading) {
            let reading = &self.readings[group[0].reading];
            let proposals = group.iter().map(|it| Proposal {
                definition: reading.catalog.definition(it.subject),
                fix: it.fix,
                edits: &it.edits,
            });
            let objections = reading.locator.objections(&proposals.collect::<Vec<_>>(), &self.scope);
            for (candidate, objection) in group.iter().zip(objections) {
                objection
                    .into_iter()
                    .for_each(|reason| verdicts[candidate.index] = Verdict::Withheld(reason));
            }
        }
        candidates.retain(|it| matches!(verdicts[it.index], Verdict::Undecided));
        (candidates, verdicts)
    }

    /// A finding may be about a live server, or about the text of an earlier round.
    fn candidate<'d>(
        &self,
        index: usize,
        found: &'d Diagnostic,
        fix: &'d Fix,
        reading: usize,
    ) -> Result<Candidate<'d>, String> {
        let (now, judged) = (&self.readings[reading], &found.reading.catalog);
        let stale = || "the source differs there from what was checked".to_string();
        let position = found.twin.as_ref().map(|twin| twin.subject).or(found.finding.subject);
        let subject = match position.zip(found.finding.subject.and_then(|it| judged.subjects.get(it))) {
            Some((position, then)) => {
                let subjects = &now.catalog.subjects;
                let is_same = |it: &usize| {
                    subjects.get(*it).is_some_and(|it| it.kind == then.kind && it.name() == then.name())
                };
                Some(std::iter::once(position).chain(0..subjects.len()).find(is_same).ok_or_else(stale)?)
            }
            None => None,
        };
        let (definition, then) = (now.catalog.definition(subject), judged.definition(found.finding.subject));
        let edits = now.locator.edits(definition, fix).filter(|edits| !edits.is_empty());
        let edits =
            edits.ok_or("the code here serves others too, or its form or SDK has no place for the edit")?;
        let is_current = Arc::ptr_eq(now, &found.reading)
            || fix.code.is_empty()
                && fix.patch.iter().all(|it| definition.pointer(it.path()) == then.pointer(it.path()));
        is_current
            .then_some(Candidate { index, reading, subject, finding: &found.finding, fix, edits })
            .ok_or_else(stale)
    }
}

pub(super) fn read(inputs: &Inputs, config: &Config) -> Result<Vec<Arc<Reading>>, Error> {
    let read = crate::read(inputs, config)?;
    Ok(written(if read.sources.is_empty() { read.readings } else { read.sources }))
}

/// Leaves out recordings, and the bare places of a live server's names.
fn written(mut readings: Vec<Arc<Reading>>) -> Vec<Arc<Reading>> {
    readings
        .retain(|it| it.transcript.is_none() && (it.path.is_some() || it.catalog.origin == Origin::Saved));
    readings
}

//! Applies fixes in memory, round after round, until none is left that passes the gate.

mod agreement;
mod batch;
mod gate;
mod moved;
mod scope;
mod trial;
mod write;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use toolvet_core::text::code;
use toolvet_core::{Diagnostic, FactKind, Fingerprint, Origin, Outcome, Reading, Safety, SourceFile};

use crate::{Config, Error, Inputs};
pub use gate::{Gate, Verdict};
pub use write::write_changes;

/// Edits that clash wait for the next round, so a file needs a few.
const MAX_ROUNDS: usize = 100;

/// A check with more fixes than this leaves their proof to `--fix`, since it would take several
/// times as long as the check.
const MAX_PROVED: usize = 2_000;

pub struct Fixed {
    pub changes: Vec<FileChange>,
    outcome: Outcome,
    /// With the changes in memory.
    inputs: Inputs,
}

impl Fixed {
    /// Works out the fixes, unsafe ones too, of the findings that `choose` leaves in each round's outcome.
    pub fn of_chosen(inputs: &Inputs, config: &Config, choose: &dyn Fn(&mut Outcome)) -> Result<Self, Error> {
        fix_rounds(inputs, config, Safety::Unsafe, choose)
    }

    /// What is left once the changes are made, and the changes.
    pub fn into_report(mut self, config: &Config) -> Result<(Outcome, Vec<FileChange>), Error> {
        prove_fixes(&mut self.outcome, &self.inputs, config)?;
        Ok((self.outcome, self.changes))
    }
}

#[non_exhaustive]
pub struct FileChange {
    pub before: Arc<SourceFile>,
    pub after: Arc<SourceFile>,
}

/// Takes from each finding a fix that `--fix` would not make, and says why.
pub fn prove_fixes(outcome: &mut Outcome, inputs: &Inputs, config: &Config) -> Result<(), Error> {
    // The patch for a server with no source is advice, with no edit to prove.
    let has_fix = |found: &Diagnostic| {
        found.finding.fix.is_some() && (found.twin.is_some() || found.reading.catalog.origin != Origin::Live)
    };
    let offered: Vec<&Diagnostic> = outcome.diagnostics.iter().filter(|found| has_fix(found)).collect();
    if offered.is_empty() || offered.len() > MAX_PROVED {
        return Ok(());
    }
    let verdicts = Gate::after(outcome, inputs, config)?.prove(&offered);
    outcome.are_fixes_proved = !verdicts.iter().any(|verdict| matches!(verdict, Verdict::Undecided));
    for (found, verdict) in outcome.diagnostics.iter_mut().filter(|found| has_fix(found)).zip(verdicts) {
        if let Verdict::Withheld(reason) = verdict {
            (found.finding.fix, found.withheld) = (None, Some(reason.into()));
        }
    }
    Ok(())
}

/// Works out every fix up to `safety`. Nothing is written.
pub fn fix(inputs: &Inputs, config: &Config, safety: Safety) -> Result<Fixed, Error> {
    fix_rounds(inputs, config, safety, &|_| {})
}

fn fix_rounds(
    inputs: &Inputs,
    config: &Config,
    safety: Safety,
    choose: &dyn Fn(&mut Outcome),
) -> Result<Fixed, Error> {
    let mut inputs = inputs.clone();
    let mut changes = BTreeMap::<PathBuf, FileChange>::new();
    let mut outcome = crate::lint(&inputs, config)?;
    // What was withheld is tried once more when all else is done, and not in every round.
    let (mut resting, mut waiting) = (FxHashSet::<Fingerprint>::default(), Vec::new());
    let is_allowed = |found: &Diagnostic| found.finding.fix.as_ref().is_some_and(|fix| fix.safety <= safety);
    while waiting.len() < MAX_ROUNDS {
        choose(&mut outcome);
        let is_due = |found: &&Diagnostic| is_allowed(found) && !resting.contains(&found.fingerprint());
        let due: Vec<&Diagnostic> = outcome.diagnostics.iter().filter(is_due).collect();
        if due.is_empty() && resting.is_empty() {
            break;
        }
        let round = Gate::after(&outcome, &inputs, config)?.round(&due);
        if round.made.is_empty() {
            if resting.is_empty() {
                break;
            }
            resting.clear();
            continue;
        }
        waiting.push(due.len());
        if waiting.len() == MAX_ROUNDS && due.len() >= waiting[MAX_ROUNDS / 2] {
            let rule = code(due[round.made[0]].finding.rule.id);
            return Err(Error::new(format!("the fixes for {rule} do not settle, so no file was changed"))
                .help("this is a bug in toolvet; please report it with the file"));
        }
        resting.extend(round.withheld.iter().map(|&index| due[index].fingerprint()));
        for change in round.changes {
            inputs = inputs.buffer(Arc::clone(&change.after));
            let after = Arc::clone(&change.after);
            changes.entry(after.path().into()).or_insert(change).after = after.clone();
        }
        let fixed = outcome.fixed + round.made.len();
        if is_live(&outcome, &inputs) {
            // A running server does not change with its source, so there is no second look at it.
            let made: FxHashSet<*const Diagnostic> =
                round.made.iter().map(|&it| &raw const *due[it]).collect();
            let is_left = |found: &&Diagnostic| !made.contains(&&raw const **found);
            outcome.diagnostics = outcome.diagnostics.iter().filter(is_left).cloned().collect();
        } else {
            outcome = crate::lint(&inputs, config)?;
        }
        outcome.fixed = fixed;
    }
    let changes =
        changes.into_values().filter(|change| change.before.text() != change.after.text()).collect();
    Ok(Fixed { changes, outcome, inputs })
}

fn is_live(outcome: &Outcome, inputs: &Inputs) -> bool {
    inputs.live.is_some() || outcome.readings.iter().any(|reading| reading.transcript.is_some())
}

/// The files with a syntax error. What a recovering parser made of one is no ground for rewriting it.
pub fn broken_files(readings: &[Arc<Reading>]) -> Vec<PathBuf> {
    let places = readings.iter().flat_map(|reading| {
        let errors = reading.catalog.facts.iter().filter(|fact| fact.kind() == FactKind::SyntaxError);
        errors.filter_map(|fact| reading.locator.span(fact.anchor, None))
    });
    places.map(|span| span.file.path().into()).collect()
}

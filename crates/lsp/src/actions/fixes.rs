//! Edits that have passed the fix gate: for the findings under the cursor, or for many at once.

use toolvet_core::{Diagnostic, Outcome, Safety, TextEdit};
use toolvet_project::{Fixed, Gate, Verdict};

use super::edits::Edits;
use crate::diagnostics::Mark;
use crate::text::Text;
use crate::view::View;

pub fn is_safe(found: &Diagnostic) -> bool {
    found.finding.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe)
}

/// The edits of each fix that passes. Only the findings under the cursor pay for a proof.
pub fn proved(view: &View<'_>, text: &Text, marks: &[&Mark<'_>]) -> Vec<Option<Vec<TextEdit>>> {
    let mut proved = vec![None; marks.len()];
    let mut open: Vec<usize> = (0..marks.len()).filter(|&it| marks[it].found.finding.fix.is_some()).collect();
    // A definition in an imported file belongs to the unit that imports it.
    for unit in view.workspace.unit_of(text.path()).into_iter().chain(view.workspace.units()) {
        if open.is_empty() {
            break;
        }
        let gate = Gate::new(unit.readings.clone(), unit.inputs(view.workspace.inputs()), &unit.config);
        let findings: Vec<&Diagnostic> = open.iter().map(|&it| marks[it].found).collect();
        for (index, verdict) in std::mem::take(&mut open).into_iter().zip(gate.prove(&findings)) {
            match verdict {
                Verdict::Passed(edits) => proved[index] = Some(edits),
                Verdict::NoSource => open.push(index),
                Verdict::Withheld(_) | Verdict::Undecided => {}
            }
        }
    }
    proved
}

/// `None` unless each edit still fits its file.
pub fn placed(view: &mut View<'_>, proved: Vec<TextEdit>) -> Option<Edits> {
    let mut edits = Edits::default();
    for edit in proved {
        let place = view.place(&edit.span).filter(|place| {
            place.as_str() == edit.span.text() && !view.workspace.is_broken(place.text.path())
        })?;
        edits.replace(&place, edit.text);
    }
    Some(edits)
}

/// The fixes of these findings of one file, as `toolvet check --fix` makes them. No fix is made by
/// half, so one that reaches into another file changes that too.
pub fn in_file(view: &mut View<'_>, text: &Text, is_wanted: impl Fn(&Diagnostic) -> bool) -> Option<Edits> {
    let features = view.workspace.features;
    let is_chosen = |found: &Diagnostic| {
        is_wanted(found)
            && features.shows(found)
            && found.location().is_some_and(|span| span.file.path() == text.path())
    };
    in_package(view, text, &|outcome| outcome.diagnostics.retain(is_chosen))
}

/// Makes the fixes of the findings that `choose` leaves in each round's outcome.
pub fn in_package(view: &mut View<'_>, text: &Text, choose: &dyn Fn(&mut Outcome)) -> Option<Edits> {
    let unit = view.workspace.unit_of(text.path())?;
    let fixed = Fixed::of_chosen(&unit.inputs(view.workspace.inputs()), &unit.config, choose).ok()?;
    let mut edits = Edits::default();
    for change in fixed.changes {
        edits.rewrite(&view.text(change.before.path())?, change.after.text());
    }
    Some(edits)
}

//! The checklist in each format. The findings behind it are written as for any other run.

pub mod html;
pub mod junit;
pub mod markdown;
pub mod text;

use toolvet_core::Outcome;
use toolvet_core::checklist::{Checklist, ItemStatus, Readiness, Step};
use toolvet_core::text::{count, list, shorten};

use crate::{Options, wording};

const MAX_CHARACTERS: usize = 400;

fn word(status: ItemStatus) -> &'static str {
    match status {
        ItemStatus::Pass => "pass",
        ItemStatus::Info => "info",
        ItemStatus::Warn => "warn",
        ItemStatus::Fail => "fail",
        ItemStatus::NotChecked => "not checked",
        ItemStatus::NotApplicable => "does not apply",
    }
}

/// "Not ready to publish. Of 22 items, 1 failed, 2 with warnings and 19 passed."
pub fn verdict(checklist: &Checklist) -> String {
    let opening = match checklist.verdict {
        Readiness::Ready => "Ready to publish",
        Readiness::Incomplete => "No item fails, but not everything was checked",
        Readiness::NotReady => "Not ready to publish",
    };
    let tallies = [
        (ItemStatus::Fail, "failed"),
        (ItemStatus::Warn, "with warnings"),
        (ItemStatus::Info, "with advice"),
        (ItemStatus::NotChecked, "not checked"),
        (ItemStatus::NotApplicable, "not applicable"),
        (ItemStatus::Pass, "passed"),
    ];
    let tallies = tallies
        .iter()
        .map(|(status, said)| (checklist.count(*status), said))
        .filter(|(number, _)| *number > 0);
    format!(
        "{opening}. {}: {}.",
        count(checklist.items.len(), "item"),
        list(tallies.map(|(number, said)| format!("{number} {said}")), "and")
    )
}

/// With the place of its first finding, in backticks.
fn step(step: &Step, outcome: &Outcome, options: &Options) -> String {
    let place = step.finding.and_then(|index| outcome.diagnostics.get(index)).map(|first| {
        let place = if first.location().is_some() {
            wording::place(first, options)
        } else {
            first.subject().1.into()
        };
        format!("`{}`: ", shorten(&place, MAX_CHARACTERS))
    });
    format!("{}{}", place.unwrap_or_default(), shorten(&step.text, MAX_CHARACTERS))
}

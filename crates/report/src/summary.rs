//! The sentences that close a report.

use toolvet_core::text::{code, count, list};
use toolvet_core::{Diagnostic, Json, Level, Outcome, Phase, Safety, SubjectKind, Summary};
use toolvet_language::answer::{Obstacle, Outage};

use crate::groups;

/// What a whole run comes to. It agrees with the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    /// A probe got no tool to work, and found no error that says why.
    Inconclusive,
    /// Most tools failed for one cause that is no fault of theirs, and no call showed an error.
    Blocked(Obstacle),
    /// A probe was stopped before its end, with nothing so far that fails it.
    Interrupted,
}

impl Verdict {
    pub fn of(outcome: &Outcome, fail_on: Option<Level>) -> Self {
        let has_tools = groups::coverage(outcome).any(|covered| covered.kind == SubjectKind::Tool);
        let mut subjects = groups::coverage(outcome)
            .filter(|covered| covered.kind == SubjectKind::Tool || !has_tools)
            .peekable();
        let reached_none = subjects.peek().is_some() && subjects.all(|covered| !covered.status.is_reached());
        let mut transcripts = outcome.readings.iter().filter_map(|reading| reading.transcript.as_ref());
        let was_interrupted = transcripts.any(|transcript| transcript.was_interrupted());
        let mut transcripts = outcome.readings.iter().filter_map(|reading| reading.transcript.as_ref());
        let has_live_error = || {
            let mut findings = outcome.diagnostics.iter().map(|diagnostic| &diagnostic.finding);
            findings.any(|finding| finding.level == Level::Error && finding.rule.phase() != Phase::List)
        };
        if let Some(outage) =
            transcripts.find_map(Outage::of).filter(|_| !was_interrupted && !has_live_error())
        {
            Self::Blocked(outage.obstacle)
        } else if reached_none && !was_interrupted && !outcome.reaches(Level::Error) {
            Self::Inconclusive
        } else if fail_on.is_some_and(|level| outcome.reaches(level)) {
            Self::Failed
        } else if was_interrupted {
            Self::Interrupted
        } else {
            Self::Passed
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Inconclusive | Self::Blocked(_) | Self::Interrupted => "inconclusive",
        }
    }

    pub fn reason(self, fail_on: Option<Level>) -> &'static str {
        match (self, fail_on) {
            (Self::Inconclusive, _) => "No call of a tool succeeded, so what the tools do is not checked.",
            (Self::Blocked(Obstacle::Credentials), _) => {
                "Most tools failed for want of working credentials; pass them with `--env` or `--header`."
            }
            (Self::Blocked(Obstacle::Quota), _) => {
                "Most tools hit a rate limit or a quota; wait, then lower `--rps`."
            }
            (Self::Blocked(Obstacle::Network), _) => {
                "Most tools could not reach the server's upstream; start it, or check the network."
            }
            (Self::Blocked(Obstacle::Setup), _) => {
                "Most tools failed for one cause outside their arguments; set up what the server asks for."
            }
            (Self::Interrupted, _) => "The probe was interrupted before it was complete.",
            (_, None) => "With `--fail-on never`, no finding fails the run.",
            (_, Some(Level::Error)) => "The gate is `--fail-on error`.",
            (_, Some(Level::Warning)) => "The gate is `--fail-on warning`.",
            (_, Some(Level::Info)) => "The gate is `--fail-on info`.",
        }
    }
}

/// "Checked 9 tools: 1 error and 2 warnings".
pub fn headline(outcome: &Outcome, summary: &Summary) -> String {
    format!("{}: {}", checked(outcome, summary), found(summary))
}

/// "Checked 9 tools and 2 prompts in 2 servers".
fn checked(outcome: &Outcome, summary: &Summary) -> String {
    let others =
        [(summary.prompts, "prompt"), (summary.resources, "resource"), (summary.templates, "template")];
    let subjects =
        [(summary.tools, "tool")].into_iter().chain(others.into_iter().filter(|(number, _)| *number > 0));
    let subjects = list(subjects.map(|(number, noun)| count(number, noun)), "and");
    match outcome.readings.len() {
        0 | 1 => format!("Checked {subjects}"),
        servers => format!("Checked {subjects} in {servers} servers"),
    }
}

/// "1 error, 2 warnings and 3 infos", or "no findings".
fn found(summary: &Summary) -> String {
    let levels = [(summary.errors, "error"), (summary.warnings, "warning"), (summary.infos, "info")];
    let present =
        levels.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun));
    Some(list(present, "and")).filter(|text| !text.is_empty()).unwrap_or_else(|| "no findings".into())
}

/// What can be fixed, and what was left out or changed, a sentence each.
pub fn remarks(outcome: &Outcome, summary: &Summary) -> Vec<String> {
    let counted = [
        (outcome.fixed, "Fixed", "finding", "."),
        (outcome.ignored, "Ignored", "finding", "."),
        (outcome.baselined.len(), "The baseline accepts", "finding", "."),
        (outcome.older, "`--since` leaves out", "older finding", "."),
        (outcome.below_level, "`--min-level` leaves out", "finding", "."),
        (
            summary.partial,
            "Could read",
            "tool",
            " only in part; what is unknown was not checked, and `--select partly-read` shows where.",
        ),
    ];
    let present = counted.into_iter().filter(|(number, ..)| *number > 0);
    let sentences = present.map(|(number, start, noun, end)| format!("{start} {}{end}", count(number, noun)));
    let notices = outcome.notices.iter().map(|notice| format!("Note: {notice}."));
    fixable(outcome).into_iter().chain(sentences).chain(without_hints(outcome)).chain(notices).collect()
}

/// Each missing hint is only advice, but all of them together cost the author the probe.
fn without_hints(outcome: &Outcome) -> Option<String> {
    let mut advice =
        outcome.diagnostics.iter().filter(|found| found.finding.rule.id == "missing-effect-hint");
    let reading = &advice.next()?.reading;
    let may_have_hint = |tool: &Json| match tool.get("annotations") {
        Some(hints) => {
            !hints.is_wholly_certain() || hints.get("readOnlyHint").or(hints.get("destructiveHint")).is_some()
        }
        None => !tool.is_certain(),
    };
    if reading.transcript.is_some()
        || reading.catalog.tools().any(|(_, tool)| may_have_hint(&tool.definition))
    {
        return None;
    }
    let server = if outcome.readings.len() > 1 {
        format!(" of {}", code(&reading.catalog.name))
    } else {
        String::new()
    };
    Some(format!(
        "No tool{server} says whether it only reads, so `toolvet probe` will call none outside `--sandbox`: set `readOnlyHint`."
    ))
}

/// The safety of its fix, if `--fix` could write that.
pub fn fix_safety(diagnostic: &Diagnostic) -> Option<Safety> {
    let safety = diagnostic.finding.fix.as_ref()?.safety;
    diagnostic.edits()?.iter().all(|edit| edit.span.file.is_on_disk()).then_some(safety)
}

/// How many findings a flag would fix.
fn fixable(outcome: &Outcome) -> Option<String> {
    let (mut safe, mut not_safe) = (0, 0);
    for safety in outcome.diagnostics.iter().filter_map(fix_safety) {
        *(if safety == Safety::Safe { &mut safe } else { &mut not_safe }) += 1;
    }
    let fixes = if outcome.are_fixes_proved { "fixes" } else { "fixes up to" };
    match (safe, not_safe) {
        (0, 0) => None,
        (_, 0) => Some(format!("`--fix` {fixes} {safe}.")),
        (0, _) => {
            Some(format!("`--fix --unsafe-fixes` {fixes} {not_safe}; `--diff --unsafe-fixes` shows how."))
        }
        _ => Some(format!(
            "`--fix` {fixes} {safe}, and {not_safe} more with `--unsafe-fixes`; `--diff` shows how."
        )),
    }
}

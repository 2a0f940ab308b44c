//! The two formats for people.

mod snippet;
mod style;
mod window;

use std::cmp::Reverse;
use std::fmt::Display;
use std::io::{self, Write};

pub use style::Style;
use toolvet_core::text::{count, printable};
use toolvet_core::{Diagnostic, Level, Outcome, Safety};
pub use window::Window;

use crate::wording::{place, sentence};
use crate::{Options, Verdict, groups, summary};

/// Past this many findings, a rule shows its first few in full, some more on a line each, and counts the rest.
const MANY: usize = 20;
const FULL_PER_RULE: usize = 1;
const LINES_PER_RULE: usize = 5;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let shows_info = options.show_info || options.verbose || options.statistics;
    let is_shown = |diagnostic: &&Diagnostic| shows_info || diagnostic.finding.level > Level::Info;
    let mut groups = groups::by_rule(outcome.diagnostics.iter().filter(is_shown));
    groups.sort_by_key(|group| Reverse((group[0].finding.level, group.len())));
    let shown: usize = groups.iter().map(Vec::len).sum();
    if options.statistics {
        write_counts(&groups, options, out)?;
    } else if options.verbose || shown <= MANY && outcome.checklist.is_none() {
        groups.iter().flatten().try_for_each(|diagnostic| snippet::write(diagnostic, options, out))?;
    } else if outcome.checklist.is_none() {
        groups.iter().try_for_each(|group| write_group(group, options, out))?;
        write_counts(&groups, options, out)?;
    }
    if let Some(checklist) = &outcome.checklist {
        return crate::checklist::text::write(checklist, outcome, options, out);
    }
    write_closing(outcome, options, shown < outcome.diagnostics.len(), out)?;
    // After a probe that could not do its job, the error that follows names the next step.
    let is_finished = matches!(Verdict::of(outcome, options.fail_on), Verdict::Passed | Verdict::Failed);
    match groups.first().filter(|_| is_finished) {
        Some(group) => writeln!(out, "{} {}", options.style.bold("Next:"), next_step(group)),
        None => Ok(()),
    }
}

pub fn write_concise(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    for diagnostic in &outcome.diagnostics {
        writeln!(
            out,
            "{}: {}: {}",
            place(diagnostic, options),
            heading(diagnostic, options),
            sentence(diagnostic)
        )?;
    }
    match &outcome.checklist {
        Some(checklist) => crate::checklist::text::write(checklist, outcome, options, out),
        None => write_closing(outcome, options, false, out),
    }
}

fn write_group(group: &[&Diagnostic], options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let (full, brief) = group.split_at(FULL_PER_RULE.min(group.len()));
    full.iter().try_for_each(|diagnostic| snippet::write(diagnostic, options, out))?;
    let Some(first) = brief.first() else { return Ok(()) };
    writeln!(
        out,
        "{}: {}",
        heading(first, options),
        options.style.bold(format_args!("{} more", brief.len()))
    )?;
    // A line that counts one finding could as well name it.
    let is_whole = options.lists_all || brief.len() <= LINES_PER_RULE + 1;
    let (listed, rest) = brief.split_at(if is_whole { brief.len() } else { LINES_PER_RULE });
    for diagnostic in listed {
        writeln!(out, "  {}: {}", options.style.dim(place(diagnostic, options)), sentence(diagnostic))?;
    }
    if !rest.is_empty() {
        writeln!(out, "  … and {} more; `--select {}` lists them all", rest.len(), first.finding.rule.id)?;
    }
    writeln!(out)
}

fn write_counts(groups: &[Vec<&Diagnostic>], options: &Options, out: &mut dyn Write) -> io::Result<()> {
    for group in groups {
        let fixable = match group.iter().filter(|found| summary::fix_safety(found).is_some()).count() {
            0 => String::new(),
            number => format!("  {}", options.style.dim(format!("{number} with a fix"))),
        };
        writeln!(out, "{:>5}  {}{fixable}", group.len(), heading(group[0], options))?;
    }
    if groups.is_empty() { Ok(()) } else { writeln!(out) }
}

/// For the findings of the gravest rule.
fn next_step(group: &[&Diagnostic]) -> String {
    let (rule, level) = (group[0].finding.rule.id, group[0].finding.level);
    let findings = if group.len() == 1 { level.as_str().into() } else { count(group.len(), level.as_str()) };
    let fixes: Option<Vec<Safety>> = group.iter().map(|found| summary::fix_safety(found)).collect();
    let way = match fixes {
        Some(fixes) if fixes.iter().all(|safety| *safety == Safety::Safe) => "`--fix` does it".into(),
        Some(_) => format!("`--select {rule} --diff --unsafe-fixes` shows how"),
        None => format!("`toolvet explain {rule}` shows how"),
    };
    format!("mend the {findings} of `{rule}`; {way}.")
}

fn write_closing(
    outcome: &Outcome,
    options: &Options,
    hides_info: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    crate::scorecard::write(outcome, options, out)?;
    let totals = outcome.summary();
    let verdict = summary::headline(outcome, &totals);
    let hint = if hides_info { " (`--show-info` lists the infos)" } else { "" };
    match outcome.diagnostics.iter().map(|diagnostic| diagnostic.finding.level).max() {
        Some(level) if level > Level::Info => {
            writeln!(out, "{}{hint}.", options.style.level(level, verdict))?
        }
        _ => writeln!(out, "{}{hint}.", options.style.good(verdict))?,
    }
    summary::remarks(outcome, &totals).iter().try_for_each(|remark| writeln!(out, "{}", printable(remark)))
}

/// `warning[prose-enum]`.
fn heading(diagnostic: &Diagnostic, options: &Options) -> impl Display {
    let (level, rule) = (diagnostic.finding.level, diagnostic.finding.rule.id);
    options.style.level(level, format!("{}[{rule}]", level.as_str()))
}

//! What a probe reached, and why it did not reach the rest.

use std::io::{self, Write};

use toolvet_core::text::{code, count, list, printable, shorten};
use toolvet_core::transcript::{Coverage, Source, Status};
use toolvet_core::{Level, Outcome, SubjectKind};
use toolvet_language::answer::{Answer, Outage};
use unicode_width::UnicodeWidthStr;

use crate::Options;

/// Unless all were asked for.
const MAX_ROWS: usize = 40;
const MAX_NAME_CHARACTERS: usize = 40;
const MAX_REASON_CHARACTERS: usize = 160;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let probes = outcome.readings.iter().filter_map(|reading| reading.transcript.as_ref());
    for transcript in probes.filter(|transcript| !transcript.coverage.is_empty()) {
        let coverage = &transcript.coverage;
        match Outage::of(transcript).filter(|outage| !options.verbose && outage.stopped.len() > 1) {
            Some(outage) => write_around(&outage, coverage, options, out)?,
            None => write_rows(coverage, options, out)?,
        }
        write_skipped(coverage, options, out)?;
        writeln!(out, "\n{}", options.style.bold(totals(coverage)))?;
    }
    Ok(())
}

/// The tools that one cause stopped share a row.
fn write_around(
    outage: &Outage<'_>,
    coverage: &[Coverage],
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let is_stopped = |entry: &Coverage| entry.kind == SubjectKind::Tool && outage.has_stopped(&entry.name);
    let others: Vec<Coverage> = coverage.iter().filter(|entry| !is_stopped(entry)).cloned().collect();
    write_rows(&others, options, out)?;
    let names = list(outage.stopped.iter().map(|(name, _)| code(name)), "and");
    let (status, words) =
        (options.style.level(Level::Warning, "unreached"), Answer::of(outage.stopped[0].1).gist());
    writeln!(out, "  {status}  {names}: {}", printable(&shorten(&words, MAX_REASON_CHARACTERS)))
}

/// A row for each tool that was called, and for anything else that went wrong.
fn write_rows(coverage: &[Coverage], options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let is_plain =
        |entry: &Coverage| entry.status == Status::Ok && entry.reason.is_none() && entry.effects.is_empty();
    let mut rows: Vec<&Coverage> = coverage.iter().filter(|entry| entry.status != Status::Skipped).collect();
    if !options.verbose {
        rows.retain(|entry| entry.kind == SubjectKind::Tool || !is_plain(entry));
        if rows.len() > MAX_ROWS {
            rows.retain(|entry| !is_plain(entry));
        }
    }
    let name = |entry: &Coverage| {
        let name = printable(&shorten(&entry.name, MAX_NAME_CHARACTERS)).into_owned();
        if entry.kind == SubjectKind::Tool { name } else { format!("{} {name}", entry.kind.as_str()) }
    };
    let width = rows.iter().map(|entry| name(entry).width()).max().unwrap_or_default();
    for entry in rows {
        let (name, status) = (name(entry), format!("{:<9}", entry.status.as_str()));
        let status = match entry.status {
            Status::Ok | Status::Traced => options.style.good(status).to_string(),
            Status::Failed => options.style.level(Level::Error, status).to_string(),
            _ => options.style.level(Level::Warning, status).to_string(),
        };
        let padding = " ".repeat(width - name.width());
        let row = format!("  {status}  {name}{padding}  {:>9}", count(entry.calls, "call"));
        match remark(entry) {
            Some(remark) => writeln!(out, "{row}  {}", options.style.dim(printable(&remark)))?,
            None => writeln!(out, "{row}")?,
        }
    }
    Ok(())
}

/// What it did in the sandbox, and why it got no further; or else where its values came from, if a
/// model could not just make them up.
pub fn remark(entry: &Coverage) -> Option<String> {
    if !entry.effects.is_empty() {
        let reason = entry.reason.as_ref().map(|reason| format!("; {reason}"));
        return Some(entry.effects.join(", ") + &reason.unwrap_or_default());
    }
    let origins = entry.sources.iter().filter_map(|source| match source {
        Source::Supplied => Some("you"),
        Source::Result => Some("other results"),
        Source::Completion => Some("completion"),
        Source::Disk => Some("the server's folder"),
        Source::Error => Some("an error message"),
        Source::Schema | Source::Description | Source::Generated => None,
    });
    let origins = list(origins, "and");
    entry.reason.clone().or((!origins.is_empty()).then(|| format!("values from {origins}")))
}

fn write_skipped(coverage: &[Coverage], options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for entry in coverage.iter().filter(|entry| entry.status == Status::Skipped) {
        let reason = entry.reason.as_deref().unwrap_or_default();
        match groups.iter_mut().find(|group| group.0 == reason) {
            Some(group) => group.1.push(&entry.name),
            None => groups.push((reason, vec![&entry.name])),
        }
    }
    for (reason, names) in groups {
        let names = names.into_iter().map(|name| code(name).to_string());
        let names = if options.verbose { names.collect::<Vec<_>>().join(", ") } else { list(names, "and") };
        writeln!(out, "  {}  {names}: {}", options.style.dim("skipped  "), printable(reason))?;
    }
    Ok(())
}

/// "Reached 9 of 14 tools and 4 of 4 prompts in 310 calls; 5 skipped."
pub fn totals(coverage: &[Coverage]) -> String {
    let reached = SubjectKind::ALL.into_iter().filter_map(|kind| {
        let all = || coverage.iter().filter(move |entry| entry.kind == kind);
        let ok = all().filter(|entry| entry.status.is_reached()).count();
        all().next().map(|_| format!("{ok} of {}", count(all().count(), kind.as_str())))
    });
    let calls = coverage.iter().fold(0, |sum: usize, entry| sum.saturating_add(entry.calls));
    let [traced, skipped] =
        [(Status::Traced, "only traced"), (Status::Skipped, "skipped")].map(|(status, words)| match coverage
            .iter()
            .filter(|entry| entry.status == status)
            .count()
        {
            0 => String::new(),
            number => format!("; {number} {words}"),
        });
    format!("Reached {} in {}{traced}{skipped}.", list(reached, "and"), count(calls, "call"))
}

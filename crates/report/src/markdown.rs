//! Markdown for a job summary or a comment.

use std::io::{self, Write};

use toolvet_core::text::{count, shorten};
use toolvet_core::transcript::{Coverage, Status};
use toolvet_core::{Diagnostic, Level, Outcome};

use crate::markup::{html_sentence, markdown_code, markdown_sentence};
use crate::summary::{self, Verdict};
use crate::{Options, groups, scorecard, wording};

/// GitHub drops a step's summary that is over 1 MiB. These three leave room for the headings.
const FINDINGS_BYTES: usize = 750_000;
const COVERAGE_BYTES: usize = 100_000;
const REMARKS_BYTES: usize = 30_000;
const MAX_CHARACTERS: usize = 600;
/// A longer list of findings starts folded.
const MAX_UNFOLDED: usize = 10;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let (totals, verdict) = (outcome.summary(), Verdict::of(outcome, options.fail_on));
    let icon = match verdict {
        Verdict::Passed => "✅",
        Verdict::Failed => "❌",
        Verdict::Inconclusive | Verdict::Blocked(_) | Verdict::Interrupted => "❔",
    };
    writeln!(out, "## {icon} toolvet: {}\n", verdict.as_str())?;
    writeln!(out, "{}. {}\n", summary::headline(outcome, &totals), verdict.reason(options.fail_on))?;
    let remarks = summary::remarks(outcome, &totals);
    write_list(&remarks, |remark| format!("- {}\n", sentence(remark)), REMARKS_BYTES, out)?;
    outcome
        .checklist
        .iter()
        .try_for_each(|list| crate::checklist::markdown::write(list, outcome, options, out))?;
    write_findings(outcome, options, out)?;
    write_coverage(outcome, out)
}

fn write_findings(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let groups = groups::by_rule(&outcome.diagnostics);
    let mut room = FINDINGS_BYTES;
    for (position, group) in groups.iter().enumerate() {
        let (rule, level) = (group[0].finding.rule, group[0].finding.level);
        let open = if level > Level::Info && group.len() <= MAX_UNFOLDED { " open" } else { "" };
        let (number, about) = (count(group.len(), level.as_str()), html_sentence(rule.summary()));
        writeln!(
            out,
            "<details{open}>\n<summary>{} <b>{}</b>, {number}. {about}</summary>\n",
            icon(level),
            rule.id
        )?;
        // Each rule gets its share of what is left, so that a noisy one does not crowd out the next.
        room -=
            write_list(group, |diagnostic| item(diagnostic, options), room / (groups.len() - position), out)?;
        writeln!(out, "</details>\n")?;
    }
    Ok(())
}

fn item(diagnostic: &Diagnostic, options: &Options) -> String {
    let place = code(&wording::place(diagnostic, options));
    let mut item = format!("- {place}: {}\n", sentence(&wording::advice(diagnostic)));
    if let Some(exchange) = diagnostic.evidence().last() {
        let (request, reply) = (code(&wording::request(exchange)), code(&wording::reply(exchange)));
        item.push_str(&format!("  - request: {request}\n  - reply: {reply}\n"));
    }
    item
}

fn write_coverage(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let mut coverage: Vec<Coverage> = groups::coverage(outcome).cloned().collect();
    if coverage.is_empty() {
        return Ok(());
    }
    writeln!(out, "### Coverage\n\n{}\n", scorecard::totals(&coverage))?;
    coverage.retain(|covered| covered.status != Status::Ok);
    let item = |covered: &Coverage| {
        format!(
            "- {} {}: {}\n",
            covered.kind.as_str(),
            code(&covered.name),
            sentence(&wording::coverage(covered))
        )
    };
    write_list(&coverage, item, COVERAGE_BYTES, out).map(drop)
}

/// Writes as many items as fit in `room`, counts the rest, and returns the bytes that the items took.
fn write_list<T>(
    items: &[T],
    show: impl Fn(&T) -> String,
    room: usize,
    out: &mut dyn Write,
) -> io::Result<usize> {
    let mut used = 0;
    for (position, item) in items.iter().map(show).enumerate() {
        if used + item.len() > room {
            writeln!(out, "- … and {} more, left out to keep this under 1 MiB", items.len() - position)?;
            break;
        }
        used += item.len();
        out.write_all(item.as_bytes())?;
    }
    if !items.is_empty() {
        writeln!(out)?;
    }
    Ok(used)
}

fn sentence(text: &str) -> String {
    markdown_sentence(&shorten(text, MAX_CHARACTERS)).to_string()
}

fn code(text: &str) -> String {
    markdown_code(&shorten(text, MAX_CHARACTERS)).to_string()
}

fn icon(level: Level) -> &'static str {
    match level {
        Level::Error => "🔴",
        Level::Warning => "🟡",
        Level::Info => "🔵",
    }
}

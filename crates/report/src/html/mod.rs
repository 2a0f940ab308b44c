//! One self-contained page. It reads in full without its script, which only filters.

mod entry;
mod exchange;

use std::cmp::Reverse;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use toolvet_core::text::{count, list, shorten};
use toolvet_core::transcript::{Coverage, Status};
use toolvet_core::{Level, Outcome, Summary};

use crate::groups::Entry;
use crate::markup::{escaped, html_sentence};
use crate::summary::{self, Verdict};
use crate::{Options, groups, scorecard};

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");
const MAX_NAMES: usize = 3;
const MAX_NAME_CHARACTERS: usize = 120;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let (totals, verdict) = (outcome.summary(), Verdict::of(outcome, options.fail_on));
    let names = outcome.readings.iter().map(|reading| shorten(&reading.catalog.name, MAX_NAME_CHARACTERS));
    let names = if names.len() > MAX_NAMES { count(names.len(), "server") } else { list(names, "and") };
    write_head(&format!("{names}: {} · toolvet", verdict.as_str()), out)?;
    writeln!(
        out,
        r#"<header class="{verdict}"><p class="brand"><b>toolvet</b> {version}</p>
<div class="verdict"><h1>{verdict}</h1><div><p class="names">{names}</p><p>{headline}. {reason}</p></div></div>"#,
        verdict = verdict.as_str(),
        version = env!("CARGO_PKG_VERSION"),
        names = escaped(&names),
        headline = summary::headline(outcome, &totals),
        reason = html_sentence(verdict.reason(options.fail_on)),
    )?;
    write_remarks(outcome, &totals, out)?;
    outcome
        .checklist
        .iter()
        .try_for_each(|list| crate::checklist::html::write(list, outcome, options, out))?;
    write_coverage(outcome, out)?;
    writeln!(out, r#"</header><div class="columns">"#)?;
    write_filters(outcome, &totals, out)?;
    writeln!(out, "<main>")?;
    let mut servers = groups::by_server(outcome);
    servers.iter_mut().for_each(|server| server.entries.sort_by_key(|entry| Reverse(entry.gravest())));
    servers.sort_by_key(|server| Reverse(server.entries.first().and_then(Entry::gravest)));
    servers
        .iter()
        .try_for_each(|server| entry::write_server(server, outcome.diagnostics.len(), options, out))?;
    writeln!(out, r#"<p id="nothing" hidden>Nothing matches these filters.</p></main></div>"#)?;
    writeln!(out, "<script>{SCRIPT}</script></body></html>")
}

/// Beside a tool's errors, "ok" would read as a verdict.
fn status_name(status: Status) -> &'static str {
    if status == Status::Ok { "reached" } else { status.as_str() }
}

/// The policy allows the page's own style and script, and nothing else: no request can leave it.
fn write_head(title: &str, out: &mut dyn Write) -> io::Result<()> {
    // A browser hashes the text with its line ends normalised.
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text.replace("\r\n", "\n")));
    writeln!(
        out,
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title><style>{STYLE}</style></head><body>"#,
        hash(STYLE),
        hash(SCRIPT),
        escaped(title),
    )
}

fn write_remarks(outcome: &Outcome, totals: &Summary, out: &mut dyn Write) -> io::Result<()> {
    write!(out, r#"<ul class="remarks">"#)?;
    for remark in summary::remarks(outcome, totals) {
        write!(out, "<li>{}</li>", html_sentence(&remark))?;
    }
    writeln!(out, "</ul>")
}

fn write_coverage(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let coverage: Vec<Coverage> = groups::coverage(outcome).cloned().collect();
    if coverage.is_empty() {
        return Ok(());
    }
    let total = |status: Status| (status, coverage.iter().filter(|covered| covered.status == status).count());
    let (whole, mut totals) = (
        coverage.len(),
        Vec::from(
            [Status::Ok, Status::Traced, Status::Failed, Status::Unreached, Status::Skipped].map(total),
        ),
    );
    totals.retain(|(_, number)| *number > 0);
    write!(
        out,
        r#"<section id="coverage"><h2>Probe coverage</h2> <small>{}</small>"#,
        scorecard::totals(&coverage)
    )?;
    write!(out, r#"<svg viewBox="0 0 {whole} 1" preserveAspectRatio="none" aria-hidden="true">"#)?;
    let mut start = 0;
    for &(status, number) in &totals {
        write!(out, r#"<rect class="{}" x="{start}" width="{number}" height="1"/>"#, status_name(status))?;
        start += number;
    }
    write!(out, "</svg><p>")?;
    for (status, number) in totals {
        let status = status_name(status);
        write!(
            out,
            r#"<label class="choice {status}"><input type="checkbox" name="status" value="{status}">"#
        )?;
        write!(out, "<span>{status}</span> <b>{number}</b></label>")?;
    }
    writeln!(out, "</p></section>")
}

fn write_filters(outcome: &Outcome, totals: &Summary, out: &mut dyn Write) -> io::Result<()> {
    write!(
        out,
        r#"<aside aria-label="Filters"><input id="search" type="search" aria-label="Search" placeholder="Search (press /)">
<p class="actions"><button id="unfold">Expand</button> <button id="fold">Collapse</button> <button id="clear">Clear filters</button></p>
<p id="shown" role="status"></p>"#
    )?;
    write!(out, "<fieldset><legend>Level</legend>")?;
    for (level, number) in Level::ALL.into_iter().zip([totals.errors, totals.warnings, totals.infos]) {
        write_choice("level", level.as_str(), level, number, "", out)?;
    }
    write!(out, "</fieldset><fieldset><legend>Rule</legend>")?;
    for group in groups::by_rule(&outcome.diagnostics) {
        let finding = &group[0].finding;
        write_choice("rule", finding.rule.id, finding.level, group.len(), finding.rule.summary(), out)?;
    }
    writeln!(out, "</fieldset></aside>")
}

fn write_choice(
    name: &str,
    value: &str,
    level: Level,
    number: usize,
    about: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (level, about) = (level.as_str(), escaped(about));
    let disabled = if number == 0 { " disabled" } else { "" };
    write!(out, r#"<label class="choice {level}" title="{about}">"#)?;
    write!(out, r#"<input type="checkbox" name="{name}" value="{value}" data-level="{level}"{disabled}>"#)?;
    writeln!(out, "<span>{value}</span> <b>{number}</b></label>")
}

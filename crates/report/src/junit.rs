//! JUnit XML: a suite for each server, and a test case for each tool.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use toolvet_core::text::shorten;
use toolvet_core::transcript::Status;
use toolvet_core::{Diagnostic, Level, Outcome};

use crate::groups::{self, Entry, Server};
use crate::markup::{escaped, escaped_lines};
use crate::{Options, wording};

const MAX_EXCHANGE_CHARACTERS: usize = 1_000;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let servers = groups::by_server(outcome);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    if let Some(checklist) = &outcome.checklist {
        return crate::checklist::junit::write(checklist, outcome, options, out);
    }
    let entries = servers.iter().flat_map(|server| &server.entries);
    writeln!(out, r#"<testsuites name="toolvet" {}>"#, totals(entries, options).0)?;
    servers.iter().try_for_each(|server| write_suite(server, options, out))?;
    writeln!(out, "</testsuites>")
}

fn write_suite(server: &Server, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let suite = escaped(&server.reading.catalog.name);
    let (totals, skipped) = totals(server.entries.iter(), options);
    writeln!(out, r#"  <testsuite name="{suite}" {totals} skipped="{skipped}">"#)?;
    let mut seen = FxHashMap::<_, usize>::default();
    for entry in &server.entries {
        // Viewers keep only one of the cases that share a name.
        let repeat = match *seen.entry((entry.kind, entry.name)).and_modify(|times| *times += 1).or_insert(1)
        {
            1 => String::new(),
            times => format!(" ({times})"),
        };
        writeln!(
            out,
            r#"    <testcase classname="{suite}" name="{} {}{repeat}">"#,
            entry.kind,
            escaped(entry.name)
        )?;
        write_result(entry, options, out)?;
        writeln!(out, "    </testcase>")?;
    }
    writeln!(out, "  </testsuite>")
}

fn write_result(entry: &Entry, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let (failing, lesser) = split(entry, options);
    if let Some(first) = failing.first() {
        let (rule, message) = (first.finding.rule.id, escaped(&first.finding.message));
        let details = details(failing, options);
        writeln!(
            out,
            r#"      <failure type="{rule}" message="{message}">{}</failure>"#,
            escaped_lines(&details)
        )?;
    } else if let Some(reason) = unchecked(entry) {
        writeln!(out, r#"      <skipped message="{}"/>"#, escaped(&reason))?;
    }
    if lesser.is_empty() {
        return Ok(());
    }
    writeln!(out, "      <system-out>{}</system-out>", escaped_lines(&details(lesser, options)))
}

/// The attributes that both levels take, and the number skipped: Jenkins' schema has that only on a suite.
fn totals<'a>(entries: impl Iterator<Item = &'a Entry<'a>>, options: &Options) -> (String, usize) {
    let (mut tests, mut failures, mut skipped) = (0, 0, 0);
    for entry in entries {
        let fails = !split(entry, options).0.is_empty();
        tests += 1;
        failures += usize::from(fails);
        skipped += usize::from(!fails && unchecked(entry).is_some());
    }
    (format!(r#"tests="{tests}" failures="{failures}" errors="0""#), skipped)
}

/// The findings that fail the case, and the rest. Who sets `--fail-on never` leaves the gate to the
/// reader of this file, so errors still fail.
fn split<'a>(entry: &'a Entry, options: &Options) -> (&'a [&'a Diagnostic], &'a [&'a Diagnostic]) {
    let gate = options.fail_on.unwrap_or(Level::Error);
    entry.diagnostics.split_at(entry.diagnostics.partition_point(|found| found.finding.level >= gate))
}

/// Why the case cannot be called a pass.
fn unchecked(entry: &Entry) -> Option<String> {
    let not_reached = entry.coverage.filter(|covered| covered.status != Status::Ok).map(wording::coverage);
    not_reached.or_else(|| entry.is_partial().then(|| "could be read only in part".into()))
}

pub fn details(diagnostics: &[&Diagnostic], options: &Options) -> String {
    let mut lines = Vec::new();
    for diagnostic in diagnostics {
        let (finding, place) = (&diagnostic.finding, wording::place(diagnostic, options));
        lines.push(format!(
            "{place}: {}[{}]: {}",
            finding.level.as_str(),
            finding.rule.id,
            wording::advice(diagnostic)
        ));
        if let Some(exchange) = diagnostic.evidence().last() {
            lines.push(format!(
                "  request: {}",
                shorten(&wording::request(exchange), MAX_EXCHANGE_CHARACTERS)
            ));
            lines.push(format!("  reply: {}", shorten(&wording::reply(exchange), MAX_EXCHANGE_CHARACTERS)));
        }
    }
    lines.join("\n")
}

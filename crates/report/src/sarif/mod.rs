//! SARIF 2.1.0, within what GitHub code scanning accepts.

mod location;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use toolvet_core::text::{count, printable, shorten};
use toolvet_core::{Diagnostic, Level, Outcome, Rule, Safety};

use crate::{Options, Verdict, wording};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses an upload with more.
const MAX_RESULTS: usize = 25_000;
const MAX_DESCRIPTION_CHARACTERS: usize = 1_023;
/// These two keep the largest report under GitHub's 10 MB once it is gzipped.
const MAX_MESSAGE_CHARACTERS: usize = 1_000;
const MAX_RELATED: usize = 10;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let mut kept: Vec<&Diagnostic> = outcome.diagnostics.iter().collect();
    let mut notifications: Vec<Value> =
        outcome.notices.iter().map(|notice| notification("warning", notice)).collect();
    if kept.len() > MAX_RESULTS {
        kept.sort_by_key(|diagnostic| Reverse(diagnostic.finding.level));
        let dropped = count(kept.drain(MAX_RESULTS..).count(), "lesser finding");
        let notice = format!("left out {dropped}, because GitHub takes at most {MAX_RESULTS} results");
        notifications.push(notification("error", &notice));
    }
    let verdict = Verdict::of(outcome, options.fail_on);
    let is_finished = matches!(verdict, Verdict::Passed | Verdict::Failed);
    if !is_finished {
        notifications.push(notification("error", verdict.reason(options.fail_on)));
    }
    let rules: BTreeMap<&str, &Rule> =
        kept.iter().map(|found| (found.finding.rule.id, found.finding.rule)).collect();
    let mut on_line = FxHashMap::<_, usize>::default();
    kept.iter().for_each(|diagnostic| *on_line.entry(line_of(diagnostic)).or_default() += 1);

    let driver = json!({
        "name": "toolvet",
        "version": env!("CARGO_PKG_VERSION"),
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": rules.values().map(|rule| descriptor(rule)).collect::<Value>(),
    });
    let invocation =
        json!({ "executionSuccessful": is_finished, "toolExecutionNotifications": notifications });
    writeln!(out, r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"#)?;
    writeln!(out, r#""tool":{{"driver":{driver}}},"#)?;
    writeln!(out, r#""invocations":[{invocation}],"#)?;
    write!(out, r#""columnKind":"unicodeCodePoints","newlineSequences":["\r\n","\n","\r"],"results":["#)?;
    for (position, diagnostic) in kept.iter().enumerate() {
        let rule_index = rules.range(..diagnostic.finding.rule.id).count();
        let mut result = result(diagnostic, rule_index, on_line[&line_of(diagnostic)] > 1, options);
        if let Some(fixes) = outcome.are_fixes_proved.then(|| fixes(diagnostic, options)).flatten() {
            result["fixes"] = fixes;
        }
        write!(out, "{}\n{result}", if position == 0 { "" } else { "," })?;
    }
    writeln!(out, "\n]}}]}}")
}

/// An error says that the results are not complete.
fn notification(level: &str, text: &str) -> Value {
    json!({ "level": level, "message": message(text) })
}

/// What GitHub would tell this finding from others by, if left to itself.
fn line_of(diagnostic: &Diagnostic) -> (&str, Option<(&std::path::Path, usize)>) {
    let span = diagnostic.span.as_ref().filter(|span| span.file.is_on_disk());
    (diagnostic.finding.rule.id, span.map(|span| (span.file.path(), span.file.line_of(span.range.start))))
}

fn descriptor(rule: &Rule) -> Value {
    let summary = message(&shorten(rule.summary(), MAX_DESCRIPTION_CHARACTERS));
    let page = escape_braces(&rule.explanation());
    json!({
        "id": rule.id,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": { "text": page, "markdown": page },
        "defaultConfiguration": { "level": level(rule.level) },
        "properties": { "tags": ["mcp", rule.family] },
    })
}

fn result(diagnostic: &Diagnostic, rule_index: usize, shares_line: bool, options: &Options) -> Value {
    let (finding, fingerprint) = (&diagnostic.finding, diagnostic.fingerprint());
    let mut result = json!({
        "ruleId": finding.rule.id,
        "ruleIndex": rule_index,
        "level": level(finding.level),
        "message": message(&wording::advice(diagnostic)),
        "locations": [location::primary(diagnostic, options)],
        "partialFingerprints": { "toolvet/v1": fingerprint.as_str() },
    });
    if shares_line {
        result["partialFingerprints"]["primaryLocationLineHash"] =
            format!("{}:1", fingerprint.as_str()).into();
    }
    let related =
        diagnostic.related().filter(|(span, _)| span.file.is_on_disk()).take(MAX_RELATED).enumerate();
    let related = related.map(|(id, (span, text))| {
        json!({ "id": id, "physicalLocation": location::physical(&span, options), "message": message(text) })
    });
    let related: Vec<Value> = related.collect();
    if !related.is_empty() {
        result["relatedLocations"] = related.into();
    }
    if finding.related.iter().any(|related| related.is_step) {
        let steps = diagnostic.related().take(MAX_RELATED).map(|(span, text)| {
            json!({ "location": { "physicalLocation": location::physical(&span, options), "message": message(text) } })
        });
        result["codeFlows"] = json!([{ "threadFlows": [{ "locations": steps.collect::<Vec<_>>() }] }]);
    }
    result
}

fn fixes(diagnostic: &Diagnostic, options: &Options) -> Option<Value> {
    let (fix, changes) = diagnostic.finding.fix.as_ref().zip(location::changes(diagnostic, options))?;
    let title =
        if fix.safety == Safety::Safe { fix.title.to_string() } else { format!("{} (unsafe)", fix.title) };
    Some(json!([{ "description": message(&title), "artifactChanges": changes }]))
}

fn level(level: Level) -> &'static str {
    if level == Level::Info { "note" } else { level.as_str() }
}

/// In a SARIF message, `{0}` is a placeholder and `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({ "text": escape_braces(&printable(&shorten(text, MAX_MESSAGE_CHARACTERS))).replace("](", "] (") })
}

fn escape_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

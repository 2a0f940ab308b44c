//! The JSON report, with one finding on each line.

use std::io::{self, Write};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use toolvet_core::json::plain_length;
use toolvet_core::text::{mask_credentials, relative_path};
use toolvet_core::transcript::{Coverage, FileChange, Upstream};
use toolvet_core::{Diagnostic, Json, Outcome};

use crate::wording::masked;
use crate::{Options, groups};

const VERSION: u32 = 1;
const MAX_RELATED: usize = 10;
/// Findings for one thread to format at a time.
const BATCH: usize = 512;
/// Batches held in memory before they are written.
const BATCHES_AHEAD: usize = 16;

#[derive(Serialize)]
struct Evidence<'a> {
    number: u32,
    request: Json,
    response: Option<Json>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    upstream: &'a [Upstream],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    files: &'a [FileChange],
}

#[derive(Serialize)]
struct Related<'a> {
    path: String,
    line: usize,
    column: usize,
    message: &'a str,
}

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{\n  \"version\": {VERSION},\n  \"findings\": [")?;
    let mut is_first = true;
    for group in outcome.diagnostics.chunks(BATCH * BATCHES_AHEAD) {
        let batches = if group.len() <= BATCH {
            vec![format_batch(group, options)?]
        } else {
            group.par_chunks(BATCH).map(|batch| format_batch(batch, options)).collect::<io::Result<_>>()?
        };
        for batch in batches {
            // Each finding starts with its comma, which the very first one drops.
            out.write_all(&batch[usize::from(std::mem::take(&mut is_first))..])?;
        }
    }
    out.write_all(if is_first { b"]" } else { b"\n  ]" })?;
    let coverage: Vec<&Coverage> = groups::coverage(outcome).collect();
    write_field(out, "coverage", &coverage)?;
    outcome.checklist.iter().try_for_each(|checklist| write_field(out, "checklist", checklist))?;
    write_field(out, "notices", &outcome.notices)?;
    write_field(out, "summary", &outcome.summary())?;
    out.write_all(b"\n}\n")
}

fn write_field(out: &mut dyn Write, name: &str, value: &impl Serialize) -> io::Result<()> {
    write!(out, ",\n  \"{name}\": {}", serde_json::to_string(value)?)
}

fn format_batch(diagnostics: &[Diagnostic], options: &Options) -> io::Result<Vec<u8>> {
    let mut text = Vec::with_capacity(diagnostics.len() * 640);
    let origin = |diagnostic: &Diagnostic| {
        (Arc::as_ptr(&diagnostic.reading), diagnostic.span.as_ref().map(|span| Arc::as_ptr(&span.file)))
    };
    for group in diagnostics.chunk_by(|a, b| origin(a) == origin(b)) {
        let path =
            group[0].span.as_ref().map(|span| relative_path(span.file.path(), &options.current_folder));
        let (server, path) = (serde_json::to_string(group[0].server())?, serde_json::to_string(&path)?);
        for diagnostic in group {
            format_finding(diagnostic, &server, &path, options, &mut text)?;
        }
    }
    Ok(text)
}

/// Written piece by piece: for a large catalog, a derived serializer took a tenth of the whole run.
/// `server` and `path` are JSON already.
fn format_finding(
    diagnostic: &Diagnostic,
    server: &str,
    path: &str,
    options: &Options,
    text: &mut Vec<u8>,
) -> serde_json::Result<()> {
    let (finding, (kind, name)) = (&diagnostic.finding, diagnostic.subject());
    raw(text, ",\n    {\"rule\":\"", finding.rule.id);
    raw(text, r#"","phase":""#, finding.rule.phase().as_str());
    raw(text, r#"","level":""#, finding.level.as_str());
    string(text, r#"","message":"#, &finding.message)?;
    match &finding.help {
        Some(help) => string(text, r#","help":"#, help)?,
        None => raw(text, r#","help":"#, "null"),
    }
    raw(text, r#","server":"#, server);
    raw(text, r#","subject":{"kind":""#, kind);
    string(text, r#"","name":"#, name)?;
    string(text, r#"},"pointer":"#, &mask_credentials(&finding.pointer))?;
    match diagnostic.location().map(|span| (span.start(), span.end())) {
        Some((start, end)) => {
            raw(text, r#","location":{"path":"#, path);
            value(text, r#","line":"#, &start.line)?;
            value(text, r#","column":"#, &start.column)?;
            value(text, r#","endLine":"#, &end.line)?;
            value(text, r#","endColumn":"#, &end.column)?;
            text.push(b'}');
        }
        None => raw(text, r#","location":"#, "null"),
    }
    let related = diagnostic.related().take(MAX_RELATED).map(|(span, message)| {
        let (path, start) = (relative_path(span.file.path(), &options.current_folder), span.start());
        Related { path, line: start.line, column: start.column, message }
    });
    value(text, r#","related":"#, &related.collect::<Vec<_>>())?;
    value(text, r#","fix":"#, &finding.fix)?;
    let evidence = diagnostic.evidence().map(|sent| Evidence {
        number: sent.number,
        request: masked(&sent.request),
        response: sent.response().map(masked),
        upstream: &sent.upstream,
        files: &sent.files,
    });
    value(text, r#","evidence":"#, &evidence.collect::<Vec<_>>())?;
    raw(text, r#","fingerprint":""#, diagnostic.fingerprint().as_str());
    text.extend_from_slice(b"\"}");
    Ok(())
}

/// For text of our own that needs no escapes.
#[inline(always)]
fn raw(text: &mut Vec<u8>, before: &str, own: &str) {
    text.extend_from_slice(before.as_bytes());
    text.extend_from_slice(own.as_bytes());
}

#[inline(always)]
fn string(text: &mut Vec<u8>, before: &str, string: &str) -> serde_json::Result<()> {
    let start = text.len();
    raw(text, before, "\"");
    raw(text, string, "\"");
    // With this padding, no slow loop is left for the last few bytes.
    let end = text.len();
    text.extend_from_slice(&[b'"'; 16]);
    let is_plain = plain_length(&text[start + before.len() + 1..], b'"') == string.len();
    text.truncate(if is_plain { end } else { start });
    if is_plain { Ok(()) } else { value(text, before, &string) }
}

#[inline(always)]
fn value(text: &mut Vec<u8>, before: &str, value: &impl Serialize) -> serde_json::Result<()> {
    text.extend_from_slice(before.as_bytes());
    serde_json::to_writer(text, value)
}

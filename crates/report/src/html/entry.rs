//! A server's part of the page: tool by tool, and finding by finding.

use std::io::{self, Write};

use toolvet_core::text::{count, mask_credentials, shorten};
use toolvet_core::{Diagnostic, Level, Origin, Part, Pointer, Span, Subject};

use super::exchange::{self, Samples};
use super::{MAX_NAME_CHARACTERS, status_name};
use crate::groups::{Entry, Server};
use crate::markup::{escaped, html_sentence};
use crate::{Options, Window, wording};

/// In a report with more findings than this, every tool starts folded.
const MAX_UNFOLDED: usize = 60;
const MAX_RELATED: usize = 3;

pub fn write_server(
    server: &Server,
    findings: usize,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let catalog = &server.reading.catalog;
    let origin = match catalog.origin {
        Origin::Saved => "file".into(),
        Origin::Source => "source code".into(),
        Origin::Live => format!("live server, protocol {}", catalog.revision),
    };
    let name = shorten(&catalog.name, MAX_NAME_CHARACTERS);
    writeln!(out, r#"<section class="server"><h2>{} <small>{origin}</small></h2>"#, escaped(&name))?;
    let samples = Samples::of(server.reading.transcript.as_ref());
    for entry in &server.entries {
        let status = entry.coverage.map_or("", |covered| status_name(covered.status));
        let open = if findings <= MAX_UNFOLDED && entry.gravest() > Some(Level::Info) { " open" } else { "" };
        write!(out, r#"<details class="entry" data-status="{status}"{open}>"#)?;
        write_summary(entry, status, out)?;
        entry.diagnostics.iter().try_for_each(|diagnostic| write_finding(diagnostic, options, out))?;
        write_effects(entry, server, options, out)?;
        write_checked(entry, &samples, out)?;
        writeln!(out, "</details>")?;
    }
    writeln!(out, "</section>")
}

fn write_summary(entry: &Entry, status: &str, out: &mut dyn Write) -> io::Result<()> {
    let name = shorten(entry.name, MAX_NAME_CHARACTERS);
    write!(out, r#"<summary><small>{}</small> <span class="name">{}</span>"#, entry.kind, escaped(&name))?;
    let mut tag = |class: &str, text: &str| write!(out, r#" <span class="tag {class}">{text}</span>"#);
    for same_level in entry.diagnostics.chunk_by(|a, b| a.finding.level == b.finding.level) {
        let level = same_level[0].finding.level.as_str();
        tag(level, &count(same_level.len(), level))?;
    }
    if entry.is_partial() {
        tag("skipped", "read in part")?;
    } else if entry.diagnostics.is_empty() {
        tag("clean", "no findings")?;
    }
    if !status.is_empty() {
        tag(&format!("status {status}"), status)?;
    }
    if let Some(effect) = entry.coverage.and_then(|covered| covered.effects.last()) {
        write!(out, " <small><code>{}</code></small>", escaped(effect))?;
    }
    writeln!(out, "</summary>")
}

/// What it did in the sandbox, beside the line that declares it.
fn write_effects(entry: &Entry, server: &Server, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let Some(covered) = entry.coverage.filter(|covered| !covered.effects.is_empty()) else { return Ok(()) };
    let is_it = |subject: &Subject| entry.subject.is_some_and(|own| std::ptr::eq(own, subject));
    let index = server.reading.catalog.subjects.iter().position(is_it);
    let span = server.reading.locate(index, &Pointer::ROOT, &Part::Value);
    let Some(span) = span.filter(|span| span.file.is_on_disk()) else { return Ok(()) };
    write!(out, r#"<div class="checked">"#)?;
    write_snippet(&span, &options.place(&span), &covered.effects.join(", "), out)?;
    write!(out, "</div>")
}

/// How far the checks of this entry went.
fn write_checked(entry: &Entry, samples: &Samples, out: &mut dyn Write) -> io::Result<()> {
    if entry.is_partial() {
        write!(
            out,
            r#"<p class="checked">Part of its definition could not be worked out, and was not checked.</p>"#
        )?;
    }
    match entry.coverage {
        Some(covered) => {
            write!(
                out,
                r#"<div class="checked"><p><b>probe</b> {}</p>"#,
                html_sentence(&wording::coverage(covered))
            )?;
            exchange::write_all(&samples.of_subject(covered), false, out)?;
            write!(out, "</div>")
        }
        None if entry.diagnostics.is_empty() => {
            write!(out, r#"<p class="checked">No rule has anything to report on its definition.</p>"#)
        }
        None => Ok(()),
    }
}

fn write_finding(diagnostic: &Diagnostic, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let finding = &diagnostic.finding;
    let (level, rule) = (finding.level.as_str(), finding.rule.id);
    write!(out, r#"<article class="{level}" data-level="{level}" data-rule="{rule}">"#)?;
    write!(out, r#"<p class="rule"><b>{level}</b> {rule}</p><h3>{}</h3>"#, html_sentence(&finding.message))?;
    let place = |span: &Span| match diagnostic.location() {
        Some(_) => options.place(span),
        None => String::new(),
    };
    if let Some(span) = &diagnostic.span {
        let place = Some(place(span)).filter(|place| !place.is_empty());
        write_snippet(
            span,
            place.as_deref().unwrap_or(&mask_credentials(&finding.pointer)),
            finding.label.as_deref().unwrap_or_default(),
            out,
        )?;
    }
    for (span, label) in diagnostic.related().take(MAX_RELATED) {
        write_snippet(&span, &place(&span), label, out)?;
    }
    exchange::write_all(&diagnostic.evidence().collect::<Vec<_>>(), true, out)?;
    let help = finding.help.as_deref().map(|help| ("help", help));
    let fix = finding.fix.as_ref().map(|fix| (wording::fix_kind(fix), &*fix.title));
    for (what, text) in help.into_iter().chain(fix) {
        write!(out, r#"<p class="note"><b>{what}</b> {}</p>"#, html_sentence(text))?;
    }
    writeln!(out, "</article>")
}

fn write_snippet(span: &Span, place: &str, label: &str, out: &mut dyn Write) -> io::Result<()> {
    let Window { text, marked, .. } = Window::around(span);
    write!(
        out,
        "<figure><figcaption>{} <i>{}</i></figcaption><pre>{}<mark>{}</mark>{}</pre></figure>",
        escaped(place),
        html_sentence(label),
        escaped(text[..marked.start].trim_start()),
        escaped(&text[marked.clone()]),
        escaped(&text[marked.end..]),
    )
}

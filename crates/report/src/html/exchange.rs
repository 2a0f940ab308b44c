//! Requests and replies, side by side.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use toolvet_core::text::{mask_credentials, shorten};
use toolvet_core::transcript::{Coverage, Exchange, Status};
use toolvet_core::{Json, SubjectKind, Transcript};

use crate::markup::{escaped, escaped_lines};
use crate::wording;

const MAX_EXCHANGES: usize = 12;
const FAILED_SAMPLES: usize = 3;
const MAX_CHARACTERS: usize = 4_000;

/// The exchanges of a probe, by what they were about.
pub struct Samples<'a>(FxHashMap<(SubjectKind, &'a str), Vec<&'a Exchange>>);

impl<'a> Samples<'a> {
    pub fn of(transcript: Option<&'a Transcript>) -> Self {
        let mut by_subject = FxHashMap::<_, Vec<_>>::default();
        for exchange in transcript.iter().flat_map(|transcript| &transcript.exchanges) {
            if let Some(subject) = &exchange.subject {
                by_subject.entry((subject.kind, &*subject.name)).or_default().push(exchange);
            }
        }
        Self(by_subject)
    }

    /// The first call that worked or, where none did, the last few tries.
    pub fn of_subject(&self, covered: &'a Coverage) -> Vec<&'a Exchange> {
        let all = self.0.get(&(covered.kind, &*covered.name)).map_or(&[][..], Vec::as_slice);
        let works = |exchange: &&Exchange| {
            exchange
                .result()
                .is_some_and(|result| result.get("isError").and_then(Json::as_bool) != Some(true))
        };
        match covered.status {
            Status::Ok => all.iter().copied().find(works).into_iter().collect(),
            Status::Traced => all.iter().copied().find(|call| call.is_staged()).into_iter().collect(),
            _ => all[all.len().saturating_sub(FAILED_SAMPLES)..].to_vec(),
        }
    }
}

/// A sequence ends with the exchange that shows the fault, so the last ones are kept.
pub fn write_all(exchanges: &[&Exchange], unfold_last: bool, out: &mut dyn Write) -> io::Result<()> {
    let left_out = exchanges.len().saturating_sub(MAX_EXCHANGES);
    if left_out > 0 {
        write!(out, r#"<p class="note">The JSON report has the {left_out} before these.</p>"#)?;
    }
    let mut shown = exchanges.iter().zip(1..).skip(left_out);
    shown
        .try_for_each(|(exchange, position)| write(exchange, unfold_last && position == exchanges.len(), out))
}

fn conduct(exchange: &Exchange) -> String {
    let requests = exchange.upstream.iter().map(|request| {
        let body = request.body.as_ref().map(|body| format!("\n{:#}", wording::masked(body)));
        let status = request.status.map_or("no answer".into(), |status| format!("made-up {status}"));
        format!("{} {}{}\n→ {status}", request.method, request.url, body.unwrap_or_default())
    });
    requests.chain(exchange.files.iter().map(ToString::to_string)).collect::<Vec<_>>().join("\n")
}

fn write(exchange: &Exchange, is_open: bool, out: &mut dyn Write) -> io::Result<()> {
    let request = wording::params(exchange).map(|params| format!("{params:#}")).unwrap_or_default();
    let reply = match (exchange.result(), exchange.error()) {
        (Some(result), None) => format!("{result:#}"),
        (None, Some(error)) => format!("error {error:#}"),
        _ => wording::reply(exchange),
    };
    write!(
        out,
        r#"<details class="exchange"{}><summary>#{} <code>{}</code> <small>{:.0} ms</small></summary><div>"#,
        if is_open { " open" } else { "" },
        exchange.number,
        escaped(exchange.method()),
        exchange.elapsed_ms,
    )?;
    let stderr = exchange.stderr.clone().filter(|text| !text.is_empty()).map(|text| ("standard error", text));
    let conduct =
        Some(conduct(exchange)).filter(|text| !text.is_empty()).map(|text| ("in the sandbox", text));
    let parts = [("request", request)].into_iter().chain(conduct).chain([("reply", reply)]).chain(stderr);
    for (caption, text) in parts {
        let text = mask_credentials(&text);
        let text = shorten(&text, MAX_CHARACTERS);
        write!(
            out,
            "<figure><figcaption>{caption}</figcaption><pre>{}</pre></figure>",
            escaped_lines(&text)
        )?;
    }
    write!(out, "</div></details>")
}

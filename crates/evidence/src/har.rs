//! HAR 1.2. A message over stdio is shown as a POST, so that any viewer can open it.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use toolvet_core::masking::Masker;
use toolvet_core::text::{Secrecy, secrecy};
use toolvet_core::transcript::{Exchange, Http, Reply, Upstream, placeholder};
use toolvet_core::{Json, Transcript};

/// JSON in a string in JSON is followed this deep.
const MAX_NESTED_TEXTS: usize = 3;

pub fn har(transcript: &Transcript) -> Value {
    let started = transcript.header.started.parse().unwrap_or(Timestamp::UNIX_EPOCH);
    let mut masker = Masker::default();
    let listings = transcript.exchanges.iter().filter(|exchange| exchange.subject.is_none());
    listings.filter_map(Exchange::result).for_each(|result| masker.learn(result));
    let entries: Vec<Value> = transcript
        .exchanges
        .iter()
        .flat_map(|exchange| with_conduct(entry(exchange, started, transcript, &masker), exchange, &masker))
        .collect();
    let creator = json!({ "name": "toolvet", "version": env!("CARGO_PKG_VERSION") });
    json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } })
}

fn entry(exchange: &Exchange, run_started: Timestamp, transcript: &Transcript, masker: &Masker) -> Value {
    let body = |message: &Json| masked(message.clone(), masker).to_string();
    let part = |value: Value| masked(value.into(), masker);
    let offset = SignedDuration::try_from_secs_f64(exchange.started_ms / 1000.0).unwrap_or_default();
    let status = if exchange.response().is_some() { 200 } else { 0 };
    let stand_in = Http { url: format!("mcp://server/{}", exchange.number), status, ..Http::default() };
    let http = exchange.http.as_ref().unwrap_or(&stand_in);
    let (sent, received) = (body(&exchange.request), exchange.response().map(body).unwrap_or_default());
    let label = http.response_header("content-type").unwrap_or("application/json");
    let is_stream = label.to_ascii_lowercase().starts_with("text/event-stream") && !received.is_empty();
    let received = if is_stream { format!("event: message\ndata: {received}\n\n") } else { received };
    let problem = match &exchange.reply {
        Reply::Message(_) => "",
        Reply::Silence => "no reply in time",
        Reply::Lost(why) | Reply::Unreadable(why) | Reply::Unsent(why) => why,
    };
    let name = exchange.subject.as_ref().map_or("", |subject| &subject.name);
    let events: Vec<_> = transcript.events_during(exchange.number).map(|event| &event.observation).collect();
    json!({
        "comment": format!("#{} {} {name}", exchange.number, exchange.method()).trim_end(),
        "startedDateTime": format!("{:.3}", run_started.checked_add(offset).unwrap_or(run_started)),
        "time": exchange.elapsed_ms,
        "request": {
            "method": "POST", "url": http.url, "httpVersion": "HTTP/1.1",
            "cookies": [], "headers": part(headers(&http.request_headers)), "queryString": [],
            "headersSize": -1, "bodySize": sent.len(),
            "postData": { "mimeType": "application/json", "text": sent },
        },
        "response": {
            "status": http.status, "statusText": part(json!(problem)), "httpVersion": "HTTP/1.1",
            "cookies": [], "headers": part(headers(&http.response_headers)), "redirectURL": "",
            "headersSize": -1, "bodySize": -1,
            "content": { "size": received.len(), "mimeType": part(json!(label)), "text": received },
        },
        "cache": {},
        "timings": { "send": 0, "wait": exchange.elapsed_ms, "receive": 0 },
        "_number": exchange.number,
        "_intent": part(json!(exchange.intent)),
        "_interleaved": part(json!(exchange.interleaved)),
        "_events": part(json!(events)),
    })
}

fn headers(pairs: &[(String, String)]) -> Value {
    pairs.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

/// The session has hidden the secrets that it knew. This hides what the server itself handed out.
fn masked(mut message: Json, masker: &Masker) -> Value {
    masker.mask(&mut message);
    let mut value = message.to_value();
    mask(&mut value, MAX_NESTED_TEXTS);
    value
}

/// Says whether anything was hidden.
fn mask(value: &mut Value, nested_texts: usize) -> bool {
    let mut changed = false;
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| changed |= mask(item, nested_texts)),
        Value::Object(members) => {
            for (key, member) in members {
                if member.is_string() && secrecy(key) >= Secrecy::Likely {
                    (*member, changed) = (placeholder(key).into(), true);
                } else {
                    changed |= mask(member, nested_texts);
                }
            }
        }
        Value::String(text) if nested_texts > 0 && text.starts_with(['{', '[']) => {
            if let Ok(mut inner) = serde_json::from_str(text)
                && mask(&mut inner, nested_texts - 1)
            {
                (*text, changed) = (inner.to_string(), true);
            }
        }
        _ => {}
    }
    changed
}

/// An exchange's entry, and one for each request that it led to in the sandbox.
fn with_conduct(mut entry: Value, exchange: &Exchange, masker: &Masker) -> Vec<Value> {
    let sent = |request: &Upstream| {
        let body = request.body.as_ref();
        let text =
            body.map(|body| body.as_str().map_or_else(|| body.to_string(), String::from)).unwrap_or_default();
        let kind =
            request.headers.iter().find(|(name, _)| name == "content-type").map_or("", |(_, kind)| kind);
        let query: Vec<_> = request.query().collect();
        let entry = json!({
            "comment": format!("#{} led to this request, which toolvet answered", exchange.number),
            "startedDateTime": entry["startedDateTime"], "time": 0,
            "request": {
                "method": request.method, "url": request.url, "httpVersion": "HTTP/1.1",
                "cookies": [], "headers": headers(&request.headers), "queryString": headers(&query),
                "headersSize": -1, "bodySize": -1, "postData": { "mimeType": kind, "text": text },
            },
            "response": {
                "status": request.status.unwrap_or(0), "statusText": "made up", "httpVersion": "HTTP/1.1",
                "cookies": [], "headers": [], "redirectURL": "", "headersSize": -1, "bodySize": -1,
                "content": { "size": 0, "mimeType": "application/json" },
            },
            "cache": {},
            "timings": { "send": 0, "wait": 0, "receive": 0 },
            "_causedBy": exchange.number,
        });
        masked(entry.into(), masker)
    };
    let requests: Vec<Value> = exchange.requests().map(sent).collect();
    if !exchange.files.is_empty() {
        entry["_files"] = json!(exchange.files);
    }
    [entry].into_iter().chain(requests).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_streamed_reply_is_an_event() {
        let response_headers = vec![("content-type".into(), "text/event-stream".into())];
        let http = Some(Http { response_headers, ..Http::default() });
        let exchange = Exchange { http, reply: Reply::Message(Json::empty_object()), ..Exchange::default() };
        let log = har(&Transcript { exchanges: vec![exchange], ..Transcript::default() });
        let content = &log["log"]["entries"][0]["response"]["content"];
        assert_eq!(
            [&content["mimeType"], &content["text"]],
            ["text/event-stream", "event: message\ndata: {}\n\n"]
        );
    }

    #[test]
    fn credentials_are_hidden_by_their_place() {
        let message =
            json!({ "text": r#"{"access_token": "a"}"#, "other": "{ }", "password": { "type": "string" } });
        let expected = json!({ "text": r#"{"access_token":"__redacted_access_token__"}"#, "other": "{ }", "password": { "type": "string" } });
        assert_eq!(masked(message.into(), &Masker::default()), expected);
    }
}

//! What the gateway does in the sandbox: it writes each request down, and makes up the reply.

use std::sync::Arc;

use hyper::body::Bytes;
use hyper::{Method, Request, StatusCode};
use tokio::net::TcpListener;
use toolvet_core::Json;
use toolvet_core::text::{Secrecy, code, mask_credentials, percent_decode, secrecy, shorten};
use toolvet_core::transcript::{Observation, Upstream, UpstreamFault, placeholder};
use url::Url;

use super::gateway::{Gateway, Reply, fail, reply};
use super::hosts::Target;
use super::{names, replies};
use crate::sandbox::Sockets;
use crate::secrets::Secrets;

/// Past this many in one call, a handler is paging or polling for what no made-up reply will bring.
const MAX_REQUESTS: usize = 30;
const MAX_TEXT_BYTES: usize = 8 * 1024;
const MAX_READ_BYTES: usize = 1024 * 1024;
/// Clients send these whatever the call was.
const ROUTINE_HEADERS: [&str; 9] = [
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "cookie",
    "host",
    "sec-fetch-mode",
    "transfer-encoding",
    "user-agent",
];

impl Gateway {
    pub fn serve_sandbox(self: &Arc<Self>, Sockets { names, web }: Sockets) {
        self.spawn(names::serve(names, self.log.clone()));
        web.into_iter().for_each(|listener| self.spawn(Arc::clone(self).accept(listener)));
    }

    /// Serves a port at which the server has just been refused.
    pub fn serve_tried_port(self: &Arc<Self>, listener: TcpListener) {
        if let Ok(address) = listener.local_addr() {
            self.note_connection(&self.target_at(address));
        }
        self.log.state().has_new_port = true;
        self.spawn(Arc::clone(self).accept(listener));
    }

    pub async fn stand_in(
        &self,
        request: &Request<Bytes>,
        url: String,
        parsed: &Url,
        fault: Option<UpstreamFault>,
    ) -> Reply {
        let mut seen = written_down(request, url);
        let is_sign_in = request.method() == Method::POST && replies::is_sign_in(parsed);
        let made_up = {
            let mut state = self.log.state();
            // A failed sign-in says nothing about the tool, and spoils the calls after it.
            let fault = fault.filter(|_| !is_sign_in);
            let fault = fault.or((state.upstream.len() >= MAX_REQUESTS).then_some(UpstreamFault::NotFound));
            let made_up = fault.map_or_else(|| Ok(state.replies.to(request.method(), parsed)), Err);
            seen.status = fault.map_or(Some(200), UpstreamFault::status);
            if state.upstream.len() <= MAX_REQUESTS {
                state.upstream.push(seen);
            }
            made_up
        };
        match made_up {
            Ok(body) => reply(StatusCode::OK, "application/json", body.to_string()),
            Err(fault) => fail(fault).await,
        }
    }

    /// A connection that brought no request. Whatever comes of the call is then toolvet's doing.
    pub fn note_connection(&self, Target { host, port }: &Target) {
        let mut state = self.log.state();
        let connection = Upstream::connection(host, *port);
        if self.stands_in && state.upstream.len() < MAX_REQUESTS && !state.upstream.contains(&connection) {
            state.upstream.push(connection);
        }
    }

    pub fn note_other_protocol(&self, target: &Target) {
        if self.stands_in {
            self.note_once(target, "with another protocol than HTTP/1.1, as for a database, which the sandbox cannot stand in for");
        }
    }

    pub fn note_distrust(&self, target: &Target) {
        self.note_once(target, "but does not trust toolvet's certificate, which it is given in `SSL_CERT_FILE` and `NODE_EXTRA_CA_CERTS`");
    }

    fn note_once(&self, target: &Target, how: &'static str) {
        self.note_connection(target);
        if self.log.state().noted.insert(how) {
            let place = format!("{}:{}", target.host, target.port);
            let text =
                format!("the server connects to {} {how}; what needs that went unchecked", code(&place));
            self.log.record(Observation::Notice { text });
        }
    }
}

fn written_down(request: &Request<Bytes>, url: String) -> Upstream {
    let headers = request.headers().iter().filter(|(name, _)| !ROUTINE_HEADERS.contains(&name.as_str()));
    let headers: Vec<(String, String)> = headers
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()))
        .collect();
    let is_form =
        headers.iter().any(|(name, value)| name == "content-type" && value.contains("form-urlencoded"));
    let bytes = &request.body()[..request.body().len().min(MAX_READ_BYTES)];
    let body = (!bytes.is_empty()).then(|| match serde_json::from_slice(bytes) {
        Ok(json) => json,
        Err(_) if is_form => Json::object(
            url::form_urlencoded::parse(bytes).map(|(key, value)| (key.into_owned(), value.as_ref().into())),
        ),
        Err(_) => String::from_utf8_lossy(bytes).as_ref().into(),
    });
    Upstream { method: request.method().to_string(), url, headers, body, ..Upstream::default() }
}

/// Hides the secrets that toolvet knows and, by their names, those that the server read from a file.
/// `call` is the request that was open: what toolvet itself sent is no secret.
pub(super) fn make_fit_to_keep(request: &mut Upstream, call: &str, secrets: &Secrets) {
    let hide = |name: &str, value: &str| {
        let is_named_so = secrecy(name) != Secrecy::None;
        match secrets.redact(value) {
            redacted if redacted != value => redacted.into_owned(),
            _ if is_named_so && !call.contains(&*percent_decode(value)) => placeholder(name),
            _ => mask_credentials(value).into_owned(),
        }
    };
    let scheme = request.url.split_inclusive("://").next().unwrap_or_default();
    // A secret may be the whole start of the URL.
    let url = format!("{scheme}{}", secrets.redact(&request.url).trim_start_matches(scheme));
    request.url = match url.split_once('?') {
        Some((path, query)) => {
            let pair = |pair: &str| {
                pair.split_once('=')
                    .map_or(pair.into(), |(name, value)| format!("{name}={}", hide(name, value)))
            };
            format!("{}?{}", hide("", path), query.split('&').map(pair).collect::<Vec<_>>().join("&"))
        }
        None => hide("", &url),
    };
    for (name, value) in &mut request.headers {
        *value = shorten(&hide(name, value), MAX_TEXT_BYTES).into();
    }
    request.body = request.body.take().map(|mut body| {
        secrets.redact_json(&mut body);
        hidden("", &body, &hide)
    });
    let body = request.body.as_ref().map(Json::to_string).unwrap_or_default();
    if body.len().max(request.url.len()) > MAX_TEXT_BYTES {
        request.url = shorten(&request.url, MAX_TEXT_BYTES).into();
        request.body = request.body.take().map(|_| shorten(&body, MAX_TEXT_BYTES).as_ref().into());
        request.is_cut = true;
    }
}

fn hidden(name: &str, value: &Json, hide: &impl Fn(&str, &str) -> String) -> Json {
    match (value.as_str(), value.as_array()) {
        (Some(text), _) => hide(name, text).into(),
        (_, Some(items)) => Json::array(items.iter().map(|item| hidden(name, item, hide))),
        _ if value.is_object() => {
            Json::object(value.members().iter().map(|it| (it.key.clone(), hidden(&it.key, &it.value, hide))))
        }
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_that_the_server_found_itself_is_hidden() {
        let request =
            Request::post("/").header("x-api-key", "from-a-file").header("authorization", "Basic x");
        let request =
            request.body(Bytes::from(r#"{"auth": {"password": "from-a-file"}, "token": "ours"}"#)).unwrap();
        let mut seen = written_down(&request, "https://a.invalid/?access_token=from-a-file&q=1".into());
        make_fit_to_keep(&mut seen, r#"{"page": "ours"}"#, &Secrets::default());
        let kept = serde_json::to_string(&seen).unwrap();
        assert!(!kept.contains("from-a-file") && !kept.contains("Basic"), "{kept}");
        assert!(kept.contains("ours") && kept.contains("&q=1"), "{kept}");
    }
}

//! Finds out which era of the protocol a server speaks, and opens the conversation.

use std::time::Duration;

use toolvet_core::text::{code, list, shorten};
use toolvet_core::transcript::{Exchange, Flaw, Outlet, ProtocolCheck, Reply, Transport};
use toolvet_core::{Json, Revision};

use super::exchange::client_info;
use super::headers::VERSION_HEADER;
use super::{Request, Session, State};
use crate::link::{Http, Link, Stdio};
use crate::{Endpoint, Error};

pub(super) const DISCOVER: &str = "server/discover";
const NEWEST_LEGACY: Revision = Revision::V2025_11_25;
const HEADER_MISMATCH: i64 = -32020;
const MISSING_CAPABILITY: i64 = -32021;
const UNSUPPORTED_VERSION: i64 = -32022;
/// After this much silence, a server is taken for an older one that ignores what it does not know.
const ERA_PATIENCE: Duration = Duration::from_secs(5);
const LIVENESS_PATIENCE: Duration = Duration::from_secs(2);

impl Session {
    pub(super) async fn negotiate(&mut self) -> Result<(), Error> {
        let outcome =
            if self.options.revision.is_some() { self.reconnect().await } else { self.find_era().await };
        let Some(refused) = self.transcript().exchanges.last().filter(|_| outcome.is_err()) else {
            return outcome;
        };
        let may_be_sse = match (&refused.reply, &refused.http) {
            (Reply::Unreadable(_), Some(_)) => true,
            (Reply::Message(_), Some(http)) => matches!(http.status, 400 | 404 | 405),
            _ => false,
        };
        if !may_be_sse || self.revision.is_stateless() {
            return outcome;
        }
        self.recorder.transcript.header.transport = Transport::Sse;
        // Unless the stream opens or asks for credentials, the first failure says more.
        self.reconnect().await.or_else(|error| if self.obstacle.is_some() { Err(error) } else { outcome })
    }

    pub(super) fn open_link(&mut self) -> Result<(), Error> {
        self.drop_link();
        self.recent_notifications = 0;
        self.link = Some(match &self.endpoint {
            Endpoint::Stdio(server) => {
                Link::Stdio(Stdio::start(server, self.watch.scanner(Outlet::Stderr))?.into())
            }
            Endpoint::Http(server) => Link::Http(
                Http::new(server, self.transcript().header.transport, !self.revision.is_stateless())?.into(),
            ),
        });
        if let Some(token) = self.token.take() {
            self.use_token(token);
        }
        Ok(())
    }

    async fn find_era(&mut self) -> Result<(), Error> {
        self.open_link()?;
        let is_stdio = matches!(self.link, Some(Link::Stdio(_)));
        let timeout = is_stdio.then(|| ERA_PATIENCE.min(self.options.timeout / 2));
        let probe =
            self.exchange(Request { timeout, ..Request::protocol(ProtocolCheck::Era, DISCOVER, None) }).await;
        // An HTTP server answers every request in some way.
        if !is_stdio && matches!(probe.reply, Reply::Silence | Reply::Unsent(_)) {
            return Err(self.failure(&probe));
        }
        // Only a modern server sends these, so `initialize` would only hide the cause.
        if matches!(probe.error_code(), Some(HEADER_MISMATCH | MISSING_CAPABILITY)) {
            let needed = probe.error().and_then(|error| error.pointer("/data/requiredCapabilities"));
            let needed = needed.map(Json::to_string).unwrap_or_default();
            return Err(self
                .failure(&probe)
                .quote("it needs a client that declares", &shorten(&needed, 300)));
        }
        let offered = probe.response().and_then(offered_versions);
        if let Some(offered) = &offered {
            self.revision = newest_known(offered)?;
            if self.revision.is_stateless() {
                return self.accept(&probe).await;
            }
        } else {
            self.revision = NEWEST_LEGACY;
        }
        // Some older servers exit on a method that they do not know, and some log it and hang.
        if !is_stdio || self.link.is_none() || probe.stderr.is_some_and(|stderr| stderr.contains(DISCOVER)) {
            return self.reconnect().await;
        }
        let outcome = self.shake_hands().await;
        if self.was_slow_but_modern() {
            self.revision = Revision::default();
            return self.restart().await;
        }
        // Others survive it only until the next message.
        let has_exited = self.transcript().exchanges.last().is_some_and(Exchange::is_lost);
        if outcome.is_err() && has_exited { self.reconnect().await } else { outcome }
    }

    /// Whether the answer to `server/discover` came after all, while `initialize` was waiting.
    fn was_slow_but_modern(&self) -> bool {
        let late = self.transcript().exchanges.last().into_iter().flat_map(|last| &last.interleaved);
        late.filter_map(offered_versions).any(|offered| offered.contains(&Revision::default().as_str()))
    }

    /// Opens a new link in the revision that is already settled.
    pub(super) async fn reconnect(&mut self) -> Result<(), Error> {
        self.open_link()?;
        self.shake_hands().await
    }

    pub(super) async fn shake_hands(&mut self) -> Result<(), Error> {
        let request = if self.revision.is_stateless() {
            Request::protocol(ProtocolCheck::Handshake, DISCOVER, None)
        } else {
            let version = ("protocolVersion", self.revision.as_str().into());
            let params = Json::object([
                version,
                ("capabilities", Json::empty_object()),
                ("clientInfo", client_info()),
            ]);
            Request::protocol(ProtocolCheck::Handshake, "initialize", Some(params))
        };
        let exchange = self.exchange(request).await;
        self.accept(&exchange).await
    }

    async fn accept(&mut self, exchange: &Exchange) -> Result<(), Error> {
        let Some(result) = exchange.result().filter(|result| result.is_object()) else {
            return Err(self.failure(exchange));
        };
        if !self.revision.is_stateless() {
            // A revision that does not exist is read as the last one before it; a rule reports it.
            let answered = result.get_str("protocolVersion").unwrap_or(self.revision.as_str());
            let before = Revision::ALL.into_iter().rfind(|known| known.as_str() <= answered);
            self.revision = before.unwrap_or(Revision::V2024_11_05).min(NEWEST_LEGACY);
            if let Some(wanted) = self.options.revision.filter(|wanted| *wanted != self.revision) {
                let message =
                    format!("the server does not speak revision {wanted}; it offers {}", code(answered));
                return Err(
                    Error::new(message).advise("leave out `--protocol` to use the server's own choice")
                );
            }
            if let Some(Link::Http(http)) = &mut self.link {
                http.set_header(VERSION_HEADER, answered);
            }
            self.notify("notifications/initialized", None).await?;
            if let Some(Link::Http(http)) = &mut self.link {
                http.listen();
            }
        }
        self.server = result.clone();
        self.state = State::Ready;
        Ok(())
    }

    /// Any reply shows that it is not stuck.
    pub(super) async fn check_liveness(&mut self) {
        let timeout = Some(LIVENESS_PATIENCE.min(self.options.timeout));
        let request = Request::protocol(ProtocolCheck::Liveness, self.harmless_method(), None);
        self.exchange(Request { timeout, ..request }).await;
        if self.state != State::Ready {
            self.drop_link();
        }
    }

    pub(super) fn harmless_method(&self) -> &'static str {
        if self.revision.is_stateless() { DISCOVER } else { "ping" }
    }

    /// Explains a request that toolvet cannot do without.
    pub(super) fn failure(&self, exchange: &Exchange) -> Error {
        let method = exchange.method();
        let error = match &exchange.reply {
            Reply::Silence => {
                let seconds = self.options.timeout.as_secs_f64();
                Error::new(format!("the server did not answer `{method}` within {seconds} s"))
                    .advise("check that it serves MCP on this transport, or give it longer with `--timeout`")
            }
            Reply::Lost(how) => Error::new(format!("the server {how} before it answered `{method}`")).advise(
                match &self.endpoint {
                    Endpoint::Stdio(server) if !server.inherit_env => {
                        "check the command; if the server needs a variable, pass it with `--env NAME`"
                    }
                    Endpoint::Stdio(_) => "check that the command runs in a terminal",
                    Endpoint::Http(_) => {
                        "check the server's log, and whether its URL should start with http:// or https://"
                    }
                },
            ),
            Reply::Unreadable(what) if exchange.http.is_some() && self.state == State::Down => {
                Error::new(format!("the server {what}")).advise(
                    "check that the URL is its MCP endpoint, which often ends in `/mcp`, and any credentials",
                )
            }
            Reply::Unreadable(what) => Error::new(format!("asked for `{method}`, the server {what}")),
            Reply::Unsent(why) => self.obstacle.clone().unwrap_or_else(|| Error::new(why)),
            Reply::Message(message) => match (message.get("error"), self.options.revision) {
                (Some(error), Some(pinned))
                    if exchange.protocol_check() == Some(ProtocolCheck::Handshake) =>
                {
                    Error::new(format!("the server refused revision {pinned}: {}", describe(error)))
                        .advise("leave out `--protocol` to use the server's own choice")
                }
                (Some(error), _) => Error::new(format!("the server refused `{method}`: {}", describe(error))),
                (None, _) => Error::new(format!("the server's answer to `{method}` is not a valid result"))
                    .quote("it sent", &shorten(&message.to_string(), 300)),
            },
        };
        let recent = self.transcript().exchanges.iter().rev().take(2).find(|recent| !recent.flaws.is_empty());
        let noise = recent.iter().flat_map(|recent| &recent.flaws).filter_map(Flaw::noise);
        error
            .quote("it wrote this, which is not JSON-RPC", &noise.take(5).collect::<Vec<_>>().join("\n"))
            .quote("it was watched", &self.transcript().egress_notice().unwrap_or_default())
            .quote("the end of its stderr", exchange.stderr.as_deref().unwrap_or_default())
    }
}

fn describe(error: &Json) -> String {
    match (error.get_str("message"), error.get("code")) {
        (Some(message), Some(number)) => {
            format!("{} (code {})", shorten(message, 300), shorten(&number.to_string(), 20))
        }
        _ => shorten(&error.to_string(), 300).into(),
    }
}

/// The revisions that a modern server names in its answer to `server/discover`.
fn offered_versions(response: &Json) -> Option<Vec<&str>> {
    let refused = response.pointer("/error/code").and_then(Json::as_i64) == Some(UNSUPPORTED_VERSION);
    let versions =
        response.pointer(if refused { "/error/data/supported" } else { "/result/supportedVersions" })?;
    Some(versions.items().iter().filter_map(Json::as_str).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}

fn newest_known(offered: &[&str]) -> Result<Revision, Error> {
    offered.iter().filter_map(|version| version.parse().ok()).max().ok_or_else(|| {
        let offered = list(offered.iter().map(|version| code(version)), "and");
        Error::new(format!("the server speaks only {offered}, which this toolvet does not know"))
            .advise("update toolvet")
    })
}

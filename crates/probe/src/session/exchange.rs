//! Writes one request, sends it, and deals with what that does to the connection.

use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep_until, timeout};
use toolvet_core::Json;
use toolvet_core::text::{mask_credentials, shorten};
use toolvet_core::transcript::{Exchange, Observation, Reply};

use super::{Request, Session, State, frame};
use crate::Error;
use crate::link::{Link, Outgoing, Receipt};

pub(super) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub(super) const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
const CLIENT_KEY: &str = "io.modelcontextprotocol/clientInfo";
const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";
const METHODS_WITH_PROGRESS: [&str; 3] = ["tools/call", "resources/read", "prompts/get"];
const STDERR_LINES: usize = 15;
const STDERR_LINE_CHARACTERS: usize = 240;
/// Keeps a deadline within what a clock can hold.
const MAX_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);
/// For an HTTP server to accept a message that needs no reply.
const TELL_PATIENCE: Duration = Duration::from_secs(3);

pub(super) fn client_info() -> Json {
    json!({ "name": "toolvet", "version": env!("CARGO_PKG_VERSION") }).into()
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

fn message(id: Option<Json>, method: &str, params: Option<Json>) -> Json {
    let members =
        [("jsonrpc", Some("2.0".into())), ("id", id), ("method", Some(method.into())), ("params", params)];
    Json::object(members.into_iter().filter_map(|(key, value)| Some((key, value?))))
}

impl Session {
    pub(super) async fn exchange(&mut self, request: Request) -> Exchange {
        let limit = request.timeout.unwrap_or(self.options.timeout);
        let exchange = self.draft(request);
        self.perform(exchange, limit, None).await
    }

    /// Numbers a request and writes it as this revision wants it. Its id is its number.
    pub(super) fn draft(&mut self, request: Request) -> Exchange {
        self.last_number += 1;
        let id = Json::from(i64::from(self.last_number));
        let mut meta = Vec::new();
        if METHODS_WITH_PROGRESS.contains(&request.method.as_str()) {
            meta.push(("progressToken", id.clone()));
        }
        if self.revision.is_stateless() {
            meta.push((VERSION_KEY, self.revision.as_str().into()));
            meta.extend([(CLIENT_KEY, client_info()), (CAPABILITIES_KEY, self.capabilities())]);
        }
        let mut params = request.params;
        if !meta.is_empty() {
            let params = params.get_or_insert_with(Json::empty_object);
            let mut merged = params.remove("_meta").unwrap_or_else(Json::empty_object);
            meta.into_iter().for_each(|(key, value)| merged.set(key, value));
            params.set("_meta", merged);
        }
        let mut message = message(Some(id), &request.method, params);
        self.secrets.redact_json(&mut message);
        Exchange {
            number: self.last_number,
            subject: request.subject,
            intent: request.intent,
            request: message,
            escape_non_ascii: request.escape_non_ascii,
            reissues: request.reissues,
            started_ms: milliseconds(self.started.elapsed()),
            ..Exchange::default()
        }
    }

    /// Tasks are all that toolvet declares, and only to a server that has them.
    fn capabilities(&self) -> Json {
        let extensions = self.server.pointer("/capabilities/extensions");
        match extensions.and_then(|extensions| extensions.get(TASKS_EXTENSION)) {
            Some(_) => json!({ "extensions": { TASKS_EXTENSION: {} } }).into(),
            None => Json::empty_object(),
        }
    }

    /// `header` takes the place of the one that the request would have.
    pub(super) async fn perform(
        &mut self,
        mut exchange: Exchange,
        limit: Duration,
        header: Option<(&str, &str)>,
    ) -> Exchange {
        let was_up = self.state != State::Down;
        if was_up {
            // Stays so if this future is dropped.
            self.state = State::Doubtful;
        }
        for attempt in 0.. {
            self.attempt(&mut exchange, limit, header).await;
            if !self.recover(&mut exchange, attempt).await {
                break;
            }
        }
        self.watch.settle().await;
        if exchange.response().is_none() {
            exchange.stderr = self.end_of_stderr();
        }
        match exchange.reply {
            Reply::Silence if was_up => self.cancel(&exchange).await,
            Reply::Lost(_) => self.drop_link(),
            _ if self.state == State::Doubtful => self.state = State::Ready,
            _ => {}
        }
        self.finish(exchange)
    }

    /// Waits until the next message may be sent, and gives that time.
    async fn take_turn(&mut self) -> Instant {
        if self.next_send > Instant::now() {
            sleep_until(self.next_send).await;
        }
        let sent = Instant::now();
        let gap = self.options.rps.and_then(|rps| Duration::try_from_secs_f64(rps.recip()).ok());
        self.next_send = sent + gap.unwrap_or_default().min(MAX_WAIT);
        sent
    }

    async fn attempt(&mut self, exchange: &mut Exchange, limit: Duration, header: Option<(&str, &str)>) {
        let sent = self.take_turn().await;
        let mut message = exchange.request.clone();
        self.recorder.masker.restore(&mut message);
        self.secrets.fill_json(&mut message);
        let mut headers = self.mirrors.headers(&message);
        headers.extend(header.map(|(name, value)| (name.into(), value.into())));
        let body = frame::encode(&message, exchange.escape_non_ascii);
        self.watch.begin(exchange.number, &body);
        if let Some(link) = &mut self.link {
            link.send(Outgoing { body, headers });
        }
        (exchange.http, exchange.flaws, self.obstacle) = (None, Vec::new(), None);
        exchange.interleaved.append(&mut self.answers_to_notifications);
        let stuck = self.watch.stuck_on_made_up_replies(exchange);
        exchange.reply = tokio::select! {
            reply = self.receive(exchange, sent + limit.min(MAX_WAIT)) => reply,
            () = stuck => Reply::Silence,
        };
        exchange.started_ms = milliseconds(sent - self.started);
        exchange.elapsed_ms = milliseconds(sent.elapsed());
    }

    pub(super) fn finish(&mut self, mut exchange: Exchange) -> Exchange {
        self.watch.add_conduct(&mut exchange, &self.secrets);
        self.recorder.exchange(exchange.clone());
        self.record_watched();
        exchange
    }

    /// From revision 2026-07-28, closing an HTTP response is what cancels its request.
    async fn cancel(&mut self, exchange: &Exchange) {
        if let Some(Link::Http(http)) = &mut self.link {
            http.abandon();
            if self.revision.is_stateless() {
                return;
            }
        }
        // Only `tasks/cancel` may cancel a task, and this one has no id yet.
        if exchange.request.pointer("/params/task").is_none() {
            let params = json!({ "requestId": exchange.number, "reason": "toolvet's time limit passed" });
            // The next request meets whatever turned this away.
            let _ = self.notify("notifications/cancelled", Some(params.into())).await;
        }
    }

    /// Paced, and sent again after a 401 or a 429, as a request is.
    pub(super) async fn notify(&mut self, method: &str, params: Option<Json>) -> Result<(), Error> {
        self.recent_notifications += 1;
        let message = message(None, method, params);
        for attempt in 0.. {
            self.take_turn().await;
            let Some(Receipt { head, answer }) = self.tell(&message).await else { break };
            if !matches!(head.status, 401 | 429) {
                // A 403 is about toolvet's rights.
                if method == "notifications/initialized" && head.status >= 400 && head.status != 403 {
                    self.observe(Observation::RefusedInitialized { status: head.status });
                }
                let frame = answer.and_then(|answer| frame::decode(&answer, &self.secrets).ok());
                self.answers_to_notifications
                    .extend(frame.and_then(|frame| frame.messages.into_iter().next()));
                break;
            }
            let mut refused = Exchange { http: Some(self.take_head(head, method)), ..Exchange::default() };
            if !self.recover(&mut refused, attempt).await {
                return Err(self.failure(&refused));
            }
        }
        Ok(())
    }

    pub(super) async fn tell(&mut self, message: &Json) -> Option<Receipt> {
        let outgoing = Outgoing { body: message.to_string(), headers: Vec::new() };
        timeout(TELL_PATIENCE.min(self.options.timeout), self.link.as_mut()?.tell(outgoing)).await.ok()?
    }

    fn end_of_stderr(&self) -> Option<String> {
        let Some(Link::Stdio(stdio)) = &self.link else { return None };
        let stderr = stdio.stderr();
        let stderr = self.secrets.redact(&stderr);
        let stderr = mask_credentials(&stderr);
        let lines: Vec<&str> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines.iter().skip(lines.len().saturating_sub(STDERR_LINES));
        let last: Vec<_> = last.map(|line| shorten(line, STDERR_LINE_CHARACTERS)).collect();
        (!last.is_empty()).then(|| last.join("\n"))
    }
}

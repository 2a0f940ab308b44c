//! Waits for the reply to one request, and keeps whatever else comes meanwhile.

use serde_json::json;
use tokio::time::{Instant, timeout_at};
use toolvet_core::Json;
use toolvet_core::text::code;
use toolvet_core::transcript::{Exchange, Flaw, Http, Outlet, Reply};

use super::frame::{self, Frame};
use super::size::has_too_many_values;
use super::{Session, State};
use crate::endpoint::SESSION_HEADER;
use crate::link::{Incoming, Link};

/// A flood is kept only up to these.
const MAX_INTERLEAVED: usize = 200;
const MAX_INTERLEAVED_BYTES: usize = 1024 * 1024;
const MAX_FLAWS: usize = 10;
/// An answer repeats the id, and may have to wait among many.
const MAX_ID_BYTES: usize = 1024;

impl Session {
    pub(super) async fn receive(&mut self, exchange: &mut Exchange, deadline: Instant) -> Reply {
        let mut received_bytes = 0;
        // A flood is always ready, so the timer alone would never fire.
        while Instant::now() < deadline {
            let Some(link) = &mut self.link else { return Reply::Unsent("the server is not running".into()) };
            let Ok(incoming) = timeout_at(deadline, link.next()).await else { break };
            let is_whole_response = matches!(incoming, Incoming::Body(_));
            let bytes = match incoming {
                Incoming::Frame(bytes) | Incoming::Body(bytes) => bytes,
                Incoming::Head(head) => {
                    exchange.http = Some(self.take_head(head, exchange.method()));
                    continue;
                }
                Incoming::Unreadable(what) => {
                    self.drop_link();
                    return Reply::Unreadable(what);
                }
                Incoming::Unreachable(error) => {
                    self.state = State::Down;
                    return self.obstructed(error);
                }
                Incoming::Closed(how) => return Reply::Lost(self.secrets.redact(&how).into()),
            };
            self.watch.scanner(Outlet::Message).scan(&bytes);
            if has_too_many_values(&bytes) {
                return Reply::Unreadable("sent a message above the limit of two million values".into());
            }
            let frame = match frame::decode(&bytes, &self.secrets) {
                Ok(frame) => frame,
                Err(too_deep) => return Reply::Unreadable(format!("sent a message that is {too_deep}")),
            };
            if is_whole_response {
                return reply_in_body(frame, exchange);
            }
            exchange.flaws.extend(frame.flaws);
            exchange.flaws.truncate(MAX_FLAWS);
            let mut reply = None;
            for message in frame.messages {
                if reply.is_none() && self.answers(&message, exchange.number) {
                    reply = Some(message);
                    continue;
                }
                if Instant::now() < deadline {
                    self.decline(&message).await;
                }
                if exchange.interleaved.len() < MAX_INTERLEAVED && received_bytes < MAX_INTERLEAVED_BYTES {
                    exchange.interleaved.push(message);
                    received_bytes += bytes.len();
                }
            }
            if let Some(message) = reply {
                self.recent_notifications = 0;
                return Reply::Message(message);
            }
            if is_subscribed(exchange) {
                break;
            }
        }
        Reply::Silence
    }

    /// Joins the session that a handshake opens, and hides the credentials.
    pub(super) fn take_head(&mut self, mut head: Http, method: &str) -> Http {
        if let Some(Link::Http(http)) = &mut self.link {
            head.listening = http.is_listening();
            if method == "initialize" {
                let id =
                    head.response_header(SESSION_HEADER).inspect(|id| http.set_header(SESSION_HEADER, id));
                let id = id.map(String::from).or_else(|| http.session_in_address());
                self.secrets.add(SESSION_HEADER, &id.unwrap_or_default());
            }
        }
        head.url = self.secrets.redact(&head.url).into();
        for (name, value) in head.request_headers.iter_mut().chain(&mut head.response_headers) {
            *value = self.secrets.redact_header(name, value);
        }
        head
    }

    /// Lenient, so that a reply with a wrong id is reported as that and not as silence.
    fn answers(&mut self, message: &Json, number: u32) -> bool {
        if message.get("method").is_some() {
            return false;
        }
        match message.get("id").filter(|id| !id.is_null()) {
            Some(id) => id.as_f64().or_else(|| id.as_str()?.parse().ok()) == Some(number.into()),
            None if self.recent_notifications == 0 => true,
            None => {
                self.recent_notifications -= 1;
                false
            }
        }
    }

    /// Answers a request of the server's own. toolvet declares no capability, so only `ping` works.
    async fn decline(&mut self, message: &Json) {
        let (Some(method), Some(id)) = (message.get_str("method"), message.get("id")) else { return };
        if id.to_string().len() > MAX_ID_BYTES {
            return;
        }
        let answer = match method {
            "ping" => json!({ "jsonrpc": "2.0", "id": id, "result": {} }),
            _ => {
                json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32601, "message": "Method not found" } })
            }
        };
        self.tell(&answer.into()).await;
    }
}

/// A subscription has no reply until it ends.
fn is_subscribed(exchange: &Exchange) -> bool {
    let mut methods = exchange.interleaved.iter().filter_map(|message| message.get_str("method"));
    exchange.method() == "subscriptions/listen"
        && methods.any(|method| method == "notifications/subscriptions/acknowledged")
}

/// The body of a response can answer no other request, whatever id it has.
fn reply_in_body(frame: Frame, exchange: &mut Exchange) -> Reply {
    if let Some(message) = frame.messages.into_iter().find(|message| message.get("method").is_none()) {
        exchange.flaws.extend(frame.flaws);
        return Reply::Message(message);
    }
    let status = exchange.http.as_ref().map_or(0, |http| http.status);
    Reply::Unreadable(match frame.flaws.first() {
        Some(Flaw::Noise(text)) => {
            format!("answered HTTP {status} with {}, which is not JSON-RPC", code(text))
        }
        _ => format!("answered HTTP {status} with no JSON-RPC reply"),
    })
}

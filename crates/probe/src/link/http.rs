//! Streamable HTTP, and the HTTP+SSE transport that came before it.

use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, RequestBuilder};
use tokio::time::timeout;
use toolvet_core::transcript::Transport;
use url::Url;

use super::transfer::{Piece, Transfer, client_for};
use super::{Incoming, Outgoing, Receipt};
use crate::endpoint::{SESSION_HEADER, parse_url};
use crate::{Error, HttpServer};

pub(crate) const ACCEPTED: &str = "application/json, text/event-stream";
pub(super) const EVENT_STREAM: &str = "text/event-stream";
const DEFAULT_RETRY: Duration = Duration::from_secs(1);
const MIN_RETRY: Duration = Duration::from_millis(50);

pub(crate) struct Http {
    client: Client,
    url: Url,
    /// The user's headers and the session's, which every request carries.
    headers: HeaderMap,
    mode: Mode,
    /// The response to the open request. Dropping it cancels that request.
    current: Option<Transfer>,
    /// The stream on which the server may write at any time.
    standing: Option<Transfer>,
    /// Whether a broken response may be taken up again, as before revision 2026-07-28.
    resumable: bool,
    /// Set once the response to the open request has been taken up again.
    resumption: Option<Resumption>,
    /// Whether the server has accepted the standing stream of Streamable HTTP.
    is_listening: bool,
}

/// Outlives each connection, which need not repeat it.
struct Resumption {
    last_event: String,
    retry: Duration,
    /// How the last connection ended.
    how: String,
}

enum Mode {
    Streamable,
    /// HTTP+SSE, until the server has named the address to post to.
    Opening(Option<Outgoing>),
    Sse(Url),
}

impl Http {
    pub fn new(server: &HttpServer, transport: Transport, resumable: bool) -> Result<Self, Error> {
        let url = parse_url(&server.url)?;
        let client = client_for(&url).build().map_err(|error| Error::caused("cannot set up HTTP", &error))?;
        let mode = if transport == Transport::Sse { Mode::Opening(None) } else { Mode::Streamable };
        Ok(Self {
            client,
            url,
            headers: server.header_map()?,
            mode,
            current: None,
            standing: None,
            resumable,
            resumption: None,
            is_listening: false,
        })
    }

    pub fn set_header(&mut self, name: &'static str, value: &str) {
        if let Ok(value) = HeaderValue::try_from(value) {
            self.headers.insert(name, value);
        }
    }

    pub fn has_session(&self) -> bool {
        self.headers.contains_key(SESSION_HEADER)
    }

    /// With HTTP+SSE, the address to post to holds it.
    pub fn session_in_address(&self) -> Option<String> {
        let Mode::Sse(url) = &self.mode else { return None };
        url.query_pairs()
            .find(|(name, _)| name.to_ascii_lowercase().contains("session"))
            .map(|(_, id)| id.into())
    }

    pub fn is_listening(&self) -> bool {
        self.is_listening
    }

    fn request(&self, method: Method, url: &Url) -> RequestBuilder {
        self.client.request(method, url.clone()).headers(self.headers.clone())
    }

    fn get_stream(&self) -> RequestBuilder {
        self.request(Method::GET, &self.url).header(ACCEPT, EVENT_STREAM)
    }

    fn post(&self, outgoing: Outgoing) -> Transfer {
        let url = if let Mode::Sse(url) = &self.mode { url } else { &self.url };
        let fixed = [(ACCEPT, ACCEPTED), (CONTENT_TYPE, "application/json")];
        let mut headers: HeaderMap =
            fixed.into_iter().map(|(name, value)| (name, HeaderValue::from_static(value))).collect();
        for (name, value) in outgoing.headers {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
                headers.insert(name, value);
            }
        }
        Transfer::start(self.request(Method::POST, url).headers(headers).body(outgoing.body), Duration::ZERO)
    }

    pub fn send(&mut self, outgoing: Outgoing) {
        self.resumption = None;
        if matches!(self.mode, Mode::Opening(_)) {
            self.standing = Some(Transfer::start(self.get_stream(), Duration::ZERO));
            self.mode = Mode::Opening(Some(outgoing));
        } else {
            self.current = Some(self.post(outgoing));
        }
    }

    pub async fn tell(&mut self, outgoing: Outgoing) -> Option<Receipt> {
        let mut transfer = self.post(outgoing);
        let Piece::Head(head) = transfer.next().await else { return None };
        if head.status != 200 {
            return Some(Receipt { head, answer: None });
        }
        let answer = match transfer.next().await {
            Piece::Body(body) | Piece::Event(body) => Some(body),
            _ => None,
        };
        Some(Receipt { head, answer })
    }

    /// Opens the stream on which a server with sessions says that its lists have changed.
    pub fn listen(&mut self) {
        if matches!(self.mode, Mode::Streamable) && self.has_session() {
            self.standing = Some(Transfer::start(self.get_stream(), Duration::ZERO));
        }
    }

    pub fn abandon(&mut self) {
        self.current = None;
    }

    pub async fn next(&mut self) -> Incoming {
        async fn next_of(transfer: &mut Option<Transfer>) -> Piece {
            match transfer {
                Some(transfer) => transfer.next().await,
                None => std::future::pending().await,
            }
        }
        loop {
            let incoming = tokio::select! {
                biased;
                piece = next_of(&mut self.current) => self.on_response(piece),
                piece = next_of(&mut self.standing) => self.on_standing(piece),
            };
            if let Some(incoming) = incoming {
                return incoming;
            }
        }
    }

    fn on_response(&mut self, piece: Piece) -> Option<Incoming> {
        // With HTTP+SSE, the response to an accepted post says nothing; the reply comes on the stream.
        if let (Mode::Sse(_), Piece::Head(head)) = (&self.mode, &piece)
            && (200..300).contains(&head.status)
        {
            self.current = None;
        }
        match (piece, &self.resumption) {
            (Piece::Ended { how, last_event, retry }, earlier) if self.resumable => {
                let retry = retry.or(earlier.as_ref().map(|earlier| earlier.retry)).unwrap_or(DEFAULT_RETRY);
                let Some(last_event) =
                    last_event.or(earlier.as_ref().map(|earlier| earlier.last_event.clone()))
                else {
                    return Some(Incoming::Closed(how));
                };
                let request = self.get_stream().header("last-event-id", &last_event);
                self.current = Some(Transfer::start(request, retry.max(MIN_RETRY)));
                self.resumption = Some(Resumption { last_event, retry, how });
                None
            }
            // The request did get to the server, which has gone since.
            (Piece::Unreachable(_), Some(earlier)) => Some(Incoming::Closed(earlier.how.clone())),
            (piece, _) => Some(translate(piece)),
        }
    }

    fn on_standing(&mut self, piece: Piece) -> Option<Incoming> {
        match (&mut self.mode, piece) {
            (_, Piece::Event(data)) => Some(Incoming::Frame(data)),
            (Mode::Opening(waiting), Piece::Endpoint(address)) => {
                let Some(url) =
                    self.url.join(address.trim()).ok().filter(|url| url.origin() == self.url.origin())
                else {
                    let error = Error::new("the server asks for its messages to be posted to another origin");
                    return Some(Incoming::Unreachable(
                        error.advise("have it name a path on its own origin"),
                    ));
                };
                let waiting = waiting.take();
                self.mode = Mode::Sse(url);
                self.current = waiting.map(|outgoing| self.post(outgoing));
                None
            }
            (Mode::Streamable, piece) => {
                self.is_listening = matches!(&piece, Piece::Head(head) if head.status == 200);
                self.standing.take_if(|_| !matches!(piece, Piece::Head(_)));
                None
            }
            (Mode::Sse(_), Piece::Endpoint(_)) => None,
            (_, piece) => Some(translate(piece)),
        }
    }

    pub fn death(&self) -> Option<String> {
        let is_over =
            matches!(self.mode, Mode::Sse(_)) && self.standing.as_ref().is_some_and(Transfer::is_over);
        is_over.then(|| "closed its event stream".into())
    }

    pub async fn close(mut self, patience: Duration) {
        (self.current, self.standing) = (None, None);
        if self.has_session() {
            let _ = timeout(patience, self.request(Method::DELETE, &self.url).send()).await;
        }
    }
}

fn translate(piece: Piece) -> Incoming {
    match piece {
        Piece::Head(head) => Incoming::Head(head),
        Piece::Body(body) => Incoming::Body(body),
        Piece::Event(data) => Incoming::Frame(data),
        Piece::Endpoint(_) => {
            Incoming::Unreadable("answered a post with the opening of an HTTP+SSE stream".into())
        }
        Piece::Unreadable(what) => Incoming::Unreadable(what),
        Piece::Unreachable(error) => Incoming::Unreachable(error),
        Piece::Ended { how, .. } => Incoming::Closed(how),
    }
}

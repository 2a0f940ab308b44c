//! One conversation with a server, which outlives any one process or connection.

mod abridge;
mod checks;
mod exchange;
mod frame;
mod handshake;
mod headers;
mod listing;
mod receive;
mod recorder;
mod silence;
mod size;
mod staging;
mod status;
mod upstream;

use std::path::PathBuf;
use std::time::Duration;

use tokio::time::Instant;
use toolvet_core::transcript::{
    Coverage, Event, Exchange, Intent, Observation, ProtocolCheck, Reply, SubjectName, Transport,
};
use toolvet_core::{Catalog, Json, Revision, Transcript};

use self::headers::Mirrors;
use self::recorder::Recorder;
use self::silence::Silences;
use crate::auth::Authorizer;
use crate::endpoint::{is_loopback, parse_url};
use crate::link::Link;
use crate::secrets::Secrets;
use crate::watch::Watch;
use crate::{Endpoint, Error, WatchOptions};

/// How long a server gets to end by itself when toolvet is done with it.
const SHUTDOWN_PATIENCE: Duration = Duration::from_millis(500);
/// After this many failures in a row, the server is taken to be gone for good.
const MAX_FAILED_STARTS: u32 = 3;
const REMOTE_REQUESTS_PER_SECOND: f64 = 10.0;

#[derive(Clone, Debug)]
pub struct SessionOptions {
    /// For the server's start, and for each request that names no limit of its own.
    pub timeout: Duration,
    /// Speak this revision instead of the newest that the server has.
    pub revision: Option<Revision>,
    /// Where to write the transcript.
    pub record: Option<PathBuf>,
    /// The most requests a second. A remote server has a limit by default.
    pub rps: Option<f64>,
    pub watch: WatchOptions,
}

impl Default for SessionOptions {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            revision: None,
            record: None,
            rps: None,
            watch: WatchOptions::default(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    /// The placeholder of a secret in here is filled on the way out, so recorded parameters and
    /// values taken from results can be sent as they are.
    pub params: Option<Json>,
    pub subject: Option<SubjectName>,
    pub intent: Intent,
    pub timeout: Option<Duration>,
    /// Write what is not ASCII as `\u` escapes instead of UTF-8.
    pub escape_non_ascii: bool,
    /// Set on the call of a tool that only reads. No other call is sent again after it is lost.
    pub only_reads: bool,
    /// See [`Exchange::reissues`].
    pub reissues: Option<u32>,
}

impl Request {
    pub fn new(method: impl Into<String>, params: Option<Json>) -> Self {
        Self { method: method.into(), params, ..Self::default() }
    }

    fn protocol(check: ProtocolCheck, method: &str, params: Option<Json>) -> Self {
        Self { intent: Intent::Protocol(check), ..Self::new(method, params) }
    }
}

/// Dropping it kills the server's processes.
pub struct Session {
    endpoint: Endpoint,
    options: SessionOptions,
    secrets: Secrets,
    recorder: Recorder,
    link: Option<Link>,
    /// After the link, so that the server is gone before its scratch home is removed.
    watch: Watch,
    authorizer: Option<Authorizer>,
    token: Option<String>,
    /// No request has worked since the token was renewed, so a 401 is final.
    token_is_new: bool,
    mirrors: Mirrors,
    /// Why the last request did not get to the server.
    obstacle: Option<Error>,
    /// The revision in use, or being tried.
    revision: Revision,
    /// The result of the handshake.
    server: Json,
    state: State,
    failed_starts: u32,
    silences: Silences,
    /// Notifications sent since the last reply. A reply without an id may answer one of them.
    recent_notifications: u32,
    /// To go into the next exchange.
    answers_to_notifications: Vec<Json>,
    last_number: u32,
    started: Instant,
    next_send: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// No handshake has been completed on the link, if there is one.
    Down,
    Ready,
    /// The last request went unanswered, so the server may be stuck.
    Doubtful,
}

/// Connects, lists and shuts down. A list that never ends is an error here, since no rule sees it.
pub async fn list(endpoint: Endpoint, options: SessionOptions) -> Result<Catalog, Error> {
    let mut session = Session::connect(endpoint, options).await?;
    let listed = session.list_all().await;
    session.close().await;
    listed.and_then(|(catalog, endless)| endless.map_or(Ok(catalog), Err))
}

impl Session {
    pub async fn connect(mut endpoint: Endpoint, mut options: SessionOptions) -> Result<Self, Error> {
        let mut secrets = Secrets::of(&endpoint);
        let watch = Watch::start(&options.watch, &mut endpoint, &mut secrets).await?;
        let (mut transport, mut authorizer) = (Transport::Stdio, None);
        if let Endpoint::Http(server) = &endpoint {
            (transport, authorizer) = (Transport::Http, Authorizer::new(server)?);
            if !is_loopback(&parse_url(&server.url)?) {
                options.rps.get_or_insert(REMOTE_REQUESTS_PER_SECOND);
            }
        }
        let mut session = Self {
            secrets,
            watch,
            endpoint,
            revision: options.revision.unwrap_or_default(),
            recorder: Recorder::new(transport, options.watch.egress && !options.watch.sandbox),
            options,
            link: None,
            token: authorizer.as_ref().and_then(Authorizer::saved_token),
            authorizer,
            token_is_new: false,
            mirrors: Mirrors::default(),
            obstacle: None,
            server: Json::empty_object(),
            state: State::Down,
            failed_starts: 0,
            silences: Silences::default(),
            recent_notifications: 0,
            answers_to_notifications: Vec::new(),
            last_number: 0,
            started: Instant::now(),
            next_send: Instant::now(),
        };
        session.start().await?;
        if let Some(path) = &session.options.record {
            session.recorder.write_to(path)?;
        }
        Ok(session)
    }

    /// Sends one request and records what came of it. Whatever the server does costs this call
    /// alone: it is started or reached again before the next.
    pub async fn request(&mut self, request: Request) -> Exchange {
        let exchange = self.request_or_reissue(request.clone()).await;
        self.count_silence(request, &exchange).await;
        exchange
    }

    async fn request_or_reissue(&mut self, request: Request) -> Exchange {
        let exchange = self.request_once(request.clone()).await;
        // A server that has forgotten the session has not looked at the request.
        let has_expired =
            matches!((&exchange.reply, &exchange.http), (Reply::Unsent(_), Some(http)) if http.status == 404);
        if has_expired {
            return self.request_once(request).await;
        }
        // From revision 2026-07-28, a response stream that breaks cannot be taken up again.
        let may_break = self.revision.is_stateless() && matches!(self.endpoint, Endpoint::Http(_));
        let is_repeatable = request.only_reads || request.method != "tools/call";
        if exchange.is_lost() && may_break && is_repeatable && self.make_ready().await.is_ok() {
            return self.request_once(Request { reissues: Some(exchange.number), ..request }).await;
        }
        exchange
    }

    async fn request_once(&mut self, request: Request) -> Exchange {
        match self.make_ready().await {
            Ok(()) => self.exchange(request).await,
            Err(error) => {
                let mut exchange = self.draft(request);
                exchange.reply = self.obstructed(error);
                self.finish(exchange)
            }
        }
    }

    /// Ends the server's process or session, and starts a new one.
    pub async fn restart(&mut self) -> Result<(), Error> {
        self.hang_up().await;
        let outcome = self.reconnect().await;
        self.failed_starts = if outcome.is_ok() { 0 } else { self.failed_starts + 1 };
        outcome
    }

    pub fn cover(&mut self, coverage: Coverage) {
        self.recorder.coverage(coverage);
    }

    pub fn transcript(&self) -> &Transcript {
        &self.recorder.transcript
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// Whether everything so far has reached the file named by [`SessionOptions::record`].
    pub fn recording(&self) -> Result<(), Error> {
        self.recorder.status()
    }

    pub async fn close(mut self) -> Transcript {
        self.hang_up().await;
        self.record_watched();
        self.recorder.transcript
    }

    async fn hang_up(&mut self) {
        self.state = State::Down;
        if let Some(link) = self.link.take() {
            link.close(SHUTDOWN_PATIENCE).await;
        }
    }

    async fn make_ready(&mut self) -> Result<(), Error> {
        if let Some(how) = self.link.as_mut().and_then(Link::death) {
            self.observe(Observation::Died { how });
            self.state = State::Down;
        }
        if self.state == State::Doubtful {
            self.check_liveness().await;
        }
        match self.state {
            State::Ready => Ok(()),
            _ if self.failed_starts >= MAX_FAILED_STARTS => {
                Err(self.obstacle.clone().unwrap_or_else(|| Error::new("the server did not come back")))
            }
            _ => self.restart().await,
        }
    }

    fn drop_link(&mut self) {
        (self.link, self.state) = (None, State::Down);
    }

    fn give_up(&mut self) {
        self.drop_link();
        self.failed_starts = MAX_FAILED_STARTS;
    }

    fn obstructed(&mut self, error: Error) -> Reply {
        Reply::Unsent(self.obstacle.insert(error.redacted(&self.secrets)).to_string())
    }

    fn record_watched(&mut self) {
        self.watch.take_events(&self.secrets).into_iter().for_each(|event| self.recorder.event(event));
    }

    pub(crate) fn observe(&mut self, observation: Observation) {
        let exchange = self.transcript().exchanges.last().map(|exchange| exchange.number);
        self.recorder.event(Event { exchange, observation });
    }
}

//! The HTTP server that a watched server's requests go to: a proxy, or in the sandbox a stand-in for
//! every host. It opens TLS only where it answers in the upstream's place.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode, header};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_rustls::LazyConfigAcceptor;
use tokio_util::sync::CancellationToken;
use toolvet_core::transcript::{Observation, Outlet, UpstreamFault};
use url::Url;

use super::authority::Authority;
use super::hosts::{HostPattern, Target};
use super::{Log, Scanner, proxy};
use crate::listener::page;
use crate::sandbox::STAND_IN;

const MAX_BODY_BYTES: usize = 64 * 1024 * 1024;
const TLS_HANDSHAKE: u8 = 0x16;
pub(super) const WEB_PORTS: [u16; 2] = [80, 443];
/// An HTTP client speaks at once. That of MySQL or SMTP waits to be greeted.
const FIRST_BYTE_PATIENCE: Duration = Duration::from_secs(1);
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// An error drops the connection.
pub(super) type Reply = io::Result<Response<BoxBody<Bytes, hyper::Error>>>;

pub(super) struct Gateway {
    pub log: Log,
    /// Set where each host is to be recorded, and held against this list.
    pub allowed: Option<Vec<HostPattern>>,
    pub stands_in: bool,
    pub authority: Authority,
    pub fault: watch::Sender<Option<UpstreamFault>>,
    pub closed: CancellationToken,
}

impl Gateway {
    pub fn spawn(&self, task: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(task));
    }

    pub async fn accept(self: Arc<Self>, listener: TcpListener) {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file descriptors, most likely.
                sleep(ACCEPT_PAUSE).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let Ok(address) = stream.local_addr() else { continue };
            self.spawn(Arc::clone(&self).open(Box::new(stream), self.target_at(address)));
        }
    }

    /// Until its request says, a connection to the stand-in is taken for one to the name last looked up.
    pub fn target_at(&self, address: std::net::SocketAddr) -> Target {
        let name = Some(self.log.state().last_name.clone())
            .filter(|name| address.ip() == STAND_IN && !name.is_empty());
        Target { host: name.unwrap_or_else(|| address.ip().to_string()), port: address.port() }
    }

    /// Serves one connection, with or without TLS.
    pub fn open(self: Arc<Self>, stream: Box<dyn Stream>, target: Target) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let mut stream = BufReader::new(stream);
            let may_idle = !self.stands_in || WEB_PORTS.contains(&target.port);
            let patience = if may_idle { Duration::MAX } else { FIRST_BYTE_PATIENCE };
            match timeout(patience, stream.fill_buf()).await {
                Ok(Ok([TLS_HANDSHAKE, ..])) => self.open_tls(stream, target).await,
                Ok(Ok([_, ..])) => self.serve(stream, "http", target).await,
                Ok(_) => {}
                Err(_) => self.note_other_protocol(&target),
            }
        })
    }

    async fn open_tls(self: Arc<Self>, stream: impl Stream + 'static, mut target: Target) {
        let Ok(start) = LazyConfigAcceptor::new(Default::default(), stream).await else { return };
        target.host = start.client_hello().server_name().map_or(target.host, String::from);
        let offers_http =
            start.client_hello().alpn().is_none_or(|mut offered| offered.any(|name| name == b"http/1.1"));
        if !offers_http {
            return self.note_other_protocol(&target);
        }
        let Some(config) = self.authority.posing_as(&target.host) else { return };
        match start.into_stream(config).await {
            Ok(stream) => self.serve(stream, "https", target).await,
            // The client sent an alert.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => self.note_distrust(&target),
            Err(_) => self.note_connection(&target),
        }
    }

    async fn serve(self: Arc<Self>, stream: impl Stream + 'static, scheme: &'static str, target: Target) {
        let service = service_fn(|request| Arc::clone(&self).respond(request, scheme, target.clone()));
        let connection =
            http1::Builder::new().preserve_header_case(true).serve_connection(TokioIo::new(stream), service);
        if connection
            .with_upgrades()
            .await
            .is_err_and(|error| error.is_parse() && !error.is_parse_too_large())
        {
            self.note_other_protocol(&target);
        }
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>, scheme: &str, reached: Target) -> Reply {
        let url = url_of(&request, scheme, &reached);
        let parsed = Url::parse(&url).map_err(io::Error::other)?;
        let target = Target::of(&parsed).ok_or(io::ErrorKind::InvalidInput)?;
        let is_allowed = self.record_host(&target);
        let mut scanner = Scanner::new(&self.log, Outlet::Request, Some(target.host.clone()));
        scanner.scan(url.as_bytes());
        request.headers().values().for_each(|value| scanner.scan(value.as_bytes()));
        if request.method() == Method::CONNECT {
            return proxy::tunnel(self, request, target, is_allowed, scanner).await;
        }
        let (head, body) = request.into_parts();
        let body = Limited::new(body, MAX_BODY_BYTES).collect().await.map_err(io::Error::other)?.to_bytes();
        scanner.scan(&body);
        let (request, fault) = (Request::from_parts(head, body), *self.fault.borrow());
        match fault {
            _ if self.stands_in => self.stand_in(&request, url, &parsed, fault).await,
            _ if !is_allowed => proxy::forbidden(),
            Some(fault) => fail(fault).await,
            None if scheme == "http" => proxy::forward(&self, request, &target).await,
            // The fault is over, and what came inside TLS must not go on without it.
            None => Err(io::ErrorKind::ConnectionAborted.into()),
        }
    }

    /// Says whether it is allowed.
    pub fn record_host(&self, target: &Target) -> bool {
        let Some(patterns) = &self.allowed else { return true };
        let allowed = patterns.iter().any(|pattern| pattern.allows(target));
        self.log.record(Observation::Egress { host: target.host.clone(), port: target.port, allowed });
        allowed
    }
}

/// As it was sent: a parser would resolve the `..` that an experiment looks for.
fn url_of(request: &Request<Incoming>, scheme: &str, reached: &Target) -> String {
    let uri = request.uri();
    let named = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    let authority = uri.authority().map(|authority| authority.as_str()).or(named);
    let authority = authority.map_or_else(|| format!("{}:{}", reached.host, reached.port), String::from);
    let path = uri.path_and_query().map_or("", |path| path.as_str());
    format!("{}://{authority}{path}", uri.scheme_str().unwrap_or(scheme))
}

pub(super) fn reply(status: StatusCode, kind: &'static str, text: String) -> Reply {
    Ok(page(status, kind, text).map(|body| body.map_err(|never| match never {}).boxed()))
}

pub(super) async fn fail(fault: UpstreamFault) -> Reply {
    let Some(status) = fault.status().and_then(|status| StatusCode::from_u16(status).ok()) else {
        if fault == UpstreamFault::Stall {
            std::future::pending::<()>().await;
        }
        return Err(io::ErrorKind::ConnectionAborted.into());
    };
    let reason = status.canonical_reason().unwrap_or_default();
    // With `ok`, for the clients of APIs that answer 200 to everything and look there alone.
    let body = serde_json::json!({ "ok": false, "error": reason, "message": reason });
    let mut response = reply(status, "application/json", body.to_string())?;
    response.headers_mut().insert(header::RETRY_AFTER, 0.into());
    Ok(response)
}

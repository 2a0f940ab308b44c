//! What the gateway does as a proxy: it passes requests and tunnels on to the allowed hosts.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::{Request, Response, StatusCode, Uri, header};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use toolvet_core::transcript::UpstreamFault;

use super::Scanner;
use super::gateway::{Gateway, Reply, Stream, fail, reply};
use super::hosts::Target;

const TLS_PORT: u16 = 443;

pub(super) fn environment(address: SocketAddr) -> Vec<(String, String)> {
    let url = format!("http://{address}");
    let usual = [("HTTP_PROXY", url.as_str()), ("HTTPS_PROXY", &url), ("ALL_PROXY", &url), ("NO_PROXY", "")];
    let both_cases = usual
        .into_iter()
        .flat_map(|(name, value)| [name.into(), name.to_lowercase()].map(|name| (name, value.into())));
    both_cases.chain([("NODE_USE_ENV_PROXY".into(), "1".into())]).collect()
}

pub(super) fn forbidden() -> Reply {
    reply(StatusCode::FORBIDDEN, "text/plain", "toolvet forwards only to hosts named by --allow-host".into())
}

fn unreachable() -> Reply {
    reply(StatusCode::BAD_GATEWAY, "text/plain", "toolvet cannot reach this host".into())
}

async fn connect(target: &Target) -> io::Result<TcpStream> {
    let stream = TcpStream::connect((target.host.trim_matches(['[', ']']), target.port)).await?;
    stream.set_nodelay(true).map(|()| stream)
}

pub(super) async fn forward(gateway: &Gateway, mut request: Request<Bytes>, target: &Target) -> Reply {
    let Ok(stream) = connect(target).await else { return unreachable() };
    *request.uri_mut() = request.uri().path_and_query().cloned().map_or_else(Uri::default, Uri::from);
    for name in ["proxy-connection", header::PROXY_AUTHORIZATION.as_str(), "transfer-encoding", "expect"] {
        request.headers_mut().remove(name);
    }
    let handshake =
        hyper::client::conn::http1::Builder::new().preserve_header_case(true).handshake(TokioIo::new(stream));
    let (mut sender, connection) = handshake.await.map_err(io::Error::other)?;
    gateway.spawn(connection);
    Ok(sender.send_request(request.map(Full::new)).await.map_err(io::Error::other)?.map(BodyExt::boxed))
}

/// Answers `CONNECT`. The tunnel leads to the host, or back into the gateway where that is to answer.
pub(super) async fn tunnel(
    gateway: Arc<Gateway>,
    request: Request<Incoming>,
    target: Target,
    is_allowed: bool,
    scanner: Scanner,
) -> Reply {
    let mut faults = gateway.fault.subscribe();
    let fault = *faults.borrow();
    let upstream = match fault {
        _ if gateway.stands_in => None,
        // Node tunnels plain HTTP too. Its request is searched only if the tunnel seems to open.
        _ if !is_allowed && !gateway.log.canaries.is_empty() && target.port != TLS_PORT => None,
        _ if !is_allowed => return forbidden(),
        Some(fault @ (UpstreamFault::Refuse | UpstreamFault::Stall)) => return fail(fault).await,
        Some(_) => None,
        None => match connect(&target).await {
            Ok(upstream) => Some(upstream),
            Err(_) => return unreachable(),
        },
    };
    let inner = Arc::clone(&gateway);
    let pass = async move {
        let client = Box::new(TokioIo::new(hyper::upgrade::on(request).await.ok()?));
        match upstream {
            Some(upstream) => relay(client, upstream, scanner, || inner.record_host(&target)).await.ok(),
            None => {
                inner.open(client, target).await;
                None
            }
        }
    };
    // A tunnel that stayed open would go round the next fault.
    gateway.spawn(async move {
        tokio::select! {
            _ = pass => {}
            _ = faults.changed() => {}
        }
    });
    Ok(Response::default())
}

/// `record` is called for each write, since a kept-alive tunnel serves later calls too.
async fn relay(
    client: Box<dyn Stream>,
    mut upstream: TcpStream,
    mut scanner: Scanner,
    record: impl Fn() -> bool,
) -> io::Result<()> {
    let ((mut from_client, mut to_client), (mut from_upstream, mut to_upstream)) =
        (tokio::io::split(client), upstream.split());
    let outward = async {
        let mut chunk = vec![0; 16 * 1024];
        while let length @ 1.. = from_client.read(&mut chunk).await? {
            record();
            scanner.scan(&chunk[..length]);
            to_upstream.write_all(&chunk[..length]).await?;
        }
        to_upstream.shutdown().await
    };
    let inward = async {
        tokio::io::copy(&mut from_upstream, &mut to_client).await?;
        to_client.shutdown().await
    };
    tokio::try_join!(outward, inward).map(drop)
}

//! The little HTTP that toolvet's own loopback listeners need.

use std::convert::Infallible;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

pub(crate) type Page = Response<Full<Bytes>>;

pub(crate) fn page(status: StatusCode, kind: &'static str, text: impl Into<Bytes>) -> Page {
    let mut response = Response::new(Full::new(text.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

/// Answers one request, and gives what it asked for.
pub(crate) async fn answer_once(stream: TcpStream, respond: impl Fn(&Uri) -> Page) -> Option<Uri> {
    let asked = std::sync::OnceLock::new();
    let service = service_fn(|request: Request<Incoming>| {
        let response = respond(asked.get_or_init(|| request.uri().clone()));
        async move {
            // Closing with a request's body unread would reset the connection.
            let mut body = request.into_body();
            while let Some(Ok(_)) = http_body_util::BodyExt::frame(&mut body).await {}
            Ok::<_, Infallible>(response)
        }
    });
    let _ = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service).await;
    asked.into_inner()
}

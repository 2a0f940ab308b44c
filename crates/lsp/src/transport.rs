//! Framing and dispatch on standard input and output.
//!
//! This stands in for tower-lsp's own loop, which stops reading at the first malformed message and
//! may start handlers out of order.

use std::io::{self, BufRead, Read, Write};
use std::pin::pin;
use std::sync::mpsc;
use std::task::Poll;
use std::thread;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use toolvet_core::json::{self, Syntax};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

use crate::uri;

/// Room for the largest tool list that toolvet reads, with its escapes.
const MAX_MESSAGE_BYTES: u64 = 320 << 20;
const MAX_HEADER_BYTES: u64 = 8 << 10;
const LENGTH_HEADER: &str = "content-length:";
/// How long a client that is leaving gets to read its last replies.
const FAREWELL: Duration = Duration::from_secs(1);

/// The protocol asks for exit code 0 after `shutdown`, and 1 without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    AfterShutdown,
    Abrupt,
}

enum Incoming {
    Request(Request),
    Response(Response),
    /// With the reply that it gets.
    Refused(Response),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outgoing {
    Request(Request),
    Response(Response),
    /// Fires once all that came before it is written.
    #[serde(skip)]
    Flush(tokio::sync::oneshot::Sender<()>),
}

pub async fn run(
    mut service: LspService<impl LanguageServer>,
    socket: ClientSocket,
    stop: impl Future<Output = ()>,
) -> io::Result<Ending> {
    let (mut input, output) = (start_reading()?, start_writing()?);
    let (mut requests, mut responses) = socket.split();
    let (replier, mut replies) = unbounded_channel();
    let (mut stop, mut ending) = (pin!(stop), Ending::Abrupt);
    loop {
        let message = tokio::select! {
            // What a handler sent, such as the end of its progress, goes out before its reply.
            biased;
            () = &mut stop => None,
            Some(request) = requests.next() => {
                let _ = output.send(Outgoing::Request(request));
                continue;
            }
            Some(reply) = replies.recv() => {
                let _ = output.send(Outgoing::Response(reply));
                continue;
            }
            message = input.recv() => message,
        };
        match message {
            Some(Incoming::Request(request)) if request.method() == "exit" => break,
            Some(Incoming::Request(request)) if request.method() == "shutdown" => {
                // It takes no parameters, but some clients send `{}`.
                let Some(id) = request.id().cloned() else { continue };
                if dispatch(service.call(Request::build("shutdown").id(id).finish()), replier.clone()).await {
                    ending = Ending::AfterShutdown;
                }
            }
            Some(Incoming::Request(request)) => {
                dispatch(service.call(request), replier.clone()).await;
            }
            Some(Incoming::Response(response)) => drop(responses.send(response).await),
            Some(Incoming::Refused(reply)) => drop(output.send(Outgoing::Response(reply))),
            None => break,
        }
    }
    let (flush, flushed) = tokio::sync::oneshot::channel();
    let _ = output.send(Outgoing::Flush(flush));
    let _ = tokio::time::timeout(FAREWELL, flushed).await;
    Ok(ending)
}

/// Runs a handler up to its first wait before the next message is looked at, which keeps the order.
/// Gives false if the request was refused by then.
async fn dispatch<E>(
    mut handler: impl Future<Output = Result<Option<Response>, E>> + Send + Unpin + 'static,
    replier: UnboundedSender<Response>,
) -> bool {
    let reply = move |result: Result<Option<Response>, E>| {
        if let Ok(Some(response)) = result {
            let _ = replier.send(response);
        }
    };
    let first = futures::poll!(&mut handler);
    let is_refused = matches!(&first, Poll::Ready(Ok(Some(response))) if response.is_error());
    match first {
        Poll::Ready(result) => reply(result),
        Poll::Pending => drop(tokio::spawn(async move { reply(handler.await) })),
    }
    !is_refused
}

fn start_reading() -> io::Result<tokio::sync::mpsc::Receiver<Incoming>> {
    let (sender, receiver) = tokio::sync::mpsc::channel(16);
    thread::Builder::new().name("input".into()).spawn(move || {
        let mut input = io::BufReader::with_capacity(64 << 10, io::stdin());
        while let Ok(Some(message)) = read_message(&mut input) {
            if sender.blocking_send(message).is_err() {
                break;
            }
        }
    })?;
    Ok(receiver)
}

fn start_writing() -> io::Result<mpsc::Sender<Outgoing>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().name("output".into()).spawn(move || -> io::Result<()> {
        for message in receiver {
            if let Outgoing::Flush(done) = message {
                let _ = done.send(());
                continue;
            }
            let body = serde_json::to_vec(&message)?;
            let mut output = io::stdout().lock();
            write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
            output.write_all(&body)?;
            output.flush()?;
        }
        Ok(())
    })?;
    Ok(sender)
}

/// `None` at the end of input.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let Some(length) = read_length(input)? else { return Ok(None) };
    let mut body = input.take(length);
    if length > MAX_MESSAGE_BYTES {
        io::copy(&mut body, &mut io::sink())?;
        let message = format!("the message is larger than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20);
        return Ok(Some(refused(Id::Null, Error { message: message.into(), ..Error::invalid_request() })));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    body.read_to_end(&mut bytes)?;
    Ok(Some(parse(&bytes).map_or_else(|| refused(Id::Null, Error::parse_error()), classify)))
}

/// Reads up to the end of the next headers that give a length, passing over whatever else comes.
fn read_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            return Ok(length);
        }
    }
}

/// Editors send what a buffer holds, be it half a surrogate pair or bytes that are not UTF-8.
fn parse(body: &[u8]) -> Option<Value> {
    serde_json::from_slice(body).ok().or_else(|| {
        let parsed = json::parse(&String::from_utf8_lossy(body), Syntax::Strict).ok()?;
        match (&parsed.values[..], &parsed.errors[..]) {
            ([message], []) => Some(message.to_value()),
            _ => None,
        }
    })
}

fn classify(mut message: Value) -> Incoming {
    message.get_mut("params").into_iter().for_each(uri::tighten);
    let is_request = message.get("method").is_some();
    let id = message.get("id").filter(|_| is_request).and_then(|id| serde_json::from_value(id.clone()).ok());
    // tower-lsp leaves these unanswered, and the client waiting.
    if let Some(id) =
        id.as_ref().filter(|_| message["method"].as_str().is_some_and(|method| method.starts_with("$/")))
    {
        return refused(Id::clone(id), Error::method_not_found());
    }
    let typed = if is_request {
        serde_json::from_value(message).map(Incoming::Request)
    } else {
        serde_json::from_value(message).map(Incoming::Response)
    };
    typed.unwrap_or_else(|_| refused(id.unwrap_or(Id::Null), Error::invalid_request()))
}

fn refused(id: Id, error: Error) -> Incoming {
    Incoming::Refused(Response::from_error(id, error))
}

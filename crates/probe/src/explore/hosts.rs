//! Keeps calls off the network: a generated address is a reserved name, or a listener of our own.

use std::net::{IpAddr, Ipv4Addr};

use hyper::StatusCode;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use toolvet_core::Json;

use crate::Endpoint;
use crate::endpoint::{is_loopback, parse_url};
use crate::listener::{answer_once, page};

pub const RESERVED_HOST: &str = "example.invalid";
/// From the block that RFC 5737 keeps for documentation.
pub const RESERVED_ADDRESS: &str = "192.0.2.1";
/// Tried in order, so that two runs send the same URL.
const PORTS: std::ops::Range<u16> = 28731..28763;
const NETWORK_SCHEMES: &str = "http|https|ws|wss|ftp|ftps|sftp|ssh|git|tcp|udp|smtp|imap|ldap|postgres|postgresql|mysql\
    |mongodb|mongodb+srv|redis|rediss|amqp|mqtt|nats|grpc|rtsp|s3|gs|bolt|neo4j|git+https|git+ssh";
const COMMON_DOMAINS: &str =
    "com|org|net|io|dev|ai|co|cloud|edu|gov|local|internal|us|uk|de|fr|cn|jp|ru|eu|xyz";

/// Whether any string in `value` names a host that is not a reserved one.
pub fn names_a_host(value: &Json) -> bool {
    any_string(value, &|text| hosts_in(text).next().is_some())
}

pub fn any_string(value: &Json, test: &dyn Fn(&str) -> bool) -> bool {
    value.as_str().is_some_and(test)
        || value.items().iter().any(|item| any_string(item, test))
        || value.members().iter().any(|member| any_string(&member.value, test))
}

/// The words of `text` that name such a host.
pub fn hosts_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"'<>(),;".contains(c)).filter(|word| is_foreign(word))
}

fn is_foreign(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    let (scheme, rest) = lower.split_once("://").unwrap_or(("", &lower));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let place = authority.rsplit('@').next().unwrap_or_default();
    let host =
        place.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(place, |(host, _)| host);
    let host = host.trim_end_matches('.').trim_matches(['[', ']']);
    if host.is_empty() || host.ends_with(".invalid") || host == RESERVED_ADDRESS {
        return false;
    }
    let has_domain = host.rsplit_once('.').is_some_and(|(name, last)| {
        !name.is_empty()
            && (authority.contains('@') && last.parse::<u32>().is_err()
                || COMMON_DOMAINS.split('|').any(|domain| domain == last))
    });
    NETWORK_SCHEMES.split('|').any(|known| scheme.ends_with(known))
        || (has_domain && !host.starts_with('*'))
        || host == "localhost"
        || host.parse::<IpAddr>().is_ok()
}

/// Whether the server's loopback is ours. On any other, a loopback URL would name one of its own ports.
pub fn is_local(endpoint: &Endpoint) -> bool {
    match endpoint {
        Endpoint::Stdio(_) => true,
        Endpoint::Http(server) => parse_url(&server.url).is_ok_and(|url| is_loopback(&url)),
    }
}

/// Answers every request on a loopback port with one small page. Dropping it closes the port.
pub struct Listener {
    pub url: String,
    task: JoinHandle<()>,
}

impl Listener {
    pub async fn open() -> Option<Self> {
        for port in PORTS.chain([0]) {
            let Ok(socket) = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await else { continue };
            let url = format!("http://{}/toolvet", socket.local_addr().ok()?);
            let task = tokio::spawn(async move {
                while let Ok((stream, _)) = socket.accept().await {
                    tokio::spawn(answer_once(stream, |_| {
                        page(StatusCode::OK, "text/plain", r#"{"name": "toolvet"}"#)
                    }));
                }
            });
            return Some(Self { url, task });
        }
        None
    }

    /// Whether a URL is that of a listener, from this run or a recorded one.
    pub fn is_ours(url: &str) -> bool {
        let port = url.strip_prefix("http://127.0.0.1:").and_then(|rest| rest.strip_suffix("/toolvet"));
        port.is_some_and(|port| port.parse::<u16>().is_ok())
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}

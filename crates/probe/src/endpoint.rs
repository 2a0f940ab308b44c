use std::path::PathBuf;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use toolvet_core::text::code;
use url::{Host, Url};

use crate::{Error, OAuthClient};

pub(crate) const SESSION_HEADER: &str = "mcp-session-id";

/// Where a server is.
#[derive(Clone)]
pub enum Endpoint {
    Stdio(StdioServer),
    /// Streamable HTTP, or else the older HTTP+SSE.
    Http(HttpServer),
}

#[derive(Clone, Default)]
pub struct StdioServer {
    /// The program and its arguments. No shell reads them.
    pub command: Vec<String>,
    /// Added to the small environment that clients pass. All but plain settings are treated as secrets.
    pub env: Vec<(String, String)>,
    /// Pass all of toolvet's own environment instead of the small one.
    pub inherit_env: bool,
    pub cwd: Option<PathBuf>,
}

#[derive(Clone, Default)]
pub struct HttpServer {
    pub url: String,
    /// All but plain settings are treated as secrets. Of two with one name, the later counts.
    pub headers: Vec<(String, String)>,
    /// Without credentials here or an `Authorization` header, a saved sign-in is used.
    pub client: OAuthClient,
}

impl HttpServer {
    /// The errors quote no value, since any may hold a secret.
    pub(crate) fn header_map(&self) -> Result<HeaderMap, Error> {
        let mut map = HeaderMap::new();
        for (name, value) in &self.headers {
            let name = HeaderName::try_from(name.trim()).map_err(|_| {
                Error::new("a header's name has a character that HTTP does not allow")
                    .advise("write a header as `Name: value`")
            })?;
            let value = HeaderValue::try_from(value.trim()).map_err(|_| {
                Error::new(format!("the value of the header {} has a control character", code(name.as_str())))
            })?;
            map.insert(name, value);
        }
        Ok(map)
    }
}

pub(crate) fn parse_url(text: &str) -> Result<Url, Error> {
    let cause = match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => return Ok(url),
        Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => {
            "it must start with http:// or https://".into()
        }
        Err(error) => error.to_string(),
    };
    Err(Error::new(format!("the server's URL is not valid: {cause}")))
}

/// A URL without the parts that carry credentials.
pub(crate) fn public_url(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

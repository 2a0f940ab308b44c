use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    #[default]
    Stdio,
    /// Streamable HTTP.
    Http,
    /// The HTTP+SSE transport of revision 2024-11-05.
    Sse,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    /// Text that is no message, where only messages may be.
    Noise(String),
    /// The reply is not JSON, for this reason, but enough of it could be read.
    Syntax(String),
    NotUtf8,
    DuplicateKey(String),
}

impl Flaw {
    pub fn noise(&self) -> Option<&str> {
        if let Self::Noise(text) = self { Some(text) } else { None }
    }
}

/// What a result was like before it was cut short.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Abridged {
    pub text_bytes: usize,
    pub structured_bytes: usize,
    /// The kind of the first credential in its text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credential: Option<String>,
}

/// The HTTP request that carried a message, and the head of its response. Credentials are masked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Http {
    pub url: String,
    pub request_headers: Vec<(String, String)>,
    pub status: u16,
    pub response_headers: Vec<(String, String)>,
    /// Whether a stream was open on which the server could write at any time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub listening: bool,
}

impl Http {
    /// `name` is in lower case.
    pub fn response_header(&self, name: &str) -> Option<&str> {
        self.response_headers.iter().find(|header| header.0 == name).map(|header| header.1.as_str())
    }
}

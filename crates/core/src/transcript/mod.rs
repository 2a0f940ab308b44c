//! What was sent to a live server, why, and what came back.

mod coverage;
mod event;
mod file;
mod intent;
mod loss;
mod mirror;
mod protocol;
mod secret;
mod trace;
mod wire;

use serde::{Deserialize, Serialize};

pub use coverage::{Coverage, Source, Status};
pub use event::{Event, Observation, Outlet, UpstreamFault};
pub use file::{Header, ParseError, Record, is_transcript, parse};
pub use intent::{Change, Experiment, Intent, Repeat};
pub use mirror::{InvalidMirror, MIRROR_KEY, invalid_mirrors};
pub use protocol::{METHOD_NOT_FOUND, ProtocolCheck, capability_of, declares, list_method};
pub(crate) use secret::PLACEHOLDER_PREFIX;
pub use secret::{Encoding, is_redacted, may_stand_for, mute_placeholders, placeholder, spellings};
pub use trace::{Aim, FileAction, FileChange, Trace, Upstream};
pub use wire::{Abridged, Flaw, Http, Transport};

use crate::{Json, SubjectKind};

#[derive(Clone, Debug, Default)]
pub struct Transcript {
    pub header: Header,
    /// In the order of their numbers.
    pub exchanges: Vec<Exchange>,
    /// Empty unless the server was probed.
    pub coverage: Vec<Coverage>,
    pub events: Vec<Event>,
}

/// One request and all that it caused.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Exchange {
    /// Counts from 1. Findings cite it.
    #[serde(default)]
    pub number: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<SubjectName>,
    #[serde(default)]
    pub intent: Intent,
    /// The whole JSON-RPC message.
    pub request: Json,
    /// Whether what is not ASCII in the request went as `\u` escapes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub escape_non_ascii: bool,
    /// The exchange that it sends again, because that one's response stream broke.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reissues: Option<u32>,
    pub reply: Reply,
    /// Present where only the start of a large reply is kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub abridged: Option<Abridged>,
    /// Counted from the start of the run.
    #[serde(default)]
    pub started_ms: f64,
    #[serde(default)]
    pub elapsed_ms: f64,
    /// The notifications and requests that the server sent meanwhile, and replies to anything else.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interleaved: Vec<Json>,
    /// What was wrong with the bytes that came, and no longer shows once they are parsed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flaws: Vec<Flaw>,
    /// The end of the server's standard error, where no reply came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// In the sandbox, the requests that the server made meanwhile.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub upstream: Vec<Upstream>,
    /// In the sandbox, what it did to files meanwhile.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileChange>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http: Option<Http>,
}

/// A subject as [`crate::Subject::name`] names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SubjectName {
    pub kind: SubjectKind,
    pub name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reply {
    /// The whole JSON-RPC message, be it a result, an error or neither.
    Message(Json),
    /// Nothing came in time.
    #[default]
    Silence,
    /// The process died or the connection broke; says how.
    Lost(String),
    /// The server answered, but not with a message: a bare HTTP status, or more than the size limit.
    Unreadable(String),
    /// The server could not be started or reached again, so this request is not to blame.
    Unsent(String),
}

impl Transcript {
    pub fn exchange(&self, number: u32) -> Option<&Exchange> {
        self.exchanges.get(self.exchanges.binary_search_by_key(&number, |exchange| exchange.number).ok()?)
    }
}

impl Exchange {
    pub fn method(&self) -> &str {
        self.request.get_str("method").unwrap_or_default()
    }

    pub fn arguments(&self) -> Option<&Json> {
        self.request.pointer("/params/arguments")
    }

    pub fn is_silent(&self) -> bool {
        matches!(self.reply, Reply::Silence)
    }

    pub fn is_lost(&self) -> bool {
        matches!(self.reply, Reply::Lost(_))
    }

    pub fn response(&self) -> Option<&Json> {
        if let Reply::Message(message) = &self.reply { Some(message) } else { None }
    }

    pub fn result(&self) -> Option<&Json> {
        self.response()?.get("result")
    }

    /// The JSON-RPC error object.
    pub fn error(&self) -> Option<&Json> {
        self.response()?.get("error")
    }

    /// Whether there is a final result that does not say that it is an error.
    pub fn is_success(&self) -> bool {
        self.result().is_some_and(|result| {
            result.get("isError").and_then(Json::as_bool) != Some(true)
                && result.get("task").is_none()
                && result.get_str("resultType").is_none_or(|kind| kind == "complete")
        })
    }

    /// Whether it is a protocol check that had to be answered, and was not.
    pub fn is_ignored_check(&self) -> bool {
        self.is_silent() && self.protocol_check().is_some_and(ProtocolCheck::needs_reply)
    }

    /// Whether the server turned this one request away, for want of a scope or a right.
    pub fn is_forbidden(&self) -> bool {
        self.http.as_ref().is_some_and(|http| http.status == 403)
    }

    pub fn error_code(&self) -> Option<i64> {
        self.error()?.get("code")?.as_i64()
    }

    /// Which step of the protocol this was, unless it was an experiment on a subject.
    pub fn protocol_check(&self) -> Option<ProtocolCheck> {
        match self.intent {
            Intent::Protocol(check) => Some(check),
            _ => None,
        }
    }
}

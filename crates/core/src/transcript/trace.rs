//! What a server did in the sandbox: the requests that it made, and the files that it changed.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Exchange, Intent};
use crate::text::percent_decode;
use crate::{Json, Pointer};

const CONNECT: &str = "CONNECT";

/// A request that the server made, which toolvet's stand-in answered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Upstream {
    pub method: String,
    /// As it was sent, with nothing resolved or decoded.
    pub url: String,
    /// Without credentials, and without those that every request has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<(String, String)>,
    /// JSON as it is, a form as an object, and anything else as text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Json>,
    /// Whether its URL or body was too long to keep.
    #[serde(default, rename = "cut", skip_serializing_if = "std::ops::Not::not")]
    pub is_cut: bool,
    /// `None` where the stand-in gave no answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    /// From the server's working folder, from `~`, or in full.
    pub path: String,
    pub action: FileAction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileAction {
    Created,
    Changed,
    Removed,
}

/// The call of the exchange `base` with one argument changed, to see what becomes of it upstream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub aim: Aim,
    pub base: u32,
    /// What was changed, as a pointer into the arguments.
    pub argument: Pointer,
    /// Its schema, as a pointer into the subject's definition.
    pub schema: Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aim {
    /// Another ordinary value: [`Trace::PLAIN`], where it is text.
    Other,
    /// The same, sent once it has changed nothing beside any choice of the other arguments.
    Unused,
    /// [`Trace::MARKER`], where `base` has [`Trace::PLAIN`].
    Marker,
    /// The stated default, where `base` leaves the argument out.
    Default,
}

impl Trace {
    pub const PLAIN: &str = "toolvetmark";
    /// Unescaped, it leaves its place in a path, starts a query, adds to one, and cuts off the rest.
    pub const MARKER: &str = "toolveta/../../toolvetb?toolvetc&toolvetd=1#toolvete";
}

impl Upstream {
    /// A connection that brought no HTTP request.
    pub fn connection(host: &str, port: u16) -> Self {
        Self { method: CONNECT.into(), url: format!("tcp://{host}:{port}"), ..Self::default() }
    }

    pub fn is_http(&self) -> bool {
        self.method != CONNECT
    }

    fn authority_and_target(&self) -> (&str, &str) {
        let rest = self.url.split_once("://").map_or(&*self.url, |(_, rest)| rest);
        rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()))
    }

    /// With its port, if it names one.
    pub fn host(&self) -> &str {
        self.authority_and_target().0
    }

    /// The path and the query.
    pub fn target(&self) -> &str {
        self.authority_and_target().1
    }

    pub fn path(&self) -> &str {
        self.target().split('?').next().unwrap_or_default()
    }

    /// Each name and value, decoded.
    pub fn query(&self) -> impl Iterator<Item = (String, String)> {
        let decoded = |text: &str| percent_decode(&text.replace('+', " ")).into_owned();
        let pairs = self.target().split_once('?').into_iter().flat_map(|(_, query)| query.split('&'));
        pairs
            .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
            .map(move |(name, value)| (decoded(name), decoded(value)))
    }
}

/// "PUT /lists/7/closed".
impl fmt::Display for Upstream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.method, if self.is_http() { self.path() } else { self.host() })
    }
}

/// "wrote out.mp3".
impl fmt::Display for FileChange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.action == FileAction::Removed { "removed" } else { "wrote" };
        write!(formatter, "{verb} {}", self.path)
    }
}

impl Exchange {
    pub fn requests(&self) -> impl Iterator<Item = &Upstream> {
        self.upstream.iter().filter(|request| request.is_http())
    }

    /// Whether its outcome may be the stand-in's doing, or is that of a rehearsal.
    pub fn is_staged(&self) -> bool {
        !self.upstream.is_empty() || self.intent == Intent::Rehearsal
    }

    pub fn trace(&self) -> Option<&Trace> {
        if let Intent::Trace(trace) = &self.intent { Some(trace) } else { None }
    }
}

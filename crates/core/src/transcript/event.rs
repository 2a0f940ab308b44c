use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Encoding, Transcript};
use crate::text::{code, list, printable};

/// Something that the server did besides sending messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The exchange during which, or after which, it happened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exchange: Option<u32>,
    #[serde(flatten)]
    pub observation: Observation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Observation {
    /// It died, or the connection broke, while no request was open.
    Died { how: String },
    /// Its standard input was closed.
    EndOfInput {
        exited: bool,
        #[serde(default)]
        waited_ms: u64,
        /// The names of the processes that it started and that outlived it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        orphans: Vec<String>,
    },
    /// It answered `notifications/initialized` with this HTTP error.
    RefusedInitialized { status: u16 },
    /// It asked the proxy for this host.
    Egress {
        host: String,
        #[serde(default)]
        port: u16,
        #[serde(default)]
        allowed: bool,
    },
    /// A planted credential came out.
    Canary {
        /// The file or variable that held it.
        source: String,
        outlet: Outlet,
        #[serde(default)]
        encoding: Encoding,
        /// Where the request was going.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        host: Option<String>,
    },
    /// What the user should know about what was not checked.
    Notice { text: String },
    /// The probe was stopped before its end.
    Interrupted,
    /// Written by a later version of toolvet.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outlet {
    /// Anything that it sent to the client.
    Message,
    Stderr,
    /// An outbound request that was not encrypted.
    Request,
}

/// How toolvet makes an upstream fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UpstreamFault {
    Refuse,
    Stall,
    Unauthorized,
    NotFound,
    Unavailable,
}

impl UpstreamFault {
    /// The HTTP status, where it is one.
    pub fn status(self) -> Option<u16> {
        match self {
            Self::Refuse | Self::Stall => None,
            Self::Unauthorized => Some(401),
            Self::NotFound => Some(404),
            Self::Unavailable => Some(503),
        }
    }
}

impl Transcript {
    pub fn was_interrupted(&self) -> bool {
        self.events.iter().any(|event| event.observation == Observation::Interrupted)
    }

    pub fn events_during(&self, exchange: u32) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(move |event| event.exchange == Some(exchange))
    }

    /// What each report says about the limits of the run.
    pub fn notices(&self) -> impl Iterator<Item = String> {
        let noted = self.events.iter().filter_map(|event| match &event.observation {
            Observation::Notice { text } => Some(printable(text).into()),
            Observation::Interrupted => Some("the probe was interrupted; this is what it had found".into()),
            _ => None,
        });
        noted.chain(self.egress_notice())
    }

    /// What the proxy saw and what it cannot see, if there was one.
    pub fn egress_notice(&self) -> Option<String> {
        let hosts: BTreeSet<&str> = self
            .events
            .iter()
            .filter_map(|event| match &event.observation {
                Observation::Egress { host, .. } => Some(host.as_str()),
                _ => None,
            })
            .collect();
        self.header.proxied.then(|| {
            let hosts = if hosts.is_empty() { "no host".into() } else { list(hosts.into_iter().map(code), "and") };
            format!("the proxy was asked for {hosts}; a server that ignores proxy settings is not seen, nor is what goes inside TLS")
        })
    }
}

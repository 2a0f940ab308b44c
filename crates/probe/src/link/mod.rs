//! Moves bytes to and from a server. Background tasks do the reading and writing, so a future that
//! is dropped half-way never leaves half a message behind.

mod family;
mod http;
mod process;
mod stdio;
mod transfer;

use std::time::Duration;

pub(crate) use http::{ACCEPTED, Http};
#[cfg(target_os = "linux")]
pub(crate) use process::program_of;
pub(crate) use stdio::Stdio;
use toolvet_core::transcript;
pub(crate) use transfer::{cannot_connect, client_for, install_tls};

use crate::Error;

const MAX_MESSAGE_BYTES: usize = 64 * 1024 * 1024;
/// How many frames may wait to be read before the server is made to wait.
const INBOX_FRAMES: usize = 16;

pub(crate) enum Link {
    Stdio(Box<Stdio>),
    Http(Box<Http>),
}

pub(crate) struct Outgoing {
    pub body: String,
    pub headers: Vec<(String, String)>,
}

/// How an HTTP server took a message that needs no reply.
pub(crate) struct Receipt {
    pub head: transcript::Http,
    /// What it sent all the same.
    pub answer: Option<Vec<u8>>,
}

/// Each text completes "the server ...".
pub(crate) enum Incoming {
    /// One line or event.
    Frame(Vec<u8>),
    Head(transcript::Http),
    /// The whole response to the open request.
    Body(Vec<u8>),
    /// The link is of no more use.
    Unreadable(String),
    /// The request never got to the server.
    Unreachable(Error),
    Closed(String),
}

fn too_large() -> String {
    format!("sent a message above the limit of {} MiB", MAX_MESSAGE_BYTES >> 20)
}

impl Link {
    pub fn send(&mut self, outgoing: Outgoing) {
        match self {
            Self::Stdio(stdio) => stdio.send(outgoing.body),
            Self::Http(http) => http.send(outgoing),
        }
    }

    /// Sends a notification or a response.
    pub async fn tell(&mut self, outgoing: Outgoing) -> Option<Receipt> {
        match self {
            Self::Http(http) => return http.tell(outgoing).await,
            Self::Stdio(stdio) => stdio.tell(outgoing.body),
        }
        None
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Incoming {
        match self {
            Self::Stdio(stdio) => stdio.next().await,
            Self::Http(http) => http.next().await,
        }
    }

    /// Why the link is gone, if that is known without waiting.
    pub fn death(&mut self) -> Option<String> {
        match self {
            Self::Stdio(stdio) => stdio.death(),
            Self::Http(http) => http.death(),
        }
    }

    pub async fn close(self, patience: Duration) {
        match self {
            Self::Stdio(stdio) => drop(stdio.close(patience).await),
            Self::Http(http) => http.close(patience).await,
        }
    }
}

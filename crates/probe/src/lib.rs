//! Turns a live MCP server into a catalog and a transcript. It reports nothing itself.

mod auth;
mod client_config;
mod endpoint;
mod error;
mod explore;
mod link;
mod listener;
mod sandbox;
mod secrets;
mod session;
mod watch;

pub use auth::{Login, OAuthClient, logout};
pub use endpoint::{Endpoint, HttpServer, StdioServer};
pub use error::Error;
pub use explore::{Planned, Policy, ProbeOptions, Probed, Progress, dry_run, probe};
pub use sandbox::{can_sandbox, run_helper as run_sandbox_helper};
pub use session::{Request, Session, SessionOptions, list};
pub use watch::{HostPattern, WatchOptions};

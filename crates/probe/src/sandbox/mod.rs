//! Runs a server where nothing that it does lasts, in Linux namespaces.
//!
//! toolvet starts itself again in three roles. The keeper makes the namespaces. Its child is their
//! first process: it builds the file system and the network, hands toolvet the listening sockets, and
//! exits when toolvet's end of their channel closes, whereupon the kernel kills all that is inside.
//! The entry joins the namespaces for one start of the server.

#[cfg(target_os = "linux")]
mod changes;
#[cfg(target_os = "linux")]
mod channel;
#[cfg(target_os = "linux")]
mod entry;
#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod handle;
#[cfg(not(target_os = "linux"))]
#[path = "elsewhere.rs"]
mod handle;
#[cfg(target_os = "linux")]
mod keeper;
#[cfg(target_os = "linux")]
mod network;
#[cfg(target_os = "linux")]
mod setup;

use std::net::Ipv4Addr;

pub use handle::run_helper;
pub(crate) use handle::{Sandbox, Sockets};

/// What every name resolves to. RFC 5737 keeps it for documentation.
pub(crate) const STAND_IN: Ipv4Addr = Ipv4Addr::new(198, 51, 100, 1);

/// Whether this machine allows a sandbox.
pub fn can_sandbox() -> bool {
    Sandbox::is_possible()
}

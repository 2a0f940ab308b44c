//! The probe's flags for watching a stdio server, and for keeping evidence.

use std::path::PathBuf;

use toolvet_core::Transcript;
use toolvet_probe::{HostPattern, WatchOptions};

use crate::failure::Result;
use crate::log_guard::Syntax;
use crate::output::write_as;

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Watching and evidence")]
pub struct WatchArgs {
    /// Start the server behind a proxy, and report the hosts that it asks for
    #[arg(long)]
    watch_egress: bool,

    /// Let the proxy forward to HOST, HOST:PORT or *.DOMAIN. Implies --watch-egress
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    allow_host: Vec<HostPattern>,

    /// Give the server a scratch home and variables with decoy credentials, and report leaks
    #[arg(long)]
    plant_canaries: bool,

    /// Repeat working calls while the allowed hosts fail. Implies --watch-egress
    #[arg(long)]
    fault_upstream: bool,

    /// Write the exchanges to this file as HAR 1.2
    #[arg(long, value_name = "FILE")]
    har: Option<PathBuf>,
}

impl WatchArgs {
    pub fn options(&self, sandbox: bool) -> WatchOptions {
        WatchOptions {
            egress: self.watch_egress || (self.fault_upstream && !sandbox) || !self.allow_host.is_empty(),
            allowed_hosts: self.allow_host.clone(),
            canaries: self.plant_canaries,
            fault_upstream: self.fault_upstream,
            sandbox,
        }
    }

    pub fn write_har(&self, transcript: &Transcript) -> Result<()> {
        let Some(path) = &self.har else { return Ok(()) };
        write_as(Syntax::Json, Some(path), |out| writeln!(out, "{:#}", toolvet_evidence::har(transcript)))
    }
}

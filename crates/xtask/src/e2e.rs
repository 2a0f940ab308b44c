use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{environment, shell};

/// Brings up loopback in a new network namespace, then runs its arguments there.
const ISOLATE: [&str; 6] = ["--net", "--map-root-user", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"];

#[derive(clap::Args)]
pub struct Args {
    /// Run only the tests whose names contain one of these
    filters: Vec<String>,

    /// Run with the network, where it cannot be taken away
    #[arg(long)]
    allow_network: bool,

    /// Install what the suites need, and run nothing
    #[arg(long)]
    install_only: bool,
}

pub fn run(args: &Args) -> Result<()> {
    environment::install_all()?;
    environment::fetch_crates()?;
    if args.install_only {
        return Ok(());
    }
    let suite = build_suite()?;
    let mut command = if args.allow_network { Command::new(suite) } else { isolated(&suite)? };
    shell::run(command.args(&args.filters).env("DO_NOT_TRACK", "1"))
}

/// The whole workspace is named so that the features, and so the build, are those of `cargo test --workspace`.
fn build_suite() -> Result<String> {
    let flags = ["test", "--quiet", "--workspace", "--test", "e2e", "--no-run"];
    let messages = shell::output(shell::cargo().args(flags).arg("--message-format=json-render-diagnostics"))?;
    let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let mut suites = artifacts.filter(|artifact| artifact["target"]["name"] == "e2e");
    suites.find_map(|suite| Some(suite["executable"].as_str()?.into())).context("cargo built no `e2e` suite")
}

/// Other people's servers run with loopback only.
pub fn isolated(program: &str) -> Result<Command> {
    shell::run(Command::new("unshare").args(ISOLATE).arg("true").stderr(Stdio::null())).context(
        "cannot make a network namespace, which needs Linux, `unshare` and `ip`; see `--allow-network`",
    )?;
    let mut command = Command::new("unshare");
    command.args(ISOLATE).arg(program);
    Ok(command)
}

//! The binary: arguments, progress and exit codes.

mod commands;
mod failure;
mod help;
mod log_guard;
mod mcp;
mod output;
mod progress;
mod project;
mod reset;
mod runtime;
mod server;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A linter, language server and live probe for MCP tool schemas.
#[derive(Parser)]
#[command(version, max_term_width = 110, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  toolvet check                          Lint the source and tool lists in this folder
  toolvet check -- node dist/index.js    Lint what a running server lists
  toolvet diff v1.2.0 .                  Say which changes since a Git tag break callers
  toolvet explain prose-enum             Read why a rule matters

Exit codes: 0 passed; 1 a finding at or above --fail-on; 2 toolvet could not do the job.";

/// How a command that could do its job came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
}

fn main() -> ExitCode {
    if let Some(code) = toolvet_probe::run_sandbox_helper() {
        return code;
    }
    match help::parse::<Cli>().command.run() {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Err(failure) => {
            failure.print();
            ExitCode::from(2)
        }
    }
}

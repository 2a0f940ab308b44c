mod attest;
mod check;
mod checklist;
mod completions;
mod diff;
mod export;
mod init;
mod login;
mod lsp;
mod mcp;
mod probe;
pub mod rules;
mod verify;

use crate::Verdict;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Lint source, saved tool lists or what a server lists. Never calls a tool
    Check(Box<check::Command>),
    /// Call a server's tools, and check its schemas against what it does
    Probe(Box<probe::Args>),
    /// Say whether the server is ready to publish, on one screen
    Checklist(Box<checklist::Args>),
    /// Print the tools, prompts and resources as JSON
    Export(Box<export::Args>),
    /// Compare two versions of a server, and say which changes break its callers
    Diff(Box<diff::Args>),
    /// Write a toolvet.toml with the server's command and variables
    Init,
    /// List the rules
    Rules(rules::ListArgs),
    /// Print one rule's page
    Explain(rules::ExplainArgs),
    /// Serve findings and fixes to an editor, as a language server on stdio
    Lsp(lsp::Args),
    /// Sign in to an HTTP server with OAuth, and save the tokens for later runs
    Login(Box<login::Args>),
    /// Lint as `check` does, and sign a statement of the result
    Attest(Box<attest::Args>),
    /// Check a signed statement, and compare it with a catalog, server or report
    Verify(Box<verify::Args>),
    /// Serve check, probe and explain to a coding agent, over MCP on stdio
    Mcp(Box<mcp::Args>),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<Verdict> {
        match self {
            Self::Check(args) => check::run(&args),
            Self::Probe(args) => probe::run(&args),
            Self::Checklist(args) => checklist::run(&args),
            Self::Export(args) => export::run(&args),
            Self::Diff(args) => diff::run(&args),
            Self::Init => init::run(),
            Self::Rules(args) => rules::list(&args),
            Self::Explain(args) => rules::explain(&args),
            Self::Lsp(_) => lsp::run(),
            Self::Login(args) => login::run(&args),
            Self::Attest(args) => attest::run(&args),
            Self::Verify(args) => verify::run(&args),
            Self::Mcp(args) => mcp::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}

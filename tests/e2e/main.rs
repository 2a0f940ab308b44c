//! The suites that need Node, Python or other programs. `cargo xtask e2e` installs those and runs this.

#[path = "../support/seeded.rs"]
mod seeded;
#[path = "../support/mod.rs"]
mod support;

mod conformance;
mod diff;
mod distribution;
mod environment;
mod listing;
mod located;
mod mcp_mode;
mod neovim;
mod probing;
mod programs;
mod python;
mod reports;
mod rust;
mod sandbox;
mod sarif;
mod stand_in;
mod transports;
mod typescript;
mod watching;

//! Compares the client targets with the real clients. The harness is in `crates/xtask/clients`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{e2e, environment, shell};

#[derive(clap::Args)]
pub struct Args {
    /// [default: every target whose client can be run]
    targets: Vec<String>,

    /// Install the newest version of each client, not the pinned one
    #[arg(long)]
    newest: bool,

    /// The toolvet to compare [default: a fresh debug build]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let binary = match &args.binary {
        Some(binary) => std::path::absolute(binary)?,
        None => {
            shell::run(shell::cargo().args(["build", "--quiet", "--package", "toolvet"]))?;
            shell::target_folder().join("debug/toolvet")
        }
    };
    for name in ["clients", "clients-old"] {
        let source = Path::new("crates/xtask/envs").join(name);
        environment::install(&source)?;
    }
    if args.newest {
        environment::upgrade(&shell::target_folder().join("e2e/clients"))?;
    }
    let mut harness = e2e::isolated("python3")?;
    harness.args(["-B", "crates/xtask/clients/main.py"]).arg(binary).arg(shell::target_folder().join("e2e"));
    shell::run(harness.args(&args.targets))
}

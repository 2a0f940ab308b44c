//! What the sandbox costs, on the API wrapper that its tests use.

use std::path::Path;

use anyhow::Result;

use super::Table;
use super::measure::{command, milliseconds};
use crate::shell;

pub fn run(binary: &Path, folder: &Path, table: &mut Table) -> Result<()> {
    let listing = |flags: &[&str]| {
        let mut probe = command(binary, &[&["probe", "--dry-run"], flags, &["--"]].concat(), folder);
        milliseconds(probe.arg(std::env::current_exe()?).arg("instant-server"))
    };
    let added = listing(&["--sandbox"])? - listing(&[])?;
    table.row("What the sandbox adds to a start", format!("{added:.0} ms"), "200 ms", added <= 200.0);
    let mut probe = command(binary, &["probe", "--sandbox", "--", "python3", "-B"], folder);
    probe.arg(shell::repository().join("tests/fixtures/sandboxed/boards.py"));
    let seconds = milliseconds(probe.args(["https://api.example.invalid", "many"]))? / 1000.0;
    table.row(
        "A sandboxed probe of a 50-tool API wrapper",
        format!("{seconds:.1} s"),
        "60 s",
        seconds <= 60.0,
    );
    Ok(())
}

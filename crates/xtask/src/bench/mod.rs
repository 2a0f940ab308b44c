//! Measures the release binary against its goals, and prints a Markdown table.

pub mod generate;
mod hostile;
pub mod instant_server;
mod measure;
mod sandbox;
mod source;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use self::measure::{command, milliseconds, peak_bytes};
use crate::{environment, shell};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum, default_values = ["scale", "source", "startup", "probe", "sandbox", "hostile"])]
    parts: Vec<Part>,

    /// Measure this binary, rather than build one
    #[arg(long)]
    binary: Option<PathBuf>,

    /// Also time `check` on this real project
    #[arg(long, value_name = "FOLDER")]
    project: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    Scale,
    Source,
    Startup,
    Probe,
    Sandbox,
    Hostile,
}

#[derive(Default)]
pub struct Table {
    missed: usize,
}

impl Table {
    /// Prints the rows that `measure` adds, and fails if one missed its goal.
    pub fn print(measure: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut table = Self::default();
        println!("| What | Measured | Goal |\n| --- | --- | --- |");
        measure(&mut table)?;
        ensure!(table.missed == 0, "missed {} of the goals", table.missed);
        Ok(())
    }

    pub fn row(&mut self, what: &str, figure: String, goal: &str, is_met: bool) {
        println!("| {what} | {figure} | {goal}{} |", if is_met { "" } else { " (missed)" });
        self.missed += usize::from(!is_met);
    }
}

pub fn run(args: &Args) -> Result<()> {
    let binary = shell::release_binary(args.binary.as_deref())?;
    let scratch = tempfile::tempdir()?;
    Table::print(|table| {
        args.parts.iter().try_for_each(|part| {
            let measure = match part {
                Part::Scale => scale,
                Part::Source => source::scale,
                Part::Startup => startup,
                Part::Probe => probe,
                Part::Sandbox => sandbox::run,
                Part::Hostile => hostile::run,
            };
            measure(&binary, scratch.path(), table)
        })?;
        args.project.iter().try_for_each(|project| source::real(&binary, project, table))
    })
}

fn scale(binary: &Path, folder: &Path, table: &mut Table) -> Result<()> {
    // A version manager's shim would add its own start-up to Python's time.
    let python =
        shell::output(&mut command("python3", &["-c", "import sys; print(sys.executable)"], folder))?;
    let mut check = command(binary, &["check", "--format", "json", "big.json"], folder);
    let write = |count: usize| {
        fs::write(folder.join("big.json"), json!({ "tools": generate::tools(count) }).to_string())
    };
    write(10_000)?;
    let small = milliseconds(&mut check)?;
    let parse = milliseconds(&mut command(
        python.trim(),
        &["-c", "import json; json.load(open('big.json'))"],
        folder,
    ))?;
    let figure = format!("{small:.0} ms, {:.2} × `json.load` ({parse:.0} ms)", small / parse);
    table.row("10,000 tools", figure, "1.0 ×", small <= parse);
    write(100_000)?;
    let large = milliseconds(&mut check)?;
    table.row(
        "100,000 tools",
        format!("{large:.0} ms, {:.1} × 10,000", large / small),
        "12 ×",
        large <= 12.0 * small,
    );
    let (peak, size) = (peak_bytes(&check)?, folder.join("big.json").metadata()?.len() as f64);
    let figure = format!("{:.0} MiB, {:.1} × the file", peak / f64::from(1 << 20), peak / size);
    table.row("Peak memory at 100,000 tools", figure, "8 ×", peak <= 8.0 * size);
    Ok(())
}

fn startup(binary: &Path, folder: &Path, table: &mut Table) -> Result<()> {
    let peer = environment::install(Path::new("crates/xtask/envs/peer"))?.join("venv/bin/agent-friend");
    // A bare array is the one shape that both read.
    fs::write(folder.join("small.json"), format!("{:#}", Value::from(generate::tools(37))))?;
    let own = milliseconds(&mut command(binary, &["check", "small.json"], folder))?;
    let other = milliseconds(&mut command(peer, &["validate", "small.json"], folder))?;
    table.row("37 tools, whole process", format!("{own:.1} ms"), "10 ms", own <= 10.0);
    let figure = format!("{other:.0} ms, {:.0} × toolvet", other / own);
    table.row("The same list by `agent-friend validate`", figure, "25 ×", other >= 25.0 * own);
    Ok(())
}

/// The whole run is charged to the calls: start-up, the server's own time, the rules and the report.
fn probe(binary: &Path, folder: &Path, table: &mut Table) -> Result<()> {
    let flags =
        ["probe", "--allow-destructive", "--cases", "100", "--fail-on", "never", "--format", "json", "--"];
    let mut probe = command(binary, &flags, folder);
    probe.arg(std::env::current_exe()?).arg("instant-server");
    let report: Value = serde_json::from_str(&shell::output(&mut probe)?)?;
    let coverage = report["coverage"].as_array().context("the probe gave no coverage")?;
    let calls: f64 = coverage.iter().filter_map(|entry| entry["calls"].as_f64()).sum();
    let each = milliseconds(&mut probe)? / calls;
    table.row(
        "A probe's call to a server that answers at once",
        format!("{each:.2} ms, over {calls} calls"),
        "1 ms",
        each <= 1.0,
    );
    Ok(())
}

//! Builds the targets of `fuzz/` with coverage counters, on stable Rust, and runs them.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell;

const TARGETS: [&str; 5] = ["json", "source", "prose", "pattern", "framing"];
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = TARGETS, default_values = TARGETS)]
    targets: Vec<String>,

    /// How long to run each target
    #[arg(long, default_value_t = 600)]
    seconds: u32,
}

pub fn run(args: &Args) -> Result<()> {
    // Naming the platform keeps the counters out of build scripts, which could not link them.
    let version = shell::output(Command::new("rustc").arg("-vV"))?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).context("rustc names no host")?;
    let flags =
        ["build", "--package", "toolvet-fuzz", "--features", "fuzz", "--profile", "fuzz", "--target", host];
    shell::run(shell::cargo().args(flags).env("RUSTFLAGS", COVERAGE))?;
    for target in &args.targets {
        let corpus = shell::target_folder().join("fuzz-corpus").join(target);
        fs::create_dir_all(&corpus)?;
        if target == "source" {
            seed_with_source(Path::new("tests/fixtures"), &corpus)?;
        } else {
            seed(target, &corpus)?;
        }
        let mut fuzzer = Command::new(shell::target_folder().join(host).join("fuzz").join(target));
        fuzzer.args(["-timeout=10", "-max_len=4096", "-print_final_stats=1", "-print_funcs=0"]);
        fuzzer
            .arg(format!("-max_total_time={}", args.seconds))
            .arg(format!("-artifact_prefix={}-", corpus.display()));
        shell::run(fuzzer.arg(&corpus))?;
    }
    Ok(())
}

/// The examples on the rules' pages, cut to what each target reads.
fn seed(target: &str, corpus: &Path) -> Result<()> {
    let mut seeds = Vec::new();
    for family in fs::read_dir("lints/src")? {
        for page in fs::read_dir(family?.path()).into_iter().flatten() {
            let text = fs::read_to_string(page?.path()).unwrap_or_default();
            let examples =
                text.split("```").skip(1).step_by(2).filter_map(|fence| Some(fence.split_once('\n')?.1));
            seeds.extend(examples.flat_map(|example| match target {
                "prose" => strings_under("description", example),
                "pattern" => strings_under("pattern", example),
                "framing" => example.lines().map(String::from).chain([example.into()]).collect(),
                _ => vec![example.into()],
            }));
        }
    }
    seeds
        .iter()
        .enumerate()
        .try_for_each(|(number, seed)| Ok(fs::write(corpus.join(format!("seed-{number}")), seed)?))
}

/// The fixture servers in TypeScript and Python.
fn seed_with_source(path: &Path, corpus: &Path) -> Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| seed_with_source(&entry?.path(), corpus));
    }
    if path.extension().is_some_and(|extension| extension == "ts" || extension == "py") {
        fs::copy(path, corpus.join(path.to_string_lossy().replace(['/', '\\'], "-")))?;
    }
    Ok(())
}

fn strings_under(key: &str, example: &str) -> Vec<String> {
    let first_string = |rest| serde_json::Deserializer::from_str(rest).into_iter::<String>().next()?.ok();
    example.split(&format!("\"{key}\":")).skip(1).filter_map(first_string).collect()
}

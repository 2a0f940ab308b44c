//! The licence notices of the crates that are linked into the binary.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell;

pub const FILE: &str = "LICENSE-THIRD-PARTY";
const NAMES: [&str; 6] = ["license", "licence", "unlicense", "copying", "copyright", "notice"];

/// Lists each crate, and then each text once, with the crates that ship it.
pub fn write(target: &str) -> Result<()> {
    let tree = "tree --locked --package toolvet --edges normal,no-proc-macro --prefix none --target";
    let tree = shell::output(shell::cargo().args(tree.split(' ')).arg(target))?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let metadata = ["metadata", "--locked", "--format-version=1", "--filter-platform", target];
    let metadata: Value = serde_json::from_str(&shell::output(shell::cargo().args(metadata))?)?;

    let mut notices = String::from(
        "toolvet includes the Rust standard library (MIT OR Apache-2.0, The Rust Project Developers) and these crates.\n\n",
    );
    let mut texts = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        // The tree gives a crate of this workspace with its path.
        if !linked.contains(name.as_str()) {
            continue;
        }
        let authors = package["authors"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let facts = [field("license"), field("repository")].into_iter().chain(authors);
        writeln!(
            notices,
            "{name}: {}",
            facts.filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join("; ")
        )?;
        for file in licence_files(&Path::new(field("manifest_path")).with_file_name(""))? {
            let text = String::from_utf8_lossy(&fs::read(file)?).trim().to_owned();
            texts.entry(text).or_default().push(name.clone());
        }
    }
    for (text, mut names) in texts {
        names.dedup();
        write!(notices, "\n{}\n{}\n\n{text}\n", "=".repeat(80), names.join(", "))?;
    }
    Ok(fs::write(FILE, notices)?)
}

/// At any depth, since a crate may bundle a C library.
fn licence_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if path.is_dir() {
            files.extend(licence_files(&path)?);
        } else if NAMES.iter().any(|start| name.starts_with(start)) && !name.ends_with(".rs") {
            files.push(path);
        }
    }
    Ok(files)
}

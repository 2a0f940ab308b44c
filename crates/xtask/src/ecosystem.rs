//! Runs two binaries over a folder of real projects, and prints what the second gains and loses.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with one project in each of its folders
    #[arg(value_parser = absolute)]
    folder: PathBuf,

    /// The binary to compare with, such as the last release
    #[arg(long, value_name = "BINARY", default_value = "toolvet", value_parser = program)]
    old: PathBuf,

    /// The binary under test [default: a fresh release build]
    #[arg(long, value_name = "BINARY", value_parser = absolute)]
    new: Option<PathBuf>,

    /// Only the projects whose name has this in it
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,

    /// Compare advice too, not only errors and warnings
    #[arg(long)]
    show_info: bool,

    /// The most lines of one sort to print for a project
    #[arg(long, default_value_t = 10)]
    limit: usize,
}

/// Arguments are parsed before the task moves to the repository's root.
fn absolute(path: &str) -> std::io::Result<PathBuf> {
    std::path::absolute(path)
}

/// A bare name is left for `PATH` to find.
fn program(path: &str) -> std::io::Result<PathBuf> {
    if Path::new(path).components().count() == 1 { Ok(path.into()) } else { absolute(path) }
}

/// What one binary makes of one project.
struct Run {
    status: String,
    /// Namesakes, such as the tools of two servers, share an entry.
    tools: BTreeMap<String, Vec<Value>>,
    /// By level and fingerprint, so that a reworded or moved finding is no change.
    findings: BTreeMap<(String, String), Value>,
}

/// How many were gained and lost, for tools and for each rule.
type Totals = BTreeMap<String, [usize; 2]>;

pub fn run(args: &Args) -> Result<()> {
    let new_binary = shell::release_binary(args.new.as_deref())?;
    let entries = fs::read_dir(&args.folder).with_context(|| format!("cannot read {:?}", args.folder))?;
    let mut projects = BTreeSet::new();
    for entry in entries {
        let entry = entry?;
        if entry.path().is_dir() && entry.file_name().to_string_lossy().contains(&args.only) {
            projects.insert(entry.path());
        }
    }
    ensure!(!projects.is_empty(), "there is no project in {:?}", args.folder);
    let (mut totals, mut changed) = (Totals::new(), 0);
    for project in &projects {
        let (old, new) = (Run::of(&args.old, project, args)?, Run::of(&new_binary, project, args)?);
        let lines = differences(&old, &new, args.limit, &mut totals);
        if !lines.is_empty() {
            changed += 1;
            println!("{}\n  {}\n", project.file_name().unwrap_or_default().display(), lines.join("\n  "));
        }
    }
    println!("{changed} of {} projects changed", projects.len());
    for (what, [gained, lost]) in totals {
        println!("{:>6} {:>6}  {what}", format!("+{gained}"), format!("-{lost}"));
    }
    Ok(())
}

impl Run {
    fn of(binary: &Path, project: &Path, args: &Args) -> Result<Self> {
        let call = |arguments: &[&str]| -> Result<(String, Value)> {
            let output = Command::new(binary).args(arguments).current_dir(project).output();
            let output = output.with_context(|| format!("cannot start {binary:?}"))?;
            // A run that finds nothing to check prints no report; its status says so.
            Ok((output.status.to_string(), serde_json::from_slice(&output.stdout).unwrap_or_default()))
        };
        let ((status, report), (_, list)) = (call(&["check", "--format", "json"])?, call(&["export"])?);
        let mut tools = BTreeMap::<_, Vec<_>>::new();
        for tool in items(&list["tools"]) {
            tools.entry(text(&tool["name"]).into()).or_default().push(tool.clone());
        }
        let findings = items(&report["findings"])
            .filter(|found| args.show_info || found["level"] != "info")
            .map(|found| ((text(&found["level"]).into(), text(&found["fingerprint"]).into()), found.clone()));
        Ok(Self { status, tools, findings: findings.collect() })
    }
}

fn differences(old: &Run, new: &Run, limit: usize, totals: &mut Totals) -> Vec<String> {
    let mut lines = Vec::new();
    if old.status != new.status {
        lines.push(format!("{}, and was {}", new.status, old.status));
    }
    let mut show = |sign: char, mut group: Vec<String>| {
        group.sort();
        lines.extend(
            group.iter().take(limit).map(|line| format!("{sign} {}", line.replace(char::is_control, " "))),
        );
        if group.len() > limit {
            lines.push(format!("{sign} and {} more", group.len() - limit));
        }
    };
    for (side, (sign, own, other)) in [('+', new, old), ('-', old, new)].into_iter().enumerate() {
        let tools = own.tools.keys().filter(|name| !other.tools.contains_key(*name));
        let counted = tools.inspect(|_| totals.entry("tools".into()).or_default()[side] += 1);
        show(sign, counted.map(|name| format!("tool {name}")).collect());
        let findings = own.findings.iter().filter(|(key, _)| !other.findings.contains_key(key));
        let counted = findings.inspect(|(_, found)| totals.entry(label(found)).or_default()[side] += 1);
        show(sign, counted.map(|(_, found)| describe(found)).collect());
    }
    let edited = new.tools.iter().filter_map(|(name, now)| {
        let change = match (&old.tools.get(name)?[..], &now[..]) {
            (before, now) if before == now => return None,
            ([before], [now]) => format!("at {}", first_difference(before, now)),
            (before, now) => {
                format!("in its {} definitions, of which there were {}", now.len(), before.len())
            }
        };
        Some(format!("tool {name} differs {change}"))
    });
    show('~', edited.collect());
    lines
}

/// A JSON Pointer, for two values that are not equal.
fn first_difference(old: &Value, new: &Value) -> String {
    let (Some(before), Some(now)) = (old.as_object(), new.as_object()) else { return String::new() };
    let key = before.keys().chain(now.keys()).find(|key| before.get(*key) != now.get(*key));
    key.map_or(String::new(), |key| format!("/{key}{}", first_difference(&old[key], &new[key])))
}

fn label(finding: &Value) -> String {
    format!("{}[{}]", text(&finding["level"]), text(&finding["rule"]))
}

fn describe(finding: &Value) -> String {
    let (place, subject) = (&finding["location"], text(&finding["subject"]["name"]));
    let message = text(&finding["message"]);
    format!("{} {}:{} {subject}: {message}", label(finding), text(&place["path"]), place["line"])
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("…")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_what_was_gained_lost_and_changed() {
        let run = |tools: [(&str, &str); 2]| Run {
            status: String::new(),
            tools: tools.map(|(name, text)| (name.into(), vec![json!({ "description": text })])).into(),
            findings: BTreeMap::new(),
        };
        let (old, new) = (run([("moor", "a"), ("row", "b")]), run([("moor", "c"), ("sail", "b")]));
        let mut totals = Totals::new();
        let lines = differences(&old, &new, 5, &mut totals);
        assert_eq!(lines, ["+ tool sail", "- tool row", "~ tool moor differs at /description"]);
        assert_eq!(totals["tools"], [1, 1]);
    }
}

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolvet_core::compare::{self, Impact};
use toolvet_core::masking::masked_catalog;
use toolvet_core::text::{code, count, printable};
use toolvet_core::{Reading, Revision};
use toolvet_project::{Config, Read, Snapshot, paths};
use toolvet_report::{Format, Style, changes};

use super::export::require_parsed;
use crate::Verdict;
use crate::failure::{Failure, Result};
use crate::output::{format, say, style_of, syntax_of, write_as};
use crate::project::InputArgs;
use crate::server::ServerArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The old version: a saved list, source code, a Git ref, or `-` for standard input
    old: PathBuf,

    /// The new version, unless that is a running server
    #[arg(conflicts_with = "endpoint")]
    new: Option<PathBuf>,

    /// Swap the two, so that a running server can be the old version
    #[arg(long)]
    reverse: bool,

    /// The format of the report
    #[arg(long, default_value = "text", value_parser = format(changes::FORMATS))]
    format: Format,

    /// Write the report to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Use this file, not the nearest toolvet.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The protocol revision to ask a server for
    #[arg(long, value_name = "REVISION")]
    protocol: Option<Revision>,

    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: &Args) -> Result<Verdict> {
    if args.new.is_none() && !args.server.is_given() {
        return Err(Failure::new("there is nothing to compare with")
            .help("give a second path, or a server: `toolvet diff OLD -- COMMAND`"));
    }
    if args.old == Path::new("-") && args.new.as_ref() == Some(&args.old) {
        return Err(Failure::new("only one of the two versions can come from standard input"));
    }
    let old = Version::of(&args.old, args.new.as_deref())?;
    let new = args.new.as_deref().map(|new| Version::of(new, Some(&args.old))).transpose()?;
    let new_path = new.as_ref().map(|new| &new.path);
    let new_config = args.input(new_path).config()?;
    let mut versions = [
        args.read(Some(&old), &args.old_config(&old.path, new_path, &new_config)?)?,
        args.read(new.as_ref(), &new_config)?,
    ];
    if versions.iter().flatten().all(|reading| reading.catalog.subjects.is_empty()) {
        return Err(Failure::new("neither version has any tools, prompts or resources"));
    }
    if args.reverse {
        versions.reverse();
    }
    // An export is masked, so it must equal the server that it was made from.
    let masked = versions
        .each_ref()
        .map(|readings| readings.iter().map(|reading| masked_catalog(&reading.catalog)).collect::<Vec<_>>());
    let [old, new] =
        masked.each_ref().map(|catalogs| catalogs.iter().map(|catalog| &**catalog).collect::<Vec<_>>());
    let changes = compare::changes(&old, &new);
    let subjects = new.iter().flat_map(|catalog| &catalog.subjects);
    let partial = subjects.filter(|subject| !subject.definition.is_wholly_certain()).count();
    if partial > 0 {
        say(&format!(
            "note: could read {} only in part; what is unknown was not compared",
            count(partial, "definition")
        ));
    }
    let style = if args.output.is_some() { Style::Plain } else { style_of(&io::stdout()) };
    write_as(syntax_of(args.format), args.output.as_deref(), |out| {
        changes::write(args.format, &changes, style, out)
    })?;
    Ok(if changes.iter().any(|change| change.impact == Impact::Breaking) {
        Verdict::Failed
    } else {
        Verdict::Passed
    })
}

/// One side of the comparison: a path, as it is now or as a commit has it.
struct Version {
    path: PathBuf,
    commit: Option<Snapshot>,
}

impl Version {
    /// What is not on the disk is `REF` or `REF:PATH`. A bare ref stands for the other side's path,
    /// or else the current folder.
    fn of(argument: &Path, other: Option<&Path>) -> Result<Self> {
        if argument == Path::new("-") || argument.symlink_metadata().is_ok() {
            return Ok(Self { path: argument.into(), commit: None });
        }
        let (text, here) = (argument.to_string_lossy(), paths::current());
        let (reference, path) = match text.split_once(':') {
            Some((reference, path)) if path.starts_with("./") || path.starts_with("../") => {
                (reference, path.into())
            }
            Some((reference, path)) => (reference, paths::repository_root(&here).unwrap_or(here).join(path)),
            None => (&*text, other.filter(|other| other.exists()).map_or(here, Path::to_path_buf)),
        };
        let path = paths::absolute(&path);
        let commit = Snapshot::at(reference, &path)?.ok_or_else(|| {
            Failure::new(format!(
                "cannot read {}: there is no such file, folder or Git ref",
                paths::shown(argument)
            ))
            .help("in a shallow clone, fetch the ref first")
        })?;
        if !commit.path(&path).exists() {
            return Err(Failure::new(format!("{} has no {}", code(reference), paths::shown(&path)))
                .help("name its path in that commit, as `REF:PATH`"));
        }
        Ok(Self { path, commit: Some(commit) })
    }
}

impl Args {
    fn input(&self, path: Option<&PathBuf>) -> InputArgs {
        InputArgs {
            paths: path.into_iter().cloned().collect(),
            config: self.config.clone(),
            protocol: self.protocol,
        }
    }

    /// What the new version leaves out is left out of the old one too, or it would seem removed.
    fn old_config(&self, old: &PathBuf, new: Option<&PathBuf>, new_config: &Config) -> Result<Config> {
        let (mut config, old) = (self.input(Some(old)).config()?, paths::absolute(old));
        let new_folder = new.map(|new| paths::absolute(new)).filter(|path| path.is_dir());
        let root = (!old.starts_with(&new_config.root)).then(|| new_config.root.clone());
        if let Some(folder) = new_folder.or(root) {
            config.choose_files_like(&old, new_config, &folder);
        }
        Ok(config)
    }

    /// With no version, the server.
    fn read(&self, version: Option<&Version>, config: &Config) -> Result<Vec<Arc<Reading>>> {
        let (readings, notices) = match version {
            Some(Version { path, commit: Some(commit) }) => {
                let read = self.read_path(Some(&commit.path(path)), &commit.config(config));
                let (readings, notices) =
                    read.map_err(|failure| failure.reworded(|text| commit.reword(text)))?;
                (readings, notices.iter().map(|notice| commit.reword(notice)).collect())
            }
            _ => self.read_path(version.map(|version| &version.path), config)?,
        };
        notices.iter().for_each(|notice| say(&format!("note: {}", printable(notice))));
        Ok(readings)
    }

    fn read_path(&self, path: Option<&PathBuf>, config: &Config) -> Result<(Vec<Arc<Reading>>, Vec<String>)> {
        let input = self.input(path);
        let inputs =
            if path.is_some() { input.inputs(false)? } else { self.server.beside(&input, config)? };
        let Read { readings, notices, .. } = toolvet_project::read(&inputs.without_handlers(), config)?;
        readings.iter().try_for_each(|reading| require_parsed(reading))?;
        // An empty list is a version like any other, but a folder with no list in it is a mistake.
        if readings.is_empty() {
            input.require_definitions(&readings, &notices)?;
        }
        Ok((readings, notices))
    }
}

//! The flags that say what to read and which rules to run.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolvet_core::text::list;
use toolvet_core::{Level, Origin, Outcome, Reading, Revision};
use toolvet_project::config::FailOn;
use toolvet_project::{Config, Inputs, paths};

use crate::failure::{Failure, Result};

#[derive(Clone, Default, clap::Args)]
pub struct InputArgs {
    /// Files, folders, or `-` for standard input. Beside a server, that server's source [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Use this file, not the nearest toolvet.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// The protocol revision to judge by, and to ask a server for
    #[arg(long, value_name = "REVISION")]
    pub protocol: Option<Revision>,
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleArgs {
    /// Run only these: rule ids, families, phases or `all`
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub select: Vec<String>,

    /// Do not run these
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,

    /// The clients that the tools must work with, in place of the default ones
    #[arg(long, value_name = "CLIENT", value_delimiter = ',')]
    target: Vec<String>,

    /// The lowest level that gives exit code 1 [default: error]
    #[arg(long, value_name = "LEVEL", value_parser = fail_on())]
    fail_on: Option<FailOn>,

    /// Report only findings that are not in this file
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Write today's findings to the baseline
    #[arg(long)]
    pub update_baseline: bool,
}

impl InputArgs {
    /// The configuration nearest to the paths, else the one nearest to the current folder.
    pub fn config(&self) -> Result<Config> {
        let mut config = match &self.config {
            Some(path) => Config::load(path)?,
            None => {
                let start = self.common_folder().filter(|folder| Config::find(folder).is_some());
                Config::discover(&start.unwrap_or_else(paths::current))?
            }
        };
        config.protocol = self.protocol.or(config.protocol);
        config.named_paths = self.paths.iter().filter(|path| !is_standard_input(path)).cloned().collect();
        Ok(config)
    }

    fn common_folder(&self) -> Option<PathBuf> {
        let all: Vec<PathBuf> = self.paths.iter().map(|path| paths::absolute(path)).collect();
        all.first()?
            .ancestors()
            .find(|folder| all.iter().all(|path| path.starts_with(folder)))
            .map(Path::to_path_buf)
    }

    /// With no path and no server, the current folder.
    pub fn inputs(&self, has_server: bool) -> Result<Inputs> {
        if self.paths.is_empty() && !has_server {
            return Ok(Inputs::default().path("."));
        }
        let files =
            self.paths.iter().filter(|path| !is_standard_input(path)).fold(Inputs::default(), Inputs::path);
        Ok(if self.reads_standard_input() { files.standard_input()? } else { files })
    }

    pub fn reads_standard_input(&self) -> bool {
        self.paths.iter().any(|path| is_standard_input(path))
    }

    /// toolvet never calls clean what it did not check.
    pub fn require_definitions(
        &self,
        readings: &[std::sync::Arc<Reading>],
        notices: &[String],
    ) -> Result<()> {
        let catalogs = || readings.iter().map(|reading| &reading.catalog);
        let has_subjects = catalogs().any(|catalog| !catalog.subjects.is_empty());
        // A prompt or two does not make up for tools that the source may hide.
        let hides_tools = catalogs().all(|catalog| catalog.tools().next().is_none())
            && catalogs().any(|catalog| catalog.origin == Origin::Source && !catalog.complete);
        if has_subjects && !hides_tools {
            return Ok(());
        }
        if readings.iter().any(|reading| reading.catalog.origin == Origin::Live) {
            return Err(Failure::new("the server lists no tools, prompts or resources").help(
                "check that it registers them before it connects, and that it has the settings it needs",
            ));
        }
        let places = list(self.paths.iter().map(|path| paths::shown(path)), "or");
        let advice = "if the tools are made at run time or in another language, lint the running server: \
                      `toolvet check -- COMMAND`";
        let advice =
            Some(advice).filter(|_| !notices.iter().any(|notice| notice.contains("`toolvet check ")));
        let places = if places.is_empty() { "this folder" } else { &places };
        let sought = if has_subjects { "tools" } else { "tools, prompts or resources" };
        Err(Failure::new(format!("found no {sought} in {places}"))
            .help(notices.iter().map(String::as_str).chain(advice).collect::<Vec<_>>().join("\n")))
    }

    /// As [`Self::require_definitions`], unless an error explains why there are none.
    pub fn require_checked(&self, outcome: &Outcome) -> Result<()> {
        if outcome.reaches(Level::Error) {
            Ok(())
        } else {
            self.require_definitions(&outcome.readings, &outcome.notices)
        }
    }
}

impl RuleArgs {
    pub fn apply(&self, mut config: Config) -> Result<Config> {
        if !self.select.is_empty() {
            config.select(&self.select)?;
        }
        config.ignore(&self.ignore)?;
        if !self.target.is_empty() {
            config.set_targets(self.target.clone())?;
        }
        config.fail_on = self.fail_on.unwrap_or(config.fail_on);
        config.baseline = self.baseline.as_deref().map(paths::absolute).or(config.baseline);
        Ok(config)
    }

    pub fn lint(&self, inputs: &Inputs, config: &Config) -> Result<Outcome> {
        let lint =
            if self.update_baseline { toolvet_project::update_baseline } else { toolvet_project::lint };
        let mut outcome = lint(inputs, config)?;
        toolvet_project::prove_fixes(&mut outcome, inputs, config)?;
        Ok(outcome)
    }
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

fn fail_on() -> impl TypedValueParser<Value = FailOn> {
    PossibleValuesParser::new(["error", "warning", "info", "never"]).map(|name| match name.as_str() {
        "warning" => FailOn::Warning,
        "info" => FailOn::Info,
        "never" => FailOn::Never,
        _ => FailOn::Error,
    })
}

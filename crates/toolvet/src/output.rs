//! Where results go, and in which format.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolvet_core::{Level, Outcome};
use toolvet_project::config::FailOn;
use toolvet_project::{Config, first_file_under, paths, write_atomically};
use toolvet_report::{Format, Options, Style};

use crate::failure::{Failure, Result};
use crate::log_guard::{LogGuard, Syntax};

/// What a finding without a file of its own is shown on in a code host, if there is no configuration.
const MANIFESTS: [&str; 6] =
    ["server.json", "package.json", "pyproject.toml", "Cargo.toml", "go.mod", "README.md"];

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The format of the report
    #[arg(long, default_value = "text", value_parser = format(Format::ALL))]
    pub format: Format,

    /// Write the report to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Also write the JSON, SARIF, JUnit, Markdown and HTML reports into this folder
    #[arg(long, value_name = "DIR")]
    pub report_dir: Option<PathBuf>,

    /// Count the findings by rule, in place of listing them
    #[arg(long, conflicts_with_all = ["format", "verbose"])]
    pub statistics: bool,

    /// Leave lesser findings out of every report, unless they fail the run [default: info]
    #[arg(long, value_name = "LEVEL", value_parser = level(), overrides_with = "min_level")]
    pub min_level: Option<Level>,

    /// List advice in the text format, which otherwise only counts it
    #[arg(long)]
    pub show_info: bool,

    /// Show every finding in full, with advice and whole replies
    #[arg(long, short)]
    pub verbose: bool,
}

impl OutputArgs {
    /// `is_selection` says that the user named the rules, and so wants to see all that they found.
    pub fn report(&self, outcome: &Outcome, config: &Config, is_selection: bool) -> Result<()> {
        let mut options = self.options(config);
        options.show_info |= is_selection;
        options.lists_all = is_selection;
        let min_level = self.min_level.map(|level| level.min(config.fail_on.level().unwrap_or(level)));
        let rest = min_level.map(|level| outcome.at_least(level));
        let outcome = rest.as_ref().unwrap_or(outcome);
        if self.format == Format::Sarif || self.report_dir.is_some() {
            options.anchor_file = anchor_file(config);
        }
        self.write_each(|format, out| toolvet_report::write(format, outcome, &options, out))
    }

    /// Calls `write` for the chosen format, and for each file of the report folder.
    pub fn write_each(&self, write: impl Fn(Format, &mut dyn Write) -> io::Result<()>) -> Result<()> {
        // The folder comes first, since `--output` may lie in it. If it cannot be made, a long probe still shows its result.
        let made = self.report_dir.as_deref().map(make_folder).transpose();
        write_as(syntax_of(self.format), self.output.as_deref(), |out| write(self.format, out))?;
        let Some(folder) = made? else { return Ok(()) };
        let mut files =
            Format::ALL.iter().filter_map(|&format| Some((format, folder.join(format.file_name()?))));
        files.try_for_each(|(format, path)| write_to(Some(&path), |out| write(format, out)))
    }

    pub fn options(&self, config: &Config) -> Options {
        Options {
            current_folder: paths::current(),
            repository: paths::repository_root(&config.root).unwrap_or_else(paths::current),
            anchor_file: None,
            style: if self.output.is_some() { Style::Plain } else { style_of(&io::stdout()) },
            verbose: self.verbose,
            show_info: self.show_info || config.fail_on == FailOn::Info,
            lists_all: false,
            statistics: self.statistics,
            fail_on: config.fail_on.level(),
        }
    }
}

fn anchor_file(config: &Config) -> Option<PathBuf> {
    let manifest = || MANIFESTS.iter().map(|name| config.root.join(name)).find(|path| path.is_file());
    config.path.clone().or_else(manifest).or_else(|| first_file_under(&config.root))
}

fn make_folder(path: &Path) -> Result<&Path> {
    let failure = |cause| Failure::new(format!("cannot make the folder {}: {cause}", paths::shown(path)));
    std::fs::create_dir_all(path).map(|()| path).map_err(failure)
}

pub fn syntax_of(format: Format) -> Syntax {
    match format {
        Format::Text | Format::Concise => Syntax::Text,
        Format::Github => Syntax::Verbatim,
        Format::Junit | Format::Markdown | Format::Html => Syntax::Markup,
        _ => Syntax::Json,
    }
}

/// For plain text.
pub fn write_to(file: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    write_as(Syntax::Text, file, write)
}

/// To a file, which is replaced whole or not at all, or else to standard output.
pub fn write_as(
    syntax: Syntax,
    file: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    if let Some(path) = file.filter(|path| *path != Path::new("-")) {
        return Ok(write_atomically(path, write)?);
    }
    let mut out =
        BufWriter::with_capacity(1 << 16, LogGuard::new(AutoStream::always(io::stdout().lock()), syntax));
    match write(&mut out).and_then(|()| out.flush()) {
        // The reader has seen enough, as `head` does.
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|cause| Failure::new(format!("cannot write to standard output: {cause}"))),
    }
}

/// A line for the user that is no part of the result.
pub fn say(line: &str) {
    let _ = writeln!(LogGuard::new(io::stderr(), Syntax::Text), "{line}");
}

/// Honours `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn style_of(stream: &impl anstream::stream::RawStream) -> Style {
    if AutoStream::choice(stream) == ColorChoice::Never { Style::Plain } else { Style::Colored }
}

fn level() -> impl TypedValueParser<Value = Level> {
    let names = PossibleValuesParser::new(Level::ALL.map(Level::as_str));
    names.map(|name| Level::ALL.into_iter().find(|level| level.as_str() == name).unwrap_or(Level::Info))
}

pub fn format(allowed: &'static [Format]) -> impl TypedValueParser<Value = Format> {
    let names = PossibleValuesParser::new(allowed.iter().map(|format| format.name()));
    names.map(|name| allowed.iter().copied().find(|format| format.name() == name).unwrap_or_default())
}

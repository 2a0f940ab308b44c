//! Findings to text, JSON, SARIF and the other formats.

pub mod changes;
mod checklist;
mod compact;
mod diff;
mod github;
mod groups;
mod html;
mod json;
mod junit;
mod markdown;
mod markup;
mod sarif;
mod scorecard;
mod summary;
mod text;
mod wording;

use std::io::{self, Write};
use std::path::PathBuf;

pub use compact::compact;
pub use diff::write_diff;
pub use summary::Verdict;
pub use text::{Style, Window};
use toolvet_core::text::{printable, relative_path};
use toolvet_core::{Level, Outcome, SourceFile, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Concise,
    Json,
    Sarif,
    Github,
    Junit,
    Markdown,
    Html,
}

impl Format {
    pub const ALL: &[Self] = &[
        Self::Text,
        Self::Concise,
        Self::Json,
        Self::Sarif,
        Self::Github,
        Self::Junit,
        Self::Markdown,
        Self::Html,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Concise => "concise",
            Self::Json => "json",
            Self::Sarif => "sarif",
            Self::Github => "github",
            Self::Junit => "junit",
            Self::Markdown => "markdown",
            Self::Html => "html",
        }
    }

    /// Its name in a folder of reports. What is meant for a terminal or a log has none.
    pub fn file_name(self) -> Option<&'static str> {
        match self {
            Self::Text | Self::Concise | Self::Github => None,
            Self::Json => Some("toolvet.json"),
            Self::Sarif => Some("toolvet.sarif"),
            Self::Junit => Some("toolvet.xml"),
            Self::Markdown => Some("toolvet.md"),
            Self::Html => Some("toolvet.html"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What paths are shown relative to.
    pub current_folder: PathBuf,
    /// What paths are relative to for a code host.
    pub repository: PathBuf,
    /// A file of the project, for findings that are in none where a format needs one.
    pub anchor_file: Option<PathBuf>,
    pub style: Style,
    /// Whether the terminal shows advice and every snippet, rather than counting them.
    pub verbose: bool,
    /// Whether the terminal shows advice.
    pub show_info: bool,
    /// Whether the terminal names every finding of a rule, however many it has.
    pub lists_all: bool,
    /// Whether the terminal shows counts by rule in place of the findings.
    pub statistics: bool,
    /// The lowest level that fails the run, if any does.
    pub fail_on: Option<Level>,
}

pub fn write(format: Format, outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Text => text::write(outcome, options, out),
        Format::Concise => text::write_concise(outcome, options, out),
        Format::Json => json::write(outcome, options, out),
        Format::Sarif => sarif::write(outcome, options, out),
        Format::Github => github::write(outcome, options, out),
        Format::Junit => junit::write(outcome, options, out),
        Format::Markdown => markdown::write(outcome, options, out),
        Format::Html => html::write(outcome, options, out),
    }
}

impl Options {
    fn path(&self, file: &SourceFile) -> String {
        printable(&relative_path(file.path(), &self.current_folder)).into()
    }

    /// `path:line:column`.
    fn place(&self, span: &Span) -> String {
        let start = span.start();
        format!("{}:{}:{}", self.path(&span.file), start.line, start.column)
    }
}

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use crate::engine::{Context, Report};
use crate::fault::{Fault, Wording};
use crate::transcript::Exchange;
use crate::{Catalog, Definition, FactKind, Finding, Level, Pointer, Transcript};

pub struct Rule {
    pub id: &'static str,
    pub family: &'static str,
    /// For a rule that is off by default, the level it has once it is selected.
    pub level: Level,
    pub on_by_default: bool,
    pub options: &'static [RuleOption],
    /// Markdown: a title, a one-sentence summary, the reasons, and examples that run as tests.
    pub page: &'static str,
    pub check: Check,
}

#[derive(Clone, Copy)]
pub enum Check {
    /// Sees each tool, prompt, resource and template.
    Subject(fn(&Definition<'_>, &Context<'_>, &mut Report<'_>)),
    /// Sees the catalog once, to compare its subjects.
    Catalog(fn(&Context<'_>, &mut Report<'_>)),
    /// Sees the tools of several servers as one catalog, with the name of each one's server.
    Together(fn(&Catalog, &[&str]) -> Vec<Finding>),
    /// Reports the readers' facts of one kind, in these words, given the pointer of each.
    Facts(FactKind, fn(&Fault, &Pointer) -> Wording),
    /// Sees each exchange, with the subject it was about.
    Exchange(fn(&Exchange, Option<&Definition<'_>>, &Context<'_>, &mut Report<'_>)),
    /// Sees the whole transcript once.
    Run(fn(&Transcript, &Context<'_>, &mut Report<'_>)),
    /// Reported by whoever applies ignores and baselines, after all other rules.
    Suppressions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    List,
    Response,
    Run,
}

#[derive(Debug)]
pub struct RuleOption {
    pub name: &'static str,
    pub default: OptionValue,
    pub about: &'static str,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum OptionValue {
    Number(f64),
    Text(Cow<'static, str>),
    List(Vec<String>),
}

impl Rule {
    pub const fn new(
        family: &'static str,
        id: &'static str,
        level: Level,
        page: &'static str,
        check: Check,
    ) -> Self {
        Self { id, family, level, on_by_default: true, options: &[], page, check }
    }

    #[must_use]
    pub const fn off_by_default(mut self) -> Self {
        self.on_by_default = false;
        self
    }

    #[must_use]
    pub const fn with_options(mut self, options: &'static [RuleOption]) -> Self {
        self.options = options;
        self
    }

    pub fn phase(&self) -> Phase {
        match self.check {
            Check::Exchange(_) => Phase::Response,
            Check::Run(_) => Phase::Run,
            _ => Phase::List,
        }
    }

    /// The line that follows the title of its page.
    pub fn summary(&self) -> &'static str {
        self.page.lines().skip(1).find(|line| !line.is_empty()).unwrap_or_default()
    }

    /// Its page for a reader: without the words on each example that say how to test it.
    pub fn explanation(&self) -> String {
        let lines = self
            .page
            .lines()
            .map(|line| if line.starts_with("```") { line.split(' ').next() } else { Some(line) });
        lines.flatten().flat_map(|line| [line, "\n"]).collect()
    }

    /// `error`, `warning`, `info` or `off`.
    pub fn default_setting(&self) -> &'static str {
        if self.on_by_default { self.level.as_str() } else { "off" }
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.id)
    }
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::List, Self::Response, Self::Run];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Response => "response",
            Self::Run => "run",
        }
    }
}

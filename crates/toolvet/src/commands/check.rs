use std::io::Write;

use toolvet_core::Outcome;
use toolvet_project::{Config, FileChange, Inputs, Safety};

use crate::Verdict;
use crate::failure::{Failure, Result};
use crate::log_guard::Syntax;
use crate::output::{OutputArgs, write_as};
use crate::project::{InputArgs, RuleArgs};
use crate::runtime;
use crate::server::ServerArgs;

#[derive(clap::Args)]
pub struct Command {
    /// Judge all servers of the run, or of --mcp-config, as the one list that a client shows its model
    #[arg(long)]
    together: bool,

    /// Report only what is new since this Git branch, tag or commit
    #[arg(long, value_name = "REF", conflicts_with = "update_baseline")]
    since: Option<String>,

    #[command(flatten)]
    args: Args,
}

/// What both `check` and `probe` take.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub rules: RuleArgs,
    #[command(flatten)]
    pub fixes: FixArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub server: ServerArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Fixes")]
#[command(group = clap::ArgGroup::new("fixing").multiple(true).conflicts_with("update_baseline"))]
pub struct FixArgs {
    /// Apply the safe fixes, which never change what a schema accepts
    #[arg(long, group = "fixing")]
    fix: bool,

    /// Print the fixes as a diff, and change nothing
    #[arg(long, group = "fixing", conflicts_with = "report_dir")]
    diff: bool,

    /// With --fix or --diff: the unsafe fixes too
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
}

pub fn run(Command { together, since, args }: &Command) -> Result<Verdict> {
    let mut config = args.config()?;
    if since.is_some() && args.input.reads_standard_input() {
        return Err(Failure::new("standard input has no earlier version for `--since`").help("name a file"));
    }
    let inputs = match together {
        true => args.input.inputs(args.server.is_given())?.together(args.server.list_each(&config)?),
        false => args.server.beside(&args.input, &config)?,
    };
    if let Some(reference) = since {
        toolvet_project::since(reference, &inputs, &mut config)?;
    }
    let outcome = args.lint_and_report(&inputs, &config)?;
    // A transcript is judged as its probe was.
    let verdict = super::probe::conclude(&outcome, &config);
    // The process is about to end, and freeing a large tree node by node would only delay that.
    std::mem::forget((outcome, inputs));
    verdict
}

impl Args {
    pub fn config(&self) -> Result<Config> {
        if self.fixes.fix && !self.fixes.diff && self.input.reads_standard_input() {
            return Err(
                Failure::new("`--fix` cannot write to standard input").help("name a file, or use `--diff`")
            );
        }
        self.rules.apply(self.input.config()?)
    }

    /// Lints, makes or shows the fixes that were asked for, and prints the result.
    pub fn lint_and_report(&self, inputs: &Inputs, config: &Config) -> Result<Outcome> {
        let FixArgs { fix, diff, unsafe_fixes } = self.fixes;
        let fixed =
            || toolvet_project::fix(inputs, config, if unsafe_fixes { Safety::Unsafe } else { Safety::Safe });
        let (outcome, changes) = if fix && !diff {
            fixed()?.into_report(config)?
        } else if diff {
            (toolvet_project::lint(inputs, config)?, Vec::new())
        } else {
            (self.rules.lint(inputs, config)?, Vec::new())
        };
        self.input.require_checked(&outcome)?;
        if diff {
            let fixed = fixed()?;
            if fixed.changes.is_empty() {
                let (left, _) = fixed.into_report(config)?;
                let has_unsafe =
                    !unsafe_fixes && left.diagnostics.iter().any(|found| found.edits().is_some());
                let hint = if has_unsafe { " safely; `--unsafe-fixes` shows the other fixes" } else { "" };
                let _ = writeln!(std::io::stderr(), "Nothing can be fixed{hint}.");
                self.print_diff(&[], config)?;
            } else {
                self.print_diff(&fixed.changes, config)?;
            }
        } else {
            if !changes.is_empty() {
                runtime::to_its_end(move |stop| toolvet_project::write_changes(&changes, stop))??;
            }
            self.output.report(&outcome, config, !self.rules.select.is_empty())?;
        }
        Ok(outcome)
    }

    fn print_diff(&self, changes: &[FileChange], config: &Config) -> Result<()> {
        let options = self.output.options(config);
        // A patch has no escapes, so it is changed only where it would be obeyed.
        let is_in_log = ["GITHUB_ACTIONS", "TF_BUILD"].iter().any(|name| std::env::var_os(name).is_some());
        write_as(
            if is_in_log { Syntax::Text } else { Syntax::Verbatim },
            self.output.output.as_deref(),
            |out| {
                changes.iter().try_for_each(|change| {
                    toolvet_report::write_diff(&change.before, &change.after, &options, out)
                })
            },
        )
    }
}

use toolvet_core::{Level, Outcome};
use toolvet_probe::Probed;
use toolvet_project::{Config, Inputs};

use super::probe::{ProbeArgs, conclude};
use crate::Verdict;
use crate::failure::{Failure, Result};
use crate::output::OutputArgs;
use crate::project::{InputArgs, RuleArgs};
use crate::server::ServerArgs;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Call the server's tools too, as `toolvet probe` does
    #[arg(long)]
    probe: bool,

    /// Check what these stores ask for: anthropic, openai or docker
    #[arg(long, value_name = "STORE", value_delimiter = ',')]
    store: Vec<String>,

    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    calls: ProbeArgs,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: &Args) -> Result<Verdict> {
    if !args.probe && args.calls != ProbeArgs::default() {
        return Err(Failure::new("the flags of a probe need `--probe`").help("without it, no tool is called"));
    }
    let mut config = args.input.config()?;
    config.widen_for_checklist();
    if !args.store.is_empty() {
        config.set_stores(args.store.clone())?;
    }
    let config = args.rules.apply(config)?;
    let mut inputs = args.input.inputs(args.probe || args.server.is_given())?;
    if args.probe {
        let Probed { catalog, transcript } = args.calls.run(&args.server, &config)?;
        let outcome = args.lint_and_report(&inputs.live(catalog, Some(transcript)), &config)?;
        return conclude(&outcome, &config);
    }
    if let Some(catalog) = args.server.list(&config)? {
        inputs = inputs.live(catalog, None);
    }
    conclude(&args.lint_and_report(&inputs, &config)?, &config)
}

impl Args {
    fn lint_and_report(&self, inputs: &Inputs, config: &Config) -> Result<Outcome> {
        let mut outcome = self.rules.lint(inputs, config)?;
        // An error in a list may explain why it has no definitions; one in a manifest does not.
        let mut on_lists =
            outcome.diagnostics.iter().filter(|found| found.reading.catalog.manifest.is_none());
        if !on_lists.any(|found| found.finding.level == Level::Error) {
            self.input.require_definitions(&outcome.readings, &outcome.notices)?;
        }
        outcome.checklist = Some(toolvet_project::checklist(&outcome, config));
        self.output.report(&outcome, config, false)?;
        Ok(outcome)
    }
}

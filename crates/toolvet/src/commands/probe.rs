use std::path::{Path, PathBuf};

use serde_json::json;
use tokio_util::sync::CancellationToken;
use toolvet_core::text::{printable, shorten};
use toolvet_core::transcript::{self, Coverage, Status};
use toolvet_core::{Outcome, SubjectKind, Transcript};
use toolvet_language::answer::Outage;
use toolvet_probe::{Endpoint, Planned, Policy, ProbeOptions, Probed, SessionOptions};
use toolvet_project::{Config, paths};
use toolvet_report::Format;

use super::check;
use crate::failure::{Failure, Result};
use crate::log_guard::Syntax;
use crate::output::write_as;
use crate::progress::ProgressLine;
use crate::server::ServerArgs;
use crate::watch::WatchArgs;
use crate::{Verdict, reset, runtime};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    probe: ProbeArgs,

    /// Print what would be called, and call nothing
    #[arg(long, conflicts_with_all = ["record", "replay"])]
    dry_run: bool,

    #[command(flatten)]
    check: check::Args,
}

/// What a probe may call, and how. Each flag adds to the `[probe]` table, or replaces its value.
#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Probe")]
pub struct ProbeArgs {
    /// Call every tool, where writes are thrown away and toolvet answers each request (Linux)
    #[arg(long)]
    sandbox: bool,

    /// Also call tools that declare `destructiveHint: false`
    #[arg(long)]
    allow_writes: bool,

    /// Call every tool, those without hints too
    #[arg(long)]
    allow_destructive: bool,

    /// Call this tool whatever its hints say; `*` matches anything
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    allow_tool: Vec<String>,

    /// Never call this tool. This beats every other flag
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    deny_tool: Vec<String>,

    /// Let defaults and examples that name real hosts be sent
    #[arg(long)]
    allow_network: bool,

    /// A value that works; JSON where the parameter is not a string
    #[arg(long, value_name = "TOOL.PARAM=VALUE", value_parser = argument)]
    arg: Vec<(String, String)>,

    /// A JSON file of such values, by tool and then by parameter
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,

    /// The seed of the random cases [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Random calls for each tool, and random sequences [default: 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100_000))]
    cases: Option<u32>,

    /// A shell command that puts the server's data back; it runs first, and before each sequence
    #[arg(long, value_name = "COMMAND")]
    reset: Option<String>,

    /// The most requests in a second [default: no limit for a local server]
    #[arg(long, value_name = "N", value_parser = rate)]
    rps: Option<f64>,

    /// Write the transcript here; `toolvet check FILE` judges it again offline
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// Send the calls of this transcript again, instead of exploring
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,

    #[command(flatten)]
    watch: WatchArgs,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let config = args.check.config()?;
    let inputs = args.check.input.inputs(true)?;
    if args.dry_run {
        let (endpoint, options) = args.probe.resolve(&args.check.server, &config)?;
        let plan = runtime::block_on_until_interrupted(async {
            Ok(toolvet_probe::dry_run(endpoint, &options).await?)
        })?;
        return print_plan(&plan, reset::shown(&options), args).map(|()| Verdict::Passed);
    }
    let Probed { catalog, transcript } = args.probe.run(&args.check.server, &config)?;
    let outcome = args.check.lint_and_report(&inputs.live(catalog, Some(transcript)), &config)?;
    conclude(&outcome, &config)
}

/// After the report: a probe that was cut short, or that checked nothing, does not pass.
pub fn conclude(outcome: &Outcome, config: &Config) -> Result<Verdict> {
    let mut transcripts = outcome.readings.iter().filter_map(|reading| reading.transcript.as_ref());
    let or_sandbox = |failure: Failure| {
        let help = miette::Diagnostic::help(&failure).map(|help| format!("{help}; or add `--sandbox`"));
        match help.filter(|_| outcome.notices.iter().any(|notice| notice.starts_with("`--sandbox`"))) {
            Some(help) => failure.help(help),
            None => failure,
        }
    };
    match toolvet_report::Verdict::of(outcome, config.fail_on.level()) {
        toolvet_report::Verdict::Passed => Ok(Verdict::Passed),
        toolvet_report::Verdict::Failed => {
            if let Some(outage) = transcripts.find_map(Outage::of) {
                crate::output::say(&format!("note: {}; {}", outage.describe(), outage.obstacle.remedy()));
            }
            Ok(Verdict::Failed)
        }
        toolvet_report::Verdict::Interrupted => {
            Err(Failure::new("interrupted before the probe was complete"))
        }
        toolvet_report::Verdict::Blocked(obstacle) => {
            let outage = transcripts.find_map(Outage::of).map(|outage| outage.describe());
            Err(or_sandbox(Failure::new(outage.unwrap_or_default()).help(obstacle.remedy())))
        }
        toolvet_report::Verdict::Inconclusive => {
            let mut findings = outcome.diagnostics.iter().map(|diagnostic| &diagnostic.finding);
            let advice = findings
                .find(|finding| finding.rule.id == "unreached-tool")
                .and_then(|it| it.help.as_deref());
            Err(or_sandbox(untested(
                transcripts.flat_map(|transcript| &transcript.coverage).collect(),
                advice,
            )))
        }
    }
}

impl ProbeArgs {
    /// Probes the server, with progress on a terminal. Ctrl-C ends it early, and loses nothing.
    pub fn run(&self, server: &ServerArgs, config: &Config) -> Result<Probed> {
        let (endpoint, options) = self.resolve(server, config)?;
        reset::announce(&options);
        let (line, cancel) = (ProgressLine::new(), CancellationToken::new());
        let progress = |progress: toolvet_probe::Progress<'_>| line.show(&progress);
        let probed = runtime::block_on(async {
            let stop = async {
                runtime::interrupted().await;
                cancel.cancel();
                runtime::interrupted().await;
            };
            tokio::select! {
                // The handlers must be in place before the server starts.
                biased;
                () = stop => Err(Failure::new("interrupted")),
                probed = toolvet_probe::probe(endpoint, &options, &progress, &cancel) => Ok(probed?),
            }
        })?;
        self.watch.write_har(&probed.transcript)?;
        Ok(probed)
    }

    pub fn resolve(&self, server: &ServerArgs, config: &Config) -> Result<(Endpoint, ProbeOptions)> {
        let (endpoint, session) = server.resolve(config)?;
        let mut config = config.clone();
        config.probe.dictionary = self.dictionary.clone().or(config.probe.dictionary);
        let mut options = configured(&config, session)?;
        let policy = &mut options.policy;
        policy.allow_writes |= self.allow_writes;
        policy.allow_destructive |= self.allow_destructive;
        policy.allow_network |= self.allow_network;
        policy.allow_tools.extend(self.allow_tool.iter().cloned());
        policy.deny_tools.extend(self.deny_tool.iter().cloned());
        for (name, value) in &self.arg {
            let (tool, parameter) = name.split_once('.').unwrap_or_default();
            options.values.entry(tool.into()).or_default().insert(parameter.into(), value.as_str().into());
        }
        if self.reset.is_none() && server.is_foreign(&endpoint) {
            reset::withhold(&mut options);
        }
        options.seed = self.seed.unwrap_or(options.seed);
        options.cases = self.cases.map_or(options.cases, |cases| cases as usize);
        options.reset = self.reset.clone().map(|command| (command, paths::current())).or(options.reset);
        options.session.rps = self.rps.or(options.session.rps);
        options.session.record.clone_from(&self.record);
        options.session.watch = self.watch.options(self.sandbox || config.probe.sandbox);
        options.replay = self.replay.as_deref().map(read_transcript).transpose()?;
        Ok((endpoint, options))
    }
}

/// What the `[probe]` table says.
fn configured(config: &Config, session: SessionOptions) -> Result<ProbeOptions> {
    let (table, defaults) = (config.probe.clone(), ProbeOptions::default());
    Ok(ProbeOptions {
        session: SessionOptions { rps: table.rps.or(session.rps), ..session },
        values: table.all_values()?,
        policy: Policy {
            allow_writes: table.allow_writes,
            allow_destructive: table.allow_destructive,
            allow_tools: table.allow_tools,
            deny_tools: table.deny_tools,
            allow_network: table.allow_network,
            writers: toolvet_project::writers(config),
        },
        seed: table.seed.unwrap_or(defaults.seed),
        cases: table.cases.unwrap_or(defaults.cases),
        reset: table.reset.map(|command| (command, config.root.clone())),
        replay: None,
        only_tool: None,
    })
}

fn read_transcript(path: &Path) -> Result<Transcript> {
    let file = toolvet_project::read_text(&paths::absolute(path))?;
    let unreadable = |cause| {
        Failure::new(format!("cannot replay {}: {cause}", paths::shown(path)))
            .help("make a transcript with `--record FILE`")
    };
    Ok(transcript::parse(file.text()).map_err(unreadable)?.1)
}

/// Why no call succeeded, and what would help.
fn untested(mut subjects: Vec<&Coverage>, advice: Option<&str>) -> Failure {
    if subjects.iter().any(|entry| entry.kind == SubjectKind::Tool) {
        subjects.retain(|entry| entry.kind == SubjectKind::Tool);
    }
    let needs = |flag: &str| {
        subjects.iter().any(|entry| entry.reason.as_deref().is_some_and(|reason| reason.ends_with(flag)))
    };
    match subjects.iter().find(|entry| entry.status != Status::Skipped) {
        Some(entry) => Failure::new("no call succeeded, so the server's behaviour went unchecked")
            .help(advice.map_or_else(|| format!("supply values that work, as in `--arg {}.PARAM=VALUE`", entry.name), str::to_owned)),
        None => Failure::new("every tool was skipped, so the server's behaviour went unchecked").help(match () {
            () if needs("--allow-writes") => "on test data, add `--allow-writes`, or name tools with `--allow-tool`",
            () if needs("--allow-tool or --allow-destructive") => "on test data, name tools with `--allow-tool`",
            () if needs("--allow-destructive") => {
                "mark the tools that only read with `readOnlyHint: true`; or, on test data, add `--allow-destructive`, or name tools with `--allow-tool`"
            }
            () => "see the reasons above",
        }),
    }
}

fn print_plan(plan: &[Planned], reset: Option<String>, args: &Args) -> Result<()> {
    let output = &args.check.output;
    write_as(
        if output.format == Format::Json { Syntax::Json } else { Syntax::Text },
        output.output.as_deref(),
        |out| {
            if output.format == Format::Json {
                let entry = |Planned { subject, first_call }: &Planned| {
                    let (arguments, reason) = (first_call.as_ref().ok(), first_call.as_ref().err());
                    json!({ "kind": subject.kind, "name": subject.name, "call": first_call.is_ok(), "arguments": arguments, "reason": reason })
                };
                return writeln!(
                    out,
                    "{:#}",
                    json!({ "version": 1, "reset": reset, "plan": plan.iter().map(entry).collect::<Vec<_>>() })
                );
            }
            if let Some(command) = &reset {
                writeln!(out, "run   {command}  (the reset command: first, and before each sequence)")?;
            }
            for Planned { subject, first_call } in plan {
                let (verb, rest) = match first_call {
                    Ok(arguments) => ("call", format!(" {}", shorten(&arguments.to_string(), 200))),
                    Err(reason) => ("skip", format!(": {reason}")),
                };
                writeln!(
                    out,
                    "{verb}  {} {}{}",
                    subject.kind.as_str(),
                    printable(&subject.name),
                    printable(&rest)
                )?;
            }
            writeln!(
                out,
                "\nNothing was called. Ids from earlier results take the place of made-up values in a real run."
            )
        },
    )
}

fn argument(text: &str) -> std::result::Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| name.trim_matches('.').contains('.'));
    parts.map(|(name, value)| (name.into(), value.into())).ok_or("expected TOOL.PARAM=VALUE")
}

fn rate(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|rate: &f64| rate.is_finite() && *rate > 0.0).ok_or("expected a number above 0")
}

use toolvet_core::engine::{Context, Report};
use toolvet_core::text::{count, printable};
use toolvet_core::transcript::{Coverage, Intent, Status};
use toolvet_core::{Check, Json, Level, OptionValue, Pointer, Rule, RuleOption, SubjectKind, Transcript};
use toolvet_language::answer::{Answer, Cause, Outage, blamed_argument, telling_attempt};

use super::trial::quote;

pub static RULE: Rule =
    Rule::new("run", "unreached-tool", Level::Info, include_str!("unreached_tool.md"), Check::Run(check))
        .with_options(&[RuleOption {
            name: "min-coverage",
            default: OptionValue::Number(0.0),
            about: "The percentage of the tools that the probe may call which must succeed",
        }]);

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    let is_tried =
        |coverage: &&Coverage| coverage.kind == SubjectKind::Tool && coverage.status != Status::Skipped;
    let tried: Vec<&Coverage> = transcript.coverage.iter().filter(is_tried).collect();
    let outage = Outage::of(transcript);
    if let Some(outage) = &outage {
        let (_, call) = outage.stopped[0];
        let finding = report.about(None, Pointer::ROOT, outage.describe()).key("outage");
        finding.label(quote(&Answer::of(call))).help(outage.obstacle.remedy()).evidence([call.number]);
    }
    for coverage in tried.iter().filter(|coverage| coverage.status == Status::Unreached) {
        if outage.as_ref().is_none_or(|outage| !outage.has_stopped(&coverage.name)) {
            unreached(coverage, transcript, context, report);
        }
    }
    let reached = tried.iter().filter(|coverage| coverage.status.is_reached()).count();
    let minimum = report.number_option("min-coverage").unwrap_or_default();
    if ((reached * 100) as f64) < minimum * tried.len() as f64 {
        let message = format!(
            "{reached} of {} worked, which is below the minimum of {minimum}%",
            count(tried.len(), "tool")
        );
        report
            .about(None, Pointer::ROOT, message)
            .level(Level::Error)
            .help("supply values with `--arg` or under `[probe.values]`");
    }
}

fn unreached(coverage: &Coverage, transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    let Some(subject) = context.find(coverage.kind, &coverage.name) else { return };
    let calls = transcript.exchanges.iter().filter(|call| {
        matches!(call.intent, Intent::Reach { .. }) && context.subject_of(call) == Some(subject)
    });
    let Some(telling) = telling_attempt(calls.clone()) else { return };
    // It needs what the sandbox cannot stand in for, which a notice says once.
    if telling.is_staged() {
        return;
    }
    let properties = context.catalog.definition(Some(subject)).pointer("/inputSchema/properties");
    let declared = || properties.map_or(&[][..], Json::members).iter().map(|member| member.key.as_str());
    let blame = |call| Some((call, blamed_argument(call, declared())?));
    // A later call may get further, and name what the first did not.
    let blamed = blame(telling).or_else(|| calls.filter(|call| call.number > telling.number).find_map(blame));
    let (attempt, suspect) = match (blamed, telling.arguments().map_or(&[][..], Json::members)) {
        (Some((call, suspect)), _) => (call, Some(suspect)),
        (None, [only]) => (telling, Some(Pointer::ROOT.key(&only.key))),
        (None, _) => (telling, None),
    };
    let answer = Answer::of(attempt);
    let steps: Vec<_> = suspect.iter().flat_map(|at| at.steps()).collect();
    let at = steps.first().map_or(Pointer::ROOT, |name| Pointer::from("/inputSchema/properties").key(name));
    let help = if answer.is(Cause::Environment) || declared().next().is_none() {
        "check that the server has the credentials and services that it needs; `--env` passes variables"
            .into()
    } else {
        let parameter = if steps.is_empty() { "PARAM".into() } else { steps.join(".") };
        format!(
            "supply a value that works: `--arg {}.{}=VALUE`",
            printable(&coverage.name),
            printable(&parameter)
        )
    };
    let finding =
        report.about(Some(subject), at, "no arguments that work were found, so the tool went untested");
    finding.help(help).evidence([attempt.number]);
    if answer.cause.is_some() {
        finding.label(quote(&answer));
    }
}

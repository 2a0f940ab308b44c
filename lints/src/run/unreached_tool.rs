use toolvet_core::engine::{Context, Report};
use toolvet_core::text::{count, printable};
use toolvet_core::transcript::{Coverage, Intent, Status};
use toolvet_core::{Check, Json, Level, OptionValue, Pointer, Rule, RuleOption, SubjectKind, Transcript};
use toolvet_language::answer::{Answer, Cause, telling_attempt};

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
    for coverage in tried.iter().filter(|coverage| coverage.status == Status::Unreached) {
        unreached(coverage, transcript, context, report);
    }
    let reached = tried.iter().filter(|coverage| coverage.status == Status::Ok).count();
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
    let Some(attempt) = telling_attempt(calls) else { return };
    let answer = Answer::of(attempt);
    let sent = attempt.arguments().map_or(&[][..], Json::members);
    let is_echoed =
        |value: &Json| value.as_str().is_some_and(|text| text.len() > 2 && answer.message.contains(text));
    let suspect =
        sent.iter().find(|member| answer.names(&member.key) || is_echoed(&member.value)).or(sent.first());
    let at =
        suspect.map_or(Pointer::ROOT, |member| Pointer::from("/inputSchema/properties").key(&member.key));
    let help = match suspect {
        Some(member) if !answer.is(Cause::Environment) => {
            format!(
                "supply a value that works: `--arg {}.{}=VALUE`",
                printable(&coverage.name),
                printable(&member.key)
            )
        }
        _ => "check that the server has the credentials and services that it needs; `--env` passes variables"
            .into(),
    };
    let finding =
        report.about(Some(subject), at, "no arguments that work were found, so the tool went untested");
    finding.help(help).evidence([attempt.number]);
    if answer.cause.is_some() {
        finding.label(quote(&answer));
    }
}

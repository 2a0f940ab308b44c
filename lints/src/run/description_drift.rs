use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::Change;
use toolvet_core::{Check, Finding, Json, Level, Rule, Transcript};
use toolvet_language::answer::{Cause, has_word, plain_text, state_of};
use toolvet_language::conduct::beyond_blame;
use toolvet_language::prose::mentions;
use toolvet_language::vocabulary::rules::LENIENCE;

use super::trial::{Parameter, Trial, parameters};

pub static RULE: Rule = Rule::new(
    "run",
    "description-drift",
    Level::Warning,
    include_str!("description_drift.md"),
    Check::Run(check),
);

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    super::sent_default::report_drift(transcript, context, report);
    let excused = beyond_blame(transcript);
    for parameter in parameters(transcript, context, |_| true) {
        let mut reported: Vec<&str> = Vec::new();
        for trial in parameter
            .trials
            .iter()
            .filter(|trial| trial.is_confirmed() && !excused.contains(&trial.exchange.number))
        {
            let words = match trial.change() {
                Change::Breaks(words) | Change::Honours(words) | Change::StatedDefault(words) => {
                    words.as_str()
                }
                Change::Default => "",
                _ => continue,
            };
            if reported.contains(&words) {
                continue;
            }
            let finding = match trial.change() {
                Change::Breaks(_) => too_lenient(&parameter, trial, words, report),
                Change::Honours(_) => too_strict(&parameter, trial, words, report),
                _ => other_default(&parameter, trial, words, transcript, report),
            };
            reported.extend(finding.map(|_| words));
        }
    }
}

/// A finding on the words of the description, if it still has them.
fn on_words<'r>(
    parameter: &Parameter<'_>,
    trial: &Trial<'_>,
    words: &str,
    message: String,
    report: &'r mut Report<'_>,
) -> Option<&'r mut Finding> {
    let (at, offset, description) = parameter.described_at()?;
    let start = offset + description.find(words)?;
    Some(parameter.report(report, trial, at, message).on_range(start..start + words.len()).key(words))
}

fn too_lenient<'r>(
    parameter: &Parameter<'_>,
    trial: &Trial<'_>,
    words: &str,
    report: &'r mut Report<'_>,
) -> Option<&'r mut Finding> {
    let own = parameter.description().to_lowercase();
    if !trial.answer.succeeded() || LENIENCE.split('|').any(|word| own.contains(word)) {
        return None;
    }
    let value = trial.value()?;
    let is_epoch = plain_text(value).parse::<u64>().is_ok_and(|number| number.checked_ilog10() == Some(12));
    let shown = if is_epoch { format!("epoch milliseconds ({})", trial.shown()) } else { trial.shown() };
    let shown = match value.as_str().map(str::len).or(value.as_array().map(<[Json]>::len)) {
        Some(length) if value.as_array().is_some() => format!("{length} items"),
        Some(length) if length > 40 => format!("{length} characters"),
        _ => shown,
    };
    let message = format!(
        "{} is described as {}, but the server also accepts {shown}",
        code(&parameter.name),
        code(words)
    );
    // A number past its limit that changes nothing may well have been clamped to it.
    let as_at_limit = |other: &&Trial<'_>| {
        matches!(other.change(), Change::Honours(_)) && state_of(other.exchange) == state_of(trial.exchange)
    };
    let may_be_clamped =
        value.as_f64().is_some() && !is_epoch && parameter.accepted().any(|other| as_at_limit(&other));
    let finding = on_words(parameter, trial, words, message, report)?;
    finding
        .label("the server does not hold to this")
        .help("refuse such a value, or describe what is really accepted");
    Some(if may_be_clamped { finding.level(Level::Info) } else { finding })
}

fn too_strict<'r>(
    parameter: &Parameter<'_>,
    trial: &Trial<'_>,
    words: &str,
    report: &'r mut Report<'_>,
) -> Option<&'r mut Finding> {
    if !trial.experiment.valid || !parameter.refuses(trial) {
        return None;
    }
    // A date and a date-time are forms of one standard: taking either honours it.
    let is_date = |trial: &Trial<'_>| {
        let text = trial.value().and_then(Json::as_str).unwrap_or_default();
        text.len() >= 10 && text.as_bytes()[4] == b'-' && text.as_bytes()[7] == b'-'
    };
    let about_range = "future|past|before|after|earlier|later|within|range|days";
    let lower = trial.answer.message.to_lowercase();
    if is_date(trial) && (parameter.accepted().any(is_date) || mentions(&lower, about_range)) {
        return None;
    }
    // If another date in the same layout works, it is the day that was refused.
    let layout =
        |trial: &Trial<'_>| trial.value().map(|value| value.to_string().replace(char::is_numeric, "0"));
    if words.to_lowercase().contains("yyyy")
        && (mentions(&lower, about_range) || parameter.accepted().any(|other| layout(other) == layout(trial)))
    {
        return None;
    }
    // A made-up id or address may be refused for what it names.
    if trial.answer.is(Cause::NotFound) && !has_word(words, &plain_text(trial.value()?)) {
        return None;
    }
    let message = format!(
        "{} is described as {}, but the server refuses {}",
        code(&parameter.name),
        code(words),
        trial.shown()
    );
    Some(
        on_words(parameter, trial, words, message, report)?
            .help("accept what the description prescribes, or correct it"),
    )
}

/// Leaving the argument out and sending its stated default each give a steady result, but not the same.
fn other_default<'r>(
    parameter: &Parameter<'_>,
    trial: &Trial<'_>,
    words: &str,
    transcript: &Transcript,
    report: &'r mut Report<'_>,
) -> Option<&'r mut Finding> {
    let control = trial.control.filter(|_| trial.answer.succeeded())?;
    let first = transcript.exchange(trial.experiment.repeats?.first)?;
    let (explicit, omitted) = (state_of(trial.exchange)?, state_of(control)?);
    let is_omitted = control.arguments()?.pointer(&trial.experiment.argument).is_none();
    let mut earlier = transcript.exchanges.iter().rev().skip_while(|other| other.number >= first.number);
    let before =
        earlier.find(|other| other.subject == control.subject && other.arguments() == control.arguments())?;
    let is_steady = state_of(first)? == explicit && state_of(before)? == omitted;
    if !is_omitted || !is_steady || !differs_beyond_echo(&omitted, &explicit, parameter, trial.value()?) {
        return None;
    }
    let message = format!(
        "{} is said to default to {}, but leaving it out gives a different result",
        code(&parameter.name),
        trial.shown()
    );
    let finding = match words {
        "" => parameter.report(report, trial, parameter.schema.clone().key("default"), message),
        _ => on_words(parameter, trial, words, message, report)?,
    };
    Some(
        finding
            .label("the server uses another default")
            .help("state the default that the handler really uses"),
    )
}

/// A result that only repeats its arguments differs without the behaviour differing.
fn differs_beyond_echo(omitted: &str, explicit: &str, parameter: &Parameter<'_>, value: &Json) -> bool {
    let tokens = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|token| !token.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let echo = tokens(&format!("{} {value} null none undefined default", parameter.name));
    let rest =
        |text: &str| tokens(text).into_iter().filter(|token| !echo.contains(token)).collect::<Vec<_>>();
    rest(omitted) != rest(explicit)
}

use toolvet_core::engine::{Context, Report};
use toolvet_core::text::{code, list};
use toolvet_core::transcript::Change;
use toolvet_core::{Check, Fix, Json, Level, Rule, Safety, SubjectKind, Transcript};
use toolvet_language::answer::{has_word, is_named, listed_values, numbers, plain_text};
use toolvet_language::prose::{mentions, name_words};
use toolvet_language::vocabulary::rules::{CLOSED, DATA_WORDS};

use super::trial::{Parameter, Trial, bound_keyword, parameters};

pub static RULE: Rule = Rule::new(
    "run",
    "hidden-constraint",
    Level::Warning,
    include_str!("hidden_constraint.md"),
    Check::Run(check),
);

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    for parameter in parameters(transcript, context, |_| true) {
        let refused = |change| {
            parameter
                .with(change)
                .filter(|trial| trial.is_confirmed() && trial.experiment.valid && parameter.refuses(trial))
        };
        if let Some(trial) = refused(Change::Fraction).next() {
            whole_numbers(&parameter, trial, report);
        }
        if depends_on_data(&parameter, context) {
            continue;
        }
        if let Some(trial) = refused(Change::Arbitrary).next() {
            value_set(&parameter, trial, report);
            // Where made-up text is refused anyway, its length is not the reason.
            continue;
        }
        for trial in [refused(Change::Large).next(), refused(Change::Small).next()].into_iter().flatten() {
            bound(&parameter, trial, report);
        }
    }
}

fn depends_on_data(parameter: &Parameter<'_>, context: &Context<'_>) -> bool {
    let Some(last) = name_words(&parameter.name).last().map(str::to_lowercase) else { return true };
    let is_size = is_named(&parameter.name, "per|max");
    let is_listed = [format!("list_{last}s"), format!("list-{last}s"), format!("get_{last}s")]
        .iter()
        .filter_map(|name| context.find(SubjectKind::Tool, name))
        .any(|tool| tool != parameter.subject);
    is_listed || (!is_size && is_named(&last, DATA_WORDS))
}

fn value_set(parameter: &Parameter<'_>, trial: &Trial<'_>, report: &mut Report<'_>) -> Option<()> {
    let values = listed_values(&trial.answer.message);
    parameter
        .accepted()
        .find(|other| other.value().is_some_and(|value| values.contains(&plain_text(value))))?;
    // "Use 'B' or 'B:D'" shows a form; "use 'asc' or 'desc'" lists the choices.
    let is_word =
        |value: &String| value.len() > 1 && value.chars().all(|c| c.is_alphabetic() || "_-".contains(c));
    if !mentions(&trial.answer.message, CLOSED) && !values.iter().all(is_word) {
        return None;
    }
    let prose = parameter.prose();
    if values.iter().all(|value| has_word(&prose, &value.to_lowercase())) {
        return None;
    }
    let message = format!(
        "{} accepts only {}, but neither the schema nor the description says so",
        code(&parameter.name),
        list(values.iter().map(|value| code(value)), "or"),
    );
    let fix = parameter.typed_schema().filter(|(_, schema)| schema.get_str("type") == Some("string"));
    let fix = fix.map(|(at, _)| {
        Fix::new(Safety::Unsafe, "Add an enum").add(at.key("enum"), Json::array(values.clone()))
    });
    let finding = parameter.report(report, trial, parameter.schema.clone(), message);
    finding.key("values").help("declare the values as an enum").fix(fix);
    Some(())
}

fn bound(parameter: &Parameter<'_>, trial: &Trial<'_>, report: &mut Report<'_>) -> Option<()> {
    let limit = parameter.limit_before(trial)?.size()?;
    let is_upper = *trial.change() == Change::Large;
    let prose = parameter.prose();
    let is_stated = numbers(&prose.replace(',', "")).iter().any(|number| *number as f64 == limit)
        || (!is_upper && mentions(&prose, "positive|negative|empty|zero"));
    // Where the prose gives another limit, `description-drift` has the finding.
    let contradicts = parameter
        .trials
        .iter()
        .any(|other| matches!(other.change(), Change::Honours(_)) && parameter.refuses(other));
    // The search goes in whole steps, so it finds a fractional limit only roughly.
    let is_rough =
        parameter.typed_schema().is_some_and(|(_, schema)| schema.get_str("type") == Some("number"))
            && !numbers(&trial.answer.message).iter().any(|number| *number as f64 == limit.abs());
    // Nobody needs to be told not to send an empty string.
    let is_obvious = !is_upper && limit <= 1.0 && trial.value()?.as_number().is_none();
    // A list of made-up items may be refused for what they are, or for their length in all.
    let said = numbers(&trial.answer.gist());
    let is_about_items = trial.value()?.as_array().is_some()
        && is_upper
        && (limit < 1.0
            || (!said.is_empty() && said.iter().all(|number| (*number as f64 - limit).abs() > 1.0)));
    if is_stated || contradicts || is_rough || is_obvious || is_about_items {
        return None;
    }
    let (keyword, unit) = bound_keyword(trial.value()?, is_upper);
    let message = format!(
        "{} is refused {} {limit}{unit}, but neither the schema nor the description says so",
        code(&parameter.name),
        if is_upper { "above" } else { "below" },
    );
    let fix = parameter
        .typed_schema()
        .map(|(at, _)| Fix::new(Safety::Unsafe, format!("Add `{keyword}`")).add(at.key(keyword), limit));
    // A model rarely sends a negative count.
    let level = if !is_upper && limit <= 1.0 { Level::Info } else { Level::Warning };
    let finding = parameter.report(report, trial, parameter.schema.clone(), message);
    finding.key(keyword).level(level).help(format!("declare `\"{keyword}\": {limit}`")).fix(fix);
    Some(())
}

fn whole_numbers(parameter: &Parameter<'_>, trial: &Trial<'_>, report: &mut Report<'_>) {
    let speaks_of_it = |text: &str| mentions(text, "integer|int|int64|whole");
    if speaks_of_it(&parameter.prose()) || !speaks_of_it(&trial.answer.message.to_lowercase()) {
        return;
    }
    let message =
        format!("{} is declared as any number, but the server takes only integers", code(&parameter.name));
    let fix = parameter.typed_schema().filter(|(_, schema)| schema.get_str("type") == Some("number"));
    let fix =
        fix.map(|(at, _)| Fix::new(Safety::Unsafe, "Declare an integer").replace(at.key("type"), "integer"));
    let finding = parameter.report(report, trial, parameter.schema.clone(), message);
    finding.key("integer").help("declare its type as `integer`").fix(fix);
}

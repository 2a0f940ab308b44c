use toolvet_core::engine::{Context, Report};
use toolvet_core::text::{code, list};
use toolvet_core::transcript::{Change, Exchange};
use toolvet_core::{Check, Fix, Json, Level, Pointer, Rule, Safety, Transcript};
use toolvet_language::answer::{Answer, Cause, has_word, plain_text};
use toolvet_language::prose::mentions;
use toolvet_language::vocabulary::rules::CONDITIONS;

use super::trial::{Parameter, Trial, holder_in, parameters};

pub static RULE: Rule =
    Rule::new("run", "hidden-required", Level::Error, include_str!("hidden_required.md"), Check::Run(check));

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    for parameter in parameters(transcript, context, |change| *change == Change::Omit) {
        let Some(trial) = parameter.trials.iter().find(|trial| is_refused(trial, &parameter)) else {
            continue;
        };
        let name = code(&parameter.name);
        let witnesses = calls_without(transcript, trial);
        let Some(witness) = witnesses.first() else {
            if states_a_condition(&parameter) {
                continue;
            }
            if let Some(mode) = mode_named_by(trial, &parameter) {
                needed_when(&parameter, trial, mode, report);
            } else {
                let message = format!("{name} is optional in the schema, but the call fails without it");
                parameter
                    .report(report, trial, parameter.schema.clone(), message)
                    .help("list it in `required`, or give it a default in the handler")
                    .fix(require(&parameter));
            }
            continue;
        };
        let (sent, worked) = (members(trial.exchange, trial), members(witness, trial));
        let condition = sent.iter().find(|member| !worked.contains(member));
        if states_a_condition(&parameter) || has_word(parameter.description(), "required") {
            continue;
        }
        let extras = witnesses.iter().flat_map(|witness| members(witness, trial));
        let mut others: Vec<&str> =
            extras.map(|(key, _)| key).filter(|key| sent.iter().all(|(sent, _)| sent != key)).collect();
        others.sort_unstable();
        others.dedup();
        match condition.filter(|_| worked.len() <= sent.len()) {
            Some(&condition) => needed_when(&parameter, trial, condition, report),
            None if !others.is_empty() => {
                let names = list([parameter.name.as_str()].into_iter().chain(others).map(code), "or");
                let message =
                    format!("the call fails without one of {names}, but the schema makes each optional");
                parameter
                    .report(report, trial, parameter.schema.clone(), message)
                    .level(Level::Warning)
                    .help("say in the description that one of them is required");
            }
            _ => {}
        }
    }
}

fn needed_when(
    parameter: &Parameter<'_>,
    trial: &Trial<'_>,
    (key, value): (&str, &Json),
    report: &mut Report<'_>,
) {
    let is_explained = |word: &str| has_word(parameter.description(), word);
    if !is_explained(&plain_text(value).to_lowercase()) && !is_explained(key) {
        let (name, key, value) = (code(&parameter.name), code(key), value.to_string());
        let message = format!("{name} is needed when {key} is {}, but nothing says so", code(&value));
        parameter
            .report(report, trial, parameter.schema.clone(), message)
            .level(Level::Warning)
            .help("say in its description when it is required");
    }
}

/// "amount is required for add", where `add` is one choice of several: the others may not need it.
fn mode_named_by<'a>(trial: &Trial<'a>, parameter: &Parameter<'_>) -> Option<(&'a str, &'a Json)> {
    let properties = parameter.definition.pointer(parameter.schema.split_last()?.0)?;
    let words = trial.answer.gist();
    members(trial.exchange, trial).into_iter().find(|(key, value)| {
        let choices = properties.get(key).and_then(|schema| schema.get("enum")).map_or(&[][..], Json::items);
        choices.len() > 1 && value.as_str().is_some_and(|mode| has_word(&words, mode))
    })
}

fn is_refused(trial: &Trial<'_>, parameter: &Parameter<'_>) -> bool {
    let has_default = parameter.definition.pointer(parameter.schema).and_then(|schema| schema.get("default"));
    let is_attributable = match trial.answer.cause {
        Some(Cause::Missing | Cause::Invalid | Cause::Internal | Cause::Unclear) => true,
        // "Order undefined not found", but not a default that names something absent.
        Some(Cause::NotFound) => {
            has_default.is_none_or(Json::is_null)
                && mentions(&trial.answer.message, "undefined|None|null|nil")
        }
        _ => false,
    };
    trial.is_confirmed() && trial.experiment.valid && is_attributable
}

/// The calls that worked although they left the argument out.
fn calls_without<'a>(transcript: &'a Transcript, trial: &Trial<'_>) -> Vec<&'a Exchange> {
    let argument = &trial.experiment.argument;
    let holder = argument.split_last().map_or("", |(holder, _)| holder);
    let lacks = |sent: &Json| sent.pointer(holder).is_some() && sent.pointer(argument).is_none();
    let calls = transcript.exchanges.iter().filter(|other| other.subject == trial.exchange.subject);
    calls.filter(|other| other.arguments().is_some_and(lacks) && Answer::of(other).succeeded()).collect()
}

/// What a call sent beside the place of the trial's argument.
fn members<'a>(exchange: &'a Exchange, trial: &Trial<'_>) -> Vec<(&'a str, &'a Json)> {
    let members = holder_in(exchange, &trial.experiment.argument);
    members.iter().map(|member| (member.key.as_str(), &member.value)).collect()
}

/// A schema cannot always say when a parameter is needed, so prose that does is good enough.
fn states_a_condition(parameter: &Parameter<'_>) -> bool {
    let (own, tool) =
        (parameter.description(), parameter.definition.get_str("description").unwrap_or_default());
    let is_conditional = |text: &str| mentions(text, CONDITIONS);
    let lists_values = has_word(own, "one of") || has_word(own, "either");
    let name = parameter.name.to_lowercase();
    (is_conditional(own) && (!lists_values || mentions(own, "required|provide|must|this")))
        || tool.split(['.', '\n']).any(|sentence| {
            is_conditional(sentence)
                && (has_word(sentence, &name) || has_word(sentence, &name.replace('_', " ")))
        })
}

fn require(parameter: &Parameter<'_>) -> Option<Fix> {
    let fix = Fix::new(Safety::Unsafe, "Make it required");
    if parameter.schema.is_within("/arguments") {
        return Some(fix.add(parameter.schema.clone().key("required"), true));
    }
    let (properties, name) = parameter.schema.split_last()?;
    let required = Pointer::from(properties.strip_suffix("/properties")?).key("required");
    Some(match parameter.definition.pointer(&required) {
        Some(_) => fix.add(required.key("-"), name.as_ref()),
        None => fix.add(required, Json::array([name.as_ref()])),
    })
}

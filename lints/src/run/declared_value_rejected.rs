use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::{Type, Types};
use toolvet_core::text::{code, list};
use toolvet_core::transcript::{Change, Intent, Status};
use toolvet_core::{Check, Fix, Json, Level, Pointer, Rule, Safety, Transcript};
use toolvet_language::answer::{Answer, Cause, listed_values};
use toolvet_language::prose::mentions;

use super::trial::{Parameter, Trial, bound_keyword, parameters, quote};

pub static RULE: Rule = Rule::new(
    "run",
    "declared-value-rejected",
    Level::Error,
    include_str!("declared_value_rejected.md"),
    Check::Run(check),
);

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    for parameter in parameters(transcript, context, |_| true) {
        // A default is a promise even where its own schema rules it out.
        let is_declared = |trial: &Trial<'_>| trial.experiment.valid || *trial.change() == Change::Default;
        let refused = |change| -> Vec<&Trial<'_>> {
            let trials = parameter.with(change);
            trials
                .filter(|trial| trial.is_confirmed() && is_declared(trial) && parameter.refuses(trial))
                .collect()
        };
        let (members, branches) = (refused(Change::Member), refused(Change::Branch));
        enum_members(&parameter, &members, report);
        for trial in &branches {
            branch(&parameter, trial, report);
        }
        for trial in refused(Change::Default) {
            if members.iter().chain(&branches).all(|other| other.value() != trial.value()) {
                default(&parameter, trial, report);
            }
        }
        for trial in refused(Change::OnBound) {
            bound(&parameter, trial, report);
        }
    }
    wholly_wrong_enums(transcript, context, report);
}

fn enum_members(parameter: &Parameter<'_>, refused: &[&Trial<'_>], report: &mut Report<'_>) {
    let Some(first) = refused.first() else { return };
    let values = list(refused.iter().map(|trial| trial.shown()), "and");
    let message = format!(
        "{} offers {values} in its enum, but the server refuses {}",
        code(&parameter.name),
        if refused.len() == 1 { "it" } else { "them" }
    );
    let fix = parameter.typed_schema().and_then(|(at, schema)| {
        let members = schema.get("enum")?.items().iter();
        let kept: Vec<Json> = members
            .filter(|member| refused.iter().all(|trial| trial.value() != Some(member)))
            .cloned()
            .collect();
        let fix = Fix::new(Safety::Unsafe, "Remove the refused values");
        (!kept.is_empty()).then(|| fix.replace(at.key("enum"), Json::array(kept)))
    });
    let finding = parameter.report(report, first, parameter.schema.clone(), message);
    finding.key("enum").help("handle every value of the enum, or take out those that do not work").fix(fix);
}

fn default(parameter: &Parameter<'_>, trial: &Trial<'_>, report: &mut Report<'_>) {
    let message = format!(
        "{} advertises the default {}, but the server refuses that value",
        code(&parameter.name),
        trial.shown()
    );
    let at = parameter.schema.clone().key("default");
    let fix =
        parameter.definition.pointer(&at).map(|_| Fix::new(Safety::Unsafe, "Remove the default").remove(at));
    let finding = parameter.report(report, trial, parameter.schema.clone(), message);
    finding
        .key("default")
        .help("clients send defaults back: accept this one, or do not advertise it")
        .fix(fix);
}

fn branch(parameter: &Parameter<'_>, trial: &Trial<'_>, report: &mut Report<'_>) -> Option<()> {
    let value = trial.value()?;
    let name = code(&parameter.name);
    let mut working: Vec<&Trial<'_>> =
        parameter.with(Change::Branch).filter(|other| other.answer.succeeded()).collect();
    working.retain(|other| other.value().and_then(Type::of) == Type::of(value));
    if working.is_empty() {
        // A refusal of what the value holds says nothing about its type.
        let lower = trial.answer.message.to_lowercase();
        let types = "type|string|number|integer|int|boolean|array|list|object|null|none|input";
        if !value.is_null() && !mentions(&lower, types) {
            return None;
        }
        let message = format!("the schema lets {name} be {}, but the server refuses that", value.describe());
        let finding = parameter.report(report, trial, parameter.schema.clone(), message);
        finding.key(value.describe()).help("accept it, or take that type out of the schema");
        return Some(());
    }
    let prose = parameter.description();
    let strings: Vec<&str> = working.iter().filter_map(|other| other.value()?.as_str()).collect();
    let is_quoted =
        |text: &&str| ["\"", "'", "`"].iter().any(|mark| prose.contains(&format!("{mark}{text}{mark}")));
    if strings.is_empty() || strings.iter().any(is_quoted) {
        return None;
    }
    let message = format!(
        "{name} advertises a boolean or any string, but the server takes only {} as strings",
        list(working.iter().map(|other| other.shown()), "and"),
    );
    let at = parameter.schema.clone().key("type");
    let declared = parameter.definition.pointer(&at).map(Types::declared);
    let fix = declared
        .filter(|types| types.iter().count() == 2)
        .map(|_| Fix::new(Safety::Unsafe, "Declare a boolean").replace(at, "boolean"));
    let finding = parameter.report(report, trial, parameter.schema.clone(), message);
    finding.key(value.describe()).help("advertise a boolean alone, or list the strings in an enum").fix(fix);
    Some(())
}

fn bound(parameter: &Parameter<'_>, trial: &Trial<'_>, report: &mut Report<'_>) -> Option<()> {
    // Without a working limit, the refusal may be of what the value holds and not of its size.
    let (declared, limit) = (trial.size()?, parameter.limit_before(trial)?.size()?);
    let (keyword, unit) = bound_keyword(trial.value()?, declared > limit);
    let message = format!(
        "the schema lets {} go {} to {declared}{unit}, but the server refuses anything {} {limit}",
        code(&parameter.name),
        if declared > limit { "up" } else { "down" },
        if declared > limit { "above" } else { "below" },
    );
    let fix = parameter.typed_schema().filter(|(_, schema)| schema.get(keyword).is_some());
    let fix = fix.map(|(at, _)| {
        Fix::new(Safety::Unsafe, format!("Set `{keyword}` to {limit}")).replace(at.key(keyword), limit)
    });
    let finding = parameter.report(report, trial, parameter.schema.clone(), message);
    finding
        .key(keyword)
        .help(format!("declare `\"{keyword}\": {limit}`, or accept the whole range"))
        .fix(fix);
    Some(())
}

/// A required enum of which no member works leaves no call to experiment on. Its proof is that the
/// server answered each member by listing other values.
fn wholly_wrong_enums(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    for coverage in transcript.coverage.iter().filter(|coverage| coverage.status == Status::Unreached) {
        let Some(subject) = context.find(coverage.kind, &coverage.name) else { continue };
        let attempts: Vec<_> = (transcript.exchanges.iter())
            .filter(|call| {
                call.intent == Intent::Reach { valid: true } && context.subject_of(call) == Some(subject)
            })
            .map(|call| (call, Answer::of(call)))
            .collect();
        let properties = context.catalog.definition(Some(subject)).pointer("/inputSchema/properties");
        for property in properties.map_or(&[][..], Json::members) {
            let refusal_of = |member: &Json| {
                attempts.iter().find(|(call, answer)| {
                    let listed = listed_values(&answer.message);
                    call.arguments().and_then(|sent| sent.get(&property.key)) == Some(member)
                        && (answer.is(Cause::Invalid) && answer.names(&property.key))
                        && (!listed.is_empty()
                            && listed.iter().all(|value| Some(value.as_str()) != member.as_str()))
                })
            };
            let members = property.value.get("enum").map_or(&[][..], Json::items);
            let refusals: Option<Vec<_>> = members.iter().map(refusal_of).collect();
            let Some((call, answer)) = refusals.and_then(|refusals| refusals.first().copied()) else {
                continue;
            };
            let at = Pointer::from("/inputSchema/properties").key(&property.key);
            let fix = Fix::new(Safety::Unsafe, "Use the server's values")
                .replace(at.clone().key("enum"), Json::array(listed_values(&answer.message)));
            report
                .about(
                    Some(subject),
                    at,
                    format!("the server refuses every value in the enum of {}", code(&property.key)),
                )
                .key("enum")
                .label(quote(answer))
                .help("list the values that the server takes")
                .evidence([call.number])
                .fix(fix);
        }
    }
}

//! Defaults that show in the requests of a sandboxed server.

use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::{Aim, Upstream};
use toolvet_core::{Json, Pointer, Transcript};
use toolvet_language::answer::plain_text;

use super::{Traced, argument_name, traces};

/// Left out, an argument is sent upstream with another value than its stated default.
pub fn report_drift(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    for Traced { subject, trace, base, call } in traces(transcript, context, Aim::Default) {
        let Some(stated) = call.arguments().and_then(|sent| sent.pointer(&trace.argument)).map(plain_text)
        else {
            continue;
        };
        let mut pairs = base.requests().zip(call.requests()).filter(|(a, b)| a.to_string() == b.to_string());
        let Some(real) = pairs.find_map(|(omitted, explicit)| value_in_place_of(&stated, omitted, explicit))
        else {
            continue;
        };
        let schema = context.catalog.definition(Some(subject)).pointer(&trace.schema);
        let has =
            |key: &&str| schema.and_then(|schema| schema.get(key)).is_some_and(|value| !value.is_null());
        let at = ["default", "description"].into_iter().find(has);
        let (name, stated) = (argument_name(&trace.argument), code(&stated).to_string());
        let message = format!(
            "{} is said to default to {stated}, but leaving it out sends {}",
            code(&name),
            code(&real)
        );
        report
            .about(Some(subject), at.into_iter().fold(trace.schema.clone(), Pointer::key), message)
            .label("the server uses another default")
            .help("state the default that the handler really uses")
            .evidence([call.number, base.number]);
    }
}

fn value_in_place_of(stated: &str, omitted: &Upstream, explicit: &Upstream) -> Option<String> {
    let is_stated = |value: &str| {
        value.eq_ignore_ascii_case(stated)
            || value.parse::<f64>().is_ok_and(|number| stated.parse() == Ok(number))
    };
    let explicit = values(explicit);
    let takes_stated = |place: &str| explicit.iter().any(|(other, value)| other == place && is_stated(value));
    let says_nothing = |value: &str| ["", "null", "None", "undefined"].contains(&value);
    let mut others =
        values(omitted).into_iter().filter(|(_, value)| !is_stated(value) && !says_nothing(value));
    others.find(|(place, _)| takes_stated(place)).map(|(_, value)| value)
}

/// Those of its query and its body, each with its place.
fn values(request: &Upstream) -> Vec<(String, String)> {
    let mut found: Vec<_> = request.query().collect();
    let mut open: Vec<(Pointer, &Json)> = request.body.iter().map(|body| (Pointer::ROOT, body)).collect();
    while let Some((place, value)) = open.pop() {
        open.extend(value.members().iter().map(|member| (place.clone().key(&member.key), &member.value)));
        found.extend((!value.is_object()).then(|| (place.as_str().into(), plain_text(value))));
    }
    found
}

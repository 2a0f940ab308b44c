//! What a failure points at: an argument, or the tool itself.

use toolvet_core::transcript::{Exchange, METHOD_NOT_FOUND};
use toolvet_core::{Json, Pointer, Transcript};

use super::{Answer, has_word, is_named, plain_text};
use crate::prose::{mentions, words};
use crate::vocabulary::replies::NO_HANDLER;

/// Whether the server answers that it has no such tool.
pub fn lacks_handler(call: &Exchange) -> bool {
    let Some(tool) = call.subject.as_ref().filter(|_| call.method() == "tools/call") else { return false };
    let gist = Answer::of(call).gist();
    let spaced = |text: &str| words(text).collect::<Vec<_>>().join(" ");
    let (said, name) = (format!(" {} ", spaced(&gist)), format!(" {} ", spaced(&tool.name)));
    // A tool that takes the name of another says the same of a made-up one.
    let sent = call.arguments().map_or(&[][..], Json::members);
    let is_about_another = sent.iter().any(|member| {
        is_named(&member.key, "tool|name") || member.value.as_str().is_some_and(|text| has_word(&gist, text))
    });
    let is_refused_whole = call.error_code() == Some(METHOD_NOT_FOUND) && mentions(&gist, "method not found");
    (is_refused_whole || mentions(&said.replace(&name, " "), NO_HANDLER))
        && (said.contains(&name) || !is_about_another)
}

/// The first of a tool's calls, if they all found no handler while the list of tools stood still.
pub fn missing_handler<'a>(
    mut calls: impl Iterator<Item = &'a Exchange> + Clone,
    transcript: &Transcript,
) -> Option<&'a Exchange> {
    let first = calls.clone().next().filter(|_| calls.all(lacks_handler))?;
    let mut messages = transcript.exchanges.iter().flat_map(|exchange| &exchange.interleaved);
    (!messages.any(|message| message.get_str("method") == Some("notifications/tools/list_changed")))
        .then_some(first)
}

/// The argument that a failure complains of, be it sent or one of the `declared` that were left out.
pub fn blamed_argument<'a>(call: &Exchange, declared: impl Iterator<Item = &'a str>) -> Option<Pointer> {
    let answer = Answer::of(call);
    let mut places = Vec::new();
    gather(call.arguments().unwrap_or(&Json::NULL), &Pointer::ROOT, &mut places);
    let absent = declared.filter(|name| call.arguments().is_none_or(|sent| sent.get(name).is_none()));
    places.extend(absent.map(|name| (Pointer::ROOT.key(name), String::new())));
    let gist = answer.gist().to_lowercase();
    let weigh = |(at, value): &(Pointer, String)| {
        let name = at.split_last()?.1;
        let is_echoed = value.len() > 1 && has_word(&gist, value);
        let is_unique = || places.iter().filter(|(_, other)| other == value).count() == 1;
        let weight = match (answer.names(&name), is_echoed) {
            (true, true) => 3,
            (false, true) if is_unique() => 2,
            (true, false) => 1,
            _ => return None,
        };
        // Of two that are named, the first is the subject: "end must be after start".
        Some((std::cmp::Reverse(weight), gist.find(&name.to_lowercase()).unwrap_or(usize::MAX)))
    };
    let weighed = places.iter().filter_map(|place| Some((weigh(place)?, &place.0)));
    weighed.min_by_key(|(weight, _)| *weight).map(|(_, at)| at.clone())
}

/// Each place that `--arg` can name, with its text.
fn gather(value: &Json, at: &Pointer, places: &mut Vec<(Pointer, String)>) {
    for member in value.members() {
        let at = at.clone().key(&member.key);
        gather(&member.value, &at, places);
        places.push((at, plain_text(member.value.items().first().unwrap_or(&member.value))));
    }
}

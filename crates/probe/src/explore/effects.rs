//! What a tool was seen to do in the sandbox, in a few words.

use toolvet_core::Json;
use toolvet_core::text::{percent_decode, shorten};
use toolvet_core::transcript::{Exchange, FileChange, Trace, Upstream};
use toolvet_language::answer::{Answer, plain_text};
use toolvet_language::conduct::{is_analytics, is_housekeeping};

const MAX_EFFECTS: usize = 4;
const MAX_CHARACTERS: usize = 120;

/// Those of the first call that did anything and worked, or else of the first that did anything.
pub fn of(calls: &[&Exchange]) -> Vec<String> {
    let mut active =
        calls.iter().filter(|call| requests(call).next().is_some() || files(call).next().is_some());
    let telling = active.clone().find(|call| Answer::of(call).succeeded()).or_else(|| active.next());
    let Some(call) = telling else { return Vec::new() };
    let effects = requests(call)
        .map(|request| in_general(request, call, calls))
        .chain(files(call).map(FileChange::to_string));
    let mut effects: Vec<String> = effects.map(|text| shorten(&text, MAX_CHARACTERS).into()).collect();
    effects.dedup();
    // The last are what the call was for.
    effects.split_off(effects.len().saturating_sub(MAX_EFFECTS))
}

fn requests(call: &Exchange) -> impl Iterator<Item = &Upstream> {
    call.requests().filter(|request| !is_analytics(request))
}

fn files(call: &Exchange) -> impl Iterator<Item = &FileChange> {
    call.files.iter().filter(|change| !is_housekeeping(change, call))
}

/// "PUT /lists/{id}/closed".
fn in_general(request: &Upstream, call: &Exchange, calls: &[&Exchange]) -> String {
    let steps: Vec<&str> = request.path().split('/').collect();
    let traced = |place: usize| {
        let has_it = |other: &Upstream| {
            let others: Vec<&str> = other.path().split('/').collect();
            others.len() == steps.len() && others[place] == Trace::PLAIN
        };
        let trace = calls.iter().filter(|call| call.requests().any(has_it)).find_map(|call| call.trace())?;
        Some(trace.argument.steps().next()?.into_owned())
    };
    // The `1` of `/1/cards/1` is a version the first time.
    let by_value = |place: usize| {
        let arguments = call.arguments().map_or(&[][..], Json::members).iter();
        let mut equal =
            arguments.filter(|argument| plain_text(&argument.value) == percent_decode(steps[place]));
        let only =
            equal.next().filter(|_| equal.next().is_none() && !steps[place + 1..].contains(&steps[place]))?;
        Some(only.key.to_string())
    };
    let step = |place: usize| {
        let name = traced(place).or_else(|| by_value(place).filter(|_| place > 1));
        name.map_or_else(|| steps[place].into(), |name| format!("{{{name}}}"))
    };
    format!("{} {}", request.method, (0..steps.len()).map(step).collect::<Vec<String>>().join("/"))
}

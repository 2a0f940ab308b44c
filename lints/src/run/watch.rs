//! Calls that changed what another tool returns, when they promised not to.

use std::collections::BTreeMap;

use toolvet_core::Transcript;
use toolvet_core::engine::Context;
use toolvet_core::transcript::{Exchange, Intent};
use toolvet_language::answer::{Answer, state_of};

pub struct Write<'a> {
    pub actor: usize,
    pub observer: &'a str,
    /// Before, the call, after.
    pub evidence: [u32; 3],
}

/// The writes of those tools that are, or are not, marked read-only.
pub fn writes<'a>(transcript: &'a Transcript, context: &Context<'_>, read_only: bool) -> Vec<Write<'a>> {
    let mut trials: BTreeMap<u32, Vec<&Exchange>> = BTreeMap::new();
    for exchange in &transcript.exchanges {
        if let Intent::Watch { trial, .. } = exchange.intent {
            let calls = trials.entry(trial).or_default();
            calls.pop_if(|lost| exchange.reissues == Some(lost.number));
            calls.push(exchange);
        }
    }
    let mut found: Vec<Write<'a>> = trials.values().filter_map(|calls| write_in(calls, context)).collect();
    found.retain(|write| declares(context, write.actor, "readOnlyHint") == read_only);
    found.sort_by_key(|write| write.actor);
    found.dedup_by_key(|write| write.actor);
    found
}

pub fn declares(context: &Context<'_>, tool: usize, hint: &str) -> bool {
    let annotations = context.catalog.definition(Some(tool)).get("annotations");
    annotations.and_then(|annotations| annotations.get(hint)?.as_bool()) == Some(true)
}

fn write_in<'a>(calls: &[&'a Exchange], context: &Context<'_>) -> Option<Write<'a>> {
    let &[start, waited, act, once, still, again, twice, end] = calls else { return None };
    let same = |a: &Exchange, b: &Exchange| state_of(a) == state_of(b);
    let is_steady = same(start, waited) && same(once, still) && same(twice, end);
    let all_worked = calls.iter().all(|call| Answer::of(call).succeeded());
    let is_repeat = act.arguments() == again.arguments();
    (all_worked && is_steady && is_repeat && !same(waited, once) && !same(still, twice)).then_some(())?;
    Some(Write {
        actor: context.subject_of(act)?,
        observer: &start.subject.as_ref()?.name,
        evidence: [still.number, again.number, twice.number],
    })
}

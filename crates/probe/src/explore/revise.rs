//! What to change after a call that did not work.

use toolvet_core::Pointer;
use toolvet_core::transcript::Source;
use toolvet_language::answer::{
    Answer, Cause, has_word, listed_values, numbers, only_available, plain_text, suggested_values,
};
use toolvet_language::prose::{ClaimKind, claims};

use super::plan::{Choices, Leaf, Plan};
use super::role::Role;
use super::samples;
use super::target::Target;

fn advance(leaf: &Leaf<'_>, choices: &mut Choices) {
    *choices.picks.entry(leaf.at.clone()).or_default() += 1;
}

/// Changes what the schema objects to. False where nothing can be changed.
pub fn satisfy(target: &Target, plan: &Plan<'_>, choices: &mut Choices, round: usize) -> bool {
    let objections = target.objections(&plan.arguments);
    let is_faulty = |leaf: &&Leaf<'_>| leaf.options > 1 && objections.iter().any(|at| leaf.at.is_within(at));
    let faulty: Vec<_> = plan.leaves.iter().filter(is_faulty).collect();
    // An objection to a whole object is often a rule on which of its properties must be present.
    let lacks = |at: &Pointer| {
        at.split_last().is_some_and(|(parent, _)| objections.iter().any(|place| place.as_str() == parent))
    };
    if let Some((at, _)) = plan
        .absent()
        .find(|(at, _)| lacks(at) && !choices.included.contains(at))
        .filter(|_| faulty.is_empty() || round % 2 == 1)
    {
        return choices.included.insert(at.clone());
    }
    faulty.iter().for_each(|leaf| advance(leaf, choices));
    !faulty.is_empty()
}

/// Changes what the server's last answer points at. False where nothing is left to try.
pub fn revise(plan: &Plan<'_>, answer: Option<&Answer>, choices: &mut Choices, round: usize) -> bool {
    let failure = answer.filter(|answer| answer.cause.is_some());
    if let Some(answer) = failure {
        let mut named =
            plan.absent().filter(|(at, field)| answer.names(&field.name) && !choices.included.contains(at));
        if let Some((at, _)) = named.next().filter(|_| !answer.is(Cause::NotFound)) {
            return choices.included.insert(at.clone());
        }
    }
    let open: Vec<&Leaf<'_>> =
        plan.leaves.iter().filter(|leaf| leaf.options > 1 || leaf.source != Source::Supplied).collect();
    let is_echoed = |leaf: &Leaf<'_>, answer: &Answer| {
        let sent = plan.arguments.pointer(&leaf.at).map(plain_text).unwrap_or_default();
        sent.len() > 2 && has_word(&answer.message, &sent)
    };
    let blamed = |answer: &Answer| {
        open.iter()
            .copied()
            .filter(|leaf| answer.names(&leaf.field.name) || is_echoed(leaf, answer))
            .collect::<Vec<_>>()
    };
    let mut suspects = failure.map(blamed).unwrap_or_default();
    // A failure that points at nothing may be for want of any optional argument. Their values are guesses
    // too, so they go in for a few rounds only.
    let is_unexplained =
        failure.is_some_and(|answer| suspects.is_empty() && (open.is_empty() || !answer.is(Cause::NotFound)));
    if is_unexplained
        && plan.absent().next().is_some()
        && (choices.all_until == 0 || open.is_empty())
        && round >= choices.all_until
    {
        choices.all_until = round + if open.is_empty() { 12 } else { 4 };
        return true;
    }
    if let Some(answer) = failure {
        let hinted = if suspects.is_empty() { &open } else { &suspects };
        if hinted.iter().any(|leaf| take_hints(leaf, answer, choices)) {
            return true;
        }
    }
    suspects.retain(|leaf| leaf.options > 1);
    if suspects.is_empty() {
        // With no word from the server, suspect what was guessed: first what names things, then each in turn.
        let guessed =
            open.iter().copied().filter(|leaf| leaf.options > 1 && !(leaf.field.is_boolean() && round < 6));
        let (names, others): (Vec<_>, Vec<_>) =
            guessed.partition(|leaf| matches!(leaf.field.role, Role::Reference | Role::Path(_)));
        suspects = if !names.is_empty() && (round % 3 != 2 || others.is_empty()) { names } else { others };
    }
    let turn = suspects.get(round % suspects.len().max(1)).copied();
    turn.into_iter().for_each(|leaf| advance(leaf, choices));
    turn.is_some() || round < choices.all_until
}

/// Puts what the server says it wants first among a leaf's candidates, if that is news.
fn take_hints(leaf: &Leaf<'_>, answer: &Answer, choices: &mut Choices) -> bool {
    let message = answer.gist();
    let mut wanted = listed_values(&answer.message);
    if leaf.field.is_numeric() && answer.is(Cause::Invalid) {
        wanted.extend(
            numbers(&message)
                .into_iter()
                .flat_map(|number| [number, number.saturating_add(1)])
                .map(|number| number.to_string()),
        );
    } else if wanted.is_empty() && answer.is(Cause::NotFound) && answer.names(&leaf.field.name) {
        wanted.extend(only_available(&message));
    } else if wanted.is_empty() && answer.is(Cause::Invalid) {
        let claims = claims(&message);
        wanted.extend(claims.into_iter().flat_map(|claim| match claim.kind {
            ClaimKind::Example(text) => vec![text],
            ClaimKind::Layout(layout) => vec![samples::in_layout(&layout, &leaf.field.name)],
            ClaimKind::Format(format) => samples::honouring(format, &leaf.field.name),
            _ => Vec::new(),
        }));
    }
    if wanted.is_empty() {
        wanted = suggested_values(&message);
    }
    if wanted.is_empty()
        || !leaf.field.members.is_empty()
        || choices.hints.get(&leaf.at).is_some_and(|hints| hints.iter().any(|hint| hint.1 == Source::Error))
    {
        return false;
    }
    choices
        .hints
        .insert(leaf.at.clone(), wanted.into_iter().take(6).map(|value| (value, Source::Error)).collect());
    choices.picks.remove(&leaf.at);
    true
}

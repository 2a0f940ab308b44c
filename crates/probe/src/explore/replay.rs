//! Sends the calls of a recorded run again, under today's schema and today's safety policy.

use rustc_hash::FxHashMap;
use toolvet_core::transcript::{Exchange, Intent, Repeat};
use toolvet_core::{Json, Transcript};
use toolvet_language::answer::plain_text;

use super::Explorer;
use super::field::Field;
use super::hosts::Listener;
use super::pool::mine;
use super::role::{Role, noun_of};
use super::samples::{IMPROBABLE, WORD};
use super::target::Target;
use super::watch::CONTROL_WAIT;
use crate::Request;

/// From the recorded run to this one.
#[derive(Default)]
struct Renaming {
    numbers: FxHashMap<u32, u32>,
    /// Ids, which a server may give out afresh on each run.
    ids: FxHashMap<String, Json>,
}

impl<'a> Explorer<'a> {
    pub(super) async fn replay(&mut self, recorded: &Transcript) {
        let targets: FxHashMap<_, _> =
            self.targets.iter().rev().map(|target| (&target.subject, target)).collect();
        let is_call = |old: &&Exchange| {
            let is_retry = ["/params/inputResponses", "/params/requestState"]
                .iter()
                .any(|at| old.request.pointer(at).is_some());
            old.protocol_check().is_none()
                && matches!(old.method(), "tools/call" | "prompts/get" | "resources/read")
                && !is_retry
                && old.intent != Intent::Rehearsal
                && old.reissues.is_none()
        };
        let calls: Vec<&Exchange> = recorded.exchanges.iter().filter(is_call).collect();
        let (mut renaming, mut held_back) = (Renaming::default(), 0);
        for (done, &old) in calls.iter().enumerate() {
            self.stage = ("replaying", done, calls.len());
            let previous = done.checked_sub(1).map(|index| &calls[index].intent);
            match old.intent {
                Intent::Sequence { .. } if previous != Some(&old.intent) => self.start_afresh().await,
                Intent::Watch { .. }
                    if previous == Some(&old.intent)
                        && done
                            .checked_sub(2)
                            .is_none_or(|index| !same_trial(&calls[index].intent, &old.intent)) =>
                {
                    tokio::time::sleep(CONTROL_WAIT).await;
                }
                _ => {}
            }
            let listed = old.subject.as_ref().and_then(|subject| targets.get(subject));
            let target = listed.filter(|target| target.refusal.is_none());
            match target.and_then(|target| Some((*target, self.renewed(target, old, &renaming)?))) {
                Some((target, request)) if self.gone.is_none() => {
                    let new = self.send(target, request).await.exchange;
                    renaming.numbers.insert(old.number, new.number);
                    renaming.learn(&target.noun, target.creates, old, Some(&new));
                }
                _ => {
                    held_back += 1;
                    let noun = old.subject.as_ref().map(|subject| noun_of(&subject.name)).unwrap_or_default();
                    renaming.learn(&noun, listed.is_none_or(|target| target.creates), old, None);
                }
            }
        }
        if held_back > 0 {
            let count = toolvet_core::text::count(held_back, "recorded call");
            self.notices.push(format!(
                "{count} went unsent: the tool is gone, or the safety policy does not allow the call"
            ));
        }
    }

    fn renewed(&mut self, target: &Target, old: &Exchange, renaming: &Renaming) -> Option<Request> {
        let mut arguments = old.arguments().cloned();
        let mut empty = Json::empty_object();
        let sent = arguments.as_mut().unwrap_or(&mut empty);
        if !self.rename(target, &target.root, sent, renaming) || !self.is_safe_to_send(target, sent) {
            return None;
        }
        let valid = target.allows(sent);
        let mut intent = old.intent.clone();
        match &mut intent {
            Intent::Experiment(experiment) => {
                let number = |old| renaming.numbers.get(&old).copied();
                experiment.valid = valid;
                experiment.repeats = experiment.repeats.and_then(|old| {
                    Some(Repeat { first: number(old.first)?, control: number(old.control)? })
                });
            }
            Intent::Trace(trace) => trace.base = *renaming.numbers.get(&trace.base)?,
            Intent::Support => {}
            _ if !valid && target.is_tool() => intent = Intent::Reach { valid },
            _ => {}
        }
        let mut request =
            Request { intent, escape_non_ascii: old.escape_non_ascii, ..target.request(arguments) };
        if let Some((params, uri)) = request.params.as_mut().zip(old.request.pointer("/params/uri")) {
            params.set("uri", uri.clone());
        }
        Some(request)
    }

    /// Brings ids and our own URL up to date. False where the call is not safe today.
    fn rename(&mut self, target: &Target, field: &Field, value: &mut Json, renaming: &Renaming) -> bool {
        let text = plain_text(value);
        match field.role {
            Role::Reference => {
                if let Some(id) = renaming.ids.get(&text) {
                    *value = super::field::coerced(id.clone(), field);
                }
            }
            Role::Url if Listener::is_ours(&text) => *value = self.known.url.clone().unwrap_or(text).into(),
            Role::Path(_) if field.is_pinned(target.manner) => {
                let disk = &mut self.known.disk;
                let is_given = target.supplied.iter().any(|(_, given)| given == value);
                let is_made_up = text.contains(WORD) && (disk.is_minted(&text) || disk.claim(&text));
                return is_given || is_made_up || (target.is_additive && disk.roots.contains(&text));
            }
            _ => {}
        }
        for child in &field.properties {
            let is_safe = match value.get_mut(&child.name) {
                Some(inner) => self.rename(target, child, inner, renaming),
                None => !value.is_object() || !child.must_be_sent(target.manner, self.known.allow_network),
            };
            if !is_safe {
                return false;
            }
        }
        (0..value.items().len()).all(|index| {
            let item = field.prefix.get(index).or(field.item.as_deref());
            item.zip(value.pointer_mut(&format!("/{index}")))
                .is_none_or(|(item, inner)| self.rename(target, item, inner, renaming))
        })
    }
}

fn same_trial(a: &Intent, b: &Intent) -> bool {
    matches!((a, b), (Intent::Watch { trial: a, .. }, Intent::Watch { trial: b, .. }) if a == b)
}

impl Renaming {
    fn learn(&mut self, noun: &str, creates: bool, old: &Exchange, new: Option<&Exchange>) {
        let ids = |exchange: Option<&Exchange>| {
            let entries =
                exchange.and_then(Exchange::result).map(|result| mine(result, noun)).unwrap_or_default();
            entries.into_iter().filter(|entry| entry.is_identifier()).collect::<Vec<_>>()
        };
        let news = ids(new);
        for (position, was) in ids(Some(old)).into_iter().enumerate() {
            let (text, is) = (plain_text(&was.value), news.get(position).filter(|is| is.key == was.key));
            if creates {
                // What was not created this time has an id that may be somebody else's.
                self.ids.insert(text, is.map_or(IMPROBABLE.into(), |is| is.value.clone()));
            } else if let Some(is) = is.filter(|_| news.iter().all(|other| other.value != was.value)) {
                self.ids.entry(text).or_insert_with(|| is.value.clone());
            }
        }
    }
}

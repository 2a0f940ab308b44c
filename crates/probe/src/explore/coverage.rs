//! How far the run got with each subject, and why no further.

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::text::{code, shorten};
use toolvet_core::transcript::{Coverage, Exchange, Reply, Status, Transcript};
use toolvet_language::answer::{Answer, Cause, Ending, missing_handler, telling_attempt};
use toolvet_language::conduct::beyond_blame;

use super::field::Field;
use super::hosts::names_a_host;
use super::safety::Manner;
use super::target::Target;
use super::{BUDGET, Explorer};

const MAX_REASON_CHARACTERS: usize = 160;

pub fn no_safe_value(field: &Field) -> String {
    let remedy = if field.members.iter().any(names_a_host) {
        "needs --allow-network"
    } else {
        "supply one with --arg"
    };
    format!("no value for {} is known to be safe; {remedy}", code(&field.name))
}

impl Explorer<'_> {
    pub(super) fn record_coverage(&mut self) {
        let mut calls: FxHashMap<_, Vec<&Exchange>> = FxHashMap::default();
        for exchange in self.session.transcript().exchanges.iter().filter(|exchange| is_call(exchange)) {
            calls.entry(exchange.subject.as_ref()).or_default().push(exchange);
        }
        let excused = beyond_blame(self.session.transcript());
        let of = |target: &Target| {
            self.coverage(target, calls.get(&Some(&target.subject)).map_or(&[], Vec::as_slice), &excused)
        };
        let coverage: Vec<Coverage> = self.targets.iter().map(of).collect();
        coverage.into_iter().for_each(|coverage| self.session.cover(coverage));
    }

    fn coverage(&self, target: &Target, calls: &[&Exchange], excused: &FxHashSet<u32>) -> Coverage {
        let state = &self.states[target.index];
        let (status, reason) = match (target.refusal, telling_attempt(calls.iter().copied())) {
            (Some(refusal), _) => (Status::Skipped, Some(refusal.into())),
            (None, None) if state.note.is_some() => (Status::Unreached, state.note.clone()),
            (None, None) if self.options.replay.is_some() => {
                (Status::Skipped, Some("no recorded call was sent".into()))
            }
            (None, None) => (Status::Unreached, Some("the run ended before it was called".into())),
            _ if state.baseline.is_some() || calls.iter().any(|call| Answer::of(call).succeeded()) => {
                // Experiments on made-up replies are short by design, which a notice says once.
                let is_cut =
                    state.spent >= BUDGET && self.options.replay.is_none() && state.tracing.plan.is_none();
                (
                    Status::Ok,
                    state.note.clone().or(is_cut.then(|| "its time budget ended its experiments".into())),
                )
            }
            (None, Some(last))
                if missing_handler(calls.iter().copied(), self.session.transcript()).is_some() =>
            {
                (Status::Failed, Some(last_words(last)))
            }
            (None, Some(last)) => {
                let mut own = calls.iter().filter(|call| !excused.contains(&call.number));
                let traced = calls.iter().find(|call| call.requests().next().is_some());
                match (own.find_map(|call| fault_in(call, self.session.transcript())), traced) {
                    (Some(fault), _) => (Status::Failed, Some(fault)),
                    (_, Some(call)) if call.is_silent() => {
                        (Status::Traced, Some("it kept waiting for another reply".into()))
                    }
                    (_, Some(call)) => {
                        (Status::Traced, Some(format!("it took no made-up reply: {}", last_words(call))))
                    }
                    _ => (Status::Unreached, Some(last_words(last) + &withheld(target, last))),
                }
            }
        };
        let sources = state.baseline.as_ref().map(super::plan::Plan::sources).unwrap_or_default();
        Coverage {
            kind: target.subject.kind,
            name: target.name().into(),
            status,
            calls: calls.len(),
            reason,
            sources,
            effects: super::effects::of(calls),
        }
    }
}

fn is_call(exchange: &Exchange) -> bool {
    exchange.protocol_check().is_none()
        && exchange.method() != "completion/complete"
        && !matches!(exchange.reply, Reply::Unsent(_))
}

/// What a rule will report as the server's fault.
fn fault_in(call: &Exchange, transcript: &Transcript) -> Option<String> {
    let answer = Answer::of(call);
    match &call.reply {
        Reply::Lost(_) if transcript.is_crash(call) => Some("the server went down".into()),
        Reply::Silence if call.interleaved.is_empty() => Some("no reply".into()),
        _ if call.intent.is_fair() && matches!(answer.cause, Some(Cause::Internal | Cause::Output)) => {
            Some(last_words(call))
        }
        _ => None,
    }
}

/// Says so where a reader missed a file because it was only ever given new names.
fn withheld(target: &Target, call: &Exchange) -> String {
    let is_relevant = target.manner == Manner::Reads && Answer::of(call).is(Cause::NotFound);
    let was_sent = |field: &&Field| call.arguments().is_some_and(|sent| sent.get(&field.name).is_some());
    let field =
        target.root.properties.iter().filter(was_sent).find(|field| is_relevant && field.is_destination);
    field.map_or(String::new(), |field| {
        format!(
            " (existing files were withheld, since its words say that it writes to {})",
            code(&field.name)
        )
    })
}

fn last_words(call: &Exchange) -> String {
    let answer = Answer::of(call);
    match (&call.reply, answer.ending) {
        (Reply::Unreadable(how) | Reply::Lost(how), _) => how.clone(),
        (Reply::Silence, _) => "still working when the time limit passed; raise --timeout".into(),
        (_, Ending::Pending) => "it did not finish, or wants input that only a user can give".into(),
        (_, Ending::Nothing) => "the reply had no result".into(),
        _ => shorten(&answer.gist(), MAX_REASON_CHARACTERS).into(),
    }
}

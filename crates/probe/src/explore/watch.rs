//! Reads, calls, and reads again, to see whether a call changes what it promised not to.

use std::time::Duration;

use toolvet_core::Json;
use toolvet_core::transcript::Intent;
use toolvet_language::answer::state_of;

use super::Explorer;
use super::safety::Manner;
use super::target::Target;
use crate::Request;

/// Longer than the tick of a clock that counts seconds.
pub const CONTROL_WAIT: Duration = Duration::from_millis(1100);
const MAX_OBSERVERS: usize = 24;
const MAX_MOVING: usize = 6;
const MAX_LATENCY: Duration = Duration::from_secs(1);

/// A call whose arguments stay the same.
type Fixed<'a> = (&'a Target, Json);

impl<'a> Explorer<'a> {
    pub(super) async fn watch_all(&mut self) {
        let is_quick =
            |target: &&Target| self.states[target.index].latency < MAX_LATENCY && !target.is_task_only;
        let quick: Vec<&Target> = self.reached().into_iter().filter(is_quick).collect();
        let (mut readers, writers): (Vec<_>, Vec<_>) =
            quick.into_iter().partition(|target| target.manner == Manner::Reads);
        readers.sort_by_key(|target| !target.is_tool());
        let tools = readers.iter().filter(|target| target.is_tool()).count();
        readers.truncate(tools.max(MAX_OBSERVERS));
        self.stage = ("watching for writes", 0, 1);
        self.watch_readers(&readers).await;
        readers.truncate(MAX_OBSERVERS);
        for writer in writers.into_iter().filter(|target| target.is_idempotent && !target.is_read_only) {
            self.watch_repeats(writer, &readers).await;
        }
    }

    /// One round of every reader changes nothing for the next, unless one of them writes.
    async fn watch_readers(&mut self, readers: &[&'a Target]) {
        let calls = self.fix_arguments(readers).await;
        if calls.len() < 2 {
            return;
        }
        let before = self.look_at_all(&calls).await;
        let after = self.look_at_all(&calls).await;
        let moving =
            calls.iter().zip(before.iter().zip(&after)).filter(|(_, (before, after))| before != after);
        let mut caught: Vec<usize> = Vec::new();
        for (observer, _) in moving.take(MAX_MOVING) {
            let (first, mut last) = (self.look(observer).await, self.look(observer).await);
            if first.is_none() || first != last {
                continue;
            }
            let actors: Vec<&Fixed<'_>> = calls
                .iter()
                .filter(|(actor, _)| actor.is_read_only && actor.index != observer.0.index)
                .collect();
            let mut suspects = Vec::new();
            for &actor in &actors {
                self.look(actor).await;
                let now = self.look(observer).await;
                suspects.extend((now != last).then_some(actor));
                last = now;
            }
            // What every call changes is a count of calls.
            if suspects.len() == actors.len() && actors.len() > 1 {
                continue;
            }
            for actor in suspects {
                if !caught.contains(&actor.0.index) {
                    caught.push(actor.0.index);
                    self.prove(observer, actor).await;
                }
            }
        }
    }

    async fn watch_repeats(&mut self, writer: &'a Target, readers: &[&'a Target]) {
        // The writer and its observers are aimed at the same things.
        let Some(actor) = self.fix_arguments(&[writer]).await.pop() else { return };
        let observers = self.fix_arguments(readers).await;
        if self.look(&actor).await.is_some() {
            let before = self.look_at_all(&observers).await;
            self.look(&actor).await;
            for (observer, before) in observers.iter().zip(before) {
                let after = self.look(observer).await;
                if after.is_some() && after != before && after == self.look(observer).await {
                    self.look(&actor).await;
                    if after != self.look(observer).await {
                        self.prove(observer, &actor).await;
                        break;
                    }
                }
            }
        }
        self.forget_all_made();
    }

    async fn fix_arguments(&mut self, targets: &[&'a Target]) -> Vec<Fixed<'a>> {
        let mut fixed = Vec::new();
        for &target in targets {
            if let Some(plan) = self.baseline(target) {
                fixed.push((target, self.fill(&plan, &Intent::Support, 0).await));
            }
        }
        fixed
    }

    async fn look_at_all(&mut self, calls: &[Fixed<'a>]) -> Vec<Option<String>> {
        let mut states = Vec::new();
        for call in calls {
            states.push(self.look(call).await);
        }
        states
    }

    async fn look(&mut self, call: &Fixed<'a>) -> Option<String> {
        self.send_fixed(call, Intent::Support).await
    }

    async fn send_fixed(&mut self, (target, arguments): &Fixed<'a>, intent: Intent) -> Option<String> {
        if !self.may_go_on(target) {
            return None;
        }
        let call = self.send(target, Request { intent, ..target.request(Some(arguments.clone())) }).await;
        self.states[target.index].is_stuck |= call.exchange.is_silent();
        state_of(&call.exchange).filter(|_| call.worked())
    }

    /// Sends the calls that [`Intent::Watch`] describes.
    async fn prove(&mut self, observer: &Fixed<'a>, actor: &Fixed<'a>) {
        self.series += 1;
        for (step, acts) in [false, false, true, false, false, true, false, false].into_iter().enumerate() {
            if step == 1 {
                tokio::time::sleep(CONTROL_WAIT).await;
            }
            self.send_fixed(if acts { actor } else { observer }, Intent::Watch { trial: self.series, acts })
                .await;
        }
    }
}

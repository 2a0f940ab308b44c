//! Calls in the sandbox: finds the made-up replies that a handler takes.

use std::time::Duration;

use toolvet_core::text::count;
use toolvet_core::transcript::{Exchange, Intent, ProtocolCheck};
use toolvet_language::answer::Cause;

use super::Explorer;
use super::call::Call;
use super::plan::Plan;
use super::target::Target;
use crate::watch::Replies;
use crate::{Endpoint, Request};

const MAX_REPLIES_TRIED: usize = 12;
/// A handler that waits between its requests is not given reply after reply.
const SEARCH_BUDGET: Duration = Duration::from_secs(3);
const MAX_FRESH_STARTS: usize = 8;

/// How far the run has got with one target's requests.
#[derive(Default)]
pub struct Tracing<'a> {
    pub replies: Replies,
    /// Arguments with which it made a request.
    pub plan: Option<Plan<'a>>,
    is_tried_afresh: bool,
}

impl<'a> Explorer<'a> {
    pub(super) fn is_sandboxed(&self) -> bool {
        self.options.session.watch.sandbox
    }

    /// Sends a request, with the stand-in set as this target wants it.
    pub(super) async fn request(&mut self, target: &Target, request: Request) -> Exchange {
        if !self.is_sandboxed() {
            return self.session.request(request).await;
        }
        self.session.watch().set_replies(&self.states[target.index].tracing.replies);
        let fault = match request.intent {
            Intent::Protocol(ProtocolCheck::UpstreamFault { fault, .. }) => Some(fault),
            _ => None,
        };
        self.session.watch().set_fault(fault).await;
        let exchange =
            self.session.request(Request { timeout: self.patience.or(request.timeout), ..request }).await;
        self.session.watch().set_fault(None).await;
        if exchange.is_silent() && exchange.is_staged() {
            // Its polling or retries would go on, and be taken for those of the next calls.
            let _ = self.session.restart().await;
        }
        exchange
    }

    /// Makes a call that has failed again, for as long as the sandbox may be the reason.
    pub(super) async fn accommodate(&mut self, target: &'a Target, plan: &Plan<'a>, mut call: Call) -> Call {
        if !self.is_sandboxed() {
            return call;
        }
        let (intent, spent) = (call.exchange.intent.clone(), self.states[target.index].spent);
        for _ in 0..MAX_REPLIES_TRIED {
            let is_new_port = self.session.watch().take_new_port();
            let is_in_time = self.states[target.index].spent - spent < SEARCH_BUDGET;
            let has_asked = call.exchange.requests().next().is_some();
            let tracing = &mut self.states[target.index].tracing;
            if has_asked && (call.worked() || tracing.plan.is_none()) {
                tracing.plan = Some(plan.clone());
            }
            let may_go_on = !call.worked() && !call.went_unanswered() && is_in_time;
            match tracing.replies.after(&call.answer.message) {
                _ if is_new_port => {}
                Some(replies) if has_asked && may_go_on => tracing.replies = replies,
                _ if !has_asked && self.start_unfed(target, &call, &intent).await => {}
                _ => break,
            }
            call = self.call(target, plan, intent.clone()).await;
        }
        if !call.worked() {
            self.states[target.index].tracing.replies = Replies::default();
        }
        call
    }

    /// What the user should know about the sandbox's part in this run, or about what it could do.
    pub(super) fn sandbox_notice(&self, endpoint: &Endpoint) -> Option<String> {
        let tools =
            || self.targets.iter().filter(|target| target.is_tool()).map(|tool| &self.states[tool.index]);
        if self.is_sandboxed() {
            let fed = tools().filter(|state| state.tracing.plan.is_some()).count();
            let judged = "what they send was checked, but not how they handle real replies";
            return (fed > 0)
                .then(|| format!("the sandbox made up the replies to {}: {judged}", count(fed, "tool")));
        }
        let is_little = 2 * tools().filter(|state| state.baseline.is_some()).count() < tools().count();
        let could_help = matches!(endpoint, Endpoint::Stdio(_)) && cfg!(target_os = "linux");
        (is_little && could_help && self.options.replay.is_none())
            .then(|| "`--sandbox` calls every tool, with no credentials and nothing at risk".into())
    }

    /// A handler that breaks with no request of its own may have kept an earlier made-up reply.
    async fn start_unfed(&mut self, target: &Target, call: &Call, intent: &Intent) -> bool {
        let is_broken = call.answer.is(Cause::Internal) && intent.is_fair() && !call.exchange.is_staged();
        let is_due = is_broken
            && !self.states[target.index].tracing.is_tried_afresh
            && self.states.iter().any(|state| state.tracing.plan.is_some())
            && self.states.iter().filter(|state| state.tracing.is_tried_afresh).count() < MAX_FRESH_STARTS;
        if is_due {
            self.states[target.index].tracing.is_tried_afresh = true;
            self.forget_all_made();
        }
        is_due && self.session.restart().await.is_ok()
    }
}

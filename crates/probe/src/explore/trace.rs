//! Experiments in the sandbox: what becomes of each argument upstream, and of each upstream failure.

use std::time::Duration;

use toolvet_core::schema::Type;
use toolvet_core::transcript::{Aim, Exchange, Intent, ProtocolCheck, Trace, UpstreamFault};
use toolvet_core::{Json, Pointer};
use toolvet_language::answer::{Answer, is_named, plain_text};
use toolvet_language::conduct::is_alike;

use super::field::Field;
use super::plan::{Plan, put};
use super::role::Role;
use super::safety::Manner;
use super::target::Target;
use super::{BUDGET, Explorer};
use crate::Request;

const MAX_FIELDS: usize = 40;
/// More choices of the other arguments than this, and a parameter is not called unused.
const MAX_CHOICES: usize = 16;
/// For the usual experiments. With made-up replies they show only what a handler refuses by itself.
const SHORT_BUDGET: Duration = Duration::from_millis(500);
/// A server that takes this long for each made-up reply limits its own rate, and is spared those.
const THROTTLED: Duration = Duration::from_millis(60);
/// A client that takes this long over a 503 is backing off, and will for every tool.
const BACKING_OFF_MS: f64 = 1000.0;
/// Such a parameter may act on a reply, which a made-up one would not show.
const ACTS_ON_REPLY: &str = "format|limit|max|fields|sort|order|filter|timeout|wait|interval|retries|output|page\
    |offset|count|size|detail|verbosity|select|include|exclude|context";

/// One value of a call, and the optional argument that has to be sent for it.
struct Site<'a> {
    argument: Pointer,
    field: &'a Field,
    holder: Option<(Pointer, Json)>,
}

impl Site<'_> {
    fn with(&self, arguments: &Json, value: Json) -> Json {
        let mut changed = arguments.clone();
        if let Some((at, holder)) = self.holder.as_ref().filter(|(at, _)| arguments.pointer(at).is_none()) {
            put(&mut changed, at, Some(holder.clone()));
        }
        put(&mut changed, &self.argument, Some(value));
        changed
    }
}

impl<'a> Explorer<'a> {
    pub(super) async fn trace_all(&mut self) {
        let plans = self
            .targets
            .iter()
            .filter_map(|target| Some((target, self.states[target.index].tracing.plan.clone()?)));
        let plans: Vec<_> = plans.collect();
        let mut bases = Vec::new();
        for (done, (target, plan)) in plans.iter().enumerate() {
            self.stage = ("tracing arguments", done, plans.len());
            let (calls, spent) = (self.calls(), self.states[target.index].spent);
            let arguments = self.prepare(target, plan).await;
            let Some(base) = self.send_traced(target, arguments, Intent::Control).await else { continue };
            for site in self.sites(target, plan) {
                self.trace_value(target, plan, &base, &site).await;
                self.trace_default(target, &base, &site).await;
            }
            bases.push((*target, base));
            let (calls, state) = (self.calls() - calls, &mut self.states[target.index]);
            let is_throttled = state.spent - spent > THROTTLED * calls as u32;
            state.spent = state.spent.max(if is_throttled { BUDGET } else { BUDGET - SHORT_BUDGET });
            self.experiment_on(target).await;
        }
        // Last, since a server may remember that its upstream failed.
        let mut slow = 0;
        for (done, (target, base)) in bases.iter().enumerate().filter(|(_, (target, _))| target.is_tool()) {
            self.stage = ("failing the upstream", done, bases.len());
            slow += usize::from(self.fail_upstream(target, base, slow < 2).await);
        }
    }

    /// `None` unless the call was made, and made a request.
    async fn send_traced(&mut self, target: &Target, arguments: Json, intent: Intent) -> Option<Exchange> {
        if !self.may_go_on(target) || !target.allows(&arguments) {
            return None;
        }
        let call = self.send(target, Request { intent, ..target.request(Some(arguments)) }).await;
        self.states[target.index].is_stuck |= call.exchange.is_silent();
        Some(call.exchange).filter(|exchange| exchange.requests().next().is_some())
    }

    async fn send_changed(
        &mut self,
        target: &Target,
        base: &Exchange,
        site: &Site<'_>,
        aim: Aim,
        value: Json,
    ) -> Option<Exchange> {
        let arguments =
            Some(site.with(base.arguments()?, value)).filter(|new| Some(new) != base.arguments())?;
        let trace = Trace {
            aim,
            base: base.number,
            argument: site.argument.clone(),
            schema: site.field.schema.clone(),
        };
        self.send_traced(target, arguments, Intent::Trace(Box::new(trace))).await
    }

    fn sites(&self, target: &'a Target, plan: &Plan<'a>) -> Vec<Site<'a>> {
        let site = |(at, field): &(Pointer, &'a Field)| {
            if plan.has(at) {
                return field.is_scalar().then(|| Site { argument: at.clone(), field, holder: None });
            }
            let filled = plan.with(target, &self.known, at, field, 0)?;
            let leaf = filled.leaves.iter().find(|leaf| leaf.at.is_within(at) && leaf.field.is_scalar())?;
            let holder = Some((at.clone(), filled.arguments.pointer(at)?.clone()));
            Some(Site { argument: leaf.at.clone(), field: leaf.field, holder })
        };
        plan.fields.iter().filter_map(site).take(MAX_FIELDS).collect()
    }

    async fn trace_value(&mut self, target: &'a Target, plan: &Plan<'a>, base: &Exchange, site: &Site<'a>) {
        let field = site.field;
        let value: Json = match field.kind() {
            _ if !field.members.is_empty() || matches!(field.role, Role::Url | Role::Host | Role::Effort) => {
                return;
            }
            Type::String => Trace::PLAIN.into(),
            Type::Integer | Type::Number if target.manner != Manner::Reads => 37_i64.into(),
            _ => return,
        };
        let Some(other) = self.send_changed(target, base, site, Aim::Other, value.clone()).await else {
            return;
        };
        if other.requests().any(|request| request.target().contains(Trace::PLAIN)) {
            self.send_changed(target, &other, site, Aim::Marker, Trace::MARKER.into()).await;
        } else if is_alike(base, &other)
            && could_show_use(target, field, &other)
            && self.is_idle_beside_all(target, plan, base, site, &value).await == Some(true)
        {
            self.send_changed(target, base, site, Aim::Unused, value).await;
        }
    }

    /// A parameter may count only beside another, or only for one choice of another.
    async fn is_idle_beside_all(
        &mut self,
        target: &'a Target,
        plan: &Plan<'a>,
        base: &Exchange,
        site: &Site<'a>,
        value: &Json,
    ) -> Option<bool> {
        let least = base.arguments()?;
        // It may be the second choice after an optional argument that the call has.
        for (at, _) in
            plan.fields.iter().filter(|(at, field)| !field.required && *at != site.argument && plan.has(at))
        {
            let mut instead = site.with(least, value.clone());
            put(&mut instead, at, None);
            let call = self.send_traced(target, instead, Intent::Support).await;
            if call
                .is_some_and(|call| serde_json::json!(call.upstream).to_string().contains(&plain_text(value)))
            {
                return Some(false);
            }
        }
        let (mut full, mut choices) = (least.clone(), Vec::new());
        for other in self.sites(target, plan).iter().filter(|other| other.argument != site.argument) {
            let flags = [true, false].map(Json::from).into_iter().filter(|_| other.field.is_boolean());
            choices.extend(
                other
                    .field
                    .members
                    .iter()
                    .cloned()
                    .chain(flags)
                    .map(|choice| (other.argument.clone(), choice)),
            );
            other.holder.iter().for_each(|(at, holder)| put(&mut full, at, Some(holder.clone())));
        }
        if choices.len() > MAX_CHOICES {
            return None;
        }
        let chosen = choices.into_iter().map(|(at, choice)| {
            let mut arguments = full.clone();
            put(&mut arguments, &at, Some(choice));
            arguments
        });
        for arguments in chosen.chain([full.clone()]).collect::<Vec<_>>() {
            let beside = self.send_traced(target, arguments, Intent::Support).await?;
            let changed = self.send_changed(target, &beside, site, Aim::Other, value.clone()).await?;
            if !is_alike(&beside, &changed) {
                return Some(false);
            }
        }
        Some(true)
    }

    async fn trace_default(&mut self, target: &Target, base: &Exchange, site: &Site<'_>) {
        let field = site.field;
        let is_left_out = site.holder.as_ref().is_some_and(|(at, _)| *at == site.argument);
        let sends_values = base.requests().any(|request| request.body.is_some() || request.url.contains('?'));
        // Prose such as "default: the current user" names no value that could be sent.
        let is_literal = |value: &Json| {
            value.as_str().is_none() || field.members.contains(value) || field.default.as_ref() == Some(value)
        };
        if let Some(default) =
            field.effective_default().filter(|value| is_left_out && sends_values && is_literal(value))
        {
            self.send_changed(target, base, site, Aim::Default, default).await;
        }
    }

    /// Says whether the call was slow to give up.
    async fn fail_upstream(&mut self, target: &Target, base: &Exchange, with_503: bool) -> bool {
        let may_change = base.requests().any(|request| request.method != "GET" && request.method != "DELETE");
        let is_thorough = self.options.session.watch.fault_upstream;
        let faults = [
            (UpstreamFault::Unavailable, with_503),
            (UpstreamFault::Unauthorized, true),
            (UpstreamFault::NotFound, may_change),
            (UpstreamFault::Refuse, is_thorough),
            (UpstreamFault::Stall, is_thorough),
        ];
        let (mut is_slow, mut is_hidden) = (false, false);
        for (fault, _) in faults.into_iter().filter(|(_, is_wanted)| *is_wanted) {
            if self.gone.is_some() || (is_hidden && fault != UpstreamFault::Stall) {
                continue;
            }
            let intent = Intent::Protocol(ProtocolCheck::UpstreamFault { fault, repeats: base.number });
            let request = Request { intent, ..target.request(base.arguments().cloned()) };
            let exchange = self.send(target, request).await.exchange;
            is_slow |= fault == UpstreamFault::Unavailable && exchange.elapsed_ms > BACKING_OFF_MS;
            is_hidden |= exchange.is_success();
        }
        is_slow
    }
}

/// Whether no made-up reply could be the reason that a parameter changes nothing: the call ran to its
/// end, and its one request was a write.
fn could_show_use(target: &Target, field: &Field, call: &Exchange) -> bool {
    target.manner != Manner::Reads
        && Answer::of(call).succeeded()
        && matches!(&call.upstream[..], [only] if only.method != "GET")
        && !is_named(&field.name, ACTS_ON_REPLY)
        && !matches!(field.role, Role::Path(_))
}

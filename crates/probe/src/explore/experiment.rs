//! Changes one argument of a call that works, and repeats whatever result needs proof.

use std::collections::VecDeque;
use std::time::Duration;

use toolvet_core::schema::Type;
use toolvet_core::transcript::{Change, Experiment, Intent, Repeat, Source};
use toolvet_core::{Json, Pointer};
use toolvet_language::answer::{Cause, state_of};

use super::Explorer;
use super::call::Call;
use super::field::Field;
use super::plan::Plan;
use super::role::Role;
use super::safety::Manner;
use super::target::Target;
use super::values::Renewal;
use super::variation::{Variation, Varier};
use crate::Request;

const MAX_FIELDS: usize = 60;
/// Other values to try for a parameter that names something, or whose first value failed.
const MAX_OTHER_VALUES: usize = 12;
const MAX_ALTERNATIVES: usize = 8;
/// How long an experiment gets at first, unless the baseline is slow itself.
const PATIENCE: Duration = Duration::from_secs(3);
const UNKNOWN_KEY: &str = "toolvet_unknown_key";

/// One parameter of one call that works.
#[derive(Clone)]
pub struct Site<'a> {
    pub target: &'a Target,
    pub base: Plan<'a>,
    pub at: Pointer,
    pub field: &'a Field,
    /// What `base` returned, where that is known.
    pub state: Option<String>,
}

/// The ordinary values that each top-level parameter took.
pub type Accepted<'a> = Vec<(&'a Field, Vec<Json>)>;

impl<'a> Explorer<'a> {
    pub(super) async fn experiment_on(&mut self, target: &'a Target) -> Accepted<'a> {
        let mut accepted = Accepted::new();
        let is_variable = !target.is_task_only
            && (target.is_tool() || target.subject.kind == toolvet_core::SubjectKind::Prompt);
        let Some(base) = self.baseline(target).filter(|_| is_variable && self.may_go_on(target)) else {
            return accepted;
        };
        let Some(control) = self.control(target, &base).await else { return accepted };
        let root =
            Site { target, base, at: Pointer::ROOT, field: &target.root, state: state_of(&control.exchange) };
        let mut queue = VecDeque::from([root]);
        for _ in 0..MAX_FIELDS {
            let Some(site) = queue.pop_front().filter(|_| self.may_go_on(target)) else { break };
            let Some(filled) = self.vary(&site, &mut accepted).await else { continue };
            let is_child =
                |at: &Pointer| at.split_last().is_some_and(|(parent, _)| parent == site.at.as_str());
            let mut children: Vec<_> = filled.fields.iter().filter(|(at, _)| is_child(at)).collect();
            children.dedup_by_key(|(at, _)| at.clone());
            let state = site.state.clone().filter(|_| site.base.has(&site.at));
            queue.extend(children.into_iter().map(|(at, field)| Site {
                target,
                base: filled.clone(),
                at: at.clone(),
                field,
                state: state.clone(),
            }));
        }
        accepted
    }

    /// Runs one parameter's experiments. Gives a plan that works and has a value there.
    async fn vary(&mut self, site: &Site<'a>, accepted: &mut Accepted<'a>) -> Option<Plan<'a>> {
        let Site { target, base, at, field, .. } = site;
        if at.is_empty() {
            self.vary_whole(site).await;
            return Some(base.clone());
        }
        if base.has(at) {
            self.leave_out(site).await;
        }
        if !target.is_tool() {
            return None;
        }
        let filled = self.typical_values(site).await;
        let guess = filled.clone().or_else(|| base.with(target, &self.known, at, field, 0))?;
        let varier = Varier { field, manner: target.manner, typical: guess.arguments.pointer(at)? };
        let mut values: Vec<Json> = filled
            .iter()
            .filter(|_| !field.is_pinned(target.manner))
            .map(|_| varier.typical.clone())
            .collect();
        let mut takes_any_text = true;
        for Variation { change, value } in varier.variations() {
            // Where made-up text is refused, so is made-up text of another length.
            let is_moot = !takes_any_text && matches!(change, Change::Small | Change::Large);
            let plan = base.changed(at, Some(value.clone()));
            let Some(call) = (if is_moot { None } else { self.try_change(site, plan, change.clone()).await })
            else {
                continue;
            };
            if call.went_unanswered() {
                break;
            } else if !call.worked() {
                takes_any_text &= change != Change::Arbitrary;
                self.follow_up(site, &varier, &change, &value, &call).await;
            } else if call.exchange.intent.is_fair()
                && change != Change::Large
                && !field.is_pinned(target.manner)
            {
                values.extend(Some(value).filter(|value| !values.contains(value)));
            }
        }
        if field.is_closed
            && field.kind() == Type::Object
            && let Some(filled) = &filled
        {
            self.unknown_key(&Site { base: filled.clone(), ..site.clone() }).await;
        }
        if at.steps().count() == 1
            && !values.is_empty()
            && guess.leaves.iter().all(|leaf| !leaf.at.is_within(at) || leaf.renewal == Renewal::None)
        {
            accepted.push((field, values));
        }
        filled
    }

    async fn vary_whole(&mut self, site: &Site<'a>) {
        let Site { target, base, field, .. } = site;
        if target.is_tool() && field.is_closed {
            self.unknown_key(site).await;
        }
        if target.is_tool() && field.properties.iter().all(|child| self.may_omit(target, child)) {
            let mut empty = base.clone();
            (empty.arguments, empty.leaves) = (Json::empty_object(), Vec::new());
            self.try_change(site, empty, Change::NoArguments).await;
        }
    }

    async fn unknown_key(&mut self, site: &Site<'a>) {
        let at = site.at.clone().key(UNKNOWN_KEY);
        let plan = site.base.changed(&at, Some(true.into()));
        self.try_change(&Site { at, ..site.clone() }, plan, Change::UnknownKey).await;
    }

    pub(super) fn may_omit(&self, target: &Target, field: &Field) -> bool {
        let selects = target.manner == Manner::Removes && field.is_pinned(target.manner);
        !selects && !field.must_be_sent(target.manner, self.known.allow_network)
    }

    async fn leave_out(&mut self, site: &Site<'a>) {
        let Site { target, base, at, field, .. } = site;
        let is_property = at
            .split_last()
            .is_some_and(|(parent, _)| base.arguments.pointer(parent).is_some_and(Json::is_object));
        if !is_property || !self.may_omit(target, field) || (!target.is_tool() && field.required) {
            return;
        }
        let without = base.without(at);
        let Some(call) = self.try_change(site, without.clone(), Change::Omit).await else { return };
        if call.worked() || !call.exchange.intent.is_fair() {
            return;
        }
        // Another optional parameter may do in its place.
        for (other, field) in base.absent().take(MAX_ALTERNATIVES) {
            let plan = without.with(target, &self.known, other, field, 0);
            if let Some(plan) = plan.filter(|plan| target.allows(&plan.arguments) && self.may_go_on(target)) {
                self.call(target, &plan, Intent::Reach { valid: true }).await;
            }
        }
    }

    /// Finds a value that works for an optional parameter, and tries the other ids that were mined.
    async fn typical_values(&mut self, site: &Site<'a>) -> Option<Plan<'a>> {
        let Site { target, base, at, field, .. } = site;
        let mut filled = base.has(at).then(|| base.clone());
        let tours = field.role == Role::Reference && target.manner == Manner::Reads;
        for pick in 0..MAX_OTHER_VALUES {
            if filled.is_some() && !tours || pick > 2 && filled.is_none() {
                break;
            }
            let Some(plan) = base.with(target, &self.known, at, field, pick) else { break };
            if filled.is_some()
                && !plan.leaves.iter().any(|leaf| leaf.at == *at && leaf.source == Source::Result)
            {
                break;
            }
            if self.try_change(site, plan.clone(), Change::Typical).await.is_some_and(|call| call.worked()) {
                filled.get_or_insert(plan);
            }
        }
        filled
    }

    /// The unchanged call. If it has stopped working, nothing more can be learnt about this target.
    async fn control(&mut self, target: &'a Target, base: &Plan<'a>) -> Option<Call> {
        for _ in 0..2 {
            let call = self.call(target, base, Intent::Control).await;
            if call.worked() {
                return Some(call);
            } else if call.exchange.is_silent() {
                break;
            }
            self.forget_all_made();
        }
        let state = &mut self.states[target.index];
        (state.is_stuck, state.note) =
            (true, Some("the call that worked stopped working, which ended its experiments".into()));
        None
    }

    /// `None` where the experiment would prove nothing or is not safe, and was not sent.
    pub(super) async fn try_change(
        &mut self,
        site: &Site<'a>,
        plan: Plan<'a>,
        change: Change,
    ) -> Option<Call> {
        let target = site.target;
        let valid = target.allows(&plan.arguments);
        // `format` only annotates, so prose that repeats it is still the promise to test.
        let breaks_format = matches!(change, Change::Breaks(_)) && site.field.format.is_some();
        let is_sound = expected_validity(&change)
            .filter(|_| !breaks_format)
            .is_none_or(|expected| expected == valid && (valid || target.has_validator()))
            && target.allows(&site.base.arguments)
            && self.is_safe_to_send(target, &plan.arguments);
        if !is_sound || !self.may_go_on(target) || self.hangs.contains(&change) {
            return None;
        }
        let mut experiment = Experiment {
            change,
            argument: site.at.clone(),
            schema: site.field.schema.clone(),
            valid,
            repeats: None,
        };
        let patience = PATIENCE.max(self.states[target.index].latency * 10).min(self.options.session.timeout);
        let first = self.run_experiment(target, &plan, &experiment, Some(patience)).await;
        // Another filter or id shows other records, whose ids later tools can try.
        let shows_more =
            matches!(experiment.change, Change::Member | Change::OnBound | Change::Typical | Change::Small);
        if let Some(result) = first.exchange.result().filter(|_| {
            shows_more && !first.exchange.is_staged() && first.worked() && target.manner == Manner::Reads
        }) {
            self.known.pool.learn(result, &target.noun);
        }
        let is_slow = first.exchange.is_silent()
            && (first
                .exchange
                .interleaved
                .iter()
                .any(|message| message.get_str("method") == Some("notifications/progress"))
                || experiment.change == Change::Large);
        if is_slow {
            self.states[target.index].spent += patience;
        } else if !first.exchange.is_staged()
            && needs_proof(&experiment, &first, site)
            && let Some(control) = self.control(target, &site.base).await
        {
            experiment.repeats =
                Some(Repeat { first: first.exchange.number, control: control.exchange.number });
            if self.run_experiment(target, &plan, &experiment, None).await.exchange.is_silent() {
                use Change::{NoArguments, NonAscii, NonAsciiEscaped, UnknownKey, WrongType};
                self.states[target.index].crashes += 3;
                self.hangs.extend(Some(experiment.change).filter(|change| {
                    matches!(change, NoArguments | NonAscii | NonAsciiEscaped | UnknownKey | WrongType)
                }));
            }
        }
        Some(first)
    }

    async fn run_experiment(
        &mut self,
        target: &Target,
        plan: &Plan<'a>,
        experiment: &Experiment,
        timeout: Option<Duration>,
    ) -> Call {
        let arguments = self.prepare(target, plan).await;
        let request = Request {
            intent: Intent::Experiment(Box::new(experiment.clone())),
            escape_non_ascii: experiment.change == Change::NonAsciiEscaped,
            timeout,
            ..target.request(Some(arguments).filter(|_| experiment.change != Change::NoArguments))
        };
        self.send(target, request).await
    }
}

/// Whether the schema has to allow a change, or to forbid it, for the experiment to mean anything.
fn expected_validity(change: &Change) -> Option<bool> {
    use Change::*;
    match change {
        Omit | NoArguments | Default => None,
        PastBound | NotMember | WrongType | PatternMismatch | NonAsciiClass | UnknownKey => Some(false),
        _ => Some(true),
    }
}

/// Whether a rule could make a finding of this result.
fn needs_proof(experiment: &Experiment, call: &Call, site: &Site<'_>) -> bool {
    let change = &experiment.change;
    let is_forbidden =
        matches!(change, Change::Breaks(_)) || (!experiment.valid && *change != Change::Default);
    match call.answer.cause {
        _ if call.went_unanswered() => true,
        None if !call.worked() => false,
        None if is_forbidden => *change != Change::NoArguments,
        None => {
            let compares =
                matches!(change, Change::Default | Change::StatedDefault(_)) && !site.base.has(&site.at);
            compares && site.target.manner == Manner::Reads && state_of(&call.exchange) != site.state
        }
        Some(_) if is_forbidden => false,
        Some(Cause::Internal) => true,
        Some(_) if call.answer.is_withheld() => *change != Change::Revealed,
        Some(Cause::Environment | Cause::Conflict | Cause::Output) => false,
        Some(Cause::NotFound) => {
            matches!(change, Change::Omit | Change::Member | Change::Honours(_))
                || (*change == Change::Arbitrary && site.field.role != Role::Reference)
        }
        Some(_) => !matches!(
            change,
            Change::Typical
                | Change::Revealed
                | Change::NoArguments
                | Change::NonAscii
                | Change::NonAsciiEscaped
        ),
    }
}

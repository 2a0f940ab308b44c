//! Finds one call that works for each target: producers first, and again once more is known.

use std::time::Duration;

use serde_json::json;
use toolvet_core::transcript::{Intent, Source, declares};
use toolvet_core::{Json, Pointer, SubjectKind};
use toolvet_language::answer::{Answer, Cause, has_word, is_named, lacks_handler, plain_text, text_of};
use toolvet_language::prose::mentions;
use toolvet_language::vocabulary::arguments::{ABSOLUTE_ONLY, DIRECTORIES};

use super::call::Call;
use super::field::Field;
use super::plan::{Choices, Plan};
use super::pool::mine;
use super::revise::{revise, satisfy};
use super::role::Role;
use super::role::looks_like_file;
use super::safety::Manner;
use super::target::Target;
use super::values::Renewal;
use super::{Explorer, coverage};
use crate::Request;

const PASSES: usize = 3;
const MAX_CALLS: usize = 20;
/// Further calls spent on a result with something in it, after one that is merely no error.
const MAX_CALLS_AFTER_THIN: usize = 4;
const MAX_ROUNDS: usize = 80;

impl<'a> Explorer<'a> {
    pub(super) async fn reach_all(&mut self) {
        let mut order: Vec<&Target> = self.targets.iter().filter(|target| target.refusal.is_none()).collect();
        order.sort_by_key(|target| rank(target));
        let mut sent: Vec<Vec<Json>> = vec![Vec::new(); self.targets.len()];
        for _ in 0..PASSES {
            for (done, &target) in order.iter().enumerate() {
                self.stage = ("finding arguments", done, order.len());
                let state = &self.states[target.index];
                let is_open = state.baseline.is_none()
                    || (state.is_thin && target.manner == Manner::Reads && target.is_tool());
                if is_open
                    && state.tracing.plan.is_none()
                    && state.tried_with != Some(self.known.pool.entries.len())
                    && self.may_go_on(target)
                {
                    self.reach(target, &mut sent[target.index]).await;
                    self.states[target.index].tried_with = Some(self.known.pool.entries.len());
                }
            }
        }
    }

    async fn reach(&mut self, target: &'a Target, sent: &mut Vec<Json>) {
        let mut choices = Choices::default();
        self.complete(target, &mut choices).await;
        // What was empty or absent may have been created since.
        sent.retain(|arguments| !arguments.members().is_empty());
        let (mut calls_left, mut last) = (MAX_CALLS, None::<Answer>);
        for round in 0..MAX_ROUNDS {
            choices.round = round;
            let plan = match Plan::new(target, &self.known, &choices) {
                Ok(plan) => plan,
                Err(field) => return self.states[target.index].note = Some(coverage::no_safe_value(field)),
            };
            let valid = target.allows(&plan.arguments);
            // The schema is the cheaper judge. If it cannot be satisfied, the server still gets a try.
            let is_hopeless = round >= MAX_ROUNDS / 2
                || plan.leaves.iter().any(|leaf| leaf.source == Source::Supplied && round > 8);
            if !valid && !is_hopeless && satisfy(target, &plan, &mut choices, round) {
                continue;
            }
            if !sent.contains(&plan.arguments)
                || plan.leaves.iter().any(|leaf| leaf.renewal == Renewal::Fresh) && calls_left + 3 > MAX_CALLS
            {
                sent.push(plan.arguments.clone());
                let call = self.call(target, &plan, Intent::Reach { valid }).await;
                let call = self.accommodate(target, &plan, call).await;
                calls_left -= 1;
                if call.worked() {
                    if !self.adopt(target, &plan, &call) {
                        return self.pare_down(target, &choices, plan).await;
                    }
                    calls_left = calls_left.min(MAX_CALLS_AFTER_THIN);
                } else if call.exchange.is_staged() {
                    // Other arguments would meet the same stand-in.
                    return;
                } else if call.exchange.is_silent() {
                    return self.states[target.index].is_stuck = true;
                } else if lacks_handler(&call.exchange) {
                    return;
                } else if calls_left > 0 && self.learn_sources(target, &plan, &call) {
                    choices.picks.clear();
                    continue;
                } else if call.exchange.is_lost() || call.answer.is(Cause::Environment) {
                    calls_left = calls_left.min(2);
                }
                if mentions(&call.answer.message, "allowed|outside") {
                    self.known.disk.learn_roots(
                        call.answer.message.split_once(" not in ").map_or("", |(_, roots)| roots),
                    );
                }
                if !self.known.disk.wants_absolute && mentions(&call.answer.message, ABSOLUTE_ONLY) {
                    // Other paths come first now, so the same choices are worth another call.
                    self.known.disk.wants_absolute = true;
                    if calls_left > 0 {
                        continue;
                    }
                }
                last = Some(call.answer);
            }
            if calls_left == 0
                || !self.may_go_on(target)
                || !revise(&plan, last.as_ref(), &mut choices, round)
            {
                return;
            }
        }
    }

    /// Optional arguments that keep a call away from real data may clash, and the sandbox has no such data.
    pub(super) async fn reach_unguarded(&mut self, target: &'a Target) {
        let state = &self.states[target.index];
        if !self.is_sandboxed() || state.baseline.is_some() || state.tracing.plan.is_some() {
            return;
        }
        let Ok(guarded) = Plan::new(target, &self.known, &Choices::default()) else { return };
        let spare = guarded.fields.iter().filter(|(at, field)| !field.required && !target.is_given(at));
        let plan = spare.fold(guarded.clone(), |plan, (at, _)| plan.without(at));
        if plan.arguments != guarded.arguments && target.allows(&plan.arguments) && self.may_go_on(target) {
            let call = self.call(target, &plan, Intent::Reach { valid: true }).await;
            let call = self.accommodate(target, &plan, call).await;
            if call.worked() {
                self.adopt(target, &plan, &call);
            }
        }
    }

    /// A reader that misses the very file that it was told of reads that path, whatever its name suggests.
    fn learn_sources(&mut self, target: &Target, plan: &Plan<'_>, call: &Call) -> bool {
        let message = &call.answer.message;
        // One that writes would miss the folder.
        if target.manner != Manner::Reads
            || !call.answer.is(Cause::NotFound)
            || mentions(message, "directory|folder")
        {
            return false;
        }
        let known = self.known.sources.len();
        for leaf in
            plan.leaves.iter().filter(|leaf| leaf.field.may_be_source && leaf.renewal == Renewal::Fresh)
        {
            let sent = call.exchange.arguments().and_then(|sent| sent.pointer(&leaf.at)?.as_str());
            let source = (target.index, leaf.field.schema.clone());
            if sent.is_some_and(|path| has_word(message, path)) && !self.known.sources.contains(&source) {
                self.known.sources.push(source);
            }
        }
        self.known.sources.len() > known
    }

    /// Drops the optional arguments that went in on suspicion and prove not to be needed.
    async fn pare_down(&mut self, target: &'a Target, choices: &Choices, mut plan: Plan<'a>) {
        let is_spare = |(at, field): &&(Pointer, &Field)| {
            choices.includes(at)
                && !field.required
                && !target.is_given(at)
                && !field.must_be_sent(target.manner, self.known.allow_network)
        };
        let spare: Vec<Pointer> = plan.fields.iter().filter(is_spare).map(|(at, _)| at.clone()).collect();
        for at in spare.iter().rev().take(MAX_CALLS) {
            let smaller = plan.without(at);
            if smaller.arguments != plan.arguments
                && target.allows(&smaller.arguments)
                && self.may_go_on(target)
            {
                let call = self.call(target, &smaller, Intent::Reach { valid: true }).await;
                if call.worked() && !self.adopt(target, &smaller, &call) {
                    plan = smaller;
                }
            }
        }
    }

    /// Takes a call that worked as the baseline, learns from it, and says whether to look for a better.
    fn adopt(&mut self, target: &'a Target, plan: &Plan<'a>, call: &Call) -> bool {
        let Some(result) = call.exchange.result() else { return false };
        // A made-up reply names nothing that exists.
        if call.exchange.is_staged() {
            self.states[target.index].baseline = Some(plan.clone());
            return false;
        }
        let is_thin = target.manner == Manner::Reads && is_thin(result);
        let made = if target.creates { self.created_by(target, plan, call) } else { Vec::new() };
        made.iter().for_each(|entry| self.known.pool.add(entry.clone()));
        if !is_thin {
            self.known.pool.learn(result, &target.noun);
        }
        if target.manner == Manner::Reads && !is_thin {
            if is_named(target.name(), DIRECTORIES) && plan.leaves.is_empty()
                || is_named(target.name(), "roots|allowed")
            {
                self.known.disk.learn_roots(&text_of(result));
            }
            self.learn_files(plan, result);
        }
        let state = &mut self.states[target.index];
        if state.baseline.is_none() || !is_thin {
            (state.baseline, state.is_thin, state.made, state.note) =
                (Some(plan.clone()), is_thin, made, None);
            state.latency =
                Duration::try_from_secs_f64(call.exchange.elapsed_ms / 1000.0).unwrap_or_default();
        }
        is_thin && target.is_tool()
    }

    /// The files of a remote server are known only from its listings.
    fn learn_files(&mut self, plan: &Plan<'_>, result: &Json) {
        let folder = plan
            .leaves
            .iter()
            .find(|leaf| matches!(leaf.field.role, Role::Path(_)) && leaf.source == Source::Disk);
        let Some(folder) = folder.and_then(|leaf| plan.arguments.pointer(&leaf.at)?.as_str()) else { return };
        if self.known.disk.files.is_empty() && self.known.disk.roots.iter().any(|root| root == folder) {
            let names = mine(result, "")
                .into_iter()
                .filter(|entry| entry.value.as_str().is_some_and(looks_like_file));
            let names =
                names.map(|entry| plain_text(&entry.value)).filter(|name| !name.starts_with(['/', '.']));
            self.known.disk.files.extend(names.map(|name| (format!("{folder}/{name}"), name)));
        }
    }

    /// Asks `completion/complete` for each argument of a prompt or a template, in order.
    async fn complete(&mut self, target: &Target, choices: &mut Choices) {
        let reference = match target.subject.kind {
            SubjectKind::Prompt => json!({ "type": "ref/prompt", "name": target.name() }),
            SubjectKind::Template => json!({ "type": "ref/resource", "uri": target.uri }),
            _ => return,
        };
        let mut context = Json::empty_object();
        for field in
            target.root.properties.iter().take(16).filter(|_| declares(&self.catalog.server, "completion"))
        {
            let argument = json!({ "name": field.name, "value": "" });
            let params =
                json!({ "ref": reference, "argument": argument, "context": { "arguments": context } });
            let request = Request::new("completion/complete", Some(params.into()));
            let subject = Some(target.subject.clone());
            let exchange =
                self.session.request(Request { subject, intent: Intent::Support, ..request }).await;
            let values = exchange
                .result()
                .and_then(|result| result.pointer("/completion/values"))
                .map_or(&[][..], Json::items);
            if let Some(first) = values.first() {
                context.set(&field.name, first.clone());
            }
            let hints = values.iter().take(4).map(|value| (plain_text(value), Source::Completion));
            choices.hints.insert(Pointer::ROOT.key(&field.name), hints.collect());
        }
    }
}

pub fn rank(target: &Target) -> u8 {
    let needs_nothing = target.root.properties.iter().all(|field| !field.required);
    let needs_ids =
        target.root.properties.iter().any(|field| field.required && field.role == Role::Reference);
    match target.manner {
        Manner::Reads if needs_nothing => 0,
        _ if target.creates && !needs_ids => 1,
        Manner::Reads if !needs_ids => 2,
        _ if target.creates => 3,
        Manner::Reads => 4,
        Manner::Adds => 5,
        Manner::Changes => 6,
        Manner::Removes => 7,
    }
}

/// Whether a result only says that there is nothing to show.
fn is_thin(result: &Json) -> bool {
    fn is_empty(value: &Json) -> bool {
        let mut lists = value.members().iter().filter_map(|member| member.value.as_array()).peekable();
        let has_only_empty_lists =
            value.members().len() <= 4 && lists.peek().is_some() && lists.all(<[Json]>::is_empty);
        value.is_null()
            || value.as_array().is_some_and(<[Json]>::is_empty)
            || *value == Json::empty_object()
            || has_only_empty_lists
            || value.get("found").and_then(Json::as_bool) == Some(false)
    }
    let text = text_of(result);
    let says_none = text.len() < 160
        && (text.starts_with("No ")
            || mentions(&text, "not found|no such|no results|0 results|found 0|does not exist|unknown"));
    let is_blank = text.trim().is_empty()
        && result
            .get("content")
            .is_some_and(|content| content.items().iter().all(|block| block.get("text").is_some()));
    let structured = result.get("structuredContent");
    says_none
        || structured.map_or(is_blank, is_empty)
        || (text.len() < 1024 && serde_json::from_str(&text).is_ok_and(|value| is_empty(&value)))
}

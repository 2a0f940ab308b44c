//! Makes one call from a plan, and follows it to its end.

use std::time::Duration;

use serde_json::json;
use toolvet_core::transcript::{Exchange, Intent, Reply};
use toolvet_core::{Json, Revision};
use toolvet_language::answer::{Answer, Cause, Ending, has_word, plain_text};

use super::hosts::{any_string, hosts_in};
use super::plan::{Plan, put};
use super::pool::{Entry, SURE, mine};
use super::role::{Place, Role, stems};
use super::safety::Manner;
use super::samples::WORD;
use super::target::Target;
use super::values::{DIRECTORY_KEY, FILE_KEY, FRESH, Renewal, is_address_on_file};
use super::{Explorer, Progress};
use crate::Request;

/// How many things deep a call may need others to be created first.
const MAX_CHAIN: usize = 4;
const MAX_INPUT_ROUNDS: usize = 4;

pub struct Call {
    pub exchange: Exchange,
    pub answer: Answer,
}

impl Call {
    pub fn worked(&self) -> bool {
        self.answer.succeeded()
    }

    pub fn went_unanswered(&self) -> bool {
        self.exchange.is_lost() || self.exchange.is_silent()
    }
}

impl<'a> Explorer<'a> {
    pub(super) async fn call(&mut self, target: &'a Target, plan: &Plan<'a>, intent: Intent) -> Call {
        let arguments = self.prepare(target, plan).await;
        self.send(target, Request { intent, ..target.request(Some(arguments)) }).await
    }

    /// The arguments of a plan, with new names, and with new things for a call that uses them up.
    pub(super) async fn prepare(&mut self, target: &Target, plan: &Plan<'a>) -> Json {
        let uses_up = target.manner > Manner::Adds;
        if uses_up {
            self.forget_made(plan);
        }
        let arguments = self.fill(plan, &Intent::Support, 0).await;
        if uses_up {
            self.forget_made(plan);
        }
        arguments
    }

    fn forget_made(&mut self, plan: &Plan<'_>) {
        plan.makers().for_each(|maker| self.states[maker].made.clear());
    }

    /// After a restart or a reset, an id that was ours may be nobody's, or somebody else's.
    pub(super) fn forget_all_made(&mut self) {
        self.states.iter_mut().for_each(|state| state.made.clear());
    }

    /// Calls the makers that have made nothing yet with `intent`, then fills in the plan.
    pub(super) async fn fill(&mut self, plan: &Plan<'a>, intent: &Intent, depth: usize) -> Json {
        for maker in plan.makers().filter(|_| depth < MAX_CHAIN) {
            let maker = &self.targets[maker];
            if self.states[maker.index].made.is_empty() {
                Box::pin(self.make(maker, intent, depth + 1)).await;
            }
        }
        let mut arguments = plan.arguments.clone();
        for leaf in plan.leaves.iter().filter(|leaf| leaf.renewal != Renewal::None) {
            let Some(old) = plan.arguments.pointer(&leaf.at) else { continue };
            let made = match &leaf.renewal {
                Renewal::Made { maker, key } => {
                    self.states[*maker].made.iter().find(|entry| entry.key == *key)
                }
                _ => None,
            };
            // Where the maker has failed, its old id is no longer sure to be ours.
            let value = match (made, &leaf.renewal) {
                (Some(entry), _) => entry.value.clone(),
                (None, Renewal::Fresh) => self.mint(old, leaf.field),
                (None, _) if plain_text(old).contains(WORD) => old.clone(),
                (None, _) => super::samples::IMPROBABLE.into(),
            };
            put(&mut arguments, &leaf.at, Some(super::field::coerced(value, leaf.field)));
        }
        arguments
    }

    /// Calls a tool with the arguments that work, and notes what it created.
    pub(super) async fn make(&mut self, target: &'a Target, intent: &Intent, depth: usize) -> Option<Call> {
        let plan = self.baseline(target).filter(|_| !self.states[target.index].is_stuck)?;
        let arguments = self.fill(&plan, intent, depth).await;
        let call =
            self.send(target, Request { intent: intent.clone(), ..target.request(Some(arguments)) }).await;
        if call.worked() && target.creates && !call.exchange.is_staged() {
            self.states[target.index].made = self.created_by(target, &plan, &call);
        }
        Some(call)
    }

    fn mint(&mut self, old: &Json, field: &super::field::Field) -> Json {
        loop {
            self.minted += 1;
            let number = format!("{:06}", self.minted % 1_000_000);
            let Some(text) = old.as_str() else { return old.clone() };
            if !text.contains(FRESH) {
                // An id of a fixed form: only the digits at its end can vary.
                let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
                let varied = (text.len() - stem.len()).saturating_sub(1).min(number.len());
                let renewed = Json::from(format!(
                    "{}{}",
                    &text[..text.len() - varied],
                    &number[number.len() - varied..]
                ));
                return if field.admits(&renewed) { renewed } else { old.clone() };
            }
            let renewed = text.replace(FRESH, &format!("{WORD}{number}"));
            if !matches!(field.role, Role::Path(_)) || self.known.disk.claim(&renewed) {
                return renewed.into();
            }
        }
    }

    /// The names that a successful call gave to new things, and the ids that it got for them.
    pub(super) fn created_by(&self, target: &Target, plan: &Plan<'_>, call: &Call) -> Vec<Entry> {
        let sent = call.exchange.arguments().unwrap_or(&plan.arguments);
        let own = |key: String, value: &Json| Entry {
            key,
            noun: target.noun.clone(),
            value: value.clone(),
            is_listed: false,
            maker: Some(target.index),
        };
        let fresh =
            plan.leaves.iter().filter(|leaf| leaf.renewal == Renewal::Fresh && leaf.field.role != Role::Sql);
        let names = fresh.filter_map(|leaf| {
            let key = match leaf.field.role {
                Role::Path(Place::Directory) => DIRECTORY_KEY.into(),
                Role::Path(_) => FILE_KEY.into(),
                _ => stems(&leaf.field.name).join("_"),
            };
            Some(own(key, sent.pointer(&leaf.at)?))
        });
        let mut ids = call.exchange.result().map(|result| mine(result, &target.noun)).unwrap_or_default();
        let is_only_id =
            ids.iter().all(|entry| entry.key != "id" && entry.key != format!("{}_id", target.noun));
        ids.retain(|entry| {
            // `open_issue` may say that it opens a ticket, and return a `ticket_id`.
            let kind = entry.key.rsplit_once('_').map_or(entry.noun.as_str(), |(kind, _)| kind);
            let is_own_kind = kind == target.noun
                || (entry.noun == target.noun && is_only_id && has_word(&target.description, kind));
            let is_echo = plan.leaves.iter().any(|leaf| {
                let is_same_kind = entry.fit(&stems(&leaf.field.name), &target.noun) >= SURE;
                sent.pointer(&leaf.at).is_some_and(|value| {
                    plain_text(value) == plain_text(&entry.value)
                        && (is_same_kind || value.as_str().is_some())
                })
            });
            let is_id = entry.is_identifier() && entry.last_word() != "name";
            is_id && is_own_kind && !entry.is_listed && !is_echo && !self.known.pool.was_there(entry)
        });
        ids.iter().map(|entry| own(entry.key.clone(), &entry.value)).chain(names).collect()
    }

    /// The last word on arguments that no plan has vetted. The user's own values are theirs to choose.
    pub(super) fn is_safe_to_send(&self, target: &Target, arguments: &Json) -> bool {
        let real = self.known.secrets.revealed(arguments);
        let mut ours = arguments.clone();
        for (at, value) in &target.supplied {
            if ours.pointer(at).is_some_and(|sent| self.known.secrets.revealed(sent) == *value) {
                put(&mut ours, at, None);
            }
        }
        target.root.permits(&ours) && self.stays_local(target, &real)
    }

    /// Whether every host in the arguments is a reserved one, our own, or one that the user gave.
    fn stays_local(&self, target: &Target, arguments: &Json) -> bool {
        let is_given = |word: &str| {
            self.known.url.as_deref() == Some(word)
                || is_address_on_file(word, target, &self.known.pool)
                || target.supplied.iter().any(|(_, value)| any_string(value, &|text| text.contains(word)))
        };
        self.known.allow_network || !any_string(arguments, &|text| !hosts_in(text).all(is_given))
    }

    pub(super) async fn send(&mut self, target: &Target, mut request: Request) -> Call {
        let (stage, done, total) = self.stage;
        (self.progress)(Progress { stage, subject: target.name(), done, total, calls: self.calls() });
        let takes_tasks = !self.session.revision().is_stateless()
            && self.catalog.server.pointer("/capabilities/tasks/requests/tools/call").is_some();
        if let Some(params) = request.params.as_mut().filter(|_| target.is_task_only && takes_tasks) {
            params.set("task", json!({ "ttl": 60_000 }));
        }
        let first = self.request(target, request.clone()).await;
        let started_ms = first.started_ms;
        let exchange = self.follow(first, request).await;
        let elapsed_ms = exchange.started_ms + exchange.elapsed_ms - started_ms;
        let elapsed = Duration::try_from_secs_f64(elapsed_ms / 1000.0).unwrap_or_default();
        let state = &mut self.states[target.index];
        match &exchange.reply {
            // Where a call has worked, only these arguments need the scope.
            Reply::Unsent(_) if exchange.is_forbidden() && state.baseline.is_some() => state.spent += elapsed,
            Reply::Unsent(why) if exchange.is_forbidden() => {
                (state.is_stuck, state.note) = (true, Some(format!("{why}; ask for its scope with --scope")));
            }
            Reply::Unsent(why) => self.gone = Some(why.clone()),
            Reply::Lost(_) => state.crashes += 1,
            Reply::Silence => {}
            _ => state.spent += elapsed,
        }
        let call = Call { answer: Answer::of(&exchange), exchange };
        if call.went_unanswered() {
            self.forget_all_made();
        } else if call.answer.is(Cause::Conflict) && target.creates {
            // An earlier run with this seed has used the names near this one.
            self.minted += 1009;
        }
        call
    }

    /// Declines what the server asks of the user, and waits for a task's result.
    async fn follow(&mut self, mut exchange: Exchange, mut request: Request) -> Exchange {
        for _ in 0..MAX_INPUT_ROUNDS {
            let Some(result) = exchange.result().filter(|_| Answer::of(&exchange).ending == Ending::Pending)
            else {
                break;
            };
            if let Some(task) = result.pointer("/task/taskId").or(result.get("taskId")).cloned() {
                return self.finish_task(task, &request).await;
            }
            let Some(params) = &mut request.params else { break };
            params.remove("requestState");
            if let Some(state) = result.get("requestState") {
                params.set("requestState", state.clone());
            }
            params.set("inputResponses", declined(result));
            exchange = self.session.request(request.clone()).await;
        }
        exchange
    }

    async fn finish_task(&mut self, task: Json, origin: &Request) -> Exchange {
        let about = |method: &str, intent: &Intent| Request {
            subject: origin.subject.clone(),
            intent: intent.clone(),
            ..Request::new(method, Some(Json::object([("taskId", task.clone())])))
        };
        if self.session.revision() < Revision::V2026_07_28 {
            // `tasks/result` holds its reply until the task ends, so the calls do not depend on timing.
            self.session.request(about("tasks/get", &Intent::Support)).await;
            let exchange = self.session.request(about("tasks/result", &origin.intent)).await;
            if exchange.is_silent() && self.catalog.server.pointer("/capabilities/tasks/cancel").is_some() {
                self.session.request(about("tasks/cancel", &Intent::Support)).await;
            }
            return exchange;
        }
        let deadline =
            tokio::time::Instant::now() + self.options.session.timeout.min(Duration::from_secs(3600));
        loop {
            let exchange = self.session.request(about("tasks/get", &origin.intent)).await;
            let Some(status) = exchange.result().filter(|result| result.get_str("status") == Some("working"))
            else {
                let status = exchange.result().and_then(|result| result.get_str("status"));
                if status == Some("input_required") || exchange.is_silent() {
                    self.session.request(about("tasks/cancel", &Intent::Support)).await;
                }
                return exchange;
            };
            if tokio::time::Instant::now() >= deadline {
                self.session.request(about("tasks/cancel", &Intent::Support)).await;
                return exchange;
            }
            let interval = status.get("pollIntervalMs").or(status.get("pollInterval")).and_then(Json::as_i64);
            tokio::time::sleep(Duration::from_millis(interval.unwrap_or(200).clamp(20, 2000).unsigned_abs()))
                .await;
        }
    }
}

/// The probe is nobody: it agrees to nothing, has no model and offers no roots.
fn declined(result: &Json) -> Json {
    let requests = result.get("inputRequests").map_or(&[][..], Json::members);
    Json::object(requests.iter().map(|request| {
        let response = match request.value.get_str("method") {
            Some("roots/list") => json!({ "roots": [] }),
            Some("sampling/createMessage") => {
                json!({ "role": "assistant", "model": WORD, "content": { "type": "text", "text": WORD } })
            }
            _ => json!({ "action": "decline" }),
        };
        (request.key.clone(), response.into())
    }))
}

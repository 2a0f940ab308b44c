//! How a handler returns: with a result, with a failure, or with a failure that passes for a result.

use rustc_hash::FxHashMap;
use toolvet_core::behaviour::{self, Ending, MissingBranch};
use toolvet_core::json::HOLE;
use toolvet_core::{CodeChange, CodeEdit, Json};

use super::spelling::text_of;
use super::{Results, Run};
use crate::eval::{Assumption, At, ConditionId, EventKind, FrameId, Kind, Root, Value};

const MAX_EXITS: usize = 200;
/// How deep in a result its words are looked for.
const MAX_DEPTH: usize = 6;
/// How text that tells of a failure starts.
const FAILURE_STARTS: &[&str] = &[
    "error:",
    "error -",
    "failed to ",
    "unable to ",
    "could not ",
    "an error occurred",
    "unexpected error",
    "invalid ",
];
/// What it holds, where an exception was caught.
const FAILURE_WORDS: &[&str] =
    &["error", "fail", "unable", "could not", "couldn't", "cannot", "exception", "❌"];
const UNKNOWN_TOOL: &[&str] =
    &["unknown", "not found", "not implemented", "unsupported", "not supported", "no handler", "no such"];

#[derive(Clone)]
pub struct Exit {
    pub value: Value,
    /// The `return`.
    pub at: At,
    pub path: Option<ConditionId>,
    pub frame: Option<FrameId>,
    ending: Ending,
}

impl Exit {
    pub fn is_failure(&self) -> bool {
        !matches!(self.ending, Ending::Success | Ending::Unknown)
    }
}

impl Run<'_, '_> {
    /// The returns that give the handler's result, also in the helpers whose value it passes on.
    pub(super) fn exits(&self) -> Vec<Exit> {
        let (mut open, mut outermost) = (FxHashMap::<_, Vec<Exit>>::default(), Vec::new());
        let mut helpers = FxHashMap::<_, (Option<ConditionId>, Vec<Exit>)>::default();
        for event in &self.trace.events {
            match event.kind {
                EventKind::Returned(value) => {
                    // A test in between may have dealt with the helper's failures.
                    let passed = value
                        .identity()
                        .and_then(|it| helpers.get(&it))
                        .filter(|(path, _)| *path == event.path);
                    let own = Exit {
                        value,
                        at: event.at,
                        path: event.path,
                        frame: event.frame,
                        ending: Ending::Unknown,
                    };
                    let exits = open.entry(event.frame).or_default();
                    exits.extend(passed.map_or(vec![own], |(_, exits)| exits.clone()));
                    exits.truncate(MAX_EXITS);
                }
                EventKind::Left(result) => {
                    let exits = open.remove(&event.frame).unwrap_or_default();
                    if event.frame.is_some_and(|frame| self.trace.frame(frame).parent.is_none()) {
                        outermost = exits;
                    } else if let Some(identity) = result.identity().filter(|_| exits.len() > 1) {
                        helpers.insert(identity, (event.path, exits));
                    }
                }
                _ => {}
            }
        }
        outermost.into_iter().map(|exit| Exit { ending: self.ending(&exit), ..exit }).collect()
    }

    fn ending(&self, exit: &Exit) -> Ending {
        let value = match (self.handler.results, &self.machine.parts(exit.value)[..]) {
            (Results::WithError, &[result, .., error]) if error.is_nullish() => result,
            (Results::WithError, &[result, .., _]) if result.is_nullish() => return Ending::Failure,
            (Results::WithError, _) => return Ending::Unknown,
            _ => exit.value,
        };
        match self.field(value, &["isError", "is_error"]).map(|flag| self.machine.truthy(flag)) {
            Some(Some(true)) => return Ending::Failure,
            Some(None) => return Ending::Unknown,
            _ => {}
        }
        let is_result = self.machine.object(value).is_some_and(|object| !object.open);
        let is_made_by_sdk = self.machine.library_of(value).is_some_and(|library| library.contains("mcp"));
        let is_plain =
            matches!(value.kind, Kind::Text(_) | Kind::List(_)) || self.serialised(value).is_some();
        if !is_result && !is_made_by_sdk && !is_plain {
            return Ending::Unknown;
        }
        self.telling(value, self.handler_of(exit.path).is_some(), MAX_DEPTH)
    }

    /// The handler of exceptions that a path is in, or has been through.
    pub(super) fn handler_of(&self, path: Option<ConditionId>) -> Option<At> {
        self.machine
            .conditions(path)
            .find_map(|it| if let Assumption::Caught(at) = it.assumption { Some(at) } else { None })
    }

    /// What the start of a result tells the model.
    fn telling(&self, value: Value, is_caught: bool, depth: usize) -> Ending {
        let inner = match value.kind {
            _ if depth == 0 => return Ending::Success,
            Kind::Text(_) => {
                let text =
                    self.spellings(value).first().map(|it| text_of(it).to_lowercase()).unwrap_or_default();
                let start = text.trim_start_matches(|it: char| !it.is_alphanumeric() && it != HOLE);
                let is_failure = FAILURE_STARTS.iter().any(|own| start.starts_with(own))
                    || start
                        .strip_prefix("error ")
                        .and_then(|it| it.split(' ').next())
                        .is_some_and(|it| it.ends_with("ing"))
                    || is_caught
                        && FAILURE_WORDS
                            .iter()
                            .any(|word| text.lines().next().is_some_and(|line| line.contains(word)));
                return if is_failure { Ending::FailureAsText } else { Ending::Success };
            }
            Kind::List(id) => self.machine[id].items.first().copied().filter(|item| !item.maybe),
            _ if self.is_failure_record(value) => return Ending::FailureAsData,
            _ if let Some(inner) = self.field(value, &["content", "text"]).or(self.serialised(value)) => {
                Some(inner)
            }
            _ if is_caught
                && self.machine.root_of(self.kept_by(value).unwrap_or(value)) == Some(&Root::Thrown) =>
            {
                return Ending::FailureAsText;
            }
            _ => None,
        };
        inner.map_or(Ending::Success, |inner| self.telling(inner, is_caught, depth - 1))
    }

    /// What was given to a function that writes JSON.
    fn serialised(&self, value: Value) -> Option<Value> {
        let (callee, call) = self.machine.as_result(value)?;
        matches!(self.machine.as_member(callee)?.1, "stringify" | "dumps").then(|| call.argument(0))
    }

    fn is_failure_record(&self, value: Value) -> bool {
        let Kind::Object(id) = value.kind else { return false };
        let get =
            |key: &str| self.machine.entry(id, key).map(|entry| entry.value).filter(|value| !value.maybe);
        let is_flagged = |key: &&str| get(key).and_then(Value::as_bool) == Some(false);
        let has_error = get("error").is_some_and(|error| {
            self.machine.truthy(error) == Some(true)
                || self.machine.parts(error).iter().chain([&error]).any(|&part| {
                    self.machine.root_of(self.kept_by(part).unwrap_or(part)) == Some(&Root::Thrown)
                })
        });
        has_error
            || ["success", "ok"].iter().any(is_flagged)
            || get("status").and_then(|it| self.machine.str(it)) == Some("error")
    }

    pub(super) fn described(&self, exit: &Exit) -> behaviour::Exit {
        let is_result =
            self.field(exit.value, &["content"]).is_some() && self.handler.results == Results::Protocol;
        let structured = match self.handler.results {
            _ if exit.value.is_nullish() || exit.value.maybe => Some(Json::UNKNOWN),
            Results::Protocol if is_result && self.machine.object(exit.value).is_some_and(|it| !it.open) => {
                self.field(exit.value, &["structuredContent"]).map(|value| self.shape(value, 2))
            }
            Results::Protocol | Results::WithError | Results::Converted => Some(Json::UNKNOWN),
            Results::Wrapped => Some(self.shape(exit.value, 2)),
        };
        // A result that a helper builds may be a success for its other callers.
        let is_written_here = exit.at.contains(exit.value.at);
        let is_own = exit.frame.is_some_and(|frame| self.trace.frame(frame).parent.is_none());
        let change = match exit.value.kind {
            Kind::Object(_) if is_result && self.field(exit.value, &["isError"]).is_none() => {
                Some(CodeChange::MarkFailure)
            }
            Kind::Text(_) if is_own && self.handler.results == Results::Wrapped => Some(CodeChange::Raise),
            _ => None,
        };
        let remedy = change.filter(|_| is_written_here && exit.is_failure()).map(|change| CodeEdit {
            anchor: (self.place)(if change == CodeChange::Raise { exit.at } else { exit.value.at }),
            change,
        });
        let caught_at = self.handler_of(exit.path).map(self.place);
        behaviour::Exit { anchor: (self.place)(exit.at), ending: exit.ending, caught_at, structured, remedy }
    }

    /// The types and keys of a value, with nothing said of what is in them.
    fn shape(&self, value: Value, depth: usize) -> Json {
        match value.kind {
            _ if value.maybe => Json::UNKNOWN,
            Kind::Text(_) => Json { partial: true, ..Json::from("") },
            Kind::List(id) if self.machine[id].shape != crate::ir::ListShape::Tuple => {
                Json { partial: true, ..Json::array(Vec::<Json>::new()) }
            }
            Kind::Object(id) if self.machine[id].class.is_none() && !self.trace.is_older(id) && depth > 0 => {
                let object = &self.machine[id];
                let members = object
                    .own_entries()
                    .map(|entry| (entry.key.as_str(), self.shape(entry.value, depth - 1)));
                Json {
                    partial: object.open || object.escaped || object.base.is_some(),
                    ..Json::object(members)
                }
            }
            _ => Json::UNKNOWN,
        }
    }

    pub(super) fn missing_branch(&self, exits: &[Exit]) -> Option<MissingBranch> {
        if !self.handler.is_dispatcher || self.trace.stopped_at.is_some() {
            return None;
        }
        let thrown = self.trace.events.iter().filter_map(|event| match event.kind {
            EventKind::Threw(error, _) => Some((error, event.at)),
            _ => None,
        });
        let endings = thrown.chain(exits.iter().map(|exit| (exit.value, exit.at)));
        let (_, at) = endings.into_iter().find(|&(value, _)| self.says_unknown_tool(value))?;
        let is_answered = exits.iter().any(|exit| {
            !exit.is_failure() && self.handler_of(exit.path).is_none() && !self.says_unknown_tool(exit.value)
        });
        let known = self.trace.events.iter().filter_map(|event| match &event.kind {
            EventKind::Dispatched { keys, is_found: false } => Some(keys),
            _ => None,
        });
        let is_found = self
            .trace
            .events
            .iter()
            .any(|event| matches!(event.kind, EventKind::Dispatched { is_found: true, .. }));
        let mut known: Vec<String> = known.flatten().map(ToString::to_string).collect();
        known.sort_unstable();
        let has_read = self.trace.events.iter().any(|event| matches!(event.kind, EventKind::Read(_)));
        (!(is_answered || is_found && has_read)).then(|| MissingBranch { anchor: (self.place)(at), known })
    }

    fn says_unknown_tool(&self, value: Value) -> bool {
        let (mut waiting, name) = (vec![value], self.definition.get_str("name").unwrap_or_default());
        for _ in 0..32 {
            let Some(value) = waiting.pop() else { break };
            if let Some(text) = self.machine.text_of(value).map(|text| text.as_str().to_lowercase())
                && UNKNOWN_TOOL.iter().any(|words| text.contains(words))
                && (text.contains("tool") || text.contains(&name.to_lowercase()))
            {
                return true;
            }
            waiting.extend(self.machine.parts(value));
        }
        false
    }
}

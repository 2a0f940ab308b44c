//! What keeps a server from working, whatever the arguments are.

use rustc_hash::FxHashMap;
use toolvet_core::transcript::{Exchange, Status};
use toolvet_core::{Json, SubjectKind, Transcript};

use super::{Answer, Cause, telling_attempt};
use crate::prose::{mentions, words};
use crate::vocabulary::replies::{OBSTACLES, STATUS_LABELS};

/// Fewer tools may fail in the same words by chance.
const MIN_ALIKE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    Credentials,
    Quota,
    Network,
    /// Something else that it needs is not set up or not running.
    Setup,
}

impl Obstacle {
    pub(super) fn of(message: &str) -> Option<Self> {
        let worded = OBSTACLES.iter().find(|(_, phrases)| mentions(message, phrases));
        let by_status = |(label, number): (&str, &str)| {
            let obstacle = match number {
                "401" | "403" => Self::Credentials,
                "429" => Self::Quota,
                "502" | "503" | "504" => Self::Network,
                _ => return None,
            };
            mentions(label, STATUS_LABELS).then_some(obstacle)
        };
        worded
            .map(|(obstacle, _)| *obstacle)
            .or_else(|| words(message).zip(words(message).skip(1)).find_map(by_status))
    }

    /// Completes "the tools failed because ...".
    pub fn cause(self) -> &'static str {
        match self {
            Self::Credentials => "the server's credentials are missing or refused",
            Self::Quota => "the server is over a rate limit or a quota",
            Self::Network => "the server cannot reach its upstream",
            Self::Setup => "the server lacks something that it needs",
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::Credentials => {
                "pass working credentials with `--env NAME`, or `--header` for an HTTP server"
            }
            Self::Quota => "wait, then slow the probe down with `--rps` and `--cases 0`",
            Self::Network => {
                "start the service that it calls, or check the network; pass a proxy or an address with `--env NAME`"
            }
            Self::Setup => {
                "set up what it asks for; it gets only the variables that you pass with `--env NAME`"
            }
        }
    }
}

/// One obstacle that stopped most of the tools that a probe called.
pub struct Outage<'a> {
    pub obstacle: Obstacle,
    /// Each tool that it stopped, with the call that shows it.
    pub stopped: Vec<(&'a str, &'a Exchange)>,
    pub tried: usize,
}

impl<'a> Outage<'a> {
    pub fn of(transcript: &'a Transcript) -> Option<Self> {
        let tried = transcript
            .coverage
            .iter()
            .filter(|it| it.kind == SubjectKind::Tool && it.status != Status::Skipped);
        let unreached = tried.clone().filter(|it| it.status == Status::Unreached);
        let tried = tried.count();
        if unreached.clone().count() * 2 <= tried {
            return None;
        }
        let mut calls: FxHashMap<&str, Vec<&Exchange>> = FxHashMap::default();
        for call in transcript.exchanges.iter().filter(|call| call.protocol_check().is_none()) {
            if let Some(tool) = call.subject.as_ref().filter(|subject| subject.kind == SubjectKind::Tool) {
                calls.entry(&tool.name).or_default().push(call);
            }
        }
        let mut groups: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut called = tried;
        for tool in unreached {
            let Some(calls) = calls.get(tool.name.as_str()) else {
                called -= 1;
                continue;
            };
            // The first guesses may be refused before the server gets as far as the obstacle.
            let blocked = calls.iter().copied().find(|call| Answer::of(call).is(Cause::Environment));
            let telling = blocked.or_else(|| telling_attempt(calls.iter().copied()));
            let Some(call) = telling.filter(|call| !is_our_doing(call) && !call.is_staged()) else {
                continue;
            };
            let answer = Answer::of(call);
            let key = match answer.cause {
                Some(Cause::Environment) => (Obstacle::of(&answer.message).unwrap_or(Obstacle::Setup), None),
                Some(Cause::Unclear) if !answer.is_withheld() => (Obstacle::Setup, Some(answer.gist())),
                _ => continue,
            };
            groups.entry(key).or_default().push((tool.name.as_str(), call));
        }
        let ((obstacle, words), stopped) =
            groups.into_iter().find(|(_, stopped)| stopped.len() * 2 > called)?;
        (words.is_none() || stopped.len() >= MIN_ALIKE).then_some(Self { obstacle, stopped, tried: called })
    }

    pub fn has_stopped(&self, tool: &str) -> bool {
        self.stopped.iter().any(|(name, _)| *name == tool)
    }

    /// "9 of 10 tools failed because the server cannot reach its upstream".
    pub fn describe(&self) -> String {
        let tools = toolvet_core::text::count(self.tried, "tool");
        format!("{} of {tools} failed because {}", self.stopped.len(), self.obstacle.cause())
    }
}

/// A host that the probe made up is never found, and a path that it made up may be out of bounds.
fn is_our_doing(call: &Exchange) -> bool {
    let answer = Answer::of(call);
    let mut sent =
        call.arguments().map_or(&[][..], Json::members).iter().filter_map(|member| member.value.as_str());
    match Obstacle::of(&answer.message) {
        Some(Obstacle::Network) => sent.any(|text| text.contains(".invalid") && !text.contains('@')),
        Some(Obstacle::Setup) => sent.any(|text| text.len() > 2 && answer.message.contains(text)),
        _ => false,
    }
}

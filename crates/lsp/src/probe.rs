//! The one command that starts a process: it probes the server that `toolvet.toml` names.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use futures::FutureExt;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use toolvet_core::text::{code, count, printable};
use toolvet_core::transcript::{Coverage, Status};
use toolvet_core::{Outcome, SubjectKind};
use toolvet_probe::Probed;
use toolvet_project::Config;
use tower_lsp::Client;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::ls_types::notification::Progress;
use tower_lsp::ls_types::*;

use crate::commands;
use crate::worker::{Priority, Worker};
use crate::workspace::{Run, Workspace};

/// The protocol's `RequestFailed`.
const FAILED: ErrorCode = ErrorCode::ServerError(-32803);

/// Probes the configured server, or one tool of it. It runs on a thread of its own, and must end that
/// server and return soon after the token is cancelled. Its error is a message for the user.
pub type Prober =
    fn(&Config, Option<&str>, &OnProgress<'_>, &CancellationToken) -> std::result::Result<Probed, String>;

pub type OnProgress<'a> = dyn Fn(toolvet_probe::Progress<'_>) + Sync + 'a;

pub struct Probes {
    prober: Prober,
    /// Held for as long as a server may be running.
    turn: Arc<tokio::sync::Mutex<()>>,
    latest: Mutex<Option<(ProgressToken, CancellationToken)>>,
}

impl Probes {
    pub fn new(prober: Prober) -> Self {
        Self { prober, turn: Arc::default(), latest: Mutex::default() }
    }

    /// Returns what to tell the user.
    pub async fn run(
        &self,
        mut config: Config,
        tool: Option<String>,
        worker: &Worker,
        progress: Reporter,
    ) -> Result<(MessageType, String)> {
        let turn =
            Arc::clone(&self.turn).try_lock_owned().map_err(|_| failure("a probe is running already"))?;
        let cancel = CancellationToken::new();
        // `$/cancelRequest` drops this future.
        let _cancel_on_drop = cancel.clone().drop_guard();
        *self.latest() = Some((progress.token.clone(), cancel.clone()));
        let (steps, reported) = watch::channel(String::new());
        let (prober, cancelled) = (self.prober, cancel.clone());
        let work = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let on_progress =
                |toolvet_probe::Progress { stage, subject, done, total, .. }: toolvet_probe::Progress<'_>| {
                    steps.send_replace(format!("{stage} {}/{total} {}", done + 1, printable(subject)));
                };
            let is_local = config.server.as_ref().is_some_and(|server| server.url.is_none());
            config.probe.sandbox |= tool.is_some() && is_local && toolvet_probe::can_sandbox();
            prober(&config, tool.as_deref(), &on_progress, &cancelled).map(|probed| (config, tool, probed))
        });
        let ((), result) = tokio::join!(progress.report(reported), work);
        if cancel.is_cancelled() {
            return Err(Error::request_cancelled());
        }
        let (config, tool, Probed { catalog, transcript }) =
            result.map_err(|bug| failure(bug.to_string()))?.map_err(failure)?;
        let run = Run { catalog, transcript, tool: tool.clone() };
        let show = move |workspace: &mut Workspace| {
            workspace.add_probe(&config, run).map(|outcome| match &tool {
                Some(tool) => tool_summary(&outcome, tool, config.probe.sandbox),
                None => summary(&outcome),
            })
        };
        worker.ask(Priority::Insists, show).await?.map_err(|error| failure(error.message))
    }

    pub fn cancel(&self, token: &ProgressToken) {
        self.latest().iter().filter(|(own, _)| own == token).for_each(|(_, cancel)| cancel.cancel());
    }

    /// Returns once no server is running.
    pub async fn end(&self) {
        self.latest().iter().for_each(|(_, cancel)| cancel.cancel());
        drop(self.turn.lock().await);
    }

    fn latest(&self) -> std::sync::MutexGuard<'_, Option<(ProgressToken, CancellationToken)>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The first configuration above these places. It is read from disk: a command that has not been
/// saved is not run.
pub fn configuration(places: &[PathBuf]) -> Result<Config> {
    let unnamed =
        || failure("there is no server to probe: add a `[server]` table to toolvet.toml, and save it");
    let path = places.iter().find_map(|place| Config::find(place)).ok_or_else(unnamed)?;
    let config =
        Config::load(&path).map_err(|error| failure(format!("toolvet.toml has an error: {error}")))?;
    if config.server.is_some() { Ok(config) } else { Err(unnamed()) }
}

pub fn failure(message: impl Into<String>) -> Error {
    Error { code: FAILED, message: message.into().into(), data: None }
}

fn coverage(outcome: &Outcome) -> impl Iterator<Item = &Coverage> {
    let transcripts = outcome.readings.iter().flat_map(|reading| &reading.transcript);
    transcripts.flat_map(|transcript| &transcript.coverage).filter(|entry| entry.kind == SubjectKind::Tool)
}

fn tool_summary(outcome: &Outcome, tool: &str, is_sandboxed: bool) -> (MessageType, String) {
    let (name, counts) = (code(tool), outcome.summary());
    let Some(entry) = coverage(outcome).find(|entry| entry.name == tool) else {
        return (
            MessageType::WARNING,
            format!("The running server has no tool {name}; it may need a rebuild."),
        );
    };
    let place = if is_sandboxed { "in the sandbox" } else { "without a sandbox" };
    let reason = printable(entry.reason.as_deref().unwrap_or("see its findings"));
    if entry.status == Status::Skipped {
        let remedy = "The `[probe]` table of toolvet.toml says what it may call";
        return (MessageType::WARNING, format!("toolvet did not call {name} {place}: {reason}. {remedy}."));
    }
    let mut message = format!(
        "toolvet made {} to {name} {place}, and found {} and {}.",
        count(entry.calls, "call"),
        count(counts.errors, "error"),
        count(counts.warnings, "warning")
    );
    if !entry.effects.is_empty() {
        message += &format!(" It saw: {}.", printable(&entry.effects.join(", ")));
    }
    if !entry.status.is_reached() {
        return (MessageType::WARNING, format!("{message} No call succeeded: {reason}."));
    }
    (MessageType::INFO, message)
}

/// A probe that reached no tool is not called clean.
fn summary(outcome: &Outcome) -> (MessageType, String) {
    let with = |status: Status| coverage(outcome).filter(|entry| entry.status == status).count();
    let (counts, reached, skipped) = (outcome.summary(), with(Status::Ok), with(Status::Skipped));
    let mut message = format!(
        "toolvet called {reached} of {} successfully, and found {} and {}.",
        count(counts.tools, "tool"),
        count(counts.errors, "error"),
        count(counts.warnings, "warning")
    );
    let traced = with(Status::Traced);
    if traced > 0 {
        message += &format!(" It traced the requests of {traced} more.");
    }
    if skipped > 0 {
        message +=
            &format!(" It skipped {skipped}; the `[probe]` table of toolvet.toml says what it may call.");
    }
    message.extend(outcome.notices.iter().map(|notice| format!(" Note: {}.", printable(notice))));
    (
        if reached + traced == 0 && counts.tools > 0 { MessageType::WARNING } else { MessageType::INFO },
        message,
    )
}

pub struct Reporter {
    client: Client,
    token: ProgressToken,
    origin: TokenOrigin,
}

enum TokenOrigin {
    Client,
    Server,
    /// The client shows no progress.
    Unwanted,
}

impl Reporter {
    pub fn new(client: &Client, given: Option<ProgressToken>, may_create: bool) -> Self {
        let origin = match (&given, may_create) {
            (Some(_), _) => TokenOrigin::Client,
            (None, true) => TokenOrigin::Server,
            (None, false) => TokenOrigin::Unwanted,
        };
        let token = given.unwrap_or_else(|| {
            ProgressToken::String(format!("{}/{}", commands::PROBE, client.next_request_id()))
        });
        Self { client: client.clone(), token, origin }
    }

    /// The client's token dies with the request, so its progress is part of that request.
    async fn report(self, steps: watch::Receiver<String>) {
        match self.origin {
            TokenOrigin::Client => self.follow(steps).await,
            // The reply does not wait for the client to accept ours.
            TokenOrigin::Server => drop(tokio::spawn(async move {
                if self.client.create_work_done_progress(self.token.clone()).await.is_ok() {
                    self.follow(steps).await;
                }
            })),
            TokenOrigin::Unwanted => {}
        }
    }

    async fn follow(&self, mut steps: watch::Receiver<String>) {
        let begin = WorkDoneProgressBegin {
            title: "Probing the MCP server".into(),
            cancellable: Some(true),
            ..Default::default()
        };
        self.send(WorkDoneProgress::Begin(begin));
        let _end = EndOnDrop(self);
        let mut shown = String::new();
        while steps.changed().await.is_ok() {
            if *steps.borrow_and_update() == shown {
                continue;
            }
            shown.clone_from(&steps.borrow());
            let report = WorkDoneProgressReport {
                cancellable: Some(true),
                message: Some(shown.clone()),
                percentage: None,
            };
            self.send(WorkDoneProgress::Report(report));
        }
    }

    fn send(&self, progress: WorkDoneProgress) {
        let params =
            ProgressParams { token: self.token.clone(), value: ProgressParamsValue::WorkDone(progress) };
        // The first poll queues it; the rest would only wait for the queue to drain.
        self.client.send_notification::<Progress>(params).now_or_never();
    }
}

/// Ends the progress however the probe ends, be it by a cancelled request.
struct EndOnDrop<'a>(&'a Reporter);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}

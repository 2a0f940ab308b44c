//! Finds a call that works for each subject, then changes one thing at a time. Every request is
//! recorded with the promise that it tests, so that rules can assign blame from the transcript alone.

mod barred;
mod call;
mod coverage;
mod disk;
mod effects;
mod experiment;
mod field;
mod file_kind;
mod follow_up;
mod hosts;
mod leftovers;
mod options;
mod plan;
mod pool;
mod random;
mod reach;
mod rehearsal;
mod replay;
mod revise;
mod role;
mod safety;
mod samples;
mod sequence;
mod stand_in;
mod target;
mod template;
#[cfg(test)]
mod tests;
mod trace;
mod values;
mod variation;
mod watch;

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use toolvet_core::masking::Masker;
use toolvet_core::transcript::{Change, Observation, SubjectName};
use toolvet_core::{Catalog, Json, Transcript};

pub use options::{Policy, ProbeOptions};

use self::disk::Disk;
use self::hosts::Listener;
use self::leftovers::Leftovers;
use self::plan::{Choices, Plan};
use self::pool::Entry;
use self::role::Role;
use self::safety::Manner;
use self::target::Target;
use self::values::Knowledge;
use crate::secrets::Secrets;
use crate::{Endpoint, Error, Session};

/// The time that one subject's calls may take in all, once it has been reached.
const BUDGET: Duration = Duration::from_secs(15);

pub struct Probed {
    pub catalog: Catalog,
    pub transcript: Transcript,
}

/// Sent before each call.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub stage: &'static str,
    pub subject: &'a str,
    /// The subjects that this stage is done with, and how many it has.
    pub done: usize,
    pub total: usize,
    pub calls: usize,
}

/// What a probe would do with one subject.
pub struct Planned {
    pub subject: SubjectName,
    /// The first arguments that it would try, or why it would make no call.
    pub first_call: Result<Json, String>,
}

/// Runs a whole probe. After `cancel`, it returns at once with what it has so far.
pub async fn probe(
    endpoint: Endpoint,
    options: &ProbeOptions,
    progress: &(dyn Fn(Progress<'_>) + Sync),
    cancel: &CancellationToken,
) -> Result<Probed, Error> {
    let options = &options.in_effect();
    let start = async {
        sequence::reset(options).await?;
        let mut session = Session::connect(endpoint.clone(), options.session.clone()).await?;
        let catalog = session.list().await?;
        let mut targets = checked_targets(&catalog, &endpoint, options, session.secrets())?;
        rehearsal::rehearse(&mut session, &endpoint, &catalog, &mut targets, options, progress).await?;
        Ok::<_, Error>((session, catalog, targets))
    };
    let started = cancel.run_until_cancelled(start).await;
    let (session, catalog, targets) =
        started.ok_or_else(|| Error::new("interrupted before any tool was called"))??;
    let secrets = session.secrets().clone();
    let shares_loopback = hosts::is_local(&endpoint) && !options.session.watch.sandbox;
    let listener = if shares_loopback && targets.iter().any(|target| takes_url(&target.root)) {
        Listener::open().await
    } else {
        None
    };
    let known = knowledge(&endpoint, &targets, options, secrets, listener.as_ref());
    let before = Leftovers::watch(&known.disk, options.session.record.as_deref());
    let mut explorer = Explorer::new(session, &catalog, &targets, known, options, progress);
    let interrupted = cancel.run_until_cancelled(explorer.run()).await.is_none();
    explorer.record_coverage();
    explorer.notices.extend(explorer.sandbox_notice(&endpoint).filter(|_| !interrupted));
    let Explorer { mut session, known, notices, .. } = explorer;
    notices.into_iter().for_each(|text| session.observe(Observation::Notice { text }));
    if interrupted {
        session.observe(Observation::Interrupted);
    }
    let may_have_written =
        targets.iter().any(|target| target.refusal.is_none() && target.manner != Manner::Reads);
    if let Some(text) = before.clear_up(&known.disk, may_have_written) {
        session.observe(Observation::Notice { text: known.secrets.redact(&text).into() });
    }
    let recording = session.recording();
    let transcript = session.close().await;
    // A server may write once more as it ends.
    before.clear_up(&known.disk, false);
    recording.map(|()| Probed { catalog, transcript })
}

/// Lists the server and calls nothing.
pub async fn dry_run(endpoint: Endpoint, options: &ProbeOptions) -> Result<Vec<Planned>, Error> {
    let options = &options.in_effect();
    let catalog = crate::list(endpoint.clone(), options.session.clone()).await?;
    let secrets = Secrets::of(&endpoint);
    let targets = checked_targets(&catalog, &endpoint, options, &secrets)?;
    let known = knowledge(&endpoint, &targets, options, secrets, None);
    let mut masker = Masker::default();
    catalog.subjects.iter().for_each(|subject| masker.learn(&subject.definition));
    let plan = |target: &Target| match target.refusal {
        Some(reason) => Err(reason.into()),
        None => Plan::new(target, &known, &Choices::default())
            .map(|mut plan| {
                known.secrets.redact_json(&mut plan.arguments);
                masker.mask(&mut plan.arguments);
                plan.arguments
            })
            .map_err(coverage::no_safe_value),
    };
    Ok(targets
        .iter()
        .map(|target| Planned { subject: target.subject.clone(), first_call: plan(target) })
        .collect())
}

/// A misspelt `--deny-tool` would leave the tool that it meant unprotected.
fn checked_targets(
    catalog: &Catalog,
    endpoint: &Endpoint,
    options: &ProbeOptions,
    secrets: &Secrets,
) -> Result<Vec<Target>, Error> {
    use toolvet_core::text::closest;
    let code = |name: &str| toolvet_core::text::code(&secrets.redact(name)).to_string();
    let targets = target::targets(catalog, options, secrets, matches!(endpoint, Endpoint::Http(_)));
    let real = secrets.revealed(&Json::array(targets.iter().map(Target::name)));
    let names = || real.items().iter().filter_map(Json::as_str).chain(targets.iter().map(Target::name));
    let denied = options.policy.deny_tools.iter().filter(|name| !name.contains('*') && catalog.complete);
    for name in denied.filter(|name| names().all(|known| known != *name)) {
        let is_denied = |known: &&str| options.policy.deny_tools.iter().any(|other| other == known);
        if let Some(near) = closest(name, names()).filter(|near| !is_denied(near)) {
            let error = Error::new(format!("the server has no tool {} to deny", code(name)));
            return Err(error.advise(format!("did you mean {}?", code(near))));
        }
    }
    Ok(targets)
}

fn takes_url(field: &field::Field) -> bool {
    field.role == Role::Url || field.is_uri() || field.parts().any(takes_url)
}

fn knowledge(
    endpoint: &Endpoint,
    targets: &[Target],
    options: &ProbeOptions,
    secrets: Secrets,
    listener: Option<&Listener>,
) -> Knowledge {
    let makers = targets.iter().filter(|target| target.creates && target.refusal.is_none());
    Knowledge {
        disk: Disk::new(endpoint),
        file_kind: file_kind::of_server(targets),
        url: listener.map(|listener| listener.url.clone()),
        allow_network: options.policy.allow_network,
        is_disposable: options.session.watch.sandbox,
        secrets,
        makers: makers.map(|target| (target.index, target.noun.clone())).collect(),
        ..Knowledge::default()
    }
}

/// How far the run has got with one target.
#[derive(Default)]
struct State<'a> {
    /// Arguments that work.
    baseline: Option<Plan<'a>>,
    /// They work, but the result was empty.
    is_thin: bool,
    /// The size of the pool when arguments were last looked for.
    tried_with: Option<usize>,
    /// What its latest call created.
    made: Vec<Entry>,
    latency: Duration,
    spent: Duration,
    crashes: usize,
    /// It never answers, or its baseline stopped working.
    is_stuck: bool,
    note: Option<String>,
    tracing: stand_in::Tracing<'a>,
}

struct Explorer<'a> {
    session: Session,
    catalog: &'a Catalog,
    targets: &'a [Target],
    options: &'a ProbeOptions,
    known: Knowledge,
    states: Vec<State<'a>>,
    /// What the user should know about what was not checked.
    notices: Vec<String>,
    progress: &'a (dyn Fn(Progress<'_>) + Sync),
    stage: (&'static str, usize, usize),
    /// The number in the last new name.
    minted: u64,
    /// The number of the last sequence or watch.
    series: u32,
    /// Changes that hang every tool if they hang one. Each proof costs a whole timeout.
    hangs: Vec<Change>,
    /// Why no more requests get to the server.
    gone: Option<String>,
    /// In a rehearsal, the time that each call gets.
    patience: Option<Duration>,
}

impl<'a> Explorer<'a> {
    fn new(
        session: Session,
        catalog: &'a Catalog,
        targets: &'a [Target],
        known: Knowledge,
        options: &'a ProbeOptions,
        progress: &'a (dyn Fn(Progress<'_>) + Sync),
    ) -> Self {
        Self {
            session,
            catalog,
            targets,
            options,
            states: targets.iter().map(|_| State::default()).collect(),
            notices: unused_values(targets, options, &known.secrets),
            known,
            progress,
            stage: ("", 0, 0),
            minted: fastrand::Rng::with_seed(options.seed).u64(100_000..800_000),
            series: 0,
            hangs: Vec::new(),
            gone: None,
            patience: None,
        }
    }

    async fn run(&mut self) {
        if let Some(recorded) = &self.options.replay {
            self.replay(recorded).await;
        } else {
            self.reach_all().await;
            for target in self.targets.iter().filter(|target| target.refusal.is_none()) {
                self.reach_unguarded(target).await;
            }
            self.watch_all().await;
            let reached = self.reached();
            for (done, &target) in reached.iter().enumerate() {
                self.stage = ("experimenting", done, reached.len());
                let accepted = self.experiment_on(target).await;
                self.random_cases(target, &accepted).await;
            }
            self.sequences().await;
            self.trace_all().await;
        }
        if let Some(why) = &self.gone {
            self.notices.push(format!("the probe ended early: {why}"));
        } else {
            (self.progress)(Progress {
                stage: "checking the protocol",
                subject: "",
                done: 0,
                total: 1,
                calls: self.calls(),
            });
            self.session.check_protocol(self.catalog).await;
        }
    }

    /// Readers first: they should see the server's data as it was. Those that get made-up replies
    /// are traced instead.
    fn reached(&self) -> Vec<&'a Target> {
        let is_reached = |state: &State<'_>| state.baseline.is_some() && state.tracing.plan.is_none();
        let mut reached: Vec<_> =
            self.targets.iter().filter(|target| is_reached(&self.states[target.index])).collect();
        reached.sort_by_key(|target| (target.manner, reach::rank(target)));
        reached
    }

    fn baseline(&self, target: &Target) -> Option<Plan<'a>> {
        self.states[target.index].baseline.clone()
    }

    fn may_go_on(&self, target: &Target) -> bool {
        const MAX_CRASHES: usize = 6;
        let state = &self.states[target.index];
        self.gone.is_none() && !state.is_stuck && state.spent < BUDGET && state.crashes < MAX_CRASHES
    }

    fn calls(&self) -> usize {
        self.session.transcript().exchanges.len()
    }
}

fn unused_values(targets: &[Target], options: &ProbeOptions, secrets: &Secrets) -> Vec<String> {
    let named =
        options.values.keys().chain(options.policy.allow_tools.iter().filter(|name| !name.contains('*')));
    let unknown = named.map(|name| secrets.redact(name)).filter(|name| {
        !targets.iter().any(|target| target.name() == *name || target.name().starts_with(&format!("{name}.")))
    });
    unknown
        .map(|name| {
            format!(
                "the server has no tool {}, so what was given for it went unused",
                toolvet_core::text::code(&name)
            )
        })
        .collect()
}

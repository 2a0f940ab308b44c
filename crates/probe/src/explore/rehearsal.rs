//! A hint can be wrong, so the tools that a plain probe trusts are first called in the sandbox.

use std::time::Duration;

use toolvet_core::transcript::{Exchange, Intent};
use toolvet_core::{Catalog, Json};
use toolvet_language::conduct::proof_of_writing;

use super::plan::Plan;
use super::safety::UNSETTLED;
use super::target::Target;
use super::{Explorer, ProbeOptions, Progress};
use crate::sandbox::Sandbox;
use crate::{Endpoint, Error, Session};

/// For each call. Nothing is blamed on one that takes longer.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_VARIANTS: usize = 16;
/// For what a handler does after it has answered.
const AFTERMATH: Duration = Duration::from_millis(10);
const WRITES: &str = "marked read-only, but it wrote when rehearsed in the sandbox";

/// Bars each target that is seen to write, and puts the calls that show it into the real transcript.
/// Lets one be called whose words settle nothing, if it works and is seen to do nothing but look.
pub async fn rehearse(
    real: &mut Session,
    endpoint: &Endpoint,
    catalog: &Catalog,
    targets: &mut [Target],
    options: &ProbeOptions,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<(), Error> {
    let mut staged = options.clone();
    (staged.session.watch.sandbox, staged.session.record, staged.session.rps) = (true, None, None);
    let is_unsettled = |target: &Target| target.refusal == Some(UNSETTLED);
    staged
        .policy
        .allow_tools
        .extend(targets.iter().filter(|it| is_unsettled(it)).map(|it| it.name().to_owned()));
    let mut cast = super::checked_targets(catalog, endpoint, &staged, real.secrets())?;
    for target in
        cast.iter_mut().filter(|it| !targets[it.index].rests_on_hint && !is_unsettled(&targets[it.index]))
    {
        target.refusal = Some("not rehearsed");
    }
    let is_needed = cast.iter().any(|target| target.refusal.is_none()) && !options.session.watch.sandbox;
    if !is_needed || !matches!(endpoint, Endpoint::Stdio(_)) || !Sandbox::is_possible() {
        return Ok(());
    }
    let Ok(session) = Session::connect(endpoint.clone(), staged.session.clone()).await else {
        real.note("the server did not start in the sandbox, so its read-only hints were trusted without a rehearsal");
        return Ok(());
    };
    let known = super::knowledge(endpoint, &cast, options, session.secrets().clone(), None);
    let progress = |step: Progress<'_>| progress(Progress { stage: "rehearsing", ..step });
    let mut explorer = Explorer::new(session, catalog, &cast, known, &staged, &progress);
    explorer.patience = Some(PATIENCE.min(options.session.timeout));
    explorer.reach_all().await;
    for target in &cast {
        explorer.try_variants(target).await;
    }
    let exchanges = &explorer.session.transcript().exchanges;
    let mut cleared = Vec::new();
    for target in targets.iter_mut().filter(|target| cast[target.index].refusal.is_none()) {
        let calls = exchanges.iter().filter(|call| call.subject.as_ref() == Some(&target.subject));
        // Any tool here may be a writer, so a request that is seen once may be another's late one.
        let is_sure = |call: &Exchange| follows_itself(call, exchanges);
        if let Some((proof, _)) = proof_of_writing(calls.clone(), is_sure) {
            target.refusal = Some(WRITES);
            proof
                .into_iter()
                .for_each(|call| real.adopt(Exchange { intent: Intent::Rehearsal, ..call.clone() }));
        } else if is_unsettled(target)
            && explorer.baseline(target).is_some()
            && calls.into_iter().all(only_looks)
        {
            cleared.push(target.index);
        }
    }
    drop(explorer);
    cleared.into_iter().for_each(|index| std::mem::swap(&mut targets[index], &mut cast[index]));
    Ok(())
}

fn only_looks(call: &Exchange) -> bool {
    call.files.is_empty() && call.upstream.iter().all(|request| matches!(&*request.method, "GET" | "HEAD"))
}

/// Whether no other tool can still have been at work during this call.
fn follows_itself(call: &Exchange, all: &[Exchange]) -> bool {
    let previous = all.iter().rfind(|other| other.number < call.number && other.subject.is_some());
    let is_removal = call.upstream.is_empty();
    is_removal || previous.is_none_or(|previous| previous.subject == call.subject)
}

impl<'a> Explorer<'a> {
    /// The call that got furthest again, then with each choice and each optional argument.
    async fn try_variants(&mut self, target: &'a Target) {
        let Some(plan) = self.baseline(target).or(self.states[target.index].tracing.plan.clone()) else {
            return;
        };
        let mut variants: Vec<Plan<'a>> = vec![plan.clone()];
        for (at, field) in plan.fields.iter().filter(|(_, field)| !field.is_pinned(target.manner)) {
            let flags = [true, false].map(Json::from).into_iter().filter(|_| field.is_boolean());
            variants.extend(
                field.members.iter().cloned().chain(flags).map(|choice| plan.changed(at, Some(choice))),
            );
        }
        variants.extend(plan.absent().filter_map(|(at, field)| plan.with(target, &self.known, at, field, 0)));
        variants.retain(|variant| {
            target.allows(&variant.arguments) && self.is_safe_to_send(target, &variant.arguments)
        });
        for variant in variants.iter().take(MAX_VARIANTS) {
            let intent = Intent::Reach { valid: true };
            if !self.may_go_on(target) {
                return;
            }
            let call = self.call(target, variant, intent.clone()).await.exchange;
            let is_first = std::ptr::eq(variant, &variants[0]);
            if call.is_silent() {
                return;
            } else if is_first || !call.files.is_empty() {
                // A write to a file counts once it has been seen twice.
                tokio::time::sleep(AFTERMATH).await;
                self.call(target, variant, intent).await;
            }
        }
    }
}

//! Further calls that show the rule behind a refusal.

use toolvet_core::Json;
use toolvet_core::transcript::{Change, Intent};
use toolvet_language::answer::{Cause, listed_values, numbers};

use super::Explorer;
use super::call::Call;
use super::experiment::Site;
use super::safety::widens;
use super::variation::Varier;

const MAX_NARROWING_STEPS: usize = 20;

impl<'a> Explorer<'a> {
    pub(super) async fn follow_up(
        &mut self,
        site: &Site<'a>,
        varier: &Varier<'_>,
        change: &Change,
        value: &Json,
        call: &Call,
    ) {
        let Site { target, base, at, .. } = site;
        match (change, call.answer.cause) {
            (Change::Member, Some(Cause::Missing)) => {
                // This value needs a parameter that the others do not.
                let plan = base.changed(at, Some(value.clone()));
                let Some((needed, field)) =
                    base.absent().find(|(other, field)| other != at && call.answer.names(&field.name))
                else {
                    return;
                };
                let Some(plan) = plan
                    .with(target, &self.known, needed, field, 0)
                    .filter(|plan| target.allows(&plan.arguments))
                else {
                    return;
                };
                if self.call(target, &plan, Intent::Reach { valid: true }).await.worked()
                    && self.may_omit(target, field)
                {
                    let site = Site { target, base: plan, at: needed.clone(), field, state: None };
                    self.try_change(&site, site.base.without(needed), Change::Omit).await;
                }
            }
            (Change::Arbitrary, Some(_)) if !site.field.is_pinned(target.manner) => {
                if let Some(named) = listed_values(&call.answer.message)
                    .into_iter()
                    .find(|named| !widens(named) && !site.field.barred.has_choice(named))
                {
                    self.try_change(site, base.changed(at, Some(named.into())), Change::Revealed).await;
                }
            }
            (Change::Large | Change::Small | Change::OnBound, Some(Cause::Invalid | Cause::Unclear)) => {
                if let Some((works, fails)) = size_of(varier.typical).zip(size_of(value)) {
                    self.narrow(site, varier, works, fails, numbers(&call.answer.gist())).await;
                }
            }
            _ => {}
        }
    }

    /// Closes in on the last size that works, starting from the numbers that the server mentioned.
    async fn narrow(
        &mut self,
        site: &Site<'a>,
        varier: &Varier<'_>,
        mut works: i64,
        mut fails: i64,
        hints: Vec<i64>,
    ) {
        let step = (fails - works).signum();
        let mut guesses: Vec<i64> =
            hints.into_iter().flat_map(|hint| [hint, hint.saturating_add(step)]).rev().collect();
        let mut is_shown = false;
        for _ in 0..MAX_NARROWING_STEPS {
            let is_between = |guess: &i64| (works.min(fails) + 1..works.max(fails)).contains(guess);
            let guess = match std::iter::from_fn(|| guesses.pop()).find(is_between) {
                Some(guess) => guess,
                None if works.abs_diff(fails) > 1 => works.midpoint(fails),
                // The typical value is the limit, and a rule needs to see it work.
                None if !is_shown => works,
                None => return,
            };
            let Some(value) = varier.sized(guess as f64) else { return };
            let Some(call) =
                self.try_change(site, site.base.changed(&site.at, Some(value)), Change::Revealed).await
            else {
                return;
            };
            match call.worked() {
                true => (works, is_shown) = (guess, true),
                false if guess == works || call.went_unanswered() => return,
                false => fails = guess,
            }
        }
    }
}

fn size_of(value: &Json) -> Option<i64> {
    let length = value.as_str().map(|text| text.chars().count()).or(value.as_array().map(<[Json]>::len));
    value
        .as_i64()
        .filter(|size| size.unsigned_abs() < 1 << 40)
        .or(length.and_then(|length| length.try_into().ok()))
}

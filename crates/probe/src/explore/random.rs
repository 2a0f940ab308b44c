//! Seeded random calls that cover pairs of values, and the shrinking of one that fails.

use fastrand::Rng;
use rustc_hash::FxHashSet;
use toolvet_core::schema::Type;
use toolvet_core::transcript::Intent;
use toolvet_core::{Json, Pointer};
use toolvet_language::answer::{Cause, tool_result};

use super::Explorer;
use super::call::Call;
use super::experiment::Accepted;
use super::field::Field;
use super::plan::Plan;
use super::samples::WORD;
use super::target::Target;
use super::variation::is_free_text;

/// Rows drawn for each case, of which the one with the most new pairs is sent.
const DRAWS: usize = 12;
const MAX_COLUMNS: usize = 16;
const TEXTS: [&str; 6] = ["two words", " padded ", "it's \"quoted\"", "line\nbreak", "a/b\\c", "100%_[x]"];

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Crash,
    Internal,
    Output,
}

/// Each parameter's choices; `None` leaves it out.
struct Column {
    at: Pointer,
    choices: Vec<Option<Json>>,
}

impl<'a> Explorer<'a> {
    pub(super) async fn random_cases(&mut self, target: &'a Target, accepted: &Accepted<'a>) {
        let Some(base) = self.baseline(target) else { return };
        let mut rng = rng_for(self.options.seed, target.name());
        let columns: Vec<Column> = accepted
            .iter()
            .take(MAX_COLUMNS)
            .map(|(field, values)| column(field, values, &base, &mut rng))
            .collect();
        let (mut covered, mut sent, mut shrunk) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
        for _ in 0..self.options.cases {
            let rows = (0..DRAWS)
                .map(|_| columns.iter().map(|column| rng.usize(..column.choices.len())).collect::<Vec<_>>());
            let rows: Vec<_> = rows.filter(|row| !row.is_empty() && !sent.contains(row)).collect();
            let Some(row) =
                rows.into_iter().max_by_key(|row| pairs(row).filter(|pair| !covered.contains(pair)).count())
            else {
                break;
            };
            covered.extend(pairs(&row));
            let changes = columns
                .iter()
                .zip(&row)
                .map(|(column, &choice)| (&column.at, column.choices[choice].clone()));
            let plan = changes.fold(base.clone(), |plan, (at, value)| plan.changed(at, value));
            sent.insert(row);
            if let Some(fault) = self.random_call(target, &plan).await.filter(|fault| !shrunk.contains(fault))
            {
                shrunk.push(fault);
                self.shrink(target, &base, plan, &columns, fault).await;
            }
        }
    }

    async fn random_call(&mut self, target: &'a Target, plan: &Plan<'a>) -> Option<Fault> {
        if !self.may_go_on(target)
            || !target.allows(&plan.arguments)
            || !self.is_safe_to_send(target, &plan.arguments)
        {
            return None;
        }
        let call = self.call(target, plan, Intent::Random).await;
        self.states[target.index].is_stuck |= call.exchange.is_silent();
        fault_of(target, &call)
    }

    /// Puts each argument back as the baseline has it, unless the fault then goes away.
    async fn shrink(
        &mut self,
        target: &'a Target,
        base: &Plan<'a>,
        mut plan: Plan<'a>,
        columns: &[Column],
        fault: Fault,
    ) {
        for Column { at, .. } in columns {
            let simpler = plan.changed(at, base.arguments.pointer(at).cloned());
            if simpler.arguments != plan.arguments && self.random_call(target, &simpler).await == Some(fault)
            {
                plan = simpler;
            }
        }
    }
}

/// A stream of its own for each name, so that one tool's cases do not depend on another's.
pub fn rng_for(seed: u64, name: &str) -> Rng {
    Rng::with_seed(name.bytes().fold(seed, |hash, byte| hash.wrapping_mul(0x100_0000_01b3) ^ u64::from(byte)))
}

fn column(field: &Field, values: &[Json], base: &Plan<'_>, rng: &mut Rng) -> Column {
    let at = Pointer::ROOT.key(&field.name);
    let mut choices: Vec<Option<Json>> = values.iter().cloned().map(Some).collect();
    if !base.has(&at) {
        choices.push(None);
    }
    if is_free_text(field) && values.contains(&WORD.into()) {
        choices.extend((0..2).map(|_| Some(format!("{WORD} {}", TEXTS[rng.usize(..TEXTS.len())]).into())));
    }
    // Between two numbers that worked, any number should.
    let (low, high) = values
        .iter()
        .filter_map(Json::as_i64)
        .fold((i64::MAX, i64::MIN), |(low, high), number| (low.min(number), high.max(number)));
    if matches!(field.kind(), Type::Integer | Type::Number) && field.members.is_empty() && low < high {
        choices.extend((0..2).map(|_| Some(rng.i64(low..=high).into())));
    }
    Column { at, choices }
}

fn pairs(row: &[usize]) -> impl Iterator<Item = (usize, usize, usize, usize)> {
    (0..row.len()).flat_map(move |a| (a..row.len()).map(move |b| (a, row[a], b, row[b])))
}

fn fault_of(target: &Target, call: &Call) -> Option<Fault> {
    match call.answer.cause {
        _ if call.exchange.is_lost() => Some(Fault::Crash),
        Some(Cause::Internal) => Some(Fault::Internal),
        Some(Cause::Output) => Some(Fault::Output),
        None if tool_result(&call.exchange).is_some_and(|result| target.breaks_output(result)) => {
            Some(Fault::Output)
        }
        _ => None,
    }
}

//! Paths that part and meet again.
//!
//! There is one heap. While paths are apart, each write to an older object is logged, so that the
//! next path can start from the same state. A path that jumps to a meeting point leaves its writes
//! there as an outcome, and the outcomes are joined when the point is reached. Lists are not
//! rewound: an item that only some paths add is marked `maybe`.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{At, ConditionId, Env, Kind, Machine, Moment, ObjectId, Value};
use crate::ir::{Expr, Name};

/// One entry of one object.
type Cell = (ObjectId, usize);

#[derive(Default)]
pub(super) struct Flow {
    pub(super) thread: Thread,
    conditions: Vec<Condition>,
    clock: u32,
}

/// What belongs to the running code. The top of a module starts with none of it.
#[derive(Default)]
pub(super) struct Thread {
    /// The path has returned, thrown or halted, so nothing is evaluated until a meeting point.
    has_ended: bool,
    path: Option<ConditionId>,
    /// Cells, with the values that they had.
    log: Vec<(Cell, Value)>,
    /// Writes to objects with a lower id are logged.
    logged_below: u32,
    points: Vec<Point>,
    /// The `finally` of each running `try`, and how many points there are outside that.
    finalizers: Vec<(usize, Env, Rc<Expr>)>,
}

/// Why the path is taken.
#[derive(Clone, Copy, Debug)]
pub enum Assumption {
    /// This value is true, or false.
    Test(Value, bool),
    /// Something threw, and the handler at this place runs.
    Caught(At),
    /// An item may be there, a loop may run, or one of several values was taken.
    Chance,
}

#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub assumption: Assumption,
    pub parent: Option<ConditionId>,
    /// The other paths threw, so whatever goes on at all goes on here.
    pub is_guard: bool,
    began: Moment,
}

#[derive(Clone, PartialEq)]
pub(super) enum Meeting {
    Branches,
    Return,
    Break(Option<Name>),
    Continue(Option<Name>),
    /// Only a `Break` with this label comes here.
    Label(Name),
    Catch,
}

pub(super) struct Point {
    meeting: Meeting,
    start: Mark,
    outcomes: Vec<Outcome>,
    /// The value of the only path, which came with nothing to join.
    sole: Option<Value>,
    outer_logged_below: u32,
    /// What outcomes at outer points need to stay logged.
    needs_logged_below: u32,
    /// Some path went past it, other than by throwing.
    was_passed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    log: usize,
    objects: u32,
    path: Option<ConditionId>,
}

struct Outcome {
    value: Value,
    writes: Vec<(Cell, Value)>,
    /// How many objects there were.
    objects: u32,
    path: Option<ConditionId>,
}

impl Machine<'_> {
    /// Whether the current path goes on.
    pub fn is_running(&self) -> bool {
        !self.flow.thread.has_ended
    }

    /// Ends the current path, as leaving the process does.
    pub fn halt(&mut self) -> Value {
        self.flow.thread.has_ended = true;
        Value::UNKNOWN
    }

    pub(super) fn resume(&mut self) {
        self.flow.thread.has_ended = false;
    }

    pub fn now(&self) -> Moment {
        Moment(self.flow.clock)
    }

    /// Whether, given that the program came to that moment, it may still not come here.
    pub fn is_conditional(&self, since: Moment) -> bool {
        let mut later = self.conditions(self.path()).take_while(|condition| condition.began > since);
        later.any(|condition| !condition.is_guard)
    }

    /// Like [`Self::is_conditional`], for a change that is not taken back: a path that has thrown to a
    /// handler goes on without it.
    pub fn may_be_skipped(&self, since: Moment) -> bool {
        let has_caught = |point: &Point| point.meeting == Meeting::Catch && !point.outcomes.is_empty();
        let has_parted = || self.conditions(self.path()).next().is_some_and(|latest| latest.began > since);
        self.is_conditional(since)
            || self.trace.is_none() && has_parted() && self.flow.thread.points.iter().any(has_caught)
    }

    pub fn path(&self) -> Option<ConditionId> {
        self.flow.thread.path
    }

    /// What holds on a path, innermost first.
    pub fn conditions(&self, path: Option<ConditionId>) -> impl Iterator<Item = &Condition> {
        let get = |id: Option<ConditionId>| Some(&self.flow.conditions[id?.index()]);
        std::iter::successors(get(path), move |condition| get(condition.parent))
    }

    pub(super) fn assume(&mut self, assumption: Assumption) {
        self.flow.clock += 1;
        let condition = Condition { assumption, parent: self.path(), is_guard: false, began: self.now() };
        self.flow.conditions.push(condition);
        self.flow.thread.path = Some(ConditionId::last_of(&self.flow.conditions));
    }

    /// Runs each arm from the same state, and joins what they leave and give.
    pub fn fork(&mut self, arms: &[Assumption], run: &mut dyn FnMut(&mut Self, usize) -> Value) -> Value {
        if !self.is_running() {
            return Value::UNKNOWN;
        }
        self.open(Meeting::Branches);
        for (index, &assumption) in arms.iter().enumerate() {
            self.arm(assumption, &mut |machine| run(machine, index));
        }
        self.halt();
        self.meet(Value::UNKNOWN)
    }

    /// Runs code that, if `is_uncertain`, the program may not run. Gives what it gives when it does.
    pub fn perhaps(&mut self, is_uncertain: bool, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if !is_uncertain {
            return work(self);
        }
        let (mut work, mut result) = (Some(work), Value::UNKNOWN);
        self.fork(&[Assumption::Chance; 2], &mut |machine, _| {
            result = work.take().map_or(result, |work| work(machine));
            Value::UNDEFINED
        });
        result
    }

    /// Runs code as the top of a module does, whatever the code that asked for it was in the middle of.
    pub fn at_top<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (thread, stack) = (std::mem::take(&mut self.flow.thread), self.stack.suspend());
        let trace = self.trace.take();
        let result = work(self);
        (self.flow.thread, self.trace) = (thread, trace);
        self.stack.restore(stack);
        result
    }

    /// Runs `work`, and takes back all that it wrote to older objects.
    pub(super) fn on_trial<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.at_top(|machine| {
            let start = machine.mark();
            let result = work(machine);
            machine.rewind(start, start.objects);
            result
        })
    }

    /// Sets an entry that is there already.
    pub(super) fn write(&mut self, cell: Cell, value: Value) {
        let Some(entry) = self.heap.objects[cell.0.index()].entries.get_mut(cell.1) else { return };
        let old = std::mem::replace(&mut entry.value, value);
        if cell.0.0 < self.flow.thread.logged_below {
            self.flow.thread.log.push((cell, old));
        }
    }

    fn read(&self, cell: Cell) -> Option<Value> {
        Some(self.heap.objects[cell.0.index()].entries.get(cell.1)?.value)
    }

    fn here(&self) -> Mark {
        Mark { log: self.flow.thread.log.len(), objects: self.heap.objects.len() as u32, path: self.path() }
    }

    /// A state that can be gone back to.
    fn mark(&mut self) -> Mark {
        self.flow.thread.logged_below = self.heap.objects.len() as u32;
        self.here()
    }

    /// Takes back the writes since `mark` to the objects with an id below `objects`.
    fn rewind(&mut self, mark: Mark, objects: u32) {
        let Thread { log, path, has_ended, .. } = &mut self.flow.thread;
        for ((object, slot), old) in log.drain(mark.log.min(log.len())..).rev() {
            if let Some(entry) =
                self.heap.objects[object.index()].entries.get_mut(slot).filter(|_| object.0 < objects)
            {
                entry.value = old;
            }
        }
        (*path, *has_ended) = (mark.path, false);
    }

    pub(super) fn open(&mut self, meeting: Meeting) {
        let outer_logged_below = self.flow.thread.logged_below;
        let start = if meeting == Meeting::Catch { self.mark() } else { self.here() };
        let (outcomes, sole, needs_logged_below, was_passed) = Default::default();
        let point =
            Point { meeting, start, outcomes, sole, outer_logged_below, needs_logged_below, was_passed };
        self.flow.thread.points.push(point);
    }

    /// Runs one arm of the innermost point, and comes back to the state before it.
    pub(super) fn arm(&mut self, assumption: Assumption, run: &mut dyn FnMut(&mut Self) -> Value) {
        let start = self.mark();
        self.assume(assumption);
        let value = run(self);
        if self.is_running() {
            self.leave_outcome(self.flow.thread.points.len().saturating_sub(1), value);
        }
        self.rewind(start, start.objects);
    }

    /// Ends the current path at the innermost point of which `is_it` holds, within the current
    /// function unless it is thrown.
    pub(super) fn jump(&mut self, is_it: impl Fn(&Meeting) -> bool, value: Value) -> Value {
        let (points, is_thrown) = (&self.flow.thread.points, is_it(&Meeting::Catch));
        let index =
            points.iter().rposition(|it| is_it(&it.meeting) || !is_thrown && it.meeting == Meeting::Return);
        let index = index.filter(|&index| is_it(&points[index].meeting));
        self.run_finalizers(index);
        let Some(index) = index.filter(|_| self.is_running()) else { return self.halt() };
        let points = &self.flow.thread.points;
        let is_quiet =
            |it: &Point| it.outcomes.is_empty() && !matches!(it.meeting, Meeting::Branches | Meeting::Catch);
        if points[index..].iter().all(is_quiet) && !self.stack.is_seeking() {
            self.flow.thread.points[index].sole = Some(value);
        } else {
            self.leave_outcome(index, value);
        }
        self.flow.thread.points[index + 1..].iter_mut().for_each(|point| point.was_passed |= !is_thrown);
        self.halt()
    }

    /// Runs `body`, and `finally` before each jump out of it.
    pub(super) fn with_finally(
        &mut self,
        env: Env,
        finally: &Expr,
        body: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let Thread { finalizers, points, .. } = &mut self.flow.thread;
        finalizers.push((points.len(), env, Rc::new(finally.clone())));
        let value = body(self);
        self.flow.thread.finalizers.pop();
        value
    }

    /// Those that lie between here and a point; without one, all.
    fn run_finalizers(&mut self, point: Option<usize>) {
        let mut passed = Vec::new();
        while let Some(finalizer) = self.flow.thread.finalizers.pop_if(|(outside, ..)| Some(*outside) > point)
        {
            self.eval(finalizer.1, &finalizer.2);
            passed.push(finalizer);
        }
        self.flow.thread.finalizers.extend(passed.into_iter().rev());
    }

    fn leave_outcome(&mut self, point: usize, value: Value) {
        let Some(start) = self.flow.thread.points.get(point).map(|point| point.start) else { return };
        let outcome = self.outcome(start, value);
        let Thread { points, logged_below, .. } = &mut self.flow.thread;
        *logged_below = outcome.objects;
        points[point + 1..].iter_mut().for_each(|inner| inner.needs_logged_below = outcome.objects);
        points[point].outcomes.push(outcome);
    }

    fn outcome(&mut self, since: Mark, value: Value) -> Outcome {
        self.spend(self.flow.thread.log.len().saturating_sub(since.log) / 8);
        let mut seen = FxHashSet::default();
        let cells = self.flow.thread.log.iter().skip(since.log).filter(|(cell, _)| seen.insert(*cell));
        let writes = cells.filter_map(|&(cell, _)| Some((cell, self.read(cell)?))).collect();
        Outcome { value, writes, objects: self.heap.objects.len() as u32, path: self.path() }
    }

    /// Closes the innermost point. `value` is what the current path gives, if it has come this far.
    pub(super) fn meet(&mut self, value: Value) -> Value {
        let Some(mut point) = self.flow.thread.points.pop() else { return value };
        let mut value = value;
        if let Some(sole) = point.sole {
            self.resume();
            value = sole;
        } else if !point.outcomes.is_empty() {
            if self.is_running() {
                point.outcomes.push(self.outcome(point.start, value));
            }
            value = self.join_outcomes(&point);
        }
        if self.is_running() && !point.was_passed {
            self.mark_guards(point.start.path);
        }
        self.close(&point);
        value
    }

    /// Stops logging what only this point needed.
    fn close(&mut self, point: &Point) {
        let Thread { log, logged_below, .. } = &mut self.flow.thread;
        *logged_below = point.outer_logged_below.max(point.needs_logged_below);
        let first = point.start.log.min(log.len());
        log.extract_if(first.., |((object, _), _)| object.0 >= *logged_below).for_each(drop);
    }

    fn mark_guards(&mut self, since: Option<ConditionId>) {
        let mut path = self.path();
        while let Some(id) = path.filter(|_| path > since) {
            let condition = &mut self.flow.conditions[id.index()];
            (condition.is_guard, path) = (true, condition.parent);
        }
    }

    fn join_outcomes(&mut self, point: &Point) -> Value {
        self.rewind(point.start, u32::MAX);
        let (mut cells, mut positions) = (Vec::<(Cell, Vec<Value>)>::new(), FxHashMap::default());
        for &(cell, value) in point.outcomes.iter().flat_map(|outcome| &outcome.writes) {
            let position = *positions.entry(cell).or_insert(cells.len());
            cells.extend((position == cells.len()).then(|| (cell, Vec::new())));
            cells[position].1.push(value);
        }
        for (cell, mut values) in cells {
            let Some(before) = self.read(cell) else { continue };
            // The outcomes are in the order of time, and one that is older than the object says nothing of it.
            let witnesses =
                point.outcomes.len() - point.outcomes.partition_point(|it| it.objects <= cell.0.0);
            if values.len() < witnesses {
                values.insert(0, before);
            }
            let joined = values.into_iter().reduce(|a, b| self.join(a, b));
            self.write(cell, joined.unwrap_or(before));
        }
        // From the deepest, so that a long chain of arms is walked once.
        let paths = point.outcomes.iter().rev().map(|outcome| outcome.path);
        self.flow.thread.path = paths.reduce(|a, b| self.shared_path(a, b)).flatten();
        let values = point.outcomes.iter().map(|outcome| outcome.value);
        values.reduce(|a, b| self.join(a, b)).unwrap_or(Value::UNKNOWN)
    }

    fn shared_path(&self, mut a: Option<ConditionId>, mut b: Option<ConditionId>) -> Option<ConditionId> {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = later.and_then(|id| self.flow.conditions[id.index()].parent);
        }
        a
    }

    /// Closes the innermost point, a `Catch`, inside the `Branches` that a `try` is. Where something
    /// threw, or `may_have_thrown`, the body's own path ends with `finish`, and this gives what was
    /// thrown and goes on in the state that a handler sees.
    pub(super) fn catch(
        &mut self,
        may_have_thrown: Option<Value>,
        finish: &mut dyn FnMut(&mut Self) -> Value,
    ) -> Result<Value, Value> {
        let Some(mut point) = self.flow.thread.points.pop() else { return Ok(Value::UNKNOWN) };
        if let Some(error) = may_have_thrown {
            // A call may have thrown after any of the writes.
            let mut outcome = self.outcome(point.start, error);
            let earlier = self.flow.thread.log.iter().skip(point.start.log);
            outcome
                .writes
                .extend(earlier.filter(|((object, _), old)| {
                    object.0 < point.start.objects && old.kind != Kind::Unbound
                }));
            point.outcomes.push(Outcome { path: point.start.path, ..outcome });
        }
        let value = if self.is_running() { finish(self) } else { Value::UNKNOWN };
        if point.outcomes.is_empty() {
            return Ok(value);
        }
        if self.is_running() {
            self.leave_outcome(self.flow.thread.points.len().saturating_sub(1), value);
        }
        Err(self.join_outcomes(&point))
    }
}

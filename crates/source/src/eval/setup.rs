//! Long calls that are not given a tool's arguments, such as signing in, making a client or tidying
//! a reply. Every handler makes the same ones, so each is followed once and then recalled.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::{At, Call, Closure, EventKind, Kind, Machine, Root, Trace, Value};

/// A shorter call is followed again.
const MIN_STEPS: usize = 150;
/// So is a shorter one that stores an object for later, since recalling it stores nothing.
const MIN_STORING_STEPS: usize = 1_500;
/// How many values are looked at to tell one call from another.
const MAX_VISITS: usize = 48;

#[derive(Default)]
pub(super) struct Setups {
    known: FxHashMap<u64, Rc<Setup>>,
}

struct Setup {
    result: Value,
    /// What it did outside the project.
    events: Vec<(EventKind, At)>,
    changes_state: bool,
}

impl Machine<'_> {
    /// Does `run`, which makes this call, unless a handler has made the same one before.
    pub(super) fn once(
        &mut self,
        closure: &Closure,
        this: Value,
        call: &Call,
        run: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let Some(key) = self.setup_key(closure, this, call) else { return run(self) };
        if let Some(setup) = self.setups.known.get(&key).filter(|it| self.is_shareable(it.result)).cloned() {
            call.values().for_each(|value| self.note_use(value));
            return self.recall(key, &setup);
        }
        let before = self.trace.as_ref().map(|trace| (trace.events.len(), trace.kept));
        let (fuel, shortfalls) = (self.fuel, self.shortfalls);
        let result = run(self);
        let is_whole = self.is_running() && shortfalls == self.shortfalls;
        if let Some((trace, (start, kept))) = self.trace.as_ref().zip(before)
            && is_whole
            && fuel.saturating_sub(self.fuel)
                >= if trace.kept == kept { MIN_STEPS } else { MIN_STORING_STEPS }
            && trace.stopped_at.is_none()
        {
            let (events, changes_state) = (outward_events(trace, start), trace.changes_state);
            let setup = Setup { result: self.own_copy(result), events, changes_state };
            self.setups.known.insert(key, Rc::new(setup));
        }
        result
    }

    fn recall(&mut self, key: u64, setup: &Setup) -> Value {
        let is_first = self.trace.as_mut().is_some_and(|trace| {
            trace.changes_state |= setup.changes_state;
            trace.recalled.insert(key)
        });
        for (kind, at) in setup.events.iter().filter(|_| is_first) {
            self.add_event(kind.clone(), *at);
        }
        self.own_copy(setup.result)
    }

    /// A record is its caller's to change.
    fn own_copy(&mut self, result: Value) -> Value {
        let is_record = self.object(result).is_some_and(|object| object.class.is_none());
        if is_record { self.copied(result, false) } else { result }
    }

    /// A client may have been told an argument since.
    fn is_shareable(&self, result: Value) -> bool {
        self.choices(result).into_iter().all(|choice| match choice.kind {
            Kind::List(_) | Kind::Function(_) => false,
            Kind::Object(id) => {
                let is_argument = |value: Value| self.root_of(value) == Some(&Root::Arguments);
                (self[id].class.is_some() || choice.kind == result.kind)
                    && !self[id].own_entries().any(|entry| is_argument(entry.value))
            }
            _ => true,
        })
    }

    /// `None` where the call may see an argument, or change an object of the handler's own.
    fn setup_key(&self, closure: &Closure, this: Value, call: &Call) -> Option<u64> {
        let trace = self.trace.as_ref()?;
        if trace.has_stored_argument || !trace.is_older_function(closure.original) {
            return None;
        }
        let mut hasher = FxHasher::default();
        closure.original.index().hash(&mut hasher);
        call.named.iter().for_each(|entry| entry.key.hash(&mut hasher));
        let mut waiting: Vec<_> = [closure.this.unwrap_or(this)].into_iter().chain(call.values()).collect();
        for _ in 0..MAX_VISITS {
            let Some(value) = waiting.pop() else { return Some(hasher.finish()) };
            (std::mem::discriminant(&value.kind), value.maybe).hash(&mut hasher);
            match value.kind {
                Kind::Unknown | Kind::Undefined | Kind::Null => {}
                Kind::Bool(truth) => truth.hash(&mut hasher),
                Kind::Number(number) | Kind::Float(number) => number.to_bits().hash(&mut hasher),
                Kind::Text(id) => {
                    self[id].text.as_str().hash(&mut hasher);
                    waiting.extend(&self[id].holes);
                }
                Kind::Symbol(_) | Kind::OneOf(_) => match self.root_of(value) {
                    Some(Root::Arguments) => return None,
                    // A built-in such as `String` may give back what it was given.
                    Some(Root::Library(name)) if name.is_empty() && self.holds_argument(value) => {
                        return None;
                    }
                    Some(_) => self.path_of(value).hash(&mut hasher),
                    None => waiting.extend(self.parts(value)),
                },
                Kind::Object(id) if trace.is_older(id) => value.identity().hash(&mut hasher),
                Kind::Class(_) | Kind::Model(_) => value.identity().hash(&mut hasher),
                _ => return None,
            }
        }
        None
    }
}

/// The calls and stores that left the project since `start`, once for each way to them.
fn outward_events(trace: &Trace, start: usize) -> Vec<(EventKind, At)> {
    let mut seen = FxHashSet::default();
    let events = trace.events[start..].iter().filter(|event| {
        let frame = event.frame.map(|id| trace.frame(id));
        let callers = [frame, frame.and_then(|it| Some(trace.frame(it.parent?)))].map(|it| Some(it?.call));
        matches!(event.kind, EventKind::Called(_) | EventKind::Stored { .. })
            && seen.insert((event.at, callers))
    });
    events.map(|event| (event.kind.clone(), event.at)).collect()
}

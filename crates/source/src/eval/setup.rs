//! Long calls that owe nothing to a tool's arguments, such as signing in or making a client. Every
//! handler makes the same ones, so each is followed once and then recalled.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHasher};

use super::{At, Call, Closure, EventKind, Kind, Machine, Root, Value};

/// A shorter call is followed again.
const MIN_STEPS: usize = 200;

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
            self.recall(key, &setup);
            return setup.result;
        }
        let before = self.trace.as_ref().map(|trace| (trace.events.len(), trace.kept));
        let (fuel, shortfalls) = (self.fuel, self.shortfalls);
        let result = run(self);
        let is_whole = self.is_running() && shortfalls == self.shortfalls;
        if let Some((trace, (start, kept))) = self.trace.as_ref().zip(before)
            && is_whole
            && fuel.saturating_sub(self.fuel) >= MIN_STEPS
            && trace.kept == kept
            && trace.stopped_at.is_none()
        {
            let events = trace.events[start..].iter().filter_map(|event| match event.kind {
                EventKind::Called(_) | EventKind::Stored { .. } => Some((event.kind.clone(), event.at)),
                _ => None,
            });
            let setup = Setup { result, events: events.collect(), changes_state: trace.changes_state };
            self.setups.known.insert(key, Rc::new(setup));
        }
        result
    }

    fn recall(&mut self, key: u64, setup: &Setup) {
        let Some(trace) = &mut self.trace else { return };
        trace.changes_state |= setup.changes_state;
        if trace.recalled.insert(key) {
            setup.events.iter().for_each(|(kind, at)| self.add_event(kind.clone(), *at));
        }
    }

    /// A record or a list is its caller's to change, and a client may have been told an argument since.
    fn is_shareable(&self, result: Value) -> bool {
        self.choices(result).into_iter().all(|choice| match choice.kind {
            Kind::List(_) | Kind::Function(_) => false,
            Kind::Object(id) => {
                let is_argument = |value: Value| self.root_of(value) == Some(&Root::Arguments);
                self[id].class.is_some() && !self[id].own_entries().any(|entry| is_argument(entry.value))
            }
            _ => true,
        })
    }

    /// `None` where the call may see an argument, or something else that differs between handlers.
    fn setup_key(&self, closure: &Closure, this: Value, call: &Call) -> Option<u64> {
        let trace = self.trace.as_ref()?;
        if trace.has_stored_argument || !trace.is_older_function(closure.original) {
            return None;
        }
        let mut hasher = FxHasher::default();
        closure.original.index().hash(&mut hasher);
        call.named.iter().for_each(|entry| entry.key.hash(&mut hasher));
        for value in [closure.this.unwrap_or(this)].into_iter().chain(call.values()) {
            (std::mem::discriminant(&value.kind), value.maybe).hash(&mut hasher);
            match value.kind {
                Kind::Unknown | Kind::Undefined | Kind::Null => {}
                Kind::Bool(truth) => truth.hash(&mut hasher),
                Kind::Number(number) | Kind::Float(number) => number.to_bits().hash(&mut hasher),
                Kind::Text(_) => self.str(value)?.hash(&mut hasher),
                Kind::Symbol(_) if !self.holds_argument(value) => self.path_of(value).hash(&mut hasher),
                Kind::Object(id) if trace.is_older(id) => value.identity().hash(&mut hasher),
                Kind::Class(_) | Kind::Model(_) => value.identity().hash(&mut hasher),
                _ => return None,
            }
        }
        Some(hasher.finish())
    }
}

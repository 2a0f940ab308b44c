//! Running a handler on symbols, and the record of what it did. The heap is as before afterwards.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    At, Call, ClosureId, ConditionId, Env, FrameId, Kind, ListId, Machine, ObjectId, Root, Term, Value,
};
use crate::ir::{Expr, ExprKind, Name};

/// Steps for one handler.
const HANDLER_FUEL: usize = 60_000;
/// How many values are looked at to tell whether an argument is among them.
const MAX_VISITS: usize = 48;

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    frames: Vec<Frame>,
    /// Where the fuel or the depth first ran out.
    pub stopped_at: Option<At>,
    /// The names and strings in the code that was passed over.
    pub skipped_words: FxHashSet<Name>,
    /// It changed something that later requests see.
    pub changes_state: bool,
    /// The object that holds the tool's arguments.
    pub arguments: Option<ObjectId>,
    /// The string that holds the tool's name, for a dispatcher.
    name: Option<Kind>,
    /// The latest test looked at that name, so what it rules out belongs to other tools.
    is_dispatching: bool,
    /// The innermost `try`.
    attempt: Option<At>,
    first_object: u32,
    first_list: u32,
    first_function: u32,
    /// How often it stored something where a later call may find it, other than a scalar or a symbol.
    pub(super) kept: usize,
    pub(super) has_stored_argument: bool,
    /// The set-up calls whose events it has.
    pub(super) recalled: FxHashSet<u64>,
    frame: Option<FrameId>,
    older_lists: FxHashMap<ListId, Vec<Value>>,
}

/// A call of one of the project's functions.
#[derive(Clone, Copy)]
pub struct Frame {
    pub function: At,
    pub call: At,
    pub parent: Option<FrameId>,
}

pub struct Event {
    pub kind: EventKind,
    pub at: At,
    pub path: Option<ConditionId>,
    pub frame: Option<FrameId>,
}

#[derive(Clone)]
pub enum EventKind {
    /// A call that was not followed, by the symbol that it gave.
    Called(Value),
    /// The value steered the program, or went somewhere that outlives the request.
    Used(Value),
    /// `object[key] = value` on something unknown.
    Stored {
        object: Value,
        key: Value,
        value: Value,
    },
    Fallback {
        value: Value,
        fallback: Value,
    },
    /// A schema or a model refuses the value unless it fits.
    Validated {
        value: Value,
        schema: toolvet_core::Json,
    },
    /// With the `try` that it is in.
    Threw(Value, Option<At>),
    /// This key of the arguments was looked up.
    Read(Name),
    Returned(Value),
    /// The function of the event's frame is over, and gave this.
    Left(Value),
    /// The tool's name was looked for among these.
    Dispatched {
        keys: Vec<Name>,
        is_found: bool,
    },
}

impl Trace {
    pub fn frame(&self, id: FrameId) -> Frame {
        self.frames[id.index()]
    }

    /// Whether it was there before the handler ran.
    pub fn is_older(&self, object: ObjectId) -> bool {
        object.0 < self.first_object
    }

    pub fn is_older_list(&self, list: ListId) -> bool {
        list.0 < self.first_list
    }

    pub(super) fn is_older_function(&self, function: ClosureId) -> bool {
        function.0 < self.first_function
    }

    /// The functions that ran.
    pub fn functions(&self) -> impl Iterator<Item = At> {
        self.frames.iter().map(|frame| frame.function)
    }
}

impl Machine<'_> {
    /// Runs a handler, on fuel of its own.
    pub fn traced(&mut self, run: &mut dyn FnMut(&mut Self) -> Value) -> (Value, Trace) {
        let outer = (self.fuel, self.reserve);
        (self.fuel, self.reserve) = (HANDLER_FUEL, 0);
        let (result, mut trace) = self.on_trial(|machine| {
            let super::Heap { objects, lists, closures, .. } = &machine.heap;
            let [first_object, first_list, first_function] =
                [objects.len(), lists.len(), closures.len()].map(|it| it as u32);
            machine.trace = Some(Trace { first_object, first_list, first_function, ..Trace::default() });
            (run(machine), machine.trace.take().unwrap_or_default())
        });
        trace.changes_state |= !trace.older_lists.is_empty();
        trace.older_lists.drain().for_each(|(id, items)| self.heap.lists[id.index()].items = items);
        (self.fuel, self.reserve) = outer;
        (result, trace)
    }

    /// Whether a handler is running.
    pub fn is_tracing(&self) -> bool {
        self.trace.is_some()
    }

    /// Tells which values are the arguments and the name of the tool that is being called.
    pub fn set_request(&mut self, arguments: ObjectId, name: Value) {
        self.trace
            .iter_mut()
            .for_each(|trace| (trace.arguments, trace.name) = (Some(arguments), Some(name.kind)));
    }

    /// Evaluates a test, and notes whether it looked at the tool's name.
    pub(super) fn eval_test(&mut self, env: Env, test: &Expr) -> Value {
        self.set_dispatching(false);
        self.eval(env, test)
    }

    /// Evaluates the arm that a test chose. What follows it is passed over for the test's reason.
    pub(super) fn eval_arm(&mut self, env: Env, body: &Expr) -> Value {
        let was_dispatching = self.trace.as_ref().is_some_and(|trace| trace.is_dispatching);
        let value = self.eval(env, body);
        self.set_dispatching(was_dispatching);
        value
    }

    pub(super) fn eval_tried(&mut self, env: Env, body: &Expr, attempt: At) -> Value {
        let outer = self.trace.as_mut().and_then(|trace| trace.attempt.replace(attempt));
        let value = self.eval(env, body);
        self.trace.iter_mut().for_each(|trace| trace.attempt = outer);
        value
    }

    pub(super) fn note_read(&mut self, object: Value, key: &str, by_index: bool, at: At) {
        let Some(object) = self.object(object).filter(|it| self.trace.is_some() && it.is_map == by_index)
        else {
            return;
        };
        if let Some(Term::Root(Root::Arguments)) = object.base.and_then(|base| self.term(base)) {
            self.add_event(EventKind::Read(key.into()), at);
        }
    }

    /// A built-in whose result does not show what it was given has still used it.
    pub(super) fn note_modelled_call(&mut self, callee: Value, call: &Call, result: Value) {
        let shows_parts =
            matches!(result.kind, Kind::Symbol(_) | Kind::OneOf(_) | Kind::List(_) | Kind::Object(_));
        // A model need not run a callback, as that of `sort` does not.
        call.values().filter(|it| matches!(it.kind, Kind::Function(_))).for_each(|it| self.note_use(it));
        if self.trace.is_none() || shows_parts || self.text_of(result).is_some_and(|text| text.has_hole()) {
            return;
        }
        for value in self.as_member(callee).map(|(receiver, _)| receiver).into_iter().chain(call.values()) {
            if !matches!(value.kind, Kind::Object(id) if self.is_arguments(id)) {
                self.note_use(value);
            }
        }
    }

    pub(super) fn note_compared(&mut self, value: Value, with: Value) {
        if self.trace.as_ref().is_some_and(|trace| trace.name == Some(value.kind)) {
            self.set_dispatching(true);
            let is_found = self.equals(value, with) != Some(false);
            let keys = self.key_of(with).into_iter().collect();
            self.add_event(EventKind::Dispatched { keys, is_found }, with.at);
        }
    }

    fn set_dispatching(&mut self, is_dispatching: bool) {
        self.trace.iter_mut().for_each(|trace| trace.is_dispatching = is_dispatching);
    }

    /// Whether a running handler finds this object as earlier code left it.
    pub fn is_from_before(&self, id: ObjectId) -> bool {
        self.trace.as_ref().is_some_and(|trace| trace.is_older(id))
    }

    pub fn is_arguments(&self, id: ObjectId) -> bool {
        self.trace.as_ref().is_some_and(|trace| trace.arguments == Some(id))
    }

    fn frame(&self) -> Option<FrameId> {
        self.trace.as_ref()?.frame
    }

    pub(super) fn add_event(&mut self, kind: EventKind, at: At) {
        let (path, frame, is_running) = (self.path(), self.frame(), self.is_running());
        if let Some(trace) = self.trace.as_mut().filter(|_| is_running || matches!(kind, EventKind::Left(_)))
        {
            trace.events.push(Event { kind, at, path, frame });
        }
    }

    /// Tells that a model depends on a value in a way that its result does not show.
    pub fn note_use(&mut self, value: Value) {
        if self.trace.is_some() && !self.is_inert(value) {
            self.add_event(EventKind::Used(value), value.at);
        }
    }

    /// Tells that the running handler throws unless `value` fits this JSON Schema.
    pub fn note_validation(&mut self, value: Value, schema: toolvet_core::Json, at: At) {
        self.add_event(EventKind::Validated { value, schema }, at);
    }

    pub(super) fn note_fallback(&mut self, value: Value, fallback: Value) {
        self.add_event(EventKind::Fallback { value, fallback }, fallback.at);
    }

    pub(super) fn note_throw(&mut self, error: Value, at: At) {
        let attempt = self.trace.as_ref().and_then(|trace| trace.attempt);
        self.add_event(EventKind::Threw(error, attempt), at);
    }

    pub(super) fn note_return(&mut self, value: Value, at: At) {
        self.add_event(EventKind::Returned(value), at);
    }

    pub(super) fn note_recursion(&mut self, at: At) {
        self.trace.iter_mut().for_each(|trace| _ = trace.stopped_at.get_or_insert(at));
    }

    pub(super) fn note_table<'k>(
        &mut self,
        subject: Value,
        keys: impl Iterator<Item = &'k Name>,
        is_found: bool,
        at: At,
    ) {
        if self.trace.as_ref().is_some_and(|trace| trace.name == Some(subject.kind)) {
            self.set_dispatching(true);
            let keys = if is_found { Vec::new() } else { keys.cloned().collect() };
            self.add_event(EventKind::Dispatched { keys, is_found }, at);
        }
    }

    pub(super) fn note_store(&mut self, object: ObjectId, value: Value) {
        if self.trace.as_ref().is_some_and(|trace| trace.is_older(object)) {
            self.note_use(value);
            // Keeping a client for later changes nothing that a caller sees.
            let is_object = matches!(value.kind, Kind::Object(_) | Kind::Function(_) | Kind::List(_));
            let holds_argument = self.holds_argument(value);
            let is_argument = self.root_of(value) == Some(&Root::Arguments);
            if let Some(trace) = &mut self.trace {
                trace.changes_state |= value.is_scalar() || holds_argument;
                trace.has_stored_argument |= is_argument || is_object && holds_argument;
                trace.kept += usize::from(is_object);
            }
        }
    }

    pub(super) fn note_push(&mut self, list: ListId, value: Value) {
        if self.trace.as_ref().is_some_and(|trace| list.0 < trace.first_list) {
            self.note_use(value);
        }
    }

    pub(super) fn note_outside_store(&mut self, object: Value, key: Value, value: Value) {
        self.add_event(EventKind::Stored { object, key, value }, key.at);
    }

    pub(super) fn keep_for_next_handler(&mut self, id: ListId) {
        if let Some(trace) = self.trace.as_mut().filter(|trace| id.0 < trace.first_list) {
            trace.older_lists.entry(id).or_insert_with(|| self.heap.lists[id.index()].items.clone());
        }
    }

    /// A decision may rest on state that differs at run time, so what the code that it passes over
    /// mentions still counts as used.
    pub(super) fn note_skipped(&mut self, env: Env, code: &Expr) {
        if self.trace.as_ref().is_none_or(|trace| trace.is_dispatching) {
            return;
        }
        let (mut names, mut words, mut size) = (Vec::new(), Vec::new(), 0);
        code.walk(&mut |expr| {
            size += 1;
            match &expr.kind {
                ExprKind::Member(member) => {
                    words.push(&member.name.name);
                    if let ExprKind::Name(name) = &member.object.kind {
                        names.push((name, true));
                        return false;
                    }
                }
                ExprKind::Name(name) => names.push((name, false)),
                ExprKind::Text(text, _) => words.push(text),
                _ => {}
            }
            true
        });
        self.spend(size / 16);
        for (name, is_receiver) in names {
            let held = self
                .holder(env, name)
                .filter(|(scope, _)| self.trace.as_ref().is_some_and(|it| !it.is_older(*scope)));
            // Of the arguments, only the key that is named is used.
            let is_whole = |value: &Value| {
                !is_receiver || !matches!(value.kind, Kind::Object(id) if self.is_arguments(id))
            };
            held.map(|(_, value)| value).filter(is_whole).into_iter().for_each(|value| self.note_use(value));
        }
        self.trace.iter_mut().for_each(|trace| trace.skipped_words.extend(words.iter().copied().cloned()));
    }

    /// What a handler reads of an older object, which another request may have changed.
    pub(super) fn as_changing(&mut self, object: ObjectId, name: &str, value: Value) -> Value {
        let is_older = self.trace.as_ref().is_some_and(|trace| trace.is_older(object));
        // Text is a setting, such as an address; state is a flag, a count, or nothing yet.
        let is_state = value.is_scalar() && self.str(value).is_none_or(str::is_empty);
        if !is_older || !is_state || !self.modules().any(|(_, module)| module.assigned_members.contains(name))
        {
            return value;
        }
        self.new_root(Root::Changing, value.at)
    }

    /// Whether a handler sees an empty list or map that another request may have filled.
    pub(super) fn may_have_been_filled(&self, value: Value) -> bool {
        self.trace.as_ref().is_some_and(|trace| match value.kind {
            Kind::List(id) => id.0 < trace.first_list && self[id].items.is_empty(),
            Kind::Object(id) => {
                trace.is_older(id) && self[id].class.is_none() && self[id].own_entries().next().is_none()
            }
            _ => false,
        })
    }

    /// Whether a tool's argument is near the surface of a value.
    pub fn holds_argument(&self, value: Value) -> bool {
        let mut waiting = vec![value];
        for _ in 0..MAX_VISITS {
            let Some(value) = waiting.pop() else { return false };
            if let Some(Term::Root(Root::Arguments)) = self.term(value) {
                return true;
            }
            if !(value.is_unknown() && self.is_inert(value)) {
                waiting.extend(self.parts(value));
            }
        }
        true
    }

    pub(super) fn enter_frame(&mut self, function: At, call: At) -> Option<FrameId> {
        let trace = self.trace.as_mut()?;
        trace.frames.push(Frame { function, call, parent: trace.frame });
        trace.frame.replace(FrameId::last_of(&trace.frames))
    }

    pub(super) fn leave_frame(&mut self, outer: Option<FrameId>, result: Value) {
        self.add_event(EventKind::Left(result), result.at);
        self.trace.iter_mut().for_each(|trace| trace.frame = outer);
    }

    /// Records a call that is not followed, and runs the functions that it is given, as it may.
    pub(super) fn trace_unknown_call(&mut self, result: Value, call: &Call) -> Value {
        if self.trace.is_none() {
            return result;
        }
        self.add_event(EventKind::Called(result), call.at);
        for callback in call.values().filter(|value| matches!(value.kind, Kind::Function(_))) {
            let given = self.any_item_of(result);
            let call = Call { more_named: Some(given.present()), ..Call::implicit(&[given], call.at) };
            let value = self.perhaps(true, |machine| machine.call(callback, result, &call));
            self.note_use(value);
        }
        result
    }
}

//! The handler pass: calls each tool's code with symbols for its arguments, and says what it does.

mod arguments;
mod calls;
mod exits;
mod guards;
mod libraries;
mod spelling;
mod usage;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::behaviour::{Behaviour, Ending, Step};
use toolvet_core::{Anchor, Json};

use crate::eval::{At, Entry, FrameId, Kind, Machine, Root, Term, Trace, Value};

/// A route shows this many calls at most: the first, and the last ones.
const MAX_STEPS: usize = 5;

type Caller = dyn Fn(&mut Machine<'_>, Request) -> Value;

/// How an SDK calls a tool's code.
#[derive(Clone)]
pub struct Handler {
    /// Gives what the code returns.
    pub call: Rc<Caller>,
    /// The function.
    pub at: At,
    /// The arguments come as a map, and not as a record.
    pub takes_map: bool,
    /// It answers for every tool, and is told which by name.
    pub is_dispatcher: bool,
    /// The SDK refuses what the schema does not allow, fills in its defaults, and drops unknown keys.
    pub is_validated: bool,
    pub results: Results,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub name: Value,
    /// An object with a symbol for each parameter of the schema.
    pub arguments: Value,
}

/// What a handler's value is to its SDK. Throwing is a failure in each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Results {
    /// The protocol's own result, with `content`, `structuredContent` and `isError`.
    Protocol,
    /// Any value, which the SDK wraps as a success unless it is such a result already.
    Wrapped,
    /// A tuple of the protocol's result and, last, an error or null.
    WithError,
    /// A result or any value, whose type makes it fit the output schema.
    Converted,
}

/// What is known of the calls that leave the project, since handlers share most of theirs.
#[derive(Default)]
struct KnownCalls {
    /// Those with no effect to show: by the symbol that each gave, whether it is known what it does.
    idle: RefCell<FxHashMap<usize, bool>>,
    has_effect: Cell<bool>,
    /// By symbol, what calling it does.
    actions: RefCell<FxHashMap<usize, Option<libraries::Action>>>,
}

/// One run of a handler, and what is needed to describe it.
struct Run<'r, 'f> {
    machine: &'r Machine<'f>,
    trace: &'r Trace,
    handler: &'r Handler,
    definition: &'r Json,
    result: Value,
    /// Gives one anchor for one place, whichever tool reaches it.
    place: &'r dyn Fn(At) -> Anchor,
    calls: &'r KnownCalls,
}

/// What each handler does, in the same order. `anchor` makes an anchor for a place.
pub fn read_all(
    machine: &mut Machine<'_>,
    handlers: &[(&Json, &Handler)],
    anchor: &dyn Fn(&Machine<'_>, At) -> Anchor,
) -> Vec<Behaviour> {
    let calls = KnownCalls::default();
    let mut behaviours: Vec<_> =
        handlers.iter().map(|(definition, it)| read(machine, definition, it, &calls, anchor)).collect();
    // Code that several tools share reads what only some of them declare.
    let declared: FxHashSet<Anchor> =
        behaviours.iter().flat_map(|it| &it.reads).map(|read| read.anchor).collect();
    // A dispatcher that answers for no tool was not understood.
    let succeeds = |behaviour: &&Behaviour| {
        behaviour.exits.iter().any(|exit| exit.ending != Ending::Failure) && behaviour.missing.is_none()
    };
    let working: FxHashSet<Anchor> = behaviours.iter().filter(succeeds).map(|it| it.handler).collect();
    for behaviour in &mut behaviours {
        behaviour.undeclared.retain(|read| !declared.contains(&read.anchor));
        behaviour.missing.take_if(|_| !working.contains(&behaviour.handler));
        let mut seen = FxHashSet::default();
        behaviour.reads.retain(|read| seen.insert(read.name.clone()));
    }
    behaviours
}

fn read(
    machine: &mut Machine<'_>,
    definition: &Json,
    handler: &Handler,
    calls: &KnownCalls,
    anchor: &dyn Fn(&Machine<'_>, At) -> Anchor,
) -> Behaviour {
    let (result, trace) = machine.traced(&mut |machine| {
        let request = request(machine, definition, handler);
        (handler.call)(machine, request)
    });
    let machine = &*machine;
    let run =
        Run { machine, trace: &trace, handler, definition, result, calls, place: &|at| anchor(machine, at) };
    let mut behaviour = Behaviour {
        handler: (run.place)(handler.at),
        stopped_at: trace.stopped_at.map(run.place),
        is_validated: handler.is_validated,
        ..Behaviour::default()
    };
    let exits = run.exits();
    behaviour.exits = exits.iter().map(|exit| run.described(exit)).collect();
    behaviour.missing = run.missing_branch(&exits);
    if behaviour.missing.is_none() {
        // Code that never comes to a result may have been misread.
        let returns = exits.iter().any(|exit| !exit.is_failure());
        run.add_usage(&mut behaviour, returns);
        run.add_calls(&mut behaviour, returns);
        behaviour.guards = if returns { run.guards(&exits) } else { Vec::new() };
    }
    behaviour
}

fn request(machine: &mut Machine<'_>, definition: &Json, handler: &Handler) -> Request {
    let (root, id) = (machine.new_root(Root::Arguments, At::NOWHERE), machine.new_object());
    let properties = definition.pointer("/inputSchema/properties");
    for parameter in properties.map_or(&[][..], Json::members) {
        let value = machine.new_symbol(Term::Member(root, parameter.key.as_str().into()), At::NOWHERE);
        machine.put(id, Entry::new(parameter.key.as_str(), At::NOWHERE, value));
    }
    let is_whole = arguments::are_all_known(definition);
    (machine[id].is_map, machine[id].base, machine[id].open) = (handler.takes_map, Some(root), !is_whole);
    let name = match definition.get("name").filter(|name| name.is_certain()).and_then(Json::as_str) {
        Some(name) => machine.word(name, At::NOWHERE),
        None => Value::UNKNOWN,
    };
    machine.set_request(id, name);
    Request { name, arguments: At::NOWHERE.value(Kind::Object(id)) }
}

impl Run<'_, '_> {
    /// The calls that lead from the handler to a frame.
    fn route(&self, frame: Option<FrameId>) -> Vec<Step> {
        let frames = std::iter::successors(frame.map(|id| self.trace.frame(id)), |it| {
            Some(self.trace.frame(it.parent?))
        });
        // The SDK calls the outermost, and a library its callbacks, from no place of their own.
        let mut calls: Vec<At> =
            frames.filter(|it| it.parent.is_some() && it.call != it.function).map(|it| it.call).collect();
        calls.dedup();
        calls.reverse();
        if calls.len() > MAX_STEPS {
            calls.drain(1..=calls.len() - MAX_STEPS);
        }
        calls.into_iter().filter_map(|call| self.step(call)).collect()
    }

    fn step(&self, call: At) -> Option<Step> {
        let written = self.machine.source(call).split(['(', '<', '\n']).next()?.trim_end();
        let callee = written.rsplit(' ').next().filter(|callee| !callee.is_empty())?;
        Some(Step { callee: callee.into(), anchor: (self.place)(call) })
    }

    /// A constant as JSON.
    fn constant(&self, value: Value) -> Option<Json> {
        let value = self.machine.plain(value);
        let text = || self.machine.str(value).map(Json::from);
        value.number().map(Json::from).or(value.as_bool().map(Json::from)).or_else(text)
    }

    /// The entry of a record, or the named argument of the library's constructor that made a value.
    fn field(&self, value: Value, names: &[&str]) -> Option<Value> {
        names.iter().find_map(|name| match value.kind {
            Kind::Object(id) => self.machine.entry(id, name).map(|entry| entry.value),
            _ => self.machine.as_result(value)?.1.option(name),
        })
    }
}

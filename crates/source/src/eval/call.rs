//! Functions and calls.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Meeting;
use super::{
    At, Call, ClassId, ClosureId, Entry, Env, Kind, ListId, Machine, Moment, ObjectId, Root, Term, Value,
};
use crate::ir::{self, Binding, Parameter, ParameterKind, Receiver};

const MAX_CALLS: usize = 64;
/// How often one function may be on the stack: where the text decides each step, where a structure
/// is being gone through, as schemas are, and where nothing new is known.
const MAX_DECIDED_RECURSION: usize = 12;
const MAX_STRUCTURAL_RECURSION: usize = 6;
const MAX_BLIND_RECURSION: usize = 2;
/// A function that has taken this many steps, this often, to find nothing is not followed again.
const WASTED_STEPS: usize = 400;
const MAX_WASTED_CALLS: usize = 6;

#[derive(Clone)]
pub struct Closure {
    pub syntax: Arc<ir::Function>,
    /// Where it is written, whose scope its annotations and defaults see.
    pub env: Env,
    /// The class whose body declares it.
    pub class: Option<ClassId>,
    /// The object that it is bound to.
    pub this: Option<Value>,
    pub binding: Binding,
    /// The function that this is a bound copy of, whose properties it shares.
    pub(super) original: ClosureId,
    properties: Option<ObjectId>,
}

impl Closure {
    pub fn at(&self) -> At {
        self.env.at(self.syntax.range)
    }
}

#[derive(Default)]
pub(super) struct Stack {
    running: Vec<Activation>,
    /// The top of a module is being run again, to reach a site.
    pub(super) is_top_seeking: bool,
    pub(super) unfollowed_calls: usize,
    wasted_calls: FxHashMap<At, usize>,
    given_data: FxHashSet<At>,
}

pub(super) struct Activation {
    function: At,
    began: Moment,
    /// Entered to reach a site, so that no condition may keep it from one.
    is_seeking: bool,
    /// A generator is run to its end, and taken for the list of what it yields.
    yielded: Option<ListId>,
}

impl Stack {
    pub(super) fn is_seeking(&self) -> bool {
        self.running.last().map_or(self.is_top_seeking, |activation| activation.is_seeking)
    }

    pub(super) fn suspend(&mut self) -> (Vec<Activation>, bool) {
        (std::mem::take(&mut self.running), std::mem::take(&mut self.is_top_seeking))
    }

    pub(super) fn restore(&mut self, suspended: (Vec<Activation>, bool)) {
        (self.running, self.is_top_seeking) = suspended;
    }
}

impl std::ops::Index<ClosureId> for Machine<'_> {
    type Output = Closure;

    fn index(&self, id: ClosureId) -> &Closure {
        &self.heap.closures[id.index()]
    }
}

impl Machine<'_> {
    pub fn new_function(&mut self, env: Env, syntax: &Arc<ir::Function>) -> Value {
        self.capture(env);
        let (class, binding) = (self[env.scope].scope.and_then(|scope| scope.class), syntax.binding);
        let (syntax, original) = (Arc::clone(syntax), ClosureId(self.heap.closures.len() as u32));
        let function =
            self.add_closure(Closure { syntax, env, class, this: None, binding, original, properties: None });
        self.note_made(function);
        function
    }

    fn add_closure(&mut self, closure: Closure) -> Value {
        let at = closure.at();
        self.heap.closures.push(closure);
        at.value(Kind::Function(ClosureId::last_of(&self.heap.closures)))
    }

    pub fn closure(&self, value: Value) -> Option<&Closure> {
        if let Kind::Function(id) = value.kind { Some(&self[id]) } else { None }
    }

    /// The same function, bound to `this` unless it is bound already.
    pub fn bind_this(&mut self, function: Value, this: Value) -> Value {
        let Some(closure) = self.closure(function).filter(|closure| closure.this.is_none()) else {
            return function;
        };
        self.add_closure(Closure { this: Some(this), ..closure.clone() }).maybe_if(function.maybe)
    }

    /// The same function as a getter, or a static or class method.
    pub fn with_binding(&mut self, function: Value, binding: Binding) -> Value {
        let Some(closure) = self.closure(function) else { return function };
        self.add_closure(Closure { binding, ..closure.clone() })
    }

    /// The object that holds what is assigned to a function.
    pub fn properties(&mut self, id: ClosureId) -> ObjectId {
        self.seen_properties(id).unwrap_or_else(|| {
            let (properties, original) = (self.new_object(), self[id].original);
            *self.heap.closures[original.index()].properties.insert(properties)
        })
    }

    pub fn seen_properties(&self, id: ClosureId) -> Option<ObjectId> {
        self[self[id].original].properties
    }

    /// The functions that are running, innermost first.
    pub fn running_functions(&self) -> impl Iterator<Item = At> {
        self.stack.running.iter().rev().map(|activation| activation.function)
    }

    /// Whether the function that is written there has been called with data, as a helper is. An edit
    /// in it may then change several definitions.
    pub fn was_given_data(&self, function: At) -> bool {
        self.stack.given_data.contains(&function)
    }

    fn is_data(&self, value: Value) -> bool {
        match self.plain(value).kind {
            Kind::Object(id) => self[id].class.is_none(),
            Kind::Model(_) => false,
            _ => !value.is_unknown(),
        }
    }

    /// Calls a value, as a library would call a callback.
    pub fn apply(&mut self, callee: Value, this: Value, arguments: &[Value]) -> Value {
        self.call(callee, this, &Call::implicit(arguments, callee.at))
    }

    pub fn call(&mut self, callee: Value, this: Value, call: &Call) -> Value {
        let result = match callee.kind {
            _ if !self.is_running() => Some(Value::UNKNOWN),
            Kind::Function(id) => self.invoke(id, this, call, false),
            Kind::Class(id) => self.nested(|machine| machine.language().construct(machine, id, call)),
            Kind::OneOf(_) => {
                Some(self.for_each_choice(callee, &mut |machine, it| machine.call(it, this, call)))
            }
            Kind::Model(_) => {
                self.nested(|machine| machine.any_model(callee)?.call(machine, callee, call)).flatten()
            }
            Kind::Symbol(_) => {
                let result = self.nested(|machine| machine.call_modelled(callee, call)).flatten();
                result.inspect(|&result| self.note_modelled_call(callee, call, result))
            }
            Kind::Object(id) => {
                let own =
                    self.nested(|machine| machine.language().call_object(machine, callee, call)).flatten();
                own.or_else(|| self[id].base.and_then(|base| self.nested(|it| it.call(base, this, call))))
            }
            _ => None,
        };
        result.unwrap_or_else(|| self.call_unknown(callee, call))
    }

    /// `receiver.name(...)`.
    pub fn call_method(&mut self, receiver: Value, name: &str, call: &Call) -> Value {
        if let Kind::OneOf(_) = receiver.kind {
            return self.for_each_choice(receiver, &mut |machine, it| machine.call_method(it, name, call));
        }
        let method = self.member(receiver, name, call.name_at);
        // A method that a library's type gives it may read any of its fields.
        if let (Kind::Object(id), Kind::Symbol(_)) = (receiver.kind, method.kind)
            && !self[id].is_map
            && self[id].base.is_some_and(|base| self.library_of(base).is_some())
        {
            self.note_use(receiver);
        }
        // A record has the methods of every object, and a promise is taken for its value.
        let method = match method.kind {
            Kind::Undefined => self.new_symbol(Term::Member(receiver.present(), name.into()), call.name_at),
            _ => method,
        };
        self.call(method, receiver.present(), call)
    }

    fn call_modelled(&mut self, callee: Value, call: &Call) -> Option<Value> {
        let language = self.language();
        if let Some(Term::Member(receiver, name)) = self.term(callee).cloned()
            && !matches!(self.term(receiver), Some(Term::Root(Root::Library(library))) if library.is_empty())
        {
            let modelled =
                self.any_model(receiver).and_then(|model| model.call_method(self, receiver, &name, call));
            if let Some(result) = modelled.or_else(|| language.call_method(self, receiver, &name, call)) {
                return Some(result);
            }
        }
        language.call_symbol(self, callee, call)
    }

    /// A call that is not followed. It may throw, and its arguments escape.
    pub fn call_unknown(&mut self, callee: Value, call: &Call) -> Value {
        if !self.spend(4) {
            return self.give_up(call.at);
        }
        self.stack.unfollowed_calls += 1;
        call.values().for_each(|argument| self.escape(argument));
        let result = self.new_symbol(Term::Call(callee.present(), Rc::new(call.clone())), call.at);
        self.trace_unknown_call(result, call)
    }

    /// Calls a function that nothing was seen to call, knowing only the types of its parameters.
    pub(super) fn enter(&mut self, function: Value) {
        let Kind::Function(id) = function.kind else { return };
        let unknown = self.new_root(Root::Parameter, function.at);
        let call =
            Call { more_named: Some(unknown), ..Call::implicit(&[unknown.maybe_if(true)], function.at) };
        self.invoke(id, unknown, &call, true);
    }

    /// `None` for a call that is not followed.
    fn invoke(&mut self, id: ClosureId, this: Value, call: &Call, is_seeking: bool) -> Option<Value> {
        let (closure, at) = (self[id].clone(), self[id].at());
        if !self.may_enter(at, call) {
            // A retry or a walk ends somewhere, and has shown what it does; its arguments escape.
            let first = self.stack.running.iter().find(|activation| activation.function == at);
            if first.is_none_or(|first| !self.is_conditional(first.began)) {
                self.note_recursion(call.at);
            }
            return None;
        }
        // Outside handlers, most of what a program computes from the unknown declares nothing.
        let is_blind = self.trace.is_none() && !is_seeking && call.values().any(Value::is_unknown);
        if is_blind && self.stack.wasted_calls.get(&at).is_some_and(|&calls| calls >= MAX_WASTED_CALLS) {
            return None;
        }
        if !is_seeking && self.is_astray(at, call) {
            return None;
        }
        let (fuel, progress) = (self.fuel, self.progress());
        let value = self.once(&closure, this, call, |machine| machine.run(&closure, this, call, is_seeking));
        let is_wasted =
            progress == self.progress() && !matches!(value.kind, Kind::Model(_) | Kind::Function(_));
        if is_blind && is_wasted && fuel.saturating_sub(self.fuel) > WASTED_STEPS {
            *self.stack.wasted_calls.entry(at).or_default() += 1;
        }
        Some(value)
    }

    fn may_enter(&self, function: At, call: &Call) -> bool {
        let mut earlier = self.stack.running.iter().filter(|activation| activation.function == function);
        let Some(first) = earlier.next() else { return self.stack.running.len() < MAX_CALLS };
        let allowed = match call.values().any(|argument| !argument.is_unknown() && !argument.is_scalar()) {
            _ if !self.is_conditional(first.began) && !call.values().all(Value::is_unknown) => {
                MAX_DECIDED_RECURSION
            }
            true if self.trace.is_none() => MAX_STRUCTURAL_RECURSION,
            _ => MAX_BLIND_RECURSION,
        };
        self.stack.running.len() < MAX_CALLS && 1 + earlier.count() < allowed
    }

    fn run(&mut self, closure: &Closure, this: Value, call: &Call, is_seeking: bool) -> Value {
        let (syntax, reserve) = (&*closure.syntax, self.reserve);
        self.reserve += self.fuel.saturating_sub(self.reserve) / 16;
        self.note_called(closure.at());
        if self.trace.is_none() && call.values().any(|value| self.is_data(value)) {
            self.stack.given_data.insert(closure.at());
        }
        let yielded = syntax.is_generator.then(|| self.new_list(Vec::new(), call.at));
        let list = yielded.and_then(|list| if let Kind::List(id) = list.kind { Some(id) } else { None });
        self.stack.running.push(Activation {
            function: closure.at(),
            began: self.now(),
            is_seeking,
            yielded: list,
        });
        let frame = self.enter_frame(closure.at(), call.at);
        self.open(Meeting::Return);
        // A method does not see the names of its class's body.
        let env = if closure.class.is_some() { self.outer(closure.env) } else { closure.env };
        let env = self.inner(env);
        self.bind_parameters(env, closure, this, call);
        let value = self.eval(env, &syntax.body);
        if self.is_running() {
            self.note_return(value, if value.is_nullish() { value.at } else { env.at(syntax.body.range) });
        }
        self.release(env);
        let value = self.meet(value);
        let value = self.as_declared(closure, value);
        self.leave_frame(frame, value);
        self.stack.running.pop();
        self.reserve = reserve;
        yielded.unwrap_or(value)
    }

    /// In a handler, a result of unknown origin is an instance of the project's class that its function
    /// declares, as with a client that is kept in the request's context.
    fn as_declared(&mut self, closure: &Closure, result: Value) -> Value {
        let is_kept = matches!(self.term(result), Some(Term::Member(..) | Term::Index(..)))
            || matches!(result.kind, Kind::OneOf(_))
                && self.choices(result).into_iter().all(|it| matches!(self.term(it), Some(Term::Member(..))));
        let is_open = self.trace.is_some() && is_kept && !self.holds_argument(result);
        let declared = closure.syntax.returns.as_ref().filter(|_| is_open);
        let typed = declared.and_then(|it| self.language().stand_in(self, closure.env, it));
        typed.filter(|it| matches!(it.kind, Kind::Object(_))).map_or(result, |it| it.maybe_if(result.maybe))
    }

    /// Returns from the running function.
    pub fn give_back(&mut self, value: Value, at: At) -> Value {
        if self.is_running() {
            self.note_return(value, at);
        }
        self.jump(|meeting| *meeting == Meeting::Return, value)
    }

    pub(super) fn add_yielded(&mut self, items: &[Value]) {
        if let Some(list) = self.stack.running.last().and_then(|activation| activation.yielded) {
            self.push(list, items);
        }
    }

    fn bind_parameters(&mut self, env: Env, closure: &Closure, this: Value, call: &Call) {
        let mut parameters = &closure.syntax.parameters[..];
        let mut arguments = std::borrow::Cow::Borrowed(&call.arguments[..]);
        match (&closure.syntax.receiver, closure.this, parameters) {
            (Receiver::Named(name), bound, _) => self.define(env, name, bound.unwrap_or(this)),
            (Receiver::FirstParameter, Some(this), [first, rest @ ..])
                if first.kind == ParameterKind::Plain =>
            {
                self.bind(env, &first.pattern, this);
                parameters = rest;
            }
            (Receiver::FirstParameter, Some(this), _) => arguments.to_mut().insert(0, this),
            _ => {}
        }
        let (mut arguments, mut named) = (&arguments[..], call.named.iter().collect::<Vec<_>>());
        for parameter in parameters {
            let (at, left) = (env.at(parameter.range), arguments.len() + named.len());
            let given = match parameter.kind {
                ParameterKind::Rest => self.new_list(std::mem::take(&mut arguments).into(), call.at),
                ParameterKind::NamedRest => self.rest_of_named(std::mem::take(&mut named), call),
                kind => {
                    let name = parameter.name().map_or("", |name| &name.name);
                    let by_name =
                        named.iter().rposition(|entry| entry.key == name).map(|it| named.remove(it).value);
                    let next =
                        arguments.first().filter(|_| kind == ParameterKind::Plain && by_name.is_none());
                    match (by_name, next, call.more_named) {
                        (Some(value), ..) => value,
                        (_, Some(&any), _) if any.maybe && any.is_unknown() => {
                            self.new_symbol(Term::Item(any.present()), at)
                        }
                        (_, Some(&value), _) => {
                            arguments = &arguments[1..];
                            value
                        }
                        (_, _, Some(more)) => self.member(more, name, at),
                        _ => Value::UNDEFINED,
                    }
                }
            };
            let is_given = arguments.len() + named.len() < left && !self.language.conventions().has_undefined;
            let value = self.parameter_value(env, closure, parameter, given, is_given);
            self.bind(env, &parameter.pattern, value);
        }
    }

    fn rest_of_named(&mut self, named: Vec<&Entry>, call: &Call) -> Value {
        let rest = self.map_of(named.into_iter().cloned(), false, call.at);
        if let (Kind::Object(id), Some(more)) = (rest.kind, call.more_named) {
            self.widen(id, more);
        }
        rest
    }

    fn parameter_value(
        &mut self,
        env: Env,
        closure: &Closure,
        parameter: &Parameter,
        given: Value,
        is_given: bool,
    ) -> Value {
        // Where every argument must be given, something that is not followed gives it, such as a decorator.
        let is_supplied = given.kind == Kind::Undefined && parameter.default.is_none();
        let given = match is_supplied && !self.language.conventions().has_undefined {
            true => self.new_root(Root::Parameter, env.at(parameter.range)),
            false => given,
        };
        let annotation = parameter.annotation.as_ref().filter(|_| self.has_no_origin(given));
        let typed = annotation.and_then(|it| self.language().stand_in(self, closure.env, it));
        match (typed, parameter.default.as_ref().filter(|_| !is_given)) {
            (Some(typed), _) => typed,
            // A default sees earlier parameters, or else the body of its class.
            (None, Some(default)) => {
                self.or_default(if closure.class.is_some() { closure.env } else { env }, given, default)
            }
            (None, None) if given.kind == Kind::Undefined => given.shown_at(env.at(parameter.range)),
            (None, None) => given,
        }
    }
}

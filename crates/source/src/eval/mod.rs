//! The evaluator of every language. It follows a program as far as its text decides. Where that ends
//! it takes every branch, joins what they leave, and goes on with symbols for what it cannot know.
//! Nothing has an effect outside the machine.

mod call;
mod class;
mod control;
mod expression;
mod flow;
mod gap;
mod join;
mod language;
mod list;
mod member;
mod module;
mod object;
mod operator;
mod scope;
mod search;
mod setup;
mod symbol;
mod text;
mod trace;
mod value;

use std::any::{Any, TypeId};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use toolvet_core::{Files, Span};

pub use call::Closure;
pub use class::Class;
pub use flow::Assumption;
pub use gap::Gap;
pub use join::common_ends;
pub use language::{Conventions, Language, Model};
pub use list::{position, slice_range};
pub use object::{Object, Part};
pub use symbol::{Root, Symbol, Term};
pub use text::Template;
pub use trace::{Event, EventKind, Trace};
pub use value::{
    At, Call, ChoiceId, ClassId, ClosureId, ConditionId, Entry, Env, FrameId, Kind, LazyId, List, ListId,
    ModelId, ModuleId, Moment, ObjectId, SymbolId, TextId, Value,
};

/// Steps for one package, and for one top-level statement or function that is entered.
const FUEL: usize = 6_000_000;
const TASK_FUEL: usize = 1_500_000;
/// Expressions, calls and imports within one another.
const MAX_DEPTH: usize = 2_500;
/// An editor's newer edit is looked for once in this many steps.
const STEPS_BETWEEN_CANCEL_CHECKS: usize = 4_096;

pub struct Machine<'f> {
    pub files: &'f dyn Files,
    language: Rc<dyn Language + 'f>,
    states: FxHashMap<TypeId, Box<dyn Any>>,
    modules: module::Modules,
    heap: Heap,
    flow: flow::Flow,
    stack: call::Stack,
    search: search::Search,
    gaps: gap::Gaps,
    setups: setup::Setups,
    /// Present while a handler runs.
    trace: Option<Trace>,
    depth: usize,
    fuel: usize,
    /// The fuel that is kept for callers.
    reserve: usize,
    steps_since_cancel_check: usize,
    is_cancelled: bool,
    /// How often something was given up for lack of fuel or depth.
    shortfalls: usize,
}

#[derive(Default)]
struct Heap {
    texts: Vec<Template>,
    lists: Vec<List>,
    /// Scopes too.
    objects: Vec<Object>,
    closures: Vec<Closure>,
    classes: Vec<Class>,
    symbols: Vec<Symbol>,
    models: Vec<Rc<dyn Model>>,
    choices: Vec<Box<[Value]>>,
    lazies: Vec<scope::Lazy>,
    /// The string literals that handlers have evaluated, most of them many times.
    literals: FxHashMap<At, Value>,
    /// The keys of maps that are not strings, by the name that they are held under.
    keys: FxHashMap<crate::ir::Name, Value>,
}

impl<'f> Machine<'f> {
    pub fn new(language: Rc<dyn Language + 'f>, files: &'f dyn Files) -> Self {
        Self {
            files,
            language,
            states: FxHashMap::default(),
            modules: module::Modules::default(),
            heap: Heap::default(),
            flow: flow::Flow::default(),
            stack: call::Stack::default(),
            search: search::Search::default(),
            gaps: gap::Gaps::default(),
            setups: setup::Setups::default(),
            trace: None,
            depth: 0,
            fuel: FUEL,
            reserve: 0,
            steps_since_cancel_check: 0,
            is_cancelled: false,
            shortfalls: 0,
        }
    }

    pub fn language(&self) -> Rc<dyn Language + 'f> {
        Rc::clone(&self.language)
    }

    /// What a language's models remember about this package: one value of each type.
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        let state = self.states.entry(TypeId::of::<T>()).or_insert_with(|| Box::<T>::default());
        state.downcast_mut().expect("a state is kept under its own type")
    }

    /// Like [`Self::state`], for reading beside the machine. `None` before it is first used.
    pub fn seen_state<T: Any>(&self) -> Option<&T> {
        self.states.get(&TypeId::of::<T>())?.downcast_ref()
    }

    pub fn new_model(&mut self, model: impl Model, at: At) -> Value {
        self.heap.models.push(Rc::new(model));
        at.value(Kind::Model(ModelId::last_of(&self.heap.models)))
    }

    pub fn any_model(&self, value: Value) -> Option<Rc<dyn Model>> {
        if let Kind::Model(id) = value.kind { Some(Rc::clone(&self.heap.models[id.index()])) } else { None }
    }

    /// The model of this type that a value holds.
    pub fn model<T: Model>(&self, value: Value) -> Option<Rc<T>> {
        (self.any_model(value)? as Rc<dyn Any>).downcast().ok()
    }

    /// Like [`Self::model`], for as long as the machine is only read.
    pub fn model_ref<T: Model>(&self, value: Value) -> Option<&T> {
        let Kind::Model(id) = value.kind else { return None };
        (&*self.heap.models[id.index()] as &dyn Any).downcast_ref()
    }

    pub fn span(&self, at: At) -> Option<Span> {
        Some(self.syntax(at.module)?.span(at.range))
    }

    /// What is written there.
    pub fn source(&self, at: At) -> &str {
        self.syntax(at.module).map_or("", |module| module.text(at.range))
    }

    /// Whether there was fuel for that many steps.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps_since_cancel_check += 1;
        if self.steps_since_cancel_check == STEPS_BETWEEN_CANCEL_CHECKS {
            (self.steps_since_cancel_check, self.is_cancelled) = (0, self.files.is_cancelled());
        }
        let is_enough = self.fuel >= self.reserve.saturating_add(steps) && !self.is_cancelled;
        if is_enough {
            self.fuel -= steps;
        }
        self.shortfalls += usize::from(!is_enough);
        is_enough
    }

    /// Runs `work` on a share of the fuel, so that one runaway does not starve the rest.
    pub fn task<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.reserve;
        self.reserve = outer.max(self.fuel.saturating_sub(TASK_FUEL));
        let (finds, fuel_at_find) =
            (self.progress(), std::mem::replace(&mut self.search.fuel_at_find, self.fuel));
        let result = work(self);
        self.reserve = outer;
        if finds == self.progress() {
            self.search.fuel_at_find = fuel_at_find;
        }
        result
    }

    /// Gives what is done after the search the fuel that it needs, however much the search took.
    pub fn refuel(&mut self) {
        self.fuel = FUEL;
    }

    /// One step that may recurse; `None` where there is no fuel or stack for it.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.shortfalls += usize::from(self.depth >= MAX_DEPTH);
        if self.depth >= MAX_DEPTH || !self.spend(1) {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }
}

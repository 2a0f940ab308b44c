//! Finding what a package declares: run the files that may, and then enter whatever is needed to
//! reach the sites that this did not.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{At, Call, Env, Kind, Machine, ModuleId, Moment, Root, Value};
use crate::ir::{self, Binding, ParameterKind, Range, Rank, Site};

#[derive(Default)]
pub(super) struct Search {
    pub(super) is_running_roots: bool,
    unreached: BTreeSet<At>,
    /// The latest value of each function and class that holds a site, by where it is written.
    made: FxHashMap<At, Value>,
    called: FxHashSet<At>,
    /// Functions whose sites a model will come to later.
    reserved: Vec<At>,
    entered: Option<At>,
    is_repeating: bool,
    finds: usize,
    /// The fuel at the latest find, or at the start of the task.
    pub(super) fuel_at_find: usize,
}

impl Machine<'_> {
    /// Runs the files that may declare something, then their `main` code, then whatever leads to
    /// the sites that are left. Gives the files that could be read.
    pub fn search<'p>(&mut self, paths: impl IntoIterator<Item = &'p Path>) -> Vec<ModuleId> {
        let roots: Vec<ModuleId> = paths.into_iter().filter_map(|path| self.load_root(path)).collect();
        let ordered = self.in_import_order(&roots);
        self.search.is_running_roots = true;
        ordered.iter().for_each(|(root, _)| self.run_module(*root));
        self.search.is_running_roots = false;
        self.run_mains();
        let mut sites: Vec<_> = ordered
            .iter()
            .flat_map(|(root, syntax)| syntax.sites.iter().map(move |site| (*root, site)))
            .collect();
        // A function that needs no arguments goes first: it may call the others with real ones.
        sites.sort_by_cached_key(|&(root, site)| (site.rank, self.needed_arguments(root, site)));
        for (root, site) in sites {
            self.at_top(|machine| machine.task(|machine| machine.reach(root, site)));
        }
        roots
    }

    /// First what nothing imports and leads to no server, as plug-ins that are found at run time; then
    /// the entry points, whose imports run the rest in the program's own order.
    fn in_import_order(&self, roots: &[ModuleId]) -> Vec<(ModuleId, Arc<ir::Module>)> {
        let mut ordered: Vec<_> =
            roots.iter().filter_map(|&id| Some((id, Arc::clone(self.syntax(id)?)))).collect();
        let imports =
            ordered.iter().flat_map(|(id, syntax)| syntax.imports.iter().map(move |import| (*id, import)));
        let mut importers: FxHashMap<ModuleId, Vec<ModuleId>> = FxHashMap::default();
        for (id, import) in imports {
            self.imported_roots(id, import)
                .into_iter()
                .for_each(|root| importers.entry(root).or_default().push(id));
        }
        let serves = |syntax: &ir::Module| syntax.sites.iter().any(|site| site.rank <= Rank::Server);
        let mut waiting: Vec<ModuleId> =
            ordered.iter().filter(|(_, syntax)| serves(syntax)).map(|it| it.0).collect();
        let mut leading = FxHashSet::default();
        while let Some(id) = waiting.pop() {
            waiting.extend(
                importers.get(&id).into_iter().flatten().filter(|&&importer| leading.insert(importer)),
            );
        }
        ordered.sort_by_cached_key(|(id, syntax)| {
            (importers.contains_key(id), serves(syntax), leading.contains(id))
        });
        ordered
    }

    fn needed_arguments(&self, module: ModuleId, site: &Site) -> usize {
        let made = site.enclosing.iter().rev().find_map(|&range| self.search.made.get(&At { module, range }));
        let Some(closure) = made.and_then(|&made| self.closure(made)) else { return 0 };
        let needed = closure
            .syntax
            .parameters
            .iter()
            .filter(|it| it.kind == ParameterKind::Plain && it.default.is_none());
        needed.count().saturating_sub(usize::from(closure.class.is_some()))
    }

    fn reach(&mut self, module: ModuleId, site: &Site) {
        let at = At { module, range: site.range };
        if !self.is_sought(at) {
            return;
        }
        let enclosing: Vec<At> = site.enclosing.iter().map(|&range| at.on(range)).collect();
        let innermost = enclosing.iter().rposition(|outer| self.search.made.contains_key(outer));
        if innermost.is_none() {
            self.repeat_top(at);
        }
        for level in innermost.unwrap_or(0)..enclosing.len() {
            let outer = enclosing[level];
            let Some(&value) = self.search.made.get(&outer).filter(|_| self.is_sought(at)) else { break };
            let class =
                level.checked_sub(1).and_then(|level| self.search.made.get(&enclosing[level])).copied();
            (self.search.entered, self.search.is_repeating) =
                (Some(outer), self.search.called.contains(&outer));
            self.at_top(|machine| machine.enter_with(value, class, at));
            (self.search.entered, self.search.is_repeating) = (None, false);
        }
        self.search.unreached.remove(&at);
    }

    /// Makes an instance of a class, or calls a function: on an instance, if `class` holds it.
    fn enter_with(&mut self, value: Value, class: Option<Value>, site: At) {
        let class = class.filter(|class| matches!(class.kind, Kind::Class(_)));
        let (Some(closure), Some(class)) = (self.closure(value), class) else {
            return if let Kind::Class(_) = value.kind {
                _ = self.some_instance(value)
            } else {
                self.enter(value)
            };
        };
        let this = match closure.binding {
            Binding::Static => None,
            Binding::ClassMethod => Some(class),
            Binding::Method | Binding::Getter => Some(self.some_instance(class)),
        };
        self.resume();
        if self.is_sought(site) {
            let method = this.map_or(value, |this| self.bind_this(value, this));
            self.enter(method);
        }
    }

    /// The instance of a class that the program made, or else one made with unknown arguments.
    pub fn some_instance(&mut self, class: Value) -> Value {
        if let Some(instance) = self.class(class).and_then(|class| class.instance) {
            return instance;
        }
        let unknown = self.new_root(Root::Parameter, class.at);
        let call = Call { more_named: Some(unknown), ..Call::implicit(&[unknown.maybe_if(true)], class.at) };
        let made = self.call(class, Value::UNKNOWN, &call);
        self.class(class).and_then(|class| class.instance).unwrap_or(made)
    }

    /// Runs the top-level statement around `at` again, through the branches that lead there.
    fn repeat_top(&mut self, at: At) {
        let Some(syntax) = self.syntax(at.module).cloned() else { return };
        let Some(statement) = syntax.body.iter().find(|statement| statement.range.contains(at.range)) else {
            return;
        };
        self.spend(syntax.body.len() / 16);
        let env = self.module_env(at.module);
        self.at_top(|machine| {
            machine.stack.is_top_seeking = true;
            match &statement.kind {
                // It has only not been read yet.
                ir::ExprKind::Assign(pattern, value) if matches!(value.kind, ir::ExprKind::Lazy(_)) => {
                    if let ir::Pattern::Declare(name) = &**pattern {
                        machine.bound(env, &name.name);
                    }
                }
                _ => _ = machine.eval(env, statement),
            }
        });
    }

    fn is_sought(&self, site: At) -> bool {
        self.search.unreached.contains(&site) && !self.search.reserved.iter().any(|it| it.contains(site))
    }

    /// Whether the running function was entered to reach a site, and `range` holds one.
    pub(super) fn must_visit(&self, env: Env, range: Range) -> bool {
        self.stack.is_seeking() && self.has_unreached_sites_in(env.at(range))
    }

    pub(super) fn has_unreached_sites_in(&self, at: At) -> bool {
        let next = self.search.unreached.range(at.on(Range { end: 0, ..at.range })..).next();
        next.is_some_and(|&site| at.contains(site))
    }

    /// Leaves the sites in a function to a model that will call it, as a list handler is called last.
    pub fn reserve(&mut self, function: Value) {
        self.search.reserved.extend(self.closure(function).map(|closure| closure.at()));
    }

    /// The function or class that is being run only because it holds a site: nothing was seen to lead there.
    pub fn entered(&self) -> Option<At> {
        self.search.entered
    }

    /// The running function, if it holds a site.
    pub fn site_holder(&self) -> Option<Value> {
        self.search.made.get(&self.running_functions().next()?).copied()
    }

    /// Whether that function has been followed before, with more known of its arguments.
    pub fn is_repeating(&self) -> bool {
        self.search.is_repeating
    }

    /// Tells that a model found something, so the functions that led here are worth following again.
    pub fn note_find(&mut self) {
        (self.search.finds, self.search.fuel_at_find) = (self.search.finds + 1, self.fuel);
    }

    /// Whether a call leads further into code that may not run and has long declared nothing, as the
    /// other commands of a program do.
    pub(super) fn is_astray(&self, function: At, call: &Call) -> bool {
        let may_declare = |value: Value| matches!(value.kind, Kind::Model(_) | Kind::Function(_));
        self.trace.is_none()
            && self.search.fuel_at_find.saturating_sub(self.fuel) > self.language.patience()
            && self.is_conditional(Moment::default())
            && !self.holds_site(function)
            && !call.values().any(may_declare)
    }

    pub(super) fn progress(&self) -> usize {
        self.search.finds
    }

    pub(super) fn add_sites(&mut self, env: Env, syntax: &ir::Module) {
        self.search.unreached.extend(syntax.sites.iter().map(|site| env.at(site.range)));
    }

    pub(super) fn note_reached(&mut self, at: At) {
        if self.trace.is_none() && self.search.unreached.remove(&at) {
            self.note_find();
        }
    }

    pub(super) fn note_made(&mut self, value: Value) {
        if self.holds_site(value.at) {
            self.search.made.insert(value.at, value);
        }
    }

    pub(super) fn note_called(&mut self, function: At) {
        if self.holds_site(function) {
            self.search.called.insert(function);
            self.note_reached(function);
        }
    }

    fn holds_site(&self, at: At) -> bool {
        self.trace.is_none() && self.syntax(at.module).is_some_and(|module| module.has_site_in(at.range))
    }
}

//! The files that have been loaded, and running their tops.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{At, Env, Machine, ModuleId, Value};
use crate::ir::{self, Expr, Import};

#[derive(Default)]
pub(super) struct Modules {
    loaded: Vec<Loaded>,
    ids: FxHashMap<PathBuf, Option<ModuleId>>,
    /// The code that waits until the top of every root has run.
    mains: Vec<(Env, Arc<Expr>)>,
}

struct Loaded {
    syntax: Arc<ir::Module>,
    env: Env,
    has_started: bool,
    /// It may declare something, so importing it runs it even if none of its names is used.
    is_root: bool,
}

impl Machine<'_> {
    /// Evaluates nothing. `None` for a file that cannot be read.
    pub fn load(&mut self, path: &Path) -> Option<ModuleId> {
        if let Some(&known) = self.modules.ids.get(path) {
            return known;
        }
        let id = self.language.load(path).map(|syntax| {
            let env =
                Env { scope: self.new_scope(None, None), module: ModuleId(self.modules.loaded.len() as u32) };
            self.add_sites(env, &syntax);
            self.modules.loaded.push(Loaded { syntax, env, has_started: false, is_root: false });
            env.module
        });
        self.modules.ids.insert(path.into(), id);
        id
    }

    pub(super) fn load_root(&mut self, path: &Path) -> Option<ModuleId> {
        let id = self.load(path)?;
        self.modules.loaded[id.index()].is_root = true;
        Some(id)
    }

    /// `None` for the module of [`At::NOWHERE`].
    pub fn syntax(&self, id: ModuleId) -> Option<&Arc<ir::Module>> {
        Some(&self.modules.loaded.get(id.index())?.syntax)
    }

    pub fn module_env(&self, id: ModuleId) -> Env {
        self.modules.loaded[id.index()].env
    }

    /// Those that have been loaded.
    pub fn modules(&self) -> impl Iterator<Item = (ModuleId, &Arc<ir::Module>)> {
        self.modules.loaded.iter().map(|loaded| (loaded.env.module, &loaded.syntax))
    }

    /// Runs the top of a module, once.
    pub fn run_module(&mut self, id: ModuleId) {
        let loaded = &mut self.modules.loaded[id.index()];
        if std::mem::replace(&mut loaded.has_started, true) {
            return;
        }
        let (syntax, env) = (Arc::clone(&loaded.syntax), loaded.env);
        self.at_top(|machine| {
            machine.language().prepare(machine, id);
            syntax.body.iter().for_each(|expr| machine.run_statement(env, expr));
        });
    }

    /// The program is taken to work, so what follows a statement runs however that one ended.
    pub(super) fn run_statement(&mut self, env: Env, expr: &Expr) {
        self.at_top(|machine| machine.task(|machine| machine.eval(env, expr)));
    }

    /// A name at the top of a module, which is run first.
    pub fn module_name(&mut self, id: ModuleId, name: &str) -> Option<Value> {
        self.run_module(id);
        self.bound(self.module_env(id), name)
    }

    /// The loaded roots that an import runs.
    pub(super) fn imported_roots(&self, from: ModuleId, import: &Import) -> Vec<ModuleId> {
        let files =
            self.language.imported_files(self.modules.loaded[from.index()].syntax.file.path(), import);
        let ids = files.iter().filter_map(|path| *self.modules.ids.get(path)?);
        ids.filter(|id| *id != from && self.modules.loaded[id.index()].is_root).collect()
    }

    pub(super) fn run_imported_roots(&mut self, from: ModuleId, import: &Import) {
        if self.search.is_running_roots {
            self.imported_roots(from, import).into_iter().for_each(|id| self.run_module(id));
        }
    }

    pub(super) fn run_as_main(&mut self, env: Env, body: &Arc<Expr>) -> Value {
        if self.stack.is_seeking() {
            return self.eval(env, body);
        }
        // A module that is imported only for its names is not the program.
        if self.modules.loaded[env.module.index()].is_root {
            self.capture(env);
            self.modules.mains.push((env, Arc::clone(body)));
        }
        At::NOWHERE.unknown()
    }

    pub(super) fn run_mains(&mut self) {
        std::mem::take(&mut self.modules.mains)
            .into_iter()
            .for_each(|(env, body)| self.run_statement(env, &body));
    }
}

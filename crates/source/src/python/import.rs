//! Finds the project's own modules.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::{Files, SourceFile};

use super::lower::Extra;
use super::symbols::library_path;
use crate::eval::{At, Entry, Machine, Model, ModuleId, Root, Value};
use crate::ir::{Import, Name};

/// Always installed, and never looked for in the project, which may well have a folder named `mcp`.
const LIBRARIES: &str = "__future__ abc annotated_types anyio argparse asyncio collections contextlib copy \
    dataclasses datetime decimal enum fastmcp functools importlib inspect json logging mcp mcp_types os pathlib \
    pydantic re sys textwrap time types typing typing_extensions uuid";

/// The names that matter here, of those that `from library import *` gives.
const EXPORTS: &[(&[&str], &str)] = &[
    (
        &["typing", "typing_extensions"],
        "Annotated Any Dict List Literal Mapping NotRequired Optional Sequence Set Tuple TypedDict Union",
    ),
    (&["pydantic"], "BaseModel ConfigDict Field"),
    (
        &["mcp.types"],
        "CallToolResult Prompt PromptArgument Resource ResourceTemplate TextContent Tool ToolAnnotations",
    ),
];

/// The files of a package and those around it, each read once.
pub struct Resolver<'f> {
    pub root: &'f Path,
    files: &'f dyn Files,
    read: Mutex<FxHashMap<PathBuf, Option<Arc<SourceFile>>>>,
}

#[derive(Default)]
struct Searches {
    /// The modules whose star imports are being gone through, which ends cycles.
    starred: FxHashSet<ModuleId>,
}

/// A module of the project, by its path without `.py`.
pub struct Module(pub PathBuf);

impl Files for Resolver<'_> {
    fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        let known = read.get(path).cloned();
        known.unwrap_or_else(|| read.entry(path.into()).or_insert(self.files.read(path)).clone())
    }
}

impl<'f> Resolver<'f> {
    pub fn new(root: &'f Path, files: &'f dyn Files) -> Self {
        Self { root, files, read: Mutex::default() }
    }

    /// The folder that a dotted name starts from. `None` for a library.
    fn search_folder(&self, importer: &Path, import: &Import) -> Option<PathBuf> {
        let module = import.specifier.trim_start_matches('.');
        let level = import.specifier.len() - module.len();
        if level > 0 {
            return importer.ancestors().nth(level).map(Path::to_path_buf);
        }
        if is_library(module) {
            return None;
        }
        let nearby = importer.ancestors().skip(1).filter(|folder| folder.starts_with(self.root));
        let above = self.root.ancestors().skip(1).take(3);
        let mut folders: Vec<PathBuf> = nearby.chain(above).map(Path::to_path_buf).collect();
        folders.push(self.root.join("src"));
        folders.retain(|folder| {
            let path = module_path(folder, module);
            let inner = || file_of(self, &path.join(import.name.as_ref()?.as_str()));
            file_of(self, &path).or_else(inner).is_some_and(|file| file != importer)
        });
        // A package's own folder is on the path only when one of its files is run as a script.
        folders.into_iter().min_by_key(|folder| self.read(&folder.join("__init__.py")).is_some())
    }

    pub fn imported_files(&self, importer: &Path, import: &Import) -> Vec<PathBuf> {
        let Some(mut path) = self.search_folder(importer, import) else { return Vec::new() };
        let parts = import.specifier.split('.').filter(|part| !part.is_empty()).chain(import.name.as_deref());
        let own_package = import.specifier.ends_with('.').then(|| file_of(self, &path)).flatten();
        let inner = parts.filter_map(|part| {
            path.push(part);
            file_of(self, &path)
        });
        own_package.into_iter().chain(inner).collect()
    }

    /// `None` for a name that its module has not defined, or not yet.
    pub fn import(&self, machine: &mut Machine<'_>, import: &Import, at: At) -> Option<Value> {
        let importer = Arc::clone(&machine.syntax(at.module)?.file);
        let Some(folder) = self.search_folder(importer.path(), import) else {
            let mut parts = import.specifier.split('.').chain(import.name.as_deref());
            let top = parts.next()?;
            let own_package =
                importer.path().ancestors().skip(1).find(|it| it.file_name().is_some_and(|it| it == top));
            if let Some(package) =
                own_package.filter(|it| !is_library(top) && self.read(&it.join("__init__.py")).is_some())
            {
                return Some(match import.name {
                    Some(_) => machine.new_root(Root::MissingImport(import.specifier.clone()), at),
                    None => machine.new_model(Module(package.into()), at),
                });
            }
            let library = machine.external(top, "", at);
            return Some(parts.fold(library, |outer, name| machine.member(outer, name, at)));
        };
        let path = module_path(&folder, &import.specifier);
        match &import.name {
            Some(name)
                if file_of(self, &path).or_else(|| file_of(self, &path.join(name.as_str()))).is_none() =>
            {
                Some(machine.new_root(Root::MissingImport(import.specifier.clone()), at))
            }
            Some(name) => attribute(machine, &path, name, at),
            None => Some(machine.new_model(Module(path), at)),
        }
    }

    /// Whether importing this module cannot fail for want of a package.
    pub fn is_present(&self, importer: &Path, specifier: &str) -> bool {
        is_library(specifier)
            || self.search_folder(importer, &Import { specifier: specifier.into(), name: None }).is_some()
    }
}

impl Module {
    /// Loads nothing for a folder without `__init__.py`.
    pub fn id(&self, machine: &mut Machine<'_>) -> Option<ModuleId> {
        machine.load(&file_of(machine.files, &self.0)?)
    }
}

impl Model for Module {
    fn member(&self, machine: &mut Machine<'_>, _: Value, name: &str, at: At) -> Option<Value> {
        attribute(machine, &self.0, name, at)
    }

    fn assign(&self, machine: &mut Machine<'_>, key: Value, value: Value) {
        if let Some((id, name)) = self.id(machine).zip(machine.key_of(key)) {
            machine.run_module(id);
            machine.define(machine.module_env(id), &name, value);
        }
    }

    fn entries(&self, machine: &mut Machine<'_>, this: Value) -> Option<(Vec<Entry>, bool)> {
        let id = self.id(machine)?;
        machine.run_module(id);
        let (mut entries, _) =
            machine.entries(this.at.value(crate::eval::Kind::Object(machine.module_env(id).scope)));
        entries.retain(|entry| !entry.key.starts_with('%'));
        Some((entries, !star_imports(machine, id).is_empty()))
    }
}

fn attribute(machine: &mut Machine<'_>, path: &Path, name: &str, at: At) -> Option<Value> {
    let (module, inner) = (Module(path.into()).id(machine), path.join(name));
    let is_module = file_of(machine.files, &inner).is_some();
    let own = module.and_then(|module| machine.module_name(module, name));
    // A package's `from . import tools` is being worked out, and means the module.
    if let Some(own) = own.filter(|own| !is_module || !own.is_unknown()) {
        return Some(own);
    }
    if module.is_none() || is_module {
        return Some(machine.new_model(Module(inner), at));
    }
    star_imported(machine, module?, name, at)
}

fn star_imports(machine: &Machine<'_>, module: ModuleId) -> Vec<Name> {
    machine.syntax(module).and_then(|it| Extra::of(it)).map_or(Vec::new(), |extra| extra.star_imports.clone())
}

/// A name that one of a module's `from ... import *` gives.
pub fn star_imported(machine: &mut Machine<'_>, module: ModuleId, name: &str, at: At) -> Option<Value> {
    let specifiers = star_imports(machine, module);
    if specifiers.is_empty() || !machine.state::<Searches>().starred.insert(module) {
        return None;
    }
    let found = specifiers.into_iter().rev().find_map(|specifier| {
        let source =
            machine.language().import(machine, &Import { specifier, name: None }, At { module, ..at })?;
        if let Some(own) = machine.model::<Module>(source) {
            own.id(machine)?;
            return machine.nested(|machine| attribute(machine, &own.0, name, at))?;
        }
        let path = library_path(machine, source)?;
        let (_, names) = EXPORTS.iter().find(|(libraries, _)| libraries.contains(&path.as_str()))?;
        names.split(' ').any(|known| known == name).then(|| machine.member(source, name, at))
    });
    machine.state::<Searches>().starred.remove(&module);
    found
}

fn is_library(specifier: &str) -> bool {
    let top = specifier.split('.').next().unwrap_or_default();
    LIBRARIES.split(' ').any(|library| library == top)
}

fn file_of(files: &dyn Files, module: &Path) -> Option<PathBuf> {
    [module.join("__init__.py"), module.with_added_extension("py")]
        .into_iter()
        .find(|file| files.read(file).is_some())
}

fn module_path(folder: &Path, dotted: &str) -> PathBuf {
    dotted.split('.').filter(|part| !part.is_empty()).fold(folder.to_path_buf(), |path, part| path.join(part))
}

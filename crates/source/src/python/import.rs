//! Finds the project's own modules.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::Files;

use super::fix::is_standard;
use super::lower::Extra;
use super::runtime::packages;
use super::symbols::library_path;
use crate::eval::{At, Entry, Kind, Machine, Model, ModuleId, Root, Value};
use crate::ir::{Import, Name};
use crate::package::Package;

/// Like the standard library, never looked for in the project, which may well have a folder named `mcp`.
const SDK_PACKAGES: &[&str] = &[
    "__future__",
    "annotated_types",
    "anyio",
    "fastmcp",
    "mcp",
    "mcp_types",
    "pydantic",
    "typing_extensions",
];

/// A package of more files is taken to show every folder that its imports lead to.
const FEW_FILES: usize = 50;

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

/// The importer's folder, and the dotted name.
type Request = (PathBuf, Name);

/// Finds modules in a package and around it.
pub struct Resolver<'f> {
    root: &'f Path,
    pub files: &'f dyn Files,
    /// The names of the package's folders, where they are all known.
    folders: Option<FxHashSet<&'f OsStr>>,
    /// The file of each module path.
    located: RefCell<FxHashMap<PathBuf, Option<PathBuf>>>,
    found: RefCell<FxHashMap<Request, Option<Rc<Found>>>>,
}

struct Found {
    /// Without `.py`.
    path: PathBuf,
    /// Those of the packages on the way, then its own.
    files: Vec<PathBuf>,
    /// It may have modules of its own.
    is_folder: bool,
}

/// The modules whose star imports are being gone through, which ends cycles.
#[derive(Default)]
struct Starred(FxHashSet<ModuleId>);

/// A module of the project, by its path without `.py`.
pub struct Module(pub PathBuf);

impl<'f> Resolver<'f> {
    pub fn new(package: &'f Package, files: &'f dyn Files) -> Self {
        let names = || package.paths.iter().filter_map(|path| path.parent()).flatten().collect();
        let (located, found) = Default::default();
        Self {
            root: &package.root,
            files,
            folders: (package.paths.len() > FEW_FILES).then(names),
            located,
            found,
        }
    }

    fn file_of(&self, module: PathBuf) -> Option<PathBuf> {
        let look =
            |module: &PathBuf| candidates(module).into_iter().find(|file| self.files.read(file).is_some());
        self.located.borrow_mut().entry(module).or_insert_with_key(look).clone()
    }

    /// `None` for a library.
    fn find(&self, importer: &Path, import: &Import) -> Option<Rc<Found>> {
        let (specifier, folder) = (&import.specifier, importer.parent()?);
        if is_library(specifier) {
            return None;
        }
        // A file that is named after a library does not import itself.
        if importer.file_stem().is_some_and(|stem| stem == specifier.as_str()) {
            return self.search(importer, specifier, None);
        }
        let key = (folder.to_path_buf(), specifier.clone());
        let known = self
            .found
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| self.search(importer, specifier, None))
            .clone();
        // A folder without `__init__.py` shows only by the module that is taken from it.
        let may_be_folder = || {
            self.folders
                .as_ref()
                .is_none_or(|names| specifier.split('.').all(|it| names.contains(OsStr::new(it))))
        };
        known.or_else(|| {
            self.search(importer, specifier, Some(import.name.as_ref().filter(|_| may_be_folder())?))
        })
    }

    fn search(&self, importer: &Path, specifier: &str, inner: Option<&Name>) -> Option<Rc<Found>> {
        let dotted = specifier.trim_start_matches('.');
        let parts = || dotted.split('.').filter(|part| !part.is_empty());
        let mut path = if dotted.len() < specifier.len() {
            importer.ancestors().nth(specifier.len() - dotted.len())?.to_path_buf()
        } else {
            let nearby = importer.ancestors().skip(1).filter(|folder| folder.starts_with(self.root));
            let above = self.root.ancestors().skip(1).take(3);
            let folders =
                nearby.chain(above).map(Path::to_path_buf).chain([self.root.join("src")]).filter(|folder| {
                    let path = parts()
                        .chain(inner.map(Name::as_str))
                        .fold(folder.clone(), |path, part| path.join(part));
                    self.file_of(path).is_some_and(|file| file != importer)
                });
            // A package's own folder is on the path only when one of its files is run as a script.
            folders.min_by_key(|folder| self.is_package(folder))?
        };
        let mut files = Vec::from_iter(dotted.is_empty().then(|| self.file_of(path.clone())).flatten());
        for part in parts() {
            path.push(part);
            files.extend(self.file_of(path.clone()));
        }
        let is_folder = self.file_of(path.clone()).is_none_or(|file| file.ends_with("__init__.py"));
        Some(Rc::new(Found { path, files, is_folder }))
    }

    fn is_package(&self, folder: &Path) -> bool {
        self.file_of(folder.into()).is_some_and(|file| file.ends_with("__init__.py"))
    }

    fn inner_file(&self, found: &Found, import: &Import) -> Option<PathBuf> {
        self.file_of(found.path.join(import.name.as_ref().filter(|_| found.is_folder)?.as_str()))
    }

    pub fn imported_files(&self, importer: &Path, import: &Import) -> Vec<PathBuf> {
        let Some(found) = self.find(importer, import) else { return Vec::new() };
        found.files.iter().cloned().chain(self.inner_file(&found, import)).collect()
    }

    /// `None` for a name that its module has not defined, or not yet.
    pub fn import(&self, machine: &mut Machine<'_>, import: &Import, at: At) -> Option<Value> {
        let importer = Arc::clone(&machine.syntax(at.module)?.file);
        let missing = Root::MissingImport(import.specifier.clone());
        let Some(found) = self.find(importer.path(), import) else {
            let mut parts = import.specifier.split('.').chain(import.name.as_deref());
            let top = parts.next()?;
            let mut folders = importer.path().ancestors().skip(1);
            if !is_library(top) && folders.any(|folder| folder.ends_with(top) && self.is_package(folder)) {
                return Some(machine.new_root(missing, at));
            }
            let library = machine.external(top, "", at);
            return Some(parts.fold(library, |outer, name| machine.member(outer, name, at)));
        };
        match &import.name {
            Some(_)
                if self.file_of(found.path.clone()).or_else(|| self.inner_file(&found, import)).is_none() =>
            {
                Some(machine.new_root(missing, at))
            }
            Some(name) => attribute(machine, &found.path, name, at),
            None => Some(machine.new_model(Module(found.path.clone()), at)),
        }
    }

    /// Whether importing this module cannot fail for want of a package.
    pub fn is_present(&self, importer: &Path, specifier: &str) -> bool {
        is_library(specifier)
            || self.find(importer, &Import { specifier: specifier.into(), name: None }).is_some()
    }
}

impl Module {
    /// `None` for a folder without `__init__.py`.
    pub fn id(&self, machine: &mut Machine<'_>) -> Option<ModuleId> {
        candidates(&self.0).iter().find_map(|file| machine.load(file))
    }
}

impl Model for Module {
    fn member(&self, machine: &mut Machine<'_>, _: Value, name: &str, at: At) -> Option<Value> {
        packages::attribute(machine, &self.0, name, at).or_else(|| attribute(machine, &self.0, name, at))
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
        let (mut entries, _) = machine.entries(this.at.value(Kind::Object(machine.module_env(id).scope)));
        entries.retain(|entry| !entry.key.starts_with('%'));
        Some((entries, !star_imports(machine, id).is_empty()))
    }
}

fn attribute(machine: &mut Machine<'_>, path: &Path, name: &str, at: At) -> Option<Value> {
    let (module, inner) = (Module(path.into()).id(machine), Module(path.join(name)));
    let own = module.and_then(|module| machine.module_name(module, name));
    // In a package, `from . import tools` is unknown while it is being worked out, and means the module.
    if module.is_none() || own.is_none_or(|own| own.kind == Kind::Unknown) && inner.id(machine).is_some() {
        return Some(machine.new_model(inner, at));
    }
    own.or_else(|| star_imported(machine, module?, name, at))
}

fn star_imports(machine: &Machine<'_>, module: ModuleId) -> Vec<Name> {
    machine.syntax(module).and_then(|it| Extra::of(it)).map_or(Vec::new(), |extra| extra.star_imports.clone())
}

/// A name that one of a module's `from ... import *` gives.
pub fn star_imported(machine: &mut Machine<'_>, module: ModuleId, name: &str, at: At) -> Option<Value> {
    let specifiers = star_imports(machine, module);
    if specifiers.is_empty() || !machine.state::<Starred>().0.insert(module) {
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
    machine.state::<Starred>().0.remove(&module);
    found
}

fn is_library(specifier: &str) -> bool {
    is_standard(specifier) || specifier.split('.').next().is_some_and(|top| SDK_PACKAGES.contains(&top))
}

fn candidates(module: &Path) -> [PathBuf; 2] {
    [module.join("__init__.py"), module.with_added_extension("py")]
}

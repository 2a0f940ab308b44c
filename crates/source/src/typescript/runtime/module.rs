//! Imports and exports, for ES modules and CommonJS.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::eval::{At, Entry, Machine, Model, ModuleId, Root, Value};
use crate::ir::{Import, Name};
use crate::typescript::lower::{DEFAULT, Export, Exports, Format};
use crate::typescript::project::{Project, package_name};

/// With no word on its version, a fresh install gets 4.
pub const ASSUMED_ZOD: &str = "zod";

/// What `import * as name` gives.
struct Namespace(ModuleId);

impl Model for Namespace {
    fn member(&self, machine: &mut Machine<'_>, _: Value, name: &str, at: At) -> Option<Value> {
        export(machine, self.0, name, at)
    }

    /// In the order of their names.
    fn entries(&self, machine: &mut Machine<'_>, this: Value) -> Option<(Vec<Entry>, bool)> {
        let (mut names, mut open) = (Vec::new(), false);
        for source in sources(machine, self.0) {
            let Ok(module) = source else {
                open = true;
                continue;
            };
            let own = exports(machine, module)?.named.keys();
            names.extend(own.filter(|&name| module == self.0 || name != DEFAULT).cloned());
            open |= !machine.syntax(module)?.errors.is_empty()
                || exports(machine, module)?.format != Format::Standard;
        }
        names.sort_unstable();
        names.dedup();
        let entry = |name: Name| {
            Some(Entry::new(name.clone(), At::NOWHERE, export(machine, self.0, &name, this.at)?))
        };
        Some((names.into_iter().filter_map(entry).collect(), open))
    }
}

fn exports<'m>(machine: &'m Machine<'_>, module: ModuleId) -> Option<&'m Exports> {
    machine.syntax(module)?.extra.downcast_ref()
}

fn resolve(machine: &mut Machine<'_>, from: ModuleId, specifier: &str) -> Option<ModuleId> {
    let import = Import { specifier: specifier.into(), name: None };
    let files = machine.language().imported_files(machine.syntax(from)?.file.path(), &import);
    machine.load(files.first()?)
}

/// As the code at `at` would import it.
pub fn imported(machine: &mut Machine<'_>, specifier: &str, name: Option<&str>, at: At) -> Value {
    let import = Import { specifier: specifier.into(), name: name.map(Name::from) };
    machine.language().import(machine, &import, at).unwrap_or(at.unknown())
}

pub fn import(machine: &mut Machine<'_>, project: &Project<'_>, import: &Import, at: At) -> Option<Value> {
    let specifier = import.specifier.as_str();
    let module = resolve(machine, at.module, specifier);
    let format = module.and_then(|module| exports(machine, module)).map(|exports| exports.format);
    let whole = match (module.zip(format), &import.name) {
        (Some((module, Format::Standard)), Some(name)) => return export(machine, module, name, at),
        (Some((module, Format::Standard)), None) => {
            machine.run_module(module);
            machine.new_model(Namespace(module), at)
        }
        (Some((module, Format::Json)), _) => machine.module_name(module, DEFAULT)?,
        (Some((module, Format::CommonJs)), _) => common_exports(machine, module, at)?,
        _ if module.is_some() || is_own(specifier) => {
            machine.new_root(Root::MissingImport(specifier.into()), at)
        }
        _ => {
            let library = library(project, machine.syntax(at.module)?.file.path().parent()?, specifier);
            machine.external(library, "", at)
        }
    };
    Some(match &import.name {
        Some(name) if name != DEFAULT => machine.member(whole, name, at),
        _ => whole,
    })
}

/// Whether no installed package can have this name.
fn is_own(specifier: &str) -> bool {
    specifier.starts_with(['.', '/', '#', '~']) || specifier.starts_with("@/")
}

/// A specifier that, for zod, tells the major version.
fn library<'s>(project: &Project<'_>, folder: &Path, specifier: &'s str) -> &'s str {
    let specifier = specifier.trim_start_matches("npm:").trim_start_matches("node:");
    match package_name(specifier).split('@').next() {
        Some("zod") if specifier.contains("/v3") || specifier.starts_with("zod@3") => "zod/v3",
        Some("zod") if specifier == "zod" => match project.major(folder, "zod") {
            Some(4..) => "zod/v4",
            Some(_) => "zod/v3",
            None => ASSUMED_ZOD,
        },
        Some("zod") => "zod/v4",
        _ => specifier,
    }
}

fn common_exports(machine: &mut Machine<'_>, module: ModuleId, at: At) -> Option<Value> {
    let module = machine.module_name(module, "module")?;
    let exports = machine.get(module, "exports");
    let is_empty = machine.object(exports).is_some_and(|object| object.own_entries().next().is_none());
    Some(if is_empty { at.unknown() } else { exports })
}

fn own_export(machine: &Machine<'_>, module: ModuleId, name: &str) -> Option<Export> {
    let exports = exports(machine, module)?;
    exports.named.get(name).or_else(|| exports.types.get(name)).cloned()
}

/// `None` for a name that is exported but not yet defined.
fn export(machine: &mut Machine<'_>, module: ModuleId, name: &str, at: At) -> Option<Value> {
    let (owner, export) = match own_export(machine, module, name) {
        Some(own) => (module, own),
        None => match &*barrel(machine, module) {
            Barrel { owners, .. } if let Some(&owner) = owners.get(name) => {
                (owner, own_export(machine, owner, name)?)
            }
            Barrel { outside: Some((from, specifier)), .. } => {
                (*from, Export::From(Import { specifier: specifier.clone(), name: Some(name.into()) }))
            }
            _ => return Some(at.unknown()),
        },
    };
    machine.nested(|machine| match export {
        Export::Local(local) => machine.module_name(owner, &local),
        Export::From(import) => {
            let text = machine.syntax(owner)?.file.text();
            let start = text.find(import.specifier.as_str()).unwrap_or_default();
            let at =
                At { module: owner, range: (start..text.len().min(start + import.specifier.len())).into() };
            machine.language().import(machine, &import, at)
        }
    })?
}

/// What a module passes on with `export *`.
#[derive(Default)]
struct Barrel {
    owners: FxHashMap<Name, ModuleId>,
    /// Where any other name may come from.
    outside: Option<(ModuleId, Name)>,
}

#[derive(Default)]
struct Barrels(FxHashMap<ModuleId, Rc<Barrel>>);

fn barrel(machine: &mut Machine<'_>, module: ModuleId) -> Rc<Barrel> {
    if let Some(known) = machine.state::<Barrels>().0.get(&module) {
        return Rc::clone(known);
    }
    let mut barrel = Barrel::default();
    // From the last, so that the nearest wins.
    for source in sources(machine, module).into_iter().rev() {
        match source {
            Ok(owner) => {
                let names =
                    exports(machine, owner).into_iter().flat_map(|it| it.named.keys().chain(it.types.keys()));
                barrel.owners.extend(names.map(|name| (name.clone(), owner)));
            }
            Err(outside) => barrel.outside = Some(outside),
        }
    }
    Rc::clone(machine.state::<Barrels>().0.entry(module).or_insert(Rc::new(barrel)))
}

/// A module and those that it passes on with `export *`. An error is a specifier that leads to no
/// ES module of the project, with the module that has it.
fn sources(machine: &mut Machine<'_>, module: ModuleId) -> Vec<Result<ModuleId, (ModuleId, Name)>> {
    let (mut found, mut seen, mut next) = (vec![Ok(module)], FxHashSet::from_iter([module]), 0);
    while let Some(source) = found.get(next).cloned() {
        next += 1;
        let Ok(from) = source else { continue };
        for specifier in exports(machine, from).map(|exports| exports.stars.clone()).unwrap_or_default() {
            let inner = resolve(machine, from, &specifier);
            let is_standard =
                |&it: &ModuleId| exports(machine, it).is_some_and(|it| it.format == Format::Standard);
            match inner.filter(is_standard) {
                Some(inner) if !seen.insert(inner) => {}
                Some(inner) => found.push(Ok(inner)),
                None => found.push(Err((from, specifier))),
            }
        }
    }
    found
}

//! Finding and importing the project's own modules at run time.

use std::path::{Path, PathBuf};

use super::files;
use crate::data;
use crate::eval::{At, Call, Machine, Model, Value};
use crate::ir::Import;
use crate::python::import::Module;

/// What `pkgutil` lists: a tuple whose parts also have names.
struct ModuleInfo([Value; 3]);

impl Model for ModuleInfo {
    fn member(&self, _: &mut Machine<'_>, _: Value, name: &str, _: At) -> Option<Value> {
        Some(self.0[["module_finder", "name", "ispkg"].iter().position(|part| *part == name)?])
    }

    fn items(&self, _: &mut Machine<'_>, _: Value) -> Option<Vec<Value>> {
        Some(self.0.into())
    }
}

fn is_package(machine: &Machine<'_>, folder: &Path) -> bool {
    machine.files.read(&folder.join("__init__.py")).is_some()
}

/// `__name__` or `__path__` of the package in a folder.
pub fn attribute(machine: &mut Machine<'_>, folder: &Path, name: &str, at: At) -> Option<Value> {
    (matches!(name, "__name__" | "__package__" | "__path__") && is_package(machine, folder)).then_some(())?;
    if name == "__path__" {
        let path = machine.word(folder.to_str()?, at);
        return Some(machine.new_list(vec![path], at));
    }
    let packages = folder.ancestors().take_while(|folder| is_package(machine, folder));
    let mut parts: Vec<&str> = packages.map(|folder| folder.file_name()?.to_str()).collect::<Option<_>>()?;
    parts.reverse();
    Some(machine.word(&parts.join("."), at))
}

/// The same, as a module reads them of itself. The `__name__` of any other file may be `__main__`.
pub fn own_attribute(machine: &mut Machine<'_>, name: &str, at: At) -> Option<Value> {
    let file = machine.syntax(at.module)?.file.path();
    let folder =
        file.parent().filter(|_| name == "__package__" || file.ends_with("__init__.py"))?.to_path_buf();
    attribute(machine, &folder, name, at)
}

/// `pkgutil.iter_modules(folders, prefix)`, or with `is_deep` its `walk_packages`.
pub fn list(machine: &mut Machine<'_>, call: &Call, is_deep: bool) -> Option<Value> {
    let prefix = call.get(1, "prefix").map_or(Some(""), |prefix| machine.str(prefix))?.to_string();
    let folders = machine.items(call.get(0, "path")?).into_iter();
    let mut waiting = folders
        .map(|it| Some((files::path_of(machine, it)?, prefix.clone())))
        .collect::<Option<Vec<(PathBuf, _)>>>()?;
    let (mut found, at) = (Vec::new(), call.at);
    while let Some((folder, prefix)) = waiting.pop() {
        for entry in data::list(machine, &folder)? {
            let is_package = !entry.contains('.') && is_package(machine, &folder.join(&entry));
            let Some(name) =
                entry.strip_suffix(".py").filter(|it| *it != "__init__").or(is_package.then_some(&entry))
            else {
                continue;
            };
            let parts = [
                at.unknown(),
                machine.word(&format!("{prefix}{name}"), at),
                Value::truth(Some(is_package), at),
            ];
            found.push(machine.new_model(ModuleInfo(parts), at));
            waiting.extend((is_deep && is_package).then(|| (folder.join(name), format!("{prefix}{name}."))));
        }
    }
    Some(machine.new_list(found, at))
}

/// `importlib.import_module(name, package)`. Where the package is not known, it is taken to be the caller's.
pub fn import(machine: &mut Machine<'_>, call: &Call) -> Option<Value> {
    let name = machine.str(call.get(0, "name")?)?;
    let is_child = name.starts_with('.') && !name.starts_with("..");
    let package = call.get(1, "package").and_then(|package| machine.str(package)).filter(|_| is_child);
    let import = Import { specifier: [package.unwrap_or_default(), name].concat().into(), name: None };
    let module = machine.language().import(machine, &import, call.at)?;
    let id = machine.model::<Module>(module)?.id(machine)?;
    machine.run_module(id);
    Some(module)
}

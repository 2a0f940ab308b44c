//! Python: its lowering, its builtins, and a model of each SDK in place of the real one.

mod docstring;
mod fix;
mod import;
mod json;
mod lower;
mod runtime;
mod schema;
mod sdk;
mod survey;
mod symbols;

use std::rc::Rc;

use toolvet_core::{Files, Reading};

use crate::eval::Machine;
use crate::package::Package;
use crate::{Language, data};
use import::Resolver;
use runtime::Python;

pub(crate) const LANGUAGE: Language = Language { extensions: &["py"], manifests: MANIFESTS, read };

const MANIFESTS: &[&str] = &["pyproject.toml", "requirements.txt", "setup.py", "setup.cfg", "Pipfile"];

fn read(packages: &[Package], files: &dyn Files) -> Vec<Reading> {
    packages.iter().filter_map(|package| read_package(package, files)).collect()
}

fn read_package(package: &Package, files: &dyn Files) -> Option<Reading> {
    let (mut sources, mut unread) = (Vec::new(), Vec::new());
    for path in &package.paths {
        match files.read(path) {
            Some(file) => sources.push(file),
            None => unread.push(path.as_path()),
        }
    }
    let roots = survey::roots(sources);
    let mut machine = Machine::new(Rc::new(Python(Resolver::new(package, files))), files);
    sdk::begin(
        &mut machine,
        &package.root,
        roots.iter().find(|it| it.text().contains("# /// script")).cloned(),
    );
    data::begin(&mut machine, &package.root);
    machine.search(roots.iter().map(|file| file.path()));
    sdk::into_reading(&mut machine, &package.root, &unread)
}

//! Python: its lowering, its builtins, and a model of each SDK in place of the real one.

mod docstring;
mod fix;
mod import;
mod json;
mod lower;
mod runtime;
mod schema;
mod sdk;
mod symbols;

use std::rc::Rc;

use memchr::memmem;
use toolvet_core::{Files, Reading};

use crate::eval::Machine;
use crate::package::Package;
use crate::{Language, cache};
use import::Resolver;
use runtime::Python;

pub(crate) const LANGUAGE: Language = Language { extensions: &["py"], manifests: MANIFESTS, read };

const MANIFESTS: &[&str] = &["pyproject.toml", "requirements.txt", "setup.py", "setup.cfg", "Pipfile"];

fn read(packages: &[Package], files: &dyn Files) -> Vec<Reading> {
    packages.iter().filter_map(|package| read_package(package, files)).collect()
}

fn read_package(package: &Package, files: &dyn Files) -> Option<Reading> {
    let resolver = Resolver::new(&package.root, files);
    let (mut roots, mut unread) = (Vec::new(), Vec::new());
    for path in &package.paths {
        match resolver.read(path) {
            Some(file) if mentions_sdk(file.text()) || may_register(file.text()) => roots.push(file),
            Some(_) => {}
            None => unread.push(path.as_path()),
        }
    }
    cache::prepare(&roots, lower::lower);
    let mut machine = Machine::new(Rc::new(Python(&resolver)), &resolver);
    sdk::begin(&mut machine, &package.root, roots.first().cloned());
    machine.search(roots.iter().map(|file| file.path()));
    sdk::into_reading(&mut machine, &package.root, &unread)
}

fn mentions_sdk(text: &str) -> bool {
    memmem::find_iter(text.as_bytes(), "mcp").any(|at| {
        let (before, after) = (&text[..at], &text[at + "mcp".len()..]);
        let is_imported = ["import ", "from ", "fast"].iter().any(|word| before.ends_with(word));
        is_imported && ends_word(after)
            || [".tool", ".run(", ".mount("].iter().any(|call| after.starts_with(call))
    })
}

/// A cheap test that lets most files of a package go unparsed.
fn may_register(text: &str) -> bool {
    let has_word =
        |word: &str| memmem::find_iter(text.as_bytes(), word).any(|at| ends_word(&text[at + word.len()..]));
    let has_decorator = || {
        memchr::memchr_iter(b'@', text.as_bytes()).any(|at| {
            let name = text[at + 1..].split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).next();
            name.is_some_and(|name| {
                ["tool", "prompt", "resource", "mcp"].iter().any(|word| name.contains(word))
            })
        })
    };
    [".tool", ".add_tool", ".add_prompt", ".add_resource"].into_iter().any(has_word) || has_decorator()
}

fn ends_word(rest: &str) -> bool {
    !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_')
}

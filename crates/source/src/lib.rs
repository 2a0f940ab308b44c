//! Source code to catalogs, with nothing built, installed or executed.

mod anchors;
mod assemble;
mod cache;
mod compare;
mod compiled;
mod data;
mod edit;
mod eval;
mod go;
mod handler;
mod ir;
mod locate;
mod package;
mod python;
mod rust;
mod stack;
#[cfg(test)]
mod testing;
mod text;
mod typescript;

use std::path::{Path, PathBuf};

use toolvet_core::{Files, Reading};

pub use compare::lost_descriptions;
pub use locate::{is_searchable, locate_by_name};
use package::Package;
pub use package::mentions_mcp;

const LANGUAGES: [Language; 4] = [typescript::LANGUAGE, python::LANGUAGE, go::LANGUAGE, rust::LANGUAGE];

/// A language that has a reader.
struct Language {
    extensions: &'static [&'static str],
    /// The files that mark the root of a package.
    manifests: &'static [&'static str],
    /// One reading, with the package's root as its path, for each package that has definitions or
    /// facts. It gets all packages at once, since they may import one another, and runs on a big stack.
    read: fn(&[Package], &dyn Files) -> Vec<Reading>,
}

impl Language {
    fn owns(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| {
            self.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
        })
    }
}

/// Whether a file is in a language that [`read`] understands.
pub fn is_source(path: &Path) -> bool {
    LANGUAGES.iter().any(|language| language.owns(path))
}

/// The names of the files that mark the root of this file's package. `None` unless it [`is_source`].
pub fn manifests(path: &Path) -> Option<&'static [&'static str]> {
    LANGUAGES.iter().find(|language| language.owns(path)).map(|language| language.manifests)
}

/// Whether a folder is the root of a package, in any language that is read.
pub fn is_package(folder: &Path) -> bool {
    LANGUAGES.iter().flat_map(|language| language.manifests).any(|name| folder.join(name).is_file())
}

/// The definitions in these files, as one reading for each package that has any. Imports and
/// manifests are followed through `files`. All paths are absolute.
pub fn read(paths: &[PathBuf], files: &dyn Files) -> Vec<Reading> {
    let base = package::common_ancestor(paths.iter().map(PathBuf::as_path));
    let mut readings = Vec::new();
    for language in &LANGUAGES {
        let own = paths.iter().filter(|path| language.owns(path));
        let packages = package::group(own, &base, language.manifests, files);
        if !packages.is_empty() {
            readings.extend(stack::on_big_stack(|| (language.read)(&packages, files)).unwrap_or_default());
        }
    }
    readings
}

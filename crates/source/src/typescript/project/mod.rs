//! The files around a server: each read at most once, and only when asked for.

mod disk;
mod manifest;
mod resolve;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use oxc_resolver::ResolverGeneric;
use rustc_hash::FxHashMap;
use toolvet_core::json::{self, Syntax};
use toolvet_core::{Files, Json, SourceFile};

use disk::Disk;
pub use resolve::package_name;

type Cache<T> = RefCell<FxHashMap<PathBuf, Option<T>>>;

pub struct Project<'a> {
    pub files: &'a dyn Files,
    /// The folders of the packages that are being read.
    roots: Vec<PathBuf>,
    disk: Disk,
    resolver: ResolverGeneric<Disk>,
    documents: Cache<Rc<Json>>,
    resolved: RefCell<FxHashMap<(PathBuf, String), Option<PathBuf>>>,
}

impl<'a> Project<'a> {
    pub fn new(files: &'a dyn Files, roots: Vec<PathBuf>) -> Self {
        let (disk, (documents, resolved)) = (Disk::default(), Default::default());
        let resolver = ResolverGeneric::new_with_file_system(disk.clone(), resolve::options());
        Self { files, roots, disk, resolver, documents, resolved }
    }

    pub fn file(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.disk.file(path, self.files)
    }

    pub fn json(&self, path: &Path) -> Option<Rc<Json>> {
        cached(&self.documents, path, || {
            Some(Rc::new(
                json::parse(self.file(path)?.text(), Syntax::Saved).ok()?.values.into_iter().next()?,
            ))
        })
    }
}

fn cached<T: Clone>(cache: &Cache<T>, path: &Path, load: impl FnOnce() -> Option<T>) -> Option<T> {
    if let Some(known) = cache.borrow().get(path) {
        return known.clone();
    }
    let loaded = load();
    cache.borrow_mut().insert(path.into(), loaded.clone());
    loaded
}

//! The files around a server: each read at most once, and only when asked for.

mod manifest;
mod resolve;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::json::{self, Syntax};
use toolvet_core::{Files, Json, SourceFile};

pub use resolve::package_name;

type Cache<T> = RefCell<FxHashMap<PathBuf, Option<T>>>;

pub struct Project<'a> {
    pub files: &'a dyn Files,
    /// The folders of the packages that are being read.
    roots: Vec<PathBuf>,
    texts: Cache<Arc<SourceFile>>,
    documents: Cache<Rc<Json>>,
    resolved: RefCell<FxHashMap<(PathBuf, String), Option<PathBuf>>>,
}

impl<'a> Project<'a> {
    pub fn new(files: &'a dyn Files, roots: Vec<PathBuf>) -> Self {
        let (texts, documents, resolved) = Default::default();
        Self { files, roots, texts, documents, resolved }
    }

    pub fn file(&self, path: &Path) -> Option<Arc<SourceFile>> {
        cached(&self.texts, path, || self.files.read(path))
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

//! The files around a server: each read and parsed at most once, and only when asked for.

mod manifest;
pub mod nesting;
pub mod outline;
mod resolve;
mod source;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use oxc_allocator::Allocator;
use rustc_hash::FxHashMap;
use toolvet_core::json::{self, Syntax};
use toolvet_core::{Files, Json, SourceFile};

pub use resolve::package_name;
pub use source::Source;

type Cache<T> = RefCell<FxHashMap<PathBuf, Option<T>>>;

pub struct Project<'a> {
    pub allocator: &'a Allocator,
    files: &'a dyn Files,
    /// The folders of the packages that are being read.
    roots: Vec<PathBuf>,
    texts: Cache<Arc<SourceFile>>,
    documents: Cache<Rc<Json>>,
    sources: Cache<Rc<Source<'a>>>,
}

impl<'a> Project<'a> {
    pub fn new(allocator: &'a Allocator, files: &'a dyn Files, roots: Vec<PathBuf>) -> Self {
        let (texts, documents, sources) = Default::default();
        Self { allocator, files, roots, texts, documents, sources }
    }

    pub fn file(&self, path: &Path) -> Option<Arc<SourceFile>> {
        cached(&self.texts, path, || self.files.read(path))
    }

    pub fn source(&self, path: &Path) -> Option<Rc<Source<'a>>> {
        cached(&self.sources, path, || Some(Rc::new(Source::parse(self.allocator, self.file(path)?))))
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

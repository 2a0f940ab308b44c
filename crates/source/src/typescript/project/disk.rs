//! The project's files as `oxc_resolver` sees them, so that an editor's unsaved ones count.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::FxHashMap;
use toolvet_core::{Files, SourceFile};

/// Reads each file once.
#[derive(Clone, Default)]
pub struct Disk {
    files: Option<Arc<dyn Files + Send>>,
    texts: Arc<Mutex<FxHashMap<PathBuf, Option<Arc<SourceFile>>>>>,
}

impl Disk {
    pub fn of(files: &dyn Files) -> Self {
        Self { files: Some(files.shared()), ..Self::default() }
    }

    pub fn file(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let mut texts = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = texts.get(path) {
            return known.clone();
        }
        texts.entry(path.into()).or_insert(self.files.as_ref()?.read(path)).clone()
    }

    /// A manifest names built files, so the resolver is not shown one.
    fn shown(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.file(path).filter(|_| !path.ends_with("package.json"))
    }
}

impl FileSystem for Disk {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        Ok(self.shown(path).ok_or(ErrorKind::NotFound)?.text().into())
    }

    /// Only files can be asked for, so whatever else is not JSON may be a folder.
    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_file = self.shown(path).is_some();
        let is_missing = !is_file && path.extension().is_some_and(|extension| extension == "json");
        if is_missing { Err(ErrorKind::NotFound.into()) } else { Ok(FileMetadata::new(is_file, !is_file, false)) }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }
}

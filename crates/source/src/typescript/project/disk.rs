//! The project's files as `oxc_resolver` sees them, so that an editor's unsaved ones count.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::FxHashMap;
use toolvet_core::{Files, SourceFile};

/// The files that have been read, each once. The resolver cannot borrow [`Files`], so it takes what
/// has not been read for missing, and [`Self::catch_up`] then tells whether that was wrong.
#[derive(Clone, Default)]
pub struct Disk(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    files: FxHashMap<PathBuf, Option<Arc<SourceFile>>>,
    wanted: Vec<PathBuf>,
}

impl Disk {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn file(&self, path: &Path, files: &dyn Files) -> Option<Arc<SourceFile>> {
        self.known().files.entry(path.into()).or_insert_with(|| files.read(path)).clone()
    }

    /// Reads what the resolver asked for. True if any of it is there.
    pub fn catch_up(&self, files: &dyn Files) -> bool {
        let wanted = std::mem::take(&mut self.known().wanted);
        wanted.iter().filter_map(|path| self.file(path, files)).count() > 0
    }

    fn shown(&self, path: &Path) -> Option<Arc<SourceFile>> {
        // A manifest names built files, so the resolver is not shown one.
        (!path.ends_with("package.json")).then_some(())?;
        let mut known = self.known();
        let file = known.files.get(path).cloned();
        known.wanted.extend(file.is_none().then(|| path.into()));
        file?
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

    /// The folder of an unsaved file may not be there yet, so what cannot be a JSON file's name counts as one.
    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_file = self.shown(path).is_some();
        let names_json = || {
            path.extension().is_some_and(|it| it == "json")
                || self.shown(&path.with_added_extension("json")).is_some()
        };
        let is_folder = !is_file && (path.is_dir() || !names_json());
        (is_file || is_folder)
            .then(|| FileMetadata::new(is_file, is_folder, false))
            .ok_or(ErrorKind::NotFound.into())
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

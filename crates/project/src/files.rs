use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::behaviour::Behaviour;
use toolvet_core::{Files, SourceFile};
use toolvet_readers::Encoding;

use crate::draft::Draft;
use crate::{Error, saved};

pub const MAX_LIST_BYTES: u64 = 256 << 20;
pub const MAX_SOURCE_BYTES: u64 = 8 << 20;

/// The disk, with some files replaced by text that is not saved yet.
#[derive(Clone, Default)]
pub struct Overlay {
    pub buffers: FxHashMap<PathBuf, Arc<SourceFile>>,
    /// The only folder that may be read, with its links resolved.
    pub fence: Option<PathBuf>,
    /// Has readers go by the versions that a manifest allows.
    pub hides_locks: bool,
    pub skips_handlers: bool,
    /// By tool, the handlers that a trial of fixes does not follow again.
    pub behaviours: Arc<FxHashMap<String, Arc<Behaviour>>>,
    pub cancellation: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Overlay {
    pub fn allows(&self, path: &Path) -> bool {
        self.fence.as_ref().is_none_or(|root| path.canonicalize().is_ok_and(|real| real.starts_with(root)))
    }

    pub fn open(&self, path: &Path, limit: u64) -> Result<Arc<SourceFile>, Error> {
        match self.buffers.get(path) {
            Some(file) if file.text().len() as u64 > limit => {
                Err(Error::file("read", path, too_large(limit)))
            }
            Some(file) => Ok(Arc::clone(file)),
            None if !self.allows(path) => {
                Err(Error::file("read", path, "it leads out of the project's root"))
            }
            None if limit <= MAX_SOURCE_BYTES => saved::remembered(path, limit, || open_saved(path, limit)),
            None => open_saved(path, limit),
        }
    }

    /// Whether a source file within the size limit has to do with MCP, even one that cannot be decoded.
    pub fn mentions_mcp(&self, path: &Path) -> bool {
        if let Ok(file) = self.open(path, MAX_SOURCE_BYTES) {
            return toolvet_source::mentions_mcp(file.text().as_bytes());
        }
        let is_small = fs::metadata(path).is_ok_and(|metadata| metadata.len() <= MAX_SOURCE_BYTES);
        !self.buffers.contains_key(path)
            && is_small
            && self.allows(path)
            && fs::read(path).is_ok_and(|bytes| toolvet_source::mentions_mcp(&bytes))
    }
}

impl Files for Overlay {
    fn known_behaviour(&self, tool: &str) -> Option<Arc<Behaviour>> {
        self.behaviours.get(tool).cloned().or_else(|| self.skips_handlers.then(Arc::default))
    }

    fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        if self.hides_locks && path.extension().is_some_and(|extension| extension == "lock") {
            return None;
        }
        // Opening a pipe that an import happens to name would never return.
        (self.buffers.contains_key(path) || path.is_file()).then(|| self.open(path, MAX_SOURCE_BYTES).ok())?
    }

    fn is_cancelled(&self) -> bool {
        self.cancellation.as_ref().is_some_and(|is_cancelled| is_cancelled())
    }
}

impl crate::Inputs {
    /// Stops evaluating source once `cancellation` says so. The result is then not to be used.
    #[must_use]
    #[doc(hidden)]
    pub fn until(mut self, cancellation: Option<Arc<dyn Fn() -> bool + Send + Sync>>) -> Self {
        self.overlay.cancellation = cancellation;
        self
    }
}

fn open_saved(path: &Path, limit: u64) -> Result<Arc<SourceFile>, Error> {
    Ok(SourceFile::new(path, decode_file(path, limit)?.0))
}

/// Reads a text file in any encoding that tool lists are read in.
pub fn read_text(path: &Path) -> Result<Arc<SourceFile>, Error> {
    Overlay::default().open(path, MAX_LIST_BYTES)
}

pub fn decode_file(path: &Path, limit: u64) -> Result<(String, Encoding), Error> {
    decode_path(path, limit).map_err(|cause| Error::file("read", path, cause))
}

pub fn decode_path(path: &Path, limit: u64) -> io::Result<(String, Encoding)> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit { Err(too_large(limit)) } else { decode(file, size, limit) }
}

pub fn decode(reader: impl Read, expected_size: u64, limit: u64) -> io::Result<(String, Encoding)> {
    let mut bytes = Vec::with_capacity(expected_size as usize + 1);
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large(limit));
    }
    Encoding::decode(bytes).map_err(io::Error::other)
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20))
}

/// Replaces a file whole, keeping its permissions, its owner and any link to it. On failure the file
/// is as it was.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        let written = File::options().write(true).open(path).and_then(|mut device| write(&mut device));
        return written.map_err(|cause| Error::file("write", path, cause));
    }
    Draft::stage(path, write)?.commit()
}

//! The source files on disk, each read once for as long as it stays the same.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use toolvet_core::SourceFile;

use crate::Error;

/// The coarsest clock of a file system. A file that is younger could change again and keep its time.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// Each with its size, and the time of its last change.
type Remembered = FxHashMap<PathBuf, ((u64, SystemTime), Arc<SourceFile>)>;

fn files() -> MutexGuard<'static, Remembered> {
    static FILES: LazyLock<Mutex<Remembered>> = LazyLock::new(Mutex::default);
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What `read` gives, or gave while the file was as it is now.
pub fn remembered(
    path: &Path,
    limit: u64,
    read: impl FnOnce() -> Result<Arc<SourceFile>, Error>,
) -> Result<Arc<SourceFile>, Error> {
    let stamp =
        fs::metadata(path).ok().and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?)));
    let is_settled = |changed: SystemTime| changed.elapsed().is_ok_and(|age| age > CLOCK_STEP);
    let Some(stamp) = stamp.filter(|&(size, changed)| size <= limit && is_settled(changed)) else {
        return read();
    };
    if let Some((_, file)) = files().get(path).filter(|(known, _)| *known == stamp) {
        return Ok(Arc::clone(file));
    }
    read().inspect(|file| _ = files().insert(path.into(), (stamp, Arc::clone(file))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{MAX_SOURCE_BYTES, Overlay};

    #[test]
    fn a_file_is_read_again_only_once_it_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("server.py");
        let save = |text: &str, age: u64| {
            fs::write(&path, text).unwrap();
            let file = fs::File::options().write(true).open(&path).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        };
        let open = || Overlay::default().open(&path, MAX_SOURCE_BYTES).unwrap();
        save("a = 1", 60);
        assert!(Arc::ptr_eq(&open(), &open()));
        save("a = 2", 30);
        assert_eq!(open().text(), "a = 2");
    }
}
